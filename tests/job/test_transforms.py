from dataclasses import replace
from decimal import Decimal

import pytest

from airflow_glue_etl.runtime.errors import DataError, PermanentError
from airflow_glue_etl.runtime.spark.lineage import with_origin
from airflow_glue_etl.runtime.spark.transform import transformed
from airflow_glue_etl.runtime.spec import TransformSpec
from airflow_glue_etl.runtime.store.notes import TableTypes


@pytest.fixture(scope="module")
def source(spark, tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("source") / "rows")
    columns = "id", "string(id) AS name", "'a.csv' AS _source_file", "7L AS _delivery", "id * 10 AS _row"
    spark.range(1, 4).selectExpr(*columns).write.parquet(folder)
    frame = spark.read.parquet(folder)
    frame.createOrReplaceTempView("source")
    return frame


def test_rename_drop_and_filter(pipeline):
    transform = TransformSpec(rename={"cust": "customer"}, drop=["card"], filter="amount > 9.5 AND id IS NOT NULL")
    files = {
        "a.csv": "id,cust,card,amount\n1,Ann,4111,10\n2,Bob,4222,9\n,Nobody,,19\n",
        "b.csv": "id,customer,amount\n3,Cy,9.75\n",
    }
    job = pipeline(key=["id"], columns={"amount": "decimal(9,2)"}, transform=transform).deliver(files).run()
    assert list(job.types) == ["id", "customer", "amount"]
    assert job.rows == [(1, "Ann", 10), (3, "Cy", Decimal("9.75"))]
    assert (job.manifest.rows_read, job.manifest.rows_filtered) == (4, 2)


def test_a_misspelt_drop_does_not_load_the_column(pipeline):
    with pytest.raises(DataError, match=r"transform.drop names the column card_numbr.*nearest is card_number"):
        pipeline(transform=TransformSpec(drop=["card_numbr"])).deliver({"a.csv": "id,card_number\n1,2\n"}).run()


def test_a_querys_result_is_cast_and_checked_like_a_file(pipeline):
    sql = "SELECT nullif(id, 3) AS `Order Id`, cents / 100 AS amount, length(status) AS status FROM source WHERE id < 4"
    job = pipeline(
        key=["order_id"], columns={"amount": "decimal(9,1)"}, transform=TransformSpec(sql=sql), on_bad_rows="quarantine"
    )
    job.store.write(TableTypes({"status": "smallint"}, ["status"]))
    job.deliver({"a.csv": "id,cents,status\n1,150,new\n2,155,new\n3,100,new\n4,100,new\n"}).run()
    assert job.types == {"order_id": "bigint", "amount": "decimal(9,1)", "status": "smallint"}
    assert (job.by_file, job.column("_row")) == ({"a.csv": [(1, Decimal("1.5"), 3)]}, [2])
    assert [bad["row"] for bad in job.quarantined] == [3, 4]
    assert job.manifest.rows_filtered == 1


KEYED_BY_SIZE = TransformSpec(sql="SELECT concat(sku, '-', size) AS k, price FROM source")


@pytest.mark.parametrize("runs", [[["9"], ["9", "9.5"]], [["9", "9.5"]]], ids=["two files", "one file"])
@pytest.mark.parametrize("together", [False, True])
def test_a_guessed_column_that_a_query_reads_never_changes_its_result(pipeline, runs, together):
    job = pipeline(key=["k"], transform=KEYED_BY_SIZE)
    for number, sizes in enumerate(runs, 1):
        job.deliver({f"{number}.csv": "sku,size,price\n" + "".join(f"A,{size},1\n" for size in sizes)})
        if number < len(runs) and not together:
            assert job.run().column("k") == ["A-9"]
    with pytest.raises(DataError, match=r"The column size .* Set columns.size to varchar"):
        job.run()
    job.spec = replace(job.spec, columns={"size": "varchar"})
    assert set(job.run().column("k")) == {"A-9", "A-9.5"}


def test_a_column_that_a_query_only_passes_on_widens(pipeline):
    job = pipeline(transform=TransformSpec(sql="SELECT *, upper(name) AS loud FROM source"))
    job.deliver({"1.csv": "name,price\na,10\n"}).run()
    assert job.deliver({"2.csv": "name,price\nb,10.5\n"}).run().rows == [("b", Decimal("10.5"), "B")]


def test_a_query_does_not_make_one_key_of_two_texts(pipeline):
    job = pipeline(key=["k"], transform=TransformSpec(sql="SELECT release AS k FROM source"))
    with pytest.raises(DataError, match=r"Set columns.release to varchar"):
        job.deliver({"1.csv": "release,id\n1.1,1\n1.10,2\n"}).run()


def test_one_files_dates_do_not_settle_anothers_after_a_query(pipeline):
    job = pipeline(columns={"day": "date"}, transform=TransformSpec(sql="SELECT trim(written) AS day FROM source"))
    with pytest.raises(DataError, match=r"source.date_order"):
        job.deliver({"1.csv": "id,written\n1,25/03/2026\n", "2.csv": "id,written\n2,03/04/2026\n"}).run()


def test_a_function_may_join_and_select(pipeline):
    job = pipeline("json", transform=TransformSpec(function="tests.job.user_functions:enrich"))
    job.deliver({"a.json": '{"id": 2, "at": {"x": 1}}', "b.json": '{"id": 1}\n{"id": 9}'}).run()
    assert job.types == {"id": "bigint", "at": "super", "name": "varchar", "parts": "super"}
    assert job.by_file == {"a.json": [(2, '{"x":1}', "two", "[2]")], "b.json": [(1, None, "one", "[1]")]}


def test_a_filter_that_leaves_nothing_seals_an_empty_batch(pipeline):
    manifest = pipeline(transform=TransformSpec(filter="false")).deliver({"a.csv": "id,b\n1,x\n"}).run().manifest
    assert (manifest.rows, manifest.rows_filtered, manifest.data) == (0, 1, [])


def test_a_value_that_a_query_cannot_take_fails_for_good(pipeline):
    job = pipeline(transform=TransformSpec(sql="SELECT int(b) AS b FROM source")).deliver({"a.csv": "id,b\n1,abc\n"})
    with pytest.raises(PermanentError, match=r"The transform failed on a value: .*'abc'"):
        job.run()


@pytest.mark.parametrize(
    ("sql", "ids"),
    [
        ("SELECT * FROM source", [1, 2, 3]),
        ("WITH a AS (SELECT id FROM source) SELECT id, 0 AS _row FROM (SELECT * FROM a) b ORDER BY id", [1, 2, 3]),
        ("SELECT id FROM source WHERE id IN (SELECT * FROM range(3))", [1, 2]),
        ("SELECT id FROM source LEFT JOIN (SELECT id, count(*) FROM range(2) GROUP BY id) USING (id)", [1, 2, 3]),
        ("SELECT id, explode(array(name, 'x')) FROM source WHERE id = 2", [2, 2]),
        ("SELECT id FROM source WHERE id = 1 UNION ALL SELECT id FROM source WHERE id = 3", [1, 3]),
    ],
)
def test_rows_keep_their_origin(spark, source, sql, ids):
    rows = with_origin(spark.sql(sql), "transform.sql", source.inputFiles()).collect()
    assert sorted((row.id, *row[-3:]) for row in rows) == [(id_, "a.csv", 7, id_ * 10) for id_ in ids]


def test_rows_keep_their_origin_through_a_users_udf(source):
    rows = transformed(source, TransformSpec(function="tests.job.user_functions:shout"))[0].collect()
    assert sorted(map(tuple, rows)) == [(n, str(n), "a.csv", 7, n * 10) for n in (1, 2, 3)]


@pytest.mark.parametrize(
    ("transform", "message"),
    [
        (TransformSpec(sql="SELECT name, count(*) FROM source GROUP BY name"), "uses an aggregate"),
        (TransformSpec(sql="SELECT DISTINCT name FROM source"), "uses an aggregate or DISTINCT"),
        (TransformSpec(sql="SELECT *, rank() OVER (ORDER BY id) FROM source"), "uses a window function"),
        (TransformSpec(sql="SELECT * FROM source LIMIT 1"), "uses a limit"),
        (TransformSpec(sql="SELECT a.id FROM source a JOIN source b USING (name)"), "source with itself"),
        (TransformSpec(sql="SELECT * FROM source WHERE id = (SELECT max(id) FROM source)"), "happened to share a run"),
        (TransformSpec(sql="SELECT id FROM range(9) LEFT JOIN source USING (id)"), "keeps rows from elsewhere"),
        (TransformSpec(sql="SELECT 1"), "cannot be traced"),
        (TransformSpec(sql="SELECT nmae FROM source"), r"transform.sql failed: .*`nmae`"),
        (TransformSpec(filter="id >"), "transform.filter failed"),
        (TransformSpec(function="tests.job.user_functions:crash"), r":crash\) failed: KeyError: 'rate'"),
        (TransformSpec(function="tests.job.user_functions:forget_to_return"), "returned NoneType"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(source, transform, message):
    with pytest.raises(PermanentError, match=message):
        transformed(source, transform)
