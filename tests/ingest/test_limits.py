"""Files that swell when they are read, and values that must not be kept."""

import gzip
import re
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet
import pytest

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.spec import TransformSpec

READ_ALONE = """
import pathlib, sys
from airflow_glue_etl.runtime.errors import DataError
from tests.local_pipeline import LocalPipeline

folder, format, on_bad_rows = sys.argv[1:]
job = LocalPipeline(None, pathlib.Path(folder), format, on_bad_rows=on_bad_rows)
try:
    print(job.deliver({"swelling": pathlib.Path(folder, "file")}).run().manifest.rows, "rows")
except DataError as error:
    print(error)
print(pathlib.Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
"""


def one_value_in_every_row(path, length, nested=False):
    values = pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int32()), 20_000), ["x" * length])
    values = pa.StructArray.from_arrays([values], ["inner"]) if nested else values
    pa.parquet.write_table(pa.table({"v": values}), path, compression="zstd", store_schema=False)


def a_gigabyte_line(path, start):
    path.write_bytes(gzip.compress(start) + gzip.compress(b"x" * 2**24) * 64)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("format", "on_bad_rows", "write", "outcome"),
    [
        ("parquet", "fail", lambda path: one_value_in_every_row(path, 70_000), "swelling: row 1, column v"),
        ("parquet", "quarantine", lambda path: one_value_in_every_row(path, 70_000), "swelling has over 128 MB of bad"),
        ("parquet", "fail", lambda path: one_value_in_every_row(path, 50_000, nested=True), "20000 rows"),
        (
            "csv",
            "quarantine",
            lambda path: a_gigabyte_line(path, b"id,a\n1,"),
            "swelling has a line that is over 16 MB",
        ),
        ("json", "quarantine", lambda path: a_gigabyte_line(path, b'[{"a": "'), "swelling, row 1 .* over 16 MB"),
    ],
    ids=["refused", "quarantined", "nested", "csv line", "json row"],
)
def test_memory_is_bounded_by_the_piece(tmp_path, request, format, on_bad_rows, write, outcome):
    write(tmp_path / "file")
    command = [sys.executable, "-c", READ_ALONE, tmp_path, format, on_bad_rows]
    output = subprocess.run(command, cwd=request.config.rootpath, check=True, capture_output=True, text=True).stdout
    assert re.search(outcome, output)
    assert int(output.split()[-1]) < 1_000_000  # kilobytes


CARD = "4111111111111111"


@pytest.mark.parametrize("on_bad_rows", ["fail", "quarantine"])
@pytest.mark.parametrize(
    ("format", "content"),
    [
        ("csv", f"id,card,n\n1,{CARD},2,3\n"),
        ("csv", f'id,card,n\n1,"{CARD},2\n'),
        ("csv", f"id,card,n\n1,{CARD},many\n"),
        ("csv", f"1,{CARD},2\n"),
        ("json", f'{{"id": 1, "card": "x", "n": 1}}\n{{"id": 2, "card": {CARD}\n{{"n": "many", "card": {CARD}}}'),
        ("json", f'[{{"id": 1, "n": 1, "card": {CARD} x'),
    ],
)
def test_a_dropped_columns_values_are_never_stored_or_shown(pipeline, capsys, format, content, on_bad_rows):
    job = pipeline(format, columns={"n": "bigint"}, transform=TransformSpec(drop=["card"]), on_bad_rows=on_bad_rows)
    try:
        told = str(job.deliver({"a": content}).run().quarantined[0])
    except DataError as error:
        told = str(error)
    stored = b"".join(path.read_bytes() for path in job.path(job.spec.root).rglob("*") if path.is_file())
    assert CARD not in told + stored.decode("latin-1") + capsys.readouterr().out
