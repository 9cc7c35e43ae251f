"""From rows, wherever they were read, to a written batch: cast, transform, check, count."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

from pyspark.sql import DataFrame

from airflow_glue_etl.runtime.columns import parse_type
from airflow_glue_etl.runtime.spark.check import Written, quarantine, write_checked
from airflow_glue_etl.runtime.spark.rows import VARCHAR, Rows, quoted, spark_type
from airflow_glue_etl.runtime.spark.schema import Schema
from airflow_glue_etl.runtime.spark.transform import running_transforms, transformed
from airflow_glue_etl.runtime.spark.work import Work
from airflow_glue_etl.runtime.store.records import ROW, Column, Manifest


@dataclass(frozen=True)
class Gated:
    """What a quality gate makes of a batch's rows."""

    passed: DataFrame | None = None
    """The rows to load, with the columns that they came with. None is all of them."""
    rejected: DataFrame | None = None
    """The rows to quarantine, with `_reason` added."""
    report: dict[str, Any] | None = None


Gate = Callable[[Work, DataFrame], Gated]
"""Is given the good, typed rows with their bookkeeping. They are in Parquet by then, so it may read them freely."""


def build_batch(work: Work, schema: Schema, rows: Rows | None, known: Collection[str], gate: Gate | None) -> Manifest:
    """Write the batch's data, and give a manifest that lacks only its source files.

    `known` are the source's columns in earlier batches. `rows` is None if there was nothing to read.
    """
    run_id = work.batch_id.partition("-")[2]
    if rows is None:
        return Manifest(work.batch_id, run_id, _columns_without_rows(schema, known))
    spec, rows = work.spec, schema.arrange(rows, known)
    if not schema.reshaped:
        schema.check_present(rows)
    has_transform = schema.reshaped or bool(spec.transform.filter)
    casts = schema.casts(rows, for_table=not schema.reshaped)
    written = write_checked(work, rows, casts, () if has_transform else schema.required, "typed")
    rows_read, rows_filtered = written.rows_in, 0
    if has_transform:
        before = written.frame.count()
        written = _transform(work, schema, written)
        rows_filtered = before - written.rows_in
    gated = gate(work, written.frame) if gate else Gated()
    if gated.rejected is not None:
        quarantine(work, gated.rejected, f"struct({', '.join(quoted(column.name) for column in written.columns)})")
    if gated.passed is not None:
        passed = work.keep(gated.passed.select(*map(quoted, written.frame.columns)), "passed")
        written = replace(written, folder=work.folder("passed"), frame=passed)
    count = work.spark.read.schema(f"{ROW} bigint").parquet(written.folder).count()
    _delete_all_but(work, written.folder if count else None)
    return Manifest(
        work.batch_id,
        run_id,
        written.columns,
        work.store.data_files(work.batch_id),
        rows=count,
        rows_read=rows_read,
        rows_filtered=rows_filtered,
        quarantined=_count_quarantined(work),
        quality=gated.report,
    )


def _transform(work: Work, schema: Schema, written: Written) -> Written:
    before = {column.name: parse_type(column.type) for column in written.columns}
    rows = Rows.of(transformed(written.frame, work.spec.transform), "The transform's result", schema.wanted)
    # Spark cannot tell super or time from text, so a column that keeps its name and storage keeps its type.
    kept = {
        name: before[name]
        for name in before.keys() - schema.wanted.keys()
        if before[name] != VARCHAR and spark_type(before[name]) == spark_type(rows.types.get(name) or VARCHAR)
    }
    schema = replace(schema, declared=schema.declared | kept)
    with running_transforms():
        schema.check_present(rows, also=before)
        return write_checked(work, rows, schema.casts(rows, for_table=True), schema.required, "transformed")


def _columns_without_rows(schema: Schema, known: Collection[str]) -> list[Column]:
    spec = schema.spec
    names = [*([] if schema.reshaped else [*schema.sources(known), *spec.columns]), *spec.key, spec.version]
    wanted = schema.wanted
    return [Column(name, str(wanted.get(name, VARCHAR))) for name in dict.fromkeys(names) if name]


def _delete_all_but(work: Work, folder: str | None) -> None:
    objects, batch = work.store.objects, work.store.batch_folder(work.batch_id)
    objects.delete(batch, (item.url for item in objects.list(batch) if not (folder and item.url.startswith(folder))))


def _count_quarantined(work: Work) -> dict[str, int]:
    """Counted from what was written, like the batch's rows, so that the manifest's sum is a real check."""
    folder = work.store.quarantine_folder(work.batch_id)
    if not any(work.store.objects.list(folder)):
        return {}
    counts = work.spark.read.schema("source_file string").json(folder).groupBy("source_file").count()
    return dict(map(tuple, counts.collect()))
