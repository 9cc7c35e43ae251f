"""Rows that Glue read from a JDBC or DynamoDB table. One run's rows count as one delivered file."""

from __future__ import annotations

from pyspark.sql import DataFrame

from airflow_glue_etl.runtime.files.names import column_names
from airflow_glue_etl.runtime.spark.read.scan import ROWS_PER_SPLIT
from airflow_glue_etl.runtime.spark.rows import Rows, literal, quoted
from airflow_glue_etl.runtime.spark.schema import Schema
from airflow_glue_etl.runtime.spark.typed_input import TypedInput
from airflow_glue_etl.runtime.spark.work import Work
from airflow_glue_etl.runtime.store.records import DELIVERY, ROW, SOURCE_FILE, SourceFile, batch_number


def database_input(work: Work, frame: DataFrame, order: list[str], complete: bool) -> TypedInput | None:
    """None if nothing is new. Of two rows with one key, the later by the columns `order` is the later delivered."""
    spec, number = work.spec, batch_number(work.batch_id)
    # A snapshot replaces the one before. An increment does not, so it needs a name of its own.
    name = spec.source if spec.mode == "snapshot" else f"{spec.source}/{number}"
    sources = [SourceFile(name, "", 0, number / 1_000_000, number, name, number)]
    if frame.columns:  # With no rows, a DynamicFrame may have no columns.
        # Read once: the table may change between two reads, and each is a load on the database.
        frame = work.keep(frame.toDF(*column_names(frame.columns, spec.source)), "read")
    if not frame.columns or frame.isEmpty():
        work.store.objects.delete_under(work.folder("read"))
        return TypedInput(None, sources, complete) if spec.mode == "snapshot" else None
    # Numbers this high are not shown as line numbers, which these rows do not have.
    origin = [
        f"{literal(name)} AS {SOURCE_FILE}",
        f"{number}L AS {DELIVERY}",
        f"monotonically_increasing_id() + {ROWS_PER_SPLIT} AS {ROW}",
    ]
    if order:
        frame = frame.orderBy(*map(quoted, column_names(order, "source.jdbc.bookmark_keys")))
    rows = Rows.of(frame.selectExpr("*", *origin), spec.source, Schema.load(work).wanted_from_source)
    return TypedInput(rows, sources, complete, ordered=bool(order))
