from dataclasses import replace

import pyarrow as pa
import pytest

from airflow_glue_etl.runtime.errors import DataError, GlueEtlError, PermanentError
from airflow_glue_etl.runtime.ingest import writer
from airflow_glue_etl.runtime.ingest.rules import KnownColumns
from airflow_glue_etl.runtime.store.records import BOOKKEEPING, Column


def test_files_are_matched_by_name_and_combined_in_delivery_order(bench):
    first, second = bench.deliver("Order ID,name\n1,Zoë\n1,b\n"), bench.deliver("name,orderId,extra\nc,3,x\n")
    assert bench.seal(second, first, key=["order_id"]) == {
        "order_id": [1, 1, 3],
        "name": ["Zoë", "b", "c"],
        "extra": [None, None, "x"],
    }
    manifest = bench.manifest
    assert bench.store.manifests(bench.store.batch_ids()) == [manifest]
    assert manifest.columns == [
        Column("order_id", "bigint", 0, "guessed", since=1),
        Column("name", "varchar", 4, "guessed", since=1),
        Column("extra", "varchar", 1, "guessed", since=2),
    ]
    assert (manifest.run_id, manifest.rows, [file.url for file in manifest.sources]) == (
        "jr_a-b",
        3,
        [first.url, second.url],
    )
    assert [file.url for file in manifest.data] == [
        item.url for item in bench.store.objects.list(bench.store.batch_folder(manifest.id))
    ]
    assert len(manifest.data) == 1
    assert bench.table.column_names[3:] == list(BOOKKEEPING)
    assert bench.table.select(list(BOOKKEEPING)).to_pydict() == {
        "_source_file": [first.name, first.name, second.name],
        "_delivery": [1, 1, 2],
        "_row": [2, 3, 2],
        "_batch": [77] * 3,
    }


@pytest.mark.parametrize(
    ("format", "bodies"),
    [("csv", []), ("csv", ["", "id\n"]), ("json", ["\n", "[ ]"]), ("parquet", [b"", {"id": pa.array([], pa.int8())}])],
)
def test_no_rows_is_an_empty_batch(bench, format, bodies):
    assert bench.seal(*bodies, format=format, key=["id"]) == {}
    assert (bench.manifest.rows, len(bench.manifest.sources)) == (0, len(bodies))
    assert bench.store.batch_ids() == [bench.manifest.id]


def test_a_gone_file_is_skipped_and_an_overwritten_one_is_read_as_it_is(bench):
    gone, changed = bench.deliver("id\n1\n"), bench.deliver("id\n2\n", "b.csv")
    bench.store.objects.delete(gone.url, [gone.url])
    bench.deliver("id\n3\n4\n", "b.csv")
    assert bench.seal(gone, changed) == {"id": [3, 4]}
    assert ([file.url for file in bench.manifest.sources], bench.manifest.skipped) == ([changed.url], [gone])


def test_a_snapshot_is_the_newest_group_that_still_has_files(bench):
    old, one, two, gone = (bench.deliver(f"id\n{number}\n") for number in range(4))
    bench.store.objects.delete(gone.url, [gone.url])
    assert bench.seal(old, replace(one, group=two.group), two, gone, mode="snapshot") == {"id": [1, 2]}
    assert bench.manifest.skipped == [old, gone]


def test_a_second_sealing_leaves_the_parts_of_the_first_alone(bench):
    file = bench.deliver("id\n1\n", "a.csv")
    bench.seal(file)
    first, body = bench.manifest, bench.store.objects.read(bench.manifest.data[0].url)
    assert bench.seal(bench.deliver("id\n2\n", "a.csv")) == {"id": [2]}
    assert bench.store.objects.read(first.data[0].url) == body


def test_a_late_value_that_undoes_a_guess_has_the_earlier_pieces_read_again(bench, cut_into, monkeypatch):
    cut_into(5_000, 1_000)
    monkeypatch.setattr(writer, "PART_BYTES", 1_000)
    codes = [*map(str, range(3_000)), "007"]
    assert bench.seal("code,n\n" + "".join(f"{code},1\n" for code in codes))["code"] == codes
    assert len(bench.manifest.data) > 1


def test_folders_become_columns(bench):
    files = [
        bench.deliver({"id": [1]}, "Year=2024/city=S%C3%A3o Paulo/a.parquet"),
        bench.deliver({"id": [2]}, "Year=2025/city=__HIVE_DEFAULT_PARTITION__/a.parquet"),
    ]
    assert bench.seal(*files, format="parquet") == {"id": [1, 2], "year": ["2024", "2025"], "city": ["São Paulo", None]}


def test_rows_can_name_their_own_source_files(bench):
    column = "origin"
    parts = {"id": [1, 2], column: ["s3://r/b", "s3://r/a"]}, {"id": [3], column: ["s3://r/b"]}
    assert list(bench.seal(*parts, format="parquet", source_file_column=column)) == ["id", "origin"]
    assert bench.table["_source_file"].to_pylist() == ["s3://r/b", "s3://r/a", "s3://r/b"]
    assert [(file.url, file.name) for file in bench.manifest.sources] == [("s3://r/a",) * 2, ("s3://r/b",) * 2]
    for blank in "", None:
        with pytest.raises(DataError, match="row 2, column origin is empty"):
            bench.seal({"id": [1, 2], column: ["a", blank]}, format="parquet", source_file_column=column)


def test_a_column_may_go_missing_only_if_it_is_optional(bench):
    bench.seal("id,city\n1,Oslo\n")
    with pytest.raises(DataError, match="lacks the column city"):
        bench.seal("id\n1\n")
    assert bench.seal("id\n1\n", optional=["city"]) == {"id": [1], "city": [None]}


def test_a_key_that_json_leaves_out_is_null_whatever_the_batch(bench):
    bench.seal('{"id": 1, "city": "Oslo"}', format="json")
    assert bench.seal('{"id": 1}', format="json") == {"id": [1], "city": [None]}


@pytest.mark.parametrize(
    ("body", "spec", "message"),
    [
        ("id,v\n1,1\n,2\n", {"key": ["id"]}, "file1: row 3, column id is empty"),
        ("id,v\n1,1\n2,\n", {"version": "v", "mode": "scd2"}, "row 3, column v is empty"),
        ("id,v\n1,soon\n", {"version": "v"}, "v is text .* or has values that are neither"),
        ("id,v\n1,9\n", {"version": "v", "table": {"v": "varchar"}}, "v is text in the table"),
        ("order_no,v\n1,1\n", {"key": ["order_id"]}, "order_id, which no file has.*nearest is order_no"),
        ("id,v\n1,1\n", {"columns": {"amount": "real"}}, "amount, which no file has"),
        ("id,v\n1,1\n", {"format": "parquet"}, "file1 cannot be read as Parquet"),
        *(
            (f"id,{name}\n1,1\n", {}, f"keeps the name {name.lower()} .*transform.rename")
            for name in ("OID", "xmin", "xmax", "cmin", "cmax", "ctid", "tableoid")
        ),
    ],
)
def test_a_refused_batch_is_not_sealed(bench, body, spec, message):
    with pytest.raises(DataError, match=message):
        bench.seal(body, **spec)
    assert bench.store.batch_ids() == []
    assert bench.store.read(KnownColumns) == KnownColumns()


def test_too_much_input_is_refused(bench):
    with pytest.raises(PermanentError, match=r"21\.0 GB.*built-in job"):
        bench.seal(replace(bench.deliver("id\n1\n"), size=21 * 10**9))


def test_a_file_replaced_while_it_is_read_is_not_sealed(bench, cut_into):
    cut_into(100_000, 100_000)
    file, client = bench.deliver("id,a\n" + "1,old\n" * 100_000, "a.csv"), bench.store.objects.client
    put_object = client.put_object

    def replace_the_file(**part):
        put_object(**part)
        put_object("lake", "bench/raw/a.csv", b"a,id\n" + b"new,22\n" * 100_000)

    client.put_object = replace_the_file
    with pytest.raises(GlueEtlError, match=r"a.csv changed while it was read") as caught:
        bench.seal(file)
    assert not isinstance(caught.value, PermanentError)
    assert list(bench.store.objects.list(bench.store.root)) == []
