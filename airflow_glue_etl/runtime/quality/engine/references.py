"""Referential checks: values that must exist in another table of the Glue catalog."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any

from botocore.exceptions import ConnectTimeoutError, EndpointConnectionError
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from airflow_glue_etl.runtime.columns import backticked, normalise_name
from airflow_glue_etl.runtime.quality.engine.compiled import Check, by_share, cached, count_where, every
from airflow_glue_etl.runtime.quality.suite import Expectation, SuiteError

if TYPE_CHECKING:
    from mypy_boto3_glue import GlueClient

Table = Mapping[str, Any]


def reference_check(expectation: Expectation, frame: DataFrame, glue: GlueClient) -> Check:
    """As with a foreign key in SQL, a row with a NULL in any of the columns refers to nothing and is let through."""
    names, wanted = expectation.columns, expectation.arguments["table_columns"]
    theirs = read_columns(frame.sparkSession, glue, expectation.arguments["table"], list(dict.fromkeys(wanted)))
    # Cast before `distinct`, or "7" and "07" would each match 7 and double its row; and 7.5 must not become 7.
    casts = [F.col(other).cast(frame.schema[name].dataType) for name, other in zip(names, wanted, strict=True)]
    exact = every(cast == F.col(other) for cast, other in zip(casts, wanted, strict=True))
    known = cached(theirs.where(exact).select(*(cast.alias(f"_known{n}") for n, cast in enumerate(casts))).distinct())
    same = every(F.col(name) == F.col(f"_known{n}") for n, name in enumerate(names))
    checked = every(F.col(name).isNotNull() for name in names)

    def mark(rows: DataFrame, flag: str) -> DataFrame:
        return rows.join(known, same, "left").select(*rows.columns, (checked & F.isnull("_known0")).alias(flag))

    measures = [count_where(checked), count_where(F.col("_orphan"))]
    return Check(by_share(expectation), measures, mark(frame, "_orphan"), mark)


def read_columns(spark: SparkSession, glue: GlueClient, name: str, wanted: Sequence[str]) -> DataFrame:
    """Some columns of a catalog table, from the folders that the catalog lists and no others."""
    database, _, table_name = name.lower().partition(".")
    try:
        table = glue.get_table(DatabaseName=database, Name=table_name)["Table"]
    except glue.exceptions.EntityNotFoundException:
        raise _unusable(name, "is not in the Glue catalog. Load it first, or correct its name") from None
    except (ConnectTimeoutError, EndpointConnectionError):
        route = "Give the job's subnet a VPC endpoint for Glue, or a NAT gateway"
        raise _unusable(name, f"cannot be looked up, as {glue.meta.endpoint_url} does not answer. {route}") from None
    keys = [normalise_name(key["Name"]) for key in table.get("PartitionKeys", [])]
    stored = {normalise_name(item["Name"]): item for item in table.get("StorageDescriptor", {}).get("Columns", [])}
    if missing := [column for column in wanted if column not in (*stored, *keys)]:
        raise _unusable(name, f"has no column {missing[0]}. Set `table_columns` from {', '.join([*stored, *keys])}")
    form = _format(table)
    if form is None:
        raise _unusable(name, "is not plain Parquet, CSV or JSON files in S3. Refer to a table that is")
    folders: dict[tuple[tuple[str, str], ...], list[str]] = defaultdict(list)
    if keys:
        pages = glue.get_paginator("get_partitions").paginate(
            DatabaseName=database, TableName=table_name, ExcludeColumnSchema=True
        )
        for partition in (partition for page in pages for partition in page["Partitions"]):
            values = tuple((key, value) for key, value in zip(keys, partition["Values"], strict=True) if key in wanted)
            folders[values].append(partition["StorageDescriptor"]["Location"])
    else:
        folders[()].append(table["StorageDescriptor"]["Location"])
    try:
        parts = [
            _read(spark, table, form, paths, [stored[column] for column in wanted if column not in keys])
            .withColumns({key: F.lit(value) for key, value in values})
            .select(*wanted)
            for values, paths in folders.items()
        ]
    except AnalysisException as error:
        raise _unusable(name, f"cannot be read: {str(error).splitlines()[0]}") from None
    nothing = spark.range(0).select(*(F.lit(None).cast("string").alias(column) for column in wanted))
    return reduce(DataFrame.unionByName, parts) if parts else nothing


def _format(table: Table) -> str | None:
    """None also for Iceberg, Delta and Hudi, whose folders hold files with rows that are no longer in the table."""
    storage, parameters = table.get("StorageDescriptor", {}), table.get("Parameters", {})
    serde = storage.get("SerdeInfo", {}).get("SerializationLibrary", "").lower()
    marks = [
        storage.get("InputFormat", ""),
        *(parameters.get(key, "") for key in ("table_type", "spark.sql.sources.provider")),
    ]
    if not storage.get("Location") or re.search("iceberg|delta|hudi|hoodie|symlink", " ".join(marks).lower()):
        return None
    found = re.search("parquet|json|csv|lazysimple", serde or parameters.get("classification", ""))
    return found[0].replace("lazysimple", "csv") if found else None


def _read(spark: SparkSession, table: Table, form: str, paths: list[str], columns: Sequence[Table]) -> DataFrame:
    storage = table["StorageDescriptor"]
    settings = {**table.get("Parameters", {}), **storage.get("SerdeInfo", {}).get("Parameters", {})}
    reader = spark.read.option("recursiveFileLookup", True)
    paths = [re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path) for path in paths]  # Spark takes a path for a glob
    if form == "parquet":
        fields = (f"{backticked(item['Name'])} {re.sub(r'^(var)?char.*', 'string', item['Type'])}" for item in columns)
        frame = (reader.schema(", ".join(fields)) if columns else reader).parquet(*paths)
    elif form == "csv":
        frame = reader.schema(", ".join(f"{backticked(item['Name'])} string" for item in storage["Columns"])).csv(
            paths,
            sep=settings.get("separatorChar") or settings.get("field.delim") or settings.get("delimiter") or ",",
            header=settings.get("skip.header.line.count") == "1",
            escape='"',
            multiLine=True,
        )
    else:  # Spark must find the names itself: it minds their case, which the catalog does not keep.
        frame = reader.json(paths, primitivesAsString=True)
    spelled = {name.lower(): name for name in frame.columns}
    names: list[str] = [item["Name"] for item in columns]
    return frame.select(
        *(F.col(backticked(spelled.get(name.lower(), name))).alias(normalise_name(name)) for name in names)
    )


def _unusable(name: str, problem: str) -> SuiteError:
    return SuiteError(f"quality.references: the table {name} {problem}.")
