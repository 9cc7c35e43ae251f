"""A JDBC or DynamoDB table. Only reading it tells what is new, so there is no journal."""

import json
import re
from hashlib import sha256
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Result, Watch
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.config.rows import Jdbc
from airflow_glue_etl.glue.resources import find_connection
from airflow_glue_etl.pipeline.sources.base import CrawlStep, SourceKind, not_crawled
from airflow_glue_etl.runtime.errors import PermanentError

_URL = re.compile(
    r"jdbc:(?P<engine>postgresql|mysql|oracle|sqlserver):"
    r"(?:.*;database(?:Name)?=|(?:thin:)?(?://)?@?(?://)?[^/;?]+(?:/|:\d+:))(?P<database>[^/;?]+)",
    re.IGNORECASE,
)


class DatabaseSource(SourceKind):
    format = "database"
    audit_notes = ("The source is a database: it has no files to account for.",)
    table: str

    def crawl(self, step: CrawlStep, finished: Watch | None) -> Watch | Result:
        if not self.crawls:
            return not_crawled(None, 0)
        if isinstance(crawl := step.delegate(step.crawler, finished), Watch):
            return crawl
        # A table's location is database.schema.table for JDBC, and an ARN for DynamoDB.
        for table in crawl["tables"]:
            if re.search(rf"(^|[./]){re.escape(self.table)}$", table["location"], re.IGNORECASE):
                return step.conclude(crawl, table)
        raise PermanentError(
            f"Crawler {step.crawler.name} made no table for {self.table}. "
            "Check the name, and that the crawler may read it."
        )


class DynamoDbSource(DatabaseSource):
    def __init__(self, pipeline: Pipeline, table: str) -> None:
        super().__init__(pipeline)
        self.table, self.address = table, f"dynamodb://{table}"
        self.job_grants = [("ReadDynamoDb", "dynamodb", "DescribeTable Scan", f"table/{table}")]

    def crawler_targets(self, aws: Clients) -> dict[str, Any]:
        return {"DynamoDBTargets": [{"Path": self.table, "scanAll": False}]}

    def reader_arguments(self, aws: Clients) -> dict[str, Any]:
        return {"connection_type": "dynamodb", "connection_options": {"dynamodb.input.tableName": self.table}}


class JdbcSource(DatabaseSource):
    def __init__(self, pipeline: Pipeline, jdbc: Jdbc) -> None:
        super().__init__(pipeline)
        self.jdbc, self.table, self.address = jdbc, jdbc.table, f"jdbc://{jdbc.connection}/{jdbc.table}"
        self.connections = list(dict.fromkeys([*self.connections, jdbc.connection]))

    def _engine_and_database(self, aws: Clients) -> tuple[str, str]:
        name = self.jdbc.connection
        url = find_connection(aws, name).get("ConnectionProperties", {}).get("JDBC_CONNECTION_URL", "")
        if not (found := _URL.match(url)):  # The URL may hold a password, so it is not shown.
            raise PermanentError(
                f"The Glue connection {name} needs a JDBC URL that names a PostgreSQL, MySQL, Oracle or "
                "SQL Server database, such as jdbc:postgresql://host:5432/shop."
            )
        return found["engine"].lower(), found["database"]

    def crawler_targets(self, aws: Clients) -> dict[str, Any]:
        engine, database = self._engine_and_database(aws)
        schema, _, name = self.table.rpartition(".")
        schema = schema or {"postgresql": "public", "sqlserver": "dbo"}.get(engine, "")
        # MySQL's schemas are its databases.
        path = [schema or database, name] if engine == "mysql" else [database, schema, name]
        return {"JdbcTargets": [{"ConnectionName": self.jdbc.connection, "Path": "/".join(filter(None, path))}]}

    def reader_arguments(self, aws: Clients) -> dict[str, Any]:
        jdbc = self.jdbc
        options: dict[str, Any] = {
            "useConnectionProperties": "true",
            "connectionName": jdbc.connection,
            "dbtable": jdbc.table,
        }
        if jdbc.bookmark_keys:
            options |= {"jobBookmarkKeys": jdbc.bookmark_keys, "jobBookmarkKeysSortOrder": "asc"}
        reader = {"connection_type": self._engine_and_database(aws)[0], "connection_options": options}
        # With no keys Glue would keep its place by the primary key, and so miss every update.
        if self.pipeline.loads_snapshots or not jdbc.bookmark_keys:
            return reader
        # The bookmark is kept under this name, so another table, or other keys, start from the beginning.
        place = sha256(json.dumps([jdbc.connection, jdbc.table, jdbc.bookmark_keys]).encode()).hexdigest()[:16]
        return {**reader, "transformation_ctx": f"jdbc_{place}"}
