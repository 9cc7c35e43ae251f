"""Brings the catalog in line with what a crawl found, as far as the crawler's policies allow."""

from __future__ import annotations

import hashlib
import json
import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import unquote

from moto.glue.models import FakeTable, GlueBackend

from airflow_glue_etl.sandbox.glue.crawl.schemas import FoundSchema, FoundTable
from airflow_glue_etl.sandbox.protocol import Json, invalid


class CatalogWriter:
    def __init__(self, catalog: GlueBackend, crawler: Json, log: Callable[[str], None]) -> None:
        self._catalog = catalog
        self._crawler = crawler
        self._log = log
        self._database: str = crawler["DatabaseName"].lower()
        self._output: Json = json.loads(crawler.get("Configuration") or "{}").get("CrawlerOutput", {})
        self._updates = crawler["SchemaChangePolicy"]["UpdateBehavior"] == "UPDATE_IN_DATABASE"
        self._on_delete: str = crawler["SchemaChangePolicy"]["DeleteBehavior"]
        self._changes = Counter[tuple[str, str]]()

    def write(self, tables: list[FoundTable]) -> Counter[tuple[str, str]]:
        """Gives the counts of what changed, keyed like `("TABLE", "ADD")`."""
        threshold = self._output.get("Tables", {}).get("TableThreshold")
        if threshold and len(tables) > threshold:
            raise invalid(f"The crawler detected {len(tables)} tables, more than the table threshold of {threshold}")
        if self._database not in self._catalog.databases:
            self._catalog.create_database(self._database, {"Name": self._database})
        stored = {_location(table.as_dict()): table for table in self._catalog.get_tables(self._database, None)}
        if self._crawler["RecrawlPolicy"].get("RecrawlBehavior") == "CRAWL_NEW_FOLDERS_ONLY":
            tables = [table for table in tables if not self._add_new_folders(table, stored)]
        for table in tables:
            existing = stored.pop(table.location.removesuffix("/"), None)
            self._write_partitions(self._update(existing, table) if existing else self._create(table), table)
        for gone in stored.values():
            if gone.as_dict().get("Parameters", {}).get("UPDATED_BY_CRAWLER") == self._crawler["Name"]:
                self._retire(gone)
        return self._changes

    def _create(self, table: FoundTable) -> FakeTable:
        name = re.sub(r"[^a-z0-9_]", "_", (self._crawler.get("TablePrefix", "") + table.name).lower())[:128]
        if name in self._catalog.get_database(self._database).tables:
            name = f"{name[:95]}_{hashlib.sha256(table.location.encode()).hexdigest()[:32]}"
        self._changes["TABLE", "ADD"] += 1
        self._log(f"INFO : Created table {name} in database {self._database}")
        return self._catalog.create_table(self._database, name, self._table_input(name, table))

    def _update(self, existing: FakeTable, table: FoundTable) -> FakeTable:
        old = existing.as_dict()
        merges = self._output.get("Tables", {}).get("AddOrUpdateBehavior") == "MergeNewColumns"
        if merges:
            table = replace(
                table, schema=replace(table.schema, columns=_columns(old) | table.schema.columns | _columns(old))
            )
        new = self._table_input(existing.name, table)
        if (self._updates or merges) and any(old.get(member) != value for member, value in new.items()):
            existing.update(new)
            self._changes["TABLE", "UPDATE"] += 1
        elif _columns(old) != table.schema.columns:
            self._log(f"INFO : The schema of table {existing.name} has changed; the table is left as it is")
        return existing

    def _write_partitions(self, stored: FakeTable, table: FoundTable) -> None:
        inherits = self._output.get("Partitions", {}).get("AddOrUpdateBehavior") == "InheritFromTable"
        old = {tuple(partition.values): partition.partition_input for partition in stored.partitions.values()}
        for values, partition in table.partitions.items():
            new = _partition_input(values, partition)
            if inherits:
                new["StorageDescriptor"] = stored.as_dict()["StorageDescriptor"] | {"Location": partition.location}
            if values not in old:
                stored.create_partition(new)
                self._changes["PARTITION", "ADD"] += 1
            elif (self._updates or inherits) and old[values] != new:
                stored.update_partition(new["Values"], new)
                self._changes["PARTITION", "UPDATE"] += 1
        if self._on_delete == "DELETE_FROM_DATABASE":
            for values in old.keys() - table.partitions.keys():
                del stored.partitions[str(list(values))]
                self._changes["PARTITION", "DELETE"] += 1

    def _add_new_folders(self, found: FoundTable, stored: dict[str, FakeTable]) -> bool:
        """If a table already covers what was found, add the folders that fit its schema, and only log the others."""
        location = next((known for known in stored if f"{found.location}/".startswith(f"{known}/")), None)
        if location is None:
            return False
        table = stored[location]
        described = table.as_dict()
        columns = FoundSchema("", _columns(described))
        for folder in found.partitions.values() or [found]:
            values = tuple(
                unquote(part.split("=", 1)[-1]) for part in folder.location[len(location) :].split("/")[1:-1]
            )
            if not values or len(values) != len(described["PartitionKeys"]) or str(list(values)) in table.partitions:
                continue
            if columns.is_similar(FoundSchema("", folder.schema.columns)):
                table.create_partition(_partition_input(values, folder))
                self._changes["PARTITION", "ADD"] += 1
            else:
                self._log(f"INFO : The schema of {folder.location} does not match table {table.name}; it is left out")
        return True

    def _retire(self, table: FakeTable) -> None:
        described = table.as_dict()
        if self._on_delete == "DELETE_FROM_DATABASE":
            self._catalog.delete_table(self._database, table.name)
            self._changes["TABLE", "DELETE"] += 1
        elif self._on_delete == "DEPRECATE_IN_DATABASE" and "DEPRECATED_BY_CRAWLER" not in described["Parameters"]:
            mark = {"DEPRECATED_BY_CRAWLER": str(int(time.time() * 1000))}
            table.update(table.get_version(described["VersionId"]) | {"Parameters": described["Parameters"] | mark})
            self._changes["TABLE", "UPDATE"] += 1

    def _table_input(self, name: str, table: FoundTable) -> Json:
        descriptor = _descriptor(table)
        return {
            "Name": name,
            "Owner": "owner",
            "TableType": "EXTERNAL_TABLE",
            "StorageDescriptor": descriptor,
            "PartitionKeys": [{"Name": key, "Type": "string"} for key in table.partition_keys],
            "Parameters": descriptor["Parameters"] | {"UPDATED_BY_CRAWLER": self._crawler["Name"]},
        }


def _descriptor(table: FoundTable) -> Json:
    schema = table.schema
    return {
        "Columns": [{"Name": name, "Type": kind} for name, kind in schema.columns.items()],
        "Location": table.location,
        "Compressed": schema.compression != "none",
        "SerdeInfo": schema.serde,
        "Parameters": {"classification": schema.classification, "compressionType": schema.compression}
        | schema.parameters,
    }


def _partition_input(values: tuple[str, ...], partition: FoundTable) -> Json:
    return {"Values": list(values), "StorageDescriptor": _descriptor(partition)}


def _location(table: Json) -> str:
    return str(table.get("StorageDescriptor", {}).get("Location", "")).removesuffix("/")


def _columns(table: Json) -> dict[str, str]:
    return {column["Name"]: column["Type"] for column in table["StorageDescriptor"].get("Columns", [])}
