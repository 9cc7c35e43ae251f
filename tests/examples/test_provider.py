"""What Airflow learns of the provider and the examples without running them."""

import json
import os
import subprocess
from pathlib import Path

from airflow_glue_etl.sandbox.airflow_home import programs_folder

DAGS = Path(__file__).parents[2] / "dags"

LINEAGE = """
import json, runpy, sys
from airflow_glue_etl.airflow_support.compat import DAG

for file in sys.argv[1:]:
    for dag in runpy.run_path(file).values():
        if isinstance(dag, DAG) and dag.dag_id in ("orders", "products"):
            lineage = dag.get_task("merge").get_openlineage_facets_on_start()
            print(json.dumps([[one.namespace, one.name] for one in lineage.inputs + lineage.outputs]))
"""


def output(config, program, *arguments):
    command = [programs_folder(config.getini("glue_etl_airflow")) / program, *arguments]
    quiet = {"AIRFLOW__LOGGING__LOGGING_LEVEL": "ERROR", "AIRFLOW_CONN_AWS_DEFAULT": "aws://"}
    return subprocess.check_output(command, env=os.environ | quiet, text=True)


def test_airflow_finds_the_provider_and_its_link(pytestconfig):
    links = json.loads(output(pytestconfig, "airflow", "providers", "links", "--output", "json"))
    assert {"extra_link_class_name": "airflow_glue_etl.airflow_support.links.ConsoleLink"} in links


def test_lineage_leads_from_source_to_table_under_amazons_names(pytestconfig):
    files = [DAGS / "glue_pipelines.py", DAGS / "products.py"]
    lines = output(pytestconfig, "python", "-P", "-c", LINEAGE, *files).splitlines()
    warehouse = "redshift://analytics.us-east-1:5439"
    assert [json.loads(line) for line in lines] == [
        [["s3://acme-raw", "orders"], [warehouse, "dev.analytics.orders"]],
        [["s3://acme-etl", "cleaned/products"], [warehouse, "dev.analytics.products"]],
    ]
