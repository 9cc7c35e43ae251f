from dataclasses import replace

import pytest

from airflow_glue_etl.runtime.errors import DataError, PermanentError
from airflow_glue_etl.runtime.spark.build import Gated
from airflow_glue_etl.runtime.spec import TransformSpec

CHANGES = {"a.csv": "Op,id,tags\nI,1,a\nD,2,b\n"}
DELETES = {"key": ["id"], "optional": ["op"], "delete_when": "op = 'D'"}
ONLY_ID = "tests.job.user_functions:only_id"


@pytest.mark.parametrize(
    "transform",
    [
        TransformSpec(sql="SELECT id, explode(split(tags, ';')) AS tag FROM source"),
        TransformSpec(drop=["op"], sql="SELECT * FROM source"),
        TransformSpec(drop=["op"], filter="id > 0"),
        TransformSpec(sql="SELECT id, tags FROM source", function=ONLY_ID),
    ],
)
def test_what_delete_when_reads_comes_through_a_transform_unstored(pipeline, transform):
    job = pipeline(transform=transform, **DELETES).deliver(CHANGES).run()
    assert job.column("op") == ["I", "D"]
    assert [each.name for each in job.manifest.columns if not each.stored] == ["op"]
    assert {each.name for each in job.manifest.columns if each.since} <= {"id", "tags"}
    assert next(each.since for each in job.manifest.columns if each.name == "id") == 1


@pytest.mark.parametrize(
    ("transform", "message"),
    [
        (TransformSpec(sql="SELECT id, lower(op) AS op FROM source", function=ONLY_ID), "leaves out op.*Select it"),
        (TransformSpec({"Op": "change"}, sql="SELECT id FROM source"), "Write change in the condition"),
    ],
)
def test_a_condition_that_would_read_nulls_is_refused(pipeline, transform, message):
    with pytest.raises(PermanentError, match=message):
        pipeline(transform=transform, **DELETES).deliver(CHANGES).run()


def test_rows_that_explode_are_counted_as_added(pipeline, capsys):
    transform = TransformSpec(sql="SELECT id, explode(split(tags, ';')) AS tag FROM source")
    pipeline(transform=transform).deliver({"a.csv": "id,tags\n1,a;b;c\n2,\n3,d;e\n"}).run()
    assert "3 read, 3 added, 5 written, 1 filtered, 0 quarantined" in capsys.readouterr().out


def test_rows_bad_before_and_after_a_query_count_together_and_a_gates_do_not(pipeline):
    def reject_all(_, frame):
        return Gated(frame.where("false"), frame.selectExpr("*", "'no' AS _reason"))

    job = pipeline(
        mode="snapshot",
        key=["k", "at"],
        columns={"id": "bigint", "n": "bigint", "at": "timestamptz"},
        transform=TransformSpec(sql="SELECT id + 1 AS k, text AS n, timestamp '2026-03-25 10:00:00' AS at FROM source"),
        on_bad_rows="quarantine",
        max_bad_rows="50%",
    ).deliver({"a.csv": "id,text\nx,1\n2,y\n3,3\n"})
    with pytest.raises(DataError, match="2 of 3 rows are bad"):
        job.run()
    job.spec = replace(job.spec, max_bad_rows="2")
    assert [record.get("key") for record in job.run(reject_all).quarantined] == [
        None,
        {"k": "3", "at": "2026-03-25 10:00:00+00:00"},
        {"k": "4", "at": "2026-03-25 10:00:00+00:00"},
    ]
