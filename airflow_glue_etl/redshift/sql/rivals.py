"""Checks on a keyed load, where the table's other sources may have had newer rows that left no trace."""

from airflow_glue_etl.redshift.sql.files import of_file
from airflow_glue_etl.redshift.sql.keyed import WINNERS, KeyedLoad
from airflow_glue_etl.redshift.sql.ledger import Ledger
from airflow_glue_etl.redshift.sql.ordering import CLEARED
from airflow_glue_etl.redshift.sql.text import check, literal
from airflow_glue_etl.runtime.store.records import BATCH, DELIVERY


def _over_others(load: KeyedLoad, outcomes: str) -> str:
    changed = f"SELECT * FROM {WINNERS} AND _outcome {outcomes}"
    pairs = f"({changed}) AS j JOIN {load.target.table.sql} AS t ON {load.matching('j', 't', load.key)}"
    return f"{pairs} WHERE NOT {of_file('t', 'TRUE')}"


def uncontested(load: KeyedLoad, before: int) -> str:
    """Another pipeline may have repeated a stored row after our file came, up to the delivery `before`."""
    changed = _over_others(load, "IN ('updated', 'deleted')")
    return check("contested", "COUNT(*) = 0", f"{changed} AND j.{DELIVERY} < {before}")


def changes_no_other_source(load: KeyedLoad) -> str:
    """No row differs from one that another source has stored, or is of a key that has been deleted."""
    changed = _over_others(load, "<> 'unchanged'")
    differing = [f"SELECT 1 AS one FROM {changed}"]
    if load.target.delete_when:
        alive = f"(SELECT * FROM {WINNERS} AND NOT _deleted AND _outcome <> 'unchanged') AS j"
        differing.append(
            f"SELECT 1 FROM {alive} JOIN {load.target.tombstones.sql} d ON {load.matching('j', 'd', load.key)}"
        )
    return check("turn", "COUNT(*) = 0", f"({' UNION ALL '.join(differing)}) AS differing")


def uncovers_nothing(load: KeyedLoad, ledger: Ledger) -> str:
    """No deletion without a version clears a row that may have beaten one which another pipeline delivered later."""
    losers = f"{ledger.table.sql} WHERE feed <> {literal(ledger.feed)} AND stale + superseded > 0"
    cleared = f"{CLEARED} AS c JOIN {load.target.table.sql} AS t ON {load.matching('c', 't')}"
    late = f"c.{BATCH} > 0 AND t.{DELIVERY} < c.{DELIVERY} AND c.{DELIVERY} < (SELECT MAX(delivery) FROM {losers})"
    return check("uncovered", "COUNT(*) = 0", f"{cleared} WHERE {late}")
