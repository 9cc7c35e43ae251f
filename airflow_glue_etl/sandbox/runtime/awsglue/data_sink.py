"""Writes a DynamicFrame to S3, to Redshift or through JDBC. Glue only ever appends."""

from __future__ import annotations

from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import boto3
from pyspark.sql import DataFrame

from ._databases import JDBC_TYPES, jdbc_table
from ._redshift import write_redshift
from ._support import Partial, Unsupported, check_options, is_true
from .dynamicframe import DynamicFrame
from .job import ask_run

Options = dict[str, Any]

_S3_OPTIONS = ("path", "partitionKeys", "compression", "enableUpdateCatalog", "updateBehavior")
_PARQUET_OPTIONS = ("compression", "useGlueParquetWriter", "blockSize", "pageSize")
_FORMAT_OPTIONS = {
    "csv": ("separator", "quoteChar", "writeHeader", "withHeader"),
    "json": (),
    "orc": ("compression",),
    "parquet": _PARQUET_OPTIONS,
    "glueparquet": _PARQUET_OPTIONS,
}


class DataSink(Partial):
    def __init__(self, connection_type: str, options: Options) -> None:
        if connection_type not in ("s3", "redshift", *JDBC_TYPES):
            raise Unsupported(f"writing to the connection type {connection_type}")
        self._connection_type = connection_type
        self._options = options
        self._format = ""
        self._format_options: Options = {}
        self._table: tuple[str, str] | None = None

    def setFormat(self, format: str, **options: Any) -> None:
        if format not in _FORMAT_OPTIONS:
            raise Unsupported(f"writing the format {format}")
        check_options(f"the format {format}", options, _FORMAT_OPTIONS[format])
        self._format, self._format_options = format.removeprefix("glue"), options

    def setCatalogInfo(self, catalogDatabase: str, catalogTableName: str, catalogId: str = "") -> None:
        self._table = (catalogDatabase, catalogTableName)

    def writeFrame(self, dynamic_frame: DynamicFrame, info: str = "") -> DynamicFrame:
        frame = dynamic_frame.toDF()
        if self._connection_type == "redshift":
            write_redshift(frame, self._options)
        elif frame.columns and self._connection_type == "s3":
            self._write_files(frame)
        elif frame.columns:
            frame.write.format("jdbc").options(**jdbc_table(self._options)).mode("append").save()
        return dynamic_frame

    write = writeFrame

    def _write_files(self, frame: DataFrame) -> None:
        check_options("an S3 target", self._options, _S3_OPTIONS)
        if not self._format:
            raise ValueError("An S3 target needs a format")
        given, keys = self._options | self._format_options, self._options.get("partitionKeys", [])
        settings: Options = {"mapreduce.fileoutputcommitter.marksuccessfuljobs": False}
        if "compression" in given:
            settings["compression"] = given["compression"]
        if self._format == "csv":
            quote = str(given.get("quoteChar", '"')).replace("-1", "")
            settings |= {"sep": given.get("separator", ","), "quote": quote, "escape": quote, "emptyValue": ""}
            settings |= {"ignoreLeadingWhiteSpace": False, "ignoreTrailingWhiteSpace": False}
            settings["header"] = is_true(given.get("writeHeader", True))
        frame.write.save(given["path"], self._format, "append", keys or None, **settings)
        if self._table and is_true(given.get("enableUpdateCatalog")):
            self._update_catalog(frame, keys, settings, *self._table)

    def _update_catalog(self, frame: DataFrame, keys: list[str], settings: Options, database: str, name: str) -> None:
        glue: Any = boto3.client("glue")
        path = f"{self._options['path'].rstrip('/')}/"
        columns = [{"Name": column.lower(), "Type": kind} for column, kind in frame.dtypes if column not in keys]
        parameters = {"classification": self._format}
        if self._format == "csv":
            parameters |= {"delimiter": settings["sep"], "skip.header.line.count": str(int(settings["header"]))}
        table = {
            "Name": name,
            "TableType": "EXTERNAL_TABLE",
            "StorageDescriptor": {"Columns": columns, "Location": path},
            "PartitionKeys": [{"Name": key, "Type": dict(frame.dtypes)[key]} for key in keys],
            "Parameters": parameters,
        }
        try:
            glue.create_table(DatabaseName=database, TableInput=table)
        except glue.exceptions.AlreadyExistsException:
            if self._options.get("updateBehavior", "UPDATE_IN_DATABASE") == "UPDATE_IN_DATABASE":
                glue.update_table(DatabaseName=database, TableInput=table)
        files = ask_run("NewFiles", context="", paths=[path]) if keys else []
        for folder in sorted({url[: url.rindex("/") + 1] for url, *_ in files}):
            values = [unquote(part.partition("=")[2]) for part in folder.split("/")[-1 - len(keys) : -1]]
            partition = {"Values": values, "StorageDescriptor": {"Columns": columns, "Location": folder}}
            with suppress(glue.exceptions.AlreadyExistsException):
                glue.create_partition(DatabaseName=database, TableName=name, PartitionInput=partition)
