"""Turn a staged value into the table's type, and say how to tell whether that changed it."""

from dataclasses import dataclass

from airflow_glue_etl.redshift.sql.text import quote
from airflow_glue_etl.redshift.sql.widening import EXACT, MOMENTS, holds, is_blank
from airflow_glue_etl.runtime.columns import (
    FLOATS,
    MAX_PRECISION,
    MAX_TEXT_BYTES,
    NUMBERS,
    TEXTS,
    ColumnType,
    parse_type,
)
from airflow_glue_etl.runtime.store.records import Column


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
    if is_blank(column) and wanted.kind not in TEXTS:
        return Cast(f"CAST(NULL AS {wanted})")
    if kind == wanted.kind and kind in ("super", "time", "varbyte"):
        return Cast({"super": f"JSON_PARSE({name})", "time": f"CAST({name} AS time)", "varbyte": name}[kind])
    if kind in ("super", "time") and wanted.kind not in TEXTS:
        return None
    converted = _convert(name, staged, wanted)
    # Nothing is rounded here, and a value with too many digits fails the cast itself.
    if converted and kind in EXACT and wanted.size == MAX_PRECISION and (wanted.scale or 0) > (staged.scale or 0):
        return Cast(converted.value)
    return converted


def cast_stored(value: str, old: ColumnType, new: ColumnType, rounds: bool = False) -> Cast:
    """For a value that is in the table. Where there is no cast, only NULL survives."""
    if rounds:
        return Cast(f"CAST({value} AS {new})")
    if old.kind == "super" and new.kind in TEXTS:
        # JSON_SERIALIZE quotes a string, spells out NULL, and fails on more than a varchar holds.
        text = (
            f"CASE WHEN JSON_TYPEOF({value}) = 'string' THEN CAST({value} AS varchar({MAX_TEXT_BYTES})) "
            f"WHEN JSON_TYPEOF({value}) <> 'null' THEN JSON_SERIALIZE({value}) END"
        )
        too_long = f"OCTET_LENGTH({text}) > {new.size}"
        return Cast(text, f"CASE WHEN JSON_SIZE({value}) > {MAX_TEXT_BYTES} THEN TRUE ELSE {too_long} END")
    if old.kind == "timestamptz":
        value, old = f"({value} AT TIME ZONE 'UTC')", ColumnType("timestamp")
    converted = _convert(value, old, new) if old.kind != "super" else None
    if converted is None:
        return Cast(f"CAST(NULL AS {new})", f"{value} IS NOT NULL")
    if old.kind in TEXTS and new.kind in NUMBERS:
        # With decimal commas, the files' 1.500 is 1500, and Redshift would read it as 1.5.
        return Cast(converted.value, f"{converted.damaged} OR {value} ~ '^-?[1-9][0-9]?[0-9]?[.][0-9][0-9][0-9]$'")
    if new.kind not in TEXTS or (new.size or 0) >= 64:
        return converted
    too_long = f"OCTET_LENGTH({converted.value}) > {new.size}"
    return Cast(converted.value, " OR ".join(filter(None, [too_long, converted.damaged])))


def _convert(value: str, kind: ColumnType, wanted: ColumnType) -> Cast | None:
    if wanted.kind in TEXTS:
        return _to_text(value, kind)
    if wanted.kind == "timestamptz":
        moment = _convert(value, kind, ColumnType("timestamp"))
        return moment and Cast(f"({moment.value} AT TIME ZONE 'UTC')", moment.damaged)
    converted = value if kind == wanted else f"CAST({value} AS {wanted})"
    if holds(wanted, kind):
        return Cast(converted)
    if any(wanted.kind in family and kind.kind in (*family, *TEXTS) for family in (NUMBERS, MOMENTS)):
        back = ColumnType("varchar", MAX_TEXT_BYTES) if kind.kind in TEXTS else kind
        return Cast(converted, f"CAST({converted} AS {back}) <> {value}")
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
