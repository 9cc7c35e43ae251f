"""The first pass over a batch's files: which columns they have, and of what types."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from airflow_glue_etl.runtime.columns import TEXTS, ColumnType, match_names, parse_type
from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.files.names import (
    check_column_count,
    check_none_missing,
    first_seen,
    folder_columns,
    nearest,
)
from airflow_glue_etl.runtime.sealer.chunks import Chunk, Form, Piece, Values, combined, json_text
from airflow_glue_etl.runtime.sealer.guess import TEXT, Guess
from airflow_glue_etl.runtime.sealer.read_csv import read_csv
from airflow_glue_etl.runtime.sealer.read_json import read_json
from airflow_glue_etl.runtime.sealer.read_parquet import read_parquet
from airflow_glue_etl.runtime.sealer.text import open_text
from airflow_glue_etl.runtime.spec import JobSpec
from airflow_glue_etl.runtime.store.records import SourceFile

HELD_BYTES = 128 * 2**20
"""Rows are gone through twice, for their types and then to write them. Up to this much stays in memory between."""


class Survey:
    def __init__(self, spec: JobSpec, paths: Mapping[SourceFile, Path], table_columns: Mapping[str, str]) -> None:
        self.spec, self.paths, self.table_columns = spec, paths, table_columns
        self.names: dict[SourceFile, dict[str, None]] = {}
        self.guesses: dict[str, Guess] = {}
        self.rows = 0

    def run(self) -> Iterable[Chunk]:
        """Returns the rows again, for the second pass."""
        held, size = [], 0
        for chunk in combined(self._read()):
            self.rows += len(chunk.rows)
            given = self._given(list(chunk.columns))
            for name in chunk.columns.keys() - given:
                guess = self.guesses.setdefault(name, Guess(self.spec.options, is_version=name == self.spec.version))
                guess.observe(chunk.columns[name])
            check_column_count(len(self.guesses), self.spec.source)
            held.append(chunk)
            if (size := size + chunk.nbytes) > HELD_BYTES:
                held.clear()
        return held if size <= HELD_BYTES else combined(self._read())

    def _read(self) -> Iterator[Chunk]:
        for place, (file, path) in enumerate(self.paths.items()):
            below_source = file.url.startswith(self.spec.source)
            folders = folder_columns(file.url, self.spec.source) if below_source else {}
            for columns, rows in _pieces(path, file.url, self.spec):
                if not len(rows):
                    continue
                for name, value in folders.items():
                    columns.setdefault(name, Values(pa.repeat(pa.scalar(value, pa.string()), len(rows)), Form.TYPED))
                if nulls := self.spec.options.null_values:
                    columns = {name: _blanked(values, nulls) for name, values in columns.items()}
                self.names.setdefault(file, {}).update(dict.fromkeys(columns))
                yield Chunk(columns, pa.repeat(pa.scalar(place, pa.int32()), len(rows)), rows)

    def _given(self, names: Sequence[str]) -> dict[str, ColumnType]:
        given = {}
        for name, column in match_names(names, self.table_columns).items():
            with suppress(ValueError):  # the load explains a type that it cannot fill
                given[name] = parse_type(self.table_columns[column])
        if (version := self.spec.version or "") in given.keys() - self.spec.columns and given[version].kind in TEXTS:
            raise DataError(
                f"The version column {version} is text in the table, and as text 10 comes before 9. "
                "Declare its type in columns: timestamp or a number, or varchar if the order of text is right."
            )
        return given | {name: parse_type(kind) for name, kind in self.spec.columns.items()}

    def check_columns(self, known: Mapping[str, int], source_column: str | None) -> dict[str, int]:
        """Refuse a file that lacks a column. Returns the first delivery that had each column."""
        spec = self.spec
        seen = first_seen(known, self.names.items())
        if spec.format == "json":  # which leaves out the keys that have no value
            needed = [*spec.key]
        else:
            declared = [name for name in (*spec.columns, spec.version) if name not in spec.optional]
            needed = [*spec.key, *filter(None, [source_column, *declared])]
        for file, names in self.names.items():
            for name in (name for name in needed if name not in names):
                raise DataError(
                    f"{file.url} has no column {name}, only {', '.join(names)[:300]}.{nearest(name, names)} "
                    "Fix the file or the name; a declared column that may be absent needs `optional`."
                )
        if spec.format != "json":
            check_none_missing(seen, self.names.items(), spec.optional)
        return seen

    def types(self, seen: Iterable[str]) -> dict[str, ColumnType]:
        """Columns that only earlier batches had are here too, as NULL: a row is replaced whole, whatever its batch."""
        if not self.rows:
            return {}
        names = list(dict.fromkeys(chain(*self.names.values(), seen, self.spec.columns)))
        check_column_count(len(names), self.spec.source)
        types = {name: guess.result() for name, guess in self.guesses.items()} | self._given(names)
        return {name: types.get(name, TEXT) for name in names}


def _pieces(path: Path, url: str, spec: JobSpec) -> Iterator[Piece]:
    if spec.format == "parquet":
        yield from read_parquet(path, url)
        return
    with open_text(path, url, spec.options.encoding) as text:
        yield from read_csv(text, spec.options) if spec.format == "csv" else read_json(text)


def _blanked(values: Values, nulls: list[str]) -> Values:
    array, form = values
    if array.type != pa.string():
        return values
    texts = [*nulls, *map(json_text, nulls)] if form in (Form.MIXED, Form.NESTED) else nulls
    return Values(pc.if_else(pc.is_in(array, pa.array(texts)), None, array), form)
