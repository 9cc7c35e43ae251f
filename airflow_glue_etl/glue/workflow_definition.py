"""A workflow of a crawler and jobs in a row, and the triggers that keep Glue's copy in step with it."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, pairwise, takewhile
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.glue.job_definition import as_arguments
from airflow_glue_etl.glue.resources import covers, if_exists
from airflow_glue_etl.runtime.errors import PermanentError

log = logging.getLogger(__name__)

Trigger = Mapping[str, Any]
_AT_REST = ("CREATED", "ACTIVATED", "DEACTIVATED")
_UPDATABLE = ("Schedule", "Actions", "Predicate", "EventBatchingCondition")
_LONGEST_WINDOW = 900


@dataclass(frozen=True)
class WorkflowDefinition:
    crawler: str | None = None
    jobs: str | Sequence[str | Sequence[str]] = ()
    """In order. The jobs of an inner list run side by side."""
    arguments: Mapping[str, Any] | None = None
    schedule: str | None = None
    batch_size: int | None = None
    batch_window: int | None = None

    def __post_init__(self) -> None:
        names = [job for stage in self._job_stages() for job in stage]
        for faulty, message in (
            (not (self.crawler or names), "name a crawler or some jobs"),
            (not all(self._job_stages()), "jobs holds an empty list"),
            (not all(isinstance(name, str) and name for name in names), "jobs takes names, and lists of names"),
            (len(set(map(str, names))) < len(names), "a job can be in a workflow only once"),
            (self.schedule and self.batch_size is not None, "give a schedule or a batch_size, not both"),
            (self.batch_window is not None and self.batch_size is None, "batch_window needs a batch_size"),
            (self.batch_size not in (None, *range(1, 101)), "batch_size is a number of events from 1 to 100"),
            (self.batch_window not in (None, *range(1, _LONGEST_WINDOW + 1)), "batch_window is 1 to 900 seconds"),
            (
                self.schedule and not str(self.schedule).startswith("cron("),
                "schedule takes Glue's form, such as cron(15 6 * * ? *)",
            ),
        ):
            if faulty:
                raise PermanentError(f"definition: {message}.")

    def triggers(self) -> list[Trigger]:
        """The start trigger, then one for each further stage."""
        arguments = as_arguments(self.arguments or {})
        stages: list[list[dict[str, Any]]] = [[{"CrawlerName": self.crawler}]] if self.crawler else []
        stages += [[{"JobName": job, "Arguments": arguments} for job in stage] for stage in self._job_stages()]
        return [
            {**self._start(), "Actions": stages[0]},
            *(
                {
                    "Type": "CONDITIONAL",
                    "Predicate": {"Logical": "AND", "Conditions": list(map(_success_of, before))},
                    "Actions": stage,
                }
                for before, stage in pairwise(stages)
            ),
        ]

    def _job_stages(self) -> list[list[Any]]:
        stages = [self.jobs] if isinstance(self.jobs, str) else self.jobs
        return [list(stage) if isinstance(stage, list | tuple) else [stage] for stage in stages]

    def _start(self) -> Trigger:
        if self.batch_size:
            batch = {"BatchSize": self.batch_size, "BatchWindow": self.batch_window or _LONGEST_WINDOW}
            return {"Type": "EVENT", "EventBatchingCondition": batch}
        return {"Type": "SCHEDULED", "Schedule": self.schedule} if self.schedule else {"Type": "ON_DEMAND"}


def _success_of(action: Mapping[str, Any]) -> dict[str, str]:
    kind, state = ("JobName", "State") if "JobName" in action else ("CrawlerName", "CrawlState")
    return {"LogicalOperator": "EQUALS", kind: action[kind], state: "SUCCEEDED"}


def align_triggers(aws: Clients, workflow: str, definition: WorkflowDefinition) -> bool:
    """Whether the triggers are as defined. If not, they are brought nearer: Glue changes them in its own time."""
    wanted = definition.triggers()
    found = [_find(aws, workflow, stage) for stage in range(len(wanted))]
    spare = list(takewhile(bool, (_find(aws, workflow, stage) for stage in count(len(wanted)))))
    if any(trigger["State"] not in _AT_REST for trigger in (*found, *spare) if trigger):
        return False
    if not found[0]:
        _require_no_start(aws, workflow)
    for trigger in reversed(spare):  # from the end, so that an interruption leaves no gap
        aws.glue.delete_trigger(Name=trigger["Name"])
    # The start trigger comes last, so that it cannot set off half a workflow.
    aligned = [_align(aws, workflow, stage, found[stage], wanted[stage]) for stage in reversed(range(len(wanted)))]
    return all(aligned) and not spare


def _name(workflow: str, stage: int) -> str:
    return f"{workflow}-stage-{stage + 1}"


def _find(aws: Clients, workflow: str, stage: int) -> Trigger:
    """Empty if there is none."""
    trigger: Trigger = if_exists(aws.glue.get_trigger, Name=_name(workflow, stage)).get("Trigger", {})
    if trigger and trigger.get("WorkflowName") != workflow:
        raise PermanentError(
            f"The Glue trigger {trigger['Name']} exists, but is not in workflow {workflow}. "
            "Delete that trigger, or give the workflow another name."
        )
    return trigger


def _require_no_start(aws: Clients, workflow: str) -> None:
    graph = aws.glue.get_workflow(Name=workflow, IncludeGraph=True)["Workflow"].get("Graph", {})
    for node in graph.get("Nodes", []):
        kind = node.get("TriggerDetails", {}).get("Trigger", {}).get("Type", "CONDITIONAL")
        if kind != "CONDITIONAL" and node["Name"] != _name(workflow, 0):
            raise PermanentError(
                f"Glue workflow {workflow} already starts with the trigger {node['Name']}. "
                "Leave out the definition to run it as it is, or give the workflow another name."
            )


def _align(aws: Clients, workflow: str, stage: int, found: Trigger, wanted: Trigger) -> bool:
    glue, name = aws.glue, _name(workflow, stage)
    if not found:
        with suppress(glue.exceptions.AlreadyExistsException):
            active = wanted["Type"] in ("SCHEDULED", "CONDITIONAL")
            glue.create_trigger(Name=name, WorkflowName=workflow, StartOnCreation=active, **wanted)
    elif found["Type"] != wanted["Type"]:  # which no update can change
        glue.delete_trigger(Name=name)
    elif not covers(found, dict(wanted)) or _arguments(found) != _arguments(wanted):
        update: Any = {field: wanted[field] for field in _UPDATABLE if field in wanted}
        glue.update_trigger(Name=name, TriggerUpdate=update)
    elif found["Type"] == "CONDITIONAL" and found["State"] != "ACTIVATED":
        # Else the run would stop short and still complete. A schedule that someone has switched off stays off.
        glue.start_trigger(Name=name)
    else:
        return True
    log.info("Changing trigger %s to match the definition.", name)
    return False


def _arguments(trigger: Trigger) -> list[Any]:
    return [action.get("Arguments") or {} for action in trigger["Actions"]]
