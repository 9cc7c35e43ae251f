"""One run of the job, step by step: the journal's files, a written batch, a seal. The caller then commits."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.ingest.sealing import seal_and_remember, seal_in_turn
from airflow_glue_etl.runtime.spark.build import Gate, Input, build_batch
from airflow_glue_etl.runtime.spark.work import JobWork
from airflow_glue_etl.runtime.store.journal_reading import files_to_read
from airflow_glue_etl.runtime.store.notes import TableTypes
from airflow_glue_etl.runtime.store.records import Manifest, SourceFile


def run(work: JobWork, numbers: Collection[int], gate: Gate | None = None) -> Manifest | None:
    """Seal a batch of the files in the journal entries `numbers`."""
    if not numbers:
        print("Nothing is new.")
        return None
    upstream = None
    if work.spec.format == "pipeline":
        from airflow_glue_etl.runtime.spark.lake.upstream import UpstreamRows

        upstream = UpstreamRows(work, numbers)
    files, complete = (
        (upstream.files, upstream.complete) if upstream else files_to_read(work.store, numbers, work.spec.source)
    )

    def seal(files: list[SourceFile], batch_id: str, shortcut: bool) -> Manifest:
        source = upstream.read(files) if upstream else Input(files, complete)
        return write_and_seal(replace(work, batch_id=batch_id), source, gate, shortcut)

    return seal_in_turn(work.spec, files, work.batch_id, seal)


def write_and_seal(work: JobWork, source: Input, gate: Gate | None, shortcut: bool = False) -> Manifest:
    table = None
    if work.spec.target_path:
        from airflow_glue_etl.runtime.spark.lake.table import LakeTable

        table = LakeTable(work, work.spec.target_path, source.complete)
    try:
        manifest, known = build_batch(work, source, table.types if table else work.store.read(TableTypes), gate)
        if table:
            table.add(manifest)
    except PermanentError:
        work.store.objects.delete_under(work.store.batch_folder(work.batch_id))
        work.store.objects.delete_under(work.store.quarantine_folder(work.batch_id))
        raise
    manifest = seal_and_remember(work.store, manifest, known, () if source.is_frame else source.files, shortcut)
    print(
        f"Sealed batch {manifest.id}. Files: {len(manifest.sources):,} read, {len(manifest.skipped):,} skipped. "
        f"Rows: {manifest.rows_read:,} read, {manifest.rows_added:,} added, {manifest.rows:,} written, "
        f"{manifest.rows_filtered:,} filtered, {manifest.rows_quarantined:,} quarantined."
    )
    return manifest
