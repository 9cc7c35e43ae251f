"""The gate that a batch passes before it is sealed."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from importlib import import_module

import boto3
from botocore.config import Config
from pyspark.sql import DataFrame

from airflow_glue_etl.runtime.quality.engine.across import MergeOrder
from airflow_glue_etl.runtime.quality.engine.sorting import sort_rows
from airflow_glue_etl.runtime.quality.engine.validation import validate
from airflow_glue_etl.runtime.quality.gate_plan import QualityPlan
from airflow_glue_etl.runtime.quality.kinds import GX_REQUIREMENT
from airflow_glue_etl.runtime.quality.publish import publish
from airflow_glue_etl.runtime.quality.result import REFUSED, QualityResult, decide, score
from airflow_glue_etl.runtime.quality.suite import Suite, SuiteError
from airflow_glue_etl.runtime.s3 import Objects
from airflow_glue_etl.runtime.spark.build import Gate, Gated
from airflow_glue_etl.runtime.spark.work import JobWork
from airflow_glue_etl.runtime.spec import JobSpec

# In a VPC with no route to a service, botocore's defaults would keep the job waiting, and billed, for five minutes.
_IMPATIENT = Config(connect_timeout=3, read_timeout=10, retries={"total_max_attempts": 2})
_CATALOG = Config(connect_timeout=3, retries={"total_max_attempts": 4})  # which cannot be done without


def start_gate(spec: JobSpec, session: boto3.Session | None = None) -> Gate | None:
    """Call this early: the suite loads meanwhile, and so does Great Expectations if it is needed."""
    if spec.quality is None:
        return None
    plan, session = QualityPlan(**spec.quality), session or boto3.Session()
    background = ThreadPoolExecutor(max_workers=1)
    suite = background.submit(_load, plan, Objects(session.client("s3")))
    background.shutdown(wait=False)

    def gate(work: JobWork, frame: DataFrame) -> Gated:
        glue = session.client("glue", config=_CATALOG) if plan.references else None
        validation = validate(suite.result(), frame, _merge(spec), glue)
        rows = sort_rows(frame, validation, spec.key)
        result = QualityResult(
            pipeline=spec.pipeline,
            root=spec.root,
            run_id=work.batch_id.partition("-")[2],
            batch_id=work.batch_id,
            validated_at=f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f}"[:-3],
            suite=plan.suite,
            suite_url=plan.url,
            layer=plan.layer,
            status=decide(rows.outcomes, plan.layer, plan.threshold, work.accept),
            score=score(rows.outcomes),
            threshold=plan.threshold,
            rows_checked=validation.rows,
            rows_failing=rows.rows_rejected,
            expectations=rows.outcomes,
        )
        print(result.table(), flush=True)
        url = publish(result, plan, work.store, session.client("cloudwatch", config=_IMPATIENT))
        if result.status == REFUSED:
            raise result.refusal(url)
        return Gated(rows.passed, rows.rejected, result.summary(url))

    return gate


def _load(plan: QualityPlan, objects: Objects) -> Suite:
    suite = plan.load(objects)
    if suite.needs_gx:
        try:
            import_module("airflow_glue_etl.runtime.quality.engine.fallback")
        except ModuleNotFoundError as error:
            raise SuiteError(f"{plan.suite} needs {GX_REQUIREMENT} where the job runs: {error}.") from error
    return suite


def _merge(spec: JobSpec) -> MergeOrder:
    if spec.mode == "append":
        return MergeOrder()
    return MergeOrder([*spec.key, spec.version] if spec.mode == "scd2" and spec.version else spec.key, spec.version)
