"""Settles a batch's columns from what all of its pieces have shown, and refuses those that do not fit the settings."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache, reduce

from airflow_glue_etl.runtime.columns import MAX_COLUMNS, TEXTS, normalise_name
from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.ingest.guess import Guess, joined, widened
from airflow_glue_etl.runtime.ingest.names import PANDAS_INDEX, nearest
from airflow_glue_etl.runtime.ingest.rules import Rules
from airflow_glue_etl.runtime.ingest.share import PieceReport
from airflow_glue_etl.runtime.ingest.writer import Written
from airflow_glue_etl.runtime.spec import JobSpec

_SYSTEM_COLUMNS = {"oid", "tableoid", "xmin", "xmax", "cmin", "cmax", "ctid", "insertxid", "deletexid"}


def headers_seen(rules: Rules, reports: Sequence[PieceReport]) -> dict[str, int]:
    """Each header of these files and of earlier ones, with the first delivery that had it."""
    seen, done = dict(rules.headers), set()
    for report in sorted(reports, key=lambda report: report.piece.file.delivery):
        delivery = report.piece.file.delivery
        if report.headers not in done:
            done.add(report.headers)
            seen |= {header: min(seen.get(header, delivery), delivery) for header in report.headers}
    return seen


def first_deliveries(rules: Rules, seen: dict[str, int]) -> dict[str, int]:
    """For `Column.since`, by name."""
    latest_first = sorted(seen, key=lambda header: -seen[header])
    firsts = {name: seen[header] for header in latest_first if (name := rules.naming.name(header, latest_first))}
    return firsts | dict.fromkeys(rules.null_if_absent, 0)


def unstored_columns(rules: Rules, seen: Collection[str]) -> frozenset[str]:
    headers = list(seen)
    return rules.unstored | (rules.naming.spared - {rules.naming.stored_name(header, headers) for header in headers})


def check_delete_columns(spec: JobSpec, given: Collection[str | None]) -> None:
    """An optional column that is renamed away would be all NULL under its old name, and no row would be a delete."""
    for entry, new_name in spec.transform.rename.items():
        if (name := normalise_name(entry)) in spec.delete_columns and name in spec.optional and name not in given:
            raise DataError(
                f"target.delete_when names the column {name}, which transform.rename makes {new_name}. "
                f"Write {new_name} in the condition."
            )


def missing_columns(rules: Rules, seen: dict[str, int], reports: Sequence[PieceReport]) -> dict[str, str]:
    """By URL, the fault of each file that lacks a column of an earlier one: it would put NULL over good values."""
    naming, spec = rules.naming, rules.spec

    @cache
    def lacking(headers: tuple[str, ...]) -> tuple[float, str]:
        present = {naming.name(header, headers) or "" for header in headers}
        names = ((delivery, naming.name(header) or "") for header, delivery in seen.items() if header not in headers)
        excused = {*present, *spec.optional, ""}
        missing = [(first, name) for first, name in names if name not in excused and not PANDAS_INDEX.fullmatch(name)]
        first, name = min(missing, default=(float("inf"), ""))
        advice = f"Fix the file, or set columns.{name}: {{optional: true}} to load NULL there."
        return first, f"lacks the column {name}, which earlier files had.{name and nearest(name, present)} {advice}"

    if spec.format == "json" or rules.carries_origin:  # JSON leaves out the keys that have no value
        return {}
    files = ((report.piece.file, lacking(report.headers)) for report in reports if report.headers)
    return {file.url: f"{file.url} {fault}" for file, (first, fault) in files if first < file.delivery}


def settle_types(rules: Rules, shares: Sequence[Written]) -> dict[str, Guess | None]:
    """Every column in order, with its type; None for one that has had no value."""
    names = rules.names([name for share in shares for name in share.guesses])
    if len(names) > MAX_COLUMNS:
        raise DataError(
            f"The files have more than the {MAX_COLUMNS:,} columns that a table can hold. Drop or nest some."
        )
    types = {}
    for name in names:
        known = rules.prior(name).guess
        found = [guess for share in shares if (guess := share.guesses.get(name))]
        types[name] = guess = reduce(widened, found, known) if known else reduce(joined, found, None)
        firsts = [share.first_guesses[name] for share in shares if name in share.first_guesses]
        earliest = min((delivery for delivery, _ in firsts), default=0)
        before = known or reduce(joined, (first for delivery, first in firsts if delivery == earliest), None)
        if guess and before and guess.type != before.type and rules.is_read_by_query(name):
            raise ask_for_type(name, f"began as {before.type}, and later values need {guess.type}")
    return types


def ask_for_type(name: str, finding: str) -> DataError:
    return DataError(
        f"The column {name} {finding}. The transform reads it, so a guess at its type could change the result. "
        f"Set columns.{name} to varchar, which keeps each value as it is written, or to a decimal with room for all."
    )


def check_settings(rules: Rules, seen: Collection[str], types: dict[str, Guess | None], also: Collection[str]) -> None:
    """`also` are the columns before a transform, which `columns` may declare too."""
    spec, naming = rules.spec, rules.naming
    given = set(filter(None, map(naming.name, seen)))
    used = {*seen, *map(naming.entry, seen)}
    for entry, new_name in naming.entries.items():
        name, setting = normalise_name(entry), "rename" if new_name else "drop"
        # A column may be yet to come, but a misspelt one would load what was meant to be left out.
        if entry not in used and new_name not in given and name not in spec.optional and (hint := nearest(name, given)):
            raise DataError(
                f"transform.{setting} names the column {entry}, which no file has.{hint} Correct the name, "
                f"or set columns.{name}: {{optional: true}} if it is yet to come."
            )
    if not rules.for_table:
        return
    check_delete_columns(spec, given)
    excused = {*also, *spec.optional, *map(normalise_name, spec.transform.drop)}
    needed = {name: f"columns.{name}" for name in spec.columns if name not in excused}
    if spec.format == "json":  # A key may be yet to come here too.
        needed = {name: setting for name, setting in needed.items() if nearest(name, given - spec.columns.keys())}
    needed |= {rules.source_column or "": "job.source_file_column", spec.version or "": "target.version"}
    for name, setting in (needed | dict.fromkeys(spec.key, "target.key")).items():
        if name and name not in given and name not in spec.optional:
            hint = nearest(name, given) or f" The columns are {', '.join(sorted(given)[:12]) or 'none'}."
            optional = f", or set columns.{name}: {{optional: true}}" if setting.startswith("columns") else ""
            lacking = "the transform does not give" if also else "no file has"
            raise DataError(f"{setting} names the column {name}, which {lacking}.{hint} Correct the name{optional}.")
    version = types.get(spec.version or "")
    if version and version.type.kind in TEXTS and spec.version not in spec.columns:
        raise DataError(
            f"target.version: the column {spec.version} is text in the table, or has values that are neither all times "
            f"nor all numbers, and as text 10 comes before 9. Declare its type, such as columns.{spec.version}: "
            "timestamp, or varchar if the order of text is right."
        )
    for name in () if spec.target_path else sorted(types.keys() & _SYSTEM_COLUMNS):
        raise DataError(
            f"Redshift keeps the name {name} for a column of its own. Give yours another, "
            f"as with transform.rename: {{{name}: source_{name}}}."
        )
