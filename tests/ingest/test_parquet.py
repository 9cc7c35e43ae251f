from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest

from airflow_glue_etl.runtime.errors import DataError

MOMENT = datetime(2026, 3, 14, 10, 0, 0, 123456, tzinfo=UTC)


def test_a_file_keeps_its_types(pipeline):
    table = pa.table(
        {
            "Small": pa.array([1], pa.int8()),
            "a.b `c`": pa.array([1.5], pa.float32()),
            "price": pa.array([Decimal("1.10")], pa.decimal128(12, 2)),
            "zip": ["123"],
            "old": [date(1000, 1, 1)],
            "at": pa.array([MOMENT], pa.timestamp("ns")),
            "local": pa.array([MOMENT], pa.timestamp("us")),
            "raw": [b"\xff\x00"],
            "nested": [{"at": MOMENT, "n": [1], "none": None}],
            "_row": [7],
        }
    )
    job = pipeline("parquet").deliver({"day=1/a.parquet": table}).run()
    assert list(zip(job.types.items(), job.rows[0], strict=True)) == [
        (("small", "smallint"), 1),
        (("a_b_c", "real"), 1.5),
        (("price", "decimal(12,2)"), Decimal("1.10")),
        (("zip", "varchar"), "123"),
        (("old", "date"), date(1000, 1, 1)),
        (("at", "timestamp"), MOMENT),
        (("local", "timestamp"), MOMENT),
        (("raw", "varbyte"), b"\xff\x00"),
        (("nested", "super"), '{"at":"2026-03-14T10:00:00.123456Z","n":[1],"none":null}'),
        (("row", "bigint"), 7),
        (("day", "varchar"), "1"),
    ]


def test_files_with_unlike_schemas_are_matched_by_name(pipeline):
    files = {
        "a.parquet": pa.table({"id": pa.array([1], pa.int32()), "n": [1], "x": [None], "code": [5]}),
        "b.parquet": pa.table({"code": ["05"], "x": [1.5], "n": [Decimal("0.25")], "ID": [2**40], "new": [True]}),
    }
    job = pipeline("parquet").deliver(files).run()
    assert list(job.types.values()) == ["bigint", "decimal(21,2)", "double precision", "varchar", "boolean"]
    assert job.rows == [(1, 1, None, "5", None), (2**40, Decimal("0.25"), 1.5, "05", True)]
    assert [file.size for file in job.manifest.data] == [
        job.path(file.url).stat().st_size for file in job.manifest.data
    ]
    with pytest.raises(DataError, match=r"c.parquet lacks the column new"):
        job.deliver({"c.parquet": files["a.parquet"]}).run()


def test_typed_values_are_not_rounded_or_cut(pipeline):
    midnight = 1_773_446_400 * 10**9
    table = pa.table(
        {
            "n": [1e10, 1.5, 1.0, 1.0, 1.0],
            "price": [1.25, 1.0, 1.239, 1.0, 1.0],
            "day": pa.array([midnight, midnight, midnight, midnight + 10**9, midnight + 1], pa.timestamp("ns")),
        }
    )
    columns = {"n": "bigint", "price": "decimal(12,2)", "day": "date"}
    job = pipeline("parquet", columns=columns, on_bad_rows="quarantine").deliver({"a.parquet": table}).run()
    assert job.rows == [(10**10, Decimal("1.25"), date(2026, 3, 14))]
    assert [bad["reason"].split()[1].rstrip(":") for bad in job.quarantined] == ["n", "price", "day", "day"]
