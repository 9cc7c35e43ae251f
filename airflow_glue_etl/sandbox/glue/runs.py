"""One job run, from the queue to its final state."""

from __future__ import annotations

import math
import threading
import time
import traceback
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from airflow_glue_etl.sandbox.glue.bookmarks import Reading, SimulatedBookmark
from airflow_glue_etl.sandbox.glue.connections import Connections
from airflow_glue_etl.sandbox.glue.globs import matcher
from airflow_glue_etl.sandbox.glue.logs import write_log
from airflow_glue_etl.sandbox.glue.region import Region
from airflow_glue_etl.sandbox.protocol import AwsError, Json, present
from airflow_glue_etl.sandbox.storage import ListedFile
from airflow_glue_etl.sandbox.timings import pause, wait_until

_LIVE = ("STARTING", "RUNNING", "STOPPING", "WAITING")
_SHOWN_SETTINGS = (
    *("JobName", "JobMode", "GlueVersion", "Timeout", "MaxCapacity", "WorkerType", "NumberOfWorkers"),
    *("ExecutionClass", "JobRunQueuingEnabled", "SecurityConfiguration", "TriggerName"),
)


class ScriptFailed(Exception):
    """Its text is the run's whole `ErrorMessage`."""


class Runners(NamedTuple):
    script: Callable[[SimulatedJobRun], object]
    stand_in: Callable[[], Callable[[SimulatedJobRun], object] | None]
    """Gives the function, if any, that a run made now calls in place of its script."""


@dataclass
class RunContext:
    """What all the job runs of a region need."""

    region: Region
    connections: Connections
    runners: Runners
    runs: dict[str, SimulatedJobRun] = field(default_factory=dict)


@dataclass
class SimulatedJob:
    definition: Json
    tags: dict[str, str]
    bookmark: SimulatedBookmark
    runs: list[SimulatedJobRun] = field(default_factory=list)
    deleted: bool = False

    def has_free_slot(self) -> bool:
        limit: int = self.definition["ExecutionProperty"].get("MaxConcurrentRuns", 1)
        return sum(run.holds_slot() for run in self.runs) < limit


class SimulatedJobRun:
    """Starts as it is made. A `job_runner` gets one of these.

    `settings` is the job's definition with the start request laid over it.
    """

    def __init__(
        self,
        context: RunContext,
        job: SimulatedJob,
        run_id: str,
        settings: Json,
        on_end: Callable[[SimulatedJobRun], None] | None,
        previous: SimulatedJobRun | None = None,
    ) -> None:
        self.id = run_id
        self.job = job
        self.job_name: str = settings["JobName"]
        self.kind: str = settings["Command"]["Name"]
        self.region = context.region.name
        self.settings = settings
        self.arguments: dict[str, str] = (
            settings.get("DefaultArguments", {})
            | settings.get("Arguments", {})
            | settings.get("NonOverridableArguments", {})
        )
        self.connections: list[str] = settings.get("Connections", {}).get("Connections", [])
        self.attempt: int = previous.attempt + 1 if previous else 0
        self.stopped = threading.Event()
        self.error: str | None = None
        self._context = context
        self._region = context.region
        self._on_end = on_end
        self._previous_id = previous.id if previous else settings.get("JobRunId")
        self._runner = context.runners.stand_in()
        self._created = time.time()
        self._started: float | None = self._created if job.has_free_slot() else None
        self._ended: float | None = None
        self._verdict: str | None = None
        self.state = "STARTING" if self._started else "WAITING"
        job.runs.append(self)
        context.runs[run_id] = self
        self._region.spawn(self._live)

    def new_files(self, transformation_ctx: str, s3_prefix: str) -> list[str]:
        """The URLs that Glue's bookmarked reader would read in this folder and below, oldest first."""
        return [file.url for file in self.select_files(transformation_ctx, [s3_prefix])]

    def select_files(
        self,
        context: str,
        paths: list[str],
        recurse: bool = True,
        exclusions: Iterable[str] = (),
        max_files: int | None = None,
        max_bytes: int | None = None,
    ) -> list[ListedFile]:
        excluded = matcher(exclusions)
        files = {
            file
            for path in paths
            for file in self._region.storage.objects(path)
            for inner in [file.url.partition("://")[2][len(path.partition("://")[2]) :].lstrip("/")]
            if (recurse or "/" not in inner) and not (excluded(file.url) or excluded(inner))
            if not any(part.startswith(("_", ".")) and "=" not in part for part in inner.split("/"))
        }

        def bound(new: list[ListedFile]) -> int:
            if max_bytes:
                return max(1, bisect_right(list(accumulate(file.size for file in new)), max_bytes))
            return max_files or len(new)

        with self._region.lock:
            return self.reading.select(context, list(files), bound)

    def commit(self) -> None:
        """What `job.commit()` does. A run that was stopped is dead by then, so it moves nothing."""
        with self._region.lock:
            if not self.stopped.is_set():
                self.reading.commit(self.id)

    def connection_url(self, name: str) -> str:
        return self._context.connections.url(name)

    def log(self, text: str, group: str = "output") -> None:
        """Add a line to the run's `output` or `error` log."""
        prefix = self.arguments.get("--custom-logStream-prefix")
        stream = f"{prefix}-{self.id}" if prefix else self.id
        if text and not self._region.closed.is_set():
            write_log(self._region.account, self.region, f"{self._log_group()}/{group}", stream, text)

    def force(self, state: str, error: str | None = None) -> None:
        """End the run in this state, killing its work. A state that is not final, such as WAITING, is only shown."""
        with self._region.lock:
            if self._ended or self._verdict:
                return
            if state in _LIVE:
                self.state = state
            else:
                self._verdict, self.error = state, error
                self.stopped.set()

    def stop(self) -> bool:
        with self._region.lock:
            self.force("STOPPING")
            self.force("STOPPED")
            return self._ended is None

    def holds_slot(self) -> bool:
        released = self._ended is not None and time.time() >= self._ended + self._region.timings.slot_hold
        return self._started is not None and not released

    def describe(self) -> Json:
        seconds = math.ceil((self._ended or time.time()) - self._started) if self._started else 0
        metered = self.settings.get("ExecutionClass") == "FLEX" or self.arguments.get("--enable-auto-scaling") == "true"
        return {name: self.settings[name] for name in _SHOWN_SETTINGS if name in self.settings} | present(
            Id=self.id,
            Attempt=self.attempt,
            PreviousRunId=self._previous_id,
            JobRunState=self.state,
            StateDetail="Waiting for a free slot" if self.state == "WAITING" else None,
            StartedOn=self._created,
            LastModifiedOn=self._ended or self._created,
            CompletedOn=self._ended,
            Arguments=None if self.attempt else self.settings.get("Arguments"),
            ErrorMessage=self.error if self._ended else None,
            ExecutionTime=seconds,
            DPUSeconds=seconds * self.settings["MaxCapacity"] if metered and self._ended else None,
            LogGroupName=self._log_group(),
        )

    def _log_group(self) -> str:
        usual = "/aws-glue/python-jobs" if self.kind == "pythonshell" else "/aws-glue/jobs"
        return self.arguments.get("--custom-logGroup-prefix", usual)

    def _live(self) -> None:
        region = self._region
        wait_until(self._take_slot, self.stopped)
        failure = None if self.stopped.is_set() else self._work()
        if self._verdict == "STOPPED":
            pause(lambda: region.timings.stopping, region.closed)
        with region.lock:
            self.state = self._verdict or ("FAILED" if failure else "SUCCEEDED")
            self.error = self.error if self._verdict else failure
            self._ended = time.time()
            if self.state != "FAILED" or self.attempt >= self.settings["MaxRetries"]:
                if self._on_end and not region.closed.is_set():
                    self._on_end(self)
                return
        pause(lambda: region.timings.retry_gap, region.closed)
        with region.lock:
            if not region.closed.is_set() and not self.job.deleted:
                run_id = f"{self.id.partition('_attempt_')[0]}_attempt_{self.attempt + 1}"
                SimulatedJobRun(self._context, self.job, run_id, self.settings, self._on_end, self)

    def _take_slot(self) -> bool:
        with self._region.lock:
            if self._started is None and self.job.has_free_slot():
                self._started = time.time()
                self.force("STARTING")
            return self._started is not None

    def _work(self) -> str | None:
        """Run the script to its end, its timeout or a stop. Gives the error message, if it failed."""
        failures: list[str] = []
        timings, started = self._region.timings, time.time()
        with self._region.lock:
            if self.state == "STARTING":
                self.force("RUNNING")
        worker = self._region.spawn(lambda: self._execute(failures))
        while worker.is_alive() and not self.stopped.is_set():
            if time.time() - started > self.settings.get("Timeout", math.inf) * timings.minute:
                self.force("TIMEOUT")
            worker.join(0.02)
        # A script is killed, and its output is in S3 before the run ends. A function can only be left behind.
        worker.join(0.2 if self._runner else None)
        pause(lambda: timings.minimum_job, self.stopped, since=started)
        return failures[0] if failures else None

    def _execute(self, failures: list[str]) -> None:
        try:
            with self._region.lock:
                for name in self.connections:
                    self._context.connections.connections.require(name)
                arguments = self.arguments if self.kind == "glueetl" else {}
                self.reading = Reading(self.job.bookmark, arguments, [run.id for run in self.job.runs], time.time())
            (self._runner or self._context.runners.script)(self)
        except (ScriptFailed, AwsError) as error:
            failures.append(str(error))
        except BaseException as error:
            self.log(traceback.format_exc(), "error")
            failures.append(f"{type(error).__name__}: {error}")
