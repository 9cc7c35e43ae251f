"""Gives values their column's type, and says why of each that would not survive it.

Arrow casts the plain spellings a column at a time. Python reads each of the others once, however often it occurs.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from airflow_glue_etl.runtime.columns import FLOATS, INTEGERS, MAX_TEXT_BYTES, NUMBERS, TEXTS, ColumnType
from airflow_glue_etl.runtime.ingest import plain, spellings
from airflow_glue_etl.runtime.ingest.blocks import Form, Values, matches, only
from airflow_glue_etl.runtime.ingest.json_text import as_json, json_problem
from airflow_glue_etl.runtime.ingest.spellings import MARKS, NANOSECONDS, ORDERS, Unreadable
from airflow_glue_etl.runtime.spec import ReadOptions

_MAX_BINARY_BYTES = 16_777_216
_UTC, _LOCAL = pa.timestamp("us", "UTC"), pa.timestamp("us")
_STORED = {
    **dict.fromkeys((*TEXTS, "super", "time"), pa.string()),
    **dict.fromkeys(("timestamp", "timestamptz"), _UTC),
    **dict(zip(INTEGERS, (pa.int16(), pa.int32(), pa.int64()), strict=True)),
    **dict(zip(FLOATS, (pa.float32(), pa.float64()), strict=True)),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "varbyte": pa.binary(),
}
_DAYS = (-719_162, 2_932_897)  # from 1970 to the years 1 and 10,000
_FAR = "is not in the years 1 to 9999"
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}

Example = tuple[int, str]
"""A row, and its value."""


def stored_type(kind: ColumnType) -> pa.DataType:
    """The type in Parquet that COPY pairs with this one."""
    return pa.decimal128(kind.size, kind.scale) if kind.kind == "decimal" else _STORED[kind.kind]


@dataclass
class Habit:
    """What a column's values show of their file's decimal mark or day order: its way of writing them."""

    settled: str | None = None
    shown: dict[str, Example] = field(default_factory=dict)
    """For each way, a value that can be read in no other."""
    unsure: Example | None = None
    """A value that can be read in both."""
    pointed: Example | None = None
    """A value such as 1.234, which has a decimal point unless the file gives cause for doubt."""
    assumed: set[str | None] = field(default_factory=set)
    """The ways in which such values were read."""


class Converted(NamedTuple):
    array: pa.Array
    reasons: pa.Array | None = None
    """Why each bad value is one, and NULL for the others."""

    def refusing(self, bad: pa.Array, reason: str) -> Converted:
        if not bad.true_count:
            return self
        reasons = pc.if_else(bad, reason, pa.scalar(None, pa.string()))
        return Converted(only(self.array, pc.invert(bad)), reasons).after(self.reasons)

    def after(self, earlier: pa.Array | None) -> Converted:
        """The reasons of an earlier step come first."""
        if earlier is None:
            return self
        return self._replace(reasons=earlier if self.reasons is None else pc.coalesce(earlier, self.reasons))

    def reasons_at(self, places: pa.Array) -> list[str | None]:
        return [None] * len(places) if self.reasons is None else self.reasons.take(places).to_pylist()


@dataclass(frozen=True)
class Converter:
    kind: ColumnType
    options: ReadOptions
    guessed: bool = False
    role: str = ""
    """`key`, `version` or nothing."""

    def convert(self, values: Values, rows: pa.Array, habit: Habit) -> Converted:
        """Values of another type go by way of their text, so that one set of rules decides what survives."""
        (array, form), stored = values, stored_type(self.kind)
        if array.null_count == len(array):
            return Converted(pa.nulls(len(array), stored))
        if pa.types.is_duration(array.type):
            microseconds = self._microseconds(array)
            return self.convert(Values(microseconds.array, form), rows, habit).after(microseconds.reasons)
        if self.kind.kind in (*TEXTS, "super", "varbyte"):
            return self._bytes(values)
        if form is Form.TYPED and array.type != pa.string() and (direct := self._direct(array)):
            return direct
        text, reasons = as_text(values)
        is_typed = array.type != pa.string()
        reader = (
            replace(self, options=replace(self.options, decimal_mark=".")) if is_typed or form is Form.LITERAL else self
        )
        role = "" if is_typed and self.role == "key" else self.role  # a typed number has but one spelling
        pattern = plain.guessed(self.kind, Form.LITERAL if is_typed else form, role, reader.options.decimal_mark)
        if not (self.guessed and pattern):
            return reader._read(text, rows, habit).after(reasons)
        is_plain = matches(text, pattern)
        found = reader._read(only(text, is_plain) if is_plain.false_count else text, rows, habit)
        return found.refusing(pc.invert(is_plain), f"is not a plain {self.kind}").after(reasons)

    def _bytes(self, values: Values) -> Converted:
        (array, form), kind = values, self.kind.kind
        if kind == "varbyte":
            found = Converted(array if array.type == pa.binary() else as_text(values).array.cast(pa.binary()))
        elif kind != "super" or form in (Form.NESTED, Form.LITERAL):
            found = as_text(values)
            if kind == "super" and form is Form.LITERAL:  # JSON has no such numbers
                found = Converted(pc.replace_substring_regex(array, "^(NaN|-?Infinity)$", r'"\1"'))
        elif form is Form.STRING or array.type != pa.string():
            found = Converted(as_json(array))
        else:
            array = only(array, pc.invert(pc.utf8_is_space(array)))
            distinct = array.dictionary_encode()
            problems = pa.array(map(json_problem, distinct.dictionary.to_pylist()), pa.string()).take(distinct.indices)
            found = Converted(only(array, problems.is_null()), problems if problems.null_count < len(array) else None)
        limit = self.kind.size or (_MAX_BINARY_BYTES if kind == "varbyte" else MAX_TEXT_BYTES)
        found = found.refusing(pc.greater(pc.binary_length(found.array), limit), f"is over {limit:,} bytes long")
        if kind == "char":
            found = found.refusing(
                pc.invert(pc.string_is_ascii(found.array)), "is not ASCII, which is all that a char holds"
            )
        data = found.array.buffers()[2]
        if kind != "varbyte" and data and b"\0" in data.to_pybytes():
            found = found.refusing(pc.match_substring_regex(found.array, r"\x00"), "holds a NUL character")
        return found

    def _direct(self, array: pa.Array) -> Converted | None:
        """Typed values that need not go by way of their text."""
        types, stored = pa.types, stored_type(self.kind)
        if types.is_timestamp(array.type) and self.kind.kind in ("date", "timestamp", "timestamptz"):
            found = self._microseconds(array)
            found = found.refusing(_outside(found.array), _FAR)
            moments = found.array.cast(_UTC)
            if self.kind.kind == "date":
                days = moments.cast(_LOCAL).cast(stored)
                timed = pc.not_equal(days.cast(_LOCAL), moments.cast(_LOCAL))
                return found._replace(array=days).refusing(timed, "has a time of day, which a date does not keep")
            if array.type.tz or self._zone == "UTC":
                return found._replace(array=moments)
            return self._read(moments.cast(_LOCAL).cast(pa.string()), found.array, Habit()).after(found.reasons)
        if array.type == stored == pa.date32():
            return Converted(array).refusing(_outside(array.cast(pa.int32()), per_day=1), _FAR)
        both_integers = types.is_integer(array.type) and types.is_integer(stored)
        # A load widens a real in the same way, so a value does not depend on which of the two did it.
        widened = self.guessed and (array.type, stored) == (pa.float32(), pa.float64())
        if (array.type == stored and self.kind.size != 19) or both_integers or widened:
            with suppress(pa.ArrowInvalid):
                return Converted(array.cast(stored))
        return None

    def _microseconds(self, array: pa.Array) -> Converted:
        """Of timestamps or durations, as integers."""
        counts, per_second = array.cast(pa.int64()), _PER_SECOND[array.type.unit]
        if per_second < 10**9:
            most = 2**62 // (10**6 // per_second)
            too_far = pc.or_(pc.greater(counts, most), pc.less(counts, -most))
            found = Converted(counts).refusing(too_far, _FAR)
            return found._replace(array=pc.multiply(found.array, 10**6 // per_second))
        whole = pc.divide(counts, 1000)
        rest = pc.subtract(counts, pc.multiply(whole, 1000))
        if self.options.nanoseconds == "round":
            return Converted(pc.add(whole, pc.divide(rest, 500)))
        return Converted(whole).refusing(pc.not_equal(rest, 0), NANOSECONDS)

    @property
    def _zone(self) -> str:
        return self.options.timezone if self.kind.kind == "timestamptz" else "UTC"

    def _read(self, text: pa.Array, rows: pa.Array, habit: Habit) -> Converted:
        kind = self.kind.kind
        if kind in NUMBERS:
            array = self._plain_numbers(text, rows, habit)
        elif kind == "boolean":
            array = _cast(text, "(?i:true|false)|[01]", pa.bool_())
        elif kind in ("date", "time"):
            array = _cast(
                text, plain.DATE if kind == "date" else r"(?:[01]\d|2[0-3])(?::[0-5]\d){2}", stored_type(self.kind)
            )
        else:
            array = self._plain_moments(text)
        if array.null_count == text.null_count:
            return Converted(array)
        odd = only(text, array.is_null()).dictionary_encode()
        read, reasons = self._read_each(
            odd.dictionary.to_pylist(), lambda value: _first(text, rows, pc.equal(text, value)), habit
        )
        array = pc.coalesce(array, pa.array(read, array.type).take(odd.indices))
        return Converted(array, pa.array(reasons, pa.string()).take(odd.indices) if any(reasons) else None)

    def _plain_numbers(self, text: pa.Array, rows: pa.Array, habit: Habit) -> pa.Array:
        mark = self.options.decimal_mark or habit.settled
        array = _cast(text, plain.castable(self.kind, point=mark != ","), stored_type(self.kind))
        if not mark and (self.kind.scale or self.kind.kind in FLOATS):
            pointed = pc.and_(array.is_valid(), pc.match_substring(text, "."))
            either = pc.and_(pointed, matches(text, plain.THOUSANDS))
            if either.true_count:
                habit.pointed = habit.pointed or _first(text, rows, either)
                habit.assumed.add(".")
            if pointed.true_count > either.true_count and "." not in habit.shown:
                habit.shown["."] = _first(text, rows, pc.and_not(pointed, either))
        if self.guessed and self.kind.kind in FLOATS:
            short = pc.less_equal(pc.binary_length(text), 6 if self.kind.kind == "real" else 15)
            return only(array, pc.or_(short, pc.equal(array.cast(pa.string()), text)) if short.false_count else short)
        return array

    def _plain_moments(self, text: pa.Array) -> pa.Array:
        array = _cast(text, rf"{plain.DATE}(?:[T ]{plain.CLOCK})?", _LOCAL)
        if self._zone != "UTC":
            first, last = (
                pc.assume_timezone(array, self._zone, ambiguous=end, nonexistent=end) for end in ("earliest", "latest")
            )
            # Arrow knows the rules of daylight saving only up to 2037.
            sure = pc.and_(pc.equal(first, last), matches(text, r"(?:19|20[0-2]|203[0-6]).*"))
            array = only(first, sure)
        array = array.cast(_UTC)
        if array.null_count > text.null_count:
            zoned = _cast(text, rf"{plain.DATE}[T ]{plain.CLOCK}{plain.ZONE}", _UTC)
            array = pc.coalesce(array, only(zoned, pc.invert(_outside(zoned.cast(pa.int64())))))
        return array

    def _read_each(
        self, texts: list[str], example: Callable[[str], Example], habit: Habit
    ) -> tuple[list[Any], list[Any]]:
        """Each text's value, and its reason if it has none."""
        is_number = self.kind.kind in NUMBERS
        given = self.options.decimal_mark if is_number else self.options.date_order
        ways = (given,) if given else MARKS if is_number else ORDERS
        readings = [self._readings(spellings.tidy(text), ways) for text in texts]
        for text, found in zip(texts, readings, strict=True):
            if not given and isinstance(found, dict) and len(found) == 1 and not found.keys() <= habit.shown.keys():
                habit.shown[next(iter(found))] = example(text)
        way = habit.settled or (next(iter(habit.shown)) if len(habit.shown) == 1 else None)
        values, reasons = [], []
        for text, found in zip(texts, readings, strict=True):
            value, reason = None, found if isinstance(found, str) else None
            if isinstance(found, dict):
                value, *other = found.values()
                if other and other[0] != value and value == value:  # NaN is not equal to itself
                    # 1.000 in a column of whole numbers is far more likely a thousand than one.
                    if "," not in text and is_number and (value % 1 or self.kind.scale or self.kind.kind in FLOATS):
                        habit.pointed, chosen = habit.pointed or example(text), way or "."
                    else:
                        habit.unsure, chosen = habit.unsure or example(text), way or ""
                    habit.assumed.add(chosen or None)
                    value = found.get(chosen)
                try:
                    value = None if value is None else self._fit(value)
                except ValueError as error:
                    value, reason = None, self._reason(error)
            values.append(value)
            reasons.append(reason)
        return values, reasons

    def _readings(self, text: str, ways: tuple[str, ...]) -> dict[str, Any] | str | None:
        """The value by each way in which it can be read; else the reason; None for a blank."""
        if not text:
            return None
        found, reason, kind = dict[str, Any](), None, self.kind.kind
        for way in ways:
            try:
                if kind in NUMBERS:
                    found[way] = spellings.number(text, way)
                elif kind == "boolean":
                    found[way] = spellings.boolean(text)
                elif kind == "time":
                    found[way] = spellings.time_of_day(text, self.options)
                else:
                    found[way] = spellings.moment(text, way, self.options, unix=kind != "date")
            except ValueError as error:
                reason = self._reason(error)
        return found or reason

    def _fit(self, value: Any) -> Any:
        kind = self.kind.kind
        if kind in FLOATS:
            return spellings.approximate(value, self.kind, self.guessed)
        if kind in NUMBERS:
            return spellings.exact(value, self.kind)
        if kind in ("boolean", "time"):
            return value
        return spellings.day_of(value) if kind == "date" else spellings.in_utc(value, self._zone)

    def _reason(self, error: ValueError) -> str:
        return f"is not a value of type {self.kind}" if isinstance(error, Unreadable) else str(error)


def as_text(values: Values) -> Converted:
    array = values.array
    if pa.types.is_timestamp(array.type) and array.type.tz:
        return Converted(
            pc.binary_join_element_wise(array.cast(pa.timestamp(array.type.unit)).cast(pa.string()), "Z", "")
        )
    if pa.types.is_floating(array.type) or pa.types.is_decimal(array.type):
        return Converted(_digits(array))
    try:
        return Converted(array.cast(pa.string()))
    except pa.ArrowInvalid:
        text = pa.array([None if item is None else item.decode(errors="replace") for item in array.to_pylist()])
        return Converted(text).refusing(pc.not_equal(text.cast(pa.binary()), array), "is not valid UTF-8 text")


def _digits(numbers: pa.Array) -> pa.Array:
    """Arrow writes 12345678901.0 with an exponent, and a large whole float with only its leading digits."""
    text = numbers.cast(pa.string())
    if pa.types.is_floating(numbers.type):
        whole = pc.and_(pc.equal(pc.floor(numbers), numbers), pc.less(pc.abs(numbers), 2.0**63))
        text = pc.coalesce(only(numbers, whole).cast(pa.int64()).cast(pa.string()), text)
    short = only(text, matches(text, r".*[eE][+-][0-3]?\d")).dictionary_encode()
    spelled = pa.array([f"{Decimal(each):f}" for each in short.dictionary.to_pylist()], pa.string())
    return pc.coalesce(spelled.take(short.indices), text)


def note_decimal_commas(text: pa.Array, rows: pa.Array, habit: Habit) -> None:
    """Numbers such as 1,5 are guessed to be text, and still show how their file writes numbers."""
    commas = matches(text, r"-?[\d.]+,(?:\d\d?|\d{4,})")
    if commas.true_count and not matches(text, r"-?[\d.]+(?:,\d+)?").false_count:
        habit.shown.setdefault(",", _first(text, rows, commas))


def _cast(text: pa.Array, pattern: str, stored: pa.DataType) -> pa.Array:
    """The values that match, and NULL for the others."""
    is_plain = matches(text, pattern)
    return (only(text, is_plain) if is_plain.false_count else text).cast(stored)


def _outside(counts: pa.Array, per_day: int = 86_400 * 10**6) -> pa.Array:
    return pc.or_(pc.less(counts, _DAYS[0] * per_day), pc.greater_equal(counts, _DAYS[1] * per_day))


def _first(text: pa.Array, rows: pa.Array, chosen: pa.Array) -> Example:
    place = pc.index(chosen, True).as_py()
    return rows[place].as_py(), text[place].as_py()
