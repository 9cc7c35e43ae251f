"""From files to rows: each format's reader, and the columns that folders give."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from airflow_glue_etl.runtime.columns import ColumnType
from airflow_glue_etl.runtime.spark.read.csv import read_csv
from airflow_glue_etl.runtime.spark.read.json import read_json
from airflow_glue_etl.runtime.spark.read.parquet import read_parquet
from airflow_glue_etl.runtime.spark.read.probe import Found
from airflow_glue_etl.runtime.spark.rows import Rows
from airflow_glue_etl.runtime.spark.work import Work
from airflow_glue_etl.runtime.store.records import SourceFile


def read_files(
    work: Work, found: Sequence[Found], wanted: Mapping[str, ColumnType], multiline: Collection[str]
) -> tuple[Rows | None, list[tuple[SourceFile, Collection[str]]]]:
    """The rows, or None if the files are empty, and which files have which columns.

    `wanted` has the types that columns will be cast to. `multiline` names files known to have quoted line breaks.
    """
    filled = [item for item in found if item.form]
    if not filled:
        return None, []
    if work.spec.format == "json":
        return read_json(work, filled, wanted)
    rows = read_csv(work, filled, multiline) if work.spec.format == "csv" else read_parquet(work, filled, wanted)
    return rows, [(item.file, (*item.names, *item.folders)) for item in filled]
