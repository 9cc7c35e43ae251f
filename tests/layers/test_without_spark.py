"""What Airflow's side of the layers does alone: alerts, and racing for the catalog table."""

import json
from pathlib import Path

import pytest

from airflow_glue_etl.airflow_support.compat import AirflowFailException
from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.config import load_project
from airflow_glue_etl.glue.tables import find_table, put_table, storage
from airflow_glue_etl.runtime.errors import PERMANENT_MARK
from airflow_glue_etl.runtime.quality.result import GATE_FAILED
from tests.harness import csv

PIPELINES = Path(__file__).parents[2] / "dags/pipelines"


@pytest.mark.parametrize("sns_works", [True, False])
def test_a_failed_gate_names_the_pipelines_that_it_holds_up(world, sns_works):
    sns, sqs = world.cloud.user_client("sns"), world.cloud.user_client("sqs")
    topic, queue = sns.create_topic(Name=world.name)["TopicArn"], sqs.create_queue(QueueName=world.name)["QueueUrl"]
    arn = sqs.get_queue_attributes(QueueUrl=queue, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]
    sns.subscribe(TopicArn=topic, Protocol="sqs", Endpoint=arn)
    bronze = load_project(PIPELINES).pipelines["payments_bronze"]
    quality = {"suite": "gold.payments.v1", "alert_topic": topic}
    world.configure(name=bronze.name, folder=bronze.folder, project=bronze.project, quality=quality)

    def refuse(run):
        raise RuntimeError(f"{PERMANENT_MARK}{GATE_FAILED}: scored 50%")

    world.cloud.job_runner = refuse
    world.deliver("1.csv", csv((1, "a")))
    if not sns_works:
        world.faults.add("sns", "Publish", "deny")
    with pytest.raises(AirflowFailException, match=r"(?s)scored 50%.*downstream: payments_silver, payments_gold"):
        world.run()
    alerts = [json.loads(message["Body"]) for message in sqs.receive_message(QueueUrl=queue).get("Messages", [])]
    assert [alert["Subject"] for alert in alerts] == ["[P1] Quality gate failed: payments_bronze"] * sns_works


def test_a_slow_publisher_cannot_put_an_old_location_back(world):
    aws = Clients(world.cloud.worker_client)

    def point(location, seen):
        definition = {"Name": "t", "StorageDescriptor": storage("parquet", location, {"id": "int"}), "Parameters": {}}
        return put_table(aws, world.name, definition, seen)

    point("s3://lake/1/", {})
    seen = find_table(aws, world.name, "t")
    assert (point("s3://lake/3/", seen), point("s3://lake/2/", seen)) == (True, False)
    assert find_table(aws, world.name, "t")["StorageDescriptor"]["Location"] == "s3://lake/3/"
