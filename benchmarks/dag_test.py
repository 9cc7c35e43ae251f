"""`airflow dags test` on the example, with the sandbox up, beside three empty tasks."""

import shutil
import statistics
import tempfile
from pathlib import Path

from airflow_glue_etl.sandbox.testing import DagSandbox
from benchmarks.result import Result
from benchmarks.stage import timed

EMPTY = """
from airflow_glue_etl.airflow_support.compat import DAG
from airflow_glue_etl.airflow_support.compat import BaseOperator

class Nothing(BaseOperator):
    def execute(self, context):
        pass

with DAG("empty"):
    Nothing(task_id="a") >> Nothing(task_id="b") >> Nothing(task_id="c")
"""


def measure(quick):
    with tempfile.TemporaryDirectory() as folder:
        dags = Path(shutil.copytree(Path(__file__).parents[1] / "dags", f"{folder}/dags"))
        (dags / "empty.py").write_text(EMPTY)
        orders = next(dags.glob("sample_data/*/orders/*.csv"))
        with DagSandbox(dags) as sandbox:
            ours, empty = [], []
            for number in range(2 if quick else 4):
                sandbox.put(f"s3://{orders.parents[1].name}/orders/{number}.csv", orders)
                ours.append(timed(lambda: sandbox.run_dag("orders")))
                empty.append(timed(lambda: sandbox.run_dag("empty")))
    work = "`airflow dags test` on the example, Spark warm"
    return [Result(work, statistics.median(ours[1:]), "three empty tasks", statistics.median(empty[1:]), "s", 0.5)]
