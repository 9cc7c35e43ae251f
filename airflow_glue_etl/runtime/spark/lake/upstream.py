"""The rows of an upstream pipeline's published batches, each with its first source file and order."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from airflow_glue_etl.runtime.errors import DataError, PermanentError
from airflow_glue_etl.runtime.spark.build import Input
from airflow_glue_etl.runtime.spark.lake.folders import in_first_places, moved, read_held
from airflow_glue_etl.runtime.spark.work import JobWork
from airflow_glue_etl.runtime.spec import JobSpec
from airflow_glue_etl.runtime.store.lake_versions import KeptFile, TableVersion, TableVersions
from airflow_glue_etl.runtime.store.records import latest_files
from airflow_glue_etl.runtime.store.table_rules import SNAPSHOT_ADVICE


def read_upstream(work: JobWork, numbers: Collection[int]) -> Input:
    """Each journal entry says up to which batch the upstream had published."""
    version = TableVersions(work.store.objects, work.spec.source).published()
    if version is None:
        raise PermanentError(f"{work.spec.source} has no published rows. Run the pipeline that writes there.")
    after = _published_by(work, min(numbers) - 1)
    # The last entry reads on to the present: a batch published since may have taken over some of its files.
    is_last = not work.store.objects.head(work.store.entry_url(max(numbers) + 1))
    until = float("inf") if is_last else _published_by(work, max(numbers))
    spec, current = work.spec, _current(version.held, work.spec)
    wanted = [held for held in current if after < held.batch <= until]
    complete = not after or after < version.remade <= until
    if spec.mode != "append" and (first := min(filter(None, (held.file.first for held in wanted)), default=0)):
        complete |= spec.on_rewrite == "correction"
        if not spec.on_rewrite:  # The files delivered since show whether a rewritten one undoes anything.
            wanted = [
                held for held in current if held.batch <= until and (after < held.batch or held.file.delivery >= first)
            ]
    if complete:
        wanted = [held for held in current if held.batch <= until]
    if spec.mode == "snapshot" and after and not work.accept:
        _check_whole(version, wanted)
    files, frame = [held.file for held in wanted], read_held(work, version, wanted)
    if spec.on_rewrite == "correction" and moved(files):  # The upstream loaded them before that was set.
        frame = None if frame is None else in_first_places(work, frame, moved(files))
        files = [replace(file, delivery=file.first or file.delivery) for file in files]
    files.sort(key=lambda file: file.delivery)
    return Input(files, complete, is_frame=True, frame=frame, types=version.columns)


def _check_whole(version: TableVersion, snapshot: list[KeptFile]) -> None:
    """An upstream that loads snapshots has asked this question itself."""
    lacking = [held.file.url for held in snapshot if held.quarantined]
    if lacking and version.rules and version.rules.mode != "snapshot":
        raise DataError(
            f"The snapshot {lacking[0]} has rows in the upstream's quarantine, whose keys would be deleted here. "
            f"{SNAPSHOT_ADVICE}"
        )


def _published_by(work: JobWork, number: int) -> int:
    marks = latest_files(work.store.entries([number] if number else []))
    return max((mark.delivery for mark in marks if mark.url == work.spec.source), default=0)


def _current(held: list[KeptFile], spec: JobSpec) -> list[KeptFile]:
    """An upstream may hold several versions of a file. A correction leaves the last, and a snapshot the last of all."""
    if spec.on_rewrite == "correction":
        held = list(
            {item.file.name: item for item in sorted(held, key=lambda item: (item.batch, item.file.delivery))}.values()
        )
    newest = max((item.file.group for item in held), default=0)
    return [item for item in held if spec.mode != "snapshot" or item.file.group == newest]
