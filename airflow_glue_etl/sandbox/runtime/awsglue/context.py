"""GlueContext: the way in to sources and sinks."""

from __future__ import annotations

import sys
from functools import partial
from typing import Any

import boto3
from pyspark.context import SparkContext
from pyspark.sql import DataFrame, SparkSession

from ._catalog import format_options as table_format_options
from ._catalog import read_table, read_table_with_spark, table_format
from ._databases import JDBC_TYPES, read_dynamodb, read_jdbc
from ._files import read_files
from ._redshift import read_redshift
from ._support import Partial, Unsupported, check_options, is_true
from ._warehouse import connection_url
from .data_sink import DataSink
from .dynamicframe import DynamicFrame

Options = dict[str, Any]


class _Methods:
    """Gives `create_dynamic_frame_from_catalog` its other name, `create_dynamic_frame.from_catalog`, and so on."""

    def __init__(self, context: GlueContext, stem: str) -> None:
        self._context = context
        self._stem = stem

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, f"{self._stem}_{name}")


class GlueLogger(Partial):
    def __init__(self) -> None:
        for level in ("debug", "info", "warn", "error"):
            setattr(self, level, partial(print, level.upper(), "GlueLogger:", file=sys.stderr))


class GlueContext(Partial):
    def __init__(self, sparkContext: SparkContext | SparkSession) -> None:
        self.spark_session = self.sparkSession = SparkSession.builder.getOrCreate()
        self._sc = self.spark_session.sparkContext
        self.sql = self.spark_session.sql
        self.create_dynamic_frame = _Methods(self, "create_dynamic_frame")
        self.create_data_frame = _Methods(self, "create_data_frame")
        self.write_dynamic_frame = _Methods(self, "write_dynamic_frame")

    def get_logger(self) -> GlueLogger:
        return GlueLogger()

    def create_dynamic_frame_from_options(
        self,
        connection_type: str,
        connection_options: Options | None = None,
        format: str | None = None,
        format_options: Options | None = None,
        transformation_ctx: str = "",
        **others: Any,
    ) -> DynamicFrame:
        check_options("from_options", others, ())
        spark, options = self.spark_session, connection_options or {}
        if connection_type in ("s3", "parquet", "orc"):
            frame = read_files(spark, options, format or connection_type, format_options or {}, transformation_ctx)
        elif connection_type in JDBC_TYPES:
            frame = read_jdbc(spark, options, transformation_ctx)
        elif connection_type == "redshift":
            frame = read_redshift(spark, options, transformation_ctx)
        elif connection_type == "dynamodb":
            frame = read_dynamodb(spark, options)
        else:
            raise Unsupported(f"reading the connection type {connection_type}")
        return DynamicFrame(frame, self, transformation_ctx)

    def create_dynamic_frame_from_catalog(
        self,
        database: str = "",
        table_name: str = "",
        redshift_tmp_dir: str = "",
        transformation_ctx: str = "",
        push_down_predicate: str = "",
        additional_options: Options | None = None,
        name_space: str = "",
        **others: Any,
    ) -> DynamicFrame:
        check_options("from_catalog", others, ("catalog_id",))
        options, spark = additional_options or {}, self.spark_session
        frame = read_table(spark, database or name_space, table_name, push_down_predicate, options, transformation_ctx)
        return DynamicFrame(frame, self, table_name)

    def create_data_frame_from_options(self, *given: Any, **named: Any) -> Any:
        return self.create_dynamic_frame_from_options(*given, **named).toDF()

    def create_data_frame_from_catalog(
        self,
        database: str = "",
        table_name: str = "",
        redshift_tmp_dir: str = "",
        transformation_ctx: str = "",
        push_down_predicate: str = "",
        additional_options: Options | None = None,
        name_space: str = "",
        **others: Any,
    ) -> DataFrame:
        check_options("from_catalog", others, ("catalog_id",))
        options, table = dict(additional_options or {}), (database or name_space, table_name)
        if is_true(options.pop("useSparkDataSource", False)):
            # Glue reads in a session of its own, so the script's session does not see the frame's temporary views.
            session = self.spark_session.newSession()
            return read_table_with_spark(session, *table, push_down_predicate, options, transformation_ctx)
        if is_true(options.pop("useCatalogSchema", False)):
            raise ValueError("useCatalogSchema needs useSparkDataSource to be true as well")
        return read_table(self.spark_session, *table, push_down_predicate, options, transformation_ctx)

    def getSink(
        self, connection_type: str, format: str | None = None, transformation_ctx: str = "", **options: Any
    ) -> DataSink:
        sink = DataSink(connection_type, options)
        if format:
            sink.setFormat(format)
        return sink

    def write_dynamic_frame_from_options(
        self,
        frame: DynamicFrame,
        connection_type: str,
        connection_options: Options | None = None,
        format: str | None = None,
        format_options: Options | None = None,
        transformation_ctx: str = "",
    ) -> DynamicFrame:
        sink = DataSink(connection_type, connection_options or {})
        if format:
            sink.setFormat(format, **format_options or {})
        return sink.writeFrame(frame)

    def write_dynamic_frame_from_catalog(
        self,
        frame: DynamicFrame,
        database: str,
        table_name: str,
        redshift_tmp_dir: str = "",
        transformation_ctx: str = "",
        additional_options: Options | None = None,
    ) -> DynamicFrame:
        table: Any = boto3.client("glue").get_table(DatabaseName=database, Name=table_name)["Table"]
        location = {"path": table["StorageDescriptor"]["Location"], "updateBehavior": "LOG"}
        sink, options = DataSink("s3", location | (additional_options or {})), table_format_options(table)
        sink.setFormat(table_format(table), **{k.replace("withHeader", "writeHeader"): v for k, v in options.items()})
        sink.setCatalogInfo(database, table_name)
        return sink.writeFrame(frame)

    def write_dynamic_frame_from_jdbc_conf(
        self,
        frame: DynamicFrame,
        catalog_connection: str,
        connection_options: Options,
        redshift_tmp_dir: str = "",
        transformation_ctx: str = "",
    ) -> DynamicFrame:
        options = connection_options | {"connectionName": catalog_connection}
        if not connection_url(catalog_connection).startswith("jdbc:redshift:"):
            return DataSink("jdbc", options).writeFrame(frame)
        if "database" not in options:
            raise ValueError("from_jdbc_conf needs the option database")
        options = {"redshiftTmpDir": redshift_tmp_dir} | options | {"useConnectionProperties": True}
        return DataSink("redshift", options).writeFrame(frame)
