"""The only module that calls `awsglue`: the job's arguments and its bookmark.

The job's modules come in a zip, so each run compiles them anew. They are imported as needed, while Spark works.
"""

from __future__ import annotations

import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import TYPE_CHECKING

from awsglue.context import GlueContext
from awsglue.job import Job
from awsglue.utils import getResolvedOptions
from pyspark import SparkContext

from airflow_glue_etl.runtime.errors import reported
from airflow_glue_etl.runtime.s3 import Objects, s3_client
from airflow_glue_etl.runtime.spec import JobSpec
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import DatabaseReader
from airflow_glue_etl.runtime.store.records import new_batch_id

if TYPE_CHECKING:
    from airflow_glue_etl.runtime.spark.build import Gate, Input
    from airflow_glue_etl.runtime.spark.work import JobWork


def main() -> None:
    # `getResolvedOptions` knows no optional arguments, and adds JOB_RUN_ID by itself.
    arguments = getResolvedOptions(sys.argv, ["JOB_NAME", "spec", *(["accept"] if "--accept" in sys.argv else [])])
    with reported(), ThreadPoolExecutor(max_workers=1) as meanwhile:
        settings = meanwhile.submit(read_spec, arguments["spec"])
        glue = GlueContext(SparkContext.getOrCreate())
        job = Job(glue)
        job.init(arguments["JOB_NAME"], arguments)
        spec = settings.result()
        prepared = meanwhile.submit(prepare, spec)
        store, batch_id = Store(s3_client(), spec.root), new_batch_id(arguments["JOB_RUN_ID"])
        numbers = [] if spec.format == "database" else new_entry_numbers(glue, store)
        gate = prepared.result()

        from airflow_glue_etl.runtime.spark.run import run, write_and_seal
        from airflow_glue_etl.runtime.spark.work import JobWork

        work = JobWork(glue.spark_session, store, spec, batch_id, accept=arguments.get("accept") == "true")
        if spec.format != "database":
            run(work, numbers, gate)
        elif rows := read_database(glue, work):
            write_and_seal(work, rows, gate)
    job.commit()


def read_spec(url: str) -> JobSpec:
    return JobSpec.decode(Objects(s3_client()).read(url), url)


def prepare(spec: JobSpec) -> Gate | None:
    import_module("airflow_glue_etl.runtime.spark.run")
    import_module("pyarrow").array([0])  # Arrow's first array imports pandas, if it is installed.
    if not spec.quality:
        return None
    from airflow_glue_etl.runtime.spark.gate import start_gate

    return start_gate(spec)


def read_database(glue: GlueContext, work: JobWork) -> Input | None:
    from airflow_glue_etl.runtime.spark.database import database_input

    reader = work.store.read(DatabaseReader)
    # A DynamoDB attribute may be a number in one item and text in the next. Spark would make a struct of that.
    frame = glue.create_dynamic_frame.from_options(**reader.arguments).resolveChoice(choice="cast:string").toDF()
    order = reader.arguments["connection_options"].get("jobBookmarkKeys", [])
    return database_input(work, frame, order, reader.complete)


def new_entry_numbers(glue: GlueContext, store: Store) -> list[int]:
    """The journal's entries that the bookmark has not passed."""
    lines = glue.create_dynamic_frame.from_options(
        connection_type="s3",
        connection_options={"paths": [store.journal], "isFailFast": True, "groupFiles": "none"},
        format="json",
        transformation_ctx="journal",  # The bookmark is kept under this name, so it must never change.
    ).toDF()
    if "number" not in lines.columns:  # With nothing new, a DynamicFrame has no columns.
        return []
    return sorted({row.number for row in lines.select("number").dropna().collect()})
