"""The rows of an upstream pipeline's published batches, each with its first source file and order."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from airflow_glue_etl.runtime.errors import DataError, PermanentError
from airflow_glue_etl.runtime.spark.build import Input
from airflow_glue_etl.runtime.spark.lake.folders import in_first_places, moved, read_held
from airflow_glue_etl.runtime.spark.work import JobWork
from airflow_glue_etl.runtime.spec import JobSpec
from airflow_glue_etl.runtime.store.lake_versions import KeptFile, TableVersions
from airflow_glue_etl.runtime.store.records import SourceFile, latest_files
from airflow_glue_etl.runtime.store.table_rules import SNAPSHOT_ADVICE


class UpstreamRows:
    """What the journal entries `numbers` ask for. Each says up to which batch the upstream had published."""

    def __init__(self, work: JobWork, numbers: Collection[int]) -> None:
        spec, version = work.spec, TableVersions(work.store.objects, work.spec.source).published()
        if version is None:
            raise PermanentError(f"{spec.source} has no published rows. Run the pipeline that writes there.")
        self.work, self.version = work, version
        self.after = after = _published_by(work, min(numbers) - 1)
        if spec.mode != "snapshot" and 0 < after < version.last_dropped and not work.accept:
            raise DataError(
                f"{spec.source} has had a snapshot that this pipeline did not read, and holds only its newest. "
                'Run with {"accept": true} to go on without it, or set target.mode: snapshot.'
            )
        # The last entry reads on to the present: a batch published since may have taken over some of its files.
        is_last = not work.store.objects.head(work.store.entry_url(max(numbers) + 1))
        until = float("inf") if is_last else _published_by(work, max(numbers))
        current = [held for held in _current(version.held, spec) if held.batch <= until]
        firsts = [held.file.first for held in current if held.batch > after and held.file.first]
        rewritten = firsts if spec.mode in ("upsert", "scd2") else []
        corrected = bool(rewritten) and spec.on_rewrite == "correction"
        self.complete = not after or after < version.remade <= until or corrected
        # The files delivered since show whether a rewritten one undoes anything.
        again_from = min(rewritten) if rewritten and not spec.on_rewrite else float("inf")
        self.held = {
            held.file: held
            for held in current
            if self.complete or held.batch > after or held.file.delivery >= again_from
        }
        self.files = sorted(self.held, key=lambda file: file.delivery)

    def read(self, files: list[SourceFile]) -> Input:
        work, version = self.work, self.version
        if work.spec.mode == "snapshot":
            files = [file for file in files if file.group == files[-1].group]
            self._check_whole(files)
        frame = read_held(work, version, map(self.held.__getitem__, files))
        if work.spec.on_rewrite == "correction" and moved(files):  # The upstream loaded them before that was set.
            frame = None if frame is None else in_first_places(work, frame, moved(files))
            files = sorted((replace(file, delivery=file.place) for file in files), key=lambda file: file.delivery)
        return Input(files, self.complete, is_frame=True, frame=frame, types=version.columns)

    def _check_whole(self, snapshot: list[SourceFile]) -> None:
        """An upstream that loads snapshots has asked this question itself."""
        lacking, rules = [file.url for file in snapshot if self.held[file].quarantined], self.version.rules
        if lacking and self.after and rules and rules.mode != "snapshot" and not self.work.accept:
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
        oldest_first = sorted(held, key=lambda item: (item.batch, item.file.delivery))
        last = {item.file.name: item for item in oldest_first}
        held = [item for item in oldest_first if last[item.file.name] is item or last[item.file.name].file.settled]
    newest = max((item.file.group for item in held), default=0)
    return [item for item in held if spec.mode != "snapshot" or spec.reads_each_snapshot or item.file.group == newest]
