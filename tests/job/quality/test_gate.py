"""Files in, through the real job and its gate; rows, quarantine and results out."""

import json
import socket
from dataclasses import replace
from types import SimpleNamespace

import boto3
import pyarrow
import pyarrow.parquet
import pytest

from airflow_glue_etl.runtime.quality.engine.across import MergeOrder
from airflow_glue_etl.runtime.quality.engine.references import read_columns
from airflow_glue_etl.runtime.quality.engine.validation import validate
from airflow_glue_etl.runtime.quality.publish import latest_result
from airflow_glue_etl.runtime.quality.result import GATE_FAILED, GateFailed
from airflow_glue_etl.runtime.quality.suite import SuiteError, read_suite
from airflow_glue_etl.runtime.spark.gate import start_gate
from airflow_glue_etl.sandbox import Sandbox, Timings
from tests.quality.examples import checked_suite


def expect(kind, severity="critical", **arguments):
    return {"type": f"expect_{kind}", "kwargs": arguments, "severity": severity}


POSITIVE = expect("column_values_to_be_between", column="Amount", min_value=0)
SOME_ROWS = expect("table_row_count_to_be_between", min_value=1)


@pytest.fixture(scope="module")
def aws():
    with Sandbox(timings=Timings.none()) as sandbox:
        sandbox.client("glue").create_database(DatabaseInput={"Name": "shop"})
        yield sandbox


@pytest.fixture
def gated(pipeline, aws, tmp_path):
    """Delivers a CSV file to a pipeline with a suite. Gives the pipeline and a function that runs it."""

    def make(text, expectations, layer="bronze", quality=(), **settings):
        declared = {"id": "bigint", "amount": "integer", **settings.pop("columns", {})}
        made = pipeline(columns=declared, **settings).deliver({"a.csv": text})
        (tmp_path / f"{layer}.orders.v1.json").write_text(json.dumps({"expectations": expectations}))
        s3, values = made.store.objects.client, {"suite": f"{layer}.orders.latest", "suites": ".", **dict(quality)}
        suite = checked_suite(s3, tmp_path, made.spec.root, **values)
        suite.upload(made.store.objects)
        made.spec = replace(made.spec, quality=vars(suite.plan))
        session = SimpleNamespace(client=lambda name, **options: s3 if name == "s3" else aws.client(name, **options))
        gate = start_gate(made.spec, session)
        return made, lambda accept=False: made.run(lambda work, frame: gate(replace(work, accept=accept), frame))

    return make


def reasons(made):
    return {record["values"]["id"]: record["reason"] for record in made.quarantined}


def test_only_failed_critical_expectations_hold_rows_back(gated, capsys):
    suite = [
        POSITIVE,
        expect("column_values_to_not_be_null", column="Ship To", row_condition="`Ship To` IS NULL AND lineNo < 3"),
        expect("column_values_to_be_in_set", "warning", column="Ship To", value_set=["DE"]),
        expect("column_values_to_be_between", column="id", max_value=3, mostly=0.75),
        # The job runs in ANSI mode, in which comparing this text with a number would be an error.
        expect("column_values_to_not_be_in_set", column="Ship To", value_set=[1]),
        expect("column_values_to_be_between", column="Ship To", max_value=5),
        expect("table_columns_to_match_ordered_list", column_list=["ID", "Amount", "Ship To", "lineNo"]),
    ]
    text = "ID,Amount,Ship To,lineNo\n1,5,secret,1\n2,-1,,2\n3,-2,9,3\n4,7,,4\n"
    made, run = gated(text, suite, columns={"line_no": "integer"})
    run()
    assert made.column("id") == [1, 4]
    assert [
        [part.partition(",")[0].partition(")")[0] for part in why.split("; ")] for why in reasons(made).values()
    ] == [
        ["expect_column_values_to_be_between(amount", "expect_column_values_to_not_be_null(ship_to"],
        ["expect_column_values_to_be_between(amount", "expect_column_values_to_be_between(ship_to"],
    ]
    result = latest_result(made.store)
    assert [outcome.met for outcome in result.expectations] == [False, False, False, True, True, False, True]
    assert (result.rows_checked, result.rows_quarantined, made.manifest.rows_quarantined) == (4, 2, 2)
    assert [sample.values["ship_to"] for sample in result.expectations[2].samples] == ["secret", "9"]
    assert made.manifest.quality["suite"] == "bronze.orders.v1"
    assert made.store.objects.read(made.manifest.quality["result"]) == result.encode()
    log = capsys.readouterr().out
    assert "FAILED   2 of 4 rows" in log
    assert "secret" not in log
    assert made.spark.conf.get("spark.sql.ansi.enabled") == "true"


def test_gold_refuses_a_batch_until_it_is_accepted(gated):
    made, run = gated("id,amount\n1,5\n2,-1\n", [POSITIVE, SOME_ROWS], "gold")
    with pytest.raises(GateFailed, match=rf"^{GATE_FAILED} \[P1\]: gold.orders.v1 scored 50% .* 1 of 2 rows"):
        run()
    refused = latest_result(made.store)
    assert (refused.status, refused.rows_failing, refused.rows_quarantined) == ("refused", 1, 0)
    assert made.store.batch_ids() == []
    run(accept=True)
    assert (made.rows, list(reasons(made)), made.manifest.quality["accepted"]) == ([(1, 5)], [2], True)


def test_an_update_is_no_duplicate(gated):
    text = "id,amount,email\n1,2,a\n1,1,b\n2,1,b\n2,2,b\n3,1,c\n3,2,c\n4,1,c\n5,,a\n5,1,e\n"
    suite = [expect("column_values_to_be_unique", column=name) for name in ("id", "email")]
    made, run = gated(text, suite, key=["id"], version="amount")
    run()
    assert [outcome.unexpected for outcome in latest_result(made.store).expectations] == [0, 2]
    assert made.column("id") == [1, 1, 2, 2, 5, 5]


def test_what_is_not_compiled_goes_to_gx_and_its_rows_to_quarantine(gated, spark):
    suite = [
        expect("multicolumn_sum_to_equal", column_list=["ID", "Amount"], sum_total=10, row_condition="lineNo > 1"),
        expect("column_value_z_scores_to_be_less_than", column="amount", threshold=1.2, double_sided=False),
        expect("column_median_to_be_between", column="amount", max_value=8),
        expect("column_values_to_be_between", column="id", min_value={"$PARAMETER": "1 + 1"}),
        {"type": "unexpected_rows_expectation", "kwargs": {"unexpected_rows_query": "SELECT nope FROM {batch}"}},
        {
            "type": "unexpected_rows_expectation",
            "kwargs": {"unexpected_rows_query": "FROM {batch} SELECT * WHERE lineNo>8"},
        },
    ]
    text = "id,amount,lineNo\n1,1,1\n2,8,2\n3,3,3\n4,6,4\n5,99,0\n"
    made, run = gated(text, suite, columns={"line_no": "integer"})
    run()
    outcomes = latest_result(made.store).expectations
    assert [(outcome.met, outcome.unexpected, bool(outcome.error)) for outcome in outcomes] == [
        (False, 1, False),
        (False, 1, False),
        (True, None, False),
        (False, 1, False),
        (False, None, True),
        (True, None, False),
    ]
    assert (made.column("id"), list(reasons(made)), made.manifest.quality["status"]) == (
        [2, 4],
        [1, 3, 5],
        "below_threshold",
    )
    assert spark.getActiveSession() is spark
    assert not spark.sparkContext._jsc.sc().isStopped()


def catalog(aws, name, serde, columns, partitions=None, **parameters):
    glue = aws.client("glue")
    storage = {
        "Location": f"s3://lake/{name}/",
        "Columns": [{"Name": column, "Type": type_} for column, type_ in columns.items()],
        "SerdeInfo": {"SerializationLibrary": serde},
    }
    keys = [] if partitions is None else [{"Name": "region", "Type": "string"}]
    table = {"Name": name, "StorageDescriptor": storage, "PartitionKeys": keys, "Parameters": parameters}
    glue.create_table(DatabaseName="shop", TableInput=table)
    for value, folder in (partitions or {}).items():
        partition = {"Values": [value], "StorageDescriptor": {**storage, "Location": f"s3://lake/{name}/{folder}/"}}
        glue.create_partition(DatabaseName="shop", TableName=name, PartitionInput=partition)


PARQUET = "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe"


def test_rows_that_refer_to_nothing_are_quarantined(gated, aws, lake):
    for folder, codes in {"one[1]": ["7", "07", "x"], "two": ["8"], "unlisted": ["9"]}.items():
        (lake / "stores" / folder).mkdir(parents=True)
        with (lake / "stores" / folder / "part.parquet").open("wb") as file:
            pyarrow.parquet.write_table(pyarrow.table({"Code": codes}), file)
    catalog(aws, "stores", PARQUET, {"code": "varchar(2)"}, {"eu": "one[1]", "us": "two"})
    references = [
        {"columns": ["amount"], "table": "shop.stores", "table_columns": ["code"]},
        {"columns": ["amount", "area"], "table": "shop.stores", "table_columns": ["code", "region"]},
    ]
    text = "id,amount,area\n1,7,eu\n2,8,eu\n3,9,\n4,,eu\n"
    made, run = gated(text, [SOME_ROWS], "silver", {"references": references, "threshold": 0})
    run()
    assert (made.column("id"), list(reasons(made))) == ([1, 4], [2, 3])
    assert [outcome.found for outcome in latest_result(made.store).expectations[1:]] == ["1 of 3 rows", "1 of 2 rows"]


def test_a_job_with_no_route_to_the_catalog_names_the_endpoint(gated, aws, monkeypatch):
    references = [{"columns": ["amount"], "table": "shop.stores", "table_columns": ["code"]}]
    made, run = gated("id,amount\n1,7\n", [SOME_ROWS], "silver", {"references": references})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setattr(aws, "client", lambda name, **options: boto3.client(name, endpoint_url=endpoint, **options))
        with pytest.raises(SuiteError, match=f"{endpoint} does not answer.*VPC endpoint"):
            run()
    assert made.store.batch_ids() == []


def test_other_tables_may_be_csv_or_json_or_empty(spark, aws, lake):
    for name, text in {"as_csv": 'Name;Code\n"a;b";7\n', "as_json": '{"CODE": 7}\n'}.items():
        (lake / name).mkdir()
        (lake / name / "part").write_text(text)
    settings = {"skip.header.line.count": "1", "delimiter": ";"}
    catalog(aws, "as_csv", "lazy.LazySimpleSerDe", {"name": "string", "code": "bigint"}, **settings)
    catalog(aws, "as_json", "org.openx.data.jsonserde.JsonSerDe", {"code": "int"})
    catalog(aws, "bare", PARQUET, {"code": "int"}, {})
    catalog(aws, "gone", PARQUET, {"code": "int"})
    catalog(aws, "ice", PARQUET, {"code": "int"}, table_type="ICEBERG")

    def codes(table, column="code"):
        return [row[0] for row in read_columns(spark, aws.client("glue"), f"shop.{table}", [column]).collect()]

    assert (codes("as_csv"), codes("as_json"), codes("bare")) == (["7"], ["7"], [])
    for table, message in {"ice": "is not plain", "gone": "cannot be read", "nope": "not in the Glue catalog"}.items():
        with pytest.raises(SuiteError, match=message):
            codes(table)
    with pytest.raises(SuiteError, match="has no column id"):
        codes("as_csv", "id")


def outcomes(spark, *expectations):
    frame = spark.sql("SELECT 1 AS amount, date'2026-01-31' AS day, true AS paid, 1 AS _delivery, 1 AS _row")
    return validate(
        read_suite(json.dumps({"expectations": expectations}).encode(), "s", "s"), frame, MergeOrder()
    ).outcomes


@pytest.mark.parametrize(
    ("expectation", "message"),
    [
        (expect("column_values_to_be_null", column="amuont"), "'amuont', which the batch does not have.* mean amount"),
        (expect("column_values_to_be_null", column="_row"), "'row', which the batch does not have"),
        (expect("column_values_to_be_null", column="day", row_condition="nope > 1"), "cannot read .*nope"),
        (expect("column_values_to_be_null", column="day", row_condition="amount >"), "cannot read .*Syntax error"),
        (expect("column_values_to_match_regex", column="day", regex="(?P<year>.)"), "cannot read .*Unknown inline"),
    ],
)
def test_a_suite_that_does_not_fit_is_an_error(spark, expectation, message):
    with pytest.raises(SuiteError, match=message):
        outcomes(spark, expectation)


def test_an_expectation_of_the_wrong_type_fails_alone(spark):
    found = outcomes(
        spark,
        expect("column_values_to_be_between", column="paid", min_value="2026-01-01"),
        expect("column_values_to_match_strftime_format", column="day", strftime_format="%Y"),
        expect(
            "column_pair_values_to_be_in_set",
            column_A="amount",
            column_B="amount",
            value_pairs_set=[[n, n] for n in range(700)],
        ),
    )
    assert [(outcome.met, bool(outcome.error)) for outcome in found] == [(False, True), (False, True), (True, False)]
