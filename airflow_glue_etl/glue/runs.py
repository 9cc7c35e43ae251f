"""A Glue job's runs: listing them, and following one through Glue's own retries to its end."""

import logging
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Watch
from airflow_glue_etl.glue import job_logs
from airflow_glue_etl.glue.resources import console_url, if_exists
from airflow_glue_etl.runtime.errors import PERMANENT_MARK, GlueEtlError, PermanentError

log = logging.getLogger(__name__)

Run = Mapping[str, Any]
LIVE = ("STARTING", "RUNNING", "STOPPING", "WAITING")
RETRY_GRACE_SECONDS = 180  # Glue's own retry appears about 30 s after the failure


def runs_of(aws: Clients, job: str) -> Iterator[Run]:
    """Newest first, fetched as they are needed."""
    for page in aws.glue.get_paginator("get_job_runs").paginate(JobName=job, PaginationConfig={"PageSize": 50}):
        yield from page["JobRuns"]


def find_run(aws: Clients, job: str, run_id: str) -> Run | None:
    return if_exists(aws.glue.get_job_run, JobName=job, RunId=run_id).get("JobRun")


def first_attempt_id(run_id: str) -> str:
    return run_id.partition("_attempt_")[0]


def argument(run: Run, name: str) -> str:
    """Glue's own retries have no arguments."""
    return str(run.get("Arguments", {}).get(name, ""))


def _awaits_retry(run: Run, max_retries: int) -> bool:
    """Whether Glue may yet try this run again."""
    if run["JobRunState"] != "FAILED" or run.get("Attempt", 0) >= max_retries:
        return False
    return bool(time.time() < run.get("CompletedOn", run["StartedOn"]).timestamp() + RETRY_GRACE_SECONDS)


def unfinished_runs(runs: Iterable[Run], max_retries: int) -> list[Run]:
    """The last attempt of each run that is live, or that Glue may yet try again. `runs` come newest first."""
    latest: dict[str, Run] = {}
    for run in runs:
        latest.setdefault(first_attempt_id(run["Id"]), run)
    return [run for run in latest.values() if run["JobRunState"] in LIVE or _awaits_retry(run, max_retries)]


def usage(run: Run) -> dict[str, Any]:
    seconds = run.get("ExecutionTime", 0)
    # Glue gives DPUSeconds only for FLEX and auto-scaled runs.
    return {"execution_seconds": seconds, "dpu_seconds": run.get("DPUSeconds") or seconds * run.get("MaxCapacity", 0)}


def failure(run: Run) -> GlueEtlError:
    reason = run.get("ErrorMessage") or run.get("StateDetail") or "Glue gave no reason."
    kind = PermanentError if PERMANENT_MARK in reason else GlueEtlError
    reason = reason.partition(PERMANENT_MARK)[2] or reason
    return kind(f"Run {run['Id']} of Glue job {run['JobName']} ended {run['JobRunState']}: {reason}")


@dataclass(kw_only=True)
class RunWatch(Watch):
    job: str
    run_id: str
    """Moves on to the id of each retry that Glue makes."""
    max_retries: int = 0
    ours: bool = False
    state: str = ""
    log_cursor: dict[str, Any] = field(default_factory=dict)

    def look(self, aws: Clients) -> bool:
        run = aws.glue.get_job_run(JobName=self.job, RunId=self.run_id)["JobRun"]
        state, before = run["JobRunState"], self.state
        self.state = state
        if state != before:
            log.info("Run %s is %s. %s", self.run_id, state, run.get("StateDetail", ""))
        if self.ours and (state in LIVE or state != before):
            job_logs.relay(aws, run, self.log_cursor, last=state not in LIVE, failed=state not in (*LIVE, "SUCCEEDED"))
        if state == "FAILED" and run.get("Attempt", 0) < self.max_retries:
            retry_id = f"{first_attempt_id(self.run_id)}_attempt_{run.get('Attempt', 0) + 1}"
            if find_run(aws, self.job, retry_id):
                self.run_id, self.state, self.log_cursor = retry_id, "", {"denied": self.log_cursor.get("denied")}
                return self.look(aws)
        return state not in LIVE and not _awaits_retry(run, self.max_retries)

    def stop(self, aws: Clients) -> None:
        if not self.ours:
            return
        # In a triggerer's absence Glue may have moved on to a retry of its own.
        retries = [f"{first_attempt_id(self.run_id)}_attempt_{n}" for n in range(1, self.max_retries + 1)]
        reply = aws.glue.batch_stop_job_run(JobName=self.job, JobRunIds=list({self.run_id, *retries}))
        if reply.get("SuccessfulSubmissions"):
            log.info("Stopping run %s.", self.run_id)
        else:
            log.info("Run %s was not stopped: %s", self.run_id, reply.get("Errors"))

    def console_url(self, aws: Clients) -> str | None:
        page = "gluestudio/home?region={region}#/job/{}/run/{}"
        return console_url(aws, page, self.job, self.run_id) if self.ours else None
