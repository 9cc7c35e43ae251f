"""`glue-etl schema`: what a pipeline's file may hold, for editors and for people."""

import argparse
import json

from airflow_glue_etl.config.reference import json_schema, key_tables


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--markdown", action="store_true", help="print tables of the keys in place of JSON Schema")


def run(arguments: argparse.Namespace) -> int:
    print(key_tables() if arguments.markdown else json.dumps(json_schema(), indent=2))
    return 0
