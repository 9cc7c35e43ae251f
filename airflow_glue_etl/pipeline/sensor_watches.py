"""Waits for things that someone else brings about. The sensors drive these."""

from dataclasses import dataclass, field
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Watch
from airflow_glue_etl.glue.runs import RunWatch, failure
from airflow_glue_etl.redshift.sql.ledger import select_loaded
from airflow_glue_etl.redshift.sql.text import TableName
from airflow_glue_etl.redshift.warehouse import Address, StatementFailed, Warehouse
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.s3 import Objects, S3Object
from airflow_glue_etl.runtime.store.deliveries import SourceRules

MAX_FILES_REPORTED = 1000


@dataclass(kw_only=True)
class SensorWatch(Watch):
    every: float = 60
    found: Any = None
    """What the sensor returns."""

    def interval(self) -> float:
        return self.every


@dataclass(kw_only=True)
class CrawlEnded(SensorWatch):
    crawler: str
    after: float

    def look(self, aws: Clients) -> bool:
        recent = {"FieldName": "END_TIME", "FilterOperator": "GT", "FieldValue": str(int(self.after * 1000))}
        request: dict[str, Any] = {"CrawlerName": self.crawler, "Filters": [recent], "MaxResults": 100}
        while True:  # botocore has no paginator for this
            page = aws.glue.list_crawls(**request)
            for crawl in page.get("Crawls", []):
                if crawl["State"] == "COMPLETED":
                    self.found = {"crawl_id": crawl["CrawlId"], "ended": crawl["EndTime"].isoformat()}
                    return True
            if not page.get("NextToken"):
                return False
            request["NextToken"] = page["NextToken"]


@dataclass(kw_only=True)
class RunEnded(SensorWatch):
    job: str
    run_id: str

    def look(self, aws: Clients) -> bool:
        retries = aws.glue.get_job(JobName=self.job)["Job"].get("MaxRetries", 0)
        watch = RunWatch(job=self.job, run_id=self.run_id, max_retries=retries)
        if not watch.look(aws):
            return False
        if watch.state != "SUCCEEDED":
            raise PermanentError(str(failure(aws.glue.get_job_run(JobName=self.job, RunId=watch.run_id)["JobRun"])))
        self.found = {"job": self.job, "run_id": watch.run_id, "state": watch.state}
        return True


@dataclass(kw_only=True)
class FilesArrived(SensorWatch):
    prefix: str
    after: float
    exclude: list[str] = field(default_factory=list)

    def look(self, aws: Clients) -> bool:
        since = int(self.after)  # S3 keeps whole seconds
        new = [item.url for item in Objects(aws.s3).list(self.prefix) if item.modified >= since and self._is_data(item)]
        self.found = {"count": len(new), "files": new[:MAX_FILES_REPORTED]}
        return bool(new)

    def _is_data(self, item: S3Object) -> bool:
        """The prefix may be a folder without its slash, or end in the first letters of the files' names."""
        folder = self.prefix if item.url.startswith(f"{self.prefix}/") else self.prefix.rpartition("/")[0]
        return SourceRules(f"{folder}/", self.exclude).is_data(item)


@dataclass(kw_only=True)
class BatchLoaded(SensorWatch):
    address: dict[str, Any]
    table: str
    after: float
    batch: str | None = None

    def look(self, aws: Clients) -> bool:
        table = TableName.parse(self.table)
        try:
            [rows] = Warehouse(aws, Address(**self.address)).run(
                [select_loaded(table.beside("ledger"), self.after, self.batch)]
            )
        except StatementFailed as failed:
            if failed.is_missing_table:  # the first load creates the ledger
                return False
            raise
        self.found = {"table": str(table), "batches": [row[0] for row in rows]}
        return bool(rows)
