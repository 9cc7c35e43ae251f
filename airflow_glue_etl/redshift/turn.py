"""Whether it is a source's turn, where several load one table by key and nothing in the rows says which is newer."""

import logging
from typing import Any

from airflow_glue_etl.redshift.pending import Backlog
from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.store.days import Day
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.table_rules import ACCEPT

log = logging.getLogger(__name__)


class Overtaken(PermanentError):
    """A day that has yet to be loaded was seen before an earlier day, so its files need later places."""

    def __init__(self, after: int) -> None:
        super().__init__("An earlier day has been loaded since this one's files were seen.")
        self.after = after


def start_again(target: TargetTable) -> str:
    return f"drop the table and its ledger, {target.ledger}, and clear each day's task"


class Turn:
    def __init__(self, store: Store, target: TargetTable, memo: dict[str, Any], accept: bool) -> None:
        self.store, self.target, self.memo, self.accept = store, target, memo, accept

    @property
    def later_day(self) -> str | None:
        """The source of one that the table has had, as `take` found."""
        return self.memo.get("later_day")

    def take(self, day: Day, found: Backlog) -> dict[str, Day]:
        """Gives each series' latest day, as it will be once the pending batches are loaded."""
        target, others, dropped = self.target, found.totals.others_newest, found.table.dropped
        latest = next((each.days for each in found.loaders() if each.days), {}) if others or dropped else {}
        self.memo["later_day"] = later.source if (later := day.later(latest)) else None
        if later and target.mode == "snapshot":
            if self.accept:
                return day.added_to({series: each for series, each in latest.items() if not each.is_after(day)})
            log.warning(
                "%s has had %s, so this snapshot is passed over. accept=True loads it.", target.table, later.source
            )
        by_delivery = target.mode != "snapshot" and not target.version
        is_behind = any(file.delivery < others and not file.inherited for file in found.pending[-1].sources)
        if by_delivery and is_behind and not (self.later_day or found.entries):
            raise Overtaken(others)
        latest = {} if dropped else latest
        return day.added_to(latest) if by_delivery or target.mode == "snapshot" else latest

    def passes_over(self, found: Backlog) -> bool:
        """Whether the pending batches are a snapshot that is older than the table."""
        return bool(self.target.mode == "snapshot" and self.later_day and self.refusal(found))

    def refusal(self, found: Backlog) -> PermanentError | None:
        """What to say if the load would change a stored row. None if it may."""
        target, totals = self.target, found.totals
        if self.accept or not (totals.others_newest or totals.newest_delivery) or target.mode == "append":
            return None
        if self.later_day:
            return PermanentError(
                f"This day is out of turn: {target.table} has had {self.later_day}, and nothing in the rows says which "
                "are the newer. To load days in any order, set target.version, which may be a folder such as dt=; then "
                f"{start_again(target)}. Or run with {ACCEPT} to load this day's new files over the later days' rows."
            )
        if target.version or (totals.newest_delivery and not found.lost_journal):
            return None
        if found.lost_journal:
            return PermanentError(
                f"The order in which {target.table} had its files was kept in {found.lost_journal}, and is gone or out "
                "of reach. This load would change its rows, perhaps to older ones. Remove or exclude any file whose "
                f"time in S3 is later than that of a file with newer rows, and run with {ACCEPT}."
            )
        if not (other := JournalIndex.read(self.store).overlaps):
            return None
        return PermanentError(
            f"{target.table} has had some of these files before, from {other}. They would change its rows, "
            f"perhaps to older ones. Remove or exclude the files that it has had, or run with {ACCEPT} to let them "
            "decide."
        )
