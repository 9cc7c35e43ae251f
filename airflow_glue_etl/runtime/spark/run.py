"""One run of the job, step by step: the journal's files, a written batch, a seal. The caller then commits."""

from __future__ import annotations

import textwrap
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from airflow_glue_etl.runtime.errors import PERMANENT_MARK, PermanentError
from airflow_glue_etl.runtime.files.names import check_none_missing, first_seen
from airflow_glue_etl.runtime.spark.build import Gate, build_batch
from airflow_glue_etl.runtime.spark.lake.table import Table
from airflow_glue_etl.runtime.spark.lake.upstream import read_upstream
from airflow_glue_etl.runtime.spark.read import read_files
from airflow_glue_etl.runtime.spark.read.csv import OPEN_QUOTE
from airflow_glue_etl.runtime.spark.read.probe import Found, check_unchanged, naming_damaged_files, probe_files
from airflow_glue_etl.runtime.spark.rows import FileFault
from airflow_glue_etl.runtime.spark.schema import Schema
from airflow_glue_etl.runtime.spark.work import Work
from airflow_glue_etl.runtime.store.records import Manifest, SourceFile, latest_files

_MESSAGE_LENGTH = 900


def run(work: Work, numbers: Collection[int], gate: Gate | None = None) -> Manifest | None:
    """Seal a batch of the files in the journal entries `numbers`."""
    if not numbers:
        print("Nothing is new.")
        return None
    if work.spec.format == "pipeline":
        upstream = read_upstream(work, numbers)
        return write_and_seal(work, partial(upstream.write, work, gate), upstream.complete)
    return write_and_seal(work, partial(write_batch, work, journalled_files(work, numbers), gate), min(numbers) == 1)


def write_and_seal(work: Work, write: Callable[[], tuple[Manifest, dict[str, int]]], complete: bool) -> Manifest:
    """`complete` is whether the source is read from its beginning."""
    table = Table(work, work.spec.target_path, complete) if work.spec.target_path else None
    try:
        manifest, seen = write()
        if table:
            table.add(manifest)
    except PermanentError:
        work.store.objects.delete_under(work.store.batch_folder(work.batch_id))
        work.store.objects.delete_under(work.store.quarantine_folder(work.batch_id))
        raise
    manifest = replace(manifest, complete=complete)
    seal(work, manifest, seen)
    return manifest


def journalled_files(work: Work, numbers: Collection[int]) -> list[SourceFile]:
    entries = work.store.entries(range(min(numbers), max(numbers) + 1))
    return [file for file in latest_files(entries) if file.url.startswith(work.spec.source)]


def write_batch(work: Work, files: list[SourceFile], gate: Gate | None = None) -> tuple[Manifest, dict[str, int]]:
    """Gives the manifest, and the first delivery that had each of the source's columns."""
    found = probe_files(work, files)
    with naming_damaged_files(work, found):
        manifest, seen = _write(work, found, gate)
    check_unchanged(work, found)
    read = {item.file for item in found}
    sources, skipped = [file for file in files if file in read], [file for file in files if file not in read]
    return replace(manifest, sources=sources, skipped=skipped), seen


def _write(work: Work, found: list[Found], gate: Gate | None) -> tuple[Manifest, dict[str, int]]:
    spec, schema = work.spec, Schema.load(work)
    known = work.store.note("columns").get("columns", {})
    multiline: set[str] = set()
    while True:
        rows, columns = read_files(work, found, schema.wanted_from_source, multiline)
        seen = first_seen(known, columns)
        if spec.format != "json":
            check_none_missing(seen, columns, {*spec.optional, *spec.transform.drop}, spec.transform.rename)
        try:
            return build_batch(work, schema, rows, seen, gate), seen
        except FileFault as error:
            # Reading line by line is much faster, and is tried unless a file's first lines show a quoted line break.
            unfinished = {name for name, fault in error.faults.items() if fault == OPEN_QUOTE} - multiline
            if not unfinished:
                raise
            multiline |= unfinished


def seal(work: Work, manifest: Manifest, seen: dict[str, int]) -> None:
    work.store.seal(manifest)
    work.store.write_note("columns", {"columns": seen})
    print(
        f"Sealed batch {manifest.id}. Files: {len(manifest.sources):,} read, {len(manifest.skipped):,} skipped. "
        f"Rows: {manifest.rows_read:,} read, {manifest.rows:,} written, {manifest.rows_filtered:,} filtered, "
        f"{manifest.rows_quarantined:,} quarantined."
    )


@contextmanager
def reported() -> Iterator[None]:
    """Glue keeps one short line of a failure. Put what matters in that line, and the rest in the log."""
    try:
        yield
    except PermanentError as error:
        print("".join(traceback.format_exception(error)) if error.__cause__ else error, flush=True)
        first_line = str(error).partition("\n")[0]
        raise PermanentError(PERMANENT_MARK + textwrap.shorten(first_line, _MESSAGE_LENGTH)) from None
