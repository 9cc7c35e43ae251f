"""How the commands speak: results on stdout; progress, questions and errors on stderr."""

import argparse
import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from airflow_glue_etl.runtime.errors import PermanentError

OUTSTANDING = 3
"""The exit status when the command worked, and found rows that are not in the table yet. 1 is an error, 2 misuse."""

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_QUIET_SECONDS = 2


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_yes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask first")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def print_json(document: Any) -> None:
    def plain(value: Any) -> Any:
        return value.astimezone(UTC).isoformat() if isinstance(value, datetime) else vars(value)

    print(json.dumps(document, indent=2, default=plain))


def shown(value: Any) -> str:
    """On one line. A key in S3 may hold anything, a terminal's escape codes included."""
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%d %H:%M:%S}"
    if isinstance(value, int):
        return f"{value:,}"
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], "" if value is None else str(value))


def print_table(rows: Iterable[Sequence[Any]], indent: str = "") -> None:
    lines = [[*map(shown, row)] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print((indent + "  ".join(map(str.ljust, line, widths))).rstrip())


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """On a terminal, one line that is rewritten. In a log, a line every few seconds, so none for quick work."""
    terminal, last = sys.stderr.isatty(), time.monotonic()

    def tell(message: str) -> None:
        nonlocal last
        if terminal:
            print(f"\r\x1b[K{shown(message)[:78]}", end="", file=sys.stderr, flush=True)
        elif time.monotonic() - last > _QUIET_SECONDS:
            print(shown(message), file=sys.stderr)
            last = time.monotonic()

    try:
        yield tell
    finally:
        if terminal:
            tell("")


def confirm(arguments: argparse.Namespace, question: str) -> None:
    if arguments.yes:
        return
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise PermanentError("Nothing was changed. To go ahead, answer y or give --yes.")
