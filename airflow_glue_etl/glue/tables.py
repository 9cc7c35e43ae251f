"""Catalog tables that a pipeline defines itself, with no crawler."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.glue.catalog import ensure_database
from airflow_glue_etl.glue.resources import if_exists
from airflow_glue_etl.runtime.errors import PermanentError

OWNER = "glue_etl_owner"
"""A table parameter: the staging folder of the pipeline that keeps the table in step."""

_HIVE = "org.apache.hadoop.hive"
_TEXT = ("org.apache.hadoop.mapred.TextInputFormat", f"{_HIVE}.ql.io.HiveIgnoreKeyTextOutputFormat")
_PARQUET = f"{_HIVE}.ql.io.parquet"
_FORMS = {
    "csv": (*_TEXT, f"{_HIVE}.serde2.OpenCSVSerde"),
    "json": (*_TEXT, "org.openx.data.jsonserde.JsonSerDe"),
    "parquet": (
        f"{_PARQUET}.MapredParquetInputFormat",
        f"{_PARQUET}.MapredParquetOutputFormat",
        f"{_PARQUET}.serde.ParquetHiveSerDe",
    ),
    "parquet list": (f"{_HIVE}.ql.io.SymlinkTextInputFormat", _TEXT[1], f"{_PARQUET}.serde.ParquetHiveSerDe"),
}


def storage(form: str, location: str, columns: Mapping[str, str], **serde_parameters: str) -> dict[str, Any]:
    """A StorageDescriptor."""
    reader, writer, serde = _FORMS[form]
    return {
        "Location": location,
        "Columns": [{"Name": name, "Type": kind} for name, kind in columns.items()],
        "InputFormat": reader,
        "OutputFormat": writer,
        "SerdeInfo": {"SerializationLibrary": serde, "Parameters": serde_parameters},
    }


@dataclass(frozen=True)
class CatalogTable:
    database: str
    name: str

    def __str__(self) -> str:
        return f"{self.database}.{self.name}"

    def check_owner(self, existing: Mapping[str, Any], owner: str, remedy: str = "") -> None:
        if existing and existing.get("Parameters", {}).get(OWNER) != owner:
            raise PermanentError(f"The catalog table {self} exists, and this pipeline did not make it.{remedy}")


def find_table(aws: Clients, database: str, name: str) -> Mapping[str, Any]:
    """Empty if there is none."""
    return if_exists(aws.glue.get_table, DatabaseName=database, Name=name).get("Table") or {}


def put_table(aws: Clients, database: str, definition: Mapping[str, Any], existing: Mapping[str, Any]) -> bool:
    """Create a table, or replace `existing` and keep what people wrote on it. False if someone else got in first."""
    glue = aws.glue
    comments = {item["Name"]: item.get("Comment") for item in existing.get("StorageDescriptor", {}).get("Columns", [])}
    columns = [
        {**item, "Comment": comment} if (comment := comments.get(item["Name"])) else item
        for item in definition["StorageDescriptor"]["Columns"]
    ]
    table: Any = {
        **{name: existing[name] for name in ("Description", "Owner") if existing.get(name)},
        **definition,
        "TableType": "EXTERNAL_TABLE",
        "StorageDescriptor": {**definition["StorageDescriptor"], "Columns": columns},
        "Parameters": {**existing.get("Parameters", {}), "EXTERNAL": "TRUE", **definition["Parameters"]},
    }
    try:
        if existing:
            # Glue would otherwise archive a copy of the table at each update, and limits how many it keeps.
            glue.update_table(
                DatabaseName=database, TableInput=table, VersionId=existing["VersionId"], SkipArchive=True
            )
        else:
            ensure_database(aws, database)
            glue.create_table(DatabaseName=database, TableInput=table)
    except (glue.exceptions.AlreadyExistsException, glue.exceptions.ConcurrentModificationException):
        return False
    return True
