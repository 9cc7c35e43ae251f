"""The table remembers the rules that made it."""

import pytest

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.cli.inspection.pipeline_status import status
from airflow_glue_etl.cli.inspection.planner import Planner


def notice(world):
    return status(Clients(world.cloud.worker_client), world.pipeline, 1).notice


@pytest.mark.parametrize(
    ("before", "after", "table"),
    [
        ({"key": ["id", "value"]}, {}, "1,b 2,c"),
        ({}, {"key": ["id", "value"]}, "1,a 1,b 2,c"),
        ({"mode": "append"}, {"mode": "scd2"}, "1,a 1,b 2,c"),
        ({"mode": "append"}, {}, "1,b 2,c"),
        ({"mode": "scd2"}, {}, "1,b 2,c"),
        ({}, {"mode": "append"}, "1,a 1,b 2,c"),
    ],
)
def test_another_key_or_mode_waits_for_a_reset(story, before, after, table):
    story.set(**before).load("1.csv", "1,a").load("2.csv", "1,b")
    story.set(**after).stops("other rules.*reset").put("3.csv", "2,c").stops("other rules.*reset")
    assert story.run(bookmark="reset") == table
    assert notice(story.world) is None
    if after.get("mode") == "scd2":
        assert story.table("id, value, _is_current") == "1,a,False 1,b,True 2,c,True"


def test_rows_of_files_that_are_gone_must_fit_the_new_key(story):
    world = story.set(mode="append").load("1.csv", "1,a 1,b").load("2.csv", "2,c").world
    world.remove("1.csv")
    story.set().stops("Remove the duplicates", bookmark="reset")
    world.sql(f"DELETE FROM {world.table} WHERE value = 'a'")
    assert story.run() == "1,b 2,c"


def test_a_changed_condition_is_told_until_a_reset_applies_it_under_the_guard(story, caplog):
    world = story.set(delete_when="value = 'x'").load("1.csv", "1,a 2,x").world
    assert story.set(delete_when="value = 'y'").run() == story.put("2.csv", "").run() == "1,a"
    plan = Planner(Clients(world.cloud.worker_client), world.pipeline, lambda _: None).run()
    assert all("made by other rules: the transform" in told for told in (caplog.text, notice(world), *plan.notes))
    assert plan.notes
    assert story.run(bookmark="reset") == "1,a 2,x"
    assert notice(world) is None


@pytest.mark.parametrize("mode", ["upsert", "scd2"])
def test_a_reset_gives_what_a_new_pipeline_would_and_keeps_the_rows_of_files_that_are_gone(story, mode):
    world = story.set(mode=mode, key="value").load("1.csv", "1,kept").load("2.csv", "2,a 3,b").world
    world.remove("1.csv")
    story.set(
        {"null_values": ["a", "b"]}, {"on_bad_rows": "quarantine", "max_bad_rows": "100%"}, mode=mode, key="value"
    )
    story.put("3.csv", "4,c").stops("delete over half", bookmark="reset")
    assert story.run(accept=True) == "1,kept 4,c"


def test_a_reset_doubles_no_row_when_the_transform_gives_other_keys(story):
    story.set(settings={"transform": {"drop": ["upper"]}}).load("1.csv", "a,1,A b,2,B", "id,value,upper")
    story.set(settings={"transform": {"drop": ["id"], "rename": {"upper": "id"}}})
    assert story.stops("delete over half", bookmark="reset").run(accept=True) == "A,1 B,2"


def test_a_new_key_for_snapshots_does_not_lose_their_first_values(story):
    header, rules = "id,value,shop", {"mode": "snapshot", "insert_only": ["value"]}
    story.set(**rules).load("1.csv", "1,first,n", header).load("2.csv", "1,second,n", header)
    story.set(**rules, key=["id", "shop"]).stops("insert_only.*drop the table and run", bookmark="reset")
    story.world.sql(f"DROP TABLE {story.world.table}")
    assert story.run(bookmark="reset") == "1,first"


def test_a_version_may_be_added_beside_deletions(story):
    story.set(delete_when="value = 'gone'").load("1.csv", "1,a,1 2,a,1", "id,value,rev")
    story.load("2.csv", "1,gone,2", "id,value,rev").set(delete_when="value = 'gone'", version="rev")
    assert story.put("3.csv", "2,b,2 3,b,1", "id,value,rev").run() == "2,b 3,b"
    assert "target.version" in notice(story.world)
    assert story.run(bookmark="reset") == "2,b 3,b"


def test_a_new_table_asks_for_a_reset_once_the_batches_have_expired(story):
    story.set(settings={"retention_days": 0}).load("1.csv", "1,a").world.table += "2"
    with pytest.raises(Exception, match=r"new to this pipeline.*reset"):
        story.set(settings={"retention_days": 0}).run()
    assert story.run(bookmark="reset") == "1,a"


def test_renaming_a_pipeline_invents_no_versions(story):
    story.set(mode="scd2").put("1.csv", "1,a").put("2.csv", "1,b").put("3.csv", "1,a").run()
    story.put("4.csv", "1,c", late=True).run()
    story.world.remove("1.csv")
    story.world.name += "b"
    history = story.table("_valid_from, value, _is_current")
    assert story.set(mode="scd2").run("_valid_from, value, _is_current") == history


def test_the_operator_alone_makes_its_rows_again_on_accept(story):
    story.put("1.csv", "1,a 1,b").world.merge(mode="append", key=()).run()
    with pytest.raises(Exception, match=r"other rules: mode was append.*accept=True"):
        story.world.merge().run()
    story.world.merge(accept=True).run()
    assert story.table() == "1,b"


def test_history_that_begins_with_a_reset_keeps_what_removed_files_said(story):
    story.set(delete_when="value = 'gone'").load("a.csv", "1,a 2,a").load("b.csv", "1,b 2,gone").world.remove("b.csv")
    story.set(delete_when="value = 'gone'", mode="scd2")
    assert story.run("id, value, _is_current", bookmark="reset") == "1,a,False 1,b,True 2,a,False"


@pytest.mark.parametrize("mode", ["upsert", "snapshot"])
def test_a_reset_empties_a_column_that_is_now_dropped(story, mode):
    story.set(mode=mode).load("a.csv", "1,a,secret", "id,value,card")
    story.set(settings={"transform": {"drop": ["card"]}}, mode=mode)
    assert story.run("id, value, card", bookmark="reset") == "1,a,"


def test_a_renamed_column_is_noticed_and_a_reset_empties_the_old_one(story, caplog):
    story.load("1.csv", "1,a").set(settings={"transform": {"rename": {"value": "v"}}}).load("2.csv", "2,b")
    assert "made by other rules" in caplog.text
    assert story.run("id, value, v", bookmark="reset") == "1,,a 2,,b"


def test_the_old_key_may_be_empty_once_it_is_no_key(story):
    story.load("1.csv", "1,a").set(mode="append").put("2.csv", ",b")
    assert story.run(bookmark="reset") == "1,a ,b"


def test_a_reset_applies_a_new_insert_only(story):
    assert story.load("1.csv", "1,a").load("2.csv", "1,b").set(insert_only=["value"]).run(bookmark="reset") == "1,a"


def test_a_renamed_pipeline_does_not_go_through_old_snapshots_again(story):
    rules = {"mode": "snapshot", "insert_only": ["value"]}
    story.set(**rules).load("1.csv", "1,a 2,a").load("2.csv", "1,b 2,b 3,b").world.name += "b"
    assert story.set(**rules).world.run()["inserted"] == 0


def test_a_row_that_wins_again_after_a_reset_takes_no_value_from_the_row_that_it_beats(story):
    story.load("1.csv", "1,9").load("2.csv", "1,5,later", "id,value,note").set(version="value")
    assert story.run("id, value, note", bookmark="reset") == "1,9,"


@pytest.mark.parametrize(("accept", "table"), [(False, "1,first"), (True, "1,second")])
def test_a_reset_does_not_pass_a_snapshots_stored_values_off_as_the_first(story, accept, table):
    story.set(mode="snapshot").load("1.csv", "1,first").load("2.csv", "1,second")
    story.set(mode="snapshot", insert_only=["value"]).load("3.csv", "1,third")
    assert "made by other rules" in notice(story.world)
    story.stops("insert_only.*drop the table and run.*accept", bookmark="reset")
    if not accept:
        story.world.sql(f"DROP TABLE {story.world.table}")
    assert story.run(bookmark="reset", accept=accept) == table
    assert notice(story.world) is None


@pytest.mark.parametrize("has_table", [False, True])
def test_snapshots_that_were_passed_over_are_missed_in_another_mode_even_with_no_stored_rows(story, has_table):
    story.set(mode="snapshot").put("1.csv", "1,a").put("2.csv", "2,b" * has_table).world.run(accept=True)
    story.world.sql(f"DROP TABLE IF EXISTS {story.world.table}")
    story.set().load("3.csv", "3,c")
    assert "target.mode" in notice(story.world)
    assert story.run(bookmark="reset") == ("1,a 2,b 3,c" if has_table else "1,a 3,c")


def test_the_rules_may_change_before_a_table_of_the_users_has_had_a_row(story):
    story.world.sql(f"CREATE SCHEMA {story.world.name}")
    story.world.sql(f"CREATE TABLE {story.world.table} (id bigint, value varchar(9))")
    assert story.load("1.csv", "").set(mode="append").put("2.csv", "1,a").run(bookmark="reset") == "1,a"


def test_a_new_condition_deletes_the_row_that_its_own_file_stored_with_no_version(story):
    story.set(version="rev").load("1.csv", "1,a,1 2,gone, 3,a,1", "id,value,rev")
    assert story.set(version="rev", delete_when="value = 'gone'").run(bookmark="reset") == "1,a 3,a"


@pytest.mark.parametrize(("transform", "target"), [({"drop": ["note"]}, {}), ({}, {"version": "rev"})])
def test_a_snapshots_row_in_quarantine_does_not_keep_what_other_rules_made_unasked(story, transform, target):
    settings = {"columns": {"n": "integer"}, "on_bad_rows": "quarantine"}
    story.set(settings=settings, mode="snapshot").load("1.csv", "1,a,1,x,1 2,a,1,x,1", "id,value,n,note,rev")
    story.set(settings=settings | {"transform": transform}, mode="snapshot", **target)
    story.put("2.csv", "1,b,bad,y,2 2,b,2,y,2", "id,value,n,note,rev")
    story.stops("in quarantine.*drop the table and run with")
    story.world.sql(f"DROP TABLE {story.world.table}")
    assert story.run(bookmark="reset") == "1,a 2,b"


@pytest.mark.parametrize(
    ("target", "last", "table"), [({"mode": "scd2"}, 6, "1,5 2,6"), ({"insert_only": ["value"]}, 8, "1,5 2,6")]
)
def test_a_reset_that_takes_rows_out_of_quarantine_puts_them_in_their_place(story, target, last, table):
    header, settings = "id,value,day", {"on_bad_rows": "quarantine", "max_bad_rows": "100%"}
    story.set(settings=settings, **target).load("1.csv", "1,5,2026-03-01", header)
    story.load("2.csv", "2,6,25/03/2026", header).load("3.csv", f"2,{last},2026-03-25", header)
    story.set(settings=settings | {"columns": {"day": "date"}}, **target)
    assert story.run(bookmark="reset") == table
