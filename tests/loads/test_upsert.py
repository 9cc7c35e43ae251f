from concurrent.futures import ThreadPoolExecutor

import pytest

from airflow_glue_etl.airflow_support.compat import AirflowFailException
from tests.harness import counts, csv

VERSIONED = "id,value,at"


def load(world, name, content, **arguments):
    world.deliver(name, content)
    return counts(world.merge(**arguments).run())


def test_a_key_twice_in_a_batch_gives_one_row_and_the_newest_wins(world):
    load(world, "1.csv", csv((1, "old")))
    result = load(world, "2.csv", csv((1, "a"), (2, "b"), (1, "c"), (2, "d")))
    assert world.rows() == [(1, "c"), (2, "d")]
    assert result == {"inserted": 1, "updated": 1, "superseded": 2}


def test_an_older_version_is_stale_and_a_null_version_is_the_oldest(world):
    load(world, "1.csv", csv((1, "third", "2026-04-03"), (2, "x", "2026-04-03"), header=VERSIONED), version="at")
    late = csv((1, "first", "2026-04-01"), (2, "undated", None), header=VERSIONED)
    assert load(world, "2.csv", late, version="at") == {"stale": 2}
    assert world.rows() == [(1, "third"), (2, "x")]


def test_unchanged_rows_are_not_rewritten(world):
    load(world, "1.csv", csv((1, "a"), (2, "b"), (3, None)))
    assert load(world, "2.csv", csv((1, "a"), (2, '"b "'), (3, None))) == {"unchanged": 2, "updated": 1}
    files = [url.rpartition("/")[2] for _, url in world.rows("id, _source_file")]
    assert files == ["1.csv", "2.csv", "1.csv"]


def test_a_composite_key_with_a_null_part_loads_nothing(world):
    header, key = "id,region,value", ["id", "Region"]
    load(world, "1.csv", csv((1, "eu", "a"), (1, "us", "b"), header=header), key=key)
    with pytest.raises(AirflowFailException, match=r"2\.csv.*region"):
        load(world, "2.csv", csv((1, "eu", "new"), (1, None, "c"), header=header), key=key)
    assert world.rows() == [(1, "a"), (1, "b")]


def test_a_deleted_key_stays_deleted_until_a_newer_row_comes(world):
    settings = {"version": "at", "delete_when": "Op = 'D'"}
    changes = "Op,id,value,at"
    load(world, "LOAD1.csv", csv((1, "a", 1), (2, "b", 1), header=VERSIONED), **settings)
    deletes = csv(("D", 1, None, 5), ("D", 3, None, 5), header=changes)
    assert load(world, "cdc1.csv", deletes, **settings) == {"deleted": 1, "unchanged": 1}
    older = csv(("U", 1, "late", 4), ("I", 3, "late", 4), header=changes)
    assert load(world, "cdc2.csv", older, **settings) == {"stale": 2}
    assert world.rows() == [(2, "b")]
    load(world, "cdc3.csv", csv(("I", 1, "back", 6), header=changes), **settings)
    assert world.rows() == [(1, "back"), (2, "b")]


def test_insert_only_columns_keep_the_first_value_delivered(world):
    header = "id,value,created"
    load(world, "1.csv", csv((1, "a", "mon"), (1, "b", "tue"), header=header), insert_only="created")
    assert load(world, "2.csv", csv((1, "b", "wed"), header=header), insert_only="created") == {"unchanged": 1}
    load(world, "3.csv", csv((1, "c", "thu"), header=header), insert_only="created")
    assert world.rows("value, created") == [("c", "mon")]


def test_two_loads_into_one_table_at_once_give_the_exact_union(world):
    for side, first in ("a", 0), ("b", 50):
        world.deliver(f"{side}/1.csv", csv(*((number, "x") for number in range(first, first + 100))))
    world.cloud.warehouse.latency = 0.1
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda side: world.merge(source=f"{world.source}{side}/").run(), "ab"))
    assert world.rows() == [(number, "x") for number in range(150)]
    assert sum(result["inserted"] for result in results) == 150


def test_error_1023_is_waited_out(world):
    world.cloud.warehouse.fail_next("MERGE INTO", "ERROR: 1023 DETAIL: Serializable isolation violation on table", 2)
    assert load(world, "1.csv", csv((1, "a"))) == {"inserted": 1}


def test_a_table_that_already_holds_a_key_twice_is_refused(world):
    world.sql(f"CREATE SCHEMA {world.name}")
    world.sql(f"CREATE TABLE {world.table} (id bigint, value varchar(10))")
    world.sql(f"INSERT INTO {world.table} VALUES (1, 'a'), (1, 'b')")
    with pytest.raises(AirflowFailException, match="more than one row"):
        load(world, "1.csv", csv((1, "c")))
    assert world.rows() == [(1, "a"), (1, "b")]


def test_awkward_names_and_values_stay_text(world):
    values = ["it's", "back\\slash\\", "a;b -- c", "{{ ds }}", "Zoë 東京", '""quoted""', ":name $1 %s"]
    table = f'{world.name}."or\'d""er;\\"'
    rows = csv(*((number, f'"{value}"', "x") for number, value in enumerate(values)), header="group,Zip Code,Größe")
    load(world, "it's a \\ {{ file }}; é.csv", rows, table=table, key="group")
    stored = world.sql(f'SELECT zip_code, "größe" FROM {table} ORDER BY "group"')
    assert stored == [(value.replace('""', '"'), "x") for value in values]


@pytest.mark.parametrize("condition", ["1=1); DROP TABLE x; --", "op = 'D' -- gone", "op = 'D", "a) OR (b"])
def test_delete_when_must_be_one_condition(world, condition):
    with pytest.raises(AirflowFailException, match="one SQL condition"):
        load(world, "1.csv", csv((1, "a")), delete_when=condition)
