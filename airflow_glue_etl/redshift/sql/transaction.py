"""The one transaction that loads pending batches and records them in the ledger."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from airflow_glue_etl.redshift.sql import history
from airflow_glue_etl.redshift.sql.keyed import KeyedLoad
from airflow_glue_etl.redshift.sql.ledger import Ledger
from airflow_glue_etl.redshift.sql.schema import Field, Layout, TableState, plan_layout
from airflow_glue_etl.redshift.sql.staging import FILES, Scratch, Staging
from airflow_glue_etl.redshift.sql.target import RefusedBatch, TargetTable
from airflow_glue_etl.redshift.sql.text import check, listed, quote
from airflow_glue_etl.runtime.store.records import BATCH, DELIVERY, SOURCE_FILE, Manifest
from airflow_glue_etl.runtime.store.selection import ACCEPT_ADVICE, Selection

_REMOVED = "_glue_etl_removed"
_REMOVED_TALLY = f"SELECT {BATCH}, CAST('deleted' AS varchar(9)) AS outcome, total, 0 AS staged FROM {_REMOVED}"


@dataclass(frozen=True)
class LoadPlan:
    layout: Layout
    staging: Staging
    statements: list[str]
    retypes: list[list[str]] = field(default_factory=list)
    """Transactions that change columns' types. All else is planned for the table as they leave it."""

    @property
    def size(self) -> int:
        return sum(len(statement.encode()) for statement in self.statements)

    def with_table_created_first(self) -> LoadPlan:
        create = self.layout.create
        layout = replace(self.layout, create=[], add=[create] if create else self.layout.add)
        return replace(self, layout=layout, statements=[sql for sql in self.statements if sql not in create])


def plan_load(
    target: TargetTable,
    ledger: Ledger,
    table: TableState,
    selection: Selection,
    scratch: Scratch,
    task: str,
    accept: bool,
) -> LoadPlan:
    loaded = selection.loaded
    filled = [batch for batch in loaded if batch.rows]
    if target.mode == "snapshot" and loaded and not filled and not accept:
        problem = f"The snapshot {loaded[0].sources[0].url} has no rows, so loading it would empty {target.table}."
        raise RefusedBatch(loaded[0].number, f"{problem} {ACCEPT_ADVICE}")

    staging = Staging(scratch)
    layout = plan_layout(target, table, filled) if filled else Layout([], [], [], [], [])
    replaces_files = target.mode == "append" and (bool(filled) or SOURCE_FILE in table.columns)
    files = (
        {(batch.number, file.name) for batch in loaded for file in batch.sources}
        if replaces_files
        else selection.left_out
    )
    if files:
        staging.list_files(files, selection.left_out)
    rows = staging.stage(target, filled, layout.fields, bool(selection.left_out)) if filled else None

    changes: list[str] = []
    tallies: list[str] = []
    if replaces_files and files:
        changes, tallies = _append(target, layout.fields, rows)
    elif rows and target.mode != "append":
        changes, tallies = _keyed(target, layout.fields, rows, filled[-1], accept)
    elif target.mode == "snapshot" and loaded and table.columns:
        changes, tallies = _remove_missing(target, "TRUE", loaded[0], accept)

    forget = [f"DELETE FROM {ledger.table.sql}"] if table.dropped else []
    if table.dropped or layout.create:
        forget.append(f"DROP TABLE IF EXISTS {target.tombstones.sql}")
    record = ledger.record(table.last_load + 1, task, selection.states, " UNION ALL ".join(tallies) or None)
    prepare = [*forget, *layout.create, *layout.origins]
    statements = [*ledger.lock(table.last_load), *prepare, *staging.statements, *changes, record]
    return LoadPlan(layout, staging, statements)


def _keyed(
    target: TargetTable, fields: Sequence[Field], rows: str, newest: Manifest, accept: bool
) -> tuple[list[str], list[str]]:
    load = KeyedLoad(target, fields, rows)
    if target.mode == "scd2":
        judge = [history.adopt_rows(load), *load.judge(), *history.drop_repeats(load)]
        return [*load.create_tombstones(), *judge, *load.write(), history.close_versions(load)], load.tallies()
    remove: list[str] = []
    removed: list[str] = []
    if target.mode == "snapshot":
        missing = f"NOT EXISTS (SELECT 1 FROM {rows} AS _s WHERE {load.matching('_s', quote(target.table.name))})"
        remove, removed = _remove_missing(target, missing, newest, accept)
    return [*load.create_tombstones(), *load.judge(), *remove, *load.write()], [*load.tallies(), *removed]


def _remove_missing(target: TargetTable, missing: str, batch: Manifest, accept: bool) -> tuple[list[str], list[str]]:
    table = target.table.sql
    at_most_half = check("shrink", f"2 * (SELECT total FROM {_REMOVED}) <= COUNT(*)", table, batch.number)
    statements = [
        f"CREATE TEMP TABLE {_REMOVED} AS SELECT CAST({batch.number} AS bigint) AS {BATCH}, COUNT(*) AS total "
        f"FROM {table} WHERE {missing}",
        *([] if accept else [at_most_half]),
        f"DELETE FROM {table} WHERE {missing}",
    ]
    return statements, [_REMOVED_TALLY]


def _append(target: TargetTable, fields: Sequence[Field], rows: str | None) -> tuple[list[str], list[str]]:
    table = target.table.sql
    replaced = f'NOT _f.left_out AND {quote(target.table.name)}.{SOURCE_FILE} = _f."file"'
    statements = [
        f"CREATE TEMP TABLE {_REMOVED} AS SELECT _f.batch AS {BATCH}, COUNT(*) AS total "
        f"FROM {table} JOIN {FILES} AS _f ON {replaced} GROUP BY 1",
        f"DELETE FROM {table} USING {FILES} AS _f WHERE {replaced}",
    ]
    if not rows:
        return statements, [_REMOVED_TALLY]
    statements.append(
        f"INSERT INTO {table} ({listed(field.stored for field in fields)}, {SOURCE_FILE}, {DELIVERY})\n"
        f"SELECT {listed(field.name for field in fields)}, {SOURCE_FILE}, {DELIVERY} FROM {rows}"
    )
    inserted = f"SELECT {BATCH}, CAST('inserted' AS varchar(9)), COUNT(*), COUNT(*) FROM {rows} GROUP BY 1"
    return statements, [_REMOVED_TALLY, inserted]
