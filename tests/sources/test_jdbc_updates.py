import psycopg
import pytest

from airflow_glue_etl.airflow_support.compat import AirflowFailException
from tests.sources.snippets import connect


@pytest.mark.spark
def test_with_no_bookmark_keys_an_update_is_seen_and_a_reset_leaves_no_row_of_other_rules(world):
    def shop(statement):
        with psycopg.connect(world.cloud.warehouse.dsn("shop")) as connection:  # Redshift would not keep a primary key
            connection.execute(statement)

    connect(world, world.name, "jdbc:postgresql://localhost:5432/shop")
    shop("CREATE TABLE people (id integer PRIMARY KEY, value varchar(10))")
    shop("INSERT INTO people VALUES (1, 'a'), (2, 'a'), (3, 'a')")
    world.cloud.job_runner = None
    source = {"path": None, "jdbc": {"connection": world.name, "table": "people"}}
    world.configure(source=source, crawler="never")
    world.run()
    shop("UPDATE people SET value = 'b' WHERE id = 1")
    shop("DELETE FROM people WHERE id > 1")
    world.run()
    assert world.rows() == [(1, "b"), (2, "a"), (3, "a")]

    world.configure(source=source, crawler="never", transform={"sql": "SELECT id + 10 AS id, value FROM source"})
    with pytest.raises(AirflowFailException, match=r"other rules.*accept"):
        world.run(bookmark="reset")
    world.run(bookmark="reset", accept=True)
    assert world.rows() == [(11, "b")]
