"""The reader and the job without Glue or a network: `s3://lake/` is a folder, for Spark and for boto3 alike."""

import io
import itertools
import json
import os
import shutil
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import pyarrow.parquet
from botocore.exceptions import ClientError

from airflow_glue_etl.runtime.ingest.worker import seal_files
from airflow_glue_etl.runtime.spec import JobSpec
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import TableTypes
from airflow_glue_etl.runtime.store.records import JournalEntry, SourceFile, latest_files, new_batch_id


def spark_settings(folder):
    local = "org.apache.hadoop.fs.RawLocalFileSystem"
    return {
        "spark.hadoop.fs.s3.impl": "org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme",
        "spark.hadoop.fs.viewfs.overload.scheme.target.file.impl": local,
        "spark.hadoop.fs.file.impl": local,
        "spark.hadoop.fs.viewfs.mounttable.lake.linkFallback": folder.as_uri(),
    }


class NoSuchKey(ClientError):
    def __init__(self):
        super().__init__({"Error": {"Code": "NoSuchKey"}}, "GetObject")


class FolderS3:
    """The few S3 calls that the job makes."""

    exceptions = SimpleNamespace(NoSuchKey=NoSuchKey)

    def __init__(self, folder):
        self.folder = folder

    def get_object(self, Bucket, Key, Range=None, IfMatch=None):
        path = self.folder / Key
        if not path.is_file():
            raise NoSuchKey
        with path.open("rb") as file:
            size, etag = (status := os.fstat(file.fileno())).st_size, self._etag(status)
            start, last = map(int, (Range or f"bytes=0-{size}").removeprefix("bytes=").split("-"))
            if IfMatch not in (None, etag) or (Range and start >= size):
                code = "InvalidRange" if IfMatch in (None, etag) else "PreconditionFailed"
                raise ClientError({"Error": {"Code": code}}, "GetObject")
            file.seek(start)
            body = file.read(min(last + 1, size) - start)
        return {"Body": io.BytesIO(body), "ETag": etag, "ContentRange": f"bytes {start}-/{size}"}

    def put_object(self, Bucket, Key, Body):
        (self.folder / Key).parent.mkdir(parents=True, exist_ok=True)
        (upload := self.folder / uuid4().hex).write_bytes(Body)
        upload.replace(self.folder / Key)  # As in S3, no reader sees half of an object.

    def copy(self, source, bucket, key):
        self.put_object(bucket, key, (self.folder / source["Key"]).read_bytes())

    def delete_objects(self, Bucket, Delete):
        for item in Delete["Objects"]:
            (self.folder / item["Key"]).unlink(missing_ok=True)
        return {}

    def list_objects_v2(self, Bucket, Prefix, MaxKeys):
        return next(self.paginate(Bucket, Prefix, ""))

    def get_paginator(self, _):
        return self

    def paginate(self, Bucket, Prefix, StartAfter):
        paths = (self.folder / Prefix.rpartition("/")[0]).rglob("*")
        files = sorted((str(path.relative_to(self.folder)), path) for path in paths if path.is_file())
        now = datetime.now(UTC)
        yield {
            "Contents": [
                {"Key": key, "ETag": self._etag(path.stat()), "Size": path.stat().st_size, "LastModified": now}
                for key, path in files
                if key.startswith(Prefix) and key > StartAfter
            ]
        }

    def _etag(self, status):
        return f'"{status.st_size}-{status.st_mtime_ns}"'


class LocalPipeline:
    """With no `spark`, its files are sealed as a worker seals them."""

    _numbers = itertools.count()

    def __init__(self, spark, lake, format="csv", **settings):
        name = f"pipeline{next(self._numbers)}"
        self.spark, self.lake, self.source = spark, lake, lake / name / "source"
        self.spec = JobSpec(name, f"s3://lake/{name}/state/", f"s3://lake/{name}/source/", format, **settings)
        self.store = Store(FolderS3(lake), self.spec.root)
        self.entries = self.bookmark = self.deliveries = 0

    def deliver(self, files, group=None):
        """Write and journal files, given by name as text, bytes, a path or an Arrow table."""
        journalled = []
        for name, content in files.items():
            self.write(name, content)
            self.deliveries += 1
            url = self.spec.source + name
            journalled.append(
                SourceFile(
                    url,
                    "etag",
                    (self.source / name).stat().st_size,
                    0.0,
                    self.deliveries,
                    url,
                    group or self.deliveries,
                )
            )
        self.entries += 1
        entry = JournalEntry(self.entries, "token", self.spec.source, journalled)
        self.store.objects.write(self.store.entry_url(self.entries), entry.encode())
        return self

    def write(self, name, content):
        path = self.source / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, pyarrow.Table):
            pyarrow.parquet.write_table(content, path)
        elif isinstance(content, Path):
            shutil.copy(content, path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def run(self, gate=None):
        """Run over the entries that no earlier run has got through."""
        numbers, batch_id = range(self.bookmark + 1, self.entries + 1), new_batch_id("jr_1")
        if self.spark:
            from airflow_glue_etl.runtime.spark.run import run
            from airflow_glue_etl.runtime.spark.work import JobWork

            work = JobWork(self.spark, self.store, self.spec, batch_id, connect=partial(FolderS3, self.lake))
            self.manifest = run(work, numbers, gate)
        else:
            files, table = latest_files(self.store.entries(numbers)), self.store.read(TableTypes)
            self.manifest = seal_files(
                self.store, self.spec, files, batch_id=batch_id, complete=1 in numbers, table=table
            )
        self.bookmark = self.entries
        return self

    def path(self, url):
        return self.lake / url.removeprefix("s3://lake/")

    @property
    def types(self):
        return {column.name: column.type for column in self.manifest.columns}

    @property
    def records(self):
        """The last batch's rows with their bookkeeping, in delivery order."""
        tables = (pyarrow.parquet.read_table(self.path(file.url)) for file in self.manifest.data)
        return sorted((row for table in tables for row in table.to_pylist()), key=lambda r: (r["_delivery"], r["_row"]))

    @property
    def rows(self):
        return [tuple(record[name] for name in self.types) for record in self.records]

    def column(self, name):
        return [record[name] for record in self.records]

    @property
    def by_file(self):
        files = {}
        for record in self.records:
            name = record["_source_file"].removeprefix(self.spec.source)
            files.setdefault(name, []).append(tuple(record[name] for name in self.types))
        return files

    @property
    def quarantined(self):
        paths = self.path(self.store.quarantine_folder(self.manifest.id)).glob("*.json")
        records = (json.loads(line) for path in paths for line in path.read_bytes().splitlines())
        return sorted(records, key=lambda record: (record["source_file"], record["row"]))
