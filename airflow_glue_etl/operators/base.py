"""Drives a piece of work from a task, blocking or deferred."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from hashlib import sha256
from inspect import signature
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import uuid4

from airflow_glue_etl.airflow_support import compat
from airflow_glue_etl.airflow_support.connection import AwsConnection
from airflow_glue_etl.airflow_support.links import ConsoleLink
from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError

if TYPE_CHECKING:
    from airflow_glue_etl.airflow_support.compat import Context
    from airflow_glue_etl.aws.clients import Clients
    from airflow_glue_etl.aws.waiting import Attempt, Result, Watch, Work

T = TypeVar("T")

AWS_TEMPLATE_FIELDS = ("aws_conn_id", "region_name", "verify")
WAREHOUSE_TEMPLATE_FIELDS = ("table", "database", "workgroup", "cluster", "db_user", "secret_arn", *AWS_TEMPLATE_FIELDS)
DEFAULT_DEFERRABLE = compat.conf.getboolean("operators", "default_deferrable", fallback=False)


@contextmanager
def airflow_errors() -> Iterator[None]:
    """A permanent error fails the task at once, whatever retries it has left."""
    from airflow_glue_etl.aws.failures import is_permanent

    try:
        yield
    except Exception as error:
        if is_permanent(error):
            raise compat.AirflowFailException(str(error)) from error
        if isinstance(error, GlueEtlError):
            raise compat.AirflowException(str(error)) from error
        raise


def watch_from(event: dict[str, Any]) -> Watch:
    from airflow_glue_etl.aws.waiting import Watch

    if "error" in event:
        raise (PermanentError if event["permanent"] else GlueEtlError)(event["error"])
    return Watch.load(event["watch"])


def as_list(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def is_true(value: object) -> bool:
    """A template renders False as text, and any text is true to Python."""
    return str(value).lower() in ("true", "yes", "1")


def settings(kind: Callable[..., T], given: dict[str, Any], name: str) -> T:
    """A dataclass from an operator's dict argument."""
    parameters = signature(kind)
    try:
        parameters.bind(**given)
    except TypeError as error:
        raise PermanentError(f"{name}: {error}. It takes {', '.join(parameters.parameters)}.") from None
    return kind(**given)


class AwsOperator(compat.BaseOperator):
    """The arguments that the operators and the sensors share.

    :param aws_conn_id: The Airflow connection to AWS. None uses boto3's own credentials.
    :param region_name: By default, the connection's region.
    :param verify: Whether to verify TLS certificates, or the path of a CA bundle.
    :param botocore_config: Arguments for `botocore.config.Config`.
    :param deferrable: Whether to wait in the triggerer, freeing the worker.
    """

    def __init__(
        self,
        *,
        aws_conn_id: str | None = "aws_default",
        region_name: str | None = None,
        verify: bool | str | None = None,
        botocore_config: dict[str, Any] | None = None,
        deferrable: bool = DEFAULT_DEFERRABLE,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.aws_conn_id = aws_conn_id
        self.region_name = region_name
        self.verify = verify
        self.botocore_config = botocore_config
        self.deferrable = deferrable

    def connection(self) -> AwsConnection:
        return AwsConnection(self.aws_conn_id, self.region_name, self.verify, self.botocore_config)


class AwsWorkOperator(AwsOperator):
    _waiting: tuple[Watch, Clients] | None = None
    _killed = False

    def work(self, context: Context, aws: Clients, attempt: Attempt) -> Work:
        raise NotImplementedError

    def execute(self, context: Context) -> Result:
        self._killed = False
        with airflow_errors():
            return self._drive(context, self._attempt(context), {"began": time.time()}, None)

    def resume(self, context: Context, event: dict[str, Any]) -> Result:
        from airflow_glue_etl.aws.waiting import Attempt

        with airflow_errors():
            return self._drive(context, Attempt(**event["attempt"]), event["memo"], watch_from(event))

    def on_kill(self) -> None:
        self._killed = True
        if self._waiting:
            watch, aws = self._waiting
            watch.stop(aws)

    def _drive(self, context: Context, attempt: Attempt, memo: dict[str, Any], finished: Watch | None) -> Result:
        from airflow_glue_etl.aws.waiting import block, drive

        connection = self.connection()
        work = self.work(context, connection.clients(), attempt)
        work.memo = memo

        def wait(watch: Watch, aws: Clients) -> None:
            self._waiting = watch, aws
            if url := watch.console_url(aws):
                self.log.info("In the console: %s", url)
                context["ti"].xcom_push(ConsoleLink.key, url)
            if self._killed:  # while the work was being started
                watch.stop(aws)
            elif self.deferrable:
                self._defer(watch, connection, attempt, memo)
            else:
                block(watch, aws)
            self._waiting = None
            if self._killed:  # Airflow 3 calls on_kill and lets the task run on
                raise GlueEtlError("The task was told to end, so its work was stopped.")

        result = {**drive(work, finished, wait), "seconds": round(time.time() - memo["began"], 2)}
        self.log.info("Done in %.1f s.", result["seconds"])
        self.report(context, result)
        return result

    def report(self, context: Context, result: Result) -> None:
        """Tell Airflow more about a success than the return value does."""

    def _defer(self, watch: Watch, connection: AwsConnection, attempt: Attempt, memo: dict[str, Any]) -> None:
        from airflow_glue_etl.triggers import WatchTrigger

        # Just ahead of Airflow's own timeout, which would drop the trigger and leave the work running.
        deadline = memo["began"] + self.execution_timeout.total_seconds() - 1 if self.execution_timeout else None
        trigger = WatchTrigger(watch.dump(), asdict(connection), deadline, {"attempt": asdict(attempt), "memo": memo})
        self.defer(trigger=trigger, method_name="resume")

    def _attempt(self, context: Context) -> Attempt:
        """XCom is wiped before each try, so this rests on what Airflow keeps: a clear raises its `max_tries`."""
        from airflow_glue_etl.aws.waiting import Attempt

        instance: Any = context["ti"]
        started = context["dag_run"].start_date
        since = started.timestamp() if started else 0.0
        return Attempt(
            task=_digest(instance.dag_id, instance.run_id, instance.task_id, instance.map_index)[:16],
            round=_digest(instance.max_tries, since)[:8],
            nonce=uuid4().hex[:12],
            first=instance.try_number <= instance.max_tries - (self.retries or 0) + 1,
            since=since,
        )


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()
