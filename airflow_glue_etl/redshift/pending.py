"""Compare a table's ledger with the sealed batches, to learn what is left to load."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from airflow_glue_etl.redshift.sql.guesses import Guesses
from airflow_glue_etl.redshift.sql.ledger import ENTRY, FORMAT_VERSION, Ledger, Totals
from airflow_glue_etl.redshift.sql.schema import TableState, select_columns, select_table_id
from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.redshift.warehouse import Warehouse
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import DiscardedBatches, RemovedBatches
from airflow_glue_etl.runtime.store.receipt import LedgerEntry, Receipt
from airflow_glue_etl.runtime.store.records import DELIVERY, Manifest


class TableLost(PermanentError):
    """The table lacks rows that no kept batch can give back."""


@dataclass(frozen=True)
class Backlog:
    table: TableState
    set_up: list[str] = field(default_factory=list)
    """Statements that create the ledger and the record of guesses, if they are missing."""
    entries: dict[str, LedgerEntry] = field(default_factory=dict)
    totals: Totals = field(default_factory=Totals)
    pending: list[Manifest] = field(default_factory=list)
    table_id: int = 0
    """The OID of the table that the ledger speaks of."""


def read_backlog(
    warehouse: Warehouse, store: Store, target: TargetTable, sealed: Sequence[str], receipt: Receipt
) -> Backlog:
    """Reads only."""
    ledger, removed = Ledger(target.ledger, store.root), store.read(RemovedBatches).through
    oldest = min(filter(None, [removed, *sealed[:1]]), default="")
    found = warehouse.describe(
        target.table,
        ledger.select_state(oldest),
        select_table_id(target.table),
        *[select_columns(target.tombstones)] * bool(target.delete_when),
    )
    columns, guesses, set_up = found.table.columns, Guesses(target.table), []
    if ledger.table in found.missing:
        set_up += ledger.create(with_schema=not columns and not warehouse.run([ledger.select_schema()])[0])
    if guesses.table in found.missing:
        presumed = {name: (columns[name], origin) for name, origin in found.table.guesses.items()}
        set_up += [guesses.create(), *guesses.record(presumed, afresh=bool(presumed))]
    state, ids, *deleted = found.answers or [[], []]
    figures, table_id = len(Totals._fields), ids[0][0] if ids else 0
    rows = [row[figures:] for row in state if row[figures]]
    totals = Totals(*map(int, state[0][:figures] if state else ()))
    if totals.newest_format > FORMAT_VERSION:
        raise PermanentError(f"{ledger.table} was written by a later airflow-glue-etl. Upgrade to load {target.table}.")

    logged = {row[0]: dict(zip(ENTRY[1:], row[1:], strict=True)) for row in rows}

    def has_last_rows() -> bool:
        if totals.others_newest and target.mode != "append":  # Another feed may have replaced or deleted them.
            return has_rows(warehouse, target, f"{DELIVERY} IS NOT NULL")
        first, last = _last_written(store, logged, sealed)
        upper = f" AND {DELIVERY} <= {last}" if last and totals.others_newest else ""
        return has_rows(warehouse, target, f"{DELIVERY} >= {first}{upper}")

    # A table of another OID that has our last rows is a deep copy. One of the same OID with none was emptied by hand.
    is_another = receipt.table_id not in (0, table_id) and receipt.first_load == totals.first_load
    is_another |= not (receipt.target or logged) and totals.rows_left > 0  # A new feed must not hide a change of OID.
    dropped = totals.rows_loaded > 0 and (DELIVERY not in columns or (is_another and not has_last_rows()))
    tombstones = [row[0] for answer in deleted for row in answer]
    table = replace(found.table, last_load=totals.last_load, dropped=dropped, tombstones=tombstones)
    entries = {} if dropped else logged
    kept = [batch for batch in sealed if batch > removed]
    if removed and removed not in entries and not _can_rebuild(store, target, kept):
        raise TableLost(
            f"{target.table} was dropped, restored to an earlier state, or is new to this pipeline, and the "
            f'batches that it lacks are no longer kept. Run with {{"bookmark": "reset"}} to read the source again.'
        )
    pending = store.manifests(batch for batch in kept if batch not in entries)
    if dropped:  # Until a load has begun the ledger afresh, which a failed one has not.
        return Backlog(table, set_up, entries, Totals(totals.first_load), pending, receipt.table_id or -1)
    return Backlog(table, set_up, entries, totals, pending, table_id)


def has_rows(warehouse: Warehouse, target: TargetTable, condition: str = "TRUE") -> bool:
    return bool(warehouse.run([f"SELECT 1 FROM {target.table.sql} WHERE {condition} LIMIT 1"])[0])


def _last_written(store: Store, entries: dict[str, LedgerEntry], sealed: Sequence[str]) -> tuple[int, int]:
    """The first and last delivery of the last batch that wrote more rows than have been deleted since."""
    deleted = 0
    for batch, entry in sorted(entries.items(), reverse=True):
        if entry["inserted"] + entry["updated"] > deleted:
            [manifest] = store.manifests([batch], "sealed" if batch in sealed else "history")
            places = [place for file in manifest.sources for place in (file.place, file.delivery)]
            return min(places, default=0), max(places, default=0)
        deleted += entry["deleted"]
    return 0, 0


def _can_rebuild(store: Store, target: TargetTable, kept: Sequence[str]) -> bool:
    given_up = store.read(DiscardedBatches).batches
    batches = store.manifests(batch for batch in kept if batch not in given_up)
    return any(batch.complete or (target.mode == "snapshot" and batch.sources) for batch in batches)
