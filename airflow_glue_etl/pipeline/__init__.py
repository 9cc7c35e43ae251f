"""A pipeline's three steps, as work on AWS. No Airflow here: the operators and the command both build on this."""

from __future__ import annotations

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Attempt, Work
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.glue.bookmark import BookmarkRequest
from airflow_glue_etl.pipeline.crawl import SourceCrawl
from airflow_glue_etl.pipeline.database import DatabaseCrawl, DatabaseRun
from airflow_glue_etl.pipeline.no_crawler import DefineTable
from airflow_glue_etl.pipeline.path import path_table
from airflow_glue_etl.pipeline.publish import Publish
from airflow_glue_etl.pipeline.script import ScriptRun
from airflow_glue_etl.pipeline.table import destination
from airflow_glue_etl.pipeline.transform import JournalRun
from airflow_glue_etl.pipeline.upstream import UpstreamJournal
from airflow_glue_etl.redshift.load import Load
from airflow_glue_etl.runtime.store.folder import Store


def crawl_step(aws: Clients, attempt: Attempt, pipeline: Pipeline) -> Work:
    if pipeline.source.pipeline:
        return UpstreamJournal(aws, attempt, pipeline)
    if not pipeline.source.path:
        return DatabaseCrawl(aws, attempt, pipeline)
    return (DefineTable if pipeline.crawler.never else SourceCrawl)(aws, attempt, pipeline)


def transform_step(aws: Clients, attempt: Attempt, pipeline: Pipeline, request: BookmarkRequest, accept: bool) -> Work:
    if not pipeline.job.built_in:
        return ScriptRun(aws, attempt, pipeline, request)
    journalled = pipeline.source.path or pipeline.source.pipeline
    return (JournalRun if journalled else DatabaseRun)(aws, attempt, pipeline, request, accept)


def merge_step(aws: Clients, attempt: Attempt, pipeline: Pipeline, accept: bool) -> Work:
    store = Store(aws.s3, pipeline.root)
    if table := path_table(pipeline):
        return Publish(aws, attempt, store, table)
    return Load(aws, attempt, store, destination(pipeline), accept)
