"""The sandbox as one object: its services, their endpoint, and the handles that tests need."""

from __future__ import annotations

import itertools
import shutil
import socket
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import boto3
import botocore.session
from botocore.config import Config
from moto.core.base_backend import BackendDict
from moto.core.models import DEFAULT_ACCOUNT_ID
from werkzeug.serving import make_server

from airflow_glue_etl.runtime.errors import GlueEtlError
from airflow_glue_etl.sandbox.control import Control
from airflow_glue_etl.sandbox.environment import aws_variables
from airflow_glue_etl.sandbox.events import extend_rule
from airflow_glue_etl.sandbox.faults import Faults
from airflow_glue_etl.sandbox.gateway import REGION, Call, Gateway, Handler
from airflow_glue_etl.sandbox.glue.region import Region
from airflow_glue_etl.sandbox.glue.runs import Runners, SimulatedJobRun
from airflow_glue_etl.sandbox.glue.service import Glue
from airflow_glue_etl.sandbox.keep_alive import RequestHandler
from airflow_glue_etl.sandbox.spark.scripts import ScriptRunner
from airflow_glue_etl.sandbox.storage import SimulatedS3
from airflow_glue_etl.sandbox.timings import Timings

if TYPE_CHECKING:
    from airflow_glue_etl.sandbox.redshift import SimulatedWarehouse

__all__ = ["Sandbox", "Timings"]

# moto keeps its state per account for the whole process, so sandboxes that are up together each get an account.
_accounts: set[str] = set()
_process_lock = threading.Lock()


class Sandbox:
    """AWS in threads of this process. Spark and PostgreSQL start when they are first needed.

    `job_runner`, when set, is called with each job run in place of the job's script.
    """

    def __init__(
        self,
        *,
        host: str = "127.0.0.1",
        port: int = 0,
        timings: Timings | None = None,
        job_runner: Callable[[SimulatedJobRun], object] | None = None,
        call_limit: int | None = None,
    ) -> None:
        self._timings = timings or Timings()
        self.job_runner = job_runner
        self.faults = Faults()
        self._address = (host, port)
        self._call_limit = call_limit
        self._cleanup = ExitStack()
        self._regions: dict[str, Glue] = {}
        self._warehouse: SimulatedWarehouse | None = None
        self._warehouse_lock = threading.Lock()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> Self:
        with ExitStack() as cleanup:
            self.directory = Path(tempfile.mkdtemp(prefix="glue-etl-")).resolve()
            cleanup.callback(shutil.rmtree, self.directory, ignore_errors=True)
            self.account = _claim_account()
            cleanup.callback(_release_account, self.account)
            self.storage = SimulatedS3(self.account, self.directory / "s3")
            cleanup.callback(self.storage.close)
            cleanup.callback(self._stop_warehouse)
            self._serve(cleanup)
            self.scripts = ScriptRunner(self.directory, self.storage, self.endpoint)
            cleanup.callback(self.scripts.close)
            cleanup.callback(self._stop_glue)
            self._cleanup = cleanup.pop_all()
        return self

    def stop(self) -> None:
        self._cleanup.close()

    @property
    def timings(self) -> Timings:
        return self._timings

    @timings.setter
    def timings(self, timings: Timings) -> None:
        vars(self._timings).update(vars(timings))  # in place, since the services hold it

    @property
    def calls(self) -> list[Call]:
        """Every `(service, operation)` received, oldest first. Clear it to count afresh."""
        return self._gateway.calls

    @property
    def warehouse(self) -> SimulatedWarehouse:
        from airflow_glue_etl.sandbox.redshift import SimulatedWarehouse

        with self._warehouse_lock:
            if self._warehouse is None:
                s3 = self.client("s3", aws_access_key_id="sandbox-warehouse")
                warehouse = SimulatedWarehouse(self.directory / "redshift", s3)
                warehouse.start()
                self._warehouse = warehouse
            return self._warehouse

    def client(self, service: str, **options: Any) -> Any:
        """A boto3 client. `options` are those of `boto3.client`, such as `region_name` and `config`."""
        defaults = {"region_name": REGION, "aws_access_key_id": "sandbox", "aws_secret_access_key": "sandbox"}
        config = Config(proxies={}).merge(options.pop("config", Config()))
        with _process_lock:
            return _session().client(service, endpoint_url=self.endpoint, config=config, **defaults | options)

    def environment(self) -> dict[str, str]:
        """The variables that point boto3 and the AWS CLI here."""
        return aws_variables(self.endpoint, REGION)

    def upload(self, folder: Path) -> None:
        """Copy `folder/<bucket>/<key>` to S3. Names that start with a dot, such as `.gitkeep`, are left out."""
        s3 = self.client("s3")
        for bucket in sorted(path for path in folder.iterdir() if path.is_dir() and not path.name.startswith(".")):
            s3.create_bucket(Bucket=bucket.name)
            for path in sorted(bucket.rglob("*")):
                key = path.relative_to(bucket)
                if path.is_file() and not any(part.startswith(".") for part in key.parts):
                    s3.put_object(Bucket=bucket.name, Key=key.as_posix(), Body=path.read_bytes())

    def backdate(self, bucket: str, key: str, seconds: float) -> None:
        """Make an object older, as if its upload had taken that long."""
        self.storage.backdate(bucket, key, seconds)

    def job_run(self, run_id: str) -> SimulatedJobRun:
        """The run with this id, for instance to `force` its state."""
        for glue in list(self._regions.values()):
            if run_id in glue.jobs.runs:
                return glue.jobs.runs[run_id]
        raise KeyError(run_id)

    def fire_schedules(self, at: datetime) -> None:
        """Fire the scheduled Glue triggers that are due in this minute (UTC), without waiting for it."""
        for glue in list(self._regions.values()):
            glue.triggers.fire_schedules(at)

    def glue(self, region: str = REGION) -> Glue:
        with _process_lock:
            if region not in self._regions:
                runners = Runners(lambda run: self.scripts.run(run), lambda: self.job_runner)
                shared = Region(region, self.storage, self.timings)
                self._regions[region] = Glue(shared, runners, lambda database: self.warehouse.dsn(database))
            return self._regions[region]

    def _serve(self, cleanup: ExitStack) -> None:
        handlers: dict[str, Handler] = {
            "glue": lambda region, operation, request: self.glue(region).handle(operation, request),
            "redshift-data": lambda _, operation, request: self.warehouse.handle(operation, request),
            "events": partial(extend_rule, self.account, self.glue),
            "sandbox": Control(self.faults, lambda: self.warehouse, self.job_run).handle,
        }
        self._gateway = Gateway(self.account, self.storage, self.faults, handlers)
        self._gateway.call_limit = self._call_limit
        host, port = self._address
        try:
            listener = socket.create_server((host, port), backlog=1024)
        except OSError as error:
            raise GlueEtlError(f"The sandbox cannot listen on {host}:{port}: {error}. Choose another port.") from None
        with listener:
            port = listener.getsockname()[1]
            server = make_server(host, port, self._gateway, True, request_handler=RequestHandler, fd=listener.fileno())
        self.endpoint = f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), name="sandbox", daemon=True).start()
        cleanup.callback(server.shutdown)
        cleanup.callback(self._gateway.closed.set)

    def _stop_glue(self) -> None:
        for glue in list(self._regions.values()):
            glue.close()
        self._regions.clear()

    def _stop_warehouse(self) -> None:
        with self._warehouse_lock:
            if self._warehouse:
                self._warehouse.stop()
                self._warehouse = None


@cache
def _session() -> Any:
    """One for all clients, as reading a service's model is slow. It ignores the user's profile."""
    return boto3.Session(botocore_session=botocore.session.Session({"profile": (None, None, None, None)}))


def _claim_account() -> str:
    with _process_lock:
        account = next(str(n) for n in itertools.count(int(DEFAULT_ACCOUNT_ID)) if str(n) not in _accounts)
        _accounts.add(account)
        return account


def _release_account(account: str) -> None:
    with _process_lock:
        for backends in BackendDict._instances:  # type: ignore[misc]
            backends.pop(account, None)
        _accounts.remove(account)
