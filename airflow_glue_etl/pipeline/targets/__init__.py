"""One class for each kind of target."""

from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.pipeline.targets.base import NoTarget, TargetKind
from airflow_glue_etl.pipeline.targets.path import PathTarget
from airflow_glue_etl.pipeline.targets.table import RedshiftTarget


def target_of(pipeline: Pipeline) -> TargetKind:
    if not (target := pipeline.target):
        return NoTarget(pipeline)
    return PathTarget(pipeline, target) if target.path else RedshiftTarget(pipeline, target)
