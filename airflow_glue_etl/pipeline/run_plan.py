"""What a pipeline's next run would do, as its source and its target each fill it in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

Progress = Callable[[str], None]
"""Shows what a slow look is busy with."""


@dataclass(frozen=True)
class Change:
    kind: str
    name: str
    action: str
    """`create`, `update` or `keep`."""
    fields: Sequence[str] = ()


@dataclass
class RunPlan:
    pipeline: str
    changes: list[Change] = field(default_factory=list)
    new_files: list[str] = field(default_factory=list)
    starts_job: bool = True
    pending: list[str] = field(default_factory=list)
    sql: list[str] = field(default_factory=list)
    sql_basis: str | None = None
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What would make the run fail."""
