"""Pending batches, receipts and retention."""

import asyncio
import time
from unittest.mock import patch

import pytest

from airflow_glue_etl.airflow_support.compat import AirflowException, AirflowFailException
from airflow_glue_etl.runtime.store.records import Manifest, SourceFile
from airflow_glue_etl.runtime.store.retention import discard
from airflow_glue_etl.runtime.store.selection import select
from tests.harness import counts, csv, revive


def seal_only(world, name, content):
    world.deliver(name, content)
    run = world.dag_run()
    run.crawl.run(), run.transform.run()


def merges(world):
    return sum(f'MERGE INTO "{world.name}"' in sql for sql in world.cloud.warehouse.statements)


def test_nothing_new_costs_no_crawl_no_job_run_and_no_sql(world):
    world.deliver("1.csv", csv((1, "a")))
    world.run()
    world.deliver("_SUCCESS", "")
    world.remove("1.csv")
    world.cloud.calls.clear()
    assert counts(world.run()) == {}
    assert not [call for call in world.cloud.calls if call[0] == "redshift-data" or call[1].startswith("Start")]


def test_a_wrong_path_is_an_error(world):
    with pytest.raises(AirflowFailException, match=f"nothing under {world.source}"):
        world.run()


def test_24_pending_batches_are_one_transaction(world):
    for hour in range(24):
        seal_only(world, f"{hour:02}.csv", csv((0, f"hour {hour}"), (hour + 1, "x")))
    result = world.run()
    assert (len(result["batches"]), merges(world)) == (24, 1)
    assert counts(result) == {"inserted": 25, "superseded": 23}
    assert world.rows()[0] == (0, "hour 23")


def test_batches_of_many_shapes_are_split_over_transactions(world):
    for width in range(1, 15):
        extra = [f"c{number}" for number in range(width)]
        seal_only(world, f"{width:02}.csv", csv((width, "x", *extra), header=",".join(["id", "value", *extra])))
    assert counts(world.run()) == {"inserted": 14}
    assert merges(world) > 1


def test_a_file_overwritten_while_the_warehouse_is_down_loses_no_version(world):
    world.deliver("first.csv", csv((0, "first")))
    world.run()
    world.faults.add("redshift-data", "*", "deny", times=None)
    for hour in range(3):
        world.deliver("increment.csv", csv((hour, "x")))
        with pytest.raises(AirflowFailException):
            world.run()
    world.faults.clear()
    world.run()
    assert world.rows() == [(0, "x"), (1, "x"), (2, "x")]


@pytest.mark.parametrize("cure", ["fix", "remove"])
def test_fixing_or_removing_a_bad_file_unblocks_the_pipeline(world, cure):
    world.configure(columns={"id": "bigint"})
    world.deliver("1.csv", csv((1, "a")))
    world.deliver("2.csv", csv(("two", "b")))
    with pytest.raises(AirflowFailException, match="two"):
        world.run()
    world.deliver("2.csv", csv((2, "b"))) if cure == "fix" else world.remove("2.csv")
    world.run()
    assert world.rows() == [(1, "a"), (2, "b")][: 2 if cure == "fix" else 1]


def test_a_discarded_batch_is_recorded_and_never_loaded(world):
    seal_only(world, "1.csv", csv((1, "given up")))
    seal_only(world, "2.csv", csv((2, "kept")))
    discard(world.store, world.store.batch_ids()[0], "test data", "the test")
    world.run()
    assert world.rows() == [(2, "kept")]
    assert world.sql(f"SELECT state FROM {world.name}._orders_ledger ORDER BY batch_id") == [
        ("discarded",),
        ("superseded",),  # read again, without the columns that the discarded batch taught
        ("loaded",),
    ]


def test_a_cleared_dag_run_looks_for_work_afresh(world):
    world.deliver("1.csv", csv((1, "a")))
    run = world.dag_run()
    run.finish()
    world.deliver("2.csv", csv((2, "b")))
    run.clear()
    assert counts(run.finish()) == {"inserted": 1}


def test_a_retry_adopts_the_live_statement(world):
    seal_only(world, "1.csv", csv((1, "a")))
    world.cloud.warehouse.latency = 0.6
    merge = world.dag_run(deferrable=True).merge
    merge.step()
    merge.deferral = None
    assert counts(merge.run()) == {"inserted": 1}
    assert merges(world) == 1


def test_killing_the_merge_cancels_its_statement(world):
    seal_only(world, "1.csv", csv((1, "a")))
    world.cloud.warehouse.latency = 0.6
    merge = world.dag_run(deferrable=True).merge
    merge.step()
    asyncio.run(revive(merge.deferral.trigger).on_kill())
    world.cloud.warehouse.latency = 0
    with pytest.raises(AirflowException, match="ABORTED"):
        merge.run()
    assert world.sql(f"SELECT COUNT(*) FROM {world.name}._orders_ledger") == [(0,)]
    assert counts(merge.run()) == {"inserted": 1}


def test_retention_removes_loaded_batches_and_leftovers_but_never_a_pending_batch(world):
    world.deliver("1.csv", csv((1, "a")))
    world.job_dies_after = "written"
    with pytest.raises(AirflowException):
        world.run()
    world.run()
    world.configure({"schema_change": "freeze"})
    seal_only(world, "2.csv", csv((2, "b", "c"), header="id,value,more"))
    assert len(list(world.store.objects.folders(f"{world.store.root}batches/"))) == 3
    next_month = patch(
        "airflow_glue_etl.runtime.store.retention.time", wraps=time, time=lambda: time.time() + 30 * 86_400
    )
    with next_month:
        with pytest.raises(AirflowFailException):
            world.run()
        world.configure()
        assert counts(world.run()) == {"inserted": 1}
    assert not list(world.store.objects.list(f"{world.store.root}batches/"))
    assert [batch.load["inserted"] for batch in world.store.manifests(world.store.batch_ids("history"), "history")] == [
        1,
        1,
    ]


def test_a_restored_table_gets_its_missing_batches_again(world):
    for number in 1, 2:
        world.deliver(f"{number}.csv", csv((number, "a")))
        world.run()
    world.sql(f"DELETE FROM {world.table} WHERE id = 2")
    world.sql(f"DELETE FROM {world.name}._orders_ledger WHERE load_number = 2")
    world.deliver("3.csv", csv((3, "a")))
    assert world.run()["reloaded_batches"] == 1
    assert len(world.rows()) == 3


def test_a_dropped_table_whose_batches_are_gone_is_reported_until_a_reset(world):
    world.configure(retention_days=0)
    world.deliver("1.csv", csv((1, "a")))
    world.run()
    world.sql(f"DROP TABLE {world.table}")
    world.deliver("2.csv", csv((2, "b")))
    with pytest.raises(AirflowFailException, match=r"dropped.*reset"):
        world.run()
    world.run(bookmark="reset")
    world.deliver("3.csv", csv((3, "c")))
    world.run()
    assert world.rows() == [(1, "a"), (2, "b"), (3, "c")]


def test_a_later_format_is_refused_rather_than_misread(world):
    seal_only(world, "1.csv", csv((1, "a")))
    url = world.store.manifest_url(world.store.batch_ids()[0])
    world.store.objects.write(url, world.store.objects.read(url).replace(b'"format_version":', b'"format_version":9'))
    with pytest.raises(AirflowFailException, match="format version 9"):
        world.run()


def test_a_file_is_left_out_only_if_all_of_its_versions_were_read_again():
    def batch(number, *deliveries):
        return Manifest(f"{number}-run", "run", sources=[SourceFile("f", "", 1, 0, n, "f", n) for n in deliveries])

    assert len(select("upsert", [batch(1, 10, 20), batch(2, 20)]).loaded) == 2
    assert len(select("upsert", [batch(1, 10, 20), batch(2, 10, 20)]).loaded) == 1
