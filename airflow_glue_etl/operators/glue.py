"""The operators that run a Glue crawler, job or workflow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from airflow_glue_etl.airflow_support.links import ConsoleLink
from airflow_glue_etl.operators.base import AWS_TEMPLATE_FIELDS, AwsWorkOperator, settings

if TYPE_CHECKING:
    from airflow_glue_etl.airflow_support.compat import Context
    from airflow_glue_etl.aws.clients import Clients
    from airflow_glue_etl.aws.waiting import Attempt, Work


class CrawlAndWait(AwsWorkOperator):
    """Run a Glue crawler, and succeed only on a crawl that began after this task did.

    Returns the crawler's `tables` and the `changes` to them.

    :param crawler_name: The crawler. Without a definition it must exist, and is never changed.
    :param definition: The fields of Glue's CreateCrawler. The crawler and its database are created if they are
        missing, and the crawler is updated if it differs.
    """

    template_fields: Sequence[str] = ("crawler_name", "definition", *AWS_TEMPLATE_FIELDS)
    operator_extra_links = (ConsoleLink(),)
    ui_color = "#ede4fb"

    def __init__(self, *, crawler_name: str, definition: dict[str, Any] | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.crawler_name = crawler_name
        self.definition = definition

    def work(self, context: Context, aws: Clients, attempt: Attempt) -> Work:
        from airflow_glue_etl.glue.crawler_run import CrawlerRun

        return CrawlerRun(aws, attempt, self.crawler_name, self.definition)


class BookmarkedGlueJob(AwsWorkOperator):
    """Run a Glue job once with its bookmark on. A retry finds the run that an earlier try started.

    Returns the `run_id`, `state`, `execution_seconds` and `dpu_seconds`.

    :param job_name: The job. Without a definition it must exist, and is never changed.
    :param bookmark: `enable`, `pause`, `rewind`, `reset` or `disable`.
    :param from_run: With `rewind` or `pause`, the first Glue run whose input is read again.
    :param until_run: With `pause` and `from_run`, the last such run.
    :param arguments: Arguments for this run. Glue may log them, so give no secrets.
    :param definition: `role`, `script`, and any of `staging`, `type`, `glue_version`, `worker_type`, `workers`,
        `auto_scaling`, `flex`, `timeout`, `arguments`, `python_modules`, `connections` and `options`. The job is
        created if it is missing, and updated if it differs.
    """

    template_fields: Sequence[str] = (
        "job_name",
        "bookmark",
        "from_run",
        "until_run",
        "arguments",
        "definition",
        *AWS_TEMPLATE_FIELDS,
    )
    operator_extra_links = (ConsoleLink(),)
    ui_color = "#fde8cf"

    def __init__(
        self,
        *,
        job_name: str,
        bookmark: str = "enable",
        from_run: str | None = None,
        until_run: str | None = None,
        arguments: dict[str, Any] | None = None,
        definition: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.job_name = job_name
        self.bookmark = bookmark
        self.from_run = from_run
        self.until_run = until_run
        self.arguments = arguments
        self.definition = definition

    def work(self, context: Context, aws: Clients, attempt: Attempt) -> Work:
        from airflow_glue_etl.glue.bookmark import BookmarkRequest
        from airflow_glue_etl.glue.job_definition import JobDefinition
        from airflow_glue_etl.glue.job_run import GlueJob, JobRun

        request = BookmarkRequest.parse(self.bookmark, self.from_run, self.until_run)
        definition = settings(JobDefinition, self.definition, "definition") if self.definition else None
        return JobRun(attempt, GlueJob(aws, self.job_name, request, self.arguments, definition))


class GlueWorkflowRun(AwsWorkOperator):
    """Run a Glue workflow, and fail if any of its jobs or crawlers did. A retry resumes from those.

    Returns the `run_id`, and the nodes that `succeeded` or were `not_run`.

    :param workflow_name: The workflow. Without a definition it must exist, and is never changed.
    :param run_properties: Properties for this run. Glue may log them, so give no secrets.
    :param definition: Any of `crawler`, `jobs`, `arguments`, `schedule`, `batch_size` and `batch_window`. The workflow
        and its triggers are created if they are missing, and the triggers are updated if they differ.
    """

    template_fields: Sequence[str] = ("workflow_name", "run_properties", "definition", *AWS_TEMPLATE_FIELDS)
    operator_extra_links = (ConsoleLink(),)
    ui_color = "#e2f4e3"

    def __init__(
        self,
        *,
        workflow_name: str,
        run_properties: dict[str, Any] | None = None,
        definition: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.workflow_name = workflow_name
        self.run_properties = run_properties
        self.definition = definition

    def work(self, context: Context, aws: Clients, attempt: Attempt) -> Work:
        from airflow_glue_etl.glue.workflow_definition import WorkflowDefinition
        from airflow_glue_etl.glue.workflow_run import WorkflowRun

        definition = settings(WorkflowDefinition, self.definition, "definition") if self.definition else None
        return WorkflowRun(aws, attempt, self.workflow_name, self.run_properties or {}, definition)
