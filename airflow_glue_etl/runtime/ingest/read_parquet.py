"""Reads a piece of a Parquet file: its share of the row groups."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from airflow_glue_etl.runtime.ingest import blocks
from airflow_glue_etl.runtime.ingest.blocks import Block, Extent, FileFault, Form, Piece, Values, counting
from airflow_glue_etl.runtime.ingest.json_text import as_json, unpacked
from airflow_glue_etl.runtime.ingest.rules import Rules
from airflow_glue_etl.runtime.ingest.spellings import NANOSECONDS
from airflow_glue_etl.runtime.store.records import BOOKKEEPING

_MOST_CELLS = 2_000_000
_MOST_FETCHED = 256 * 2**20
_UNLOADABLE = {"INTERVAL": "an INTERVAL", "PERIOD": "a pandas Period"}
_TOO_LARGE = f"has a row of over {blocks.MAX_ROW_BYTES >> 20} MB. Leave its large values out."


def read_parquet(file: IO[bytes], piece: Piece, rules: Rules, extent: Extent) -> Iterator[Block]:
    if not file.seek(0, 2):
        return
    try:
        yield from _blocks(file, piece, rules)
    except (ValueError, OSError, LookupError, TypeError, OverflowError, pa.ArrowException) as error:
        cause = str(error).partition("\n")[0][:200]
        raise FileFault(f"cannot be read as Parquet ({cause}). Check source.format, or deliver it again.") from error


def _blocks(file: IO[bytes], piece: Piece, rules: Rules) -> Iterator[Block]:
    metadata = pq.read_metadata(file)
    leaves = [metadata.schema.column(place) for place in range(metadata.num_columns)]
    marks = ["INTERVAL" if leaf.converted_type == "INTERVAL" else leaf.logical_type.type for leaf in leaves]
    texts = [place for place, leaf in enumerate(leaves) if leaf.physical_type == "BYTE_ARRAY"]
    notes = metadata.metadata or {}
    pandas = json.loads(notes.get(b"pandas", "{}"))
    periods = {each["field_name"] for each in pandas.get("columns", ()) if "period[" in str(each["numpy_type"])}
    marks = ["PERIOD" if leaf.path in periods else mark for leaf, mark in zip(leaves, marks, strict=True)]
    may_be_finer = rules.spec.options.nanoseconds != "round" and b"org.apache.spark.version" not in notes
    int96 = _with_int96(metadata, leaves) if may_be_finer else []
    # pandas keeps an index of evenly spaced numbers as a note, and not as a column.
    ranges = [each for each in pandas.get("index_columns", ()) if isinstance(each, dict) and each["name"]]
    carried, first = BOOKKEEPING if rules.carries_origin else {}, 1
    for number in range(metadata.num_row_groups):
        if number * piece.count // metadata.num_row_groups != piece.index:
            first += metadata.row_group(number).num_rows
            continue
        for header in filter(rules.naming.name, int96):
            _refuse_nanoseconds(file, metadata, number, header)
        for batch in chain.from_iterable(map(_parted, _batches(file, metadata, number, texts))):
            rest = iter(marks)
            own = [
                (header, array, list(islice(rest, _leaves(array.type))))
                for header, array in zip(batch.schema.names, batch.columns, strict=True)
            ]
            own = [column for column in own if column[0] not in carried]
            for index in (each for each in ranges if each["name"] not in batch.schema.names):
                steps = pc.multiply_checked(counting(first - 1, len(batch)), index["step"])
                own.append((str(index["name"]), pc.add_checked(steps, index["start"]), [""]))
            headers = tuple(header for header, *_ in own)
            named = zip(own, rules.naming.names(headers), strict=True)
            parts = [[_values(*column)] if name else [] for column, name in named]
            block = rules.naming.block(headers, parts, counting(first, len(batch)), [])
            block.origin = {name: batch[name] for name in carried if name in batch.schema.names}
            yield block
            first += len(batch)


def _batches(file: IO[bytes], metadata: Any, number: int, texts: list[int], done: int = 0) -> Iterator[pa.RecordBatch]:
    """A row group's rows after the first `done`.

    The columns `texts` are read as dictionaries, so that a long value which many rows share stays one value until the
    rows have been parted by their true size. Their encodings are not looked up first: on a damaged footer, asking for
    a column's metadata aborts the process.
    """
    count, size = metadata.row_group(number).num_rows, metadata.row_group(number).total_byte_size
    if size > blocks.MAX_ROW_BYTES * count > 0:
        raise FileFault(_TOO_LARGE)
    reader = pq.ParquetFile(
        file,
        metadata=metadata,
        read_dictionary=texts,
        # Read as nanoseconds, Spark's INT96 timestamps wrap around outside the years 1677 to 2262.
        coerce_int96_timestamp_unit="us",
        pre_buffer=size <= _MOST_FETCHED,
        buffer_size=max(2**16, blocks.BLOCK_BYTES // (metadata.num_columns or 1)),
    )
    rows = 1 + min(max(0, count * blocks.BLOCK_BYTES // max(size, 1)), _MOST_CELLS // (metadata.num_columns or 1))
    seen = 0
    try:
        for batch in reader.iter_batches(rows, row_groups=[number], use_threads=False):
            yield batch[max(0, done - seen) :]
            seen += len(batch)
    except (OSError, pa.ArrowNotImplementedError):
        if not texts:
            raise
        yield from _batches(file, metadata, number, [], seen)  # Arrow makes no dictionary of the delta encodings.
    else:
        if seen != count:
            raise ValueError(f"a row group has {seen:,} of its {count:,} rows")


def _with_int96(metadata: Any, leaves: list[Any]) -> list[str]:
    """The columns that have such a time, at any depth."""
    if all(leaf.physical_type != "INT96" for leaf in leaves):
        return []
    rest = (leaf.physical_type for leaf in leaves)
    return [each.name for each in metadata.schema.to_arrow_schema() if "INT96" in [*islice(rest, _leaves(each.type))]]


def _refuse_nanoseconds(file: IO[bytes], metadata: Any, number: int, header: str) -> None:
    """Hive's and Impala's INT96 may have some, which `_batches` cuts off. Far years wrap around alike on both sides."""
    readers = (pq.ParquetFile(file, metadata=metadata, coerce_int96_timestamp_unit=unit) for unit in ("ns", "us"))
    for batches in zip(
        *(each.iter_batches(row_groups=[number], columns=[header], use_threads=False) for each in readers), strict=True
    ):
        for fine, cut in zip(*(_leaf_arrays(batch[header]) for batch in batches), strict=True):
            is_int96 = pa.types.is_timestamp(fine.type) and fine.type != cut.type
            if is_int96 and pc.not_equal(fine.cast(pa.int64()), pc.multiply(cut.cast(pa.int64()), 1000)).true_count:
                raise FileFault(f"has a time in {header} that {NANOSECONDS}.")


def _leaf_arrays(array: Any) -> Iterator[Any]:
    kind = array.type
    if pa.types.is_struct(kind):
        yield from chain.from_iterable(map(_leaf_arrays, array.flatten()))
    elif pa.types.is_nested(kind):
        yield from _leaf_arrays((array.view(pa.list_(kind.field(0))) if pa.types.is_map(kind) else array).flatten())
    else:
        yield array


def _parted(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    size = sum(map(_repeated_bytes, batch.columns))
    if size <= 2 * blocks.BLOCK_BYTES or (len(batch) == 1 and size <= blocks.MAX_ROW_BYTES):
        yield batch
    elif len(batch) == 1:
        raise FileFault(_TOO_LARGE)
    else:
        yield from _parted(batch[: len(batch) // 2])
        yield from _parted(batch[len(batch) // 2 :])


def _repeated_bytes(array: Any) -> int:
    """What its dictionaries come to when they are spelled out."""
    leaves = (leaf for leaf in _leaf_arrays(array) if pa.types.is_dictionary(leaf.type))
    texts = (leaf for leaf in leaves if "string" in str(leaf.type) or "binary" in str(leaf.type))
    return sum(pc.sum(pc.binary_length(leaf.dictionary).take(leaf.indices)).as_py() or 0 for leaf in texts)


def _leaves(kind: Any) -> int:
    """How many of Parquet's columns make up one of Arrow's."""
    kind = getattr(kind, "storage_type", kind)
    return sum(_leaves(kind.field(place).type) for place in range(kind.num_fields)) or 1


def _values(header: str, array: Any, marks: list[str]) -> Values:
    kind, types = array.type, pa.types
    if isinstance(kind, pa.BaseExtensionType) or types.is_dictionary(kind):
        return _values(header, array.dictionary_decode() if types.is_dictionary(kind) else array.storage, marks)
    for what in filter(None, map(_UNLOADABLE.get, marks)):
        raise FileFault(f"has {what} in {header}, which cannot be loaded. Write it as text, or set transform.drop.")
    # A map may have a key twice, so its text is checked as a file's JSON is.
    unchecked = "JSON" in marks or "map<" in str(kind)
    if types.is_nested(kind):
        return Values(as_json(array, iter(marks)), Form.EMBEDDED if unchecked else Form.NESTED)
    return Values(unpacked(array, marks[0]), Form.EMBEDDED if unchecked else Form.TYPED)
