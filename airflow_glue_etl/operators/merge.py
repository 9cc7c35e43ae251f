"""The operator that loads files from S3 into a Redshift table."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from airflow_glue_etl.operators.base import WAREHOUSE_TEMPLATE_FIELDS, AwsWorkOperator, as_list, is_true, settings
from airflow_glue_etl.runtime.errors import PermanentError

if TYPE_CHECKING:
    from airflow_glue_etl.airflow_support.compat import Context
    from airflow_glue_etl.aws.clients import Clients
    from airflow_glue_etl.aws.waiting import Attempt, Result, Work
    from airflow_glue_etl.redshift.load import Destination
    from airflow_glue_etl.runtime.spec import ReadOptions

_OF_THE_RUN = re.compile(r"\{\{(?!\s*(?:var|conn|params)\b)")
"""A template whose value may depend on the DAG run."""


class RedshiftStagingMerge(AwsWorkOperator):
    """Load the files that are new under `source` into a table, in one transaction. Columns are matched by name.

    Returns the rows `inserted`, `updated`, `deleted`, `unchanged`, `stale` and `superseded`.

    :param source: An S3 folder, one file, or a COPY manifest.
    :param table: `schema.table`. Both are created if they are missing.
    :param format: `parquet`, `csv` or `json`.
    :param key: The column or columns that identify a row.
    :param version: Of two rows with one key, the higher in this column wins; without it, the later delivered.
    :param mode: `upsert`, `append`, `snapshot` or `scd2`.
    :param delete_when: A SQL condition for rows that delete their key.
    :param insert_only: Columns that an update leaves as they are.
    :param schema_change: `evolve` adds columns and widens types; `freeze` refuses to.
    :param columns: Redshift types for some or all columns, by name.
    :param optional: Columns that a file may lack.
    :param rename: New column names, by the name in the file.
    :param drop: Columns to leave out, by the name in the file.
    :param on_bad_rows: `fail`, or `quarantine` to set bad rows aside in the staging folder and load the others.
    :param max_bad_rows: Under `quarantine`, a file with more bad rows than this share or count fails the task.
    :param read_options: How to read text files: the settings of a pipeline's `source`, such as `separator`.
    :param manifest: Whether `source` is a manifest. By default, whether its name ends in `manifest` or `manifest.json`.
    :param delivery: Whether a snapshot is a `file` or a `folder` with a marker; `auto` tells by its place and name.
    :param complete_marker: The file that marks a snapshot's folder complete.
    :param on_rewrite: Whether new content under a loaded file's name is a `correction` or a `new_delivery`.
    :param accept: Whether to load what a guard refuses, such as a snapshot that deletes over half of the table.
    :param staging: The S3 folder for the journal and batches. By default, `_glue_etl/` in the source's bucket.
    :param copy_role: The ARN of the role that COPY reads S3 with. By default, the warehouse's own.
    """

    template_fields: Sequence[str] = ("source", "staging", "accept", "copy_role", *WAREHOUSE_TEMPLATE_FIELDS)
    ui_color = "#dcebfb"

    def __init__(
        self,
        *,
        source: str,
        table: str,
        database: str,
        workgroup: str | None = None,
        cluster: str | None = None,
        db_user: str | None = None,
        secret_arn: str | None = None,
        copy_role: str | None = None,
        format: str = "parquet",
        key: str | Sequence[str] = (),
        version: str | None = None,
        mode: str = "upsert",
        delete_when: str | None = None,
        insert_only: str | Sequence[str] = (),
        schema_change: str = "evolve",
        dist_key: str | None = None,
        sort_key: str | Sequence[str] = (),
        columns: dict[str, str] | None = None,
        optional: str | Sequence[str] = (),
        rename: dict[str, str] | None = None,
        drop: str | Sequence[str] = (),
        on_bad_rows: str = "fail",
        max_bad_rows: str | int = "50%",
        read_options: dict[str, Any] | None = None,
        manifest: bool | None = None,
        delivery: str = "auto",
        complete_marker: str = "_SUCCESS",
        on_rewrite: str | None = None,
        accept: bool | str = False,
        staging: str | None = None,
        retention_days: float = 7,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.source, self.table, self.format = source, table, format
        self._source_is_of_the_run = bool(_OF_THE_RUN.search(str(source)))
        self.database, self.workgroup, self.cluster = database, workgroup, cluster
        self.db_user, self.secret_arn, self.copy_role = db_user, secret_arn, copy_role
        self.key, self.version, self.mode = key, version, mode
        self.delete_when, self.insert_only, self.schema_change = delete_when, insert_only, schema_change
        self.dist_key, self.sort_key = dist_key, sort_key
        self.columns, self.optional, self.read_options = columns, optional, read_options
        self.rename, self.drop, self.on_bad_rows = rename, drop, on_bad_rows
        self.max_bad_rows = max_bad_rows
        self.manifest, self.delivery, self.accept = manifest, delivery, accept
        self.complete_marker = complete_marker
        self.on_rewrite, self.staging, self.retention_days = on_rewrite, staging, retention_days

    def destination(self) -> Destination:
        from airflow_glue_etl.redshift.load import Destination
        from airflow_glue_etl.redshift.sql.target import TargetTable
        from airflow_glue_etl.redshift.sql.text import TableName
        from airflow_glue_etl.redshift.warehouse import Address
        from airflow_glue_etl.runtime.columns import normalise_name

        target = TargetTable(
            TableName.parse(self.table),
            key=_names(self.key),
            version=self.version and normalise_name(self.version),
            mode=self.mode.lower(),
            delete_when=self.delete_when,
            insert_only=_names(self.insert_only),
            schema_change=self.schema_change.lower(),
            dist_key=self.dist_key and normalise_name(self.dist_key),
            sort_key=_names(self.sort_key),
            on_rewrite=self.on_rewrite,
        )
        address = Address(self.database, self.workgroup, self.cluster, self.db_user, self.secret_arn)
        return Destination(address, target, self.copy_role, self.retention_days)

    def work(self, context: Context, aws: Clients, attempt: Attempt) -> Work:
        from airflow_glue_etl.pipeline.file_load import FileLoad
        from airflow_glue_etl.runtime.s3 import split_url
        from airflow_glue_etl.runtime.spec import BAD_ROWS_LIMIT, JobSpec, TransformSpec
        from airflow_glue_etl.runtime.store.days import Day
        from airflow_glue_etl.runtime.store.deliveries import SourceRules
        from airflow_glue_etl.runtime.store.feeds import operators_root

        destination = self.destination()
        target = destination.target
        if target.mode == "append" and target.key:
            raise PermanentError(
                'key does not go with mode="append". Use mode="upsert" to keep one row for each key, or remove key.'
            )
        if self.format.lower() not in ("parquet", "csv", "json"):
            raise PermanentError(f"format is {self.format!r}, but must be parquet, csv or json.")
        if self.delivery not in ("auto", "file", "folder"):
            raise PermanentError(f"delivery is {self.delivery!r}, but must be auto, file or folder.")
        if self.on_rewrite not in (None, "correction", "new_delivery"):
            raise PermanentError(f"on_rewrite is {self.on_rewrite!r}, but must be correction or new_delivery.")
        if self.on_bad_rows not in ("fail", "quarantine"):
            raise PermanentError(f"on_bad_rows is {self.on_bad_rows!r}, but must be fail or quarantine.")
        if not re.fullmatch(BAD_ROWS_LIMIT, str(self.max_bad_rows)):
            raise PermanentError(f"max_bad_rows is {self.max_bad_rows!r}, but must be a share such as 5%, or a count.")
        staging = self.staging or f"s3://{split_url(self.source)[0]}"
        spec = JobSpec(
            pipeline=self.task_id,
            root=operators_root(staging, str(destination), self.source),
            source=self.source,
            format=self.format.lower(),
            options=_read_options(self.read_options or {}),
            columns=_types(self.columns or {}),
            optional=[*_names(self.optional), *target.implied_optional],
            key=list(target.key),
            version=target.version,
            mode=target.mode,
            on_bad_rows=self.on_bad_rows,
            max_bad_rows=str(self.max_bad_rows),
            on_rewrite=self.on_rewrite,
            delete_when=target.delete_when,
            insert_only=list(target.insert_only),
            transform=TransformSpec(
                {old: _names(new)[0] for old, new in (self.rename or {}).items()}, as_list(self.drop)
            ),
        )
        delivery = self.delivery if target.mode == "snapshot" else "file"
        rules = SourceRules(
            self.source,
            delivery=delivery,
            complete_marker=self.complete_marker,
            mode=target.mode,
            on_rewrite=self.on_rewrite,
        )
        manifest = self.source.endswith(("manifest", "manifest.json")) if self.manifest is None else self.manifest
        task = f"{context['ti'].dag_id}.{self.task_id}" if self._source_is_of_the_run else ""
        map_index = -1 if context["ti"].map_index is None else context["ti"].map_index
        day = Day.of(self.source, task, context.get("data_interval_end"), map_index)
        return FileLoad(aws, attempt, spec, rules, destination, manifest=manifest, accept=is_true(self.accept), day=day)

    def report(self, context: Context, result: Result) -> None:
        for outlet in self.outlets:
            if hasattr(outlet, "uri"):
                context["outlet_events"][outlet].extra = {name: n for name, n in result.items() if isinstance(n, int)}

    def get_openlineage_facets_on_start(self) -> Any:
        from airflow_glue_etl.airflow_support.lineage import lineage

        return lineage(self.source, self.destination(), self.connection())


def _names(names: str | Sequence[str]) -> list[str]:
    from airflow_glue_etl.runtime.columns import normalise_name

    return list(dict.fromkeys(map(normalise_name, as_list(names))))


def _read_options(given: dict[str, Any]) -> ReadOptions:
    """Checked and spelled as a pipeline's are."""
    from pydantic import ValidationError

    from airflow_glue_etl.config import Source
    from airflow_glue_etl.runtime.spec import ReadOptions

    settings(ReadOptions, given, "read_options")
    try:
        return Source.model_validate({"path": "s3://any/", **given}).read_options
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc']))} {each['msg']}" for each in error.errors())
        raise PermanentError(f"read_options: {'; '.join(problems)}") from None


def _types(columns: dict[str, str]) -> dict[str, str]:
    from airflow_glue_etl.runtime.columns import normalise_name, parse_type

    try:
        return {normalise_name(name): str(parse_type(kind)) for name, kind in columns.items()}
    except ValueError as error:
        raise PermanentError(f"columns: {error}.") from None
