"""CSV, read as lines of text and taken apart in Spark SQL.

Spark's own CSV reader cannot split a file that may have quoted line breaks, replaces bytes that it cannot decode, and
lets one unclosed quote swallow the rows after it.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import cast

from pyspark.sql import DataFrame, functions

from airflow_glue_etl.runtime.files.csv_form import CsvForm
from airflow_glue_etl.runtime.files.text import Storage
from airflow_glue_etl.runtime.spark.read.probe import Found
from airflow_glue_etl.runtime.spark.read.scan import (
    FOLDERS,
    PATH,
    folder_names,
    folder_value,
    grouped,
    scan_text,
    union,
)
from airflow_glue_etl.runtime.spark.rows import (
    FAULT,
    LINE,
    NO_TEXT,
    ORIGIN,
    REASON,
    VARCHAR,
    Rows,
    literal,
    matches,
    quoted,
)
from airflow_glue_etl.runtime.spark.work import Work
from airflow_glue_etl.runtime.store.records import DELIVERY, ROW, SOURCE_FILE

OPEN_QUOTE = "has a quoted field that runs over its line's end"
_MAX_LINES_IN_ROW = 100_000
_INSIDE_QUOTES = '(?:[^"]++|"")*+'


def read_csv(work: Work, found: Sequence[Found], multiline: Collection[str]) -> Rows:
    def kind(item: Found) -> tuple[Storage, CsvForm]:
        form = cast(CsvForm, item.form)
        spans_lines = form.multiline or item.file.name in multiline
        return replace(cast(Storage, item.storage), gzip=False), replace(form, skip=0, multiline=spans_lines)

    own = dict.fromkeys(name for item in found for name in item.names)
    folders = folder_names(found)
    types = own | {name: VARCHAR for name in folders if name not in own}
    frames = []
    for (storage, form), items in grouped(found, kind).items():
        values = dict.fromkeys(types, NO_TEXT) | {name: folder_value(name) for name in folders}
        values |= {name: f"nullif(get(_cells, {place}), '')" for place, name in enumerate(form.names)}
        columns = [f"{value} AS {quoted(name)}" for name, value in values.items()]
        records = _Dialect(form).records(scan_text(work, items, storage))
        frames.append(
            records.selectExpr(*columns, *ORIGIN, REASON, FAULT, f"IF({REASON} IS NULL, NULL, {LINE}) {LINE}")
        )
    return Rows(union(frames), dict(types))


class _Dialect:
    def __init__(self, form: CsvForm) -> None:
        self.form = form
        self.mark = form.separator if form.separator.isalnum() else f"\\{form.separator}"
        self.space = "" if form.separator == " " else " *+"
        # A quote counts only at the start of a cell, so `5" disk` is plain text.
        self.cell = f'{self.space}("{_INSIDE_QUOTES}"{self.space}|(?!")[^{self.mark}]*+)'

    def records(self, lines: DataFrame) -> DataFrame:
        """The rows that are not blank, each with its `_cells`, and a REASON if they are not as the header's."""
        form = self.form
        records = self._joined(lines) if form.multiline else lines
        blank = matches(LINE, rf'(?:[\s{self.mark}]|(?<!")""(?!"))*+\x1a?')
        filled = f"({LINE} > '#' AND NOT startswith({LINE}, {literal(form.separator)})) OR NOT {blank}"
        records = self._with_cells(records.where(filled))
        named, most = len(form.names), len(form.header)
        count = f"concat('it has ', size(_cells), ' fields where the header has {named}')"
        unnamed = f"array_join(slice(_cells, {named + 1}, {most - named}), '') != ''" if most > named else "false"
        header = ", ".join(map(literal, form.header))
        reason = (
            "CASE WHEN _cells IS NULL THEN 'text follows a closing quote (a quote inside quotes is written twice)' "
            f"WHEN size(_cells) NOT BETWEEN {named} AND {most} OR {unnamed} THEN {count} "
            f"WHEN _cells[0] = {literal(form.header[0])} AND _cells = array({header}) THEN 'it repeats the header' END"
        )
        if form.multiline:
            fault = "concat('has a quote that is not closed properly: ', left(_first, 80), '. Fix the file.')"
            broken = f"({self._ends_in_quotes(LINE)} OR contains({LINE}, '\\n'))"
            records = records.selectExpr("*", f"substring_index({LINE}, '\\n', 1) AS _first")
        else:
            fault, broken = literal(OPEN_QUOTE), self._ends_in_quotes(LINE)
        fault = f"coalesce({FAULT}, CASE WHEN _cells IS NULL AND {broken} THEN {fault} END)"
        return records.selectExpr("_cells", LINE, FOLDERS, *ORIGIN, f"{reason} AS {REASON}", f"{fault} AS {FAULT}")

    def _with_cells(self, records: DataFrame) -> DataFrame:
        """Spaces around a cell are dropped unless they are inside its quotes. `_cells` is NULL if quotes are wrong.

        Each line takes the cheapest of three ways that is right for it.
        """
        separator, mark, count = self.form.separator, self.mark, len(self.form.header)
        signs = " OR ".join(f"contains({LINE}, {literal(sign)})" for sign in ('"', f" {separator}", f"{separator} "))
        plain = f"NOT ({signs} OR startswith({LINE}, ' ') OR endswith({LINE}, ' '))"
        # Simple cells need neither trimming nor unescaping. An extra one at the end shows that all were such.
        simple = rf'\G"?+((?<=")[^"]*+(?=")|(?<!")(?! )[^{mark}]*+(?<! ))"?+{mark}'
        extended = f"concat({LINE}, {literal(separator + chr(13) + separator)})"
        quick = f"IF(_plain, split({LINE}, {literal(mark)}), regexp_extract_all({extended}, {literal(simple)}))"
        ended = f"concat({LINE}, {literal(separator)})"
        cells = f"regexp_extract_all({ended}, {literal(self.cell + mark)})"
        inner = """replace(substr(rtrim(_c), 2, length(rtrim(_c)) - 2), '""', '"')"""
        return (
            records.selectExpr("*", f"{plain} AS _plain")
            .selectExpr("*", f"{quick} AS _quick")
            .selectExpr(
                "*",
                f"CASE WHEN _plain THEN _quick WHEN get(_quick, {count}) = '\\r' THEN slice(_quick, 1, {count}) "
                f"WHEN {matches(ended, f'(?:{self.cell}{mark})*+')} "
                f"""THEN transform({cells}, _c -> IF(startswith(_c, '"'), {inner}, rtrim(_c))) END AS _cells""",
            )
        )

    def _ends_in_quotes(self, line: str) -> str:
        return matches(line, f'(?:{self.cell}{self.mark})*+{self.space}"{_INSIDE_QUOTES}')

    def _joined(self, lines: DataFrame) -> DataFrame:
        """Put together the lines that quoted line breaks have parted.

        Whether a line ends inside quotes may depend on whether it began there. Each line thus sets that state, flips
        it or leaves it, and the state before a line is the last one set, flipped once for each flip since.
        """
        so_far = f"OVER (PARTITION BY {PATH} ORDER BY {ROW} ROWS UNBOUNDED PRECEDING)"
        before = f"OVER (PARTITION BY {PATH} ORDER BY {ROW} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)"
        from_inside = self._ends_in_quotes(f"""concat('"', {LINE})""")
        steps = [
            (f"int({self._ends_in_quotes(LINE)}) AS _opens", f"int({from_inside}) AS _stays"),
            ("int(_opens > _stays) AS _flips", f"sum(int(_opens > _stays)) {so_far} AS _flipped"),
            (f"last(CASE WHEN _opens = _stays THEN _opens + _flipped END, true) {before} AS _set",),
            (f"max(CASE WHEN (coalesce(_set, 0) + _flipped - _flips) % 2 = 0 THEN {ROW} END) {so_far} AS _start",),
        ]
        for step in steps:
            lines = lines.selectExpr("*", *step)
        # The cap keeps a quote that is never closed from gathering the rest of a file in memory.
        numbered = lines.selectExpr("*", f"row_number() OVER (PARTITION BY {PATH}, _start ORDER BY {ROW}) AS _part")
        parts = f"sort_array(collect_list(IF(_part <= {_MAX_LINES_IN_ROW}, struct({ROW}, {LINE}), NULL)))"
        joined = (
            f"array_join({parts}.{LINE}, '\\n') AS {LINE}",
            f"min({ROW}) AS {ROW}",
            f"min({FAULT}) AS {FAULT}",
            *(f"first({column}) AS {column}" for column in (SOURCE_FILE, DELIVERY, FOLDERS)),
        )
        return numbered.groupBy(PATH, "_start").agg(*map(functions.expr, joined))
