import json
from datetime import date

import pytest

from airflow_glue_etl.runtime.quality.gate_plan import QualityPlan
from airflow_glue_etl.runtime.quality.suite import MAX_BYTES, MAX_EXPECTATIONS, SuiteError, read_suite
from airflow_glue_etl.runtime.s3 import Objects
from tests.quality.examples import checked_suite


def suite(kind="expect_column_values_to_not_be_null", top=(), **arguments):
    return json.dumps({"expectations": [{"type": kind, "kwargs": {"column": "Order ID", **arguments}}], **dict(top)})


def between(**arguments):
    return suite("expect_column_values_to_be_between", **arguments)


@pytest.mark.parametrize("where", ["suites", "s3://lake/suites/"])
def test_latest_is_the_highest_number_and_the_job_reads_that_very_suite(sandbox, tmp_path, where):
    s3 = sandbox.client("s3")
    (tmp_path / "suites").mkdir()

    def save(name, text):
        (tmp_path / "suites" / f"{name}.json").write_text(text)
        s3.put_object(Bucket="lake", Key=f"suites/{name}.json", Body=text.encode())

    def prepared(name):
        return checked_suite(s3, tmp_path, "s3://lake/etl/", suite=name, suites=where)

    for name in "silver.orders.v9", "silver.orders.v11.draft", "silver.orders.eu.v12", "gold.orders.v13":
        save(name, suite("expect_column_median_to_be_between"))
    save("silver.orders.v10", suite())
    checked = prepared("silver.orders.latest")
    checked.upload(Objects(s3))
    save("silver.orders.v10", "edited meanwhile")
    plan = QualityPlan(**json.loads(json.dumps(vars(checked.plan))))
    assert (plan.suite, plan.threshold, checked.modules) == ("silver.orders.v10", 0.75, [])
    assert plan.results == "s3://lake/etl/quality-results/"
    assert [*map(str, plan.load(Objects(s3)).expectations)] == ["expect_column_values_to_not_be_null(order_id)"]
    assert prepared("gold.orders.v13").modules == ["great-expectations==1.24.1"]
    with pytest.raises(SuiteError, match=r"suites/silver.orders.v3.json does not exist.* has gold.orders.v13, "):
        prepared("silver.orders.v3")
    with pytest.raises(SuiteError, match=r"gold.items.v<number>.json does not exist"):
        prepared("gold.items.latest")
    with pytest.raises(ValueError, match="threshold: is needed"):
        prepared("raw.orders.v1")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid JSON"),
        ('{"expectations": [],}', "not valid JSON.*line 1"),
        ("[]", 'no "expectations"'),
        ('{"expectations": []}', 'no "expectations"'),
        ('{"expectations": [7]}', 'expectation 1: it must be an object with a "type"'),
        ('{"expectation_suite_name": "a", "expectations": [{"expectation_type": "b"}]}', "Great Expectations 0.18"),
        (suite("expect_column_values_to_not_be_nul"), "Did you mean expect_column_values_to_not_be_null"),
        (suite("expect_column_values_to_match_like_pattern"), "cannot run this type on Spark"),
        (suite(mostley=0.5), "no argument 'mostley'"),
        (suite(mostly=95), "mostly must be a number from 0 to 1"),
        (suite(severity="fatal"), "severity must be one of"),
        (suite(column=None), "needs the argument 'column'"),
        (suite(row_condition="a > 1", condition_parser="great_expectations"), "is not of the form"),
        (suite(row_condition={"type": "not"}), "is not one that Great Expectations writes"),
        (suite("expect_column_values_to_be_in_set", value_set="abc"), "must be a list of values"),
        (suite("expect_column_values_to_match_strftime_format", strftime_format="%Q"), "strptime can read"),
        (between(), "needs a min_value or a max_value"),
        (between(min_value=2, max_value=1), "is above its max_value"),
        (between(min_value="31/01/2026"), "must be a number, or a date"),
        (between(min_value={"$PARAMETER": "floor"}), "parameter 'floor', which"),
        pytest.param("[" * 100_000, "not valid JSON", id="deep"),
        pytest.param(" " * (MAX_BYTES + 1), "is over 5,000,000 bytes", id="large"),
        pytest.param(json.dumps({"expectations": [{}] * (MAX_EXPECTATIONS + 1)}), "The most is 2,000", id="long"),
    ],
)
def test_a_faulty_suite_is_refused_with_its_cause(text, message):
    with pytest.raises(SuiteError, match=f"^suites/a.json.*{message}"):
        read_suite(text.encode(), "a", "suites/a.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_suite_saved_on_windows_is_the_same_suite(encoding):
    assert read_suite(suite().encode(encoding), "a", "a") == read_suite(suite().encode(), "a", "a")


def test_named_parameters_are_filled_in_and_formulas_left_to_gx():
    named = between(min_value={"$PARAMETER": "start"}, top={"suite_parameters": {"start": "2026-01-31"}})
    filled = read_suite(named.encode(), "a", "a")
    assert (filled.expectations[0].arguments["min_value"], filled.needs_gx) == (date(2026, 1, 31), False)
    assert read_suite(between(min_value={"$PARAMETER": "now() - timedelta(days=1)"}).encode(), "a", "a").needs_gx
