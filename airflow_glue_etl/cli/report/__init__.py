"""One HTML page about every pipeline's loads and quality."""

from airflow_glue_etl.cli.report.history import History, read_history
from airflow_glue_etl.cli.report.page import render

__all__ = ["History", "read_history", "render"]
