from dataclasses import replace
from decimal import Decimal

import pytest

from airflow_glue_etl.runtime.errors import PERMANENT_MARK, DataError, PermanentError, reported
from airflow_glue_etl.runtime.ingest import batch
from airflow_glue_etl.runtime.spark.build import Gated

TYPES = {"id": "bigint", "a": "varchar", "b": "varchar"}


def test_a_batch_holds_every_row_with_its_bookkeeping(pipeline):
    job = pipeline(key=["id"]).deliver({"a.csv": "id,group,Zip Code\n1,é,01\n1,b,02\n"}).run()
    manifest, url = job.manifest, job.spec.source + "a.csv"
    assert [list(record.items()) for record in job.records] == [
        [*zip(job.types, values, strict=True), ("_source_file", url), ("_delivery", 1), ("_row", row), ("_batch", n)]
        for values, row, n in [((1, "é", "01"), 2, manifest.number), ((1, "b", "02"), 3, manifest.number)]
    ]
    assert [(column.name, column.width) for column in manifest.columns] == [("id", 0), ("group", 2), ("zip_code", 2)]
    assert (manifest.complete, manifest.run_id) == (True, "jr_1")
    assert job.store.manifests(job.store.batch_ids()) == [manifest]
    assert job.run().manifest is None
    assert job.store.batch_ids() == [manifest.id]


def test_columns_are_matched_by_name_and_may_not_go_missing(pipeline):
    job = pipeline(key=["id"], columns=TYPES).deliver({"1.csv": "id,a,b\n1,a,b\n"}).run()
    job.deliver({"2.csv": "id,b,a,c\n2,b,a,c\n"}).run()
    assert (job.rows, job.manifest.complete) == ([(2, "a", "b", "c")], False)
    with pytest.raises(DataError, match=r"3.csv lacks the column c.*columns.c: \{optional: true\}"):
        job.deliver({"3.csv": "id,a,b\n3,a,b\n"}).run()
    job.spec = replace(job.spec, optional=["c", "d"])
    assert job.run().rows == [(3, "a", "b", None, None)]


def test_a_column_that_no_file_has_is_named_with_the_nearest(pipeline):
    files = {"a.csv": "Order Id,amount\n1,2\n"}
    with pytest.raises(DataError, match=r"target.key names the column orderid, which no file has.*nearest is order_id"):
        pipeline(key=["orderid"]).deliver(files).run()
    with pytest.raises(DataError, match=r"columns.amont names .*nearest is amount"):
        pipeline(columns={"amont": "bigint"}).deliver(files).run()


def test_files_are_read_as_they_are_now(pipeline):
    job = pipeline(columns={"id": "bigint"}).deliver(dict.fromkeys(["gone.csv", "new.csv"], "id\n1\n"))
    (job.source / "gone.csv").unlink()
    job.write("new.csv", "id\n2\n3\n")
    job.run()
    assert job.by_file["new.csv"] == [(2,), (3,)]
    assert [file.url for file in job.manifest.skipped] == [job.spec.source + "gone.csv"]


def test_files_outside_the_source_are_left_out(pipeline):
    job = pipeline().deliver({"old/a.csv": "id\n1\n"})
    job.spec = replace(job.spec, source=job.spec.source + "new/")
    assert (job.run().manifest.sources, job.manifest.skipped, job.manifest.rows) == ([], [], 0)


def test_executors_read_the_pieces_of_a_large_file(pipeline, monkeypatch):
    monkeypatch.setattr(batch, "PIECE_BYTES", 4_000)
    rows = [f'{n},"two\nlines"' if n % 7 else f"{n},one,too many" for n in range(600)]
    job = pipeline(on_bad_rows="quarantine").deliver({"a.csv": "\n".join(["id,note", *rows, "0.5,late"])}).run()
    assert job.rows == [*((n, "two\nlines") for n in range(600) if n % 7), (Decimal("0.5"), "late")]
    assert [bad["row"] for bad in job.quarantined] == [2 + 13 * n // 7 for n in range(0, 600, 7)]
    assert len(job.manifest.data) == 4
    assert {item.url for item in job.store.objects.list(job.store.batch_folder(job.manifest.id))} == {
        file.url for file in job.manifest.data
    }


def test_only_the_newest_snapshot_that_is_left_is_read(pipeline):
    job = pipeline(mode="snapshot", columns={"id": "bigint"}).deliver({"1/a.csv": b"\xff not even text"}, group=1)
    job.deliver({"2/a.csv": "id\n1\n", "2/b.csv": "id\n2\n"}, group=2).deliver({"3/a.csv": "id\n3\n"}, group=4)
    (job.source / "3/a.csv").unlink()
    assert job.run().rows == [(1,), (2,)]
    assert [file.group for file in job.manifest.skipped] == [1, 4]


def test_a_gate_holds_rows_back_and_cannot_lose_any(pipeline):
    def gate(work, frame):
        return Gated(frame.where("id = 1"), frame.where("id = 2").selectExpr("*", "'even' AS _reason"), {"ok": False})

    job = pipeline(columns={"id": "bigint"}).deliver({"a.csv": "id\n1\n2\n"}).run(gate)
    assert (job.rows, job.manifest.quality) == ([(1,)], {"ok": False})
    assert [(bad["reason"], bad["values"]) for bad in job.quarantined] == [("even", {"id": 2})]
    with pytest.raises(PermanentError, match="does not add up"):
        job.deliver({"b.csv": "id\n1\n2\n3\n"}).run(gate)


def test_a_permanent_error_is_one_marked_line_and_the_rest_is_logged(capsys):
    with pytest.raises(PermanentError) as caught, reported():
        raise DataError("a.csv is " + "very " * 1000 + "bad\nand so is b.csv")
    assert str(caught.value).startswith(PERMANENT_MARK + "a.csv is very")
    assert len(str(caught.value)) < 1000
    assert "and so is b.csv" in capsys.readouterr().out
