"""What a pipeline's next run would create, change and load."""

from botocore.exceptions import ClientError

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.cli.inspection.sample import MAX_SAMPLE_BYTES, read_sample
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.glue.bookmark import BookmarkRequest
from airflow_glue_etl.glue.crawler_run import drifted_fields
from airflow_glue_etl.glue.job_definition import changed_fields, find_job
from airflow_glue_etl.glue.resources import if_exists, require_owner
from airflow_glue_etl.glue.tables import CatalogTable, find_table
from airflow_glue_etl.pipeline.job_setup import job_spec
from airflow_glue_etl.pipeline.run_plan import Change, Progress, RunPlan
from airflow_glue_etl.pipeline.sources import source_of
from airflow_glue_etl.pipeline.targets import target_of
from airflow_glue_etl.pipeline.transform import pipeline_job
from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError
from airflow_glue_etl.runtime.s3 import S3Object
from airflow_glue_etl.runtime.store.folder import Store


class Planner:
    """Reads only. A problem in one part does not hide those of the others."""

    def __init__(self, aws: Clients, pipeline: Pipeline, progress: Progress) -> None:
        self.aws, self.pipeline, self.progress = aws, pipeline, progress
        self.store, self.source = Store(aws.s3, pipeline.root), source_of(pipeline)
        self.plan = RunPlan(pipeline.name)
        self.files: list[S3Object] = []

    def run(self) -> RunPlan:
        for part in self._source, self._crawler, self._job, self._target:
            try:
                part()
            except PermanentError as error:
                if str(error) not in self.plan.problems:
                    self.plan.problems.append(str(error))
        return self.plan

    def _source(self) -> None:
        if self.pipeline.on_arrival and not self.pipeline.on_arrival.queue:
            self.plan.notes.append("Not checked here: the queue and the EventBridge rule that on_arrival keeps.")
        self.files = self.source.preview(self.aws, self.store, self.plan, self.progress)

    def _crawler(self) -> None:
        if self.source.catalog_table:
            self._catalog_table(self.source.catalog_table)
        if not self.source.crawls:
            return
        name, definition = self.pipeline.crawler_name, self.source.crawler_definition(self.aws)
        if definition:
            self._database(definition["DatabaseName"])
        found = if_exists(self.aws.glue.get_crawler, Name=name).get("Crawler")
        drifted = list(drifted_fields(found, definition or {})) if found else None
        self._resource("crawler", name, definition is not None, drifted)

    def _database(self, name: str) -> None:
        exists = if_exists(self.aws.glue.get_database, Name=name)
        change = Change("catalog database", name, "keep" if exists else "create")
        if change not in self.plan.changes:
            self.plan.changes.append(change)

    def _catalog_table(self, table: CatalogTable) -> None:
        self._database(table.database)
        existing = find_table(self.aws, table.database, table.name)
        table.check_owner(existing, self.store.root)
        self.plan.changes.append(Change("catalog table", str(table), "keep" if existing else "create"))

    def _job(self) -> None:
        job = pipeline_job(self.aws, self.pipeline, BookmarkRequest())
        definition, found = job.full_definition(), find_job(self.aws, job.name)
        request = definition.render()[0] if definition else {}
        self._resource("job", job.name, bool(definition), None if found is None else changed_fields(found, request))
        job.request.require_support(job.name, request or found or {})
        self.plan.starts_job = bool(self.plan.new_files) or job.has_work(job.bookmark.position() if found else None)

    def _resource(self, kind: str, name: str, ours: bool, drifted: list[str] | None) -> None:
        """`drifted` is None if it does not exist."""
        if drifted is None and not ours:
            raise PermanentError(f"There is no Glue {kind} {name} in {self.aws.glue.meta.region_name}.")
        if drifted:
            require_owner(self.aws, kind, name, str(self.pipeline.aws.role), self.pipeline.root)
        action = "create" if drifted is None else "update" if drifted else "keep"
        self.plan.changes.append(Change(kind, name, action, drifted or ()))

    def _target(self) -> None:
        target = target_of(self.pipeline)
        if target.catalog_table:
            self._catalog_table(target.catalog_table)
        self.plan.notes += filter(None, [target.mixed_rules(self.store)])
        target.preview(self.aws, self.store, self.plan, self.progress, self._likely_columns)

    def _likely_columns(self, table: dict[str, str]) -> tuple[str, dict[str, str]]:
        url, sampled = self._sampled()
        kept = {name: table.get(name, kind) for name, kind in sampled.items()}
        basis = f"a batch like {url}" if sampled else "a batch of the declared columns and the table's"
        return f"{basis}; the job settles the types", (kept or table) | job_spec(self.pipeline).columns

    def _sampled(self) -> tuple[str | None, dict[str, str]]:
        """The newest file of a modest size, unless code stands between the files and the table."""
        pipeline = self.pipeline
        small = [item for item in self.files if item.size <= MAX_SAMPLE_BYTES]
        if not small or not pipeline.job.built_in or pipeline.transform.sql or pipeline.transform.function:
            return None, {}
        url = small[-1].url
        self.progress(f"Sampling {url}")
        try:
            guesses = read_sample(self.store.objects.read(url), url, job_spec(pipeline)).guesses
        except (ClientError, GlueEtlError) as error:
            self.plan.notes.append(f"The newest file could not be sampled: {error}")
            return None, {}
        return url, {name: str(guess.type) if guess else "varchar" for name, guess in guesses.items()}
