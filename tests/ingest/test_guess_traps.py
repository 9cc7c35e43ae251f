"""Files whose values a careless guess or cast would change."""

from decimal import Decimal

import pyarrow as pa
import pytest

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.spec import ReadOptions, TransformSpec


@pytest.mark.parametrize("columns", [{}, {"price": "decimal(9,2)"}])
@pytest.mark.parametrize("runs", [1, 2])
def test_a_thousands_point_beside_decimal_commas_is_not_guessed_to_be_a_decimal_point(pipeline, columns, runs):
    files = {"a.csv": "id;qty;price\n1;950;1,5\n"}, {"b.csv": "id;qty;price\n2;2.500;2,75\n"}
    job = pipeline(key=["id"], columns=columns).deliver(files[0])
    job = job.run() if runs == 2 else job
    with pytest.raises(DataError, match=r'b.csv, row 2 is ambiguous: column qty: "2.500".*source.decimal_mark'):
        job.deliver(files[1]).run()
    told = pipeline(key=["id"], columns={"qty": "bigint"}, options=ReadOptions(decimal_mark=","))
    assert told.deliver(files[0] | files[1]).run().column("qty") == [950, 2500]


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        (pa.array([12345678901.0, 1.5e-7, 1e300]), "varchar", ["12345678901", "0.00000015", "1e+300"]),
        (pa.array([Decimal(0)], pa.decimal128(18, 8)), "varchar", ["0.00000000"]),
        (pa.array([123456792.0, None], pa.float32()), "bigint", [123456792, None]),
        (pa.array([2.0**60]), "bigint", [2**60]),
    ],
)
def test_a_parquet_number_keeps_its_digits_in_another_type(bench, values, kind, expected):
    assert bench.seal({"v": values}, format="parquet", columns={"v": kind}) == {"v": expected}


def test_a_dropped_json_key_is_not_loaded_under_another_spelling(pipeline):
    files = {"a.json": '{"id": 1, "card_number": "4111"}\n{"id": 2, "cardNumber": "4222"}\n'}
    with pytest.raises(DataError, match="give 'cardNumber' an entry too"):
        pipeline("json", transform=TransformSpec(drop=["card_number"])).deliver(files).run()
    both = TransformSpec(drop=["card_number", "cardNumber"])
    assert pipeline("json", transform=both).deliver(files).run().rows == [(1,), (2,)]


def test_a_nested_duration_keeps_its_nanoseconds(bench):
    nested = pa.array([[1500, 2000, None]], pa.list_(pa.duration("ns")))
    assert bench.seal({"v": nested}, format="parquet") == {"v": ["[1.5,2,null]"]}


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


def test_an_index_that_pandas_only_describes_is_a_column(pipeline, pd):
    frame = pd.DataFrame({"v": list("abc")}, pd.RangeIndex(101, 107, 2, name="id"))
    job = pipeline("parquet", key=["id"]).deliver({"a.parquet": frame.to_parquet(row_group_size=2)}).run()
    assert job.rows == [("a", 101), ("b", 103), ("c", 105)]


def test_a_pandas_period_is_not_loaded_as_its_inner_number(pipeline, pd):
    files = {"a.parquet": pd.DataFrame({"id": [1], "month": pd.period_range("2026-01", periods=1)}).to_parquet()}
    with pytest.raises(DataError, match="has a pandas Period in month"):
        pipeline("parquet").deliver(files).run()
    assert pipeline("parquet", transform=TransformSpec(drop=["month"])).deliver(files).run().rows == [(1,)]


def test_a_row_in_quarantine_plays_no_part_in_a_guess(pipeline):
    job = pipeline(key=["id"], columns={"id": "bigint"}, on_bad_rows="quarantine")
    assert job.deliver({"a.csv": "id,v\n1,10\n4,4\nMade by X,page 1\n"}).run().types["v"] == "bigint"
    assert job.deliver({"b.csv": "id,v\n,1.2345678901234567e-20\n2,3\n5,5\n"}).run().types["v"] == "bigint"
    assert len(job.quarantined) == 1


def test_numbers_that_no_decimal_holds_together_become_doubles_in_any_run(pipeline):
    job = pipeline(key=["id"])
    for number, value in enumerate(["123.5", "5.551115123125783e-17", "1234567.0"]):
        job.deliver({f"{number}.csv": f"id,v\n{number},{value}\n"}).run()
    assert (job.types["v"], job.column("v")) == ("double precision", [1234567.0])


def test_a_zone_in_a_guessed_timestamp_asks_for_timestamptz(pipeline):
    job = pipeline().deliver({"a.csv": "id,v\n1,2026-03-14 13:30\n"}).run()
    with pytest.raises(DataError, match=r"set columns\.v: timestamptz, or varchar"):
        job.deliver({"b.csv": "id,v\n2,2026-03-14 13:30+01:00\n"}).run()
