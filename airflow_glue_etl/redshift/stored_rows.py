"""What is known of the rows that a table holds already, and whether new ones may join them."""

from dataclasses import replace

from airflow_glue_etl.redshift.pending import Backlog, has_rows
from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.redshift.warehouse import Warehouse
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import DiscardedBatches
from airflow_glue_etl.runtime.store.receipt import Receipt
from airflow_glue_etl.runtime.store.table_rules import RESET, TableRules, conflict_message


def current_receipt(store: Store, receipt: Receipt, found: Backlog, rules: TableRules) -> Receipt:
    """The receipt as the ledger now has it."""
    loaded = {batch for batch, entry in found.entries.items() if entry["state"] == "loaded"}
    if found.table.dropped or not found.table.columns:
        receipt = replace(receipt, rules=None, mixed=[])
    elif new := loaded - receipt.batches.keys():
        receipt = receipt.after(store.manifests(sorted(new.intersection(store.batch_ids()))), rules)
    elif receipt.rules is None and found.entries:
        receipt = replace(receipt, rules=rules)
    return replace(receipt, batches=found.entries, table_id=found.table_id, first_load=found.totals.first_load)


def newest_snapshot(warehouse: Warehouse, target: TargetTable, found: Backlog) -> int:
    """The delivery that the table holds. Older ones are not loaded over it."""
    totals, groups = found.totals, {file.group for batch in found.pending for file in batch.sources}
    if not totals.newest_delivery and totals.others_newest in groups:  # It came with a journal that was taken over.
        return totals.others_newest
    goes_back = any(batch.complete for batch in found.pending) and max(groups, default=0) < totals.newest_delivery
    return 0 if goes_back and totals.rows_left > 0 and not has_rows(warehouse, target) else totals.newest_delivery


def require_same_rules(
    store: Store, target: TargetTable, found: Backlog, stored: TableRules | None, rules: TableRules
) -> None:
    """Unless all rows are about to be made again."""
    if not stored or not (conflict := rules.conflict(stored)):
        return
    table, start_again = str(target.table), f"Change it back, or drop the table and run with {RESET}."
    if stored.mode == rules.mode == "scd2" and stored.version != rules.version:
        raise PermanentError(f"The history in {table} is ordered by other rules: {conflict}. {start_again}")
    if rules.mode == "snapshot" and target.insert_only:  # They come from older snapshots, which no load goes back to.
        raise PermanentError(f"The insert_only values in {table} were kept by other rules: {conflict}. {start_again}")
    given_up = store.read(DiscardedBatches).batches
    if not any(batch.complete and batch.id not in given_up for batch in found.pending):
        raise PermanentError(conflict_message(table, conflict))
