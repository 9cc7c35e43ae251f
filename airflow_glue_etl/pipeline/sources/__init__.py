"""One class for each kind of source."""

from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.pipeline.sources.base import SourceKind
from airflow_glue_etl.pipeline.sources.database import DynamoDbSource, JdbcSource
from airflow_glue_etl.pipeline.sources.files import FileSource
from airflow_glue_etl.pipeline.sources.upstream import UpstreamSource


def source_of(pipeline: Pipeline) -> SourceKind:
    source = pipeline.source
    if source.jdbc:
        return JdbcSource(pipeline, source.jdbc)
    if source.dynamodb:
        return DynamoDbSource(pipeline, source.dynamodb.table)
    return FileSource(pipeline, source.path) if source.path else UpstreamSource(pipeline)
