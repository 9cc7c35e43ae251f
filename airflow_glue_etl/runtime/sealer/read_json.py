"""Reads a JSON file a piece at a time, keeping every number as it was written."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice, pairwise
from typing import Any

import pyarrow as pa

from airflow_glue_etl.runtime.files.names import check_column_count, column_names
from airflow_glue_etl.runtime.files.text import json_layout
from airflow_glue_etl.runtime.sealer.chunks import Form, Number, Piece, Values, json_text
from airflow_glue_etl.runtime.sealer.text import BLOCK_CHARS, MAX_RECORD_CHARS, Text

_MAX_ROWS = 8_192
_MARK = re.compile(r"\S")


def read_json(text: Text) -> Iterator[Piece]:
    layout = json_layout(text.head)
    if layout is None:
        return
    names_of = lru_cache(1024)(lambda keys: column_names(keys, text.head.url))
    records = _records(text, layout == "array")
    while True:
        rows, lines, size = [], [], 0
        for record, line, length in islice(records, _MAX_ROWS):
            rows.append(dict(zip(names_of(tuple(record)), record.values(), strict=True)))
            lines.append(line)
            if (size := size + length) > BLOCK_CHARS:
                break
        if not rows:
            return
        names = dict.fromkeys(chain.from_iterable(rows))
        check_column_count(len(names), text.head.url)
        try:
            columns = {name: _values([row.get(name) for row in rows]) for name in names}
        except RecursionError as error:
            raise text.error(lines[0], "or one soon after it is nested too deeply. Flatten it.") from error
        yield columns, pa.array(lines, pa.int64())


def _records(text: Text, array: bool) -> Iterator[tuple[dict[str, Any], int, int]]:
    """Each object with its line and length, whether the objects follow each other or stand in one array."""
    decoder = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=Number, object_pairs_hook=_unique)
    follows = {"[": "{]", "{": ",]", ",": "{", "]": ""} if array else {"{": "{"}
    expected, buffer, at, counted, line, newline = "[" if array else "{", "", 0, 0, 1, text.head.storage.newline
    while True:
        at = found.start() if (found := _MARK.search(buffer, at)) else len(buffer)
        line, counted, mark = line + buffer.count(newline, counted, at), at, buffer[at : at + 1]
        if mark and mark not in expected:
            problem = f"has {buffer[at : at + 40]!r} where a row should begin or end."
            raise text.error(line, f"{problem} Write one JSON object a line, or one array of objects.")
        try:
            record, end = decoder.raw_decode(buffer, at) if mark in "{" else (None, at + 1)
        except (ValueError, RecursionError) as error:
            if len(buffer) - at < MAX_RECORD_CHARS and (more := text.block()):
                buffer, at, counted = buffer[at:] + more, 0, 0
                continue
            if not mark and not (array and expected):
                return
            reason = getattr(error, "msg", error) if mark else "the array is not closed"
            problem = f"begins a row that is not valid JSON, or is over {MAX_RECORD_CHARS:,} characters ({reason})."
            raise text.error(line, f"{problem} Fix the file.") from error
        if record is not None:
            yield record, line, end - at
        expected, at = follows[mark], end


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        keys = sorted(key for key, _ in pairs)
        raise ValueError(f"the key {next(a for a, b in pairwise(keys) if a == b)!r} appears twice")
    return record


def _values(values: list[Any]) -> Values:
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str} or kinds == {Number}:
        return Values(pa.array(values, pa.string()), Form.LITERAL if Number in kinds else Form.STRING)
    form = Form.NESTED if kinds & {dict, list} else Form.MIXED if str in kinds else Form.LITERAL
    return Values(pa.array([None if value is None else json_text(value) for value in values], pa.string()), form)
