"""A batch behaves as its deliveries would one at a time, and nothing that the table refuses stays in the way."""

import copy
import re

import pytest

from airflow_glue_etl.airflow_support.compat import AirflowFailException
from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.cli.inspection.file_audit import audit
from airflow_glue_etl.runtime.store.retention import discard

CHANGES = {"version": "rev", "delete_when": "value = 'gone'"}
WITH_REV = "id,value,rev"
TIMINGS = pytest.mark.parametrize("timing", ["run", "seal", "table"], ids=["in turn", "pending together", "one batch"])


def problems(world):
    return audit(Clients(world.cloud.worker_client), world.pipeline, lambda _: None).problems


@TIMINGS
def test_a_deletion_with_no_version_counts_by_its_place(story, timing):
    story.set(**CHANGES).load("1.csv", "1,a,5 2,a,5 3,a,5", WITH_REV)
    for name, rows in ("2.csv", "3,b,9 1,gone, 2,gone, 3,gone,"), ("3.csv", "2,back,1"):
        getattr(story.put(name, rows, WITH_REV), timing)()
    assert story.run() == story.run(bookmark="reset") == "2,back"
    story.world.remove("2.csv")
    assert story.run(bookmark="reset") == "2,back"


@TIMINGS
@pytest.mark.parametrize(
    ("target", "second"), [({"mode": "snapshot"}, "1,b 3,b"), ({"delete_when": "value = 'gone'"}, "1,b 2,gone 3,b")]
)
def test_insert_only_keeps_the_first_value_since_the_key_last_came(story, timing, target, second):
    story.set(insert_only="value", **target).load("1.csv", "1,a 2,a")
    for name, rows in ("2.csv", second), ("3.csv", "1,c 2,c 3,c"):
        getattr(story.put(name, rows), timing)()
    assert story.run() == "1,a 2,c 3,b"


@TIMINGS
def test_a_file_from_before_a_column_leaves_its_stored_values(story, timing):
    story.load("1.csv", "1,a").world.sql(f"ALTER TABLE {story.world.table} ADD COLUMN note varchar(9)")
    story.world.sql(f"UPDATE {story.world.table} SET note = 'mine'")
    getattr(story.put("2.csv", "1,b"), timing)()
    story.put("3.csv", "2,c,theirs", "id,value,note")
    assert story.run("id, value, note") == story.run("id, value, note", bookmark="reset") == "1,b,mine 2,c,theirs"


def second_pipeline(story):
    other = type(story)(copy.copy(story.world))
    other.world.name += "b"
    other.world.source += "raw-b/"
    story.set({"exclude": ["raw-b/**"]})
    return other.set()


def test_of_two_pipelines_the_later_delivery_wins_whichever_runs_first(story):
    other = second_pipeline(story)
    story.load("1.csv", "1,a")
    other.load("raw-b/0.csv", "2,b")
    other.put("raw-b/2.csv", "1,b").world.cloud.backdate(story.world.bucket, "raw/raw-b/2.csv", -5)
    story.put("3.csv", "1,a").world.cloud.backdate(story.world.bucket, "raw/3.csv", -9)
    story.run()
    assert other.run() == "1,a 2,b"


def test_a_second_pipeline_does_not_guess_what_the_first_left_no_trace_of(story):
    other = second_pipeline(story)
    story.put("1.csv", "1,a", late=True).run()
    other.put("raw-b/2.csv", "1,b").world.cloud.backdate(story.world.bucket, "raw/raw-b/2.csv", 60)
    story.load("3.csv", "1,a")
    assert other.stops(r"target\.version").run(accept=True) == "1,b"


def test_a_version_and_a_reset_of_both_settle_what_two_pipelines_contest(story):
    other = second_pipeline(story)
    story.put("1.csv", "1,a,3 2,new,2 2,old,1", WITH_REV, late=True).run()
    other.put("raw-b/2.csv", "1,b,2", WITH_REV).world.cloud.backdate(story.world.bucket, "raw/raw-b/2.csv", 60)
    story.load("3.csv", "1,a,3", WITH_REV)
    other.stops(r'target\.version in both, and run each with {"bookmark": "reset"}')
    story.set({"exclude": ["raw-b/**"]}, version="rev").run(bookmark="reset")
    assert other.set(version="rev").run(bookmark="reset") == "1,a 2,new"


@pytest.mark.parametrize("ours", ["", ", _source_file varchar(1100), _delivery bigint"])
@pytest.mark.parametrize("fails_first", [False, True])
def test_a_table_that_is_made_again_is_loaded_again(story, ours, fails_first):
    world = story.load("1.csv", "1,a").world
    world.sql(f"DROP TABLE {world.table}")
    world.sql(f"CREATE TABLE {world.table} (id bigint, value varchar(9) NOT NULL{ours})")
    assert "was dropped" in problems(world)[0]
    if fails_first:
        story.put("2.csv", "2,").stops("NULL")
    assert story.put("2.csv", "2,b").run() == "1,a 2,b"
    assert problems(world) == []


def test_a_deep_copy_just_goes_on_unless_it_lost_our_columns(story):
    world = story.set(mode="append").load("1.csv", "1,a").world

    def deep_copy(columns):
        world.sql(f"CREATE TABLE {world.name}.copied AS SELECT {columns} FROM {world.table}")
        world.sql(f"DROP TABLE {world.table}")
        world.sql(f"ALTER TABLE {world.name}.copied RENAME TO orders")

    deep_copy("*")
    assert story.put("2.csv", "2,b").world.run()["reloaded_batches"] == 0
    deep_copy("id, value")
    story.put("3.csv", "3,c").stops("Delete those rows").world.sql(f"DELETE FROM {world.table}")
    assert story.run() == "1,a 2,b 3,c"


def test_a_table_that_is_emptied_stays_so_and_audit_says_it(story):
    world = story.load("1.csv", "1,a").world
    world.sql(f"TRUNCATE {world.table}")
    assert "are gone" in problems(world)[0]
    assert story.put("2.csv", "2,b").run() == "2,b"
    assert story.run(bookmark="reset") == "1,a 2,b"


@pytest.mark.parametrize("cure", ["remove", "discard"])
def test_a_refused_file_leaves_no_column_behind(story, cure):
    world = story.set(schema_change="freeze").load("1.csv", "1,a").world
    story.put("2.csv", "2,b").put("3.csv", "3,c,x", "id,value,stray").stops("no column stray")
    if cure == "discard":
        discard(world.store, world.store.batch_ids()[-1], "stray", "the test")
    world.remove("3.csv")
    assert story.put("4.csv", "4,d").run() == ("1,a 2,b 4,d" if cure == "remove" else "1,a 4,d")
    assert story.run(bookmark="reset") == "1,a 2,b 4,d"


def test_a_stray_json_file_with_too_many_keys_for_a_load_is_forgotten(story):
    world = story.set({"format": "json"}).world
    world.deliver("1.json", '{"id": 1, "value": "a"}')
    world.run()
    world.deliver("2.json", '{"id": 2' + "".join(f', "{"long_name_" * 9}{n}": 1' for n in range(1400)) + "}")
    story.stops("bytes of SQL").world.remove("2.json")
    world.deliver("3.json", '{"id": 3, "value": "c"}')
    assert story.run() == "1,a 3,c"


def test_the_operator_alone_goes_on_once_a_refused_file_is_removed(story):
    world = story.world
    world.sql(f"CREATE SCHEMA {world.name}")
    world.sql(f"CREATE TABLE {world.table} (id bigint, value varchar(9) NOT NULL)")
    with pytest.raises(AirflowFailException, match="Mend the file, or remove it"):
        story.put("1.csv", "1,a").put("2.csv", "2,").world.merge().run()
    world.remove("2.csv")
    story.put("3.csv", "3,c").world.merge().run()
    assert story.table() == "1,a 3,c"
    assert [item for item in world.store.objects.list(f"s3://{world.bucket}/_glue_etl/") if "/refused/" in item.url]


@pytest.mark.parametrize("cure", ["remove", "discard"])
def test_giving_up_a_bad_snapshot_loads_the_good_one_before_it(story, cure):
    world = story.set(mode="snapshot").load("1.csv", "1,a 2,a 3,a").world
    story.put("2.csv", "1,b 2,b 3,b").put("3.csv", "1,c").stops("over half")
    world.remove("3.csv") if cure == "remove" else discard(world.store, world.store.batch_ids()[-1], "cut", "the test")
    assert story.run() == "1,b 2,b 3,b"


@pytest.mark.parametrize("mode", ["upsert", "scd2"])
def test_the_column_that_marks_a_deletion_need_not_be_stored(story, mode):
    story.set(settings={"transform": {"drop": ["op"]}}, mode=mode, delete_when="op = 'D'").load("1.csv", "1,a 2,a")
    story.load("2.csv", "D,1, U,2,b", "op,id,value")
    assert story.table() == ("2,b" if mode == "upsert" else "1,a 2,a 2,b")
    assert not story.world.sql(
        f"SELECT 1 FROM svv_columns WHERE table_schema = '{story.world.name}' AND column_name = 'op'"
    )


def test_a_snapshots_row_in_quarantine_leaves_the_stored_one(story):
    story.set(settings={"on_bad_rows": "quarantine"}, mode="snapshot").load("1.csv", "1,1 2,1 3,1 4,1")
    assert story.put("2.csv", "1,2 2,bad 3,2").run() == "1,2 2,1 3,2"
    story.put("3.csv", "1,3 2,3 3,too,many").stops("among its rows in quarantine")
    assert story.run(accept=True) == "1,3 2,3"
    story.set(settings={"on_bad_rows": "quarantine", "max_bad_rows": "100%"}, mode="snapshot").put("4.csv", "2,bad")
    assert story.stops("no rows").run(accept=True) == "2,3"


def test_a_table_that_is_loaded_again_and_ends_up_empty_is_loaded_once(story):
    world = story.set(delete_when="value = 'gone'").load("1.csv", "1,a").world
    world.sql(f"DROP TABLE {world.table}")
    story.put("2.csv", "1,a 2,gone").put("3.csv", "1,gone").run()
    assert story.put("4.csv", "4,d").run() == "4,d"


@pytest.mark.parametrize("stored", [0, 1, 2])
def test_a_key_that_is_deleted_and_comes_back_starts_afresh_however_the_files_fall_into_runs(story, stored):
    story.set(version="at", delete_when="op = 'D'", insert_only=["value"])
    files = ["1,1,U,a 2,5,U,a 3,1,U,a", "1,2,D, 2,4,D, 3,3,D,", "1,3,U,b 2,6,U,b 3,2,U,late", "1,4,U,c 3,3,U,b"]
    for number, rows in enumerate(files):
        story.put(f"{number}.csv", rows, "id,at,op,value")
        if number < stored:
            story.run()
    assert story.run("id, at, value") == "1,4,b 2,6,a 3,3,b"
    assert story.world.run(bookmark="reset")["updated"] == 0
    assert story.table("id, at, value") == "1,4,b 2,6,a 3,3,b"


@pytest.mark.parametrize("together", [False, True])
def test_keys_that_differ_only_in_trailing_spaces_are_not_taken_for_one_in_silence(story, together):
    story.load("1.csv", "b,1" if together else "a,1 b,1")
    story.world.deliver("2.csv", "id,value\n" + "a,1\n" * together + '"a ",1\n')
    story.stops("trailing spaces")
    if together:
        assert story.put("2.csv", "a,2").run() == "a,2 b,1"
    else:
        assert story.run(accept=True) == "a,1 b,1"


@pytest.mark.parametrize("cure", ["accept", "remove", "delete"])
def test_appending_files_that_another_tool_has_loaded_stops(story, cure):
    world = story.set(mode="append").world
    world.sql(f"CREATE SCHEMA {world.name}")
    world.sql(f"CREATE TABLE {world.table} (id bigint, value varchar(9))")
    world.sql(f"INSERT INTO {world.table} VALUES (1, ' a'), (2, '')")
    story.put("1.csv", "1,a,x 2,,y", "id,value,more").put("2.csv", "1,a,x 3,c,x", "id,value,more")
    story.stops("would double").stops("would double")
    if cure == "remove":
        world.remove("1.csv")
    elif cure == "delete":
        world.sql(f"DELETE FROM {world.table}")
    assert (
        story.run(accept=cure == "accept")
        == {"accept": "1, a 1,a 1,a 2, 2, 3,c", "remove": "1, a 1,a 2, 3,c", "delete": "1,a 1,a 2, 3,c"}[cure]
    )


@pytest.mark.parametrize("new_name", ["", "b"])
def test_a_moved_file_is_not_doubled_once_the_journal_is_lost(story, new_name):
    world = story.set(mode="append").load("1.csv", "1,a").load("2.csv", "2,b").copy("1.csv", "archive/1.csv").world
    world.store.objects.delete_under(world.store.root)
    world.name += new_name
    story.set(mode="append").stops("would double").world.sql(f"DELETE FROM {world.table} WHERE id = 1")
    assert story.run() == "1,a 2,b"


def test_a_table_that_is_put_back_from_an_older_copy_is_loaded_again(story):
    story.set(mode="append").load("1.csv", "1,a").back_up().load("2.csv", "2,b").put_back()
    assert "was dropped or restored" in problems(story.world)[0]
    assert story.put("3.csv", "3,c").run() == "1,a 2,b 3,c"


@pytest.mark.parametrize("is_older", [False, True])
@pytest.mark.parametrize(
    ("target", "second", "table"),
    [
        ({"delete_when": "value = 'gone'"}, "1,gone", "2,a 3,a 4,c"),
        ({"delete_when": "value = 'gone'", "mode": "scd2"}, "1,gone", "2,a 3,a 4,c"),
        ({"mode": "snapshot", "insert_only": ["value"]}, "2,a 3,a", "1,c 2,a 3,a"),
    ],
)
def test_a_copy_that_lacks_only_deletions_is_told_from_a_deep_copy(story, target, second, table, is_older):
    story.set(**target).load("1.csv", "1,a 2,a 3,a")
    story.back_up().load("2.csv", second) if is_older else story.load("2.csv", second).back_up()
    story.put_back().put("3.csv", "1,c 2,c 3,c" if "insert_only" in target else "4,c")
    assert bool(story.world.run()["reloaded_batches"]) == is_older
    if target.get("mode") == "scd2":
        story.world.sql(f"DELETE FROM {story.world.table} WHERE NOT _is_current")
    assert story.table() == table


@pytest.mark.parametrize("is_older", [False, True])
def test_a_copy_that_lacks_another_pipelines_load_is_told_from_a_deep_copy(story, is_older):
    other = second_pipeline(story)
    story.load("1.csv", "1,a")
    other.load("raw-b/2.csv", "2,b")
    other.back_up().load("raw-b/3.csv", "2,c") if is_older else other.load("raw-b/3.csv", "2,c").back_up()
    assert bool(story.put_back().put("4.csv", "4,d").world.run()["reloaded_batches"]) == is_older
    assert other.put("raw-b/5.csv", "5,e").run() == "1,a 2,c 4,d 5,e"


def test_a_copy_from_before_a_reset_is_loaded_again_and_its_deleted_keys_stay_so(story):
    story.set(settings={"retention_days": 0}, **CHANGES).load("1.csv", "1,a,1 2,x,1", WITH_REV)
    story.load("2.csv", "1,gone,2", WITH_REV).back_up().world.remove("2.csv")
    story.set({"null_values": ["x"]}, {"retention_days": 0}, **CHANGES).run(bookmark="reset")
    story.put_back().put("3.csv", "3,c,1", WITH_REV).stops("restored.*reset")
    assert story.run(bookmark="reset") == "2, 3,c"


def test_a_new_pipeline_that_is_first_into_a_table_made_again_does_not_hide_that(story):
    world = story.load("1.csv", "1,a").world
    world.sql(f"DROP TABLE {world.table}")
    world.sql(f"CREATE TABLE {world.table} (id bigint, value varchar(9), _source_file varchar(1100), _delivery bigint)")
    other = second_pipeline(story)
    other.load("raw-b/0.csv", "2,b")
    assert story.put("3.csv", "3,c").run() == "1,a 2,b 3,c"


def test_a_discarded_file_stays_out_when_it_is_moved(story):
    world = story.load("1.csv", "1,a").put("2.csv", "2,unwanted").seal().world
    discard(world.store, world.store.batch_ids()[-1], "unwanted", "the test")
    assert story.copy("2.csv", "archive/2.csv").run() == "1,a"
    assert story.run(bookmark="reset") == "1,a 2,unwanted"


def test_a_reset_to_snapshots_is_under_the_guard_on_deleting_over_half(story):
    story.set(mode="append").load("1.csv", "1,a 2,a 3,a 4,a").load("2.csv", "1,b")
    story.set(mode="snapshot").stops("over half", bookmark="reset")
    assert story.run(accept=True) == "1,b"


@pytest.mark.parametrize("timing", ["run", "seal", "table"])
def test_a_snapshots_row_in_quarantine_leaves_that_of_the_snapshot_before_however_they_fall_into_runs(story, timing):
    story.set(settings={"on_bad_rows": "quarantine"}, mode="snapshot").load("1.csv", "1,1 2,1")
    getattr(story.put("2.csv", "1,2 2,2"), timing)()
    assert story.put("3.csv", "1,3 2,bad").run() == "1,3 2,2"


def test_a_refused_snapshot_does_not_give_way_to_one_that_is_removed(story):
    story.set(mode="snapshot", version="value").load("1.csv", "1,1 2,1 3,1").put("2.csv", "1,2").put("3.csv", "").seal()
    story.world.remove("3.csv")
    assert story.stops("over half").put("4.csv", "1,4 2,4").run() == "1,4 2,4"


def test_a_snapshot_under_a_new_key_leaves_the_stored_row_of_one_in_quarantine(story):
    header, settings = "id,shop,value", {"on_bad_rows": "quarantine"}
    story.set(settings=settings, mode="snapshot").load("1.csv", "1,n,1 2,n,1", header).put(
        "1.csv", "1,n,2 2,n,x", header
    )
    assert story.set(settings=settings, mode="snapshot", key=["id", "shop"]).run(bookmark="reset") == "1,2 2,1"


def test_a_dropped_table_does_not_take_the_oldest_kept_snapshots_values_for_the_first(story):
    rules = {"mode": "snapshot", "insert_only": ["value"]}
    story.set(settings={"retention_days": 0}, **rules).load("1.csv", "1,first").set(**rules).load("2.csv", "1,second")
    story.world.sql(f"DROP TABLE {story.world.table}")
    with pytest.raises(AirflowFailException, match=r"no longer kept.*reset"):
        story.put("3.csv", "1,third").run()
    assert story.run(bookmark="reset") == "1,first"


@pytest.mark.parametrize("first", ["1,old,3", "1,gone,3"], ids=["row", "deletion"])
def test_a_deletion_with_no_version_does_not_hide_another_pipelines_later_row(story, first):
    other = second_pipeline(story).set(**CHANGES)
    story.set({"exclude": ["raw-b/**"]}, **CHANGES).put("1.csv", first, WITH_REV, late=True).run()
    other.put("raw-b/2.csv", "1,gone,", WITH_REV).world.cloud.backdate(story.world.bucket, "raw/raw-b/2.csv", 60)
    story.load("3.csv", "1,back,1", WITH_REV)
    other.stops("accept.*then run the other pipelines with.*reset").run(accept=True)
    assert story.run(bookmark="reset") == "1,back"


@pytest.mark.parametrize("between", ["1,other,1", "1,gone,"], ids=["row", "deletion"])
def test_a_new_pipelines_older_file_does_not_beat_a_row_that_was_repeated_since(story, between):
    other = second_pipeline(story).set(**CHANGES)
    story.set({"exclude": ["raw-b/**"]}, **CHANGES).put("1.csv", "1,kept,1", WITH_REV, late=True).run()
    other.put("raw-b/2.csv", between, WITH_REV).world.cloud.backdate(story.world.bucket, "raw/raw-b/2.csv", 60)
    story.load("3.csv", "1,kept,1", WITH_REV)
    other.stops("accept.*then run the other pipelines with.*reset").run(accept=True)
    assert story.run(bookmark="reset") == "1,kept"


def test_audit_says_where_the_rows_of_a_file_are_that_was_refused_and_removed(story):
    world = story.set(schema_change="freeze").load("1.csv", "1,a").world
    story.put("2.csv", "2,b").put("3.csv", "3,c,x", "id,value,stray").stops("no column stray").world.remove("3.csv")
    story.run()
    files = audit(Clients(world.cloud.worker_client), world.pipeline, lambda _: None).files
    assert [file.state for file in files.values()] == ["loaded", "loaded", "discarded"]
    assert list(world.store.objects.list(re.search("s3://[^;]*", files[world.source + "3.csv"].detail)[0]))


def test_a_restored_table_does_not_take_an_older_snapshot_for_newer_than_one_that_it_lacks(story):
    story.set(settings={"retention_days": 0}, mode="snapshot", version="value").load("1.csv", "1,1").back_up()
    story.load("3.csv", "1,3").put_back().put("late.csv", "1,2").stops("no longer kept.*reset")
    with pytest.raises(AirflowFailException, match="older than the table"):
        story.run(bookmark="reset")
    assert story.table() == "1,3"
