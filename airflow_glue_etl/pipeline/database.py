"""The steps for a JDBC or DynamoDB source. Only reading it tells what is new, so there is no journal."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Result, Watch
from airflow_glue_etl.config.rows import Jdbc
from airflow_glue_etl.glue.bookmark import START
from airflow_glue_etl.pipeline.connections import find_connection
from airflow_glue_etl.pipeline.crawl import ConfiguredCrawl, not_crawled, note_table
from airflow_glue_etl.pipeline.transform import JournalRun
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.store.notes import DatabaseReader

_URL = re.compile(
    r"jdbc:(?P<engine>postgresql|mysql|oracle|sqlserver):"
    r"(?:.*;database(?:Name)?=|(?:thin:)?(?://)?@?(?://)?[^/;?]+(?:/|:\d+:))(?P<database>[^/;?]+)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Server:
    engine: str
    database: str

    @classmethod
    def of(cls, aws: Clients, jdbc: Jdbc) -> Server:
        url = find_connection(aws, jdbc.connection).get("ConnectionProperties", {}).get("JDBC_CONNECTION_URL", "")
        if not (found := _URL.match(url)):  # The URL may hold a password, so it is not shown.
            raise PermanentError(
                f"The Glue connection {jdbc.connection} needs a JDBC URL that names a PostgreSQL, MySQL, Oracle or "
                "SQL Server database, such as jdbc:postgresql://host:5432/shop."
            )
        return cls(found["engine"].lower(), found["database"])

    def include_path(self, table: str) -> str:
        """For a crawler. MySQL's schemas are its databases."""
        schema, _, name = table.rpartition(".")
        if self.engine == "mysql":
            return f"{schema or self.database}/{name}"
        schema = schema or {"postgresql": "public", "sqlserver": "dbo"}.get(self.engine, "")
        return "/".join(filter(None, [self.database, schema, name]))


class DatabaseCrawl(ConfiguredCrawl):
    def advance(self, finished: Watch | None) -> Watch | Result:
        if self.pipeline.crawler.never:
            return not_crawled(None, 0)
        self.define()
        outcome = super().advance(finished)
        if isinstance(outcome, Watch):
            return outcome
        source = self.pipeline.source
        name = source.jdbc.table if source.jdbc else source.dynamodb.table if source.dynamodb else ""
        # A table's location is database.schema.table for JDBC, and an ARN for DynamoDB.
        tables = [t for t in outcome["tables"] if re.search(rf"(^|[./]){re.escape(name)}$", t["location"], re.I)]
        if not tables:
            raise PermanentError(
                f"Crawler {self.name} made no table for {name}. Check the name, and that the crawler may read it."
            )
        note_table(self.store, tables[0], seconds=outcome["crawl_seconds"])
        return {**outcome, "new_files": 0}

    def targets(self) -> dict[str, Any]:
        source = self.pipeline.source
        if source.jdbc:
            path = Server.of(self.aws, source.jdbc).include_path(source.jdbc.table)
            return {"JdbcTargets": [{"ConnectionName": source.jdbc.connection, "Path": path}]}
        assert source.dynamodb
        return {"DynamoDBTargets": [{"Path": source.dynamodb.table, "scanAll": False}]}


class DatabaseRun(JournalRun):
    def has_work(self, position: str | None) -> bool:
        return True

    def prepare_run(self) -> dict[str, str]:
        reader = self._reader()
        unmoved = self.request.action == "disable" or self.bookmark.position() == START
        complete = "transformation_ctx" not in reader or (unmoved and not self.request.is_range)
        self.store.write(DatabaseReader(reader, complete))
        return super().prepare_run()

    def _reader(self) -> dict[str, Any]:
        """The arguments of Glue's `create_dynamic_frame.from_options`."""
        source, target = self.pipeline.source, self.pipeline.target
        if source.dynamodb:
            table = {"dynamodb.input.tableName": source.dynamodb.table}
            return {"connection_type": "dynamodb", "connection_options": table}
        assert source.jdbc
        assert target
        jdbc = source.jdbc
        options: dict[str, Any] = {
            "useConnectionProperties": "true",
            "connectionName": jdbc.connection,
            "dbtable": jdbc.table,
        }
        if jdbc.bookmark_keys:
            options |= {"jobBookmarkKeys": jdbc.bookmark_keys, "jobBookmarkKeysSortOrder": "asc"}
        reader = {"connection_type": Server.of(self.aws, jdbc).engine, "connection_options": options}
        if target.mode == "snapshot":
            return reader
        # The bookmark is kept under this name, so another table, or other keys, start from the beginning.
        place = sha256(json.dumps([jdbc.connection, jdbc.table, jdbc.bookmark_keys]).encode()).hexdigest()[:16]
        return {**reader, "transformation_ctx": f"jdbc_{place}"}
