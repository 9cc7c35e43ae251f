"""The job, job run and bookmark operations."""

from __future__ import annotations

import json
import secrets
import time
from collections.abc import Callable

from airflow_glue_etl.sandbox.glue.bookmarks import SimulatedBookmark, State, no_bookmark
from airflow_glue_etl.sandbox.glue.runs import RunContext, SimulatedJob, SimulatedJobRun
from airflow_glue_etl.sandbox.glue.tags import list_names
from airflow_glue_etl.sandbox.protocol import AwsError, Json, Registry, invalid, page

_WORKER_DPUS = {"Standard": 1, "G.025X": 0.25, "Z.2X": 2}


class Jobs:
    def __init__(self, context: RunContext) -> None:
        self.jobs: Registry[SimulatedJob] = Registry("Job")
        self.runs = context.runs
        self._context = context

    def create_job(self, request: Json) -> Json:
        name, tags = request["Name"], request.pop("Tags", {})
        definition = _definition(request, "5.1") | {"CreatedOn": time.time()}
        if name not in self.jobs:
            self.jobs[name] = SimulatedJob(definition, tags, SimulatedBookmark(name))
        elif any(self.jobs[name].definition.get(member) != value for member, value in request.items()):
            message = f"Job with name '{name}' already submitted with different configuration"
            raise AwsError("IdempotentParameterMismatchException", message)
        return {"Name": name}

    def update_job(self, request: Json) -> Json:
        job = self.jobs[request["JobName"]]
        kept = {member: job.definition[member] for member in ("Name", "CreatedOn")}
        job.definition = _definition(request["JobUpdate"], job.definition["GlueVersion"]) | kept
        return {"JobName": request["JobName"]}

    def delete_job(self, request: Json) -> Json:
        if job := self.jobs.pop(request["JobName"], None):
            job.deleted = True
            for run in job.runs:
                run.stop()
        return {"JobName": request["JobName"]}

    def get_job(self, request: Json) -> Json:
        return {"Job": self.jobs[request["JobName"]].definition}

    def get_jobs(self, request: Json) -> Json:
        return page("Jobs", list(self.jobs.values()), request, lambda job: job.definition)

    def list_jobs(self, request: Json) -> Json:
        return list_names("JobNames", self.jobs, request)

    def batch_get_jobs(self, request: Json) -> Json:
        return self.jobs.batch(request["JobNames"], lambda job: job.definition)

    def start_job_run(self, request: Json) -> Json:
        return {"JobRunId": self.start(request).id}

    def start(self, request: Json, on_end: Callable[[SimulatedJobRun], None] | None = None) -> SimulatedJobRun:
        """Start a run. `on_end` hears of its last attempt."""
        job = self.jobs[request["JobName"]]
        if len(json.dumps(request.get("Arguments", {}))) > 260 * 1024:
            raise invalid("The arguments exceed 260 KB")
        queues = request.get("JobRunQueuingEnabled", job.definition.get("JobRunQueuingEnabled"))
        if not queues and not job.has_free_slot():
            raise AwsError("ConcurrentRunsExceededException", f"Concurrent runs exceeded for {request['JobName']}")
        resized = request.keys() & {"WorkerType", "NumberOfWorkers"} and "MaxCapacity" not in request
        inherited = {name: value for name, value in job.definition.items() if name != "MaxCapacity"}
        settings = job.definition | request | (_capacity(inherited | request) if resized else {})
        return SimulatedJobRun(self._context, job, f"jr_{secrets.token_hex(32)}", settings, on_end)

    def get_job_run(self, request: Json) -> Json:
        return {"JobRun": self._run(request["JobName"], request["RunId"]).describe()}

    def get_job_runs(self, request: Json) -> Json:
        return page("JobRuns", self.jobs[request["JobName"]].runs[::-1], request, SimulatedJobRun.describe)

    def batch_stop_job_run(self, request: Json) -> Json:
        stopped, errors = [], []
        for run_id in request["JobRunIds"]:
            names = {"JobName": request["JobName"], "JobRunId": run_id}
            try:
                if not self._run(request["JobName"], run_id).stop():
                    raise AwsError("JobRunCannotBeStoppedException", "The job run has already ended")
                stopped.append(names)
            except AwsError as error:
                errors.append(names | {"ErrorDetail": {"ErrorCode": error.code, "ErrorMessage": error.message}})
        return {"SuccessfulSubmissions": stopped, "Errors": errors}

    def get_job_bookmark(self, request: Json) -> Json:
        bookmark = self._bookmark(request["JobName"])
        return bookmark.entry(bookmark.find(request.get("RunId")))

    def reset_job_bookmark(self, request: Json) -> Json:
        bookmark = self._bookmark(request["JobName"])
        found = bookmark.find(request.get("RunId"))
        state = found if request.get("RunId") else State()
        bookmark.move(state)
        return bookmark.entry(state)

    def _bookmark(self, job_name: str) -> SimulatedBookmark:
        if job_name not in self.jobs:
            raise no_bookmark(job_name)
        return self.jobs[job_name].bookmark

    def _run(self, job_name: str, run_id: str) -> SimulatedJobRun:
        run = self.runs.get(run_id)
        if run is None or run.job is not self.jobs[job_name]:
            raise AwsError("EntityNotFoundException", f"Job run {run_id} not found")
        return run


def _definition(given: Json, glue_version: str) -> Json:
    """The definition as Glue keeps it, with its defaults filled in."""
    if not given.get("Role") or not given.get("Command", {}).get("ScriptLocation"):
        raise invalid("A job needs a Role and a Command with a ScriptLocation")
    kind = given["Command"].get("Name")
    if kind not in ("glueetl", "gluestreaming", "pythonshell", "glueray"):
        raise invalid(f"Command name {kind} is not supported")
    if given.get("ExecutionClass") == "FLEX" and (kind != "glueetl" or given.get("WorkerType") not in ("G.1X", "G.2X")):
        raise invalid("FLEX is only for glueetl jobs on G.1X or G.2X workers")
    if not 0 <= given.get("MaxRetries", 0) <= 10 or given.get("Timeout", 1) > 10_080:
        raise invalid("MaxRetries may be 0 to 10, and Timeout at most 10080 minutes")
    version = given.get("GlueVersion", glue_version)
    defaults: Json = {"ExecutionProperty": {"MaxConcurrentRuns": 1}, "MaxRetries": 0, "JobMode": "SCRIPT"}
    if kind != "gluestreaming":
        defaults["Timeout"] = 480 if version >= "5" else 2880
    return defaults | given | _capacity(given) | {"GlueVersion": version, "LastModifiedOn": time.time()}


def _capacity(given: Json) -> Json:
    kind, worker, count = given["Command"]["Name"], given.get("WorkerType"), given.get("NumberOfWorkers")
    if (worker is None) != (count is None):
        raise invalid("Please set both Worker Type and Number of Workers.")
    if worker and "MaxCapacity" in given:
        raise invalid("Please do not set Max Capacity if using Worker Type and Number of Workers.")
    if kind == "pythonshell":
        if worker or given.get("MaxCapacity", 1) not in (0.0625, 1):
            raise invalid("A Python shell job takes no workers, and a MaxCapacity of 0.0625 or 1")
        return {"MaxCapacity": given.get("MaxCapacity", 0.0625)}
    if (worker == "Z.2X") != (kind == "glueray") or (worker == "G.025X" and kind != "gluestreaming"):
        raise invalid(f"Worker type {worker} is not supported for {kind} jobs")
    if not worker or count is None:
        return {"MaxCapacity": given.get("MaxCapacity", 10.0)}
    if count < 2 and kind != "glueray":
        raise invalid("Number of workers must be at least 2")
    return {"MaxCapacity": float(count * (_WORKER_DPUS.get(worker) or int(worker.split(".")[1].removesuffix("X"))))}
