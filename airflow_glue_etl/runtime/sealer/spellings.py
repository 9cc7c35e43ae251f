"""Reads numbers, dates and booleans from text, or raises ValueError with the reason why a value would not survive.

Arrow takes the plain spellings a column at a time. Python checks the rest one by one, and respells them for Arrow.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Callable
from decimal import Context, Decimal

import pyarrow as pa
import pyarrow.compute as pc

from airflow_glue_etl.runtime.columns import ColumnType
from airflow_glue_etl.runtime.spec import ReadOptions

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?", re.ASCII)
_NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity)", re.IGNORECASE)
_ZONE = r"(Z|[+-]\d\d(:?\d\d)?)"
_ISO = rf"\d{{4}}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{{1,6}})?)?{_ZONE}?)?"
ZONED = rf":.*{_ZONE}$|UTC$"
_CLOCK = r"(?P<h>\d\d?):(?P<m>\d\d)(:(?P<s>\d\d)([.,](?P<f>\d+))?)?( ?(?P<half>[AP]M))?"
_MOMENT = re.compile(rf"(\d+)[-/.](\d\d?)[-/.](\d+)([T ]{_CLOCK} ?(?P<zone>UTC|{_ZONE})?)?", re.ASCII)
_TRUE, _FALSE = pa.array(["true", "t", "yes", "y", "1"]), pa.array(["false", "f", "no", "n", "0"])
_MICROS = pa.timestamp("us")


def matches(text: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(text, f"^(?:{pattern})$")


def require(holds: pa.Array, reason: str) -> None:
    if holds.false_count:
        raise ValueError(reason)


def _respelled(text: pa.Array, plain: pa.Array, respell: Callable[[str], str]) -> pa.Array:
    if not plain.false_count:
        return text
    odd = pc.invert(plain.fill_null(True))
    found = text.filter(odd).dictionary_encode()
    spelled = pa.array(map(respell, found.dictionary.to_pylist()), pa.string())
    return pc.replace_with_mask(text, odd, spelled.take(found.indices))


def booleans(text: pa.Array) -> pa.Array:
    lower = pc.ascii_lower(text)
    true = pc.if_else(lower.is_null(), None, pc.is_in(lower, _TRUE))
    require(pc.or_(true, pc.is_in(lower, _FALSE)), "is not true or false")
    return true


def exact_numbers(text: pa.Array, kind: ColumnType, stored: pa.DataType, mark: str | None) -> pa.Array:
    places = kind.scale or 0
    digits = kind.size - places if kind.size else len(str(2 ** (stored.bit_width - 1))) - 1
    limit = 10**digits if kind.size else 2 ** (stored.bit_width - 1)

    def respell(value: str) -> str:
        number = _number(value, mark)
        if not places and mark is None and re.fullmatch(r"-?[1-9]\d{0,2}\.000", value):
            raise ValueError("may have a thousands separator or a decimal mark; set decimal_mark")
        if not -limit - (kind.size is None) < number < limit:
            raise ValueError(f"is too large for {kind}")
        if Decimal(spelled := f"{number:.{places}f}") != number:
            raise ValueError(f"has more decimal places than {kind} keeps")
        return spelled

    fraction = rf"(\.\d{{1,{places}}})?" if places and mark != "," else ""
    whole = rf"\d{{1,{digits}}}" if digits else "0"
    return _respelled(text, matches(text, f"-?{whole}{fraction}"), respell).cast(stored)


def floats(text: pa.Array, kind: ColumnType, stored: pa.DataType, mark: str | None) -> pa.Array:
    single = stored == pa.float32()

    def respell(value: str) -> str:
        if _NOT_FINITE.fullmatch(value):
            return str(float(value))
        number = _number(value, mark)
        if single and abs(number) > Decimal("3.4028235e38"):
            raise ValueError(f"is too large for {kind}")
        nearest = struct.unpack("f", struct.pack("f", float(number)))[0] if single else float(number)
        digits = len("".join(map(str, number.as_tuple().digits)).rstrip("0")) or 1
        if number not in (Decimal(repr(nearest)), Context(digits).create_decimal(nearest)):
            raise ValueError(f"has more digits than {kind} keeps")
        return repr(nearest)

    plain = matches(text, r"-?\d+" if mark == "," else r"-?\d+(\.\d+)?")
    sure = pc.and_(plain, pc.less_equal(pc.binary_length(text), 6 if single else 15))
    if sure.false_count:
        back = pc.if_else(plain, text, "0").cast(stored).cast(pa.string())
        sure = pc.or_(sure, pc.equal(back, text))
    return _respelled(text, sure, respell).cast(stored)


def _number(value: str, mark: str | None) -> Decimal:
    if mark:
        group = r"[.' \u00a0\u202f]" if mark == "," else r"[,' \u00a0\u202f]"
        if re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}({group}\d{{3}})+([{mark}]\d*)?", value):
            value = re.sub(group, "", value)
        if mark == ",":
            value = value.translate(str.maketrans(",.", ".,"))
    if not _NUMBER.fullmatch(value):
        raise ValueError("is not a plain number" + "; set decimal_mark to say how it is written" * ("," in value))
    return Decimal(value)


def moments(text: pa.Array, options: ReadOptions, zone: str) -> pa.Array:
    """Timestamps in UTC. `zone` is that of the values which name none."""

    def respell(value: str) -> str:
        match = _MOMENT.fullmatch(value.upper())
        if not match or 4 not in (len(match[1]), len(match[3])):
            raise ValueError("is not a date as in 2024-01-31 or 2024-01-31 23:59:00")
        order = "ymd" if len(match[1]) == 4 else options.date_order
        if order is None:
            raise ValueError("does not begin with its year; set date_order to dmy or mdy")
        year, month, day = (int(match[order.index(part) + 1]) for part in "ymd")
        return f"{year:04}-{month:02}-{day:02} {_clock(match)}{(match['zone'] or '').replace('UTC', 'Z')}"

    text = _respelled(text, matches(text, _ISO), respell)
    zoned = pc.match_substring_regex(text, ZONED)
    try:
        aware = pc.if_else(zoned, text, None).cast(pa.timestamp("us", "UTC")).cast(_MICROS)
        local = pc.if_else(zoned, None, text).cast(_MICROS)
    except pa.ArrowInvalid as error:
        raise ValueError("is not a day or a time that exists") from error
    return pc.coalesce(aware, in_utc(local, zone))


def in_utc(local: pa.Array, zone: str) -> pa.Array:
    try:
        return local if zone == "UTC" else pc.assume_timezone(local, zone).cast(_MICROS)
    except pa.ArrowInvalid as error:
        raise ValueError(f"is skipped or repeated by the clocks of {zone}; write its offset") from error


def times(text: pa.Array) -> pa.Array:
    plain = r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?"

    def respell(value: str) -> str:
        match = re.fullmatch(_CLOCK, value.upper(), re.ASCII)
        if not match or not re.fullmatch(plain, _clock(match)):
            raise ValueError("is not a time as in 23:59:00")
        return _clock(match)

    return _respelled(text, matches(text, plain), respell)


def _clock(match: re.Match[str]) -> str:
    hour, fraction = int(match["h"] or 0), (match["f"] or "").rstrip("0")
    if len(fraction) > 6:
        raise ValueError("is finer than the microseconds that Redshift keeps")
    if match["half"]:
        if hour > 12:
            raise ValueError("is not a time that exists")
        hour = hour % 12 + 12 * (match["half"] == "PM")
    return f"{hour:02}:{match['m'] or '00'}:{match['s'] or '00'}.{fraction}".rstrip(".")
