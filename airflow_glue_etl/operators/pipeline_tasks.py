"""The tasks of a pipeline's DAG. They carry the `Pipeline`, and work the rest out when they run."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from airflow_glue_etl.airflow_support import compat
from airflow_glue_etl.airflow_support.connection import AwsConnection
from airflow_glue_etl.operators.base import is_true
from airflow_glue_etl.operators.glue import BookmarkedGlueJob, CrawlAndWait
from airflow_glue_etl.operators.merge import RedshiftStagingMerge
from airflow_glue_etl.runtime.errors import PermanentError

if TYPE_CHECKING:
    from airflow_glue_etl.airflow_support.compat import Context
    from airflow_glue_etl.aws.clients import Clients
    from airflow_glue_etl.aws.waiting import Attempt, Work
    from airflow_glue_etl.config import Pipeline
    from airflow_glue_etl.glue.bookmark import BookmarkRequest

_CONF_KEYS = ("bookmark", "run", "until", "accept")
_AIRFLOWS_CONF_KEYS = ("openlineage",)  # TriggerDagRunOperator names the parent run there


class PipelineTask:
    pipeline: Pipeline
    template_fields: Any = ()  # in a pipeline's YAML, braces are text

    @cached_property
    def resolved(self) -> Pipeline:
        return self.pipeline.resolve(_variable)

    def connection(self) -> AwsConnection:
        return AwsConnection(self.resolved.aws.conn_id, self.resolved.aws.region)


def _variable(name: str) -> str:
    value = compat.Variable.get(name, None)
    if value is None:
        raise KeyError(name)
    return str(value)


def _refuse_unknown_conf(task: compat.BaseOperator, context: Context) -> None:
    # The running task's params, and the context's, have had the conf merged into them.
    owners = [task.dag, *(other for other in task.dag.tasks if other.task_id != task.task_id)] if task.has_dag() else []
    known = dict.fromkeys([*_CONF_KEYS, *(name for owner in owners for name in owner.params)])
    for key in context["dag_run"].conf or {}:
        if key not in known and key not in _AIRFLOWS_CONF_KEYS:
            raise PermanentError(
                f"The run's conf has `{key}`, which would be ignored. It takes {', '.join(known)}. "
                "To pass a key of your own, add it to the DAG's params with load_dags(..., customize=...)."
            )


def _conf(context: Context) -> dict[str, Any]:
    return {**context["params"], **(context["dag_run"].conf or {})}


def _accept(context: Context) -> bool:
    return is_true(_conf(context).get("accept"))


def _bookmark(context: Context) -> BookmarkRequest:
    from airflow_glue_etl.glue.bookmark import BookmarkRequest

    return BookmarkRequest.parse(*map(_conf(context).get, ("bookmark", "run", "until")))


class PipelineCrawl(PipelineTask, CrawlAndWait):
    def __init__(self, *, pipeline: Pipeline, **kwargs: Any) -> None:
        super().__init__(**{**kwargs, "crawler_name": pipeline.crawler_name})
        self.pipeline = pipeline

    def work(self, context: Context, aws: Clients, attempt: Attempt) -> Work:
        from airflow_glue_etl.pipeline.sources import source_of
        from airflow_glue_etl.pipeline.sources.base import CrawlStep

        _refuse_unknown_conf(self, context)
        _bookmark(context)  # a mistake in the form should not cost a crawl
        return CrawlStep(aws, attempt, source_of(self.resolved), _accept(context))


class PipelineTransform(PipelineTask, BookmarkedGlueJob):
    def __init__(self, *, pipeline: Pipeline, **kwargs: Any) -> None:
        super().__init__(**{**kwargs, "job_name": pipeline.job_name})
        self.pipeline = pipeline

    def work(self, context: Context, aws: Clients, attempt: Attempt) -> Work:
        from airflow_glue_etl.glue.job_run import JobRun
        from airflow_glue_etl.pipeline.transform import pipeline_job

        _refuse_unknown_conf(self, context)
        return JobRun(attempt, pipeline_job(aws, self.resolved, _bookmark(context), _accept(context)))


class PipelineMerge(PipelineTask, RedshiftStagingMerge):
    def __init__(self, *, pipeline: Pipeline, **kwargs: Any) -> None:
        target, redshift = pipeline.target, pipeline.redshift
        table, database = (target and (target.path or target.table)), redshift and redshift.database
        super().__init__(**{**kwargs, "source": pipeline.root, "table": table, "database": database})
        self.pipeline = pipeline

    def work(self, context: Context, aws: Clients, attempt: Attempt) -> Work:
        from airflow_glue_etl.pipeline.targets import target_of

        return target_of(self.resolved).merge_step(aws, attempt, _accept(context))

    def get_openlineage_facets_on_start(self) -> Any:
        from airflow_glue_etl.airflow_support.lineage import lineage
        from airflow_glue_etl.pipeline.sources import source_of
        from airflow_glue_etl.pipeline.targets import target_of

        return lineage(source_of(self.resolved).folder, target_of(self.resolved).location, self.connection())
