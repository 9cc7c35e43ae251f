"""The Redshift table that a pipeline's configuration names."""

from __future__ import annotations

from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.redshift.load import Destination
from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.redshift.sql.text import TableName
from airflow_glue_etl.redshift.warehouse import Address
from airflow_glue_etl.runtime.errors import PermanentError


def table_target(pipeline: Pipeline) -> TargetTable:
    target = pipeline.target
    if target is None or target.path or not target.table:
        raise PermanentError(f"{pipeline.name} does not load a Redshift table.")
    rules = target.model_dump(exclude={"table", "path"})
    return TargetTable(TableName.parse(target.table), **rules, ordered=pipeline.job.built_in)


def destination(pipeline: Pipeline) -> Destination:
    target, redshift = table_target(pipeline), pipeline.redshift
    assert redshift is not None  # a pipeline with a table and no warehouse is not valid
    address = Address(**redshift.model_dump(exclude={"copy_role"}))
    return Destination(address, target, redshift.copy_role, pipeline.retention_days)
