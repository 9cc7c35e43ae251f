"""Gives values the Parquet type that COPY pairs with a Redshift type, or raises ValueError with the reason."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import replace
from typing import NoReturn

import pyarrow as pa
import pyarrow.compute as pc

from airflow_glue_etl.runtime.columns import FLOATS, INTEGERS, MAX_TEXT_BYTES, TEXTS, ColumnType
from airflow_glue_etl.runtime.sealer import spellings
from airflow_glue_etl.runtime.sealer.chunks import Form, Values, json_text
from airflow_glue_etl.runtime.sealer.spellings import require
from airflow_glue_etl.runtime.spec import ReadOptions

_MAX_BINARY_BYTES = 16_777_216
_STORED = {
    **dict.fromkeys((*TEXTS, "super", "time"), pa.string()),
    **dict.fromkeys(("timestamp", "timestamptz"), pa.timestamp("us")),
    **dict(zip(INTEGERS, (pa.int16(), pa.int32(), pa.int64()), strict=True)),
    **dict(zip(FLOATS, (pa.float32(), pa.float64()), strict=True)),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "varbyte": pa.binary(),
}


def stored_type(kind: ColumnType) -> pa.DataType:
    return pa.decimal128(kind.size, kind.scale) if kind.kind == "decimal" else _STORED[kind.kind]


def convert(values: Values, kind: ColumnType, options: ReadOptions) -> pa.Array:
    """Values of another type go by way of their text, so that one set of rules decides what survives."""
    array, stored = values.array, stored_type(kind)
    if array.null_count == len(array):
        return pa.nulls(len(array), stored)
    if kind.kind == "varbyte":
        data = array if array.type == stored else as_text(values).cast(stored)
        return _within(data, kind.size or _MAX_BINARY_BYTES)
    if kind.kind in (*TEXTS, "super"):
        text = _as_json(values) if kind.kind == "super" else as_text(values)
        if kind.kind == "char":
            require(pc.string_is_ascii(text), "is not ASCII, which is all that a char holds")
        require(pc.invert(pc.match_substring_regex(text, r"\x00")), "holds a NUL character")
        return _within(text, kind.size or MAX_TEXT_BYTES)
    zone = options.timezone if kind.kind == "timestamptz" else "UTC"
    if pa.types.is_timestamp(array.type) and pa.types.is_timestamp(stored):
        with suppress(pa.ArrowInvalid):  # the way through text says what is wrong
            return spellings.in_utc(array.cast(stored), "UTC" if array.type.tz else zone)
    if array.type == stored != pa.string():
        return array
    if values.form is Form.LITERAL or array.type != pa.string():
        options = replace(options, decimal_mark=".")
    text = pc.utf8_trim_whitespace(as_text(values))
    return _parse(pc.if_else(pc.equal(text, ""), None, text), kind, options, zone)


def _parse(text: pa.Array, kind: ColumnType, options: ReadOptions, zone: str) -> pa.Array:
    if kind.kind in (*INTEGERS, *FLOATS, "decimal"):
        read = spellings.floats if kind.kind in FLOATS else spellings.exact_numbers
        return read(text, kind, stored_type(kind), options.decimal_mark)
    if kind.kind == "boolean":
        return spellings.booleans(text)
    if kind.kind == "time":
        return spellings.times(text)
    moments = spellings.moments(text, options, zone)
    if kind.kind != "date":
        return moments
    days = moments.cast(pa.date32())
    require(pc.equal(days.cast(moments.type), moments), "has a time of day, which a date does not keep")
    return days


def as_text(values: Values) -> pa.Array:
    array, form = values
    if form in (Form.MIXED, Form.NESTED):
        texts = [json.loads(text) if text and text[0] == '"' else text for text in array.to_pylist()]
        return pa.array(texts, pa.string())
    if pa.types.is_timestamp(array.type) and array.type.tz:
        return pc.binary_join_element_wise(array.cast(pa.timestamp(array.type.unit)).cast(pa.string()), "Z", "")
    try:
        text = array.cast(pa.string())
        text.validate(full=True)
    except pa.ArrowInvalid as error:
        raise ValueError("is not valid UTF-8 text") from error
    return text


def _as_json(values: Values) -> pa.Array:
    """Text from CSV or Parquet must be JSON already; a JSON file's strings are strings."""
    array, form = values
    if form is Form.STRING or array.type != pa.string():
        return pa.array([None if value is None else json_text(value) for value in array.to_pylist()], pa.string())
    decoder = json.JSONDecoder(parse_int=str, parse_constant=_refuse)
    try:
        for text in array.drop_null().to_pylist():
            decoder.decode(text)
    except (ValueError, RecursionError) as error:
        raise ValueError("is not valid JSON, which a super needs") from error
    return array


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)


def _within(array: pa.Array, limit: int) -> pa.Array:
    require(pc.less_equal(pc.binary_length(array), limit), f"is longer than {limit:,} bytes")
    return array
