"""Quality gates, as far as they need no Spark: suites, scores and results. `job.quality` checks the rows."""

from airflow_glue_etl.runtime.quality.plan import prepare
from airflow_glue_etl.runtime.quality.publish import latest_result, recent_results
from airflow_glue_etl.runtime.quality.result import GATE_FAILED, GateFailed, QualityResult, layer_of
from airflow_glue_etl.runtime.quality.suite import SuiteError

__all__ = [
    "GATE_FAILED",
    "GateFailed",
    "QualityResult",
    "SuiteError",
    "latest_result",
    "layer_of",
    "prepare",
    "recent_results",
]
