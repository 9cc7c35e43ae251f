"""Seals batches with given types and origins, so that a load can be tested apart from any reader."""

import io
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

from airflow_glue_etl.runtime.columns import parse_type
from airflow_glue_etl.runtime.store.records import Column, DataFile, Manifest, SourceFile, batch_number, new_batch_id

_ARROW = {
    "smallint": pa.int16(),
    "integer": pa.int32(),
    "bigint": pa.int64(),
    "real": pa.float32(),
    "double precision": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
    "timestamptz": pa.timestamp("us"),
}


def _array(type_name, texts):
    kind = parse_type(type_name)
    if kind.kind == "decimal":
        return pa.array([text and Decimal(text) for text in texts], pa.decimal128(kind.size, kind.scale))
    return pa.array(texts, pa.string()).cast(_ARROW.get(kind.kind, pa.string()))


def seal(world, file=None, **columns):
    """Each column is "origin type: value value …", and `-` is NULL or no origin. `id` is 1, 2, … unless given."""
    batch_id = new_batch_id("test")
    number, described, arrays = batch_number(batch_id), [], {}
    rows = len(next(iter(columns.values())).partition(": ")[2].split())
    for name, text in {"id": f"guessed bigint: {' '.join(str(n + 1) for n in range(rows))}", **columns}.items():
        head, _, cells = text.partition(": ")
        origin, _, type_name = head.partition(" ")
        values = [None if cell == "-" else cell for cell in cells.split()]
        arrays[name] = _array(type_name, values)
        width = max(len(value or "") for value in values) if arrays[name].type == pa.string() else 0
        described.append(Column(name, type_name, width, None if origin == "-" else origin))
    url = f"{world.source}{file or number}"
    arrays |= {
        "_source_file": [url] * rows,
        "_delivery": [number] * rows,
        "_row": range(rows),
        "_batch": [number] * rows,
    }
    content, part = io.BytesIO(), f"{world.store.batch_folder(batch_id)}part-0.parquet"
    pq.write_table(pa.table(arrays), content)
    world.store.objects.write(part, content.getvalue())
    data, sources = [DataFile(part, content.tell())], [SourceFile(url, "", 0, 0, number, url, number)]
    world.store.seal(Manifest(batch_id, "test", described, data, sources, rows=rows, rows_read=rows))


def load(world, **columns):
    """Load what is pending, with one more batch if columns are given."""
    if columns:
        seal(world, **columns)
    return world.dag_run().merge.run()
