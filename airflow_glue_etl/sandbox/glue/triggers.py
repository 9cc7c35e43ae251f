"""The trigger operations, and what sets a start trigger off: a call, its schedule, or a batch of events."""

from __future__ import annotations

import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from croniter import croniter

from airflow_glue_etl.sandbox.glue.region import Region
from airflow_glue_etl.sandbox.glue.tags import list_names
from airflow_glue_etl.sandbox.glue.workflows import Workflows
from airflow_glue_etl.sandbox.protocol import AwsError, Json, Registry, invalid, page

_NEEDS = {"SCHEDULED": "Schedule", "CONDITIONAL": "Predicate", "EVENT": "WorkflowName"}
_WATCHABLE = {
    ("JobName", "State"): ("SUCCEEDED", "STOPPED", "FAILED", "TIMEOUT"),
    ("CrawlerName", "CrawlState"): ("SUCCEEDED", "FAILED", "CANCELLED"),
}


@dataclass
class Trigger:
    definition: Json
    tags: dict[str, str]
    event_times: list[float] = field(default_factory=list)


class Triggers:
    def __init__(self, region: Region, workflows: Workflows) -> None:
        self.triggers: Registry[Trigger] = Registry("Trigger")
        self._region = region
        self._workflows = workflows
        self._clock_started = False

    def create_trigger(self, request: Json) -> Json:
        tags, active = request.pop("Tags", {}), request.pop("StartOnCreation", False)
        if active and request["Type"] in ("ON_DEMAND", "EVENT"):
            raise invalid(f"Starting trigger on create is not supported for {request['Type']} trigger type")
        self._check(request)
        self.triggers.add(request["Name"], Trigger(request | {"State": "ACTIVATED" if active else "CREATED"}, tags))
        if not self._clock_started:
            self._clock_started = True
            self._region.spawn(self._keep_time)
        return {"Name": request["Name"]}

    def update_trigger(self, request: Json) -> Json:
        trigger = self.triggers[request["Name"]]
        revised = trigger.definition | request["TriggerUpdate"] | {"Name": request["Name"]}
        self._check(revised)
        trigger.definition = revised
        return {"Trigger": revised}

    def delete_trigger(self, request: Json) -> Json:
        self.triggers.pop(request["Name"], None)
        return {"Name": request["Name"]}

    def get_trigger(self, request: Json) -> Json:
        return {"Trigger": self.triggers[request["Name"]].definition}

    def get_triggers(self, request: Json) -> Json:
        return page("Triggers", list(self.triggers.values()), request, lambda trigger: trigger.definition)

    def list_triggers(self, request: Json) -> Json:
        return list_names("TriggerNames", self.triggers, request)

    def batch_get_triggers(self, request: Json) -> Json:
        return self.triggers.batch(request["TriggerNames"], lambda trigger: trigger.definition)

    def start_trigger(self, request: Json) -> Json:
        definition = self.triggers[request["Name"]].definition
        if definition["Type"] == "ON_DEMAND":
            self._workflows.launch(definition)
        else:
            definition["State"] = "ACTIVATED"
        return {"Name": request["Name"]}

    def stop_trigger(self, request: Json) -> Json:
        definition = self.triggers[request["Name"]].definition
        if definition["Type"] == "ON_DEMAND":
            raise invalid("An ON_DEMAND trigger cannot be stopped")
        definition["State"] = "DEACTIVATED"
        return {"Name": request["Name"]}

    def of(self, workflow: str | None) -> list[Json]:
        """The definitions of a workflow's triggers, or of those in no workflow."""
        return [each.definition for each in self.triggers.values() if each.definition.get("WorkflowName") == workflow]

    def notify(self, workflow: str) -> None:
        """An EventBridge rule has matched an event for this workflow."""
        with self._region.lock:
            for definition in self.of(workflow):
                if definition["Type"] == "EVENT" and definition["State"] != "DEACTIVATED":
                    self.triggers[definition["Name"]].event_times.append(time.time())
            self._release_batches()

    def fire_schedules(self, minute: datetime) -> None:
        with self._region.lock:
            for definition in [trigger.definition for trigger in self.triggers.values()]:
                armed = definition["Type"] == "SCHEDULED" and definition["State"] == "ACTIVATED"
                if armed and croniter.match(_cron(definition["Schedule"]), minute.replace(second=0, microsecond=0)):
                    self._fire(definition)

    def _keep_time(self) -> None:
        minute = time.time() // 60
        while not self._region.closed.wait(0.05):
            with self._region.lock:
                self._release_batches()
            if minute != (minute := time.time() // 60):
                self.fire_schedules(datetime.now(UTC))

    def _release_batches(self) -> None:
        for trigger in self.triggers.values():
            batch, times = trigger.definition.get("EventBatchingCondition", {"BatchSize": 1}), trigger.event_times
            window = batch.get("BatchWindow", 900) / 60 * self._region.timings.minute
            if times and (len(times) >= batch["BatchSize"] or time.time() >= times[0] + window):
                times.clear()
                self._fire(trigger.definition)

    def _fire(self, definition: Json) -> None:
        # With the workflow at its MaxConcurrentRuns, or deleted, the start is lost and nobody is told.
        with suppress(AwsError):
            self._workflows.launch(definition)

    def _check(self, trigger: Json) -> None:
        kind, actions, workflow = trigger["Type"], trigger["Actions"], trigger.get("WorkflowName")
        if kind in _NEEDS and not trigger.get(_NEEDS[kind]):
            raise invalid(f"A {kind} trigger needs a {_NEEDS[kind]}")
        if kind == "SCHEDULED":
            _cron(trigger["Schedule"])
        if not actions or any(("JobName" in action) == ("CrawlerName" in action) for action in actions):
            raise invalid("A trigger needs actions, each naming one job or one crawler")
        if sum("CrawlerName" in action for action in actions) > 2:
            raise invalid("A trigger can start at most 2 crawlers")
        conditions = trigger.get("Predicate", {}).get("Conditions", [])
        if len(conditions) > 1 and "Logical" not in trigger["Predicate"]:
            raise invalid("A predicate with several conditions needs Logical")
        for condition in conditions:
            watched = any(
                name in condition and condition.get(state) in ends for (name, state), ends in _WATCHABLE.items()
            )
            if not watched or "LogicalOperator" not in condition:
                raise invalid(
                    f"A condition needs a LogicalOperator, and a job or crawler with a final state: {condition}"
                )
        if workflow:
            self._workflows.workflows.require(workflow)
            starts = [other["Name"] for other in self.of(workflow) if other["Type"] != "CONDITIONAL"]
            if kind != "CONDITIONAL" and starts not in ([], [trigger["Name"]]):
                raise invalid(f"Workflow {workflow} already has a starting trigger: {starts[0]}")


def _cron(schedule: str) -> str:
    """AWS's `cron(minute hour day month weekday year)`, whose week runs from 1 to 7, as croniter takes it."""
    fields = schedule.removeprefix("cron(").removesuffix(")").split()
    if schedule.startswith("cron(") and len(fields) == 6 and (fields[2] == "?") != (fields[4] == "?"):
        fields[4] = re.sub(r"(?<![#/])[1-7]", lambda day: str(int(day[0]) - 1), fields[4])
        fields[4] = re.sub(r"(\d)L", r"L\1", fields[4])
        expression = " ".join([*fields[:5], "0", fields[5]]).replace("?", "*")
        if croniter.is_valid(expression):
            return expression
    raise invalid(f"Schedule {schedule} is not valid. It takes the form cron(15 12 * * ? *)")
