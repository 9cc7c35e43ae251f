import io
from dataclasses import replace
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_glue_etl.runtime.sealer import seal_files
from airflow_glue_etl.runtime.spec import JobSpec, ReadOptions
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.records import BOOKKEEPING, SourceFile


class Bench:
    """Delivers files, seals them and reads the batch back."""

    def __init__(self, client, name):
        self.store = Store(client, f"s3://lake/{name}/staging/")
        self.spec = JobSpec("orders", self.store.root, f"s3://lake/{name}/raw/", "csv")
        self.deliveries = 0

    def deliver(self, body, name=None, **parquet_options):
        if isinstance(body, dict):
            sink = io.BytesIO()
            pq.write_table(pa.table(body), sink, **parquet_options)
            body = sink.getvalue()
        body = body.encode() if isinstance(body, str) else body
        self.deliveries += 1
        url = self.spec.source + (name or f"file{self.deliveries}")
        self.store.objects.write(url, body)
        return SourceFile(url, "etag", len(body), 0.0, self.deliveries, url, self.deliveries)

    def seal(self, *files, table=None, options=None, source_file_column=None, batch_id="77-jr_a-b", **spec):
        self.manifest = seal_files(
            self.store,
            replace(self.spec, options=ReadOptions(**options or {}), **spec),
            [file if isinstance(file, SourceFile) else self.deliver(file) for file in files],
            batch_id=batch_id,
            complete=False,
            table_columns=table or {},
            source_file_column=source_file_column,
        )
        parts = [pq.read_table(pa.BufferReader(self.store.objects.read(part.url))) for part in self.manifest.data]
        self.table = pa.concat_tables(parts) if parts else pa.table({})
        self.types = {column.name: column.type for column in self.manifest.columns}
        return {name: values for name, values in self.table.to_pydict().items() if name not in BOOKKEEPING}


@pytest.fixture(scope="session")
def client(cloud):
    client = cloud.user_client("s3")
    client.create_bucket(Bucket="lake")
    return client


@pytest.fixture
def bench(client):
    return Bench(client, uuid4().hex)
