"""Seals files that other tools wrote into a batch, on the Airflow worker and without Spark."""

from airflow_glue_etl.runtime.sealer.seal import seal_files

__all__ = ["seal_files"]
