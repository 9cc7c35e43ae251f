"""Column names: from headers and from `key=value` folders, and the rule that no column goes missing."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from urllib.parse import unquote

from airflow_glue_etl.runtime.columns import MAX_COLUMNS, MAX_NAME_BYTES, normalise_name
from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.store.records import SourceFile


def column_names(headers: Sequence[str], where: str) -> tuple[str, ...]:
    """Normalise the headers of `where`, a file as a rule, or raise DataError if they cannot name a table's columns."""
    check_column_count(len(headers), where)
    names: dict[str, str] = {}
    for place, header in enumerate(headers, 1):
        name = normalise_name(header)
        if not name:
            raise DataError(
                f"{where}: column {place} has no usable name ({header!r}). Give it one with a letter or a digit. "
                "For CSV, source.header with source.header_row replaces a file's names."
            )
        if len(name.encode()) > MAX_NAME_BYTES:
            raise DataError(
                f"{where}: the name of column {place} ({header[:40]!r}...) is over Redshift's {MAX_NAME_BYTES} bytes. "
                "Shorten it."
            )
        if name in names:
            raise DataError(f"{where}: the columns {names[name]!r} and {header!r} would both be {name}. Rename one.")
        names[name] = header
    return tuple(names)


def check_column_count(count: int, where: str) -> None:
    if count > MAX_COLUMNS:
        raise DataError(f"{where} has more than the {MAX_COLUMNS:,} columns that a table can hold. Split or nest them.")


def folder_columns(url: str, source: str) -> dict[str, str | None]:
    """The columns that `key=value` folders below `source` give a file, unescaped as Hive and Spark escape them.

    Where the file has a column of the same name, the file's counts.
    """
    folders = [folder.partition("=") for folder in url.removeprefix(source).split("/")[:-1]]
    pairs = [(unquote(key), unquote(value)) for key, equals, value in folders if key and equals]
    values = (None if value in ("", "__HIVE_DEFAULT_PARTITION__") else value for _, value in pairs)
    return dict(zip(column_names([key for key, _ in pairs], url), values, strict=True))


def first_seen(known: Mapping[str, int], files: Iterable[tuple[SourceFile, Collection[str]]]) -> dict[str, int]:
    """Add the columns of `files` to `known`, which gives the first delivery that had each column."""
    seen = dict(known)
    for file, names in files:
        for name in names:
            seen[name] = min(seen.get(name, file.delivery), file.delivery)
    return seen


def check_none_missing(
    seen: Mapping[str, int],
    files: Iterable[tuple[SourceFile, Collection[str]]],
    excused: Collection[str] = (),
    rename: Mapping[str, str] | None = None,
) -> None:
    """Refuse a CSV or Parquet file that lacks a column which an earlier delivery had.

    A row is replaced whole, so such a file would put NULL over good values. `seen` comes from `first_seen`. `excused`
    holds the optional and dropped columns. Columns that `rename` gives one name stand in for each other.
    """
    rename = rename or {}
    for file, names in files:
        present = {rename.get(name, name) for name in names}
        for name, delivery in seen.items():
            target = rename.get(name, name)
            if target not in present and delivery < file.delivery and name not in excused and target not in excused:
                raise DataError(
                    f"{file.url} lacks the column {name}, which earlier files had.{nearest(name, names)} Fix the file, "
                    f"or set columns.{target}: {{optional: true}} to load NULL there."
                )


def nearest(name: str, names: Iterable[str]) -> str:
    """A sentence, with a space before it, that names the most similar column; empty if none is similar."""
    return "".join(f" The nearest is {match}." for match in get_close_matches(name, list(names), n=1))
