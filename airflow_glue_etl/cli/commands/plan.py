"""Show what the next run would create or change in AWS, the files that are new, and the SQL. Nothing is changed.

This reads the table's columns and ledger, so it wakes the warehouse.

Exit status: 1 if something was found that would fail the run; otherwise 0.
"""

import argparse

from airflow_glue_etl.cli import output, project
from airflow_glue_etl.cli.inspection.planner import Planner
from airflow_glue_etl.pipeline.run_plan import RunPlan

_FILES_SHOWN = 5


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pipelines", nargs="*", metavar="PIPELINE", help="default: all")
    parser.add_argument("--no-sql", action="store_true", help="do not print the SQL")
    output.add_json(parser)
    project.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    plans = []
    for pipeline in project.pipelines(arguments, arguments.pipelines):
        with output.progress() as progress:
            plans.append(Planner(project.clients(arguments, pipeline), pipeline, progress).run())
        if not arguments.json:
            _print(plans[-1], not arguments.no_sql)
    if arguments.json:
        output.print_json({"pipelines": plans})
    return 1 if any(plan.problems for plan in plans) else 0


def _print(plan: RunPlan, with_sql: bool) -> None:
    print(plan.pipeline)
    output.print_table([(each.action, each.kind, each.name, ", ".join(each.fields)) for each in plan.changes], "  ")
    work = [
        output.counted(len(plan.new_files), "new file"),
        output.counted(len(plan.pending), "pending batch", "pending batches"),
    ]
    if not plan.problems:
        print(f"  {', '.join(work)}. The job would {'run' if plan.starts_job else 'not run'}.")
    for url in plan.new_files[:_FILES_SHOWN]:
        print(f"    {output.shown(url)}")
    if len(plan.new_files) > _FILES_SHOWN:
        print(f"    and {len(plan.new_files) - _FILES_SHOWN:,} more")
    output.print_table(
        [*(("note:", note) for note in plan.notes), *(("problem:", text) for text in plan.problems)], "  "
    )
    if with_sql and plan.sql:
        print(f"\n-- For {output.shown(plan.sql_basis)}.", *(f"{statement};" for statement in plan.sql), sep="\n")
    print()
