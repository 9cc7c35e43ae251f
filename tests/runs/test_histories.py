"""The table depends only on the files delivered. HISTORIES sets how many histories each kind of target gets."""

import os
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, given, seed, settings

from airflow_glue_etl.redshift.sql.ledger import Ledger
from tests.harness import World, csv
from tests.runs.histories import TARGETS, Player, histories


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: "-".join([target["mode"], *list(target)[1:]]))
def test_any_history_gives_the_models_table(cloud, target):
    @seed(TARGETS.index(target))
    @settings(
        max_examples=int(os.environ.get("HISTORIES", "3")),
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(histories)
    def play(history):
        with cloud.world() as world:
            Player(world, target).play(history)

    play()


def test_the_model_catches_a_job_that_commits_before_it_seals(world):
    seal_then_commit = World.seal_then_commit

    def commit_first(self, run, *arguments):
        run.commit()
        seal_then_commit(self, run, *arguments)

    history = [(("deliver", 0, [(2, "b", 1)]), ("enable", 0, 0), ("job dies", 1, 2), "retry", False)]
    with patch.object(World, "seal_then_commit", commit_first), pytest.raises(AssertionError, match="table is wrong"):
        Player(world, {"mode": "upsert"}).play(history)


def overtaken_load(world):
    """A load is planned; another loads that batch and a newer version of its file; then the first is sent."""
    world.configure({"mode": "append"})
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
