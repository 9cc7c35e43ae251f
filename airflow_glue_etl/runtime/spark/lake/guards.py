"""Stops a batch that could mean two things, or that would lose rows which nobody meant to lose."""

from __future__ import annotations

from collections.abc import Collection

from pyspark.sql import DataFrame

from airflow_glue_etl.runtime.columns import backticked
from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.spark.lake.folders import FIRST, moved, with_first
from airflow_glue_etl.runtime.spark.lake.keyed import ranking
from airflow_glue_etl.runtime.spark.work import JobWork
from airflow_glue_etl.runtime.store.records import BATCH, BOOKKEEPING, SOURCE_FILE, SourceFile, batch_number
from airflow_glue_etl.runtime.store.table_rules import RESET, SNAPSHOT_ADVICE, rewrite_message


def check_file_grew(work: JobWork, stored: DataFrame, new: DataFrame | None, columns: Collection[str]) -> None:
    """Only new content that has all of a file's stored rows is surely a correction."""
    compared = [SOURCE_FILE, *map(backticked, columns)]
    lost = stored.select(*compared)
    if row := (lost if new is None else lost.exceptAll(new.select(*compared))).first():
        raise _rewritten(work, row[0])


def check_nothing_undone(work: JobWork, rows: DataFrame, files: Collection[SourceFile]) -> None:
    """Each key must get the same values whether rewritten files go last or keep their places."""
    if not moved(files):
        return
    values = f"struct({', '.join(backticked(name) for name in rows.columns if name not in BOOKKEEPING)})"
    both = with_first(work, rows, moved(files)).selectExpr(
        SOURCE_FILE,
        f"row_number() OVER ({ranking(work.spec)}) AS _rank",
        f"{values} <=> first({values}) OVER ({ranking(work.spec, place=FIRST)}) AS _agreed",
    )
    if row := both.where("_rank = 1 AND NOT _agreed").first():
        raise _rewritten(work, row[0])


def _rewritten(work: JobWork, name: str) -> DataError:
    where = " That setting belongs to the pipeline that reads the file." * (work.spec.format == "pipeline")
    return DataError(rewrite_message(name, work.spec.mode) + where)


def check_not_older(work: JobWork, rows: DataFrame, version: str, url: str) -> None:
    """`rows` are the table's and a snapshot's. An older one has a key at a lower version, or lacks the highest."""
    new, column = f"{BATCH} = {batch_number(work.batch_id)}", backticked(version)
    key = ", ".join(map(backticked, work.spec.key))
    ranked = f"struct({column} IS NOT NULL AS known, {column} AS version)"  # NULL is the lowest
    older = (
        f"max(IF({new}, {ranked}, NULL)) OVER (PARTITION BY {key}) AS _new",
        f"IF({new}, NULL, {ranked}) AS _stored",
    )
    lower = rows.selectExpr(*older).selectExpr("bool_or(_new < _stored) OR max(_new) < max(_stored)").first()
    if lower and lower[0]:
        raise DataError(f"By its {version}, the snapshot {url} is older than the table. {SNAPSHOT_ADVICE}")


def check_keyed(work: JobWork, staying: DataFrame) -> None:
    """Rows that were stored under another key may have no value for this one, and would all become one row."""
    keyless = " OR ".join(f"{backticked(name)} IS NULL" for name in work.spec.key)
    if row := staying.where(keyless).select(SOURCE_FILE).first():
        raise DataError(
            f"Stored rows of {row[0]}, which cannot be read again, have no value for target.key. "
            f"Change it back, or choose a new target.path and run with {RESET}."
        )
