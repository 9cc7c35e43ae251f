"""The roles and their policies as a CloudFormation template."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from hashlib import sha256
from typing import Any

from airflow_glue_etl.cli.iam.roles import Attachment, Role
from airflow_glue_etl.runtime.errors import PermanentError

_SERVICES = {"glue": ["glue.amazonaws.com"], "copy": ["redshift.amazonaws.com", "redshift-serverless.amazonaws.com"]}


def cloudformation(attachments: Sequence[Attachment]) -> dict[str, Any]:
    """It makes the roles that the pipelines name. Any other exists already, and its name is a parameter."""
    roles = list(dict.fromkeys(each.role for each in attachments))
    _require_one_account(roles)
    parameters: dict[str, Any] = {}
    resources: dict[str, Any] = {}
    numbers: Counter[str] = Counter()
    for _, role, document in attachments:
        name = _logical_id(role, roles)
        if role.is_named:
            resources[name] = _role(role.holder, [each.kind for each in roles if each[1:] == role[1:]])
        else:
            parameters[name] = {"Type": "String", "Description": f"The name of {role}."}
        numbers[policy := f"{name}{role.kind.title()}Policy"] += 1
        resources[f"{policy}{numbers[policy]}"] = {
            "Type": "AWS::IAM::ManagedPolicy",
            "Properties": {"PolicyDocument": document, "Roles": [{"Ref": name}]},
        }
    return {
        "AWSTemplateFormatVersion": "2010-09-09",
        "Description": "Roles and policies for airflow-glue-etl pipelines.",
        "Parameters": parameters,
        "Resources": resources,
    }


def _require_one_account(roles: Collection[Role]) -> None:
    arns = sorted({role.holder for role in roles if role.is_named and role.holder.startswith("arn:")})
    if len({arn.split(":")[4] for arn in arns}) > 1 or any(",arn:" in arn for arn in arns):
        raise PermanentError(
            f"A template makes roles in one account, and no chain of them, but the pipelines have {', '.join(arns)}. "
            "Leave out --format, and attach the policies yourself."
        )


def _logical_id(role: Role, roles: Collection[Role]) -> str:
    """From its name and not its place, since CloudFormation replaces a resource whose id comes to mean another."""
    if not role.is_named and sum(each.kind == role.kind and not each.is_named for each in roles) == 1:
        return f"{role.kind.title()}Role"
    name = role.holder.rpartition("/")[2]
    letters = re.sub(r"[^A-Za-z0-9]", "", name.title())
    return f"{'' if role.is_named else role.kind.title()}Role{letters}{sha256(name.encode()).hexdigest()[:4]}"


def _role(holder: str, kinds: Collection[str]) -> dict[str, Any]:
    *folders, name = (holder.partition(":role/")[2] or holder).split("/")
    services = [service for kind in kinds for service in _SERVICES[kind]]
    trust = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": services}}
    properties = {
        "RoleName": name,
        "Path": "/".join(["", *folders, ""]),
        "AssumeRolePolicyDocument": {"Version": "2012-10-17", "Statement": [trust]},
    }
    return {"Type": "AWS::IAM::Role", "Properties": properties}
