"""The files that another pipeline has published."""

import logging
from collections.abc import Callable
from uuid import uuid4

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Result, Watch
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.pipeline.run_plan import Progress, RunPlan
from airflow_glue_etl.pipeline.sources.base import SUPERSEDED, CrawlStep, FileState, Readings, SourceKind, not_crawled
from airflow_glue_etl.runtime.s3 import S3Object
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.lake_versions import TableVersion, TableVersions
from airflow_glue_etl.runtime.store.records import JournalEntry, SourceFile

log = logging.getLogger(__name__)


class UpstreamSource(SourceKind):
    format = "pipeline"

    def __init__(self, pipeline: Pipeline) -> None:
        super().__init__(pipeline)
        upstream = pipeline.upstream
        self.address = self.folder = str(upstream and upstream.target and upstream.target.path)
        self.crawls = False
        name = pipeline.source.pipeline
        self.audit_notes = [f"These are the files whose rows {name} has published. Audit that pipeline too."]

    def _published(self, store: Store) -> TableVersion:
        return TableVersions(store.objects, self.address).published() or TableVersion("", "")

    def crawl(self, step: CrawlStep, finished: Watch | None) -> Watch | Result:
        """Journal one file, which stands for the upstream's table. Its `delivery` is the newest batch's number."""
        path = self.address
        while True:
            index, version = JournalIndex.read(step.store), self._published(step.store)
            last = index.files.get(path)
            after = last.delivery if last and index.sources[-1] == path else 0
            if not (new := [kept.batch for kept in version.held if kept.batch > after]):
                log.info("Nothing new is published under %s.", path)
                return not_crawled(None, 0)
            mark = SourceFile(path, version.id, 0, max(new) / 1_000_000, max(new), path, max(new))
            if index.append(step.store, JournalEntry(index.number + 1, uuid4().hex, path, [mark])):
                log.info("Journal entry %d: the rows of %d files, up to batch %s.", index.number, len(new), version.id)
                return not_crawled(None, len(new))

    def preview(self, aws: Clients, store: Store, plan: RunPlan, progress: Progress) -> list[S3Object]:
        read = max((file.delivery for file in JournalIndex.read(store).files.values()), default=0)
        plan.new_files = [kept.file.url for kept in self._published(store).held if kept.batch > read]
        return []

    def account(self, store: Store, progress: Progress, read: Callable[[], Readings]) -> dict[str, FileState]:
        published, readings = [kept.file for kept in self._published(store).held], read()
        newest = max((file.group for file in published), default=0)
        files = {}
        for file in sorted(published, key=lambda file: (file.url, file.delivery)):
            outdone = self.pipeline.loads_snapshots and file.group < newest
            unread = SUPERSEDED if outdone else FileState("unread", "no batch has it")
            found = readings.get((file.name, file.delivery))
            if not found and self.pipeline.on_rewrite == "correction":
                found = readings.get((file.name, file.first))
            files[file.url] = found[1] if found else unread
        return files
