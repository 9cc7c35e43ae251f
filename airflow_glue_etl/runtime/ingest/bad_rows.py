"""The rows that are not loaded: their count, their reasons, and their records in quarantine."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.ingest.blocks import FileFault

ROWS_PER_PIECE = 1 << 33
"""`_row` is a row's line in its piece, plus this for each piece before. So a low one is the line in the file."""
MAX_QUARANTINE_BYTES = 128 * 2**20
"""For one piece of a file."""

LinesBefore = Mapping[tuple[str, int], int]
"""By a file's name and a piece's index."""

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def line_number(name: str, row: int, lines_before: LinesBefore) -> int | None:
    """None for rows that have none, such as a database's."""
    piece, line = divmod(row, ROWS_PER_PIECE)
    before = lines_before.get((name, piece)) if piece else 0
    return None if before is None else before + line


@dataclass
class BadRows:
    counts: Counter[str] = field(default_factory=Counter)
    """By source file."""
    totals: Counter[str] = field(default_factory=Counter)
    """All of each file's rows, good and bad."""
    firsts: dict[str, tuple[int, str]] = field(default_factory=dict)
    """Each file's first bad row, and the reason."""
    records: bytearray = field(default_factory=bytearray)
    """A line for each: its file and `_row`, a tab, and the rest. Its line in the file is not known yet."""

    def note(self, name: str, row: int, reason: str) -> None:
        self.firsts[name] = min(self.firsts.get(name, (row, reason)), (row, reason))

    def keep(self, name: str, row: int, reason: str, content: Mapping[str, Any]) -> None:
        self.records += f"{_encode([name, row])}\t{_encode({'reason': reason, **content})}\n".encode()
        if len(self.records) > MAX_QUARANTINE_BYTES:
            problem = f"has over {MAX_QUARANTINE_BYTES >> 20} MB of bad rows, which is too much to quarantine"
            raise FileFault(f"{problem}. The first: {self.firsts[name][1]}. Fix the file, or the settings.")

    @classmethod
    def of_all(cls, parts: Iterable[BadRows]) -> BadRows:
        whole = cls()
        for part in parts:
            whole.counts += part.counts
            whole.totals.update(part.totals)
            for name, first in part.firsts.items():
                whole.note(name, *first)
        return whole

    def after(self, earlier: BadRows) -> BadRows:
        """Together with those from before a transform. Rows that it filtered, or added, are among the totals."""
        both = BadRows.of_all([earlier, self])
        both.totals = earlier.totals | (earlier.counts + self.totals)
        return both

    def check(self, limit: str, lines_before: LinesBefore) -> None:
        """Raises DataError if a file has more bad rows than `max_bad_rows` allows."""
        share = Fraction(limit[:-1]) / 100 if limit.endswith("%") else None
        over = sorted(
            name
            for name, count in self.counts.items()
            if count > (int(limit) if share is None else share * self.totals[name])
        )
        if over:
            name, *others = over
            more = f" {len(others):,} more files have too many: {', '.join(others[:20])}" if others else ""
            raise DataError(
                f"{name}: {self.counts[name]:,} of {self.totals[name]:,} rows are bad, and max_bad_rows is {limit}. "
                f"The first: {self._example(name, lines_before)}. Fix the data or the column's type, or raise "
                f"max_bad_rows: at 100% every bad row is quarantined.{more}"
            )

    def _example(self, name: str, lines_before: LinesBefore) -> str:
        row, reason = self.firsts[name]
        return f"row {line}, {reason}" if (line := line_number(name, row, lines_before)) else reason

    def error(self, lines_before: LinesBefore) -> DataError:
        examples = {name: self._example(name, lines_before) for name in sorted(self.firsts)}
        name, example = next(iter(examples.items()))
        summary = (
            f"{name}: {example}. Bad rows in all: {self.counts.total():,}. Fix the data or the column's type, "
            "list what stands for NULL in source.null_values, or set on_bad_rows: quarantine."
        )
        others = (f"{name}: {self.counts[name]:,} bad, such as {example}" for name, example in examples.items())
        return DataError("\n".join([summary, *list(others)[1:20]]))


def numbered(records: bytes, lines_before: LinesBefore) -> bytes:
    """The JSON lines for quarantine."""
    lines = []
    for record in records.split(b"\n")[:-1]:
        place, _, rest = record.partition(b"\t")
        name, row = json.loads(place)
        line = line_number(name, row, lines_before)
        lines.append(
            b"%s,%s\n" % (_encode({"source_file": name, **({"row": line} if line else {})})[:-1].encode(), rest[1:])
        )
    return b"".join(lines)
