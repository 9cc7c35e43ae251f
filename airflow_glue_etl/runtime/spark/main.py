"""The only module that calls `awsglue`: the job's arguments and its bookmark."""

from __future__ import annotations

import sys
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
from awsglue.context import GlueContext
from awsglue.job import Job
from awsglue.utils import getResolvedOptions
from pyspark import SparkContext

from airflow_glue_etl.runtime.s3 import Objects
from airflow_glue_etl.runtime.spark.build import Gate, Input
from airflow_glue_etl.runtime.spark.database import database_input
from airflow_glue_etl.runtime.spark.run import reported, run, write_and_seal
from airflow_glue_etl.runtime.spark.work import JobWork, s3_client
from airflow_glue_etl.runtime.spec import JobSpec
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import DatabaseReader
from airflow_glue_etl.runtime.store.records import new_batch_id


def main() -> None:
    # `getResolvedOptions` knows no optional arguments, and adds JOB_RUN_ID by itself.
    arguments = getResolvedOptions(sys.argv, ["JOB_NAME", "spec", *(["accept"] if "--accept" in sys.argv else [])])
    with reported(), ThreadPoolExecutor(max_workers=1) as meanwhile:
        prepared = meanwhile.submit(prepare, arguments["spec"])
        meanwhile.submit(pa.array, [0])  # Arrow's first array imports pandas, if it is installed.
        glue = GlueContext(SparkContext.getOrCreate())
        job = Job(glue)
        job.init(arguments["JOB_NAME"], arguments)
        store, spec, gate = prepared.result()
        batch_id = new_batch_id(arguments["JOB_RUN_ID"])
        work = JobWork(glue.spark_session, store, spec, batch_id, accept=arguments.get("accept") == "true")
        if spec.format != "database":
            run(work, new_entry_numbers(glue, store), gate)
        elif rows := read_database(glue, work):
            write_and_seal(work, rows, gate)
    job.commit()


def prepare(spec_url: str) -> tuple[Store, JobSpec, Gate | None]:
    """What can be done while Spark starts."""
    s3, gate = s3_client(), None
    spec = JobSpec.decode(Objects(s3).read(spec_url), spec_url)
    if spec.quality:  # The job's modules are compiled anew in each run, and a fifth of them are the gate's.
        from airflow_glue_etl.runtime.spark.gate import start_gate

        gate = start_gate(spec)
    return Store(s3, spec.root), spec, gate


def read_database(glue: GlueContext, work: JobWork) -> Input | None:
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
