"""What `scd2` adds to a keyed load: dropping repeats, and closing each version at the next."""

from collections.abc import Sequence

from airflow_glue_etl.redshift.sql.keyed import DELIVERY_TIME, JUDGED, WINNERS, KeyedLoad
from airflow_glue_etl.redshift.sql.schema import Field
from airflow_glue_etl.redshift.sql.target import IS_CURRENT, VALID_FROM, VALID_TO
from airflow_glue_etl.redshift.sql.text import check, listed, quote, same

_TIMELINE = "_glue_etl_timeline"


def adopt_rows(load: KeyedLoad) -> list[str]:
    """Rows that were in the table before it kept history become each key's first version."""
    since = (
        quote(load.version.stored) if load.version else f"COALESCE({DELIVERY_TIME}, CAST('1970-01-01' AS timestamp))"
    )
    table, key = load.target.table.sql, listed(field.stored for field in load.key)
    doubled = f"SELECT 1 AS one FROM {table} WHERE {IS_CURRENT} IS NULL GROUP BY {key} HAVING COUNT(*) > 1"
    return [
        check("doubled", "COUNT(*) = 0", f"({doubled}) AS doubled"),
        f"UPDATE {table} SET {VALID_FROM} = {since}, {IS_CURRENT} = TRUE WHERE {IS_CURRENT} IS NULL",
        *[f"UPDATE {load.target.tombstones.sql} SET {VALID_FROM} = {since} WHERE {VALID_FROM} IS NULL"]
        * bool(load.target.delete_when),
    ]


def _known_versions(load: KeyedLoad, values: Sequence[Field], every_key: bool = False) -> str:
    """The stored versions and deletions of the keys in this load, under the table's names."""
    identity = listed((field.stored for field in load.identity), "h")
    touched = "TRUE" if every_key else f"EXISTS (SELECT 1 FROM {JUDGED} AS j WHERE {load.matching('j', 'h', load.key)})"
    stored = "".join(f", h.{quote(field.stored)}" for field in values)
    query = f"SELECT {identity}{stored}, FALSE AS _deleted FROM {load.target.table.sql} AS h WHERE {touched}"
    if load.target.delete_when:
        blanks = "".join(f", CAST(NULL AS {field.type})" for field in values)
        query += f" UNION ALL SELECT {identity}{blanks}, TRUE FROM {load.target.tombstones.sql} AS h WHERE {touched}"
    return query


def drop_repeats(load: KeyedLoad) -> list[str]:
    """Without a version column each delivery is a candidate version, and counts only if it differs from the last."""
    if load.version:
        return []
    key = listed(field.stored for field in load.key)
    candidates = (
        f"SELECT {listed(field.name for field in (*load.identity, *load.values))}, _deleted FROM {WINNERS} "
        "AND (_outcome = 'inserted' OR _deleted)"
    )
    conditions = [
        *(f"later.{quote(field.stored)} = earlier.{quote(field.stored)}" for field in load.key),
        "later._place = earlier._place + 1 AND NOT later._deleted AND NOT earlier._deleted",
        *(same(f"later.{quote(f.stored)}", f"earlier.{quote(f.stored)}", f.type.kind) for f in load.values),
    ]
    repeats = (
        f"SELECT {listed((field.stored for field in load.identity), 'later')} "
        f"FROM {_TIMELINE} AS later JOIN {_TIMELINE} AS earlier ON {' AND '.join(conditions)}"
    )
    return [
        f"CREATE TEMP TABLE {_TIMELINE} AS "
        f"SELECT versions.*, ROW_NUMBER() OVER (PARTITION BY {key} ORDER BY {VALID_FROM}) AS _place "
        f"FROM ({_known_versions(load, load.values)} UNION ALL {candidates}) AS versions",
        f"UPDATE {JUDGED} SET _outcome = 'unchanged', _rival = NULL FROM ({repeats}) AS repeats "
        f"WHERE {JUDGED}._outcome = 'inserted' AND {load.matching(JUDGED, 'repeats')}",
    ]


def close_versions(load: KeyedLoad, every_key: bool) -> str:
    table = quote(load.target.table.name)
    spans = (
        f"SELECT versions.*, LEAD({VALID_FROM}) OVER (PARTITION BY {listed(field.stored for field in load.key)} "
        f"ORDER BY {VALID_FROM}) AS _next FROM ({_known_versions(load, [], every_key)}) AS versions"
    )
    matching = " AND ".join(f"{table}.{quote(field.stored)} = _spans.{quote(field.stored)}" for field in load.identity)
    return (
        f"UPDATE {load.target.table.sql} SET {VALID_TO} = _spans._next, {IS_CURRENT} = (_spans._next IS NULL) "
        f"FROM ({spans}) AS _spans WHERE NOT _spans._deleted AND {matching} AND ({table}.{IS_CURRENT} IS NULL "
        f"OR NOT {same(f'{table}.{VALID_TO}', '_spans._next')})"
    )
