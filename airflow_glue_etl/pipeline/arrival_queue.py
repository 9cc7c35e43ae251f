"""Waits on a queue for news of files. What a message says does not matter, as each run lists the source for itself."""

import time
from dataclasses import dataclass

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Watch
from airflow_glue_etl.runtime.errors import GlueEtlError

_CHECK_ROUTE_SECONDS = 3600
_DRAIN_SECONDS = 20


@dataclass(kw_only=True)
class QueueSettled(Watch):
    """Waits for a burst of messages to end, and takes none. An idle hour ends it too, to have the route checked."""

    url: str
    quiet: float
    max_wait: float
    count: int = 0
    first_seen: float = 0
    last_grew: float = 0

    def look(self, aws: Clients) -> bool:
        name, now = "ApproximateNumberOfMessages", time.time()
        count = int(
            aws.client("sqs").get_queue_attributes(QueueUrl=self.url, AttributeNames=[name])["Attributes"][name]
        )
        if count > self.count:
            self.count, self.first_seen, self.last_grew = count, self.first_seen or now, now
        if not self.count:
            return now >= self.began + _CHECK_ROUTE_SECONDS
        return now >= min(self.last_grew + self.quiet, self.first_seen + self.max_wait)

    def interval(self) -> float:
        return min(10.0, max(0.1, self.quiet / 3))


def drain(aws: Clients, url: str) -> int:
    """Delete the messages and count them. A purge would also take those that come in the minute after it."""
    sqs, count, deadline = aws.client("sqs"), 0, time.time() + _DRAIN_SECONDS
    # Without a wait, SQS asks only some of its servers. What is left at the deadline makes another run.
    while time.time() < deadline and (
        messages := sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=10, WaitTimeSeconds=1).get("Messages")
    ):
        entries = [{"Id": str(n), "ReceiptHandle": message["ReceiptHandle"]} for n, message in enumerate(messages)]
        if failed := sqs.delete_message_batch(QueueUrl=url, Entries=entries).get("Failed"):
            raise GlueEtlError(f"Messages cannot be deleted from {url}: {failed[0]}")
        count += len(messages)
    return count
