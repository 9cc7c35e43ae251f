import asyncio
import json
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from airflow.exceptions import TaskDeferred

from airflow_glue_etl import load_dags
from airflow_glue_etl.airflow_support import compat
from airflow_glue_etl.config import load_project
from airflow_glue_etl.operators.on_arrival import ArrivalSettings, FilesLandedSensor, FilesLandedTrigger
from airflow_glue_etl.pipeline import arrival_queue, arrival_route
from airflow_glue_etl.pipeline.arrival_queue import QueueSettled
from tests.harness import csv, first_event, revive, through_json

PAGE = (Path(__file__).parents[2] / "docs/arrival.md").read_text(encoding="utf-8")
ORDERS, OWN_QUEUE = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
DEFAULTS = "aws: {role: glue, staging: 's3://etl'}\nredshift: {workgroup: analytics, database: dev}\n"
PLAIN = ORDERS.partition("on_arrival")[0]


@pytest.fixture
def write(tmp_path):
    def write(defaults="", **files):
        for name, text in {"defaults": DEFAULTS + defaults, **files}.items():
            (tmp_path / f"{name}.yaml").write_text(text, encoding="utf-8")
        return tmp_path

    return write


@pytest.fixture
def sqs(world):
    client = world.cloud.worker_client("sqs", True)

    def without_waiting(params, **_):  # the sandbox's queue has one server, so no message can be missed
        params["WaitTimeSeconds"] = 0

    client.meta.events.register("provide-client-params.sqs.ReceiveMessage", without_waiting)
    world.configure(on_arrival={"quiet": "0.3s"}, crawler="never")
    yield world.cloud.user_client("sqs")
    client.meta.events.unregister("provide-client-params.sqs.ReceiveMessage", without_waiting)


class Triggerer:
    """Runs a pipeline's watcher until it is told to restart."""

    def __init__(self, world, runner):
        self.world, self.runner = world, runner
        self.restart()

    def restart(self):
        self.events = revive(FilesLandedTrigger(**vars(ArrivalSettings.of(self.world.pipeline)))).run()

    def event(self, seconds=30):
        return through_json(self.runner.run(asyncio.wait_for(anext(self.events), seconds)).payload)


@pytest.fixture
def triggerer(world, sqs):
    with asyncio.Runner() as runner:
        yield Triggerer(world, runner)


def test_a_burst_makes_one_event_and_a_file_during_its_run_another(world, triggerer):
    world.deliver("early.csv", csv((0, "before the rule")))
    assert triggerer.event() == {"messages": 0}
    world.s3.put_object(Bucket=world.bucket, Key="elsewhere/1.csv", Body="")
    for number in range(1, 101):
        world.deliver(f"{number}.csv", csv((number, "burst")))
    assert triggerer.event() == {"messages": 100}

    run = world.dag_run()
    run.crawl.run()
    world.deliver("late.csv", csv((101, "late")))
    assert run.finish()["inserted"] == 101
    assert triggerer.event() == {"messages": 1}
    assert world.run()["inserted"] == 1
    with pytest.raises(TimeoutError):
        triggerer.event(seconds=0.6)


def test_a_burst_is_waited_out_but_a_stream_is_not(world, sqs, monkeypatch):
    url = sqs.create_queue(QueueName=world.name)["QueueUrl"]
    aws = SimpleNamespace(client=lambda *_: sqs)

    def ends_at(arrivals):
        watch = QueueSettled(url=url, quiet=60, max_wait=300, began=1000)
        for second in range(0, 4000, 30):
            monkeypatch.setattr(arrival_queue, "time", SimpleNamespace(time=lambda second=second: 1000 + second))
            if second in arrivals:
                sqs.send_message(QueueUrl=url, MessageBody="file")
            if watch.look(aws):
                return second
        return None

    assert ends_at({0, 30, 60}) == 120
    assert ends_at(range(0, 4000, 30)) == 300


def test_a_restart_makes_up_for_an_event_that_was_lost(world, triggerer):
    triggerer.event()
    world.deliver("one.csv", csv((1, "a")))
    triggerer.event()  # the message is gone, and the triggerer dies before Airflow has stored this
    triggerer.restart()
    assert triggerer.event() == {"messages": 0}


def test_the_route_spares_other_notifications_and_is_mended(world, sqs, triggerer, monkeypatch):
    monkeypatch.setattr(arrival_route, "WARM_UP_SECONDS", 0)
    theirs = {"Id": "theirs", "QueueArn": "arn:aws:sqs:us-east-1:123456789012:theirs", "Events": ["s3:ObjectRemoved:*"]}
    settings = {"QueueConfigurations": [theirs]}
    for _ in "made", "mended":
        world.s3.put_bucket_notification_configuration(Bucket=world.bucket, NotificationConfiguration=settings)
        triggerer.restart()
        assert triggerer.event() == {"messages": 1}, "a message stands for the files that land as S3 warms up"
        found = world.s3.get_bucket_notification_configuration(Bucket=world.bucket)
        assert (found["QueueConfigurations"], found["EventBridgeConfiguration"]) == ([theirs], {})
    triggerer.restart()
    assert triggerer.event() == {"messages": 0}

    [url] = sqs.list_queues(QueueNamePrefix=f"glue-etl-{world.name}-")["QueueUrls"]
    policy = json.loads(sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["Policy"])["Attributes"]["Policy"])
    rule = world.cloud.user_client("events").describe_rule(Name=url.rpartition("/")[2])
    assert policy["Statement"][0]["Condition"] == {"ArnEquals": {"aws:SourceArn": rule["Arn"]}}


def test_a_bucket_in_another_region_is_reported(world, triggerer):
    world.s3.create_bucket(Bucket=f"{world.bucket}-eu", CreateBucketConfiguration={"LocationConstraint": "eu-west-1"})
    world.configure(on_arrival=True, source={"path": f"s3://{world.bucket}-eu/raw/"})
    triggerer.restart()
    assert "sends its events to eu-west-1" in triggerer.event()["error"]


def test_runs_go_on_until_a_missing_queue_is_made(world, sqs, triggerer, monkeypatch):
    monkeypatch.setattr("airflow_glue_etl.operators.on_arrival.BLIND_SECONDS", 0)
    monkeypatch.setenv("AIRFLOW_VAR_QUEUE", world.name)
    queue = f"{sqs.meta.endpoint_url}/123456789012/{{{{ var.value.queue }}}}"
    world.configure(on_arrival={"queue": queue, "quiet": "0s"})
    triggerer.restart()
    assert all("does not exist" in triggerer.event()["error"] for _ in range(2))
    url = sqs.create_queue(QueueName=world.name)["QueueUrl"]
    assert triggerer.event() == {"messages": 0}
    sqs.send_message(QueueUrl=url, MessageBody="anything")
    assert triggerer.event() == {"messages": 1}
    assert "EventBridgeConfiguration" not in world.s3.get_bucket_notification_configuration(Bucket=world.bucket)


def test_the_task_for_airflow_2_waits_unless_news_is_owed(world, sqs, monkeypatch):
    paused = []
    monkeypatch.setattr(compat, "dag_is_paused", lambda _: bool(paused))
    monkeypatch.setattr("airflow_glue_etl.operators.on_arrival._PAUSE_CHECK_SECONDS", 0)
    sensor = FilesLandedSensor(task_id="wait", pipeline=world.pipeline)

    def execute(previous="success", try_number=1):
        instance = SimpleNamespace(
            try_number=try_number, get_previous_ti=lambda: previous and SimpleNamespace(state=previous)
        )
        return sensor.execute({"ti": instance})

    def resume(deferral):
        return sensor.resume({}, asyncio.run(first_event(revive(deferral.value.trigger))))

    assert execute(previous=None) == execute(previous="failed") == execute(try_number=2) == {"messages": 0}
    with pytest.raises(TaskDeferred) as waiting:
        execute()
    world.deliver("one.csv", csv((1, "a")))
    paused.append(True)
    with pytest.raises(TaskDeferred) as held:
        resume(waiting)
    paused.clear()
    assert resume(held) == {"messages": 1}


@pytest.mark.skipif(not compat.AIRFLOW_3, reason="Airflow 2 has no watchers")
def test_the_documented_pipeline_is_watched(write, world, triggerer):
    folder = write(orders=ORDERS.replace("acme-raw/orders", f"{world.bucket}/raw").replace("1m", "0s"))
    timetable = load_dags({}, folder)["orders"].timetable
    assert getattr(timetable, "batch_asset_events", True)
    [watcher] = getattr(timetable.asset_condition, "objects", [timetable.asset_condition])[0].watchers
    triggerer.events = revive(watcher.trigger).run()
    triggerer.event()
    world.deliver("one.csv", csv((1, "a")))
    assert triggerer.event() == {"messages": 1}


def test_parsing_needs_no_boto3(write):
    code = "import sys, airflow_glue_etl as etl; dag = etl.load_dags({}, sys.argv[1])['orders']"
    code += "; print(list(dag.task_dict), 'botocore' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, write(orders=ORDERS)], capture_output=True, text=True)
    assert "['crawl', 'transform', 'merge'] False" in done.stdout, done.stderr


def test_the_nearer_of_schedule_and_on_arrival_wins(write):
    files = {
        "plain": PLAIN,
        "off": PLAIN + "on_arrival: no",
        "timed": PLAIN + "schedule: 1h",
        "lake": "source: {path: 's3://raw/a/'}\ntarget: {path: 's3://lake/a/'}",
        "fed": "source: {pipeline: lake}\ntarget: {table: fed, key: id}",
    }
    project = load_project(write("on_arrival: true", **files))
    assert project.broken == {}
    assert {name for name, pipeline in project.pipelines.items() if pipeline.on_arrival} == {"plain", "lake"}
    own = load_project(write("schedule: 1h", own=PLAIN + OWN_QUEUE)).pipelines["own"]
    assert (own.schedule, own.resolve(str).on_arrival.queue[-13:]) == (None, "orders-landed")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a": ORDERS + "schedule: 1h"}, "remove one of the two"),
        ({"a": PLAIN + "on_arrival: {queue: orders}"}, "not a queue's URL"),
        ({"a": PLAIN + "on_arrival: {quite: 1m}"}, "quiet"),
        ({"a": PLAIN + OWN_QUEUE, "b": PLAIN + OWN_QUEUE}, "b has the same queue"),
        (
            {"a": "source: {dynamodb: {table: t}}\ntarget: {table: t, mode: snapshot, key: id}\non_arrival: true"},
            "in S3",
        ),
    ],
)
def test_mistakes_are_explained(write, files, message):
    assert message in "".join(map(str, load_project(write(**files)).broken["a"]))
