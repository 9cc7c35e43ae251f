"""What the commands that work on a project share: their options, the pipelines, and clients for AWS."""

import argparse
import os
from collections.abc import Callable
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.config import ConfigError, Pipeline, Project, load_pipeline, load_project
from airflow_glue_etl.runtime.errors import PermanentError

_CONNECTIONS = 100  # `status` reads ten pipelines at once, and the store ten objects of each


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("project and account")
    group.add_argument("--dags", metavar="DIR", help="the folder of pipelines (default: dags/ if it exists, else this)")
    group.add_argument(
        "--profile", help="an AWS profile (default: as for the AWS CLI; Airflow's connection is not read)"
    )
    group.add_argument("--region", help="the region of pipelines with no aws.region (default: as for the AWS CLI)")
    group.add_argument(
        "--var",
        action="append",
        default=[],
        type=_variable,
        metavar="NAME=VALUE",
        help="an Airflow Variable that a pipeline uses (default: the environment's AIRFLOW_VAR_NAME)",
    )


def add_actions(
    parser: argparse.ArgumentParser, *actions: tuple[Callable[..., None], str, str]
) -> list[argparse.ArgumentParser]:
    """A parser for each (function, name, summary). Each takes one pipeline."""
    choice = parser.add_subparsers(metavar="ACTION", dest="action_name", required=True)
    parsers = [choice.add_parser(name, help=summary, description=summary) for _, name, summary in actions]
    for added, (function, _, _) in zip(parsers, actions, strict=True):
        added.set_defaults(action=function)
        added.add_argument("pipeline", metavar="PIPELINE")
        add_arguments(added)
    return parsers


def _variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, value


def folder(given: str | None) -> str:
    return given or ("dags" if os.path.isdir("dags") else ".")


def read_project(given: str | None) -> Project:
    project = load_project(folder(given))
    if not project.pipelines and not project.broken:
        raise PermanentError(f"{project.folder} holds no pipeline: no YAML file there has a `source` or a `target`.")
    return project


def pipeline(arguments: argparse.Namespace, name: str) -> Pipeline:
    """One pipeline, with its Airflow Variables filled in."""
    return _resolved(arguments, load_pipeline(folder(arguments.dags), name))


def pipelines(arguments: argparse.Namespace, names: list[str] | None = None) -> list[Pipeline]:
    """Those named, or else all. A faulty one is an error, so that an answer about all never leaves one out."""
    if names:
        return [pipeline(arguments, name) for name in dict.fromkeys(names)]
    project = read_project(arguments.dags)
    if project.broken:
        raise ConfigError(problem for problems in project.broken.values() for problem in problems)
    return [_resolved(arguments, found) for _, found in sorted(project.pipelines.items())]


def _resolved(arguments: argparse.Namespace, found: Pipeline) -> Pipeline:
    given = dict(arguments.var)

    def lookup(name: str) -> str:
        value = given.get(name, os.environ.get(f"AIRFLOW_VAR_{name.upper()}"))
        if value is None:
            raise PermanentError(f"{found.name} uses the Airflow Variable {name}. Give it with --var {name}=VALUE.")
        return str(value)

    return found.resolve(lookup)


def clients(arguments: argparse.Namespace, of: Pipeline) -> Clients:
    """Pipelines of one region share a session, so that a role is assumed, or an MFA code asked for, once."""
    made: dict[str | None, Clients] = vars(arguments).setdefault("clients", {})
    region = of.aws.region or arguments.region
    if region not in made:
        made[region] = _connect(arguments.profile, region)
    return made[region]


def _connect(profile: str | None, region: str | None) -> Clients:
    import boto3
    from botocore.config import Config

    session: Any = boto3.Session(profile_name=profile, region_name=region)

    def make(service: str, resend: bool) -> Any:
        retries: Any = {"mode": "standard", "total_max_attempts": 3 if resend else 1}
        config = Config(retries=retries, connect_timeout=10, max_pool_connections=_CONNECTIONS)
        return session.client(service, config=config)

    return Clients(make)
