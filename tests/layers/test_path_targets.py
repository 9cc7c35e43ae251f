import itertools

import pytest

from airflow_glue_etl.airflow_support.compat import AirflowException, AirflowFailException
from airflow_glue_etl.pipeline.targets import target_of
from tests.harness import counts, csv, dying
from tests.layers.lake import age_versions, catalog_types, layer, table_files, table_rows


def test_append_replaces_a_files_rows_and_rewrites_only_its_folder(world):
    bronze = layer(world, "bronze", source={"path": world.source, "on_rewrite": "correction"})
    world.deliver("a.csv", csv((1, "a"), (2, "a")))
    world.deliver("b.csv", csv((3, "b")))
    assert counts(bronze.run()) == {"inserted": 3}
    first = set(table_files(bronze))

    world.deliver("c.csv", csv((4, "c", "new"), header="id,value,note"))
    bronze.run()
    second = set(table_files(bronze))
    assert first < second
    assert catalog_types(bronze) == {"id": "bigint", "value": "string", "note": "string"}

    world.deliver("a.csv", csv((1, "again", None), header="id,value,note"))
    assert counts(bronze.run()) == {"inserted": 1, "deleted": 2}
    expected = [(1, "again", None), (3, "b", None), (4, "c", "new")]
    assert table_rows(bronze, "id", "value", "note") == expected
    assert second & set(table_files(bronze)) == second - first

    # Old versions stay for their retention, and a dropped catalog table comes back, with no job run.
    assert all(map(world.store.objects.head, first))
    age_versions(bronze, 8)
    table = target_of(bronze.pipeline).catalog_table
    world.glue.delete_table(DatabaseName=table.database, Name=table.name)
    assert bronze.run()["batches"] == []
    assert len(bronze.job_runs()) == 3
    assert table_rows(bronze, "id", "value", "note") == expected
    left = {item.url for item in world.store.objects.list(bronze.pipeline.target.path) if item.url.endswith(".parquet")}
    assert left == set(table_files(bronze))


def test_no_crash_shows_half_a_batch_or_doubles_one(world):
    bronze = layer(world, "bronze", source={"path": world.source, "on_rewrite": "correction"})
    world.deliver("a.csv", csv((1, "a")))
    bronze.run(bookmark="pause")
    world.deliver("a.csv", csv((1, "again", None), header="id,value,note"))
    world.deliver("b.csv", csv((2, "b", "new"), header="id,value,note"))
    run = bronze.dag_run()
    run.crawl.run()
    # With the version written but not the manifest; then sealed, but with the bookmark unmoved.
    for unwritten in "sealed/", "notes/columns":
        world.faults.add("s3", "PutObject", "deny", match=f"{bronze.name}/{unwritten}")
        with pytest.raises((AirflowException, AirflowFailException), match="AccessDenied"):
            run.transform.run()
        assert table_rows(bronze) == [(1, "a")]
        if unwritten == "sealed/":
            assert bronze.dag_run().merge.run()["batches"] == []
            assert table_rows(bronze) == [(1, "a")]
    run.transform.run()

    after = [(1, "again"), (2, "b")]
    for boundary in itertools.count():
        with dying(world, boundary) as died:
            run.merge.run()
        assert table_rows(bronze) in ([(1, "a")], after)
        if not died:
            break
    assert table_rows(bronze) == after
    assert len(run.merge.result["batches"]) == 2


def test_upsert_keeps_the_newest_row_of_each_key_and_the_tables_types(world):
    settings = {"target": {"key": ["id"], "version": "at"}}
    silver = layer(world, "silver", **settings)
    header = "id,value,at,code"
    world.deliver("a.csv", csv((1, "old", 1, "x"), (1, "a", 5, "x"), (2, "a", 5, "x"), (3, "a", 5, "x"), header=header))
    waiting = silver.dag_run()
    waiting.crawl.run()
    waiting.transform.run()

    # The first batch is not published yet, and `code` now looks like a number.
    world.deliver("b.csv", csv((1, "late", 4, 7), (2, "b", 5, 7), (4, "b", 1, 7), header=header))
    assert counts(silver.run()) == {"inserted": 4, "updated": 1, "stale": 1, "superseded": 1}
    assert waiting.merge.run()["batches"] == []
    expected = [(1, "a", "x"), (2, "b", "7"), (3, "a", "x"), (4, "b", "7")]
    assert table_rows(silver, "id", "value", "code") == expected

    world.remove("b.csv")
    silver = layer(world, "silver", **settings, columns={"at": "decimal(5,1)"}, transform={"drop": ["code"]})
    assert counts(silver.run(bookmark="reset")) == {"updated": 2, "stale": 1, "superseded": 1}
    assert table_rows(silver, "id", "value", "code") == [(1, "a", None), (2, "b", "7"), (3, "a", None), (4, "b", "7")]
    assert catalog_types(silver)["at"] == "decimal(5,1)"


def test_what_the_table_cannot_take_is_refused_with_the_bookmark_unmoved(world):
    world.deliver("a.csv", csv((1, "a")))
    layer(world, "bronze").run()
    world.deliver("b.csv", csv((2, 7, "new"), header="id,value,note"))

    with pytest.raises(AirflowFailException, match=r"no column note .* freeze"):
        layer(world, "bronze", target={"schema_change": "freeze"}).run()
    with pytest.raises(AirflowFailException, match=r"would change the stored value 'a' of s3://.*a\.csv"):
        layer(world, "bronze", columns={"value": "bigint"}).run()
    moved = layer(world, "bronze", target={"path": f"s3://{world.bucket}/elsewhere/"})
    with pytest.raises(AirflowFailException, match="lacks the rows read so far"):
        moved.run()
    with pytest.raises(AirflowFailException, match="lacks the rows read so far"):
        moved.dag_run().merge.run()
    with pytest.raises(AirflowFailException, match=r"target\.path of its own"):
        layer(world, "rival", target={"path": f"s3://{world.bucket}/lake/bronze/"}).dag_run().merge.run()
    with pytest.raises(AirflowFailException, match="this pipeline did not make it"):
        layer(world, "bronze", target={"table": "raw"}).dag_run().merge.run()

    moved.run(bookmark="reset")
    assert table_rows(moved) == [(1, "a"), (2, "7")]


def test_a_snapshot_replaces_the_table_here_and_downstream_unless_it_would_lose_most_of_it(world):
    snapshot = {"mode": "snapshot", "key": ["id"]}
    silver = layer(world, "silver", target=snapshot)
    gold = layer(world, "gold", silver, snapshot)
    world.deliver("1.csv", csv((1, "a"), (2, "a"), (3, "a")))
    silver.run()
    gold.run()
    newer = {"2/part-0.csv": csv((1, "b")), "2/part-1.csv": csv((4, "b")), "2/_SUCCESS": ""}
    for name, content in newer.items():
        world.deliver(name, content)
    with pytest.raises(AirflowFailException, match="would delete over half"):
        silver.run()
    changes = {"inserted": 1, "updated": 1, "deleted": 2}
    assert counts(silver.run(accept=True)) == changes

    for name in newer:
        world.remove(name)
    assert counts(silver.run(bookmark="reset")) == {"superseded": 3}
    assert counts(gold.run(accept=True)) == changes
    assert table_rows(silver) == table_rows(gold) == [(1, "b"), (4, "b")]


def test_the_log_says_that_rows_were_made_by_other_rules_until_a_reset(world, caplog):
    world.deliver("a.csv", csv((1, "a"), (2, "a")))
    layer(world, "silver", target={"key": ["id"]}).run()
    silver = layer(world, "silver", target={"key": ["id"]}, transform={"filter": "id != 2"})
    world.deliver("b.csv", csv((3, "b")))
    for conf, rows in ({}, [(1, "a"), (2, "a"), (3, "b")]), ({"bookmark": "reset"}, [(1, "a"), (3, "b")]):
        caplog.clear()
        silver.run(**conf)
        assert table_rows(silver) == rows
        assert ("the transform changed since" in caplog.text) == (not conf)


def test_a_corrected_file_keeps_its_place_here_and_downstream(world):
    silver = layer(world, "silver", target={"key": ["id"]})
    world.deliver("1.csv", csv((1, "old"), (2, "typo"), (3, "void")))
    world.deliver("2.csv", csv((1, "new")))
    silver.run()
    layer(world, "gold", silver, {"key": ["id"]}).run()
    world.deliver("1.csv", csv((1, "old"), (2, "mended")))
    with pytest.raises(AirflowFailException, match=r"source\.on_rewrite"):
        silver.run()
    silver = layer(world, "silver", target={"key": ["id"]}, source={"path": world.source, "on_rewrite": "correction"})
    gold = layer(world, "gold", silver, {"key": ["id"]})
    silver.run(), gold.run()
    assert table_rows(silver) == table_rows(gold) == [(1, "new"), (2, "mended")]


def test_a_batch_that_is_sealed_but_not_published_has_brought_its_columns_for_good(world):
    lake = layer(world, "lake", target={"key": ["id"]}, crawler="never")
    world.deliver("1.csv", csv((1, "a", "x"), header="id,value,note"))
    run = lake.dag_run()
    run.crawl.run(), run.transform.run()
    world.deliver("1.csv", csv((1, "b")))
    with pytest.raises(AirflowFailException, match="lacks the column note"):
        lake.run()


def test_a_snapshot_empties_a_column_that_is_no_longer_loaded(world):
    for number, drop in enumerate([[], ["note"]]):
        lake = layer(
            world, "lake", target={"key": ["id"], "mode": "snapshot"}, crawler="never", transform={"drop": drop}
        )
        world.deliver(f"{number}.csv", csv((1, number, "x"), header="id,value,note"))
        lake.run()
    assert table_rows(lake, "value", "note") == [(1, None)]
