"""Turn a staged value into the table's type, and say how to tell whether that changed it."""

from __future__ import annotations

from dataclasses import dataclass

from airflow_glue_etl.redshift.sql.schema import is_blank
from airflow_glue_etl.redshift.sql.text import quote
from airflow_glue_etl.runtime.columns import FLOATS, INTEGERS, MAX_TEXT_BYTES, NUMBERS, TEXTS, ColumnType, parse_type
from airflow_glue_etl.runtime.store.records import Column

_MOMENTS = ("date", "timestamp", "timestamptz")


@dataclass(frozen=True)
class Cast:
    value: str
    damaged: str | None = None
    """A condition that is true of a row whose value does not survive; None if all do."""


def staged_type(column: Column) -> ColumnType:
    """The type that COPY pairs with the column as it is in the Parquet file."""
    kind = parse_type(column.type)
    if kind.kind in (*TEXTS, "super", "time"):
        return ColumnType("varchar", max(column.width, 1))
    if kind.kind == "varbyte":
        return ColumnType("varbyte", max(column.width, 1))
    return ColumnType("timestamp") if kind.kind == "timestamptz" else kind


def cast(column: Column, wanted: ColumnType) -> Cast | None:
    """None if no value of the one type can be trusted as the other."""
    name, staged, kind = quote(column.name), staged_type(column), parse_type(column.type).kind
    if wanted.kind in TEXTS:
        return _to_text(name, staged)
    if is_blank(column):
        return Cast(f"CAST(NULL AS {wanted})")
    if kind == wanted.kind and kind in ("super", "time"):
        return Cast(f"JSON_PARSE({name})" if kind == "super" else f"CAST({name} AS time)")
    if wanted.kind == "timestamptz":
        moment = cast(column, ColumnType("timestamp"))
        return moment and Cast(f"({moment.value} AT TIME ZONE 'UTC')", moment.damaged)
    if staged == wanted or kind == wanted.kind == "varbyte":
        return Cast(name)
    converted = f"CAST({name} AS {wanted})"
    if kind in INTEGERS and wanted.kind in INTEGERS and INTEGERS.index(kind) < INTEGERS.index(wanted.kind):
        return Cast(converted)
    if any(wanted.kind in family and kind in (*family, *TEXTS) for family in (NUMBERS, _MOMENTS)):
        back = ColumnType("varchar", MAX_TEXT_BYTES) if kind in TEXTS else staged
        return Cast(converted, f"CAST({converted} AS {back}) <> {name}")
    return None


def _to_text(name: str, staged: ColumnType) -> Cast | None:
    if staged.kind == "varchar":
        return Cast(name)
    if staged.kind == "boolean":
        return Cast(f"CAST(CASE WHEN {name} THEN 'true' WHEN NOT {name} THEN 'false' END AS varchar(5))")
    if staged.kind == "varbyte":
        return None
    # An explicit cast cuts text silently, so this one is wider than any number or time.
    text = f"CAST({name} AS varchar(64))"
    return Cast(text, f"CAST({text} AS {staged}) <> {name}" if staged.kind in FLOATS else None)
