"""What is known of a batch's columns before any file is read, and what is remembered of them afterwards."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from airflow_glue_etl.runtime.columns import MAX_TEXT_BYTES, TEXTS, ColumnType, normalise_name, parse_type
from airflow_glue_etl.runtime.ingest.guess import Guess, widened
from airflow_glue_etl.runtime.ingest.named_files import NamedFiles
from airflow_glue_etl.runtime.ingest.names import Naming, folder_values
from airflow_glue_etl.runtime.spec import JobSpec, TransformSpec
from airflow_glue_etl.runtime.store.notes import Note, TableTypes


@dataclass(frozen=True)
class KnownColumns(Note):
    """What earlier batches have shown of the source."""

    NAME = "columns"
    VERSION = 2

    headers: dict[str, int] = field(default_factory=dict)
    """Each column as a file spelled it, with the first delivery that had it."""
    guesses: dict[str, Guess] = field(default_factory=dict)
    """Of the table's columns."""
    query_guesses: dict[str, Guess] = field(default_factory=dict)
    """Of the columns that a query or a function is given."""
    columns: dict[str, int] = field(default_factory=dict)
    """Format version 1 has these in place of `headers`: the names, normalised."""

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> KnownColumns:
        for kind in fields.keys() & {"guesses", "query_guesses"}:
            fields[kind] = {
                name: Guess(**{**guess, "type": ColumnType(**guess["type"])}) for name, guess in fields[kind].items()
            }
        return cls(**fields)

    def headers_for(self, transform: TransformSpec) -> dict[str, int]:
        spelled = {normalise_name(entry): entry for entry in (*transform.rename, *transform.drop)}
        return {spelled.get(name, name): delivery for name, delivery in self.columns.items()} | self.headers


class Prior(NamedTuple):
    """A column's type before this batch."""

    origin: str
    """`declared`, `table` or `guessed`, as in a manifest."""
    guess: Guess | None


@dataclass(frozen=True)
class Rules:
    """How one reading goes. It is sent to each of Spark's executors."""

    spec: JobSpec
    batch_id: str
    folder: str
    """Where the Parquet files go."""
    table: TableTypes = field(default_factory=TableTypes)
    guesses: dict[str, Guess] = field(default_factory=dict)
    headers: dict[str, int] = field(default_factory=dict)
    for_table: bool = True
    """False where a query or a function gets these rows, so that the table's columns may be others."""
    checks_keys: bool = True
    """False where a transform may yet give a row its key, or leave it out."""
    carries_origin: bool = False
    """Whether the files are Spark's, in which each row names its own source file and place."""
    named_files: NamedFiles | None = None
    settled: dict[str, Guess | None] | None = None
    """Every column in its final order, with its final guess, once all files have been seen."""
    unstored: frozenset[str] = frozenset()
    """The columns that came through a transform only for `delete_when` to read."""

    @classmethod
    def for_source(cls, spec: JobSpec, batch_id: str, folder: str, table: TableTypes, known: KnownColumns) -> Rules:
        transform = spec.transform
        rules = cls(spec, batch_id, folder, table, known.guesses, known.headers_for(transform))
        if not transform.reshapes:
            return replace(rules, checks_keys=not transform.filter)
        # A column of the query's result may share no more than a name with its input. But what was text stays text.
        texts = {
            name: kind for name, kind in table.columns.items() if kind in TEXTS and name not in known.query_guesses
        }
        return replace(rules, table=TableTypes(texts), guesses=known.query_guesses, for_table=False, checks_keys=False)

    @property
    def source_column(self) -> str | None:
        """The column in which a user's script names each row's file."""
        return self.named_files.column if self.named_files else None

    @property
    def reads_deliveries(self) -> bool:
        """Whether the files are the source's own, and not the output of Spark or of a script."""
        return not (self.carries_origin or self.source_column)

    @cached_property
    def naming(self) -> Naming:
        return Naming(
            self.spec.transform, {*self.spec.key, *self.spec.columns, self.spec.version or ""}, self.spec.delete_columns
        )

    @cached_property
    def required(self) -> set[str]:
        """The columns in which NULL makes a row bad."""
        spec = self.spec
        names = [*spec.key, spec.version if spec.mode == "scd2" else None] if self.checks_keys else []
        return set(filter(None, [*names, self.source_column]))

    @cached_property
    def hidden(self) -> frozenset[str]:
        """The columns whose values are never logged or quarantined."""
        return self.unstored | self.naming.spared

    @cached_property
    def expected(self) -> set[str]:
        """Names that show a line to be a header."""
        earlier = (name for name in map(normalise_name, self.headers) if name.strip("0123456789_"))
        return {"id", *self.naming.wanted, *map(normalise_name, self.naming.entries), *earlier} - {""}

    def names(self, found: list[str]) -> list[str]:
        """A row is replaced whole, so a batch also has the columns that only earlier or future files have."""
        return list(dict.fromkeys([*self._earlier_names, *found, *self.null_if_absent]))

    @cached_property
    def null_if_absent(self) -> list[str]:
        """The columns that the settings give every batch, whether or not a file has had them."""
        spec = self.spec
        names = [*spec.optional, *(spec.columns if spec.format == "json" and self.for_table else ())]
        return [name for name in names if name not in self._dropped]

    def folder_values(self, url: str) -> dict[str, str | None]:
        """Those below the source, and those in its own path, as `dt={{ ds }}/`, that are known to be columns."""
        spec = self.spec
        above = folder_values(spec.source, "s3://") if url.startswith(spec.source) else {}
        known = (self.naming.wanted, self.table.columns, self._earlier_names)
        own = {key: value for key, value in above.items() if any(self.naming.name(key) in each for each in known)}
        return own | folder_values(url, spec.source)

    def role(self, name: str) -> str:
        return "key" if name in self.spec.key else "version" if name == self.spec.version else ""

    def is_read_by_query(self, name: str) -> bool:
        """A column that `SELECT *` only passes on is not."""
        sql = (self.spec.transform.sql or "").lower()
        named = re.search(rf"(?<!\w){re.escape(name)}(?!\w)|[(,]\s*(\w+\.)?\*\s*\)|\(\s*(\w+\.)?\*\s*,", sql)
        return not self.for_table and bool(named or self.spec.transform.function)

    def prior(self, name: str) -> Prior:
        if name in self.spec.columns:
            return Prior("declared", Guess(parse_type(self.spec.columns[name])))
        guess = self.guesses.get(name)
        column = self._in_table(name)
        if column is None:
            return Prior("guessed", guess)
        stored = Guess(parse_type(self.table.columns[column]))
        if column in self._declared_in_table:
            return Prior("table", stored)
        # The table lags behind while a batch that widens it is pending.
        return Prior("guessed", widened(stored, guess) if guess else stored)

    def fitted(self, name: str, kind: ColumnType) -> ColumnType:
        """The type that values must fit: that of the table's column, if it is a shorter text that cannot be widened."""
        fixed = self.table.fixed_texts.get(self._in_table(name) or name)
        if not fixed or kind.kind not in TEXTS:
            return kind
        return min(parse_type(fixed), kind, key=lambda each: each.size or MAX_TEXT_BYTES)

    def _in_table(self, name: str) -> str | None:
        return name if name in self.table.columns else self._loose_names.get(name.replace("_", ""))

    @cached_property
    def _earlier_names(self) -> list[str]:
        return list(filter(None, map(self.naming.name, self.headers)))

    @cached_property
    def _dropped(self) -> set[str]:
        return set(map(normalise_name, self.spec.transform.drop)) - self.naming.spared

    @cached_property
    def _loose_names(self) -> dict[str, str]:
        """`order_id` finds a table's `orderid`, as it does in a load."""
        return {name.replace("_", ""): name for name in self.table.columns if name not in self._earlier_names}

    @cached_property
    def _declared_in_table(self) -> set[str]:
        return set(self.table.declared)
