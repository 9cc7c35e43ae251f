"""Compare a table's ledger with the sealed batches, to learn what is left to load."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from airflow_glue_etl.redshift import replay
from airflow_glue_etl.redshift.copies import has_rows, is_whole
from airflow_glue_etl.redshift.sql.guesses import Guesses
from airflow_glue_etl.redshift.sql.ledger import ENTRY, FORMAT_VERSION, Ledger, Totals
from airflow_glue_etl.redshift.sql.schema import TableState, select_columns, select_table_id
from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.redshift.warehouse import Warehouse
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.notes import DiscardedBatches, RemovedBatches
from airflow_glue_etl.runtime.store.predecessor import has_journal, if_allowed
from airflow_glue_etl.runtime.store.receipt import LedgerEntry, Receipt
from airflow_glue_etl.runtime.store.records import DELIVERY, Manifest
from airflow_glue_etl.runtime.store.table_rules import RESET, TableRules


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
    loaders: Callable[[], Iterator[Receipt]] = lambda: iter(())
    """The receipts of the feeds in the ledger, the last to load first."""
    others_rules: TableRules | None = None
    """Those of the last load, if another feed made it and this one has made none."""
    outdated: Collection[str] = ()
    """The pending batches that a table which is made again goes without."""
    lost_journal: str = ""
    """For a journal's first load: this feed, or the last to load the table, if what it knew is gone."""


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
    table = replace(found.table, last_load=totals.last_load, tombstones=[row[0] for each in deleted for row in each])
    is_newcomer = totals.others_newest and not (totals.newest_delivery or receipt.rules)
    feeds = cache(lambda: warehouse.feeds(target.table) if table.last_load else [])

    def loaders() -> Iterator[Receipt]:
        for other in (Store(store.objects.client, feed) for feed in feeds()):
            with if_allowed(other):
                yield other.read(Receipt, warehouse.address.of(target.table))

    last_loader = next(loaders(), Receipt()) if is_newcomer else Receipt()
    known = receipt if receipt.table_id else last_loader

    def has_loaded_rows() -> bool:
        return DELIVERY in columns and has_rows(warehouse, target, f"{DELIVERY} IS NOT NULL")

    # A table of the same OID that lacks rows was edited by hand.
    if not totals.rows_loaded or DELIVERY not in columns:
        dropped = totals.rows_loaded > 0
    elif known.table_id not in (0, table_id) and known.first_load == totals.first_load:
        dropped = not is_whole(warehouse, target, table, ledger, totals)
    else:
        dropped = not (known.table_id or logged) and totals.rows_left > 0 and not has_loaded_rows()
    table = replace(table, dropped=dropped, made_again=dropped and not has_loaded_rows())
    entries = {} if dropped else logged
    pending = store.manifests(batch for batch in sealed if batch > removed and batch not in entries)
    if any(file.is_open for batch in pending for file in batch.sources):
        pending = list(map(JournalIndex.read(store).as_first_loaded, pending))
    has_gap, outdated = bool(removed) and removed not in entries, set[str]()
    if not entries:
        given_up = store.read(DiscardedBatches).batches
        kept = [batch for batch in pending if batch.id not in given_up]
        if has_gap and not replay.can_rebuild(store, target, kept):
            raise TableLost(
                f"{target.table} was dropped, restored to an earlier state, or is new to this pipeline, and the "
                f"batches that it lacks are no longer kept. Run with {RESET} to read the source again."
            )
        outdated = replay.outdated(target, kept, logged if table.made_again else (), has_gap)
    if dropped:  # Until a load has begun the ledger afresh, which a failed one has not.
        totals, table_id, last_loader = Totals(totals.first_load), receipt.table_id or -1, Receipt()
    lost = ""
    if totals.newest_delivery and not (entries or removed) and any(batch.complete for batch in pending):
        lost = store.root
    elif is_newcomer and not (dropped or last_loader.target):
        lost = next((feed for feed in feeds()[:1] if not has_journal(store, feed)), "")
    return Backlog(table, set_up, entries, totals, pending, table_id, loaders, last_loader.rules, outdated, lost)
