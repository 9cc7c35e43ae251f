"""The order of the days that sources such as `dt={{ ds }}/` load into one table, each through a journal of its own."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

_FROM = " from "
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)((?:(?:[-_/.:T ]|/(?:month|day|hour|m+|d+|h+)=)?\d\d?){1,5})", re.I)


@dataclass(frozen=True)
class Day:
    series: str
    """The source's path without its dates, or its template."""
    date: str
    source: str = ""
    """Where the date is a DAG run's, as two runs may have one source."""

    @classmethod
    def of(cls, source: str) -> Day | None:
        """None if the path has no date that begins with its year."""
        dates = [
            "-".join([year, *(part.zfill(2) for part in re.findall(r"\d\d?", rest))])
            for year, rest in _DATE.findall(source)
        ]
        return cls(_DATE.sub("*", source).rstrip("/"), " ".join(dates)) if dates else None

    @classmethod
    def of_run(cls, template: str, source: str, end: datetime | None) -> Day | None:
        """For a source that does not show its date. `end` is that of the DAG run's data interval."""
        if not end or source == template:
            return None
        return cls(template, f"{end.astimezone(UTC):%Y-%m-%d %H:%M:%S}", source)

    def later(self, latest: Mapping[str, str]) -> str | None:
        """`latest` has the latest day of each series that the table has had."""
        date, _, source = latest.get(self.series, "").partition(_FROM)
        return latest[self.series] if date > self.date and not (source and source == self.source) else None

    def added_to(self, latest: Mapping[str, str]) -> dict[str, str]:
        own = _FROM.join(filter(None, [self.date, self.source]))
        return {**latest, self.series: max(latest.get(self.series, ""), own)}
