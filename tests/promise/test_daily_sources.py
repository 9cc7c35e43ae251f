"""The operator with a source for each day, such as `dt={{ ds }}/`, has a journal for each, and one table."""

from datetime import UTC, date, datetime
from itertools import pairwise

import pytest

from airflow_glue_etl.airflow_support.compat import AirflowFailException
from airflow_glue_etl.runtime.store.days import Day

APPEND = {"mode": "append", "key": ()}


class Days:
    def __init__(self, story):
        self.story, self.world, self.arguments = story, story.world, {}

    def set(self, **arguments):
        self.arguments = arguments
        return self

    def load(self, day, rows=None, columns="id, value", **arguments):
        if rows:
            self.story.put(f"dt=2026-01-0{day}/a.csv", rows)
        self.world.merge(source=f"{self.world.source}dt=2026-01-0{day}/", **self.arguments | arguments).run()
        return self.story.table(columns)

    def stops(self, message, day, rows=None):
        before = self.story.table()
        with pytest.raises(AirflowFailException, match=message):
            self.load(day, rows)
        assert self.story.table() == before

    def drop(self, *tables):
        for table in tables:
            self.world.sql(f"DROP TABLE {self.world.name}.{table}")


@pytest.fixture
def days(story):
    return Days(story)


@pytest.mark.parametrize("accept", [False, True])
def test_a_dropped_table_does_not_come_back_without_its_earlier_days_unasked(days, accept):
    days.set(**APPEND).load(1, "1,a"), days.load(2, "2,b"), days.drop("orders")
    with pytest.raises(AirflowFailException, match=r"dt=2026-01-02/.*Drop \w+\._orders_ledger too.*accept=True"):
        days.load(3, "3,c")
    if accept:
        assert days.load(3, accept=True) == "3,c"
    else:
        days.drop("_orders_ledger")
    assert [days.load(day) for day in (1, 2, 3)][-1] == "1,a 2,b 3,c"


def test_a_table_that_is_put_back_from_an_older_copy_is_noticed_on_a_new_day(days):
    days.set(**APPEND).load(1, "1,a")
    days.story.back_up()
    days.load(2, "2,b")
    days.story.put_back()
    days.stops("dropped or restored", 3, "3,c"), days.drop("_orders_ledger")
    assert [days.load(day) for day in (1, 2, 3)][-1] == "1,a 2,b 3,c"


def test_a_deep_copy_just_goes_on(days):
    days.load(1, "1,a"), days.load(2, "1,b")
    days.story.back_up().put_back()
    assert days.load(3, "2,c") == "1,b 2,c"


@pytest.mark.parametrize("third", ["1,c", "1,a"], ids=["changed", "repeated"])
@pytest.mark.parametrize("mode", ["upsert", "scd2"])
def test_a_backfilled_day_does_not_undo_a_later_one_unasked(days, mode, third):
    days.set(mode=mode).load(1, "1,a"), days.load(3, third)
    days.stops("out of turn.*2026-01-03.*set version.*accept=True", 2, "1,b")
    assert "1,b" in days.load(2, accept=True)


def test_a_backfilled_day_does_not_bring_a_deleted_key_back_unasked(days):
    days.set(delete_when="value = 'gone'").load(1, "1,a 2,a"), days.load(3, "1,gone")
    days.stops("out of turn", 2, "1,b")


@pytest.mark.parametrize("version", [None, "dt"])
def test_a_backfilled_snapshot_leaves_the_later_one(days, version):
    days.set(mode="snapshot", version=version).load(1, "1,a"), days.load(3, "1,c")
    assert days.load(2, "1,b") == days.load(3) == "1,c"
    assert days.load(4, "1,d") == "1,d"


@pytest.mark.parametrize(("day", "rules"), [(3, {"insert_only": "value"}), (1, {})])
def test_a_snapshot_gives_a_dropped_table_back_only_if_it_alone_decides_the_rows(days, day, rules):
    days.set(mode="snapshot", **rules).load(1, "1,a"), days.load(2, "1,b"), days.drop("orders")
    with pytest.raises(AirflowFailException, match="dropped or restored"):
        days.load(day, "1,c" * (day == 3))
    assert days.set(mode="snapshot").load(4, "1,d") == "1,d"


@pytest.mark.parametrize(("mode", "table"), [("upsert", "1,c"), ("scd2", "1,a 1,b 1,c")])
def test_a_day_that_failed_holds_up_no_earlier_one_and_does_not_lose_to_them(days, mode, table):
    with pytest.raises(AirflowFailException, match="is empty"):
        days.set(mode=mode).load(3, "1,c ,keyless")
    days.load(1, "1,a"), days.load(2, "1,b")
    assert days.load(3, "1,c") == table


@pytest.mark.parametrize(("mode", "table"), [("upsert", "1,b 2,late"), ("scd2", "1,a 1,b 2,late")])
def test_starting_again_goes_by_the_order_in_which_the_days_are_loaded_now(days, mode, table):
    days.set(mode=mode).load(2, "1,b"), days.load(1, "1,a 2,late", accept=True), days.drop("orders", "_orders_ledger")
    assert [days.load(day) for day in (1, 2)][-1] == table


@pytest.mark.parametrize(("rows", "on_rewrite"), [("1,fixed 2,a 3,a", None), ("2,a 3,a", "correction")])
def test_a_rewritten_day_does_not_undo_what_a_later_one_repeated(days, rows, on_rewrite):
    days.set(on_rewrite=on_rewrite).load(1, "1,a 2,a 3,a"), days.load(2, "1,a")
    days.stops("out of turn", 1, rows)


def test_a_corrected_day_keeps_its_place(days):
    days.set(on_rewrite="correction").load(1, "1,a 2,a"), days.load(2, "1,b")
    assert days.load(1, "1,a 2,fixed", accept=True) == "1,b 2,fixed"


@pytest.mark.parametrize("change", ["staging", "version"])
def test_the_days_that_were_loaded_with_no_version_are_remembered(days, change):
    days.load(1, "1,a"), days.load(3, "1,c")
    days.set(**{change: {"staging": f"s3://{days.world.bucket}/elsewhere", "version": "dt"}[change]}).load(4, "4,d")
    days.stops("out of turn", 2, "1,b")


@pytest.mark.parametrize(
    "layout",
    [
        "dt={0:%Y%m%d}/",
        "{0:%Y/%m}/orders_{0:%Y-%m-%d}.csv",
        "v2024.1/month={0:%Y-%m}/dt={0:%Y-%m-%d}/store=7",
        "y={0.year}/m={0.month}/d={0.day}/",
        "year={0.year}/month={0.month}/day={0.day}/hour=5/",
    ],
)
def test_a_paths_dates_order_its_days(layout):
    dates = [date(2026, 9, 9), date(2026, 9, 10), date(2026, 10, 1), date(2027, 1, 1)]
    for earlier, later in pairwise(Day.of(f"s3://raw/{layout.format(each)}") for each in dates):
        assert earlier.later(later.added_to({}))
        assert not later.later(earlier.added_to({}))
    assert not Day.of("s3://raw/dt=2026-01-01/store=3").later(Day.of("s3://raw/dt=2026-01-02/store=5").added_to({}))


def test_a_backfilled_day_that_changes_no_other_days_row_is_loaded(days):
    days.load(3, "1,c 3,c")
    assert days.load(2, "1,c 2,b") == days.load(3) == "1,c 2,b 3,c"
    assert days.load(4, "2,d") == "1,c 2,d 3,c"


def test_the_days_folder_as_the_version_loads_them_in_any_order(days):
    days.load(1, "1,a"), days.load(3, "1,c"), days.stops("set version.*drop the table and its ledger", 2, "1,b 2,b")
    days.drop("orders", "_orders_ledger")
    days.set(version="dt")
    assert [days.load(day) for day in (3, 2, 1)][-1] == "1,c 2,b"


def test_another_key_is_not_applied_to_the_earlier_days_in_silence(days):
    days.load(1, "1,a 1,b")
    days.set(key=["id", "value"]).stops(r"other rules: key was \(id\).*drop the table and its ledger", 2, "2,c")
    days.stops("other rules", 2), days.drop("orders", "_orders_ledger")
    assert [days.load(day) for day in (1, 2)][-1] == "1,a 1,b 2,c"
    assert days.set(**APPEND).load(3, "1,a", accept=True) == "1,a 1,a 1,b 2,c"


def test_the_days_folder_fills_the_column_that_a_pipeline_made_of_it(days):
    days.story.load("dt=2026-01-01/a.csv", "1,a")
    assert days.load(2, "2,b", "id, dt") == "1,2026-01-01 2,2026-01-02"


@pytest.mark.parametrize("mode", ["upsert", "snapshot"])
def test_a_day_that_a_pipeline_has_loaded_does_not_undo_its_later_days_unasked(days, mode):
    days.story.set({"delivery": "file"} if mode == "snapshot" else {}, mode=mode)
    days.story.load("dt=2026-01-01/a.csv", "1,a").load("dt=2026-01-02/a.csv", "1,b")
    days.set(mode=mode).stops("before, from .*raw/.*Remove or exclude.*accept=True", 1)
    assert days.load(3, "1,c") == "1,c"


def test_the_whole_folder_does_not_undo_a_day_that_is_gone_unasked(days):
    days.load(1, "1,a"), days.load(2, "1,b"), days.world.remove("dt=2026-01-02/a.csv")
    with pytest.raises(AirflowFailException, match=r"before, from .*dt=2026-01-01/"):
        days.world.merge().run()
    days.world.merge(accept=True).run()
    assert days.story.table() == "1,a"


def run_for(world, day, source, params=None, map_index=-1, **arguments):
    """The task of the DAG run for a day in January, with its templates rendered."""
    task, context = world.merge(source=source, **arguments), {"data_interval_end": datetime(2026, 1, day, tzinfo=UTC)}
    make_operator, usual = task.make_operator, task.context

    def rendered():
        operator = make_operator()
        operator.render_template_fields(context | {"params": params})
        return operator

    task.map_index = map_index
    task.make_operator, task.context = rendered, lambda: usual() | context
    return task.run()


@pytest.mark.parametrize("layout", ["%d-%m-%Y", "%d%b%y", "day-%j", "dt=%Y-%m-01/hr=%d", "%Y-%m-%d/run=%a"])
def test_the_dag_run_orders_the_days_of_any_other_template(story, layout):
    source = f"{story.world.source}{{{{ data_interval_end.strftime('{layout}') }}}}/"
    for day in 1, 2, 3:
        story.put(f"{date(2026, 1, day):{layout}}/a.csv", f"1,day{day}")
    run_for(story.world, 1, source), run_for(story.world, 3, source)
    with pytest.raises(AirflowFailException, match=f"out of turn.*{date(2026, 1, 3):{layout}}"):
        run_for(story.world, 2, source)
    assert story.table() == "1,day3"


@pytest.mark.parametrize(("layout", "in_one_run"), [("%d-%m-%Y/%H", False), ("%d%b%Y", True)])
def test_a_mapped_tasks_days_are_ordered_by_their_runs_and_then_by_its_list(story, layout, in_one_run):
    for day in 3, 2:
        folder = f"{datetime(2026, 1, day, 9 - day, tzinfo=UTC):{layout}}/"
        run, place = (3, day) if in_one_run else (day, 0)
        story.put(f"{folder}a.csv", f"1,day{day}")
        run_for(story.world, run, story.world.source + folder, map_index=place, mode="snapshot")
    assert story.table() == "1,day3"


def test_a_mapped_tasks_regions_are_no_days(story):
    for place, region in (1, "south"), (0, "north"):
        story.put(f"{region}/03-01-2026/a.csv", f"1,{region}")
        run_for(story.world, 3, f"{story.world.source}{region}/03-01-2026/", map_index=place)
    assert story.table() == "1,north"


@pytest.mark.parametrize(("mode", "day", "rows"), [("upsert", 2, None), ("snapshot", 1, "1,early")])
def test_an_earlier_day_does_not_win_unasked_once_staging_is_deleted(days, mode, day, rows):
    days.set(mode=mode).load(2, "1,a"), days.load(3, "1,b")
    days.world.store.objects.delete_under(f"s3://{days.world.bucket}/_glue_etl/")
    days.stops("is gone.*accept=True", day, rows)
    assert days.load(4, "1,c", accept=True) == "1,c"
    assert days.load(5, "1,d") == "1,d"


def test_a_template_that_always_gives_one_folder_has_no_days(story):
    world, source = story.world, story.world.source + "{{ 'ours' }}/"
    story.put("theirs/a.csv", "1,a").world.merge(source=f"{world.source}theirs/").run()
    story.put("ours/b.csv", "1,b"), run_for(world, 3, source)
    story.put("ours/c.csv", "1,c"), run_for(world, 2, source)
    assert story.table() == "1,c"


@pytest.mark.parametrize("source", ["dt=2026-01-0{}/", "dt=2026-01-0{}/a.csv"], ids=["folder", "file"])
def test_a_day_may_not_lack_a_column_that_the_day_before_had(story, source):
    def load(day, **arguments):
        story.world.merge(source=story.world.source + source.format(day), **arguments).run()
        return story.table("id, value, extra")

    story.put("dt=2026-01-02/a.csv", "1,a,x", "id,value,extra"), load(2)
    story.put("dt=2026-01-01/a.csv", "2,a")
    assert load(1) == "1,a,x 2,a,"
    story.put("dt=2026-01-03/a.csv", "1,b")
    with pytest.raises(AirflowFailException, match=r'lacks the column extra.*optional=\["extra"\]'):
        load(3)
    assert load(3, optional=["extra"]) == "1,b, 2,a,"


@pytest.mark.parametrize(("delivery", "table"), [("folder", "1,eu 2,us"), ("file", "2,us")])
@pytest.mark.parametrize("folder", ["dt=2026-01-01/", "marked/"])
def test_several_files_that_may_be_one_snapshot_are_asked_about(story, folder, delivery, table):
    world = story.put(f"{folder}eu.csv", "1,eu").put(f"{folder}us.csv", "2,us").world
    if folder == "marked/":
        world.deliver(f"{folder}_SUCCESS", "")
    with pytest.raises(AirflowFailException, match=r"eu\.csv and .*us\.csv.*delivery: folder.*delivery: file"):
        world.merge(source=world.source + folder, mode="snapshot").run()
    world.deliver(f"{folder}_SUCCESS", "")
    world.merge(source=world.source + folder, mode="snapshot", delivery=delivery).run()
    assert story.table() == table


@pytest.mark.parametrize(("cure", "table"), [("accept", "2,b 3,a"), ("start again", "1,a 2,b 3,a")])
@pytest.mark.parametrize("version", [None, "dt"])
def test_a_corrected_day_does_not_take_an_earlier_days_key_away_unasked(days, version, cure, table):
    days.set(on_rewrite="correction", version=version).load(1, "1,a 2,a 3,a"), days.load(2, "1,wrong 2,b")
    days.stops("takes keys away.*drop the table and its ledger.*accept=True", 2, "2,b")
    if cure == "start again":
        days.drop("orders", "_orders_ledger"), days.load(1)
    assert days.load(2, accept=cure == "accept") == table


def test_a_day_that_repeats_an_earlier_one_is_no_copy_of_it(story):
    source = story.world.source + "{{ data_interval_end.strftime('%a') }}/"
    for day, value in (1, "open"), (2, "closed"), (3, "open"):
        story.put(f"{date(2026, 1, day):%a}/a.csv", f"1,{value}"), run_for(story.world, day, source)
    assert story.table() == "1,open"


def test_starting_again_does_not_go_without_a_day_that_is_gone_unasked(days):
    days.set(retention_days=0).load(1, "1,a"), days.load(2, "2,b"), days.world.remove("dt=2026-01-01/a.csv")
    days.drop("orders", "_orders_ledger")
    with pytest.raises(AirflowFailException, match=r"gone, such as .*01-01/a\.csv.*accept=True"):
        days.load(1)
    days.load(1, "1,a")
    assert days.load(2) == "1,a 2,b"


def test_an_accepted_snapshot_puts_an_end_to_a_day_that_was_dated_too_late(days, caplog):
    days.set(mode="snapshot").load(9, "1,test")
    assert days.load(2, "1,b") == "1,test"
    assert "has had" in caplog.text
    assert (days.load(3, "1,c", accept=True), days.load(4, "1,d")) == ("1,c", "1,d")


def test_a_source_that_a_setting_has_moved_is_no_new_day(story):
    source = story.world.source + "{{ params.folder }}/"
    story.put("old/a.csv", "1,a").copy("old/a.csv", "new/a.csv", keep=True)
    for day, folder in (1, "old"), (2, "new"):
        run_for(story.world, day, source, {"folder": folder}, mode="append", key=())
    assert story.table() == "1,a"
