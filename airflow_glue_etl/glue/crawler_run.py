"""Run a crawl that began after the task did, and report what it changed."""

import json
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from botocore.exceptions import ClientError

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Result, Watch, Work
from airflow_glue_etl.glue import catalog
from airflow_glue_etl.glue.resources import console_url, covers, owner_tags, require_owner, undefined
from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError
from airflow_glue_etl.runtime.s3 import error_code

log = logging.getLogger(__name__)


def _last_crawl(crawler: Mapping[str, Any]) -> str:
    """Tells one crawl from the next with no clock of ours: GetCrawler gives a crawl no id."""
    last = crawler.get("LastCrawl", {})
    return f"{last['StartTime'].timestamp() if 'StartTime' in last else ''} {last.get('MessagePrefix', '')}"


@dataclass(kw_only=True)
class CrawlWatch(Watch):
    crawler: str
    previous: str | None = None
    """The crawl before the one waited for. None waits only for the crawler to be free."""
    ours: bool = False
    status: str = ""
    error: str = ""

    def look(self, aws: Clients) -> bool:
        crawler = aws.glue.get_crawler(Name=self.crawler)["Crawler"]
        last = crawler.get("LastCrawl", {})
        self.status, self.error = last.get("Status", ""), last.get("ErrorMessage", "")
        return crawler["State"] == "READY" and _last_crawl(crawler) != self.previous

    def stop(self, aws: Clients) -> None:
        if self.ours:
            with suppress(aws.glue.exceptions.CrawlerNotRunningException, aws.glue.exceptions.CrawlerStoppingException):
                aws.glue.stop_crawler(Name=self.crawler)

    def console_url(self, aws: Clients) -> str:
        return console_url(aws, "glue/home?region={region}#/v2/data-catalog/crawlers/view/{}", self.crawler)


def drifted_fields(crawler: Mapping[str, Any], definition: Mapping[str, Any]) -> dict[str, Any]:
    """The fields to send to UpdateCrawler. Sending more can make an incremental crawler start over."""

    def comparable(name: str, value: Any) -> Any:
        if name == "Role":  # GetCrawler gives the role without its ARN's prefix
            return str(value).rpartition("/")[2]
        if name == "Configuration":
            return json.dumps(json.loads(value or "{}"), sort_keys=True, default=float)
        return value.get("ScheduleExpression") if name == "Schedule" and isinstance(value, dict) else value

    return {
        name: value
        for name, value in definition.items()
        if name not in ("Name", "Tags") and not covers(comparable(name, crawler.get(name)), comparable(name, value))
    }


@dataclass(eq=False)
class CrawlerRun(Work):
    name: str
    definition: Mapping[str, Any] | None
    owner: str | None = None
    classifiers: Sequence[Mapping[str, Any]] = ()
    """CreateClassifier requests."""
    usual_seconds: Callable[[], float | None] | None = None
    """Stands in for Glue's own figure."""

    def advance(self, finished: Watch | None) -> Watch | Result:
        crawler = self._find_or_create()
        if isinstance(finished, CrawlWatch) and finished.previous is not None:
            return self._conclude(crawler, finished)
        if crawler["State"] != "READY" or not self._update(crawler):
            log.info("Crawler %s is busy with a crawl that may have missed the newest files; waiting.", self.name)
            return CrawlWatch(crawler=self.name, expected=self._expected_seconds())
        self.memo.setdefault("tables", catalog.crawled_tables(self.aws, {**crawler, **(self.definition or {})}))
        watch = CrawlWatch(crawler=self.name, previous=_last_crawl(crawler), expected=self._expected_seconds())
        # A crawl that someone else started since we saw READY began after this task did, so it will do.
        with suppress(self.aws.glue.exceptions.CrawlerRunningException):
            self.aws.glue.start_crawler(Name=self.name)
            watch.ours = True
        log.info("Crawler %s is running.", self.name)
        return watch

    def _expected_seconds(self) -> float | None:
        if self.usual_seconds:
            return self.usual_seconds()
        with suppress(ClientError):
            for metrics in self.aws.glue.get_crawler_metrics(CrawlerNameList=[self.name])["CrawlerMetricsList"]:
                return metrics.get("LastRuntimeSeconds") or None
        return None

    def _find_or_create(self) -> Mapping[str, Any]:
        glue = self.aws.glue
        with suppress(glue.exceptions.EntityNotFoundException):
            return glue.get_crawler(Name=self.name)["Crawler"]
        if self.definition is None:
            raise undefined(self.aws, "crawler", self.name)
        self._prepare()
        tags = {**self.definition.get("Tags", {}), **owner_tags(self.owner)}
        request: Any = {**self.definition, "Name": self.name, **({"Tags": tags} if tags else {})}
        with suppress(glue.exceptions.AlreadyExistsException):
            glue.create_crawler(**request)
            log.info("Created crawler %s.", self.name)
        return glue.get_crawler(Name=self.name)["Crawler"]

    def _prepare(self) -> None:
        """Make what the definition refers to."""
        if self.definition and self.definition.get("DatabaseName") and not self.memo.get("prepared"):
            catalog.ensure_database(self.aws, self.definition["DatabaseName"])
        self.memo["prepared"] = True
        for request in self.classifiers:
            with suppress(self.aws.glue.exceptions.AlreadyExistsException):
                self.aws.glue.create_classifier(**request)

    def _update(self, crawler: Mapping[str, Any]) -> bool:
        """False if a crawl got in first."""
        self._prepare()
        if not (drifted := drifted_fields(crawler, self.definition or {})):
            return True
        require_owner(self.aws, "crawler", self.name, {**crawler, **(self.definition or {})}["Role"], self.owner)
        try:
            self.aws.glue.update_crawler(Name=self.name, **drifted)
        except ClientError as error:
            # The service has been seen to give InvalidInputException in place of the documented error.
            if error_code(error) == "CrawlerRunningException" or "while running" in str(error):
                return False
            raise
        log.info("Updated %s of crawler %s.", ", ".join(drifted), self.name)
        return True

    def _conclude(self, crawler: Mapping[str, Any], watch: CrawlWatch) -> Result:
        if watch.status != "SUCCEEDED":
            denied = any(word in watch.error.lower() for word in ("not authorized", "access denied", "accessdenied"))
            raise (PermanentError if denied else GlueEtlError)(
                f"The crawl of {self.name} ended {watch.status}: {watch.error or 'Glue gave no reason'}. "
                "Its log is in /aws-glue/crawlers."
            )
        tables = catalog.crawled_tables(self.aws, crawler)
        changes = catalog.changes(self.memo["tables"], tables)
        log.info("Crawled %s. Changes: %s", ", ".join(table["name"] for table in tables) or "no table", changes)
        seconds = round(time.time() - watch.began, 2)
        return {"crawler": self.name, "crawled": True, "tables": tables, "changes": changes, "crawl_seconds": seconds}
