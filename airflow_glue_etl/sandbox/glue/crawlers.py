"""The crawler operations, and a crawl's passage through its states."""

from __future__ import annotations

import json
import operator
import statistics
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from moto.glue.models import GlueBackend

from airflow_glue_etl.sandbox.glue.crawl.catalog import CatalogWriter
from airflow_glue_etl.sandbox.glue.crawl.reach import Reach
from airflow_glue_etl.sandbox.glue.crawl.targets import discover
from airflow_glue_etl.sandbox.glue.logs import write_log
from airflow_glue_etl.sandbox.glue.tags import list_names
from airflow_glue_etl.sandbox.protocol import AwsError, Json, Registry, invalid, page, present
from airflow_glue_etl.sandbox.timings import pause

_LOG_GROUP = "/aws-glue/crawlers"
_DEFAULTS: Json = {
    "Classifiers": [],
    "RecrawlPolicy": {"RecrawlBehavior": "CRAWL_EVERYTHING"},
    "SchemaChangePolicy": {"UpdateBehavior": "UPDATE_IN_DATABASE", "DeleteBehavior": "DEPRECATE_IN_DATABASE"},
    "LineageConfiguration": {"CrawlerLineageSettings": "DISABLE"},
}
_TARGET_KINDS = ("S3", "Jdbc", "MongoDB", "DynamoDB", "Catalog", "Delta", "Iceberg", "Hudi")
_CRAWL_STATES = {"SUCCEEDED": "COMPLETED", "FAILED": "FAILED", "CANCELLED": "STOPPED"}
_FILTER_FIELDS = {
    "CRAWL_ID": "CrawlId",
    "STATE": "State",
    "START_TIME": "StartTime",
    "END_TIME": "EndTime",
    "DPU_HOUR": "DPUHour",
}


@dataclass
class SimulatedCrawler:
    definition: Json
    tags: dict[str, str]
    state: str = "READY"
    crawls: list[Json] = field(default_factory=list)
    last_crawl: Json | None = None
    changes: Counter[tuple[str, str]] = field(default_factory=Counter)
    cancelled: threading.Event = field(default_factory=threading.Event)

    def describe(self) -> Json:
        elapsed = 0 if self.state == "READY" else int((time.time() - self.crawls[-1]["StartTime"]) * 1000)
        return self.definition | present(State=self.state, CrawlElapsedTime=elapsed, LastCrawl=self.last_crawl)

    def metrics(self) -> Json:
        lengths = [crawl["EndTime"] - crawl["StartTime"] for crawl in self.crawls if "EndTime" in crawl] or [0.0]
        return {
            "CrawlerName": self.definition["Name"],
            "TimeLeftSeconds": 0.0,
            "StillEstimating": self.state == "RUNNING",
            "LastRuntimeSeconds": lengths[-1],
            "MedianRuntimeSeconds": statistics.median(lengths),
            "TablesCreated": self.changes["TABLE", "ADD"],
            "TablesUpdated": self.changes["TABLE", "UPDATE"],
            "TablesDeleted": self.changes["TABLE", "DELETE"],
        }


class Crawlers:
    def __init__(self, reach: Reach, catalog: GlueBackend) -> None:
        self.crawlers: Registry[SimulatedCrawler] = Registry("Crawler")
        self._reach = reach
        self._catalog = catalog

    def create_crawler(self, request: Json) -> None:
        tags = request.pop("Tags", {})
        definition = self._revised(_DEFAULTS | {"CreationTime": time.time(), "Version": 0}, request)
        self.crawlers.add(request["Name"], SimulatedCrawler(definition, tags))

    def update_crawler(self, request: Json) -> None:
        crawler = self.crawlers[request["Name"]]
        if crawler.state != "READY":
            raise invalid("Cannot update Crawler while running. Please stop crawl or wait until it completes.")
        revised = self._revised(crawler.definition, request)
        retargeted = revised["Targets"]["S3Targets"] != crawler.definition["Targets"]["S3Targets"]
        if retargeted and _only_new_folders(crawler.definition) and _only_new_folders(revised):
            raise invalid("Amazon S3 target is immutable when 'Crawl new folders only' is selected")
        crawler.definition = revised

    def delete_crawler(self, request: Json) -> None:
        self._idle(request["Name"])
        del self.crawlers[request["Name"]]

    def get_crawler(self, request: Json) -> Json:
        return {"Crawler": self.crawlers[request["Name"]].describe()}

    def get_crawlers(self, request: Json) -> Json:
        return page("Crawlers", list(self.crawlers.values()), request, SimulatedCrawler.describe)

    def list_crawlers(self, request: Json) -> Json:
        return list_names("CrawlerNames", self.crawlers, request)

    def batch_get_crawlers(self, request: Json) -> Json:
        return self.crawlers.batch(request["CrawlerNames"], SimulatedCrawler.describe)

    def get_crawler_metrics(self, request: Json) -> Json:
        names = request.get("CrawlerNameList") or self.crawlers
        found = [self.crawlers[name] for name in names if name in self.crawlers]
        return page("CrawlerMetricsList", found, request, SimulatedCrawler.metrics)

    def list_crawls(self, request: Json) -> Json:
        # AWS promises no order. Oldest first shows up a caller that reads only the first page.
        crawls = self.crawlers[request["CrawlerName"]].crawls
        wanted = [crawl for crawl in crawls if all(_passes(crawl, test) for test in request.get("Filters", []))]
        return page("Crawls", wanted, request, dict, size=20)

    def start_crawler(self, request: Json) -> None:
        self.start(request["Name"])

    def start(self, name: str, on_end: Callable[[Json], None] | None = None) -> None:
        """Start a crawl. `on_end` gets the crawler's new `LastCrawl`."""
        crawler, crawl_id = self._idle(name), str(uuid.uuid4())
        shared = {"StartTime": time.time(), "LogGroup": _LOG_GROUP, "LogStream": name, "MessagePrefix": crawl_id}
        crawler.crawls.append(shared | {"CrawlId": crawl_id, "State": "RUNNING"})
        crawler.state = "RUNNING"
        crawler.cancelled.clear()
        self._reach.region.spawn(lambda: self._crawl(crawler, shared, on_end))

    def stop_crawler(self, request: Json) -> None:
        crawler = self.crawlers[request["Name"]]
        if crawler.state == "READY":
            raise AwsError("CrawlerNotRunningException", f"Crawler with name {request['Name']} isn't running")
        if crawler.state == "STOPPING":
            raise AwsError("CrawlerStoppingException", f"Crawler with name {request['Name']} is stopping")
        crawler.state = "STOPPING"
        crawler.cancelled.set()

    def _idle(self, name: str) -> SimulatedCrawler:
        if self.crawlers[name].state != "READY":
            raise AwsError("CrawlerRunningException", f"Crawler with name {name} has already started")
        return self.crawlers[name]

    def _revised(self, old: Json, request: Json) -> Json:
        new: Json = old | request | {"LastUpdated": time.time(), "Version": old["Version"] + 1}
        if not any(new["Targets"].values()):
            raise invalid("At least one target must be specified")
        new["Targets"] = {f"{kind}Targets": [] for kind in _TARGET_KINDS} | new["Targets"]
        new["Targets"]["S3Targets"] = [{"Exclusions": []} | target for target in new["Targets"]["S3Targets"]]
        new["SchemaChangePolicy"] = _DEFAULTS["SchemaChangePolicy"] | new["SchemaChangePolicy"]
        new["Role"] = new["Role"].partition(":role/")[2] or new["Role"]  # Glue answers with the role's name.
        if schedule := request.get("Schedule"):
            new["Schedule"] = {"ScheduleExpression": schedule, "State": "SCHEDULED"}
        elif schedule == "":
            del new["Schedule"]
        if not new.get("DatabaseName") and not new["Targets"]["CatalogTargets"]:
            raise invalid("DatabaseName is required")
        if _only_new_folders(new) and set(new["SchemaChangePolicy"].values()) != {"LOG"}:
            raise invalid("The SchemaChangePolicy for 'Crawl new folders only' can have only LOG behaviours")
        try:
            if new.get("Configuration") and json.loads(new["Configuration"])["Version"] != 1:
                raise ValueError
        except (ValueError, KeyError, TypeError):
            raise invalid('Crawler configuration not valid: it must be a JSON object with "Version": 1.0') from None
        for name in new["Classifiers"]:
            self._reach.classifiers.classifiers.require(name)
        for target in (target for targets in new["Targets"].values() for target in targets):
            if target.get("ConnectionName"):
                self._reach.connections.connections.require(target["ConnectionName"])
        return new

    def _crawl(self, crawler: SimulatedCrawler, shared: Json, on_end: Callable[[Json], None] | None) -> None:
        region, changes, error = self._reach.region, Counter[tuple[str, str]](), None

        def log(text: str) -> None:
            line = f"[{shared['MessagePrefix']}] {text}"
            write_log(region.account, region.name, _LOG_GROUP, shared["LogStream"], line)

        try:
            log(f"BENCHMARK : Running Start Crawl for Crawler {shared['LogStream']}")
            tables = discover(self._reach, crawler.definition)
            pause(lambda: region.timings.crawl, crawler.cancelled, since=shared["StartTime"])
            if not crawler.cancelled.is_set():
                with region.storage.lock:
                    changes = CatalogWriter(self._catalog, crawler.definition, log).write(tables)
        except Exception as failure:
            error = failure.message if isinstance(failure, AwsError) else f"{type(failure).__name__}: {failure}"
            log(f"ERROR : {error}")
        with region.lock:
            status = "CANCELLED" if crawler.cancelled.is_set() else "FAILED" if error else "SUCCEEDED"
            crawler.state, crawler.changes = "STOPPING", changes
            crawler.crawls[-1] |= present(
                State=_CRAWL_STATES[status],
                EndTime=time.time(),
                ErrorMessage=error,
                Summary=_summary(changes),
                DPUHour=(time.time() - shared["StartTime"]) * 2 / 3600,
            )
        pause(lambda: region.timings.stopping, region.closed)
        with region.lock:
            crawler.state, crawler.last_crawl = "READY", shared | present(Status=status, ErrorMessage=error)
            if on_end and not region.closed.is_set():
                on_end(crawler.last_crawl)


def _only_new_folders(definition: Json) -> bool:
    return bool(definition["RecrawlPolicy"].get("RecrawlBehavior") == "CRAWL_NEW_FOLDERS_ONLY")


def _summary(changes: Counter[tuple[str, str]]) -> str:
    summary: dict[str, Json] = {}
    for (kind, change), count in changes.items():
        summary.setdefault(kind, {})[change] = json.dumps({"Count": count})
    return json.dumps(summary)


def _passes(crawl: Json, test: Json) -> bool:
    name, wanted = test["FieldName"], test["FieldValue"]
    value = crawl.get(_FILTER_FIELDS[name])
    if isinstance(value, float):
        value, wanted = int(value * 1000) if name.endswith("_TIME") else value, float(wanted)
    return value is not None and bool(getattr(operator, test["FilterOperator"].lower())(value, wanted))
