"""Runs a COPY: files from S3, through Arrow, into PostgreSQL."""

import re
from collections.abc import Iterable
from typing import Any

import psycopg
import pyarrow as pa
import pyarrow.csv
from botocore.exceptions import BotoCoreError, ClientError
from psycopg.sql import SQL, Identifier

from .copy_options import Copy
from .copy_parquet import read_parquet, scan_error
from .copy_rows import BadRow, CopiedRows, TargetColumn
from .copy_source import fetch, read_files
from .copy_text import read_json_paths, read_text
from .tokens import SqlError, restore_names, unquote

_COLUMNS = """
    SELECT attname, (SELECT typname FROM pg_type WHERE oid = atttypid),
        information_schema._pg_char_max_length(atttypid, atttypmod),
        information_schema._pg_numeric_precision(atttypid, atttypmod),
        information_schema._pg_numeric_scale(atttypid, atttypmod), attnotnull, attidentity = 'a'
    FROM pg_attribute WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum
"""
_ERROR_PLACE = re.compile(r"line (\d+)(?:, column (.*?): )?")


class CopyLoad:
    """One COPY, inside the caller's transaction. `bad_rows` is what the caller logs, whether or not it fails."""

    def __init__(self, connection: psycopg.Connection[Any], s3: Any, copy: Copy) -> None:
        self.bad_rows: list[tuple[str, BadRow]] = []
        self._connection = connection
        self._s3 = s3
        self._copy = copy
        self._columns = self._target_columns()

    def run(self) -> int:
        """Load every file, and return the number of rows."""
        options = self._copy.options
        loaded = 0
        try:
            paths = []
            if options.get("json", "auto") not in ("auto", "auto ignorecase", "noshred"):
                paths = read_json_paths(fetch(self._s3, options["json"]), self._columns)
            for url, content in read_files(self._s3, self._copy):
                parts: Iterable[CopiedRows]
                if "parquet" in options:
                    parts = read_parquet(url, content, self._columns, options)
                else:
                    parts = [read_text(url, content, self._columns, options, paths)]
                loaded += sum(self._write(url, rows) for rows in parts)
        except (ClientError, BotoCoreError) as error:
            raise SqlError(f"S3ServiceException: {error}") from None
        return loaded

    def _target_columns(self) -> list[TargetColumn]:
        columns = {row[0]: TargetColumn(*row) for row in self._connection.execute(_COLUMNS, [self._copy.table])}
        explicit_ids = "explicit_ids" in self._copy.options
        names = [unquote(name) for name in self._copy.columns]
        for name in names:
            if name not in columns:
                raise SqlError(restore_names(f'column "{name}" of relation {self._copy.table} does not exist'))
            if columns[name].identity and not explicit_ids:
                raise SqlError("cannot set an identity column to a value")
        listed = [columns[name] for name in names]
        return listed or [column for column in columns.values() if explicit_ids or not column.identity]

    def _write(self, url: str, rows: CopiedRows) -> int:
        allowed = int(self._copy.options.get("maxerror", 0))
        for line in sorted(rows.bad):
            self.bad_rows.append((url, rows.bad[line]))
            if len(self.bad_rows) >= allowed:
                raise self._failure()
        if not rows.arrays or "noload" in self._copy.options:
            return 0
        table, lines = rows.good()
        text = pa.BufferOutputStream()
        pyarrow.csv.write_csv(table, text, pyarrow.csv.WriteOptions(include_header=False))
        names = SQL(", ").join(Identifier(column.stored_name) for column in self._columns).as_string()
        statement = f"COPY {self._copy.table} ({names}) FROM STDIN (FORMAT csv)"
        try:
            with self._connection.cursor().copy(statement.encode()) as stream:
                stream.write(memoryview(text.getvalue()))
        except (psycopg.DataError, psycopg.IntegrityError) as error:
            place = _ERROR_PLACE.search(error.diag.context or "")
            line = lines[min(int(place[1]), len(lines)) - 1].as_py() if place else 0
            column = next((column for column in self._columns if place and column.stored_name == place[2]), None)
            code = 1206 if column and column.type.startswith(("date", "time")) else 1207
            self.bad_rows.append((url, BadRow(line, column, code, error.diag.message_primary or "")))
            raise self._failure() from None
        return len(lines)

    def _failure(self) -> SqlError:
        if "parquet" not in self._copy.options:
            table = restore_names(self._copy.table.rpartition(".")[2].strip('"'))
            return SqlError(
                f"Load into table '{table}' failed.  Check 'sys_load_error_detail' system table for details."
            )
        url, row = self.bad_rows[-1]
        return scan_error(15001, f"File '{url}', column {row.column.name if row.column else '?'}: {row.reason}")
