"""The order of the days that sources such as `dt={{ ds }}/` load into one table, each through a journal of its own."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

from airflow_glue_etl.runtime.store.notes import Note

DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)((?:(?:[-_/.:T ]|/(?:month|day|hour|hr|m+|d+|h+)=)?\d\d?){1,5})", re.I)


@dataclass(frozen=True)
class Day(Note):
    NAME = "day"

    source: str = ""
    series: list[str] = field(default_factory=list)
    """What it shares with its other days: the source's path without its dates, and the task that rendered it."""
    date: str = ""
    """The path's, if it begins with its year."""
    run_end: str = ""
    """The end of the DAG run's data interval."""

    @classmethod
    def of(cls, source: str, task: str = "", run_end: datetime | None = None) -> Day | None:
        """`task` names the one whose template gave the source. None if nothing dates the source."""
        dates = [
            "-".join([year, *(part.zfill(2) for part in re.findall(r"\d\d?", rest))])
            for year, rest in DATE.findall(source)
        ]
        if not (dates or (task and run_end)):
            return None
        series = [DATE.sub("*", source).rstrip("/")] * bool(dates) + [task] * bool(task)
        return cls(source.rstrip("/"), series, " ".join(dates), run_end.astimezone(UTC).isoformat() if run_end else "")

    def is_after(self, other: Day) -> bool:
        if self.source == other.source or set(self.series).isdisjoint(other.series):
            return False
        if self.date and other.date and self.date != other.date:
            return self.date > other.date
        return self.run_end > other.run_end > ""

    def later(self, latest: Mapping[str, Day]) -> Day | None:
        """`latest` has the latest day of each series that the table has had."""
        return next((day for day in latest.values() if day.is_after(self)), None)

    def added_to(self, latest: Mapping[str, Day]) -> dict[str, Day]:
        return {**latest, **{each: self for each in self.series if not latest.get(each, self).is_after(self)}}
