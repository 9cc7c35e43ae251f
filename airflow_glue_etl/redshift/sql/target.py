"""The table to load, and the rules by which rows go into it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from airflow_glue_etl.redshift.sql.text import TableName, is_one_expression, without_quoted
from airflow_glue_etl.runtime.errors import DataError, PermanentError

MODES = ("upsert", "append", "snapshot", "scd2")
VALID_FROM, VALID_TO, IS_CURRENT = "_valid_from", "_valid_to", "_is_current"


class RefusedBatch(DataError):
    """A sealed batch that the table cannot take."""

    def __init__(self, batch: int, message: str) -> None:
        super().__init__(message)
        self.batch = batch


class UnclearRewrite(RefusedBatch):
    """A batch with new content under an old name. A later version of that file does not say what this one meant."""


class TypeMismatch(RefusedBatch):
    """A batch with a value that its column's type cannot hold."""


@dataclass(frozen=True)
class TargetTable:
    """Column names here are normalised ones."""

    table: TableName
    key: Sequence[str] = ()
    version: str | None = None
    mode: str = "upsert"
    delete_when: str | None = None
    insert_only: Sequence[str] = ()
    schema_change: str = "evolve"
    dist_key: str | None = None
    sort_key: Sequence[str] = ()
    ordered: bool = True
    """Whether a batch's rows are in the order of their delivery. A user's own script may shuffle them."""
    on_rewrite: str | None = None

    def __post_init__(self) -> None:
        if problem := self._problem():
            raise PermanentError(f"Cannot load {self.table}: {problem}.")

    def _problem(self) -> str | None:
        if self.mode not in MODES:
            return f"mode is {self.mode!r}, but must be one of {', '.join(MODES)}"
        if self.schema_change not in ("evolve", "freeze"):
            return f"schema_change is {self.schema_change!r}, but must be evolve or freeze"
        if self.mode != "append" and not self.key:
            return f"mode {self.mode} needs a key; name the columns that identify a row, or use mode append"
        if self.delete_when and self.mode not in ("upsert", "scd2"):
            return f"delete_when has no meaning in mode {self.mode}"
        if self.delete_when and not is_one_expression(self.delete_when):
            return "delete_when must be one SQL condition, such as op = 'D', with no comment or semicolon"
        if self.insert_only and self.mode not in ("upsert", "snapshot"):
            return f"insert_only has no meaning in mode {self.mode}"
        if self.version in self.insert_only:
            return f"the version column {self.version} must follow each update, so it cannot be insert_only"
        return None

    @property
    def ledger(self) -> TableName:
        return self.table.beside("ledger")

    @property
    def tombstones(self) -> TableName:
        """Holds each deleted key with its version, so that an older row cannot bring it back."""
        return self.table.beside("deleted")

    @property
    def keeps_newest_only(self) -> bool:
        """Whether each delivery takes the place of all before it."""
        return self.mode == "snapshot" and not self.insert_only

    @property
    def required_columns(self) -> list[str]:
        return [*self.key, *([self.version] if self.version and self.version not in self.key else [])]

    @property
    def implied_optional(self) -> list[str]:
        return implied_optional(self.delete_when)


def implied_optional(delete_when: str | None) -> list[str]:
    """DMS writes `Op` in its change files, but not in the full load."""
    return ["op"] if re.search(r"\bop\b", without_quoted((delete_when or "").lower().replace('"op"', "op"))) else []
