"""A policy that grants are added to, and the ARNs of one account and region."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from airflow_glue_etl.runtime.s3 import split_url

MAX_POLICY_CHARACTERS = 6_144
"""Of a managed policy, not counting white space."""

Condition = dict[str, Any]


def literal(text: str) -> str:
    """For an ARN or a StringLike, where these signs would be wildcards and variables."""
    return re.sub(r"[*?$]", r"${\g<0>}", text)


@dataclass(frozen=True)
class ArnScope:
    account: str
    region: str
    partition: str

    def arn(self, service: str, resource: str) -> str:
        return f"arn:{self.partition}:{service}:{self.region}:{self.account}:{resource}"

    def role(self, role: str) -> str:
        return role if role.startswith("arn:") else f"arn:{self.partition}:iam::{self.account}:role/{role}"

    def bucket(self, url: str) -> str:
        return f"arn:{self.partition}:s3:::{split_url(url)[0]}"

    def objects(self, url: str) -> str:
        return f"{self.bucket(url)}/{literal(split_url(url)[1])}"

    def tables(self, database: str, table: str = "*") -> list[str]:
        """An action on a table needs each level above it too."""
        return [self.arn("glue", name) for name in ("catalog", f"database/{database}", f"table/{database}/{table}")]


class Policy:
    def __init__(self) -> None:
        self.grants: dict[tuple[str, tuple[str, ...], str], set[str]] = defaultdict(set)

    def allow(self, purpose: str, service: str, names: str, *resources: str, when: Condition | None = None) -> None:
        """`names` are actions, with spaces between. `purpose` becomes the statement's Sid."""
        actions = tuple(f"{service}:{name}" for name in names.split())
        self.grants[purpose, actions, json.dumps(when)].update(resources)

    def allow_objects(self, purpose: str, names: str, place: ArnScope, url: str, within: str = "") -> None:
        """On all whose URLs begin with `url`, and go on with the pattern `within`."""
        # With no condition on the prefix: unless a GetObject may also list, S3 reports a missing key as a refusal.
        self.allow("ListBuckets", "s3", "ListBucket", place.bucket(url))
        self.allow(purpose, "s3", names, f"{place.objects(url)}{within}*")

    def documents(self) -> list[dict[str, Any]]:
        """One, unless that would be too long for IAM."""
        documents: list[dict[str, Any]] = []
        room, uses = 0, Counter[str]()
        for (purpose, actions, condition), resources in self.grants.items():
            uses[purpose] += 1
            name = f"{purpose}{uses[purpose]}" if uses[purpose] > 1 else purpose
            blank = {"Sid": name, "Effect": "Allow", "Action": list(actions), "Resource": []}
            blank |= {"Condition": json.loads(condition)} if condition != "null" else {}
            statement: dict[str, Any] | None = None
            for resource in sorted(resources):
                if _length(resource) + (0 if statement else _length(blank)) > room:
                    documents.append({"Version": "2012-10-17", "Statement": []})
                    room, statement = MAX_POLICY_CHARACTERS - _length(documents[-1]), None
                if statement is None:
                    statement = {**blank, "Resource": []}
                    documents[-1]["Statement"].append(statement)
                    room -= _length(blank)
                statement["Resource"].append(resource)
                room -= _length(resource)
        return documents


def _length(part: Any) -> int:
    """With the comma after it."""
    return len(json.dumps(part, separators=(",", ":"))) + 1
