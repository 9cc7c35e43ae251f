"""Show or move a pipeline's bookmark. A move means what it does in Airflow's trigger form, but starts no run."""

import argparse
from itertools import islice

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.cli import output, project
from airflow_glue_etl.cli.inspection.pipeline_status import describe_run
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.glue.bookmark import START, Bookmark, BookmarkRequest
from airflow_glue_etl.glue.job_definition import find_job
from airflow_glue_etl.glue.runs import runs_of, unfinished_runs
from airflow_glue_etl.pipeline.transform import pipeline_job
from airflow_glue_etl.runtime.errors import PermanentError

_RUNS_SEARCHED = 50


def configure(parser: argparse.ArgumentParser) -> None:
    show, reset, rewind = project.add_actions(
        parser,
        (_show, "show", "show the run at whose end the bookmark stands"),
        (_move, "reset", "make the next run read everything again"),
        (_move, "rewind", "make the next run read again what a run read, and all since"),
    )
    output.add_json(show)
    reset.set_defaults(run=None)
    rewind.add_argument("run", metavar="RUN", help="the first Glue run to read again; `glue-etl status` lists them")
    for mover in reset, rewind:
        output.add_yes(mover)


def run(arguments: argparse.Namespace) -> int:
    pipeline = project.pipeline(arguments, arguments.pipeline)
    arguments.action(arguments, project.clients(arguments, pipeline), pipeline)
    return 0


def _place(position: str) -> str:
    return "the start" if position == START else f"the end of run {position}"


def _show(arguments: argparse.Namespace, aws: Clients, pipeline: Pipeline) -> None:
    job = pipeline.job_name
    bookmark = Bookmark(aws, job)
    position = bookmark.position() if find_job(aws, job) else None
    last = bookmark.run_at(position)
    if arguments.json:
        output.print_json(
            {"pipeline": pipeline.name, "job": job, "bookmark": position, "run": last and describe_run(last)}
        )
    elif position is None:
        print(f"There is no Glue job {job} in {aws.glue.meta.region_name}, so there is no bookmark.")
    else:
        when = f", which started at {output.shown(last['StartedOn'])} UTC" if last else ""
        print(f"The bookmark of {job} is at {_place(position)}{when}.")


def _move(arguments: argparse.Namespace, aws: Clients, pipeline: Pipeline) -> None:
    request, name = BookmarkRequest(arguments.action_name, arguments.run), pipeline.job_name
    job = find_job(aws, name)
    if job is None:
        raise PermanentError(f"There is no Glue job {name} in {aws.glue.meta.region_name}, so there is no bookmark.")
    request.require_support(name, job)
    _require_idle(aws, name, job.get("MaxRetries", 0))
    bookmark = Bookmark(aws, name)
    destination = bookmark.destination(request)
    effect = f"what run {request.run} and all later ones read" if request.run else "everything"
    move = f"from {_place(bookmark.position())} to {_place(destination)}"
    output.confirm(arguments, f"Move the bookmark of {name} {move}, so that the next run reads {effect} again?")
    _require_idle(aws, name, job.get("MaxRetries", 0))
    pipeline_job(aws, pipeline, request).settle()
    bookmark.move_to(destination)
    print(f"The bookmark of {name} is at {_place(destination)}. The next run reads {effect} again.")


def _require_idle(aws: Clients, job: str, max_retries: int) -> None:
    if live := unfinished_runs(islice(runs_of(aws, job), _RUNS_SEARCHED), max_retries):
        raise PermanentError(
            f"Run {live[0]['Id']} of {job} is live, and its commit would undo a move. Wait for its end."
        )
