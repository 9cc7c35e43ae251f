"""From a bucket to a queue: S3 tells EventBridge of each new object, and a rule passes on those of one folder."""

import json
import logging
import re
from contextlib import suppress
from hashlib import sha256
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.glue.resources import owner_tags
from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError
from airflow_glue_etl.runtime.s3 import split_url

log = logging.getLogger(__name__)

WARM_UP_SECONDS = 600
"""S3 takes about five minutes to begin sending events. A file that lands meanwhile causes none."""
_LONGEST_RETENTION = 14 * 24 * 3600


def ensure_route(aws: Clients, folder: str, owner: str) -> str:
    """Make or mend the route for the pipeline whose state is in `owner`, and give the queue's URL."""
    sqs, events = aws.client("sqs"), aws.client("events")
    bucket, prefix = split_url(folder)
    pipeline = re.sub(r"[^\w-]", "_", owner.rstrip("/").rpartition("/")[2])
    name = f"glue-etl-{pipeline[:46]}-{sha256(owner.encode()).hexdigest()[:8]}"  # a rule's name has 64 at most
    try:
        url: str = sqs.get_queue_url(QueueName=name)["QueueUrl"]
    except sqs.exceptions.QueueDoesNotExist:
        retention = {"MessageRetentionPeriod": str(_LONGEST_RETENTION)}
        url = sqs.create_queue(QueueName=name, Attributes=retention, tags=owner_tags(owner))["QueueUrl"]
    queue = sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["All"])["Attributes"]
    detail = {"bucket": {"name": [bucket]}, **({"object": {"key": [{"prefix": prefix}]}} if prefix else {})}
    pattern = {"source": ["aws.s3"], "detail-type": ["Object Created"], "detail": detail}
    if queue.get("Policy") and _routes(events, name, pattern, queue["QueueArn"]) and _sends_events(aws, bucket):
        return url

    _require_region(aws, bucket, events.meta.region_name)
    sqs.send_message(QueueUrl=url, MessageBody="The route is warm.", DelaySeconds=WARM_UP_SECONDS)
    tags = [{"Key": key, "Value": value} for key, value in owner_tags(owner).items()]
    rule = events.put_rule(Name=name, EventPattern=json.dumps(pattern), State="ENABLED", Tags=tags)["RuleArn"]
    sqs.set_queue_attributes(QueueUrl=url, Attributes={"Policy": _policy(queue["QueueArn"], rule)})
    reply = events.put_targets(Rule=name, Targets=[{"Id": "queue", "Arn": queue["QueueArn"]}])
    if reply.get("FailedEntryCount"):
        raise GlueEtlError(f"EventBridge rule {name} cannot send to {url}: {reply['FailedEntries']}")
    if not _sends_events(aws, bucket):
        # The call replaces all of the bucket's notifications. Validating them would send each a test message.
        settings: Any = {**_notifications(aws, bucket), "EventBridgeConfiguration": {}}
        aws.s3.put_bucket_notification_configuration(
            Bucket=bucket, NotificationConfiguration=settings, SkipDestinationValidation=True
        )
    log.info("New files in %s now reach the queue %s.", folder, url)
    return url


def _routes(events: Any, rule: str, pattern: dict[str, Any], queue_arn: str) -> bool:
    with suppress(events.exceptions.ResourceNotFoundException):
        found = events.describe_rule(Name=rule)
        targets = [target["Arn"] for target in events.list_targets_by_rule(Rule=rule)["Targets"]]
        return found["State"] == "ENABLED" and json.loads(found["EventPattern"]) == pattern and queue_arn in targets
    return False


def _notifications(aws: Clients, bucket: str) -> dict[str, Any]:
    reply = aws.s3.get_bucket_notification_configuration(Bucket=bucket)
    return {name: value for name, value in reply.items() if name != "ResponseMetadata"}


def _sends_events(aws: Clients, bucket: str) -> bool:
    return "EventBridgeConfiguration" in _notifications(aws, bucket)


def _require_region(aws: Clients, bucket: str, region: str) -> None:
    if (home := aws.s3.head_bucket(Bucket=bucket).get("BucketRegion", region)) != region:
        raise PermanentError(
            f"The bucket {bucket} sends its events to {home}, not {region}. "
            "Set `aws.region`, or route them to a queue yourself and give it as `on_arrival.queue`."
        )


def _policy(queue_arn: str, rule_arn: str) -> str:
    statement = {
        "Effect": "Allow",
        "Principal": {"Service": "events.amazonaws.com"},
        "Action": "sqs:SendMessage",
        "Resource": queue_arn,
        "Condition": {"ArnEquals": {"aws:SourceArn": rule_arn}},
    }
    return json.dumps({"Version": "2012-10-17", "Statement": [statement]})
