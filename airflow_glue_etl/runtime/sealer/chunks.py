"""Rows as they were read, before they have the batch's types."""

from __future__ import annotations

import base64
import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from itertools import groupby
from typing import Any, NamedTuple

import pyarrow as pa

CHUNK_BYTES = 16 * 2**20


class Form(Enum):
    TYPED = auto()
    """Values from Parquet or a folder's name, which their Arrow type describes."""
    CELL = auto()
    """Text from a CSV file."""
    STRING = auto()
    """JSON strings, without their quotes."""
    LITERAL = auto()
    """JSON numbers and booleans, as written."""
    MIXED = auto()
    """JSON text of strings among numbers or booleans."""
    NESTED = auto()
    """JSON text, some of it objects or arrays."""


class Values(NamedTuple):
    array: pa.Array
    form: Form


Piece = tuple[dict[str, Values], pa.Array]
"""Some rows of one file: their columns by name, and their numbers in Parquet or their lines in text."""


@dataclass(frozen=True)
class Chunk:
    columns: dict[str, Values]
    files: pa.Array
    """For each row, its file's place among the batch's files."""
    rows: pa.Array

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (self.files, self.rows, *(array for array, _ in self.columns.values())))


def combined(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Join small neighbours of one shape, so that thousands of files cost no more to convert than one."""
    for _, alike in groupby(chunks, lambda c: {name: (array.type, form) for name, (array, form) in c.columns.items()}):
        held, size = [], 0
        for chunk in alike:
            held.append(chunk)
            size += chunk.nbytes
            if size >= CHUNK_BYTES:
                yield _joined(held)
                held, size = [], 0
        if held:
            yield _joined(held)


def _joined(chunks: list[Chunk]) -> Chunk:
    columns = {
        name: Values(pa.concat_arrays([chunk.columns[name].array for chunk in chunks]), form)
        for name, (_, form) in chunks[0].columns.items()
    }
    return Chunk(columns, pa.concat_arrays([c.files for c in chunks]), pa.concat_arrays([c.rows for c in chunks]))


class Number(str):
    """A JSON number with the digits that it was written with."""


def json_text(value: Any, kind: pa.DataType = None) -> str:
    """`kind` is the Arrow type of a value from Parquet, where a map arrives as a list of pairs."""
    if isinstance(value, Number | Decimal):
        return str(value)
    if isinstance(value, list) and isinstance(kind, pa.MapType):
        return _object((key, json_text(item, kind.item_type)) for key, item in value)
    if isinstance(value, list):
        return f"[{','.join(json_text(item, getattr(kind, 'value_type', None)) for item in value)}]"
    if isinstance(value, dict):
        typed = isinstance(kind, pa.StructType)
        return _object((key, json_text(item, kind.field(key).type if typed else None)) for key, item in value.items())
    if isinstance(value, float) and not math.isfinite(value):
        return f'"{json.dumps(value)}"'  # JSON has no such numbers; Spark quotes them too
    return _encode(value)


def _object(pairs: Iterable[tuple[Any, str]]) -> str:
    return "{" + ",".join(f"{_encode(str(key))}:{text}" for key, text in pairs) + "}"


def _spelled(value: Any) -> str:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


_encode = json.JSONEncoder(ensure_ascii=False, default=_spelled).encode
