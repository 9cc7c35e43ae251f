from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from airflow_glue_etl.airflow_support.links import ConsoleLink
from airflow_glue_etl.operators.base import AWS_TEMPLATE_FIELDS, AwsWorkOperator, settings

if TYPE_CHECKING:
    from airflow_glue_etl.airflow_support.compat import Context
    from airflow_glue_etl.aws.clients import Clients
    from airflow_glue_etl.aws.waiting import Attempt, Work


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
