"""The Data Catalog's tables, and how they differ from one moment to another."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.glue.resources import if_exists

CrawledTable = dict[str, Any]
"""`database`, `name`, `location`, and `columns` and `partition_keys`, which map names to Hive types."""


def ensure_database(aws: Clients, name: str) -> None:
    if not if_exists(aws.glue.get_database, Name=name):
        with suppress(aws.glue.exceptions.AlreadyExistsException):
            aws.glue.create_database(DatabaseInput={"Name": name})


def _all_tables(aws: Clients, database: str) -> Iterator[Mapping[str, Any]]:
    with suppress(aws.glue.exceptions.EntityNotFoundException):
        for page in aws.glue.get_paginator("get_tables").paginate(DatabaseName=database):
            yield from page["TableList"]


def crawled_tables(aws: Clients, crawler: Mapping[str, Any]) -> list[CrawledTable]:
    """The live tables that a crawler wrote, or that lie in one of its S3 targets."""
    targets = crawler.get("Targets", {})
    paths = tuple(target["Path"].rstrip("/") + "/" for target in targets.get("S3Targets", []))
    named = {
        (target["DatabaseName"], name) for target in targets.get("CatalogTargets", []) for name in target["Tables"]
    }
    tables = []
    for database in sorted({crawler.get("DatabaseName", ""), *(database for database, _ in named)} - {""}):
        for table in _all_tables(aws, database):
            storage, parameters = table.get("StorageDescriptor", {}), table.get("Parameters", {})
            location, writer = storage.get("Location", ""), parameters.get("UPDATED_BY_CRAWLER")
            inside = (location.rstrip("/") + "/").startswith(paths)
            ours = writer == crawler["Name"] or inside or (database, table["Name"]) in named
            if ours and "DEPRECATED_BY_CRAWLER" not in parameters:
                tables.append(
                    {
                        "database": database,
                        "name": table["Name"],
                        "location": location,
                        "columns": {column["Name"]: column.get("Type") for column in storage.get("Columns", [])},
                        "partition_keys": {key["Name"]: key.get("Type") for key in table.get("PartitionKeys", [])},
                    }
                )
    return tables


def changes(before: list[CrawledTable], after: list[CrawledTable]) -> dict[str, Any]:
    old, new = (
        {f"{t['database']}.{t['name']}": t["columns"] | t["partition_keys"] for t in side} for side in (before, after)
    )
    altered = {
        name: {
            "added": [column for column in columns if column not in old[name]],
            "removed": [column for column in old[name] if column not in columns],
            "retyped": {c: [old[name][c], kind] for c, kind in columns.items() if old[name].get(c, kind) != kind},
        }
        for name, columns in new.items()
        if old.get(name, columns) != columns
    }
    return {"created": sorted(new.keys() - old), "deleted": sorted(old.keys() - new), "altered": altered}
