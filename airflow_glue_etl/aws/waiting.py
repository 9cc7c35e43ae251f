"""How remote work is driven, the same way by a worker that blocks and by a triggerer.

A `Work` starts something, or finds it again, and hands back a `Watch`. The watch is looked at until it says that the
wait is over, and then the work goes on. Only the watch and the work's `memo` need to outlive a process.
"""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial
from importlib import import_module
from typing import Any, TypeVar

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.failures import RetryBudget, backoff

T = TypeVar("T")
Result = dict[str, Any]
CLOCK_SKEW_SECONDS = 900
"""How far apart the clocks of Airflow and AWS may be."""
_PACKAGE = __name__.partition(".")[0]


def poll_interval(elapsed: float, expected: float | None) -> float:
    """Look most often around the moment when the same step ended last time."""
    unguided = min(15.0, max(0.05, elapsed / 12))
    if expected is None:
        return unguided
    shortest = min(1.5, max(0.05, elapsed / 20))
    # Neither an early failure nor a step that is long overdue should wait on a wrong expectation.
    longest = unguided if elapsed > expected else min(15.0, max(1.0, 3 * elapsed))
    return min(longest, max(shortest, abs(expected - elapsed) / 5.8))


@dataclass(kw_only=True)
class Watch(ABC):
    """Something being waited for. Its fields are JSON values, and `look` may update them."""

    began: float = field(default_factory=lambda: time.time())
    expected: float | None = None

    @abstractmethod
    def look(self, aws: Clients) -> bool:
        """Look once, and say whether the wait is over."""

    def stop(self, aws: Clients) -> None:  # noqa: B027 - most waits own nothing
        """Stop the remote work, if the task that waits for it started it."""

    def console_url(self, aws: Clients) -> str | None:
        return None

    def interval(self) -> float:
        return poll_interval(time.time() - self.began, self.expected)

    def dump(self) -> dict[str, Any]:
        module = type(self).__module__.removeprefix(f"{_PACKAGE}.")
        return {"kind": f"{module}.{type(self).__name__}", **asdict(self)}

    @staticmethod
    def load(document: dict[str, Any]) -> Watch:
        fields = dict(document)
        module, _, name = fields.pop("kind").rpartition(".")
        watch: Watch = getattr(import_module(f"{_PACKAGE}.{module}"), name)(**fields)
        return watch


@dataclass(kw_only=True)
class Pause(Watch):
    seconds: float

    def look(self, aws: Clients) -> bool:
        return time.time() >= self.began + self.seconds

    def interval(self) -> float:
        return max(0.0, self.began + self.seconds - time.time())


@dataclass(frozen=True)
class Attempt:
    """Names a try of a task in what it starts, so that a later try can find that again."""

    task: str
    """The same for every try of one task in one DAG run."""
    round: str
    """The same across retries; clearing the task begins a new round."""
    nonce: str
    """This try's alone."""
    first: bool = True
    since: float = 0.0
    """No try of this round began earlier."""

    @property
    def mark(self) -> str:
        return f"{self.task}-{self.round}-{self.nonce}"

    def made(self, mark: str) -> bool:
        """Whether the mark is this try's, or that of an earlier try which this one retries."""
        return mark == self.mark or (not self.first and mark.startswith(f"{self.task}-{self.round}-"))


@dataclass(eq=False)
class Work(ABC):
    aws: Clients
    attempt: Attempt
    memo: dict[str, Any] = field(default_factory=dict, init=False)

    @abstractmethod
    def advance(self, finished: Watch | None) -> Watch | Result:
        """Go on from the wait that ended. After an error this is called again with the same watch."""

    def delegate(self, part: Work, finished: Watch | None) -> Watch | Result:
        """Advance a part of this work, which keeps what it must remember in the same memo."""
        part.memo = self.memo
        return part.advance(finished)

    def back_off(self) -> Pause:
        self.memo["pauses"] = self.memo.get("pauses", 0) + 1
        return Pause(seconds=min(10.0, backoff(self.memo["pauses"])))


def patiently(action: Callable[[], T]) -> T:
    budget = RetryBudget()
    while True:
        try:
            return action()
        except Exception as error:
            time.sleep(budget.after(error))


def block(watch: Watch, aws: Clients) -> None:
    while not patiently(partial(watch.look, aws)):
        time.sleep(watch.interval())


def drive(work: Work, finished: Watch | None = None, wait: Callable[[Watch, Clients], None] = block) -> Result:
    while isinstance(outcome := patiently(partial(work.advance, finished)), Watch):
        wait(outcome, work.aws)
        finished = outcome
    return outcome
