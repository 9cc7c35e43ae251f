"""A table's ledger: a row for each batch, written in the transaction that loads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from airflow_glue_etl.redshift.sql.text import TableName, check, listed, literal, quote
from airflow_glue_etl.runtime.store.receipt import COUNTS, OUTCOMES
from airflow_glue_etl.runtime.store.records import BATCH, Manifest

FORMAT_VERSION = 1
ENTRY = ("batch_id", "state", "task", "load_number", *COUNTS)
"""What `select_state` returns of each row."""

_COLUMNS = {
    "format_version": "integer",
    "load_number": "bigint",
    "loaded_at": "timestamp",
    "feed": "varchar(1100)",
    "task": "varchar(64)",
    "batch_id": "varchar(256)",
    "state": "varchar(16)",
    "delivery": "bigint",
} | dict.fromkeys(COUNTS, "bigint")


class Totals(NamedTuple):
    first_load: int = 0
    """A ledger that is begun afresh counts on."""
    last_load: int = 0
    rows_loaded: int = 0
    newest_delivery: int = 0
    """This feed's."""
    others_newest: int = 0
    rows_left: int = 0
    newest_format: int = 0


@dataclass(frozen=True)
class Ledger:
    table: TableName
    feed: str
    """The staging folder that the batches come from. Several feeds may load one table."""

    def select_schema(self) -> str:
        return f"SELECT nspname FROM pg_namespace WHERE nspname = {literal(self.table.schema)}"

    def create(self, with_schema: bool) -> list[str]:
        # IF NOT EXISTS on a schema still needs the right to create one, which a loading user seldom has.
        schema = [f"CREATE SCHEMA IF NOT EXISTS {quote(self.table.schema)}"] if with_schema else []
        columns = ", ".join(f"{quote(name)} {kind}" for name, kind in _COLUMNS.items())
        return [*schema, f"CREATE TABLE IF NOT EXISTS {self.table.sql} ({columns}) SORTKEY (load_number)"]

    def select_state(self, oldest_batch: str) -> str:
        """This feed's entries, or one of NULLs. Each result costs a request, so some figures lead every row.

        They are those of `Totals`.
        """
        ours = f"feed = {literal(self.feed)}"
        summary = (
            "SELECT COALESCE(MIN(load_number), 0) AS first_load, COALESCE(MAX(load_number), 0) AS last_load, "
            "COALESCE(SUM(inserted + updated + unchanged), 0) AS rows_loaded, "
            f"COALESCE(MAX(CASE WHEN {ours} AND state = 'loaded' THEN delivery END), 0) AS newest_delivery, "
            f"COALESCE(MAX(CASE WHEN NOT {ours} AND state = 'loaded' THEN delivery END), 0) AS others_newest, "
            "COALESCE(SUM(inserted - deleted), 0) AS rows_left, "
            f"COALESCE(MAX(format_version), 0) AS newest_format FROM {self.table.sql}"
        )
        entries = f"SELECT {listed(ENTRY)} FROM {self.table.sql} WHERE {ours} AND batch_id >= {literal(oldest_batch)}"
        return f"SELECT s.*, e.* FROM ({summary}) AS s LEFT JOIN ({entries}) AS e ON 1 = 1"

    def select_feeds(self) -> str:
        """The last to load, first. A source such as `dt={{ ds }}/` makes one for each day."""
        latest = "GROUP BY feed ORDER BY MAX(load_number) DESC LIMIT 20"
        return f"SELECT feed FROM {self.table.sql} WHERE feed IS NOT NULL {latest}"

    def select_last_write(self) -> str:
        """Of the last load that wrote more rows than have been deleted since: its newest delivery, the newest before
        it of its own feed and of any, and the rows deleted since."""
        before = "ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING"
        loads = (
            "SELECT load_number, feed, MAX(delivery) AS newest, SUM(inserted + updated) AS written, "
            f"SUM(deleted) AS removed FROM {self.table.sql} WHERE state = 'loaded' GROUP BY load_number, feed"
        )
        figures = (
            "SELECT load_number, newest, written, "
            f"COALESCE(MAX(newest) OVER (PARTITION BY feed ORDER BY load_number {before}), 0) AS own_before, "
            f"COALESCE(MAX(newest) OVER (ORDER BY load_number {before}), 0) AS all_before, "
            f"COALESCE(SUM(removed) OVER (ORDER BY load_number DESC {before}), 0) AS since FROM ({loads}) AS loads"
        )
        last = "WHERE written > since ORDER BY load_number DESC LIMIT 1"
        return f"SELECT newest, own_before, all_before, since FROM ({figures}) AS figures {last}"

    def lock(self, last_load: int, *others: TableName) -> list[str]:
        """These come first: any other statement would fix the transaction's snapshot before the lock is held."""
        unchanged = f"COALESCE(MAX(load_number), 0) = {last_load}"
        tables = ", ".join(table.sql for table in (self.table, *others))
        return [f"LOCK {tables}", check("ledger", unchanged, self.table.sql)]

    def record_retype(self) -> str:
        """A row of no feed or batch. It takes a load's number, so a load planned for the old types is planned again."""
        return (
            f"INSERT INTO {self.table.sql} (format_version, load_number, loaded_at, state) SELECT {FORMAT_VERSION}, "
            f"COALESCE(MAX(load_number), 0) + 1, GETDATE(), 'retyped' FROM {self.table.sql}"
        )

    def record(self, load_number: int, task: str, batches: Sequence[tuple[Manifest, str]], tally: str | None) -> str:
        """`tally` queries `_batch`, `outcome`, `total`, and `staged`: the part of that total that is in the batch."""
        given = "\nUNION ALL ".join(
            f"SELECT CAST({batch.number} AS bigint) AS {BATCH}, CAST({literal(batch.id)} AS varchar(256)) AS batch_id, "
            f"CAST({literal(state)} AS varchar(16)) AS state, "
            f"CAST({batch.group} AS bigint) AS delivery, "
            f"{0 if state == 'discarded' else batch.rows} AS sealed, {batch.rows_quarantined} AS quarantined, "
            f"{batch.rows_filtered} AS filtered, {batch.rows_read} AS rows_read"
            for batch, state in batches
        )
        sums = [f"SUM(CASE WHEN outcome = '{outcome}' THEN total ELSE 0 END) AS {outcome}" for outcome in OUTCOMES]
        counts = [f"COALESCE(c.{outcome}, 0)" if tally else "0" for outcome in OUTCOMES]
        join = (
            f" LEFT JOIN (SELECT {BATCH}, {', '.join(sums)}, SUM(staged) AS staged FROM ({tally}) AS tally "
            f"GROUP BY {BATCH}) AS c ON c.{BATCH} = b.{BATCH}"
        )
        return (
            f"INSERT INTO {self.table.sql} ({listed(_COLUMNS)})\n"
            f"SELECT {FORMAT_VERSION}, {load_number}, GETDATE(), {literal(self.feed)}, {literal(task)}, "
            f"b.batch_id, b.state, b.delivery, {', '.join(counts)}, "
            f"b.sealed{' - COALESCE(c.staged, 0)' if tally else ''}, b.quarantined, b.filtered, b.rows_read\n"
            f"FROM ({given}) AS b{join if tally else ''}"
        )


def select_loaded(ledger: TableName, after: float, batch: str | None) -> str:
    """The batch with this batch id or Glue run id, once it is loaded; or else those loaded since a time."""
    if batch:
        which = f"{literal(batch)} IN (batch_id, SUBSTRING(batch_id, STRPOS(batch_id, '-') + 1))"
    else:
        which = f"loaded_at >= CAST('{datetime.fromtimestamp(after, UTC):%Y-%m-%d %H:%M:%S}' AS timestamp)"
    return f"SELECT batch_id FROM {ledger.sql} WHERE state IN ('loaded', 'superseded') AND {which} ORDER BY 1"
