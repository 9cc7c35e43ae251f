"""The one place where names and values become SQL text."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256

from airflow_glue_etl.runtime.columns import MAX_NAME_BYTES
from airflow_glue_etl.runtime.errors import PermanentError

_QUOTED = re.compile(r"""'(?:[^'\\]|''|\\.)*'|"(?:[^"]|"")*\"""", re.DOTALL)
_NAME_PART = r'("(?:[^"]|"")+"|[^".]+)'
_CHECK = re.compile(r"/\* check (\w+) ?(\d*) \*/")


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: str) -> str:
    """Redshift, unlike PostgreSQL, reads a backslash as an escape."""
    return "'" + value.replace("\\", "\\\\").replace("'", "''") + "'"


def listed(names: Iterable[str], relation: str = "") -> str:
    return ",".join(f"{relation}.{quote(name)}" if relation else quote(name) for name in names)


def same(left: str, right: str, kind: str = "") -> str:
    """Equality under which two NULLs agree, and trailing spaces, which Redshift ignores, count.

    It stands once for each column in a statement of limited size, hence DECODE, which matches NULLs in few letters.
    """
    if kind == "super":
        return f"COALESCE({left}={right},{left} IS NULL AND {right} IS NULL)"
    end = "||'.'" if kind == "varchar" else ""
    return f"DECODE({left}{end},{right}{end},1,0)=1"


def check(name: str, holds: str, relation: str, batch: int | None = None) -> str:
    """A statement that fails its transaction unless an aggregate condition holds.

    Redshift can raise an error only inside a stored procedure, so this divides by zero; `failed_check` reads the tag.
    """
    return f"/* check {name} {batch or ''} */ SELECT 1 / CASE WHEN {holds} THEN 1 ELSE 0 END FROM {relation}"


def failed_check(statement: str) -> tuple[str, int | None]:
    """The name and batch number of the check that a statement is; no name if it is none."""
    tag = _CHECK.match(statement)
    return (tag[1], int(tag[2]) if tag[2] else None) if tag else ("", None)


def without_quoted(sql: str) -> str:
    return _QUOTED.sub(" ", sql)


def is_one_expression(sql: str) -> bool:
    """Whether a user's SQL stays inside the brackets that it is put in."""
    bare, depth = without_quoted(sql), 0
    for char in bare:
        depth += (char == "(") - (char == ")")
        if depth < 0:
            return False
    return depth == 0 and not re.search(r"""[;'"$]|--|/\*""", bare)


@dataclass(frozen=True)
class TableName:
    schema: str
    name: str

    @classmethod
    def parse(cls, text: str) -> TableName:
        match = re.fullmatch(rf"(?:{_NAME_PART}\.)?{_NAME_PART}", text.strip())
        parts = [_unquote(part or "public") for part in match.groups()] if match else []
        if not parts or any(not 0 < len(part.encode()) <= MAX_NAME_BYTES for part in parts):
            raise PermanentError(f"{text!r} is not a table name. Write schema.table, each at most 127 bytes.")
        return cls(*parts)

    def beside(self, suffix: str) -> TableName:
        """The name of a bookkeeping table that belongs to this one."""
        name = f"_{self.name}_{suffix}"
        if len(name.encode()) > MAX_NAME_BYTES:
            name = f"_{self.name[:20]}_{sha256(self.name.encode()).hexdigest()[:12]}_{suffix}"
        return TableName(self.schema, name)

    @property
    def sql(self) -> str:
        return f"{quote(self.schema)}.{quote(self.name)}"

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}"


def _unquote(part: str) -> str:
    name = part[1:-1].replace('""', '"') if part.startswith('"') else part.strip()
    return name.encode().lower().decode()  # Redshift folds ASCII letters, and only those, even inside quotes
