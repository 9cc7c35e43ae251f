from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from airflow_glue_etl.airflow_support.links import ConsoleLink
from airflow_glue_etl.operators.base import AWS_TEMPLATE_FIELDS, AwsWorkOperator, settings

if TYPE_CHECKING:
    from airflow_glue_etl.airflow_support.compat import Context
    from airflow_glue_etl.aws.clients import Clients
    from airflow_glue_etl.aws.waiting import Attempt, Work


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
        return WorkflowRun(aws, attempt, self.workflow_name, self.run_properties, definition)
