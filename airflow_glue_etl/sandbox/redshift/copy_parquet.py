"""Reads Parquet for COPY: by position, and with no conversion between types."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .copy_rows import CopiedRows, TargetColumn, line_numbers, stored_super
from .tokens import SqlError

_PAIRS = {
    "int2": ("int8", "int16"),
    "int4": ("int32",),
    "int8": ("int64",),
    "float4": ("float",),
    "float8": ("double",),
    "bool": ("bool",),
    "varchar": ("string", "large_string"),
    "bpchar": ("string", "large_string"),
    "text": ("string", "large_string"),
    "varbyte": ("binary", "large_binary"),
    "date": ("date32[day]",),
    "time": ("time32[ms]", "time64[us]"),
}


def scan_error(code: int, context: str) -> SqlError:
    return SqlError(f"Spectrum Scan Error\n  Detail: error: Spectrum Scan Error code: {code} context: {context}")


def read_parquet(
    url: str, content: bytes, columns: list[TargetColumn], options: dict[str, str]
) -> Iterator[CopiedRows]:
    try:
        file = pq.ParquetFile(pa.BufferReader(content), coerce_int96_timestamp_unit="us")
        _check_schema(url, file.schema_arrow, columns, options)
        line = 1
        for batch in file.iter_batches():
            rows = CopiedRows(line_numbers(line, batch.num_rows))
            for index, column in enumerate(columns):
                present = index < batch.num_columns
                rows.add(column, _convert(batch[index], column) if present else pa.nulls(batch.num_rows, pa.string()))
            line += batch.num_rows
            yield rows
    except (pa.ArrowException, OSError) as error:
        raise scan_error(15001, f"File '{url}' is not valid Parquet: {error}") from None


def _check_schema(url: str, schema: Any, columns: list[TargetColumn], options: dict[str, str]) -> None:
    if len(schema) > len(columns) or (len(schema) < len(columns) and "fillrecord" not in options):
        raise scan_error(
            15007,
            f"Unmatched number of columns between table and file '{url}'. "
            f"Table columns: {len(columns)}, Data columns: {len(schema)}",
        )
    for field, column in zip(schema, columns, strict=False):
        kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
        if not _pairs(kind, column, options):
            raise scan_error(
                15007,
                f"File '{url}' has an incompatible Parquet schema for column '{column.name}'. "
                f"Column type: {column.type.upper()}, Parquet schema: {field.name} {kind}",
            )


def _pairs(kind: Any, column: TargetColumn, options: dict[str, str]) -> bool:
    if column.type == "super":
        return "serializetojson" in options
    if column.type == "numeric":
        return pa.types.is_decimal(kind) and (kind.precision, kind.scale) == (column.precision, column.scale)
    if column.type in ("timestamp", "timestamptz"):
        return bool(pa.types.is_timestamp(kind) and kind.unit != "ns")
    # A column of nothing but NULLs is stored as INT32.
    return ("int32" if pa.types.is_null(kind) else str(kind)) in _PAIRS.get(column.type, ())


def _convert(values: Any, column: TargetColumn) -> Any:
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if column.type == "super":
        return pa.array(map(stored_super, values.to_pylist()), pa.string())
    if column.type == "varbyte":
        return pa.array([None if item is None else "\\x" + item.hex() for item in values.to_pylist()], pa.string())
    if pa.types.is_timestamp(values.type):
        utc = values.cast(pa.timestamp("us"))
        return utc if column.type == "timestamp" else pc.binary_join_element_wise(utc.cast("string"), "Z", "")
    return values
