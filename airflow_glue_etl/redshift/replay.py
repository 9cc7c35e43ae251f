"""Which of the kept batches give their rows back to a table that has lost them."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.runtime.store.batches import readings_of
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.records import Manifest
from airflow_glue_etl.runtime.store.selection import each_snapshot_counts, newer_snapshots


def can_rebuild(store: Store, target: TargetTable, batches: Sequence[Manifest]) -> bool:
    """Whether these do without the batches before them."""
    if (is_reset := any(batch.complete for batch in batches)) or target.mode != "snapshot":
        return is_reset
    kept = {file.version for batch in batches for file in (*batch.sources, *batch.skipped)}
    oldest = min((batch.group for batch in batches if batch.sources), default=0)
    # An old snapshot is read again when it is moved.
    newer = (file for file in JournalIndex.read(store).files.values() if file.group > oldest)
    expired = readings_of(store, (file for file in newer if file.version not in kept)).values()
    newest_expired = max((file.group for file in expired), default=0)
    return any(_stands_alone(target, snapshot) for snapshot in newer_snapshots(batches, newest_expired))


def outdated(target: TargetTable, batches: Sequence[Manifest], lost: Collection[str], has_gap: bool) -> set[str]:
    """Those before a reset that its batches would not replace.

    `lost` were loaded into a table that is gone, and `has_gap` is whether earlier ones have expired.
    """
    read, of_snapshots = [batch for batch in batches if batch.sources], target.mode == "snapshot"
    resets = [new for old, new in pairwise(read) if new.complete and not (of_snapshots and new.group > old.group)]
    if not resets:
        return set()
    reset, before = resets[-1], read[: read.index(resets[-1])]
    if of_snapshots:
        is_broken = has_gap or any(batch.rules != reset.rules for batch in before)
        return {batch.id for batch in before} if is_broken and not _stands_alone(target, before[-1]) else set()
    places = {(file.name, file.etag): file.delivery for file in reset.sources if not file.first}
    placed_anew = (b for b in before if all(places.get((f.name, f.etag), 0) > f.delivery for f in b.sources))
    unnamed = (batch for batch in before if batch.id in lost and batch.names_no_file)
    return {batch.id for batch in (*placed_anew, *unnamed)}


def _stands_alone(target: TargetTable, snapshot: Manifest) -> bool:
    """Whether it gives the same table whatever snapshots came before it."""
    return not (each_snapshot_counts(target.version, target.insert_only) or snapshot.quarantined)
