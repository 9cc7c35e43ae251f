"""What the built-in job is told about its pipeline. It travels to Glue as JSON, so it holds plain values only."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from airflow_glue_etl.runtime.store.records import decode, encode
from airflow_glue_etl.runtime.store.selection import each_snapshot_counts
from airflow_glue_etl.runtime.store.table_rules import TableRules

_VERSION = 2

BAD_ROWS_LIMIT = r"\d+|(100|\d{1,2}(\.\d+)?)%"


@dataclass(frozen=True)
class ReadOptions:
    """Settles what a file cannot say for itself. None means: tell from the file, and fail if that is ambiguous."""

    separator: str | None = None
    encoding: str = "utf-8"
    header: list[str] | None = None
    """The column names, for CSV files that have no header row."""
    header_row: int | None = None
    """The line that holds the header, counted from 1."""
    date_order: str | None = None
    """`dmy` or `mdy`."""
    decimal_mark: str | None = None
    timezone: str = "UTC"
    """Of times that name no zone and go into a `timestamptz`."""
    null_values: list[str] = field(default_factory=list)
    escape: str | None = None
    """A character, or `none`."""
    footer_rows: int | None = None
    two_digit_years_from: int | None = None
    nanoseconds: str = "refuse"
    """Or `round`."""

    @property
    def escape_character(self) -> str | None:
        return None if self.escape == "none" else self.escape


@dataclass(frozen=True)
class TransformSpec:
    rename: dict[str, str] = field(default_factory=dict)
    drop: list[str] = field(default_factory=list)
    """These two name columns as the files spell them, or in snake case."""
    filter: str | None = None
    sql: str | None = None
    function: str | None = None
    """`module:name`, importable in the job."""

    @property
    def reshapes(self) -> bool:
        """Whether the table's columns are those of a query or a function, and not the source's."""
        return bool(self.sql or self.function)


@dataclass(frozen=True)
class JobSpec:
    pipeline: str
    root: str
    source: str
    format: str
    """That of the files; or `pipeline` or `database`, where the source is not files."""
    options: ReadOptions = field(default_factory=ReadOptions)
    columns: dict[str, str] = field(default_factory=dict)
    """Declared Redshift types, by the column's name in the target."""
    optional: list[str] = field(default_factory=list)
    key: list[str] = field(default_factory=list)
    version: str | None = None
    mode: str = "upsert"
    on_bad_rows: str = "fail"
    transform: TransformSpec = field(default_factory=TransformSpec)
    quality: dict[str, Any] | None = None
    target_path: str | None = None
    """Where the job keeps the table as Parquet files, if it is not in Redshift."""
    schema_change: str = "evolve"
    on_rewrite: str | None = None
    """`correction` or `new_delivery`."""
    max_bad_rows: str = "100%"
    """Of one file: a share such as `5%`, or a count."""
    delete_when: str | None = None
    insert_only: list[str] = field(default_factory=list)
    function_code: str = ""
    """A hash of the file that holds the transform's function."""

    @property
    def rules(self) -> TableRules:
        steps = self.transform
        renames = sorted(f"{old} to {new}" for old, new in steps.rename.items())
        shaping = [steps.filter, steps.sql, self.function_code, self.delete_when, *sorted(steps.drop), *renames]
        shaping += [f"first {name}" for name in sorted(self.insert_only)]
        recipe = sha256(json.dumps([(text or "").split() for text in shaping]).encode()).hexdigest()[:16]
        return TableRules([] if self.mode == "append" else sorted(self.key), self.mode, self.version, recipe)

    @property
    def delete_columns(self) -> set[str]:
        """The words of `delete_when` that may name a column."""
        words = re.findall(r"""'(?:[^'\\]|\\.)*'|::\s*\w+|\w+\s*\(|(\w+)""", self.delete_when or "")
        return {word.lower() for word in words if word}

    @property
    def reads_each_snapshot(self) -> bool:
        """Whether each is a batch of its own."""
        return self.mode == "snapshot" and each_snapshot_counts(self.version, self.insert_only)

    def encode(self) -> bytes:
        return encode(vars(self), _VERSION)

    @classmethod
    def decode(cls, body: bytes, url: str) -> JobSpec:
        fields = decode(body, url, _VERSION)
        fields.update(options=ReadOptions(**fields["options"]), transform=TransformSpec(**fields["transform"]))
        return cls(**fields)
