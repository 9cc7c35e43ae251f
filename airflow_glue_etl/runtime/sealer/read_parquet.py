"""Reads a Parquet file a piece at a time."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.files.names import column_names
from airflow_glue_etl.runtime.sealer.chunks import CHUNK_BYTES, Form, Piece, Values, json_text

_MAX_ROWS = 32_768


def read_parquet(path: Path, url: str) -> Iterator[Piece]:
    if not path.stat().st_size:
        return
    try:
        # Read as nanoseconds, Spark's INT96 timestamps wrap around outside the years 1677 to 2262.
        with pq.ParquetFile(path, coerce_int96_timestamp_unit="us", buffer_size=2**20, pre_buffer=False) as file:
            names = column_names(file.schema_arrow.names, url)
            size = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
            rows = min(_MAX_ROWS, 1 + CHUNK_BYTES * file.metadata.num_rows // (size or 1))
            first = 1
            for batch in file.iter_batches(rows, use_threads=False):
                columns = dict(zip(names, map(_plain, batch.columns), strict=True))
                yield columns, pa.array(range(first, first + len(batch)), pa.int64())
                first += len(batch)
    except (ValueError, OSError, OverflowError, pa.ArrowNotImplementedError) as error:
        raise DataError(f"{url} cannot be read as Parquet ({error}). Check the format, or deliver it again.") from error


def _plain(array: pa.Array) -> Values:
    """Leave only the Arrow types that stand for a kind of value, not for a way to store one."""
    kind, types = array.type, pa.types
    if isinstance(kind, pa.BaseExtensionType):
        if kind.extension_name == "arrow.uuid":
            return Values(pa.array([value and str(value) for value in array.to_pylist()], pa.string()), Form.TYPED)
        storage = _plain(array.storage)
        return Values(storage.array, Form.NESTED) if kind.extension_name == "arrow.json" else storage
    if types.is_dictionary(kind):
        return _plain(array.dictionary_decode())
    if types.is_nested(kind):
        texts = [None if value is None else json_text(value, kind) for value in array.to_pylist()]
        return Values(pa.array(texts, pa.string()), Form.NESTED)
    for word, plain in ("string", pa.string()), ("binary", pa.binary()), ("halffloat", pa.float32()):
        if word in str(kind):  # large, view and fixed-size ones too
            return Values(array.cast(plain), Form.TYPED)
    return Values(array.cast(pa.int64()) if types.is_duration(kind) else array, Form.TYPED)
