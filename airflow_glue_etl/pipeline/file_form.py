"""What a catalog table must say about a source's files, told from the beginning or the footer of one."""

import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pyarrow.parquet as pq

from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.runtime.columns import normalise_name, parse_type
from airflow_glue_etl.runtime.ingest.blocks import FileFault
from airflow_glue_etl.runtime.ingest.csv_form import csv_form
from airflow_glue_etl.runtime.ingest.names import Naming
from airflow_glue_etl.runtime.ingest.read_json import json_layout
from airflow_glue_etl.runtime.ingest.s3_file import FileChanged, S3File
from airflow_glue_etl.runtime.ingest.text import HEAD_BYTES, Head, opened
from airflow_glue_etl.runtime.s3 import Objects
from airflow_glue_etl.runtime.spec import TransformSpec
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


def file_form(objects: Objects, pipeline: Pipeline, files: Sequence[SourceFile]) -> FileForm | None:
    """Of the first of `files` that shows its columns. A faulty file is left for the job to report."""
    source = pipeline.source
    for file in files[:_FILES_TRIED]:
        try:
            content = S3File(objects.client, file.url, HEAD_BYTES)
            if source.format == "parquet":
                return FileForm({column.name.lower(): _hive_type(column.type) for column in pq.read_schema(content)})
            with opened(content, source.encoding) as head:
                if form := (_csv if source.format == "csv" else _json)(pipeline, head):
                    return form
        except (FileFault, FileChanged, ValueError, OSError) as error:
            log.warning("The table is not defined from %s: %s", file.url, error)
    return None


def _declared(pipeline: Pipeline, name: str) -> str:
    column = pipeline.columns.get(Naming(TransformSpec(pipeline.transform.rename)).name(name) or "")
    type_ = parse_type(column.type if column and column.type else "varchar")
    return str(type_) if type_.kind == "decimal" else _TEXT_TYPES.get(type_.kind, "string")


def _csv(pipeline: Pipeline, head: Head) -> FileForm | None:
    expected = {"id", *pipeline.columns, *(pipeline.target.key if pipeline.target else ())}
    if not (form := csv_form(head, pipeline.source.read_options, expected)):
        return None
    columns: dict[str, str] = {}
    for place, header in enumerate(form.headers, 1):  # Athena reads by position, so each needs a name of its own.
        name = normalise_name(header)
        columns[name if name and name not in columns else f"{name}_{place}"] = _declared(pipeline, header)
    return FileForm(
        columns,
        {"separatorChar": form.separator, "quoteChar": '"'},
        {"delimiter": form.separator, "skip.header.line.count": str(form.skip)},
    )


def _json(pipeline: Pipeline, head: Head) -> FileForm | None:
    """The keys of the objects that the head holds whole."""
    layout, decoder, names = json_layout(head), json.JSONDecoder(), list[str]()
    position = 0
    with suppress(ValueError, RecursionError):
        while True:
            row, position = decoder.raw_decode(head.text, head.text.index("{", position))
            names += row
    columns = {name.lower(): _declared(pipeline, name) for name in names}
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
