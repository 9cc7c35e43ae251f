"""Looks at a watch from the triggerer until the wait is over. Whatever follows is done by a worker."""

import asyncio
import contextvars
import json
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from airflow.triggers.base import BaseTrigger, TriggerEvent
from asgiref.sync import sync_to_async

from airflow_glue_etl.airflow_support import compat
from airflow_glue_etl.airflow_support.connection import AwsConnection
from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.failures import RetryBudget, is_permanent
from airflow_glue_etl.aws.waiting import Watch

T = TypeVar("T")

CLIENT_LIFE_SECONDS = 300
"""Clients are costly, so waits share them; but a changed connection should not go unnoticed for long."""

# Threads of our own: a throttled call sleeps in its thread, and must not starve other providers' triggers.
# Few, since each one contends with the event loop for the interpreter.
_threads = ThreadPoolExecutor(max_workers=4, thread_name_prefix="glue-etl")
_shared: dict[str, tuple[float, Clients]] = {}


async def shared_clients(connection: dict[str, Any]) -> Clients:
    key = json.dumps(connection, sort_keys=True)

    def expired() -> bool:
        return time.time() >= _shared.get(key, (0, None))[0]

    def renew() -> None:
        if expired():  # many waits may have asked at once
            _shared[key] = time.time() + CLIENT_LIFE_SECONDS, AwsConnection(**connection).clients()

    if expired():
        # On Airflow 3 a connection can be read only from a thread that asgiref ties to the triggerer's loop.
        await sync_to_async(renew)()
    return _shared[key][1]


class WatchTrigger(BaseTrigger):
    """Fires `{"watch": …}` when the wait is over, or `{"error": …, "permanent": …}`.

    What the task needs in order to go on is `carried` into the event, since `airflow dags test` on Airflow 2 and 3.0
    drops the `kwargs` of a deferral.
    """

    def __init__(
        self,
        watch: dict[str, Any],
        connection: dict[str, Any],
        deadline: float | None = None,
        carried: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.watch, self.connection, self.deadline, self.carried = watch, connection, deadline, carried or {}

    def serialize(self) -> tuple[str, dict[str, Any]]:
        arguments = {name: getattr(self, name) for name in ("watch", "connection", "deadline", "carried")}
        return f"{__name__}.{type(self).__name__}", arguments

    async def run(self) -> AsyncIterator[TriggerEvent]:
        try:
            event = await self._wait()
        except asyncio.CancelledError:
            if self._overdue():
                await self._stop()
            elif not compat.TRIGGERS_HAVE_ON_KILL:
                await self.on_kill()
            raise
        except Exception as error:
            event = {"error": str(error), "permanent": is_permanent(error)}
        yield TriggerEvent(self.carried | event)

    async def on_kill(self) -> None:
        """If the task still waits, no user stepped in: this triggerer is stopping, or another has taken over."""
        if not (self.task_instance and await compat.task_is_deferred(self.task_instance)):
            await self._stop()

    async def _stop(self) -> None:
        await self._call(Watch.load(self.watch).stop)

    async def _wait(self) -> dict[str, Any]:
        watch, budget = Watch.load(self.watch), RetryBudget()
        while True:
            try:
                if await self._call(watch.look):
                    return {"watch": watch.dump()}
                seconds, budget = watch.interval(), RetryBudget()
            except Exception as error:
                seconds = budget.after(error)
            if self._overdue():
                await self._stop()
                return {
                    "error": "The task ran past its execution_timeout, so its work was stopped.",
                    "permanent": False,
                }
            await asyncio.sleep(min(seconds, self.deadline - time.time()) if self.deadline else seconds)

    def _overdue(self) -> bool:
        return self.deadline is not None and time.time() >= self.deadline

    async def _call(self, action: Callable[[Clients], T]) -> T:
        aws = await shared_clients(self.connection)
        in_context = contextvars.copy_context().run  # which routes log lines to the task's log
        return await asyncio.get_running_loop().run_in_executor(_threads, in_context, action, aws)
