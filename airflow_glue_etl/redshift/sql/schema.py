"""Match batches' columns to a table's by name, and work out what the table lacks."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from airflow_glue_etl.redshift.sql.guesses import Guesses
from airflow_glue_etl.redshift.sql.target import IS_CURRENT, VALID_FROM, VALID_TO, RefusedBatch, TargetTable
from airflow_glue_etl.redshift.sql.text import TableName, listed, literal, quote
from airflow_glue_etl.redshift.sql.widening import BLANK, DECLARED, roomy, settle
from airflow_glue_etl.runtime.columns import TEXTS, ColumnType, match_names, parse_type
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.store.records import BOOKKEEPING, DELIVERY, SOURCE_FILE, Column, Manifest

TableColumns = Mapping[str, ColumnType]
_ADDED_AT_ONCE = 37  # the Data API's 40 statements, less the lock and the record of guesses


@dataclass(frozen=True)
class TableState:
    """The table as it was when the load was planned."""

    columns: TableColumns
    guesses: Mapping[str, str]
    """The origin of each column whose type nobody chose, and of text that a load made."""
    last_load: int = 0
    dropped: bool = False
    """The ledger speaks of rows in a table that has since been dropped, or put back from an older copy."""
    made_again: bool = False
    """It was dropped, and has none of its loaded rows, so its deleted keys no longer count either."""
    tombstones: Collection[str] = ()
    """The columns of its table of deleted keys."""

    def origin(self, column: str) -> str:
        return self.guesses.get(column, DECLARED)


@dataclass(frozen=True)
class Field:
    """A column that a load writes."""

    name: str
    stored: str
    """Its name in the table, which may be spelled otherwise there. Empty if only `delete_when` reads it."""
    type: ColumnType


@dataclass(frozen=True)
class Layout:
    fields: list[Field]
    create: list[str]
    """Run inside the load if there is room, so that a refused first load leaves no table behind."""
    add: list[list[str]]
    """Transactions to run before the load, since a new column keeps readers out until its transaction ends."""
    widen: list[str]
    """Run one by one: Redshift refuses these inside a transaction."""
    origins: list[str]
    """Run inside the load, for columns that keep their type but get their first value or a declaration."""


def select_columns(table: TableName) -> str:
    return (
        "SELECT column_name, data_type, character_maximum_length, numeric_precision, numeric_scale FROM svv_columns "
        f"WHERE table_schema = {literal(table.schema)} AND table_name = {literal(table.name)} ORDER BY ordinal_position"
    )


def select_table_id(table: TableName) -> str:
    return (
        "SELECT CAST(c.oid AS bigint) FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace "
        f"WHERE n.nspname = {literal(table.schema)} AND c.relname = {literal(table.name)}"
    )


def select_present(tables: Sequence[TableName]) -> str:
    """Which of these tables of one schema exist."""
    names = ", ".join(literal(table.name) for table in tables)
    where = f"table_schema = {literal(tables[0].schema)} AND table_name IN ({names})"
    return f"SELECT table_name FROM svv_tables WHERE {where}"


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


def occurrences(batches: Sequence[Manifest]) -> dict[str, list[tuple[Manifest, Column]]]:
    seen: dict[str, list[tuple[Manifest, Column]]] = {}
    for batch in batches:
        for column in batch.columns:
            seen.setdefault(column.name, []).append((batch, column))
    return seen


def plan_layout(target: TargetTable, state: TableState, batches: Sequence[Manifest]) -> Layout:
    """`batches` are those with rows, oldest first. A table with no columns is one that does not exist."""
    for batch in batches:
        _require_columns(target, batch)
    table, seen = state.columns, occurrences(batches)
    for name in target.implied_optional:
        seen.setdefault(name, [(batches[0], Column(name, "varchar"))])
    matches = match_names(list(seen), table)
    fields, widen, new, moved = [], [], {}, {}
    for name, found in seen.items():
        columns = [column for _, column in found]
        if not columns[-1].stored:
            fields.append(Field(name, "", settle(None, BLANK, columns)[0]))
            continue
        if name not in matches:
            if table and target.schema_change == "freeze":
                raise _frozen(target, found[0][0], f"has no column {name}", "Add it to the table or drop it")
            new[name] = settle(None, BLANK, columns)
            fields.append(Field(name, name, new[name][0]))
            continue
        stored, kind = matches[name], table[matches[name]]
        widest_batch, widest = max(found, key=lambda pair: pair[1].width)
        if kind.kind in TEXTS and widest.width > (kind.size or 0):
            if target.schema_change == "freeze" or kind.kind == "char":
                problem = f"has {stored} as {kind}, too short for a value of {widest.width:,} bytes"
                raise _frozen(target, widest_batch, problem, "Make it a wider varchar or fix the value")
            kind = ColumnType("varchar", roomy(widest.width))
            widen.append(f"ALTER TABLE {target.table.sql} ALTER COLUMN {quote(stored)} TYPE {kind}")
        if (origin := settle(kind, state.origin(stored), columns)[1]) != state.origin(stored):
            moved[stored] = kind, origin
        fields.append(Field(name, stored, kind))

    wanted = {field.stored: field.type for field in fields if field.stored} | _bookkeeping(target, fields)
    guesses = Guesses(target.table)
    if not table:
        return Layout(fields, [_create_table(target, wanted), *guesses.record(new, afresh=True)], [], [], [])
    # A table without `_delivery` is the user's, so adding that column forgets the guesses of any earlier table.
    missing, add = sorted((name for name in wanted if name not in table), key=lambda name: name not in BOOKKEEPING), []
    for start in range(0, len(missing), _ADDED_AT_ONCE):
        names = missing[start : start + _ADDED_AT_ONCE]
        record = guesses.record({name: new[name] for name in names if name in new}, afresh=DELIVERY in names)
        added = [f"ALTER TABLE {target.table.sql} ADD COLUMN {definition(name, wanted[name])}" for name in names]
        add.append([f"LOCK {target.ledger.sql}", *added, *record])
    return Layout(fields, [], add, widen, guesses.record(moved))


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


def valid_from_type(target: TargetTable, fields: Sequence[Field]) -> ColumnType:
    return next((field.type for field in fields if field.name == target.version), ColumnType("timestamp"))


def _bookkeeping(target: TargetTable, fields: Sequence[Field]) -> dict[str, ColumnType]:
    columns = {name: parse_type(BOOKKEEPING[name]) for name in (SOURCE_FILE, DELIVERY)}
    if target.mode == "scd2":
        moment = valid_from_type(target, fields)
        columns |= {VALID_FROM: moment, VALID_TO: moment, IS_CURRENT: ColumnType("boolean")}
    return columns


def definition(name: str, kind: ColumnType, default: str = "") -> str:
    # Left to choose, Redshift may pick BYTEDICT, and a column so encoded can never be widened.
    return f"{quote(name)} {kind}{default}{' ENCODE ZSTD' if kind.kind == 'varchar' else ''}"


def _create_table(target: TargetTable, columns: TableColumns) -> str:
    # A table spread by one column of a composite key may be badly skewed, so Redshift chooses for those.
    spread = target.dist_key or (target.key[0] if len(target.key) == 1 else None)
    order = target.sort_key or target.key or [DELIVERY]
    by_style = spread is None or (spread in ("auto", "even", "all") and spread not in columns)
    for name in [*order] if by_style else [*order, spread]:
        if name not in columns:
            raise PermanentError(f"Cannot create {target.table}: the dist or sort key {name} is not among its columns.")
    distribution = f"DISTSTYLE {(spread or 'auto').upper()}" if by_style else f"DISTKEY ({quote(str(spread))})"
    # A PRIMARY KEY would bar widening the key, and NOT NULL, which Redshift cannot drop, would bar changing it.
    definitions = [definition(name, kind) for name, kind in columns.items()]
    return f"CREATE TABLE {target.table.sql} ({', '.join(definitions)}) {distribution} SORTKEY ({listed(order)})"
