"""Show each pipeline's last runs, bookmark, pending batches, rows and score. The warehouse is left asleep.

Loads are as their receipts in S3 tell them; `glue-etl audit` asks the table's ledger.

Exit status: 1 if a pipeline could not be read; 3 if a batch is pending or a last run failed; otherwise 0.
"""

import argparse
import sys

from airflow_glue_etl.cli import advice, output, project
from airflow_glue_etl.cli.inspection.pipeline_status import Status, status
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.runtime.s3 import in_parallel


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pipelines", nargs="*", metavar="PIPELINE", help="default: all")
    parser.add_argument("--runs", type=output.positive, default=5, metavar="N", help="the runs to show (default: 5)")
    output.add_json(parser)
    project.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    pipelines = project.pipelines(arguments, arguments.pipelines)
    clients = {pipeline.name: project.clients(arguments, pipeline) for pipeline in pipelines}
    failures: dict[str, str] = {}

    def look(pipeline: Pipeline) -> Status | None:
        progress(f"Reading {pipeline.name}")
        try:
            return status(clients[pipeline.name], pipeline, arguments.runs)
        except advice.EXPECTED as error:
            failures[pipeline.name] = advice.explain(error)
            return None

    with output.progress() as progress:
        found = [*filter(None, in_parallel(look, pipelines))]
    if arguments.json:
        output.print_json({"pipelines": found, "errors": failures})
    else:
        for each in found:
            _print(each)
    for name, message in sorted(failures.items()):
        print(f"error: {name}: {message}", file=sys.stderr)
    return 1 if failures else output.OUTSTANDING if any(each.outstanding for each in found) else 0


def _print(found: Status) -> None:
    counts = [f"{count:,} {name.removeprefix('rows_')}" for name, count in (found.last_load or {}).items() if count]
    pending = output.counted(len(found.pending), "batch", "batches")
    facts = [
        ("job", found.job if found.bookmark else f"{found.job} (does not exist yet)"),
        ("bookmark", found.bookmark),
        ("pending", f"{pending}, from {found.pending[0]}" if found.pending else "none"),
        ("last load", found.last_load and (", ".join(counts) or "no rows")),
        ("quality", found.quality and f"{found.quality['headline']}: {found.quality['status'].replace('_', ' ')}"),
        ("notice", found.notice),
        ("error", found.runs and found.runs[0]["error"]),
    ]
    print(found.pipeline)
    output.print_table([fact for fact in facts if fact[1]], "  ")
    if found.runs:
        names = ("started", "state", "bookmark", "execution_seconds", "rows", "id")
        header = ("STARTED (UTC)", "STATE", "BOOKMARK", "SECONDS", "ROWS", "RUN")
        print()
        output.print_table([header, *([run_[name] for name in names] for run_ in found.runs)], "  ")
    print()
