"""What the readers of COPY's formats share: the target's columns, and rows that passed or failed."""

import json
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .tokens import restore_names


@dataclass(frozen=True)
class TargetColumn:
    stored_name: str
    type: str
    length: int | None
    precision: int | None
    scale: int | None
    required: bool
    identity: bool

    @property
    def name(self) -> str:
        return restore_names(self.stored_name)

    @property
    def is_text(self) -> bool:
        return self.type in ("varchar", "bpchar", "text")


@dataclass(frozen=True)
class BadRow:
    line: int
    column: TargetColumn | None
    code: int
    reason: str


@dataclass
class CopiedRows:
    """Part of one file: an array for each column, in the form that PostgreSQL reads."""

    lines: Any
    arrays: list[Any] = field(default_factory=list)
    bad: dict[int, BadRow] = field(default_factory=dict)

    def reject(self, mask: Any, column: TargetColumn, code: int, reason: str) -> None:
        if pc.any(mask).as_py():
            for line in self.lines.filter(mask).to_pylist():
                self.bad.setdefault(line, BadRow(line, column, code, reason))

    def add(self, column: TargetColumn, values: Any) -> None:
        """Add the next column, rejecting the rows that do not fit it."""
        if column.is_text and column.length:
            too_long = pc.greater(pc.binary_length(pc.ascii_rtrim(values, " ")), column.length)
            self.reject(too_long, column, 1204, "String length exceeds DDL length")
        if column.type == "bpchar":
            self.reject(
                pc.invert(pc.string_is_ascii(values)), column, 1220, "Multibyte character not supported for CHAR"
            )
        if column.type == "numeric" and column.precision == 19:
            past = [_is_past_64_bits(value, column.scale or 0) for value in values.to_pylist()]
            self.reject(pa.array(past, pa.bool_()), column, 1207, "Overflow for a DECIMAL of 19 digits")
        if column.required and values.null_count:
            self.reject(pc.is_null(values), column, 1213, "Missing data for not-null field")
        self.arrays.append(values)

    def good(self) -> tuple[Any, Any]:
        """The table of rows that passed, and their line numbers."""
        table = pa.table(self.arrays, names=[str(index) for index in range(len(self.arrays))])
        if not self.bad:
            return table, self.lines
        keep = pc.invert(pc.is_in(self.lines, pa.array(list(self.bad), pa.int64())))
        return table.filter(keep), self.lines.filter(keep)


def _is_past_64_bits(value: Decimal | str | None, scale: int) -> bool:
    try:
        return not -(2**63) <= Decimal(value or 0).scaleb(scale) < 2**63
    except ArithmeticError:  # not a number, which is rejected as such
        return False


def line_numbers(first: int, count: int) -> Any:
    return pc.cumulative_sum(pa.repeat(1, count), start=first - 1)


def stored_super(value: Any) -> str | None:
    """A SUPER value as types.sql stores it."""
    return None if value is None else "\t" + json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=str)


def super_as_json(stored: str) -> str:
    return stored[1:] if stored.startswith("\t") else json.dumps(stored, ensure_ascii=False)
