"""`glue-etl check`: every problem in every file, with no call to AWS or Airflow."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from airflow_glue_etl.cli import output
from airflow_glue_etl.cli.inspection.queries import query_problems
from airflow_glue_etl.cli.project import read_project
from airflow_glue_etl.config import Project
from airflow_glue_etl.config.problems import Problem, suggest
from airflow_glue_etl.config.script import script_problems


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", metavar="DIR", help="the folder of pipelines (default: dags/ if it exists, else this one)"
    )
    output.add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    project = read_project(arguments.folder)
    errors, warnings = _problems(project)
    names = sorted(project.pipelines | project.broken)
    skipped = list(map(_shortened, project.skipped))
    if arguments.json:
        found = {"errors": list(map(vars, errors)), "warnings": list(map(vars, warnings))}
        print(json.dumps({"pipelines": names, **found, "skipped": skipped}, default=str, indent=2))
    else:
        lines = [*map(str, errors), *(f"warning: {warning}" for warning in warnings)]
        lines += [f"skipped: {file} is not a pipeline" for file in skipped]
        problems = output.counted(len(errors), "problem") if errors else "no problems"
        print(*lines, f"{output.counted(len(names), 'pipeline')}, {problems}", sep="\n")
    return 1 if errors else 0


def _problems(project: Project) -> tuple[list[Problem], list[Problem]]:
    errors = [problem for problems in project.broken.values() for problem in problems]
    faults, warnings = query_problems(project)
    errors += faults
    for name, pipeline in project.pipelines.items():
        job = pipeline.job
        if job.script and (script := pipeline.folder / job.script).is_file() and script.suffix == ".py":
            faults, doubts = script_problems(script, bookmarked=job.type == "spark" and not pipeline.source.dynamodb)
            errors += faults
            warnings += doubts
        for section, options in ("job", job.options), ("crawler", pipeline.crawler.options):
            for key, message in _option_faults(f"Create{section.title()}", options):
                errors.append(project.raw_pipelines[name].problem((section, "options", key), message))
    return _tidy(errors), _tidy(warnings)


def _option_faults(operation: str, options: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Raw options, held against botocore's description of Glue."""
    for key, value in options.items():
        from botocore.validate import ParamValidator

        fields = _request_fields(operation)
        if key not in fields:
            yield key, f"is not a field of {operation}{suggest(key, fields)}"
        elif (report := ParamValidator().validate(value, fields[key])).has_errors():
            yield key, " ".join(report.generate_report().split())


@cache
def _request_fields(operation: str) -> Any:
    from botocore.session import Session

    return getattr(Session().get_service_model("glue").operation_model(operation).input_shape, "members", {})


def _tidy(problems: list[Problem]) -> list[Problem]:
    """A fault in a shared file is told once."""
    return sorted({replace(problem, file=_shortened(problem.file)) for problem in problems})


def _shortened(file: Path) -> Path:
    return file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
