"""Find out which of the changes of type that some batches call for can be made. Reads only."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from airflow_glue_etl.redshift.load_errors import violated
from airflow_glue_etl.redshift.sql import obstacles as catalog
from airflow_glue_etl.redshift.sql.ledger import Ledger
from airflow_glue_etl.redshift.sql.retype import Retype, TypeChange, wanted_changes
from airflow_glue_etl.redshift.sql.schema import TableState
from airflow_glue_etl.redshift.sql.target import TargetTable, TypeMismatch
from airflow_glue_etl.redshift.sql.text import TableName
from airflow_glue_etl.redshift.sql.widening import DECLARED
from airflow_glue_etl.redshift.warehouse import MAX_STATEMENTS, StatementFailed, Warehouse
from airflow_glue_etl.runtime.columns import match_names
from airflow_glue_etl.runtime.store.records import Manifest

_AS_TEXT = "Declare the column as varchar, and read the files again."
_AFRESH = (
    "Either remove the declaration to keep the text, or drop the table, which gives up the rows of files that are "
    'gone. Then run with {"bookmark": "reset"}.'
)


@dataclass(frozen=True)
class Retyping:
    table: TableState
    """As the transactions leave it."""
    transactions: list[list[str]] = field(default_factory=list)
    advice: str = ""
    """Why the other changes are not made, and what to do if a batch needs them."""
    refusal: TypeMismatch | None = None


def plan_retyping(
    warehouse: Warehouse,
    target: TargetTable,
    ledger: Ledger,
    table: TableState,
    batches: Sequence[Manifest],
    failure: str,
) -> Retyping:
    """`failure` is Redshift's reason, if it has refused these changes already."""
    changes = wanted_changes(target, table, batches)
    if not changes:
        return Retyping(table)
    if target.schema_change == "freeze":
        evolve = f"Set schema_change to evolve to change {', '.join(map(str, changes))}."
        return Retyping(table, advice=evolve, refusal=_refusal(target, [c for c in changes if c.respells]))

    obstacles = _read_obstacles(warehouse, target, table)
    retype = obstacles.retype
    barred = {c: why for c in changes if (why := " and ".join(obstacles.of(c)) or failure)}
    unfit = _unfit(warehouse, retype, [c for c in changes if c not in barred or _is_needed(c)])
    barred = {change: why for change, why in barred.items() if change not in unfit}
    advice = [f"A stored value would not survive changing {c}. {_AFRESH if c.respells else _AS_TEXT}" for c in unfit]
    advice += [f"A load cannot change {change}, because of {why}." for change, why in barred.items()]
    if barred:
        lock = ledger.lock(table.last_load, *retype.by_table(list(barred)))[0]
        advice.append(obstacles.advice(list(barred), lock, ledger.record_retype()))
    if refusal := _refusal(target, [change for change in (*unfit, *barred) if _is_needed(change)]):
        return Retyping(table, advice=" ".join(advice), refusal=refusal)

    made = [change for change in changes if change not in barred and change not in unfit]
    transactions = list(_transactions(retype, ledger, table.last_load, made))
    columns = {**table.columns, **{change.column: change.new for change in made}}
    guesses = {**table.guesses, **{change.column: change.origin for change in made}}
    after = replace(table, columns=columns, guesses=guesses, last_load=table.last_load + len(transactions))
    return Retyping(after, transactions, " ".join(advice))


def _is_needed(change: TypeChange) -> bool:
    return change.origin != DECLARED or change.respells


def _refusal(target: TargetTable, unmade: Sequence[TypeChange]) -> TypeMismatch | None:
    if not unmade:
        return None
    why = "so that no value is spelled two ways" if unmade[0].respells else "for its new values"
    return TypeMismatch(unmade[0].batch, f"{target.table} has to change {unmade[0]} {why}.")


def _transactions(retype: Retype, ledger: Ledger, last_load: int, changes: Sequence[TypeChange]) -> Iterator[list[str]]:
    """As many columns in each as the Data API has room for. A column changes in one transaction, with its followers."""
    while changes:
        for count in range(min(len(changes), MAX_STATEMENTS // 3), 0, -1):
            lock = ledger.lock(last_load, *retype.by_table(changes[:count]))
            statements = [*lock, *retype.statements(changes[:count]), ledger.record_retype()]
            if len(statements) <= MAX_STATEMENTS:
                break
        yield statements
        changes, last_load = changes[count:], last_load + 1


def _read_obstacles(warehouse: Warehouse, target: TargetTable, table: TableState) -> catalog.Obstacles:
    queries = (catalog.select_stored, catalog.select_views, catalog.select_constraints)
    own, views, constraints, deleted = warehouse.run(
        [*(query(target.table) for query in queries), catalog.select_stored(target.tombstones)]
    )
    stored = catalog.read_stored(target.table, own)
    stored += catalog.read_stored(target.tombstones, [] if table.made_again else deleted)
    direct = [(column, catalog.View(TableName(schema, name), text)) for column, schema, name, text in views]
    built = {view: list(_built_on(warehouse, view)) for view in {view for _, view in direct}}
    own_keys = list(match_names(target.key, table.guesses).values())
    used = [(column, each) for column, view in direct for each in built[view]]
    return catalog.Obstacles(Retype(target, stored), used, constraints, own_keys)


def _built_on(warehouse: Warehouse, view: catalog.View) -> Iterator[catalog.View]:
    """The view, and then those that would have to be dropped with it."""
    yield view
    [rows] = warehouse.run([catalog.select_views(view.name)])
    for schema, name, text in sorted({tuple(row[1:]) for row in rows}):
        yield from _built_on(warehouse, catalog.View(TableName(schema, name), text))


def _unfit(warehouse: Warehouse, retype: Retype, changes: Sequence[TypeChange]) -> list[TypeChange]:
    """Those that some stored value would not survive. A cast that fails does not name its column, hence the halving."""
    try:
        if checks := retype.checks(changes):
            warehouse.run(checks)
    except StatementFailed as failed:
        if violated(failed)[0] != "stored":
            raise
        half = len(changes) // 2
        if not half:
            return list(changes)
        return _unfit(warehouse, retype, changes[:half]) + _unfit(warehouse, retype, changes[half:])
    return []
