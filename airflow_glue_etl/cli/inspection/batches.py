"""Every batch that a pipeline has sealed, and what became of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.pipeline.table import destination
from airflow_glue_etl.redshift.pending import TableLost, read_backlog
from airflow_glue_etl.redshift.warehouse import Warehouse
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.lake_versions import TableVersions
from airflow_glue_etl.runtime.store.notes import DiscardedBatches, RemovedBatches
from airflow_glue_etl.runtime.store.receipt import OUTCOMES, Entry, Receipt
from airflow_glue_etl.runtime.store.records import Manifest

Progress = Callable[[str], None]

_CHUNK = 250


@dataclass(frozen=True)
class Batch:
    manifest: Manifest
    state: str
    """As in the ledger; or `pending`; or `missing`, if the table has lost it and its data is no longer kept."""
    entry: Entry = field(default_factory=dict)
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
class Shelves:
    batches: list[Batch]
    """Oldest first."""
    problems: list[str]


def receipt_of(store: Store, pipeline: Pipeline) -> Receipt:
    return store.read(Receipt, str(pipeline.target and (pipeline.target.path or destination(pipeline))))


def read_batches(aws: Clients, pipeline: Pipeline, progress: Progress) -> Shelves:
    """By the ledger, which is the truth, so this wakes the warehouse."""
    store = Store(aws.s3, pipeline.root)
    sealed, history = store.batch_ids(), store.batch_ids("history")
    if not pipeline.target or not (sealed or history):
        return Shelves([], [])
    # Read before the ledger: a load that ends in between must not look like one that the table has lost.
    receipt, given_up = receipt_of(store, pipeline), store.read(DiscardedBatches).batches
    manifests: dict[str, Manifest] = {}
    published = False
    if path := pipeline.target.path:
        versions = TableVersions(store.objects, path)
        published = bool(versions.listing())
        entries, problems = (receipt.batches, []) if published else ({}, [versions.reset_advice])
    else:
        progress(f"Reading the ledger of {pipeline.target.table}")
        entries, manifests, problems = _ask_ledger(aws, store, pipeline, sorted({*history, *sealed}), receipt)
    kept = sorted(set(sealed).difference(history, manifests))
    for shelf, batch_ids in ("sealed", kept), ("history", history):
        manifests |= {manifest.id: manifest for manifest in _read_manifests(store, batch_ids, shelf, progress)}

    removed, batches = store.read(RemovedBatches).through, []
    for batch_id, manifest in sorted(manifests.items()):
        entry = entries.get(batch_id) or (manifest.load if published else None) or {}
        unloaded = "discarded" if batch_id in given_up else "missing" if batch_id <= removed else "pending"
        batches.append(Batch(manifest, entry.get("state", unloaded), entry, given_up.get(batch_id)))
    return Shelves(batches, problems)


def _ask_ledger(
    aws: Clients, store: Store, pipeline: Pipeline, batch_ids: Sequence[str], receipt: Receipt
) -> tuple[dict[str, Entry], dict[str, Manifest], list[str]]:
    """Its entries, the manifests of the pending batches, and what is wrong with the table."""
    where = destination(pipeline)
    try:
        found = read_backlog(Warehouse(aws, where.address), store, where.target, batch_ids)
    except TableLost as lost:
        return {}, {}, [str(lost)]
    pending = {manifest.id: manifest for manifest in found.pending}
    lacking = pending.keys() & receipt.batches
    problem = (
        f"{where.target.table} was dropped or restored, and lacks {len(lacking):,} of its loaded batches. "
        "The next run that has something new loads them again."
    )
    return found.entries, pending, [problem] if lacking else []


def _read_manifests(store: Store, batch_ids: Sequence[str], shelf: str, progress: Progress) -> Iterator[Manifest]:
    chunks = [batch_ids[start : start + _CHUNK] for start in range(0, len(batch_ids), _CHUNK)]
    with ThreadPoolExecutor(4) as pool:  # each reads ten at a time
        for number, manifests in enumerate(pool.map(lambda chunk: store.manifests(chunk, shelf), chunks)):
            progress(f"Read {number * _CHUNK + len(manifests):,} of {len(batch_ids):,} manifests in {shelf}/")
            yield from manifests
