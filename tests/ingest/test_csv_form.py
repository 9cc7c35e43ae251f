import gzip
import io

import pytest

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.ingest.csv_form import csv_form
from airflow_glue_etl.runtime.ingest.names import Naming
from airflow_glue_etl.runtime.ingest.read_json import json_layout
from airflow_glue_etl.runtime.ingest.text import HEAD_BYTES, opened
from airflow_glue_etl.runtime.spec import ReadOptions, TransformSpec


def head(content, encoding="utf-8"):
    with opened(io.BytesIO(content.encode() if isinstance(content, str) else content), encoding) as found:
        return found


def form(content, **options):
    found = csv_form(head(content), ReadOptions(**options))
    return found and (found.separator, found.skip, " ".join(Naming(TransformSpec()).names(found.headers)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("name,city\nAnn,Oslo\n", (",", 1, "name city")),
        ("name\nAnn\n", (",", 1, "name")),
        ("name\nAnn\nLee, Bob\nCy\n", (",", 1, "name")),
        ("name\nAnn\nCy\nDi\nLee, Bob\nRay, Ed\n", (",", 1, "name")),
        ("id;amount\n1;12,5\n2;3,5\n", (";", 1, "id amount")),
        ("id,tags\n1,a|b|c\n2,d|e|f\n", (",", 1, "id tags")),
        ("a\tb\n\t1\n", ("\t", 1, "a b")),
        ("Sales, March\nid;a;b\n1;2,5;x\n2;3,5;y\n", (";", 2, "id a b")),
        ("Report\nid,a\n1,2\n", (",", 2, "id a")),
        ("Sales, March\n\nid,a,b\n1,2,3\n", (",", 3, "id a b")),
        ("Details,,Values,\nid,a,b,c\n1,2,3,4\n", (",", 2, "id a b c")),
        ("#id,a\n1,2\n", (",", 1, "id a")),
        ("id,a,,,\n1,2,,,\n", (",", 1, "id a")),
        ("id,a\nx,y,z\nx,y,z\n", (",", 1, "id a")),
        ("id,a\nx\ny\n", (",", 1, "id a")),
        ("id,a,b\n1,,\n2,,\n", (",", 1, "id a b")),
        ('"Order\nId",a\n1,2\n', (",", 2, "order_id a")),
        ("country,2025,2026\nNO,1,2\n", (",", 1, "country 2025 2026")),
        ("sep=;\r\ncountry;2025\r\nNO;1\r\n", (";", 2, "country 2025")),
        ('id,a\n1,"' + "x" * 300_000, (",", 1, "id a")),
        ("Report\nFrom: x\nTo: y\n\ncode;name\n1;a\n", (";", 5, "code name")),
        ("Sales report,,,Page 1\n,,,\ncode,city,zip,amt\n1,x,1,1\n", (",", 3, "code city zip amt")),
        ("", None),
        (" \n,,\n", None),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_separator_and_header_are_found(text, expected):
    assert form(text) == expected


def test_settings_overrule_the_file():
    assert form("a,b\nc:d\n1:2\n", separator=":", header_row=2) == (":", 2, "c d")
    assert form("1,2\n", header=["A", "B"]) == (",", 0, "a b")
    assert form(",b\n1,2\n", header=["A", "B"], header_row=1) == (",", 1, "a b")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b;c\n1,2;3\n", "Set source.separator"),
        ("name,,\nalice,paris,red\nbob,rome,blue\n", "row 1 may be a title.*source.header_row"),
        ("name\nAnn\nCy\n\nLee; Bob\n", "row 1 may be a title.*source.separator"),
        ("né\n".encode("cp1252"), "applies to every one.*save this file as UTF-8"),
        ("1,Ann\n2,Bob\n", "row 1 looks like data"),
        ("Ann,2026-03-14\n", "source.header"),
        ("Order Id,order_id\n1,2\n", "'Order Id' and 'order_id', which would both be order_id"),
        ("#,a\n1,2\n", "a name needs a letter or a digit"),
        ("é" * 64 + ",a\n", "127 bytes at most"),
        (",".join(f"c{n}" for n in range(1591)), "more than the 1,590 columns"),
        ("né\n".encode("cp1252"), "not valid utf-8 text. Set source.encoding"),
        ("id\n".encode("utf-16-le"), "source.encoding"),
        (b"PK\x03\x04", "Excel workbook"),
        ('{"id": 1, "a": "x"}\n', "is JSON. Check source.format"),
        (gzip.compress(b"id\n1\n", mtime=0)[:-4], "damaged gzip"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_is_unclear_is_refused_by_file_and_cause(content, message):
    with pytest.raises(DataError, match=message):
        form(content)


def test_a_head_may_end_inside_a_character():
    found = head("a" + "é" * HEAD_BYTES)
    assert (found.whole, found.text[-1]) == (False, "é")


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ('{"a": 1}\n{"a": 2}', "lines"),
        ('{"a": \n{"a": 2}', "lines"),
        (' \n[{"a": 1}]', "array"),
        ('{"a": 1} {"a": 2}', "objects"),
        ('{\n  "a": [\n    {"b": 1}\n  ]\n}', "objects"),
        ("\n", None),
    ],
)
def test_json_layout(text, layout):
    assert json_layout(head(text)) == layout


def test_csv_is_not_taken_for_json():
    with pytest.raises(DataError, match="is not JSON"):
        json_layout(head("id,a\n1,2\n"))


def test_a_broken_last_row_that_holds_a_known_name_is_not_the_header(pipeline):
    job = pipeline(on_bad_rows="quarantine").deliver({"a.csv": "name,kind\na,b\nc,d\nx,id,y\n"}).run()
    assert job.rows == [("a", "b"), ("c", "d")]
