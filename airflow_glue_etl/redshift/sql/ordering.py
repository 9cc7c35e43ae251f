"""Steps in a keyed load, so that its rows come out as their deliveries would give them one at a time."""

from collections.abc import Collection, Sequence

from airflow_glue_etl.redshift.sql.files import FILES, of_file
from airflow_glue_etl.redshift.sql.keyed import JUDGED, KeyedLoad
from airflow_glue_etl.redshift.sql.removal import Steps, deleted_tally
from airflow_glue_etl.redshift.sql.schema import Field
from airflow_glue_etl.redshift.sql.target import IS_CURRENT
from airflow_glue_etl.redshift.sql.text import check, listed, quote, same
from airflow_glue_etl.runtime.store.records import BATCH, DELIVERY, ROW, SOURCE_FILE, Manifest

CLEARED, _CLEARED_ROWS, _RIVALS = "_glue_etl_cleared", "_glue_etl_cleared_rows", "_glue_etl_rivals"


def _own_file(rows: str) -> str:
    return f'_f.batch = {rows}.{BATCH} AND _f."file" = {rows}.{SOURCE_FILE} AND _f.delivery = {rows}.{DELIVERY}'


def put_corrections_in_place(rows: str) -> str:
    return f"UPDATE {rows} SET {DELIVERY} = _f.place FROM {FILES} AS _f WHERE _f.corrects AND {_own_file(rows)}"


def both_meanings_agree(load: KeyedLoad, last_gone: int) -> list[str]:
    """A check that each key has the same winner whether a rewritten file goes last or keeps its place.

    A file that is gone, up to the delivery `last_gone`, may have repeated any row that was stored before it.
    """
    target, rivalry = load.target, [*load.key, *filter(None, [load.version])]
    values = [field for field in load.values if field not in rivalry]
    firsts = [field for field in load.fields if field.name in target.insert_only and field not in rivalry]
    carried = [*values, *firsts]
    delivered = f"EXISTS (SELECT 1 FROM {load.rows} AS s WHERE {load.matching('s', 't', load.key)})"
    stored = listed((field.stored for field in rivalry), "t")
    staged_again = f"t.{DELIVERY} >= CASE WHEN _f.place < _f.delivery THEN 0 ELSE _f.earliest END"
    sides = [
        f"SELECT {listed((field.name for field in (*rivalry, *carried)), 's')}, s._deleted, s.{DELIVERY}, "
        f"CASE WHEN _f.corrects THEN _f.place ELSE _f.delivery END AS _last, _f.place AS _place, s.{BATCH}, s.{ROW} "
        f"FROM {load.staged} AS s JOIN {FILES} AS _f ON {_own_file('s')}",
        f"SELECT {stored}{''.join(f', t.{quote(field.stored)}' for field in carried)}, FALSE, "
        f"{DELIVERY}, {DELIVERY}, {DELIVERY}, 0, 0 FROM {target.table.sql} AS t "
        f"WHERE {delivered} AND NOT {of_file('t', staged_again)}",
    ]
    if target.delete_when:
        blanks = "".join(f", CAST(NULL AS {field.type})" for field in carried)
        sides.append(
            f"SELECT {stored}{blanks}, TRUE, {DELIVERY}, {DELIVERY}, {DELIVERY}, 0, 0 FROM {target.tombstones.sql} "
            f"AS t WHERE {delivered} AND NOT EXISTS (SELECT 1 FROM {FILES} AS _f WHERE t.{DELIVERY} = _f.place)"
        )
    names = listed(field.name for field in rivalry)
    ranks = ", ".join(
        f"ROW_NUMBER() OVER (PARTITION BY {names} ORDER BY {order} DESC, {DELIVERY} DESC, {BATCH} DESC, {ROW} DESC) "
        f"AS _by{order}"
        for order in ("_last", "_place")
    )

    def alike(fields: Sequence[Field]) -> list[str]:
        return [same(f"a.{quote(field.name)}", f"b.{quote(field.name)}", field.type.kind) for field in fields]

    equal = f"a._deleted = b._deleted AND (a._deleted OR {' AND '.join(alike(values)) or 'TRUE'})"
    keys = [f"a.{quote(field.name)} = b.{quote(field.name)}" for field in load.key]
    pairs = " AND ".join([*keys, *alike(rivalry[len(keys) :]), "a._by_last = 1 AND b._by_place = 1"])
    both = f"{_RIVALS} AS a JOIN {_RIVALS} AS b ON"
    differing = [f"SELECT 1 AS one FROM {both} {pairs} WHERE NOT ({equal})"]
    if last_gone:
        as_stored = [same(f"a.{quote(f.name)}", f"t.{quote(f.stored)}", f.type.kind) for f in (*rivalry, *values)]
        standing = [f"COALESCE(t.{IS_CURRENT}, TRUE)"] * (target.mode == "scd2" and not load.version)
        rival = " AND ".join([load.matching("a", "t", load.key), *as_stored[len(keys) : len(rivalry)], *standing])
        differing.append(
            f"SELECT 1 FROM {_RIVALS} AS a JOIN {target.table.sql} AS t ON {rival} WHERE a._by_last = 1 "
            f"AND a._place < {last_gone} AND a._last > {last_gone} AND t.{DELIVERY} < {last_gone} "
            f"AND (a._deleted OR NOT ({' AND '.join(as_stored[len(rivalry) :]) or 'TRUE'}))"
        )

    # Whatever their versions, the order of two rows matters if one clears the key or may be its first.
    swapped = f"{both} {' AND '.join(keys)} AND a._place < b._place AND a._last > b._last"
    if target.mode == "scd2" and not load.version:  # The losers are kept too.
        differing.append(f"SELECT 1 FROM {swapped} WHERE NOT ({equal})")
    if target.mode == "upsert" and target.delete_when and load.version:
        clears = [f"({row}._deleted AND {row}.{quote(load.version.name)} IS NULL)" for row in "ab"]
        differing.append(f"SELECT 1 FROM {swapped} WHERE {clears[0]} <> {clears[1]}")
    if firsts:
        kept = " AND ".join(same(f"a.{quote(f.name)}", f"t.{quote(f.stored)}", f.type.kind) for f in firsts)
        differing.append(
            f"SELECT 1 FROM {swapped} LEFT JOIN {target.table.sql} AS t ON {load.matching('a', 't')} "
            f"WHERE a._deleted <> b._deleted OR NOT (a._deleted OR {' AND '.join(alike(firsts))} OR {kept})"
        )
    return [
        f"CREATE TEMP TABLE {_RIVALS} AS SELECT *, {ranks} FROM ({' UNION ALL '.join(sides)}) AS rivals",
        check("rewritten", "COUNT(*) = 0", f"({' UNION ALL '.join(differing)}) AS differing"),
    ]


def keep_later_columns(
    load: KeyedLoad, batches: Sequence[Manifest], table: Collection[str], remakes: bool = False
) -> list[str]:
    """A row from before a column's first delivery leaves the stored value, unless it `remakes` what a later one set."""
    rows, kept = load.rows, []
    oldest = min((file.delivery for batch in batches for file in batch.sources), default=0)
    columns = [{column.name: column for column in batch.columns} for batch in batches]
    for field in (field for field in load.values if field.stored in table):
        lacking = [str(batch.number) for batch, own in zip(batches, columns, strict=True) if field.name not in own]
        since = max((own[field.name].since for own in columns if field.name in own), default=0)
        lacks = [f"{rows}.{DELIVERY} < {since}"] * (since > oldest)
        lacks += [f"{rows}.{BATCH} IN ({','.join(lacking)})"] * bool(lacking)
        if lacks and len(lacking) < len(batches) and field.name not in load.target.implied_optional:
            name, keeps = quote(field.name), f"({' OR '.join(lacks)})"
            keeps += f" AND COALESCE(t.{DELIVERY}, 0) < {since}" if remakes and since else ""
            kept.append(f"{name} = CASE WHEN {keeps} THEN t.{quote(field.stored)} ELSE {rows}.{name} END")
    update = f"UPDATE {rows} SET {', '.join(kept)} FROM {load.target.table.sql} AS t WHERE {load.matching(rows, 't')}"
    return [update] if kept else []


def clear_deleted(load: KeyedLoad, is_remade: bool, *guards: str) -> Steps:
    """A deletion with no version does away with all that was delivered for its key before it, of whatever version.

    `is_remade` is whether its own file may have stored a row, under other rules or before a correction.
    """
    target, rows, key = load.target, load.rows, listed(field.name for field in load.key)
    table, tombstones = quote(target.table.name), quote(target.tombstones.name)
    staged, stored = ("TRUE", "TRUE")
    if load.version:
        staged, stored = (f"{quote(name)} IS NULL" for name in (load.version.name, load.version.stored))
    stored_key = listed((field.stored for field in load.key), "d")
    deletions = (
        f"SELECT {key}, {DELIVERY}, {ROW}, {BATCH} FROM {load.staged} AS s WHERE _deleted AND {staged} UNION ALL "
        f"SELECT {stored_key}, d.{DELIVERY}, -1, 0 FROM {target.tombstones.sql} AS d "
        f"WHERE {stored} AND EXISTS (SELECT 1 FROM {rows} AS s WHERE {load.matching('s', 'd')})"
    )
    last = f"ROW_NUMBER() OVER (PARTITION BY {key} ORDER BY {DELIVERY} DESC, {ROW} DESC) AS _rank"
    same_key = " AND ".join(f"{rows}.{quote(field.name)} = c.{quote(field.name)}" for field in load.key)
    before = f"{rows}.{DELIVERY} < c.{DELIVERY} OR {rows}.{DELIVERY} = c.{DELIVERY} AND {rows}.{ROW} <= c.{ROW}"
    earlier = f"COALESCE({table}.{DELIVERY}, 0) {'<=' if is_remade else '<'} c.{DELIVERY}"
    dead = f"c.{BATCH} > 0 AND {load.matching('c', table)} AND {earlier}"
    replaced = f"{tombstones}.{DELIVERY} <= c.{DELIVERY}"
    statements = [
        f"CREATE TEMP TABLE {CLEARED} AS SELECT * FROM (SELECT *, {last} FROM ({deletions}) d) d WHERE _rank = 1",
        *guards,
        f"DELETE FROM {rows} USING {CLEARED} AS c WHERE {same_key} AND ({before})",
        f"CREATE TEMP TABLE {_CLEARED_ROWS} AS SELECT c.{BATCH}, COUNT(*) AS total "
        f"FROM {target.table.sql} JOIN {CLEARED} AS c ON {dead} GROUP BY 1",
        f"DELETE FROM {target.table.sql} USING {CLEARED} AS c WHERE {dead}",
        f"DELETE FROM {target.tombstones.sql} USING {CLEARED} AS c "
        f"WHERE c.{BATCH} > 0 AND {load.matching('c', tombstones)} AND ({replaced})",
        f"INSERT INTO {target.tombstones.sql} ({listed(field.stored for field in load.key)}, {DELIVERY}) "
        f"SELECT {key}, {DELIVERY} FROM {CLEARED} WHERE {BATCH} > 0",
    ]
    return Steps(statements, [deleted_tally(_CLEARED_ROWS, "total")])


def start_afresh(load: KeyedLoad) -> str:
    """A key takes its `insert_only` values from the first row that would be written after its last deletion."""
    target, key, version = load.target, listed(field.name for field in load.key), quote(str(load.target.version))
    so_far = f"OVER (PARTITION BY {key} ORDER BY {DELIVERY}, {ROW} ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)"
    fresh = f"SELECT *, MAX({version}) {so_far} AS _top FROM {JUDGED} WHERE _repeated AND _outcome <> 'stale'"
    written = (
        f"SELECT *, SUM(CASE WHEN _deleted THEN 1 ELSE 0 END) {so_far} AS _deaths, "
        f"MAX(CASE WHEN _deleted THEN {DELIVERY} ELSE 0 END) {so_far} AS _died "
        f"FROM ({fresh}) AS fresh WHERE {same(version, '_top')}"
    )
    ranked = (
        f"SELECT *, ROW_NUMBER() OVER (PARTITION BY {key} ORDER BY _deaths DESC, {DELIVERY}, {ROW}) AS _birth "
        f"FROM ({written}) AS written WHERE NOT _deleted"
    )
    births = (
        f"SELECT s.*, s._died > COALESCE(t.{DELIVERY}, 0) AS _outlived FROM ({ranked}) AS s "
        f"LEFT JOIN {target.table.sql} AS t ON {load.matching('s', 't')} WHERE s._birth = 1"
    )
    first = "".join(f"_first_{index} = b.{quote(name)}, " for index, name in enumerate(target.insert_only))
    changed = f"b._outlived AND NOT {JUDGED}._deleted AND {JUDGED}._outcome = 'unchanged'"
    same_key = " AND ".join(f"{JUDGED}.{quote(field.name)} = b.{quote(field.name)}" for field in load.key)
    return (
        f"UPDATE {JUDGED} SET {first}_reborn = b._outlived, "
        f"_outcome = CASE WHEN {changed} THEN 'updated' ELSE {JUDGED}._outcome END "
        f"FROM ({births}) AS b WHERE {same_key}"
    )
