"""The order of the days that sources such as `dt={{ ds }}/` load into one table, each through a journal of its own."""

from __future__ import annotations

import re
from dataclasses import dataclass
from hashlib import sha256

from airflow_glue_etl.runtime.store.folder import Store

_DATED = re.compile(r"(s3://[^/]+/.*?)(?<!\d)((?:19|20)\d\d(?:(?:[-_/.:T ]|/(?:month|day|hour)=)?\d\d?){1,5})")


@dataclass(frozen=True)
class Day:
    store: Store
    register: str
    """A folder with an empty object for each day of the series and its newest delivery."""
    date: str

    @classmethod
    def of(cls, store: Store, target: str, source: str) -> Day | None:
        """None if the source's path has no date that begins with its year."""
        if not (match := _DATED.match(source)):
            return None
        series = sha256(f"{target} {match[1]}".encode()).hexdigest()[:16]
        year, parts = match[2][:4], re.findall(r"\d\d?", match[2][4:])
        date = "-".join([year, *(part.zfill(2) for part in parts)])
        return cls(store, f"{store.root.rstrip('/').rpartition('/')[0]}/days/{series}/", date)

    def note(self, delivery: int) -> None:
        self.store.objects.write(f"{self.register}{self.date}@{delivery}", b"")

    def out_of_turn(self, loaded: int) -> str | None:
        """A day that is later than this one, or earlier but seen later, among the deliveries up to `loaded`."""
        names = (item.url.removeprefix(self.register).split("@") for item in self.store.objects.list(self.register))
        days = [(date, int(delivery)) for date, delivery in names]
        ours = max((delivery for date, delivery in days if date == self.date), default=0)
        others = ((date, delivery) for date, delivery in days if date != self.date and delivery <= loaded)
        return max((date for date, delivery in others if date > self.date or delivery > ours), default=None)
