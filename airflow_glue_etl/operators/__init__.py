"""The operators. Importing them loads neither boto3 nor the Amazon provider."""

from airflow_glue_etl.operators.glue import BookmarkedGlueJob, CrawlAndWait, GlueWorkflowRun
from airflow_glue_etl.operators.merge import RedshiftStagingMerge

__all__ = ["BookmarkedGlueJob", "CrawlAndWait", "GlueWorkflowRun", "RedshiftStagingMerge"]
