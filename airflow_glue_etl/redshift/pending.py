"""Compare a table's ledger with the sealed batches, to learn what is left to load."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from airflow_glue_etl.redshift.sql.guesses import Guesses
from airflow_glue_etl.redshift.sql.ledger import ENTRY, FORMAT_VERSION, Ledger
from airflow_glue_etl.redshift.sql.schema import TableState
from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.redshift.warehouse import Warehouse
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import DiscardedBatches, RemovedBatches
from airflow_glue_etl.runtime.store.receipt import LedgerEntry
from airflow_glue_etl.runtime.store.records import DELIVERY, Manifest


class TableLost(PermanentError):
    """The table lacks rows that no kept batch can give back."""


@dataclass(frozen=True)
class Backlog:
    table: TableState
    set_up: list[str] = field(default_factory=list)
    """Statements that create the ledger and the record of guesses, if they are missing."""
    entries: dict[str, LedgerEntry] = field(default_factory=dict)
    newest_delivery: int = 0
    pending: list[Manifest] = field(default_factory=list)


def read_backlog(warehouse: Warehouse, store: Store, target: TargetTable, sealed: Sequence[str]) -> Backlog:
    """Reads only."""
    ledger, removed = Ledger(target.ledger, store.root), store.read(RemovedBatches).through
    oldest = min(filter(None, [removed, *sealed[:1]]), default="")
    found = warehouse.describe(target.table, ledger.select_state(oldest))
    columns, guesses, set_up = found.table.columns, Guesses(target.table), []
    if ledger.table in found.missing:
        set_up += ledger.create(with_schema=not columns and not warehouse.run([ledger.select_schema()])[0])
    if guesses.table in found.missing:
        presumed = {name: (columns[name], origin) for name, origin in found.table.guesses.items()}
        set_up += [guesses.create(), *guesses.record(presumed, afresh=bool(presumed))]
    state = found.answers[0] if found.answers else []
    rows = [row[4:] for row in state if row[4]]
    last_load, rows_loaded, newest_delivery, format_version = map(int, state[0][:4] if state else [0] * 4)
    if format_version > FORMAT_VERSION:
        raise PermanentError(f"{ledger.table} was written by a later airflow-glue-etl. Upgrade to load {target.table}.")

    table = replace(found.table, last_load=last_load, dropped=rows_loaded > 0 and DELIVERY not in columns)
    entries = {} if table.dropped else {row[0]: dict(zip(ENTRY[1:], row[1:], strict=True)) for row in rows}
    kept = [batch for batch in sealed if batch > removed]
    if removed and removed not in entries and not _can_rebuild(store, target, kept):
        raise TableLost(
            f"{target.table} was dropped, restored to an earlier state, or is new to this pipeline, and the "
            f'batches that it lacks are no longer kept. Run with {{"bookmark": "reset"}} to read the source again.'
        )
    pending = store.manifests(batch for batch in kept if batch not in entries)
    return Backlog(table, set_up, entries, 0 if table.dropped else newest_delivery, pending)


def _can_rebuild(store: Store, target: TargetTable, kept: Sequence[str]) -> bool:
    given_up = store.read(DiscardedBatches).batches
    batches = store.manifests(batch for batch in kept if batch not in given_up)
    return any(batch.complete or (target.mode == "snapshot" and batch.sources) for batch in batches)
