"""The bronze, silver and gold pipelines in dags/pipelines/layers, as docs/layers.md walks through them."""

import copy
from pathlib import Path

import pytest

from airflow_glue_etl.airflow_support.compat import AirflowFailException
from airflow_glue_etl.config import load_project
from airflow_glue_etl.runtime.store.folder import Store
from tests.layers.lake import table_rows

PIPELINES = Path(__file__).parents[2] / "dags/pipelines"


def example(world, name):
    other = copy.copy(world)
    other.name, other.pipeline = name, load_project(PIPELINES).pipelines[name]
    other.store = Store(world.s3, other.pipeline.root)
    return other


def test_good_partly_bad_and_refused_deliveries_then_a_rewind(world):
    world.cloud.job_runner = None
    world.cloud.upload(PIPELINES / "layers/sample_data")
    bronze, silver, gold = (example(world, f"payments_{name}") for name in ("bronze", "silver", "gold"))

    def deliver(name):
        world.store.objects.write(f"s3://acme-raw/payments/{name}", (PIPELINES / "layers/later" / name).read_bytes())

    def amounts():
        return dict(world.sql("SELECT payment_id, amount::float FROM analytics.payments"))

    for step in bronze, silver, gold:
        step.run()
    assert amounts() == {1: 19.9, 2: 250, 3: 7.5}

    deliver("2025-03-02.csv")
    assert [step.run()["quarantined"] for step in (bronze, silver, gold)] == [0, 1, 0]
    loaded = {1: 19.9, 2: 225, 3: 7.5, 5: 64.25}
    assert amounts() == loaded

    deliver("2025-03-03.csv")
    bronze.run()
    silver.run()
    with pytest.raises(AirflowFailException, match=r"(?s)P1.*Upstream: payments_silver passed"):
        gold.run()
    assert amounts() == loaded
    gold.run(accept=True)
    loaded |= {6: 98_000, 7: 12}
    assert amounts() == loaded

    bronze.run(bookmark="rewind", run=bronze.job_runs()[1]["Id"])
    silver.run()
    assert gold.run(accept=True)["rows_read"] == 4
    assert [row[0] for row in table_rows(bronze, "payment_id")] == [1, 2, 2, 3, 4, 5, 6, 7]
    assert [row[0] for row in table_rows(silver, "payment_id")] == [1, 2, 3, 5, 6, 7]
    assert world.sql("SELECT count(*) FROM analytics.payments") == [(6,)]
    assert amounts() == loaded
