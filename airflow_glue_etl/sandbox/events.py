"""EventBridge is moto's. This adds the targets that moto lacks: Glue workflows and SNS topics."""

from __future__ import annotations

import copy
import json
from collections.abc import Callable
from typing import Any

from airflow_glue_etl.sandbox.glue.service import Glue
from airflow_glue_etl.sandbox.protocol import Json


def extend_rule(account: str, glue: Callable[[str], Glue], region: str, operation: str, request: Json) -> None:
    """Look at a request on its way to moto, and take over the delivery for a rule that is given targets."""
    if operation != "PutTargets":
        return
    from moto.events.models import Rule, events_backends
    from moto.sns.models import sns_backends

    bus = events_backends[account][region].event_buses.get(request.get("EventBusName", "default").split("/")[-1])
    if bus is None or request["Rule"] not in bus.rules:
        return
    rule: Any = bus.rules[request["Rule"]]

    def send(event: Any, transform_input: bool = True) -> None:
        if rule.state == "DISABLED" or not rule.event_pattern.matches_event(event):
            return
        for target in rule.targets:
            service, resource = target["Arn"].split(":")[2], target["Arn"].rpartition("/")[2]
            if service == "glue":
                glue(region).triggers.notify(resource)
            elif service == "sns":
                sns_backends[account][region].publish(json.dumps(event, default=str), target["Arn"])
            else:
                narrowed = copy.copy(rule)
                narrowed.targets = [target]
                Rule.send_to_targets(narrowed, event, transform_input)

    rule.send_to_targets = send
