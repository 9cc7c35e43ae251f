import psycopg
import pytest

from tests.sources.snippets import connect


@pytest.mark.spark
def test_with_no_bookmark_keys_an_update_is_seen(world):
    def shop(statement):
        with psycopg.connect(world.cloud.warehouse.dsn("shop")) as connection:  # Redshift would not keep a primary key
            connection.execute(statement)

    connect(world, world.name, "jdbc:postgresql://localhost:5432/shop")
    shop("CREATE TABLE people (id integer PRIMARY KEY, value varchar(10))")
    shop("INSERT INTO people VALUES (1, 'a'), (2, 'a'), (3, 'a')")
    world.cloud.job_runner = None
    world.configure(source={"path": None, "jdbc": {"connection": world.name, "table": "people"}}, crawler="never")
    world.run()
    shop("UPDATE people SET value = 'b' WHERE id = 1")
    shop("DELETE FROM people WHERE id > 1")
    world.run()
    assert world.rows() == [(1, "b"), (2, "a"), (3, "a")]
