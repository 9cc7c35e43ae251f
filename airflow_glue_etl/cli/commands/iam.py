"""Print the IAM policies for the pipelines, as a JSON object by role or as a template. No call is made to AWS.

  airflow  the role that tasks run as: on MWAA, the environment's execution role
  glue     aws.role, which the crawler and the job run as
  copy     redshift.copy_role, or the warehouse's default role

The policies also hold for further pipelines with the same folders and features. Name pipelines to allow those alone.
Which role takes which policy, and what could not be told from the pipelines, goes to stderr.
"""

import argparse
import json
import re
import sys
from pathlib import Path

import boto3

from airflow_glue_etl.cli import output, project
from airflow_glue_etl.cli.iam.policy import ArnScope
from airflow_glue_etl.cli.iam.roles import RolePolicies
from airflow_glue_etl.cli.iam.template import cloudformation
from airflow_glue_etl.config import Pipeline

_KMS = "If a bucket is encrypted with a KMS key of yours, allow each role kms:Decrypt and kms:GenerateDataKey on it."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pipelines", nargs="*", metavar="PIPELINE", help="default: all, and those to come")
    parser.add_argument("--format", choices=("json", "cloudformation"), default="json", help="default: json")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write DIR/<policy>.json, or DIR/template.json")
    parser.add_argument("--account", type=_account, metavar="ID", help="default: the one in the ARN of aws.role")
    project.add_arguments(parser)


def _account(text: str) -> str:
    if not re.fullmatch(r"[0-9]{12}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not an account's twelve digits")
    return text


def run(arguments: argparse.Namespace) -> int:
    needs = RolePolicies(project.pipelines(arguments, arguments.pipelines), exact=bool(arguments.pipelines))
    session = boto3.Session(profile_name=arguments.profile, region_name=arguments.region)
    for pipeline in needs.pipelines:
        place = _place(pipeline, arguments.account, session)
        needs.add(pipeline, place)
        needs.notes += [
            f"The {name} is not known, so any is allowed. Give --{name}."
            for name in ("account", "region")
            if getattr(place, name) == "*"
        ]
    attachments, as_template = list(needs.attachments()), arguments.format == "cloudformation"
    documents = {"template": cloudformation(attachments)} if as_template else {a.name: a.document for a in attachments}
    for name, role, _ in () if as_template else attachments:
        print(f"Attach {arguments.out / f'{name}.json' if arguments.out else name} to {role}.", file=sys.stderr)
    if arguments.out:
        arguments.out.mkdir(parents=True, exist_ok=True)
        for name, document in documents.items():
            (arguments.out / f"{name}.json").write_text(json.dumps(document, indent=2) + "\n")
    else:
        output.print_json(documents["template"] if as_template else documents)
    print(*(f"note: {note}" for note in dict.fromkeys([*needs.notes, _KMS])), sep="\n", file=sys.stderr)
    return 0


def _place(pipeline: Pipeline, account: str | None, session: boto3.Session) -> ArnScope:
    region = pipeline.aws.region or session.region_name
    if (role := pipeline.aws.role or "").startswith("arn:"):
        _, partition, _, _, own_account, *_ = role.split(":")
        return ArnScope(account or own_account, region or "*", partition)
    return ArnScope(account or "*", region or "*", session.get_partition_for_region(region) if region else "aws")
