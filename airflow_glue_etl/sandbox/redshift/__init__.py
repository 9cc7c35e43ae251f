"""The sandbox's Redshift: the Data API on a private PostgreSQL cluster. See docs/sandbox-redshift.md."""

import threading
from collections import deque
from pathlib import Path
from typing import Any
from urllib.parse import quote

from airflow_glue_etl.sandbox.protocol import Json

from .cluster import USER, Cluster
from .data_api import DataApi
from .session import SERIALIZATION_FAILURE, Sessions
from .tokens import SqlError, restore_names

__all__ = ["SimulatedWarehouse", "SqlError"]


class SimulatedWarehouse:
    """One warehouse behind every workgroup and cluster name."""

    def __init__(self, directory: Path, s3_client: Any) -> None:
        #: The latest SQL that the Data API started to run, oldest first.
        self.statements: deque[str] = deque(maxlen=5000)
        self._cluster = Cluster(directory)
        self._sessions = Sessions(self._cluster, s3_client)
        self._api = DataApi(self._sessions, self._before_each)
        self._failures: list[tuple[str, str]] = []
        self._lock = threading.Lock()

    def start(self) -> None:
        self._cluster.start()

    def stop(self) -> None:
        self._cluster.stop()
        self._api.close()
        self._sessions.close()

    def handle(self, operation: str, request: Json) -> Json:
        """Answer one Data API request, or raise AwsError."""
        return self._api.handle(operation, request)

    def query(self, sql: str, database: str = "dev") -> tuple[list[str], list[tuple[Any, ...]]]:
        """Run Redshift SQL in a new session, and return the last statement's column names and rows.

        Raises SqlError. The hooks for tests do not apply.
        """
        session = self._sessions.open(database, serverless=True)
        try:
            cursor = None
            for plan in session.plans(sql):
                cursor = session.run(plan, next(self._sessions.query_ids)).cursor
            if cursor is None:
                return [], []
            return [restore_names(column.name) for column in cursor.description or []], cursor.fetchall()
        finally:
            self._sessions.release(session)

    def dsn(self, database: str = "dev") -> str:
        """For psycopg. A direct connection speaks PostgreSQL's SQL, not Redshift's."""
        return self._cluster.dsn(database)

    def jdbc_url(self, database: str = "dev") -> str:
        self._cluster.dsn(database)
        address = f"127.0.0.1:{self._cluster.port}/{quote(database, safe='')}"
        return f"jdbc:postgresql://{address}?user={USER}&password={self._cluster.password}"

    @property
    def latency(self) -> float:
        """Seconds for which each newly submitted statement or batch stays STARTED before it runs."""
        return self._api.latency

    @latency.setter
    def latency(self, seconds: float) -> None:
        self._api.latency = seconds

    def fail_next(self, match: str, error: str | int, times: int = 1) -> None:
        """Fail the next Data API statements that contain `match`, in any case. The error 1023 gets its full text."""
        message = SERIALIZATION_FAILURE if str(error) == "1023" else str(error).removeprefix("ERROR: ")
        with self._lock:
            self._failures += [(match.lower(), message)] * times

    def _before_each(self, sql: str) -> None:
        with self._lock:
            self.statements.append(sql)
            for failure in self._failures:
                if failure[0] in sql.lower():
                    self._failures.remove(failure)
                    raise SqlError(failure[1])
