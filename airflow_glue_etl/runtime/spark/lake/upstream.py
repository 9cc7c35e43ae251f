"""The rows of an upstream pipeline's published batches, each with its first source file and order."""

from __future__ import annotations

from collections.abc import Collection

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.spark.build import Input
from airflow_glue_etl.runtime.spark.lake.folders import read_held
from airflow_glue_etl.runtime.spark.work import JobWork
from airflow_glue_etl.runtime.store.lake_versions import KeptFile, TableVersions
from airflow_glue_etl.runtime.store.records import latest_files


def read_upstream(work: JobWork, numbers: Collection[int]) -> Input:
    """Each journal entry says up to which batch the upstream had published."""
    version = TableVersions(work.store.objects, work.spec.source).newest(published=True)
    if version is None:
        raise PermanentError(f"{work.spec.source} has no published rows. Run the pipeline that writes there.")
    after = _published_by(work, min(numbers) - 1)
    # The last entry reads on to the present: a batch published since may have taken over some of its files.
    is_last = not work.store.objects.head(work.store.entry_url(max(numbers) + 1))
    until = float("inf") if is_last else _published_by(work, max(numbers))
    wanted = [held for held in _current(version.held, work.spec.mode) if after < held.batch <= until]
    files = sorted((held.file for held in wanted), key=lambda file: file.delivery)
    return Input(files, not after, is_frame=True, frame=read_held(work, version, wanted), types=version.columns)


def _published_by(work: JobWork, number: int) -> int:
    marks = latest_files(work.store.entries([number] if number else []))
    return max((mark.delivery for mark in marks if mark.url == work.spec.source), default=0)


def _current(held: list[KeptFile], mode: str) -> list[KeptFile]:
    """An upstream that upserts holds every version of a file. Appends take the last, and snapshots the last of all."""
    if mode == "append":
        return list({item.file.name: item for item in sorted(held, key=lambda item: item.file.delivery)}.values())
    newest = max((item.file.group for item in held), default=0)
    return [item for item in held if mode != "snapshot" or item.file.group == newest]
