"""A table that was dropped gets back the rows that it had, or the run says that it cannot."""

import pytest

from airflow_glue_etl.airflow_support.compat import AirflowFailException

APPEND = {"mode": "append"}
NOT_KEPT = {"retention_days": 0}


def drop(story):
    story.world.sql(f"DROP TABLE {story.world.table}")
    return story


def refuses(run, message):
    with pytest.raises(AirflowFailException, match=message):
        run()


@pytest.mark.parametrize("target", [{}, APPEND], ids=["upsert", "append"])
@pytest.mark.parametrize(
    ("then", "now", "rows", "table"),
    [
        ("correction", "new_delivery", "2,b", "2,b 3,c"),
        ("correction", None, "2,b", "2,b 3,c"),
        ("new_delivery", "correction", "2,b", "1,a 2,b 3,c"),
        ("new_delivery", None, "2,b", "1,a 2,b 3,c"),
        (None, "new_delivery", "1,a 2,b", "1,a 2,b 3,c"),
        (None, "correction", "1,a 2,b", "1,a 2,b 3,c"),
    ],
)
def test_a_rewrite_is_loaded_again_as_what_it_was_then(story, target, then, now, rows, table):
    story.set({"on_rewrite": then}, **target).load("a.csv", "1,a").load("a.csv", rows)
    assert story.set({"on_rewrite": now}, **target).put("c.csv", "3,c").run() == table
    assert drop(story).put("empty.csv", "").run() == story.run(bookmark="reset") == table


def test_a_file_that_grew_keeps_its_place_under_another_setting_and_mode(story):
    story.set(**APPEND).load("a.csv", "1,a").load("b.csv", "1,b").load("a.csv", "1,a 2,a")
    story.set({"on_rewrite": "new_delivery"}, **APPEND).run()
    assert story.set({"on_rewrite": "new_delivery"}).run(bookmark="reset") == "1,b 2,a"


def test_an_old_snapshot_that_was_moved_does_not_stand_in_for_one_that_has_expired(story):
    story.set(settings=NOT_KEPT, mode="snapshot").load("mon.csv", "1,mon").load("tue.csv", "1,tue")
    refuses(drop(story).copy("mon.csv", "old_mon.csv").run, "no longer kept.*reset")
    assert story.run(bookmark="reset") == "1,tue"


def test_a_new_name_does_not_go_without_the_rows_of_removed_files_unasked(story):
    story.load("a.csv", "1,a").load("b.csv", "2,b").world.remove("a.csv")
    drop(story).set(settings={"name": f"{story.world.name}b"})
    refuses(story.run, "files that are gone.*Put those files back.*accept")
    assert story.put("a.csv", "1,a").run() == "1,a 2,b"


@pytest.mark.parametrize("loader", ["operator", "pipeline"])
@pytest.mark.parametrize(("cure", "table"), [("put back", "1,a 2,b"), ("accept", "2,b")])
def test_the_operator_does_not_go_without_the_rows_of_removed_files_unasked(story, loader, cure, table):
    world = story.put("a.csv", "1,a").put("b.csv", "2,b").world
    world.merge(**NOT_KEPT).run() if loader == "operator" else world.run()
    drop(story).world.remove("a.csv")
    for _ in range(2):
        refuses(world.merge().run, r"a\.csv.*Put .* back.*accept=True")
    if cure == "put back":
        story.put("a.csv", "1,a")
    world.merge(accept=cure == "accept").run()
    assert story.table() == table
