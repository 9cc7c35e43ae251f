"""What the reader of each format takes and gives: a piece of a file in, blocks of untyped rows out."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.store.records import SourceFile

BLOCK_BYTES = 16 * 2**20
"""About this much of a piece is in memory at once."""
MAX_ROW_BYTES = 16 * 2**20


class FileFault(DataError):
    """A file that cannot be loaded at all, even where bad rows are quarantined. `problem` follows its name."""

    def __init__(self, problem: str, row: int | None = None) -> None:
        super().__init__(problem, row)
        self.problem, self.row = problem, row

    def __str__(self) -> str:
        return self.about("it")

    def about(self, url: str, rows_before: int = 0) -> str:
        return f"{url}{f', row {rows_before + self.row}' if self.row else ''} {self.problem}"


@dataclass(frozen=True)
class Piece:
    """One of the equal parts of a file. A line belongs to the part in which it begins."""

    file: SourceFile
    index: int = 0
    count: int = 1
    skip: int | None = None
    """How many of its first lines end a row that began in the piece before. None leaves that to a guess."""
    keep_total: bool = False
    """Whether a last row that looks like a total is read as any other."""
    ways: dict[str, str] = field(default_factory=dict)
    """The decimal mark or day order of each column, where the whole file has shown it."""


class Total(NamedTuple):
    """A last row that looks like the sum of the others."""

    row: int
    label_column: str | None
    numbers: dict[str, str]
    has_other_words: bool
    """As `Total sales` has, and so has the firm `Total Wine`."""


@dataclass
class Extent:
    """Where a piece's rows turned out to lie."""

    lines: int = 0
    skipped: int = 0
    overrun: int = 0
    """The lines of later pieces that its last row took."""
    total: Total | None = None


class Form(Enum):
    """What a file says about some values, beyond their text."""

    TYPED = auto()
    """From Parquet or a folder's name: their Arrow type describes them."""
    CELL = auto()
    """Text from a CSV file."""
    STRING = auto()
    """JSON strings, without their quotes."""
    LITERAL = auto()
    """JSON numbers and booleans, as written."""
    NESTED = auto()
    """Objects and arrays, as JSON text."""
    EMBEDDED = auto()
    """Text that its file says is JSON, which has yet to be checked."""


class Values(NamedTuple):
    array: pa.Array
    form: Form


class Malformed(NamedTuple):
    """A row that could not be taken apart."""

    row: int
    reason: str
    text: str | None


@dataclass
class Block:
    headers: tuple[str, ...]
    """The file's own names for its columns, dropped ones too."""
    columns: dict[str, list[Values]]
    """By name in the batch. A column that comes in several forms or spellings has a part for each."""
    rows: pa.Array
    """Each row's line in its piece, or its number in the file. They need not be in order."""
    malformed: list[Malformed] = field(default_factory=list)
    origin: dict[str, pa.Array] = field(default_factory=dict)
    """The bookkeeping columns, where the rows carry their own."""


def counting(first: int, count: int) -> pa.Array:
    """`first`, `first + 1` and so on, without a Python object for each."""
    return (
        pc.cumulative_sum(pa.repeat(1, count), start=first - 1)
        if count > 1000
        else numbers(range(first, first + count))
    )


def numbers(values: object) -> pa.Array:
    return pa.array(values, pa.int64())


def matches(text: pa.Array, pattern: str) -> pa.Array:
    """Whether all of each value matches; NULL for NULL."""
    return pc.match_substring_regex(text, f"^(?:{pattern})$")


def only(values: pa.Array, kept: pa.Array) -> pa.Array:
    """The values, with NULL in place of those that are not kept."""
    return pc.if_else(kept, values, pa.scalar(None, values.type))
