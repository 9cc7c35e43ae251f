"""Finds a CSV file's separator and header from its first lines."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.files.names import column_names
from airflow_glue_etl.runtime.files.text import Head
from airflow_glue_etl.runtime.spec import ReadOptions

SEPARATORS = ",;\t|"
_SAMPLE_RECORDS = 50
_WHOLE_NUMBER = re.compile(r"-?\d+")
_FRACTION_OR_DATE = re.compile(r"-?\d+[.,]\d+|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T]\d.*)?")


@dataclass(frozen=True)
class CsvForm:
    separator: str
    skip: int
    """The lines above the first row of data: a `sep=` line, titles, blank lines and the header."""
    header: tuple[str, ...]
    """As written, with the empty cells that trailing separators leave. A row may have those too, if they are empty."""
    names: tuple[str, ...]
    """The normalised names of the columns, without those empty cells."""
    multiline: bool
    """Whether a quoted line break was seen. False says nothing about the rest of the file."""


@dataclass(frozen=True)
class _Record:
    first_line: int
    last_line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


def csv_form(head: Head, options: ReadOptions) -> CsvForm | None:
    """None if the file holds nothing, not even a header. Raises DataError where the form is ambiguous."""
    told = bool(options.header or options.header_row)
    if not told and re.match(r'[\s[]*\{\s*"', head.text):
        raise DataError(f"{head.url} is JSON. Check source.format.")
    hint = re.match(r'"?sep=([^\r\n])"?[,;\t]*(?:[\r\n]|\Z)', head.text, re.IGNORECASE)
    above = options.header_row - 1 if options.header_row else int(bool(hint))
    given = options.separator or (hint[1] if hint else None)
    candidates = [given] if given else [mark for mark in SEPARATORS if mark in head.text] or [","]
    samples = {mark: _records(head, mark, above) for mark in candidates}
    if not all(samples.values()):
        if head.whole and not (options.header_row and head.text.strip()):
            return None
        raise DataError(f"{head.url} has no header where one was looked for. Check source.header_row.")
    tops = {mark: records[0] for mark, records in samples.items()}
    if not told:
        samples = {mark: _without_titles(records) for mark, records in samples.items()}
    separator = _best_separator(samples, head.url)
    records = samples[separator]
    first = records[0]
    header = tuple(options.header or first.cells)
    skip = above if options.header and not options.header_row else first.last_line
    if not told and _looks_like_data(first, below_title=first != tops[separator]):
        raise DataError(
            f"{head.url}: line {first.first_line} ({separator.join(header)[:60]!r}) looks like data, not a header. "
            "List the column names in source.header, or give the header's line as source.header_row."
        )
    named = max(place for place, cell in enumerate(header, 1) if cell)
    multiline = any(record.last_line > max(record.first_line, skip) for record in records)
    return CsvForm(separator, skip, header, column_names(header[:named], head.url), multiline)


def _records(head: Head, separator: str, above: int) -> list[_Record]:
    """The first records that are not blank, leaving out the `above` lines at the top."""
    lines = islice(io.StringIO(head.text, newline=""), above, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
    records: list[_Record] = []
    done = 0
    with suppress(csv.Error):  # a field too long for the module ends the sample; the real reader judges it
        for cells in reader:
            record = _Record(above + done + 1, above + reader.line_num, [cell.strip() for cell in cells])
            done = reader.line_num
            if record.filled:
                records.append(record)
            if len(records) == _SAMPLE_RECORDS:
                return records
    return records if head.whole else records[:-1] or records


def _without_titles(records: list[_Record]) -> list[_Record]:
    """A title fills at most half of the table's width, or fills less than all and is set off as a comment is."""
    counts = Counter(len(record.cells) for record in records)
    usual = max(counts, key=lambda count: (counts[count], count))
    width = max(record.filled for record in records if len(record.cells) == usual)
    for place, record in enumerate(records[:-1]):
        spans_table = any(record.cells[width - 1 :])
        set_off = record.cells[0].startswith("#") or records[place + 1].first_line > record.last_line + 1
        if spans_table or not (record.filled * 2 <= width or set_off):
            return records[place:]
    return records[-1:]


def _best_separator(samples: dict[str, list[_Record]], url: str) -> str:
    """The one that cuts the most records into as many cells as the header has."""

    def score(mark: str) -> tuple[int, int]:
        width = len(samples[mark][0].cells)
        return (sum(len(record.cells) == width for record in samples[mark]) if width > 1 else 0), width

    best, *others = sorted(samples, key=score, reverse=True)
    if others and score(best)[0] and score(best) == score(others[0]):
        raise DataError(f"{url} could be separated by {best!r} or by {others[0]!r}. Set source.separator.")
    return best


def _looks_like_data(record: _Record, below_title: bool) -> bool:
    """Years make fair column names, but not for the first column, nor where a header may have been passed over."""
    suspects = record.cells if below_title else record.cells[:1]
    return any(map(_WHOLE_NUMBER.fullmatch, suspects)) or any(map(_FRACTION_OR_DATE.fullmatch, record.cells))
