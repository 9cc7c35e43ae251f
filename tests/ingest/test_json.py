import gzip
import json
from decimal import Decimal

import pytest

from airflow_glue_etl.runtime.errors import DataError

pytestmark = pytest.mark.usefixtures("_every_way")

OBJECTS = [{"orderId": 1, "note": 'a "}{" 12\\', "tags": {"n": [1, "2"]}}, {"orderId": 2, "paid": True, "note": None}]
LINES = "".join(json.dumps(item) + "\n" for item in OBJECTS)


def test_every_layout_gives_the_same_rows(pipeline):
    files = {
        "lines.json": LINES,
        "windows.json": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
        "zipped.json.gz": gzip.compress(LINES.encode()),
        "array.json": "\ufeff" + json.dumps(OBJECTS, indent=2),
        "firehose": LINES.replace("\n", ""),
        "pretty.json": "\n".join(json.dumps(item, indent=2) for item in OBJECTS),
        "other-case.json": LINES.replace("orderId", "ORDER_ID"),
    }
    job = pipeline("json", key=["order_id"]).deliver(files | {"none.json": "[]", "empty.json": ""}).run()
    assert job.types == {"order_id": "bigint", "note": "varchar", "paid": "boolean", "tags": "super"}
    assert job.by_file == {name: [(1, 'a "}{" 12\\', '{"n":[1,"2"]}', None), (2, None, None, True)] for name in files}


def test_scalars_keep_their_text_and_super_is_always_json(pipeline):
    text = (
        '{"big": 12345678901234567890123, "price": 1.10, "zip": "123", '
        '"any": {"x": 1.10, "y": ":1"}, "doc": "a", "t": ""}\n'
        '{"big": 1, "price": 0.12345678901234567890, "zip": "4", "any": "{plain}", "doc": 1e3, "t": {"a": "\\u00e9"}}\n'
    )
    columns = {"doc": "super", "price": "decimal(30,20)", "t": "varchar"}
    job = pipeline("json", columns=columns).deliver({"day=1/a.json": text}).run()
    assert job.rows == [
        ("12345678901234567890123", Decimal("1.10"), "123", '{"x":1.10,"y":":1"}', '"a"', "", "1"),
        ("1", Decimal("0.12345678901234567890"), "4", '"{plain}"', "1e3", '{"a":"é"}', "1"),
    ]


def test_broken_lines_are_bad_rows(pipeline):
    broken = ['{"id": 2', '{"id": 3}{"id": 4', "[5]", "null", '{"id": 6, "id": 7}', "{'id': 8}", '{"id": 09}']
    text = "\n".join(['{"id": 1}', *broken])
    job = pipeline("json", key=["id"], on_bad_rows="quarantine").deliver({"a.json": text}).run()
    assert job.rows == [(1,)]
    assert [bad["text"] for bad in job.quarantined] == broken


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[{"id": 1}, {"id": 2}', "a.json, row . is not valid JSON"),
        ('[{"id": 1}]\n[{"id": 2}]', "a.json, row . is not valid JSON"),
        ('{"id": 1, "ID": 2}', "a.json, row 1 has the columns 'id' and 'ID', which would both be id"),
    ],
)
def test_a_broken_file_fails_even_under_quarantine(pipeline, text, message):
    with pytest.raises(DataError, match=message):
        pipeline("json", key=["id"], on_bad_rows="quarantine").deliver({"a.json": text}).run()


def test_a_column_seen_before_stays_in_the_batch(pipeline):
    job = pipeline("json", key=["id"]).deliver({"a.json": '{"id": 1, "note": "x"}'}).run()
    assert job.deliver({"b.json": '{"id": 2}'}).run().rows == [(2, None)]
    assert job.deliver({"c.json": "[]"}).run().types.keys() == {"id", "note"}


def test_a_value_too_long_for_any_column_is_not_blamed_on_a_guess(pipeline):
    text = '{"id": 1, "pages": ["' + "x" * 70_000 + '"]}'
    job = pipeline("json", key=["id"], on_bad_rows="quarantine").deliver({"a.json": text}).run()
    assert job.quarantined[0]["reason"].endswith("is over 65,535 bytes long")


@pytest.mark.parametrize("spread", ['{\n"a":\n{"b":2}\n}', '{"a": [\n{"b":2}\n]}', '{"a":\n{"b":2}\n, "c": 3}'])
def test_part_of_an_object_is_not_taken_for_a_row(pipeline, spread):
    job = pipeline("json", on_bad_rows="quarantine").deliver({"a.json": '{"a": 1}\n' * 21 + spread})
    with pytest.raises(DataError, match=r"a.json, row 2[45] continues an object from the line above"):
        job.run()
