"""Checks of the warehouse: signing in, its collation, and what the database user may do."""

from functools import cached_property

from airflow_glue_etl.cli.doctor.findings import Verdict
from airflow_glue_etl.redshift.sql.ledger import Ledger
from airflow_glue_etl.redshift.sql.text import TableName, check, literal, quote
from airflow_glue_etl.redshift.warehouse import StatementFailed, Warehouse

_PROBE = "_glue_etl_doctor"


class WarehouseChecks:
    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse, self.database = warehouse, quote(warehouse.address.database)

    @cached_property
    def user(self) -> str:
        return str(self.warehouse.run(["SELECT current_user"])[0][0][0]).rstrip()

    def sign_in(self) -> Verdict:
        return Verdict("ok", f"Signed in as {self.user}.")

    def collation(self) -> Verdict:
        [[[collation]]] = self.warehouse.run(["SELECT db_collation()"])
        if collation.lower() == "case_sensitive":
            return Verdict("ok", "Letter case counts.")
        return Verdict(
            "failed",
            "The database ignores letter case, so a load would merge the keys bob and Bob, and miss such a change.",
            "Load a database that was made with COLLATE CASE_SENSITIVE.",
        )

    def temporary_tables(self) -> Verdict:
        return self._may("make them", f"TEMP ON DATABASE {self.database}", f"CREATE TEMP TABLE {_PROBE} (n integer)")

    def schema(self, name: str) -> Verdict:
        probe = TableName(name, _PROBE)
        create = f"CREATE TABLE {probe.sql} (n integer)"
        if self.warehouse.run([Ledger(probe, "").select_schema()])[0]:
            return self._may("make tables in it", f"USAGE, CREATE ON SCHEMA {quote(name)}", create, table=probe.sql)
        grant = f"CREATE ON DATABASE {self.database}"
        return self._may("make it", grant, f"CREATE SCHEMA {quote(name)}", create, table=probe.sql)

    def owner(self, table: TableName) -> Verdict:
        which = f"schemaname = {literal(table.schema)} AND tablename = {literal(table.name)}"
        [owners] = self.warehouse.run([f"SELECT tableowner FROM pg_tables WHERE {which}"])
        if owners in ([], [[self.user]]):
            return Verdict("ok", f"{self.user} owns it." if owners else "The first load will make it.")
        return Verdict(
            "warning",
            f"{owners[0][0]} owns it, and loads add columns to it.",
            f"Unless {self.user} may alter it anyway, run: ALTER TABLE {table.sql} OWNER TO {quote(self.user)}",
        )

    def _may(self, action: str, grant: str, *statements: str, table: str = _PROBE) -> Verdict:
        """By trying, since a right may come through any role or group. The last statement fails, which undoes all."""
        try:
            self.warehouse.run([*statements, check("undone", "COUNT(*) > 0", table)])
        except StatementFailed as failed:
            if "permission denied" in failed.reason.lower():
                fix = f"As a superuser, run: GRANT {grant} TO {quote(self.user)}"
                return Verdict("failed", f"{self.user} may not {action}.", fix)
            if "by zero" not in failed.reason.lower():
                raise
        return Verdict("ok", f"{self.user} may {action}.")
