"""The table of Parquet files that a pipeline's configuration names."""

from __future__ import annotations

import re

from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.pipeline.publish import PathTable


def path_table(pipeline: Pipeline) -> PathTable | None:
    """None unless the pipeline has a `target.path`."""
    target = pipeline.target
    if not (target and target.path):
        return None
    # Not the pipeline's name alone, which a crawler is likely to give to the source's table in the same database.
    database, _, name = (target.table or re.sub(r"\W", "_", f"{pipeline.name}_target".lower())).rpartition(".")
    return PathTable(target.path, database or pipeline.catalog_database, name, pipeline.retention_days)
