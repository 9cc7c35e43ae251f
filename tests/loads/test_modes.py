from datetime import datetime

import pytest

from airflow_glue_etl.airflow_support.compat import AirflowFailException
from tests.harness import counts, csv


def deliver_and_run(world, name, content, **conf):
    world.deliver(name, content)
    return counts(world.run(**conf))


def test_append_keeps_equal_rows_and_replaces_a_file_that_is_read_again(world):
    world.configure({"mode": "append"}, {"on_rewrite": "correction"})
    deliver_and_run(world, "1.csv", csv((1, "a"), (1, "a")))
    deliver_and_run(world, "2.csv", csv((1, "a"), (2, "b")))
    assert counts(world.run(bookmark="reset")) == {"inserted": 4, "deleted": 4}
    assert deliver_and_run(world, "2.csv", csv((3, "c"))) == {"inserted": 1, "deleted": 2}
    assert world.rows() == [(1, "a"), (1, "a"), (3, "c")]
    assert deliver_and_run(world, "1.csv", csv()) == {"deleted": 2}
    assert world.rows() == [(3, "c")]


def test_snapshot_deletes_missing_keys_and_reads_only_the_newest(world):
    world.configure({"mode": "snapshot"})
    deliver_and_run(world, "1.csv", csv((1, "a"), (2, "b"), (3, "c")))
    world.deliver("2.csv", csv((9, "never")))
    result = deliver_and_run(world, "3.csv", csv((1, "a"), (2, "B"), (4, "d")))
    assert result == {"inserted": 1, "updated": 1, "unchanged": 1, "deleted": 1}
    assert world.rows() == [(1, "a"), (2, "B"), (4, "d")]


@pytest.mark.parametrize(("rows", "reason"), [([], "has no rows"), ([(1, "a")], "over half")])
def test_a_shrinking_snapshot_is_refused_until_it_is_accepted(world, rows, reason):
    world.configure({"mode": "snapshot"})
    deliver_and_run(world, "1.csv", csv((1, "a"), (2, "b"), (3, "c")))
    with pytest.raises(AirflowFailException, match=reason):
        deliver_and_run(world, "2.csv", csv(*rows))
    assert len(world.rows()) == 3
    world.run(accept=True)
    assert world.rows() == rows


def test_a_newer_snapshot_supersedes_a_refused_one(world):
    world.configure({"mode": "snapshot"})
    deliver_and_run(world, "1.csv", csv((1, "a"), (2, "b")))
    with pytest.raises(AirflowFailException):
        deliver_and_run(world, "2.csv", csv())
    deliver_and_run(world, "3.csv", csv((1, "a"), (3, "c")))
    assert world.rows() == [(1, "a"), (3, "c")]


def test_a_snapshot_folder_waits_for_its_marker_and_expiry_deletes_nothing(world):
    world.configure({"mode": "snapshot"})
    deliver_and_run(world, "0.csv", csv((1, "a"), (2, "b")))
    assert deliver_and_run(world, "monday/part-0.csv", csv((1, "new"))) == {}
    world.deliver("monday/part-1.csv", csv((2, "new")))
    assert deliver_and_run(world, "monday/_SUCCESS", "") == {"updated": 2}
    world.remove("monday/part-0.csv")
    world.run()
    world.run(bookmark="reset")
    assert world.rows() == [(1, "new"), (2, "new")]


def test_scd2_fits_in_a_version_that_arrives_late(world):
    world.configure({"mode": "scd2", "version": "at", "delete_when": "value = 'gone'"}, columns={"at": "timestamp"})
    header = "id,value,at"
    deliver_and_run(world, "1.csv", csv((1, "a", "2026-01-01"), (1, "a", "2026-01-05"), header=header))
    deliver_and_run(world, "2.csv", csv((1, "gone", "2026-01-09"), (2, "x", "2026-01-02"), header=header))
    deliver_and_run(world, "3.csv", csv((1, "b", "2026-01-03"), header=header))

    def day(number):
        return datetime(2026, 1, number)  # noqa: DTZ001

    assert world.rows("id, _valid_from, _valid_to, _is_current, value") == [
        (1, day(1), day(3), False, "a"),
        (1, day(3), day(5), False, "b"),
        (1, day(5), day(9), False, "a"),
        (2, day(2), None, True, "x"),
    ]


def test_scd2_without_a_version_records_only_changes(world):
    world.configure({"mode": "scd2"})
    deliver_and_run(world, "1.csv", csv((1, "a"), (2, "x")))
    world.deliver("2.csv", csv((1, "a"), (2, "y")))
    assert deliver_and_run(world, "3.csv", csv((1, "a"), (2, "x"))) == {"inserted": 2, "unchanged": 2}
    assert counts(world.run(bookmark="reset")) == {"unchanged": 6}
    history = [row[2:] for row in world.rows("id, _valid_from, value, _is_current")]
    assert history == [("a", True), ("x", False), ("y", False), ("x", True)]


def test_scd2_takes_over_an_existing_table(world):
    world.sql(f"CREATE SCHEMA {world.name}")
    world.sql(f"CREATE TABLE {world.table} (id bigint, value varchar(10))")
    world.sql(f"INSERT INTO {world.table} VALUES (1, 'a'), (2, 'x')")
    world.configure({"mode": "scd2"})
    deliver_and_run(world, "1.csv", csv((1, "b")))
    assert world.rows("id, value, _is_current") == [(1, "a", False), (1, "b", True), (2, "x", True)]
