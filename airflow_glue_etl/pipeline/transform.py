"""The `transform` step with the built-in job, which reads the journal through Glue's bookmark."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from botocore.exceptions import ClientError

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Attempt, Result
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.glue.bookmark import START, BookmarkRequest
from airflow_glue_etl.glue.job_definition import JobDefinition
from airflow_glue_etl.glue.job_run import MARK, JobRun
from airflow_glue_etl.glue.runs import Run, argument, find_run, first_attempt_id
from airflow_glue_etl.pipeline.alert import gate_failure
from airflow_glue_etl.pipeline.job import job_definition
from airflow_glue_etl.pipeline.table import destination
from airflow_glue_etl.redshift.warehouse import StatementFailed, Warehouse
from airflow_glue_etl.runtime import quality
from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal import JournalIndex
from airflow_glue_etl.runtime.store.notes import TableTypes

log = logging.getLogger(__name__)

HEAD = "--glue_etl_journal_head"
"""On each run: the token of the journal's last entry when it started. A run that commits has read up to there."""


class PipelineRun(JobRun):
    """What the built-in job and a user's own have in common."""

    def __init__(
        self,
        aws: Clients,
        attempt: Attempt,
        pipeline: Pipeline,
        request: BookmarkRequest,
        arguments: Mapping[str, Any],
        definition: JobDefinition | None,
    ) -> None:
        target = pipeline.target
        if request.is_range and target and target.mode != "append" and not target.version:
            raise PermanentError(
                f"{pipeline.name} has no target.version, so replaying a range could put old values over new ones. "
                f'Use {{"bookmark": "rewind", "run": "{request.run}"}}, which reads from there to the present.'
            )
        super().__init__(aws, attempt, pipeline.job_name, request, arguments, definition)
        self.pipeline = pipeline
        self.store = Store(aws.s3, pipeline.root)

    def table_columns(self) -> dict[str, str]:
        """A guide for the batch's types. The merge checks its casts, so an unreachable warehouse holds nothing up."""
        if self.pipeline.target is None or self.pipeline.target.path:
            return {}
        where = destination(self.pipeline)
        try:
            types = Warehouse(self.aws, where.address).column_types(where.target.table)
        except (ClientError, StatementFailed) as error:
            log.warning(
                "Using the column types that %s last had, as it cannot be read now: %s", where.target.table, error
            )
            return self.store.read(TableTypes).columns
        self.store.write(types)
        return types.columns

    def succeeded(self, run: Run, first_attempt: Run) -> Result | None:
        sealed = self.store.manifests(batch for batch in self.store.batch_ids() if batch.endswith(run["Id"]))
        result = {**(super().succeeded(run, first_attempt) or {}), "batch": None, "rows": 0}
        for batch in sealed:
            result.update(batch=batch.id, rows=batch.rows, quarantined=batch.rows_quarantined, quality=batch.quality)
        log.info("Used %g DPU-seconds for %s rows.", result["dpu_seconds"], f"{result['rows']:,}")
        return result

    def run_at(self, position: str | None) -> Run | None:
        """The run at whose end the bookmark stands, if Glue still remembers it."""
        return None if position in (None, START) else find_run(self.aws, self.name, first_attempt_id(str(position)))


class JournalRun(PipelineRun):
    def __init__(
        self, aws: Clients, attempt: Attempt, pipeline: Pipeline, request: BookmarkRequest, accept: bool = False
    ) -> None:
        super().__init__(
            aws, attempt, pipeline, request, {"--accept": "true"} if accept else {}, job_definition(pipeline)
        )

    @cached_property
    def head(self) -> str:
        return JournalIndex.read(self.store).head

    def has_work(self, position: str | None) -> bool:
        last = self.run_at(position)
        return bool(self.head) and not (last and argument(last, HEAD) == self.head)

    def prepare_run(self) -> dict[str, str]:
        if not self.memo.get("described"):
            self.table_columns()
            self.memo["described"] = True
        if settings := self.pipeline.quality:
            folder, staging = self.pipeline.folder, self.pipeline.aws.staging
            plan, modules = quality.prepare(
                settings.model_dump(), folder=folder, root=self.store.root, s3=self.aws.s3, staging=staging
            )
            self.definition = job_definition(self.pipeline, plan, tuple(modules))
        return {HEAD: self.head}

    def failed(self, run: Run) -> GlueEtlError:
        error = super().failed(run)
        return gate_failure(self.aws, self.pipeline, str(error)) if quality.GATE_FAILED in str(error) else error

    def succeeded(self, run: Run, first_attempt: Run) -> Result | None:
        result = self.memo["result"] = super().succeeded(run, first_attempt)
        adopted = argument(first_attempt, MARK) != self.attempt.mark
        # A run that began before this try did may not have seen all that has been journalled for it.
        return None if adopted and not self.request.is_range and argument(first_attempt, HEAD) != self.head else result
