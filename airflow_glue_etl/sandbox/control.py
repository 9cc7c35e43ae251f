"""The sandbox's own operations, which the `glue-etl sandbox` commands and our `awsglue` call on the endpoint."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from botocore import xform_name

from airflow_glue_etl.sandbox.faults import Faults
from airflow_glue_etl.sandbox.glue.connections import database_of
from airflow_glue_etl.sandbox.glue.runs import SimulatedJobRun
from airflow_glue_etl.sandbox.protocol import AwsError, Json, invalid
from airflow_glue_etl.sandbox.spark.java import MISSING_JDBC_DRIVER, find_jdbc_driver

if TYPE_CHECKING:
    from airflow_glue_etl.sandbox.redshift import SimulatedWarehouse


class Control:
    """Each private method is an operation, so nothing else here has a private name."""

    def __init__(
        self, faults: Faults, warehouse: Callable[[], SimulatedWarehouse], job_run: Callable[[str], SimulatedJobRun]
    ) -> None:
        self.faults = faults
        self.warehouse = warehouse
        self.job_run = job_run

    def handle(self, _region: str, operation: str, request: Json) -> Json:
        action = getattr(self, f"_{xform_name(operation)}", None)
        if not callable(action):
            raise AwsError("UnknownOperationException", f"The sandbox has no operation {operation}")
        return {"Result": action(**request)}

    def _ping(self) -> None:
        pass

    def _add_fault(self, **fault: Any) -> None:
        self.faults.add(**fault)

    def _clear_faults(self) -> None:
        self.faults.clear()

    def _query(self, sql: str, database: str) -> Any:
        warehouse = self.warehouse()
        try:
            result = warehouse.query(sql, database=database)
        except Exception as error:
            raise AwsError("QueryFailed", str(error)) from error
        return json.loads(json.dumps(result, default=str))

    def _new_files(self, run: str, context: str, paths: list[str], **options: Any) -> list[Any]:
        return list(self.job_run(run).select_files(context, paths, **options))

    def _jdbc_url(self, run: str, connection: str | None, url: str | None) -> str:
        job_run = self.job_run(run)
        if connection and connection not in job_run.connections:
            raise invalid(f"Connection {connection} is not among the job's Connections")
        if not find_jdbc_driver():
            raise invalid(MISSING_JDBC_DRIVER)
        url = job_run.connection_url(connection) if connection else url
        return self.warehouse().jdbc_url(database_of(url or ""))

    def _key_range(self, run: str, context: str) -> Any:
        return self.job_run(run).reading.key_range(context)

    def _pass_keys(self, run: str, context: str, keys: list[str]) -> None:
        self.job_run(run).reading.pass_keys(context, keys)

    def _commit(self, run: str) -> None:
        self.job_run(run).commit()
