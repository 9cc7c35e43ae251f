"""Match batches' columns to a table's by name, and work out what the table lacks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from airflow_glue_etl.redshift.sql.target import IS_CURRENT, VALID_FROM, VALID_TO, RefusedBatch, TargetTable
from airflow_glue_etl.redshift.sql.text import TableName, listed, literal, quote
from airflow_glue_etl.runtime.columns import (
    INTEGERS,
    MAX_TEXT_BYTES,
    NUMBERS,
    TEXTS,
    ColumnType,
    match_names,
    parse_type,
)
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.store.records import BOOKKEEPING, DELIVERY, SOURCE_FILE, Column, Manifest

TableColumns = Mapping[str, ColumnType]


@dataclass(frozen=True)
class Field:
    """A column that a load writes."""

    name: str
    stored: str
    """Its name in the table, which may be spelled otherwise there."""
    type: ColumnType


@dataclass(frozen=True)
class Layout:
    fields: list[Field]
    create: list[str]
    """Run inside the load if there is room, so that a refused first load leaves no table behind."""
    add: list[str]
    """Run before the load, since a new column keeps readers out until its transaction ends."""
    widen: list[str]
    """Run one by one: Redshift refuses these inside a transaction."""


def select_columns(table: TableName) -> str:
    return (
        "SELECT column_name, data_type, character_maximum_length, numeric_precision, numeric_scale FROM svv_columns "
        f"WHERE table_schema = {literal(table.schema)} AND table_name = {literal(table.name)} ORDER BY ordinal_position"
    )


def read_columns(rows: Iterable[Sequence[Any]]) -> dict[str, ColumnType]:
    """From name, type, length, precision and scale. A type that cannot be loaded keeps its name as its kind."""
    columns = {}
    for name, type_name, length, precision, scale in rows:
        try:
            kind = parse_type(type_name).kind
        except ValueError:
            kind = type_name
        size = precision if kind == "decimal" else (length or precision) if kind in TEXTS else None
        columns[name] = ColumnType(kind, size, scale if kind == "decimal" else None)
    return columns


def plan_layout(target: TargetTable, table: TableColumns, batches: Sequence[Manifest]) -> Layout:
    """`batches` are those with rows, oldest first. An empty `table` is one that does not exist."""
    seen: dict[str, list[tuple[Manifest, Column]]] = {}
    for batch in batches:
        _require_columns(target, batch)
        for column in batch.columns:
            seen.setdefault(column.name, []).append((batch, column))
    for name in target.implied_optional:
        seen.setdefault(name, [(batches[0], Column(name, "varchar"))])
    matches = match_names(list(seen), table)
    fields, widen = [], []
    for name, occurrences in seen.items():
        widest_batch, widest = max(occurrences, key=lambda pair: pair[1].width)
        if name not in matches:
            if table and target.schema_change == "freeze":
                raise _frozen(target, occurrences[0][0], f"has no column {name}", "Add it to the table or drop it")
            fields.append(Field(name, name, _new_type([column for _, column in occurrences])))
            continue
        stored, kind = matches[name], table[matches[name]]
        if kind.kind in TEXTS and widest.width > (kind.size or 0):
            if target.schema_change == "freeze" or kind.kind == "char":
                problem = f"has {stored} as {kind}, too short for a value of {widest.width:,} bytes"
                raise _frozen(target, widest_batch, problem, "Make it a wider varchar or fix the value")
            kind = ColumnType("varchar", _roomy(widest.width))
            widen.append(f"ALTER TABLE {target.table.sql} ALTER COLUMN {quote(stored)} TYPE {kind}")
        fields.append(Field(name, stored, kind))

    wanted = {field.stored: field.type for field in fields} | _bookkeeping(target, fields)
    if not table:
        return Layout(fields, [_create_table(target, wanted)], [], [])
    missing = [_definition(name, kind) for name, kind in wanted.items() if name not in table]
    return Layout(fields, [], [f"ALTER TABLE {target.table.sql} ADD COLUMN {column}" for column in missing], widen)


def _require_columns(target: TargetTable, batch: Manifest) -> None:
    names = [column.name for column in batch.columns]
    for name in (*target.required_columns, *target.insert_only):
        if name not in names:
            raise RefusedBatch(
                batch.number,
                f"{target.table} is loaded by column {name}, but batch {batch.id} has only {', '.join(names)}.",
            )


def _frozen(target: TargetTable, batch: Manifest, problem: str, remedy: str) -> RefusedBatch:
    other = ", or set schema_change to evolve" if target.schema_change == "freeze" else ""
    return RefusedBatch(batch.number, f"{target.table} {problem} in batch {batch.id}. {remedy}{other}.")


def _roomy(width: int) -> int:
    """Each widening is a statement of its own, so leave room to grow."""
    return min(MAX_TEXT_BYTES, max(256, 1 << width.bit_length()))


def is_blank(column: Column) -> bool:
    """A column with no values says nothing of its type."""
    return column.type == "varchar" and column.width == 0


def _new_type(columns: Sequence[Column]) -> ColumnType:
    width = max(column.width for column in columns)
    types = [parse_type(column.type) for column in columns if not is_blank(column)] or [ColumnType("varchar")]
    if len(set(types)) == 1:
        chosen = types[0]
    elif all(kind.kind in NUMBERS for kind in types):
        chosen = next((kind for kind in reversed(types) if kind.kind not in INTEGERS), ColumnType("bigint"))
    else:
        chosen = ColumnType("varchar")
    if chosen.kind == "varbyte" and chosen.size is None:
        return ColumnType("varbyte", max(width, 64_000))
    return ColumnType("varchar", _roomy(width)) if chosen == ColumnType("varchar") else chosen


def valid_from_type(target: TargetTable, fields: Sequence[Field]) -> ColumnType:
    return next((field.type for field in fields if field.name == target.version), ColumnType("timestamp"))


def _bookkeeping(target: TargetTable, fields: Sequence[Field]) -> dict[str, ColumnType]:
    columns = {name: parse_type(BOOKKEEPING[name]) for name in (SOURCE_FILE, DELIVERY)}
    if target.mode == "scd2":
        moment = valid_from_type(target, fields)
        columns |= {VALID_FROM: moment, VALID_TO: moment, IS_CURRENT: ColumnType("boolean")}
    return columns


def _definition(name: str, kind: ColumnType) -> str:
    # Left to choose, Redshift may pick BYTEDICT, and a column so encoded can never be widened.
    return f"{quote(name)} {kind}{' ENCODE ZSTD' if kind.kind == 'varchar' else ''}"


def _create_table(target: TargetTable, columns: TableColumns) -> str:
    # A table spread by one column of a composite key may be badly skewed, so Redshift chooses for those.
    spread = target.dist_key or (target.key[0] if len(target.key) == 1 else None)
    order = target.sort_key or target.key or [DELIVERY]
    by_style = spread is None or (spread in ("auto", "even", "all") and spread not in columns)
    for name in [*order] if by_style else [*order, spread]:
        if name not in columns:
            raise PermanentError(f"Cannot create {target.table}: the dist or sort key {name} is not among its columns.")
    distribution = f"DISTSTYLE {(spread or 'auto').upper()}" if by_style else f"DISTKEY ({quote(str(spread))})"
    # No PRIMARY KEY: Redshift does not enforce one, and it would bar widening the key.
    definitions = [_definition(name, kind) + " NOT NULL" * (name in target.key) for name, kind in columns.items()]
    return f"CREATE TABLE {target.table.sql} ({', '.join(definitions)}) {distribution} SORTKEY ({listed(order)})"
