"""One pipeline, validated."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, ValidationError

from airflow_glue_etl.config.arrival import OnArrival
from airflow_glue_etl.config.glue import Crawler, Job
from airflow_glue_etl.config.rows import Column, Quality, Source, Target, Transform
from airflow_glue_etl.config.scheduling import CALLBACKS, Scheduling
from airflow_glue_etl.config.section import Conflict, Section
from airflow_glue_etl.config.values import (
    VARIABLE,
    ColumnName,
    Count,
    Folder,
    Many,
    Name,
    Text,
    checked,
    distinct_keys,
    lower_case,
    matching,
)
from airflow_glue_etl.runtime.columns import MAX_COLUMNS, normalise_name
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.spec import BAD_ROWS_LIMIT

PLACEMENT = ("folder", "project", "upstream")
"""The fields that say where a pipeline stands. The loader sets them; they are not YAML keys."""

_copy_role = matching(r"default|arn:[\w-]+:iam::\d{12}:role/\S+", "`default` or the ARN of an IAM role")
_role = matching(r"(arn:[\w-]+:iam::\d{12}:role/)?[\w+=,.@/-]+", "the name or ARN of an IAM role")
_region = matching(r"[a-z]+(-[a-z]+)+-\d+", "a region such as eu-west-1")
_warehouse = matching(r"[\w:/-]+", "a name such as analytics; give the name alone, not the host")

_bad_rows_limit = BeforeValidator(lambda value: matching(BAD_ROWS_LIMIT, "a share such as 5%, or a count")(str(value)))


class Aws(Section):
    """The AWS account."""

    role: Annotated[str, checked(_role)] | None = Field(
        default=None, description="The IAM role of the crawler and the job. Needed unless both exist already."
    )
    staging: Folder = Field(description="The S3 folder for job code, batches, quarantine and results.")
    conn_id: str = Field(default="aws_default", description="The Airflow connection to AWS.")
    region: Annotated[str, checked(_region)] | None = Field(
        default=None, description="The region. By default, the connection's."
    )
    connections: Many[str] = Field(default_factory=list, description="Glue connections for the crawler and the job.")


class Redshift(Section):
    """The warehouse: a Serverless `workgroup` or a provisioned `cluster`."""

    EXCLUDES: ClassVar = {
        "workgroup": ("cluster", "db_user"),
        "cluster": ("workgroup",),
        "secret_arn": ("db_user",),
        "db_user": ("secret_arn",),
    }

    workgroup: Annotated[str, checked(_warehouse)] | None = Field(default=None, description="A Serverless workgroup.")
    cluster: Annotated[str, checked(_warehouse)] | None = Field(default=None, description="A provisioned cluster.")
    database: str = Field(min_length=1, description="The database.")
    db_user: str | None = Field(default=None, description="A cluster's user. By default, that of Airflow's IAM role.")
    secret_arn: str | None = Field(default=None, description="A Secrets Manager secret with a user and password.")
    copy_role: Annotated[str, checked(_copy_role)] | None = Field(
        default=None, description="The ARN of the role that COPY reads S3 with. By default, the warehouse's own."
    )

    def conflicts(self) -> Iterator[Conflict]:
        if not (self.workgroup or self.cluster):
            yield "", "needs a `workgroup` (Serverless) or a `cluster`"


class Pipeline(Scheduling):
    """One source, loaded into one target by one DAG."""

    EXCLUDES: ClassVar = {"on_arrival": ("schedule",), "schedule": ("on_arrival",)}

    name: Name = Field(description="The pipeline's name and the DAG's id. By default, the file's name.")
    description: Text | None = Field(default=None, description="What the pipeline is for, shown in Airflow.")
    source: Source = Field(description="Where the rows come from.")
    columns: Annotated[dict[ColumnName, Column], BeforeValidator(distinct_keys)] = Field(
        default_factory=dict, max_length=MAX_COLUMNS, description="Types for some or all columns, by name."
    )
    transform: Transform = Field(default_factory=Transform, description="Changes to the rows.")
    target: Target | None = Field(default=None, description="Where the rows go. Only your own job can do without.")
    on_bad_rows: Annotated[Literal["fail", "quarantine"], lower_case] = Field(
        default="fail", description="Whether a bad row fails the run, or is set aside in S3 while the rest load."
    )
    max_bad_rows: Annotated[str, _bad_rows_limit] = Field(
        default="50%",
        description="Under `quarantine`, a file with more bad rows than this share or count fails the run.",
    )
    quality: Quality | None = Field(default=None, description="A suite that each batch must pass.")
    aws: Aws = Field(description="The AWS account.")
    redshift: Redshift | None = Field(default=None, description="The warehouse.")
    job: Job = Field(default_factory=Job, description="The Glue job.")
    crawler: Crawler = Field(default_factory=Crawler, description="The Glue crawler, or `never`.")
    on_arrival: OnArrival = Field(default=None, description="Run when files land, in place of a `schedule`.")
    retention_days: Count = Field(default=7, ge=0, description="The days for which loaded batches are kept in staging.")

    folder: Path = Field(default=Path(), description="The folder that relative paths start from.")
    project: Path | None = Field(default=None, description="The folder of pipelines that this one was loaded from.")
    upstream: Pipeline | None = Field(default=None, description="The pipeline that `source.pipeline` names.")

    @property
    def root(self) -> str:
        """The S3 folder that holds all of this pipeline's state."""
        return f"{self.aws.staging}{self.name}/"

    @property
    def job_name(self) -> str:
        return self.job.name or self._own_name

    @property
    def crawler_name(self) -> str:
        return self.crawler.name or self._own_name

    @property
    def catalog_database(self) -> str:
        """An existing crawler names its own database, which only Glue knows."""
        return self.crawler.database or re.sub(r"\W", "_", self._own_name.lower())

    @property
    def _own_name(self) -> str:
        # With staging in the name, dev and prod in one account never share a bookmark.
        return f"{self.name}-{hashlib.sha256(self.root.encode()).hexdigest()[:8]}"

    @property
    def loads_snapshots(self) -> bool:
        return self.target is not None and self.target.mode == "snapshot"

    @property
    def upstreams(self) -> list[Pipeline]:
        """The chain of pipelines that feed this one, nearest first."""
        return [self.upstream, *self.upstream.upstreams] if self.upstream else []

    def resolve(self, lookup: Callable[[str], str]) -> Pipeline:
        """This pipeline and those upstream, with each `{{ var.value.NAME }}` filled in by `lookup(NAME)`."""

        def value_of(match: re.Match[str]) -> str:
            try:
                value = str(lookup(match[1]))
            except KeyError:
                raise PermanentError(f"{self.name} uses the Airflow Variable {match[1]}, which is not set.") from None
            if VARIABLE.search(value):
                raise PermanentError(f"The Airflow Variable {match[1]} names another Variable. Give it a plain value.")
            return value

        def fill(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: fill(item) for key, item in value.items()}
            if isinstance(value, list):
                return [fill(item) for item in value]
            return VARIABLE.sub(value_of, value) if isinstance(value, str) else value

        kept = {key: getattr(self, key) for key in (*CALLBACKS, "description")}
        values = fill(self.model_dump(exclude_unset=True, by_alias=True, exclude={"upstream", *kept}))
        try:
            return Pipeline(**values, **kept, upstream=self.upstream and self.upstream.resolve(lookup))
        except ValidationError as error:
            raise PermanentError(f"{self.name} is not valid with its Airflow Variables filled in: {error}") from None

    @property
    def on_rewrite(self) -> str | None:
        """What a rewritten file means is said once, by the pipeline that reads the files."""
        return self.upstream.on_rewrite if self.upstream else self.source.on_rewrite

    def conflicts(self) -> Iterator[Conflict]:
        yield from self._missing()
        yield from self._overlaps()
        yield from self._job_conflicts()
        if self.on_arrival and not self.source.path:
            yield "on_arrival", "is for a `source.path` in S3; write `on_arrival: false` here"
        if self.source.dynamodb and self.target and self.target.mode != "snapshot":
            yield "target.mode", "must be snapshot for DynamoDB, which has no bookmark"
        if not (self.source.path or self.source.pipeline) and self.crawler.recrawl == "new_folders":
            yield "crawler.recrawl", "new_folders is for a source in S3"
        if self.upstream and not (self.upstream.target and self.upstream.target.path):
            yield "source.pipeline", f"{self.upstream.name} has no `target.path`, so it leaves no files to read"
        elif self.upstream and self.upstream.target and self.target:
            yield from self.target.conflicts_with_upstream(self.upstream.target, self.upstream.name)
        yield from self._jdbc_conflicts()
        if self.target and not (self.transform.sql or self.transform.function):
            # `_id` may be dropped or renamed beside a key `id`, so only a name with no sign in it surely means the key.
            entries = (*self.transform.drop, *self.transform.rename)
            plain = {normalise_name(entry) for entry in entries if re.fullmatch(r"[^\W_]+([ _-][^\W_]+)*", entry)}
            gone = plain - {*self.transform.rename.values()}
            for key, names in ("key", self.target.key), ("version", [self.target.version]):
                if lost := gone.intersection(names):
                    yield f"target.{key}", f"names {min(lost)}, which `transform` drops or renames"

    def _missing(self) -> Iterator[Conflict]:
        if not self.target and self.job.built_in:
            yield "target", "is needed, unless a `job` of your own writes the rows"
        if self.target and not self.target.path and not self.redshift:
            yield "redshift", "is needed for a Redshift table: give `workgroup` or `cluster`, and `database`"
        if not self.aws.role and not (self.job.name and (self.crawler.name or self.crawler.never)):
            yield "aws.role", "is needed to create the crawler and the job"

    def _overlaps(self) -> Iterator[Conflict]:
        source, target = self.source.path, self.target and self.target.path
        for key, other, name, folder in (
            ("source.path", source, "staging folder", self.root),
            ("target.path", target, "staging folder", self.root),
            ("target.path", target, "source", source),
            ("quality.results", self.quality and self.quality.results, "source", source),
        ):
            if other and folder and (other.startswith(folder) or folder.startswith(other)):
                yield key, f"overlaps the pipeline's {name}, {folder}; keep the two apart"

    def _jdbc_conflicts(self) -> Iterator[Conflict]:
        origin = [self, *self.upstreams][-1]
        increments = origin.source.jdbc and origin.job.built_in and origin.target and origin.target.mode != "snapshot"
        if increments and self.target and self.target.mode in ("append", "snapshot"):
            reason = (
                f"cannot be {self.target.mode} for rows that {origin.name} reads from JDBC as changes, because a "
                "row read twice could not be told from a new one; use upsert, with the table's primary key as `key`"
            )
            yield "target.mode", reason

    def _job_conflicts(self) -> Iterator[Conflict]:
        if self.job.built_in:
            return
        if self.target and self.target.path:
            yield "target.path", "is written by the built-in job; let your script write its files, and give no `target`"
        if self.source.pipeline:
            yield "source.pipeline", "is read by the built-in job, so it cannot go with a `job` of your own"
        if any(vars(self.transform).values()):
            yield "transform", "is done by the built-in job; with a `job` of your own, do it in the script"
        if self.quality:
            yield "quality", "is checked by the built-in job, so it would not run with a `job` of your own"
        if self.target and self.job.type == "streaming":
            yield "target", "cannot be loaded from a streaming job, which never ends; let the script write the rows"
        elif self.target and self.target.mode == "append" and not self.job.file_column:
            yield "job.source_file_column", "is needed to append, so that a file read twice replaces its own rows"
        elif self.target and self.source.on_rewrite == "correction" and not self.job.file_column:
            yield "job.source_file_column", "is needed for `on_rewrite: correction`, which replaces a file's own rows"
