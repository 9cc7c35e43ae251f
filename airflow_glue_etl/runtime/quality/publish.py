"""Results in S3 and CloudWatch."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import TYPE_CHECKING

from botocore.exceptions import BotoCoreError, ClientError

from airflow_glue_etl.runtime.quality.gate_plan import QualityPlan
from airflow_glue_etl.runtime.quality.result import QualityResult
from airflow_glue_etl.runtime.s3 import in_parallel
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import QualityFolder

if TYPE_CHECKING:
    from mypy_boto3_cloudwatch import CloudWatchClient

NAMESPACE = "GlueEtl/Quality"


def publish(result: QualityResult, plan: QualityPlan, store: Store, cloudwatch: CloudWatchClient) -> str | None:
    """Gives the result's URL if it was stored. What cannot be published is a warning, and never costs the batch."""
    folder = f"{plan.results.rstrip('/')}/dataset={plan.dataset}/"
    url = f"{folder}date={result.validated_at[:10]}/{result.batch_id}.{result.pipeline}.json"
    stored = None
    with _or_warn(f"write the result to {url}"):
        store.objects.write(url, result.encode())
        stored = url
    # A whole copy, so that it outlives a lifecycle rule on the results, and is right even if the write above failed.
    with _or_warn("note the latest result"):
        store.objects.write(_latest_url(store), result.encode())
        store.write(QualityFolder(folder))
    with _or_warn("send metrics to CloudWatch"):
        _send_metrics(result, cloudwatch)
    return stored


def latest_result(store: Store) -> QualityResult | None:
    """A pipeline's last validation, refused or not, in one request."""
    body = store.objects.find(_latest_url(store))
    return None if body is None else QualityResult.decode(body, _latest_url(store))


def recent_results(store: Store, count: int, days: int = 366) -> list[QualityResult]:
    """A pipeline's last validations, oldest first, from no more than `days` before the last of them."""
    latest, folder = latest_result(store), store.read(QualityFolder).results
    if latest is None or folder is None:
        return [latest] if latest else []
    since = date.fromisoformat(latest.validated_at[:10]) - timedelta(days)
    listed = store.objects.list(folder, after=f"{folder}date={since}")
    urls = [item.url for item in listed if item.url.endswith(f".{latest.pipeline}.json")][-count:]
    results = in_parallel(lambda url: QualityResult.decode(store.objects.read(url), url), urls)
    # Dev and prod may share a folder of results, and the pipeline's name.
    earlier = [result for result in results if result.root == latest.root and result.batch_id != latest.batch_id]
    return [*earlier, latest][-count:]


def _latest_url(store: Store) -> str:
    return f"{store.root}notes/latest-quality-result.json"


def _send_metrics(result: QualityResult, cloudwatch: CloudWatchClient) -> None:
    cloudwatch.put_metric_data(
        Namespace=NAMESPACE,
        MetricData=[
            {
                "MetricName": name,
                "Dimensions": [
                    {"Name": "Pipeline", "Value": result.pipeline},
                    {"Name": "Layer", "Value": result.layer},
                ],
                "Value": value,
                "Unit": "Percent" if name == "Score" else "Count",
            }
            for name, value in (
                ("Score", result.score * 100),
                ("Rows", result.rows_checked),
                ("RowsQuarantined", result.rows_quarantined),
            )
        ],
    )


@contextmanager
def _or_warn(action: str) -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        print(f"Warning: could not {action}: {error}")
