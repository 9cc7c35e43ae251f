"""The errors that users see. Each message says what happened, where, and what to do next."""

import textwrap
import traceback
from collections.abc import Iterator
from contextlib import contextmanager


class GlueEtlError(Exception):
    """A failure that another try may get past."""


class PermanentError(GlueEtlError):
    """A failure that stays until someone changes the data, the configuration or a permission."""


class DataError(PermanentError):
    """A delivered file cannot be loaded as it is."""


# Glue reports a failed script as text alone. The job puts this before a permanent error's message, which tells the
# operator not to spend retries on it.
PERMANENT_MARK = "[not retried] "
_MESSAGE_LENGTH = 900


@contextmanager
def reported() -> Iterator[None]:
    """Glue keeps one short line of a failure. Put what matters in that line, and the rest in the log."""
    try:
        yield
    except PermanentError as error:
        print("".join(traceback.format_exception(error)) if error.__cause__ else error, flush=True)
        first_line = str(error).partition("\n")[0]
        raise PermanentError(PERMANENT_MARK + textwrap.shorten(first_line, _MESSAGE_LENGTH)) from None
