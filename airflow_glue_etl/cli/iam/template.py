"""The roles and their policies as a CloudFormation template."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from airflow_glue_etl.cli.iam.roles import Attachment, Role

_SERVICES = {"glue": ["glue.amazonaws.com"], "copy": ["redshift.amazonaws.com", "redshift-serverless.amazonaws.com"]}


def cloudformation(attachments: Iterable[Attachment]) -> dict[str, Any]:
    """It makes the roles that the pipelines name. Any other exists already, and its name is a parameter."""
    parameters: dict[str, Any] = {}
    resources: dict[str, Any] = {}
    ids: dict[Role, str] = {}
    numbers: Counter[str] = Counter()
    for attachment in attachments:
        if (role := attachment.role) not in ids:
            numbers[role.kind] += 1
            ids[role] = f"{role.kind.title()}Role{numbers[role.kind] if numbers[role.kind] > 1 else ''}"
            if role.is_named:
                resources[ids[role]] = _role(role)
            else:
                parameters[ids[role]] = {"Type": "String", "Description": f"The name of {role}."}
        resources[f"Policy{attachment.name.title().replace('-', '')}"] = {
            "Type": "AWS::IAM::ManagedPolicy",
            "Properties": {"PolicyDocument": attachment.document, "Roles": [{"Ref": ids[role]}]},
        }
    return {
        "AWSTemplateFormatVersion": "2010-09-09",
        "Description": "Roles and policies for airflow-glue-etl pipelines.",
        "Parameters": parameters,
        "Resources": resources,
    }


def _role(role: Role) -> dict[str, Any]:
    *folders, name = (role.holder.partition(":role/")[2] or role.holder).split("/")
    trust = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": _SERVICES[role.kind]}}
    properties = {
        "RoleName": name,
        "Path": "/".join(["", *folders, ""]),
        "AssumeRolePolicyDocument": {"Version": "2012-10-17", "Statement": [trust]},
    }
    return {"Type": "AWS::IAM::Role", "Properties": properties}
