"""Files that are delivered to a folder in S3."""

import json
import logging
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from hashlib import sha256
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Result, Watch
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.glue.resources import find_connection
from airflow_glue_etl.glue.tables import CatalogTable
from airflow_glue_etl.pipeline.run_plan import Progress, RunPlan
from airflow_glue_etl.pipeline.sources.base import CrawlStep, FileState, Readings, SourceKind, not_crawled
from airflow_glue_etl.pipeline.sources.crawler import exclusions, the_table
from airflow_glue_etl.pipeline.sources.no_crawler import DefineTable
from airflow_glue_etl.redshift.sql.text import TableName
from airflow_glue_etl.redshift.warehouse import Address, Warehouse
from airflow_glue_etl.runtime.s3 import S3Object
from airflow_glue_etl.runtime.store.deliveries import SourceRules
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal import NextEntry, record_deliveries
from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.notes import SourceTable
from airflow_glue_etl.runtime.store.recognition import Recognition

log = logging.getLogger(__name__)


class FileSource(SourceKind):
    def __init__(self, pipeline: Pipeline, path: str) -> None:
        super().__init__(pipeline)
        source = pipeline.source
        self.address = self.folder = path
        self.format = source.format
        delivery = source.delivery if pipeline.loads_snapshots else "file"
        target, job = pipeline.target, pipeline.job
        # Rows that name no file cannot be put in its place, so no file is journalled again for their sake.
        mode = target.mode if target and (job.built_in or job.file_column) else "append"
        self.rules = SourceRules(
            path,
            source.exclude,
            delivery,
            source.complete_marker,
            mode=mode,
            on_rewrite=source.on_rewrite,
            by_script=not job.built_in,
            seal_is_final=bool(target and target.path),
        )
        if not self.crawls:
            name = re.sub(r"\W", "_", f"{pipeline.name}_source".lower())
            self.catalog_table = CatalogTable(pipeline.catalog_database, name)

    def crawl(self, step: CrawlStep, finished: Watch | None) -> Watch | Result:
        """Journal what was delivered, then crawl unless the catalog has already seen it."""
        if self.catalog_table:
            return step.delegate(
                DefineTable(step, self.address, self.catalog_table, partial(self._journal, step)), finished
            )
        crawler, store = step.crawler, step.store
        if "seen" not in step.memo:
            index, new_files = self._journal(step)
            seen = f"{index.head} {sha256(json.dumps([crawler.name, crawler.definition]).encode()).hexdigest()}"
            # Someone else's crawler may cover more than our source, and their script may read that too.
            shared = self.pipeline.crawler.name and not self.pipeline.job.built_in
            if not index.head or (store.read(SourceTable).seen == seen and not shared):
                log.info("No new files under %s, so no crawl is started.", self.address)
                return not_crawled(crawler.name, 0)
            step.memo.update(seen=seen, new_files=new_files)
        crawl = step.delegate(crawler, finished)
        return crawl if isinstance(crawl, Watch) else step.conclude(crawl, the_table(self.pipeline, crawl["tables"]))

    def _journal(self, step: CrawlStep) -> tuple[JournalIndex, int]:
        listing = partial(step.store.objects.list, self.address)
        rules = replace(self.rules, accept=step.accept)
        return record_deliveries(step.store, rules, listing, partial(self._feeds, step.aws))

    def _feeds(self, aws: Clients) -> list[str]:
        target, redshift = self.pipeline.target, self.pipeline.redshift
        if not (target and target.table and redshift) or target.path:
            return []
        return Warehouse(aws, Address(**redshift.model_dump(exclude={"copy_role"}))).feeds(
            TableName.parse(target.table)
        )

    def crawler_targets(self, aws: Clients) -> dict[str, Any]:
        target = {"Path": self.address, "Exclusions": exclusions(self.pipeline)}
        # An S3 target takes one connection, and only of the type NETWORK.
        networks = (name for name in self.connections if find_connection(aws, name)["ConnectionType"] == "NETWORK")
        return {"S3Targets": [{**target, "ConnectionName": network} if (network := next(networks, None)) else target]}

    def preview(self, aws: Clients, store: Store, plan: RunPlan, progress: Progress) -> list[S3Object]:
        rules = self.rules
        progress(f"Listing {rules.path}")
        index, objects = JournalIndex.read(store), list(store.objects.list(rules.path))
        deliveries, waiting = rules.deliveries(objects)
        found = NextEntry(store, index, rules, objects, partial(self._feeds, aws))
        plan.new_files = [file.url for file in found.entry().files]
        if waiting := [item for item in waiting if item.url not in found.seen.known]:
            plan.notes.append(f"Files that wait for a {rules.complete_marker} in their folder: {len(waiting):,}.")
        return [item for delivery in deliveries for item in delivery]

    def account(self, store: Store, progress: Progress, read: Callable[[], Readings]) -> dict[str, FileState]:
        rules, objects = self.rules, []
        for count, item in enumerate(store.objects.list(rules.path)):
            if count % 1_000 == 0:
                progress(f"Listing {rules.path}: {count:,} objects so far")
            objects.append(item)
        index, readings = JournalIndex.read(store), read()
        latest = {file.name: file for file, _ in sorted(readings.values(), key=lambda pair: pair[0].delivery)}
        waiting = {item.url for item in rules.deliveries(objects)[1]}
        found = Recognition(store, index, rules, list(filter(rules.is_data, objects)))
        files, present = {}, set()
        for item in objects:
            known = found.known.get(item.url) or found.copies.get(item.url)
            earlier = known or index.files.get(item.url)
            name = earlier.name if earlier else item.url
            present.add(name)
            if not rules.is_data(item):
                files[item.url] = FileState("ignored", _why_ignored(rules, item))
            elif known and (name, known.delivery) in readings:
                files[item.url] = readings[name, known.delivery][1]
            elif item.url in waiting:
                files[item.url] = FileState("waiting", f"its folder has no {rules.complete_marker} that is newer")
            else:
                seen = "journalled, but no batch has it" if known else "no run has seen it"
                files[item.url] = FileState("unread", f"changed since it was read; {seen}" if name in latest else seen)
        for file in (*index.files.values(), *latest.values()):
            if file.name not in present and file.url.startswith(rules.path):
                _, last = readings.get((file.name, file.delivery), (file, FileState("removed", "no run read it")))
                detail = "; ".join(filter(None, [last.detail, "no longer in the source"]))
                files.setdefault(file.url, replace(last, detail=detail))
        return dict(sorted(files.items()))


def _why_ignored(rules: SourceRules, item: S3Object) -> str:
    if item.url.endswith(f"/{rules.complete_marker}"):
        return "it marks a folder as complete"
    if not item.size:
        return "it is a folder" if item.url.endswith(("/", "_$folder$")) else "it is empty"
    if rules.exclude and replace(rules, exclude=()).is_data(item):
        return "it matches source.exclude"
    if item.url.endswith(("/manifest", ".metadata")):
        return "it only describes other files"
    return "its name, or a folder's, begins with _ or a dot"
