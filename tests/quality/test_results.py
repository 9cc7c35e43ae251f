import json
import re
from dataclasses import fields, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from botocore.config import Config

from airflow_glue_etl.runtime.quality.publish import NAMESPACE, latest_result, publish, recent_results
from airflow_glue_etl.runtime.quality.result import (
    ExpectationResult,
    FailingRow,
    QualityResult,
    decide,
    layer_of,
    percent,
)
from airflow_glue_etl.runtime.store.folder import Store
from tests.quality.examples import PLAN, ROOT, outcomes, result


@pytest.mark.parametrize(
    ("layer", "counts", "accept", "status"),
    [
        ("bronze", (1, 1), False, "passed"),
        ("bronze", (1, 2), False, "below_threshold"),
        ("silver", (3, 1), False, "passed"),
        ("silver", (2, 1), False, "refused"),
        ("gold", (9, 1), True, "passed"),
        ("gold", (8, 1), False, "refused"),
        ("gold", (8, 1), True, "accepted"),
        ("gold", (1, 0, 5), False, "passed"),
    ],
)
def test_each_layer_has_its_gate(layer, counts, accept, status):
    assert decide(outcomes(*counts), layer, layer_of(layer).threshold, accept) == status


def test_a_near_miss_never_reads_as_the_threshold():
    assert [percent(share) for share in (0.8999, 0.9, 0.29, 1)] == ["89.9%", "90%", "29%", "100%"]


def test_the_log_table_puts_failures_first():
    assert result(1, outcomes(1, 1, 1)).table().splitlines() == [
        "Quality: gold.orders.v1 scored 33.3% (1 of 3 expectations met; threshold 90%): refused.",
        "  Verdict  Found            Expectation",
        "  FAILED   7 of 1,000 rows  bad0",
        "  warning  12.5             odd0",
        "  met                       good0",
        "7 of 1,000 rows would go to quarantine.",
    ]


def test_results_go_to_s3_by_dataset_and_date_and_to_cloudwatch(sandbox):
    store, cloudwatch = Store(sandbox.client("s3"), ROOT), sandbox.client("cloudwatch")
    assert (latest_result(store), recent_results(store, 5)) == (None, [])
    ours = [result(day, outcomes(9, 1, samples=[FailingRow("a.csv", {"note": "two\nlines"})])) for day in (1, 2, 4)]
    urls = [publish(item, PLAN, store, cloudwatch) for item in ours]
    namesake = result(3, outcomes(1), root="s3://lake/dev/orders/")
    publish(
        namesake,
        PLAN,
        Store(sandbox.client("s3"), namesake.root),
        sandbox.client("cloudwatch", region_name="eu-west-1"),
    )

    assert urls[0].startswith("s3://lake/results/dataset=orders/date=2026-01-01/")
    (line,) = store.objects.read(urls[0]).splitlines()
    assert json.loads(line)["format_version"] == 1
    assert (recent_results(store, 5), recent_results(store, 5, days=2)) == (ours, ours[1:])
    sandbox.calls.clear()
    assert (latest_result(store), len(sandbox.calls)) == (ours[-1], 1)
    now = datetime.now(UTC)
    for name, value in {"Score": 90, "Rows": 1000, "RowsQuarantined": 7}.items():
        points = cloudwatch.get_metric_statistics(
            Namespace=NAMESPACE,
            MetricName=name,
            Dimensions=[{"Name": "Pipeline", "Value": "orders"}, {"Name": "Layer", "Value": "gold"}],
            StartTime=now - timedelta(minutes=5),
            EndTime=now + timedelta(minutes=5),
            Period=600,
            Statistics=["Sum"],
        )["Datapoints"]
        assert sum(point["Sum"] for point in points) == 3 * value


def test_what_cannot_be_published_is_a_warning(sandbox, capsys):
    store, passed = Store(sandbox.client("s3"), ROOT), result(1, outcomes(1))
    sandbox.faults.add("*", "PutMetricData", "deny", times=None)
    cloudwatch = sandbox.client("cloudwatch", config=Config(retries={"total_max_attempts": 1}))
    assert publish(passed, replace(PLAN, results="s3://missing/"), store, cloudwatch) is None
    assert re.findall(r"Warning: could not (\w+)", capsys.readouterr().out) == ["write", "send"]
    assert latest_result(store) == passed


def test_the_documented_athena_table_has_every_field():
    manual = (Path(__file__).parents[2] / "docs/quality.md").read_text()
    table = manual[manual.index("CREATE EXTERNAL TABLE") : manual.index("PARTITIONED BY")]
    declared = set(re.findall(r"`?(\w+)`?[ :](?:string|int|bigint|double|boolean|timestamp|array|map)\b", table))
    assert declared == {
        "format_version",
        *(field.name for kind in (QualityResult, ExpectationResult, FailingRow) for field in fields(kind)),
    }
