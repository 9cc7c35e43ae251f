"""List a pipeline's batches, or give up a pending one. Both read the table's ledger, so they wake the warehouse."""

import argparse

from airflow_glue_etl.cli import output, project
from airflow_glue_etl.cli.inspection.batches import Batch, SealedBatches, read_batches
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.pipeline.targets import target_of
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.retention import discard


def configure(parser: argparse.ArgumentParser) -> None:
    listing, discarding = project.add_actions(
        parser,
        (_list, "list", "show the newest batches, and all that are pending"),
        (_discard, "discard", "give up a pending batch, on the record, so that later ones can load"),
    )
    listing.add_argument("--last", type=output.positive, default=20, metavar="N", help="default: 20")
    output.add_json(listing)
    discarding.add_argument("id", metavar="ID", help="the batch's id, or that of the Glue run which sealed it")
    discarding.add_argument("--reason", required=True, help="why; `audit` shows it beside your identity")
    output.add_yes(discarding)


def run(arguments: argparse.Namespace) -> int:
    arguments.action(arguments, project.pipeline(arguments, arguments.pipeline))
    return 0


def _read(arguments: argparse.Namespace, pipeline: Pipeline) -> SealedBatches:
    with output.progress() as progress:
        return read_batches(project.clients(arguments, pipeline), pipeline, progress)


def _list(arguments: argparse.Namespace, pipeline: Pipeline) -> None:
    sealed = _read(arguments, pipeline)
    older, newest = sealed.batches[: -arguments.last], sealed.batches[-arguments.last :]
    rows = [batch.summary() for batch in (*(batch for batch in older if batch.state == "pending"), *newest)]
    if arguments.json:
        output.print_json({"batches": rows, "total": len(sealed.batches), "problems": sealed.problems})
        return
    if rows:
        output.print_table([[name.upper() for name in rows[0]], *([*row.values()] for row in rows)])
    print(f"{len(rows):,} of {output.counted(len(sealed.batches), 'batch', 'batches')}")
    for problem in sealed.problems:
        print(f"problem: {problem}")


def _discard(arguments: argparse.Namespace, pipeline: Pipeline) -> None:
    if not arguments.reason.strip():
        raise PermanentError("Give a --reason, so that whoever misses these rows can learn why.")
    target_of(pipeline).check_discard()
    manifest = _pending(arguments, pipeline, arguments.id).manifest
    size = f"{output.counted(manifest.rows, 'row')} from {output.counted(len(manifest.sources), 'file')}"
    output.confirm(arguments, f"Batch {manifest.id} of {pipeline.name} has {size}. Give it up?")
    if not arguments.yes:  # a load may have taken it while the question stood
        _pending(arguments, pipeline, manifest.id)
    aws = project.clients(arguments, pipeline)
    who = aws.client("sts").get_caller_identity()["Arn"]
    discard(Store(aws.s3, pipeline.root), manifest.id, arguments.reason, who)
    print(
        f"Discarded batch {manifest.id}: {size}. To read its files again: "
        f"glue-etl bookmark rewind {pipeline.name} {manifest.run_id}"
    )


def _pending(arguments: argparse.Namespace, pipeline: Pipeline, wanted: str) -> Batch:
    """A run's id stands for the first of its batches that is pending."""
    batches = _read(arguments, pipeline).batches
    named = [batch for batch in batches if wanted in (batch.manifest.id, batch.manifest.run_id)]
    if not named:
        raise PermanentError(f"{pipeline.name} has no batch {wanted}. See `glue-etl batch list {pipeline.name}`.")
    if pending := [batch for batch in named if batch.state == "pending"]:
        return pending[0]
    raise PermanentError(f"Batch {named[0].manifest.id} is {named[0].state}. Only a pending one can be discarded.")
