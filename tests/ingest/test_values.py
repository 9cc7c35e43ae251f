import re
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_glue_etl.runtime.errors import DataError


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def column(*cells):
    return "id,v\n" + "".join(f'1,"{cell}"\n' for cell in cells)


@pytest.mark.parametrize(
    ("kind", "values", "options"),
    [
        ("smallint", {"-32768": -32768, " +7 ": 7, "007": 7, "3.0": 3, "1e2": 100, "": None}, {}),
        ("bigint", {str(2**63 - 1): 2**63 - 1}, {}),
        ("decimal(5,2)", {"999.99": Decimal("999.99"), "1.500": Decimal("1.5"), "-.5": Decimal("-0.5")}, {}),
        ("decimal(38,10)", {"9" * 28 + ".1": Decimal("9" * 28 + ".1"), "-" + "9" * 28: -int("9" * 28)}, {}),
        ("decimal(9,2)", {"1.234,5": Decimal("1234.5"), "1.234": 1234}, {"decimal_mark": ","}),
        ("double", {"0.10000000000000001": 0.1, "1e-300": 1e-300, "-Infinity": float("-inf")}, {}),
        ("real", {"0.5": 0.5, "16777216": 2**24}, {}),
        ("boolean", {"TRUE": True, "n": False, "1": True, "": None}, {}),
        ("date", {"2024-02-29": date(2024, 2, 29), "9999-12-31 00:00:00": date.max}, {}),
        ("date", {"3/4/2024": date(2024, 4, 3)}, {"date_order": "dmy"}),
        ("time", {"9:05": "09:05:00", "12:00:01.5 am": "00:00:01.5"}, {}),
        (
            "timestamp",
            {
                "2024-01-02": at("2024-01-02"),
                "2024-01-02T03:04+0530": at("2024-01-01 21:34"),
                "2024-01-02 03:04:05.1234560 UTC": at("2024-01-02 03:04:05.123456"),
            },
            {"timezone": "Asia/Tokyo"},
        ),
        (
            "timestamptz",
            {"2024-01-02 09:00": at("2024-01-02"), "2024-01-02T09:00:00Z": at("2024-01-02 09:00")},
            {"timezone": "Asia/Tokyo"},
        ),
        ("super", {"[1.50, null]": "[1.50, null]"}, {}),
    ],
)
def test_text_is_read_as_its_declared_type(bench, kind, values, options):
    assert bench.seal(column(*values), columns={"v": kind}, options=options)["v"] == list(values.values())


@pytest.mark.parametrize(
    ("kind", "value", "reason"),
    [
        ("smallint", "32768", "too large"),
        ("bigint", "0x1F", "not a value"),
        ("bigint", "1.5", "more decimal places"),
        ("decimal(5,2)", "1.005", "more decimal places"),
        ("decimal(5,2)", "1000", "too large"),
        ("decimal(38,0)", "9" * 39, "too large"),
        ("decimal(19,0)", "9" * 19, "too large"),
        ("decimal(19,2)", "92233720368547758.08", "too large"),
        ("double", "1e999", "too large"),
        ("real", "1e39", "too large"),
        ("boolean", "maybe", "not a value"),
        ("date", "2023-02-29", "not a value"),
        ("date", "0000-01-01", "not a value"),
        ("date", "2024-01-02 03:00", "time of day"),
        ("timestamp", "2024-01-02 03:04:05.1234567", "microseconds"),
        ("timestamp", "9999-12-31 23:59:59-01:00", "not a value"),
        ("timestamptz", "2024-10-27 02:30", "ambiguous"),
        ("timestamptz", "2024-03-31 02:30", "not a time in Europe/Oslo"),
        ("time", "25:00", "not a value"),
        ("varchar(3)", "éé", "over 3 bytes"),
        ("char(3)", "é", "not ASCII"),
        ("super", "{a}", "not JSON"),
    ],
)
def test_a_value_that_would_change_is_refused(bench, kind, value, reason):
    with pytest.raises(DataError, match=f'file2: row 4, column v: "{re.escape(value)}" [^.]*{reason}'):
        bench.seal(column(""), column("", "", value, ""), columns={"v": kind}, options={"timezone": "Europe/Oslo"})


@pytest.mark.parametrize(("value", "reason"), [("é" * 32_768, "65,535 bytes"), ("a\0b", "NUL")], ids=["long", "nul"])
def test_text_that_redshift_cannot_hold_is_refused(bench, value, reason):
    with pytest.raises(DataError, match=f"row 1, column v: .*{reason}"):
        bench.seal({"v": [value]}, format="parquet")


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["1", "-2", ""], "bigint", [1, -2, None]),
        (["1", "0.25", "1e-05"], "decimal(38,5)", [1, Decimal("0.25"), Decimal("0.00001")]),
        (["1", "0.30000000000000004", "1e-300"], "double precision", [1, 0.1 + 0.2, 1e-300]),
        (["2026-03-14", "2026-03-14T10:00"], "timestamp", [at("2026-03-14"), at("2026-03-14 10:00")]),
        (["2026-03-14 10:00:00+01"], "timestamptz", [at("2026-03-14 09:00")]),
        (["10:00:00.50"], "time", ["10:00:00.5"]),
        (["9.99", "10.50"], "decimal(38,2)", [Decimal("9.99"), Decimal("10.50")]),
        (["true", "False"], "boolean", [True, False]),
        *(
            (["1", odd], "varchar", ["1", odd])
            for odd in ("01234", "1" + "0" * 19, "NA", "+47", "12E3", "2026-03-14", "true", "1,234", "(5)")
        ),
    ],
)
def test_a_guess_is_kept_only_if_every_file_survives_it(bench, cells, kind, values):
    assert bench.seal(*map(column, cells))["v"] == values
    assert bench.types["v"] == kind


def test_declared_types_come_before_the_tables_and_those_before_guesses(bench):
    table = {"a": "bigint", "zipcode": "varchar", "c": "decimal(4,1)"}
    rows = bench.seal("a,Zip Code,c\n1,2,3\n", columns={"a": "varchar(9)"}, table=table)
    assert rows == {"a": ["1"], "zip_code": ["2"], "c": [Decimal("3.0")]}
    assert bench.types == {"a": "varchar(9)", "zip_code": "varchar", "c": "decimal(4,1)"}
    assert bench.seal('a,Zip Code,c\n01234,2,"(3,5)"\n', table=table)["c"] == [Decimal("-3.5")]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [(["09", "10"], "bigint"), (["2024-01-02 03:04"], "timestamp"), (["2024-01-02T03:04:05+01:00"], "timestamp")],
)
def test_a_text_version_gets_a_type_that_sorts(bench, cells, kind):
    bench.seal({"v": cells}, format="parquet", version="v")
    assert bench.types == {"v": kind}


def test_json_keeps_its_digits_and_its_strings(bench):
    body = (
        '{"n": 12345678901234567890.1, "s": "1", "mixed": "a", "tree": {"é": [1.10, true]}}\n'
        '{"n": 1, "s": "2", "mixed": 5, "tree": "leaf"}\n'
    )
    assert bench.seal(body, '{"tree": "7"}', format="json") == {
        "n": [Decimal("12345678901234567890.1"), 1, None],
        "s": ["1", "2", None],
        "mixed": ["a", "5", None],
        "tree": ['{"é":[1.10,true]}', '"leaf"', '"7"'],
    }
    assert bench.types["tree"] == "super"


def test_parquet_types_become_those_that_copy_pairs(bench):
    tree = pa.struct([("m", pa.map_(pa.string(), pa.decimal128(3, 2))), ("days", pa.list_(pa.date32()))])
    cases = {
        "u8": (pa.array([255], pa.uint8()), "smallint", 255, "INT32"),
        "u32": (pa.array([2**32 - 1], pa.uint32()), "bigint", 2**32 - 1, "INT64"),
        "u64": (pa.array([2**64 - 1], pa.uint64()), "decimal(20,0)", 2**64 - 1, "FIXED_LEN_BYTE_ARRAY"),
        "half": (pa.array([1.5], pa.float32()).cast(pa.float16()), "real", 1.5, "FLOAT"),
        "label": (pa.array(["01"], pa.large_string()).dictionary_encode(), "varchar", "01", "BYTE_ARRAY"),
        "raw": (pa.array([b"\xff"], pa.binary(1)), "varbyte", b"\xff", "BYTE_ARRAY"),
        "nanos": (pa.array([1_000], pa.timestamp("ns")), "timestamp", at("1970-01-01 00:00:00.000001"), "INT64"),
        "zoned": (pa.array([0], pa.timestamp("ms", "Asia/Tokyo")), "timestamp", at("1970-01-01"), "INT64"),
        "clock": (pa.array([time(1, 2)], pa.time64("ns")), "time", "01:02:00", "BYTE_ARRAY"),
        "nothing": (pa.nulls(1), "varchar", None, "BYTE_ARRAY"),
        "lasted": (pa.array([90], pa.duration("s")), "bigint", 90_000_000, "INT64"),
        "tree": (
            pa.array([{"m": [("k", Decimal("1.50"))], "days": [date(2024, 1, 2)]}], tree),
            "super",
            '{"m":{"k":1.50},"days":["2024-01-02"]}',
            "BYTE_ARRAY",
        ),
    }
    rows = bench.seal({name: case[0] for name, case in cases.items()}, format="parquet")
    schema = pq.ParquetFile(pa.BufferReader(bench.store.objects.read(bench.manifest.data[0].url))).schema
    for (name, (_, *expected)), stored in zip(cases.items(), schema, strict=False):
        assert [bench.types[name], *rows[name], stored.physical_type] == expected
    assert bench.table["nanos"].type == bench.table["zoned"].type == pa.timestamp("us", "UTC")


def test_sparks_timestamps_keep_far_years(bench):
    file = bench.deliver({"v": [at("9999-12-31")]}, use_deprecated_int96_timestamps=True)
    assert bench.seal(file, format="parquet") == {"v": [at("9999-12-31")]}


@pytest.mark.parametrize(
    ("one", "other", "kind", "values"),
    [
        (pa.array([1], pa.int8()), [2**40], "bigint", [1, 2**40]),
        ([1], [0.5], "double precision", [1, 0.5]),
        ([1], [Decimal("0.25")], "decimal(21,2)", [1, Decimal("0.25")]),
        ([date(2024, 1, 2)], [datetime(2024, 1, 3, tzinfo=UTC)], "timestamp", [at("2024-01-02"), at("2024-01-03")]),
        ([None], [True], "boolean", [None, True]),
        ([1], ["a"], "varchar", ["1", "a"]),
    ],
)
def test_parquet_files_may_disagree(bench, one, other, kind, values):
    assert bench.seal({"v": one}, {"v": other}, format="parquet") == {"v": values}
    assert bench.types == {"v": kind}


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([2.0, 2.5], "bigint"),
        ([0.25, 0.125], "decimal(5,2)"),
        (pa.array([1_000, 1_001], pa.timestamp("ns")), "timestamp"),
        ([at("2024-01-02"), at("2024-01-02 00:00:01")], "date"),
        ([b"a", b"\xff"], "varchar"),
    ],
)
def test_a_parquet_value_that_the_table_would_change_is_refused(bench, values, kind):
    with pytest.raises(DataError, match="file1: row 2, column v: "):
        bench.seal({"v": values}, format="parquet", table={"v": kind})
