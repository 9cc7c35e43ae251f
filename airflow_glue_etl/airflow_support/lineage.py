"""OpenLineage datasets, named as the Amazon provider names them so that the graphs join up."""

from typing import Any

from airflow.providers.common.compat.openlineage.facet import Dataset

from airflow_glue_etl.airflow_support.connection import AwsConnection
from airflow_glue_etl.redshift.load import Destination
from airflow_glue_etl.runtime.s3 import split_url

REDSHIFT_PORT = 5439


def lineage(source: str | None, target: Destination | str, connection: AwsConnection) -> Any:
    from airflow.providers.openlineage.extractors import OperatorLineage  # installed wherever this is called

    output = _folder(target) if isinstance(target, str) else _table(target, connection)
    return OperatorLineage(inputs=[_folder(source)] if source else [], outputs=[output])


def _folder(url: str) -> Any:
    bucket, key = split_url(url)
    return Dataset(namespace=f"s3://{bucket}", name=key.rstrip("/") or "/")


def _table(target: Destination, connection: AwsConnection) -> Any:
    address, region = target.address, connection.clients().redshift.meta.region_name
    namespace = f"redshift://{address.workgroup or address.cluster}.{region}:{REDSHIFT_PORT}"
    return Dataset(namespace=namespace, name=f"{address.database}.{target.target.table}")
