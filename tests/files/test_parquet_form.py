import io

import pyarrow as pa
import pyarrow.parquet
import pytest

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.files.parquet import parquet_form


def written(columns):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(columns), file)
    return file.getvalue()


def form(data):
    return parquet_form(lambda length: data[-length:], "s3://b/a.parquet")


def test_the_footer_names_the_top_level_columns():
    found = form(written({"a": [{"b": [1]}], "at": pa.array([1], pa.timestamp("ns", "UTC")), "none": [None]}))
    assert (found.header, found.nanoseconds, found.untyped) == (("a", "at", "none"), {"at": True}, {"none"})


def test_forms_are_equal_when_schemas_are():
    assert form(written({"a": [1]})) == form(written({"a": [2, 3]})) != form(written({"a": [1.0]}))


def test_a_footer_longer_than_the_first_read():
    assert len(form(written({f"column_{n}": [n] for n in range(1500)})).header) == 1500


@pytest.mark.parametrize("data", [b"id\n1\n", b"PAR1", b"\x19\xfc\xff\xff\x04\0\0\0PAR1", written({"a": [1]})[:-9]])
def test_other_bytes_are_refused(data):
    with pytest.raises(DataError, match=r"a.parquet is not Parquet"):
        form(data)
