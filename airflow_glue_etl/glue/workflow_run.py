"""Start a Glue workflow once, or find the run that an earlier try started and resume it from the nodes that failed."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import CLOCK_SKEW_SECONDS, Result, Watch, Work
from airflow_glue_etl.glue.resources import console_url, undefined
from airflow_glue_etl.glue.runs import Run
from airflow_glue_etl.glue.workflow_definition import WorkflowDefinition, align_triggers
from airflow_glue_etl.glue.workflow_graph import Node, first_failures, outcomes, started
from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError

log = logging.getLogger(__name__)

MARK = "glue_etl_task"
_LIVE = ("RUNNING", "STOPPING")
_MOST_ALIGNMENTS = 40


@dataclass(kw_only=True)
class WorkflowWatch(Watch):
    workflow: str
    run_id: str
    ours: bool = False

    def look(self, aws: Clients) -> bool:
        return aws.glue.get_workflow_run(Name=self.workflow, RunId=self.run_id)["Run"]["Status"] not in _LIVE

    def stop(self, aws: Clients) -> None:
        if self.ours:
            with suppress(aws.glue.exceptions.IllegalWorkflowStateException):  # it has ended already
                aws.glue.stop_workflow_run(Name=self.workflow, RunId=self.run_id)
                log.info("Stopping run %s.", self.run_id)

    def console_url(self, aws: Clients) -> str:
        return console_url(aws, "glue/home?region={region}#/v2/etl-configuration/workflows/view/{}", self.workflow)


@dataclass(eq=False)
class WorkflowRun(Work):
    name: str
    properties: Mapping[str, Any]
    definition: WorkflowDefinition | None

    def advance(self, finished: Watch | None) -> Watch | Result:
        if isinstance(finished, WorkflowWatch) and finished.ours:
            return self._conclude(self._history(finished.run_id))
        limit = self._find_or_create().get("MaxConcurrentRuns")
        runs = self._recent_runs()
        mark, last = self._latest_of_task(runs)
        status = last.get("Status") if self.attempt.made(mark) else None
        # The reply to a start or a resumption may have been lost.
        this_try = mark == self.attempt.mark or last.get("PreviousRunId", "") == self.memo.get("resumed")
        if this_try or status == "RUNNING":
            log.info("Found run %s, which this task started.", last["WorkflowRunId"])
            return self._watch(last["WorkflowRunId"], runs, ours=True)
        failed: list[str] = []
        if status == "COMPLETED":
            history = self._history(last["WorkflowRunId"])
            if not (failed := first_failures(history[-1].get("Graph", {}), _nodes(history))):
                return self._conclude(history)
        live = [run for run in runs if run["Status"] in _LIVE]
        if last in live or (limit and len(live) >= limit):
            other = (last if last in live else live[0])["WorkflowRunId"]
            log.info("Waiting for run %s to end.", other)
            return self._watch(other, runs, ours=False)
        if self.definition and not align_triggers(self.aws, self.name, self.definition):
            self.memo["alignments"] = self.memo.get("alignments", 0) + 1
            if self.memo["alignments"] > _MOST_ALIGNMENTS:
                raise GlueEtlError(
                    f"The triggers of Glue workflow {self.name} do not settle. Is something changing them?"
                )
            return self.back_off()
        try:
            return self._watch(self._resume(last, failed) if failed else self._start(), runs, ours=True)
        except self.aws.glue_once.exceptions.ConcurrentRunsExceededException as error:
            log.info("Glue has no free slot yet: %s", error)
            return self.back_off()

    def _find_or_create(self) -> Mapping[str, Any]:
        glue = self.aws.glue
        with suppress(glue.exceptions.EntityNotFoundException):
            return glue.get_workflow(Name=self.name)["Workflow"]
        if self.definition is None:
            raise undefined(self.aws, "workflow", self.name)
        with suppress(glue.exceptions.AlreadyExistsException):
            # A crawler, and a job with a bookmark, can serve only one run at a time.
            glue.create_workflow(Name=self.name, MaxConcurrentRuns=1)
            log.info("Created workflow %s.", self.name)
        return glue.get_workflow(Name=self.name)["Workflow"]

    def _recent_runs(self) -> list[Run]:
        """Oldest first. Glue promises no order, so paging ends early only if it proves to be newest first."""
        runs: list[Run] = []
        pages = self.aws.glue.get_paginator("get_workflow_runs")
        for page in pages.paginate(Name=self.name, PaginationConfig={"PageSize": 100}):
            runs += page.get("Runs", [])
            if runs and 0 < started(runs[-1]) < min(started(runs[0]), self.attempt.since - CLOCK_SKEW_SECONDS):
                break
        return sorted((run for run in reversed(runs) if not _refused(run)), key=started)

    def _latest_of_task(self, runs: list[Run]) -> tuple[str, Run]:
        """The mark of the last run that this task started, and that run or the last one to resume it."""
        mark = ""
        chain: list[Run] = [{}]
        for run in runs:
            found = run.get("WorkflowRunProperties", {}).get(MARK, "")
            if previous := run.get("PreviousRunId"):
                if any(previous == link.get("WorkflowRunId") for link in chain):
                    chain.append(run)
            elif found.startswith(f"{self.attempt.task}-"):
                mark, chain = found, [run]
        return mark, chain[-1]

    def _history(self, run_id: str) -> list[Run]:
        """A run with its graph, after those that it resumed."""
        run = self.aws.glue.get_workflow_run(Name=self.name, RunId=run_id, IncludeGraph=True)["Run"]
        return [*(self._history(run["PreviousRunId"]) if run.get("PreviousRunId") else []), run]

    def _start(self) -> str:
        properties = {key: str(value) for key, value in self.properties.items()} | {MARK: self.attempt.mark}
        run_id = self.aws.glue_once.start_workflow_run(Name=self.name, RunProperties=properties)["RunId"]
        log.info("Started run %s of workflow %s.", run_id, self.name)
        return run_id

    def _resume(self, run: Run, nodes: list[str]) -> str:
        previous = self.memo["resumed"] = run["WorkflowRunId"]
        run_id = self.aws.glue_once.resume_workflow_run(Name=self.name, RunId=previous, NodeIds=nodes)["RunId"]
        log.info("Resumed run %s from the nodes that failed, as run %s.", previous, run_id)
        return run_id

    def _watch(self, run_id: str, runs: list[Run], *, ours: bool) -> WorkflowWatch:
        done = (run for run in reversed(runs) if run["Status"] == "COMPLETED" and "CompletedOn" in run)
        expected = next((run["CompletedOn"].timestamp() - started(run) for run in done), None)
        return WorkflowWatch(workflow=self.name, run_id=run_id, ours=ours, expected=expected)

    def _conclude(self, history: list[Run]) -> Watch | Result:
        run, nodes = history[-1], _nodes(history)
        subject = f"Run {run['WorkflowRunId']} of Glue workflow {self.name}"
        if _refused(run):
            return self.back_off()
        if run["Status"] == "STOPPED":
            raise PermanentError(f"{subject} was STOPPED. Clear the task to run it again.")
        if failed := [node for node in nodes if node.failed]:
            reasons = "".join(f"\n  {n.label} ended {n.state}: {n.error or 'Glue gave no reason.'}" for n in failed)
            raise GlueEtlError(f"{subject} failed. A retry resumes it from these nodes:{reasons}")
        succeeded, not_run = ([node.label for node in nodes if node.state == state] for state in ("SUCCEEDED", None))
        if run["Status"] != "COMPLETED" or not succeeded:
            raise GlueEtlError(f"{subject} ended {run['Status']}: {run.get('ErrorMessage') or 'nothing ran.'}")
        if not_run:
            log.warning("Nothing failed, but no trigger started %s.", ", ".join(not_run))
        return {"workflow": self.name, "run_id": run["WorkflowRunId"], "succeeded": succeeded, "not_run": not_run}


def _refused(run: Run) -> bool:
    """Glue may accept a start, and then end the run for want of a slot."""
    return run["Status"] == "ERROR" and "concurrent runs exceeded" in run.get("ErrorMessage", "").lower()


def _nodes(history: list[Run]) -> list[Node]:
    return outcomes([run.get("Graph", {}) for run in history])
