"""One HTML page about every pipeline's loads and quality."""

from airflow_glue_etl.cli.report.page import render
from airflow_glue_etl.cli.report.recent import History, read_history

__all__ = ["History", "read_history", "render"]
