"""Reads a CSV file a block at a time. Spaces around a cell are dropped unless they are inside its quotes."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from functools import reduce
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from airflow_glue_etl.runtime.files.csv_form import CsvForm, csv_form
from airflow_glue_etl.runtime.sealer.chunks import Form, Piece, Values
from airflow_glue_etl.runtime.sealer.text import MAX_RECORD_CHARS, Text
from airflow_glue_etl.runtime.spec import ReadOptions

_WORTH_ARROW = 4_096
_INSIDE_QUOTES = '[^"]*(?:""[^"]*)*'

_Block = tuple[list[pa.Array], pa.Array, int]
"""The cells by column, the line on which each row begins, and how many lines were used."""


def read_csv(text: Text, options: ReadOptions) -> Iterator[Piece]:
    form = csv_form(text.head, options)
    if form is None:
        return
    for _ in range(form.skip):
        text.line()
    first = form.skip + 1
    while block := text.block() + text.line():
        cells, lines, used = _tidy_block(block, form, first) or _any_block(block, form, first, text)
        first += used
        yield {name: Values(column, Form.CELL) for name, column in zip(form.names, cells, strict=True)}, lines


def _tidy_block(block: str, form: CsvForm, first: int) -> _Block | None:
    """Arrow's parser is fast, but lets a stray quote swallow rows. So it only gets a plain row on every line."""
    mark = rf"\x{{{ord(form.separator):x}}}"
    word = rf'[^ "\r\n\x1a\x{{feff}}{mark}]+'
    cell = rf'(?:{word}(?: +{word})*|"(?:[^"\r\n]|"")*")?'
    if len(block) < _WORTH_ARROW or not pc.match_substring_regex(block, rf"^{cell}(?:[\r\n{mark}]{cell})*$").as_py():
        return None
    data = block.encode()
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=form.names, use_threads=False, block_size=len(data) + 1),
            pyarrow.csv.ParseOptions(delimiter=form.separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(form.names, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        )
    except ValueError:
        return None
    cells = [column.combine_chunks() for column in table.columns]
    if reduce(pc.and_, map(pc.is_null, cells)).true_count or pc.equal(cells[0], form.header[0]).true_count:
        return None  # a blank row, or perhaps a second header
    return cells, pa.array(range(first, first + len(table)), pa.int64()), len(table)


def _any_block(block: str, form: CsvForm, first: int, text: Text) -> _Block:
    """A quoted line break may take this past the end of the block."""
    separator, mark, width = form.separator, re.escape(form.separator), len(form.names)
    space = "" if separator == " " else " *+"
    cell = re.compile(f'{space}(?:"({_INSIDE_QUOTES})"{space}|(?!")([^{mark}]*)){mark}')
    closed = re.compile(f"(?:{cell.pattern})*").fullmatch
    ends_in_quotes = re.compile(f'(?:{cell.pattern})*{space}"{_INSIDE_QUOTES}').fullmatch
    own = io.StringIO(block, newline="").readlines()
    following = chain(own, iter(text.line, ""))
    flat, lines, used = list[str](), [], 0
    while used < len(own):
        line, parts = first + used, [next(following)]
        if '"' not in parts[0]:
            cells = [cell.strip(" ") for cell in parts[0].rstrip("\r\n\x1a").split(separator)]
        else:
            inside, size = ends_in_quotes(parts[0]), 0
            while inside and size < MAX_RECORD_CHARS and (more := next(following, "")):
                parts.append(more)
                inside, size = ends_in_quotes(f'"{more}'), size + len(more)
            record = "".join(parts).rstrip("\r\n\x1a") + separator
            if inside or not closed(record):
                problem = f"has a quote that is not closed properly: {parts[0][:80]!r}."
                raise text.error(line, f"{problem} Quote whole values, and double the quotes inside them.")
            cells = [quoted.replace('""', '"') or bare.rstrip(" ") for quoted, bare in cell.findall(record)]
        used += len(parts)
        if not any(cells):
            continue
        if not width <= len(cells) <= len(form.header) or any(cells[width:]):
            problem = f"has {len(cells)} fields, but the header has {width}: {parts[0][:80]!r}."
            raise text.error(line, f"{problem} Fix the row, and quote values that hold {separator!r}.")
        if cells[0] == form.header[0] and tuple(cells) == form.header:
            raise text.error(line, "repeats the header. Remove it, or deliver the files separately.")
        flat += cells[:width]
        lines.append(line)
    columns = [pa.array([cell or None for cell in flat[place::width]], pa.string()) for place in range(width)]
    return columns, pa.array(lines, pa.int64()), used
