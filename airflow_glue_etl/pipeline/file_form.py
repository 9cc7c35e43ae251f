"""What a catalog table must say about a source's files, told from the beginning or the footer of one."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow.parquet as pq

from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.runtime.columns import normalise_name, parse_type
from airflow_glue_etl.runtime.ingest.blocks import FileFault
from airflow_glue_etl.runtime.ingest.csv_form import csv_form
from airflow_glue_etl.runtime.ingest.read_json import first_keys, json_layout
from airflow_glue_etl.runtime.ingest.rules import KnownColumns, Rules
from airflow_glue_etl.runtime.ingest.s3_file import FileChanged, S3File
from airflow_glue_etl.runtime.ingest.text import HEAD_BYTES, Head, opened
from airflow_glue_etl.runtime.spec import JobSpec, TransformSpec
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import TableTypes
from airflow_glue_etl.runtime.store.records import SourceFile

log = logging.getLogger(__name__)

_FILES_TRIED = 10
# Athena's text readers take dates and times in few spellings, so those stay strings.
_TEXT_TYPES = {"smallint": "smallint", "integer": "int", "bigint": "bigint", "boolean": "boolean"}
_TEXT_TYPES |= {"real": "float", "double precision": "double"}
_ARROW_TYPES = {"int8": "tinyint", "int16": "smallint", "int32": "int", "bool": "boolean", "halffloat": "float"}
_ARROW_TYPES |= {"int64": "bigint", "uint8": "smallint", "uint16": "int", "uint32": "bigint", "uint64": "bigint"}
_ARROW_TYPES |= {"date32": "date", "large_binary": "binary"}
_ARROW_TYPES |= {name: name for name in ("float", "double", "timestamp", "binary")}


@dataclass(frozen=True)
class FileForm:
    columns: dict[str, str]
    """Hive types."""
    serde_parameters: dict[str, str] = field(default_factory=dict)
    parameters: dict[str, str] = field(default_factory=dict)


def file_form(store: Store, pipeline: Pipeline, files: Sequence[SourceFile]) -> FileForm | None:
    """Of the first of `files` that shows its columns. A faulty file is left for the job to report."""
    rules = _rules(store, pipeline)
    kind, options = rules.spec.format, rules.spec.options
    for file in files[:_FILES_TRIED]:
        try:
            content = S3File(store.objects.client, file.url, HEAD_BYTES)
            if kind == "parquet":
                return FileForm({column.name.lower(): _hive_type(column.type) for column in pq.read_schema(content)})
            with opened(content, options.encoding, options.escape_character) as head:
                if head.is_manifest(file.url):
                    continue
                # One blank in a CSV column of numbers fails Athena's queries. Only a user's script has use for types.
                if form := _csv(rules, head, not pipeline.job.built_in) if kind == "csv" else _json(rules, head):
                    return form
        except (FileFault, FileChanged, ValueError, OSError) as error:
            log.warning("The table is not defined from %s: %s", file.url, error)
    return None


def _rules(store: Store, pipeline: Pipeline) -> Rules:
    """All that the reader knows of the columns' names. A pipeline with no target has no job spec to take them from."""
    source, target, transform = pipeline.source, pipeline.target, pipeline.transform
    spec = JobSpec(
        pipeline.name,
        store.root,
        source.path or "",
        source.format,
        source.read_options,
        {name: column.type for name, column in pipeline.columns.items() if column.type},
        key=list(target.key) if target else [],
        version=target.version if target else None,
        transform=TransformSpec(transform.rename, transform.drop),
    )
    return Rules.for_source(spec, "", "", TableTypes(), store.read(KnownColumns))


def _declared(rules: Rules, header: str) -> str:
    type_ = parse_type(rules.spec.columns.get(rules.naming.name(header) or "", "varchar"))
    return str(type_) if type_.kind == "decimal" else _TEXT_TYPES.get(type_.kind, "string")


def _csv(rules: Rules, head: Head, typed: bool) -> FileForm | None:
    if not (form := csv_form(head, rules.spec.options, rules.expected)):
        return None
    columns: dict[str, str] = {}
    for place, header in enumerate(form.headers, 1):  # Athena reads by position, so each needs a name of its own.
        name = normalise_name(header)
        columns[name if name and name not in columns else f"{name}_{place}"] = (
            _declared(rules, header) if typed else "string"
        )
    return FileForm(
        columns,
        {"separatorChar": form.separator, "quoteChar": '"'},
        {"delimiter": form.separator, "skip.header.line.count": str(form.skip)},
    )


def _json(rules: Rules, head: Head) -> FileForm | None:
    layout = json_layout(head)
    columns = {key.lower(): _declared(rules, key) for key in first_keys(head, layout)} if layout else {}
    return FileForm(columns, parameters={"jsonPath": "$[*]"} if layout == "array" else {}) if columns else None


def _hive_type(kind: Any) -> str:
    name = str(kind).replace("<", "[").replace("(", "[").partition("[")[0]
    if name == "struct":
        return f"struct<{','.join(f'{part.name}:{_hive_type(part.type)}' for part in kind)}>"
    if name == "map":
        return f"map<{_hive_type(kind.key_type)},{_hive_type(kind.item_type)}>"
    if name.endswith("list"):
        return f"array<{_hive_type(kind.value_type)}>"
    if name.startswith("decimal"):
        return f"decimal({kind.precision},{kind.scale})"
    return _hive_type(kind.value_type) if name == "dictionary" else _ARROW_TYPES.get(name, "string")
