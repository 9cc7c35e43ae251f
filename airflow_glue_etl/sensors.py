"""Sensors for work that someone else starts. Each runs in poke, reschedule and deferred mode."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from airflow_glue_etl.airflow_support import compat
from airflow_glue_etl.operators.base import (
    AWS_TEMPLATE_FIELDS,
    WAREHOUSE_TEMPLATE_FIELDS,
    AwsOperator,
    airflow_errors,
    as_list,
    watch_from,
)
from airflow_glue_etl.runtime.errors import PermanentError

if TYPE_CHECKING:
    from airflow_glue_etl.airflow_support.compat import Context
    from airflow_glue_etl.pipeline.sensor_watches import SensorWatch

__all__ = ["BatchLoadedSensor", "CrawlFinishedSensor", "JobRunSensor", "NewFilesSensor"]


class WatchSensor(AwsOperator, compat.BaseSensorOperator):
    def watch(self, context: Context) -> SensorWatch:
        raise NotImplementedError

    def execute(self, context: Context) -> Any:
        from airflow_glue_etl.triggers import WatchTrigger

        with airflow_errors():
            self._aws, self._watch = self.connection().clients(), self.watch(context)
        if not self.deferrable:
            super().execute(context)
        elif not self.poke(context):
            self._watch.every = self.poke_interval
            trigger = WatchTrigger(self._watch.dump(), asdict(self.connection()))
            self.defer(trigger=trigger, method_name="resume", timeout=timedelta(seconds=self.timeout))
        return self._watch.found

    def poke(self, context: Context) -> bool:
        from airflow_glue_etl.aws.waiting import patiently

        with airflow_errors():
            return patiently(lambda: self._watch.look(self._aws))

    def resume(self, context: Context, event: dict[str, Any]) -> Any:
        with airflow_errors():
            return watch_from(event).dump()["found"]


def _moment(after: datetime | str | None, context: Context) -> float:
    """By default the DAG run's start, which unlike the task's stays put across reschedules and retries."""
    moment = after or context["dag_run"].start_date or datetime.now(UTC)
    if isinstance(moment, str):
        try:
            moment = datetime.fromisoformat(moment)
        except ValueError:
            raise PermanentError(f"after is {moment!r}, but must be a time such as 2026-01-31T06:00:00Z.") from None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


class CrawlFinishedSensor(WatchSensor):
    """Wait for a crawl that finished successfully after `after`, whoever started it."""

    template_fields: Sequence[str] = ("crawler_name", "after", *AWS_TEMPLATE_FIELDS)

    def __init__(self, *, crawler_name: str, after: datetime | str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.crawler_name, self.after = crawler_name, after

    def watch(self, context: Context) -> SensorWatch:
        from airflow_glue_etl.pipeline.sensor_watches import CrawlEnded

        return CrawlEnded(crawler=self.crawler_name, after=_moment(self.after, context))


class JobRunSensor(WatchSensor):
    """Wait for a job run to end, following Glue's own retries. Fails unless it succeeded."""

    template_fields: Sequence[str] = ("job_name", "run_id", *AWS_TEMPLATE_FIELDS)

    def __init__(self, *, job_name: str, run_id: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.job_name, self.run_id = job_name, run_id

    def watch(self, context: Context) -> SensorWatch:
        from airflow_glue_etl.pipeline.sensor_watches import RunEnded

        return RunEnded(job=self.job_name, run_id=self.run_id)


class NewFilesSensor(WatchSensor):
    """Wait for a data file under `prefix`, modified at or after `after`. Markers and empty objects are ignored."""

    template_fields: Sequence[str] = ("prefix", "after", *AWS_TEMPLATE_FIELDS)

    def __init__(
        self, *, prefix: str, after: datetime | str | None = None, exclude: str | Sequence[str] = (), **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.prefix, self.after, self.exclude = prefix, after, exclude

    def watch(self, context: Context) -> SensorWatch:
        from airflow_glue_etl.pipeline.sensor_watches import FilesArrived

        return FilesArrived(prefix=self.prefix, after=_moment(self.after, context), exclude=as_list(self.exclude))


class BatchLoadedSensor(WatchSensor):
    """Wait until a table's ledger has `batch`, a batch id or Glue run id; or else any batch loaded since `after`."""

    template_fields: Sequence[str] = ("batch", "after", *WAREHOUSE_TEMPLATE_FIELDS)

    def __init__(
        self,
        *,
        table: str,
        database: str,
        workgroup: str | None = None,
        cluster: str | None = None,
        db_user: str | None = None,
        secret_arn: str | None = None,
        batch: str | None = None,
        after: datetime | str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.table, self.batch, self.after = table, batch, after
        self.database, self.workgroup, self.cluster = database, workgroup, cluster
        self.db_user, self.secret_arn = db_user, secret_arn

    def watch(self, context: Context) -> SensorWatch:
        from airflow_glue_etl.pipeline.sensor_watches import BatchLoaded
        from airflow_glue_etl.redshift.warehouse import Address

        address = asdict(Address(self.database, self.workgroup, self.cluster, self.db_user, self.secret_arn))
        return BatchLoaded(address=address, table=self.table, after=_moment(self.after, context), batch=self.batch)
