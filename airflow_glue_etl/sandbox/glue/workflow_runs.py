"""One run of a workflow. Only the jobs and crawls that its triggers started can fire its other triggers."""

from __future__ import annotations

import hashlib
import secrets
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import NamedTuple

from airflow_glue_etl.sandbox.glue.crawlers import Crawlers
from airflow_glue_etl.sandbox.glue.jobs import Jobs
from airflow_glue_etl.sandbox.protocol import AwsError, Json, invalid, present

_STATISTICS = {
    "SucceededActions": ("SUCCEEDED",),
    "FailedActions": ("FAILED",),
    "TimeoutActions": ("TIMEOUT",),
    "StoppedActions": ("STOPPED", "CANCELLED"),
    "ErroredActions": ("ERROR", "EXPIRED"),
    "RunningActions": ("RUNNING",),
    "WaitingActions": (),
}


class NodeKey(NamedTuple):
    kind: str
    name: str

    @classmethod
    def named_in(cls, member: Json) -> NodeKey:
        """The job or crawler of an action or a condition."""
        return cls("JOB", member["JobName"]) if "JobName" in member else cls("CRAWLER", member["CrawlerName"])

    @property
    def id(self) -> str:
        return f"wnode_{hashlib.sha256(f'{self.kind} {self.name}'.encode()).hexdigest()}"


@dataclass
class NodeAttempt:
    trigger: Json
    action: Json
    state: str = "RUNNING"
    details: Callable[[], list[Json]] = list
    stop: Callable[[], object] = list


class SimulatedWorkflowRun:
    def __init__(
        self, jobs: Jobs, crawlers: Crawlers, name: str | None, triggers: list[Json], properties: dict[str, str]
    ) -> None:
        self.id = f"wr_{secrets.token_hex(32)}"
        self.status = "RUNNING"
        self.properties = properties
        self._jobs = jobs
        self._crawlers = crawlers
        self._name = name
        self._triggers = deepcopy(triggers)
        self._attempts: dict[NodeKey, NodeAttempt] = {}
        self._fired: set[str] = set()
        self._facts: Json = {"Name": name, "WorkflowRunId": self.id, "StartedOn": time.time()}

    def begin(self, trigger: Json) -> None:
        if trigger["Type"] == "EVENT" and "EventBatchingCondition" in trigger:
            self._facts["StartingEventBatchCondition"] = trigger["EventBatchingCondition"]
        self._fire(trigger)
        self._advance()

    def attempted(self, node_ids: list[str]) -> set[NodeKey]:
        by_id = {node.id: node for node in self._attempts}
        if not node_ids or not by_id.keys() >= set(node_ids):
            raise invalid("Only job and crawler nodes that the run attempted can be resumed")
        return {by_id[node_id] for node_id in node_ids}

    def resume(self, previous: SimulatedWorkflowRun, nodes: set[NodeKey]) -> None:
        """Run these nodes and all after them again. The others keep their outcome."""
        self._facts["PreviousRunId"] = previous.id
        downstream: set[NodeKey] = set()
        rearmed: set[str] = set()
        for _ in self._triggers:
            for trigger in self._triggers:
                if (nodes | downstream) & set(map(NodeKey.named_in, _conditions(trigger))):
                    rearmed.add(trigger["Name"])
                    downstream.update(map(NodeKey.named_in, trigger["Actions"]))
        self._fired = previous._fired - rearmed
        self._attempts = {node: attempt for node, attempt in previous._attempts.items() if node not in downstream}
        for node in nodes:
            self._start(previous._attempts[node].trigger, previous._attempts[node].action)
        self._advance()

    def stop(self) -> None:
        self.status = "STOPPING"
        for attempt in self._attempts.values():
            if attempt.state == "RUNNING":
                with suppress(AwsError):  # A crawler that is already stopping.
                    attempt.stop()

    def describe(self, request: Json) -> Json:
        states = Counter(attempt.state for attempt in self._attempts.values())
        actions = {NodeKey.named_in(action) for trigger in self._triggers for action in trigger["Actions"]}
        counts = {name: sum(states[state] for state in counted) for name, counted in _STATISTICS.items()}
        return self._facts | present(
            Status=self.status,
            WorkflowRunProperties=self.properties,
            Statistics={"TotalActions": len(actions)} | counts,
            Graph=graph(self._triggers, self._details) if request.get("IncludeGraph") else None,
        )

    def _details(self, node: NodeKey) -> list[Json]:
        return self._attempts[node].details() if node in self._attempts else []

    def _advance(self) -> None:
        while self.status == "RUNNING" and (due := next(filter(self._is_due, self._triggers), None)):
            self._fire(due)
        if all(attempt.state != "RUNNING" for attempt in self._attempts.values()):
            # COMPLETED only means that nothing is left to run.
            self.status = "STOPPED" if self.status == "STOPPING" else "COMPLETED"
            self._facts["CompletedOn"] = time.time()

    def _is_due(self, trigger: Json) -> bool:
        if trigger["Type"] != "CONDITIONAL" or trigger["State"] != "ACTIVATED" or trigger["Name"] in self._fired:
            return False
        states = {node: attempt.state for node, attempt in self._attempts.items()}
        met = [states.get(NodeKey.named_in(c)) == c.get("State", c.get("CrawlState")) for c in _conditions(trigger)]
        return any(met) if trigger["Predicate"].get("Logical") == "ANY" else all(met)

    def _fire(self, trigger: Json) -> None:
        self._fired.add(trigger["Name"])
        for action in trigger["Actions"]:
            self._start(trigger, action)

    def _start(self, trigger: Json, action: Json) -> None:
        node = NodeKey.named_in(action)
        attempt = self._attempts[node] = NodeAttempt(trigger, action)
        try:
            (self._start_job if node.kind == "JOB" else self._start_crawl)(attempt)
        except AwsError as error:
            attempt.state = "ERROR" if error.code == "EntityNotFoundException" else "FAILED"
            refusal = {"StartedOn": time.time(), "CompletedOn": time.time(), "ErrorMessage": error.message}
            state = (
                {"JobName": node.name, "JobRunState": attempt.state} if node.kind == "JOB" else {"State": attempt.state}
            )
            attempt.details = lambda: [refusal | state]

    def _start_job(self, attempt: NodeAttempt) -> None:
        identity = {"--WORKFLOW_NAME": self._name, "--WORKFLOW_RUN_ID": self.id} if self._name else {}
        arguments = attempt.action.get("Arguments", {}) | identity
        request = attempt.action | {"Arguments": arguments, "TriggerName": attempt.trigger["Name"]}
        first = self._jobs.start(request, lambda last: self._end(attempt, last.state))
        attempt.details = lambda: [run.describe() for run in first.job.runs if run.id.startswith(first.id)]
        attempt.stop = lambda: [run.stop() for run in first.job.runs if run.id.startswith(first.id)]

    def _start_crawl(self, attempt: NodeAttempt) -> None:
        name, crawl = attempt.action["CrawlerName"], {"State": "RUNNING", "StartedOn": time.time()}

        def end(last: Json) -> None:
            crawl.update(present(State=last["Status"], CompletedOn=time.time(), ErrorMessage=last.get("ErrorMessage")))
            self._end(attempt, last["Status"])

        self._crawlers.start(name, end)
        attempt.details = lambda: [crawl]
        attempt.stop = lambda: self._crawlers.stop_crawler({"Name": name})

    def _end(self, attempt: NodeAttempt, state: str) -> None:
        attempt.state = state
        self._advance()


def graph(triggers: list[Json], details: Callable[[NodeKey], list[Json]]) -> Json:
    nodes: dict[NodeKey, Json] = {}
    edges: list[tuple[NodeKey, NodeKey]] = []
    for trigger in triggers:
        own = NodeKey("TRIGGER", trigger["Name"])
        nodes[own] = {"TriggerDetails": {"Trigger": trigger}}
        edges += [(NodeKey.named_in(condition), own) for condition in _conditions(trigger)]
        edges += [(own, NodeKey.named_in(action)) for action in trigger["Actions"]]
    for node in (end for edge in edges for end in edge if end.kind != "TRIGGER"):
        member, field = ("JobDetails", "JobRuns") if node.kind == "JOB" else ("CrawlerDetails", "Crawls")
        nodes[node] = {member: present(**{field: details(node) or None})}
    return {
        "Nodes": [{"Type": node.kind, "Name": node.name, "UniqueId": node.id} | more for node, more in nodes.items()],
        "Edges": [{"SourceId": source.id, "DestinationId": destination.id} for source, destination in edges],
    }


def _conditions(trigger: Json) -> list[Json]:
    return list(trigger.get("Predicate", {}).get("Conditions", []))
