"""Types for the columns that nobody gave one. A guess stands only if every value survives it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from airflow_glue_etl.runtime.columns import FLOATS, INTEGERS, MAX_PRECISION, NUMBERS, ColumnType, parse_type
from airflow_glue_etl.runtime.ingest import plain
from airflow_glue_etl.runtime.ingest.blocks import Form, Values, counting, matches
from airflow_glue_etl.runtime.ingest.convert import Converter, Habit, as_text
from airflow_glue_etl.runtime.ingest.spellings import INTEGER_BITS
from airflow_glue_etl.runtime.spec import ReadOptions

TEXT, SUPER, DOUBLE = ColumnType("varchar"), ColumnType("super"), ColumnType("double precision")
_BIGINT, _TIMESTAMP = ColumnType("bigint"), ColumnType("timestamp")
_INTEGER_DIGITS = dict(zip(INTEGERS, (5, 10, 19), strict=True))
_OWN = {
    **dict.fromkeys(("int8", "uint8", "int16"), "smallint"),
    **dict.fromkeys(("uint16", "int32"), "integer"),
    **dict.fromkeys(("uint32", "int64", "duration"), "bigint"),
    **dict.fromkeys(("time32", "time64"), "time"),
    **dict.fromkeys(("date32", "date64"), "date"),
    "uint64": "decimal(20,0)",
    "float": "real",
    "double": "double precision",
    "bool": "boolean",
    "binary": "varbyte",
    "timestamp": "timestamp",
}


@dataclass(frozen=True)
class Guess:
    type: ColumnType
    digits: int = 0
    """The most that a number has had before its point. They limit how many places the type can gain."""
    fewest_places: int = MAX_PRECISION
    fits_double: bool = True

    def including(self, other: Guess) -> Guess:
        """With the other's figures, and this type."""
        digits, fewest = max(self.digits, other.digits), min(self.fewest_places, other.fewest_places)
        return Guess(self.type, digits, fewest, self.fits_double and other.fits_double)


def joined(one: Guess | None, other: Guess | None) -> Guess | None:
    """For a column's first run: a type for the values of both. None stands for no value."""
    if one is None or other is None:
        return one or other
    both, kinds = one.including(other), {one.type.kind, other.type.kind}
    if one.type == other.type:
        return both if _has_room(both) else _beyond_decimal(both)
    if kinds <= set(NUMBERS):
        return _wider(one, other) or _beyond_decimal(both)
    return replace(both, type=SUPER if "super" in kinds else _TIMESTAMP if kinds == {"date", "timestamp"} else TEXT)


def widened(known: Guess, needed: Guess) -> Guess:
    """For later runs: a number's type grows only as far as the values need, and not at all if it cannot hold them."""
    kind, wanted = known.type, needed.type
    if kind.kind not in NUMBERS or wanted.kind not in NUMBERS or known == needed:
        return known
    both = known.including(needed)
    holds = kind.kind == "decimal" and wanted.kind not in FLOATS and (wanted.scale or 0) <= (kind.scale or 0)
    if kind == DOUBLE or (holds and both.digits <= (kind.size or 0) - (kind.scale or 0) - (kind.size == 19)):
        return both
    return _wider(known, needed) or (replace(both, type=DOUBLE) if both.fits_double else known)


def _wider(one: Guess, other: Guess) -> Guess | None:
    both, types = one.including(other), (one.type, other.type)
    if any(kind.kind in FLOATS for kind in types):
        return replace(both, type=one.type if one.type == other.type else DOUBLE) if both.fits_double else None
    if all(kind.kind in INTEGERS for kind in types):
        return replace(both, type=max(types, key=lambda kind: INTEGERS.index(kind.kind)))
    places = max(kind.scale or 0 for kind in types)
    whole = max(_INTEGER_DIGITS.get(kind.kind) or (kind.size or 0) - (kind.scale or 0) for kind in types)
    wider = replace(both, type=_decimal(whole + places, places))
    return wider if _has_room(wider) else None


def _decimal(size: int, places: int) -> ColumnType:
    return ColumnType("decimal", min(size + (size == 19), MAX_PRECISION), places)  # 19 digits hold less in Redshift


def _has_room(guess: Guess) -> bool:
    return max(guess.digits, 1) + (guess.type.scale or 0) <= MAX_PRECISION


def _beyond_decimal(guess: Guess) -> Guess:
    return replace(guess, type=DOUBLE if guess.fits_double else TEXT)


@dataclass(frozen=True)
class Guesser:
    options: ReadOptions
    role: str = ""
    """`key`, `version` or nothing."""
    trusts_nulls: bool = False
    """Whether a column without values has a real type, as in Spark. pandas and DuckDB make one up."""

    def first(self, values: Values) -> Guess | None:
        """The type that these values alone would get."""
        array, form = values
        if array.null_count == len(array):
            return Guess(_own_type(array.type)) if self.trusts_nulls and array.type != pa.string() else None
        if form in (Form.NESTED, Form.EMBEDDED):
            return Guess(SUPER)
        if array.type != pa.string():
            return _typed(array)
        text = array.drop_null()
        may_be_numbers = form in (Form.CELL, Form.LITERAL) or self.role == "version"
        if may_be_numbers and _all(text, self._numbers(form)):
            guess = reduce(joined, _sizes(text), Guess(_BIGINT))  # type: ignore[arg-type]
            # Twenty digits with no point name a thing more often than they count things.
            return Guess(TEXT) if guess.type.scale == 0 and self.role != "version" else guess
        if self.role == "version":
            moments = Converter(_TIMESTAMP, self.options).convert(Values(text, form), counting(0, len(text)), Habit())
            return Guess(_TIMESTAMP if moments.reasons is None else TEXT)
        kinds = {Form.CELL: plain.GUESSED, Form.LITERAL: ["boolean"], Form.STRING: list(plain.GUESSED)[1:]}.get(
            form, []
        )
        kinds = [kind for kind in kinds if self.role != "key" or kind == "date"]
        return Guess(ColumnType(next((kind for kind in kinds if _all(text, plain.GUESSED[kind])), "varchar")))

    def later(self, known: Guess, values: Values) -> Guess:
        """The type that a column has after these values. Those that are not numbers play no part."""
        array, form = values
        if known.type.kind not in NUMBERS or array.null_count == len(array):
            return known
        if array.type != pa.string():
            own = _typed(array)
            if own.type == known.type or (own.type.kind in FLOATS and known.type.kind in FLOATS):
                return widened(known, own)
            form = Form.LITERAL
        text = as_text(values).array
        return reduce(widened, _sizes(text.filter(matches(text, self._numbers(form)))), known)

    def _numbers(self, form: Form) -> str:
        return plain.guessed_number(form, self.role, self.options.decimal_mark)


def _all(text: pa.Array, pattern: str) -> bool:
    return not (len(text) > 1000 and matches(text[:1], pattern).false_count) and not matches(text, pattern).false_count


def _own_type(kind: pa.DataType) -> ColumnType:
    if pa.types.is_decimal(kind) and kind.precision <= MAX_PRECISION and 0 <= kind.scale < MAX_PRECISION:
        return _decimal(kind.precision, kind.scale)
    return parse_type(_OWN.get(str(kind).partition("[")[0], "varchar"))


def _typed(array: pa.Array) -> Guess:
    kind = _own_type(array.type)
    if kind.kind not in (*INTEGERS, "decimal") or pa.types.is_duration(array.type):
        return Guess(kind)
    digits = max(len(str(abs(int(end)))) for end in pc.min_max(array).as_py().values())
    return Guess(kind, digits, fits_double=digits + (kind.scale or 0) <= 15)


def _sizes(text: pa.Array) -> Iterator[Guess]:
    """The narrowest types that plain numbers need, the more modest first."""
    short = matches(text, r"-?\d{1,18}(?:\.\d{1,19})?")
    usual = text.filter(short) if short.false_count else text
    if len(usual):
        unsigned = pc.ascii_ltrim(usual, "-")
        length, point = pc.binary_length(unsigned), pc.find_substring(unsigned, ".")
        digits = pc.if_else(pc.less(point, 0), length, point)
        fewest, most = (max(0, end - 1) for end in pc.min_max(pc.subtract(length, digits)).as_py().values())
        ends = [0] if most else pc.min_max(usual.cast(pa.int64())).as_py().values()
        kind = _narrowest(max(ends, key=abs), most)
        long = usual.filter(pc.greater(length, 15))
        fits = (
            not len(long)
            or Converter(DOUBLE, ReadOptions(), True).convert(Values(long, Form.LITERAL), digits, Habit()).reasons
            is None
        )
        yield Guess(kind, pc.max(digits).as_py(), fewest, fits)
    others = set()
    for number in map(Decimal, pc.unique(text.filter(pc.invert(short))).to_pylist()):
        places, whole = max(0, -int(number.as_tuple().exponent)), max(1, number.adjusted() + 1)
        fits = False
        with suppress(ArithmeticError):
            fits = Decimal(repr(float(number))) == number
        others.add(Guess(_narrowest(int(number) if whole < 20 else 10**19, places), whole, places, fits))
    yield from sorted(others, key=lambda guess: (guess.digits + guess.fewest_places, guess.digits, guess.fits_double))


def _narrowest(furthest: int, places: int) -> ColumnType:
    fitting = (kind for kind, bits in INTEGER_BITS.items() if not places and abs(furthest) < 2 ** (bits - 1))
    return ColumnType(kind) if (kind := next(fitting, None)) else ColumnType("decimal", MAX_PRECISION, places)
