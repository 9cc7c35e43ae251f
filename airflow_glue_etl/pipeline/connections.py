"""The Glue connections that a pipeline's crawler and job go through."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.runtime.errors import PermanentError


def find_connection(aws: Clients, name: str) -> Mapping[str, Any]:
    try:
        return aws.glue.get_connection(Name=name, HidePassword=True)["Connection"]
    except aws.glue.exceptions.EntityNotFoundException:
        raise PermanentError(
            f"There is no Glue connection {name} in {aws.glue.meta.region_name}. Create it, or correct the name."
        ) from None


def job_connections(pipeline: Pipeline) -> list[str]:
    """Glue puts a job in the network of its first connection, so the user's order stands."""
    jdbc = pipeline.source.jdbc
    return list(dict.fromkeys([*pipeline.aws.connections, *([jdbc.connection] if jdbc else [])]))


def network_connection(aws: Clients, pipeline: Pipeline) -> str | None:
    """A crawler's S3 target takes one connection, and only of the type NETWORK."""
    names = pipeline.aws.connections
    return next((name for name in names if find_connection(aws, name)["ConnectionType"] == "NETWORK"), None)
