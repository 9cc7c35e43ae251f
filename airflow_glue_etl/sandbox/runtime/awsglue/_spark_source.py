"""Reads a catalog table's files with Spark's own reader, for the option `useSparkDataSource`."""

from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from ._columns import no_columns, quote
from ._files import FILE, literal_paths
from ._support import Unsupported, check_options, is_true
from .job import ask_run, tracked

Options = dict[str, Any]

_READER_OPTIONS = {
    "csv": ("sep", "header", "quote", "escape", "multiLine"),
    "json": ("multiLine",),
    "parquet": ("mergeSchema",),
    "orc": ("mergeSchema",),
}


def read_with_spark(
    spark: SparkSession,
    paths: list[str],
    kind: str,
    stated: Options,
    columns: list[Options],
    options: Options,
    context: str,
) -> DataFrame:
    """`stated` is what the table says of its format, and `options` what the script says, which wins."""
    if kind not in _READER_OPTIONS or "jsonPath" in stated:
        raise Unsupported(f"useSparkDataSource with {'a jsonPath' if 'jsonPath' in stated else f'the format {kind}'}")
    settings = {name: value for name, value in options.items() if name != "useCatalogSchema"}
    check_options("useSparkDataSource", settings, _READER_OPTIONS[kind])
    if kind == "csv":
        table = {"sep": stated["separator"], "quote": stated["quoteChar"], "header": stated["withHeader"]}
        settings = table | {"inferSchema": True} | settings
    files = ask_run("NewFiles", context=tracked(context), paths=paths, recurse=True)
    urls = [url for url, size, _ in files if size]
    if not urls:
        return no_columns(spark)
    reader = spark.read.options(**settings)
    if is_true(options.get("useCatalogSchema")):
        reader = reader.schema(", ".join(f"{quote(column['Name'])} {column['Type']}" for column in columns))
    return reader.load(literal_paths(urls), kind).withColumn(FILE, F.col("_metadata.file_path"))
