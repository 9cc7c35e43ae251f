import pytest

from tests.harness import counts, csv
from tests.layers.lake import age_versions, catalog_types, layer, table_rows


def test_a_downstream_follows_published_batches_and_a_reset_doubles_nothing(world):
    corrected = {"path": world.source, "on_rewrite": "correction"}
    bronze = layer(world, "bronze", source=corrected, columns={"id": "smallint"})
    silver = layer(world, "silver", bronze)
    world.deliver("a.csv", csv((1, "a"), (2, "a")))
    world.deliver("b.csv", csv((3, "b")))
    first = bronze.dag_run()
    first.crawl.run()
    first.transform.run()
    assert silver.run()["batches"] == []

    first.merge.run()
    silver.run()
    origin = ("id", "_source_file", "_delivery", "_row")
    assert table_rows(silver, *origin) == table_rows(bronze, *origin)
    assert catalog_types(silver) == {"id": "smallint", "value": "string"}
    assert silver.run()["batches"] == []
    assert len(silver.job_runs()) == 1

    world.deliver("a.csv", csv())
    bronze.run(bookmark="reset", accept=True)
    assert counts(silver.run(accept=True)) == {"inserted": 1, "deleted": 3}
    assert table_rows(silver) == table_rows(bronze) == [(3, "b")]


def test_a_downstream_added_after_the_upstreams_retention_gets_everything(world):
    silver = layer(world, "silver", target={"key": ["id"]}, retention_days=0)
    world.deliver("a.csv", csv((1, "first"), (2, "first")))
    silver.run()
    world.deliver("a.csv", csv((2, "second"), (2, "third")))
    silver.run()
    age_versions(silver, 1)
    silver.run()
    assert silver.store.batch_ids() == []

    gold = layer(world, "gold", silver, {"key": ["id"]})
    gold.run()
    assert table_rows(gold) == table_rows(silver) == [(1, "first"), (2, "third")]


def test_a_downstream_that_would_append_rows_which_its_upstream_replaced_is_refused(world):
    silver = layer(world, "silver", target={"key": ["id"]})
    with pytest.raises(ValueError, match=r"target\.key"):
        layer(world, "gold", silver, {})
    layer(world, "gold", silver, {"key": ["id"]})


def test_a_downstream_that_would_let_an_older_version_win_is_refused(world):
    silver = layer(world, "silver", target={"key": ["id"], "version": "at"})
    with pytest.raises(ValueError, match=r"target\.version.*lost by at"):
        layer(world, "gold", silver, target={"key": ["id"]})
    layer(world, "gold", silver, target={"key": ["id"], "version": "at"})


def test_a_script_of_ones_own_cannot_write_a_path_target(world):
    with pytest.raises(ValueError, match="is written by the built-in job"):
        layer(world, "own", target={"key": ["id"]}, job={"name": "theirs"})


def test_guessed_types_widen_in_a_table_in_s3_and_downstream(world):
    bronze = layer(world, "bronze")
    silver = layer(world, "silver", bronze, {"key": ["id"]})
    for name, row in ("1.csv", (1, 10, None)), ("2.csv", (2, "10.5", 9)):
        world.deliver(name, csv(row, header="id,value,late"))
        bronze.run(), silver.run()
    for table in bronze, silver:
        assert table_rows(table, "id", "value", "late") == [(1, 10, None), (2, 10.5, 9)]
