"""Where a pipeline's rows come from, what is done to them, and where they go."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, model_validator

from airflow_glue_etl.config.section import Conflict, Section
from airflow_glue_etl.config.values import (
    VARIABLE,
    ColumnName,
    ColumnNames,
    Count,
    Encoding,
    Escape,
    Fixed,
    Folder,
    Headers,
    Many,
    Name,
    RedshiftType,
    Separator,
    Text,
    TimeZone,
    checked,
    lower_case,
    matching,
    s3_folder,
)
from airflow_glue_etl.runtime.columns import MAX_NAME_BYTES
from airflow_glue_etl.runtime.spec import ReadOptions

_FILE_KEYS = ("format", "exclude", "delivery", "on_rewrite", "complete_marker", *vars(ReadOptions()))
_SOURCES = ("path", "pipeline", "jdbc", "dynamodb")


class Jdbc(Section):
    """A table of a database that Glue can reach."""

    connection: str = Field(description="The name of a Glue connection.")
    table: str = Field(description="The table, as `schema.table`.")
    bookmark_keys: Many[str] = Field(
        default_factory=list,
        description="Columns that rise with each insert and update. By default, each run reads the whole table.",
    )


class DynamoDb(Section):
    """A DynamoDB table. It has no bookmark, so each run reads all of it."""

    table: str = Field(description="The table's name.")


class Source(Section):
    """Where the rows come from: one of `path`, `pipeline`, `jdbc` and `dynamodb`."""

    EXCLUDES: ClassVar = {
        kind: (*(other for other in _SOURCES if other != kind), *(() if kind == "path" else _FILE_KEYS))
        for kind in _SOURCES
    }

    path: Folder | None = Field(default=None, description="The S3 folder that files are delivered to.")
    pipeline: Name | None = Field(
        default=None, description="A pipeline with an S3 target. This one runs whenever that one has loaded."
    )
    jdbc: Jdbc | None = Field(default=None, description="A database table.")
    dynamodb: DynamoDb | None = Field(default=None, description="A DynamoDB table, for `mode: snapshot`.")
    format: Annotated[Literal["csv", "json", "parquet"], lower_case] = Field(
        default="csv", description="The files' format."
    )
    exclude: Many[str] = Field(
        default_factory=list, description="Files to leave out, as globs within `path`. `**` crosses folders."
    )
    delivery: Annotated[Literal["auto", "file", "folder"], lower_case] = Field(
        default="auto", description="Whether one snapshot is a file or a folder."
    )
    on_rewrite: Annotated[Literal["correction", "new_delivery"], lower_case] | None = Field(
        default=None,
        description="What new content under a loaded file's name is. By default the run stops where the two differ.",
    )
    complete_marker: str = Field(default="_SUCCESS", description="The file that marks a snapshot's folder complete.")
    separator: Separator | None = Field(
        default=None, description="The character between CSV fields, or `tab`. By default, told from each file."
    )
    encoding: Encoding = Field(default="utf-8", description="The encoding of the text.")
    header: Many[Text] | None = Field(
        default=None, description="The column names of CSV files, in place of any that they have."
    )
    header_row: Count | None = Field(default=None, ge=1, description="The line that holds the header, counted from 1.")
    date_order: Annotated[Literal["dmy", "mdy"], lower_case] | None = Field(
        default=None, description="How to read a date such as 03/04/2026."
    )
    decimal_mark: Literal[".", ","] | None = Field(default=None, description="How to read a number such as 1,234.")
    timezone: TimeZone = Field(default="UTC", description="The zone of times that name none, for a `timestamptz`.")
    null_values: Many[Text] = Field(default_factory=list, description="Texts that stand for NULL.")
    escape: Escape | None = Field(
        default=None, description="The character that makes the next one text in CSV, such as `\\`; or `none`."
    )
    footer_rows: Count | None = Field(default=None, ge=0, description="The lines below the last row of a CSV file.")
    two_digit_years_from: Count | None = Field(
        default=None, ge=100, le=9900, description="The first of the hundred years that a year such as 21 may mean."
    )
    nanoseconds: Annotated[Literal["refuse", "round"], lower_case] = Field(
        default="refuse", description="Whether a time that is finer than microseconds is a bad value, or is rounded."
    )

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(**{name: getattr(self, name) for name in vars(ReadOptions())})

    def conflicts(self) -> Iterator[Conflict]:
        if not (self.path or self.pipeline or self.jdbc or self.dynamodb):
            yield "", "needs one of `path`, `pipeline`, `jdbc` and `dynamodb`"
        if self.header in (["true"], ["false"], ["True"], ["False"], ["yes"], ["no"]):
            yield "header", "lists the column names of files that have no header row; leave it out if they have one"
        if negated := next((glob for glob in self.exclude if glob.startswith("!")), None):
            advice = f"list the files to leave out, or write '\\{negated}' if their names begin with !"
            yield "exclude", f"cannot be negated, as in {negated!r}; {advice}"
        if self.escape and self.escape in (self.separator, ","):
            yield "escape", "must differ from the separator"


class Column(Section):
    """One column. A bare type, as in `amount: decimal(12,2)`, is short for `{type: ...}`."""

    type: RedshiftType | None = Field(default=None, description="A Redshift type.")
    optional: bool = Field(default=False, description="Whether a file may lack this column.")

    @model_validator(mode="before")
    @classmethod
    def _from_type(cls, value: Any) -> Any:
        return {"type": value} if value is None or isinstance(value, str) else value


class Transform(Section):
    """Changes to the rows, which the built-in job makes in this order."""

    rename: dict[Fixed, ColumnName] = Field(
        default_factory=dict, description="New column names, by the name in the file."
    )
    drop: Headers = Field(default_factory=list, description="Columns to leave out, by the name in the file.")
    filter: Text | None = Field(default=None, description="A Spark SQL condition that rows must meet.")
    sql: str | None = Field(default=None, description="A Spark SQL query over the view `source`.")
    function: Annotated[str, checked(matching(r".+\.py:[^\W\d]\w*", "a function such as clean.py:tidy"))] | None = (
        Field(default=None, description="A `DataFrame -> DataFrame` function, as `file.py:name` beside the YAML file.")
    )

    def conflicts(self) -> Iterator[Conflict]:
        if len(set(self.rename.values())) < len(self.rename):
            yield "rename", "gives two columns one name"


def _table(text: str) -> str:
    parts = text.strip().lower().split(".")
    if len(parts) > 2 or '"' in text or not all(0 < len(part.encode()) <= MAX_NAME_BYTES for part in parts):
        raise ValueError(f"{text!r} is not a table such as analytics.orders: two names at most, with no quotes")
    return ".".join(parts)


class Target(Section):
    """Where the rows go: a Redshift `table`, or Parquet files under a `path`."""

    EXCLUDES: ClassVar = {
        "path": ("delete_when", "insert_only", "dist_key", "sort_key"),
        "mode: append": ("key", "delete_when", "insert_only"),
        "mode: snapshot": ("delete_when",),
    }
    CLASH_ADVICE: ClassVar = {"key": "set `mode: upsert` to keep one row for each key, or remove `key` to keep all"}

    table: Annotated[str, checked(_table)] | None = Field(
        default=None,
        description="The Redshift table, as `schema.table`; a bare name is in `public`. With `path`, a catalog table.",
    )
    path: Folder | None = Field(default=None, description="An S3 folder for Parquet files, in place of Redshift.")
    key: ColumnNames = Field(default_factory=list, description="The columns that identify a row.")
    version: ColumnName | None = Field(
        default=None, description="Of two rows with one key, the higher in this column wins; without it, the later."
    )
    mode: Annotated[Literal["upsert", "append", "snapshot", "scd2"], lower_case] = Field(
        default="upsert", description="How rows are loaded. A `path` with no `key` appends."
    )
    delete_when: str | None = Field(
        default=None, description="A Redshift SQL condition for rows that delete their key."
    )
    insert_only: ColumnNames = Field(default_factory=list, description="Columns that an update leaves as they are.")
    schema_change: Annotated[Literal["evolve", "freeze"], lower_case] = Field(
        default="evolve", description="Whether to add new columns and widen types, or refuse to."
    )
    dist_key: ColumnName | None = Field(default=None, description="The distribution key of a new table.")
    sort_key: ColumnNames = Field(default_factory=list, description="The sort key of a new table.")

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        if values.get("path"):
            return values if values.get("key") else {"mode": "append", **values}
        table = values.get("table")
        if isinstance(table, str) and "." not in table:
            return {**values, "table": f"public.{table.strip()}"}
        return values

    def conflicts(self) -> Iterator[Conflict]:
        if not (self.table or self.path):
            yield "", "needs a Redshift `table` or an S3 `path`"
        elif not self.key and self.mode != "append":
            yield "key", f"is needed for {self.mode}: name the columns that identify a row, or set `mode: append`"
        if self.path and self.mode == "scd2":
            yield "mode", "scd2 needs a Redshift table, not a `path`"
        if self.version in self.key:
            yield "version", "is part of `key`, so no two rows with one key could differ in it"
        if fixed := [name for name in self.insert_only if name in self.key or name == self.version]:
            yield "insert_only", f"cannot hold {fixed[0]}, which is the version or part of the key"

    def conflicts_with_upstream(self, theirs: "Target", name: str) -> Iterator[Conflict]:
        """A downstream is given the rows that were delivered, not the table that the upstream made of them."""
        if theirs.mode == "upsert" and self.mode == "append":
            yield "target.key", f"is needed, with mode upsert, since {name} also passes on the rows that it replaced"
        elif theirs.mode == "upsert" and theirs.version and not self.version:
            yield "target.version", f"is needed, since {name} also passes on the rows that lost by {theirs.version}"


_catalog_table = matching(r"[^.]+\.[^.]+", "a catalog table such as sales.customers")
_suite = matching(r"[\w-]+\.[\w.-]+\.(v?\d+|latest)", "a suite such as silver.orders.v3 or silver.orders.latest")
_topic = matching(r"arn:[\w-]+:sns:[\w-]+:\d{12}:[\w.-]+", "the ARN of an SNS topic")


class Reference(Section):
    """Values that must exist in another table."""

    columns: ColumnNames = Field(min_length=1, description="Columns of this pipeline.")
    table: Annotated[str, checked(_catalog_table)] = Field(description="A catalog table, as `database.table`.")
    table_columns: ColumnNames = Field(description="Its columns, in the same order. By default, the same names.")

    @model_validator(mode="before")
    @classmethod
    def _same_names(cls, values: Any) -> Any:
        return {"table_columns": values.get("columns", []), **values} if isinstance(values, dict) else values

    def conflicts(self) -> Iterator[Conflict]:
        if len(self.columns) != len(self.table_columns):
            yield "table_columns", "must name as many columns as `columns`"


class Quality(Section):
    """A Great Expectations suite that each batch must pass."""

    suite: Annotated[str, checked(_suite)] = Field(
        description="The suite, as `layer.dataset.version`. The version may be `latest`."
    )
    suites: Annotated[str, checked(lambda text: s3_folder(text) if "://" in text else text)] = Field(
        default="suites/", description="The folder that holds `<suite>.json`: in S3, or relative to the YAML file."
    )
    threshold: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="The share of expectations to meet, as 0.9 or 90%. By layer: bronze 50%, silver 75%, gold 90%.",
    )
    results: Folder | None = Field(default=None, description="The S3 folder for results. By default, under staging.")
    alert_topic: Annotated[str, checked(_topic)] | None = Field(
        default=None, description="The ARN of an SNS topic to tell when the gate fails."
    )
    references: Many[Reference] = Field(default_factory=list, description="Checks against other catalog tables.")

    @property
    def layer(self) -> str:
        return self.suite.partition(".")[0]

    @property
    def dataset(self) -> str:
        return self.suite.partition(".")[2].rpartition(".")[0]

    def results_folder(self, staging: str) -> str:
        """By default one for all pipelines, so that one Athena table covers them."""
        return self.results or f"{staging}quality-results/"

    @model_validator(mode="before")
    @classmethod
    def _from_percent(cls, values: Any) -> Any:
        if isinstance(values, dict) and (percent := str(values.get("threshold"))).endswith("%"):
            return {**values, "threshold": float(percent[:-1]) / 100}
        return values

    def conflicts(self) -> Iterator[Conflict]:
        if (
            self.threshold is None
            and self.layer not in ("bronze", "silver", "gold")
            and not VARIABLE.search(self.suite)
        ):
            yield "threshold", f"is needed, as the layer {self.layer!r} is not bronze, silver or gold"
