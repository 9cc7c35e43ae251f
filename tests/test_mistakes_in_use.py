"""Settings and calls that would otherwise be taken in silence, or fail far from their cause."""

import os
from pathlib import Path

import pytest

from airflow_glue_etl import build_dag, load_dags
from airflow_glue_etl.airflow_support import compat
from airflow_glue_etl.cli import main
from airflow_glue_etl.config import load_project
from tests.harness import csv
from tests.test_factory import DEFAULTS, ORDERS, about_to_run, write  # noqa: F401 - fixtures

APPEND = "source: {path: 's3://raw/orders/'}\ntarget: {table: orders, mode: append}\n"


@pytest.fixture
def folder(write):  # noqa: F811
    return lambda **files: write(**files).parent / "pipelines"


def test_append_with_a_key_is_refused_unless_the_key_is_inherited(folder, capsys):
    assert main(["check", str(folder(a=APPEND.replace("mode:", "key: id, mode:")))]) == 1
    assert "mode: upsert" in capsys.readouterr().out
    assert main(["check", str(folder(defaults=DEFAULTS + "target: {mode: append}", a=ORDERS))]) == 1
    for text in APPEND, APPEND.replace("append", "Append"):
        project = load_project(folder(defaults=DEFAULTS + "target: {key: id}", a=text))
        assert project.pipelines["a"].target.key == []


def test_the_operator_refuses_to_append_with_a_key(world):
    world.deliver("a.csv", csv((1, "a"), (1, "b")))
    with pytest.raises(compat.AirflowFailException, match='mode="upsert"'):
        world.merge(mode="append").run()
    world.merge(mode="upsert").run()
    assert world.rows() == [(1, "b")]


def test_an_exclusion_cannot_be_negated(folder, capsys):
    assert main(["check", str(folder(a=ORDERS.replace("orders/'", "orders/', exclude: ['!x*']")))]) == 1
    assert "\\!x*" in capsys.readouterr().out
    assert main(["check", str(folder(a=ORDERS.replace("orders/'", "orders/', exclude: ['\\!x*']")))]) == 0


def test_an_unknown_key_in_the_conf_is_refused_before_any_call(world):
    world.deliver("a.csv", csv((1, "a")))
    world.cloud.calls.clear()
    with pytest.raises(compat.AirflowFailException, match=r"conf has `start`.*bookmark, run, until"):
        world.run(bookmark="reset", start="2026-01-01")
    assert not world.cloud.calls
    world.run(bookmark="reset", openlineage={"parentRunId": "x"})
    assert world.rows() == [(1, "a")]


def test_a_param_of_the_dag_may_be_in_the_conf(world):
    world.deliver("a.csv", csv((1, "a")))
    dag, run = build_dag(world.pipeline), world.dag_run(ticket="T-1")
    dag.params["ticket"] = None
    for task, name in zip(run.tasks, ("crawl", "transform", "merge"), strict=True):
        task.make_operator = lambda name=name: dag.get_task(name)
    run.finish()
    assert world.rows() == [(1, "a")]


@pytest.mark.parametrize("given", ["pipelines", Path("dags/pipelines")])
def test_the_dag_folder_may_be_relative(folder, monkeypatch, tmp_path, given):
    (tmp_path / "dags").mkdir()
    os.rename(folder(orders=ORDERS), tmp_path / "dags/pipelines")
    monkeypatch.chdir(tmp_path)
    assert list(load_dags({"__file__": "dags/glue.py"}, given)) == ["orders"]


def add_task(dag, pipeline):
    if pipeline.name == "odd":
        raise ValueError("no such team")
    dag.get_task("merge") >> compat.BaseOperator(task_id=f"after_{pipeline.name}")


def test_customize_is_given_each_dag_and_its_failure_costs_only_that_one(folder):
    dags = load_dags({}, folder(orders=ORDERS, odd=ORDERS.replace("orders", "odd")), customize=add_task)
    assert dags["orders"].get_task("merge").downstream_task_ids == {"after_orders"}
    assert "customize" in dags["odd"].description
    assert "no such team" in dags["odd"].description


def test_a_dag_that_a_task_does_not_need_points_to_customize(folder, about_to_run):  # noqa: F811
    about_to_run("orders", "after_orders")
    dags = load_dags({}, folder(orders=ORDERS, other=ORDERS.replace("orders", "other")), customize=add_task)
    assert "after_orders" in dags["orders"].task_ids
    with pytest.raises(KeyError, match="customize"):
        dags["other"]
