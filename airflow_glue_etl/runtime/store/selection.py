"""Decide which pending batches, and which of their files, go into the next transaction."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from airflow_glue_etl.runtime.store.records import Manifest, SourceFile
from airflow_glue_etl.runtime.store.table_rules import ACCEPT

MAX_BATCHES = 200
ACCEPT_ADVICE = f"If that is right, run again with {ACCEPT}; if not, deliver a newer snapshot."

BatchFile = tuple[int, str]
"""A batch's number, and the name of one of its source files."""


@dataclass(frozen=True)
class Selection:
    states: list[tuple[Manifest, str]]
    """Each batch with the state that the ledger will give it: loaded, superseded or discarded."""
    left_out: set[BatchFile]
    """The files in loaded batches that a later batch has read again, or that are withdrawn."""
    mended: set[str] = field(default_factory=set)
    """The files whose first version was refused, so that a later one takes its place in the order."""

    @property
    def loaded(self) -> list[Manifest]:
        return [batch for batch, state in self.states if state == "loaded"]


def each_snapshot_counts(version: str | None, insert_only: Collection[str]) -> bool:
    """Whether a table of snapshots depends on more than the newest."""
    return bool(version or insert_only)


def read_again(batch: Manifest, pending: Sequence[Manifest]) -> set[str]:
    """The batch's files of which a later batch has read any version."""
    later = {file.name for other in pending if other.id > batch.id for file in other.sources}
    return later.intersection(file.name for file in batch.sources)


def select(
    mode: str,
    pending: Sequence[Manifest],
    *,
    on_rewrite: str | None = None,
    each_snapshot: bool = False,
    discarded: Collection[str] = (),
    outdated: Collection[str] = (),
    refused: Collection[int] = (),
    withdrawn: Collection[BatchFile] = (),
    newest_delivery: int = 0,
    limit: int = MAX_BATCHES,
) -> Selection:
    """A rewritten file's earlier version is loaded too, as it would have been had no run failed, unless it was refused.

    `newest_delivery` is the snapshot that the table holds.
    """
    live = [batch for batch in pending if batch.id not in discarded and batch.id not in outdated]
    left_out, mended = set[BatchFile](), set[str]()
    if mode == "snapshot":
        given_up = {*refused, *(number for number, _ in withdrawn)}
        newer = newer_snapshots([batch for batch in live if batch.number not in given_up], newest_delivery)
        # A row in quarantine leaves its key as the snapshot before had it.
        whole = [place for place, batch in enumerate(newer) if not (each_snapshot or batch.quarantined)]
        wanted = newer[max(whole, default=0) :]
        superseded = {batch.id for batch in live} - {batch.id for batch in wanted[:1]}
        limit = min(limit, pending.index(wanted[1])) if wanted[1:] else limit
    else:
        left_out = {*withdrawn, *_read_later(live, mode, on_rewrite == "correction", refused)}
        given_way = {*withdrawn, *(pair for pair in left_out if pair[0] in refused)}
        if mode == "append" and not on_rewrite and (rewrite := _first_rewrite(live, given_way)):
            # It is judged against the stored rows, and may be refused, so the batches before it go first and whole.
            limit = min(limit, pending.index(rewrite))
            left_out = given_way | _read_later(live[: live.index(rewrite)], mode, False, refused)
        superseded = {b.id for b in live if b.sources and all((b.number, f.name) in left_out for f in b.sources)}
        firsts = (file for batch in live if batch.number in refused for file in batch.sources if not file.first)
        mended = set() if on_rewrite else {file.name for file in firsts}

    superseded.update(outdated)
    states = [
        (batch, "discarded" if batch.id in discarded else "superseded" if batch.id in superseded else "loaded")
        for batch in pending[:limit]
    ]
    chosen = {batch.number for batch, state in states if state == "loaded"}
    return Selection(states, {pair for pair in left_out if pair[0] in chosen}, mended)


def _read_later(batches: Sequence[Manifest], mode: str, replaces: bool, refused: Collection[int]) -> set[BatchFile]:
    """`replaces` is whether a later version of a file does away with earlier ones, unless it is settled."""
    left_out, remade_later = set(), False
    later: dict[str, list[SourceFile]] = {}

    def gives_way(old: SourceFile, new: SourceFile) -> bool:
        return old.delivery == new.delivery or (new.corrects(replaces) and old.delivery >= new.corrects_from)

    for batch in reversed(batches):
        # A table's rows are made again from all files at once, and the later batch may not fit the transaction.
        stands = batch.complete and not remade_later and mode != "append" and batch.number not in refused
        # A batch from another pipeline may hold several versions of one file.
        unmatched = {
            file.name
            for file in batch.sources
            if stands or not any(batch.number in refused or gives_way(file, new) for new in later.get(file.name, ()))
        }
        left_out |= {(batch.number, file.name) for file in batch.sources if file.name not in unmatched}
        remade_later |= batch.complete
        for file in batch.sources:
            later.setdefault(file.name, []).append(file)
    return left_out


def _first_rewrite(batches: Sequence[Manifest], left_out: Collection[BatchFile]) -> Manifest | None:
    """The first batch that has another version of a file in an earlier one."""
    deliveries: dict[str, int] = {}
    for batch in batches:
        own = {file.name: file.delivery for file in batch.sources if (batch.number, file.name) not in left_out}
        if any(deliveries.get(name, delivery) != delivery for name, delivery in own.items()):
            return batch
        deliveries |= own
    return None


def newer_snapshots(batches: Sequence[Manifest], loaded: int) -> list[Manifest]:
    """Those that would be loaded over the snapshot `loaded`. Of several readings of one, the last."""
    newer = {}
    for batch in (batch for batch in batches if batch.sources):
        # Reading a snapshot again after some of its files have expired must not delete their rows.
        partial = any(file.group_size > len(batch.sources) for file in batch.sources)
        if batch.group > loaded or (batch.group == loaded and not partial):
            newer[batch.group], loaded = batch, batch.group
    return list(newer.values())
