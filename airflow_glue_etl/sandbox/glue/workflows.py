"""The workflow operations."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from airflow_glue_etl.sandbox.glue.crawlers import Crawlers
from airflow_glue_etl.sandbox.glue.jobs import Jobs
from airflow_glue_etl.sandbox.glue.tags import list_names
from airflow_glue_etl.sandbox.glue.workflow_runs import SimulatedWorkflowRun, graph
from airflow_glue_etl.sandbox.protocol import AwsError, Json, Registry, invalid, page


@dataclass
class Workflow:
    definition: Json
    tags: dict[str, str]
    runs: Registry[SimulatedWorkflowRun] = field(default_factory=lambda: Registry("Workflow run"))


class Workflows:
    def __init__(self, jobs: Jobs, crawlers: Crawlers, triggers_of: Callable[[str | None], list[Json]]) -> None:
        self.workflows: Registry[Workflow] = Registry("Workflow")
        self._jobs = jobs
        self._crawlers = crawlers
        self._triggers_of = triggers_of

    def create_workflow(self, request: Json) -> Json:
        tags, now = request.pop("Tags", {}), time.time()
        self.workflows.add(request["Name"], Workflow(request | {"CreatedOn": now, "LastModifiedOn": now}, tags))
        return {"Name": request["Name"]}

    def update_workflow(self, request: Json) -> Json:
        self.workflows[request["Name"]].definition |= request | {"LastModifiedOn": time.time()}
        return {"Name": request["Name"]}

    def delete_workflow(self, request: Json) -> Json:
        self.workflows.pop(request["Name"], None)
        return {"Name": request["Name"]}

    def get_workflow(self, request: Json) -> Json:
        return {"Workflow": self._describe(self.workflows[request["Name"]], request)}

    def batch_get_workflows(self, request: Json) -> Json:
        reply = self.workflows.batch(request["Names"], lambda workflow: self._describe(workflow, request))
        return {"Workflows": reply["Workflows"], "MissingWorkflows": reply["WorkflowsNotFound"]}

    def list_workflows(self, request: Json) -> Json:
        return list_names("Workflows", self.workflows, request)

    def start_workflow_run(self, request: Json) -> Json:
        name = self.workflows[request["Name"]].definition["Name"]
        start = next((each for each in self._triggers_of(name) if each["Type"] != "CONDITIONAL"), None)
        if start is None:
            raise invalid(f"Workflow {name} has no starting trigger")
        return {"RunId": self.launch(start, request.get("RunProperties")).id}

    def launch(self, trigger: Json, properties: dict[str, str] | None = None) -> SimulatedWorkflowRun:
        """Fire a start trigger. One that is in no workflow sets off a chain just the same, which no call shows."""
        run = self._new_run(trigger.get("WorkflowName"), properties or {})
        run.begin(trigger)
        return run

    def resume_workflow_run(self, request: Json) -> Json:
        previous = self._run(request)
        if previous.status != "COMPLETED":
            raise AwsError("IllegalWorkflowStateException", f"Workflow run {previous.id} is {previous.status}")
        nodes = previous.attempted(request["NodeIds"])
        run = self._new_run(request["Name"], previous.properties)
        run.resume(previous, nodes)
        return {"RunId": run.id, "NodeIds": request["NodeIds"]}

    def stop_workflow_run(self, request: Json) -> None:
        run = self._run(request)
        if run.status != "RUNNING":
            raise AwsError("IllegalWorkflowStateException", f"Workflow run {run.id} is {run.status}")
        run.stop()

    def get_workflow_run(self, request: Json) -> Json:
        return {"Run": self._run(request).describe(request)}

    def get_workflow_runs(self, request: Json) -> Json:
        runs = list(self.workflows[request["Name"]].runs.values())[::-1]
        return page("Runs", runs, request, lambda run: run.describe(request))

    def get_workflow_run_properties(self, request: Json) -> Json:
        return {"RunProperties": self._run(request).properties}

    def put_workflow_run_properties(self, request: Json) -> None:
        self._run(request).properties |= request["RunProperties"]

    def _run(self, request: Json) -> SimulatedWorkflowRun:
        return self.workflows[request["Name"]].runs[request["RunId"]]

    def _new_run(self, name: str | None, properties: dict[str, str]) -> SimulatedWorkflowRun:
        if name is None:
            return SimulatedWorkflowRun(self._jobs, self._crawlers, None, self._triggers_of(None), {})
        workflow = self.workflows[name]
        live = sum(run.status in ("RUNNING", "STOPPING") for run in workflow.runs.values())
        if live >= workflow.definition.get("MaxConcurrentRuns", live + 1):
            raise AwsError("ConcurrentRunsExceededException", f"Concurrent runs exceeded for workflow {name}")
        properties = workflow.definition.get("DefaultRunProperties", {}) | properties
        run = SimulatedWorkflowRun(self._jobs, self._crawlers, name, self._triggers_of(name), properties)
        workflow.runs[run.id] = run
        return run

    def _describe(self, workflow: Workflow, request: Json) -> Json:
        described = dict(workflow.definition)
        if workflow.runs:
            described["LastRun"] = next(reversed(workflow.runs.values())).describe({})
        if request.get("IncludeGraph"):
            described["Graph"] = graph(self._triggers_of(described["Name"]), lambda _: [])
        return described
