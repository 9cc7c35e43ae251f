"""How long after a step's end a task notices, and what many waits cost a triggerer."""

import asyncio
import gc
import random
import statistics
import time
from dataclasses import asdict
from functools import partial

from airflow.providers.amazon.aws.operators.glue import GlueJobOperator
from airflow.providers.amazon.aws.operators.glue_crawler import GlueCrawlerOperator
from airflow.providers.amazon.aws.operators.redshift_data import RedshiftDataOperator

from airflow_glue_etl.airflow_support.connection import AwsConnection
from airflow_glue_etl.aws.waiting import poll_interval
from airflow_glue_etl.glue.runs import RunWatch
from airflow_glue_etl.triggers import WatchTrigger
from benchmarks.result import Result
from benchmarks.stage import stage, timed
from tests.harness import ROLE, csv, first_event

AMAZON = "Amazon's operators"
MODES = {"blocking": False, "deferred": True}
AMAZON_INTERVALS = {"blocking": (5, 6, 10), "deferred": (5, 60, 10)}
"""Its defaults for a crawler, a job and a statement."""


def measure(quick):
    return [*short_steps(quick), *long_steps(), *crowded_triggerer(50 if quick else 500), *quiet_run()]


def set_durations(world, crawl, job, statement):
    world.cloud.timings.crawl, world.cloud.timings.minimum_job = crawl, job
    warehouse, handle = world.cloud.warehouse, type(world.cloud.warehouse).handle

    def slow_loads(operation, request):
        # The step is the load. Our look-ups around it run at their natural speed, and count as idle time.
        text = str(request)
        if "ExecuteStatement" in operation:
            warehouse.latency = statement if "MERGE INTO" in text or "the load" in text else 0
        return handle(warehouse, operation, request)

    warehouse.handle = slow_loads


def short_steps(quick):
    """Whole tasks' wall time less the steps' own, so it includes making clients, listing and planning."""
    steps = (1, 1, 0.5) if quick else (7, 8, 1)
    with stage() as world:
        world.deliver("0.csv", csv((0, "a")))
        world.run()
        set_durations(world, *steps)
        for number, (mode, deferrable) in enumerate(MODES.items(), 1):
            world.deliver(f"{number}.csv", csv((number, "a")))
            ours = timed(partial(world.run, deferrable)) - sum(steps)
            if quick and deferrable:
                continue
            theirs = timed(partial(amazon_run, world, deferrable)) - sum(steps)
            work = "Idle time after steps of {}, {} and {} s, {}".format(*steps, mode)
            yield Result(work, ours, AMAZON, theirs, "s", None if quick else theirs / 3)


def amazon_run(world, deferrable):
    redshift = {"sql": "SELECT 'the load'", "workgroup_name": "analytics", "database": "dev"}
    for kind, arguments in (
        (GlueCrawlerOperator, {"config": {"Name": world.pipeline.crawler_name}}),
        (GlueJobOperator, {"job_name": world.pipeline.job_name}),
        (RedshiftDataOperator, redshift),
    ):
        task = world.task(kind, deferrable=deferrable, do_xcom_push=False, **arguments)
        task.step()
        if task.deferral:
            asyncio.run(first_event(task.deferral.trigger))


def simulate(duration, interval):
    """Seconds of idling, and status calls."""
    now, calls = 0.0, 1
    while now < duration:
        now, calls = now + interval(now), calls + 1
    return now - duration, calls


def long_steps():
    """On a simulated clock, each step within 20% of the time that it took in the run before."""
    chance, usual = random.Random(1), (120, 300, 20)
    runs = [[(step, step * chance.uniform(0.8, 1.2)) for step in usual] for _ in range(2000)]

    def means(intervals):
        waits = [[simulate(actual, intervals(place, last)) for place, (last, actual) in enumerate(run)] for run in runs]
        return [statistics.mean(sum(wait[part] for wait in run) for run in waits) for part in (0, 1)]

    idle, calls = means(lambda _, last: partial(poll_interval, expected=last))
    theirs = {
        mode: means(lambda place, _, fixed=fixed: lambda _: fixed[place]) for mode, fixed in AMAZON_INTERVALS.items()
    }
    work = "Steps near 120, 300 and 20 s (simulated)"
    return [
        Result(f"{work}: idle time", idle, f"{AMAZON}, blocking", theirs["blocking"][0], "s", 2),
        Result(f"{work}: idle time", idle, f"{AMAZON}, deferred", theirs["deferred"][0], "s", 8),
        Result(f"{work}: status calls", calls, f"{AMAZON}, blocking", theirs["blocking"][1], "calls", 1),
    ]


def crowded_triggerer(waits):
    """The sandbox's threads share this interpreter, which makes the figure worse than a triggerer's own."""

    async def longest_block(triggers, finish):
        tasks = [asyncio.create_task(first_event(trigger)) for trigger in triggers]
        asyncio.get_running_loop().call_later(20, finish)
        longest = 0.0
        while not all(task.done() for task in tasks):
            began = time.perf_counter()
            await asyncio.sleep(0.01)
            longest = max(longest, time.perf_counter() - began - 0.01)
        return longest, sum("error" in task.result() for task in tasks)

    with stage() as world:
        world.job_may_end.clear()
        world.cloud.job_runner = lambda run: world.job_may_end.wait()
        command = {"Name": "glueetl", "ScriptLocation": "s3://code/job.py"}
        world.glue.create_job(Name="job", Role=ROLE, Command=command)
        # One run for all, since each would cost the sandbox a thread. Every wait still makes its own calls.
        run_id = world.glue.start_job_run(JobName="job")["JobRunId"]
        watches = [RunWatch(job="job", run_id=run_id, ours=True) for _ in range(waits)]
        world.faults.add("glue", "GetJobRun", "throttle", times=waits // 2, skip=waits)
        triggers = [WatchTrigger(watch.dump(), asdict(AwsConnection())) for watch in watches]
        gc.freeze()  # as Airflow's triggerer does when it starts; a full collection would also walk the sandbox
        longest, failed = asyncio.run(longest_block(triggers, world.job_may_end.set))
    assert not failed, f"{failed} waits failed"
    return [
        Result(f"{waits} deferred waits, throttled: longest block", longest * 1000, "Airflow's warning", 200, "ms", 1)
    ]


def quiet_run():
    def billed(action):
        world.cloud.calls.clear()
        action()
        return sum(
            operation.startswith("Start") or "ExecuteStatement" in operation for _, operation in world.cloud.calls
        )

    with stage() as world:
        world.deliver("0.csv", csv((0, "a")))
        world.run()
        ours, theirs = billed(world.run), billed(partial(amazon_run, world, False))
    return [Result("A run with nothing new: crawls, job runs and SQL", ours, AMAZON, theirs, "started", 1)]
