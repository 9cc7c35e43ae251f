"""The order of the days that sources such as `dt={{ ds }}/` load into one table, each through a journal of its own."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.store.table_rules import ACCEPT

_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)((?:(?:[-_/.:T ]|/(?:month|day|hour|m+|d+|h+)=)?\d\d?){1,5})", re.I)


class Overtaken(PermanentError):
    """A day that has yet to be loaded was seen before an earlier day, so its files need later places."""

    def __init__(self, after: int) -> None:
        super().__init__("An earlier day has been loaded since this one's files were seen.")
        self.after = after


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


def out_of_turn(target: TargetTable, later: str | None) -> PermanentError:
    return PermanentError(
        f"This day is out of turn: {target.table} has had {later}, and nothing in the rows says which are the newer. "
        "To load days in any order, set target.version, which may be a folder such as dt=; then drop the table and "
        f"its ledger, {target.ledger}, and clear each day's task. Or run with {ACCEPT} to let this day's files count "
        "from when a task first saw them."
    )
