"""Crawls JDBC targets, which are databases of the sandbox's PostgreSQL, and DynamoDB targets."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from boto3.dynamodb.types import TypeDeserializer
from moto.core.exceptions import JsonRESTError

from airflow_glue_etl.sandbox.glue.connections import database_of
from airflow_glue_etl.sandbox.glue.crawl.reach import Reach
from airflow_glue_etl.sandbox.glue.crawl.schemas import FoundSchema, FoundTable, record_columns
from airflow_glue_etl.sandbox.glue.globs import matcher
from airflow_glue_etl.sandbox.protocol import Json, invalid

_COLUMNS = """
    SELECT table_schema, table_name, column_name, udt_name, numeric_precision, numeric_scale
    FROM information_schema.columns
    WHERE table_schema LIKE %s AND table_name LIKE %s AND table_schema NOT IN ('pg_catalog', 'information_schema')
    ORDER BY table_schema, table_name, ordinal_position
"""
_TYPES = {
    "bool": "boolean",
    "bytea": "binary",
    "date": "date",
    "float4": "float",
    "float8": "double",
    "int2": "smallint",
    "int4": "int",
    "int8": "bigint",
    "timestamp": "timestamp",
    "timestamptz": "timestamp",
}


def jdbc_tables(reach: Reach, _crawler: Json, target: Json) -> Iterator[FoundTable]:
    import psycopg

    database, schema, name = f"{target['Path']}/%/%".split("/")[:3]
    if database != database_of(reach.connections.url(target["ConnectionName"])):
        raise invalid(f"Connection {target['ConnectionName']} does not lead to the database {database}")
    with psycopg.connect(reach.dsn(database)) as connection:
        rows = connection.execute(_COLUMNS, (schema, name)).fetchall()
    tables: dict[tuple[str, str], dict[str, str]] = {}
    for schema, name, column, kind, precision, scale in rows:
        decimal = f"decimal({precision},{scale})" if precision else "decimal(38,18)"
        tables.setdefault((schema, name), {})[column.lower()] = (
            decimal if kind == "numeric" else _TYPES.get(kind, "string")
        )
    excluded = matcher(target.get("Exclusions", []))
    for (schema, name), columns in tables.items():
        if not any(map(excluded, (name, f"{schema}/{name}", f"{database}/{schema}/{name}"))):
            parameters = {"connectionName": target["ConnectionName"], "typeOfData": "table"}
            location = f"{database}.{schema}.{name}"
            yield FoundTable(location, location, FoundSchema("postgresql", columns, parameters))


def dynamodb_tables(reach: Reach, _crawler: Json, target: Json) -> Iterator[FoundTable]:
    from moto.dynamodb.models import dynamodb_backends

    try:
        table = dynamodb_backends[reach.region.account][reach.region.name].get_table(target["Path"])
    except JsonRESTError:
        raise invalid(f"DynamoDB table {target['Path']} does not exist") from None
    items = [_plain(TypeDeserializer().deserialize({"M": item.to_json()["Attributes"]})) for item in table.all_items()]
    columns = {name: "bigint" if kind == "int" else kind for name, kind in record_columns(items).items()}
    yield FoundTable(table.name, table.table_arn, FoundSchema("dynamodb", columns, {"typeOfData": "table"}))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(member) for name, member in value.items()}
    if isinstance(value, list | set):
        return [_plain(member) for member in value]
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    return value
