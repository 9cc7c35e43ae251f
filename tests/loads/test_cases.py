"""A pipeline and `RedshiftStagingMerge` alone give the same table. With ON_SPARK=1, the pipeline's job is Glue's."""

import copy
import os
from decimal import Decimal

import pytest

from airflow_glue_etl.airflow_support.compat import AirflowFailException
from airflow_glue_etl.runtime.spec import ReadOptions
from tests.loads.cases import CASES


def among(settings, *names):
    return {name: settings[name] for name in names if name in settings}


def as_pipeline(world, settings):
    world.configure(
        among(settings, "key", "mode"),
        among(settings, "format", *vars(ReadOptions())),
        transform=among(settings, "rename", "drop"),
        crawler="never",
        **among(settings, "columns", "on_bad_rows"),
    )
    world.run()


def as_operator(world, settings):
    options = among(settings, *vars(ReadOptions()))
    world.merge(read_options=options, **{name: settings[name] for name in settings.keys() - options}).run()


def whole_table(world):
    schema, name = world.table.split(".")
    columns = world.sql(
        "SELECT column_name, data_type, character_maximum_length, numeric_precision, numeric_scale FROM svv_columns "
        f"WHERE table_schema = '{schema}' AND table_name = '{name}' AND column_name <> '_delivery' ORDER BY 1"
    )
    names = ", ".join(f'"{column[0]}"' for column in columns)
    return columns, columns and sorted(world.sql(f"SELECT {names} FROM {world.table}"), key=repr)


@pytest.mark.parametrize("case", CASES)
def test_both_ways_give_the_right_table(world, case):
    if os.environ.get("ON_SPARK"):
        world.cloud.job_runner = None
    alone, settings = copy.copy(world), {}
    alone.table = f"{world.name}.alone"
    for step in CASES[case]:
        if isinstance(step, dict) and "." in next(iter(step)):
            for name, content in step.items():
                world.deliver(name, content)
        elif isinstance(step, dict):
            settings |= step
        else:
            for where, run in (world, as_pipeline), (alone, as_operator):
                if isinstance(step, str):
                    with pytest.raises(AirflowFailException, match=step):
                        run(where, settings)
                else:
                    run(where, settings)
                    assert where.rows(step[0]) == list(step[1:])
            assert whole_table(world) == whole_table(alone)


def test_batches_with_unlike_places_that_are_pending_together_all_load(world):
    for name, rows in ("1.csv", "1,1.250\n2,1.255\n"), ("2.csv", "3,2.50\n4,2.55\n"), ("3.csv", "5,0.0001\n"):
        world.deliver(name, f"id,value\n{rows}")
        run = world.dag_run()
        run.crawl.run(), run.transform.run()
    world.run()
    assert world.rows("value") == [(Decimal(text),) for text in ("0.0001", "1.25", "1.255", "2.5", "2.55")]


def test_the_operators_advice_names_its_own_arguments(world):
    world.deliver("1.csv", "id,a\n1,x\n")
    world.deliver("2.csv", "id\n2\n")
    with pytest.raises(AirflowFailException, match=r'or set optional=\["a"\]'):
        world.merge().run()
    with pytest.raises(AirflowFailException, match=r"read_options: date_order .*'dmy' or 'mdy'"):
        world.merge(read_options={"date_order": "ymd"}).run()
    assert world.merge(optional=["a"]).run()["inserted"] == 2
