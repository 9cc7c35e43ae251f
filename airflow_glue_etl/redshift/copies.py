"""Tell a deep copy of a table, which has all that its ledger says, from one that was put back from an older copy."""

from airflow_glue_etl.redshift.sql.ledger import Ledger, Totals
from airflow_glue_etl.redshift.sql.schema import TableState
from airflow_glue_etl.redshift.sql.target import IS_CURRENT, VALID_FROM, TargetTable
from airflow_glue_etl.redshift.sql.text import quote
from airflow_glue_etl.redshift.warehouse import Warehouse
from airflow_glue_etl.runtime.columns import match_names
from airflow_glue_etl.runtime.store.records import DELIVERY


def has_rows(warehouse: Warehouse, target: TargetTable, condition: str = "TRUE") -> bool:
    return bool(warehouse.run([f"SELECT 1 FROM {target.table.sql} WHERE {condition} LIMIT 1"])[0])


def is_whole(warehouse: Warehouse, target: TargetTable, table: TableState, ledger: Ledger, totals: Totals) -> bool:
    """False where nothing shows it, as after a load that only changed old files' rows."""
    last, [[count]] = warehouse.run([ledger.select_last_write(), f"SELECT COUNT({DELIVERY}) FROM {target.table.sql}"])
    if not last:
        return bool(count == totals.rows_left)
    newest, own_before, all_before, deleted_since = map(int, last[0])
    # The ledger has a snapshot's first part, and the parts of the one before follow theirs.
    later = max(newest, all_before) if target.mode == "snapshot" else all_before
    of_that_load = f"{DELIVERY} > {later}" + f" OR {DELIVERY} = {newest}" * (newest > own_before)
    # A load that lacks the newest delivery may only have read a file again, which an older copy has too.
    counts = deleted_since or newest <= all_before
    if (counts and count != totals.rows_left) or not has_rows(warehouse, target, of_that_load):
        return False
    keeps_deletions = target.mode == "scd2" and VALID_FROM in table.tombstones and IS_CURRENT in table.columns
    return not (keeps_deletions and has_rows(warehouse, target, _current_though_deleted(target, table)))


def _current_though_deleted(target: TargetTable, table: TableState) -> str:
    name, key = quote(target.table.name), match_names(target.key, table.columns).values()
    same_key = "".join(f"d.{quote(each)} = {name}.{quote(each)} AND " for each in key if each in table.tombstones)
    deleted = f"SELECT 1 FROM {target.tombstones.sql} AS d WHERE {same_key}d.{VALID_FROM} > {name}.{VALID_FROM}"
    return f"{IS_CURRENT} AND EXISTS ({deleted})"
