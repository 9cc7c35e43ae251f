"""The stored formats: journal entries, which list deliveries, and manifests, which seal batches."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.store.table_rules import TableRules

MANIFEST_VERSION = 2
"""Version 1 lacks `rules`, `known_before`, a column's `origin` and `since`, and a file's `first` and `digest`."""

JOURNAL_VERSION = 2
"""Version 1 lacks `whole`, `discarded`, and a file's `first`."""

Version = tuple[str, int]
"""A file's name and delivery."""

SOURCE_FILE, DELIVERY, ROW, BATCH = "_source_file", "_delivery", "_row", "_batch"
BOOKKEEPING = {SOURCE_FILE: "varchar(1100)", DELIVERY: "bigint", ROW: "bigint", BATCH: "bigint"}
"""The columns that follow the data's own in every Parquet file of a batch, in this order."""
REASON = "_reason"
"""The column that says why a row is in quarantine."""
SCRIPT_OUTPUT = "/outputs/[0-9]{16}-"
"""Matches the `_source_file` of a script's row that names no file."""


def encode(document: Mapping[str, Any], version: int = 1) -> bytes:
    """One line of JSON that carries the format's version. Dataclasses inside become objects."""
    return json.dumps({"format_version": version, **document}, default=vars, separators=(",", ":")).encode()


def decode(body: bytes, url: str, newest: int = 1) -> dict[str, Any]:
    """The fields of a stored document, of any format version up to `newest`."""
    try:
        document: dict[str, Any] = json.loads(body)
        version = document.pop("format_version")
    except (ValueError, KeyError, AttributeError, TypeError) as error:
        raise PermanentError(
            f"{url} is damaged, or airflow-glue-etl did not write it. Restore or remove it."
        ) from error
    if version not in range(1, newest + 1):
        raise PermanentError(f"{url} has format version {version}, from a later airflow-glue-etl. Upgrade to read it.")
    return document


@dataclass(frozen=True)
class SourceFile:
    """One delivered version of one object."""

    url: str
    etag: str
    size: int
    modified: float
    delivery: int
    """Its place in the lasting order of all deliveries: its time in microseconds, raised to follow the one before."""
    name: str
    """What its rows carry as `_source_file`: the URL at which it was first delivered."""
    group: int
    """Shared by the files of a folder that is one snapshot; otherwise the same as `delivery`."""
    group_size: int = 1
    first: int = 0
    """For new content under the name of a file that was read: the place that it has as a correction. Otherwise 0."""
    digest: str = ""
    """Of the content, once a batch has read it."""
    settled: bool = False
    """Whether it is a rewrite that was loaded as a delivery of its own, and stays one whatever is set now."""
    inherited: bool = False
    """Whether it was read under a journal that this one has taken over. Then it has that reading's digest."""
    corrected: bool = False
    """Whether it is a rewrite that stays a correction in the same way."""
    is_empty: bool = False
    """Whether the batch that read it found no rows."""

    @property
    def version(self) -> Version:
        return self.name, self.delivery

    @property
    def place(self) -> int:
        """Its place in the order of deliveries if a rewrite is a correction."""
        return self.delivery if self.settled else self.first or self.delivery

    @property
    def is_open(self) -> bool:
        """Whether it is a rewrite whose meaning depends on `on_rewrite`."""
        return bool(self.first) and not (self.settled or self.corrected)

    @property
    def corrects_from(self) -> int:
        """As a correction, it replaces the versions of its name from this delivery on."""
        return self.place if self.place < self.delivery else 0

    def corrects(self, if_open: bool) -> bool:
        """Whether it does away with the earlier versions of its name."""
        return self.corrected or (if_open and not self.settled)

    def taken_as(self, correction: bool) -> SourceFile:
        return replace(self, corrected=correction, settled=not correction) if self.is_open else self


@dataclass(frozen=True)
class JournalEntry:
    """What changed in the source since the entry before. Stored as JSON lines: a header, then a line a file."""

    number: int
    token: str
    """Unique, so that an entry is not mistaken for its namesake in a journal that was started afresh."""
    source: str
    files: list[SourceFile]
    removed: list[str] = field(default_factory=list)
    whole: bool = False
    """Whether it lists every file of the source, so that the table's rows are made again."""
    discarded: list[str] = field(default_factory=list)
    """The files that are listed for their new URL alone. Only a reset reads them, as their batch was given up."""

    def encode(self) -> bytes:
        header = encode({k: v for k, v in vars(self).items() if k not in ("files", "removed")}, JOURNAL_VERSION)
        lines = [*map(vars, self.files), *({"removed": url} for url in self.removed)]
        return b"\n".join([header, *(json.dumps(line).encode() for line in lines), b""])

    @classmethod
    def decode(cls, body: bytes, url: str) -> JournalEntry:
        header, *rest = body.splitlines() or [b""]
        fields = decode(header, url, JOURNAL_VERSION)
        lines = [json.loads(line) for line in rest]
        files = [SourceFile(**line) for line in lines if "removed" not in line]
        return cls(**fields, files=files, removed=[line["removed"] for line in lines if "removed" in line])


def latest_files(entries: Iterable[JournalEntry]) -> list[SourceFile]:
    """The files that these entries leave standing, in delivery order. Of one key's entries the latest counts."""
    files: dict[str, SourceFile] = {}
    for entry in sorted(entries, key=lambda entry: entry.number):
        for url in entry.removed:
            files.pop(url, None)
        files.update((file.url, file) for file in entry.files)
    return sorted(files.values(), key=lambda file: (file.delivery, file.url))


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    """A Redshift type. `super` and `time` are text in the Parquet files; `timestamptz` is a timestamp in UTC."""
    width: int = 0
    """The most bytes in any value that is stored as text or binary; 0 if there is none."""
    origin: str | None = None
    """Where the type comes from: `declared` in the settings; `table`, if the user made that column; `guessed` from the
    values or taken from a file; or `blank`, for a column that has had no value yet and is a `varchar` until it does."""
    since: int = 0
    """The first delivery that had the column. A row of an earlier one leaves a stored value as it is."""
    stored: bool = True
    """False for a column that is in the batch only for `delete_when` to read."""


@dataclass(frozen=True)
class DataFile:
    url: str
    size: int


@dataclass(frozen=True)
class Manifest:
    """A sealed batch. Whatever it does not list is never loaded."""

    id: str
    run_id: str
    columns: list[Column] = field(default_factory=list)
    data: list[DataFile] = field(default_factory=list)
    sources: list[SourceFile] = field(default_factory=list)
    """The files that were read, each with the ETag and size that it then had."""
    skipped: list[SourceFile] = field(default_factory=list)
    """Journalled files that were not read: gone from the source, or behind a newer snapshot."""
    rows: int = 0
    rows_read: int = 0
    rows_filtered: int = 0
    """Source rows of which transforms made no row."""
    rows_added: int = 0
    """Rows beyond the first that transforms made of one source row."""
    quarantined: dict[str, int] = field(default_factory=dict)
    """Bad rows, by source file name."""
    complete: bool = False
    """Whether it has all of the source's files, so that their rows in the table can be made again from it."""
    rules: TableRules | None = None
    known_before: str | None = None
    """The note of the source's columns as it was, if this batch changed it. Giving the batch up puts that back."""
    quality: dict[str, Any] | None = None
    load: dict[str, Any] | None = None
    """The batch's ledger entry, added when its data is removed and the manifest moves to the history."""

    def __post_init__(self) -> None:
        if self.rows_read + self.rows_added != self.rows + self.rows_filtered + self.rows_quarantined:
            raise PermanentError(
                f"Batch {self.id} does not add up: {self.rows_read:,} rows read and {self.rows_added:,} added, but "
                f"{self.rows:,} written, {self.rows_filtered:,} filtered and {self.rows_quarantined:,} quarantined. "
                "A source file may have changed while it was read; run again."
            )

    @property
    def number(self) -> int:
        return batch_number(self.id)

    @property
    def group(self) -> int:
        """Its newest delivery; of a snapshot, the first part's."""
        return max((file.group for file in self.sources), default=0)

    @property
    def names_no_file(self) -> bool:
        """Whether it is a script's output, whose rows do not say which source file they are from."""
        return all(re.search(SCRIPT_OUTPUT, file.name) for file in self.sources)

    @property
    def rows_quarantined(self) -> int:
        return sum(self.quarantined.values())

    def encode(self) -> bytes:
        return encode(vars(self), MANIFEST_VERSION)

    @classmethod
    def decode(cls, body: bytes, url: str) -> Manifest:
        fields = decode(body, url, MANIFEST_VERSION)
        for name, kind in ("columns", Column), ("data", DataFile), ("sources", SourceFile), ("skipped", SourceFile):
            fields[name] = [kind(**item) for item in fields[name]]
        return cls(**{**fields, "rules": fields.get("rules") and TableRules(**fields["rules"])})


def new_batch_id(run_id: str) -> str:
    """Ids sort in the order that their batches were begun."""
    return f"{time.time_ns() // 1000}-{run_id}"


def batch_number(batch_id: str) -> int:
    """The microsecond at which a batch was begun, which its rows carry as `_batch`."""
    return int(batch_id.partition("-")[0])
