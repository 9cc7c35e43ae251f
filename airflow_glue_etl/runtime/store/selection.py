"""Decide which pending batches, and which of their files, go into the next transaction."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from airflow_glue_etl.runtime.store.records import Manifest

MAX_BATCHES = 200
ACCEPT_ADVICE = 'If that is right, run again with {"accept": true}; if not, deliver a newer snapshot.'


@dataclass(frozen=True)
class Selection:
    states: list[tuple[Manifest, str]]
    """Each batch with the state that the ledger will give it: loaded, superseded or discarded."""
    left_out: set[tuple[int, str]]
    """(batch number, source file) of the files in loaded batches that a later batch has read again."""

    @property
    def loaded(self) -> list[Manifest]:
        return [batch for batch, state in self.states if state == "loaded"]


def read_again(batch: Manifest, pending: Sequence[Manifest]) -> set[str]:
    """The batch's files of which a later batch has read any version."""
    later = {file.name for other in pending if other.id > batch.id for file in other.sources}
    return later.intersection(file.name for file in batch.sources)


def select(
    mode: str,
    pending: Sequence[Manifest],
    *,
    discarded: Collection[str] = (),
    refused: Collection[int] = (),
    newest_delivery: int = 0,
    limit: int = MAX_BATCHES,
) -> Selection:
    """A rewritten file's earlier version is loaded too, as it would have been had no run failed, unless it was refused.

    `newest_delivery` is the snapshot that the table holds.
    """
    live = [batch for batch in pending if batch.id not in discarded]
    if mode == "snapshot":
        newest = _newest_snapshot(live, newest_delivery)
        superseded, left_out = {batch.id for batch in live if batch is not newest}, set[tuple[int, str]]()
    else:
        superseded, left_out = _superseded_files(mode, live, refused)

    states = [
        (batch, "discarded" if batch.id in discarded else "superseded" if batch.id in superseded else "loaded")
        for batch in pending[:limit]
    ]
    chosen = {batch.number for batch, state in states if state == "loaded"}
    return Selection(states, {pair for pair in left_out if pair[0] in chosen})


def _superseded_files(
    mode: str, batches: Sequence[Manifest], refused: Collection[int]
) -> tuple[set[str], set[tuple[int, str]]]:
    superseded, left_out = set(), set()
    later: dict[str, set[int]] = {}
    for batch in reversed(batches):
        any_version = mode == "append" or batch.number in refused
        # A batch from another pipeline may hold several versions of one file.
        unmatched = {
            file.name
            for file in batch.sources
            if file.name not in later or not (any_version or file.delivery in later[file.name])
        }
        again = {file.name for file in batch.sources} - unmatched
        if again and not unmatched:
            superseded.add(batch.id)
        left_out |= {(batch.number, name) for name in again}
        for file in batch.sources:
            later.setdefault(file.name, set()).add(file.delivery)
    return superseded, left_out


def _newest_snapshot(batches: Sequence[Manifest], loaded: int) -> Manifest | None:
    newest = None
    for batch in batches:
        group = max((file.group for file in batch.sources), default=-1)
        # Reading a snapshot again after some of its files have expired must not delete their rows.
        partial = any(file.group_size > len(batch.sources) for file in batch.sources)
        if group > loaded or (group == loaded and not partial):
            newest, loaded = batch, group
    return newest
