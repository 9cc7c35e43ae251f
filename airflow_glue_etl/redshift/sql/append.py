"""Appending: each file's rows go in, in place of those that it gave before."""

from collections.abc import Collection, Sequence

from airflow_glue_etl.redshift.sql.files import FILES, is_replaced, of_file, same_version
from airflow_glue_etl.redshift.sql.removal import REMOVED, Steps, deleted_tally
from airflow_glue_etl.redshift.sql.schema import Field
from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.redshift.sql.text import check, listed, literal, quote
from airflow_glue_etl.runtime.columns import TEXTS
from airflow_glue_etl.runtime.store.records import BATCH, DELIVERY, SOURCE_FILE

_MOST_COMPARED = 20


def append(target: TargetTable, fields: Sequence[Field], rows: str | None, *guards: str) -> Steps:
    table, name = target.table.sql, quote(target.table.name)
    replaced = f'NOT _f.left_out AND {name}.{SOURCE_FILE} = _f."file" AND {is_replaced(name)}'
    steps = Steps(
        [
            f"CREATE TEMP TABLE {REMOVED} AS SELECT _f.batch AS {BATCH}, COUNT(*) AS total "
            f"FROM {table} JOIN {FILES} AS _f ON {replaced} GROUP BY 1",
            *guards,
            f"DELETE FROM {table} USING {FILES} AS _f WHERE {replaced}",
        ],
        [deleted_tally(REMOVED)],
    )
    if not rows:
        return steps
    insert = (
        f"INSERT INTO {table} ({listed(field.stored for field in fields)}, {SOURCE_FILE}, {DELIVERY})\n"
        f"SELECT {listed(field.name for field in fields)}, {SOURCE_FILE}, {DELIVERY} FROM {rows}"
    )
    inserted = f"SELECT {BATCH}, CAST('inserted' AS varchar(9)), COUNT(*), COUNT(*) FROM {rows} GROUP BY 1"
    return steps + Steps([insert], [inserted])


def only_grown(target: TargetTable, fields: Sequence[Field], recent: Collection[str], rows: str | None) -> str:
    """A check that each rewritten file still has all the rows of its earlier version, as often as that had them.

    `recent` are the columns that an earlier version may have lacked. They count only where it has a value.
    """
    in_doubt = f"NOT _f.corrects AND {is_replaced('t')} AND NOT {same_version('t')}"
    earlier = f"{target.table.sql} AS t WHERE {of_file('t', in_doubt)}"
    if not rows:
        return check("rewritten", "COUNT(*) = 0", earlier)
    stored = staged = filled = places = ""
    for place, field in enumerate(fields):
        old, new = (
            f"JSON_SERIALIZE({quote(n)})" if field.type.kind == "super" else quote(n)
            for n in (field.stored, field.name)
        )
        if field.name in recent:
            filled, new = f"{filled}COUNT({old}) _c{place},", f"CASE WHEN _c{place}>0 THEN {new} END"
        stored, staged, places = f"{stored}{old} c{place},", f"{staged}{new},", f"{places}c{place},"
    files = f"SELECT {filled}{SOURCE_FILE} AS _file FROM {earlier} GROUP BY {SOURCE_FILE}"
    both = (
        f"SELECT {stored}{SOURCE_FILE}, 1 AS n FROM {earlier} UNION ALL "
        f"SELECT {staged}{SOURCE_FILE}, -1 FROM {rows} JOIN ({files}) AS f ON _file = {SOURCE_FILE}"
    )
    lacking = f"SELECT 1 AS one FROM ({both}) AS b GROUP BY {places}{SOURCE_FILE} HAVING SUM(n) > 0"
    return check("rewritten", "COUNT(*) = 0", f"({lacking}) AS lacking")


def _loosely(field: Field, value: str) -> str:
    """Another tool may have kept the spaces around a text, and loaded an empty one as it is."""
    return f"NULLIF(TRIM({value}), '')" if field.type.kind in TEXTS else value


def not_there_yet(target: TargetTable, fields: Sequence[Field], rows: str, source: str, batch: int) -> str:
    """A check that no file has most of its rows in the table already, under no file's name or one that has left."""
    table, compared = target.table.sql, [field for field in fields if field.type.kind != "super"][:_MOST_COMPARED]
    # A column that this load or a refused one added has no values yet.
    staged = "".join(
        f"CASE WHEN f.c{n} > 0 THEN {_loosely(f, 's.' + quote(f.name))} END," for n, f in enumerate(compared)
    )
    stored = "".join(f"{_loosely(field, quote(field.stored))} c{n}," for n, field in enumerate(compared))
    filled = "".join(f"COUNT({quote(field.stored)}) AS c{n}," for n, field in enumerate(compared))
    of_source = f"COALESCE(LEFT(t.{SOURCE_FILE}, {len(source)}) = {literal(source)}, TRUE)"
    both = (
        f"SELECT {stored}{SOURCE_FILE}, 1 AS stored FROM {table} AS t "
        f"WHERE {of_source} AND NOT {of_file('t', 'TRUE')} UNION ALL "
        f"SELECT {staged}s.{SOURCE_FILE}, 0 FROM {rows} AS s CROSS JOIN (SELECT {filled}COUNT(*) FROM {table}) AS f "
        f"WHERE NOT EXISTS (SELECT 1 FROM {table} AS t WHERE t.{SOURCE_FILE} = s.{SOURCE_FILE})"
    )
    alike = ",".join(f"c{place}" for place in range(len(compared)))
    seen = (
        f"SELECT {SOURCE_FILE}, stored, MAX(stored) OVER ({alike and 'PARTITION BY ' + alike}) AS seen FROM ({both}) b"
    )
    files = (
        f"SELECT 1 AS one FROM ({seen}) AS s WHERE stored = 0 GROUP BY {SOURCE_FILE} HAVING 2 * SUM(seen) > COUNT(*)"
    )
    return check("there", "COUNT(*) = 0", f"({files}) AS files", batch)
