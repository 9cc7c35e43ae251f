import csv
import gzip
import io
import json
import random

import pytest

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.sealer import read_csv, text

ROWS = {"id": [1, 2], "name": ["Zoë", "a,b"]}
PLAIN = 'id,name\n1,Zoë\n2,"a,b"\n'


@pytest.fixture(params=["whole", "in small blocks"])
def _blocks(request, monkeypatch):
    if request.param != "whole":
        monkeypatch.setattr(text, "BLOCK_CHARS", 7)
        monkeypatch.setattr(read_csv, "_WORTH_ARROW", 0)


pytestmark = pytest.mark.usefixtures("_blocks")


@pytest.mark.parametrize(
    ("format", "body"),
    [
        ("csv", gzip.compress(PLAIN.encode("utf-8-sig"), mtime=0)),
        ("csv", PLAIN.replace("\n", "\r\n").encode("utf-16")),
        ("csv", PLAIN.replace("\n", "\r")),
        ("csv", "Orders\n\nid;name;\n1;Zoë;\n;;\n\n2;a,b\n\x1a"),
        ("csv", 'id, name\n 1 , Zoë \n  \n2, "a,b" '),
        ("json", '{"id": 1, "name": "Zoë"}\r\n\r\n{"Name": "a,b", "ID": 2}'),
        ("json", '{"id": 1, "name": "Zoë"}{"id": 2, "name": "a,b"}'.encode("utf-8-sig")),
        ("json", json.dumps([{"id": 1, "name": "Zoë"}, {"id": 2, "name": "a,b"}], indent=2)),
    ],
)
def test_every_form_gives_the_same_rows(bench, format, body):
    assert bench.seal(body, format=format) == ROWS


def test_options_settle_what_a_file_cannot_say(bench):
    options = {"encoding": "cp1252", "header": ["id", "name"], "separator": "|", "null_values": ["NA"]}
    assert bench.seal("1|Zoë\nNA|NA\n".encode("cp1252"), options=options) == {"id": [1, None], "name": ["Zoë", None]}


def test_any_quoted_text_survives(bench):
    draw = random.Random(1)
    values = ["".join(draw.choices('a é,;"\n\r\\', k=draw.randint(1, 6))) for _ in range(300)]
    body = io.StringIO()
    csv.writer(body, quoting=csv.QUOTE_NONNUMERIC).writerows([("id", "note"), *enumerate(values)])
    assert bench.seal(body.getvalue()) == {"id": list(range(300)), "note": values}


@pytest.mark.parametrize(
    ("format", "body", "message"),
    [
        ("csv", 'id,name\n1,"a\nb"\n2,b\n3\n', "line 5 has 1 fields, but the header has 2"),
        ("csv", "id,name\n1,a\n2,b\n3,c,\n", "line 4 has 3 fields"),
        ("csv", 'id,name\n1,a\n2,"b\n3,c\n', "line 3 has a quote that is not closed"),
        ("csv", 'id,name\n1,"a\n2,b\n3,"c\n', "line 2 has a quote that is not closed"),
        ("csv", "id,name\n1,a\nid,name\n2,b\n", "line 3 repeats the header"),
        ("csv", 'id,name\n1,"a\nb"\n\n,c\n', "line 5, column id: NULL"),
        ("csv", gzip.compress(PLAIN.encode(), mtime=0)[:-4], "damaged gzip"),
        ("json", '{"id": 1}\n{"id": 2\n{"id": 3}\n', "line 2 begins a row that is not valid JSON"),
        ("json", '{"id": 1}\n\n{"id": 2, "id": 3}\n', "line 3 .* 'id' appears twice"),
        ("json", '{"id": 1}\n5\n', "line 2 has '5"),
        ("json", '[{"id": 1},\n{"id": 2}', "line 2 .*the array is not closed"),
        ("json", '[{"id": 1}]\n[{"id": 2}]', "line 2 has"),
        ("json", '[{"id": 1},\n {"name": "a"}]', "line 2, column id: NULL"),
    ],
)
def test_a_broken_row_is_named_by_its_line(bench, format, body, message):
    with pytest.raises(DataError, match=f"file1.* {message}"):
        bench.seal(body, format=format, key=["id"])


def test_a_bad_byte_far_into_a_file_is_named_by_its_line(bench):
    with pytest.raises(DataError, match="line 3002 is not valid utf-8"):
        bench.seal(b"id,name\n" + (b"1," + b"a" * 100 + b"\n") * 3_000 + b"2,\xe9\n")
