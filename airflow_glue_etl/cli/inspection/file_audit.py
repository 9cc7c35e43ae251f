"""Account for every file of a source, from its listing, the journal, the batches' manifests and the ledger."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.cli.inspection.batches import Batch, read_batches
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.glue.bookmark import BEFORE
from airflow_glue_etl.glue.job_definition import find_job
from airflow_glue_etl.glue.runs import argument, runs_of
from airflow_glue_etl.pipeline.run_plan import Progress
from airflow_glue_etl.pipeline.script_job import JOURNAL
from airflow_glue_etl.pipeline.sources import source_of
from airflow_glue_etl.pipeline.sources.base import SUPERSEDED, FileState, Readings
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.records import SourceFile

SETTLED = ("loaded", "offered", "superseded", "ignored")
SET_ASIDE = ("quarantined", "discarded", "removed")
OUTSTANDING = ("pending", "unread", "waiting", "missing")

_SCRIPT_NOTE = (
    "Your own script reads the source itself, so which files it read is not on record. A file is `offered` if it was "
    "new to a run that succeeded and whose batch, if it makes one, is loaded; it is `loaded` only if "
    "job.source_file_column names it. A file that came while a run was live may have been read, though it shows as "
    "`unread`; so may one whose runs Glue has forgotten."
)
_UNLOADED = {
    "pending": "sealed, and waits for the merge",
    "superseded": SUPERSEDED.detail,
    "missing": "the table has lost it, and its batch is no longer kept",
}


@dataclass(frozen=True)
class Audit:
    files: dict[str, FileState]
    """By URL."""
    batches: list[Batch]
    problems: list[str]
    notes: list[str]

    @property
    def outstanding(self) -> bool:
        pending = any(batch.state == "pending" for batch in self.batches)
        return pending or bool(self.problems) or any(found.state in OUTSTANDING for found in self.files.values())


def audit(aws: Clients, pipeline: Pipeline, progress: Progress) -> Audit:
    store, source = Store(aws.s3, pipeline.root), source_of(pipeline)
    sealed = cache(lambda: read_batches(aws, pipeline, progress))

    def read() -> Readings:
        batches = sealed().batches
        if pipeline.job.built_in:
            return _newest(_read_by_job(store, batches, pipeline.loads_snapshots))
        progress(f"Reading the journal, and the runs of {pipeline.job_name}")
        return _newest(_offered_to_script(aws, store, pipeline, batches))

    files = source.account(store, progress, read)
    notes = source.audit_notes or ([] if pipeline.job.built_in else [_SCRIPT_NOTE])
    return Audit(files, sealed().batches, sealed().problems, list(notes))


def _newest(readings: Iterable[tuple[SourceFile, FileState]]) -> Readings:
    """`readings` come newest first. The newest counts, unless it came to nothing and an earlier one did not."""
    newest: Readings = {}
    for file, found in readings:
        _, newer = newest.get((file.name, file.delivery), (None, None))
        if newer is None or (newer.state in ("discarded", "removed") and found.state not in ("discarded", "missing")):
            newest[file.name, file.delivery] = file, found
    return newest


def _state_of(batch: Batch) -> FileState:
    detail = batch.note if batch.state == "discarded" else _UNLOADED.get(batch.state, "")
    return FileState(batch.state, detail, batch.manifest.id)


def _read_by_job(store: Store, batches: Sequence[Batch], snapshots: bool) -> Iterator[tuple[SourceFile, FileState]]:
    outdone, read_later = False, set[str]()
    for batch in reversed(batches):
        manifest, found = batch.manifest, _state_of(batch)
        superseded = replace(SUPERSEDED, batch=manifest.id)
        if outdone and batch.state in ("loaded", "missing"):
            found = superseded
        for file in manifest.sources:
            if (bad := manifest.quarantined.get(file.name)) and found.state == "loaded":
                share = f"{bad:,} of its rows" if manifest.rows_read > manifest.rows_quarantined else "all of its rows"
                yield (
                    file,
                    FileState("quarantined", f"{share}, in {store.quarantine_folder(manifest.id)}", manifest.id, bad),
                )
            elif batch.state == "superseded" and not snapshots and file.name not in read_later:
                refused = f"refused, then removed; its rows are in {store.quarantine_folder(manifest.id)}refused/"
                yield file, FileState("discarded", refused, manifest.id)
            else:
                yield file, found
        read_later.update(file.name for file in manifest.sources)
        behind_newer = found if found.state == "discarded" else superseded
        for file in manifest.skipped:
            yield file, behind_newer if snapshots else FileState("removed", "no run read it", manifest.id)
        outdone |= snapshots and batch.state == "loaded" and bool(manifest.sources)


def _offered_to_script(
    aws: Clients, store: Store, pipeline: Pipeline, batches: Sequence[Batch]
) -> Iterator[tuple[SourceFile, FileState]]:
    """Each run notes the journal's length and the bookmark when it began. What lies between the two was new to it."""
    runs = list(runs_of(aws, pipeline.job_name)) if find_job(aws, pipeline.job_name) else []
    seen = {run["Id"]: int(noted) for run in runs if (noted := argument(run, JOURNAL))}
    entries = {entry.number: entry for entry in store.entries_after(0)}
    batch_of = {batch.manifest.run_id: batch for batch in batches}
    for run in runs:
        if run["Id"] not in seen or run["JobRunState"] != "SUCCEEDED" or argument(run, "--job-bookmark-from"):
            continue
        batch = batch_of.get(run["Id"])
        found = _state_of(batch) if batch else FileState("pending", f"the output of run {run['Id']} is not sealed yet")
        named = {file.name for file in batch.manifest.sources} if batch and batch.state == "loaded" else set()
        if found.state == "loaded" or not pipeline.target:
            found = FileState("offered", f"to run {run['Id']}", found.batch)
        for number in range(seen.get(argument(run, BEFORE), 0) + 1, seen[run["Id"]] + 1):
            # An entry is left for earlier runs only if this one came to nothing.
            entry = entries.get(number) if found.state == "discarded" else entries.pop(number, None)
            for file in entry.files if entry else ():
                yield file, FileState("loaded", "", found.batch) if file.url in named else found
        if not entries:
            return
