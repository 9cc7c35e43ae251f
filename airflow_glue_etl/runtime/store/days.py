"""The order of the days that sources such as `dt={{ ds }}/` load into one table, each through a journal of its own."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

from airflow_glue_etl.runtime.store.notes import Note

DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)((?:(?:[-_/.:T ]|/(?:month|day|hour|hr|m+|d+|h+)=)?\d\d?){1,5})", re.I)
_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    "|nov(?:ember)?|dec(?:ember)?"
)
_WEEKDAY = "(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
CALENDAR_WORD = re.compile(rf"(?<![a-z])(?:{_MONTH}|{_WEEKDAY})(?![a-z])", re.I)
_YEAR_LAST = re.compile(
    rf"""(?<!\d)(?<!\d[-_./])
        ( \d\d?([-_./])\d\d?\2 | (\d\d?[-_./ ]?)?(?<![a-z])({_MONTH})[-_./ ]?(\d\d?[-_., ]+)? )
        (19|20)\d\d(?!\d)""",
    re.I | re.VERBOSE,
)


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
    map_index: int = -1
    """Of a mapped task, whose days within one run come in the order of its list."""

    @classmethod
    def of(cls, source: str, task: str = "", run_end: datetime | None = None, map_index: int = -1) -> Day | None:
        """`task` names the one whose template gave the source. None if nothing dates the source."""
        path = _YEAR_LAST.sub("*", source)
        dates = [
            "-".join([year, *(part.zfill(2) for part in re.findall(r"\d\d?", rest))])
            for year, rest in DATE.findall(path)
        ]
        # A mapped task gets its source ready made, and its list may as well be one of regions.
        is_listed = map_index >= 0 and path != source
        if not (dates or is_listed or (task and run_end)):
            return None
        shape = re.sub(r"\*[-_/T ]\d\d(?=/|$)", "*", DATE.sub("*", path))  # An hour may follow the year.
        series = [shape.rstrip("/")] * bool(dates or is_listed) + [task] * bool(task and not is_listed)
        end = run_end.astimezone(UTC).isoformat() if run_end else ""
        return cls(source.rstrip("/"), series, " ".join(dates), end, map_index if is_listed else -1)

    def is_after(self, other: Day) -> bool:
        if self.source == other.source or set(self.series).isdisjoint(other.series):
            return False
        if self.date and other.date and self.date != other.date:
            return self.date > other.date
        if self.run_end == other.run_end:
            return self.map_index > other.map_index >= 0 and bool(self.run_end)
        return self.run_end > other.run_end > ""

    def later(self, latest: Mapping[str, Day]) -> Day | None:
        """`latest` has the latest day of each series that the table has had."""
        return next((day for day in latest.values() if day.is_after(self)), None)

    def added_to(self, latest: Mapping[str, Day]) -> dict[str, Day]:
        return {**latest, **{each: self for each in self.series if not latest.get(each, self).is_after(self)}}
