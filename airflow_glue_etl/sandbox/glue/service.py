"""Glue in one region. Each operation is the method of that name on one of its parts."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

from botocore import xform_name
from moto.core.utils import get_service_model
from moto.glue.models import GlueBackend, glue_backends

from airflow_glue_etl.sandbox.glue.classifiers import Classifiers
from airflow_glue_etl.sandbox.glue.connections import Connections
from airflow_glue_etl.sandbox.glue.crawl.reach import Reach
from airflow_glue_etl.sandbox.glue.crawlers import Crawlers
from airflow_glue_etl.sandbox.glue.jobs import Jobs
from airflow_glue_etl.sandbox.glue.region import Region
from airflow_glue_etl.sandbox.glue.runs import RunContext, Runners
from airflow_glue_etl.sandbox.glue.tags import Tagged, Tags
from airflow_glue_etl.sandbox.glue.triggers import Triggers
from airflow_glue_etl.sandbox.glue.workflows import Workflows
from airflow_glue_etl.sandbox.protocol import AwsError, Json, check_limits


class Glue:
    def __init__(self, region: Region, runners: Runners, dsn: Callable[[str], str]) -> None:
        """`dsn` gives the address of a database of the sandbox's PostgreSQL."""
        self._region = region
        self.catalog: GlueBackend = glue_backends[region.account][region.name]
        self.classifiers = Classifiers()
        self.connections = Connections()
        self.jobs = Jobs(RunContext(region, self.connections, runners))
        self.crawlers = Crawlers(Reach(region, self.classifiers, self.connections, dsn), self.catalog)
        self.workflows = Workflows(self.jobs, self.crawlers, lambda name: self.triggers.of(name))
        self.triggers: Triggers = Triggers(region, self.workflows)
        tagged: dict[str, Mapping[str, Tagged]] = {
            "job": self.jobs.jobs,
            "crawler": self.crawlers.crawlers,
            "connection": self.connections.connections,
            "trigger": self.triggers.triggers,
            "workflow": self.workflows.workflows,
        }
        self._parts = (
            self.jobs,
            self.crawlers,
            self.classifiers,
            self.connections,
            self.triggers,
            self.workflows,
            Tags(region.name, tagged),
        )

    def handle(self, operation: str, request: Json) -> Json | None:
        model: Any = get_service_model("glue")
        if operation not in model.operation_names:
            return None
        if shape := model.operation_model(operation).input_shape:
            check_limits(shape, request, operation)
        if operation == "UpdateTable" and "VersionId" in request:
            self._require_version(request)
        for part in self._parts:
            if action := getattr(part, xform_name(operation), None):
                with self._region.lock:
                    return deepcopy(action(request)) or {}
        return None

    def _require_version(self, request: Json) -> None:
        """moto would overwrite a table that has changed since the caller read it."""
        database = self.catalog.databases.get(request["DatabaseName"])
        table = database.tables.get(request["TableInput"]["Name"]) if database else None
        if table and table.as_dict()["VersionId"] != request["VersionId"]:
            raise AwsError("ConcurrentModificationException", "Update table failed due to concurrent modifications.")

    def close(self) -> None:
        with self._region.lock:
            self._region.closed.set()
            for run in self.jobs.runs.values():
                run.stop()
            for crawler in self.crawlers.crawlers.values():
                crawler.cancelled.set()
        self._region.join()
