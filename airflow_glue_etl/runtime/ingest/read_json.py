"""Reads a piece of a JSON file, keeping every number as it was written."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from airflow_glue_etl.runtime.ingest import blocks
from airflow_glue_etl.runtime.ingest.blocks import (
    MAX_ROW_BYTES,
    Block,
    Extent,
    FileFault,
    Form,
    Malformed,
    Piece,
    Values,
    counting,
    numbers,
)
from airflow_glue_etl.runtime.ingest.json_text import DECODER, KeyTwice, json_text
from airflow_glue_etl.runtime.ingest.names import Naming
from airflow_glue_etl.runtime.ingest.rules import Rules
from airflow_glue_etl.runtime.ingest.text import Head, Lines, decoded, opened

FEWEST_LINES_FOR_ARROW = 200
_MOST_ROWS = 8_192
_ADVICE = "Write one JSON object a line, or one array of objects."
_NEXT = re.compile(r"[^ \t\n]")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_FORMS = {str: Form.STRING, bytes: Form.LITERAL, bool: Form.LITERAL, dict: Form.NESTED, list: Form.NESTED}
_ANY_OBJECT = json.JSONDecoder(parse_int=str)

_Row = tuple[int, dict[str, Any], int] | Malformed
"""An object, between its number and the length of its text."""


def json_layout(head: Head) -> str | None:
    """`lines`; one `array` of objects; or `objects` that follow each other with any spacing. None if it is blank."""
    text = head.text.lstrip()
    lines = [line.strip() for line in text.split("\n", 20)[:20] if line.strip()]
    if not lines or text.startswith("["):
        return "array" if lines else None
    if not any(line.startswith("{") for line in lines):
        raise FileFault("is not JSON: its lines do not begin with { or [. Check source.format.")
    position = objects = 0
    with suppress(ValueError, RecursionError):
        while objects < 20 and (found := _NEXT.search(text, position)):
            position, objects = _ANY_OBJECT.raw_decode(text, found.start())[1], objects + 1
            if "\n" in text[found.start() : position] or (objects == 2 and position <= len(lines[0])):
                return "objects"
    # A broken first line is one bad row, if the lines after it are whole.
    return "lines" if objects or any(line[0] + line[-1] == "{}" for line in lines[1:]) else "objects"


def read_json(file: IO[bytes], piece: Piece, rules: Rules, extent: Extent) -> Iterator[Block]:
    spec, naming = rules.spec, rules.naming
    with opened(file, spec.options.encoding) as head:
        layout = None if head.is_manifest(piece.file.url) else json_layout(head)
        if layout == "lines":
            lines = Lines(head, piece)
            for text, first, count in lines.blocks():
                first += extent.lines
                flat = _flat_block(text, first, count, naming) if count >= FEWEST_LINES_FOR_ARROW else None
                yield from [flat] if flat else _blocks(_line_rows(text, first, extent), naming)
            extent.lines += lines.count
        elif layout and not piece.index:
            yield from _blocks(_document_rows(decoded(head), layout == "array"), naming)


def first_keys(head: Head, layout: str) -> list[str]:
    """Of the objects that the head holds whole."""
    text, keys = head.text, dict[str, Any]()
    rows = _line_rows(text, 1, Extent()) if layout == "lines" else _document_rows(io.StringIO(text), layout == "array")
    with suppress(FileFault):
        for row in rows:
            keys |= {} if isinstance(row, Malformed) else row[1]
    return list(keys)


def _flat_block(text: str, first: int, count: int, naming: Naming) -> Block | None:
    """By Arrow, if each line is one object of scalars, like those at the block's start. Else None."""
    kinds: dict[str, set[Any]] = {}
    for row in _line_rows("\n".join(text[: 2**18].split("\n")[:-1][:100]), first, Extent()):
        for key, value in () if isinstance(row, Malformed) else row[1].items():
            kind = float if type(value) is bytes and not value.lstrip(b"-").isdigit() else type(value)
            kinds.setdefault(key, set()).update([] if value is None else [kind])
    types = {key: _ARROW_TYPES.get(frozenset(found)) for key, found in kinds.items()}
    fractions = [key for key, kind in types.items() if kind == pa.float64()]
    if not types or None in types.values() or len(fractions) > 20:
        return None
    # Arrow would read -0 as 0, and does not mind how objects lie on lines.
    whole = pa.array([text])
    if pc.match_substring_regex(whole, r"[^}]\n|\n[^{]|: *-0[ \t,}]")[0].as_py():
        return None
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(text.encode()),
            pyarrow.json.ReadOptions(use_threads=False),
            pyarrow.json.ParseOptions(pa.schema(types), unexpected_field_behavior="error"),
        )
        table.validate(full=True)  # Arrow lets half of a surrogate pair through
    except pa.ArrowInvalid:
        return None
    if len(table) != count:
        return None
    arrays = {key: table[key].combine_chunks() for key in types}
    lines = pa.array(text.split("\n")[:-1]) if fractions else None
    for key in fractions:  # Arrow has made floats of these, so their text is taken from the lines.
        written = rf"[{{,]\s*\Q{json.dumps(key, ensure_ascii=False)}\E\s*:\s*(?P<number>-?\d[-+.\deE]*)"
        texts = pc.struct_field(pc.extract_regex(lines, written), 0) if "\\" not in key else None
        if texts is None or texts.null_count != arrays[key].null_count:
            return None
        arrays[key] = texts
    forms = {key: Form.STRING if kind == pa.string() else Form.LITERAL for key, kind in types.items()}
    parts = [[Values(array.cast(pa.string()), forms[key])] for key, array in arrays.items()]
    return naming.block(tuple(arrays), parts, counting(first, count), [], spellings=True)


_ARROW_TYPES = {
    frozenset(kinds): arrow_type
    for kinds, arrow_type in [
        ((), pa.string()),
        ((str,), pa.string()),
        ((bool,), pa.bool_()),
        ((bytes,), pa.int64()),
        ((float,), pa.float64()),
        ((bytes, float), pa.float64()),
    ]
}


def _decode(text: str, start: int, number: int) -> tuple[_Row, int]:
    """The object that begins here, and its end. Raises ValueError or RecursionError if there is none."""
    try:
        value, end = DECODER.raw_decode(text, start)
    except KeyTwice:
        end = _ANY_OBJECT.raw_decode(text, start)[1]
        return Malformed(number, "it has the same key twice", text[start:end]), end
    if type(value) is not dict:
        raise ValueError("it is not an object")
    escapes = text.find("\\ud", start, end) >= 0 or text.find("\\uD", start, end) >= 0
    if escapes and _LONE_SURROGATE.search(json.dumps(value, ensure_ascii=False, default=bool)):
        return Malformed(number, "it has half of a surrogate pair, which is not text", text[start:end]), end
    return (number, value, end - start), end


def _line_rows(text: str, number: int, extent: Extent) -> Iterator[_Row]:
    """An object that follows another on its line counts as a line more, so that no two rows have one number."""
    for line in text.split("\n"):
        rows: list[_Row] = []
        position, line = 0, line.strip()
        try:
            while position < len(line) and (found := _NEXT.search(line, position)):
                row, position = _decode(line, found.start(), number + len(rows))
                rows.append(row)
        except (ValueError, RecursionError) as error:
            if line.startswith(("}", "]", ",")):  # The line above may look like a row, and be only a part of one.
                raise FileFault(
                    f"continues an object from the line above, among JSON lines. {_ADVICE}", number
                ) from error
            rows = [Malformed(number, "it is not a valid JSON object", line)]
        number += len(rows) or 1
        extent.lines += (len(rows) or 1) - 1
        yield from rows


def _document_rows(stream: IO[str], array: bool) -> Iterator[_Row]:
    """The objects of a file that is not cut into lines, numbered from 1."""
    follows = {"[": "{]", "{": ",]", ",": "{", "]": ""} if array else {"{": "{"}
    expected, text, position, number = "[" if array else "{", "", 0, 1
    while True:
        position = found.start() if (found := _NEXT.search(text, position)) else len(text)
        mark = text[position : position + 1]
        if mark and mark not in expected:
            raise FileFault(f"is not valid JSON, or is something other than an object. {_ADVICE}", number)
        try:
            row, end = _decode(text, position, number) if mark in "{" else (None, position + 1)
        except (ValueError, RecursionError) as error:
            if len(text) - position < MAX_ROW_BYTES and (more := stream.read(max(2**20, len(text) - position))):
                text, position = text[position:] + more, 0
                continue
            if not mark and not (array and expected):
                return
            raise FileFault(
                f"is not valid JSON, or is over {MAX_ROW_BYTES >> 20} MB long. {_ADVICE}", number
            ) from error
        if row:
            number += 1
            yield row
        expected, position = follows[mark], end


def _blocks(rows: Iterator[_Row], naming: Naming) -> Iterator[Block]:
    while True:
        lines, objects, malformed, size = [], [], [], 0
        for row in islice(rows, _MOST_ROWS):
            if isinstance(row, Malformed):
                malformed.append(row)
                size += len(row.text or "")
            else:
                lines.append(row[0])
                objects.append(row[1])
                size += row[2]
            if size > blocks.BLOCK_BYTES:
                break
        if not size:
            return
        keys = tuple(dict.fromkeys(chain.from_iterable(objects)))
        names = naming.names(keys, spellings=True)
        try:
            parts = [
                _parts([row.get(key) for row in objects]) if name else [] for key, name in zip(keys, names, strict=True)
            ]
        except RecursionError as error:
            raise FileFault("or one soon after it is nested too deeply. Flatten it.", lines[0]) from error
        yield naming.block(keys, parts, numbers(lines), malformed, spellings=True)


def _parts(values: list[Any]) -> list[Values]:
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str} or kinds == {bytes}:
        return [Values(pa.array(values, pa.string()), Form.LITERAL if bytes in kinds else Form.STRING)]
    parts = []
    for form in dict.fromkeys(_FORMS[kind] for kind in _FORMS if kind in kinds):
        own = (value if _FORMS.get(type(value)) is form else None for value in values)
        texts = [value if value is None or type(value) in (str, bytes) else json_text(value) for value in own]
        parts.append(Values(pa.array(texts, pa.string()), form))
    return parts
