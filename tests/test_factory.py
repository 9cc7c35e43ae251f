import copy
import gc
import os
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from airflow_glue_etl import Pipeline, build_dag, load_dags
from airflow_glue_etl.airflow_support import compat
from airflow_glue_etl.runtime.errors import PermanentError

DEFAULTS = "aws: {role: glue, staging: 's3://etl'}\nredshift: {workgroup: analytics, database: dev}\n"
ORDERS = "source: {path: 's3://raw/orders/'}\ntarget: {table: sales.orders, key: id}\n"
BRONZE = "source: {path: 's3://raw/events/'}\ntarget: {path: 's3://lake/bronze/'}\n"
SILVER = "source: {pipeline: bronze}\ntarget: {table: events, key: id}\n"
DAG_FILE = "from airflow_glue_etl import load_dags\nload_dags(globals(), 'pipelines')\n"


@pytest.fixture
def write(tmp_path):
    def write(**files):
        (tmp_path / "pipelines").mkdir(exist_ok=True)
        for name, text in {"defaults": DEFAULTS, **files}.items():
            (tmp_path / f"pipelines/{name}.yaml").write_text(text, encoding="utf-8")
        (tmp_path / "dags.py").write_text(DAG_FILE)
        return tmp_path / "dags.py"

    return write


@pytest.fixture
def load(write):
    return lambda **files: load_dags({"__file__": str(write(**files))}, "pipelines")


@pytest.fixture
def about_to_run(monkeypatch):
    def about_to_run(dag_id, task_id=None):
        monkeypatch.setenv("_AIRFLOW_PARSING_CONTEXT_DAG_ID", dag_id)
        if task_id:
            monkeypatch.setenv("_AIRFLOW_PARSING_CONTEXT_TASK_ID", task_id)

    return about_to_run


def test_three_tasks_one_run_at_a_time(load):
    dag = load(orders=ORDERS + "description: All orders.")["orders"]
    assert {task.task_id: task.downstream_task_ids for task in dag.tasks} == {
        "crawl": {"transform"},
        "transform": {"merge"},
        "merge": set(),
    }
    assert (dag.max_active_runs, dag.catchup, dag.timetable.can_be_scheduled) == (1, False, False)
    assert all(text in dag.doc_md for text in ("All orders.", "`s3://raw/orders/`", "`sales.orders`", "upsert by `id`"))
    assert copy.deepcopy(dag).get_task("merge").pipeline.name == "orders"
    assert gc.isenabled()


def test_settings_reach_airflow(load):
    settings = """
schedule: 0 6 * * *
timezone: Europe/Paris
start_date: 2026-01-31
owner: data
tags: sales
pool: glue
retries: 0
retry_delay: 90s
execution_timeout: 2h
dagrun_timeout: 3h
deferrable: yes
on_failure_callback: [json.dumps, {call: json.dumps, arguments: {separators: [";", "="]}}]
on_success_callback: {call: argparse.Namespace, arguments: {text: "{{ ds }}"}}
"""
    dag = load(orders=ORDERS + settings)["orders"]
    assert (dag.timezone.name, dag.start_date.isoformat()) == ("Europe/Paris", "2026-01-30T23:00:00+00:00")
    assert (list(dag.tags), dag.dagrun_timeout, dag.timetable.can_be_scheduled) == (["sales"], timedelta(hours=3), True)
    for task in dag.tasks:
        assert (task.owner, task.pool, task.retries, task.deferrable) == ("data", "glue", 0, True)
        assert (task.retry_delay, task.execution_timeout) == (timedelta(seconds=90), timedelta(hours=2))
        assert [call({"a": 1}) for call in task.on_failure_callback] == ['{"a": 1}', '{"a"=1}']
    assert [[each.text for each in task.on_success_callback or []] for task in dag.tasks] == [[], [], ["{{ ds }}"]]


def test_the_trigger_form_is_checked_and_belongs_to_one_dag(load):
    dags = load(a=ORDERS, b=ORDERS)
    dags["a"].params.update({"bookmark": "rewind", "run": "jr_1"})
    assert dags["b"].params.validate() == {"bookmark": "enable", "run": None, "until": None, "accept": False}
    with pytest.raises(Exception, match="'rewnd' is not one of"):
        dags["a"].params["bookmark"] = "rewnd"


@pytest.mark.parametrize(
    ("target", "uri"),
    [
        ("{table: sales.orders, key: id}", "redshift://analytics:5439/dev/sales/orders"),
        ("{table: 'a/b.é?', key: id}", "redshift://analytics:5439/dev/a_b/%C3%A9%3F"),
        ("{table: '{{ var.value.a.b }}', key: id}", "redshift://analytics:5439/dev/public/var-a-b"),
        ("{path: 's3://lake/x=1/orders/'}", "s3://lake/x=1/orders"),
        ("{path: 's3://lake'}", "s3://lake/"),
        ("{path: 's3://{{ var.value.LAKE }}/a'}", "s3://var-LAKE/a"),
    ],
)
def test_the_outlet_is_the_asset_that_airflow_would_make(load, target, uri):
    merge = load(orders=f"source: {{path: 's3://raw/'}}\ntarget: {target}")["orders"].get_task("merge")
    assert merge.outlets == [compat.Asset(uri)]
    assert merge.outlets[0].uri == uri


def test_a_pipeline_runs_on_the_asset_of_its_source(load):
    dags = load(bronze=BRONZE, silver=SILVER)
    timetable = dags["silver"].timetable
    condition = timetable.asset_condition if compat.AIRFLOW_3 else timetable.dataset_condition
    assert list(condition.objects) == dags["bronze"].get_task("merge").outlets


def test_from_python_with_a_job_that_writes_for_itself():
    values = {"aws": {"role": "glue", "staging": "s3://etl"}, "job": {"name": "theirs"}}
    assert build_dag(Pipeline(name="a", source={"path": "s3://raw"}, **values)).task_ids == ["crawl", "transform"]
    with pytest.raises(PermanentError, match="as `upstream`"):
        build_dag(Pipeline(name="b", source={"pipeline": "a"}, target={"path": "s3://lake/b"}, aws=values["aws"]))


@pytest.mark.parametrize(
    ("added", "told"),
    [
        ("retrys: 1", "bad.yaml:5: retrys: unknown key; did you mean `retries`?"),
        ("on_retry_callback: json.dumbs", "bad.yaml:5: on_retry_callback: cannot be loaded: AttributeError"),
    ],
)
def test_a_broken_pipeline_shows_its_fault_and_fails_when_due(load, added, told):
    dags = load(good=ORDERS, bad=f"{ORDERS}schedule: daily\non_failure_callback: json.dumps\n{added}")
    assert len(dags["good"].tasks) == 3
    bad = dags["bad"]
    [task] = bad.tasks
    assert told in bad.doc_md
    assert (bad.dag_display_name, list(bad.tags)) == ("bad (broken)", ["broken"])
    assert bad.timetable.can_be_scheduled
    assert task.on_failure_callback
    with pytest.raises(compat.AirflowFailException) as caught:
        task.execute({})
    assert told in str(caught.value)


def test_a_task_reads_only_its_own_files(load, about_to_run, monkeypatch):
    about_to_run("silver", "merge")
    opened = []
    real_open = Path.open
    monkeypatch.setattr(Path, "open", lambda path, *a, **k: opened.append((path.stem, *a)) or real_open(path, *a, **k))
    assert list(load(bronze=BRONZE, silver=SILVER, orders=ORDERS)) == ["silver"]
    assert sorted(name for name, *mode in opened if mode == ["rb"]) == ["bronze", "defaults", "silver"]


@pytest.mark.parametrize("task_id", [None, "fix_configuration"])
def test_a_fault_between_files_is_still_seen_by_dags_test_and_by_the_stand_in(load, about_to_run, task_id):
    about_to_run("a", task_id)
    shared = ORDERS + "job: {name: theirs}"
    assert {name: dag.task_ids for name, dag in load(a=shared, b=shared).items()} == {"a": ["fix_configuration"]}


def test_a_name_in_the_dag_file_is_not_overwritten(write):
    namespace = {"orders": 1}
    dag = load_dags(namespace, write(orders=ORDERS).parent)["orders"]
    assert list(namespace.values()) == [1, dag]


def test_airflow_takes_every_dag_with_no_heavy_import_or_deprecation(write):
    dag_file = write(bronze=BRONZE + "schedule: 15m", silver=SILVER, **{"my file": ORDERS, "unreadable": "a: ["})
    code = f"""
import runpy, sys, warnings
import airflow
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    runpy.run_path({str(dag_file)!r})
assert not [each.message for each in caught if "airflow_glue_etl" in each.filename]
assert not {{"boto3", "pyspark", "pyarrow", "sqlglot", "airflow.providers.amazon.aws"}} & set(sys.modules)

from airflow.models import DagBag
from airflow.serialization import serialized_objects
serializer = getattr(serialized_objects, "DagSerialization", None) or serialized_objects.SerializedDAG
bag = DagBag({str(dag_file)!r})
assert not bag.import_errors
for dag in bag.dags.values():
    stored = serializer.from_dict(serializer.to_dict(dag))
    print(dag.dag_id, len(stored.tasks), len(stored.params), dag.fileloc.endswith("dags.py"), file=sys.stderr)
"""
    environment = {**os.environ, "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    expected = {"bronze 3 4 True", "silver 3 4 True", "my_file 1 0 True", "unreadable 1 0 True"}
    assert expected <= set(done.stderr.splitlines()), done.stderr
