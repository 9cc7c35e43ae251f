"""What the job would refuse in a filter or a query, found with no data. `glue-etl check` runs this as a program."""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path
from typing import Any

from pyspark.errors import AnalysisException, ParseException
from pyspark.sql import SparkSession

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.spark.frames import ORIGIN
from airflow_glue_etl.runtime.spark.lineage import with_origin

_SETTINGS: dict[str, Any] = {
    "spark.master": "local[1]",
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.sql.ansi.enabled": "false",  # so that text will do for most types
    "spark.sql.runSQLOnFiles": "false",
    "spark.sql.variable.substitute": "false",
}
_UNKNOWN_COLUMN = re.compile(r"\[UNRESOLVED_(?:COLUMN|USING_COLUMN).*?(?:`[^`]+`\.)*(`[^`]+`) cannot be resolved")
_BAD_GROUPING = ("[MISSING_AGGREGATION]", "[MISSING_GROUP_BY]")


def fault(spark: SparkSession, setting: str, text: str) -> str | None:
    """`setting` is `filter` or `sql`."""
    java: Any = spark._jsparkSession
    parser = java.sessionState().sqlParser()
    try:
        if setting == "filter":
            parser.parseExpression(text)
        elif _is_query(parser, text):
            _trace(spark, text)
        else:
            return "must be a query, such as SELECT * FROM source"
    except (AnalysisException, PermanentError) as error:
        return str(error).strip().partition("\n")[0].strip()
    return None


def _is_query(parser: Any, text: str) -> bool:
    """Spark would carry out any other statement at once."""
    plan = parser.parsePlan(text)
    try:
        parser.parseQuery(text)
    except ParseException:
        return False
    return "InsertInto" not in plan.toString()


def _trace(spark: SparkSession, query: str) -> None:
    """The files' columns are not known, so `source` is given each one that the query misses, as text."""
    columns = {name: f"{name} bigint" for name in ORIGIN}
    while True:
        spark.createDataFrame([], ", ".join(columns.values())).createOrReplaceTempView("source")
        try:
            with_origin(spark.sql(query), "the query", source_files=())
        except AnalysisException as error:
            if str(error).startswith(_BAD_GROUPING):
                raise
            if (missed := _UNKNOWN_COLUMN.match(str(error))) and missed[1] not in columns:
                columns[missed[1]] = f"{missed[1]} string"
                continue
        return  # Any other complaint may be for want of the real types, tables or functions.


if __name__ == "__main__":
    session = SparkSession.builder.config(map=_SETTINGS).getOrCreate()
    # Not printed, as the JVM shares this output.
    Path(sys.argv[1]).write_text(json.dumps([fault(session, *each) for each in json.load(sys.stdin)]))
