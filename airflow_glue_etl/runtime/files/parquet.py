"""Reads the schema in a Parquet file's footer, so that files can be grouped by it without a Spark job each."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from airflow_glue_etl.runtime.errors import DataError

_TAIL_BYTES = 64 * 1024

# Field ids in parquet.thrift: of FileMetaData, of SchemaElement, of LogicalType, and of TimestampType and its unit.
_SCHEMA = 2
_NAME, _CHILDREN, _LOGICAL_TYPE = 4, 5, 10
_TIMESTAMP, _ALWAYS_NULL = 8, 11
_IN_UTC, _UNIT, _NANOS = 1, 2, 3


@dataclass(frozen=True)
class ParquetForm:
    schema: bytes
    """As stored. Equal bytes are equal schemas."""
    header: tuple[str, ...]
    nanoseconds: dict[str, bool] = field(compare=False)
    """Timestamp columns that Spark can read only as integers, each with whether it is in UTC."""
    untyped: frozenset[str]
    """Columns that are all NULL and have no type of their own."""


def parquet_form(tail: Callable[[int], bytes], url: str) -> ParquetForm | None:
    """`tail(n)` gives the last n bytes of the file. None if the file is empty."""
    data = tail(_TAIL_BYTES)
    if not data:
        return None
    damaged = DataError(f"{url} is not Parquet, or is cut short. Check source.format, or deliver the file again.")
    if not data.endswith(b"PAR1"):
        raise damaged
    length = int.from_bytes(data[-8:-4], "little") + 8
    footer = io.BytesIO((data if length <= len(data) else tail(length))[-length:])
    try:
        elements = iter(next(value for number, value in _fields(footer) if number == _SCHEMA))
        columns = _children(next(elements), elements)
        types = {column[_NAME].decode(): column.get(_LOGICAL_TYPE, {}) for column in columns}
        times = {name: kind[_TIMESTAMP] for name, kind in types.items() if _TIMESTAMP in kind}
        return ParquetForm(
            footer.getvalue()[: footer.tell()],
            tuple(column[_NAME].decode() for column in columns),
            {name: time[_IN_UTC] for name, time in times.items() if _NANOS in time[_UNIT]},
            frozenset(name for name, kind in types.items() if _ALWAYS_NULL in kind),
        )
    except (StopIteration, LookupError, ValueError, TypeError, AttributeError, RuntimeError) as error:
        raise damaged from error


def _children(parent: dict[int, Any], elements: Iterator[dict[int, Any]]) -> list[dict[int, Any]]:
    """The schema is a tree, stored depth first."""
    children = []
    for _ in range(parent.get(_CHILDREN, 0)):
        children.append(next(elements))
        _children(children[-1], elements)
    return children


def _fields(data: io.BytesIO) -> Iterator[tuple[int, Any]]:
    """The fields of a struct in Thrift's compact protocol, as far as a Parquet schema uses it."""
    number = 0
    while byte := data.read(1)[0]:
        number = number + (byte >> 4) if byte >> 4 else _value(data, 4)
        yield number, _value(data, byte & 15)


def _value(data: io.BytesIO, kind: int) -> Any:
    match kind:
        case 1 | 2:
            return kind == 1
        case 3:
            return data.read(1)[0]
        case 4 | 5 | 6:
            zigzag = _varint(data)
            return (zigzag >> 1) ^ -(zigzag & 1)
        case 8:
            return data.read(_varint(data))
        case 9 if (byte := data.read(1)[0]) & 15 == 12:
            return [dict(_fields(data)) for _ in range(_varint(data) if byte >> 4 == 15 else byte >> 4)]
        case 12:
            return dict(_fields(data))
    raise ValueError(f"Thrift type {kind} has no place in a schema")


def _varint(data: io.BytesIO) -> int:
    number = 0
    for shift in count(0, 7):
        byte = data.read(1)[0]
        number |= (byte & 127) << shift
        if byte < 128:
            break
    return number
