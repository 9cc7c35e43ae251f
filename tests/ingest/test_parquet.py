from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.spec import TransformSpec

MOMENT = datetime(2026, 3, 14, 10, 0, 0, 123456, tzinfo=UTC)
AN_ID = "6ba7b810-9dad-11d1-80b4-00c04fd430c8"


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


def stored(name):
    """A file that not every version of Arrow can write."""
    return (Path(__file__).parent / "parquet" / f"{name}.parquet").read_bytes()


def test_what_duckdb_writes_loads(bench):
    assert bench.seal(stored("duckdb_null"), format="parquet", optional=["x"])["x"] == ["a", None, "c"]
    assert bench.seal(stored("duckdb_uuid"), format="parquet", optional=["x"])["u"] == [AN_ID]


def test_uuids_enums_and_json_are_the_same_at_any_depth(bench):
    assert bench.seal(stored("logical_types"), format="parquet") == {
        "id": [1, 2],
        "tree": [
            f'{{"raw":"a6e4EJ2tEdGAtADAT9QwyA==","owner":"{AN_ID}","doc":{{"a": 1.10}},"shade":"RED"}}',
            '{"raw":null,"owner":null,"doc":null,"shade":null}',
        ],
        "ids": [f'["{AN_ID}",null]', "[]"],
        "by_id": [f'{{"{AN_ID}":1}}', "{}"],
        "colour": ["RED", None],
    }


def test_nested_json_is_checked(bench):
    with pytest.raises(DataError, match=r"row 1, column tree: .* is not JSON"):
        bench.seal(stored("logical_types").replace(b'{"a": 1.10}', b'{"a": 1.10!'), format="parquet")


def test_a_nested_interval_is_refused(bench):
    file = bench.deliver({"id": [1], "v": pa.array([{"took": bytes(12)}], pa.struct({"took": pa.binary(12)}))})
    content = bench.store.objects.read(file.url).replace(b"\x04took\x00", b"\x04took\x25\x2a\x00", 1)
    content = content[:-8] + (int.from_bytes(content[-8:-4], "little") + 2).to_bytes(4, "little") + b"PAR1"
    with pytest.raises(DataError, match=r"has an INTERVAL in v.*transform.drop"):
        bench.seal(content, format="parquet")
    assert bench.seal(content, format="parquet", transform=TransformSpec(drop=["v"])) == {"id": [1]}


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        (pa.list_, lambda n: [None, n]),
        (lambda t: pa.struct({"n": pa.int8(), "at": t}), lambda n: {"n": 1, "at": n}),
        (lambda t: pa.map_(pa.string(), pa.list_(t)), lambda n: [("at", [n])]),
    ],
    ids=["list", "struct", "map"],
)
def test_nor_are_hives_nanoseconds_inside_a_nested_value(bench, kind, value):
    def deliver(nanoseconds):
        values = pa.array([None, value(nanoseconds)], kind(pa.timestamp("ns")))
        return bench.deliver({"id": [1, 2], "v": values}, use_deprecated_int96_timestamps=True)

    with pytest.raises(DataError, match=r"has a time in v that is finer .*nanoseconds: round"):
        bench.seal(deliver(1_001), format="parquet")
    assert "00.000001" in bench.seal(deliver(1_001), format="parquet", options={"nanoseconds": "round"})["v"][1]
    assert "00.000001" in bench.seal(deliver(1_000), format="parquet")["v"][1]


def test_hives_nanoseconds_are_not_cut_unasked(bench):
    file = bench.deliver({"id": [1], "v": pa.array([1_001], pa.timestamp("ns"))}, use_deprecated_int96_timestamps=True)
    with pytest.raises(DataError, match=r"has a time in v that is finer .*nanoseconds: round"):
        bench.seal(file, format="parquet")
    assert bench.seal(file, format="parquet", transform=TransformSpec(drop=["v"])) == {"id": [1]}
    assert bench.seal(file, format="parquet", options={"nanoseconds": "round"})["v"][0].microsecond == 1
