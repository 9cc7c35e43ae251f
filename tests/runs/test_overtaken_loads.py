"""A load that another has overtaken must not put its older rows back."""

from unittest.mock import patch

from airflow_glue_etl.redshift.sql.ledger import Ledger
from tests.harness import csv


def overtaken_load(world):
    """A load is planned; another loads that batch and a newer version of its file; then the first is sent."""
    world.configure({"mode": "append"}, {"on_rewrite": "correction"})
    world.deliver("1.csv", csv((1, "first")))
    world.run()
    world.deliver("1.csv", csv((1, "second")))
    slow = world.dag_run()
    slow.crawl.run(), slow.transform.run()
    overtaken = []

    def overtake(params, **_):
        if params["Sqls"][0].startswith("LOCK") and not overtaken:
            overtaken.append(True)
            world.deliver("1.csv", csv((1, "third")))
            world.run()

    events = world.cloud.worker_client("redshift-data", True).meta.events
    events.register("before-parameter-build.*.BatchExecuteStatement", overtake)
    try:
        slow.merge.run()
    finally:
        events.unregister("before-parameter-build.*.BatchExecuteStatement", overtake)
    return world.rows()


def test_an_overtaken_load_plans_again(world):
    assert overtaken_load(world) == [(1, "third")]


def test_without_the_ledger_check_an_overtaken_load_puts_old_rows_back(world):
    with patch.object(Ledger, "lock", lambda ledger, _: [f"LOCK {ledger.table.sql}"]):
        assert overtaken_load(world) == [(1, "second")]
