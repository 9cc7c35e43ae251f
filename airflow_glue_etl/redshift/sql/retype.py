"""Change columns' types in place, keeping every stored value."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from airflow_glue_etl.redshift.sql.casts import Cast, cast_stored
from airflow_glue_etl.redshift.sql.guesses import Guesses
from airflow_glue_etl.redshift.sql.schema import TableState, definition, occurrences
from airflow_glue_etl.redshift.sql.target import VALID_FROM, VALID_TO, TargetTable
from airflow_glue_etl.redshift.sql.text import TableName, check, literal, quote
from airflow_glue_etl.redshift.sql.widening import BLANK, DECLARED, GUESSED, settle
from airflow_glue_etl.runtime.columns import FLOATS, MAX_TEXT_BYTES, NUMBERS, TEXTS, ColumnType, match_names
from airflow_glue_etl.runtime.store.records import Manifest


@dataclass(frozen=True)
class TypeChange:
    column: str
    old: ColumnType
    new: ColumnType
    origin: str
    batch: int
    """The first batch that calls for it."""
    followers: tuple[str, ...]
    """The bookkeeping columns that hold its values too."""
    rounds: bool
    """A declared float may round guessed numbers, unless they tell rows apart."""
    respells: bool
    """Left as text, the column would hold Redshift's spelling of new values beside the files' spelling of old ones."""

    def __str__(self) -> str:
        return f"column {self.column} from {self.old} to {self.new}"


@dataclass(frozen=True)
class StoredColumn:
    """What the catalog says of a column."""

    table: TableName
    name: str
    default: str | None
    required: bool
    distkey: bool
    sortkey: int
    grants: str | None
    comment: str | None

    @property
    def is_identity(self) -> bool:
        return (self.default or "").startswith(('"identity"(', "default_identity("))


def wanted_changes(target: TargetTable, table: TableState, batches: Sequence[Manifest]) -> list[TypeChange]:
    seen, changes = occurrences(batches), []
    for name, stored in match_names(list(seen), table.columns).items():
        old, origin, columns = table.columns[stored], table.origin(stored), [column for _, column in seen[name]]
        respells = old.kind in TEXTS and stored in table.guesses and origin != BLANK
        origin = GUESSED if respells else origin
        new, settled = settle(old, origin, columns)
        if new != old:
            first = next(n for n in range(len(columns)) if settle(old, origin, columns[: n + 1])[0] != old)
            followers = (VALID_FROM, VALID_TO) if target.mode == "scd2" and name == target.version else ()
            rounds = (origin, settled) == (GUESSED, DECLARED) and old.kind in NUMBERS and new.kind in FLOATS
            rounds &= name not in (*target.key, target.version)
            batch = seen[name][first][0].number
            changes.append(TypeChange(stored, old, new, settled, batch, followers, rounds, respells))
    return sorted(changes, key=lambda change: change.column)


class Retype:
    """Redshift changes no type but a varchar's size, so a new column is filled and takes the old one's name."""

    def __init__(self, target: TargetTable, catalog: Collection[StoredColumn]) -> None:
        self.target, self.catalog = target, catalog

    def touched(self, change: TypeChange) -> list[StoredColumn]:
        """In the table, and in its table of deleted keys."""
        return [column for column in self.catalog if column.name in (change.column, *change.followers)]

    def by_table(self, changes: Sequence[TypeChange]) -> dict[TableName, dict[StoredColumn, TypeChange]]:
        tables: dict[TableName, dict[StoredColumn, TypeChange]] = {}
        for change in changes:
            for column in self.touched(change):
                tables.setdefault(column.table, {})[column] = change
        return tables

    def checks(self, changes: Sequence[TypeChange]) -> list[str]:
        """Statements that fail unless every stored value survives."""
        return [
            check("stored", "COUNT(*) = 0", f"{table.sql} WHERE {damaged}")
            for table, columns in self.by_table(changes).items()
            if (damaged := " OR ".join(filter(None, (_cast(*pair).damaged for pair in columns.items()))))
        ]

    def statements(self, changes: Sequence[TypeChange]) -> list[str]:
        statements = self.checks(changes)
        for table, columns in self.by_table(changes).items():
            statements += self._rewrite(table, columns)
        return statements + Guesses(self.target.table).record({c.column: (c.new, c.origin) for c in changes})

    def _rewrite(self, table: TableName, columns: Mapping[StoredColumn, TypeChange]) -> list[str]:
        alter, add, fill, swap = f"ALTER TABLE {table.sql}", [], [], []
        for index, (column, change) in enumerate(columns.items()):
            spare, kind, default = f"_glue_etl_new_{index}", change.new, ""
            if table == self.target.tombstones and kind.kind in TEXTS:
                kind = ColumnType("varchar", MAX_TEXT_BYTES)
            if column.default and not column.is_identity:
                default = f" DEFAULT {cast_stored(column.default, change.old, kind).value}"
            # Redshift adds a NOT NULL column only with a default.
            add.append(
                f"{alter} ADD COLUMN {definition(spare, kind, default)}{default and ' NOT NULL' * column.required}"
            )
            fill.append(f"{spare} = {_cast(column, change).value}")
            name = quote(column.name)
            swap += [f"{alter} DROP COLUMN {name}", f"{alter} RENAME COLUMN {spare} TO {name}"]
            if column.comment:
                swap.append(f"COMMENT ON COLUMN {table.sql}.{name} IS {literal(column.comment)}")
        return [*add, f"UPDATE {table.sql} SET {', '.join(fill)}", *swap]


def _cast(column: StoredColumn, change: TypeChange) -> Cast:
    return cast_stored(quote(column.name), change.old, change.new, change.rounds)
