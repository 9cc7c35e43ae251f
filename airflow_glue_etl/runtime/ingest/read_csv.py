"""Reads a piece of a CSV file, less the titles above its rows and the footer below them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import IO

from airflow_glue_etl.runtime.ingest.blocks import Block, Extent, FileFault, Form, Piece, Total, Values
from airflow_glue_etl.runtime.ingest.csv_form import csv_form
from airflow_glue_etl.runtime.ingest.csv_rows import Dialect, LineAt
from airflow_glue_etl.runtime.ingest.rules import Rules
from airflow_glue_etl.runtime.ingest.text import Lines, opened

_TOTAL = re.compile(r"\b(?:(?:grand |sub ?)?tota[al]l?e?s?(?: g[eé]n[eé]ral)?|sum|summe|gesamt(?:summe)?)\b", re.I)
_FIGURE = re.compile(r"[^\w]*\d[\d\W]*")
_ROWS_TRIED = 5


def read_csv(file: IO[bytes], piece: Piece, rules: Rules, extent: Extent) -> Iterator[Block]:
    options, naming = rules.spec.options, rules.naming
    with opened(file, options.encoding, options.escape_character) as head:
        if head.is_manifest(piece.file.url) or not (form := csv_form(head, options, rules.expected)):
            return
        dialect, lines, headers = Dialect(form, options), Lines(head, piece), form.headers
        names = naming.names(headers)
        skip = piece.skip if piece.index else form.skip
        extent.skipped = skip or 0
        for text, first, total in lines.blocks():
            if skip is None:
                skip = extent.skipped = _guess_skip(dialect, text, lines.ahead) if '"' in text or "\\" in text else 0
            if skip >= total:
                skip -= total
                continue
            text, first, total = text.split("\n", skip)[-1], first + skip, total - skip
            end = _footer_start(text, options.footer_rows or 0, form.separator, lines.ahead)
            if options.footer_rows is None and not piece.keep_total:
                end, extent.total = _total(text, first, dialect, names, lines.ahead) or (end, extent.total)
            rows = dialect.rows(text[:end], first, total - text.count("\n", end), lines.ahead)
            skip = rows.overrun
            yield naming.block(
                headers, [[Values(cells, Form.CELL)] for cells in rows.columns], rows.lines, rows.malformed
            )
        extent.lines, extent.overrun = lines.count, skip or 0


def _guess_skip(dialect: Dialect, text: str, ahead: LineAt) -> int:
    """The lines before a piece's first row. It is checked later against the piece before; a wrong guess costs time."""
    *lines, _ = text.split("\n")

    def line_at(place: int) -> str | None:
        return lines[place] if place < len(lines) else ahead(place - len(lines))

    def sound_from(place: int) -> bool:
        for _ in range(_ROWS_TRIED):
            record = dialect.grammar.record(line_at, place)
            if record.text and not dialect.fits(record.cells):
                return False
            place += record.lines
        return True

    try:
        if sound_from(0):
            return 0
        inside = dialect.grammar.record(line_at, 0, opening='"')
        return inside.lines if inside.cells and sound_from(inside.lines) else 0
    except FileFault:
        return 0


@lru_cache
def _blank(separator: str) -> re.Pattern[str]:
    return re.compile(rf'(?:[\s{re.escape(separator)}]|(?<!")""(?!"))*+')


def _footer_start(text: str, wanted: int, separator: str, ahead: LineAt) -> int:
    """Where in this block the file's last `wanted` lines begin, blank ones not counted."""
    is_blank, end = _blank(separator).fullmatch, len(text)
    for place in count():
        if not wanted or (line := ahead(place)) is None:
            break
        wanted -= not is_blank(line)
    while wanted and end:
        start = text.rfind("\n", 0, end - 1) + 1
        wanted, end = wanted - (not is_blank(text, start, end)), start
    return end


def _total(text: str, first: int, dialect: Dialect, names: list[str | None], ahead: LineAt) -> tuple[int, Total] | None:
    """The file's last row and where it begins, if it is in this block and has only a total's label and numbers."""
    start = _footer_start(text, 1, dialect.form.separator, lambda _: None)
    line = text[start:].partition("\n")[0]
    if not _TOTAL.search(line):
        return None
    cells = dialect.grammar.record(lambda place: None if place else line, 0).cells or []
    (column, label), *figures = [pair for pair in zip(names, cells, strict=False) if pair[1]] or [(None, "")]
    if not (figures and _TOTAL.search(label) and all(_FIGURE.fullmatch(cell) for _, cell in figures)):
        return None
    if _footer_start(text, 1, dialect.form.separator, ahead) != start:
        return None
    numbers = {name: cell for name, cell in figures if name}
    return start, Total(first + text.count("\n", 0, start), column, numbers, not _TOTAL.fullmatch(label.rstrip(" :")))
