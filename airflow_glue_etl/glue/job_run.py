"""Start a Glue job run exactly once, or find the one that an earlier try started, and see it to its end."""

import logging
from collections.abc import Mapping
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import CLOCK_SKEW_SECONDS, Attempt, Result, Watch, Work
from airflow_glue_etl.glue.bookmark import BEFORE, OPTION, Bookmark, BookmarkRequest
from airflow_glue_etl.glue.job_definition import JobDefinition, as_arguments, deploy, find_job
from airflow_glue_etl.glue.resources import undefined
from airflow_glue_etl.glue.runs import (
    Run,
    RunWatch,
    argument,
    failure,
    first_attempt_id,
    runs_of,
    unfinished_runs,
    usage,
)
from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError

log = logging.getLogger(__name__)

MARK = "--glue_etl_task"
_ALWAYS_SEARCHED = 50


class GlueJob:
    """The job that a `JobRun` runs. A pipeline's jobs override the methods, which it calls in this order."""

    def __init__(
        self,
        aws: Clients,
        name: str,
        request: BookmarkRequest,
        arguments: Mapping[str, Any] | None = None,
        definition: JobDefinition | None = None,
    ) -> None:
        self.aws, self.name, self.request, self.definition = aws, name, request, definition
        self.arguments = as_arguments(arguments or {})
        self.bookmark = Bookmark(aws, name)

    def trusts(self, first_attempt: Run, succeeded: set[str]) -> bool:
        """Whether an earlier try's run did the task's work."""
        return first_attempt["Id"] in succeeded

    def settle(self) -> None:
        """Tidy up after earlier runs. None is live."""

    def has_work(self, position: str | None) -> bool:
        return True

    def prepare_run(self, attempt: Attempt, memo: dict[str, Any]) -> dict[str, str]:
        """Get ready for a run that is about to start, and give further arguments for it."""
        return {}

    def full_definition(self) -> JobDefinition | None:
        """The definition with the files that are slow to make, which only a run that starts needs."""
        return self.definition

    def failed(self, run: Run) -> GlueEtlError:
        return failure(run)

    def succeeded(self, run: Run, first_attempt: Run) -> Result:
        """What to add to the task's result."""
        return {}

    def read_all(self, first_attempt: Run) -> bool:
        """Whether a run that began before this try did has left nothing for it to read."""
        return True


class JobRun(Work):
    def __init__(self, attempt: Attempt, job: GlueJob) -> None:
        super().__init__(job.aws, attempt)
        self.job, self.name, self.request, self.bookmark = job, job.name, job.request, job.bookmark

    def advance(self, finished: Watch | None) -> Watch | Result:
        if isinstance(finished, RunWatch) and finished.ours and (result := self._conclude(finished)):
            return result
        existing = find_job(self.aws, self.name)
        if existing is None and self.job.definition is None:
            raise undefined(self.aws, "job", self.name)
        job = self.job.definition.render()[0] if self.job.definition else existing or {}
        self.request.require_support(self.name, job)
        runs = self._recent_runs() if existing else []
        retries = (existing or {}).get("MaxRetries", 0)
        unfinished = unfinished_runs(runs, retries)
        streaming = job["Command"].get("Name") == "gluestreaming"
        if streaming and (live := next((run for run in unfinished if run["JobRunState"] != "STOPPING"), None)):
            return self._result(live)
        if not streaming and (earlier := self._earlier_run(runs, unfinished)):
            log.info("Found run %s, which this task started.", earlier["Id"])
            return self._watch(earlier["Id"], retries, runs, ours=True, began=earlier["StartedOn"].timestamp())
        if unfinished and (streaming or job.get("ExecutionProperty", {}).get("MaxConcurrentRuns", 1) == 1):
            other = unfinished[0]
            log.info("Waiting for run %s, which is not this task's.", other["Id"])
            return self._watch(other["Id"], retries, runs, ours=False, began=other["StartedOn"].timestamp())
        return self._start(job, existing, runs, streaming)

    def _start(
        self, job: Mapping[str, Any], existing: Mapping[str, Any] | None, runs: list[Run], streaming: bool
    ) -> Watch | Result:
        if existing:
            self.job.settle()
        if self.request.moves:
            self._move_once(runs)
        arguments = {**self.job.arguments, MARK: self.attempt.mark}
        if job["Command"].get("Name", "glueetl") == "glueetl":
            arguments[OPTION] = self.request.option
        position = None
        if self.request.action != "disable":
            position = arguments[BEFORE] = self.bookmark.position()
        if self.request.run and self.request.is_range:
            arguments |= self.bookmark.range_arguments(self.request.run, self.request.until or self.request.run)
        elif not self.job.has_work(position):
            log.info("Nothing new to read, so no job run is started.")
            return self.memo.get("result") or self._result({"Id": None, "JobRunState": None})
        arguments |= self.job.prepare_run(self.attempt, self.memo)
        if definition := self.job.full_definition():
            deploy(self.aws, self.name, definition, existing)
        if fixed := [
            name
            for name, value in job.get("NonOverridableArguments", {}).items()
            if arguments.get(name, value) != value
        ]:
            raise PermanentError(
                f"Glue job {self.name} would ignore {', '.join(fixed)}, which it has as non-overridable."
            )
        glue = self.aws.glue_once
        try:
            # Were it queued, a start that should have been refused would run later, on another bookmark.
            run_id = glue.start_job_run(JobName=self.name, Arguments=arguments, JobRunQueuingEnabled=False)["JobRunId"]
        except (
            glue.exceptions.ConcurrentRunsExceededException,
            glue.exceptions.ResourceNumberLimitExceededException,
        ) as error:
            log.info("Glue has no free slot yet: %s", error)
            return self.back_off()
        log.info("Started run %s of job %s with bookmark %s.", run_id, self.name, self.request.action)
        if streaming:
            return self._result({"Id": run_id, "JobRunState": "STARTING"})
        return self._watch(run_id, job.get("MaxRetries", 0), runs, ours=True)

    def _recent_runs(self) -> list[Run]:
        runs: list[Run] = []
        for run in runs_of(self.aws, self.name):
            runs.append(run)
            too_old = self.attempt.first or run["StartedOn"].timestamp() < self.attempt.since - CLOCK_SKEW_SECONDS
            if too_old and len(runs) >= _ALWAYS_SEARCHED:
                break
        return runs

    def _earlier_run(self, runs: list[Run], unfinished: list[Run]) -> Run | None:
        """A run to adopt: one that this try started unawares, this task's live one, or an earlier try's success."""
        live = {first_attempt_id(run["Id"]) for run in unfinished if run["JobRunState"] != "STOPPING"}
        succeeded = {first_attempt_id(run["Id"]) for run in runs if run["JobRunState"] == "SUCCEEDED"}
        run = next((run for run in runs if argument(run, MARK).startswith(f"{self.attempt.task}-")), None)
        if run is None or run["Id"] in self.memo.get("concluded", []):
            return None
        mark = argument(run, MARK)
        adopt = (
            mark == self.attempt.mark
            or run["Id"] in live
            or (self.attempt.made(mark) and self.job.trusts(run, succeeded))
        )
        return run if adopt else None

    def _move_once(self, runs: list[Run]) -> None:
        if self.memo.get("moved") or any(self.attempt.made(argument(run, MARK)) for run in runs):
            return
        destination = self.bookmark.destination(self.request)
        since = [run for run in runs if run["StartedOn"].timestamp() >= self.attempt.since]
        # A try that died between the move and the start left no run, but another may have read on from there.
        if self.attempt.first or not self.bookmark.was_read_from(destination, since):
            self.bookmark.move_to(destination)
        self.memo["moved"] = True

    def _watch(self, run_id: str, retries: int, runs: list[Run], *, ours: bool, began: float | None = None) -> RunWatch:
        done = (run for run in runs if run["JobRunState"] == "SUCCEEDED" and "CompletedOn" in run)
        expected = next(((run["CompletedOn"] - run["StartedOn"]).total_seconds() for run in done), None)
        watch = RunWatch(job=self.name, run_id=run_id, max_retries=retries, ours=ours, expected=expected)
        watch.began = min(watch.began, began or watch.began)
        return watch

    def _conclude(self, watch: RunWatch) -> Watch | Result | None:
        first_id = first_attempt_id(watch.run_id)
        run = self.aws.glue.get_job_run(JobName=self.name, RunId=watch.run_id)["JobRun"]
        first = run
        if first_id != watch.run_id:
            first = self.aws.glue.get_job_run(JobName=self.name, RunId=first_id)["JobRun"]
        self.memo["concluded"] = [first_id]
        adopted = argument(first, MARK) != self.attempt.mark
        if run["JobRunState"] == "SUCCEEDED":
            result = self.memo["result"] = self._result(run) | self.job.succeeded(run, first)
            return None if adopted and not self.job.read_all(first) else result
        if "concurrent runs exceeded" in run.get("ErrorMessage", "").lower():
            return self.back_off()  # Glue accepted the start, then failed the run for want of a slot
        if run["JobRunState"] == "STOPPED":
            if adopted:
                return None  # by the try before, as it was killed
            raise PermanentError(
                f"Run {run['Id']} of Glue job {self.name} was STOPPED. Clear the task to run it again."
            )
        raise self.job.failed(run)

    def _result(self, run: Run) -> Result:
        return {"job": self.name, "run_id": run["Id"], "state": run["JobRunState"], **usage(run)}
