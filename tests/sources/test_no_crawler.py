import io
import itertools
from decimal import Decimal

import pyarrow
import pyarrow.parquet
import pytest

from airflow_glue_etl.airflow_support.compat import AirflowException
from tests.harness import csv, dying
from tests.sources.snippets import SNIPPETS, partitions, source_columns, source_table

SCRIPT = """
import sys
from awsglue.context import GlueContext
from awsglue.job import Job
from awsglue.utils import getResolvedOptions
from pyspark import SparkContext

args = getResolvedOptions(sys.argv, ["JOB_NAME", "catalog_database", "catalog_table", "output"])
glue = GlueContext(SparkContext.getOrCreate())
job = Job(glue)
job.init(args["JOB_NAME"], args)
rows = glue.create_dynamic_frame.from_catalog(args["catalog_database"], args["catalog_table"], transformation_ctx="in")
rows.toDF().write.parquet(args["output"])
job.commit()
"""


def crawl(world):
    return world.dag_run().crawl.run()


def test_a_script_reads_the_defined_table_and_its_partitions(world, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    world.cloud.job_runner = None
    world.configure(**SNIPPETS["never"], job={"script": "script.py"}, folder=tmp_path)
    world.deliver("day=1/a.csv", 'id;value\n1;"a;b"\n')
    world.deliver("day=2/a.csv", "id;value\n2;c\n")
    world.run()
    assert world.rows("id, value, day") == [(1, "a;b", "1"), (2, "c", "2")]
    assert source_columns(world) == {"id": "bigint", "value": "string"}
    assert not [operation for _, operation in world.cloud.calls if "Crawler" in operation]


def test_new_partitions_are_registered_in_hundreds(world):
    world.configure(**SNIPPETS["never"])
    for day in range(101):
        world.deliver(f"day={day}/shop=a%2Fb/a.csv", csv((day, "a")))
    crawl(world)
    world.deliver("day=0/shop=a%2Fb/b.csv", csv((0, "b")))
    world.deliver("day=101/shop=c/a.csv", csv((101, "a")))
    crawl(world)
    crawl(world)
    found = partitions(world)
    assert len(found) == 102
    assert found["7", "a/b"] == f"{world.source}day=7/shop=a%2Fb/"
    assert world.cloud.calls.count(("glue", "BatchCreatePartition")) == 3

    # A partitioned table would hide this file.
    world.deliver("loose.csv", csv((102, "a")))
    crawl(world)
    assert not source_table(world).get("PartitionKeys")


def test_a_partition_that_glue_refuses_fails_the_task_until_it_is_added(world):
    def refuse(parsed, **_):
        error = {"ErrorCode": "ResourceNumberLimitExceededException", "ErrorMessage": "Too many"}
        parsed["Errors"] = [{"PartitionValues": ["1"], "ErrorDetail": error}]

    world.configure(**SNIPPETS["never"])
    world.deliver("day=1/a.csv", csv((1, "a")))
    events = world.cloud.worker_client("glue", True).meta.events
    events.register("after-call.glue.BatchCreatePartition", refuse)
    try:
        for _ in range(2):
            with pytest.raises(AirflowException, match=r"did not add the partition 1 .* Too many"):
                crawl(world)
    finally:
        events.unregister("after-call.glue.BatchCreatePartition", refuse)
    crawl(world)
    assert set(partitions(world)) == {("1",)}


def test_a_dropped_table_comes_back_whole_wherever_the_worker_dies(world):
    world.configure(**SNIPPETS["never"])
    world.deliver("day=1/a.csv", csv((1, "a")))
    crawl(world)
    for boundary in itertools.count():
        world.glue.delete_table(DatabaseName=world.pipeline.catalog_database, Name=source_table(world)["Name"])
        with dying(world, boundary) as died:
            crawl(world)
        crawl(world)
        assert set(partitions(world)) == {("1",)}
        if not died:
            break


def test_json_and_parquet_files_give_their_columns(world):
    world.configure(**SNIPPETS["never"], source={"format": "json"})
    world.deliver("a", '{"id": 1, "Tags": {"inner": 1}}\n{"id": 2, "value": "a"}\n')
    crawl(world)
    assert source_columns(world) == {"id": "bigint", "tags": "string", "value": "string"}

    row = {"id": 1, "tags": [{"inner": 1.5}], "value": Decimal("1.50")}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row]), content := io.BytesIO())
    world.configure(**SNIPPETS["never"], source={"format": "parquet"})
    world.deliver("a", content.getvalue())
    world.deliver("b", "not Parquet, and for the job to report")
    crawl(world)
    assert source_columns(world) == {"id": "bigint", "tags": "array<struct<inner:double>>", "value": "decimal(3,2)"}


def test_the_table_has_the_header_that_the_reader_finds(world):
    """Only an earlier file's names show which of these lines it is."""
    world.configure({"key": [], "mode": "append"}, crawler="never")
    world.deliver("1.csv", "name,city,land\nAnn,Oslo,NO\n")
    world.run()
    world.deliver("2.csv", "Report,March\nname,city,land\nBob,Rome,IT\n")
    world.deliver("2_manifest", '{"entries": []}')
    world.run()
    assert world.rows("name") == [("Ann",), ("Bob",)]
    assert list(source_columns(world)) == ["name", "city", "land"]
    assert source_table(world)["Parameters"]["skip.header.line.count"] == "2"


def test_a_blank_number_cannot_fail_athenas_queries(world):
    world.configure(**SNIPPETS["never"])
    world.deliver("a.csv", csv((1, "a")))
    crawl(world)
    assert source_columns(world) == {"id": "string", "value": "string"}
