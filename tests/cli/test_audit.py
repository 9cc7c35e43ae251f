from dataclasses import replace

from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.lake_versions import KeptFile, TableVersion, TableVersions
from airflow_glue_etl.runtime.store.records import Manifest, new_batch_id
from tests.harness import csv
from tests.runs.test_own_scripts import use_script


def audited(etl, world):
    result = etl("audit", world.pipeline.name, "--json")
    return result.status, {file["url"].removeprefix(world.source): file["state"] for file in result.json["files"]}


def seal_only(world):
    run = world.dag_run()
    run.crawl.run()
    run.transform.run()
    return world.store.batch_ids()[-1]


def publishable(world, number):
    """Delivers a file, and leaves the version and the manifest that the job would for an S3 target."""
    world.deliver(f"{number}.csv", csv((number, "a")))
    world.dag_run().crawl.run()
    batch = Manifest(
        new_batch_id("jr_1"), "jr_1", sources=[JournalIndex.read(world.store).files[f"{world.source}{number}.csv"]]
    )
    versions = TableVersions(world.store.objects, world.pipeline.target.path)
    folder = f"{versions.data}{batch.id}/"
    held = [KeptFile(batch.sources[0], batch.number, folder)]
    versions.write(TableVersion(batch.id, world.store.root, stored_types={"id": "bigint"}, held=held, location=folder))
    world.store.seal(batch)
    return batch.id


def test_a_file_is_followed_into_s3_and_on_to_the_pipeline_that_it_feeds(etl, world):
    world.configure({"path": f"s3://{world.bucket}/lake/"})
    batch = publishable(world, 1)
    assert audited(etl, world) == (3, {"1.csv": "pending"})
    assert "none can be discarded" in etl("batch", "discard", world.name, batch, "--reason", "x", "--yes").err
    world.dag_run().merge.run()
    assert audited(etl, world) == (0, {"1.csv": "loaded"})

    [sealed] = world.store.manifests([batch])
    world.configure(name="fed", source={"path": None, "pipeline": world.name}, upstream=world.pipeline)
    assert audited(etl, world) == (3, {"1.csv": "unread"})
    world.store.seal(sealed)
    world.dag_run().merge.run()
    assert audited(etl, world) == (0, {"1.csv": "loaded"})


def test_a_file_is_followed_from_delivery_to_the_table(etl, world):
    world.deliver("1.csv", csv((1, "a")))
    assert audited(etl, world) == (3, {"1.csv": "unread"})
    world.dag_run().crawl.run()
    assert audited(etl, world) == (3, {"1.csv": "unread"})
    seal_only(world)
    assert audited(etl, world) == (3, {"1.csv": "pending"})
    world.run()
    assert audited(etl, world) == (0, {"1.csv": "loaded"})

    world.deliver("1.csv", csv((1, "b")))
    assert "changed since it was read" in etl("audit", world.name).out
    world.run()
    world.remove("1.csv")
    world.deliver("gone.csv", csv((2, "a")))
    world.dag_run().crawl.run()
    world.remove("gone.csv")
    assert audited(etl, world) == (0, {"1.csv": "loaded", "gone.csv": "removed"})


def test_each_ignored_file_says_why_and_names_cannot_drive_the_terminal(etl, world):
    world.configure(source={"exclude": ["*.tmp"]})
    for name, content in {"empty.csv": "", "a.tmp": "x", "_hidden\x9b2J.csv": "x", "_SUCCESS": ""}.items():
        world.deliver(name, content)
    result = etl("audit", world.name)
    assert result.status == 0
    for expected in (
        "it is empty",
        "source.exclude",
        "begins with _",
        "as complete",
        r"_hidden\x9b2J.csv",
        "4 ignored",
    ):
        assert expected in result.out


def test_snapshots_are_superseded_or_wait_for_their_marker(etl, world):
    world.configure({"mode": "snapshot"})
    world.deliver("1.csv", csv((1, "a")))
    world.run()
    world.deliver("2.csv", csv((1, "b")))
    world.deliver("3.csv", csv((1, "c")))
    world.deliver("4/part.csv", csv((1, "d")))
    world.run()
    states = {"1.csv": "superseded", "2.csv": "superseded", "3.csv": "loaded", "4/part.csv": "waiting"}
    assert audited(etl, world) == (3, states)


def test_quarantined_rows_are_counted_by_file(etl, world):
    world.deliver("bad.csv", csv((1, "a")))
    world.deliver("good.csv", csv((2, "a")))
    [batch] = world.store.manifests([seal_only(world)])
    world.store.seal(replace(batch, rows_read=5, quarantined={f"{world.source}bad.csv": 3}))
    world.run()
    files = etl("audit", world.name, "--json").json["files"]
    assert [(file["state"], file["quarantined_rows"]) for file in files] == [("quarantined", 3), ("loaded", 0)]


def test_a_dropped_table_shows_although_the_receipt_says_loaded(etl, world):
    world.deliver("1.csv", csv((1, "a")))
    world.run()
    world.sql(f"DROP TABLE {world.table}")
    assert audited(etl, world) == (3, {"1.csv": "pending"})
    assert "dropped or restored" in etl("audit", world.name).out


def test_files_of_batches_past_retention_are_loaded_until_the_table_is_lost(etl, world):
    world.configure(retention_days=0)
    for number in 1, 2:
        world.deliver(f"{number}.csv", csv((number, "a")))
        world.run()
    assert len(world.store.batch_ids("history")) == 2
    assert audited(etl, world) == (0, {"1.csv": "loaded", "2.csv": "loaded"})
    world.sql(f"DROP TABLE {world.table}")
    assert audited(etl, world) == (3, {"1.csv": "missing", "2.csv": "missing"})
    assert etl("bookmark", "reset", world.name, "--yes").status == 0
    world.run()
    assert audited(etl, world) == (0, {"1.csv": "loaded", "2.csv": "loaded"})


def test_a_script_is_only_known_to_have_been_offered_a_file(etl, world):
    use_script(world, {})
    world.deliver("1.csv", csv((1, "a")))
    world.run()
    world.deliver("2.csv", csv((2, "a")))
    seal_only(world)
    world.deliver("3.csv", csv((3, "a")))
    assert audited(etl, world) == (3, {"1.csv": "offered", "2.csv": "pending", "3.csv": "unread"})
    assert "not on record" in etl("audit", world.name).out


def test_a_script_that_names_its_files_shows_them_loaded(etl, world):
    use_script(world)
    world.deliver("1.csv", csv((1, "a")))
    world.deliver("no_rows.csv", csv())
    world.cloud.job_runner, script = (lambda run: None), world.cloud.job_runner
    world.run()
    assert audited(etl, world)[1]["1.csv"] == "offered"
    world.remove("no_rows.csv")
    world.cloud.job_runner = script
    world.run()
    assert audited(etl, world)[1]["1.csv"] == "loaded"


def test_a_discarded_batch_stays_out_of_the_table_and_on_the_record(etl, world):
    world.deliver("1.csv", csv((1, "a")))
    world.run()
    world.deliver("2.csv", csv((2, "wrong")))
    loaded, pending = world.store.batch_ids()[0], seal_only(world)
    discard = ("batch", "discard", world.name, "--reason", "test data")

    assert "is loaded" in etl(*discard, loaded, "--yes").err
    assert "has no batch" in etl(*discard, "123", "--yes").err
    assert etl(*discard, pending).status == etl(*discard, pending, answer="n\n").status == 1
    assert [batch["state"] for batch in etl("batch", "list", world.name, "--json").json["batches"]] == [
        "loaded",
        "pending",
    ]

    assert etl(*discard, pending, answer="y\n").status == 0
    world.run()
    assert world.rows() == [(1, "a")]
    assert audited(etl, world) == (0, {"1.csv": "loaded", "2.csv": "discarded"})
    assert "test data" in etl("batch", "list", world.name).out

    etl("bookmark", "rewind", world.name, pending.partition("-")[2], "--yes")
    world.run()
    assert audited(etl, world) == (0, {"1.csv": "loaded", "2.csv": "loaded"})
