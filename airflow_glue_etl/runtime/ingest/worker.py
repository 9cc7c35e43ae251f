"""Seals a batch in this process, as an Airflow worker does for files that no job of ours has read."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.ingest.batch import Runner, read_files
from airflow_glue_etl.runtime.ingest.named_files import NamedFiles
from airflow_glue_etl.runtime.ingest.rules import KnownColumns, Rules
from airflow_glue_etl.runtime.ingest.sealing import seal_and_remember, seal_in_turn
from airflow_glue_etl.runtime.spec import JobSpec
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import TableTypes
from airflow_glue_etl.runtime.store.records import Manifest, SourceFile

MAX_INPUT_BYTES = 20 * 10**9


def in_threads(function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    with ThreadPoolExecutor(max_workers=2) as pool:  # Arrow lets go of the GIL; a worker's memory is shared by tasks
        return list(pool.map(function, items))


def seal_files(
    store: Store,
    spec: JobSpec,
    files: Sequence[SourceFile],
    *,
    batch_id: str,
    complete: bool,
    table: TableTypes,
    named_files: NamedFiles | None = None,
) -> Manifest:
    """Seal the rows of `files` as one batch, or raise DataError and seal nothing."""
    newest = max((file.group for file in files), default=0)
    wanted = [file for file in files if spec.mode != "snapshot" or file.group == newest]
    if (size := sum(file.size for file in wanted)) > MAX_INPUT_BYTES:
        raise PermanentError(
            f"The files to load, from {wanted[0].url} on, hold {size / 1e9:,.1f} GB, and a worker takes "
            f"{MAX_INPUT_BYTES / 1e9:.0f} GB at once. Load them through a YAML pipeline with the built-in job."
        )
    runner = Runner(store, lambda: store.objects.client, in_threads)

    def seal(files: Sequence[SourceFile], batch_id: str, shortcut: bool) -> Manifest:
        known = store.read(KnownColumns)
        rules = Rules.for_source(spec, batch_id, f"{store.batch_folder(batch_id)}typed/", table, known)
        reading = read_files(runner, replace(rules, named_files=named_files), files)
        manifest = replace(reading.manifest, complete=complete)
        if named_files:
            manifest = named_files.manifest(store.objects, manifest, spec, table, MAX_INPUT_BYTES)
        return seal_and_remember(store, manifest, KnownColumns(reading.headers, reading.guesses), files, shortcut)

    return seal_in_turn(spec, files, batch_id, seal)
