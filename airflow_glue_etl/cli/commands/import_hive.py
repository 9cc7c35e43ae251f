"""`glue-etl import-hive`: copy a Hive metastore into the Glue Data Catalog."""

import argparse
import sys
from functools import cache

import boto3
from botocore.exceptions import BotoCoreError, ClientError

from airflow_glue_etl.cli.hive.drivers import EXAMPLE, PASSWORD_VARIABLE, open_metastore
from airflow_glue_etl.cli.hive.importer import Importer, summary
from airflow_glue_etl.cli.hive.metastore import Metastore
from airflow_glue_etl.config.problems import suggest
from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "url", help=f"the metastore's database, such as {EXAMPLE}; the password is ${PASSWORD_VARIABLE}"
    )
    parser.add_argument("--dry-run", action="store_true", help="say what would be written, and write nothing")
    parser.add_argument("--database", action="append", default=[], metavar="NAME", help="only this one; repeatable")
    parser.add_argument("--catalog", default="hive", help="the catalog, in Hive 3 or later (default: hive)")
    parser.add_argument(
        "--relocate",
        action="append",
        default=[],
        nargs=2,
        metavar=("OLD", "NEW"),
        help="the files under OLD have been copied to NEW; repeatable",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace entries that this command did not create")
    parser.add_argument("--profile", help="an AWS profile (default: as for the AWS CLI)")
    parser.add_argument("--region", help="the catalog's region (default: as for the AWS CLI)")


def run(arguments: argparse.Namespace) -> int:
    warn_once = cache(lambda message: print(f"warning: {message}", file=sys.stderr))
    with open_metastore(arguments.url) as connection:
        metastore = Metastore(connection, arguments.relocate, warn_once)
        databases = metastore.databases(arguments.catalog)
        names = {database["Name"] for database in databases.values()}
        chosen = {name.lower() for name in arguments.database} or names
        if unknown := min(chosen - names, default=None):
            raise PermanentError(f"The metastore has no database {unknown!r}{suggest(unknown, names) or '.'}")
        if not names:
            raise PermanentError(f"The metastore has no database in its catalog {arguments.catalog}.")
        try:
            glue = boto3.Session(profile_name=arguments.profile, region_name=arguments.region).client("glue")
            importer = Importer(metastore, glue, print, arguments.dry_run, arguments.overwrite)
            for database_id, database in databases.items():
                if database["Name"] in chosen:
                    importer.database(database_id, database)
        except (BotoCoreError, ClientError) as error:
            raise GlueEtlError(f"{error}\nOnce that is put right, the same command goes on from here.") from error
    for kind in "databases", "tables", "partitions":
        print(f"{kind.capitalize()}: {summary(importer.counts[kind])}")
    if arguments.dry_run:
        print("This was a dry run: nothing was written.")
    return int(any(counts["failed"] for counts in importer.counts.values()))
