"""Which objects form a snapshot."""

import pytest

from tests.harness import csv

PARTS = [
    ("0000_part_00", "0001_part_00"),
    ("run-1700000000000-part-r-00000", "run-1700000000000-part-r-00001"),
    ("000000_0", "000001_0"),
    ("20260102_101500_00012_ab3de_bucket-00000", "20260102_101500_00012_ab3de_bucket-00001"),
    ("data_0_0_0.csv", "data_0_1_0.csv"),
    ("orders-00000-of-00002.csv", "orders-00001-of-00002.csv"),
]
BOTH = [(1, "a"), (2, "a")]


def load(world, **arguments):
    return world.merge(mode="snapshot", **arguments).run()


def deliver(world, names, value="a", age=0):
    for number, name in enumerate(names, 1):
        world.deliver(name, "" if name.endswith("_SUCCESS") else csv((number, value)))
        world.cloud.backdate(world.bucket, f"raw/{name}", age)


@pytest.mark.parametrize("names", PARTS, ids=lambda names: names[0])
def test_parts_without_a_marker_stop_the_run_until_they_have_one(world, names):
    deliver(world, names)
    with pytest.raises(Exception, match="delivery: file"):
        load(world)
    world.deliver("_SUCCESS", "")
    load(world)
    assert world.rows() == BOTH


@pytest.mark.parametrize("name", ["data_2026_01_02.csv", "202601_1.csv", "sales_1_2_26.csv", "spare-part-list.csv"])
def test_a_dated_file_is_no_part(world, name):
    deliver(world, [name])
    load(world)
    assert world.rows() == [(1, "a")]


@pytest.mark.parametrize("prefix", ["", "orders_"])
def test_the_manifest_of_an_unload_marks_its_parts(world, prefix):
    world.configure({"mode": "snapshot"})
    deliver(world, [prefix + name for name in PARTS[0]])
    world.deliver(f"{prefix}manifest", '{"entries": []}')
    with pytest.raises(Exception, match=f"complete_marker: {prefix}manifest"):
        world.run()
    world.configure({"mode": "snapshot"}, {"complete_marker": f"{prefix}manifest", "format": "csv"})
    world.run()
    assert world.rows() == BOTH


def test_the_operator_waits_for_the_marker_that_it_is_given(world):
    deliver(world, [*PARTS[0], "_SUCCESS"])
    load(world, complete_marker="done.txt")
    assert not world.sql(f"SELECT 1 FROM svv_columns WHERE table_schema = '{world.name}' AND table_name = 'orders'")
    world.deliver("done.txt", "2 parts")
    load(world, complete_marker="done.txt")
    assert world.rows() == BOTH


def test_a_refreshed_folder_waits_for_a_new_marker(world):
    deliver(world, ["full/a.csv", "full/b.csv", "full/_SUCCESS"], age=86_400)
    load(world)
    world.remove("full/b.csv")
    deliver(world, ["full/a.csv"], "b")
    load(world)
    assert world.rows() == BOTH
    deliver(world, ["full/a.csv", "full/b.csv", "full/_SUCCESS"], "b")
    load(world)
    assert world.rows() == [(1, "b"), (2, "b")]


def test_touched_parts_of_a_loaded_folder_are_no_trouble(world, caplog):
    deliver(world, ["full/a.csv", "full/b.csv", "full/_SUCCESS"], age=86_400)
    load(world)
    for _ in range(2):
        deliver(world, ["full/a.csv", "full/b.csv"], age=7200)
        load(world)
    assert world.rows() == BOTH
    assert "_SUCCESS" not in caplog.text


@pytest.mark.parametrize(("delivery", "rows"), [("folder", BOTH), ("file", [(2, "a")])])
def test_subfolders_under_one_marker_could_be_one_snapshot_or_several(world, delivery, rows):
    deliver(world, ["dt=1/a.csv", "dt=2/a.csv", "_SUCCESS"])
    with pytest.raises(Exception, match=f"delivery: {delivery}"):
        load(world)
    load(world, delivery=delivery, accept=True)
    assert world.rows() == rows


def test_files_that_have_waited_an_hour_fail_the_run_until_a_newer_snapshot_comes(world):
    world.configure({"mode": "snapshot"})
    deliver(world, ["monday/a.csv"], age=3700)
    with pytest.raises(Exception, match=r"over an hour.*complete_marker.*delivery: file"):
        world.run()
    deliver(world, ["tuesday/a.csv", "tuesday/b.csv", "tuesday/_SUCCESS"])
    world.run()
    assert world.rows() == BOTH


def test_a_full_load_of_dms_comes_before_changes_of_the_same_second(world):
    world.deliver("LOAD00000001.csv", csv((1, "full load")))
    world.deliver("20240102-000000000.csv", csv((1, "change")))
    listed = list(world.store.objects.list(world.source))
    for item in listed:
        world.cloud.backdate(
            world.bucket, item.url.partition(f"{world.bucket}/")[2], item.modified - listed[0].modified
        )
    world.run()
    assert world.rows() == [(1, "change")]
