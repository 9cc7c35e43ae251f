"""The one place that knows Airflow 2 from 3. Each name is imported when it is first used."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from airflow import __version__ as airflow_version

if TYPE_CHECKING:
    from airflow.sdk import (
        DAG,
        Asset,
        AssetWatcher,
        BaseOperator,
        BaseOperatorLink,
        BaseSensorOperator,
        Context,
        Param,
        Variable,
        get_parsing_context,
    )
    from airflow.sdk.configuration import conf
    from airflow.sdk.exceptions import AirflowException, AirflowFailException
    from airflow.sdk.execution_time.xcom import XCom
    from airflow.triggers.base import BaseEventTrigger

_VERSION = tuple(map(int, airflow_version.split(".")[:2]))
AIRFLOW_3 = _VERSION >= (3, 0)
TRIGGERS_HAVE_ON_KILL = _VERSION >= (3, 3)

# Name: its module at first, the version that moved it, and its module since.
_MOVES = {
    "AirflowException": ("airflow.exceptions", (3, 2), "airflow.sdk.exceptions"),
    "AirflowFailException": ("airflow.exceptions", (3, 2), "airflow.sdk.exceptions"),
    "Asset": ("airflow.datasets", (3, 0), "airflow.sdk"),
    "AssetWatcher": ("airflow.sdk", (3, 0), "airflow.sdk"),
    "BaseEventTrigger": ("airflow.triggers.base", (3, 0), "airflow.triggers.base"),
    "BaseOperator": ("airflow.models.baseoperator", (3, 0), "airflow.sdk"),
    "BaseOperatorLink": ("airflow.models.baseoperatorlink", (3, 0), "airflow.sdk"),
    "BaseSensorOperator": ("airflow.sensors.base", (3, 0), "airflow.sdk"),
    "Context": ("airflow.utils.context", (3, 0), "airflow.sdk"),
    "DAG": ("airflow.models.dag", (3, 0), "airflow.sdk"),
    "Param": ("airflow.models.param", (3, 0), "airflow.sdk"),
    "Variable": ("airflow.models.variable", (3, 0), "airflow.sdk"),
    "XCom": ("airflow.models.xcom", (3, 0), "airflow.sdk.execution_time.xcom"),
    "conf": ("airflow.configuration", (3, 2), "airflow.sdk.configuration"),
    "get_parsing_context": ("airflow.utils.dag_parsing_context", (3, 0), "airflow.sdk"),
}
_NAMES_IN_2 = {"Asset": "Dataset", "BaseEventTrigger": "BaseTrigger"}


def __getattr__(name: str) -> Any:
    if name not in _MOVES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    before, moved, since = _MOVES[name]
    module = import_module(since if moved <= _VERSION else before)
    globals()[name] = getattr(module, name if AIRFLOW_3 else _NAMES_IN_2.get(name, name))
    return globals()[name]


def asset_at(uri: str) -> Asset:
    """Equal to `Asset(uri)`, for a URI in normal form. Airflow would import boto3 on each parse to normalise it."""
    asset: Asset = __getattr__("Asset")("unplaced")
    for field in ("name", "uri") if AIRFLOW_3 else ("uri",):
        object.__setattr__(asset, field, uri)
    return asset


def on_events_of(asset: Asset) -> Any:
    """A schedule on which all the events that come during a run make one run more. From 3.4 each would make its own."""
    if _VERSION < (3, 4):
        return [asset]
    from airflow.sdk import AssetTriggeredTimetable

    return AssetTriggeredTimetable(asset, batch_asset_events=True)


def dag_is_paused(dag_id: str) -> bool:
    """For Airflow 2, whose tasks can read its database."""
    from airflow.models.dag import DagModel

    return bool(DagModel.get_paused_dag_ids([dag_id]))


async def task_is_deferred(task_instance: Any) -> bool:
    """As Airflow has it now. A trigger's own task instance is a copy from when it began."""
    from asgiref.sync import sync_to_async

    return bool(await sync_to_async(_task_state)(task_instance) == "deferred")


def _task_state(task: Any) -> Any:
    if AIRFLOW_3:
        from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance

        states = RuntimeTaskInstance.get_task_states(
            dag_id=task.dag_id, task_ids=[task.task_id], run_ids=[task.run_id], map_index=task.map_index
        )
        key = task.task_id if task.map_index < 0 else f"{task.task_id}_{task.map_index}"
        return states.get(task.run_id, {}).get(key)

    from airflow.models.taskinstance import TaskInstance

    current = TaskInstance.get_task_instance(task.dag_id, task.run_id, task.task_id, task.map_index)
    return current and current.state
