"""What Airflow's provider discovery reads. It may run before Airflow is configured, so it imports none of it."""

from typing import Any

from airflow_glue_etl import __version__

_INTEGRATION = "AWS Glue ETL"


def get_provider_info() -> dict[str, Any]:
    modules = {
        kind: [{"integration-name": _INTEGRATION, "python-modules": [f"airflow_glue_etl.{kind}"]}]
        for kind in ("operators", "sensors", "triggers")
    }
    return {
        "package-name": "airflow-glue-etl",
        "name": "Glue ETL",
        "description": "S3 → Glue → Redshift pipelines that never lose or double a row.",
        "versions": [__version__],
        "extra-links": ["airflow_glue_etl.airflow_support.links.ConsoleLink"],
        **modules,
    }
