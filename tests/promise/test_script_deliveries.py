"""A user's script reads whatever Glue's bookmark gives it, and each delivery still counts once, in its place."""

import time
from urllib.parse import quote

import pytest

from tests.runs.test_own_scripts import APPEND, use_script

SNAPSHOT = {"mode": "snapshot"}


@pytest.fixture
def script(story):
    def script(target, column="file", spell=str, **source):
        use_script(story.world, target, source=source, column=column, spell=spell)
        return story

    return script


def next_second():
    """S3 gives a file's time to the second."""
    time.sleep(1 - time.time() % 1)


def copy(story, old, new, **options):
    story.copy(old, new, **options).world.cloud.backdate(story.world.bucket, f"raw/{new}", 2)
    return story


def two_months(story):
    for name, rows, age in ("jan.csv", "1,old 2,old", 20), ("feb.csv", "1,new", 10):
        story.put(name, rows).world.cloud.backdate(story.world.bucket, f"raw/{name}", age)
        story.run()
    return story


def test_a_file_that_is_moved_or_copied_is_not_appended_again(script):
    story = script(APPEND, spell=lambda url: quote(url, ":/")).load("jan 1.csv", "1,a")
    table = story.table("id, file")
    assert copy(story, "jan 1.csv", "backup/jan 1.csv", keep=True).run("id, file", bookmark="reset") == table
    story.world.remove("backup/jan 1.csv")
    assert copy(story, "jan 1.csv", "done/jan 1.csv", etag=True).run("id, file") == table
    assert copy(story, "done/jan 1.csv", "old/jan 1.csv").run("id, file") == table


@pytest.mark.parametrize(
    ("rows", "meaning", "table"),
    [("3,c", "correction", "3,c"), ("3,c", "new_delivery", "1,a 2,b 3,c"), ("", "correction", "")],
)
def test_an_appended_file_may_grow_but_otherwise_needs_on_rewrite(script, rows, meaning, table):
    story = script(APPEND).load("orders.csv", "1,a").load("orders.csv", "1,a 2,b")
    story.put("orders.csv", rows).stops(r"source\.on_rewrite")
    assert script(APPEND, on_rewrite=meaning).run() == story.run(bookmark="reset") == table


def test_a_rewrite_between_the_crawl_and_the_script_does_not_pass_for_the_loaded_version(script):
    story = script(APPEND, on_rewrite="new_delivery").load("orders.csv", "1,a")
    run = story.world.dag_run()
    run.crawl.run()
    story.put("orders.csv", "2,b")
    run.finish()
    assert story.run() == "1,a 2,b"


def test_a_reset_replaces_rows_that_were_stored_under_the_scripts_own_spelling(script):
    story = script(APPEND, spell=lambda url: quote(url, ":/")).load("jan 1.csv", "1,a")
    story.world.sql(f"UPDATE {story.world.table} SET _source_file = replace(_source_file, ' ', '%20')")
    assert story.run(bookmark="reset") == "1,a"


def test_named_files_keep_their_order(script):
    story = two_months(script({}))
    assert copy(story, "jan.csv", "jan.csv").run() == story.run(bookmark="reset") == "1,new 2,old"
    story.put("jan.csv", "1,old 3,mended").stops(r"source\.on_rewrite")
    assert script({}, on_rewrite="correction").run() == "1,new 3,mended"


def test_naming_the_files_adds_no_history(script):
    assert script({"mode": "scd2"}).load("jan.csv", "1,a").put("feb.csv", "1,a").run() == "1,a"


@pytest.mark.parametrize("event", ["touch", "move", "rewrite", "reset"])
def test_an_old_file_whose_rows_name_no_file_does_not_undo_a_later_one(script, event):
    story, conf = two_months(script({}, None)), {}
    if event == "rewrite":
        story.put("jan.csv", "1,old 2,mended").stops("on_rewrite: new_delivery")
        assert script({}, None, on_rewrite="new_delivery").run() == "1,old 2,mended"
        return
    if event == "reset":
        story.world.remove("feb.csv")
        conf = {"bookmark": "reset"}
    else:
        copy(story, "jan.csv", "jan.csv" if event == "touch" else "done/jan.csv")
    story.stops(r"jan\.csv.*job\.source_file_column", **conf)
    assert script({}).run(**conf) == "1,new 2,old"


@pytest.mark.parametrize(("accept", "table"), [(False, "1,new 2,old"), (True, "1,old 2,old")])
def test_such_a_file_may_be_taken_out_or_accepted(script, accept, table):
    story = copy(two_months(script({}, None)), "jan.csv", "jan.csv").stops("out of the source.*accept")
    if not accept:
        story.world.remove("jan.csv")
    assert story.run(accept=accept) == table


@pytest.mark.parametrize(("cure", "table"), [("file", "2,a 3,a"), (None, "2,a 3,a"), ("none", "1,a 2,a 3,a")])
def test_snapshots_do_not_load_as_their_union_unasked(script, cure, table):
    story = script(SNAPSHOT, None).load("1.csv", "1,a 2,a")
    next_second()
    story.put("2.csv", "2,a 3,a").stops("2 snapshots.*source_file_column.*only the newest.*none")
    if cure is None:
        story.world.remove("1.csv")
    assert script(SNAPSHOT, cure).run() == table


@pytest.mark.parametrize("column", ["file", None])
def test_a_snapshot_that_is_half_refreshed_is_not_read(script, column):
    story = script(SNAPSHOT, column).put("full/a.csv", "1,a", late=True).put("full/b.csv", "2,a", late=True)
    story.world.deliver("full/_SUCCESS", "", late=True)
    story.run()
    story.world.remove("full/b.csv")
    assert story.put("full/a.csv", "1,b").run() == "1,a 2,a"
    story.put("full/b.csv", "2,b").world.deliver("full/_SUCCESS", "")
    assert story.run() == "1,b 2,b"


def test_a_column_that_holds_no_url_cannot_tell_snapshots_apart(script):
    script(SNAPSHOT).load("1.csv", "1,a").put("2.csv", "2,b")
    script(SNAPSHOT, spell=lambda url: url[-5:]).stops("must hold the URL")
    assert script(SNAPSHOT).run(accept=True) == "2,b"


@pytest.mark.parametrize(("target", "column"), [({}, None), (APPEND, "none")])
def test_what_needs_each_rows_file_is_refused_without_it(script, target, column):
    with pytest.raises(ValueError, match="source_file_column"):
        script(target, column, on_rewrite="correction")


@pytest.mark.parametrize(("accept", "table"), [(False, "1,new 1,old 2,old"), (True, "1,new 1,new 1,old 2,old 2,old")])
def test_rows_that_name_no_file_are_not_appended_again_unasked(script, accept, table):
    story = two_months(script({}, None))
    script(APPEND).stops("name no source file.*drop the table and run.*accept", bookmark="reset")
    if not accept:
        story.world.sql(f"DROP TABLE {story.world.table}")
    assert story.run(bookmark="reset", accept=accept) == table


def test_a_renamed_script_whose_rows_name_no_file_does_not_undo_a_file_that_is_gone(script):
    world = two_months(script({}, None)).world
    world.remove("feb.csv")
    world.name += "b"
    script({}, None).stops(r"would read .*jan\.csv again")
    assert script({}).run() == "1,new 2,old"


def test_a_script_that_takes_the_built_in_jobs_place_does_not_undo_a_file_that_is_gone(story, script):
    two_months(story).world.remove("feb.csv")
    script({}, None).stops(r"would read .*jan\.csv again")
