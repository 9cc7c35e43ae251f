import csv
import gzip
import io
import json
import random

import pytest

from airflow_glue_etl.runtime.errors import DataError

ROWS = {"id": [1, 2], "name": ["Zoë", "a,b"]}
PLAIN = 'id,name\n1,Zoë\n2,"a,b"\n'


pytestmark = pytest.mark.usefixtures("_every_way")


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
    with_line_feeds = [value.replace("\r\n", "\n").replace("\r", "\n") for value in values]
    assert bench.seal(body.getvalue(), options={"escape": "none"}) == {"id": list(range(300)), "note": with_line_feeds}


@pytest.mark.parametrize(
    ("format", "body", "message"),
    [
        ("csv", 'id,name\n1,"a\nb"\n2,b\n3\n', "row 5, it has 1 fields where the header has 2"),
        ("csv", "id,name\n1,a\n2,b\n3,c,\n", "row 4, it has 3 fields"),
        ("csv", 'id,name\n1,a\n2,"b\n3,c\n', "row 3 has a quote that is not closed"),
        ("csv", 'id,name\n1,"a\n2,b\n3,"c\n', "row 2 has a quote that is not closed"),
        ("csv", "id,name\n1,a\nid,name\n2,b\n", "row 3, it repeats the header"),
        ("csv", "id,name\n1,a\n\ufeffid,name\n2,b\n", "row 3, it repeats the header"),
        ("csv", 'id,name\n1,"a\nb"\n\n,c\n', "row 5, column id is empty"),
        ("csv", gzip.compress(PLAIN.encode(), mtime=0)[:-4], "damaged gzip"),
        ("json", '{"id": 1}\n{"id": 2\n{"id": 3}\n', "row 2, it is not a valid JSON object"),
        ("json", '{"id": 1}\n\n{"id": 2, "id": 3}\n', "row 3, it has the same key twice"),
        ("json", '{"id": 1}\n{"id": 2, "a": {"b": 1, "b": 2}}\n', "row 2, it has the same key twice"),
        ("json", '{"id": 1, "a": "x"}\n{"id": 2, "a": "\\udc00"}\n', "row 2, it has half of a surrogate pair"),
        ("json", '{"id": 1}\n5\n', "row 2, it is not a valid JSON object"),
        ("json", '[{"id": 1},\n{"id": 2}', "row 3 is not valid JSON"),
        ("json", '[{"id": 1}]\n[{"id": 2}]', "row 2 is not valid JSON"),
        ("json", '[{"id": 1},\n {"name": "a"}]', "row 2, column id is empty"),
    ],
)
def test_a_broken_row_is_named_by_its_line(bench, format, body, message):
    with pytest.raises(DataError, match=f"file1.* {message}"):
        bench.seal(body, format=format, key=["id"])
