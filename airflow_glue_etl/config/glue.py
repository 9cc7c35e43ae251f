"""A pipeline's Glue job and crawler, with the combinations that Glue refuses."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, Field, model_validator

from airflow_glue_etl.config.section import Conflict, Section
from airflow_glue_etl.config.values import (
    ColumnName,
    Count,
    Fixed,
    Many,
    Separator,
    Text,
    checked,
    lower_case,
    matching,
)

_SIZING = ("glue_version", "worker_type", "workers", "auto_scaling", "flex")
_worker = matching(r"Standard|[A-Z]\.\d+X(\.[A-Z]+)?", "a worker type such as G.1X")
_version = matching(r"([3-9]|[1-9]\d)\.\d+", "a Glue version from 3.0 up, such as 5.1")


def _dashed(name: str) -> str:
    return name if name.startswith("--") else f"--{name}"


class Job(Section):
    """The Glue job: the built-in one, your own `script`, or one that exists under a `name`."""

    EXCLUDES: ClassVar = {
        "name": ("script", *_SIZING, "timeout", "python_modules", "options"),
        "script": ("name",),
        "type: python_shell": _SIZING,
        "type: streaming": ("flex",),
        "type: ray": ("flex", "auto_scaling"),
    }

    name: str | None = Field(default=None, description="An existing job, which is run as it is and never changed.")
    script: str | None = Field(default=None, description="Your own script: relative to the YAML file, or in S3.")
    type: Annotated[Literal["spark", "python_shell", "streaming", "ray"], lower_case] = Field(
        default="spark", description="The kind of job."
    )
    glue_version: Annotated[Fixed, AfterValidator(lambda text: _version(text if "." in text else f"{text}.0"))] = Field(
        default="5.1", description="The Glue version. The built-in job needs 5.0 or later; Ray runs on 4.0."
    )
    worker_type: Annotated[str, checked(lambda text: _worker(text if text == "Standard" else text.upper()))] = Field(
        default="G.1X", description="The size of a worker. Ray runs on Z.2X."
    )
    workers: Count = Field(default=2, ge=1, description="The number of workers; with `auto_scaling`, the most.")
    auto_scaling: bool = Field(default=False, description="Whether Glue adds and removes workers.")
    flex: bool = Field(default=False, description="Whether to run on spare capacity, which costs less and may wait.")
    timeout: Count | None = Field(default=None, ge=1, le=10_080, description="The minutes after which Glue ends a run.")
    arguments: dict[Annotated[str, AfterValidator(_dashed)], Text] = Field(
        default_factory=dict, description="Arguments for the script. Glue may log them, so give no secrets."
    )
    python_modules: Many[str] = Field(default_factory=list, description="Packages for Glue to install with pip.")
    source_file_column: ColumnName | None = Field(
        default=None,
        description="The column in which your script names each row's file; or `none`, to take its output as it is.",
    )
    options: dict[str, Any] = Field(default_factory=dict, description="More fields of Glue's CreateJob, as they are.")

    @property
    def built_in(self) -> bool:
        return not (self.name or self.script)

    @property
    def file_column(self) -> str | None:
        return None if self.source_file_column == "none" else self.source_file_column

    @model_validator(mode="before")
    @classmethod
    def _ray_defaults(cls, values: Any) -> Any:
        if isinstance(values, dict) and str(values.get("type")).lower() == "ray" and not values.get("name"):
            return {"glue_version": "4.0", "worker_type": "Z.2X", **values}
        return values

    def conflicts(self) -> Iterator[Conflict]:
        major = int(self.glue_version.partition(".")[0])
        if self.built_in and self.type != "spark":
            yield "type", f"{self.type} needs a `script` or a `name`, as the built-in job runs on Spark"
        elif self.built_in and major < 5:
            yield "glue_version", "must be 5.0 or later for the built-in job"
        if self.built_in and self.source_file_column:
            yield "source_file_column", "is for your own script; the built-in job knows each row's file"
        if "--job-bookmark-option" in self.arguments:
            yield "arguments", "cannot set --job-bookmark-option; choose `bookmark` when you trigger a run"
        if self.type in ("spark", "streaming") and self.workers < 2:
            yield "workers", "must be 2 or more for Spark: a driver and an executor"
        if self.type == "ray" and not self.name and self.glue_version != "4.0":
            yield "glue_version", "must be 4.0 for Ray"
        if not self.name and "{{" not in self.worker_type:
            yield from (("worker_type", reason) for reason in self._worker_conflicts(major))
        if "MaxCapacity" in self.options and self.type != "python_shell":
            yield "options.MaxCapacity", "is for python_shell; size this job with `worker_type` and `workers`"
        execution = self.options.get("ExecutionProperty")
        if self.type == "spark" and isinstance(execution, dict) and execution.get("MaxConcurrentRuns", 1) != 1:
            yield "options.ExecutionProperty", "must keep MaxConcurrentRuns at 1: concurrent runs corrupt a bookmark"

    def _worker_conflicts(self, major: int) -> Iterator[str]:
        if (self.type == "ray") != (self.worker_type == "Z.2X"):
            yield "must be Z.2X for Ray, and only for Ray"
        if self.worker_type == "G.025X" and self.type != "streaming":
            yield "G.025X is for streaming jobs only"
        if self.flex and self.worker_type not in ("G.1X", "G.2X"):
            yield "must be G.1X or G.2X with `flex`"
        if major < 4 and self.worker_type.startswith(("R.", "G.12X", "G.16X")):
            yield f"{self.worker_type} needs Glue 4.0 or later"


class CsvClassifier(Section):
    """Tells the crawler how CSV files are written."""

    separator: Separator = Field(default=",", description="The character between fields.")
    quote: Separator = Field(default='"', description="The character around a field.")
    header: Many[Text] | None = Field(default=None, description="The column names, for files with no header row.")

    def conflicts(self) -> Iterator[Conflict]:
        if self.separator == self.quote:
            yield "quote", "must differ from `separator`"


class JsonClassifier(Section):
    """Tells the crawler where the rows of JSON files are."""

    path: str = Field(description="A JSON path, such as `$.records[*]`.")


class XmlClassifier(Section):
    """Tells the crawler where the rows of XML files are."""

    row_tag: str = Field(description="The element that holds one row.")
    classification: str = Field(default="xml", description="The format's name in the catalog.")


class GrokClassifier(Section):
    """Tells the crawler how to split lines of text."""

    pattern: str = Field(max_length=2_048, description="A Grok pattern.")
    classification: str = Field(description="The format's name in the catalog.")
    custom_patterns: str | None = Field(default=None, description="Patterns that `pattern` uses, one a line.")


class Classifier(Section):
    """A classifier: the bare name of an existing one, or one definition."""

    name: str | None = Field(default=None, description="An existing classifier.")
    csv: CsvClassifier | None = Field(default=None, description="A CSV classifier.")
    json_: JsonClassifier | None = Field(default=None, alias="json", description="A JSON classifier.")
    xml: XmlClassifier | None = Field(default=None, description="An XML classifier.")
    grok: GrokClassifier | None = Field(default=None, description="A Grok classifier.")

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    def conflicts(self) -> Iterator[Conflict]:
        if sum(map(bool, vars(self).values())) != 1:
            yield "", "needs exactly one of `name`, `csv`, `json`, `xml` and `grok`"


_CRAWLING = ("table_level", "combine_schemas", "recrawl", "on_schema_change", "on_delete", "classifiers", "options")


class Crawler(Section):
    """The Glue crawler. `crawler: never` is short for `{never: true}`."""

    EXCLUDES: ClassVar = {"name": ("never", "database", *_CRAWLING), "never": ("name", *_CRAWLING)}

    name: str | None = Field(default=None, description="An existing crawler, which is run as it is and never changed.")
    never: bool = Field(default=False, description="Whether to define the table and its partitions with no crawler.")
    database: Annotated[str, lower_case] | None = Field(
        default=None, description="The catalog database. By default the pipeline has one of its own."
    )
    table_level: Count | None = Field(
        default=None, ge=1, description="The depth of tables in the path; the bucket is 1."
    )
    combine_schemas: bool = Field(default=True, description="Whether folders with unlike columns make one table.")
    recrawl: Annotated[Literal["everything", "new_folders"], lower_case] = Field(
        default="everything", description="What a crawl reads. `new_folders` only logs changes and deletions."
    )
    on_schema_change: Annotated[Literal["update", "add_columns", "log"], lower_case] = Field(
        default="update", description="What a changed schema does to the catalog table."
    )
    on_delete: Annotated[Literal["deprecate", "delete", "log"], lower_case] = Field(
        default="deprecate", description="What deleted data does to its catalog table or partition."
    )
    classifiers: Many[Classifier] = Field(default_factory=list, description="Classifiers to try first, in order.")
    options: dict[str, Any] = Field(
        default_factory=dict, description="More fields of Glue's CreateCrawler, as they are."
    )

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, value: Any) -> Any:
        if isinstance(value, str) and value.lower() == "never":
            return {"never": True}
        if isinstance(value, dict) and str(value.get("recrawl")).lower() == "new_folders":
            return {"on_schema_change": "log", "on_delete": "log", **value}
        return value

    def conflicts(self) -> Iterator[Conflict]:
        for key in "on_schema_change", "on_delete":
            if self.recrawl == "new_folders" and getattr(self, key) != "log":
                yield key, "must be `log` with `recrawl: new_folders`"
