"""Every batch that a pipeline has sealed, and what became of it."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.pipeline.run_plan import Progress
from airflow_glue_etl.pipeline.targets import target_of
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import DiscardedBatches, RemovedBatches
from airflow_glue_etl.runtime.store.receipt import OUTCOMES, LedgerEntry
from airflow_glue_etl.runtime.store.records import Manifest

_CHUNK = 250


@dataclass(frozen=True)
class Batch:
    manifest: Manifest
    state: str
    """As in the ledger; or `pending`; or `missing`, if the table has lost it and its data is no longer kept."""
    entry: LedgerEntry = field(default_factory=dict)
    discard: dict[str, Any] | None = None

    @property
    def note(self) -> str:
        if self.state == "discarded" and self.discard:
            return f"given up by {self.discard['by']}: {self.discard['reason']}"
        return ", ".join(f"{self.entry[name]:,} {name}" for name in OUTCOMES if self.entry.get(name))

    def summary(self) -> dict[str, Any]:
        manifest = self.manifest
        return {
            "id": manifest.id,
            "begun": datetime.fromtimestamp(manifest.number // 1_000_000, UTC),
            "state": self.state,
            "files": len(manifest.sources),
            "rows": manifest.rows,
            "quarantined": manifest.rows_quarantined,
            "note": self.note,
        }


@dataclass(frozen=True)
class SealedBatches:
    batches: list[Batch]
    """Oldest first."""
    problems: list[str]


def read_batches(aws: Clients, pipeline: Pipeline, progress: Progress) -> SealedBatches:
    """By the ledger, which is the truth, so this wakes the warehouse."""
    store, target = Store(aws.s3, pipeline.root), target_of(pipeline)
    sealed, history = target.batch_ids(store), target.batch_ids(store, "history")
    if not (sealed or history):
        return SealedBatches([], [])
    # Read before the ledger: a load that ends in between must not look like one that the table has lost.
    receipt, given_up = target.receipt(store), store.read(DiscardedBatches).batches
    ledger = target.read_ledger(aws, store, sorted({*history, *sealed}), receipt, progress)
    manifests = {manifest.id: manifest for manifest in ledger.pending}
    kept = sorted(set(sealed).difference(history, manifests))
    for folder, batch_ids in ("sealed", kept), ("history", history):
        manifests |= {manifest.id: manifest for manifest in _read_manifests(store, batch_ids, folder, progress)}

    removed, batches = store.read(RemovedBatches).through, []
    for batch_id, manifest in sorted(manifests.items()):
        entry = ledger.entries.get(batch_id) or (manifest.load if ledger.trusts_history else None) or {}
        unloaded = "discarded" if batch_id in given_up else "missing" if batch_id <= removed else "pending"
        batches.append(Batch(manifest, entry.get("state", unloaded), entry, given_up.get(batch_id)))
    return SealedBatches(batches, ledger.problems)


def _read_manifests(store: Store, batch_ids: Sequence[str], folder: str, progress: Progress) -> Iterator[Manifest]:
    chunks = [batch_ids[start : start + _CHUNK] for start in range(0, len(batch_ids), _CHUNK)]
    with ThreadPoolExecutor(4) as pool:  # each reads ten at a time
        for number, manifests in enumerate(pool.map(lambda chunk: store.manifests(chunk, folder), chunks)):
            progress(f"Read {number * _CHUNK + len(manifests):,} of {len(batch_ids):,} manifests in {folder}/")
            yield from manifests
