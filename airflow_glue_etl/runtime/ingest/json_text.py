"""Values as the JSON text that a `super` column takes."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Iterator
from decimal import Decimal
from itertools import repeat
from typing import Any, NoReturn

import pyarrow as pa
import pyarrow.compute as pc

from airflow_glue_etl.runtime.ingest.blocks import only

_MARK = "\udfff"  # half of a surrogate pair, which no row that is read has
_NO_MARKS = repeat("")


class KeyTwice(Exception):
    """An object has the same key twice."""


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise KeyTwice
    return found


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)


def _marked(number: bytes) -> str:
    """JSON has no NaN or Infinity, so those stay in quotes."""
    return f"{_MARK}{number.decode()}{_MARK}" if number[-1:].isdigit() else number.decode()


DECODER = json.JSONDecoder(
    parse_int=str.encode, parse_float=str.encode, parse_constant=str.encode, object_pairs_hook=_unique
)
"""Gives each number as bytes: the digits that it was written with."""
_STRICT = json.JSONDecoder(parse_int=len, parse_constant=_refuse, object_pairs_hook=_unique)
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":"), default=_marked).encode


def json_text(value: Any) -> str:
    """Of a value from DECODER."""
    return _encode(value).replace(f'"{_MARK}', "").replace(f'{_MARK}"', "")


def json_problem(text: str) -> str | None:
    """Why Redshift would not take this text as a `super`."""
    try:
        _STRICT.decode(text)
    except KeyTwice:
        return "has the same key twice, which a super may not"
    except (ValueError, RecursionError):
        return "is not JSON"
    return None


def as_json(array: pa.Array, marks: Iterator[str] = _NO_MARKS) -> pa.Array:
    """Of typed values, however nested. NULL stays NULL. Each innermost field takes one of the `marks`."""
    kind, types = array.type, pa.types
    if isinstance(kind, pa.BaseExtensionType):
        return as_json(array.storage, marks)
    if types.is_dictionary(kind):
        return as_json(array.dictionary, marks).take(array.indices)
    if types.is_struct(kind):
        members = [
            _joined(f"{_encode(field.name)}:", _or_null(child, marks))
            for field, child in zip(kind, array.flatten(), strict=True)
        ]
        return only(_joined("{", pc.binary_join_element_wise(*members, ","), "}"), array.is_valid())
    if types.is_map(kind):
        entries = array.view(pa.list_(kind.field(0)))
        keys, values = entries.flatten().flatten()
        keys = pc.replace_substring_regex(as_json(keys, marks), '^([^"].*)$', r'"\1"')
        return _joined("{", _listed(entries, _joined(keys, ":", _or_null(values, marks))), "}")
    if types.is_nested(kind):
        return _joined("[", _listed(array, _or_null(array.flatten(), marks)), "]")
    array = unpacked(array, mark := next(marks))
    return array if mark == "JSON" else _scalars(array)


def unpacked(array: pa.Array, mark: str) -> pa.Array:
    """Scalars in an Arrow type that stands for a kind of value, and not for a way to store one.

    `mark` is their logical type in Parquet, which each version of Arrow shows in another way or not at all.
    """
    kind = str(array.type)
    if mark == "UUID":
        digits = pa.array([value and value.hex() for value in array.to_pylist()], pa.string())
        return pc.replace_substring_regex(digits, "^(.{8})(.{4})(.{4})(.{4})", r"\1-\2-\3-\4-")
    if "string" in kind or "binary" in kind:
        array = array.cast(pa.string() if "string" in kind or mark in ("JSON", "ENUM") else pa.binary())
        array.validate(full=True)
    return array.cast(pa.float32()) if pa.types.is_float16(array.type) else array


def _scalars(array: pa.Array) -> pa.Array:
    kind, types = array.type, pa.types
    if "binary" in str(kind):
        return pa.array(
            [item if item is None else b'"%s"' % b64encode(item) for item in array.to_pylist()], pa.string()
        )
    if types.is_timestamp(kind):
        unit = "ns" if kind.unit == "ns" and not _is_whole_microseconds(array) else "us"
        text = array.cast(pa.timestamp(unit), safe=False).cast(pa.string())
        text = pc.replace_substring_regex(text, r"(\.\d{6})000$", r"\1") if unit == "ns" else text
        return _joined('"', pc.replace_substring(text, " ", "T"), 'Z"' if kind.tz else '"')
    if types.is_duration(kind) and kind.unit == "ns" and not _is_whole_microseconds(array):
        counts = array.cast(pa.int64()).to_pylist()
        return pa.array([None if count is None else str(Decimal(count) / 1000) for count in counts], pa.string())
    if types.is_duration(kind):
        return array.cast(pa.duration("us"), safe=False).cast(pa.int64()).cast(pa.string())
    text = array.cast(pa.string())
    if types.is_floating(kind):
        for written, wanted in (r"^(-?\d+)$", r"\1.0"), ("^nan$", '"NaN"'), ("^(-?)inf$", r'"\1Infinity"'):
            text = pc.replace_substring_regex(text, written, wanted)
    elif not (types.is_integer(kind) or types.is_decimal(kind) or types.is_boolean(kind)):
        if pc.match_substring_regex(text, r'["\\\x00-\x1f]').true_count:
            return pa.array([item if item is None else _encode(item) for item in text.to_pylist()], pa.string())
        return _joined('"', text, '"')
    return text


def _is_whole_microseconds(array: pa.Array) -> bool:
    nanoseconds = array.cast(pa.int64())
    return not pc.equal(pc.multiply(pc.divide(nanoseconds, 1000), 1000), nanoseconds).false_count


def _or_null(array: pa.Array, marks: Iterator[str]) -> pa.Array:
    return as_json(array, marks).fill_null("null")


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _listed(lists: pa.Array, items: pa.Array) -> pa.Array:
    """`items`, which stand for the lists' own, with commas between those of each list."""
    ends = pc.cumulative_sum(pc.list_value_length(lists).fill_null(0).cast(pa.int32()))
    offsets = pa.concat_arrays([pa.array([0], pa.int32()), ends])
    return only(pc.binary_join(pa.ListArray.from_arrays(offsets, items), ","), lists.is_valid())
