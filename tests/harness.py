"""Runs the real operators against the sandbox as Airflow would, but in this process and with deaths on demand."""

import asyncio
import itertools
import json
import threading
import time
from collections import defaultdict
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from types import SimpleNamespace
from unittest.mock import patch

from airflow.exceptions import TaskDeferred
from botocore.config import Config

from airflow_glue_etl import Pipeline, triggers
from airflow_glue_etl.airflow_support.connection import AwsConnection
from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.operators import RedshiftStagingMerge
from airflow_glue_etl.operators.pipeline_tasks import PipelineCrawl, PipelineMerge, PipelineTransform
from airflow_glue_etl.runtime.errors import PERMANENT_MARK, PermanentError
from airflow_glue_etl.runtime.ingest.worker import seal_files
from airflow_glue_etl.runtime.s3 import Objects
from airflow_glue_etl.runtime.spec import JobSpec
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal_reading import files_to_read
from airflow_glue_etl.runtime.store.notes import TableTypes
from airflow_glue_etl.runtime.store.records import new_batch_id
from airflow_glue_etl.sandbox import Sandbox, Timings

ROLE = "arn:aws:iam::123456789012:role/glue-etl"
JOB_STEPS = ("started", "read", "written", "sealed", "committed")
_numbers = itertools.count()


class Killed(BaseException):
    """The worker died. Like SIGKILL, no handler in the product catches it."""


class Fuse:
    """Kills the worker at the nth boundary of its AWS calls: 0 is before the first, 1 after it, and so on."""

    def __init__(self):
        self.left = None
        self.calls = []
        self.lock = threading.Lock()

    def before(self, model, **_):
        with self.lock:
            if self.left is not None and self.left <= 0:
                raise Killed
            self.calls.append(model.name)

    def after(self, model, **_):
        with self.lock:
            if self.left is not None:
                self.left -= 1
                if self.left <= 0:
                    raise Killed


class Cloud(Sandbox):
    def __init__(self):
        super().__init__(timings=Timings.none())
        self.fuse = Fuse()

    @cache  # noqa: B019 - one Cloud lasts the whole session
    def worker_client(self, service, resend=True):
        # No resending, so that each injected fault reaches the product's own handling.
        client = self.client(service, config=Config(retries={"total_max_attempts": 1}))
        client.meta.events.register("before-call", self.fuse.before)
        client.meta.events.register("after-call", self.fuse.after)
        return client

    @cache  # noqa: B019
    def user_client(self, service):
        return self.client(service)

    @contextmanager
    def world(self):
        world = World(self)
        self.job_runner = world.stand_in_job
        self.calls.clear()
        triggers._shared.clear()
        with patch.object(AwsConnection, "clients", lambda _: Clients(self.worker_client)):
            try:
                yield world
            finally:
                world.job_may_end.set()
                self.faults.clear()
                self.fuse.left = None
                self.warehouse.latency = 0
                vars(self.timings).update(vars(Timings.none()))


class World:
    def __init__(self, cloud):
        self.cloud, self.faults = cloud, cloud.faults
        self.name = f"w{next(_numbers)}"
        self.bucket, self.table = f"bucket-{self.name}", f"{self.name}.orders"
        self.s3, self.glue = cloud.user_client("s3"), cloud.user_client("glue")
        self.s3.create_bucket(Bucket=self.bucket)
        self.source = f"s3://{self.bucket}/raw/"
        self.job_dies_after = None
        self.job_may_end = threading.Event()
        self.job_may_end.set()
        self.configure()

    def configure(self, target=(), source=(), **settings):
        keyed = {} if dict(target or ()).get("mode") == "append" else {"key": ["id"]}
        self.pipeline = Pipeline(
            **{
                "name": self.name,
                "source": {"path": self.source, **dict(source)},
                "target": None if target is None else {"table": self.table, **keyed, **dict(target)},
                "aws": {"role": ROLE, "staging": f"s3://{self.bucket}/etl/"},
                "redshift": {"workgroup": "analytics", "database": "dev"},
                **settings,
            }
        )
        self.store = Store(self.s3, self.pipeline.root)

    def deliver(self, name, content, late=False):
        self.s3.put_object(Bucket=self.bucket, Key=f"raw/{name}", Body=content)
        if late:
            self.cloud.backdate(self.bucket, f"raw/{name}", 7200)

    def remove(self, name):
        self.s3.delete_object(Bucket=self.bucket, Key=f"raw/{name}")

    def sql(self, statement):
        return [tuple(row) for row in self.cloud.warehouse.query(statement)[1]]

    def rows(self, columns="id, value"):
        return self.sql(f"SELECT {columns} FROM {self.table} ORDER BY {columns}")

    def job_runs(self, job=None):
        """Oldest first."""
        pages = self.glue.get_paginator("get_job_runs").paginate(JobName=job or self.pipeline.job_name)
        return [run for page in pages for run in page["JobRuns"]][::-1]

    def dag_run(self, deferrable=False, **conf):
        return DagRun(self, conf, deferrable)

    def run(self, deferrable=False, **conf):
        """A whole DAG run; gives the last task's result."""
        return self.dag_run(deferrable, **conf).finish()

    def task(self, kind, **arguments):
        return Task(self, lambda: kind(task_id="task", retries=2, **arguments), DagRun(self, {}, False))

    def merge(self, **arguments):
        """`RedshiftStagingMerge` on its own, as a task."""
        place = {"source": self.source, "table": self.table, "workgroup": "analytics", "database": "dev"}
        return self.task(RedshiftStagingMerge, **{**place, "format": "csv", "key": "id", **arguments})

    def stand_in_job(self, run):
        """The built-in job's steps, with its reader run in threads and not on Spark's executors."""
        try:
            self.job_step(run, "started")
            spec = JobSpec.decode(Objects(self.s3).read(run.arguments["--spec"]), "spec")
            store = Store(self.s3, spec.root)
            numbers = [int(url[-17:-5]) for url in run.new_files("journal", store.journal)]
            files = files_to_read(store, numbers, spec.source) if numbers else None
            self.job_step(run, "read")
            self.seal_then_commit(run, store, spec, files, numbers)
            self.job_step(run, "committed")
        except PermanentError as error:
            raise RuntimeError(f"{PERMANENT_MARK}{error}") from None

    def seal_then_commit(self, run, store, spec, files, numbers):
        seal = store.seal
        store.seal = lambda manifest: (self.job_step(run, "written"), seal(manifest))
        if numbers:
            table = store.read(TableTypes)
            seal_files(store, spec, files[0], batch_id=new_batch_id(run.id), complete=files[1], table=table)
        self.job_step(run, "sealed")
        run.commit()

    def job_step(self, run, step):
        while step == "read" and not self.job_may_end.wait(0.01) and not run.stopped.is_set():
            pass
        if self.job_dies_after == step:
            self.job_dies_after = None
            raise RuntimeError(f"The job died, having {step}.")
        if run.stopped.is_set():
            raise RuntimeError("Stopped.")


class DagRun:
    def __init__(self, world, conf, deferrable):
        self.id, self.conf, self.start_date = f"run-{next(_numbers)}", conf, datetime.now(UTC)

        def task(kind, name):
            arguments = {"task_id": name, "retries": 2, "deferrable": deferrable}
            return Task(world, lambda: kind(pipeline=world.pipeline, **arguments), self)

        self.crawl, self.transform = task(PipelineCrawl, "crawl"), task(PipelineTransform, "transform")
        self.merge = task(PipelineMerge, "merge")
        self.tasks = [self.crawl, self.transform, *([self.merge] if world.pipeline.target else [])]

    def finish(self):
        return [task.result or task.run() for task in self.tasks][-1]

    def clear(self):
        self.start_date = datetime.now(UTC)
        for task in self.tasks:
            task.clear()


class Task:
    """A task instance. As in Airflow, each try and resumption gets a new operator, and only JSON is carried over."""

    def __init__(self, world, make_operator, dag_run):
        self.world, self.make_operator, self.dag_run = world, make_operator, dag_run
        self.try_number, self.max_tries, self.map_index = 0, 2, -1
        self.result = self.deferral = self.operator = None
        self.xcom = {}

    def clear(self):
        self.max_tries = self.try_number + 2
        self.result = self.deferral = None

    def run(self):
        """Finish the try that is deferred, or else make a new one."""
        while self.step() is None:
            pass
        return self.result

    def step(self):
        """Run up to the next deferral."""
        deferral, self.deferral = self.deferral, None
        self.operator = self.make_operator()
        try:
            if deferral:
                event = through_json(asyncio.run(first_event(revive(deferral.trigger))))
                resume = getattr(self.operator, deferral.method_name)
                self.result = resume(self.context(), event=event, **through_json(deferral.kwargs or {}))
            else:
                self.try_number += 1
                self.xcom.clear()
                self.result = through_json(self.operator.execute(self.context()))
        except TaskDeferred as deferred:
            self.deferral = deferred
        return self.result

    def context(self):
        instance = SimpleNamespace(
            dag_id=self.world.name,
            run_id=self.dag_run.id,
            task_id=self.operator.task_id,
            map_index=self.map_index,
            try_number=self.try_number,
            max_tries=self.max_tries,
            get_first_reschedule_date=lambda _: None,
            stats_tags={},
            xcom_push=lambda key, value: self.xcom.update({key: value}),
        )
        return {"ti": instance, "dag_run": self.dag_run, "params": {}, "outlet_events": defaultdict(SimpleNamespace)}


def through_json(value):
    return json.loads(json.dumps(value))


def revive(trigger):
    return type(trigger)(**through_json(trigger.serialize()[1]))


async def first_event(trigger):
    async for event in trigger.run():
        return event.payload
    raise AssertionError("The trigger ended without an event.")


@contextmanager
def dying(world, boundary):
    """Gives a list that is not empty if the worker did die."""
    died = []
    world.cloud.fuse.left = boundary
    try:
        yield died
    except Killed:
        died.append(boundary)
    finally:
        world.cloud.fuse.left = None


def until(look, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)
    return found


def csv(*rows, header="id,value"):
    return "\n".join([header, *(",".join("" if cell is None else str(cell) for cell in row) for row in rows), ""])


def counts(result):
    """The counts of a merge that are not zero."""
    names = ("inserted", "updated", "deleted", "unchanged", "stale", "superseded")
    return {name: result[name] for name in names if result[name]}
