"""A first pipeline for a sample file: its columns' types, and a likely key and version."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from airflow_glue_etl.cli.inspection.sample import MAX_SAMPLE_BYTES, read_sample
from airflow_glue_etl.runtime.columns import INTEGERS, ColumnType
from airflow_glue_etl.runtime.errors import DataError, PermanentError
from airflow_glue_etl.runtime.ingest.blocks import Block, Form, Values, counting, matches
from airflow_glue_etl.runtime.ingest.convert import Converter, Habit, as_text
from airflow_glue_etl.runtime.ingest.guess import DOUBLE, TEXT, Guess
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
    sample = read_sample(path.read_bytes(), str(path), JobSpec(name, "", "s3://", form, options))
    if not sample.guesses:
        raise DataError(f"{path} has no rows, so it shows nothing of its columns. Give a sample with rows.")
    texts = {column: pa.concat_arrays(_text(block, column) for block in sample.blocks) for column in sample.guesses}
    types = {column: _declared(guess, texts[column], options) for column, guess in sample.guesses.items() if guess}
    kinds = {column: types[column].kind for column, text in texts.items() if not text.null_count}
    ordered = (column for column, kind in kinds.items() if kind in (*_MOMENTS, *INTEGERS))
    version = next(filter(_VERSION.fullmatch, ordered), None)
    key = _key(pa.table(texts), kinds, name, version)
    columns = {column: str(types[column]) if column in types else None for column in texts}
    return Draft(form, columns, key, version if key else None, sum(len(block.rows) for block in sample.blocks))


def _format(path: Path) -> str:
    suffixes = {suffix.lower() for suffix in path.suffixes}
    if suffixes & {".parquet", ".pq"}:
        return "parquet"
    return "json" if suffixes & {".json", ".jsonl", ".ndjson"} else "csv"


def _text(block: Block, column: str) -> pa.Array:
    parts = (as_text(part).array for part in block.columns.get(column, []))
    return pc.coalesce(pa.nulls(len(block.rows), pa.string()), *parts)


def _declared(guess: Guess, text: pa.Array, options: ReadOptions) -> ColumnType:
    """A declared type never widens by itself, but takes dates in any spelling."""
    if guess.fewest_places < (guess.type.scale or 0) and guess.fits_double:
        return DOUBLE
    if guess.type != TEXT or matches(text, r"\d{4}[-/.]\d\d?[-/.].+|\d\d?[-/.]\d\d?[-/.]\d{4}.*").false_count:
        return guess.type
    zoned, timed = (pc.match_substring_regex(text, pattern).true_count for pattern in (r":.*(Z|UTC|[+-][\d:]+)$", ":"))
    kind, habit = ColumnType("timestamptz" if zoned else "timestamp" if timed else "date"), Habit()
    reasons = Converter(kind, options).convert(Values(text, Form.CELL), counting(1, len(text)), habit).reasons
    return kind if reasons is None and len(habit.shown) in ((1,) if habit.unsure else (0, 1)) else TEXT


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
