"""Check that the account is ready for the pipelines: credentials, roles, buckets, lifecycle rules and the warehouse.

Nothing is changed, and no crawler or job is run. The warehouse is woken. Grants are those of the credentials in use, so
give a --profile that assumes Airflow's role.

Exit status: 1 if a check failed; otherwise 0.
"""

import argparse
from collections import Counter
from functools import partial

from airflow_glue_etl import __version__
from airflow_glue_etl.cli import output, project
from airflow_glue_etl.cli.doctor.examination import examine


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pipelines", nargs="*", metavar="PIPELINE", help="default: all")
    output.add_json(parser)
    project.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    pipelines = project.pipelines(arguments, arguments.pipelines)
    with output.progress() as progress:
        findings = list(examine(pipelines, partial(project.clients, arguments), progress))
    counts = Counter(finding.status for finding in findings)
    if arguments.json:
        output.print_json({"version": __version__, "checks": [finding.redacted() for finding in findings]})
    else:
        output.print_table((each.status, each.check, f"{each.subject}: {each.found} {each.fix}") for each in findings)
        print("\n" + ", ".join(f"{count} {status}" for status, count in counts.items()))
    return 1 if counts["failed"] else 0
