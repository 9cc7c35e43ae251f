"""One database session: runs Redshift statements with Redshift's rules for transactions, and in its words."""

import itertools
import threading
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import psycopg
from psycopg import errors
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.pq import TransactionStatus
from psycopg.types.string import ByteaLoader

from . import functions
from .cluster import Cluster
from .copy_load import CopyLoad
from .copy_options import Copy
from .copy_rows import super_as_json
from .dialect import Parameters, translate
from .plan import PostgresPlan
from .tokens import SqlError, identifier, restore_names

MOST_IDLE_SESSIONS = 8
SERIALIZATION_FAILURE = "1023\n  Detail: Serializable isolation violation on table, transactions form a cycle"
# PostgreSQL finds such a table by name, and would show it as empty.
_NEWER_THAN_SNAPSHOT = """
    SELECT relation::oid FROM (SELECT to_regclass(unnest(%s::text[])) AS relation) named
    WHERE relation IS NOT NULL AND (SELECT count(*) FROM pg_class WHERE oid = relation) = 0
"""
_LOG_BAD_ROW = """
    INSERT INTO pg_redshift.load_errors (query_id, transaction_id, table_id, session_id, file_name, line_number,
        column_name, column_type, column_length, error_code, error_message)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)
"""


@dataclass(frozen=True)
class Outcome:
    # Rows returned or changed, or -1 where Redshift is not known to say.
    count: int
    # Holds the result set, if there is one.
    cursor: psycopg.Cursor[Any] | None = None


class _SuperLoader(Loader):
    def load(self, data: Buffer) -> str:
        return super_as_json(bytes(data).decode())


class Sessions:
    """Hands out sessions, and resets them for the next user, as connecting costs more than most statements."""

    def __init__(self, cluster: Cluster, s3: Any) -> None:
        self.cluster = cluster
        self.s3 = s3
        self.query_ids = itertools.count(1000)
        self._idle: defaultdict[str, list[Session]] = defaultdict(list)
        self._lock = threading.Lock()

    @cached_property
    def missing_functions(self) -> frozenset[str]:
        built_in = self._catalog("SELECT DISTINCT proname FROM pg_proc WHERE oid < 16384")
        return frozenset(name for (name,) in built_in) - functions.SHARED

    @cached_property
    def type_names(self) -> dict[int, str]:
        return dict(self._catalog("SELECT oid, typname FROM pg_type WHERE typtype = 'b'"))

    def open(self, database: str, *, serverless: bool) -> "Session":
        with self._lock:
            session = self._idle[database].pop() if self._idle[database] else None
        session = session or Session(self, database)
        session.serverless = serverless
        return session

    def release(self, session: "Session") -> None:
        if session.reset():
            with self._lock:
                if len(self._idle[session.database]) < MOST_IDLE_SESSIONS:
                    self._idle[session.database].append(session)
                    return
        session.connection.close()

    def close(self) -> None:
        with self._lock:
            for session in itertools.chain(*self._idle.values()):
                session.connection.close()
            self._idle.clear()

    def _catalog(self, sql: str) -> list[Any]:
        with self.cluster.connect("dev") as connection:
            return connection.execute(sql).fetchall()


class Session:
    def __init__(self, sessions: Sessions, database: str) -> None:
        self.database = database
        self.serverless = True
        self.connection = sessions.cluster.connect(database)
        self.pid = self.connection.info.backend_pid
        self._sessions = sessions
        self._cancelled = False
        self._notices: set[str | None] = set()
        notices = self._notices
        self.connection.add_notice_handler(lambda notice: notices.add(notice.sqlstate))
        oids = {name: oid for oid, name in sessions.type_names.items()}
        self.connection.adapters.register_loader(oids["super"], _SuperLoader)
        self.connection.adapters.register_loader(oids["varbyte"], ByteaLoader)

    @property
    def in_transaction(self) -> bool:
        return self.connection.info.transaction_status != TransactionStatus.IDLE

    def plans(self, sql: str, parameters: Parameters = ()) -> list[PostgresPlan]:
        return translate(sql, parameters, self._sessions.missing_functions)

    def run(self, plan: PostgresPlan, query_id: int) -> Outcome:
        if plan.outside_transaction and self.in_transaction:
            raise SqlError(f"{plan.outside_transaction} cannot run inside a transaction block")
        for *_, name in plan.relations:
            if self.serverless and name.startswith(("stl_", "stv_")):
                raise SqlError(f"permission denied for relation {name}")
        needs_transaction = bool(plan.follow_ups or plan.copy or plan.verb == "lock") and not self.in_transaction
        try:
            with self.connection.transaction() if needs_transaction else nullcontext():
                return self._copy(plan.copy, query_id) if plan.copy else self._execute(plan)
        except psycopg.Error as error:
            raise SqlError(self._reword(error)) from None

    def control(self, command: str) -> None:
        """BEGIN, COMMIT or ROLLBACK."""
        self.run(PostgresPlan(command, command), 0)

    def cancel(self) -> None:
        self._cancelled = True
        self.connection.cancel_safe()

    def reset(self) -> bool:
        """Forget all state, and say whether the session can be used again."""
        try:
            self.connection.rollback()
            self.connection.execute("DISCARD ALL")
        except psycopg.Error:
            return False
        # A request to cancel may still be on its way.
        return not self._cancelled

    def _execute(self, plan: PostgresPlan) -> Outcome:
        if plan.relations and self.in_transaction:
            names = [".".join(map(identifier, path)) for path in plan.relations]
            if newer := self.connection.execute(_NEWER_THAN_SNAPSHOT, [names]).fetchone():
                raise SqlError(f"1018\n  Detail: Relation {newer[0]} does not exist")
        self._notices.clear()
        cursor = self.connection.execute(plan.sql.encode())
        if plan.follow_ups and errors.DuplicateTable.sqlstate not in self._notices:
            self.connection.execute(";".join(plan.follow_ups).encode())
        if plan.verb == "truncate" and self.in_transaction:
            self.connection.execute("COMMIT AND CHAIN")
        if plan.verb in ("select", "show", "explain") and cursor.description is not None:
            return Outcome(cursor.rowcount, cursor)
        if plan.verb in ("insert", "update", "delete"):
            return Outcome(cursor.rowcount)
        return Outcome(-1 if plan.verb in ("merge", "create as") else 0)

    def _copy(self, copy: Copy, query_id: int) -> Outcome:
        [ids] = self.connection.execute("SELECT txid_current(), %s::regclass::oid", [copy.table])
        load = CopyLoad(self.connection, self._sessions.s3, copy)
        try:
            count = load.run()
        finally:
            if load.bad_rows:
                self._log_bad_rows(load, [query_id, *ids, self.pid])
        self.connection.execute(f"SET redshift.copy_count = {count}; SET redshift.copy_id = {query_id}".encode())
        return Outcome(-1)

    def _log_bad_rows(self, load: CopyLoad, ids: list[int]) -> None:
        """Log on another connection, so that the rows survive the rollback."""
        entries = []
        for url, row in load.bad_rows:
            column = (row.column.name, row.column.type, row.column.length) if row.column else (None, None, None)
            entries.append([*ids, url, row.line, *column, row.code, row.reason])
        with self._sessions.cluster.connect(self.database) as connection:
            connection.cursor().executemany(_LOG_BAD_ROW, entries)

    def _reword(self, error: psycopg.Error) -> str:
        message = error.diag.message_primary or str(error)
        # Of two transactions that create one schema or table at once, the later breaks a key of PostgreSQL's catalog.
        created_meanwhile = isinstance(error, errors.UniqueViolation) and error.diag.schema_name == "pg_catalog"
        if created_meanwhile or isinstance(error, errors.SerializationFailure):
            return SERIALIZATION_FAILURE
        if isinstance(error, errors.CardinalityViolation) and message.startswith("MERGE"):
            return "Found multiple matches to update the same tuple."
        if isinstance(error, errors.NotNullViolation) and error.diag.column_name:
            message = f"Cannot insert a NULL value into column {error.diag.column_name}"
        elif isinstance(error, errors.GeneratedAlways):
            message = "cannot set an identity column to a value"
        elif isinstance(error, errors.NumericValueOutOfRange) and message == "numeric field overflow":
            message = f"Numeric data overflow (result precision)\n  Detail: {error.diag.message_detail}"
        return restore_names(message)
