"""Finds the type of a column that neither the configuration nor the table describes."""

from __future__ import annotations

import pyarrow as pa
import pyarrow.compute as pc

from airflow_glue_etl.runtime.columns import FLOATS, INTEGERS, MAX_PRECISION, ColumnType, parse_type
from airflow_glue_etl.runtime.sealer.chunks import Form, Values
from airflow_glue_etl.runtime.sealer.convert import as_text, convert
from airflow_glue_etl.runtime.sealer.spellings import ZONED, matches
from airflow_glue_etl.runtime.spec import ReadOptions

TEXT = ColumnType("varchar")

# Only spellings that lose nothing: no leading zero or plus, no trailing zero, and no code such as 12E3.
_GUESSES = {
    "bigint": r"0|-?[1-9]\d*",
    "double precision": r"-?(0|[1-9]\d{0,14})(\.0|\.\d*[1-9])?|-?[1-9](\.\d+)?[eE][+-]\d+",
    "boolean": r"(?i:true|false)",
}
_VERSIONS = dict.fromkeys(("bigint", "decimal(38,9)", "timestamp"), "(?s:.*)")
_OWN = {
    **dict.fromkeys(("int8", "uint8", "int16"), "smallint"),
    **dict.fromkeys(("uint16", "int32"), "integer"),
    **dict.fromkeys(("uint32", "int64"), "bigint"),
    "uint64": "decimal(20,0)",
    "float": "real",
    "double": "double precision",
    "bool": "boolean",
    "binary": "varbyte",
}
_DIGITS = dict(zip(INTEGERS, (5, 10, 19), strict=True))


class Guess:
    """Shown all of a column's values, it keeps the types that each of them survives."""

    def __init__(self, options: ReadOptions, *, is_version: bool) -> None:
        self.options, self.is_version = options, is_version
        self.candidates = dict(_VERSIONS if is_version else _GUESSES)
        self.own: set[ColumnType] = set()
        self.has_text = self.zoned = False

    def observe(self, values: Values) -> None:
        array, form = values
        if array.type == pa.string() and form is not Form.NESTED and array.null_count == len(array):
            return
        if form is Form.NESTED:
            self.own.add(ColumnType("super"))
        elif array.type == pa.string() and (self.is_version or form in (Form.CELL, Form.LITERAL)):
            places = len(array.drop_null()[0].as_py().partition(".")[2])
            if not (self.has_text or self.is_version) and 0 < places < MAX_PRECISION:  # prices, such as 10.50
                self.candidates[f"decimal({MAX_PRECISION},{places})"] = rf"-?(0|[1-9]\d*)\.\d{{{places}}}"
            self.has_text = True
            self.candidates = {kind: rule for kind, rule in self.candidates.items() if self._survives(values, kind)}
            if "timestamp" in self.candidates:
                self.zoned |= bool(pc.match_substring_regex(as_text(values), ZONED).true_count)
        elif array.type != pa.null():
            self.own.add(_own_type(array.type))

    def _survives(self, values: Values, kind: str) -> bool:
        if matches(values.array, self.candidates[kind]).false_count:
            return False
        try:
            convert(values, parse_type(kind), self.options)
        except ValueError:
            return False
        return True

    def result(self) -> ColumnType:
        if not self.has_text:
            return _common(self.own)
        # A version that fits nothing is taken for a timestamp, so that its conversion names the value at fault.
        kind = next(iter(self.candidates), "timestamp" if self.is_version else "varchar")
        return _common({*self.own, parse_type("timestamptz" if self.zoned else kind)})


def _own_type(kind: pa.DataType) -> ColumnType:
    if pa.types.is_decimal(kind) and kind.precision <= MAX_PRECISION and kind.scale < MAX_PRECISION:
        return ColumnType("decimal", kind.precision, kind.scale)
    if pa.types.is_timestamp(kind):
        return ColumnType("timestamptz" if kind.tz else "timestamp")
    if pa.types.is_date(kind) or pa.types.is_time(kind):
        return ColumnType(str(kind)[:4])
    return parse_type(_OWN.get(str(kind), "varchar"))


def _common(types: set[ColumnType]) -> ColumnType:
    """One type for files that disagree."""
    if len(types) <= 1:
        return next(iter(types), TEXT)
    kinds = {kind.kind for kind in types}
    if "super" in kinds:
        return ColumnType("super")
    for family in INTEGERS, ("date", "timestamp", "timestamptz"):
        if kinds.issubset(family):
            return ColumnType(max(kinds, key=family.index))
    if kinds <= {*INTEGERS, "decimal"}:
        scale = max(kind.scale or 0 for kind in types)
        whole = max(kind.size - (kind.scale or 0) if kind.size else _DIGITS[kind.kind] for kind in types)
        return ColumnType("decimal", min(whole + scale, MAX_PRECISION), scale)
    return ColumnType("double precision") if kinds <= {*INTEGERS, *FLOATS, "decimal"} else TEXT
