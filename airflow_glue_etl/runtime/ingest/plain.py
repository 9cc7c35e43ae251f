"""Patterns for the plain spellings: those that a type is guessed from, and that Arrow reads a column at a time."""

from __future__ import annotations

from airflow_glue_etl.runtime.columns import FLOATS, NUMBERS, ColumnType
from airflow_glue_etl.runtime.ingest.blocks import Form

_YEAR = r"(?:[1-9]\d{3}|0[1-9]\d\d|00[1-9]\d|000[1-9])"
_BY_FOUR = "(?:0[48]|[2468][048]|[13579][26])"
_MONTH_AND_DAY = r"(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)"
_MINUTE = r"(?:[01]\d|2[0-3]):[0-5]\d"

DATE = rf"(?:{_YEAR}-{_MONTH_AND_DAY}|(?:\d\d{_BY_FOUR}|{_BY_FOUR}00)-02-29)"
CLOCK = rf"{_MINUTE}(?::[0-5]\d(?:\.\d{{1,6}})?)?"
ZONE = r"(?:Z|[+-](?:0\d|1[0-4])(?::?[0-5]\d)?)"
WHOLE = r"0|-?[1-9]\d*"
THOUSANDS = r"-?[1-9]\d{0,2}\.\d{3}"
"""A little over one in one country, and over a thousand in the next."""

_ISO_CLOCK = rf"{_MINUTE}(?::[0-5]\d(?:\.\d{{1,6}}0*)?)?"
GUESSED = {
    "boolean": "(?i:true|false)",
    "date": DATE,
    "timestamp": rf"{DATE}(?:[T ]{_ISO_CLOCK})?",
    "timestamptz": rf"{DATE}[T ]{_ISO_CLOCK}{ZONE}",
    "time": rf"{_MINUTE}:[0-5]\d(?:\.\d{{1,6}}0*)?",
}


def guessed_number(form: Form, role: str, mark: str | None) -> str:
    """No leading zero or plus, and no code such as 12E3. A key has only one spelling for each value."""
    if role == "key":
        return WHOLE
    if form is Form.LITERAL:
        return r"-?\d+(?:\.\d+)?(?:[eE][+-]?\d{1,3})?"
    whole = r"-?\d+" if role == "version" else r"-?(?:0|[1-9]\d*)"
    return whole if mark == "," else rf"{whole}(?:\.\d+)?|-?[1-9](?:\.\d+)?[eE][+-]\d{{1,3}}"


def guessed(kind: ColumnType, form: Form, role: str, mark: str | None) -> str | None:
    """The spellings that a column of a guessed type takes. None is all of them."""
    if kind.kind not in NUMBERS:
        return None if (role, kind.kind) == ("version", "timestamp") else GUESSED.get(kind.kind)
    if role == "key" and (kind.scale or kind.kind in FLOATS):
        return r"-?(?:0|[1-9]\d*)" + (rf"\.\d{{{kind.scale}}}" if kind.scale else r"(?:\.\d*[1-9])?")
    return guessed_number(form, role, mark)


def castable(kind: ColumnType, point: bool) -> str:
    """What Arrow's cast to a number's type neither rounds nor overflows. `point` is whether a point marks decimals."""
    if kind.kind in FLOATS:
        return r"-?\d{1,30}" + r"(?:\.\d{1,30})?" * point
    places = kind.scale or 0
    digits = {"smallint": 4, "integer": 9, "bigint": 18}.get(kind.kind) or (kind.size or 0) - places - (kind.size == 19)
    whole = rf"-?\d{{1,{digits}}}" if digits > 0 else "-?0"
    return whole + (rf"(?:\.\d{{1,{places}}})?" if places and point else "")
