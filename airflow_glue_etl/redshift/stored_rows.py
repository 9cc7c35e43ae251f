"""What is known of the rows that a table holds already, and whether new ones may join them."""

from dataclasses import replace

from airflow_glue_etl.redshift.copies import has_rows
from airflow_glue_etl.redshift.pending import Backlog
from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.redshift.warehouse import Warehouse
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.notes import DiscardedBatches
from airflow_glue_etl.runtime.store.receipt import Receipt
from airflow_glue_etl.runtime.store.records import SCRIPT_OUTPUT, SOURCE_FILE
from airflow_glue_etl.runtime.store.selection import newer_snapshots
from airflow_glue_etl.runtime.store.table_rules import ACCEPT, RESET, RESHAPING, TableRules, conflict_message


def current_receipt(store: Store, target: TargetTable, receipt: Receipt, found: Backlog, rules: TableRules) -> Receipt:
    """The receipt as the ledger now has it."""
    loaded = {batch for batch, entry in found.entries.items() if entry["state"] == "loaded"}
    if found.table.dropped or not (found.table.columns or found.entries):
        receipt = replace(receipt, rules=None, mixed=[])
    elif new := loaded - receipt.batches.keys():
        receipt = receipt.after(store.manifests(sorted(new.intersection(store.batch_ids()))), rules, target.insert_only)
    elif receipt.rules is None and found.entries:
        receipt = replace(receipt, rules=rules)
    return replace(receipt, batches=found.entries, table_id=found.table_id, first_load=found.totals.first_load)


def newest_snapshot(warehouse: Warehouse, store: Store, target: TargetTable, found: Backlog) -> int:
    """The delivery that the table holds. Older ones are not loaded over it."""
    if target.mode != "snapshot":
        return 0
    totals, groups = found.totals, [batch.group for batch in found.pending]
    if totals.others_newest > totals.newest_delivery:  # It may have come with a journal that was taken over.
        index = JournalIndex.read(store)
        if any(file.inherited and file.group == totals.others_newest for file in (index.gone | index.files).values()):
            totals = totals._replace(newest_delivery=totals.others_newest)
    goes_back = any(batch.complete for batch in found.pending) and max(groups, default=0) < totals.newest_delivery
    return 0 if goes_back and totals.rows_left > 0 and not has_rows(warehouse, target) else totals.newest_delivery


def require_same_rules(
    warehouse: Warehouse,
    store: Store,
    target: TargetTable,
    found: Backlog,
    receipt: Receipt,
    rules: TableRules,
    accept: bool,
) -> None:
    """Unless all rows are about to be made again."""
    table, stored, start_again = str(target.table), receipt.rules, f"drop the table and run with {RESET}"
    if not accept and (conflict := rules.conflict(found.others_rules)):
        raise PermanentError(
            f"Another source has loaded {table} by other rules: {conflict}. Change it back; or drop the table and its "
            f"ledger, {target.ledger}, and load each source again. To keep the stored rows as they are, "
            f"run with {ACCEPT}."
        )
    conflict, changes = rules.conflict(stored), receipt.changes(rules)
    if not stored or not changes:
        return
    if found.table.columns and stored.mode == rules.mode == "scd2" and stored.version != rules.version:
        raise PermanentError(
            f"The history in {table} is ordered by other rules: {conflict}. Change it back, or {start_again}."
        )
    given_up = store.read(DiscardedBatches).batches
    pending = [batch for batch in found.pending if batch.id not in given_up]
    remakes = [batch for batch in pending if batch.complete]
    keeps_first = rules.mode == "snapshot" and target.insert_only and found.table.columns
    # They come from older snapshots, which no load goes back to.
    if keeps_first and (conflict or (remakes and not accept)):
        change = conflict or f"{' and '.join(changes)} changed since"
        way_on = "Or change it back." if conflict else f"To keep the stored ones, run with {ACCEPT}."
        raise PermanentError(
            f"The insert_only values in {table} were kept by other rules: {change}. To make them again, "
            f"{start_again}. {way_on}"
        )
    spares = rules.mode == "snapshot" and any(batch.quarantined for batch in newer_snapshots(pending, 0)[-1:])
    if spares and not RESHAPING.issuperset(changes) and found.table.columns and not accept:
        raise PermanentError(
            f"The newest snapshot has rows in quarantine, whose keys would keep in {table} the rows that other "
            f"rules made. Deliver a snapshot with no bad rows; or {start_again}. To keep them, run with {ACCEPT}."
        )
    if conflict and not remakes:
        raise PermanentError(conflict_message(table, conflict))
    by_files = SOURCE_FILE in found.table.columns and not accept and not all(batch.names_no_file for batch in remakes)
    if by_files and rules.mode != "snapshot" and has_rows(warehouse, target, f"{SOURCE_FILE} ~ '{SCRIPT_OUTPUT}'"):
        raise PermanentError(
            f"{table} has rows from a script that name no source file, so these cannot take their place. To make "
            f"all rows again, {start_again}. To keep those too, run with {ACCEPT}."
        )
