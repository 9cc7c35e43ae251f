"""`glue-etl report`: one HTML page of every pipeline's loads and quality."""

import argparse
import sys
from datetime import UTC, datetime
from pathlib import Path

from botocore.exceptions import ClientError

from airflow_glue_etl.cli import project
from airflow_glue_etl.cli.advice import explain
from airflow_glue_etl.cli.report.page import render
from airflow_glue_etl.cli.report.recent import History, read_history
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.pipeline.targets import target_of
from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError
from airflow_glue_etl.runtime.store.folder import Store


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", metavar="DIR", help="the same as --dags")
    parser.add_argument(
        "-o", "--output", type=Path, default="report.html", metavar="FILE", help="the page (default: report.html)"
    )
    parser.add_argument(
        "--last", type=int, default=100, metavar="N", help="the loads and validations to show of each (default: 100)"
    )
    project.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.last < 1:
        raise PermanentError("--last must be 1 or more.")
    arguments.dags = arguments.folder or arguments.dags
    histories = [_history(arguments, pipeline) for pipeline in project.pipelines(arguments)]
    try:
        arguments.output.write_text(render(histories, datetime.now(UTC)), encoding="utf-8", errors="replace")
    except OSError as error:
        raise PermanentError(f"Cannot write {arguments.output}: {error.strerror}. Name another file with -o.") from None
    print(f"Wrote {arguments.output}")
    unread = [history for history in histories if history.error]
    for history in unread:
        print(f"error: {history.pipeline}: {history.error}", file=sys.stderr)
    return 1 if unread else 0


def _history(arguments: argparse.Namespace, pipeline: Pipeline) -> History:
    store = Store(project.clients(arguments, pipeline).s3, pipeline.root)
    try:
        return read_history(pipeline.name, store, target_of(pipeline).receipt(store), arguments.last)
    except (ClientError, GlueEtlError) as error:
        return History(pipeline.name, error=f"Cannot read {pipeline.root}: {explain(error)}")
