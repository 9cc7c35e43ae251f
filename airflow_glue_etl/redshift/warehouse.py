"""Statements through the Redshift Data API."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Watch, block
from airflow_glue_etl.redshift.sql.guesses import Guesses, presumed_guesses, read_guesses, sizeless
from airflow_glue_etl.redshift.sql.ledger import Ledger
from airflow_glue_etl.redshift.sql.obstacles import read_stored, select_constraints, select_stored
from airflow_glue_etl.redshift.sql.schema import TableState, read_columns, select_columns, select_present
from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.redshift.sql.text import TableName
from airflow_glue_etl.redshift.sql.widening import BLANK, DECLARED
from airflow_glue_etl.runtime.columns import KINDS, TEXTS, normalise_name
from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError
from airflow_glue_etl.runtime.store.notes import TableTypes

MAX_STATEMENTS = 40
MAX_BATCH_BYTES = 200_000  # documented for a statement; whether a batch may be larger is not
_LIVE = ("SUBMITTED", "PICKED", "STARTED")

# The Data API gives a failed statement's error as text alone.
_CONFLICT = re.compile(
    r"\b(1023|1018)\b(?!\d| bytes)|serializable isolation|deadlock detected|concurrent transaction|already exists", re.I
)
_BAD_VALUE = re.compile(
    r"not.null|null value|too long|overflow|out of range|invalid (digit|input|data|format)|"
    r"converting text|Load into table",
    re.I,
)
_PERMANENT = re.compile(
    r"permission denied|must be owner|not authorized|access ?denied|syntax error|does not exist|is not associated|"
    r"default IAM role|cannot (alter|drop|set|insert|cast|update)|not supported|Spectrum Scan Error",
    re.I,
)


class StatementFailed(GlueEtlError):
    def __init__(self, description: Mapping[str, Any]) -> None:
        failed = next(
            (part for part in description.get("SubStatements", []) if part["Status"] == "FAILED"), description
        )
        self.reason: str = failed.get("Error") or description.get("Error") or description["Status"]
        self.sql: str = failed.get("QueryString", "")
        self.query_id: int = failed.get("RedshiftQueryId", 0)
        super().__init__(f"Redshift statement {description['Id']} ended {description['Status']}: {self.reason}")

    @property
    def is_bad_value(self) -> bool:
        return bool(_BAD_VALUE.search(self.reason))

    @property
    def is_missing_table(self) -> bool:
        return bool(re.search(r"(relation|schema) .* does not exist", self.reason, re.I))

    @property
    def is_conflict(self) -> bool:
        """Another transaction got in the way, and nothing was committed."""
        return bool(_CONFLICT.search(self.reason)) and not self.is_bad_value

    @property
    def is_permanent(self) -> bool:
        return self.is_bad_value or bool(_PERMANENT.search(self.reason))

    def for_user(self, table: TableName, detail: str = "") -> GlueEtlError:
        kind = PermanentError if self.is_permanent else GlueEtlError
        statement = f" The statement began: {self.sql[:120]}" if self.sql else ""
        return kind(f"Could not load {table}. {self}{detail}{statement}")


@dataclass(kw_only=True)
class StatementWatch(Watch):
    statement_id: str

    def look(self, aws: Clients) -> bool:
        return aws.redshift.describe_statement(Id=self.statement_id)["Status"] not in _LIVE

    def stop(self, aws: Clients) -> None:
        with suppress(aws.redshift.exceptions.ValidationException):  # it has already ended
            aws.redshift.cancel_statement(Id=self.statement_id)


@dataclass(frozen=True)
class Address:
    """Which database, and who to be in it."""

    database: str
    workgroup: str | None = None
    cluster: str | None = None
    db_user: str | None = None
    secret_arn: str | None = None

    def __post_init__(self) -> None:
        if bool(self.workgroup) == bool(self.cluster):
            raise PermanentError("Give one of `workgroup`, for Redshift Serverless, and `cluster`.")
        if self.db_user and (self.workgroup or self.secret_arn):
            raise PermanentError("`db_user` goes with `cluster`, and not with `secret_arn`.")

    def request(self) -> dict[str, Any]:
        names = ("Database", "WorkgroupName", "ClusterIdentifier", "DbUser", "SecretArn")
        return {name: value for name, value in zip(names, vars(self).values(), strict=True) if value}

    def of(self, table: TableName) -> str:
        """A table's name among all warehouses. Stored state is kept under it."""
        return f"{self}/{table}"

    def __str__(self) -> str:
        return f"{self.workgroup or self.cluster}/{self.database}"


@dataclass(frozen=True)
class Description:
    table: TableState
    missing: list[TableName]
    """Of the ledger and the record of guesses."""
    answers: list[list[list[Any]]]


class Warehouse:
    def __init__(self, aws: Clients, address: Address) -> None:
        self.aws, self.address = aws, address

    def start(self, statements: Sequence[str], name: str = "glue-etl") -> StatementWatch:
        """One transaction. botocore adds a fresh ClientToken, which makes its own resending safe."""
        reply = self.aws.redshift.batch_execute_statement(Sqls=statements, StatementName=name, **self.address.request())
        return StatementWatch(statement_id=reply["Id"])

    def find_live(self, name_prefix: str) -> StatementWatch | None:
        for page in self.aws.redshift.get_paginator("list_statements").paginate(
            StatementName=name_prefix, Status="ALL"
        ):
            for statement in page["Statements"]:
                if statement["Status"] in _LIVE:
                    return StatementWatch(statement_id=statement["Id"])
        return None

    def outcome(self, watch: StatementWatch) -> Mapping[str, Any]:
        """The description of a statement that has ended. Only its own status tells whether a batch committed."""
        description = self.aws.redshift.describe_statement(Id=watch.statement_id)
        if description["Status"] != "FINISHED":
            raise StatementFailed(description)
        return description

    def run(self, statements: Sequence[str]) -> list[list[list[Any]]]:
        """Wait for a short transaction, and give the rows of each statement that has any to give."""
        watch = self.start(statements)
        block(watch, self.aws)
        return [self._rows(part["Id"]) for part in self.outcome(watch)["SubStatements"] if part.get("HasResultSet")]

    def run_outside_transaction(self, statement: str) -> None:
        watch = StatementWatch(
            statement_id=self.aws.redshift.execute_statement(Sql=statement, **self.address.request())["Id"]
        )
        block(watch, self.aws)
        self.outcome(watch)

    def _rows(self, statement_id: str) -> list[list[Any]]:
        pages = self.aws.redshift.get_paginator("get_statement_result").paginate(Id=statement_id)
        records = (record for page in pages for record in page["Records"])
        return [[None if cell.get("isNull") else next(iter(cell.values())) for cell in record] for record in records]

    def describe(self, table: TableName, *of_ledger: str) -> Description:
        """One transaction, unless a bookkeeping table is missing. `of_ledger` are queries that read the ledger."""
        guesses, ledger = Guesses(table), table.beside("ledger")
        missing: list[TableName] = []
        try:
            described, recorded, *answers = self.run([select_columns(table), guesses.select(), *of_ledger])
        except StatementFailed as failed:
            if not failed.is_missing_table:
                raise
            described, present = self.run([select_columns(table), select_present([ledger, guesses.table])])
            missing = [each for each in (ledger, guesses.table) if [each.name] not in present]
            if not missing:  # another loader has just made them
                described, recorded, *answers = self.run([select_columns(table), guesses.select(), *of_ledger])
            elif ledger in missing:
                recorded, answers = [] if guesses.table in missing else self.run([guesses.select()])[0], []
            else:
                recorded, answers = presumed_guesses(read_columns(described)), self.run(of_ledger) if of_ledger else []
        columns = read_columns(described)
        return Description(TableState(columns, read_guesses(columns, recorded)), missing, answers)

    def feeds(self, table: TableName) -> list[str]:
        """The staging folders that have loaded a table, the latest first."""
        try:
            return [feed for [feed] in self.run([Ledger(table.beside("ledger"), "").select_feeds()])[0]]
        except StatementFailed as failed:
            if failed.is_missing_table:
                return []
            raise failed.for_user(table) from None

    def column_types(self, target: TargetTable, *, quarantines: bool = False) -> TableTypes:
        """The types that a batch's columns should take to suit the table."""
        state = self.describe(target.table).table
        typed = {
            name: kind
            for name, kind in state.columns.items()
            if not name.startswith("_") and kind.kind in KINDS and state.origin(name) != BLANK
        }
        declared = [normalise_name(name) for name in typed if state.origin(name) == DECLARED]
        fixed = self._fixed_texts(target.table, state, target.schema_change) if quarantines else {}
        return TableTypes({normalise_name(name): sizeless(kind) for name, kind in typed.items()}, declared, fixed)

    def _fixed_texts(self, table: TableName, state: TableState, schema_change: str) -> dict[str, str]:
        texts = {name: kind for name, kind in state.columns.items() if kind.kind in TEXTS and not name.startswith("_")}
        if texts and schema_change != "freeze":
            stored, constraints = self.run([select_stored(table), select_constraints(table)])
            barred = {each.name for each in read_stored(table, stored) if each.default} | {
                row[0] for row in constraints
            }
            texts = {name: kind for name, kind in texts.items() if kind.kind == "char" or name in barred}
        return {normalise_name(name): str(kind) for name, kind in texts.items()}
