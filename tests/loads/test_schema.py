import io
import json
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_glue_etl.airflow_support.compat import AirflowFailException
from airflow_glue_etl.redshift.sql.text import listed
from tests.harness import counts, csv


def parquet(**columns):
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content)
    return content.getvalue()


def create(world, columns):
    world.sql(f"CREATE SCHEMA {world.name}")
    world.sql(f"CREATE TABLE {world.table} ({columns})")


def test_columns_are_matched_by_name_and_a_missing_one_is_refused(world):
    world.deliver("1.parquet", parquet(id=[1], city=["Oslo"], land=["NO"]))
    world.merge(format="parquet").run()
    world.deliver("2.parquet", parquet(land=["SE"], id=[2], zip=["111"], city=["Lund"]))
    world.merge(format="parquet").run()
    assert world.rows("id, city, land, zip") == [(1, "Oslo", "NO", None), (2, "Lund", "SE", "111")]
    world.deliver("3.parquet", parquet(id=[2], zip=["222"], city=["Lund"]))
    with pytest.raises(AirflowFailException, match="land"):
        world.merge(format="parquet").run()
    world.merge(format="parquet", optional="land").run()
    assert world.rows("id, land, zip")[1] == (2, None, "222")


def test_text_is_widened_in_bytes(world):
    create(world, "id bigint, value varchar(4)")
    world.deliver("1.csv", csv((1, "東京都庁")))
    world.merge().run()
    assert world.rows() == [(1, "東京都庁")]


@pytest.mark.parametrize(
    ("content", "problem"), [(csv((1, "too long")), "too short"), (csv((1, "a", "b"), header="id,value,more"), "more")]
)
def test_freeze_refuses_and_the_batch_loads_once_allowed(world, content, problem):
    create(world, "id bigint, value varchar(4)")
    world.deliver("1.csv", content)
    with pytest.raises(AirflowFailException, match=problem):
        world.merge(schema_change="freeze").run()
    assert world.rows() == []
    assert counts(world.merge().run()) == {"inserted": 1}


def test_an_existing_table_keeps_its_defaults_identity_views_and_spelling(world):
    create(world, "n bigint IDENTITY(1,1), orderid integer NOT NULL, value varchar(20), note varchar(9) DEFAULT 'new'")
    world.sql(f"CREATE VIEW {world.name}.notes AS SELECT n, note FROM {world.table}")
    world.deliver("1.csv", csv((7, "a"), header="OrderID,value"))
    world.merge(key="OrderID").run()
    assert world.rows("orderid, note") == [(7, "new")]
    world.sql(f"UPDATE {world.table} SET note = 'checked'")
    world.deliver("2.csv", csv((7, "b"), header="OrderID,value"))
    world.merge(key="OrderID").run()
    assert world.rows("orderid, value") == [(7, "b")]
    assert world.sql(f"SELECT n, note FROM {world.name}.notes") == [(1, "checked")]


def test_every_type_arrives_whole_and_is_unchanged_the_second_time(world):
    values = {
        "id": pa.array([1], pa.int16()),
        "amount": [Decimal("12.30")],
        "ratio": [0.1],
        "flag": [True],
        "day": [date(1500, 1, 2)],
        "clock": [time(6, 7, 8)],
        "local": [datetime(2026, 1, 2, 3, 4, 5, 6)],  # noqa: DTZ001
        "instant": [datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC)],
        "raw": [b"\x00\xff"],
    }
    for name in "12":
        world.deliver(f"{name}.parquet", parquet(**values, nested=[{"tags": ["a"]}]))
        result = world.merge(format="parquet").run()
    assert counts(result) == {"unchanged": 1}
    [row] = world.sql(f"SELECT {listed(values)}, JSON_SERIALIZE(nested) FROM {world.table}")
    assert list(row[1:-1]) == [
        column[0] for column in list((values | {"instant": [values["instant"][0].replace(tzinfo=None)]}).values())[1:]
    ]
    assert json.loads(row[-1]) == {"tags": ["a"]}


def test_a_value_that_the_table_would_round_is_refused_and_a_fixed_file_unblocks(world):
    create(world, "id bigint, value decimal(6,1)")
    world.configure({"schema_change": "freeze"}, columns={"value": "decimal(6,2)"})
    world.deliver("good.csv", csv((1, "1.50")))
    world.deliver("bad.csv", csv((2, "1.25")))
    with pytest.raises(AirflowFailException, match=r"'1\.25' in column value .*bad\.csv"):
        world.run()
    world.deliver("bad.csv", csv((2, "1.20")))
    world.run()
    assert world.rows() == [(1, Decimal("1.5")), (2, Decimal("1.2"))]


def test_text_never_becomes_null_in_a_number_column(world):
    create(world, "id bigint, value integer")
    world.sql(f"INSERT INTO {world.table} VALUES (1, 5)")
    world.configure({"schema_change": "freeze"}, columns={"value": "varchar"})
    world.deliver("1.csv", csv((1, "five")))
    with pytest.raises(AirflowFailException, match="five"):
        world.run()
    assert world.rows() == [(1, 5)]


def test_a_manifest_loads_only_what_it_lists(world):
    for name, rows in ("a", 1), ("b", 30), ("c", 900), ("a.parquet.old", 5000):
        world.deliver(f"{name}.parquet", parquet(id=list(range(rows, 2 * rows)), value=["x"] * rows))
    entries = [{"url": f"{world.source}{name}.parquet"} for name in "abc"]
    world.deliver("files.manifest", json.dumps({"entries": entries}))
    result = world.merge(source=f"{world.source}files.manifest", format="parquet").run()
    assert result["inserted"] == result["rows_read"] == len(world.rows()) == 931
    world.remove("b.parquet")
    with pytest.raises(AirflowFailException, match=r"b\.parquet, which does not exist"):
        world.merge(source=f"{world.source}files.manifest", format="parquet").run()


def test_a_prefix_is_a_folder_and_markers_alone_are_a_clean_run(world):
    world.deliver("run=1/_SUCCESS", "")
    world.deliver("run=10/1.csv", csv((1, "other run")))
    assert counts(world.merge(source=f"{world.source}run=1").run()) == {}
    with pytest.raises(AirflowFailException, match="nothing under"):
        world.merge(source=f"{world.source}run=2").run()


def test_a_failed_copy_names_the_file_and_loads_nothing(world):
    world.deliver("1.csv", csv((1, "a")))
    run = world.dag_run()
    run.crawl.run(), run.transform.run()
    [batch] = world.store.manifests(world.store.batch_ids())
    world.store.objects.write(batch.data[0].url, b"x" * batch.data[0].size)
    with pytest.raises(AirflowFailException, match=batch.data[0].url.rpartition("/")[2]):
        run.merge.run()
    assert world.sql(
        f"SELECT COUNT(*) FROM svv_tables WHERE table_schema = '{world.name}' AND table_name = 'orders'"
    ) == [(0,)]


def test_a_table_dropped_by_hand_is_loaded_again(world):
    world.deliver("1.csv", csv((1, "a")))
    world.merge(retention_days=0).run()
    world.sql(f"DROP TABLE {world.table}")
    world.merge(retention_days=0, cluster="warehouse", workgroup=None, db_user="etl").run()
    world.sql(f"DROP TABLE {world.table}")
    world.merge(retention_days=0).run()
    assert world.rows() == [(1, "a")]


def test_a_thousand_columns_fit_one_transaction(world):
    names = [f"measurement_{number:03}" for number in range(1000)]
    for file, value in ("1", 1), ("2", 2):
        world.deliver(f"{file}.parquet", parquet(id=[1], **{name: pa.array([value], pa.int16()) for name in names}))
        result = world.merge(format="parquet").run()
    assert counts(result) == {"updated": 1}
    assert world.rows(names[-1]) == [(2,)]


def test_a_column_that_cannot_be_widened_is_named_and_the_batch_waits(world):
    create(world, "id bigint, value varchar(2) DEFAULT 'x'")
    world.deliver("1.csv", csv((1, "long")))
    with pytest.raises(AirflowFailException, match=r'"value".*Widen the column yourself'):
        world.merge().run()
    world.sql(f"ALTER TABLE {world.table} DROP COLUMN value")
    world.merge().run()
    assert world.rows() == [(1, "long")]
