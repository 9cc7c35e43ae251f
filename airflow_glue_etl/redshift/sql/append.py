"""Appending: each file's rows go in, in place of those that it gave before."""

from collections.abc import Sequence

from airflow_glue_etl.redshift.sql.files import FILES, is_replaced, of_file, same_version
from airflow_glue_etl.redshift.sql.removal import REMOVED, Steps, deleted_tally
from airflow_glue_etl.redshift.sql.schema import Field
from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.redshift.sql.text import check, listed, quote
from airflow_glue_etl.runtime.store.records import BATCH, DELIVERY, SOURCE_FILE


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


def only_grown(target: TargetTable, compared: Sequence[Field], rows: str | None) -> str:
    """A check that each rewritten file still has all the rows of its earlier version, as often as that had them."""
    earlier = f"{target.table.sql} AS t WHERE {of_file('t', is_replaced('t') + ' AND NOT ' + same_version('t'))}"
    if not rows:
        return check("rewritten", "COUNT(*) = 0", earlier)

    def values(named: Sequence[tuple[str, Field]]) -> str:
        shown = (f"JSON_SERIALIZE({quote(name)})" if f.type.kind == "super" else quote(name) for name, f in named)
        return ",".join([SOURCE_FILE, *shown])

    both = (
        f"SELECT {values([(field.stored, field) for field in compared])}, 1 FROM {earlier} UNION ALL "
        f"SELECT {values([(field.name, field) for field in compared])}, -1 FROM {rows} "
        f"WHERE {SOURCE_FILE} IN (SELECT {SOURCE_FILE} FROM {earlier})"
    )
    places = ",".join(f"c{place}" for place in range(len(compared) + 1))
    lacking = f"SELECT 1 AS one FROM ({both}) AS b ({places}, n) GROUP BY {places} HAVING SUM(n) > 0"
    return check("rewritten", "COUNT(*) = 0", f"({lacking}) AS lacking")
