"""Loading by key: judge each staged row against the table, then write only the winners that change something."""

from collections.abc import Collection, Sequence

from airflow_glue_etl.redshift.sql.schema import Field, valid_from_type
from airflow_glue_etl.redshift.sql.target import VALID_FROM, TargetTable
from airflow_glue_etl.redshift.sql.text import check, listed, quote, same
from airflow_glue_etl.runtime.columns import MAX_TEXT_BYTES, TEXTS
from airflow_glue_etl.runtime.store.records import BATCH, DELIVERY, ROW, SOURCE_FILE

_COMPARED = "_glue_etl_compared"
JUDGED = "_glue_etl_judged"
WINNERS = f"{JUDGED} WHERE _rank = 1"

# DATEADD takes a 32-bit count, so whole seconds and microseconds go in separately.
DELIVERY_TIME = (
    f"DATEADD(microsecond, CAST({DELIVERY} % 1000000 AS integer), "
    f"CAST('1970-01-01' AS timestamp) + ({DELIVERY} / 1000000) * INTERVAL '1 second')"
)


def lower(ours: str, theirs: str) -> str:
    """Of two versions. NULL is the lowest."""
    return f"{ours} < {theirs} OR {ours} IS NULL AND {theirs} IS NOT NULL"


class KeyedLoad:
    """In `scd2` a row is identified by its key and `_valid_from`; the rest is as for `upsert`."""

    def __init__(self, target: TargetTable, fields: Sequence[Field], rows: str, shared: bool = False) -> None:
        """`shared` is whether another pipeline loads the table, and so needs to know when each row was last seen."""
        self.target, self.rows, fields = target, rows, [field for field in fields if field.stored]
        self.notes_repeats = shared and target.mode == "upsert"
        by_name = {field.name: field for field in fields}
        self.key = [by_name[name] for name in target.key]
        self.version = by_name[target.version] if target.version else None
        moment = [Field(VALID_FROM, VALID_FROM, valid_from_type(target, fields))] if target.mode == "scd2" else []
        self.fields = [*fields, *moment]
        self.identity = [*self.key, *moment]
        self.values = [field for field in fields if field.name not in (*target.key, *target.insert_only)]
        ordering = [self.version] if self.version and self.version not in self.identity else []
        self.remembered = [*self.identity, *ordering]
        self.text_key = [field for field in self.key if field.type.kind == "varchar"]
        self.has_rebirths = bool(target.delete_when and target.version and target.insert_only)
        """Whether a key may be deleted and come back with other first values. See `ordering.start_afresh`."""

    def matching(self, staged: str, other: str, fields: Sequence[Field] | None = None) -> str:
        """A join condition between a relation with staged names and one with the table's."""
        pairs = (f"{other}.{quote(field.stored)} = {staged}.{quote(field.name)}" for field in fields or self.identity)
        return " AND ".join(pairs)

    @property
    def staged(self) -> str:
        """The staged rows with `_deleted`, and all that identifies them."""
        target = self.target
        extra = f"COALESCE(({target.delete_when}), FALSE) AS _deleted" if target.delete_when else "FALSE AS _deleted"
        if target.mode == "scd2":
            extra += f", {quote(target.version) if target.version else DELIVERY_TIME} AS {VALID_FROM}"
        return f"(SELECT *, {extra} FROM {self.rows})"

    def create_tombstones(self, existing: Collection[str]) -> list[str]:
        if not self.target.delete_when:
            return []
        table, widest = self.target.tombstones.sql, f"varchar({MAX_TEXT_BYTES})"
        columns = {f.stored: f"{quote(f.stored)} {widest if f.type.kind in TEXTS else f.type}" for f in self.remembered}
        if existing:
            return [f"ALTER TABLE {table} ADD COLUMN {each}" for name, each in columns.items() if name not in existing]
        return [f"CREATE TABLE IF NOT EXISTS {table} ({', '.join(columns.values())}, {DELIVERY} bigint)"]

    def judge(self) -> list[str]:
        """Give the staged rows that may matter an `_outcome`, and a `_rank` among those of the same identity."""
        keyless = " OR ".join(f"{quote(field.name)} IS NULL" for field in self.identity)
        unrivalled = ["1", "CAST(NULL AS bigint)", *map(quote, self.target.insert_only)]
        with_stored = f"{JUDGED} AS j LEFT JOIN {self.target.table.sql} AS t ON {self.matching('j', 't')}"
        return [
            self._compare(),
            f"CREATE TEMP TABLE {JUDGED} AS SELECT *, {', '.join(self._windows())} FROM {_COMPARED} WHERE _repeated\n"
            f"UNION ALL SELECT *, {', '.join(unrivalled)} FROM {_COMPARED} WHERE NOT _repeated",
            check("keyless", "COUNT(*) = 0", f"{JUDGED} WHERE {keyless}"),
            check("doubled", f"COUNT(*) = (SELECT COUNT(*) FROM {JUDGED})", with_stored),
            *([] if self.target.ordered else [self._no_ties()]),
        ]

    def no_padded_twins(self) -> list[str]:
        """A check on the judged rows. Redshift takes keys that differ only in trailing spaces for one."""
        sizes = (f"OCTET_LENGTH({quote(field.name)})" for field in self.text_key)
        unlike = " OR ".join(["BOOL_OR(_twin)", *(f"MIN({size}) < MAX({size})" for size in sizes)])
        twins = f"SELECT 1 AS one FROM {JUDGED} GROUP BY {listed(field.name for field in self.key)} HAVING {unlike}"
        return [check("padded", "COUNT(*) = 0", f"({twins}) AS twins")] if self.text_key else []

    def tallies(self) -> list[str]:
        unchanged = "CAST('unchanged' AS varchar(9))"
        return [
            f"SELECT {BATCH}, _outcome AS outcome, COUNT(*) AS total, COUNT(*) AS staged FROM {WINNERS} GROUP BY 1, 2",
            f"SELECT {BATCH}, {unchanged}, COUNT(*), COUNT(*) FROM {self.rows} GROUP BY 1",
            f"SELECT {BATCH}, {unchanged}, -COUNT(*), -COUNT(*) FROM {JUDGED} GROUP BY 1",
        ]

    def _compare(self) -> str:
        """Most of a redelivery is rows that are unchanged and have no rival. Leaving them out spares sorting them."""
        target, staged = self.target, self.staged
        identity = [quote(field.name) for field in self.identity]
        repeated = f"SELECT {', '.join(identity)} FROM {staged} AS s GROUP BY {', '.join(identity)} HAVING COUNT(*) > 1"
        joins = [
            f"LEFT JOIN ({repeated}) AS r ON {' AND '.join(f'r.{name} = s.{name}' for name in identity)}",
            f"LEFT JOIN {target.table.sql} AS t ON {self.matching('s', 't')}",
            *([f"LEFT JOIN {self._last_deletions()} AS d ON {self.matching('s', 'd')}"] if target.delete_when else []),
        ]
        unlike = (f"OCTET_LENGTH(s.{quote(f.name)}) <> OCTET_LENGTH(t.{quote(f.stored)})" for f in self.text_key)
        matters = "TRUE" if self.notes_repeats else "_outcome <> 'unchanged' OR _repeated OR _deleted OR _twin"
        return (
            f"CREATE TEMP TABLE {_COMPARED} AS SELECT * FROM (\n"
            f"SELECT s.*, r.{identity[0]} IS NOT NULL AS _repeated, {self._outcome()} AS _outcome, "
            f"{' OR '.join(unlike) or 'FALSE'} AS _twin{', FALSE AS _reborn' * self.has_rebirths}\n"
            f"FROM {staged} AS s {' '.join(joins)}\n"
            f") AS compared WHERE {matters}"
        )

    def _last_deletions(self) -> str:
        """A key may have a deletion with a version, and one without, which `ordering.clear_deleted` applies."""
        table, identity = self.target.tombstones.sql, listed(field.stored for field in self.identity)
        if self.version:
            return f"(SELECT * FROM {table} WHERE {quote(self.version.stored)} IS NOT NULL)"
        return f"(SELECT {identity}, MAX({DELIVERY}) AS {DELIVERY} FROM {table} GROUP BY {identity})"

    def _windows(self) -> list[str]:
        rivals = f"PARTITION BY {listed(field.name for field in self.identity)}"
        newest = f"{quote(self.version.name)} DESC NULLS LAST, " if self.version else ""
        return [
            f"ROW_NUMBER() OVER ({rivals} ORDER BY {newest}{DELIVERY} DESC, {BATCH} DESC, {ROW} DESC) AS _rank",
            f"MIN(CASE WHEN _outcome IN ('updated', 'deleted') THEN {DELIVERY} END) OVER ({rivals}) AS _rival",
            # What loading these rows one at a time would have inserted.
            *(
                f"FIRST_VALUE({quote(name)}) OVER ({rivals} ORDER BY _deleted, {DELIVERY}, {ROW} "
                f"ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS _first_{index}"
                for index, name in enumerate(self.target.insert_only)
            ),
        ]

    def _no_ties(self) -> str:
        key, rivals = listed([DELIVERY, *(field.name for field in self.identity)]), JUDGED
        if self.version:
            order = f"PARTITION BY {listed(f.name for f in self.identity)} ORDER BY {quote(self.version.name)} DESC"
            ranked = f"SELECT *, RANK() OVER ({order} NULLS LAST) AS _top FROM {JUDGED} WHERE _outcome <> 'stale'"
            rivals = f"({ranked}) AS ranked WHERE _top = 1"
        distinct = f"SELECT DISTINCT {BATCH}, {key}{''.join(f', {quote(f.name)}' for f in self.values)} FROM {rivals}"
        ties = f"SELECT {key} FROM ({distinct}) AS different GROUP BY {BATCH}, {key} HAVING COUNT(*) > 1"
        return check("tied", "COUNT(*) = 0", f"({ties}) AS ties")

    def _outcome(self) -> str:
        absent = f"t.{quote(self.key[0].stored)} IS NULL"
        unchanged = " AND ".join(same(f"s.{quote(f.name)}", f"t.{quote(f.stored)}", f.type.kind) for f in self.values)
        cases = [] if self.target.mode == "snapshot" else [f"WHEN {self.older_than('t')} THEN 'stale'"]
        if self.target.delete_when:
            cases += [
                f"WHEN {self.older_than('d')} THEN 'stale'",
                f"WHEN s._deleted THEN CASE WHEN {absent} THEN 'unchanged' ELSE 'deleted' END",
            ]
        cases += [f"WHEN {absent} THEN 'inserted'", f"WHEN {unchanged or 'TRUE'} THEN 'unchanged'"]
        return f"CASE {' '.join(cases)} ELSE 'updated' END"

    def older_than(self, other: str) -> str:
        """A file read again is not older than itself, so a changed transform applies."""
        delivered_earlier = f"s.{DELIVERY} < {other}.{DELIVERY}"
        if not self.version:
            return delivered_earlier
        ours, theirs = f"s.{quote(self.version.name)}", f"{other}.{quote(self.version.stored)}"
        return f"{lower(ours, theirs)} OR {same(ours, theirs)} AND {delivered_earlier}"

    def write(self) -> list[str]:
        return [*self._delete(), self._merge()]

    def _delete(self) -> list[str]:
        if not self.target.delete_when:
            return []
        table, tombstones = self.target.table, self.target.tombstones
        decided = "j._rank = 1 AND j._outcome <> 'stale'"
        versioned = f" AND {quote(tombstones.name)}.{quote(self.version.stored)} IS NOT NULL" if self.version else ""
        return [
            f"DELETE FROM {table.sql} USING {JUDGED} AS _j WHERE _j._rank = 1 "
            f"AND (_j._outcome = 'deleted'{' OR _j._reborn' * self.has_rebirths}) "
            f"AND {self.matching('_j', quote(table.name))}",
            f"DELETE FROM {tombstones.sql} USING {JUDGED} AS j WHERE {decided} "
            f"AND {self.matching('j', quote(tombstones.name))}{versioned}",
            f"INSERT INTO {tombstones.sql} ({listed(field.stored for field in self.remembered)}, {DELIVERY}) "
            f"SELECT {listed((field.name for field in self.remembered), 'j')}, j.{DELIVERY} FROM {JUDGED} AS j "
            f"WHERE {decided} AND j._deleted",
        ]

    def _merge(self) -> str:
        # An unchanged row that beat a different one from an earlier file is written for its `_delivery` alone.
        # Otherwise that file, read again once the later one is gone, would win.
        beat_another = "TRUE" if self.notes_repeats else f"_rival < {DELIVERY}"
        written = f"(_outcome IN ('inserted', 'updated') OR _outcome = 'unchanged' AND NOT _deleted AND {beat_another})"
        first = {name: f"_first_{index}" for index, name in enumerate(self.target.insert_only)}
        updates = [f"{quote(field.stored)}=_j.{quote(field.name)}" for field in self.values]
        updates += [f"{name} = _j.{name}" for name in (SOURCE_FILE, DELIVERY)]
        columns = [*(field.stored for field in self.fields), SOURCE_FILE, DELIVERY]
        inserts = [*(first.get(field.name, field.name) for field in self.fields), SOURCE_FILE, DELIVERY]
        # Redshift takes no alias on a MERGE's target, and exactly one clause of each kind.
        return (
            f"MERGE INTO {self.target.table.sql} USING (SELECT * FROM {WINNERS} AND {written}) AS _j\n"
            f"ON {self.matching('_j', quote(self.target.table.name))}\n"
            f"WHEN MATCHED THEN UPDATE SET {','.join(updates)}\n"
            f"WHEN NOT MATCHED THEN INSERT ({listed(columns)}) VALUES ({listed(inserts, '_j')})"
        )
