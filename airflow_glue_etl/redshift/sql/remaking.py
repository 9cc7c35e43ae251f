"""Making a table's rows again from a reading of all files. The rows of files that are gone stay."""

from airflow_glue_etl.redshift.sql.files import FILES, is_replaced, of_file, same_version
from airflow_glue_etl.redshift.sql.keyed import KeyedLoad
from airflow_glue_etl.redshift.sql.removal import Steps, at_most_half, remove
from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.redshift.sql.text import check, listed, quote
from airflow_glue_etl.runtime.store.records import DELIVERY


def remove_outdated(target: TargetTable, load: KeyedLoad | None, batch: int, *, wholly: bool, accept: bool) -> Steps:
    """Delete the files' stored rows: `wholly`, or only those that the load would not replace or confirm.

    `load` is None if the files now give no rows. Rows that stay keep their values in columns that only the table has.
    """
    table, name = target.table, quote(target.table.name)
    theirs = of_file(name, f"_f.remakes AND {is_replaced(name)}")
    lost = of_file(name, f"_f.remakes AND NOT _f.corrects AND {same_version(name)}")
    if load:
        lost += f" AND {undelivered(load)}"
    if load and not wholly:
        stands = f"{load.matching('s', name)} AND NOT COALESCE({load.older_than(name)}, FALSE)"
        theirs += f" AND NOT EXISTS (SELECT 1 FROM {load.staged} AS s WHERE {stands})"
    return remove(table, theirs, batch, *[keeps_half(target, lost, batch)] * (not accept))


def corrections_keep_keys(target: TargetTable, load: KeyedLoad | None) -> str:
    name = quote(target.table.name)
    corrected = of_file(name, f"_f.corrects AND {is_replaced(name)}")
    taken = f"{corrected} AND {undelivered(load)}" if load else corrected
    return check("taken", "COUNT(*) = 0", f"{target.table.sql} WHERE {taken}")


def undelivered(load: KeyedLoad) -> str:
    """Whether the load has no row for a stored row's key."""
    name = quote(load.target.table.name)
    return f"NOT EXISTS (SELECT 1 FROM {load.rows} AS _s WHERE {load.matching('_s', name, load.key)})"


def keeps_half(target: TargetTable, lost: str, batch: int) -> str:
    return at_most_half("remade", target.table, f"SELECT COUNT(*) FROM {target.table.sql} WHERE {lost}", batch)


def forget_deletions(target: TargetTable) -> str:
    name = quote(target.tombstones.name)
    theirs = f"{name}.{DELIVERY} = CASE WHEN _f.corrects THEN _f.place ELSE _f.delivery END"
    return f"DELETE FROM {target.tombstones.sql} USING {FILES} AS _f WHERE _f.remakes AND {theirs}"


def leftovers_fit(load: KeyedLoad) -> str:
    """A check that the rows which other rules made, and whose files are gone, are one for each key."""
    names = [field.stored for field in load.identity]
    keyless = " OR ".join(f"{quote(field.stored)} IS NULL" for field in load.key)
    unfit = f"SELECT 1 AS one FROM {load.target.table.sql} GROUP BY {listed(names)} HAVING COUNT(*) > 1 OR {keyless}"
    return check("leftovers", "COUNT(*) = 0", f"({unfit}) AS unfit")
