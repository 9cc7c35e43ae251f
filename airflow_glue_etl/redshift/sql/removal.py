"""Deleting rows that no delivery has any more, with their count and the guard on deleting over half."""

from dataclasses import dataclass, field

from airflow_glue_etl.redshift.sql.text import TableName, check
from airflow_glue_etl.runtime.store.records import BATCH

REMOVED = "_glue_etl_removed"


@dataclass
class Steps:
    """Statements that change a table, and queries of what they did, for `Ledger.record`."""

    statements: list[str] = field(default_factory=list)
    tallies: list[str] = field(default_factory=list)

    def __add__(self, other: "Steps") -> "Steps":
        return Steps(self.statements + other.statements, self.tallies + other.tallies)


def deleted_tally(counts: str, staged: str = "0") -> str:
    return f"SELECT {BATCH}, CAST('deleted' AS varchar(9)) AS outcome, total, {staged} AS staged FROM {counts}"


def at_most_half(name: str, table: TableName, lost: str, batch: int) -> str:
    """`lost` is a count of rows."""
    return check(name, f"2 * ({lost}) <= COUNT(*)", table.sql, batch)


def remove(table: TableName, condition: str, batch: int, *guards: str) -> Steps:
    count = f"SELECT CAST({batch} AS bigint) AS {BATCH}, COUNT(*) AS total FROM {table.sql} WHERE {condition}"
    statements = [f"CREATE TEMP TABLE {REMOVED} AS {count}", *guards, f"DELETE FROM {table.sql} WHERE {condition}"]
    return Steps(statements, [deleted_tally(REMOVED)])
