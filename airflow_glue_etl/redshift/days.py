"""The order of the days that sources such as `dt={{ ds }}/` load into one table, each through a journal of its own."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)((?:(?:[-_/.:T ]|/(?:month|day|hour|m+|d+|h+)=)?\d\d?){1,5})", re.I)


@dataclass(frozen=True)
class Day:
    series: str
    """The source's path without its dates."""
    date: str

    @classmethod
    def of(cls, source: str) -> Day | None:
        """None if the path has no date that begins with its year."""
        dates = [
            "-".join([year, *(part.zfill(2) for part in re.findall(r"\d\d?", rest))])
            for year, rest in _DATE.findall(source)
        ]
        return cls(_DATE.sub("*", source).rstrip("/"), " ".join(dates)) if dates else None

    def later(self, latest: Mapping[str, str]) -> str | None:
        """`latest` has the latest day of each series that the table has had."""
        return date if (date := latest.get(self.series, "")) > self.date else None

    def added_to(self, latest: Mapping[str, str]) -> dict[str, str]:
        return {**latest, self.series: self.later(latest) or self.date}
