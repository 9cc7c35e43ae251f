"""What Glue's crawlers, jobs and the like have in common: being looked up, an owner, a console page, and drift."""

from collections.abc import Callable, Mapping
from typing import Any, ParamSpec
from urllib.parse import quote

from botocore.exceptions import ClientError

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.s3 import error_code

P = ParamSpec("P")

OWNER_TAG = "airflow-glue-etl:owner"
_CONSOLES = {"aws-cn": "amazonaws.cn", "aws-us-gov": "amazonaws-us-gov.com"}


def if_exists(get: Callable[P, Mapping[str, Any]], *args: P.args, **request: P.kwargs) -> Mapping[str, Any]:
    """Glue's reply to a Get call. Empty if it has no such thing."""
    try:
        return get(*args, **request)
    except ClientError as error:
        if error_code(error) != "EntityNotFoundException":
            raise
        return {}


def undefined(aws: Clients, kind: str, name: str) -> PermanentError:
    return PermanentError(
        f"There is no Glue {kind} {name} in {aws.glue.meta.region_name}. "
        "Check the name and the region, or give a definition so that it is created."
    )


def console_url(aws: Clients, page: str, *names: str) -> str:
    """`page` has a {} for each name, and follows the host."""
    meta = aws.glue.meta
    path = page.format(*(quote(name, safe="") for name in names), region=meta.region_name)
    return f"https://console.{_CONSOLES.get(meta.partition, 'aws.amazon.com')}/{path}"


def owner_tags(owner: str | None) -> dict[str, str]:
    return {OWNER_TAG: owner} if owner else {}


def find_connection(aws: Clients, name: str) -> Mapping[str, Any]:
    if not (reply := if_exists(aws.glue.get_connection, Name=name, HidePassword=True)):
        raise PermanentError(
            f"There is no Glue connection {name} in {aws.glue.meta.region_name}. Create it, or correct the name."
        )
    return dict(reply["Connection"])


def require_owner(aws: Clients, kind: str, name: str, role: str, owner: str | None) -> None:
    """Refuse to change a crawler or job that a pipeline would take for its own, but did not create."""
    if owner is None:
        return
    account = role.split(":")[4] if role.startswith("arn:") else aws.client("sts").get_caller_identity()["Account"]
    arn = f"arn:{aws.glue.meta.partition}:glue:{aws.glue.meta.region_name}:{account}:{kind}/{name}"
    found = aws.glue.get_tags(ResourceArn=arn).get("Tags", {}).get(OWNER_TAG)
    if found != owner:
        raise PermanentError(
            f"The Glue {kind} {name} exists, but its tag {OWNER_TAG} is {found or 'missing'}, not {owner}. "
            f"Delete that {kind}, rename the pipeline, or write `{kind}: {{name: {name}}}` to run it as it is."
        )


def covers(actual: Any, wanted: Any) -> bool:
    """Whether Glue holds all that was asked for. It adds defaults of its own, and leaves out empty values."""
    if isinstance(wanted, dict):
        return all(covers((actual or {}).get(name), value) for name, value in wanted.items())
    if isinstance(wanted, list):
        return len(actual or []) == len(wanted) and all(map(covers, actual or [], wanted))
    return bool(actual == wanted or (not actual and not wanted))
