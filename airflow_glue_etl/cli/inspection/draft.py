"""A first pipeline for a sample file: its columns' types, and a likely key and version."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from airflow_glue_etl.cli.inspection.sample import MAX_SAMPLE_BYTES, read_sample
from airflow_glue_etl.runtime.columns import INTEGERS, ColumnType
from airflow_glue_etl.runtime.errors import DataError, PermanentError
from airflow_glue_etl.runtime.sealer.chunks import Form, Values
from airflow_glue_etl.runtime.sealer.convert import as_text, convert
from airflow_glue_etl.runtime.sealer.guess import TEXT
from airflow_glue_etl.runtime.sealer.spellings import ZONED, matches
from airflow_glue_etl.runtime.spec import JobSpec, ReadOptions

_MOMENTS = ("timestamp", "timestamptz", "date")
_IDENTIFIER = re.compile(r"(.*_)?(id|key|uuid|guid|code|sku|no|number|symbol)")
_VERSION = re.compile(r"(.*_)?(updated?|modified|changed|version|revision)(_(at|on|ts|time|timestamp|date|number))?")


@dataclass(frozen=True)
class Draft:
    format: str
    columns: dict[str, str | None]
    """None for a column with no values."""
    key: list[str]
    version: str | None
    rows: int


def draft(path: Path, name: str, options: ReadOptions) -> Draft:
    if path.stat().st_size > MAX_SAMPLE_BYTES:
        raise PermanentError(
            f"{path} is over {MAX_SAMPLE_BYTES // 10**6} MB. Give a smaller sample: its first rows do."
        )
    form = _format(path)
    sample = read_sample(path, str(path), JobSpec(name, "", "s3://", form, options), {})
    if not sample.types:
        raise DataError(f"{path} has no rows, so it shows nothing of its columns. Give a sample with rows.")
    texts = {
        column: pa.concat_arrays(
            as_text(chunk.columns[column]) if column in chunk.columns else pa.nulls(len(chunk.rows), pa.string())
            for chunk in sample.chunks
        )
        for column, kind in sample.types.items()
        if kind.kind != "varbyte"
    }
    rows = sum(len(chunk.rows) for chunk in sample.chunks)
    types = {column: _moment(texts[column], options) if kind == TEXT else kind for column, kind in sample.types.items()}
    kinds = {column: types[column].kind for column, text in texts.items() if not text.null_count}
    ordered = (column for column, kind in kinds.items() if kind in (*_MOMENTS, *INTEGERS))
    version = next(filter(_VERSION.fullmatch, ordered), None)
    key = _key(pa.table(texts), kinds, name, version)
    blank = {column for column, text in texts.items() if text.null_count == rows and types[column] == TEXT}
    columns = {column: None if column in blank else str(kind) for column, kind in types.items()}
    return Draft(form, columns, key, version if key else None, rows)


def _format(path: Path) -> str:
    suffixes = {suffix.lower() for suffix in path.suffixes}
    if suffixes & {".parquet", ".pq"}:
        return "parquet"
    return "json" if suffixes & {".json", ".jsonl", ".ndjson"} else "csv"


def _moment(text: pa.Array, options: ReadOptions) -> ColumnType:
    """A load leaves dates as text unless they are declared, so a draft declares them."""
    if (
        text.null_count < len(text)
        and not matches(text, r"\d{4}[-/.]\d\d?[-/.].+|\d\d?[-/.]\d\d?[-/.]\d{4}.*").false_count
    ):
        zoned, timed = (pc.match_substring_regex(text, pattern).true_count for pattern in (ZONED, ":"))
        kind = ColumnType("timestamptz" if zoned else "timestamp" if timed else "date")
        with suppress(ValueError):
            convert(Values(text, Form.CELL), kind, options)
            return kind
    return TEXT


def _key(rows: pa.Table, kinds: Mapping[str, str], name: str, version: str | None) -> list[str]:
    """A wrong key would merge rows that differ. So a column that only happens to be unique is not taken for one."""

    def unique(*columns: str) -> bool:
        return bool(rows.group_by(list(columns)).aggregate([]).num_rows == rows.num_rows)

    usable = [column for column, kind in kinds.items() if kind in (*INTEGERS, "varchar") and column != version]
    identifiers = list(filter(_IDENTIFIER.fullmatch, usable))
    own = [column for column in identifiers if column == "id" or name.startswith(column.rpartition("_")[0] or column)]
    first = own[:1] or [column for column in identifiers[:1] if column == rows.column_names[0]]
    for key in (first, list(dict.fromkeys([*first, *identifiers]))[:2]) if first else ():
        if unique(*key) or (version and unique(*key, version) and not _numbers_lines(key, identifiers)):
            return key
    return []


def _numbers_lines(key: list[str], identifiers: list[str]) -> bool:
    """Whether rows with one `key` may be the lines of one thing, and not its versions."""
    return any(re.search("line|item|position", column) for column in identifiers if column not in key)
