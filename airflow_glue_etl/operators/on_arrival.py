"""Tells Airflow that a pipeline's files have landed: from an asset's watcher on Airflow 3, and from a task on 2.

No file is left waiting, by two rules. Messages are deleted before the news is given, so the run that follows lists
every file that they stood for. And whoever begins without knowing that the last news got through gives it again.
Amazon's SQS trigger deletes a message and then fires, with no such remedy, and fires for every ten files.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from airflow.triggers.base import TriggerEvent

from airflow_glue_etl.airflow_support import compat
from airflow_glue_etl.airflow_support.connection import AwsConnection
from airflow_glue_etl.config.values import VARIABLE, s3_folder

if TYPE_CHECKING:
    from airflow_glue_etl.aws.clients import Clients
    from airflow_glue_etl.aws.waiting import Watch
    from airflow_glue_etl.config import Pipeline
    from airflow_glue_etl.pipeline.arrival_queue import QueueSettled

T = TypeVar("T")

BLIND_SECONDS = 300
"""The time between runs while the queue cannot be watched."""
_PAUSE_CHECK_SECONDS = 30


@dataclass(frozen=True)
class ArrivalSettings:
    """What watching needs of a pipeline, as JSON values."""

    folder: str
    owner: str
    queue_url: str | None
    quiet: float
    max_wait: float
    aws_conn_id: str
    region_name: str | None

    @classmethod
    def of(cls, pipeline: Pipeline) -> ArrivalSettings:
        arrival, aws = pipeline.on_arrival, pipeline.aws
        assert arrival
        seconds = arrival.quiet.total_seconds(), arrival.max_wait.total_seconds()
        return cls(str(pipeline.source.path), pipeline.root, arrival.queue, *seconds, aws.conn_id, aws.region)

    def resolved(self) -> ArrivalSettings:
        """With its Airflow Variables filled in."""
        fill: Any = partial(VARIABLE.sub, lambda match: str(compat.Variable.get(match[1])))
        settings = replace(self, **{name: fill(value) for name, value in vars(self).items() if isinstance(value, str)})
        return replace(settings, folder=s3_folder(settings.folder))

    @property
    def connection(self) -> AwsConnection:
        return AwsConnection(self.aws_conn_id, self.region_name)

    def watch(self, aws: Clients) -> QueueSettled:
        from airflow_glue_etl.pipeline.arrival_queue import QueueSettled
        from airflow_glue_etl.pipeline.arrival_route import ensure_route

        url = self.queue_url or ensure_route(aws, self.folder, self.owner)
        return QueueSettled(url=url, quiet=self.quiet, max_wait=self.max_wait)


class FilesLandedTrigger(compat.BaseEventTrigger):
    """Fires `{"messages": …}` as it starts and after each burst of files, or else `{"error": …}`."""

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.settings = ArrivalSettings(**settings)

    def serialize(self) -> tuple[str, dict[str, Any]]:
        return f"{__name__}.{type(self).__name__}", asdict(self.settings)

    async def run(self) -> AsyncIterator[TriggerEvent]:
        owed = True
        while True:
            try:
                messages = await self._take(at_once=owed)
            except Exception as error:
                # Airflow shows a watcher's failure nowhere but in the triggerer's log, so go on loading without it.
                self.log.exception("Cannot watch for files in %s.", self.settings.folder)
                yield TriggerEvent({"error": str(error)})
                await asyncio.sleep(BLIND_SECONDS)
                owed = True
            else:
                if messages or owed:
                    yield TriggerEvent({"messages": messages})
                owed = False

    async def _take(self, at_once: bool) -> int:
        from asgiref.sync import sync_to_async

        from airflow_glue_etl.pipeline.arrival_queue import drain
        from airflow_glue_etl.triggers import shared_clients

        settings = await sync_to_async(self.settings.resolved)()

        async def call(action: Callable[[Clients], T]) -> T:
            return await asyncio.to_thread(action, await shared_clients(asdict(settings.connection)))

        watch = await call(settings.watch)
        while not (at_once or await call(watch.look)):
            await asyncio.sleep(watch.interval())
        return await call(partial(drain, url=watch.url))


class FilesLandedSensor(compat.BaseOperator):
    """Waits in the triggerer, and succeeds after a burst of files. Its errors are all retried, after a delay."""

    def __init__(self, *, pipeline: Pipeline, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.pipeline = pipeline

    def execute(self, context: Any) -> dict[str, int]:
        previous = context["ti"].get_previous_ti()
        owed = context["ti"].try_number > 1 or previous is None or previous.state != "success"
        return self._settle(owed, woken=False)

    def resume(self, context: Any, event: dict[str, Any]) -> dict[str, int]:
        if "error" in event:
            raise compat.AirflowException(event["error"])
        return self._settle(event["owed"], woken=True)

    def _settle(self, owed: bool, woken: bool) -> dict[str, int]:
        from airflow_glue_etl.aws.waiting import Pause
        from airflow_glue_etl.pipeline.arrival_queue import drain

        settings = ArrivalSettings.of(self.pipeline).resolved()
        if compat.dag_is_paused(self.pipeline.name):  # which would never hear the news
            self._wait(Pause(seconds=_PAUSE_CHECK_SECONDS), settings, owed=True)
        aws = settings.connection.clients()
        watch = settings.watch(aws)
        messages = drain(aws, watch.url) if woken or owed else 0
        if not (messages or owed):
            self._wait(watch, settings, owed=False)
        return {"messages": messages}

    def _wait(self, watch: Watch, settings: ArrivalSettings, owed: bool) -> None:
        from airflow_glue_etl.triggers import WatchTrigger

        trigger = WatchTrigger(watch.dump(), asdict(settings.connection), carried={"owed": owed})
        self.defer(trigger=trigger, method_name="resume")
