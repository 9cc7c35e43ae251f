"""Checks of the buckets: where they are, and what their lifecycle rules do to staging."""

from collections.abc import Collection, Mapping
from typing import Any

from botocore.exceptions import ClientError

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.cli.doctor.findings import Verdict
from airflow_glue_etl.cli.doctor.identity import region
from airflow_glue_etl.runtime.s3 import error_code, split_url

_ARCHIVES = ("GLACIER", "DEEP_ARCHIVE")

Rule = Mapping[str, Any]


def bucket(aws: Clients, url: str, is_copied: bool) -> Verdict:
    """`is_copied` is whether Redshift reads it."""
    name, ours = split_url(url)[0], region(aws)
    aws.s3.list_objects_v2(Bucket=name, MaxKeys=1)  # HeadBucket's errors do not say what is wrong.
    found = aws.s3.head_bucket(Bucket=name)["ResponseMetadata"]["HTTPHeaders"]["x-amz-bucket-region"]
    if found == ours:
        return Verdict("ok", f"It is in {found}, and can be listed.")
    if is_copied:
        return Verdict(
            "failed", f"It is in {found}, and Redshift copies Parquet only within {ours}.", "Move aws.staging there."
        )
    return Verdict(
        "warning", f"It is in {found}, not {ours}, so transfer is billed.", "A job in a VPC also needs a NAT gateway."
    )


def lifecycle(aws: Clients, staging: str, roots: Collection[str]) -> Verdict:
    """`roots` are the pipelines' own folders."""
    name, folder = split_url(staging)
    rules = [rule for rule in _rules(aws, name) if rule["Status"] == "Enabled" and not _filter(rule, "Tag", "Tags")]
    for rule in filter(_removes_or_archives, rules):
        if any(_reaches_state(f"s3://{name}/{_prefix(rule)}", root) for root in roots if root.startswith(staging)):
            return Verdict(
                "failed",
                f"The rule {rule.get('ID', 'with no name')} expires or archives a pipeline's journal or batches.",
                "Narrow the rule, or move aws.staging. Old batches are removed without it.",
            )
    actions = {action for rule in rules if folder.startswith(_prefix(rule)) for action in rule}
    wanted = {"AbortIncompleteMultipartUpload": "unfinished uploads"}
    if aws.s3.get_bucket_versioning(Bucket=name).get("Status"):
        wanted["NoncurrentVersionExpiration"] = "old versions"
    if lacking := {action: what for action, what in wanted.items() if action not in actions}:
        found = f"No rule removes {' or '.join(lacking.values())}, which are billed."
        return Verdict("warning", found, f"Add one with {' and '.join(lacking)}.")
    return Verdict("ok", "Its rules remove only leftovers.")


def _rules(aws: Clients, name: str) -> list[Rule]:
    try:
        return list(aws.s3.get_bucket_lifecycle_configuration(Bucket=name).get("Rules", []))
    except ClientError as error:
        if error_code(error) != "NoSuchLifecycleConfiguration":
            raise
        return []


def _filter(rule: Rule, *names: str) -> Any:
    """A condition stands alone, or among others under `And`."""
    given = rule.get("Filter", {})
    return next((found for name in names if (found := given.get("And", given).get(name))), None)


def _prefix(rule: Rule) -> str:
    return _filter(rule, "Prefix") or rule.get("Prefix") or ""


def _reaches_state(prefix: str, root: str) -> bool:
    return root.startswith(prefix) or (prefix.startswith(root) and not prefix.startswith(f"{root}quarantine/"))


def _removes_or_archives(rule: Rule) -> bool:
    is_archived = any(each.get("StorageClass") in _ARCHIVES for each in rule.get("Transitions", []))
    return is_archived or any(rule.get("Expiration", {}).get(name) for name in ("Days", "Date"))
