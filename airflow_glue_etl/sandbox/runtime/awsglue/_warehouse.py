"""Runs a script's SQL on the sandbox's Redshift, through the Data API, so that Redshift's rules hold."""

import re
import time
from typing import Any

import boto3

from ._support import Unsupported, is_true

Options = dict[str, Any]

LOGIN_OPTIONS = ("url", "user", "password", "connectionName", "useConnectionProperties", "database")


class RedshiftError(Exception):
    pass


class Warehouse:
    """The database that Glue's connection options name. The URL's host is never contacted."""

    def __init__(self, options: Options) -> None:
        if "connectionName" in options and is_true(options.get("useConnectionProperties")):
            url = connection_url(options["connectionName"])
        elif options.keys() >= {"url", "user", "password"}:
            url = options["url"]
        else:
            raise ValueError("Redshift needs connectionName with useConnectionProperties, or url, user and password")
        found = re.match(r"jdbc:redshift://[^/]+/([^?;]+)", url)
        if not found:
            raise Unsupported("a Redshift URL of another form than jdbc:redshift://host:port/database")
        self._target = {"WorkgroupName": "glue", "Database": options.get("database") or found[1]}
        self._client: Any = boto3.client("redshift-data")

    def run(self, statements: list[str]) -> None:
        """Run the statements as one transaction."""
        self._wait(self._client.batch_execute_statement(Sqls=statements, **self._target)["Id"])

    def query(self, sql: str) -> tuple[list[Options], list[list[Any]]]:
        """The result's column descriptions, and its rows."""
        statement = self._client.execute_statement(Sql=sql, **self._target)["Id"]
        self._wait(statement)
        pages = list(self._client.get_paginator("get_statement_result").paginate(Id=statement))
        records = (record for page in pages for record in page["Records"])
        rows = [[None if "isNull" in cell else next(iter(cell.values())) for cell in record] for record in records]
        return pages[0]["ColumnMetadata"], rows

    def _wait(self, statement: str) -> None:
        while (state := self._client.describe_statement(Id=statement))["Status"] != "FINISHED":
            if state["Status"] in ("FAILED", "ABORTED"):
                raise RedshiftError(state.get("Error", "The statement was cancelled"))
            time.sleep(0.02)


def connection_url(name: str) -> str:
    glue: Any = boto3.client("glue")
    return str(glue.get_connection(Name=name)["Connection"]["ConnectionProperties"].get("JDBC_CONNECTION_URL", ""))
