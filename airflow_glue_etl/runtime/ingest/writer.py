"""Types and checks blocks of rows, and writes the good ones as Parquet."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache, reduce
from typing import NamedTuple
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from airflow_glue_etl.runtime.columns import ColumnType
from airflow_glue_etl.runtime.ingest import plain
from airflow_glue_etl.runtime.ingest.bad_rows import BadRows
from airflow_glue_etl.runtime.ingest.blocks import Form, Values, counting, only
from airflow_glue_etl.runtime.ingest.convert import (
    Converted,
    Converter,
    Habit,
    as_text,
    note_decimal_commas,
    stored_type,
)
from airflow_glue_etl.runtime.ingest.guess import TEXT, Guess, Guesser, joined
from airflow_glue_etl.runtime.ingest.rules import Rules
from airflow_glue_etl.runtime.s3 import Objects
from airflow_glue_etl.runtime.spec import JobSpec
from airflow_glue_etl.runtime.store.records import BATCH, DELIVERY, ROW, SOURCE_FILE, DataFile, batch_number

PART_BYTES = 32 * 2**20
"""A Parquet file ends with the block that takes it past this size."""

Layout = list[tuple[str, ColumnType]]
Typed = dict[str, tuple[ColumnType, Converted]]
"""Each column's type so far, and its values in that type."""


class Chunk(NamedTuple):
    """Rows of one or more files, each with its origin."""

    columns: dict[str, list[Values]]
    names: pa.DictionaryArray
    deliveries: pa.Array
    rows: pa.Array


@dataclass
class Written:
    """What came of the rows of one share."""

    guesses: dict[str, Guess | None] = field(default_factory=dict)
    """Every column that was met, in order."""
    first_guesses: dict[str, tuple[int, Guess]] = field(default_factory=dict)
    """For a column that a query reads: the first delivery that had a value in it, and the guess from that alone."""
    layout: Layout | None = None
    """The columns of its Parquet files. Empty if they changed on the way, so that it has to be read again."""
    parts: list[DataFile] = field(default_factory=list)
    rows: int = 0
    widths: dict[str, int] = field(default_factory=dict)
    bad: BadRows = field(default_factory=BadRows)


class Writer:
    def __init__(self, objects: Objects, rules: Rules) -> None:
        self.objects, self.rules, self.written = objects, rules, Written()
        self.quarantines = rules.spec.on_bad_rows == "quarantine"
        self._prior = cache(rules.prior)
        self._part: tuple[pa.BufferOutputStream, pq.ParquetWriter] | None = None

    def convert(self, chunk: Chunk, habits: dict[str, Habit]) -> Typed:
        """`habits` gains what the values show."""
        written, guessed = self.written, [name for name in chunk.columns if self._prior(name).origin == "guessed"]
        guesses, first_guesses = dict(written.guesses), dict(written.first_guesses)
        converted = self._convert(chunk, chunk.columns, habits)
        moved = self.quarantines and any(written.guesses[name] != guesses.get(name) for name in guessed)
        if moved and (faulty := self._faulty(converted)):  # Rows that are not loaded play no part in a guess.
            good = pc.invert(reduce(pc.or_, faulty.values()))
            kept = {
                name: [Values(only(array, good), form) for array, form in parts]
                for name, parts in chunk.columns.items()
            }
            written.guesses, written.first_guesses = guesses, first_guesses
            converted = self._convert(chunk, kept, habits)
        if any(habit.pointed and not habit.shown for habit in habits.values()):
            for name in guessed:
                for array, form in chunk.columns[name] if converted[name][0] == TEXT else ():
                    if form is Form.CELL:
                        note_decimal_commas(array, chunk.rows, habits.setdefault(f"{name} as text", Habit()))
        return converted

    def _convert(self, chunk: Chunk, guessed_from: dict[str, list[Values]], habits: dict[str, Habit]) -> Typed:
        rules, converted = self.rules, {}
        for name, parts in guessed_from.items():
            self.written.guesses[name] = self._guess(name, parts, chunk)
        for name in rules.names(list(self.written.guesses)) if rules.settled is None else rules.settled:
            guess = self._guess(name, [], chunk)
            kind = guess.type if guess else TEXT
            converter = Converter(
                rules.fitted(name, kind), rules.spec.options, self._prior(name).origin == "guessed", rules.role(name)
            )
            habit = habits.setdefault(name, Habit())
            results = [converter.convert(part, chunk.rows, habit) for part in chunk.columns.get(name, [])]
            arrays = [result.array for result in results] or [pa.nulls(len(chunk.rows), stored_type(kind))]
            reasons = [result.reasons for result in results if result.reasons is not None]
            why = reduce(pc.coalesce, reasons) if reasons else None
            converted[name] = kind, Converted(reduce(pc.coalesce, arrays), why)
        return converted

    def write(self, chunk: Chunk, converted: Typed) -> None:
        written, count = self.written, len(chunk.rows)
        arrays = {name: result.array for name, (_, result) in converted.items()}
        batch = pa.repeat(pa.scalar(batch_number(self.rules.batch_id), pa.int64()), count)
        table = pa.table(
            {**arrays, SOURCE_FILE: chunk.names, DELIVERY: chunk.deliveries, ROW: chunk.rows, BATCH: batch}
        )
        if self.quarantines:
            written.bad.totals.update(_counted(chunk.names))
        if faulty := self._faulty(converted):
            bad = reduce(pc.or_, faulty.values())
            self._set_aside(chunk, converted, faulty, counting(0, count).filter(bad))
            table = table.filter(pc.invert(bad))
        layout = [(name, kind) for name, (kind, _) in converted.items()]
        written.layout = layout if written.layout in (None, layout) else []
        if not (written.layout and len(table)):
            return
        for name, column in zip(arrays, table.columns, strict=False):
            if column.type in (pa.string(), pa.binary()):
                written.widths[name] = max(written.widths.get(name, 0), pc.max(pc.binary_length(column)).as_py() or 0)
        written.rows += len(table)
        self._append(table)

    def _faulty(self, converted: Typed) -> dict[str, pa.Array]:
        """For each column that makes any rows bad, which they are."""
        return {
            name: array.is_null() if reasons is None or name in self.rules.required else reasons.is_valid()
            for name, (_, (array, reasons)) in converted.items()
            if reasons is not None or (name in self.rules.required and array.null_count)
        }

    def close(self) -> Written:
        if self._part:
            (sink, writer), self._part = self._part, None
            writer.close()
            # A name of its own, since Spark may run one task twice, and two workers may seal one batch.
            url, body = f"{self.rules.folder}part-{uuid4().hex}.parquet", sink.getvalue().to_pybytes()
            self.objects.write(url, body)
            self.written.parts.append(DataFile(url, len(body)))
        return self.written

    def _append(self, table: pa.Table) -> None:
        if not self._part:
            sink = pa.BufferOutputStream()
            # A small dictionary gives up early on values that do not repeat. Only a table in S3 is ever searched.
            options = {"dictionary_pagesize_limit": 2**16, "write_statistics": bool(self.rules.spec.target_path)}
            self._part = sink, pq.ParquetWriter(sink, table.schema, store_schema=False, **options)
        self._part[1].write_table(table)
        if self._part[0].tell() >= PART_BYTES:
            self.close()

    def _guess(self, name: str, parts: list[Values], chunk: Chunk) -> Guess | None:
        rules, (origin, known) = self.rules, self._prior(name)
        if origin != "guessed":
            return known
        if rules.settled is not None:
            return rules.settled.get(name)
        guesser = Guesser(rules.spec.options, rules.role(name), rules.carries_origin)
        so_far = self.written.guesses.get(name) or known
        if known:
            return reduce(guesser.later, parts, so_far or known)
        own = reduce(joined, map(guesser.first, parts), None)
        if own and rules.is_read_by_query(name):
            delivery = chunk.deliveries[0].as_py()
            first, guess = self.written.first_guesses.get(name, (delivery, own))
            if first >= delivery:
                self.written.first_guesses[name] = delivery, (first == delivery and joined(guess, own)) or own
        return joined(so_far, own)

    def _set_aside(self, chunk: Chunk, converted: Typed, faulty: dict[str, pa.Array], places: pa.Array) -> None:
        bad, names = self.written.bad, chunk.names.take(places).dictionary_decode()
        bad.counts.update(_counted(names))
        if not self.quarantines:  # The run fails, and shows only each file's first.
            ordered = pa.table({"name": names, "row": chunk.rows.take(places), "place": places}).sort_by("row")
            places = ordered["place"].take(pc.index_in(pc.unique(names), ordered["name"])).combine_chunks()
        texts = {
            name: reduce(pc.coalesce, (_shown(Values(array.take(places), form)) for array, form in parts)).to_pylist()
            for name, parts in chunk.columns.items()
            if parts and name not in self.rules.hidden
        }
        reasons: dict[int, str] = {}
        for name, is_bad in faulty.items():
            kind, whys = converted[name][0], converted[name][1].reasons_at(places)
            for place in pc.indices_nonzero(is_bad.take(places)).to_pylist():
                text = texts[name][place] if whys[place] and name in texts else "..."
                reasons.setdefault(place, self._reason(name, kind, text, whys[place]))
        keys = self._keys(converted, places)
        origins = zip(chunk.names.take(places).to_pylist(), chunk.rows.take(places).to_pylist(), strict=True)
        for place, (file, row) in enumerate(origins):
            bad.note(file, row, reasons[place])
            if self.quarantines:
                values = {name: column[place] for name, column in texts.items() if column[place] is not None}
                bad.keep(
                    file, row, reasons[place], {"values": values} | ({"key": keys[place]} if place in keys else {})
                )

    def _keys(self, converted: Typed, places: pa.Array) -> dict[int, dict[str, str]]:
        """Of a snapshot's bad rows, where they can be known, so that the load keeps those keys' stored rows."""
        spec, keys = self.rules.spec, {}
        kinds = {name: converted[name][0] for name in spec.key if name in converted}
        if not (self.rules.for_table and quotes_keys(spec, kinds)):
            return {}
        results = [converted[name][1] for name in spec.key]
        columns = [zip(each.array.take(places).to_pylist(), each.reasons_at(places), strict=True) for each in results]
        for place, cells in enumerate(zip(*columns, strict=True)):
            if (None, None) in cells:
                keys[place] = dict[str, str]()
            elif not any(why for _, why in cells):
                keys[place] = {name: _plain_text(value) for name, (value, _) in zip(spec.key, cells, strict=True)}
        return keys

    def _reason(self, name: str, kind: ColumnType, text: str, why: str | None) -> str:
        if not why:
            return f"column {name} is empty, but every row needs it"
        reason = f'column {name}: "{text[:60]}{"..." * (len(text) > 60)}" {why}'
        if self._prior(name).origin == "guessed" and kind != TEXT and not ("; set" in why or "bytes long" in why):
            zone = "tz" * (kind.kind == "timestamptz" or bool(re.search(rf":\d\d\S*?{plain.ZONE}$", text)))
            wider = f"timestamp{zone}, or " * (kind.kind.startswith(("date", "timestamp")) and ":" in text)
            reason += f"; that type was guessed, so set columns.{name}: {wider}varchar to load it as text"
        return reason


def quotes_keys(spec: JobSpec, types: Mapping[str, ColumnType]) -> bool:
    """Whether records in quarantine have a `key`. Bytes have no text that Redshift casts back."""
    return spec.mode == "snapshot" and all(name in types and types[name].kind != "varbyte" for name in spec.key)


def _plain_text(value: object) -> str:
    return f"{value:f}" if isinstance(value, Decimal) else str(value).lower() if isinstance(value, bool) else str(value)


def _counted(names: pa.Array) -> dict[str, int]:
    return {each["values"]: each["counts"] for each in pc.value_counts(names).to_pylist()}


def _shown(values: Values) -> pa.Array:
    array = values.array
    if array.type == pa.binary():
        return pa.array([item and item.decode(errors="backslashreplace") for item in array.to_pylist()], pa.string())
    return as_text(values).array
