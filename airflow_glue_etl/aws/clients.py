"""The boto3 clients that a piece of work needs, made on first use."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from mypy_boto3_glue import GlueClient
    from mypy_boto3_logs import CloudWatchLogsClient
    from mypy_boto3_redshift_data import RedshiftDataAPIServiceClient
    from mypy_boto3_s3 import S3Client


class Clients:
    def __init__(self, make: Callable[[str, bool], Any]) -> None:
        """`make(service, resend)` gives a client; with `resend` false it must not retry a request by itself."""
        self._make, self._lock = cache(make), threading.Lock()

    def client(self, service: str, resend: bool = True) -> Any:
        with self._lock:  # clients are thread-safe, but the session that makes them is not
            return self._make(service, resend)

    @cached_property
    def s3(self) -> S3Client:
        return cast("S3Client", self.client("s3"))

    @cached_property
    def glue(self) -> GlueClient:
        return cast("GlueClient", self.client("glue"))

    @cached_property
    def glue_once(self) -> GlueClient:
        """For starting runs: they take no idempotency token, so a resent request could start a second one."""
        return cast("GlueClient", self.client("glue", resend=False))

    @cached_property
    def logs(self) -> CloudWatchLogsClient:
        return cast("CloudWatchLogsClient", self.client("logs"))

    @cached_property
    def redshift(self) -> RedshiftDataAPIServiceClient:
        return cast("RedshiftDataAPIServiceClient", self.client("redshift-data"))
