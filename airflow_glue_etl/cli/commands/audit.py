"""Account for every file of a pipeline's source. This reads the table's ledger, so it wakes the warehouse.

  loaded       its rows are in the table
  quarantined  loaded, but for the rows that were set aside
  superseded   a later snapshot or delivery took its place
  ignored      it is not data: empty, hidden, a marker, or excluded
  discarded    its batch was given up with `glue-etl batch discard`
  removed      a run saw it, but it left the source before it was read
  offered      it was new to a successful run of your own script
  pending      it is in a sealed batch that waits for the merge
  unread       no batch has this version of it yet
  waiting      its folder is not marked complete
  missing      the table has lost it, and its batch is no longer kept

Exit status: 3 if a file is in one of the last four states, or a batch is pending; 1 on an error; otherwise 0.
"""

import argparse
from collections import Counter

from airflow_glue_etl.cli import output, project
from airflow_glue_etl.cli.inspection.file_audit import OUTSTANDING, SET_ASIDE, SETTLED, Audit, audit

_STATES = (*SETTLED, *SET_ASIDE, *OUTSTANDING)
_SHOWN = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pipeline", metavar="PIPELINE")
    parser.add_argument("--all", action="store_true", help=f"list every file, not {_SHOWN} of each state of note")
    parser.add_argument(
        "--state", action="append", choices=_STATES, metavar="STATE", help="list all the files in this state only"
    )
    output.add_json(parser)
    project.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    pipeline = project.pipeline(arguments, arguments.pipeline)
    with output.progress() as progress:
        found = audit(project.clients(arguments, pipeline), pipeline, progress)
    counts = Counter(file.state for file in found.files.values())
    batches = Counter(batch.state for batch in found.batches)
    if arguments.json:
        wanted = arguments.state or _STATES
        files = [{"url": url, **vars(file)} for url, file in found.files.items() if file.state in wanted]
        totals = {"counts": {state: counts[state] for state in _STATES}, "batches": batches}
        remarks = {"problems": found.problems, "notes": found.notes}
        output.print_json({"pipeline": pipeline.name, **totals, **remarks, "files": files})
    else:
        _list_files(found, counts, arguments)
        for noun, plural, tally in ("file", "files", counts), ("batch", "batches", batches):
            parts = ", ".join(f"{tally[state]:,} {state}" for state in _STATES if tally[state])
            print(output.counted(tally.total(), noun, plural) + (parts and f": {parts}"))
        for line in *(f"note: {note}" for note in found.notes), *(f"problem: {text}" for text in found.problems):
            print(line)
    return output.OUTSTANDING if found.outstanding else 0


def _list_files(found: Audit, counts: Counter[str], arguments: argparse.Namespace) -> None:
    whole = arguments.all or arguments.state
    rows = []
    for state in arguments.state or (_STATES if whole else ("ignored", *SET_ASIDE, *OUTSTANDING)):
        files = [(state, url, file.batch, file.detail) for url, file in found.files.items() if file.state == state]
        rows += files if whole else files[:_SHOWN]
        if not whole and counts[state] > _SHOWN:
            rows.append((state, f"and {counts[state] - _SHOWN:,} more; see --state {state}", None, ""))
    if rows:
        output.print_table([("STATE", "FILE", "BATCH", "DETAIL"), *rows])
        print()
