"""The small records that a pipeline's tasks and its job leave each other under `notes/`."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Self


class Note:
    """A dataclass that is stored as JSON. Its defaults stand where it, or one of its fields, was never written."""

    NAME: ClassVar[str]
    VERSION: ClassVar[int] = 1

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        """Fields that an earlier version stored, and this one has no use for, are passed over."""
        return cls(**{name: value for name, value in fields.items() if name in cls.__annotations__})

    def to_json(self) -> dict[str, Any]:
        return vars(self)


@dataclass(frozen=True)
class SourceTable(Note):
    """The source's table in the catalog, and what it was last made from."""

    NAME = "crawled"

    database: str = ""
    table: str = ""
    seen: str = ""
    """With a crawler: the journal's head and the crawler's settings at the last crawl."""
    seconds: float | None = None
    settings: str = ""
    """With no crawler: a hash of the settings that the table was defined by."""
    delivery: int = 0
    """With no crawler: the newest delivery whose partition is registered."""


@dataclass(frozen=True)
class DatabaseReader(Note):
    """How the next job run reads a database."""

    NAME = "reader"

    arguments: dict[str, Any] = field(default_factory=dict)
    """For Glue's `create_dynamic_frame.from_options`."""
    complete: bool = False
    """Whether that gives all of the table's rows."""


@dataclass(frozen=True)
class SealedEntries(Note):
    """The number of the last journal entry that the worker has sealed, where there is no job to keep a bookmark."""

    NAME = "sealed"

    through: int = 0


@dataclass(frozen=True)
class RemovedBatches(Note):
    """The id of the newest batch whose data is gone. A table whose ledger lacks it cannot be mended from batches."""

    NAME = "removed"

    through: str = ""


@dataclass(frozen=True)
class DiscardedBatches(Note):
    """The batches that were given up, by id, each with `reason`, `by` and `at`. A load records them and no rows."""

    NAME = "discarded"

    batches: dict[str, dict[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class QualityFolder(Note):
    """Where the pipeline's quality results were last written."""

    NAME = "quality"

    results: str | None = None


@dataclass(frozen=True)
class TableTypes(Note):
    """The target's columns as they were last seen, by normalised name, from which a batch takes its types."""

    NAME = "table"
    VERSION = 2

    columns: dict[str, str] = field(default_factory=dict)
    """Text has no size, since a load widens it. A column that has had no value yet has no type, and is left out."""
    declared: list[str] = field(default_factory=list)
    """Those whose type someone chose. The others' types were guessed."""
    fixed_texts: dict[str, str] = field(default_factory=dict)
    """Under quarantine, the type and size of each text column that a load cannot widen."""
