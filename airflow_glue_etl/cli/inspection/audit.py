"""Account for every file of a source, from its listing, the journal, the batches' manifests and the ledger."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.cli.inspection.batches import Batch, Progress, read_batches
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.glue.bookmark import BEFORE
from airflow_glue_etl.glue.job_definition import find_job
from airflow_glue_etl.glue.runs import argument, runs_of
from airflow_glue_etl.pipeline.crawl import source_rules
from airflow_glue_etl.pipeline.job import source_address
from airflow_glue_etl.pipeline.script import JOURNAL
from airflow_glue_etl.runtime.s3 import S3Object
from airflow_glue_etl.runtime.store.deliveries import SourceRules
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal import JournalIndex
from airflow_glue_etl.runtime.store.lake_versions import TableVersions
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
    "superseded": "a later delivery took its place",
    "missing": "the table has lost it, and its batch is no longer kept",
}


@dataclass(frozen=True)
class Fate:
    state: str
    detail: str = ""
    batch: str | None = None
    quarantined_rows: int = 0


Fates = dict[tuple[str, int], tuple[SourceFile, Fate]]
"""By a file's name and delivery."""


@dataclass(frozen=True)
class Audit:
    files: dict[str, Fate]
    """By URL."""
    batches: list[Batch]
    problems: list[str]
    notes: list[str]

    @property
    def outstanding(self) -> bool:
        pending = any(batch.state == "pending" for batch in self.batches)
        return pending or bool(self.problems) or any(fate.state in OUTSTANDING for fate in self.files.values())


def audit(aws: Clients, pipeline: Pipeline, progress: Progress) -> Audit:
    """Reads in the order in which a file travels, so that one which moves on meanwhile is never lost from sight."""
    store = Store(aws.s3, pipeline.root)
    snapshots = pipeline.target is not None and pipeline.target.mode == "snapshot"
    if pipeline.upstream:
        version = TableVersions(store.objects, source_address(pipeline)).newest(published=True)
        shelves = read_batches(aws, pipeline, progress)
        fates = _fates(_read_by_job(store, shelves.batches, snapshots))
        note = f"These are the files whose rows {pipeline.upstream.name} has published. Audit that pipeline too."
        files = _account_held([held.file for held in version.held] if version else [], fates, snapshots)
        return Audit(files, shelves.batches, shelves.problems, [note])
    if not pipeline.source.path:
        shelves = read_batches(aws, pipeline, progress)
        return Audit(
            {}, shelves.batches, shelves.problems, ["The source is a database: it has no files to account for."]
        )
    rules = source_rules(pipeline)
    objects = []
    for count, item in enumerate(store.objects.list(rules.path)):
        if count % 1_000 == 0:
            progress(f"Listing {rules.path}: {count:,} objects so far")
        objects.append(item)
    index, shelves = JournalIndex.read(store), read_batches(aws, pipeline, progress)
    if pipeline.job.built_in:
        readings = _read_by_job(store, shelves.batches, snapshots)
    else:
        progress(f"Reading the journal, and the runs of {pipeline.job_name}")
        readings = _offered_to_script(aws, store, pipeline, shelves.batches)
    files = _account(rules, objects, index, _fates(readings))
    return Audit(files, shelves.batches, shelves.problems, [] if pipeline.job.built_in else [_SCRIPT_NOTE])


def _fates(readings: Iterable[tuple[SourceFile, Fate]]) -> Fates:
    """`readings` come newest first. The newest counts, unless it came to nothing and an earlier one did not."""
    fates: Fates = {}
    for file, fate in readings:
        _, newer = fates.get((file.name, file.delivery), (None, None))
        if newer is None or (newer.state in ("discarded", "removed") and fate.state not in ("discarded", "missing")):
            fates[file.name, file.delivery] = file, fate
    return fates


def _account_held(held: Sequence[SourceFile], fates: Fates, snapshots: bool) -> dict[str, Fate]:
    newest = max((file.group for file in held), default=0)
    files = {}
    for file in sorted(held, key=lambda file: (file.url, file.delivery)):
        outdone = snapshots and file.group < newest
        unread = Fate("superseded", _UNLOADED["superseded"]) if outdone else Fate("unread", "no batch has it")
        files[file.url] = fates.get((file.name, file.delivery), (file, unread))[1]
    return files


def _account(rules: SourceRules, objects: Sequence[S3Object], index: JournalIndex, fates: Fates) -> dict[str, Fate]:
    latest = {file.name: file for file, _ in sorted(fates.values(), key=lambda pair: pair[0].delivery)}
    waiting = {item.url for item in rules.deliveries(objects)[1]}
    files, present = {}, set()
    for item in objects:
        known = index.known(item, rules.path) if rules.is_data(item) else None
        earlier = known or index.files.get(item.url)
        name = earlier.name if earlier else item.url
        present.add(name)
        if not rules.is_data(item):
            files[item.url] = Fate("ignored", _why_ignored(rules, item))
        elif known and (name, known.delivery) in fates:
            files[item.url] = fates[name, known.delivery][1]
        elif item.url in waiting:
            files[item.url] = Fate("waiting", f"its folder has no {rules.complete_marker}")
        else:
            seen = "journalled, but no batch has it" if known else "no run has seen it"
            files[item.url] = Fate("unread", f"changed since it was read; {seen}" if name in latest else seen)
    for file in (*index.files.values(), *latest.values()):
        if file.name not in present and file.url.startswith(rules.path):
            _, fate = fates.get((file.name, file.delivery), (file, Fate("removed", "no run read it")))
            detail = "; ".join(filter(None, [fate.detail, "no longer in the source"]))
            files.setdefault(file.url, replace(fate, detail=detail))
    return dict(sorted(files.items()))


def _why_ignored(rules: SourceRules, item: S3Object) -> str:
    if item.url.endswith(f"/{rules.complete_marker}"):
        return "it marks a folder as complete"
    if not item.size:
        return "it is a folder" if item.url.endswith(("/", "_$folder$")) else "it is empty"
    if rules.exclude and replace(rules, exclude=()).is_data(item):
        return "it matches source.exclude"
    return "its name, or a folder's, begins with _ or a dot"


def _fate(batch: Batch) -> Fate:
    return Fate(
        batch.state, batch.note if batch.state == "discarded" else _UNLOADED.get(batch.state, ""), batch.manifest.id
    )


def _read_by_job(store: Store, batches: Sequence[Batch], snapshots: bool) -> Iterator[tuple[SourceFile, Fate]]:
    outdone = False
    for batch in reversed(batches):
        manifest, fate = batch.manifest, _fate(batch)
        superseded = Fate("superseded", _UNLOADED["superseded"], manifest.id)
        if outdone and batch.state in ("loaded", "missing"):
            fate = superseded
        for file in manifest.sources:
            if (bad := manifest.quarantined.get(file.name)) and fate.state == "loaded":
                share = f"{bad:,} of its rows" if manifest.rows_read > manifest.rows_quarantined else "all of its rows"
                yield file, Fate("quarantined", f"{share}, in {store.quarantine_folder(manifest.id)}", manifest.id, bad)
            else:
                yield file, fate
        behind_newer = fate if fate.state == "discarded" else superseded
        for file in manifest.skipped:
            yield file, behind_newer if snapshots else Fate("removed", "no run read it", manifest.id)
        outdone |= snapshots and batch.state == "loaded" and bool(manifest.sources)


def _offered_to_script(
    aws: Clients, store: Store, pipeline: Pipeline, batches: Sequence[Batch]
) -> Iterator[tuple[SourceFile, Fate]]:
    """Each run notes the journal's length and the bookmark when it began. What lies between the two was new to it."""
    runs = list(runs_of(aws, pipeline.job_name)) if find_job(aws, pipeline.job_name) else []
    seen = {run["Id"]: int(noted) for run in runs if (noted := argument(run, JOURNAL))}
    entries = {entry.number: entry for entry in store.entries_after(0)}
    batch_of = {batch.manifest.run_id: batch for batch in batches}
    for run in runs:
        if run["Id"] not in seen or run["JobRunState"] != "SUCCEEDED" or argument(run, "--job-bookmark-from"):
            continue
        batch = batch_of.get(run["Id"])
        fate = _fate(batch) if batch else Fate("pending", f"the output of run {run['Id']} is not sealed yet")
        named = {file.name for file in batch.manifest.sources} if batch and batch.state == "loaded" else set()
        if fate.state == "loaded" or not pipeline.target:
            fate = Fate("offered", f"to run {run['Id']}", fate.batch)
        for number in range(seen.get(argument(run, BEFORE), 0) + 1, seen[run["Id"]] + 1):
            # An entry is left for earlier runs only if this one came to nothing.
            entry = entries.get(number) if fate.state == "discarded" else entries.pop(number, None)
            for file in entry.files if entry else ():
                yield file, Fate("loaded", "", fate.batch) if file.url in named else fate
        if not entries:
            return
