"""What a failed quality gate tells people: how serious it is, whether upstream is to blame, and who else is hit."""

import logging

from botocore.exceptions import BotoCoreError, ClientError

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.config import Pipeline, downstream_of
from airflow_glue_etl.runtime.errors import GlueEtlError
from airflow_glue_etl.runtime.quality.publish import latest_result
from airflow_glue_etl.runtime.quality.result import GateFailed, layer_of
from airflow_glue_etl.runtime.store.folder import Store

log = logging.getLogger(__name__)

_MAX_SUBJECT = 99


def gate_failure(aws: Clients, pipeline: Pipeline, reason: str) -> GateFailed:
    """The task's error. Sends the same text to the pipeline's alert topic, if it has one."""
    upstream = "; ".join(_health(aws, other) for other in pipeline.upstreams) or "none"
    downstream = ", ".join(other.name for other in downstream_of(pipeline)) or "none"
    message = f"{reason}\nUpstream: {upstream}.\nHeld up downstream: {downstream}."
    if pipeline.quality and (topic := pipeline.quality.alert_topic):
        # SNS takes only ASCII in a subject.
        subject = f"[{layer_of(pipeline.quality.suite).severity}] Quality gate failed: {pipeline.name}"
        try:
            aws.client("sns").publish(
                TopicArn=topic, Subject=subject.encode("ascii", "replace").decode()[:_MAX_SUBJECT], Message=message
            )
        except (ClientError, BotoCoreError) as error:
            log.warning("The alert could not be sent to %s: %s", topic, error)
    return GateFailed(message)


def _health(aws: Clients, pipeline: Pipeline) -> str:
    try:
        result = latest_result(Store(aws.s3, pipeline.root))
    except (ClientError, BotoCoreError, GlueEtlError) as error:
        return f"{pipeline.name} is unknown ({error})"
    return f"{pipeline.name} {result.status}, {result.headline}" if result else f"{pipeline.name} has no quality result"
