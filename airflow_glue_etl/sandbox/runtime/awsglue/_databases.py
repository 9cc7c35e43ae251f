"""Reads JDBC and DynamoDB sources. Every JDBC URL leads to the sandbox's own PostgreSQL."""

import json
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import boto3
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from ._columns import no_columns, quote
from ._support import check_options
from .job import ask_run, tracked

Options = dict[str, Any]

JDBC_TYPES = ("jdbc", "postgresql")
BOOKMARK_OPTIONS = ("jobBookmarkKeys", "jobBookmarkKeysSortOrder")
_JDBC_OPTIONS = (
    *("url", "user", "password", "dbtable", "database", "connectionName", "useConnectionProperties"),
    *(*BOOKMARK_OPTIONS, "hashfield", "hashexpression", "hashpartitions"),
)
_DYNAMODB_OPTIONS = ("dynamodb.input.tableName", "dynamodb.throughput.read.percent", "dynamodb.splits")


def jdbc_table(options: Options) -> dict[str, str]:
    """Spark's JDBC options for the table that Glue's options name."""
    check_options("a JDBC connection", options, _JDBC_OPTIONS)
    url = ask_run("JdbcUrl", connection=options.get("connectionName"), url=options.get("url"))
    return {"url": url, "dbtable": options["dbtable"], "driver": "org.postgresql.Driver"}


def read_jdbc(spark: SparkSession, options: Options, context: str) -> DataFrame:
    table = jdbc_table(options)
    frame = spark.read.format("jdbc").options(**table).load()
    return new_rows(frame, options, context, lambda: _primary_key(spark, table))


def new_rows(frame: DataFrame, options: Options, context: str, primary_key: Callable[[], list[str]]) -> DataFrame:
    """The rows of a table that lie beyond the job's bookmark."""
    if not tracked(context):
        return frame
    keys = options.get("jobBookmarkKeys") or primary_key()
    if not keys:
        return frame  # Glue has nothing to keep its place by, and reads all of it each time.
    rising = options.get("jobBookmarkKeysSortOrder", "asc").lower() == "asc"
    kinds, columns = dict(frame.dtypes), [F.col(quote(key)) for key in keys]
    position = F.struct(*columns)

    def beyond(values: list[str]) -> Column:
        mark = F.struct(*(F.lit(value).cast(kinds[key]).alias(key) for key, value in zip(keys, values, strict=True)))
        return position > mark if rising else position < mark

    after, until = ask_run("KeyRange", context=context)
    frame = frame.where(beyond(after)) if after else frame
    frame = frame.where(~beyond(until)) if until else frame
    last = frame.orderBy(position, ascending=not rising).select(*(key.cast("string") for key in columns)).first()
    if last is None:
        return no_columns(frame.sparkSession)
    ask_run("PassKeys", context=context, keys=list(last))
    return frame.where(~beyond(list(last)))


def _primary_key(spark: SparkSession, table: dict[str, str]) -> list[str]:
    name = table["dbtable"].replace("'", "''")
    query = f"""(
        SELECT attname::text FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY(indkey)
        WHERE indisprimary AND indrelid = to_regclass('{name}') ORDER BY array_position(indkey, attnum)
    ) AS keys"""
    return [row[0] for row in spark.read.format("jdbc").options(**table | {"dbtable": query}).load().collect()]


def read_dynamodb(spark: SparkSession, options: Options) -> DataFrame:
    check_options("a DynamoDB source", options, _DYNAMODB_OPTIONS)
    client: Any = boto3.resource("dynamodb").meta.client
    pages = client.get_paginator("scan").paginate(TableName=options["dynamodb.input.tableName"])
    items = [json.dumps(item, default=_plain) for page in pages for item in page["Items"]]
    return spark.read.json(spark.sparkContext.parallelize(items)) if items else no_columns(spark)


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    return sorted(value) if isinstance(value, set) else str(value)
