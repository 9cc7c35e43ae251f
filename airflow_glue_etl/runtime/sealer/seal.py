"""Fetch the files, settle the batch's columns, write its parts and seal it."""

from __future__ import annotations

import hashlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq

from airflow_glue_etl.runtime.columns import normalise_name
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.s3 import in_parallel, split_url
from airflow_glue_etl.runtime.sealer.rows import BatchRows
from airflow_glue_etl.runtime.sealer.survey import Survey
from airflow_glue_etl.runtime.spec import JobSpec
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.records import DataFile, Manifest, SourceFile, batch_number

MAX_INPUT_BYTES = 20 * 10**9
PART_BYTES = 64 * 2**20
"""A part ends with the chunk that takes it past this size."""


def seal_files(
    store: Store,
    spec: JobSpec,
    files: Sequence[SourceFile],
    *,
    batch_id: str,
    complete: bool,
    table_columns: Mapping[str, str],
    source_file_column: str | None = None,
) -> Manifest:
    """Seal the rows of `files` as one batch, or raise DataError and seal nothing.

    `source_file_column` names the column that says which file a row first came from.
    """
    source_column = source_file_column and normalise_name(source_file_column)
    with TemporaryDirectory(prefix="glue-etl-") as folder:
        paths = _fetch(store, files, Path(folder), newest_only=spec.mode == "snapshot")
        survey = Survey(spec, paths, table_columns)
        chunks = survey.run()
        known = store.note("columns").get("columns", {})
        seen = survey.check_columns(known, source_column)
        rows = BatchRows(spec, list(paths), survey.types(seen), batch_number(batch_id), source_column)
        data = list(_write_parts(store, batch_id, map(rows.table, chunks)))
    if seen != known:
        store.write_note("columns", {"columns": seen})
    manifest = Manifest(
        batch_id,
        batch_id.partition("-")[2],
        rows.columns(),
        data,
        rows.sources(),
        skipped=[file for file in files if file not in paths],
        rows=rows.count,
        rows_read=survey.rows,
        complete=complete,
    )
    store.seal(manifest)
    return manifest


def _fetch(store: Store, files: Sequence[SourceFile], folder: Path, *, newest_only: bool) -> dict[SourceFile, Path]:
    """Copy the files that still exist to disk, so that both passes see the same bytes. In delivery order."""
    client = store.objects.client

    def download(file: SourceFile) -> Path | None:
        bucket, key = split_url(file.url)
        path = folder / hashlib.sha256(repr(file).encode()).hexdigest()
        try:
            body = client.get_object(Bucket=bucket, Key=key)["Body"]
        except client.exceptions.NoSuchKey:
            return None
        with path.open("wb") as copy:
            shutil.copyfileobj(body, copy, 2**20)
        return path

    newest_first = sorted(files, key=lambda file: -file.group)
    for _, members in groupby(newest_first, lambda file: newest_only and file.group):
        group = sorted(members, key=lambda file: (file.delivery, file.url))
        size, room = sum(file.size for file in group), min(MAX_INPUT_BYTES, shutil.disk_usage(folder).free)
        if size > room:
            raise PermanentError(
                f"The files to load, from {group[0].url} on, hold {size / 1e9:,.1f} GB. A worker takes "
                f"{MAX_INPUT_BYTES / 1e9:.0f} GB at once, or what is free in {folder.parent} if that is less "
                f"({room / 1e9:.1f} GB). Load them through a YAML pipeline with the built-in job, which runs on Glue."
            )
        if found := {file: path for file, path in zip(group, in_parallel(download, group), strict=True) if path}:
            return found
    return {}


def _write_parts(store: Store, batch_id: str, tables: Iterator[pa.Table]) -> Iterator[DataFile]:
    for number, first in enumerate(tables):
        sink = pa.BufferOutputStream()
        with pq.ParquetWriter(sink, first.schema, compression="snappy", store_schema=False) as writer:
            for table in chain([first], tables):
                writer.write_table(table)
                if sink.tell() >= PART_BYTES:
                    break
        body = sink.getvalue().to_pybytes()
        # Named by content: a second worker that seals this batch from newer files cannot change a listed part.
        url = f"{store.batch_folder(batch_id)}part-{number:05}-{hashlib.sha256(body).hexdigest()[:16]}.parquet"
        store.objects.write(url, body)
        yield DataFile(url, len(body))
