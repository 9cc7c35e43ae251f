"""YAML to `Pipeline`, with neither Airflow nor AWS."""

from airflow_glue_etl.config.glue import Classifier
from airflow_glue_etl.config.loader import Project, downstream_of, load_pipeline, load_project
from airflow_glue_etl.config.pipeline import Pipeline, Redshift
from airflow_glue_etl.config.problems import ConfigError
from airflow_glue_etl.config.rows import Quality, Source, Target

__all__ = [
    "Classifier",
    "ConfigError",
    "Pipeline",
    "Project",
    "Quality",
    "Redshift",
    "Source",
    "Target",
    "downstream_of",
    "load_pipeline",
    "load_project",
]
