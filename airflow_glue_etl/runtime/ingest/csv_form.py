"""Finds a CSV file's separator and header from its first lines."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise, starmap

from airflow_glue_etl.runtime.columns import normalise_name
from airflow_glue_etl.runtime.ingest.blocks import FileFault
from airflow_glue_etl.runtime.ingest.text import Head
from airflow_glue_etl.runtime.spec import ReadOptions

SEPARATORS = ",;\t|"
_RARE_SEPARATORS = " :^~\x01"
_SAMPLE_RECORDS = 50
_WHOLE_NUMBER = re.compile(r"-?\d+")
_FRACTION_OR_DATE = re.compile(r"-?\d+[.,]\d+|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T]\d.*)?")
_GIVE_HEADER = "List the column names in source.header, or give the header's line as source.header_row."


@dataclass(frozen=True)
class CsvForm:
    separator: str
    skip: int
    """The lines above the first row of data: a `sep=` line, titles, blank lines and the header."""
    cells: tuple[str, ...]
    """The header as written, with the empty cells that trailing separators leave. A row may have those too."""

    @property
    def headers(self) -> tuple[str, ...]:
        named = max(place for place, cell in enumerate(self.cells, 1) if cell)
        return tuple(cell or f"Unnamed {place}" for place, cell in enumerate(self.cells[:named], 1))


@dataclass(frozen=True)
class _Record:
    first_line: int
    last_line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    def named(self, names: Collection[str]) -> int:
        return sum(name in names for name in set(map(normalise_name, self.cells)))


def csv_form(head: Head, options: ReadOptions, expected: Collection[str] = ()) -> CsvForm | None:
    """None if the file holds nothing, not even a header. `expected` are the names that show a line to be a header."""
    if not (options.header or options.header_row) and re.match(r'[\s[]*\{\s*"', head.text):
        raise FileFault("is JSON. Check source.format.")
    hint = re.match(r'"?sep=([^\n])"?[,;\t]*(?:\n|\Z)', head.text, re.IGNORECASE)
    above = options.header_row - 1 if options.header_row else int(bool(hint))
    given = options.separator or (hint[1] if hint else None)
    candidates = [given] if given else [mark for mark in SEPARATORS if mark == "," or mark in head.text]
    samples = {mark: records for mark in candidates if (records := _records(head, mark, above, options))}
    if len(samples) < len(candidates):
        if head.whole and not (options.header_row and head.text.strip()):
            return None
        raise FileFault("has no header where one was looked for. Check source.format and source.header_row.")
    if options.header:
        return _with_given_header(samples, options.header, above, has_own=bool(options.header_row))
    tables = (
        samples if options.header_row else {mark: _without_titles(rows, expected) for mark, rows in samples.items()}
    )
    separator = _best_separator(tables, {mark: len(records[0].cells) for mark, records in tables.items()}, expected)
    top, (first, *rows) = samples[separator][0], tables[separator]
    if not (options.header_row or first.named(expected)):
        suspects = first.cells if first != top else first.cells[:1]  # years make fair names, but not everywhere
        if any(map(_WHOLE_NUMBER.fullmatch, suspects)) or any(map(_FRACTION_OR_DATE.fullmatch, first.cells)):
            raise FileFault(f"looks like data, not a header. {_GIVE_HEADER}", first.first_line)
        titles = samples[separator][: -len(rows) - 1]
        unclear = titles and not top.cells[0].startswith("#") and not _has_figures(rows)
        if unclear and len(top.cells) > 1 and not any(starmap(_blank_between, pairwise([*titles, first]))):
            advice = "Give the header's line as source.header_row. If it lacks names, also list all in source.header."
            raise FileFault(f"may be a title, or a header with too few names. {advice}", top.first_line)
        may_be_column = not _blank_between(top, first) or len(titles) > len(rows) + 1
        if unclear and len(top.cells) == 1 and may_be_column and not given:
            raise FileFault(
                f"may be a title above columns that {separator!r} separates, or the header of a single column. Set "
                "source.separator: to that character, or for a single column to one that the file does not have.",
                top.first_line,
            )
    if not given and len(first.cells) == 1 and not first.named(expected):
        _refuse_rare_separators(head, above, options)
    return CsvForm(separator, first.last_line, tuple(first.cells))


def _with_given_header(samples: dict[str, list[_Record]], header: list[str], above: int, has_own: bool) -> CsvForm:
    separator = _best_separator(samples, dict.fromkeys(samples, len(header)))
    first = samples[separator][0]
    given, found = list(map(normalise_name, header)), list(map(normalise_name, first.cells))
    if has_own or all(cell in ("", name) for cell, name in zip(found, [*given, *[""] * len(found)], strict=False)):
        in_data = not has_own and 2 * first.filled < len(header)  # a row that is nearly empty
        return CsvForm(separator, above if in_data else first.last_line, tuple(header))
    if sorted(filter(None, found)) == sorted(given):
        return CsvForm(separator, first.last_line, tuple(first.cells))
    if 2 * len(set(found) & set(given)) >= max(len(given), 3):
        advice = "If it is one, give its line as source.header_row; or remove source.header to use the file's names."
        raise FileFault(f"looks like a header, with other names than source.header. {advice}", first.first_line)
    return CsvForm(separator, above, tuple(header))


def _records(head: Head, separator: str, above: int, options: ReadOptions) -> list[_Record]:
    """The first records that are not blank, leaving out the `above` lines at the top."""
    lines = islice(io.StringIO(head.text), above, None)
    escape = options.escape_character if options.escape_character != separator else None
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", escapechar=escape)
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


def _blank_between(above: _Record, below: _Record) -> bool:
    return below.first_line > above.last_line + 1


def _usual_width(records: list[_Record]) -> int:
    counts = Counter(len(record.cells) for record in records)
    return max(counts, key=lambda count: (counts[count], count))


def _from_evident_header(records: list[_Record], expected: Collection[str]) -> list[_Record]:
    """Titles may outnumber a table's lines. So look for known names, or else for where single cells give way to it."""
    place = max(range(len(records)), key=lambda place: records[place].named(expected))
    if not records[place].named(expected) or _has_figures([records[place]]):
        place = next((place for place, record in enumerate(records) if len(record.cells) > 1), 0)
        if not (place and _blank_between(records[place - 1], records[place])):
            return records
    header = records[place]
    # A name may also be a value, in a row below a header that is as wide, or in a last row with a field too many.
    reach = header.filled - 1 - (header is records[-1] and place > 1 and header.filled > 2)
    rivals = [above for above in records[:place] if any(above.cells[reach:])]
    is_sure = not rivals or (header.named(expected) > 1 and not any(above.named(expected) for above in rivals))
    return records[place:] if is_sure and _usual_width(records[place:]) == len(header.cells) else records


def _without_titles(records: list[_Record], expected: Collection[str]) -> list[_Record]:
    """A title fills at most half of the table's width, or fills less than all and is set off as a comment is."""
    records = _from_evident_header(records, expected)
    usual = _usual_width(records)
    width = max(record.filled for record in records if len(record.cells) == usual)
    for place, record in enumerate(records[:-1]):
        below = records[place + 1]
        sparse, gap = record.filled * 2 <= width, _blank_between(record, below)
        spans_table = any(record.cells[width - 1 :]) and not (sparse and record.cells[0] and gap)
        set_off = record.cells[0].startswith("#") or gap
        is_expected = record.named(expected) and not (set_off or below.named(expected))
        if spans_table or is_expected or not (sparse or set_off):
            return records[place:]
    return records[-1:]


def _best_separator(samples: dict[str, list[_Record]], widths: dict[str, int], expected: Collection[str] = ()) -> str:
    """The one that gives the most known names, then the most records of the header's width. Failing both, the comma."""

    def score(mark: str) -> tuple[int, int, int]:
        width, records = widths[mark], samples[mark]
        fitting = sum(len(record.cells) == width for record in records) if width > 1 else 0
        return (records[0].named(expected) if 2 * fitting > len(records) else 0), fitting, width

    best, *others = sorted(samples, key=score, reverse=True)
    if others and score(best)[1] and score(best) == score(others[0]):
        raise FileFault(f"could be separated by {best!r} or by {others[0]!r}. Set source.separator.")
    return best


def _has_figures(rows: list[_Record]) -> bool:
    cells = (cell for row in rows for cell in row.cells)
    return any(_WHOLE_NUMBER.fullmatch(cell) or _FRACTION_OR_DATE.fullmatch(cell) for cell in cells)


def _refuse_rare_separators(head: Head, above: int, options: ReadOptions) -> None:
    """Such a character is as likely to be text, so it is never taken for the separator unasked."""
    for mark in _RARE_SEPARATORS:
        records = _records(head, mark, above, options)
        width = len(records[0].cells) if records else 0
        alike = [record for record in records[1:] if len(record.cells) == width]
        if width > 1 and 2 * len(alike) >= len(records) and (width > 2 or mark != " " or _has_figures(alike)):
            advice = f'Set source.separator to {mark!r}, or to "," if it has a single column.'
            raise FileFault(f"may have {width} columns that {mark!r} separates. {advice}")
