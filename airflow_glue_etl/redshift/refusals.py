"""What a load does about a batch that the table refuses: go on without the files that have been mended or removed."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from airflow_glue_etl.redshift.sql.target import RefusedBatch, UnclearRewrite
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.records import Manifest
from airflow_glue_etl.runtime.store.selection import BatchFile, read_again

log = logging.getLogger(__name__)


class Refusals:
    def __init__(self, store: Store, memo: dict[str, Any], of_snapshots: bool) -> None:
        self.store, self.of_snapshots = store, of_snapshots
        self.refused: list[int] = memo.setdefault("refused", [])
        """The batches that go without the files of which a later batch has any version."""
        self.abandoned: list[int] = memo.setdefault("abandoned", [])
        """Those that go without the files that have left the source, too."""

    def withdrawn(self, pending: Sequence[Manifest]) -> set[BatchFile]:
        return {(each.number, name) for each in pending if each.number in self.abandoned for name in self._gone(each)}

    def suspect(self, pending: Sequence[Manifest]) -> int | None:
        """The batch to blame for bad data that Redshift does not place: one that can be tried in another way."""
        hopeful = (batch for batch in pending if self._mended(batch, pending))
        removed = (batch for batch in pending if batch.number not in self.abandoned and self._gone(batch))
        return next((batch.number for batches in (hopeful, removed, pending) for batch in batches), None)

    def set_aside(self, refusal: RefusedBatch, pending: Sequence[Manifest], advice: str) -> None:
        """Raises if there is nothing left to try."""
        batch = next((batch for batch in pending if batch.number == refusal.batch), None)
        if is_unclear := isinstance(refusal, UnclearRewrite):
            batch = self._taken_back(pending) or batch
        if batch and not is_unclear and (files := self._mended(batch, pending)):
            log.warning("%s Trying later versions of %d of its files, such as %s.", refusal, len(files), min(files))
            self.refused.append(batch.number)
        elif not (batch and self.abandon(batch, str(refusal))):
            remedy = f" The batch stays pending; `glue-etl batch discard` gives up {batch.id}." if batch else ""
            raise RefusedBatch(refusal.batch, f"{refusal}{remedy} {advice}".strip()) from None

    def abandon(self, batch: Manifest, reason: str) -> bool:
        """Go on without its files that have left the source. False if that changes nothing."""
        if batch.number in self.abandoned or not (files := self._gone(batch)):
            return False
        log.warning(
            "%s %d of its files, such as %s, have been removed, so the load goes on without them. "
            "The batch's rows are kept in %s.",
            *(reason, len(files), min(files), self._quarantine(batch)),
        )
        self.abandoned.append(batch.number)
        if self.of_snapshots:  # It may have been what an earlier one gave way to.
            self.refused.clear()
        return True

    def _mended(self, batch: Manifest, pending: Sequence[Manifest]) -> set[str]:
        if batch.number in self.refused:
            return set()
        standing = [each for each in pending if not (self.of_snapshots and each.number in self.abandoned)]
        outdone = self.of_snapshots and any(later.id > batch.id and later.sources for later in standing)
        return {file.name for file in batch.sources} if outdone else read_again(batch, standing)

    def _taken_back(self, pending: Sequence[Manifest]) -> Manifest | None:
        """A batch with a rewritten file that has since been removed."""
        untried = (batch for batch in pending if batch.number not in self.abandoned)
        return next((each for each in untried if any(f.first and f.name in self._left for f in each.sources)), None)

    def _gone(self, batch: Manifest) -> set[str]:
        return self._left.intersection(file.name for file in batch.sources)

    @cached_property
    def _left(self) -> set[str]:
        """The names of the files that have left the source."""
        return {file.name for file in JournalIndex.read(self.store).left()}

    def _quarantine(self, batch: Manifest) -> str:
        folder = f"{self.store.quarantine_folder(batch.id)}refused/"
        self.store.objects.copy_into(folder, (file.url for file in batch.data))
        return folder
