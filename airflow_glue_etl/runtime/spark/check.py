"""Casts rows, writes the good ones as Parquet, and fails on the bad ones or quarantines them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame, Observation, Row, functions

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.spark import spellings
from airflow_glue_etl.runtime.spark.casts import STORED_AS_BYTES, Cast
from airflow_glue_etl.runtime.spark.read.scan import ROWS_PER_SPLIT
from airflow_glue_etl.runtime.spark.rows import FAULT, LINE, NO_TEXT, ORIGIN, REASON, FileFault, Rows, literal, quoted
from airflow_glue_etl.runtime.spark.work import Work
from airflow_glue_etl.runtime.store.records import BATCH, ROW, SOURCE_FILE, Column, batch_number

_VALUES = "_values"


@dataclass(frozen=True)
class Written:
    """Good, typed rows in one folder."""

    folder: str
    frame: DataFrame
    """Reads that folder: the data's columns, then the bookkeeping."""
    columns: list[Column]
    rows_in: int
    """Good and bad."""


def write_checked(work: Work, rows: Rows, casts: Sequence[Cast], required: Collection[str], step: str) -> Written:
    """Clean rows take one pass. Only if that meets trouble are they read again, with more patience and more words."""
    flags = [
        f"{cast.failed(f'_value{place}', tolerant=False)} AS _failed{place}"
        for place, cast in enumerate(casts)
        if not cast.is_free
    ]
    missing = "".join(f" OR _value{place} IS NULL" for place, cast in enumerate(casts) if cast.name in required)
    typed = _typed(rows, casts, tolerant=()).selectExpr(
        *_values(casts), *ORIGIN, *flags, f"{REASON} IS NOT NULL{missing} AS _bad", f"{FAULT} IS NOT NULL AS _faulty"
    )
    places = [place for place, cast in enumerate(casts) if not cast.is_free]
    written, (faulty, bad, *failed) = _write(
        work, typed, casts, step, ["_faulty", "_bad", *(f"_failed{n}" for n in places)]
    )
    if faulty:
        rows.check_files()
    if not (faulty or bad or any(failed)):
        return written
    tolerant = {casts[place].name for place, flag in zip(places, failed, strict=True) if flag}
    judged = work.keep(_judged(rows, casts, required, tolerant), f"{step}-judged")
    files = _tally(judged)
    _check_files(files)
    if bad_files := [file for file in files if file.bad]:
        if work.spec.on_bad_rows != "quarantine":
            raise DataError(_about_bad_rows(bad_files))
        quarantine(work, judged.where(f"{REASON} IS NOT NULL"), _VALUES, LINE)
    written, _ = _write(work, judged.where(f"{REASON} IS NULL"), casts, step, [])
    return Written(written.folder, written.frame, written.columns, sum(file.rows for file in files))


def quarantine(work: Work, rejected: DataFrame, values: str, line: str = NO_TEXT) -> None:
    """Write rows that have a REASON as JSON lines. `values` is SQL for a row's values, and `line` for its text."""
    records = rejected.selectExpr(
        f"{SOURCE_FILE} AS source_file",
        f"CASE WHEN {ROW} < {ROWS_PER_SPLIT} THEN {ROW} END AS row",
        f"{REASON} AS reason",
        f"{values} AS `values`",
        f"{line} AS text",
    )
    records.write.json(work.store.quarantine_folder(work.batch_id), mode="append", compression="none")


def _typed(rows: Rows, casts: Sequence[Cast], tolerant: Collection[str]) -> DataFrame:
    values = (f"{cast.value(cast.name in tolerant)} AS _value{place}" for place, cast in enumerate(casts))
    return rows.frame.selectExpr("*", *values)


def _values(casts: Sequence[Cast]) -> list[str]:
    return [f"_value{place} AS {cast.raw}" for place, cast in enumerate(casts)]


def _write(
    work: Work, frame: DataFrame, casts: Sequence[Cast], step: str, flags: Sequence[str]
) -> tuple[Written, list[bool]]:
    """Write a frame, and learn in the same pass its widths and which of the flags were ever true."""
    measured = [cast for cast in casts if cast.target.kind in STORED_AS_BYTES]
    highest = [*(f"octet_length({cast.raw})" for cast in measured), *(f"int({flag})" for flag in flags)]
    figures = ", ".join(["string(count(*))", *(f"string(coalesce(max({value}), 0))" for value in highest)])
    seen = Observation()
    observed = frame.observe(seen, functions.expr(f"concat_ws(' ', {figures}) AS figures"))
    batch = f"{batch_number(work.batch_id)}L AS {BATCH}"
    kept = work.keep(observed.selectExpr(*(cast.raw for cast in casts), *ORIGIN, batch), step)
    count, *maxima = map(int, seen.get["figures"].split())
    widths = dict(zip((cast.name for cast in measured), maxima, strict=False))
    columns = [Column(cast.name, str(cast.target), widths.get(cast.name, 0)) for cast in casts]
    return Written(work.folder(step), kept, columns, count), list(map(bool, maxima[len(measured) :]))


def _first(choices: Iterable[str | None]) -> str:
    return f"coalesce({', '.join([*filter(None, choices), NO_TEXT])})"


def _judged(rows: Rows, casts: Sequence[Cast], required: Collection[str], tolerant: Collection[str]) -> DataFrame:
    """Every row, with the reason why it is bad, and what `_check_files` needs."""
    reasons = [REASON]
    for place, cast in enumerate(casts):
        if not cast.is_free:
            reasons.append(f"CASE WHEN {cast.failed(f'_value{place}', cast.name in tolerant)} THEN {cast.reason()} END")
        if cast.name in required:
            empty = f"column {cast.name} is empty, but every row needs it"
            reasons.append(f"CASE WHEN _value{place} IS NULL THEN {literal(empty)} END")
    unusual = [cast for cast in casts if cast.name in tolerant]
    commas = [spellings.has_decimal_comma(cast.text) for cast in unusual if cast.guesses_decimal_mark]
    advice = literal('could have a thousands point, as the file has decimal commas. Set source.decimal_mark to ",".')
    points = (
        f"CASE WHEN {spellings.could_be_thousands(cast.text, '.')} THEN {cast.about(advice)} END"
        for cast in casts
        if commas and cast.guesses_decimal_mark
    )
    # A row that was taken apart wrongly is no evidence of how its file spells things.
    whole = f"{REASON} IS NULL"
    judged = _typed(rows, casts, tolerant).selectExpr(
        "*",
        f"{_first(reasons)} AS _why",
        f"CASE WHEN {whole} THEN {_first(cast.ambiguity() for cast in unusual)} END AS _ambiguous",
        f"{whole} AND array_contains(array({', '.join([*commas, 'false'])}), true) AS _comma",
        f"CASE WHEN {whole} THEN {_first(points)} END AS _point",
    )
    originals = f"struct({', '.join(map(quoted, rows.types))})"
    return judged.selectExpr(
        *_values(casts),
        *ORIGIN,
        f"_why AS {REASON}",
        f"CASE WHEN _why IS NOT NULL AND {whole} THEN {originals} END AS {_VALUES}",
        *(FAULT, LINE, "_ambiguous", "_comma", "_point"),
    )


def _tally(judged: DataFrame) -> list[Row]:
    """By file: its counts, and the first finding of each kind."""
    place = f"IF({ROW} < {ROWS_PER_SPLIT}, concat('row ', {ROW}, ', '), '')"
    firsts = (
        f"min_by(concat({place}, {column}), IF({column} IS NULL, NULL, {ROW})) AS {alias}"
        for column, alias in ((REASON, "reason"), ("_ambiguous", "ambiguous"), ("_point", "point"))
    )
    totals = ("count(*) AS rows", f"count({REASON}) AS bad", f"min({FAULT}) AS fault", "max(_comma) AS comma", *firsts)
    return sorted(judged.groupBy(functions.col(SOURCE_FILE).alias("name")).agg(*map(functions.expr, totals)).collect())


def _check_files(files: Sequence[Row]) -> None:
    faults = {}
    for file in files:
        ambiguous = file.ambiguous or (file.comma and file.point)
        if file.fault or ambiguous:
            faults[file.name] = file.fault or f"is ambiguous: {ambiguous}"
    if faults:
        raise FileFault(faults)


def _about_bad_rows(files: Sequence[Row]) -> str:
    first, count = files[0], sum(file.bad for file in files)
    summary = (
        f"{first.name}: {first.reason}. Bad rows in all: {count:,}. "
        "Fix the data or the column's type, list what stands for NULL in source.null_values, "
        "or set on_bad_rows: quarantine."
    )
    return "\n".join([summary, *(f"{file.name}: {file.bad:,} bad, such as {file.reason}" for file in files[:20])])
