import pytest

from airflow_glue_etl.airflow_support.compat import AirflowFailException
from tests.harness import csv
from tests.sources.snippets import SNIPPETS, connect, partitions, source_columns, source_table


def crawl(world):
    return world.dag_run().crawl.run()


def test_excluded_files_are_neither_crawled_nor_loaded(world):
    world.configure(**SNIPPETS["exclude"])
    world.deliver("a.csv", csv((1, "a")))
    for name in "archive/2020/a.csv", "b.tmp", "_draft.csv":
        world.deliver(name, csv((2, "b", 0), header="id,value,odd"))
    world.run()
    assert list(source_columns(world)) == ["id", "value"]
    assert world.rows() == [(1, "a")]


@pytest.mark.parametrize(
    ("settings", "columns"),
    [({}, ["id", "note"]), (SNIPPETS["add_columns"], ["id", "value", "note"])],
    ids=["update", "add_columns"],
)
def test_the_schema_change_policy_decides_whether_a_column_goes(world, settings, columns):
    world.configure(**settings)
    world.deliver("a.csv", csv((1, "a")))
    crawl(world)
    world.deliver("a.csv", csv((1, "a"), header="id,note"))
    crawl(world)
    assert list(source_columns(world)) == columns


def test_a_crawl_of_new_folders_adds_partitions_and_leaves_the_columns(world):
    world.configure(**SNIPPETS["new_folders"])
    world.deliver("day=1/a.csv", csv((1, "a")))
    crawl(world)
    world.deliver("day=1/a.csv", csv((1, "a", "x"), header="id,value,note"))
    world.deliver("day=2/a.csv", csv((2, "a")))
    crawl(world)
    assert list(source_columns(world)) == ["id", "value"]
    assert set(partitions(world)) == {("1",), ("2",)}


@pytest.mark.parametrize(
    ("kind", "content", "classification"),
    [
        ("csv", "id;value\nx;a\ny;b\n", "csv"),
        ("json", '{"records": [{"id": 1, "value": "a"}]}', "json"),
        ("xml", "<orders><order><id>1</id><value>a</value></order></orders>", "xml"),
        ("grok", "1 a\n2 b\n", "log"),
    ],
    ids=["csv", "json", "xml", "grok"],
)
def test_a_classifier_finds_the_columns_that_a_plain_crawl_does_not(world, kind, content, classification):
    world.deliver("a", content)
    crawl(world)
    assert list(source_columns(world)) != ["id", "value"]
    world.configure(**SNIPPETS[kind])
    crawl(world)
    assert list(source_columns(world)) == ["id", "value"]
    assert source_table(world)["Parameters"]["classification"] == classification


@pytest.mark.parametrize("settings", [SNIPPETS["table_level"], {"crawler": {"combine_schemas": False}}])
def test_many_tables_are_an_error_that_names_the_folders_that_differ(world, settings):
    world.deliver("eu/a.csv", csv((1, 20), header="id,vat"))
    world.deliver("us/a.csv", csv((2, "NY"), header="id,state"))
    world.configure(**settings)
    with pytest.raises(AirflowFailException, match="made 2 tables") as failure:
        crawl(world)
    assert f"eu at {world.source}eu/: vat bigint" in str(failure.value)
    assert f"us at {world.source}us/: state string" in str(failure.value)

    world.configure()
    crawl(world)
    assert set(source_columns(world)) == {"id", "vat", "state"}


def test_the_job_gets_every_connection_and_the_crawler_the_network_one(world):
    world.deliver("a.csv", csv((1, "a")))
    world.configure(aws=world.pipeline.aws.model_dump() | SNIPPETS["connections"]["aws"])
    with pytest.raises(AirflowFailException, match="no Glue connection warehouse"):
        world.run()
    connect(world, "warehouse", "jdbc:postgresql://localhost:5432/warehouse")
    connect(world, "private_subnet")
    world.run()
    [target] = world.glue.get_crawler(Name=world.pipeline.crawler_name)["Crawler"]["Targets"]["S3Targets"]
    assert target["ConnectionName"] == "private_subnet"
    job = world.glue.get_job(JobName=world.pipeline.job_name)["Job"]
    assert job["Connections"]["Connections"] == ["warehouse", "private_subnet"]
