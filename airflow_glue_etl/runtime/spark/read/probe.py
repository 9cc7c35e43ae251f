"""Looks at each file before Spark reads it: whether it is still there, and what form it has."""

from __future__ import annotations

import gzip
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby, takewhile

from botocore.exceptions import ClientError
from py4j.protocol import Py4JJavaError

from airflow_glue_etl.runtime.errors import GlueEtlError
from airflow_glue_etl.runtime.files.csv_form import CsvForm, csv_form
from airflow_glue_etl.runtime.files.names import column_names, folder_columns
from airflow_glue_etl.runtime.files.parquet import ParquetForm, parquet_form
from airflow_glue_etl.runtime.files.text import HEAD_BYTES, Storage, damaged_gzip, json_layout, read_head
from airflow_glue_etl.runtime.s3 import error_code, in_parallel, split_url
from airflow_glue_etl.runtime.spark.work import Work
from airflow_glue_etl.runtime.store.records import SourceFile


@dataclass(frozen=True)
class Found:
    """A journalled file as it is now, which may be newer than the journal says."""

    file: SourceFile
    etag: str
    size: int
    form: CsvForm | ParquetForm | str | None
    """For JSON, its layout. None if the file is empty."""
    storage: Storage | None
    """Of a text file."""
    names: tuple[str, ...]
    """Its columns, if it has a header or a schema."""
    folders: dict[str, str | None]


def probe_files(work: Work, files: Sequence[SourceFile]) -> list[Found]:
    """The files to read: those that still exist and, of snapshots, only the newest."""
    groups = [files]
    if work.spec.mode == "snapshot":
        newest_first = sorted(files, key=lambda file: -file.group)
        groups = [list(group) for _, group in groupby(newest_first, key=lambda file: file.group)]
    for group in groups:
        if found := [item for item in in_parallel(lambda file: _probe(work, file), group) if item]:
            return found
    return []


def _probe(work: Work, file: SourceFile) -> Found | None:
    bucket, key = split_url(file.url)
    etag, size = "", 0

    def read(span: str) -> bytes:
        nonlocal etag, size
        try:
            reply = work.store.objects.client.get_object(Bucket=bucket, Key=key, Range=f"bytes={span}")
        except ClientError as error:
            if error_code(error) == "InvalidRange":  # S3's answer for an empty object
                return b""
            raise
        etag, size = reply["ETag"].strip('"'), int(reply.get("ContentRange", "0").rpartition("/")[2])
        return reply["Body"].read()

    spec, storage = work.spec, None
    form: CsvForm | ParquetForm | str | None
    try:
        if spec.format == "parquet":
            form = parquet_form(lambda length: read(f"-{length}"), file.url)
            names = column_names(form.header, file.url) if form else ()
        else:
            head = read_head(read(f"0-{HEAD_BYTES - 1}"), file.url, spec.options.encoding)
            storage, form = head.storage, csv_form(head, spec.options) if spec.format == "csv" else json_layout(head)
            names = form.names if isinstance(form, CsvForm) else ()
    except ClientError as error:
        if error_code(error) == "NoSuchKey":
            return None
        raise
    return Found(file, etag, size, form, storage, names, folder_columns(file.url, spec.source))


def check_unchanged(work: Work, found: Sequence[Found]) -> None:
    """A file replaced after its header was read could have been loaded into the wrong columns."""
    etags = {item.file.url: item.etag for item in found if item.form}
    if not etags:
        return
    first, last = min(etags), max(etags)
    prefix = os.path.commonprefix([first, last])  # noqa: RUF071 - a prefix in S3 is characters, not folders
    listed = work.store.objects.list(prefix, after=first[:-1])
    now = {item.url: item.etag for item in takewhile(lambda item: item.url <= last, listed) if item.url in etags}
    for url, etag in etags.items():
        if now.get(url) != etag:
            raise GlueEtlError(f"{url} changed while it was read. Nothing was sealed; run again.")


@contextmanager
def naming_damaged_files(work: Work, found: Sequence[Found]) -> Iterator[None]:
    """When a gzip stream breaks off, Spark does not say in which file."""
    try:
        yield
    except Py4JJavaError as error:
        if "hadoop.io.compress" in str(error):
            in_parallel(lambda item: _unzip(work, item.file.url), [i for i in found if i.storage and i.storage.gzip])
        raise


def _unzip(work: Work, url: str) -> None:
    bucket, key = split_url(url)
    try:
        with gzip.open(work.store.objects.client.get_object(Bucket=bucket, Key=key)["Body"]) as file:
            while file.read(1 << 20):
                pass
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise damaged_gzip(url, error) from error
