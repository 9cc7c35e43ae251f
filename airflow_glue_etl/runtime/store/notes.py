"""The small records that a pipeline's tasks and its job leave each other under `notes/`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import ClassVar


@dataclass(frozen=True)
class Note:
    """Its fields are JSON values. Their defaults stand where it, or an earlier version's field, was never written."""

    NAME: ClassVar[str]
    VERSION: ClassVar[int] = 1


@dataclass(frozen=True)
class TableTypes(Note):
    """The target's columns as they were last seen, by normalised name, from which a batch takes its types."""

    NAME = "table"
    VERSION = 2

    columns: dict[str, str] = field(default_factory=dict)
    """Text has no size, since a load widens it. A column that has had no value yet has no type, and is left out."""
    declared: list[str] = field(default_factory=list)
    """Those whose type someone chose. The others' types were guessed."""
