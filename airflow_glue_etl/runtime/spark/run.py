"""One run of the job, step by step: the journal's files, a written batch, a seal. The caller then commits."""

from __future__ import annotations

import textwrap
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

from airflow_glue_etl.runtime.errors import PERMANENT_MARK, PermanentError
from airflow_glue_etl.runtime.ingest.sealing import seal_and_remember, seal_in_turn
from airflow_glue_etl.runtime.spark.build import Gate, Input, build_batch
from airflow_glue_etl.runtime.spark.lake.table import LakeTable
from airflow_glue_etl.runtime.spark.lake.upstream import UpstreamRows
from airflow_glue_etl.runtime.spark.work import JobWork
from airflow_glue_etl.runtime.store.journal import files_to_read
from airflow_glue_etl.runtime.store.notes import TableTypes
from airflow_glue_etl.runtime.store.records import Manifest, SourceFile

_MESSAGE_LENGTH = 900


def run(work: JobWork, numbers: Collection[int], gate: Gate | None = None) -> Manifest | None:
    """Seal a batch of the files in the journal entries `numbers`."""
    if not numbers:
        print("Nothing is new.")
        return None
    upstream = UpstreamRows(work, numbers) if work.spec.format == "pipeline" else None
    files, complete = (
        (upstream.files, upstream.complete) if upstream else files_to_read(work.store, numbers, work.spec.source)
    )

    def seal(files: list[SourceFile], batch_id: str, shortcut: bool) -> Manifest:
        source = upstream.read(files) if upstream else Input(files, complete)
        return write_and_seal(replace(work, batch_id=batch_id), source, gate, shortcut)

    return seal_in_turn(work.spec, files, work.batch_id, seal)


def write_and_seal(work: JobWork, source: Input, gate: Gate | None, shortcut: bool = False) -> Manifest:
    table = LakeTable(work, work.spec.target_path, source.complete) if work.spec.target_path else None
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


@contextmanager
def reported() -> Iterator[None]:
    """Glue keeps one short line of a failure. Put what matters in that line, and the rest in the log."""
    try:
        yield
    except PermanentError as error:
        print("".join(traceback.format_exception(error)) if error.__cause__ else error, flush=True)
        first_line = str(error).partition("\n")[0]
        raise PermanentError(PERMANENT_MARK + textwrap.shorten(first_line, _MESSAGE_LENGTH)) from None
