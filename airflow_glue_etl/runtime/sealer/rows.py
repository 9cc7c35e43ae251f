"""Turns the rows that were read into the rows of a batch, and says where a bad value is."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from airflow_glue_etl.runtime.columns import NUMBERS, ColumnType, parse_type
from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.sealer.chunks import Chunk, Form, Values
from airflow_glue_etl.runtime.sealer.convert import convert
from airflow_glue_etl.runtime.sealer.spellings import matches, require
from airflow_glue_etl.runtime.spec import JobSpec
from airflow_glue_etl.runtime.store.records import BATCH, BOOKKEEPING, DELIVERY, ROW, SOURCE_FILE, Column, SourceFile


@dataclass
class BatchRows:
    spec: JobSpec
    files: Sequence[SourceFile]
    types: Mapping[str, ColumnType]
    number: int
    source_column: str | None
    count: int = 0
    widths: dict[str, int] = field(default_factory=dict)
    origins: dict[str, int] = field(default_factory=dict)
    """For each value of `source_column`, the place of the last file that has it."""

    def table(self, chunk: Chunk) -> pa.Table:
        arrays = {name: self._column(chunk, name, kind) for name, kind in self.types.items()}
        for name, array in arrays.items():
            if array.type in (pa.string(), pa.binary()):
                self.widths[name] = max(self.widths.get(name, 0), pc.max(pc.binary_length(array)).as_py() or 0)
        first, last = chunk.files[0].as_py(), chunk.files[-1].as_py()
        files, places = self.files[first : last + 1], pc.subtract(chunk.files, first)
        if self.source_column:
            names = self._column(chunk, self.source_column, parse_type(BOOKKEEPING[SOURCE_FILE]))
            found = pa.table({"name": names, "file": chunk.files}).group_by("name", use_threads=False)
            self.origins |= {row["name"]: row["file_max"] for row in found.aggregate([("file", "max")]).to_pylist()}
        else:
            names = pa.array([file.name for file in files], pa.string()).take(places)
        self.count += len(places)
        deliveries = pa.array([file.delivery for file in files], pa.int64()).take(places)
        batch = pa.repeat(pa.scalar(self.number, pa.int64()), len(places))
        return pa.table({**arrays, SOURCE_FILE: names, DELIVERY: deliveries, ROW: chunk.rows, BATCH: batch})

    def columns(self) -> list[Column]:
        return [Column(name, str(kind), self.widths.get(name, 0)) for name, kind in self.types.items()]

    def sources(self) -> list[SourceFile]:
        if not self.source_column:
            return list(self.files)
        origins = sorted(self.origins.items())
        return [replace(self.files[place], url=name, name=name, etag="", size=0) for name, place in origins]

    def _column(self, chunk: Chunk, name: str, kind: ColumnType) -> pa.Array:
        array, form = chunk.columns.get(name) or Values(pa.nulls(len(chunk.rows)), Form.TYPED)
        try:
            return self._checked(Values(array, form), name, kind)
        except ValueError:
            place, reason = _first_failure(array, lambda part: self._checked(Values(part, form), name, kind))
        url, unit = self.files[chunk.files[place].as_py()].url, "row" if self.spec.format == "parquet" else "line"
        advice = "Fix the file."
        if array[place].is_valid and name != self.source_column:
            advice = f"Fix the file, or declare the type of {name} in columns (it is read as {kind})."
        raise DataError(
            f"{url}, {unit} {chunk.rows[place]}, column {name}: {_shown(array.slice(place, 1))} {reason}. {advice} "
            "A YAML pipeline with the built-in job reads more spellings, and can quarantine bad rows."
        )

    def _checked(self, values: Values, name: str, kind: ColumnType) -> pa.Array:
        spec = self.spec
        array = convert(values, kind, spec.options)
        if name in spec.key or (name == spec.version and spec.mode == "scd2"):
            require(array.is_valid(), f"cannot be a {'key' if name in spec.key else 'version'}")
        if name == self.source_column and array.type == pa.string():
            require(pc.not_equal(array.fill_null(""), ""), "does not name the row's source file")
        # The table's type may be an earlier batch's guess, made before any postcode began with a zero.
        undeclared = name not in spec.columns and name != spec.version
        if undeclared and kind.kind in NUMBERS and values.array.type == pa.string() and values.form is not Form.LITERAL:
            codes = matches(values.array, r" *(-?0\d|\+|\d+[eE]\d).*")
            require(pc.invert(codes), f"looks like a code, and would change in the table's {kind}")
        return array


def _first_failure(array: pa.Array, attempt: Callable[[pa.Array], object]) -> tuple[int, str]:
    """Arrow does not say which value it refused, so halve the column until one is left."""
    start, end = 0, len(array)
    while True:
        middle = (start + end + 1) // 2
        try:
            attempt(array[start:middle])
        except ValueError as error:
            if middle - start == 1:
                return start, str(error)
            end = middle
        else:
            if middle == end:
                raise AssertionError("a column failed whose values all pass")
            start = middle


def _shown(one: pa.Array) -> str:
    if one.null_count:
        return "NULL"
    data = (one if one.type == pa.binary() else one.cast(pa.string()).cast(pa.binary()))[0].as_py()
    return repr(data[:80].decode(errors="replace")) + "..." * (len(data) > 80)
