"""What every step of one job run works with."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from airflow_glue_etl.runtime.columns import backticked, parse_type
from airflow_glue_etl.runtime.ingest.batch import Runner
from airflow_glue_etl.runtime.ingest.share import Connect
from airflow_glue_etl.runtime.s3 import s3_client
from airflow_glue_etl.runtime.spark.frames import spark_type
from airflow_glue_etl.runtime.spec import JobSpec
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.records import BOOKKEEPING, Manifest

_SETTINGS = {
    # Glue 5 and 6 differ in this. With it on, a bad cast in a user's query fails instead of giving NULL.
    "spark.sql.ansi.enabled": "true",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.variable.substitute": "false",  # `${...}` in a value is text
    # Parquet as Redshift reads it, with dates before 1582 left as they are.
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.parquet.compression.codec": "snappy",
    "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
    "spark.sql.sources.parallelPartitionDiscovery.parallelism": "32",  # the default is a task a file
    "spark.sql.constraintPropagation.enabled": "false",  # slow to plan for wide tables
    "spark.sql.codegen.hugeMethodLimit": "8000",  # the JVM only interprets longer methods
    "spark.sql.debug.maxToStringFields": "10000",  # `lineage` reads a plan's text
}


@dataclass(frozen=True)
class JobWork:
    spark: SparkSession
    store: Store
    spec: JobSpec
    batch_id: str
    accept: bool = False
    """Whether to accept a batch that a quality gate would refuse."""
    connect: Connect = s3_client

    def __post_init__(self) -> None:
        for name, value in _SETTINGS.items():
            self.spark.conf.set(name, value)

    @property
    def runner(self) -> Runner:
        return Runner(self.store, self.connect, self._on_executors)

    def folder(self, step: str) -> str:
        """Where a step writes. Only the last step's files are left when the batch is sealed."""
        return f"{self.store.batch_folder(self.batch_id)}{step}/"

    def frame(self, batch: Manifest) -> DataFrame:
        """The rows of a batch that has some, with their bookkeeping."""
        types = {column.name: column.type for column in batch.columns} | BOOKKEEPING
        schema = ", ".join(f"{backticked(name)} {spark_type(parse_type(kind))}" for name, kind in types.items())
        return (
            self.spark.read.schema(schema).option("__globPaths__", "false").parquet(*(file.url for file in batch.data))
        )

    def _on_executors(self, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        if len(items) < 2:  # The driver is done with it before an executor has started Python.
            return list(map(function, items))
        return self.spark.sparkContext.parallelize(items, len(items)).map(function).collect()
