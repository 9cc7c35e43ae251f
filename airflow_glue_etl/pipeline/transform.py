"""The `transform` step, and the built-in job, which reads the journal through Glue's bookmark."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Attempt, Result
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.glue.bookmark import START, BookmarkRequest
from airflow_glue_etl.glue.job_definition import JobDefinition
from airflow_glue_etl.glue.job_run import GlueJob
from airflow_glue_etl.glue.runs import Run, argument
from airflow_glue_etl.pipeline.alert import gate_failure
from airflow_glue_etl.pipeline.job_setup import job_definition, job_files, sealed_by
from airflow_glue_etl.pipeline.quality_suite import CheckedSuite, check_suite
from airflow_glue_etl.pipeline.script_job import ScriptJob
from airflow_glue_etl.pipeline.sources import source_of
from airflow_glue_etl.pipeline.targets import target_of
from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError
from airflow_glue_etl.runtime.quality.result import GATE_FAILED
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.notes import DatabaseReader

HEAD = "--glue_etl_journal_head"
"""On each run: the token of the journal's last entry when it started. A run that commits has read up to there."""


def pipeline_job(aws: Clients, pipeline: Pipeline, request: BookmarkRequest, accept: bool = False) -> GlueJob:
    target = pipeline.target
    if request.is_range and target and target.mode != "append" and not target.version:
        raise PermanentError(
            f"{pipeline.name} has no target.version, so replaying a range could put old values over new ones. "
            f'Use {{"bookmark": "rewind", "run": "{request.run}"}}, which reads from there to the present.'
        )
    return (BuiltInJob if pipeline.job.built_in else ScriptJob)(aws, pipeline, request, accept)


class BuiltInJob(GlueJob):
    definition: JobDefinition

    def __init__(self, aws: Clients, pipeline: Pipeline, request: BookmarkRequest, accept: bool) -> None:
        arguments = {"--accept": "true"} if accept else {}
        super().__init__(aws, pipeline.job_name, request, arguments, job_definition(pipeline))
        self.pipeline, self.source, self.store = pipeline, source_of(pipeline), Store(aws.s3, pipeline.root)

    @cached_property
    def head(self) -> str:
        return JournalIndex.read(self.store).head

    @cached_property
    def suite(self) -> CheckedSuite | None:
        quality = self.pipeline.quality
        return check_suite(self.pipeline, quality, self.store.objects) if quality else None

    def has_work(self, position: str | None) -> bool:
        if not self.source.folder:  # only reading a database tells what is new
            return True
        last = self.bookmark.run_at(position)
        return bool(self.head) and not (last and argument(last, HEAD) == self.head)

    def prepare_run(self, attempt: Attempt, memo: dict[str, Any]) -> dict[str, str]:
        if reader := self.source.reader_arguments(self.aws):
            unmoved = self.request.action == "disable" or self.bookmark.position() == START
            complete = self.pipeline.loads_snapshots or (unmoved and not self.request.is_range)
            self.store.write(DatabaseReader(reader, complete))
        if not memo.get("described"):
            target_of(self.pipeline).column_types(self.aws, self.store)
            memo["described"] = True
        if self.suite:
            self.suite.upload(self.store.objects)
        return {HEAD: self.head}

    def full_definition(self) -> JobDefinition:
        if not self.definition.files:
            plan, modules = (vars(self.suite.plan), self.suite.modules) if self.suite else (None, [])
            modules = [*self.definition.python_modules, *modules]
            self.definition = replace(self.definition, files=job_files(self.pipeline, plan), python_modules=modules)
        return self.definition

    def failed(self, run: Run) -> GlueEtlError:
        error = super().failed(run)
        return gate_failure(self.aws, self.pipeline, str(error)) if GATE_FAILED in str(error) else error

    def succeeded(self, run: Run, first_attempt: Run) -> Result:
        return sealed_by(self.store, run)

    def read_all(self, first_attempt: Run) -> bool:
        return self.request.is_range or argument(first_attempt, HEAD) == self.head
