"""Checks of the credentials, and of the roles that Glue and Redshift take on."""

from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.cli.doctor.findings import Verdict


def credentials(aws: Clients) -> Verdict:
    return Verdict("ok", f"Signed in as {aws.client('sts').get_caller_identity()['Arn']}, in {region(aws)}.")


def region(aws: Clients) -> str:
    return aws.glue.meta.region_name


def role(aws: Clients, name: str, services: Collection[str]) -> Verdict:
    """`name` may be an ARN."""
    iam, make = aws.client("iam"), "`glue-etl iam --format cloudformation` makes it."
    if name.startswith("arn:") and name.split(":")[4] != aws.client("sts").get_caller_identity()["Account"]:
        return Verdict("failed", "It is in another account than these credentials.", "Correct the ARN, or --profile.")
    try:
        found = iam.get_role(RoleName=name.rpartition("/")[2])["Role"]
    except iam.exceptions.NoSuchEntityException:
        return Verdict("failed", "There is no such role.", make)
    if name.startswith("arn:") and found["Arn"] != name:
        return Verdict("failed", f"Its ARN is {found['Arn']}.", "Write that in the settings.")
    if lacking := " and ".join(sorted({*services} - _trusted(found["AssumeRolePolicyDocument"]))):
        return Verdict("failed", f"It does not trust {lacking}.", "Allow that sts:AssumeRole in its trust policy.")
    return Verdict("ok", f"It trusts {' and '.join(services)}.")


def _trusted(policy: dict[str, Any]) -> set[str]:
    """A Deny with a condition is taken not to apply."""
    allowed, denied = set[str](), set[str]()
    for statement in _listed(policy["Statement"]):
        principal = statement.get("Principal")
        assumes = any(fnmatchcase("sts:assumerole", each.lower()) for each in _listed(statement.get("Action", [])))
        services = _listed(principal.get("Service", [])) if assumes and isinstance(principal, dict) else []
        if statement["Effect"] == "Allow":
            allowed.update(services)
        elif "Condition" not in statement:
            denied.update(services)
    return allowed - denied


def _listed(value: Any) -> list[Any]:
    """A policy may give one item bare."""
    return value if isinstance(value, list) else [value]
