"""What only all of a file's pieces can settle: where its rows begin, how it writes numbers and dates, and its total."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

import pyarrow.compute as pc

from airflow_glue_etl.runtime.columns import TEXTS, parse_type
from airflow_glue_etl.runtime.ingest import spellings
from airflow_glue_etl.runtime.ingest.bad_rows import ROWS_PER_PIECE
from airflow_glue_etl.runtime.ingest.blocks import Extent, FileFault, Piece, Total
from airflow_glue_etl.runtime.ingest.convert import Example
from airflow_glue_etl.runtime.ingest.rules import Rules
from airflow_glue_etl.runtime.ingest.s3_file import FileChanged
from airflow_glue_etl.runtime.ingest.share import Connect, PieceReport, open_piece, read_blocks
from airflow_glue_etl.runtime.ingest.spellings import EXACT, MARKS
from airflow_glue_etl.runtime.store.content import digest_of
from airflow_glue_etl.runtime.store.records import SourceFile

Sums = dict[tuple[str, str], Decimal]
"""By column and decimal mark."""


class WholeFile:
    def __init__(self, reports: Sequence[PieceReport]) -> None:
        self.reports, self.file = reports, reports[0].piece.file

    def as_read(self) -> SourceFile:
        first, digest = self.reports[0], digest_of([report.hash for report in self.reports])
        content = replace(self.file, etag=first.etag or "", size=first.size, digest=digest if first.hash else "")
        return replace(content, is_empty=not any(report.rows_read for report in self.reports))

    def lines_before(self, index: int) -> int:
        return sum(report.extent.lines for report in self.reports[:index])

    def misplaced(self) -> Iterator[Piece]:
        """The pieces that began elsewhere than the one before them ended, each with its right beginning."""
        sure, overrun = True, None
        for report in self.reports:
            wrong = overrun is not None and overrun != report.extent.skipped
            if wrong and (report.fault or report.extent.lines):
                yield replace(report.piece, skip=overrun)
            elif report.fault and sure:
                return
            if overrun is not None and not report.fault and overrun >= report.extent.lines:
                overrun -= report.extent.lines
            else:
                sure, overrun = sure and not wrong, None if report.fault else report.extent.overrun

    def fault(self) -> str | None:
        """Those of later pieces may follow from the first."""
        faults = ((index, report.fault) for index, report in enumerate(self.reports) if report.fault)
        return next((fault.about(self.file.url, self.lines_before(index)) for index, fault in faults), None)

    def misread(self, is_one_file: bool) -> list[Piece]:
        """The pieces that took another decimal mark or day order than the file shows.

        Raises FileFault if it is unclear. Rows that Spark has gathered from many files settle nothing for each other.
        """
        shown: dict[str, dict[str, Example]] = {}
        habits = [pair for report in self.reports for pair in report.habits.items()]
        for name, habit in habits:
            shown[name] = habit.shown | shown.get(name, {})
        commas = any("," in ways for ways in shown.values())
        shown = shown if is_one_file else {}
        for name, ways in shown.items():
            if len(ways) > 1:
                (_, one), other = sorted(ways.values())
                self._refuse(name, other, f'is written in another way than "{one}"', next(iter(ways)) in MARKS)
        settled = {name: way for name, ways in shown.items() for way in ways}
        for name, habit in habits:
            if name not in settled and habit.unsure:
                is_number = spellings.is_number(habit.unsure[1])
                doubt = "a decimal mark or a thousands mark" if is_number else "the day or the month first"
                self._refuse(name, habit.unsure, f"could have {doubt}", is_number)
            if name not in settled and habit.pointed and commas:
                self._refuse(name, habit.pointed, "could have a thousands point, as the file has decimal commas", True)
        return [
            replace(report.piece, ways=settled)
            for report in self.reports
            if any(habit.assumed - {settled.get(name, ".")} for name, habit in report.habits.items())
        ]

    def _refuse(self, name: str, example: Example, doubt: str, is_number: bool) -> None:
        index, row = divmod(example[0], ROWS_PER_PIECE)
        advice = 'Set source.decimal_mark to "," or ".".' if is_number else "Set source.date_order to dmy or mdy."
        raise FileFault(
            f'is ambiguous: column {name}: "{example[1][:60]}" {doubt}. {advice}', row + self.lines_before(index)
        )

    @property
    def with_total(self) -> PieceReport | None:
        return next((report for report in self.reports if report.extent.total), None)

    def judge_total(self, sums: Sequence[Sums], rules: Rules) -> list[Piece]:
        """Gives the piece to read again if its last row is no total. Raises FileFault if it might then be loaded."""
        report = self.with_total
        assert report
        assert report.extent.total
        total, spec = report.extent.total, rules.spec
        row = total.row + self.lines_before(report.piece.index)
        adds_up = total.numbers and any(_adds_up(total, sums, mark) for mark in MARKS)
        if adds_up and not total.has_other_words:
            print(f"{self.file.url}, row {row} is the total of the rows above it, so it is left out.")
            return []
        keyless = not {total.label_column, *total.numbers}.issuperset(spec.key) and not spec.transform.reshapes
        untyped = parse_type(spec.columns.get(total.label_column or "", "varchar")).kind not in TEXTS
        unloaded = (keyless and spec.transform.filter) or ((keyless or untyped) and spec.on_bad_rows == "quarantine")
        if unloaded or (total.has_other_words and not adds_up):
            return [replace(report.piece, keep_total=True)]
        finding = "and its numbers are" if adds_up else "but its numbers are not"
        raise FileFault(
            f"looks like a total, {finding} the sums of the rows above it. "
            "Set source.footer_rows to 1 to leave it out, or to 0 if it is a row like the others.",
            row,
        )


def column_sums(connect: Connect, rules: Rules, wanted: tuple[Piece, Total]) -> Sums:
    """Of the columns in which the total has a number. What is no number counts for nothing, as in a spreadsheet."""
    piece, total = wanted
    sums: Sums = {}
    with suppress(FileChanged, FileFault):  # which the reading itself reports, or the sums do
        for block in read_blocks(open_piece(connect(), piece), piece, rules, Extent()):
            for name in total.numbers.keys() & block.columns.keys():
                for each in pc.value_counts(block.columns[name][0].array.drop_null()).to_pylist():
                    for mark in MARKS:
                        if (value := _number(each["values"], mark)) is not None:
                            sums[name, mark] = EXACT.fma(value, each["counts"], sums.get((name, mark), 0))
    return sums


def _adds_up(total: Total, sums: Sequence[Sums], mark: str) -> bool:
    for name, text in total.numbers.items():
        written, found = _number(text, mark), sum(part.get((name, mark), 0) for part in sums)
        if written is None:
            return False
        # A total may be rounded to the places that it shows, or carry the noise of adding floats.
        if abs(written - found) > max(Decimal("0.5").scaleb(int(written.as_tuple().exponent)), abs(written) / 10**12):
            return False
    return True


def _number(text: str, mark: str) -> Decimal | None:
    try:
        value = spellings.number(spellings.tidy(text).strip("$€£¥% "), mark)
    except ValueError:
        return None
    return value if value.is_finite() else None
