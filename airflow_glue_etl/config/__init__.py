"""YAML to `Pipeline`, with neither Airflow nor AWS."""

from airflow_glue_etl.config.glue import Classifier, Crawler, Job
from airflow_glue_etl.config.loader import Project, downstream_of, load_pipeline, load_project
from airflow_glue_etl.config.pipeline import Aws, Pipeline, Redshift
from airflow_glue_etl.config.problems import ConfigError
from airflow_glue_etl.config.rows import Column, Quality, Reference, Source, Target, Transform

__all__ = [
    "Aws",
    "Classifier",
    "Column",
    "ConfigError",
    "Crawler",
    "Job",
    "Pipeline",
    "Project",
    "Quality",
    "Redshift",
    "Reference",
    "Source",
    "Target",
    "Transform",
    "downstream_of",
    "load_pipeline",
    "load_project",
]
