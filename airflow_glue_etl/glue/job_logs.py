"""Copy a job run's output from CloudWatch into the task's log. Trouble here never fails a task."""

import logging
import time
from collections.abc import Mapping
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.failures import is_permanent
from airflow_glue_etl.runtime.s3 import error_code

log = logging.getLogger(__name__)

SECONDS_BETWEEN_READS = 10
ERROR_LINES = 40


def relay(aws: Clients, run: Mapping[str, Any], cursor: dict[str, Any], *, last: bool, failed: bool) -> None:
    """`cursor` remembers how far the log has been copied."""
    if cursor.get("denied") or (
        not last and time.time() < cursor.setdefault("read_at", time.time()) + SECONDS_BETWEEN_READS
    ):
        return
    cursor["read_at"] = time.time()
    try:
        if stream := cursor.get("stream") or _driver_stream(aws, run, "output"):
            cursor["stream"] = stream
            _copy_new_lines(aws, stream, cursor)
        if failed and (stream := _driver_stream(aws, run, "error")):
            for event in aws.logs.get_log_events(**stream, limit=ERROR_LINES, startFromHead=False)["events"]:
                log.warning("glue| %s", event["message"].rstrip())
    except (ClientError, BotoCoreError) as error:
        if error_code(error) != "ResourceNotFoundException" and (is_permanent(error) or last):
            cursor["denied"] = True
            log.warning("The log of run %s cannot be shown here, but the run is still followed: %s", run["Id"], error)


def _driver_stream(aws: Clients, run: Mapping[str, Any], kind: str) -> dict[str, Any] | None:
    arguments = run.get("Arguments", {})
    group = f"{arguments.get('--custom-logGroup-prefix') or run.get('LogGroupName') or '/aws-glue/jobs'}/{kind}"
    prefix = "-".join(filter(None, [arguments.get("--custom-logStream-prefix"), run["Id"]]))
    streams = aws.logs.describe_log_streams(logGroupName=group, logStreamNamePrefix=prefix)["logStreams"]
    # Executors' streams, and those of Glue's retries, add to the driver's name.
    name = min((stream["logStreamName"] for stream in streams), key=len, default=None)
    return {"logGroupName": group, "logStreamName": name} if name else None


def _copy_new_lines(aws: Clients, stream: Mapping[str, Any], cursor: dict[str, Any]) -> None:
    while True:
        position: dict[str, Any] = {"nextToken": cursor["token"]} if "token" in cursor else {}
        page = aws.logs.get_log_events(**stream, **position, startFromHead=True)
        for event in page["events"]:
            log.info("glue| %s", event["message"].rstrip())
        # A page may be empty before the end; the end is where the token stops changing.
        if page["nextForwardToken"] == cursor.get("token"):
            return
        cursor["token"] = page["nextForwardToken"]
