import io
from dataclasses import replace
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_glue_etl.runtime.ingest import batch, blocks, csv_rows, read_json
from airflow_glue_etl.runtime.ingest.named_files import NamedFiles
from airflow_glue_etl.runtime.ingest.worker import seal_files
from airflow_glue_etl.runtime.spec import JobSpec, ReadOptions
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import TableTypes
from airflow_glue_etl.runtime.store.records import BOOKKEEPING, SourceFile
from tests.local_pipeline import FolderS3, LocalPipeline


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
            table=TableTypes(table or {}, list(table or ())),
            named_files=source_file_column and NamedFiles(source_file_column),
        )
        parts = [pq.read_table(pa.BufferReader(self.store.objects.read(part.url))) for part in self.manifest.data]
        self.table = (
            pa.concat_tables(parts).sort_by([("_delivery", "ascending"), ("_row", "ascending")])
            if parts
            else pa.table({})
        )
        self.types = {column.name: column.type for column in self.manifest.columns}
        return {name: values for name, values in self.table.to_pydict().items() if name not in BOOKKEEPING}


@pytest.fixture
def bench(tmp_path):
    return Bench(FolderS3(tmp_path), "bench")


@pytest.fixture
def pipeline(tmp_path):
    """Makes a `LocalPipeline` with no Spark from a format and the other fields of a `JobSpec`."""
    return partial(LocalPipeline, None, tmp_path)


@pytest.fixture
def cut_into(monkeypatch):
    """Sets the sizes of pieces and blocks, and has Arrow read even the smallest."""

    def cut(piece_bytes, block_bytes):
        monkeypatch.setattr(batch, "PIECE_BYTES", piece_bytes)
        monkeypatch.setattr(blocks, "BLOCK_BYTES", block_bytes)
        monkeypatch.setattr(csv_rows, "FEWEST_CELLS_FOR_ARROW", 0)
        monkeypatch.setattr(read_json, "FEWEST_LINES_FOR_ARROW", 0)

    return cut


@pytest.fixture(params=["by Python", "by Arrow", "in tiny pieces"])
def _every_way(request, cut_into):
    if request.param != "by Python":
        cut_into(*((2**25, 2**24) if request.param == "by Arrow" else (23, 7)))
