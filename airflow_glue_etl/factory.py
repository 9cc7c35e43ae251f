"""Pipelines to DAGs, with no network call, no database look-up and no heavy import."""

import gc
import logging
import os
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from urllib.parse import quote

import pendulum
from pydantic import ValidationError

from airflow_glue_etl.airflow_support import compat
from airflow_glue_etl.airflow_support.compat import DAG, Asset, Param
from airflow_glue_etl.config import ConfigError, Pipeline, Project, load_project
from airflow_glue_etl.config.scheduling import Callback, Scheduling
from airflow_glue_etl.config.summary import summarise
from airflow_glue_etl.config.values import VARIABLE
from airflow_glue_etl.operators.pipeline_tasks import PipelineCrawl, PipelineMerge, PipelineTransform
from airflow_glue_etl.runtime.errors import PermanentError

log = logging.getLogger(__name__)

_REPORT_TASK = "fix_configuration"
_WATCHER_SUFFIX = "__arrivals"
_FIRST_DAY = datetime.fromisoformat("2024-01-01")
_BOOKMARK_CHOICES = {
    "enable": "enable: read what is new",
    "pause": "pause: read what is new, or a range of runs, and leave the bookmark",
    "rewind": "rewind: read again from a run on",
    "reset": "reset: read everything again",
    "disable": "disable: read everything, and leave the bookmark",
}


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Nearly all that a parse makes stays alive, so the garbage collector would walk it again and again in vain."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


class _BuiltDags(dict[str, DAG]):
    def __missing__(self, dag_id: str) -> DAG:
        raise KeyError(
            f"No DAG {dag_id} was built here. A task's process builds only that task's DAG, so change DAGs with "
            "load_dags(globals(), folder, customize=fn), which calls fn(dag, pipeline) on each one that is built."
        )


@_collector_paused()
def load_dags(
    namespace: MutableMapping[str, Any],
    folder: str | os.PathLike[str],
    customize: Callable[[DAG, Pipeline], object] | None = None,
) -> dict[str, DAG]:
    """Put a DAG for each pipeline under `folder` into `namespace`, the DAG file's `globals()`, and return them by id.

    `customize(dag, pipeline)` is called on each, inside `with dag:`.

    A pipeline with a fault gets a DAG that shows the fault and fails. An import error would be louder, but Airflow
    stops scheduling every DAG of a Python file that has one.
    """
    home = Path(namespace.get("__file__", "")).parent
    # Where `__file__` is relative, a folder that was made from it already begins with `home`.
    if (home / folder).is_dir() or not Path(folder).is_relative_to(home):
        folder = home / folder
    wanted = compat.get_parsing_context()
    dag_id = wanted.dag_id and wanted.dag_id.removesuffix(_WATCHER_SUFFIX)
    # A real task was scheduled from a sound pipeline, so the checks between files need not be made again.
    project = load_project(folder, only=dag_id if wanted.task_id not in (None, _REPORT_TASK) else None)
    dags = _BuiltDags()
    for name, pipeline in list(project.pipelines.items()):
        if dag_id in (None, name):
            try:
                dags[name] = _customized(build_dag(pipeline), pipeline, customize)
            except CallbackError as error:
                project.refuse(name, error.key, error.reason)
            except Exception as error:  # whatever else Airflow refuses must not cost the other pipelines their DAGs
                project.refuse(name, "name", f"Airflow refuses this pipeline: {error}")
    dags.update({name: _stand_in(project, name) for name in project.broken if dag_id in (None, name)})
    for name, dag in dags.items():
        namespace[f"{name} {id(dag)}" if name in namespace else name] = dag
    return dags


def _customized(dag: DAG, pipeline: Pipeline, customize: Callable[[DAG, Pipeline], object] | None) -> DAG:
    if customize:
        dag.auto_register = False  # or entering it would register a DAG that a stand-in may have to replace
        try:
            with dag:
                customize(dag, pipeline)
        except Exception as error:
            log.exception("customize failed on %s.", pipeline.name)
            raise CallbackError("name", f"`customize` failed on it: {type(error).__name__}: {error}") from error
    return dag


def build_dag(pipeline: Pipeline) -> DAG:
    """The DAG `crawl >> transform >> merge` of one pipeline."""
    if pipeline.source.pipeline and not pipeline.upstream:
        raise PermanentError(f"{pipeline.name} reads {pipeline.source.pipeline}: pass that Pipeline as `upstream`.")
    schedule = _schedule(pipeline)
    dag = _dag(pipeline.name, pipeline, schedule=schedule, description=pipeline.description, doc_md=summarise(pipeline))
    shared = {"dag": dag, "pipeline": pipeline, **_task_arguments(pipeline)}
    if pipeline.deferrable is not None:
        shared["deferrable"] = pipeline.deferrable
    last: dict[str, Any] = _callbacks(pipeline, "on_success_callback")
    crawl = PipelineCrawl(task_id="crawl", **shared)
    transform = PipelineTransform(task_id="transform", **shared, **({} if pipeline.target else last))
    crawl.set_downstream(transform)
    if pipeline.target:
        transform.set_downstream(PipelineMerge(task_id="merge", outlets=[_asset(pipeline)], **shared, **last))
    # Added last: given to DAG(), each would be checked against its schema and then copied for every task.
    for name, param in _trigger_form().items():
        dag.params[name] = param
    return dag


def _schedule(pipeline: Pipeline) -> Any:
    if pipeline.on_arrival:
        return compat.on_events_of(_arrivals(pipeline))
    return pipeline.schedule or (pipeline.upstream and [_asset(pipeline.upstream)])


def _arrivals(pipeline: Pipeline) -> Asset:
    """An asset with an event for each burst of files. Airflow 2 has no watchers, so there a second DAG makes them."""
    from airflow_glue_etl.operators.on_arrival import ArrivalSettings, FilesLandedSensor, FilesLandedTrigger

    asset = compat.asset_at(f"glue-etl://arrivals/{pipeline.name}")
    if compat.AIRFLOW_3:
        asset.watchers = [compat.AssetWatcher(pipeline.name, FilesLandedTrigger(**vars(ArrivalSettings.of(pipeline))))]
        return asset
    watcher = {"schedule": "@continuous", "is_paused_upon_creation": False, "dagrun_timeout": None}
    with _dag(pipeline.name + _WATCHER_SUFFIX, pipeline, **watcher):  # entering a DAG registers it
        arguments = _task_arguments(pipeline) | {"retries": 2, "execution_timeout": None}
        FilesLandedSensor(task_id="wait_for_files", pipeline=pipeline, outlets=[asset], **arguments)
    return asset


def _dag(name: str, settings: Scheduling, **arguments: Any) -> DAG:
    zone = pendulum.timezone(settings.timezone)
    start = pendulum.instance(settings.start_date or _FIRST_DAY, tz=zone).in_timezone(zone)
    arguments = {"tags": settings.tags, "dagrun_timeout": settings.dagrun_timeout, **arguments}
    return DAG(name, start_date=start, catchup=False, max_active_runs=1, **arguments)


def _task_arguments(settings: Scheduling) -> dict[str, Any]:
    names = ("owner", "pool", "retries", "retry_delay", "execution_timeout")
    arguments = {name: value for name in names if (value := getattr(settings, name)) is not None}
    return arguments | _callbacks(settings, "on_failure_callback") | _callbacks(settings, "on_retry_callback")


class CallbackError(PermanentError):
    def __init__(self, key: str, reason: str) -> None:
        super().__init__(f"{key}: {reason}")
        self.key, self.reason = key, reason


def _callbacks(settings: Scheduling, key: str) -> dict[str, list[Callable[..., Any]]]:
    """Imported now, so that a misspelt one shows at once and not when it should have raised the alarm."""
    try:
        return {key: [_callable(callback) for callback in callbacks]} if (callbacks := getattr(settings, key)) else {}
    except Exception as error:  # the user's module may raise anything
        raise CallbackError(key, f"cannot be loaded: {type(error).__name__}: {error}") from error


def _callable(callback: Callback) -> Any:
    call = resolve_name(callback.call) if isinstance(callback.call, str) else callback.call
    if not callable(call):
        raise TypeError(f"{callback.call} is not a function or a notifier")
    if isinstance(call, type):
        return call(**callback.arguments)
    return partial(call, **callback.arguments) if callback.arguments else call


def _asset(pipeline: Pipeline) -> Asset:
    target, redshift = pipeline.target, pipeline.redshift
    assert target
    if target.path:
        uri = target.path.rstrip("/") if target.path.count("/") > 3 else target.path
    else:
        assert redshift
        assert target.table
        # An ARN may stand for a workgroup, and ends in its id.
        host = ".".join(filter(None, [redshift.workgroup or redshift.cluster, pipeline.aws.region])).rpartition("/")[2]
        schema, _, table = _unfilled(target.table).replace("/", "_").rpartition(".")
        uri = f"redshift://{host}:5439/{redshift.database}/{schema or 'public'}/{table}"
    return compat.asset_at(quote(_unfilled(uri), safe=":/="))


def _unfilled(text: str) -> str:
    """An asset is named before Variables can be read, so a Variable's name stands for its value."""
    return VARIABLE.sub(lambda match: f"var-{match[1].replace('.', '-')}", text)


def _trigger_form() -> dict[str, Param]:
    run_id = ["null", "string"]
    return {
        "bookmark": Param(
            "enable", type="string", enum=list(_BOOKMARK_CHOICES), values_display=_BOOKMARK_CHOICES, title="Bookmark"
        ),
        "run": Param(None, "For rewind or pause: the first Glue run to read again.", type=run_id, title="From run"),
        "until": Param(None, "For pause: the last Glue run to read again.", type=run_id, title="Until run"),
        "accept": Param(
            False, "Load a batch that a quality gate or a snapshot's guard refused.", type="boolean", title="Accept"
        ),
    }


class ReportProblems(compat.BaseOperator):
    """Fails with the faults in a pipeline's files."""

    def __init__(self, *, message: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.message = message

    def execute(self, context: Any) -> None:
        raise compat.AirflowFailException(self.message)


def _stand_in(project: Project, name: str) -> DAG:
    """Keeps what is sound of the schedule and the alarms, so that a load which is due fails and does not go missing."""
    message = str(ConfigError(project.broken[name]))
    log.error("The pipeline %s cannot run:\n%s", name, message)
    written = project.raw_pipelines[name].values([]) if name in project.raw_pipelines else {}
    kept = ("schedule", "timezone", "start_date", "owner", "tags", "on_failure_callback")
    settings = Scheduling(**{key: written[key] for key in kept if key in written and _is_sound(key, written[key])})
    listing = "".join(f"    {line}\n" for line in message.splitlines())
    dag = _dag(
        name,
        settings,
        schedule=None if settings.schedule in ("@once", "@continuous") else settings.schedule,
        tags=list({*settings.tags, "broken"}),
        dag_display_name=f"{name} (broken)",
        description=message[:1_000],
        doc_md=f"### This pipeline cannot run\n\n{listing}\nFix the file. `glue-etl check` lists every problem.\n",
    )
    ReportProblems(task_id=_REPORT_TASK, dag=dag, message=message, **_task_arguments(settings) | {"retries": 0})
    return dag


def _is_sound(key: str, value: Any) -> bool:
    try:
        _task_arguments(Scheduling(**{key: value}))
    except (ValidationError, CallbackError):
        return False
    return True
