import gzip
import io
import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_glue_etl.sandbox.redshift import SqlError

MOMENT = datetime(2024, 1, 2, 3, 4, 5, 6, tzinfo=UTC)


def parquet(*arrays, **options):
    file = io.BytesIO()
    pq.write_table(pa.table(list(arrays), names=[f"f{n}" for n in range(len(arrays))]), file, **options)
    return file.getvalue()


@pytest.fixture
def copy(rows):
    def copy(columns, url, options):
        return rows(f"CREATE TEMP TABLE t ({columns}); COPY t FROM '{url}' IAM_ROLE default {options}; SELECT * FROM t")

    return copy


def test_parquet_values_arrive_unchanged(copy, put):
    values = {
        "bigint": pa.array([-(2**63), None]),
        "float8": pa.array([0.1 + 0.2, float("inf")]),
        "varchar(20)": pa.array(['é,"\\\n\\.', ""]),
        "decimal(38,10)": pa.array([Decimal("1e-10"), Decimal("9" * 28)], pa.decimal128(38, 10)),
        "boolean": pa.array([True, None]),
        "date": pa.array([date(1, 1, 1), None]),
        "timestamptz": pa.array([MOMENT, None]),
        "varbyte": pa.array([b"\0\xff", None]),
    }
    columns = ", ".join(f"c{n} {kind}" for n, kind in enumerate(values))
    loaded = copy(columns, put("f", parquet(*values.values())), "FORMAT AS PARQUET")
    assert loaded == list(zip(*(array.to_pylist() for array in values.values()), strict=True))


def test_parquet_int96_nested_and_identity(copy, put):
    url = put("f", parquet([MOMENT], [{"a": [1]}], use_deprecated_int96_timestamps=True))
    loaded = copy(
        "id int IDENTITY(5, 1), at timestamp, doc super, extra int", url, "PARQUET SERIALIZETOJSON FILLRECORD"
    )
    assert loaded == [(5, MOMENT.replace(tzinfo=None), '{"a":[1]}', None)]


@pytest.mark.parametrize(
    ("columns", "values", "options", "reason"),
    [
        ("a int", [1], "", "incompatible Parquet schema"),
        ("a timestamp", ["2024-01-01"], "", "incompatible Parquet schema"),
        ("a timestamp", pa.array([1], pa.timestamp("ns")), "", "incompatible Parquet schema"),
        ("a super", [[1]], "", "incompatible Parquet schema"),
        ("a bigint, b bigint", [1], "", "Unmatched number of columns"),
        ("a varchar(3)", ["éé"], "", "15001"),
        ("a bigint", [1], "MAXERROR 1", "MAXERROR argument is not supported"),
        ("a bigint", [1], "REGION 'us-east-1'", "REGION argument is not supported"),
    ],
)
def test_parquet_refusals(copy, put, columns, values, options, reason):
    with pytest.raises(SqlError, match=reason):
        copy(columns, put("f", parquet(values)), f"FORMAT AS PARQUET {options}")


def test_a_path_is_a_plain_prefix(copy, put):
    url = put("run=1", "1\n")
    put("run=10/part", "10\n")
    assert copy("a int", url, "") == [(1,), (10,)]
    with pytest.raises(SqlError, match="prefix 'run=1/' does not exist"):
        copy("a int", f"{url}/", "")


def test_manifest(copy, put):
    content = parquet([1])
    present = {"url": put("f", content), "meta": {"content_length": len(content)}}
    absent = present | {"url": present["url"] + "-absent"}

    def load(*entries):
        return copy("a bigint", put("m", json.dumps({"entries": entries})), "FORMAT AS PARQUET MANIFEST")

    assert load(present, absent, present) == [(1,), (1,)]
    for entries, reason in [
        ([present, absent | {"mandatory": True}], "Mandatory"),
        ([absent], "no file"),
        ([{"url": present["url"]}], "meta"),
        ([present | {"meta": {"content_length": 1}}], "content_length"),
    ]:
        with pytest.raises(SqlError, match=reason):
            load(*entries)


@pytest.mark.parametrize(
    ("columns", "content", "options", "expected"),
    [
        ("a int, b text", 'a,b\r\n1,"x\n\n""y"""\r\n,\r\n', "CSV IGNOREHEADER 1", [(1, 'x\n\n"y"'), (None, "")]),
        ("a text, b text", gzip.compress(b"\\N|\n", mtime=0), "GZIP EMPTYASNULL", [(None, None)]),
        ("a decimal(3,1)", "1.29\n", "CSV", [(Decimal("1.2"),)]),
        ("a decimal(3,1)", "1.29\n", "CSV ROUNDEC", [(Decimal("1.3"),)]),
        ("a varchar(3), b int", "éé\t1\nx\n", r"DELIMITER '\t' TRUNCATECOLUMNS FILLRECORD", [("é", 1), ("x", None)]),
        ("a int", "1\nx\n3\n", "CSV MAXERROR 2", [(1,), (3,)]),
        ("a date", "03/04/2026\n", "CSV DATEFORMAT 'DD/MM/YYYY'", [(date(2026, 4, 3),)]),
        ("a text", "\ufeffx\n", "CSV", [("\ufeffx",)]),
        ("a int, b bool", '{"A": 1, "b": true}{"a": 2}', "JSON 'auto'", [(None, True), (2, None)]),
        ("a decimal(20,19)", '{"A": 1.0000000000000000001}', "JSON 'auto ignorecase'", [(1 + Decimal("1e-19"),)]),
        ("doc super", '{"a": [1.5]}\n', "FORMAT JSON 'noshred'", [('{"a":[1.5]}',)]),
    ],
)
def test_text_formats(copy, put, columns, content, options, expected):
    assert copy(columns, put("f", content), options) == expected


def test_json_paths(copy, put):
    paths = put("paths", json.dumps({"jsonpaths": ["$.a['b'][1]"]}))
    assert copy("x int", put("f", '{"a": {"b": [1, 2]}}'), f"JSON '{paths}'") == [(2,)]


@pytest.mark.parametrize(
    ("line", "column", "code"),
    [
        ("x,a", "n", 1207),
        ("99999,a", "n", 1207),
        ("1,éé", "v", 1204),
        (",a", "n", 1213),
        ("", "n", 1214),
        ("1,a,b", "", 1202),
    ],
)
def test_a_failed_copy_loads_nothing_and_logs_why(run, rows, put, line, column, code):
    rows("CREATE TABLE t (n smallint NOT NULL, v varchar(3))")
    put("f1", "n,v\n1,a\n")
    url = put("f2", f"n,v\n2,b\n{line}\n3,c\n")
    failed = run([f"COPY t FROM '{url[:-1]}' IAM_ROLE default CSV IGNOREHEADER 1"])["SubStatements"][0]
    assert "sys_load_error_detail" in failed["Error"]
    assert rows("SELECT * FROM t") == []
    logged = rows(
        "SELECT file_name, line_number, trim(column_name), error_code FROM sys_load_error_detail "
        f"WHERE query_id = {failed['RedshiftQueryId']}"
    )
    assert logged == [(url.ljust(256), 3, column, code)]


def test_a_decimal_of_19_digits_is_kept_in_64_bits(rows, put):
    rows("CREATE TABLE wide (a decimal(19,0))")
    rows(f"COPY wide FROM '{put('fits.csv', '9223372036854775807')}' IAM_ROLE default CSV")
    with pytest.raises(SqlError, match="Load into table"):
        rows(f"COPY wide FROM '{put('past.csv', '9223372036854775808')}' IAM_ROLE default CSV")
