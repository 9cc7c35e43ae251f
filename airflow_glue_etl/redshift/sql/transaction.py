"""The one transaction that loads pending batches and records them in the ledger."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from airflow_glue_etl.redshift.sql import history, ordering, remaking, rivals
from airflow_glue_etl.redshift.sql.append import append, not_there_yet, only_grown
from airflow_glue_etl.redshift.sql.files import loaded_files
from airflow_glue_etl.redshift.sql.keyed import KeyedLoad
from airflow_glue_etl.redshift.sql.ledger import Ledger
from airflow_glue_etl.redshift.sql.removal import REMOVED, Steps, at_most_half, remove
from airflow_glue_etl.redshift.sql.schema import Field, Layout, TableState, plan_layout
from airflow_glue_etl.redshift.sql.snapshot import QuarantinedKeys, not_spared, remove_missing
from airflow_glue_etl.redshift.sql.staging import Scratch, Staging
from airflow_glue_etl.redshift.sql.target import RefusedBatch, TargetTable
from airflow_glue_etl.runtime.store.records import SOURCE_FILE
from airflow_glue_etl.runtime.store.selection import ACCEPT_ADVICE, Selection


@dataclass(frozen=True)
class Circumstances:
    """What a load depends on besides its batches and the table's columns."""

    accept: bool = False
    changes: Collection[str] = ()
    """The settings that differ from those that made the stored rows."""
    reshaped: bool = False
    """Whether a row is identified otherwise than the stored ones were."""
    conflicting: bool = False
    """Whether that is so of the deleted keys too."""
    recovers: bool = False
    """Whether the batches have rows that were in quarantine when their files were last loaded."""
    given_up_columns: Collection[str] = ()
    """Those that earlier rules loaded. Rows that are written have NULL in the ones that the batches lack."""
    shared: bool = False
    """Whether another pipeline loads the table too."""
    unnoted_before: int = 0
    """The others' newest delivery, if they have loaded as though the table were theirs alone."""
    out_of_turn: bool = False
    """Whether another source, such as a later day's, may have had newer rows. Then this load may only add keys."""
    follows_days: bool = False
    """Whether the table has had earlier days, whose files this load cannot read again."""
    last_gone: int = 0
    """The newest delivery that has left the source, if a rewrite has to be held against the later ones."""
    quarantined: QuarantinedKeys = ()
    first_from: str | None = None
    """If this is a first load into a table that may have its rows already: the folder that they may have come from."""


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
    given: Circumstances,
) -> LoadPlan:
    load = _Load(target, ledger, table, selection, scratch, given)
    changes = {"append": load.append, "snapshot": load.snapshot}.get(target.mode, load.by_key)()
    forget = [f"DELETE FROM {ledger.table.sql}"] if table.dropped else []
    if load.forgets_deletions:
        forget.append(f"DROP TABLE IF EXISTS {target.tombstones.sql}")
    tally = " UNION ALL ".join(changes.tallies) or None
    changes.statements += [rivals.changes_no_row(tally)] if tally and given.out_of_turn else []
    record = ledger.record(table.last_load + 1, task, selection.states, tally)
    prepare = [*forget, *load.layout.create, *load.layout.origins]
    statements = [*ledger.lock(table.last_load), *prepare, *load.staging.statements, *changes.statements, record]
    return LoadPlan(load.layout, load.staging, statements)


class _Load:
    def __init__(
        self,
        target: TargetTable,
        ledger: Ledger,
        table: TableState,
        selection: Selection,
        scratch: Scratch,
        given: Circumstances,
    ) -> None:
        self.target, self.ledger, self.table, self.given, self.selection = target, ledger, table, given, selection
        self.loaded, self.files = selection.loaded, loaded_files(target, selection)
        self.filled = [batch for batch in self.loaded if batch.rows]
        self.layout = plan_layout(target, table, self.filled) if self.filled else Layout([], [], [], [], [])
        if self.filled and given.changes:
            lacking = set(given.given_up_columns) - {field.name for field in self.layout.fields if field.stored}
            emptied = [
                Field(f"_null_{n}", name, table.columns[name])
                for n, name in enumerate(table.columns)
                if name in lacking
            ]
            self.layout = replace(self.layout, fields=[*self.layout.fields, *emptied])
        self.fields, self.staging = [field for field in self.layout.fields if field.stored], Staging(scratch)
        self.has_rows_of_files = SOURCE_FILE in table.columns
        complete = [batch.number for batch in self.loaded if batch.complete and self.has_rows_of_files]
        self.remade_by = complete[0] if complete else None
        self.forgets_deletions = table.made_again or bool(self.layout.create) or (given.conflicting and bool(complete))

    def _stage(self, with_files: bool) -> str | None:
        left_out = bool(self.selection.left_out)
        if self.files and (with_files or left_out):
            self.staging.list_files(self.files)
        return self.staging.stage(self.target, self.filled, self.layout.fields, left_out) if self.filled else None

    def append(self) -> Steps:
        target = self.target
        if not self.files or not (self.filled or self.has_rows_of_files):
            return Steps()
        rows, guards = self._stage(with_files=True), []
        rewrites = [file.delivery for batch in self.loaded for file in batch.sources if file.first]
        if not target.on_rewrite and self.has_rows_of_files and (rewrites or self.remade_by):
            since = {column.name: column.since for batch in self.filled for column in batch.columns}
            recent = {name for name, first in since.items() if rewrites and first >= min(rewrites)}
            guards.append(only_grown(target, self.fields, recent, rows))
        if self.remade_by and self.given.changes and not self.given.accept:
            lost = f"(SELECT COALESCE(SUM(total), 0) FROM {REMOVED}) - {sum(batch.rows for batch in self.filled)}"
            guards.append(at_most_half("remade", target.table, lost, self.remade_by))
        if rows and self.given.first_from and not self.given.accept:
            guards.append(not_there_yet(target, self.fields, rows, self.given.first_from, self.filled[0].number))
        return append(target, self.fields, rows, *guards)

    def snapshot(self) -> Steps:
        target, given = self.target, self.given
        if not self.loaded:
            return Steps()
        [batch] = self.loaded
        if not (rows := self._stage(with_files=False)):
            if not given.accept:
                problem = f"The snapshot {batch.sources[0].url} has no rows, so loading it would empty {target.table}."
                raise RefusedBatch(batch.number, f"{problem} {ACCEPT_ADVICE}")
            return remove(target.table, self._not_spared(), batch.number) if self.table.columns else Steps()
        load = KeyedLoad(target, self.fields, rows)
        written = Steps(load.write(), load.tallies())
        if given.reshaped:
            guard = remaking.keeps_half(target, remaking.undelivered(load), batch.number)
            emptied = remove(target.table, self._not_spared(), batch.number, *[guard] * (not given.accept))
            return emptied + Steps([remaking.leftovers_fit(load), *self._judge(load)]) + written
        judged = Steps([*ordering.keep_later_columns(load, self.filled, self.table.columns), *self._judge(load)])
        return (
            judged + remove_missing(load, self._not_spared(), batch, None in given.quarantined, given.accept) + written
        )

    def _not_spared(self) -> str:
        return not_spared(self.target, self.table.columns, self.staging, self.given.quarantined)

    def by_key(self) -> Steps:
        target, given = self.target, self.given
        corrects = any(file.corrects for file in self.files)
        in_doubt = not target.on_rewrite and any(file.is_rewrite and not file.corrects for file in self.files)
        # After a change of key or mode the other pipelines are reset too, which settles equal versions.
        is_decided = given.accept or given.out_of_turn or (target.version and given.reshaped)
        contested = given.unnoted_before and target.mode == "upsert" and not is_decided
        rows = self._stage(with_files=bool(corrects or in_doubt or contested or self.remade_by))
        if not rows:
            return self._remake(None, corrects)
        load = KeyedLoad(target, self.fields, rows, given.shared)
        steps = Steps(load.create_tombstones(() if self.forgets_deletions else self.table.tombstones))
        if target.mode == "upsert":
            steps.statements += ordering.keep_later_columns(load, self.filled, self.table.columns, bool(self.remade_by))
        steps.statements += ordering.both_meanings_agree(load, given.last_gone) if in_doubt else []
        steps.statements += [ordering.put_corrections_in_place(rows)] if corrects else []
        in_turn = [rivals.inserts_no_known_key(load)] if given.out_of_turn else []
        if target.mode == "scd2":
            steps += self._remake(load, corrects)
            judge = [*history.adopt_rows(load), *self._judge(load), *history.drop_repeats(load), *in_turn]
            closed = history.close_versions(load, every_key=bool(self.remade_by))
            return steps + Steps([*judge, *load.write(), closed], load.tallies())
        steps += self._remake(load, corrects)
        if target.delete_when and (target.version or target.insert_only):
            version = load.version if given.shared and not given.accept else None
            guards = [rivals.uncovers_nothing(load, version, self.ledger, given.unnoted_before)] if version else []
            is_remade = bool(self.remade_by and (given.changes or corrects))
            steps += ordering.clear_deleted(load, is_remade, *guards)
        steps.statements += [*self._judge(load), *in_turn]
        steps.statements += [ordering.start_afresh(load)] if load.has_rebirths else []
        steps.statements += [rivals.uncontested(load, given.unnoted_before)] if contested else []
        return steps + Steps(load.write(), load.tallies())

    def _judge(self, load: KeyedLoad) -> list[str]:
        return load.judge() + ([] if self.given.accept else load.no_padded_twins())

    def _remake(self, load: KeyedLoad | None, corrects: bool) -> Steps:
        target, given = self.target, self.given
        if not self.remade_by or not self.files:
            return Steps()
        # In these, what a row is depends on the rows before it.
        cumulative = target.mode == "scd2" or bool(target.insert_only)
        wholly = given.reshaped or (cumulative and bool(given.changes or corrects or given.recovers))
        steps = remaking.remove_outdated(target, load, self.remade_by, wholly=wholly, accept=given.accept)
        if corrects and given.follows_days and not (given.accept or given.out_of_turn):
            steps.statements.insert(0, remaking.corrections_keep_keys(target, load))
        if self.table.tombstones and not self.forgets_deletions:
            steps.statements.append(remaking.forget_deletions(target))
        return steps + Steps([remaking.leftovers_fit(load)] if load and given.reshaped else [])
