"""A delivery is its content, and new content under an old name has the meaning that the settings give it."""

import pytest

from airflow_glue_etl.runtime.store.retention import discard
from tests.harness import ROLE

APPEND = {"mode": "append"}
FEED = {"delete_when": "value = 'gone'"}


@pytest.mark.parametrize("etag", [False, True])
@pytest.mark.parametrize("mode", ["upsert", "snapshot"])
def test_an_old_file_that_is_touched_changes_nothing_and_starts_no_job(story, mode, etag):
    story.set(mode=mode).load("jan.csv", "1,old").load("feb.csv", "1,new")
    assert story.copy("jan.csv", "jan.csv", etag=etag).run() == "1,new"
    assert len(story.world.job_runs()) == 2
    assert story.run(bookmark="reset") == "1,new"


def test_a_touched_snapshot_does_not_come_back_under_a_version(story):
    story.set(mode="snapshot", version="value").load("jan.csv", "1,1 2,1").load("feb.csv", "1,2 3,2")
    assert story.copy("jan.csv", "jan.csv", etag=True).run() == "1,2 3,2"


@pytest.mark.parametrize("target", [FEED, APPEND])
def test_a_file_that_comes_back_is_the_same_delivery(story, target):
    before = story.set(**target).load("jan.csv", "1,old 2,old").load("feb.csv", "1,new 2,gone").table()
    story.world.remove("jan.csv")
    story.run()
    assert story.put("jan.csv", "1,old 2,old").run() == before


@pytest.mark.parametrize("etag", [False, True])
@pytest.mark.parametrize("new", ["archive/jan.csv", "jan_done.csv"])
def test_a_moved_file_is_not_appended_again(story, new, etag):
    story.set(**APPEND).load("jan.csv", "1,a")
    assert story.copy("jan.csv", new, etag=etag).run() == "1,a"
    assert story.put("jan.csv", "2,b").run() == story.run(bookmark="reset") == "1,a 2,b"


def test_a_run_in_the_middle_of_a_move_doubles_nothing(story):
    story.set(**APPEND).load("jan.csv", "1,a")
    assert story.copy("jan.csv", "archive/jan.csv", keep=True).run() == story.run(bookmark="reset") == "1,a"
    story.world.remove("jan.csv")
    assert story.run() == story.run(bookmark="reset") == "1,a"


@pytest.mark.parametrize(
    ("target", "name", "etag", "as_new", "cure"),
    [
        ({"mode": "snapshot"}, "2026-01-0{}.csv", False, "1,a", "new_delivery"),
        ({}, "stock_{1}2026.csv", True, "1,a", "move back"),
        (APPEND, "dt={}/a.csv", True, "1,a 1,a 1,b", "accept"),
    ],
)
def test_a_move_to_another_date_is_not_loaded_again_unasked(story, target, name, etag, as_new, cure):
    first, second, third = map(name.format, (1, 2, 3), ("Jan", "Feb", "March"))
    before = story.set(**target).load(first, "1,a").load(second, "1,b").table()
    story.copy(first, third, etag=etag).stops(f"{third} has .*{first}.*move it back.*new_delivery.*accept")
    if cure == "move back":
        assert story.copy(third, first).run() == before
    else:
        source = {"on_rewrite": cure} if cure == "new_delivery" else {}
        assert story.set(source, **target).run(accept=cure == "accept") == as_new


def test_days_that_are_all_moved_on_by_one_are_not_taken_for_rewrites(story):
    story.set(**APPEND).load("dt=1/a.csv", "1,a").load("dt=2/a.csv", "1,b")
    story.copy("dt=2/a.csv", "dt=3/a.csv").copy("dt=1/a.csv", "dt=2/a.csv").stops("move it back")
    assert story.copy("dt=2/a.csv", "dt=1/a.csv").copy("dt=3/a.csv", "dt=2/a.csv").run() == "1,a 1,b"


def test_the_next_months_file_is_new_though_it_repeats_one_that_is_gone(story):
    story.set(**APPEND).load("Jan-2026/fees.csv", "1,a").world.remove("Jan-2026/fees.csv")
    story.run()
    assert story.put("Feb-2026/fees.csv", "1,a").run() == "1,a 1,a"


def test_a_feed_that_repeats_itself_goes_on_as_its_files_expire(story):
    story.set(**APPEND).load("1.csv", "1,a").load("2.csv", "1,a")
    assert story.copy("1.csv", "3.csv").run() == "1,a 1,a 1,a"


@pytest.mark.parametrize(("folder", "rows"), [("1", "2,a"), ("2", "2,b")])
def test_a_keyed_folder_may_follow_another_with_an_unchanged_part(story, folder, rows):
    story.put("1/part-0-ab.csv", "1,a").load("1/part-1-ab.csv", "2,a").world.remove("1/part-1-ab.csv")
    story.copy("1/part-0-ab.csv", f"{folder}/part-0-cd.csv").put(f"{folder}/part-1-cd.csv", rows)
    assert story.run() == f"1,a {rows}"


@pytest.mark.parametrize(("target", "rows"), [({}, "1,b"), (APPEND, "")])
def test_a_landing_folders_next_file_may_repeat_the_last_if_that_changes_nothing(story, target, rows):
    before = story.set(**target).load("1.csv", "1,a").load("2.csv", rows).table()
    assert story.copy("2.csv", "3.csv").run() == before


def test_a_source_that_is_copied_with_new_etags_is_not_appended_again(story):
    story.set(**APPEND).load("jan.csv", "1,a").copy("jan.csv", "raw2/jan.csv", keep=True, etag=True)
    story.world.source = story.world.source.replace("raw", "raw2")
    assert story.set(**APPEND).run() == "1,a"


@pytest.mark.parametrize(("meaning", "table"), [("correction", "1,new 2,fixed"), ("new_delivery", "1,old 2,fixed")])
def test_repairing_an_old_file_asks_what_that_means(story, meaning, table):
    story.load("jan.csv", "1,old 2,typo").load("feb.csv", "1,new").put("jan.csv", "1,old 2,fixed")
    story.stops(r"jan\.csv has new content.*source\.on_rewrite")
    assert story.set({"on_rewrite": meaning}).run() == story.run(bookmark="reset") == table


def test_a_later_file_that_only_repeated_a_row_has_set_it_too(story):
    story.load("jan.csv", "1,a").load("feb.csv", "1,a").put("jan.csv", "1,b").stops("on_rewrite")
    assert story.set({"on_rewrite": "correction"}).run() == "1,a"


def test_a_rewrite_does_not_bring_back_a_deleted_key_unasked(story):
    story.set(**FEED).load("jan.csv", "1,a 2,a").load("feb.csv", "1,gone").world.remove("feb.csv")
    story.put("jan.csv", "1,a 2,b").stops("on_rewrite")
    assert story.set({"on_rewrite": "correction"}, **FEED).run() == "2,b"


def test_a_rewrite_that_undoes_nothing_goes_on(story):
    story.load("orders.csv", "1,a").load("other.csv", "2,b").load("orders.csv", "1,c 3,c").load("orders.csv", "4,d")
    assert story.table() == story.run(bookmark="reset") == "1,c 2,b 3,c 4,d"


def test_a_correction_takes_back_the_keys_that_it_no_longer_has(story):
    story.set({"on_rewrite": "correction"}).load("dec.csv", "1,dec").load("jan.csv", "1,jan 22,jan")
    assert story.put("jan.csv", "2,jan").run() == "1,dec 2,jan"


def test_a_file_that_was_never_loaded_keeps_its_place_when_it_is_mended(story):
    story.load("dec.csv", "1,dec").put("jan.csv", "1,jan ,keyless").stops("is empty")
    assert story.put("feb.csv", "1,feb").put("jan.csv", "1,jan 2,jan").run() == "1,feb 2,jan"


@pytest.mark.parametrize(("meaning", "table"), [("correction", "3,c"), ("new_delivery", "1,a 2,b 3,c")])
def test_each_days_rows_under_one_name_are_not_lost(story, meaning, table):
    story.set(**APPEND).load("orders.csv", "1,a").put("orders.csv", "2,b").stops("on_rewrite")
    story.put("orders.csv", "3,c").stops("on_rewrite")
    assert story.set({"on_rewrite": meaning}, **APPEND).run() == story.run(bookmark="reset") == table


def test_an_appended_file_may_grow_but_not_lose_one_of_two_equal_rows(story):
    story.set(**APPEND).load("log.csv", "1,a 1,a")
    assert story.put("log.csv", "1,a,x 1,a,y 2,b,z", "id,value,more").run() == "1,a 1,a 2,b"
    story.put("log.csv", "1,a,x 2,b,z", "id,value,more").stops("on_rewrite").put("log.csv", "").stops("on_rewrite")


@pytest.mark.parametrize(("meaning", "table"), [("correction", "1,tue"), ("new_delivery", "1,next")])
def test_an_old_snapshot_that_is_rewritten_asks_what_that_means(story, meaning, table):
    story.set(mode="snapshot").load("mon.csv", "1,mon").load("tue.csv", "1,tue").put("mon.csv", "1,next")
    assert story.stops("on_rewrite").set({"on_rewrite": meaning}, mode="snapshot").run() == table


@pytest.mark.parametrize("runs", [1, 2])
def test_an_older_snapshot_that_comes_late_does_not_win(story, runs):
    story.set(mode="snapshot", version="value").load("1.csv", "1,1").put("3.csv", "1,3")
    if runs == 2:
        story.run()
    story.put("late.csv", "1,2")
    with pytest.raises(Exception, match="older than the table"):
        story.run()
    assert story.table() == "1,3"
    assert story.put("next.csv", "1,4").run() == "1,4"


def test_the_operator_alone_asks_too(story):
    story.put("orders.csv", "1,a").world.merge(mode="append", key=()).run()
    with pytest.raises(Exception, match="Set on_rewrite to"):
        story.put("orders.csv", "2,b").world.merge(mode="append", key=()).run()
    story.world.merge(mode="append", key=(), on_rewrite="new_delivery").run()
    assert story.table() == "1,a 2,b"


def test_an_older_snapshot_does_not_delete_the_keys_that_came_after_it(story):
    story.set(mode="snapshot", version="value").load("2.csv", "1,1 2,1 3,2").put("1.csv", "1,1 2,1")
    assert story.stops("older than the table").run(accept=True) == "1,1 2,1"


@pytest.mark.parametrize("target", [{}, APPEND])
def test_setting_correction_takes_back_no_rewrite_that_is_loaded(story, target):
    story.set({"on_rewrite": "new_delivery"}, **target).load("a.csv", "1,a").load("a.csv", "2,b").load("a.csv", "3,c")
    assert story.set({"on_rewrite": "correction"}, **target).run() == story.run(bookmark="reset") == "1,a 2,b 3,c"
    assert story.put("a.csv", "4,d").run() == story.run(bookmark="reset") == "1,a 2,b 4,d"


@pytest.mark.parametrize("source", [{}, {"on_rewrite": "correction"}])
def test_a_backup_does_not_make_a_mended_file_a_new_one(story, source):
    story.set(source, **APPEND).load("a.csv", "1,a").copy("a.csv", "backup/a.csv", keep=True).run()
    assert story.put("a.csv", "1,a 2,b").run() == story.run(bookmark="reset") == "1,a 2,b"


def test_a_renamed_pipeline_knows_what_was_moved_or_rewritten_meanwhile(story):
    story.set(**APPEND).load("a.csv", "1,a").load("b.csv", "2,b").world.name += "b"
    story.set(**APPEND).copy("a.csv", "done/a.csv").put("b.csv", "3,c").stops("on_rewrite")
    assert story.set({"on_rewrite": "new_delivery"}, **APPEND).run() == "1,a 2,b 3,c"


def test_a_correction_does_not_bring_back_a_discarded_file(story):
    store = story.set({"on_rewrite": "correction"}).load("a.csv", "1,a").put("b.csv", "1,bad").seal().world.store
    discard(store, store.batch_ids()[-1], "wrong", "the test")
    assert story.load("c.csv", "2,c").put("c.csv", "2,d").run() == "1,a 2,d"


@pytest.mark.parametrize("target", [{}, APPEND])
@pytest.mark.parametrize("cure", ["remove", "restore"])
def test_a_rewrite_by_mistake_can_be_taken_back(story, target, cure):
    before, store = story.set(**target).load("a.csv", "1,a").load("b.csv", "1,b").table(), story.world.store
    story.put("a.csv", "1,mistake").stops("If it was a mistake, remove the file.*batch discard")
    if cure == "remove":
        story.world.remove("a.csv")
    else:
        discard(store, store.batch_ids()[-1], "mistake", "the test")
        story.put("a.csv", "1,a")
    assert story.run() == story.run(bookmark="reset") == before


def test_a_file_overwritten_between_the_crawl_and_the_job_does_not_pass_for_its_earlier_version(story):
    run = story.set({"on_rewrite": "new_delivery"}, **APPEND).load("a.csv", "1,a").world.dag_run(bookmark="reset")
    run.crawl.run()
    story.put("a.csv", "2,b")
    run.finish()
    assert (story.table(), story.run()) == ("1,a", "1,a 2,b")


def age(story, name, seconds):
    story.world.cloud.backdate(story.world.bucket, f"raw/{name}", seconds)


def test_a_snapshot_that_is_written_again_with_fewer_parts_is_a_new_one(story):
    story.set(mode="snapshot").put("now/part-0", "1,a 2,a", late=True).put("now/part-1", "3,a", late=True)
    story.put("now/_SUCCESS", "").run()
    story.world.remove("now/part-1")
    assert story.run() == "1,a 2,a 3,a", "a part that expires takes no rows away"
    assert story.put("now/part-0", "1,a 2,a").put("now/_SUCCESS", "").run() == "1,a 2,a"


@pytest.mark.parametrize("run_between", [False, True])
def test_an_older_snapshot_whose_marker_comes_late_does_not_win(story, run_between):
    story.set(mode="snapshot").put("mon/part-0", "1,mon").put("tue/part-0", "1,tue").put("tue/_SUCCESS", "")
    age(story, "mon/part-0", 60)
    if run_between:
        story.run()
    assert story.put("mon/_SUCCESS", "").run() == story.run(bookmark="reset") == "1,tue"


@pytest.mark.parametrize("hidden_by", ["exclude", "path"])
def test_a_file_that_the_settings_kept_out_takes_its_place_by_its_time(story, hidden_by):
    story.set({"exclude": ["old/**"]} if hidden_by == "exclude" else {"path": story.world.source + "new/"})
    age(story.put("new/jan.csv", "1,a"), "new/jan.csv", 90), story.run()
    age(story.put("old/feb.csv", "1,b 2,b"), "old/feb.csv", 60)
    story.load("new/mar.csv", "1,a")
    assert story.set().run() == story.run(bookmark="reset") == "1,a 2,b"


@pytest.mark.parametrize("target", [{}, APPEND])
@pytest.mark.parametrize("successor", ["operator", "staging"])
def test_a_new_journal_for_the_same_source_and_table_knows_what_was_moved(story, target, successor):
    world = story.set(**target).load("a.csv", "1,a").load("b.csv", "1,b").copy("a.csv", "done/a.csv").world
    before = story.run()
    if successor == "operator":
        world.merge(**({"mode": "append", "key": ()} if target else {})).run()
    else:
        story.set(settings={"aws": {"role": ROLE, "staging": f"s3://{world.bucket}/elsewhere/"}}, **target).run()
    assert story.table() == before


def test_a_move_to_a_folder_beside_the_old_one_may_have_a_run_half_way(story):
    story.set(**APPEND).load("in/a.csv", "1,a").copy("in/a.csv", "done/a.csv", keep=True).run()
    story.world.remove("in/a.csv")
    assert story.run() == "1,a"
    story.copy("done/a.csv", "south/a.csv", keep=True).run()
    age(story, "south/a.csv", 1000)
    assert story.run() == "1,a 1,a", "a file that stays beside its twin is a delivery of its own"


def test_an_appended_file_that_is_overwritten_while_the_warehouse_is_down_is_not_lost(story):
    story.set(**APPEND).load("0.csv", "0,a").put("orders.csv", "1,a").seal().put("orders.csv", "2,b")
    with pytest.raises(Exception, match="on_rewrite"):
        story.run()
    assert story.set({"on_rewrite": "new_delivery"}, **APPEND).run() == "0,a 1,a 2,b"


@pytest.mark.parametrize("rows", ["1, 2,", "1, 2,5"])
def test_a_snapshot_with_no_version_is_older_than_one_with(story, rows):
    story.set(mode="snapshot", version="value").load("1.csv", "1,5 2,5").put("2.csv", rows).stops("older than")


def test_a_file_that_is_touched_before_any_job_reads_it_is_no_new_delivery(story):
    story.set({"on_rewrite": "new_delivery"}).put("1.csv", "1,old").put("2.csv", "1,new").world.dag_run().crawl.run()
    assert story.copy("1.csv", "1.csv", etag=True).run() == "1,new"


def test_a_reset_fills_an_emptied_table_from_the_newest_snapshot_that_is_left(story):
    world = story.set(mode="snapshot").load("1.csv", "1,a").load("2.csv", "1,b").world
    world.remove("2.csv")
    assert story.run(bookmark="reset") == "1,b"
    world.sql(f"TRUNCATE {world.table}")
    assert story.run(bookmark="reset") == "1,a"


def test_a_file_that_grows_and_is_archived_between_two_runs_is_not_doubled(story):
    story.set(**APPEND).load("log.csv", "1,a").put("log.csv", "1,a 2,b").copy("log.csv", "archive/log.csv")
    assert story.run() == story.run(bookmark="reset") == "1,a 2,b"
    story.load("next.csv", "3,c").put("next.csv", "4,dd").copy("next.csv", "archive/next.csv").stops("on_rewrite")


def test_a_rewrite_is_held_against_what_a_later_files_earlier_version_set(story):
    story.load("jan.csv", "1,jan").load("feb.csv", "2,feb").load("feb.csv", "3,feb")
    story.put("jan.csv", "1,jan 2,jan").stops("on_rewrite")


def test_the_backup_of_a_file_that_was_mended_may_be_moved(story):
    story.set({"on_rewrite": "correction"}, **APPEND).load("a.csv", "1,typo").copy(
        "a.csv", "bak/a.csv", keep=True
    ).run()
    assert story.load("a.csv", "1,a").copy("bak/a.csv", "old/a.csv").run() == "1,a"


@pytest.mark.parametrize(
    ("target", "rewritten", "corrected"),
    [({"delete_when": "op = 'D'"}, "1,,D,", "1,b 2,a"), ({"insert_only": ["value"]}, "1,1,U,a", "1,a 2,a")],
)
def test_a_rewrite_with_no_higher_version_may_still_undo_a_later_file(story, target, rewritten, corrected):
    header, target = "id,at,op,value", target | {"version": "at"}
    story.set(**target).load("jan.csv", "2,1,U,a", header).load("feb.csv", "1,5,U,b", header)
    story.put("jan.csv", f"2,1,U,a {rewritten}", header).stops("on_rewrite")
    assert story.set({"on_rewrite": "correction"}, **target).run() == corrected


@pytest.mark.parametrize("folder", ["feb", "new/jan"])
def test_a_part_that_is_the_same_as_in_the_last_snapshot_is_loaded_with_its_own(story, folder):
    story.set(mode="snapshot").put("jan/part-0", "1,a").put("jan/part-1", "2,a 3,a").put("jan/_SUCCESS", "").run()
    story.put(f"{folder}/part-0", "1,a").put(f"{folder}/part-1", "2,b 3,b").put(f"{folder}/_SUCCESS", "")
    assert story.run() == "1,a 2,b 3,b"


def test_a_first_file_that_is_replaced_by_as_many_other_rows_before_its_load_has_not_grown(story):
    story.set(**APPEND).put("orders.csv", "1,a").seal().put("orders.csv", "2,b")
    with pytest.raises(Exception, match="on_rewrite"):
        story.run()
    assert story.set({"on_rewrite": "new_delivery"}, **APPEND).run() == "1,a 2,b"


@pytest.mark.parametrize("mode", ["upsert", "scd2"])
def test_a_rewrite_may_undo_what_a_later_file_that_is_gone_repeated(story, mode):
    story.set(mode=mode).load("jan.csv", "1,a").load("feb.csv", "1,a").world.remove("feb.csv")
    assert story.put("jan.csv", "1,a 2,new").run() == "1,a 2,new"
    story.put("jan.csv", "1,b 2,new").stops("on_rewrite")
    assert "1,b" in story.set({"on_rewrite": "new_delivery"}, mode=mode).run()


def test_a_rewrite_that_is_read_twice_before_its_first_version_is_loaded_is_not_appended_to_that(story):
    story.set(**APPEND).put("a.csv", "1,a").seal().put("a.csv", "2,b").seal()
    with pytest.raises(Exception, match="on_rewrite"):
        story.run(bookmark="reset")
    assert story.table() == "1,a"


@pytest.mark.parametrize("meaning", [None, "new_delivery"])
def test_a_correction_stays_one_when_the_setting_changes(story, meaning):
    story.set({"on_rewrite": "correction"}).load("jan.csv", "1,typo").load("feb.csv", "1,feb").load("jan.csv", "1,jan")
    assert story.set({"on_rewrite": meaning}).load("mar.csv", "2,mar").run(bookmark="reset") == "1,feb 2,mar"
    assert story.set({"on_rewrite": "correction"}).run(bookmark="reset") == "1,feb 2,mar"


def test_a_rewrite_is_held_against_a_file_that_is_gone_when_history_has_just_begun(story):
    story.load("jan.csv", "1,a").load("feb.csv", "1,a").world.remove("feb.csv")
    story.set(mode="scd2").put("jan.csv", "1,b").stops("on_rewrite")


def test_a_rewrite_adds_no_version_to_a_history_unasked_because_a_newer_file_comes_with_it(story):
    story.set(mode="scd2").load("jan.csv", "1,jan").load("feb.csv", "1,feb")
    story.put("jan.csv", "1,jan 2,jan").put("mar.csv", "1,mar").stops("on_rewrite")
    assert story.set({"on_rewrite": "correction"}, mode="scd2").run() == "1,feb 1,jan 1,mar 2,jan"


@pytest.mark.parametrize(
    ("folder", "run_between", "cure", "table"),
    [("in/", True, "new_delivery", "1,a 1,a 2,a"), ("dt=1/", False, "delete", "1,a 2,a")],
)
def test_a_folder_that_is_written_again_is_not_appended_twice_unasked(story, folder, run_between, cure, table):
    world = story.set(**APPEND).put(f"{folder}part-0-ab.csv", "1,a").load(folder[:-1] + "2/part-0-cd.csv", "2,a").world
    world.remove(f"{folder}part-0-ab.csv")
    if run_between:
        story.run()
    story.put(f"{folder}part-0-ef.csv", "1,a").stops(f"new_delivery.*delete the rows .* {world.source}{folder}.*accept")
    if cure == "delete":
        world.sql(f"DELETE FROM {world.table} WHERE _source_file LIKE '{world.source}{folder}%'")
    source = {"on_rewrite": cure} if cure == "new_delivery" else {}
    assert story.set(source, **APPEND).run(accept=cure == "delete") == table
    world.sql(f"DROP TABLE {world.table}")
    assert story.put(f"{folder}part-1-gh.csv", "3,c").run() == f"{table} 3,c"
