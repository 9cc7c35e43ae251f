import pytest

from airflow_glue_etl.airflow_support.compat import AirflowFailException
from airflow_glue_etl.operators import CrawlAndWait
from tests.harness import ROLE, csv


def definition(world, **fields):
    return {"Role": ROLE, "DatabaseName": world.name, "Targets": {"S3Targets": [{"Path": world.source}]}, **fields}


def crawl(world, **arguments):
    return world.task(CrawlAndWait, crawler_name=world.name, **arguments).run()


def test_a_crawl_returns_its_tables_and_what_changed(world):
    world.deliver("1.csv", csv((1, "a")))
    first = crawl(world, definition=definition(world))
    assert first["changes"]["created"] == [f"{world.name}.raw"]
    assert first["tables"][0]["columns"] == {"id": "bigint", "value": "string"}
    world.deliver("1.csv", csv((1.5, "a", 2), header="id,value,extra"))
    second = crawl(world, definition=definition(world, Description="Orders"))
    altered = {"added": ["extra"], "removed": [], "retyped": {"id": ["bigint", "double"]}}
    assert second["changes"]["altered"] == {f"{world.name}.raw": altered}
    assert world.glue.get_crawler(Name=world.name)["Crawler"]["Description"] == "Orders"


@pytest.mark.parametrize("deferrable", [False, True], ids=["blocking", "deferred"])
def test_a_crawl_under_way_is_waited_out_and_the_crawler_left_as_it_is(world, deferrable):
    world.deliver("day=1/1.csv", csv((1, "a")))
    world.glue.create_database(DatabaseInput={"Name": world.name})
    world.glue.create_crawler(Name=world.name, **definition(world))
    world.cloud.timings.crawl, world.cloud.timings.stopping = 0.5, 0.1
    world.glue.start_crawler(Name=world.name)
    world.deliver("day=2/1.csv", csv((2, "b")))
    world.cloud.calls.clear()
    crawl(world, deferrable=deferrable)
    assert [call for call in world.cloud.calls if not call[1].startswith("Get")] == [("glue", "StartCrawler")]
    partitions = world.glue.get_partitions(DatabaseName=world.name, TableName="raw")["Partitions"]
    assert sorted(partition["Values"] for partition in partitions) == [["1"], ["2"]]


def test_a_missing_crawler_is_a_permanent_error(world):
    with pytest.raises(AirflowFailException, match="no Glue crawler"):
        crawl(world)


def test_several_tables_fail_the_run_before_the_job(world):
    world.configure(crawler={"combine_schemas": False})
    world.deliver("orders/1.csv", csv((1, "a")))
    world.deliver("refunds/1.csv", csv((1.5, "x", 3), header="amount,reason,days"))
    for _ in range(2):
        with pytest.raises(AirflowFailException, match=r"(?s)2 tables.*raw/orders/.*raw/refunds/.*amount"):
            world.run()
    assert world.pipeline.job_name not in world.glue.list_jobs()["JobNames"]


def test_a_crawler_that_misses_the_source_fails_the_run(world):
    world.deliver("1.csv", csv((1, "a")))
    world.s3.put_object(Bucket=world.bucket, Key="other/1.csv", Body=csv((1, "a")))
    elsewhere = {"Targets": {"S3Targets": [{"Path": f"s3://{world.bucket}/other/"}]}}
    world.glue.create_crawler(Name=world.name, **definition(world, **elsewhere))
    world.configure(crawler={"name": world.name})
    with pytest.raises(AirflowFailException, match=r"no table for.*Tables made: other"):
        world.run()


def test_a_crawl_that_could_not_start_is_made_by_the_next_run(world):
    world.deliver("1.csv", csv((1, "a")))
    world.faults.add("glue", "StartCrawler", "deny")
    with pytest.raises(AirflowFailException):
        world.run()
    assert world.dag_run().crawl.run()["crawled"]
