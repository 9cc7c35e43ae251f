import asyncio
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import pytest

from airflow_glue_etl.airflow_support.compat import AirflowException, AirflowFailException
from airflow_glue_etl.glue.workflow_graph import outcomes
from airflow_glue_etl.operators import GlueWorkflowRun
from tests.harness import ROLE, DagRun, Task, csv, dying, revive, until

both_ways = pytest.mark.parametrize("deferrable", [False, True], ids=["blocking", "deferred"])


class Flow:
    """Jobs a to d, which note that they ran, and fail or hang when told to."""

    def __init__(self, world):
        self.world, self.glue, self.name = world, world.glue, world.name
        self.ran, self.failing, self.arguments = [], [], {}
        self.may_end = threading.Event()
        self.may_end.set()
        self.a, self.b, self.c, self.d = (self.job(f"{self.name}-{letter}") for letter in "abcd")
        world.cloud.job_runner = self.run_job

    def job(self, name, **options):
        command = {"Name": "glueetl", "ScriptLocation": f"s3://{self.world.bucket}/job.py"}
        return self.glue.create_job(Name=name, Role=ROLE, Command=command, **options)["Name"]

    def run_job(self, run):
        letter = run.job_name.removeprefix(f"{self.name}-")
        self.arguments[letter] = run.arguments
        self.ran.append(letter)
        until(lambda: self.may_end.is_set() or run.stopped.is_set())
        if letter in self.failing:
            self.failing.remove(letter)
            raise RuntimeError(f"{letter} broke")

    def task(self, deferrable=False, **definition):
        definition = {"jobs": [self.a, self.b, self.c], **definition}
        return self.world.task(GlueWorkflowRun, workflow_name=self.name, definition=definition, deferrable=deferrable)

    def runs(self):
        return self.glue.get_workflow_runs(Name=self.name)["Runs"][::-1]

    def statuses(self):
        return [run["Status"] for run in self.runs()]

    def on_failure_of(self, job, then):
        condition = {"LogicalOperator": "EQUALS", "JobName": job, "State": "FAILED"}
        self.glue.create_trigger(
            Name=f"{self.name}-alarm",
            WorkflowName=self.name,
            Type="CONDITIONAL",
            Predicate={"Conditions": [condition]},
            Actions=[{"JobName": then}],
            StartOnCreation=True,
        )


@pytest.fixture
def flow(world, monkeypatch):
    monkeypatch.setattr("airflow_glue_etl.aws.waiting.backoff", lambda _: 0.01)
    flow = Flow(world)
    yield flow
    flow.may_end.set()


def test_the_documented_workflow_crawls_then_runs_its_jobs(flow, world):
    page = (Path(__file__).parents[2] / "docs/workflows.md").read_text()
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    names["nightly"].render_template_fields({"ds": "2026-01-31"})
    world.deliver("one.csv", csv((1, "a"), (2, "b")))
    world.glue.create_database(DatabaseInput={"Name": world.name})
    targets = {"S3Targets": [{"Path": world.source}]}
    world.glue.create_crawler(Name="sales-raw", Role=ROLE, DatabaseName=world.name, Targets=targets)
    for job in "clean", "by-region", "by-product", "publish":
        flow.job(job)

    result = Task(world, lambda: names["nightly"], DagRun(world, {}, False)).run()

    assert [table["Name"] for table in world.glue.get_tables(DatabaseName=world.name)["TableList"]] == ["raw"]
    assert (flow.ran[0], sorted(flow.ran[1:3]), flow.ran[3:]) == ("clean", ["by-product", "by-region"], ["publish"])
    assert (len(result["succeeded"]), result["not_run"]) == (5, [])
    properties = world.glue.get_workflow_run_properties(Name="sales", RunId=result["run_id"])["RunProperties"]
    assert properties["day"] == "2026-01-31"


@both_ways
def test_a_failed_node_fails_the_task_and_each_retry_resumes_there(flow, deferrable):
    flow.failing = ["b", "c"]
    task = flow.task(deferrable)
    for letter in "bc":
        with pytest.raises(
            AirflowException, match=rf"job {flow.name}-{letter} ended FAILED: .*{letter} broke"
        ) as error:
            task.run()
        assert not isinstance(error.value, AirflowFailException)
    task.run()
    assert flow.ran == list("abbcc")
    assert flow.statuses() == ["COMPLETED"] * 3


def test_a_clear_starts_afresh(flow):
    flow.failing = ["b"]
    task = flow.task()
    with pytest.raises(AirflowException):
        task.run()
    task.clear()
    task.run()
    assert flow.ran == list("ababc")


def test_a_retry_by_glue_counts_as_success(flow):
    flow.failing = ["e"]
    flow.task(jobs=[flow.job(f"{flow.name}-e", MaxRetries=1), flow.a]).run()
    assert flow.ran == list("eea")


def test_a_failed_alarm_is_not_resumed_with_the_job_that_raised_it(flow):
    flow.task().run()
    flow.on_failure_of(flow.b, then=flow.d)
    flow.ran.clear()
    flow.failing = ["b", "d"]
    task = flow.task()
    with pytest.raises(AirflowException, match="d broke"):
        task.run()
    assert task.run()["not_run"] == [f"job {flow.d}"]
    assert flow.ran == list("abdbc")


def test_a_failure_that_a_resumed_run_leaves_out_still_counts():
    def graph(**states):
        runs = {name: [{"JobRunState": state}] if state else [] for name, state in states.items()}
        return {"Nodes": [{"Type": "JOB", "Name": n, "UniqueId": n, "JobDetails": {"JobRuns": runs[n]}} for n in runs]}

    nodes = outcomes([graph(a="FAILED", b="FAILED"), graph(a="SUCCEEDED", b=None)])
    assert [node.id for node in nodes if node.failed] == ["b"]


@pytest.mark.parametrize("resuming", [False, True], ids=["starting", "resuming"])
def test_a_worker_that_dies_at_any_call_repeats_no_job(flow, world, resuming):
    flow.task(jobs=[flow.a, flow.b]).run()
    for boundary in count():
        flow.ran.clear()
        task = flow.task(jobs=[flow.a, flow.b])
        if resuming:
            flow.failing = ["b"]
            with pytest.raises(AirflowException):
                task.run()
        with dying(world, boundary) as died:
            task.run()
        if not died:
            break
        task.run()
        assert flow.ran == list("abb" if resuming else "ab"), boundary
    assert boundary > 5


def test_a_lost_reply_starts_nothing_twice(flow, world):
    flow.failing = ["b", "b"]
    world.faults.add("glue", "StartWorkflowRun", "lose")
    world.faults.add("glue", "ResumeWorkflowRun", "lose")
    task = flow.task()
    for _ in range(2):
        with pytest.raises(AirflowException, match="b broke"):
            task.run()
    assert flow.ran == list("abb")


def test_a_killed_task_stops_its_run_and_the_retry_starts_another(flow):
    flow.may_end.clear()
    task = flow.task()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(task.run)
        until(lambda: flow.ran)
        task.operator.on_kill()
        with pytest.raises(AirflowException, match="told to end"):
            running.result()
    flow.may_end.set()
    task.run()
    assert flow.statuses() == ["STOPPED", "COMPLETED"]
    assert flow.ran == list("aabc")


def test_a_killed_deferral_stops_its_run(flow):
    flow.may_end.clear()
    task = flow.task(deferrable=True)
    until(lambda: task.step() or "run_id" in task.deferral.trigger.watch)
    asyncio.run(revive(task.deferral.trigger).on_kill())
    with pytest.raises(AirflowFailException, match="STOPPED"):
        task.run()
    assert flow.statuses() == ["STOPPED"]


def test_someone_elses_run_is_waited_out_and_never_stopped(flow):
    flow.task().run()
    flow.may_end.clear()
    flow.glue.start_workflow_run(Name=flow.name)
    task = flow.task(deferrable=True)
    task.step()
    asyncio.run(revive(task.deferral.trigger).on_kill())
    flow.may_end.set()
    task.run()
    assert flow.ran == list("abc" * 3)


def test_the_triggers_follow_the_definition(flow):
    flow.task(arguments={"--mode": "full"}).run()
    assert flow.arguments["c"]["--mode"] == "full"
    flow.glue.stop_trigger(Name=f"{flow.name}-stage-2")
    flow.task().run()
    assert "--mode" not in flow.arguments["c"]
    flow.task(jobs=[flow.c, flow.a]).run()
    assert flow.ran == list("abcabcca")

    flow.world.cloud.calls.clear()
    flow.task(jobs=[flow.c, flow.a]).run()
    assert {call[1] for call in flow.world.cloud.calls if "Trigger" in call[1]} == {"GetTrigger"}


def test_glue_starts_it_on_a_schedule_and_then_on_a_batch_of_events(flow, world):
    six = datetime(2026, 1, 31, 6, 15, tzinfo=UTC)
    flow.task(schedule="cron(15 6 * * ? *)").run()
    world.cloud.fire_schedules(six)
    until(lambda: flow.statuses() == ["COMPLETED"] * 2)

    flow.task(batch_size=3).run()
    events = world.cloud.user_client("events")
    events.put_rule(Name=flow.name, EventPattern=f'{{"source": ["{flow.name}"]}}')
    target = {"Id": "1", "Arn": f"arn:aws:glue:us-east-1:123456789012:workflow/{flow.name}", "RoleArn": ROLE}
    events.put_targets(Rule=flow.name, Targets=[target])
    event = {"Source": flow.name, "DetailType": "file", "Detail": "{}"}
    events.put_events(Entries=[event] * 2)
    world.cloud.fire_schedules(six)
    assert len(flow.runs()) == 3
    events.put_events(Entries=[event])
    until(lambda: flow.statuses() == ["COMPLETED"] * 4)
    assert flow.ran == list("abc" * 4)


def test_a_workflow_of_someone_elses_is_run_but_not_redefined(flow, world):
    with pytest.raises(AirflowFailException, match="There is no Glue workflow"):
        world.task(GlueWorkflowRun, workflow_name=flow.name).run()
    flow.glue.create_workflow(Name=flow.name)
    flow.glue.create_trigger(Name=flow.name, WorkflowName=flow.name, Type="ON_DEMAND", Actions=[{"JobName": flow.d}])
    with pytest.raises(AirflowFailException, match="already starts with"):
        flow.task().run()
    assert world.task(GlueWorkflowRun, workflow_name=flow.name).run()["not_run"] == []
    assert flow.ran == ["d"]


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ({"jobs": []}, "name a crawler or some jobs"),
        ({"jobs": ["a", ["b", "a"]]}, "only once"),
        ({"jobs": [{"name": "a"}]}, "takes names"),
        ({"job": "a"}, "It takes crawler, jobs"),
        ({"schedule": "@daily"}, "Glue's form"),
        ({"schedule": "cron(0 6 * * ? *)", "batch_size": 1}, "not both"),
        ({"batch_size": 101}, "1 to 100"),
        ({"batch_window": 60}, "needs a batch_size"),
    ],
)
def test_a_faulty_definition_creates_nothing(flow, definition, message):
    with pytest.raises(AirflowFailException, match=message):
        flow.task(**definition).run()
    assert flow.glue.batch_get_workflows(Names=[flow.name])["Workflows"] == []
