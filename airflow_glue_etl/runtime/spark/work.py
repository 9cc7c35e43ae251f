"""What every step of one job run works with."""

from __future__ import annotations

from dataclasses import dataclass

from pyspark.sql import DataFrame, SparkSession

from airflow_glue_etl.runtime.spec import JobSpec
from airflow_glue_etl.runtime.store.folder import Store

SPLIT_BYTES = 32 * 1024 * 1024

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
    "spark.sql.parquet.int96RebaseModeInRead": "CORRECTED",
    "spark.sql.legacy.parquet.nanosAsLong": "true",
    # Spark 4 otherwise knows few encodings, and fails on a bad byte without naming the file.
    "spark.sql.legacy.javaCharsets": "true",
    "spark.sql.legacy.codingErrorAction": "true",
    "spark.sql.json.enablePartialResults": "false",
    # Equal values give each split of each file a partition to itself, which `read.scan` needs to number rows.
    "spark.sql.files.maxPartitionBytes": str(SPLIT_BYTES),
    "spark.sql.files.openCostInBytes": str(SPLIT_BYTES),
    "spark.sql.sources.parallelPartitionDiscovery.parallelism": "32",  # the default is a task a file
    "spark.sql.constraintPropagation.enabled": "false",  # slow to plan for wide tables
    "spark.sql.codegen.hugeMethodLimit": "8000",  # the JVM only interprets longer methods
}


@dataclass(frozen=True)
class Work:
    spark: SparkSession
    store: Store
    spec: JobSpec
    batch_id: str
    accept: bool = False
    """Whether to accept a batch that a quality gate would refuse."""

    def __post_init__(self) -> None:
        for name, value in _SETTINGS.items():
            self.spark.conf.set(name, value)

    def folder(self, step: str) -> str:
        """Where a step writes. Only the last step's folder is left when the batch is sealed."""
        return f"{self.store.batch_folder(self.batch_id)}{step}/"

    def keep(self, frame: DataFrame, step: str) -> DataFrame:
        """Write a frame and give it back as written, so that using it again does not compute it again."""
        frame.write.parquet(self.folder(step), mode="overwrite")
        return self.spark.read.schema(frame.schema).parquet(self.folder(step))
