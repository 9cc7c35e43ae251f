"""What a validation found, what the gate makes of it, and how that is stored and shown."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.quality.suite import CRITICAL, shorten
from airflow_glue_etl.runtime.store.records import decode, encode

GATE_FAILED = "Quality gate failed"
"""How the message of a `GateFailed` begins. Glue reports a failure as text alone."""

PASSED, BELOW, ACCEPTED, REFUSED = "passed", "below_threshold", "accepted", "refused"


class GateFailed(PermanentError):
    """A batch scored below its threshold, and nothing of it was loaded."""


@dataclass(frozen=True)
class Layer:
    threshold: float | None
    severity: str
    """Of an alert about its gate."""
    blocks: bool


_LAYERS = {"bronze": Layer(0.5, "P3", False), "silver": Layer(0.75, "P2", True), "gold": Layer(0.9, "P1", True)}


def layer_of(suite: str) -> Layer:
    """Takes the name of a suite or of a layer. A layer of the user's own is like silver, with no default threshold."""
    return _LAYERS.get(suite.partition(".")[0], Layer(None, "P2", True))


@dataclass(frozen=True)
class FailingRow:
    """Some columns of a failing row, as text."""

    source_file: str
    values: dict[str, str | None]


@dataclass(frozen=True)
class ExpectationResult:
    """Of one expectation."""

    expectation: str
    type: str
    columns: list[str]
    severity: str
    met: bool
    checked: int | None = None
    """The rows that a row-level expectation applied to."""
    unexpected: int | None = None
    observed: str | None = None
    error: str | None = None
    """Why it could not be worked out. As in Great Expectations, it then counts as not met."""
    samples: list[FailingRow] = field(default_factory=list)

    @property
    def holds_back(self) -> bool:
        return not self.met and self.severity == CRITICAL

    @property
    def found(self) -> str:
        if self.error:
            return f"error: {self.error}"
        if self.unexpected is None:
            return self.observed or ""
        return f"{self.unexpected:,} of {self.checked:,} rows"


def score(outcomes: Sequence[ExpectationResult]) -> float:
    return sum(outcome.met for outcome in outcomes) / len(outcomes)


def decide(outcomes: Sequence[ExpectationResult], layer: str, threshold: float, accept: bool) -> str:
    """A failed warning or info lowers the score, but never counts against the threshold."""
    if sum(not outcome.holds_back for outcome in outcomes) / len(outcomes) >= threshold - 1e-9:
        return PASSED
    if not layer_of(layer).blocks:
        return BELOW
    return ACCEPTED if accept else REFUSED


def percent(share: float) -> str:
    """Rounded down, so that a near miss never reads as its threshold."""
    return f"{int(share * 1000 + 1e-6) / 10:g}%"


@dataclass(frozen=True)
class QualityResult:
    """One validation. Stored as one line of JSON, which Athena reads as a row."""

    pipeline: str
    root: str
    run_id: str
    batch_id: str
    validated_at: str
    """In UTC, as Athena reads a timestamp: `2026-01-31 06:00:00.000`."""
    suite: str
    suite_url: str
    layer: str
    status: str
    score: float
    threshold: float
    rows_checked: int
    rows_failing: int
    """The rows that break a failed, critical expectation. They are in quarantine unless the batch was refused."""
    expectations: list[ExpectationResult]

    @property
    def rows_quarantined(self) -> int:
        return 0 if self.status == REFUSED else self.rows_failing

    @property
    def failed(self) -> list[ExpectationResult]:
        """The most severe first."""
        return sorted((item for item in self.expectations if not item.met), key=lambda item: not item.holds_back)

    @property
    def headline(self) -> str:
        total = len(self.expectations)
        return (
            f"{self.suite} scored {percent(self.score)} ({total - len(self.failed)} of {total} expectations met; "
            f"threshold {percent(self.threshold)})"
        )

    def refusal(self, url: str | None) -> GateFailed:
        failed = "; ".join(f"{item.expectation}: {item.found}" for item in self.failed if item.holds_back)
        return GateFailed(
            f"{GATE_FAILED} [{layer_of(self.layer).severity}]: {self.headline}. Nothing was loaded and the "
            'bookmark has not moved. Fix the files, or review the result and trigger a run with {"accept": true}. '
            f"{f'Result: {url} ' if url else ''}Failed: {shorten(failed, 400)}"
        )

    def table(self) -> str:
        """For logs, so without the samples."""
        rows = [("Verdict", "Found", "Expectation")]
        for item in *self.failed, *(item for item in self.expectations if item.met):
            verdict = "met" if item.met else "FAILED" if item.holds_back else item.severity
            rows.append((verdict, " ".join(item.found.split()), item.expectation))
        width = min(32, max(len(found) for _, found, _ in rows))
        fate = "would go to quarantine" if self.status == REFUSED else "go to quarantine"
        return "\n".join(
            [
                f"Quality: {self.headline}: {self.status.replace('_', ' ')}.",
                *(f"  {verdict:<7}  {found:<{width}}  {expectation}" for verdict, found, expectation in rows),
                f"{self.rows_failing:,} of {self.rows_checked:,} rows {fate}.",
            ]
        )

    def summary(self, url: str | None) -> dict[str, Any]:
        """For `Manifest.quality`. `url` is None if the result could not be stored."""
        kept = {name: getattr(self, name) for name in ("suite", "layer", "score", "threshold", "status")}
        return {**kept, "accepted": self.status == ACCEPTED, "result": url}

    def encode(self) -> bytes:
        return encode(vars(self)) + b"\n"

    @classmethod
    def decode(cls, body: bytes, url: str) -> QualityResult:
        fields = decode(body, url)
        fields["expectations"] = [
            ExpectationResult(**{**item, "samples": [FailingRow(**sample) for sample in item["samples"]]})
            for item in fields["expectations"]
        ]
        return cls(**fields)
