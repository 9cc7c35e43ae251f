"""`plan`, `status` and `bookmark`, and what all commands share."""

import re

import pytest

from airflow_glue_etl.airflow_support.compat import AirflowException
from airflow_glue_etl.cli import COMMANDS, main
from tests.cli.test_audit import seal_only
from tests.harness import csv, until
from tests.loads.batches import load
from tests.runs.test_own_scripts import use_script

SUITE = '{"expectations": [{"type": "expect_column_values_to_not_be_null", "kwargs": {"column": "id"}}]}'


def planned(etl, world):
    """Also holds that planning only reads."""
    before = {statement["Id"] for statement in statements(world)}
    world.cloud.calls.clear()
    result = etl("plan", world.name, "--json")
    assert {name for _, name in world.cloud.calls if not re.match("Get|List|Describe", name)} <= {
        "BatchExecuteStatement"
    }
    sent = [
        sql for statement in statements(world) if statement["Id"] not in before for sql in statement["QueryStrings"]
    ]
    assert all(sql.startswith("SELECT") for sql in sent)
    [plan] = result.json["pipelines"]
    assert result.status == (1 if plan["problems"] else 0)
    return {**plan, "actions": {change["kind"]: change["action"] for change in plan["changes"]}}


def statements(world):
    pages = world.cloud.user_client("redshift-data").get_paginator("list_statements").paginate(Status="ALL")
    return pages.build_full_result()["Statements"]


def test_a_first_plan_creates_everything_and_foretells_the_table(etl, world):
    world.configure(columns={"value": "varchar(9)"})
    world.deliver("1.csv", csv((1, "a", "1.5"), header="id,value,Unit Price"))
    plan = planned(etl, world)
    assert plan["actions"] == dict.fromkeys(["catalog database", "crawler", "job", "table", "ledger"], "create")
    assert plan["new_files"] == [f"{world.source}1.csv"]

    before = {statement["Id"] for statement in statements(world)}
    world.run()
    ran = [sql for statement in statements(world) if statement["Id"] not in before for sql in statement["QueryStrings"]]
    [create] = [sql for sql in plan["sql"] if sql.startswith("CREATE TABLE") and "unit_price" in sql]
    assert create in ran

    plan = planned(etl, world)
    assert (set(plan["actions"].values()), plan["new_files"], plan["starts_job"]) == ({"keep"}, [], False)
    assert "MERGE" in etl("plan").out


def test_a_plan_shows_drift_and_what_pending_batches_need(etl, world):
    world.deliver("1.csv", csv((1, "a")))
    world.run()
    world.deliver("2.csv", csv((2, "a", "x"), header="id,value,extra"))
    batch = seal_only(world)
    world.configure(job={"workers": 5}, source={"exclude": ["*.tmp"]})
    plan = planned(etl, world)
    assert [plan["actions"][kind] for kind in ("crawler", "job", "table")] == ["update"] * 3
    assert plan["pending"] == [batch]
    assert any("ADD COLUMN extra" in sql.replace('"', "") for sql in plan["sql"])


def test_a_plan_names_all_that_would_fail_the_run(etl, world):
    world.configure(job={"name": "absent"}, crawler={"name": "absent"})
    problems = " ".join(planned(etl, world)["problems"])
    for expected in "nothing under", "no Glue crawler absent", "no Glue job absent":
        assert expected in problems


def test_planning_a_gate_writes_no_copy_of_its_suite(etl, world):
    world.store.objects.write(f"s3://{world.bucket}/suites/silver.orders.v1.json", SUITE.encode())
    world.configure(quality={"suite": "silver.orders.v1", "suites": f"s3://{world.bucket}/suites/"})
    world.deliver("1.csv", csv((1, "a")))
    assert planned(etl, world)["actions"]["job"] == "create"
    world.run()
    assert planned(etl, world)["actions"]["job"] == "keep"


@pytest.mark.parametrize("kind", ["path", "no crawler", "no target", "jdbc", "dynamodb", "upstream"])
def test_every_kind_of_pipeline_can_be_planned_and_looked_at(etl, world, kind):
    world.deliver("1.csv", csv((1, "a")))
    lake = {"path": f"s3://{world.bucket}/lake/", "table": f"{world.name}.orders"}
    if kind == "jdbc":
        properties = {"JDBC_CONNECTION_URL": "jdbc:postgresql://db/shop", "USERNAME": "u", "PASSWORD": "p"}
        connection = {"Name": world.name, "ConnectionType": "JDBC", "ConnectionProperties": properties}
        world.glue.create_connection(ConnectionInput=connection)
    world.configure(lake, name="feeder")
    settings, made = {
        "path": ({"target": lake}, "catalog table"),
        "no crawler": ({"crawler": "never"}, "catalog table"),
        "no target": ({"target": None, "job": {"script": "s3://code/orders.py"}}, "job"),
        "jdbc": ({"source": {"path": None, "jdbc": {"connection": world.name, "table": "orders"}}}, "crawler"),
        "dynamodb": ({"source": {"path": None, "dynamodb": {"table": "t"}}, "target": {"mode": "snapshot"}}, "table"),
        "upstream": ({"source": {"path": None, "pipeline": "feeder"}, "upstream": world.pipeline}, "table"),
    }[kind]
    world.configure(**settings)
    plan = planned(etl, world)
    assert (plan["problems"], plan["actions"][made]) == ([], "create")
    assert etl("status", world.name).status == 0
    assert etl("audit", world.name).status == (3 if world.pipeline.source.path else 0)


def test_status_tells_runs_rows_and_pending_batches_and_lets_the_warehouse_sleep(etl, world):
    world.deliver("1.csv", csv((1, "a"), (2, "b")))
    world.run()
    assert "2 inserted" in etl("status").out
    assert etl("status").status == 0
    world.deliver("2.csv", csv((3, "c")))
    batch = seal_only(world)
    first, second = (run["Id"] for run in world.job_runs())
    world.cloud.calls.clear()

    result = etl("status", "--json")

    assert {service for service, _ in world.cloud.calls} == {"s3", "glue"}
    [status] = result.json["pipelines"]
    assert (result.status, status["pending"], status["bookmark"]) == (3, [batch], second)
    assert [(run["id"], run["rows"]) for run in status["runs"]] == [(second, 1), (first, 2)]


def test_status_shows_why_the_last_run_failed(etl, world):
    world.deliver("1.csv", csv((None, "a")))
    with pytest.raises(AirflowException):
        world.run()
    result = etl("status")
    assert result.status == 3
    assert "column id is empty, but every row needs it" in result.out


def test_a_rewind_reads_the_named_run_again_and_a_reset_everything(etl, world):
    for number in 1, 2, 3:
        world.deliver(f"{number}.csv", csv((number, "a")))
        world.run()
    _, second, third = (run["Id"] for run in world.job_runs())

    assert etl("bookmark", "rewind", world.name, second, answer="no\n").status == 1
    assert "has no run jr_x" in etl("bookmark", "rewind", world.name, "jr_x", "--yes").err
    assert etl("bookmark", "show", world.name, "--json").json["bookmark"] == third

    assert etl("bookmark", "rewind", world.name, second, answer="y\n").status == 0
    assert world.run()["rows_read"] == 2
    assert etl("bookmark", "reset", world.name, "--yes").status == 0
    assert "the start" in etl("bookmark", "show", world.name).out
    assert world.run()["rows_read"] == 3


def test_the_bookmark_stays_while_a_run_is_live(etl, world):
    world.deliver("1.csv", csv((1, "a")))
    world.run()
    world.job_may_end.clear()
    live = world.glue.start_job_run(JobName=world.pipeline.job_name)
    result = etl("bookmark", "reset", world.name, "--yes")
    assert (result.status, live["JobRunId"] in result.err) == (1, True)
    assert etl("bookmark", "show", world.name, "--json").json["bookmark"] == world.job_runs()[0]["Id"]


def test_the_bookmark_moves_once_glues_own_retry_has_ended(etl, world):
    world.configure(job={"options": {"MaxRetries": 1}})
    world.deliver("1.csv", csv((1, "a")))
    world.job_dies_after = "started"
    world.run()
    assert etl("bookmark", "reset", world.name, "--yes").status == 0


def test_a_run_with_a_batch_for_each_snapshot_is_counted_whole_and_discarded_in_turn(etl, world):
    world.configure({"mode": "snapshot", "version": "value"}, columns={"id": "int"}, on_bad_rows="quarantine")
    world.deliver("1.csv", csv((1, 1), (2, 1), ("bad", 1)))
    world.deliver("2.csv", csv((1, 2)))
    run = world.dag_run()
    run.crawl.run()
    sealed = run.transform.run()
    assert (sealed["batch"], sealed["rows"], sealed["quarantined"]) == (world.store.batch_ids()[1], 3, 1)
    assert etl("status", "--json").json["pipelines"][0]["runs"][0]["rows"] == 3
    for batch in world.store.batch_ids():
        assert batch in etl("batch", "discard", world.name, sealed["run_id"], "--reason", "test data", "--yes").out


def test_a_scripts_unsealed_run_is_sealed_before_the_bookmark_moves(etl, world):
    use_script(world)
    world.deliver("1.csv", csv((1, "a")))
    run = world.dag_run(deferrable=True)
    run.crawl.run()
    run.transform.step()
    until(lambda: world.job_runs()[-1]["JobRunState"] == "SUCCEEDED")
    assert world.store.batch_ids() == []
    assert etl("bookmark", "reset", world.name, "--yes").status == 0
    run.merge.run()
    assert world.rows() == [(1, "a")]


def test_a_refusal_by_aws_is_one_line_with_advice(etl, world):
    world.faults.add("s3", "ListObjectsV2", "deny", times=None)
    for words in ("audit", world.name), ("plan",), ("status",), ("batch", "list", world.name):
        result = etl(*words)
        assert result.status == 1
        assert re.fullmatch(r"error: .*AccessDenied.*glue-etl iam.*\n", result.err)
    assert re.fullmatch(r"error: .*nowhere.*\n", etl("status", "--profile", "nowhere").err)


def test_variables_come_from_the_option_or_the_environment(etl, world, monkeypatch):
    world.deliver("1.csv", csv((1, "a")))
    world.configure(source={"path": "s3://{{ var.value.bucket }}/raw/"})
    assert "--var bucket=VALUE" in etl("audit", world.name).err
    monkeypatch.setenv("AIRFLOW_VAR_BUCKET", "no-such-bucket")
    assert "NoSuchBucket" in etl("audit", world.name).err
    assert "1 unread" in etl("audit", world.name, "--var", f"bucket={world.bucket}").out


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert f"usage: glue-etl {name}" in capsys.readouterr().out


def test_a_plan_shows_how_a_declared_type_changes_its_column(etl, world):
    world.configure(columns={"value": "integer"})
    load(world, value="declared integer: 1")
    world.configure(columns={"value": "bigint"})
    assert f'ALTER TABLE "{world.name}"."orders" DROP COLUMN "value"' in planned(etl, world)["sql"]
