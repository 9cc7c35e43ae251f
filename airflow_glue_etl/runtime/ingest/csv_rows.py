"""Takes the lines of a CSV file apart.

Arrow's parser is fast, but lets a stray quote swallow rows and keeps the spaces around cells. So it gets only the lines
that a regular expression has shown to be tidy rows, and Python reads the others one by one.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property, reduce
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from airflow_glue_etl.runtime.ingest.blocks import FileFault, Malformed, counting, matches, numbers, only
from airflow_glue_etl.runtime.ingest.csv_form import CsvForm
from airflow_glue_etl.runtime.spec import ReadOptions

LineAt = Callable[[int], str | None]
"""A line by its place in the block, which may be past the block's end; None past the file's."""

FEWEST_CELLS_FOR_ARROW = 2_000
_NULL = "\r"  # which no cell has, as all line ends are LF
_MAY_BE_ESCAPED = (
    "has a backslash that may be an escape. Set source.escape to '\\' if a backslash escapes the next character, or to "
    "none if it is plain text. If \\N stands for NULL, list it in source.null_values."
)


class Record(NamedTuple):
    cells: list[str] | None
    """None if its quotes are wrong."""
    text: str
    lines: int


class Grammar:
    """Reads one record. A quote counts only at the start of a cell, so `5" disk` is plain text."""

    def __init__(self, separator: str, escape: str | None, nulls: list[str]) -> None:
        self.separator, self.escape = separator, escape
        # These are matched as written: `\N` is NULL and `\\N` is text, but they are alike once unescaped.
        self.nulls = [text for text in nulls if escape and escape in text]
        mark, sign = re.escape(separator), re.escape(escape or "")
        space, escaped = "" if separator == " " else " *+", f"|{sign}." if escape else ""
        inside, bare = f'(?:[^"{sign}]++|""{escaped})*+', f'(?!")(?:[^{mark}{sign}]++{escaped})*+'
        cell = f'{space}(?:"{inside}"{space}|{bare}){mark}'
        self._cells = re.compile(f'{space}(?:"({inside})"{space}|({bare})){mark}', re.S).findall
        self._is_sound = re.compile(f"(?:{cell})*+", re.S).fullmatch
        self._ends_in_quotes = re.compile(f'(?:{cell})*+{space}"{inside}', re.S).fullmatch
        self._ends_in_escape = re.compile(f"(?:{cell})*+{space}{bare}{sign}" if escape else "(?!)", re.S).fullmatch
        # Spark leaves the character alone in a cell that it does not quote, so it escapes only what needs it.
        self._unescape = re.compile(f'{sign}([{sign}{mark}"\'\n])|"(")').sub
        self._unescape_bare = re.compile(f"{sign}([{sign}{mark}\"'\n])").sub

    def record(self, line_at: LineAt, place: int, opening: str = "") -> Record:
        """`opening` is a quote if the line is taken to begin inside one."""
        line = opening + (line_at(place) or "")
        if '"' not in line and not (self.escape and self.escape in line):
            return Record([cell.strip(" ") for cell in line.split(self.separator)], line, 1)
        parts = [line]
        while opening := '"' if self._ends_in_quotes(f"{line}\n") else "x" if self._ends_in_escape(line) else "":
            if (following := line_at(place + len(parts))) is None:
                return Record(None, "\n".join([*parts, ""]), len(parts))
            parts.append(following)
            line = opening + following
        text = "\n".join(parts)
        if not self._is_sound(text + self.separator):
            return Record(None, text, len(parts))
        pairs = self._cells(text + self.separator)
        if not self.escape:
            return Record([quoted.replace('""', '"') or bare.rstrip(" ") for quoted, bare in pairs], text, len(parts))
        cells = [
            _NULL
            if (quoted or bare.rstrip(" ")) in self.nulls
            else self._unescape(r"\1\2", quoted) or self._unescape_bare(r"\1", bare.rstrip(" "))
            for quoted, bare in pairs
        ]
        return Record(cells, text, len(parts))


class Rows(NamedTuple):
    columns: list[pa.Array]
    lines: pa.Array
    malformed: list[Malformed]
    overrun: int
    """The lines after the block that its last row took."""


class Dialect:
    """How the rows of one file are written."""

    def __init__(self, form: CsvForm, options: ReadOptions) -> None:
        self.form, self.options, self.width = form, options, len(form.headers)
        self.grammar = Grammar(form.separator, options.escape_character, options.null_values)
        self.doubts_null = "\\N" not in options.null_values

    def fits(self, cells: list[str] | None) -> bool:
        return cells is not None and self.width <= len(cells) <= len(self.form.cells) and not any(cells[self.width :])

    def rows(self, text: str, first: int, count: int, ahead: LineAt) -> Rows:
        """`text` has `count` lines, of which the first has the number `first`."""
        careful = _Careful(self, text, first, count, ahead)
        if count * self.width < FEWEST_CELLS_FOR_ARROW or not self.form.separator.isascii():
            careful.read(range(count))
            return careful.rows()
        places = counting(0, count)
        if not matches(pa.array([text]), f"(?:(?:{self._tidy})\n)*")[0].as_py():
            lines = pa.array(careful.lines, pa.string())
            untidy = pc.invert(matches(lines, self._tidy))
            taken = careful.read(places.filter(untidy).to_pylist())
            places = places.filter(pc.invert(pc.is_in(places, numbers(taken))))
            text = "".join(f"{careful.lines[place]}\n" for place in places.to_pylist())
        if not text:
            return careful.rows()
        columns, parsed = self._parse(text.encode(), places)
        # What Arrow passed over, and the rows that may be blank or another header.
        odd = pc.or_(pc.equal(columns[0], self.form.cells[0]).fill_null(False), _all_null(columns))
        odd = reduce(pc.or_, (column.is_valid() for column in columns[self.width :]), odd)
        if odd.true_count:
            columns, parsed = [column.filter(pc.invert(odd)) for column in columns], parsed.filter(pc.invert(odd))
        if len(parsed) < len(places):
            careful.read(places.filter(pc.invert(pc.is_in(places, parsed))).to_pylist())
        rest = careful.rows()
        if len(rest.lines):
            columns = [pa.concat_arrays(pair) for pair in zip(columns, rest.columns, strict=False)]
        return rest._replace(columns=columns[: self.width], lines=pa.concat_arrays([pc.add(parsed, first), rest.lines]))

    def may_be_escaped(self, record: Record, line_at: LineAt, place: int) -> bool:
        """Whether a row that was read with no escape may come from a writer that has one."""
        cells, text, lines = record
        if text == "\\" or (self.doubts_null and "\\N" in (cells or ())):  # as MySQL writes CRLF and NULL
            return True
        # Such a writer does not double quotes, so each of its cells is in the text as it is.
        suspects = [cell for cell in cells or () if "\\" in cell and cell in text and self._has_only_escapes(cell)]
        if self.fits(cells) and not suspects and not (lines > 1 and '\\"' in text):
            return False
        escaped = self._with_escape.record(line_at, place).cells
        return self.fits(escaped) and escaped != cells

    @cached_property
    def _with_escape(self) -> Grammar:
        return Grammar(self.form.separator, "\\", [])

    @cached_property
    def _has_only_escapes(self) -> Callable[[str], object]:
        """Not so a path, with a backslash before a letter; nor JSON, with one before only some of its quotes."""
        signs = rf"\\\n{re.escape(self.form.separator)}"
        return re.compile(rf"""(?:[^\\"]|\\["'{signs}])*+\\?|(?:[^\\]|\\[{signs}])*+\\?""").fullmatch

    @cached_property
    def _tidy(self) -> str:
        """A line that is one row, with no space around a cell and nothing that may be an escape."""
        escape, mark = self.options.escape, rf"\x{{{ord(self.form.separator):x}}}"
        sign = "" if escape == "none" else rf"\x{{{ord(escape or chr(92)):x}}}"
        edge, within = rf'[^ "\n\x{{feff}}{mark}{sign}]', rf'[^"\n{sign}]'
        if not escape:
            text = rf"""\\[^ "'\n\\{mark}{"N" * self.doubts_null}]"""
            edge, within = f"(?:{edge}|{text})", f"(?:{within}|{text})"
        cell = f'(?:{edge}(?: *{edge})*|"(?:{within}|"")*")'
        return f"(?:{cell}?{mark})+{cell}?|{cell}"

    def _parse(self, data: bytes, places: pa.Array) -> tuple[list[pa.Array], pa.Array]:
        """The cells of the lines that have as many as the first, and those lines' places."""
        first_line = self.grammar.record(lambda _: data[: data.index(b"\n")].decode(), 0).cells
        names = list(map(str, range(len(first_line) if first_line and self.fits(first_line) else self.width)))
        refused: list[int] = []

        def refuse(row: Any) -> str:
            refused.append(row.number - 1)
            return "skip"

        def parse(block_size: int) -> pa.Table:
            refused.clear()
            return pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=block_size),
                pyarrow.csv.ParseOptions(delimiter=self.form.separator, invalid_row_handler=refuse),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            )

        try:
            table = parse(2**20)  # which the processor's cache holds
        except pa.ArrowInvalid:  # a longer line
            table = parse(len(data) + 1)
        if refused:
            places = places.filter(pc.invert(pc.is_in(counting(0, len(places)), numbers(refused))))
        return [column.combine_chunks() for column in table.columns], places


def _all_null(columns: list[pa.Array]) -> pa.Array:
    fullest = min(columns, key=lambda column: column.null_count)
    return reduce(pc.and_, map(pc.is_null, columns)) if fullest.null_count else fullest.is_null()


class _Careful:
    """Gathers the rows of a block that Python reads."""

    def __init__(self, dialect: Dialect, text: str, first: int, count: int, ahead: LineAt) -> None:
        self.dialect, self.text, self.first, self.count, self.ahead = dialect, text, first, count, ahead
        self.cells: list[str] = []
        self.numbers: list[int] = []
        self.malformed: list[Malformed] = []
        self.overrun = 0

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")[:-1]

    def line_at(self, place: int) -> str | None:
        return self.lines[place] if place < self.count else self.ahead(place - self.count)

    def read(self, places: range | list[int]) -> list[int]:
        """Read the rows that begin on these lines. Gives the places of all the lines that they take."""
        taken: list[int] = []
        for place in places:
            if not taken or place > taken[-1]:
                record = self.dialect.grammar.record(self.line_at, place)
                self._add(record, place)
                taken += range(place, place + record.lines)
        self.overrun = max(self.overrun, taken[-1] + 1 - self.count if taken else 0)
        return taken

    def rows(self) -> Rows:
        width = self.dialect.width
        columns = [pa.array([cell or None for cell in self.cells[place::width]], pa.string()) for place in range(width)]
        if self.dialect.grammar.nulls:
            columns = [only(column, pc.not_equal(column, _NULL)) for column in columns]
        return Rows(columns, numbers(self.numbers), self.malformed, self.overrun)

    def _add(self, record: Record, place: int) -> None:
        dialect, (cells, text, _), number = self.dialect, record, self.first + place
        if "\\" in text and not dialect.options.escape and dialect.may_be_escaped(record, self.line_at, place):
            raise FileFault(_MAY_BE_ESCAPED, number)
        if cells is None and "\n" in text:
            advice = "Quote whole values, and double the quotes inside them."
            raise FileFault(f"has a quote that is not closed properly. {advice}", number)
        if cells is None:
            reason = "text follows a closing quote (a quote inside quotes is written twice)"
        elif not any(cells) or text.isspace():
            return
        elif not dialect.fits(cells):
            hint = " (if it is a single column, set source.separator to a character that it lacks)"
            reason = f"it has {len(cells)} fields where the header has {dialect.width}{hint * (dialect.width == 1)}"
        elif cells[-1] == dialect.form.cells[-1] and (cells[0].strip('\ufeff"'), *cells[1:]) == dialect.form.cells:
            reason = "it repeats the header"
        else:
            self.cells += cells[: dialect.width]
            self.numbers.append(number)
            return
        self.malformed.append(Malformed(number, reason, text))
