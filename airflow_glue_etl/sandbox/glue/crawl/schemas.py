"""What a crawler makes of a file or table, and the catalog's types for the values in it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from airflow_glue_etl.sandbox.protocol import Json

_NUMBERS = ("int", "bigint", "double")


@dataclass
class FoundSchema:
    classification: str
    columns: dict[str, str] = field(default_factory=dict)
    parameters: dict[str, str] = field(default_factory=dict)
    serde: Json = field(default_factory=dict)
    compression: str = "none"

    def is_compatible(self, other: FoundSchema) -> bool:
        mine, theirs = ((s.classification, s.compression, s.parameters.get("delimiter")) for s in (self, other))
        return mine == theirs

    def is_similar(self, other: FoundSchema) -> bool:
        names = self.columns.keys() | other.columns.keys()
        return self.is_compatible(other) and len(self.columns.keys() & other.columns.keys()) >= 0.7 * len(names)


@dataclass
class FoundTable:
    name: str
    location: str
    schema: FoundSchema
    partition_keys: list[str] = field(default_factory=list)
    partitions: dict[tuple[str, ...], FoundTable] = field(default_factory=dict)


def combine(schemas: list[FoundSchema]) -> FoundSchema:
    columns: dict[str, str] = {}
    for schema in schemas:
        for name, kind in schema.columns.items():
            columns[name] = _wider(columns.get(name, kind), kind)
    first = schemas[0]
    return FoundSchema(first.classification, columns, dict(first.parameters), first.serde, first.compression)


def text_type(cells: Iterable[str]) -> str:
    return reduce(_wider, {_cell_type(cell) for cell in cells if cell} or {"string"})


def record_columns(records: list[Json]) -> dict[str, str]:
    return {name.lower(): kind for name, kind in _fields(records).items()}


def _fields(records: list[Json]) -> dict[str, str]:
    values: dict[str, list[Any]] = {}
    for record in records:
        for name, value in record.items():
            values.setdefault(name, []).append(value)
    return {name: _value_type(found) for name, found in values.items()}


def _value_type(values: list[Any]) -> str:
    values = [value for value in values if value is not None]
    kinds = {type(value) for value in values}
    if kinds == {dict}:
        return f"struct<{','.join(f'{name}:{kind}' for name, kind in _fields(values).items())}>"
    if kinds == {list}:
        return f"array<{_value_type([item for value in values for item in value])}>"
    if kinds == {int}:
        return "int" if all(-(2**31) <= value < 2**31 for value in values) else "bigint"
    if kinds == {bool}:
        return "boolean"
    return "double" if kinds and kinds <= {int, float} else "string"


def _cell_type(cell: str) -> str:
    if re.fullmatch(r"[-+]?\d{1,18}", cell):
        return "bigint"
    if re.fullmatch(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", cell):
        return "double"
    return "boolean" if cell.lower() in ("true", "false") else "string"


def _wider(one: str, other: str) -> str:
    if one in _NUMBERS and other in _NUMBERS:
        return max(one, other, key=_NUMBERS.index)
    if one.startswith(("struct<", "array<")) and one[:5] == other[:5]:
        return max(one, other, key=len)
    return one if one == other else "string"
