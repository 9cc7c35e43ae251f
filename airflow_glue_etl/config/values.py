"""The kinds of value in a pipeline: each is checked, and brought to one spelling."""

import codecs
import re
from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from typing import Annotated, Any, TypeVar
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator

from airflow_glue_etl.runtime.columns import MAX_NAME_BYTES, normalise_name, parse_type

T = TypeVar("T")

VARIABLE = re.compile(r"\{\{\s*var\.value\.([\w.-]+)\s*\}\}")

_UNITS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400}
_SPAN = re.compile(r"(\d{1,6}(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?) ?")
_PRESETS = ("@once", "@continuous", "@hourly", "@daily", "@weekly", "@monthly", "@quarterly", "@yearly")


def checked(check: Callable[[str], str]) -> AfterValidator:
    """Text that holds an Airflow Variable is checked later, once a task has filled it in."""

    def check_unless_variable(text: str) -> str:
        if re.search(r"\{\{\s*var\.", VARIABLE.sub("", text)):
            raise ValueError("can take an Airflow Variable only in the form {{ var.value.NAME }}")
        return text if VARIABLE.search(text) else check(text)

    return AfterValidator(check_unless_variable)


def matching(pattern: str, example: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"{text!r} is not {example}")
        return text

    return check


def s3_folder(text: str) -> str:
    text = re.sub(r"^s3[an]?://", "s3://", text.strip(), flags=re.IGNORECASE)
    matching(r"s3://[\w.-]{3,255}(/.*)?", "an S3 folder such as s3://bucket/folder/")(text)
    if "*" in text:
        raise ValueError(f"{text!r} has a wildcard; name the folder, and leave files out with `source.exclude`")
    return text if text.endswith("/") else f"{text}/"


def column_name(text: str) -> str:
    name = normalise_name(text)
    if not 0 < len(name.encode()) <= MAX_NAME_BYTES:
        raise ValueError(
            f"{text!r} cannot name a column: it needs a letter or digit, and {MAX_NAME_BYTES} bytes at most"
        )
    return name


def _column_list(value: Any) -> Any:
    if isinstance(value, str) and "," in value:
        raise ValueError(f"write several columns as a list, [{value}], and one whose name has a comma as [{value!r}]")
    return _listed(value)


def _distinct(names: list[str]) -> list[str]:
    if len(set(names)) < len(names):
        raise ValueError(f"names the column {Counter(names).most_common(1)[0][0]} twice")
    return names


def distinct_keys(value: Any) -> Any:
    """Two spellings of one column would otherwise collapse into one entry."""
    if isinstance(value, dict):
        _distinct([normalise_name(str(name)) for name in value])
    return value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float | dict) or callable(value) else value


def _text(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


def _duration(value: Any) -> timedelta:
    if isinstance(value, timedelta):
        return value
    text = str(value).strip().lower()
    if text != "0" and (not text or _SPAN.sub("", text)):
        raise ValueError(f"{value!r} is not a length of time; give it a unit, as in 90s, 5m, 1h 30m or 2d")
    return timedelta(seconds=sum(float(count) * _UNITS[unit[0]] for count, unit in _SPAN.findall(text)))


def _schedule(value: Any) -> Any:
    if value is None or isinstance(value, timedelta):
        return value
    text = " ".join(str(value).split())
    if text.lower() in ("none", "null"):
        return None
    if (preset := f"@{text.lower().removeprefix('@')}") in _PRESETS:
        return preset
    if _SPAN.match(text.lower()) and (interval := _duration(text)):
        return interval
    from croniter import croniter

    if not croniter.is_valid(text):
        raise ValueError(f'{text!r} is not a schedule; write cron ("0 6 * * *"), an interval (30m) or "@daily"')
    return text


def _timezone(text: str) -> str:
    if text.upper() == "UTC":
        return "UTC"
    try:
        return ZoneInfo(text).key
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{text!r} is not a time zone such as UTC or Europe/Paris") from None


def _encoding(text: str) -> str:
    try:
        codecs.lookup(text)
    except LookupError:
        raise ValueError(f"{text!r} is not an encoding such as utf-8, utf-16 or windows-1252") from None
    return text.lower()


def _separator(text: str) -> str:
    return matching(r"[^\r\n]", "one character, or `tab`")("\t" if text.lower() in ("tab", r"\t") else text)


def _fixed(text: str) -> str:
    if VARIABLE.search(text):
        raise ValueError("is needed before any task runs, so it cannot hold an Airflow Variable; use ${NAME}")
    return text


lower_case = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)

Many = Annotated[list[T], BeforeValidator(_listed)]
"""A list, of which a single item may be written bare."""
Text = Annotated[str, BeforeValidator(_text)]
Count = Annotated[int, BeforeValidator(_text)]  # or `true` would count as 1
Fixed = Annotated[str, AfterValidator(_fixed)]
Name = Annotated[
    Fixed, AfterValidator(matching(r"(?a)\w[\w.-]{0,199}", "a pipeline name: up to 200 letters, digits, _ . and -"))
]
Folder = Annotated[str, checked(s3_folder)]
ColumnName = Annotated[Fixed, AfterValidator(column_name)]
ColumnNames = Annotated[list[ColumnName], BeforeValidator(_column_list), AfterValidator(_distinct)]
Headers = Annotated[list[Fixed], BeforeValidator(_column_list), AfterValidator(_distinct)]
"""Columns as a file spells them, where two may have one name in snake case."""
RedshiftType = Annotated[str, checked(lambda text: str(parse_type(text)))]
Duration = Annotated[timedelta, BeforeValidator(_duration)]
Schedule = Annotated[str | timedelta | None, BeforeValidator(_schedule)]
TimeZone = Annotated[Fixed, AfterValidator(_timezone)]
Encoding = Annotated[str, checked(_encoding)]
Separator = Annotated[str, checked(_separator)]
Escape = Annotated[str, lower_case, checked(matching(r'none|[^\s\w"]', "one sign such as '\\', or `none`"))]
