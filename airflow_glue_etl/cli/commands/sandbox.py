"""`glue-etl sandbox`: AWS on this machine."""

from __future__ import annotations

import argparse
import json
import os
import shlex
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPException
from pathlib import Path
from typing import TYPE_CHECKING, Any

from airflow_glue_etl.cli.output import print_table
from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError
from airflow_glue_etl.sandbox import airflow_home
from airflow_glue_etl.sandbox.environment import UNSET_COMMAND, isolated
from airflow_glue_etl.sandbox.faults import KINDS
from airflow_glue_etl.sandbox.runtime import sandbox_client

if TYPE_CHECKING:
    from airflow_glue_etl.sandbox import Sandbox

_CALLS_KEPT = 10_000


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)

    def add(name: str, action: Any, summary: str) -> argparse.ArgumentParser:
        added = actions.add_parser(name, help=summary, description=summary)
        added.set_defaults(action=action)
        return added

    run_ = add("run", _run, "start a fresh sandbox, run a command in it, and stop")
    serve = add("serve", _serve, "keep a sandbox up, and print the variables that lead to it")
    for starter in (run_, serve):
        starter.add_argument("--dags", type=_folder, metavar="DIR", help="Airflow's DAGs folder (default: ./dags)")
        starter.add_argument(
            "--data", type=_folder, metavar="DIR", help="upload DIR/<bucket>/<key> (default: <dags>/sample_data)"
        )
        starter.add_argument("--bucket", action="append", default=[], metavar="NAME", help="make an empty bucket")
        starter.add_argument("--no-warm-up", action="store_true", help="start Spark only when a job needs it")
    run_.add_argument("command", nargs="+", metavar="-- COMMAND", help="the command and its arguments")
    serve.add_argument("--port", type=int, default=0, help="default: a free one")
    serve.add_argument("--host", default="127.0.0.1", help="whoever can reach this address can run code as you")
    serve.add_argument("--no-airflow", action="store_true", help="prepare no Airflow home")

    sql = add("sql", _sql, "query the running sandbox's warehouse")
    sql.add_argument("statement")
    sql.add_argument("--database", default="dev", help="default: dev")
    sql.add_argument("--json", action="store_true", help="print a list of objects")

    fault = add("fault", _fault, "make calls to the running sandbox go wrong")
    fault.add_argument("kind", choices=[*KINDS, "clear"])
    fault.add_argument("operation", nargs="?", metavar="SERVICE:OPERATION", help="such as glue:StartJobRun or 's3:*'")
    fault.add_argument("--times", type=int, default=1, help="how many requests; 0 for all (default: 1)")
    fault.add_argument("--skip", type=int, default=0, help="let this many pass first")
    fault.add_argument("--match", default="", metavar="TEXT", help="only requests whose URL or body contains this")
    fault.add_argument("--seconds", type=float, default=1, help="the length of a delay (default: 1)")
    fault.add_argument("--code", help="the error code to answer with")


def run(arguments: argparse.Namespace) -> int:
    return int(arguments.action(arguments) or 0)


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text)


@contextmanager
def _started(arguments: argparse.Namespace, **options: Any) -> Iterator[Sandbox]:
    from botocore.exceptions import ClientError, ParamValidationError

    try:
        from airflow_glue_etl.sandbox import Sandbox
    except ModuleNotFoundError as error:
        raise PermanentError(f"{error}. Install airflow-glue-etl with its [sandbox] extra.") from None
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    arguments.dags = arguments.dags or Path("dags")
    data = arguments.data or arguments.dags / "sample_data"
    with Sandbox(call_limit=_CALLS_KEPT, **options) as sandbox:
        if not arguments.no_warm_up:
            with suppress(PermanentError):  # Only a Spark job needs Java, and it will say so.
                sandbox.scripts.warm_up()
        try:
            for name in arguments.bucket:
                sandbox.client("s3").create_bucket(Bucket=name)
            if data.is_dir():
                sandbox.upload(data)
        except (ClientError, ParamValidationError) as error:
            raise PermanentError(f"Cannot make a bucket named by --bucket or by a folder in {data}: {error}") from None
        yield sandbox


def _run(arguments: argparse.Namespace) -> int:
    with _started(arguments) as sandbox:
        from airflow_glue_etl.sandbox.reaper import watched

        programs = airflow_home.programs_folder(arguments.command[0])
        environment = isolated(os.environ, sandbox.environment())
        environment |= airflow_home.prepare(sandbox.directory / "airflow", arguments.dags, programs, environment)
        try:
            with watched(arguments.command, environment) as process:
                if os.isatty(0):  # The command hears Ctrl-C too. A shell, for one, carries on.
                    signal.signal(signal.SIGINT, lambda *_: None)
                status = process.wait()
        except (FileNotFoundError, PermissionError) as error:
            print(f"error: cannot run {arguments.command[0]}: {error.strerror}", file=sys.stderr)
            return 127
    return status if status >= 0 else 128 - status


def _serve(arguments: argparse.Namespace) -> None:
    with _started(arguments, host=arguments.host, port=arguments.port) as sandbox:
        variables = isolated({}, sandbox.environment())
        if not arguments.no_airflow:
            programs, environment = Path(sys.executable).parent, isolated(os.environ, sandbox.environment())
            variables |= airflow_home.prepare(sandbox.directory / "airflow", arguments.dags, programs, environment)
        exports = [f"export {name}={shlex.quote(value)}" for name, value in variables.items()]
        print(UNSET_COMMAND, *exports, sep="\n", flush=True)
        print(f"The sandbox is up at {sandbox.endpoint}. Paste those lines into a shell.", file=sys.stderr)
        threading.Event().wait()


def _sql(arguments: argparse.Namespace) -> None:
    names, rows = _call("Query", sql=arguments.statement, database=arguments.database)
    if arguments.json:
        print(json.dumps([dict(zip(names, row, strict=True)) for row in rows], ensure_ascii=False))
    elif names:
        print_table([names, *(["NULL" if cell is None else str(cell) for cell in row] for row in rows)])


def _fault(arguments: argparse.Namespace) -> None:
    if arguments.kind == "clear":
        _call("ClearFaults")
        return
    service, _, operation = (arguments.operation or "").partition(":")
    if not operation:
        raise PermanentError("Name the operation as SERVICE:OPERATION, such as glue:StartJobRun.")
    options = {name: getattr(arguments, name) for name in ("kind", "skip", "match", "seconds", "code")}
    _call("AddFault", service=service, operation=operation, times=arguments.times or None, **options)


def _call(operation_name: str, /, **request: Any) -> Any:
    advice = "Run this inside `glue-etl sandbox run`, or set the variables that `glue-etl sandbox serve` prints."
    if not os.environ.get("AWS_ENDPOINT_URL", "").startswith("http://"):
        raise PermanentError(f"AWS_ENDPOINT_URL does not name a sandbox. {advice}")
    try:
        sandbox_client.call("Ping")  # So that nothing of the request is sent to some other server.
    except (OSError, HTTPException, ValueError, KeyError, sandbox_client.SandboxError):
        raise PermanentError(f"No sandbox answers at {os.environ['AWS_ENDPOINT_URL']}. {advice}") from None
    try:
        return sandbox_client.call(operation_name, **request)
    except sandbox_client.SandboxError as error:
        raise GlueEtlError(str(error)) from None
