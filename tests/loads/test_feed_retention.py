"""`RedshiftStagingMerge` with a templated source has a staging folder for each day."""

import pytest

from airflow_glue_etl.airflow_support.compat import AirflowFailException
from tests.harness import csv


def load(world, day, **arguments):
    world.deliver(f"dt={day}/a.csv", csv((day, "a")))
    return world.merge(source=f"{world.source}dt={day}/", **arguments).run()


def copies(world):
    return {item.url for item in world.store.objects.list(f"s3://{world.bucket}/_glue_etl/") if "/batches/" in item.url}


@pytest.mark.parametrize("registered", [True, False], ids=["new", "from an earlier release"])
def test_other_days_of_the_same_table_expire(world, registered):
    load(world, 0, table=f"{world.table}_other")
    other_table = copies(world)
    load(world, 1)
    load(world, 2)
    assert len(copies(world)) == 3 * len(other_table)
    if not registered:
        world.store.objects.delete_under(f"s3://{world.bucket}/_glue_etl/feeds/")
    load(world, 3, retention_days=0)
    assert copies(world) == other_table
    assert world.merge(source=f"{world.source}dt=1/").run()["batches"] == []
    assert world.rows() == [(1, "a"), (2, "a"), (3, "a")]


def test_a_pending_batch_of_another_day_stays(world):
    world.faults.add("redshift-data", "BatchExecuteStatement", "deny", match="COPY")
    with pytest.raises(AirflowFailException):
        load(world, 1)
    world.faults.clear()
    pending = copies(world)
    assert pending
    load(world, 2, retention_days=0)
    assert copies(world) == pending
    load(world, 1)
    assert world.rows() == [(1, "a"), (2, "a")]
