"""Rows that Glue read from a JDBC or DynamoDB table. One run's rows count as one delivered file."""

from __future__ import annotations

from pyspark.sql import DataFrame, functions

from airflow_glue_etl.runtime.columns import backticked, normalise_name
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.ingest.bad_rows import ROWS_PER_PIECE
from airflow_glue_etl.runtime.spark.build import Input
from airflow_glue_etl.runtime.spark.work import JobWork
from airflow_glue_etl.runtime.store.notes import DiscardedBatches
from airflow_glue_etl.runtime.store.records import BOOKKEEPING, DELIVERY, ROW, SOURCE_FILE, SourceFile, batch_number


def database_input(work: JobWork, frame: DataFrame, order: list[str], complete: bool) -> Input | None:
    """None if nothing is new. Of two rows with one key, the later by the columns `order` is the later delivered."""
    spec, number, folder = work.spec, batch_number(work.batch_id), work.folder("read")
    # A snapshot replaces the one before. An increment does not, so it needs a name of its own.
    name = spec.source if spec.mode == "snapshot" else f"{spec.source}/{number}"
    sources = _outdated_readings(work) if complete and spec.mode == "upsert" else []
    sources.append(SourceFile(name, "", 0, number / 1_000_000, number, name, number))
    headers = [normalise_name(header) if header.lower() in BOOKKEEPING else header for header in frame.columns]
    if headers:  # With no rows, a DynamicFrame may have no columns.
        # Read once: the table may change between two reads, and each is a load on the database.
        frame.toDF(*headers).write.parquet(folder, mode="overwrite")
        frame = work.spark.read.parquet(folder)
    if not headers or frame.isEmpty():
        work.store.objects.delete_under(folder)
        return Input(sources, complete, is_frame=True) if spec.mode == "snapshot" else None
    if order:
        spelled = {normalise_name(header): header for header in headers}
        frame = frame.orderBy(*(backticked(spelled.get(normalise_name(column), column)) for column in order))
    origin = {
        SOURCE_FILE: functions.lit(name),
        DELIVERY: functions.lit(number),
        ROW: functions.monotonically_increasing_id() + ROWS_PER_PIECE,  # too high to be shown as a line's number
    }
    return Input(sources, complete, is_frame=True, frame=frame.withColumns(origin), ordered=bool(order))


def _outdated_readings(work: JobWork) -> list[SourceFile]:
    """If other rules made stored rows, all earlier readings. A batch that lists them takes their rows' place."""
    store, given_up = work.store, work.store.read(DiscardedBatches).batches
    batches = [each for at in ("history", "sealed") for each in store.manifests(store.batch_ids(at), at)]
    batches = [batch for batch in batches if batch.id not in given_up]
    start = max((batch.id for batch in batches if batch.complete), default="")
    if not any(work.spec.rules.changes(batch.rules) for batch in batches if batch.id >= start):
        return []
    if not work.accept:
        raise PermanentError(
            f"The stored rows were made by other rules. Making them again also removes those that {work.spec.source} "
            'no longer has. Copy any that you need, and run with {"bookmark": "reset", "accept": true}.'
        )
    return list({file.version: file for batch in batches for file in batch.sources}.values())
