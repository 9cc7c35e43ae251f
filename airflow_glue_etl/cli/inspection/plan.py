"""What a pipeline's next run would create, change and load."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from botocore.exceptions import ClientError

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Attempt
from airflow_glue_etl.cli.inspection.batches import Progress, receipt_of
from airflow_glue_etl.cli.inspection.sample import MAX_SAMPLE_BYTES, read_sample
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.glue.bookmark import BookmarkRequest
from airflow_glue_etl.glue.crawl import drifted_fields
from airflow_glue_etl.glue.job_definition import changed_fields, find_job
from airflow_glue_etl.glue.job_run import JobRun
from airflow_glue_etl.glue.resources import require_owner
from airflow_glue_etl.glue.tables import OWNER, find_table
from airflow_glue_etl.pipeline import crawl_step, transform_step
from airflow_glue_etl.pipeline.crawl import ConfiguredCrawl, source_rules
from airflow_glue_etl.pipeline.job import job_definition, job_spec, source_address
from airflow_glue_etl.pipeline.no_crawler import DefineTable
from airflow_glue_etl.pipeline.path import path_table
from airflow_glue_etl.pipeline.table import destination
from airflow_glue_etl.redshift.load import Load
from airflow_glue_etl.redshift.pending import Backlog, read_backlog
from airflow_glue_etl.runtime import quality
from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError
from airflow_glue_etl.runtime.s3 import S3Object
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal import JournalIndex, next_entry
from airflow_glue_etl.runtime.store.lake_versions import TableVersions
from airflow_glue_etl.runtime.store.records import Column, Manifest, SourceFile, batch_number, new_batch_id

BY_HAND = Attempt("command", "0", "0")


@dataclass(frozen=True)
class Change:
    kind: str
    name: str
    action: str
    """`create`, `update` or `keep`."""
    fields: Sequence[str] = ()


@dataclass
class Plan:
    pipeline: str
    changes: list[Change] = field(default_factory=list)
    new_files: list[str] = field(default_factory=list)
    starts_job: bool = True
    pending: list[str] = field(default_factory=list)
    sql: list[str] = field(default_factory=list)
    sql_basis: str | None = None
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What would make the run fail."""


class _Unwritten:
    """An S3 client that drops what is put."""

    def __init__(self, client: Any) -> None:
        self.client = client

    def __getattr__(self, name: str) -> Any:
        return (lambda **_: None) if name == "put_object" else getattr(self.client, name)


class Planner:
    def __init__(self, aws: Clients, pipeline: Pipeline, progress: Progress) -> None:
        self.aws, self.pipeline, self.progress = aws, pipeline, progress
        self.store = Store(aws.s3, pipeline.root)
        self.plan = Plan(pipeline.name)
        self.files: list[S3Object] = []

    def run(self) -> Plan:
        for part in self._source, self._crawler, self._job, self._target:
            try:
                part()
            except PermanentError as error:
                if str(error) not in self.plan.problems:
                    self.plan.problems.append(str(error))
        return self.plan

    def _source(self) -> None:
        if self.pipeline.upstream:
            read = max((file.delivery for file in JournalIndex.read(self.store).files.values()), default=0)
            version = TableVersions(self.store.objects, source_address(self.pipeline)).newest(published=True)
            self.plan.new_files = [held.file.url for held in version.held if held.batch > read] if version else []
        if not self.pipeline.source.path:
            return
        if self.pipeline.on_arrival and not self.pipeline.on_arrival.queue:
            self.plan.notes.append("Not checked here: the queue and the EventBridge rule that on_arrival keeps.")
        rules = source_rules(self.pipeline)
        self.progress(f"Listing {rules.path}")
        index, objects = JournalIndex.read(self.store), list(self.store.objects.list(rules.path))
        if not objects and rules.path not in index.sources:
            raise PermanentError(f"There is nothing under {rules.path}. Check the path, or deliver a first file.")
        deliveries, waiting = rules.deliveries(objects)
        self.files = [item for delivery in deliveries for item in delivery]
        self.plan.new_files = [file.url for file in next_entry(index, rules.path, deliveries).files]
        if waiting:
            self.plan.notes.append(f"Files that wait for a {rules.complete_marker} in their folder: {len(waiting):,}.")

    def _crawler(self) -> None:
        pipeline = self.pipeline
        step = crawl_step(self.aws, BY_HAND, pipeline)
        if isinstance(step, DefineTable):
            self._catalog_table(step.database, step.name)
        elif isinstance(step, ConfiguredCrawl) and not pipeline.crawler.never:
            step.define()
            if step.definition:
                self._database(step.definition["DatabaseName"])
            try:
                crawler = self.aws.glue.get_crawler(Name=step.name)["Crawler"]
                drifted = list(drifted_fields(crawler, step.definition or {}))
            except self.aws.glue.exceptions.EntityNotFoundException:
                drifted = None
            self._resource("crawler", step.name, step.definition is not None, drifted)

    def _database(self, name: str) -> None:
        try:
            self.aws.glue.get_database(Name=name)
            change = Change("catalog database", name, "keep")
        except self.aws.glue.exceptions.EntityNotFoundException:
            change = Change("catalog database", name, "create")
        if change not in self.plan.changes:
            self.plan.changes.append(change)

    def _catalog_table(self, database: str, name: str) -> None:
        self._database(database)
        existing = find_table(self.aws, database, name)
        if existing and existing.get("Parameters", {}).get(OWNER) != self.store.root:
            raise PermanentError(f"The catalog table {database}.{name} exists, and this pipeline did not make it.")
        self.plan.changes.append(Change("catalog table", f"{database}.{name}", "keep" if existing else "create"))

    def _job(self) -> None:
        pipeline, name = self.pipeline, self.pipeline.job_name
        gate: Any = None
        modules: list[str] = []
        if settings := pipeline.quality:
            s3: Any = _Unwritten(self.aws.s3)
            place: Any = {"folder": pipeline.folder, "root": pipeline.root, "staging": pipeline.aws.staging}
            gate, modules = quality.prepare(settings.model_dump(), s3=s3, **place)
        definition, job = job_definition(pipeline, gate, tuple(modules)), find_job(self.aws, name)
        request = definition.render()[0] if definition else {}
        self._resource("job", name, definition is not None, None if job is None else changed_fields(job, request))
        step = transform_step(self.aws, BY_HAND, pipeline, BookmarkRequest(), False)
        assert isinstance(step, JobRun)
        step.request.require_support(name, request or job or {})
        self.plan.starts_job = bool(self.plan.new_files) or step.has_work(step.bookmark.position() if job else None)

    def _resource(self, kind: str, name: str, ours: bool, drifted: list[str] | None) -> None:
        """`drifted` is None if it does not exist."""
        if drifted is None and not ours:
            raise PermanentError(f"There is no Glue {kind} {name} in {self.aws.glue.meta.region_name}.")
        if drifted:
            require_owner(self.aws, kind, name, str(self.pipeline.aws.role), self.pipeline.root)
        action = "create" if drifted is None else "update" if drifted else "keep"
        self.plan.changes.append(Change(kind, name, action, drifted or ()))

    def _target(self) -> None:
        if table := path_table(self.pipeline):
            self._catalog_table(table.database, table.name)
            published = receipt_of(self.store, self.pipeline).batches
            self.plan.pending = [batch for batch in self.store.batch_ids() if batch not in published]
        elif self.pipeline.target:
            self._load()

    def _load(self) -> None:
        load = Load(self.aws, BY_HAND, self.store, destination(self.pipeline))
        self.progress(f"Reading the ledger of {load.target.table}")
        found = read_backlog(load.warehouse, self.store, load.target, self.store.batch_ids())
        self.plan.pending = [batch.id for batch in found.pending]
        self.plan.sql_basis = "the pending batches"
        if not found.pending:
            self.plan.sql_basis, columns = self._likely_columns(load)
            found = replace(found, pending=[_imagined(columns, found)])
        planned = load.plan(found)
        layout = planned.layout
        self.plan.sql = [*found.set_up, *layout.add, *layout.widen, *planned.statements]
        altered = [*["new columns"] * bool(layout.add), *["wider columns"] * bool(layout.widen)]
        action = "create" if not found.table.columns else "update" if altered else "keep"
        self.plan.changes += [
            Change("table", str(load.target.table), action, altered if action == "update" else ()),
            Change("ledger", str(load.target.ledger), "create" if found.set_up else "keep"),
        ]

    def _likely_columns(self, load: Load) -> tuple[str, dict[str, str]]:
        spec, table = job_spec(self.pipeline), load.warehouse.column_types(load.target.table).columns
        url, sampled = next(self._sampled(table), (None, {}))
        renamed = {spec.transform.rename.get(name, name): kind for name, kind in sampled.items()}
        kept = {name: kind for name, kind in renamed.items() if name not in spec.transform.drop}
        target = load.target
        named = [*target.required_columns, *target.insert_only, *target.sort_key]
        columns = (kept or table) | spec.columns
        columns |= {name: table.get(name, "varchar") for name in named if name not in columns}
        basis = f"a batch like {url}" if url else "a batch of the declared columns and the table's"
        return f"{basis}; the job settles the types", columns

    def _sampled(self, table: Mapping[str, str]) -> Iterator[tuple[str, dict[str, str]]]:
        """The newest file of a modest size, unless code stands between the files and the table."""
        pipeline = self.pipeline
        small = [item for item in self.files if item.size <= MAX_SAMPLE_BYTES]
        if not small or not pipeline.job.built_in or pipeline.transform.sql or pipeline.transform.function:
            return
        url = small[-1].url
        self.progress(f"Sampling {url}")
        try:
            with TemporaryDirectory(prefix="glue-etl-") as folder:
                path = Path(folder, "sample")
                path.write_bytes(self.store.objects.read(url))
                types = read_sample(path, url, replace(job_spec(pipeline), columns={}), table).types
        except (ClientError, GlueEtlError) as error:
            self.plan.notes.append(f"The newest file could not be sampled: {error}")
            return
        if types:
            yield url, {name: str(kind) for name, kind in types.items()}


def _imagined(columns: Mapping[str, str], found: Backlog) -> Manifest:
    """A batch of one row from a new file."""
    batch_id = new_batch_id("jr_next")
    delivery = max(batch_number(batch_id), found.newest_delivery + 1)
    file = SourceFile("next", "", 0, 0, delivery, "next", delivery)
    shape = [Column(name, kind, width=1) for name, kind in columns.items()]
    return Manifest(batch_id, "jr_next", shape, sources=[file], rows=1, rows_read=1)
