"""What a check finds, and how one that AWS refuses is reported."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from airflow_glue_etl.cli import advice
from airflow_glue_etl.runtime.s3 import error_code

_PRIVATE = re.compile(r"(?<!\d)\d{12}(?!\d)|\bA[KS]IA[A-Z0-9]{16}\b|(?<=:secret:)[\w/+=.@-]+")


class Verdict(NamedTuple):
    status: Literal["ok", "warning", "failed", "skipped"]
    found: str
    fix: str = ""


@dataclass(frozen=True)
class Finding:
    check: str
    subject: str
    status: str
    found: str
    fix: str

    def redacted(self) -> "Finding":
        """Without account ids, access key ids and the names of secrets."""
        return replace(self, **{name: _PRIVATE.sub("***", text) for name, text in vars(self).items()})


@dataclass(frozen=True)
class Check:
    name: str
    subject: str
    judge: Callable[[], Verdict]
    needs: str = ""
    """Permissions that only the check uses. Without them it is skipped, as pipelines do not need them."""

    def run(self) -> Finding:
        try:
            verdict = self.judge()
        except advice.EXPECTED as error:
            if self.needs and error_code(error).startswith("AccessDenied"):
                verdict = Verdict("skipped", "These credentials may not look.", f"To check it, allow {self.needs}.")
            else:
                verdict = Verdict("failed", advice.explain(error))
        return Finding(self.name, self.subject, *verdict)
