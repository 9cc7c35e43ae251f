"""Turn a load's failed statement into what went wrong with the data, and which batch is to blame."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from botocore.exceptions import ClientError

from airflow_glue_etl.redshift.sql.target import RefusedBatch, TargetTable, TypeMismatch, UnclearRewrite
from airflow_glue_etl.redshift.sql.text import failed_check
from airflow_glue_etl.redshift.turn import start_again
from airflow_glue_etl.redshift.warehouse import StatementFailed, Warehouse
from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError
from airflow_glue_etl.runtime.store.records import Manifest
from airflow_glue_etl.runtime.store.selection import ACCEPT_ADVICE
from airflow_glue_etl.runtime.store.table_rules import ACCEPT, RESET, rewrite_message, shrink_message

_NULL_ADVICE = ". If it may be empty, drop the table or make it again without NOT NULL there."


def was_overtaken(failed: StatementFailed) -> bool:
    return failed.is_conflict or violated(failed)[0] in ("ledger", "stored")


def violated(failed: StatementFailed) -> tuple[str, int | None]:
    """A check can also fail as any statement can, for want of a permission or a connection."""
    return failed_check(failed.sql) if "by zero" in failed.reason.lower() or failed.is_bad_value else ("", None)


def explain(
    failed: StatementFailed,
    warehouse: Warehouse,
    target: TargetTable,
    pending: Sequence[Manifest],
    suspect: int | None,
    example: Callable[[int], str | None],
) -> GlueEtlError:
    """`suspect` is to blame for bad data that Redshift does not place. `example` finds a batch's bad value."""
    table = target.table
    match violated(failed):
        case "copied", _:
            return PermanentError(f"COPY gave {table} other rows than were sealed. A batch's file was changed in S3.")
        case "doubled", _:
            return PermanentError(
                f"{table} already holds more than one row for some values of ({', '.join(target.key)}). "
                "Remove the duplicates, or correct the key."
            )
        case "tied", _ if suspect:
            return RefusedBatch(
                suspect,
                f"The script wrote different rows for one key of {table}, and nothing says which is the newest. "
                "Set target.version to a column that does. Or have the script keep one row for each key, or name each "
                f"row's file in job.source_file_column; then give up this batch, and run with {RESET}.",
            )
        case "shrink", int(batch):
            return RefusedBatch(batch, shrink_message(str(table), "snapshot"))
        case "older", int(batch):
            problem = f"By its {target.version}, the newest snapshot is older than the table {table}."
            return RefusedBatch(batch, f"{problem} {ACCEPT_ADVICE}")
        case "unreadable", int(batch):
            problem = f"The newest snapshot would delete rows of {table} that may be among its rows in quarantine."
            return RefusedBatch(batch, f"{problem} {ACCEPT_ADVICE}")
        case "remade", int(batch):
            return RefusedBatch(batch, shrink_message(str(table), "upsert"))
        case "leftovers", _:
            return PermanentError(
                f"{table} has rows that no file makes again, and they are not one for each ({', '.join(target.key)}). "
                "Remove the duplicates and the rows with no key, or drop the table, and run again."
            )
        case "rewritten", _:
            files = [file for batch in pending for file in batch.sources]
            urls = sorted({file.url for file in files if file.first} or {file.url for file in files})
            named = " or ".join(urls[:3]) + " or another file" * (len(urls) > 3)
            rewriting = [batch.number for batch in pending if any(file.first for file in batch.sources)]
            message = f"{rewrite_message(named, target.mode)} If it was a mistake, remove the file."
            return UnclearRewrite((rewriting or [pending[0].number])[-1], message)
        case "contested", _:
            return PermanentError(
                f"Another pipeline has loaded later files into {table}, and nothing says whether they or these have "
                f"the newer rows. Set target.version in both, and run each with {RESET}. "
                f"Or run with {ACCEPT} to let these win."
            )
        case "uncovered", _:
            return PermanentError(
                f"A deletion with no {target.version}, or a row with the same one as the table's, comes before files "
                f"that another pipeline has loaded into {table}, and these may have set its key since. Run with "
                f"{ACCEPT}, and then run the other pipelines with {RESET}."
            )
        case "taken", _:
            return PermanentError(
                f"This correction takes keys away from {table} that an earlier day may have had. To get its rows "
                f"back, {start_again(target)}. Or run with {ACCEPT} to delete these keys."
            )
        case "there", int(batch):
            return RefusedBatch(
                batch,
                f"{table} already has most of the rows of a file, from another tool or under another name, so "
                "appending would double them. Delete those rows from the table, or remove the files that it has; "
                f"or run with {ACCEPT} if these are new rows.",
            )
        case "padded", _ if suspect:
            return RefusedBatch(
                suspect,
                f"Some values of ({', '.join(target.key)}) for {table} differ only in trailing spaces, so Redshift "
                "takes them for one key. Remove the spaces, in the file or the table; or run with "
                f"{ACCEPT} if they are one key.",
            )
        case "cast", int(batch):
            problem = f"A value does not fit {table} unchanged: {example(batch) or failed.reason}."
            return TypeMismatch(batch, f"{problem} Fix the file, or change the column's type.")
        case "keyless", _ if suspect:
            return RefusedBatch(suspect, f"A row for {table} has a NULL key.")
    detail = _NULL_ADVICE if "NULL value" in failed.reason else _copy_errors(failed, warehouse)
    error = failed.for_user(table, detail)
    return RefusedBatch(suspect, str(error)) if suspect and failed.is_bad_value else error


def explain_widening(failed: StatementFailed, statement: str) -> PermanentError:
    return PermanentError(
        f"A longer value needs `{statement}`, which Redshift refused: {failed.reason.strip()}. It cannot widen a "
        "column that has a default or a key, or that a view uses unless the view is WITH NO SCHEMA BINDING. "
        "Widen the column yourself; the batch stays pending."
    )


def _copy_errors(failed: StatementFailed, warehouse: Warehouse) -> str:
    """From SYS_LOAD_ERROR_DETAIL, since STL_LOAD_ERRORS does not cover Serverless."""
    if not failed.sql.startswith("COPY") or failed.query_id <= 0:
        return ""
    query = (
        "SELECT TRIM(file_name), line_number, TRIM(column_name), TRIM(error_message) FROM sys_load_error_detail "
        f"WHERE query_id = {failed.query_id} ORDER BY line_number LIMIT 3"
    )
    with suppress(StatementFailed, ClientError):
        return "".join(" In {}, line {}, column {}: {}.".format(*row) for row in warehouse.run([query])[0])
    return ""
