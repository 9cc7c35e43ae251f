"""The `crawl` step: journal what was delivered, then crawl unless the catalog has already seen it."""

from __future__ import annotations

import json
import logging
from abc import abstractmethod
from contextlib import suppress
from hashlib import sha256
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Attempt, Result, Watch
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.glue.catalog import Table, changes
from airflow_glue_etl.glue.crawl import Crawl
from airflow_glue_etl.pipeline.connections import network_connection
from airflow_glue_etl.pipeline.crawler import classifier_request, crawler_definition, exclusions, roots_one_table
from airflow_glue_etl.runtime.columns import normalise_name
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.store.deliveries import SourceRules
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal import record_deliveries
from airflow_glue_etl.runtime.store.notes import SourceTable

log = logging.getLogger(__name__)

_TABLES_LISTED = 10


def source_rules(pipeline: Pipeline) -> SourceRules:
    source = pipeline.source
    snapshot = pipeline.target is not None and pipeline.target.mode == "snapshot"
    return SourceRules(
        str(source.path), source.exclude, source.delivery if snapshot else "file", source.complete_marker
    )


def not_crawled(crawler: str | None, new_files: int) -> Result:
    return {"crawler": crawler, "crawled": False, "tables": [], "changes": changes([], []), "new_files": new_files}


def note_table(store: Store, table: Table, **more: Any) -> None:
    """Tell the job of the source's catalog table: its name for a user's script, and its types as a guide to guesses."""
    columns = {normalise_name(name): kind for name, kind in table["columns"].items()}
    store.write(SourceTable(table["database"], table["name"], columns, **more))


class ConfiguredCrawl(Crawl):
    """Runs the crawler that a pipeline names, or keeps its own in step and runs that."""

    def __init__(self, aws: Clients, attempt: Attempt, pipeline: Pipeline) -> None:
        super().__init__(aws, attempt, pipeline.crawler_name, owner=pipeline.root)
        self.pipeline = pipeline
        self.store = Store(aws.s3, pipeline.root)

    @abstractmethod
    def targets(self) -> dict[str, Any]: ...

    def define(self) -> None:
        """Not in `__init__`, because it asks Glue about connections, and only `advance` is tried again."""
        if self.definition is None and not self.pipeline.crawler.name:
            self.definition = crawler_definition(self.pipeline, self.targets())

    def usual_seconds(self) -> float | None:
        """Glue's own figure leaves out the minute or so that a crawler spends stopping."""
        seconds: float | None = self.store.read(SourceTable).seconds
        return seconds

    def prepare(self) -> None:
        super().prepare()
        for classifier in self.pipeline.crawler.classifiers:
            if request := classifier_request(self.pipeline, classifier)[1]:
                with suppress(self.aws.glue.exceptions.AlreadyExistsException):
                    self.aws.glue.create_classifier(**request)


class SourceCrawl(ConfiguredCrawl):
    def advance(self, finished: Watch | None) -> Watch | Result:
        self.define()
        if "seen" not in self.memo:
            rules = source_rules(self.pipeline)
            index, new_files = record_deliveries(self.store, rules, lambda: self.store.objects.list(rules.path))
            settings = sha256(json.dumps([self.name, self.definition]).encode()).hexdigest()
            seen = f"{index.head} {settings}"
            # Someone else's crawler may cover more than our source, and their script may read that too.
            shared = self.pipeline.crawler.name and not self.pipeline.job.built_in
            if not index.head or (self.store.read(SourceTable).seen == seen and not shared):
                log.info("No new files under %s, so no crawl is started.", rules.path)
                return not_crawled(self.name, 0)
            self.memo.update(seen=seen, new_files=new_files)
        outcome = super().advance(finished)
        if isinstance(outcome, Watch):
            return outcome
        table = self._the_table(outcome["tables"])
        note_table(self.store, table, seen=self.memo["seen"], seconds=outcome["crawl_seconds"])
        return {**outcome, "new_files": self.memo["new_files"]}

    def targets(self) -> dict[str, Any]:
        target = {"Path": self.pipeline.source.path, "Exclusions": exclusions(self.pipeline)}
        network = network_connection(self.aws, self.pipeline)
        return {"S3Targets": [{**target, "ConnectionName": network} if network else target]}

    def _the_table(self, tables: list[Table]) -> Table:
        path = str(self.pipeline.source.path)
        folders = {table["name"]: table["location"].rstrip("/") + "/" for table in tables}
        inside = [table for table in tables if folders[table["name"]].startswith(path)]
        rooted = [table for table in inside if folders[table["name"]] == path and roots_one_table(self.pipeline)]
        found = rooted[:1] or inside or [table for table in tables if path.startswith(folders[table["name"]])]
        if len(found) == 1:
            return found[0]
        if not found:
            made = ", ".join(f"{table['name']} at {table['location']}" for table in tables[:_TABLES_LISTED]) or "none"
            raise PermanentError(
                f"Crawler {self.name} made no table for {path}. Tables made: {made}. Point the crawler at that path, "
                "and check that its role may read it."
            )
        common = set.intersection(*(set(table["columns"].items()) for table in found))
        lines = [
            f"  {table['name']} at {table['location']}: "
            + (
                ", ".join(f"{name} {kind}" for name, kind in table["columns"].items() if (name, kind) not in common)
                or "the shared columns only"
            )
            for table in found[:_TABLES_LISTED]
        ]
        remedy = (
            "Give the crawler the grouping policy CombineCompatibleSchemas and a table level"
            if self.pipeline.crawler.name
            else "Remove `crawler.table_level` and `crawler.combine_schemas`"
        )
        raise PermanentError(
            f"Crawler {self.name} made {len(found)} tables of {path}, not one. They differ in:\n"
            + "\n".join(lines)
            + f"\n{remedy}, or leave the odd folders out with `source.exclude`; then delete the extra tables."
        )
