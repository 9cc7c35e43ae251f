"""The `crawl` step of a pipeline that another feeds: journal how far the upstream has published."""

from __future__ import annotations

import logging
from uuid import uuid4

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Attempt, Result, Watch, Work
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.pipeline.crawl import not_crawled
from airflow_glue_etl.pipeline.job import source_address
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal import JournalIndex
from airflow_glue_etl.runtime.store.lake_versions import TableVersions
from airflow_glue_etl.runtime.store.records import JournalEntry, SourceFile

log = logging.getLogger(__name__)


class UpstreamJournal(Work):
    """An entry has one file, which stands for the upstream's table. Its `delivery` is the newest batch's number."""

    def __init__(self, aws: Clients, attempt: Attempt, pipeline: Pipeline) -> None:
        super().__init__(aws, attempt)
        self.store, self.path = Store(aws.s3, pipeline.root), source_address(pipeline)

    def advance(self, finished: Watch | None) -> Watch | Result:
        while True:
            index = JournalIndex.read(self.store)
            version = TableVersions(self.store.objects, self.path).newest(published=True)
            last = index.files.get(self.path)
            after = last.delivery if last and index.sources[-1] == self.path else 0
            new = [held.batch for held in version.held if held.batch > after] if version else []
            if not version or not new:
                log.info("Nothing new is published under %s.", self.path)
                return not_crawled(None, 0)
            mark = SourceFile(self.path, version.id, 0, max(new) / 1_000_000, max(new), self.path, max(new))
            entry = JournalEntry(index.number + 1, uuid4().hex, self.path, [mark])
            if index.append(self.store, entry):
                log.info("Journal entry %d: the rows of %d files, up to batch %s.", entry.number, len(new), version.id)
                return not_crawled(None, len(new))
