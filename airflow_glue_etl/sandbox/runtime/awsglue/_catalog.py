"""Reads a table of the Data Catalog."""

from typing import Any

import boto3
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from ._columns import cast, no_columns, quote
from ._databases import JDBC_TYPES, read_dynamodb, read_jdbc
from ._files import FILE, read_files
from ._spark_source import read_with_spark
from ._support import Unsupported, is_true

Options = dict[str, Any]


def read_table(
    spark: SparkSession, database: str, name: str, predicate: str, additional: Options, context: str
) -> DataFrame:
    glue: Any = boto3.client("glue")
    table = glue.get_table(DatabaseName=database, Name=name)["Table"]
    descriptor, options = table["StorageDescriptor"], dict(additional)
    parameters, kind = table.get("Parameters", {}), table_format(table)
    if kind in JDBC_TYPES:
        source = {"connectionName": parameters["connectionName"], "dbtable": descriptor["Location"].partition(".")[2]}
        return read_jdbc(spark, source | options, context)
    if kind == "dynamodb":
        table_name = descriptor["Location"].rpartition("/")[2]
        return read_dynamodb(spark, {"dynamodb.input.tableName": table_name} | options)

    keys = [key["Name"] for key in table.get("PartitionKeys", [])]
    expression = options.pop("catalogPartitionPredicate", "")
    partitions = _partitions(spark, glue, table, expression, predicate) if keys else None
    # Files outside the catalog's partitions are not read.
    paths = [descriptor["Location"]] if partitions is None else [row[0] for row in partitions.collect()]
    attached = {option: options.pop(option) for option in ("attachFilename", "attachTimestamp") if option in options}
    options = {"paths": paths, "recurse": True, "exclusions": parameters.get("exclusions", "[]")} | options
    frame = read_files(spark, options, kind, format_options(table) | attached | {"attachFilename": FILE}, context)
    if not frame.columns:
        return no_columns(spark)
    if kind == "csv":
        frame = _typed(frame, descriptor["Columns"], format_options(table)["withHeader"])
    if partitions is not None:
        frame = _with_partition_values(frame, partitions)
    if "attachFilename" in attached:
        return frame.withColumnRenamed(FILE, attached["attachFilename"])
    return frame.drop(FILE)


def read_table_with_spark(
    spark: SparkSession, database: str, name: str, predicate: str, options: Options, context: str
) -> DataFrame:
    glue: Any = boto3.client("glue")
    table = glue.get_table(DatabaseName=database, Name=name)["Table"]
    if table.get("Parameters", {}).get("exclusions", "[]") != "[]":
        raise Unsupported("useSparkDataSource on a table with exclusions")
    descriptor, keys = table["StorageDescriptor"], table.get("PartitionKeys", [])
    partitions = _partitions(spark, glue, table, "", predicate) if keys else None
    paths = [descriptor["Location"]] if partitions is None else [row[0] for row in partitions.collect()]
    kind, stated = table_format(table), format_options(table)
    frame = read_with_spark(spark, paths, kind, stated, descriptor["Columns"], options, context)
    if frame.columns and partitions is not None:
        frame = _with_partition_values(frame, partitions)
        if is_true(options.get("useCatalogSchema")):
            frame = frame.withColumns({key["Name"]: cast([key["Name"]], key["Type"]) for key in keys})
    return frame.drop(FILE)


def table_format(table: Options) -> str:
    serde = table["StorageDescriptor"].get("SerdeInfo", {}).get("SerializationLibrary", "").lower()
    by_serde = next((kind for kind in ("parquet", "json", "orc") if kind in serde), "csv" if serde else "UNKNOWN")
    return str(table.get("Parameters", {}).get("classification", by_serde))


def format_options(table: Options) -> Options:
    given = table.get("Parameters", {}) | table["StorageDescriptor"].get("SerdeInfo", {}).get("Parameters", {})
    if table_format(table) != "csv":
        return {"jsonPath": given["jsonPath"]} if "jsonPath" in given else {}
    return {
        "separator": given.get("separatorChar") or given.get("field.delim") or given.get("delimiter", ","),
        "quoteChar": given.get("quoteChar", '"'),
        "withHeader": given.get("skip.header.line.count") == "1",
    }


def _partitions(spark: SparkSession, glue: Any, table: Options, expression: str, predicate: str) -> DataFrame:
    """The folder and values of each partition that passes both filters."""
    request = {"DatabaseName": table["DatabaseName"], "TableName": table["Name"]}
    pages = glue.get_paginator("get_partitions").paginate(
        **request | ({"Expression": expression} if expression else {})
    )
    rows = [
        (f"s3://{partition['StorageDescriptor']['Location'].partition('://')[2].rstrip('/')}/", *partition["Values"])
        for page in pages
        for partition in page["Partitions"]
    ]
    names = ["_folder", *(key["Name"] for key in table["PartitionKeys"])]
    partitions = spark.createDataFrame(rows, ", ".join(f"{quote(name)} string" for name in names))
    return partitions.where(predicate) if predicate else partitions


def _with_partition_values(frame: DataFrame, partitions: DataFrame) -> DataFrame:
    file = F.url_decode(F.regexp_replace(FILE, r"\+", "%2B"))
    inside = file.startswith(F.col("_folder"))
    return frame.drop(*partitions.columns).join(F.broadcast(partitions), inside).drop("_folder")


def _typed(frame: DataFrame, columns: list[Options], named: bool) -> DataFrame:
    """Give CSV columns the catalog's names and types. Where Glue would make a choice type, the text is kept."""
    positional = {} if named else {f"col{index}": column["Name"] for index, column in enumerate(columns)}
    kinds = {column["Name"]: column["Type"] for column in columns}
    spellings: dict[str, list[Column]] = {}  # Files may pad one name in different ways.
    for name in frame.columns:
        crawled = name.strip().lower()
        target = positional.get(name, crawled if crawled in kinds else name)
        spellings.setdefault(target, []).append(F.col(quote(name)))
    frame = frame.select(*(F.coalesce(*values).alias(name) for name, values in spellings.items()))
    casts = {name: cast([name], kinds[name]) for name in frame.columns if kinds.get(name, "string") != "string"}
    if not casts:
        return frame
    misfits = frame.select(*(F.max((F.col(quote(n)) != "") & value.isNull()) for n, value in casts.items())).collect()[
        0
    ]
    return frame.withColumns(
        {name: value for (name, value), misfit in zip(casts.items(), misfits, strict=True) if not misfit}
    )
