"""The `glue-etl` command.

Each command is a module with `configure(parser)` and `run(arguments) -> exit status`. Its docstring is its help. Only
the one asked for is imported, so that `--help` and the offline commands start at once.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from airflow_glue_etl import __version__

COMMANDS = {
    "init": "start a project, or draft a pipeline from a sample file",
    "check": "find every problem in the pipelines, offline",
    "schema": "print the JSON Schema of a pipeline file, for editors",
    "sandbox": "run AWS on this machine",
    "plan": "show what the next run would create, change and load",
    "iam": "print the IAM policies that the pipelines need",
    "doctor": "check that the AWS account is ready for the pipelines",
    "bundle": "make the plugins.zip and requirements.txt for MWAA",
    "status": "show the last runs, bookmarks, pending batches and scores",
    "audit": "account for every file of a pipeline's source",
    "batch": "list a pipeline's batches, or discard a pending one",
    "bookmark": "show, reset or rewind a pipeline's bookmark",
    "report": "write an HTML page of loads and quality",
    "import-hive": "copy a Hive metastore into the Glue Data Catalog",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="glue-etl", description="Build, try and operate S3 → Glue → Redshift pipelines."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter)
        if words[:1] == [name]:
            module = import_module(f"{__name__}.commands.{name.replace('-', '_')}")
            command.description = module.__doc__
            module.configure(command)
    arguments = parser.parse_args(words)
    try:
        status = int(module.run(arguments))
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as after `| head`; Python would complain again as it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        from airflow_glue_etl.cli import advice

        if not isinstance(error, advice.EXPECTED):
            raise
        print(f"error: {advice.explain(error)}", file=sys.stderr)
        return 1
    return status
