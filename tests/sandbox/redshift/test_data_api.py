import json

import pytest

from airflow_glue_etl.sandbox.protocol import AwsError

TARGET = {"WorkgroupName": "any", "Database": "dev"}
KEEP = {"SessionKeepAliveSeconds": 60}


def test_results_are_typed_and_paged(warehouse, run):
    done = run("SELECT n, 1.50, 0.5::float, true, NULL, from_hex('ff') FROM generate_series(1, 1001) n")
    first = warehouse.handle("GetStatementResult", {"Id": done["Id"]})
    last = warehouse.handle("GetStatementResult", {"Id": done["Id"], "NextToken": first["NextToken"]})
    assert done["ResultRows"] == len(first["Records"]) + len(last["Records"]) == 1001
    assert "NextToken" not in last
    assert json.loads(json.dumps(last))["Records"][-1] == [
        {"longValue": 1001},
        {"stringValue": "1.50"},
        {"doubleValue": 0.5},
        {"booleanValue": True},
        {"isNull": True},
        {"blobValue": "/w=="},
    ]


def test_a_batch_is_one_transaction(run, rows):
    rows("CREATE TABLE t (a int)")
    failed = run(["INSERT INTO t VALUES (1)", "SELECT 1 / (count(*) - 1) FROM t", "SELECT 1"])
    assert (failed["Status"], failed["Error"]) == ("FAILED", "Query #2 failed with ERROR: division by zero")
    assert [step["Status"] for step in failed["SubStatements"]] == ["FINISHED", "FAILED", "ABORTED"]
    assert rows("SELECT * FROM t") == []


def test_truncate_commits_what_came_before(run, rows):
    rows("CREATE TABLE t (a int); CREATE TABLE other (a int)")
    run(["INSERT INTO t VALUES (1)", "TRUNCATE other", "INSERT INTO t VALUES (2)", "SELECT 1 / 0"])
    assert rows("SELECT * FROM t") == [(1,)]


def test_resizing_needs_a_statement_of_its_own(run, rows):
    rows("CREATE TABLE t (a varchar(1))")
    assert "transaction block" in run(["ALTER TABLE t ALTER COLUMN a TYPE varchar(2)"])["Error"]
    assert run("ALTER TABLE t ALTER COLUMN a TYPE varchar(2)")["Status"] == "FINISHED"


def test_temporary_tables_last_as_long_as_the_session(run):
    run("CREATE TABLE #gone (a int)")
    assert "does not exist" in run("SELECT * FROM #gone")["Error"]
    session = run("CREATE TEMP TABLE kept (a int)", **KEEP)["SessionId"]
    assert run("SELECT * FROM kept", SessionId=session, SessionKeepAliveSeconds=0)["Status"] == "FINISHED"
    with pytest.raises(AwsError, match="not available"):
        run("SELECT 1", SessionId=session)


def test_creating_a_table_fixes_the_snapshot(run, rows):
    rows("CREATE TABLE t (a int); INSERT INTO t VALUES (1)")
    session = run("BEGIN", **KEEP)["SessionId"]
    run("CREATE TEMP TABLE staging (a int)", SessionId=session)
    rows("UPDATE t SET a = 2")
    assert run("UPDATE t SET a = a + 10", SessionId=session)["Error"].startswith("ERROR: 1023")


@pytest.mark.parametrize("create", ["CREATE SCHEMA IF NOT EXISTS raced", "CREATE TABLE IF NOT EXISTS t (a int)"])
def test_the_later_of_two_creations_at_once_is_a_serialization_failure(warehouse, run, submit, wait, create):
    session = run("BEGIN", **KEEP)["SessionId"]
    run(create, SessionId=session)
    later = submit(create)
    # It cannot end before the first does, so this only gives it time to get as far as it can.
    warehouse.handle("DescribeStatement", {"Id": later["Id"], "WaitTimeSeconds": 2})
    run("COMMIT", SessionId=session)
    assert wait(later)["Error"].startswith("ERROR: 1023")


def test_a_table_newer_than_the_snapshot_is_missing(run, rows):
    session = run("BEGIN", **KEEP)["SessionId"]
    run("SELECT 1", SessionId=session)
    rows("CREATE TABLE t (a int)")
    assert run("SELECT * FROM t", SessionId=session)["Error"].startswith("ERROR: 1018")


def test_locking_first_avoids_conflicts(submit, wait, rows):
    rows("CREATE TABLE t (a int); INSERT INTO t VALUES (0)")
    started = [submit(["LOCK t", "UPDATE t SET a = a + 1"]) for _ in range(8)]
    assert {wait(batch)["Status"] for batch in started} == {"FINISHED"}
    assert rows("SELECT a FROM t") == [(8,)]


def test_a_lock_blocks_readers_which_can_be_cancelled(warehouse, run, submit, wait, rows):
    rows("CREATE TABLE t (a int)")
    session = run("BEGIN", **KEEP)["SessionId"]
    run("LOCK t", SessionId=session)
    reader = submit("SELECT * FROM t", WaitTimeSeconds=1)
    assert reader["Status"] == "STARTED"
    assert warehouse.handle("CancelStatement", {"Id": reader["Id"]}) == {"Status": True}
    assert wait(reader)["Status"] == "ABORTED"
    run("COMMIT", SessionId=session)


def test_a_repeated_token_runs_nothing(run, rows):
    rows("CREATE TABLE t (a int)")
    assert len({run("INSERT INTO t VALUES (1)", ClientToken="once")["Id"] for _ in range(2)}) == 1
    assert rows("SELECT * FROM t") == [(1,)]


def test_parameters_stay_values(run, rows):
    rows("CREATE TABLE t (a int, b text)")
    text = "'); DROP TABLE t; \\ :a"
    run("INSERT INTO t VALUES (:a::int, :b)", Parameters=[{"name": "a", "value": "1"}, {"name": "b", "value": text}])
    assert rows("SELECT * FROM t") == [(1, text)]
    assert run("SELECT * FROM :t", Parameters=[{"name": "t", "value": "t"}])["Status"] == "FAILED"


@pytest.mark.parametrize(
    ("sql", "arguments"),
    [
        (["SELECT 1"] * 41, {}),
        (["SELECT 1 --" + "x" * 100_000] * 2, {}),
        ("SELECT 1", {"Database": "dev"}),
        ("SELECT 1", {"ClusterIdentifier": "both"}),
        ("SELECT 1", {"DbUser": "admin"}),
        ("SELECT 1", {"ClientToken": "x" * 65}),
        ("SELECT 1", {"Parameters": [{"name": "unused", "value": "1"}]}),
        ("SELECT :a", {"Parameters": [{"name": "a", "value": ""}]}),
    ],
)
def test_invalid_requests(submit, sql, arguments):
    with pytest.raises(AwsError, match="ValidationException"):
        submit(sql, **arguments)


def test_hooks_and_listing(warehouse, run, submit, rows):
    rows("CREATE TABLE t (a int)")
    warehouse.fail_next("insert into t", 1023)
    attempts = [run("INSERT INTO t VALUES (1)", StatementName=f"load-{n}") for n in range(2)]
    assert attempts[0]["Error"].startswith("ERROR: 1023")
    warehouse.latency = 60
    held = submit("INSERT INTO t VALUES (2)", StatementName="load-2")

    def listed(**request):
        reply = warehouse.handle("ListStatements", {"StatementName": "load-", **request})
        return [statement["StatementName"] for statement in reply["Statements"]]

    assert (listed(), listed(Status="ALL")) == (["load-1"], ["load-2", "load-1", "load-0"])
    warehouse.handle("CancelStatement", {"Id": held["Id"]})
    assert rows("SELECT * FROM t") == [(1,)]
    assert warehouse.statements[-1] == "INSERT INTO t VALUES (1)"


def test_describing_the_warehouse(warehouse, rows):
    rows("CREATE TABLE t (a int NOT NULL, b varchar(7))")
    request = TARGET | {"Schema": "public", "Table": "t", "MaxResults": 1}
    first = warehouse.handle("DescribeTable", request)
    second = warehouse.handle("DescribeTable", request | {"NextToken": first["NextToken"]})
    columns = [(c["name"], c["typeName"], c["nullable"]) for c in first["ColumnList"] + second["ColumnList"]]
    assert columns == [("a", "int4", 0), ("b", "varchar", 1)]
    tables = warehouse.handle("ListTables", TARGET | {"SchemaPattern": "pub%"})["Tables"]
    assert tables == [{"schema": "public", "name": "t", "type": "TABLE"}]
    assert "public" in warehouse.handle("ListSchemas", TARGET)["Schemas"]
    assert "Any Name" in warehouse.handle("ListDatabases", TARGET | {"Database": "Any Name"})["Databases"]


def test_an_older_snapshot_still_sees_a_widened_table(run, rows):
    rows("CREATE TABLE t (a varchar(1)); INSERT INTO t VALUES ('x')")
    session = run("BEGIN", **KEEP)["SessionId"]
    run("SELECT 1", SessionId=session)
    rows("ALTER TABLE t ALTER a TYPE varchar(9)")
    assert run("SELECT * FROM t", SessionId=session)["ResultRows"] == 1
    run("COMMIT", SessionId=session)
