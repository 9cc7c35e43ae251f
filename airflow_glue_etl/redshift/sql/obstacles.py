"""What in the catalog bars changing a column's type in place, and the statements that get past it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from airflow_glue_etl.redshift.sql.retype import Retype, StoredColumn, TypeChange
from airflow_glue_etl.redshift.sql.text import TableName, listed, literal, quote
from airflow_glue_etl.runtime.errors import PermanentError


@dataclass(frozen=True)
class View:
    name: TableName
    definition: str

    def remake(self) -> tuple[str, str]:
        """To drop it, and to create it. For a materialized view Redshift gives the whole CREATE statement."""
        text = self.definition.strip().rstrip(";")
        if text.lower().startswith("create materialized"):
            return f"DROP MATERIALIZED VIEW {self.name.sql}", text
        return f"DROP VIEW {self.name.sql}", f"CREATE VIEW {self.name.sql} AS {text}"


def select_stored(table: TableName) -> str:
    return (
        "SELECT column_name, column_default, is_nullable, distkey, sortkey, column_acl, remarks "
        "FROM svv_redshift_columns WHERE database_name = current_database() "
        f"AND schema_name = {literal(table.schema)} AND table_name = {literal(table.name)} ORDER BY ordinal_position"
    )


def read_stored(table: TableName, rows: Iterable[Sequence[Any]]) -> list[StoredColumn]:
    return [
        StoredColumn(
            table, name, default, (nullable or "").upper() == "NO", bool(distkey), abs(sortkey or 0), grants, comment
        )
        for name, default, nullable, distkey, sortkey, grants, comment in rows
    ]


def _select_dependents(relation: TableName, columns: str, joins: str) -> str:
    return (
        f"SELECT DISTINCT a.attname, {columns} FROM pg_namespace s JOIN pg_class t ON t.relnamespace = s.oid "
        f"JOIN pg_depend d ON d.refobjid = t.oid {joins} "
        "LEFT JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = d.refobjsubid "
        f"WHERE s.nspname = {literal(relation.schema)} AND t.relname = {literal(relation.name)}"
    )


def select_views(relation: TableName) -> str:
    """Each column with the schema, name and definition of each ordinary view that uses it."""
    joins = (
        "JOIN pg_rewrite r ON r.oid = d.objid JOIN pg_class v ON v.oid = r.ev_class AND v.oid <> t.oid "
        "JOIN pg_namespace n ON n.oid = v.relnamespace"
    )
    return _select_dependents(relation, "n.nspname, v.relname, pg_get_viewdef(v.oid, TRUE)", joins)


def select_constraints(table: TableName) -> str:
    joins = "JOIN pg_constraint k ON k.oid = d.objid AND k.conrelid = t.oid AND k.contype IN ('p', 'u', 'f')"
    return _select_dependents(table, "k.conname", joins)


@dataclass(frozen=True)
class Obstacles:
    retype: Retype
    views: Sequence[tuple[str, View]]
    """A column, and a view that uses it. Each view comes after those that it reads."""
    constraints: Sequence[Sequence[str]]
    """A column, and a constraint on it."""
    own_keys: Sequence[str]
    """The columns that need no NOT NULL, since a load checks them."""

    def of(self, change: TypeChange) -> list[str]:
        names = (change.column, *change.followers)
        found = [f"the view {view.name}" for column, view in self.views if column in names]
        if not self.retype.touched(change):
            raise PermanentError(f"svv_redshift_columns does not show {self.retype.target.table} to the loading user.")
        for column in self.retype.touched(change):
            found += ["the distribution key"] * column.distkey + ["the sort key"] * bool(column.sortkey)
            found += ["its default"] * bool(column.default and not column.is_identity)
        return list(dict.fromkeys(found + self._lost(change)))

    def _lost(self, change: TypeChange) -> list[str]:
        lost = [f"the constraint {name}" for name in self._constraints([change])]
        for column in self.retype.touched(change):
            lost += ["its IDENTITY"] * column.is_identity + ["its column grants"] * bool(column.grants)
            # The catalog shows only 256 bytes of a comment.
            lost += ["the end of its comment"] * (len((column.comment or "").encode()) >= 256)
            lost += ["its NOT NULL"] * (column.required and not column.default and column.name not in self.own_keys)
        return lost

    def _constraints(self, changes: Sequence[TypeChange]) -> list[str]:
        names = {column.name for change in changes for column in self.retype.touched(change)}
        return sorted({name for column, name in self.constraints if column in names})

    def advice(self, changes: Sequence[TypeChange], lock: str, mark: str) -> str:
        """`lock` and `mark` keep out the loads that were planned for the old types."""
        tables = self.retype.by_table(changes)
        names = {column.name for columns in tables.values() for column in columns}
        last_first = dict.fromkeys(view for column, view in reversed(self.views) if column in names)
        before, after = [view.remake()[0] for view in last_first], [view.remake()[1] for view in last_first][::-1]
        drop_constraint = f"ALTER TABLE {self.retype.target.table.sql} DROP CONSTRAINT"
        before += [f"{drop_constraint} {quote(name)} CASCADE" for name in self._constraints(changes)]
        for table, columns in tables.items():
            alter = f"ALTER TABLE {table.sql} ALTER"
            for column in (column for column in columns if column.distkey):
                before.append(f"{alter} DISTSTYLE EVEN")
                after.append(f"{alter} DISTSTYLE KEY DISTKEY {quote(column.name)}")
            if any(column.sortkey for column in columns):
                order = sorted((c.sortkey, c.name) for c in self.retype.catalog if c.table == table and c.sortkey)
                before.append(f"{alter} SORTKEY NONE")
                after.append(f"{alter} SORTKEY ({listed(name for _, name in order)})")
        lost = [*(what for c in changes for what in self._lost(c)), *(f"the grants on {v.name}" for v in last_first)]
        cost = f", which give up {', '.join(dict.fromkeys(lost))}" if lost else ""
        script = [*before, "BEGIN", lock, *self.retype.statements(changes), mark, "COMMIT", *after]
        return f"Run these statements{cost}, and then the task again:\n" + "\n".join(f"{sql};" for sql in script)
