import pytest

from airflow_glue_etl import Pipeline
from airflow_glue_etl.airflow_support.compat import AirflowException, AirflowFailException
from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.pipeline.sources import source_of
from tests.harness import counts
from tests.layers.lake import layer
from tests.sources.snippets import SNIPPETS, connect, source_columns


def configure(world, snippet, **target):
    world.cloud.job_runner = None
    kept = {name: getattr(world.pipeline, name) for name in ("name", "aws", "redshift")}
    world.pipeline = Pipeline(
        **kept, source=snippet["source"], target=snippet["target"] | target | {"table": world.table}
    )


def test_jdbc_reads_past_its_bookmark_and_a_crash_before_the_commit_doubles_nothing(world):
    def shop(statement):
        world.cloud.warehouse.query(statement, database="shop")

    connect(world, "shop", "jdbc:postgresql://localhost:5432/shop")
    shop("CREATE TABLE changes (seq integer, id integer, value varchar(10))")
    shop("INSERT INTO changes VALUES (3, 1, 'newer'), (1, 1, 'older'), (2, 2, 'a')")
    configure(world, SNIPPETS["jdbc"])
    world.run()
    assert world.rows() == [(1, "newer"), (2, "a")]
    assert source_columns(world) == {"seq": "int", "id": "int", "value": "string"}
    assert world.glue.get_job(JobName=world.pipeline.job_name)["Job"]["Connections"]["Connections"] == ["shop"]

    shop("INSERT INTO changes VALUES (4, 2, 'b'), (5, 3, 'b')")
    shop("ALTER TABLE changes ADD COLUMN more integer")  # which the job notes after its seal
    world.faults.add("s3", "PutObject", "deny", match="notes/columns")
    with pytest.raises((AirflowException, AirflowFailException), match="AccessDenied"):
        world.run()
    result = world.run()
    assert (len(result["batches"]), result["rows_read"]) == (2, 4)
    assert world.rows() == [(1, "newer"), (2, "b"), (3, "b")]
    assert world.run()["batches"] == []

    configure(
        world, SNIPPETS["jdbc"] | {"source": {"jdbc": {"connection": "shop", "table": "changes"}}}, mode="snapshot"
    )
    with pytest.raises(AirflowFailException, match=r"2 rows with id = \d, and nothing says which is the newest"):
        world.run()
    configure(
        world, SNIPPETS["jdbc"] | {"source": {"jdbc": {"connection": "shop", "table": "changes"}}}, version="more"
    )
    with pytest.raises(AirflowFailException, match=r"2 rows with id = \d, and nothing says which is the newest"):
        world.run(bookmark="reset", accept=True)


def test_increments_from_jdbc_cannot_be_appended_here_or_downstream(world):
    with pytest.raises(ValueError, match=r"cannot be append .* use upsert"):
        configure(world, SNIPPETS["jdbc"], mode="append", key=[])
    bronze = layer(world, "bronze", target={"key": ["id"]}, source=SNIPPETS["jdbc"]["source"])
    with pytest.raises(ValueError, match=r"cannot be append .* use upsert"):
        layer(world, "silver", bronze)


@pytest.mark.parametrize(
    ("url", "table", "path"),
    [
        ("jdbc:postgresql://db:5432/shop?ssl=true", "orders", "shop/public/orders"),
        ("jdbc:mysql://db:3306/shop", "sales.orders", "sales/orders"),
        ("jdbc:sqlserver://db:1433;databaseName=shop;encrypt=true", "sales.orders", "shop/sales/orders"),
        ("jdbc:oracle:thin://@db:1521/orcl", "orders", "orcl/orders"),
        ("jdbc:oracle:thin://@db:1521:orcl", "sales.orders", "orcl/sales/orders"),
    ],
)
def test_the_crawlers_path_follows_the_engine(world, url, table, path):
    connect(world, world.name, url)
    world.configure(source={"path": None, "jdbc": {"connection": world.name, "table": table}})
    [target] = source_of(world.pipeline).crawler_targets(Clients(world.cloud.worker_client))["JdbcTargets"]
    assert target["Path"] == path


def test_dynamodb_is_loaded_as_a_snapshot(world):
    dynamodb = world.cloud.user_client("dynamodb")
    dynamodb.create_table(
        TableName="customers",
        KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}],
        AttributeDefinitions=[{"AttributeName": "id", "AttributeType": "N"}],
        BillingMode="PAY_PER_REQUEST",
    )
    for key in "123":
        dynamodb.put_item(TableName="customers", Item={"id": {"N": key}, "value": {"S": "a"}})
    configure(world, SNIPPETS["dynamodb"])
    world.run()
    assert source_columns(world) == {"id": "bigint", "value": "string"}

    dynamodb.delete_item(TableName="customers", Key={"id": {"N": "1"}})
    dynamodb.put_item(TableName="customers", Item={"id": {"N": "2"}, "homeTown": {"S": "Oslo"}})
    assert counts(world.run()) == {"updated": 1, "deleted": 1, "unchanged": 1}
    assert world.rows("id, value, home_town") == [(2, None, "Oslo"), (3, "a", None)]
