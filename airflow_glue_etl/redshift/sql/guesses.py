"""The side table that says which of a table's columns have a type that nobody chose."""

from collections.abc import Iterable, Mapping, Sequence

from airflow_glue_etl.redshift.sql.text import TableName, literal
from airflow_glue_etl.redshift.sql.widening import DECLARED, GUESSED, MOMENTS
from airflow_glue_etl.runtime.columns import MAX_NAME_BYTES, MAX_PRECISION, TEXTS, ColumnType
from airflow_glue_etl.runtime.store.records import DELIVERY

_GUESSABLE = ("bigint", "double precision", "boolean", "varchar", *MOMENTS)


class Guesses:
    def __init__(self, of: TableName) -> None:
        self.table = of.beside("guessed")

    def create(self) -> str:
        """With no IF NOT EXISTS, so that of two loaders only one fills it."""
        return (
            f'CREATE TABLE {self.table.sql} ("name" varchar({MAX_NAME_BYTES}), "type" varchar(32), origin varchar(8))'
        )

    def select(self) -> str:
        return f'SELECT "name", "type", origin FROM {self.table.sql}'

    def record(self, columns: Mapping[str, tuple[ColumnType, str]], afresh: bool = False) -> list[str]:
        """Give these columns a type and an origin; if `afresh`, forget all others.

        Declared text has a row too, which tells it from a column that the user made.
        """
        statements = [f"DELETE FROM {self.table.sql}"] if afresh else []
        if columns and not afresh:
            statements.append(f'DELETE FROM {self.table.sql} WHERE "name" IN ({",".join(map(literal, columns))})')
        rows = ",".join(
            f"({literal(name)},'{sizeless(kind)}','{origin}')"
            for name, (kind, origin) in columns.items()
            if origin != DECLARED or kind.kind in TEXTS
        )
        return [*statements, f"INSERT INTO {self.table.sql} VALUES {rows}"] if rows else statements


def sizeless(kind: ColumnType) -> str:
    """Text keeps its type however often it is resized."""
    return "varchar" if kind.kind in ("varchar", "char") else str(kind)


def read_guesses(columns: Mapping[str, ColumnType], rows: Iterable[Sequence[str]]) -> dict[str, str]:
    """The origin of each column that has a row. A record lapses once someone remakes its column or table."""
    types = {name: sizeless(kind) for name, kind in columns.items()} if DELIVERY in columns else {}
    return {name: origin for name, kind, origin in rows if types.get(name) == kind}


def presumed_guesses(columns: Mapping[str, ColumnType]) -> list[list[str]]:
    """The rows for a table that was loaded with no side table: whatever a guess could have given."""
    return [
        [name, sizeless(kind), GUESSED]
        for name, kind in columns.items()
        if not name.startswith("_")
        and (kind.kind in _GUESSABLE or (kind.kind, kind.size) == ("decimal", MAX_PRECISION))
    ]
