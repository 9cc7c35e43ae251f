import pytest

from airflow_glue_etl.airflow_support.compat import AirflowFailException
from tests.harness import csv

QUARANTINE = {"on_bad_rows": "quarantine", "columns": {"id": "bigint"}}


@pytest.mark.parametrize(("limit", "shown"), [({}, "50%"), ({"max_bad_rows": 1}, "1")])
def test_a_file_that_is_mostly_bad_fails_until_the_limit_is_raised(world, limit, shown):
    world.configure(**QUARANTINE, **limit)
    world.deliver("bad.csv", csv((1, "a"), ("x", "b")) + "3,c,d\n")
    world.deliver("good.csv", csv(*((n, "g") for n in range(4, 9))))
    with pytest.raises(AirflowFailException, match=rf"bad.csv: 2 of 3 rows are bad, and max_bad_rows is {shown}\."):
        world.run()
    assert not world.store.batch_ids()
    world.configure(**QUARANTINE, max_bad_rows="100%")
    world.run()
    assert len(world.rows()) == 6


def test_the_operator_has_the_same_limit(world):
    world.deliver("bad.csv", csv((1, "a"), ("x", "b"), ("y", "c")))
    for limit, message in ({}, "2 of 3 rows are bad"), ({"max_bad_rows": 0.5}, "must be a share"):
        with pytest.raises(AirflowFailException, match=message):
            world.merge(**QUARANTINE, **limit).run()
    world.merge(**QUARANTINE, max_bad_rows=2).run()
    assert world.rows() == [(1, "a")]


@pytest.mark.parametrize("alone", [False, True], ids=["pipeline", "operator"])
@pytest.mark.parametrize(
    ("column", "schema_change", "loaded"),
    [
        ("varchar(2)", "freeze", 1),
        ("char(2)", "evolve", 1),
        ("varchar(2) DEFAULT 'x'", "evolve", 1),
        ("varchar(2) UNIQUE", "evolve", 1),
        ("varchar(2)", "evolve", 2),
    ],
)
def test_text_too_long_for_a_column_that_cannot_grow_is_a_bad_row(world, column, schema_change, loaded, alone):
    world.sql(f"CREATE SCHEMA {world.name}")
    world.sql(f"CREATE TABLE {world.table} (id bigint, value {column})")
    world.configure({"mode": "append", "schema_change": schema_change}, **QUARANTINE)
    world.deliver("a.csv", csv((1, "ab"), (2, "abc")))
    world.merge(mode="append", key=(), schema_change=schema_change, **QUARANTINE).run() if alone else world.run()
    assert world.rows() == [(1, "ab"), (2, "abc")][:loaded]


@pytest.mark.parametrize(("header", "condition"), [("Op", "op = 'D'"), ("__deleted", "\"deleted\" IN ('D')")])
def test_a_dropped_column_still_marks_deletes(world, header, condition):
    world.configure({"delete_when": condition}, transform={"drop": [header]})
    world.deliver("1.csv", csv((1, "a", "I"), (2, "b", "I"), header=f"id,value,{header}"))
    world.run()
    world.deliver("2.csv", csv((1, None, "D"), header=f"id,value,{header}"))
    world.run()
    assert world.rows() == [(2, "b")]


def test_a_condition_on_a_renamed_column_is_refused(world):
    world.configure({"delete_when": "op = 'D'"}, transform={"rename": {"Op": "change"}})
    world.deliver("1.csv", csv((1, None, "D"), (2, "b", "I"), header="id,value,Op"))
    with pytest.raises(AirflowFailException, match="Write change in the condition"):
        world.run()
    world.configure({"delete_when": "change = 'D'"}, transform={"rename": {"Op": "change"}})
    world.run()
    assert world.rows() == [(2, "b")]
