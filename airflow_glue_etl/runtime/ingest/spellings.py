"""Reads one number, date or time as people write it, or raises ValueError with the reason why it cannot."""

from __future__ import annotations

import re
import struct
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Context, Decimal
from zoneinfo import ZoneInfo

from airflow_glue_etl.runtime.columns import ColumnType
from airflow_glue_etl.runtime.spec import ReadOptions

MARKS, ORDERS = (".", ","), ("dmy", "mdy")
INTEGER_BITS = {"smallint": 16, "integer": 32, "bigint": 64}
EXACT = Context(prec=200)
NANOSECONDS = "is finer than the microseconds that Redshift keeps; set source.nanoseconds: round to accept that"


class Unreadable(ValueError):
    """Text that is no value of its kind at all."""


# Typographic and full-width forms, and the no-break spaces and apostrophes that group thousands.
_FANCY = "\u2212\uff0d\uff0b\uff0e\uff0c\u00a0\u202f\u2009\u2019" + "".join(map(chr, range(0xFF10, 0xFF1A)))
_PLAIN = str.maketrans(_FANCY, "--+.,   '0123456789")
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)(?:[1-9]\d{{0,2}}(?:{group}\d\d\d?)*{group}\d{{3}}|\d*)(?:[{mark}]\d*)?(?:[eE][+-]?\d{{1,3}})?",
        re.ASCII,
    )
    for mark, group in ((".", "[, ']"), (",", "[. ']"))
}
_UNGROUPED = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
_NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity)", re.IGNORECASE)
_BOOLEANS = dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True)
_BOOLEANS |= dict.fromkeys(("false", "f", "no", "n", "off", "0"), False)

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name: n for n, month in enumerate(_MONTHS.split(), 1) for name in (month, month[:3])} | {"sept": 9}
_DAY, _NAME, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})", r"(?P<year>\d{4}|\d\d)"
_CLOCK = r"(?P<h>\d\d?):(?P<m>\d\d)(?::(?P<s>\d\d)(?:[.,](?P<f>\d+))?)? ?(?P<half>[ap]m)?"
_ZONE = r"(?P<zone>z|utc|gmt|(?:utc|gmt)?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?|[a-z]+/[a-z_/]+)"
_MOMENTS = [
    re.compile(rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{day}(?:(?:T|,? +){_CLOCK} ?{_ZONE}?)?", re.I | re.ASCII)
    for day in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"(?P<one>\d\d?)[-/.](?P<two>\d\d?)[-/.]{_YEAR}",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_DAY}[-/. ]+{_NAME}[-/., ]+{_YEAR}",
        rf"{_NAME}[-/. ]+{_DAY}[-/., ]+{_YEAR}",
    )
]
_PACKED = re.compile(r"^(\d{8})T?(\d\d)(\d\d)(\d\d)(?!\d)")
_TIME = re.compile(_CLOCK, re.I | re.ASCII)
_UNIX = re.compile(r"(1\d{9}(?:\.\d{1,6})?)|1\d{12}", re.ASCII)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def tidy(text: str) -> str:
    return (text if text.isascii() else text.translate(_PLAIN)).strip()


def number(text: str, mark: str) -> Decimal:
    if _NOT_FINITE.fullmatch(text):
        return Decimal(text)
    if text.endswith("-") or (text.startswith("(") and text.endswith(")")):  # as accountants write -5
        text = f"-{text[:-1].removeprefix('(' if text.endswith(')') else '')}"
    if len(text) > 400 or not _NUMBERS[mark].fullmatch(text):
        raise Unreadable
    return Decimal(text.translate(_UNGROUPED[mark]))


def is_number(text: str) -> bool:
    return not any(pattern.fullmatch(tidy(text)) for pattern in _MOMENTS)


def exact(value: Decimal, kind: ColumnType) -> Decimal | int:
    """As an integer or a decimal, if that neither rounds nor overflows."""
    if not value.is_finite() or (value and value.adjusted() > 40):
        raise Unreadable
    unscaled = value.scaleb(kind.scale or 0, Context(prec=500))
    if unscaled != (whole := int(unscaled)):
        raise ValueError(f"has more decimal places than {kind} keeps")
    # Redshift keeps a decimal of 19 digits in 64 bits.
    bits = INTEGER_BITS.get(kind.kind, 64 if kind.size == 19 else 128)
    if not -(2 ** (bits - 1)) <= whole < 2 ** (bits - 1) or abs(whole) >= 10 ** (kind.size or 19):
        raise ValueError(f"is too large for {kind}")
    return Decimal(whole).scaleb(-(kind.scale or 0), EXACT) if kind.size else whole


def approximate(value: Decimal, kind: ColumnType, must_survive: bool) -> float:
    nearest = float(value)
    if not value.is_finite():
        return nearest
    if kind.kind == "real":
        nearest = struct.unpack("f", struct.pack("f", nearest))[0] if abs(nearest) <= 3.4028235e38 else float("inf")
    if abs(nearest) == float("inf") or (value and not nearest):
        raise ValueError(f"is too large or too small for {kind}")
    digits = len("".join(map(str, value.as_tuple().digits)).rstrip("0")) or 1
    if must_survive and value not in (Decimal(repr(nearest)), Context(digits).create_decimal(nearest)):
        raise ValueError(f"has more digits than {kind} keeps")
    return nearest


def boolean(text: str) -> bool:
    if text.lower() not in _BOOLEANS:
        raise Unreadable
    return _BOOLEANS[text.lower()]


def moment(text: str, order: str, options: ReadOptions, unix: bool) -> datetime:
    """With a zone only if the text names one. Unix times count from 2001 to 2033, where their length tells."""
    if unix and (stamp := _UNIX.fullmatch(text)):
        return _EPOCH + timedelta(microseconds=int(Decimal(text) * (10**6 if stamp[1] else 10**3)))
    text = _PACKED.sub(r"\1 \2:\3:\4", text)
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _MOMENTS)), None)
    if not found:
        raise Unreadable
    parts = found.groupdict()
    if "one" in parts:
        parts["day"], parts["month"] = (parts["one"], parts["two"])[:: 1 if order == "dmy" else -1]
    year, start = int(parts["year"]), options.two_digit_years_from
    if len(parts["year"]) == 2:
        if start is None:
            raise ValueError("has a year of two digits; set source.two_digit_years_from to the first year it may mean")
        year = start + (year - start) % 100
    since_midnight = _clock(found, options)
    try:
        day = date(year, _MONTH_NUMBERS.get(parts["month"].lower()) or int(parts["month"]), int(parts["day"]))
        return datetime.combine(day, time(), _zone(found)) + since_midnight
    except (ValueError, KeyError, OSError, OverflowError):
        raise Unreadable from None


def in_utc(value: datetime, zone: str) -> datetime:
    """`zone` is that of a value which names none."""
    value = value if value.tzinfo else value.replace(tzinfo=UTC if zone == "UTC" else ZoneInfo(zone))
    first, second = value.utcoffset(), value.replace(fold=1).utcoffset()
    if first != second:
        if (first or timedelta()) > (second or timedelta()):
            raise ValueError(f"is ambiguous, as the clocks of {value.tzinfo} show it twice; write its offset")
        raise ValueError(f"is not a time in {value.tzinfo}, whose clocks skip it")
    try:
        return value.astimezone(UTC)
    except OverflowError:
        raise Unreadable from None


def day_of(value: datetime) -> date:
    if value.time() != time():
        raise ValueError("has a time of day, which a date does not keep")
    return value.date()


def time_of_day(text: str, options: ReadOptions) -> str:
    found = _TIME.fullmatch(text)
    if not found or (since_midnight := _clock(found, options)).days:
        raise Unreadable
    return f"{_EPOCH + since_midnight:%H:%M:%S.%f}".rstrip("0").rstrip(".")


def _clock(found: re.Match[str], options: ReadOptions) -> timedelta:
    hour, minute, second = (int(found[part] or 0) for part in "hms")
    if hour > (12 if found["half"] else 23) or minute > 59 or second > 59:
        raise Unreadable
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"].lower() == "pm")
    fraction = (found["f"] or "").rstrip("0")
    if len(fraction) > 6 and options.nanoseconds != "round":
        raise ValueError(NANOSECONDS)
    microseconds = int(fraction[:6].ljust(6, "0")) + (fraction[6:7] >= "5")
    return timedelta(hours=hour, minutes=minute, seconds=second, microseconds=microseconds)


def _zone(found: re.Match[str]) -> timezone | ZoneInfo | None:
    if found["sign"]:
        offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        return timezone(-offset if found["sign"] == "-" else offset)
    if not found["zone"]:
        return None
    return ZoneInfo(found["zone"]) if "/" in found["zone"] else UTC
