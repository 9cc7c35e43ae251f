"""The errors that users see. Each message says what happened, where, and what to do next."""


class GlueEtlError(Exception):
    """A failure that another try may get past."""


class PermanentError(GlueEtlError):
    """A failure that stays until someone changes the data, the configuration or a permission."""


class DataError(PermanentError):
    """A delivered file cannot be loaded as it is."""


# Glue reports a failed script as text alone. The job puts this before a permanent error's message, which tells the
# operator not to spend retries on it.
PERMANENT_MARK = "[not retried] "
