"""Parquet files, each read with its own schema and matched to the others by column name."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from typing import cast

from py4j.protocol import Py4JJavaError
from pyspark.errors import AnalysisException

from airflow_glue_etl.runtime.columns import FLOATS, INTEGERS, MAX_PRECISION, ColumnType
from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.files.parquet import ParquetForm
from airflow_glue_etl.runtime.spark.read.probe import Found
from airflow_glue_etl.runtime.spark.read.scan import folder_names, folder_value, grouped, readable_url, scan, union
from airflow_glue_etl.runtime.spark.rows import (
    NO_TEXT,
    ORIGIN,
    REASON,
    REMARKS,
    SUPER,
    VARCHAR,
    Rows,
    literal,
    quoted,
    spark_type,
)
from airflow_glue_etl.runtime.spark.work import Work

_INTEGER_DIGITS = {"smallint": 5, "integer": 10, "bigint": 19}


def read_parquet(work: Work, found: Sequence[Found], wanted: Mapping[str, ColumnType]) -> Rows:
    groups = grouped(found, lambda item: cast(ParquetForm, item.form))
    parts = [_read_alike(work, items, form, wanted) for form, items in groups.items()]
    names = dict.fromkeys([*(name for item in found for name in item.names), *folder_names(found)])
    types = {name: _common_type({part.types[name] for part in parts if name in part.types}) for name in names}
    frames = []
    for part in parts:
        values = []
        for name, type_ in types.items():
            value = quoted(name) if name in part.types else "NULL"
            values.append(f"CAST({value} AS {spark_type(type_ or VARCHAR)}) AS {quoted(name)}")
        frames.append(part.frame.selectExpr(*values, *ORIGIN, *REMARKS))
    return Rows(union(frames), types)


def _read_alike(work: Work, found: Sequence[Found], form: ParquetForm, wanted: Mapping[str, ColumnType]) -> Rows:
    url, names = found[0].file.url, found[0].names
    try:
        schema = work.spark.read.option("__globPaths__", "false").parquet(readable_url(work, found[0])).schema
    except (AnalysisException, Py4JJavaError) as error:
        if not (illegal := re.search(r"(Parquet type|UNSUPPORTED_TIME_TYPE).*", str(error))):
            raise
        raise DataError(f"{url} has a column that Spark cannot read; write it as text. {illegal[0]}") from error
    typed = {name: header for name, header in zip(names, form.header, strict=True) if header not in form.untyped}
    columns = [f"{quoted(header)} AS {quoted(name)}" for name, header in typed.items()]
    frame = scan(work, found, work.spark.read.format("parquet").schema(schema), columns)
    values = {name: quoted(name) for name in typed}
    values |= {name: folder_value(name) for name in folder_names(found) if name not in names}
    reasons = [NO_TEXT]
    for name in (name for name, header in typed.items() if header in form.nanoseconds):
        zoneless = "" if form.nanoseconds[typed[name]] else "_ntz"
        values[name] = f"CAST(timestamp_micros({quoted(name)} DIV 1000) AS timestamp{zoneless})"
        finer = f"column {name} has nanoseconds, and Redshift keeps microseconds"
        reasons.append(f"CASE WHEN {quoted(name)} % 1000 != 0 THEN {literal(finer)} END")
    selected = (f"{value} AS {quoted(name)}" for name, value in values.items())
    return Rows.of(frame.selectExpr(*selected, *ORIGIN, f"coalesce({', '.join(reasons)}) AS {REASON}"), url, wanted)


def _common_type(types: Collection[ColumnType | None]) -> ColumnType | None:
    """A type that holds every value of these. Where there is none the values become text, to be cast or guessed."""
    known = [type_ for type_ in types if type_]
    kinds = {type_.kind for type_ in known}
    if len(known) == 1:
        return known[0]
    if known and kinds <= set(INTEGERS):
        return max(known, key=lambda type_: INTEGERS.index(type_.kind))
    if known and kinds <= {*INTEGERS, "decimal"}:
        scale = max(type_.scale or 0 for type_ in known)
        whole = max(_INTEGER_DIGITS.get(type_.kind) or (type_.size or 0) - (type_.scale or 0) for type_ in known)
        return ColumnType("decimal", whole + scale, scale) if whole + scale <= MAX_PRECISION else None
    if known and kinds <= {*FLOATS, "smallint", "integer"}:
        return ColumnType("double precision")
    return VARCHAR if VARCHAR in known or SUPER in known else None
