"""Checks on a keyed load, where the table's other sources may have had newer rows that left no trace."""

from airflow_glue_etl.redshift.sql.files import of_file
from airflow_glue_etl.redshift.sql.keyed import WINNERS, KeyedLoad
from airflow_glue_etl.redshift.sql.ledger import Ledger
from airflow_glue_etl.redshift.sql.ordering import CLEARED
from airflow_glue_etl.redshift.sql.schema import Field
from airflow_glue_etl.redshift.sql.text import check, listed, literal, quote, same
from airflow_glue_etl.runtime.store.records import BATCH, DELIVERY


def uncontested(load: KeyedLoad, before: int) -> str:
    """Another pipeline may have repeated a stored row after our file came, up to the delivery `before`."""
    changed = f"SELECT * FROM {WINNERS} AND _outcome IN ('updated', 'deleted')"
    pairs = f"({changed}) AS j JOIN {load.target.table.sql} AS t ON {load.matching('j', 't')}"
    rivalled = f"{pairs} WHERE j.{DELIVERY} < {before} AND NOT {of_file('t', 'TRUE')}"
    if not load.version:
        return check("contested", "COUNT(*) = 0", rivalled)
    tie = same(f"j.{quote(load.version.name)}", f"t.{quote(load.version.stored)}")
    return check("uncovered", "COUNT(*) = 0", f"{rivalled} AND {tie}")


def changes_no_row(tally: str) -> str:
    return check("turn", "COUNT(*) = 0", f"({tally}) AS tally WHERE outcome IN ('updated', 'deleted') AND total > 0")


def inserts_no_known_key(load: KeyedLoad) -> str:
    """It would be a new version in `scd2`, or bring a deleted key back."""
    target, same_key = load.target, load.matching("j", "t", load.key)
    added = f"(SELECT * FROM {WINNERS} AND (_outcome = 'inserted' OR _deleted AND _outcome <> 'stale')) AS j"
    known = [f"SELECT 1 AS one FROM {added} JOIN {target.table.sql} AS t ON {same_key}"]
    if target.delete_when:
        known.append(f"SELECT 1 FROM {added} JOIN {target.tombstones.sql} AS t ON {same_key} WHERE NOT j._deleted")
    return check("turn", "COUNT(*) = 0", f"({' UNION ALL '.join(known)}) AS known")


def uncovers_nothing(load: KeyedLoad, version: Field, ledger: Ledger, unnoted_before: int) -> str:
    """No deletion without a version clears what another pipeline's later row may have lost to, or repeated."""
    target, key = load.target, listed(field.stored for field in load.key)
    losers = f"{ledger.table.sql} WHERE feed <> {literal(ledger.feed)} AND stale + superseded > 0"
    winners = (
        f"SELECT {key}, {DELIVERY} FROM {target.table.sql} UNION ALL "
        f"SELECT {key}, {DELIVERY} FROM {target.tombstones.sql} WHERE {quote(version.stored)} IS NOT NULL"
    )
    cleared = f"{CLEARED} AS c JOIN ({winners}) AS t ON {load.matching('c', 't')}"
    outlived = f"c.{DELIVERY} < {unnoted_before} OR c.{DELIVERY} < (SELECT MAX(delivery) FROM {losers})"
    late = f"c.{BATCH} > 0 AND t.{DELIVERY} < c.{DELIVERY} AND ({outlived})"
    return check("uncovered", "COUNT(*) = 0", f"{cleared} WHERE {late}")
