"""Reads the folders of a table's version."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from dataclasses import replace

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, functions

from airflow_glue_etl.runtime.columns import backticked
from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.spark.work import JobWork
from airflow_glue_etl.runtime.store.lake_versions import KeptFile, TableVersion
from airflow_glue_etl.runtime.store.records import DELIVERY, SOURCE_FILE, SourceFile

FIRST = "_first"
_ROWS_PER_TASK = 500_000


def read_folders(work: JobWork, version: TableVersion, urls: Collection[str]) -> DataFrame:
    schema = ", ".join(f"{backticked(name)} {kind}" for name, kind in version.stored_types.items())
    frame = work.spark.read.schema(schema).option("__globPaths__", "false").parquet(*urls)
    # Otherwise each small file would be a task, and become a small file again.
    return frame.coalesce(1 + sum(version.folders[url].rows for url in urls) // _ROWS_PER_TASK)


def read_held(work: JobWork, version: TableVersion, wanted: Iterable[KeptFile]) -> DataFrame | None:
    """The rows of these source files; None if no folder has any."""
    wanted = set(wanted)
    urls = {held.folder for held in wanted if held.folder}
    if not urls:
        return None
    frame = read_folders(work, version, urls)
    others = [held.file for held in version.held if held.folder in urls and held not in wanted]
    return without_files(work, frame, others)


def without_files(work: JobWork, frame: DataFrame, files: Collection[SourceFile]) -> DataFrame:
    return frame.join(listed(work, files), [SOURCE_FILE, DELIVERY], "left_anti") if files else frame


def with_first(work: JobWork, frame: DataFrame, files: Iterable[SourceFile]) -> DataFrame:
    """Adds FIRST: the place that each row has if these files are corrections."""
    last = {file.name: file for file in sorted(files, key=lambda file: file.delivery)}
    places = listed(work, (replace(file, delivery=file.first) for file in last.values()))
    joined = frame.join(places.withColumnRenamed(DELIVERY, FIRST), SOURCE_FILE, "left")
    return joined.withColumn(FIRST, functions.least(FIRST, DELIVERY))


def in_first_places(work: JobWork, frame: DataFrame, files: Iterable[SourceFile]) -> DataFrame:
    placed = with_first(work, frame, files).withColumn(DELIVERY, functions.col(FIRST))
    return placed.select(*map(backticked, frame.columns))


def moved(files: Iterable[SourceFile]) -> list[SourceFile]:
    """The rewritten files whose place depends on `source.on_rewrite`."""
    return [file for file in files if file.place != file.delivery]


def listed(work: JobWork, files: Iterable[SourceFile]) -> DataFrame:
    # From a literal, because a frame made from a list would start Python workers.
    text = functions.lit(json.dumps([{SOURCE_FILE: file.name, DELIVERY: file.delivery} for file in files]))
    table = functions.from_json(text, f"array<struct<{SOURCE_FILE}:string,{DELIVERY}:bigint>>")
    return functions.broadcast(work.spark.range(1, numPartitions=1).select(functions.inline(table)))


def conformed(frame: DataFrame, version: TableVersion) -> DataFrame:
    """With the columns of `version`, in its order and of its types."""
    values = (
        f"try_cast({backticked(name) if name in frame.columns else 'NULL'} AS {kind}) AS {backticked(name)}"
        for name, kind in version.stored_types.items()
    )
    return frame.selectExpr(*values)


def retyped(before: TableVersion, after: TableVersion) -> list[str]:
    new = after.stored_types
    return [name for name, kind in before.stored_types.items() if new[name] != kind]


def check_retyping(frame: DataFrame, before: TableVersion, after: TableVersion) -> None:
    """Refuse a newly declared type that would change a value already stored."""
    for name in retyped(before, after):
        column, old, new = backticked(name), before.stored_types[name], after.stored_types[name]
        try:
            changed = frame.where(f"NOT try_cast(try_cast({column} AS {new}) AS {old}) <=> {column}")
        except AnalysisException:  # Spark has no cast between the two
            changed = frame.where(f"{column} IS NOT NULL")
        if row := changed.selectExpr(f"string({column})", SOURCE_FILE).first():
            raise DataError(
                f"columns.{name} is {after.columns[name]}, which would change the stored value {row[0]!r} of {row[1]}. "
                f'Keep it {before.columns[name]}, or choose a new target.path and run with {{"bookmark": "reset"}}.'
            )
