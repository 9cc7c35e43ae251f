"""What the tasks and the commands may ask of any source."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Attempt, Result, Watch, Work
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.glue.catalog import CrawledTable, changes
from airflow_glue_etl.glue.crawler_run import CrawlerRun
from airflow_glue_etl.glue.tables import CatalogTable
from airflow_glue_etl.pipeline.run_plan import Progress, RunPlan
from airflow_glue_etl.pipeline.sources.crawler import classifier_request, crawler_definition
from airflow_glue_etl.runtime.s3 import S3Object
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import SourceTable
from airflow_glue_etl.runtime.store.records import SourceFile


@dataclass(frozen=True)
class FileState:
    """What became of a source file, as `audit` shows it."""

    state: str
    detail: str = ""
    batch: str | None = None
    quarantined_rows: int = 0


Readings = dict[tuple[str, int], tuple[SourceFile, FileState]]
"""The files that runs have read, by name and delivery."""

SUPERSEDED = FileState("superseded", "a later delivery took its place")


class SourceKind(ABC):
    address: str
    """The folder that the rows come from, or a name for their database table."""
    format: str
    """For `JobSpec.format`."""
    folder: str | None = None
    """The S3 folder that the rows come from."""
    catalog_table: CatalogTable | None = None
    """A table that the `crawl` task defines itself."""
    job_grants: Sequence[tuple[str, str, str, str]] = ()
    """The purpose, service, actions and resource of whatever else the Glue role needs to read it."""
    audit_notes: Sequence[str] = ()

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline, self.crawls = pipeline, not pipeline.crawler.never
        # Glue puts a job in the network of its first connection, so the user's order stands.
        self.connections = list(dict.fromkeys(pipeline.aws.connections))

    @abstractmethod
    def crawl(self, step: CrawlStep, finished: Watch | None) -> Watch | Result:
        """Advance the `crawl` task."""

    def crawler_targets(self, aws: Clients) -> dict[str, Any]:
        return {}

    def crawler_definition(self, aws: Clients) -> dict[str, Any] | None:
        """None for a crawler that exists under a name."""
        return None if self.pipeline.crawler.name else crawler_definition(self.pipeline, self.crawler_targets(aws))

    def reader_arguments(self, aws: Clients) -> dict[str, Any] | None:
        """For Glue's `create_dynamic_frame.from_options`. None where the job reads the journal."""
        return None

    def preview(self, aws: Clients, store: Store, plan: RunPlan, progress: Progress) -> list[S3Object]:
        """Put what is new into the plan. Gives the files that could be sampled, oldest first."""
        return []

    def account(self, store: Store, progress: Progress, read: Callable[[], Readings]) -> dict[str, FileState]:
        """Each file's state, by URL. `read` comes last, so that a file which moves on meanwhile stays in sight."""
        return {}


class CrawlStep(Work):
    """The `crawl` task, which its source carries out."""

    def __init__(self, aws: Clients, attempt: Attempt, source: SourceKind, accept: bool) -> None:
        super().__init__(aws, attempt)
        self.accept = accept
        self.source, self.pipeline, self.store = source, source.pipeline, Store(aws.s3, source.pipeline.root)

    def advance(self, finished: Watch | None) -> Watch | Result:
        return self.source.crawl(self, finished)

    @cached_property
    def crawler(self) -> CrawlerRun:
        pipeline = self.pipeline
        requests = (classifier_request(pipeline, classifier)[1] for classifier in pipeline.crawler.classifiers)
        return CrawlerRun(
            self.aws,
            self.attempt,
            pipeline.crawler_name,
            self.source.crawler_definition(self.aws),
            owner=pipeline.root,
            classifiers=list(filter(None, requests)),
            # Glue's own figure leaves out the minute or so that a crawler spends stopping.
            usual_seconds=lambda: self.store.read(SourceTable).seconds,
        )

    def conclude(self, crawl: Result, table: CrawledTable) -> Result:
        """Note the source's catalog table, for a user's script and the next crawl."""
        seen = self.memo.get("seen", "")
        self.store.write(SourceTable(table["database"], table["name"], seen, crawl["crawl_seconds"]))
        return {**crawl, "new_files": self.memo.get("new_files", 0)}


def not_crawled(crawler: str | None, new_files: int) -> Result:
    return {"crawler": crawler, "crawled": False, "tables": [], "changes": changes([], []), "new_files": new_files}
