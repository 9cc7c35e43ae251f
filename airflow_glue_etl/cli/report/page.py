"""Histories to HTML. The page has no script and loads nothing; the template escapes every value."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined

from airflow_glue_etl.cli.report.recent import History
from airflow_glue_etl.runtime.quality.result import ExpectationResult, QualityResult, percent


@dataclass(frozen=True)
class Failure:
    """An expectation that failed, as it last did so."""

    outcome: ExpectationResult
    result: QualityResult
    times: int


def render(histories: Sequence[History], now: datetime) -> str:
    environment = Environment(
        loader=PackageLoader("airflow_glue_etl.cli.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, number=_number, minute=_minute, failures=_failures, spread=_spread)
    return environment.get_template("page.html").render(histories=histories, now=now.astimezone(UTC))


def _number(count: int | None) -> str:
    return "" if count is None else f"{count:,}"


def _minute(microseconds: int) -> str:
    return f"{datetime.fromtimestamp(microseconds / 1e6, UTC):%Y-%m-%d %H:%M}"


def _failures(results: Sequence[QualityResult]) -> list[Failure]:
    """The most recent first."""
    seen: dict[str, list[tuple[ExpectationResult, QualityResult]]] = defaultdict(list)
    for result in reversed(results):
        for outcome in {outcome.expectation: outcome for outcome in result.failed}.values():
            seen[outcome.expectation].append((outcome, result))
    return [Failure(*times[0], len(times)) for times in seen.values()]


def _spread(results: Sequence[QualityResult]) -> list[tuple[float, QualityResult]]:
    """Each result's place on a time axis from 0 to 1."""
    times = [datetime.fromisoformat(result.validated_at) for result in results]
    start, span = min(times), max(times) - min(times)
    return [((time - start) / span if span else 0.5, result) for time, result in zip(times, results, strict=True)]
