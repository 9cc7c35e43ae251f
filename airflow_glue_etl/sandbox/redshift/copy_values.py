"""How COPY reads a text field as a column's type. PostgreSQL alone would accept more spellings."""

import json
import re
from datetime import UTC, datetime, timedelta
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .copy_rows import CopiedRows, TargetColumn, stored_super

_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_DATE = r"\d{4}-\d\d?-\d\d?"
_TIMESTAMP = rf"{_DATE}( \d\d?:\d\d(:\d\d(\.\d+)?)?( ?(Z|[-+]\d\d(:?\d\d)?))?)?"
_INTEGER = (r"[-+]?\d+", 1207, "Invalid digit")
_FLOAT = (rf"{_NUMBER}|(?i:nan|[-+]?inf(inity)?)", 1207, "Invalid digit")
_FORMS = {
    "int2": _INTEGER,
    "int4": _INTEGER,
    "int8": _INTEGER,
    "numeric": (_NUMBER, 1207, "Invalid digit"),
    "float4": _FLOAT,
    "float8": _FLOAT,
    "bool": (r"(?i:t|true|y|yes|1|f|false|n|no|0)", 1210, "Unknown boolean format"),
    "date": (_TIMESTAMP, 1205, "Invalid Date Format"),
    "timestamp": (_TIMESTAMP, 1206, "Invalid timestamp format or value"),
    "timestamptz": (_TIMESTAMP, 1206, "Invalid timestamp format or value"),
    "varbyte": (r"([0-9a-fA-F]{2})*", 1207, "Invalid hexadecimal digit"),
}
_DIRECTIVES = {
    "YYYY": "%Y",
    "YY": "%y",
    "MON": "%b",
    "MM": "%m",
    "DD": "%d",
    "HH24": "%H",
    "HH12": "%I",
    "HH": "%H",
    "MI": "%M",
    "SS": "%S",
    "AM": "%p",
    "PM": "%p",
    "OF": "%z",
}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def add_text(rows: CopiedRows, column: TargetColumn, values: Any, options: dict[str, str]) -> None:
    rows.add(column, _text(values, column, options) if column.is_text else _typed(rows, values, column, options))


def _null_where(mask: Any, values: Any) -> Any:
    return pc.if_else(mask, None, values)


def _map(function: Any, values: Any) -> Any:
    return pa.array([None if value is None else function(value) for value in values.to_pylist()], pa.string())


def _text(values: Any, column: TargetColumn, options: dict[str, str]) -> Any:
    if "emptyasnull" in options:
        values = _null_where(pc.equal(values, ""), values)
    if "blanksasnull" in options:
        values = _null_where(pc.ascii_is_space(values), values)
    if "trimblanks" in options:
        values = pc.ascii_rtrim_whitespace(values)
    if "truncatecolumns" in options:
        values = _map(lambda value: value.encode()[: column.length].decode(errors="ignore"), values)
    return values


def _typed(rows: CopiedRows, values: Any, column: TargetColumn, options: dict[str, str]) -> Any:
    values = pc.ascii_trim_whitespace(values)
    values = _null_where(pc.equal(values, ""), values)
    if column.type == "super":
        parsed = _map(_parse_super, values)
        rows.reject(pc.and_(pc.is_null(parsed), pc.is_valid(values)), column, 1224, "Invalid JSON for SUPER")
        return parsed
    if column.type not in _FORMS:
        return values
    pattern, code, reason = _FORMS[column.type]
    layout = options.get("dateformat" if column.type == "date" else "timeformat") if pattern == _TIMESTAMP else None
    if layout == "auto":
        # Words such as "now" and "infinity" are dates to PostgreSQL alone.
        pattern = r".*\d.*"
    elif layout:
        values = _map(lambda value: _parse_moment(value, layout), values)
    rows.reject(pc.invert(pc.match_substring_regex(values, f"^(?:{pattern})$")), column, code, reason)
    if column.type == "numeric" and "roundec" not in options:
        return pc.replace_substring_regex(values, rf"(\.\d{{{column.scale or 0}}})\d+$", r"\1")
    return pc.binary_join_element_wise("\\x", values, "") if column.type == "varbyte" else values


def _parse_super(text: str) -> str | None:
    try:
        return stored_super(json.loads(text)) or "\tnull"
    except ValueError:
        return None


def _parse_moment(text: str, layout: str) -> str:
    """The moment in ISO form, or else text that no type accepts."""
    try:
        if layout in ("epochsecs", "epochmillisecs"):
            return str(_EPOCH + int(text) * timedelta(milliseconds=1000 if layout == "epochsecs" else 1))
        directives = re.sub("|".join(_DIRECTIVES), lambda match: _DIRECTIVES[match[0]], layout)
        if re.search(r":\d\d\.\d", text):
            directives = directives.replace("%S", "%S.%f")
        return str(datetime.strptime(text, directives))  # noqa: DTZ007 - the layout decides whether there is a zone
    except (ValueError, OverflowError):
        return "invalid"
