"""Which errors to wait out, which to hand to Airflow's retries, and which to give up on at once."""

import logging
import random

from botocore.exceptions import ClientError, ConnectionError, HTTPClientError, ParamValidationError

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.s3 import error_code

log = logging.getLogger(__name__)

_BUSY = {
    "ActiveSessionsExceededException",
    "ActiveStatementsExceededException",
    "ConcurrentModificationException",
    "OperationTimeoutException",
    "RequestLimitExceeded",
    "SlowDown",
    "Throttling",
    "ThrottlingException",
    "TooManyRequestsException",
}
_FAULTS = {"DatabaseConnectionException", "InternalServerException", "InternalServiceException"}
_PERMANENT = {
    "AccessDenied",
    "AccessDeniedException",
    "EntityNotFoundException",
    "InvalidBucketName",
    "InvalidInputException",
    "NoSuchBucket",
    "ResourceNotFoundException",
    "ValidationException",
}
BUSY_SECONDS = 3600
FAULT_SECONDS = 120


def is_permanent(error: BaseException) -> bool:
    return isinstance(error, PermanentError | ParamValidationError) or error_code(error) in _PERMANENT


class RetryBudget:
    """Backs off over one unbroken streak of errors."""

    def __init__(self) -> None:
        self.failures = 0
        self.waited = 0.0

    def after(self, error: Exception) -> float:
        """The seconds to wait before trying again. Raises an error that waiting will not cure."""
        status = (
            error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0) if isinstance(error, ClientError) else 0
        )
        faulty = isinstance(error, ConnectionError | HTTPClientError) or error_code(error) in _FAULTS or status >= 500
        if self.waited >= (BUSY_SECONDS if error_code(error) in _BUSY else FAULT_SECONDS if faulty else 0):
            raise error
        seconds = backoff(self.failures)
        self.failures += 1
        self.waited += seconds
        log.info("Trying again in %.1f s: %s", seconds, error)
        return seconds


def backoff(failures: int) -> float:
    return min(30.0, 0.25 * 1.6 ** min(failures, 20)) * random.uniform(0.75, 1.25)
