"""A pipeline's recent past, read from S3 alone, so that a report never wakes the warehouse."""

from dataclasses import dataclass, field
from typing import Any

from airflow_glue_etl.runtime.quality.publish import recent_results
from airflow_glue_etl.runtime.quality.result import QualityResult
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import DiscardedBatches
from airflow_glue_etl.runtime.store.receipt import Receipt
from airflow_glue_etl.runtime.store.records import Manifest


@dataclass(frozen=True)
class BatchLoad:
    manifest: Manifest
    entry: dict[str, Any]
    """The batch's row in the ledger; empty while the batch is pending."""


@dataclass(frozen=True)
class History:
    pipeline: str
    loads: list[BatchLoad] = field(default_factory=list)
    """Oldest first, like `results`."""
    results: list[QualityResult] = field(default_factory=list)
    batches: int = 0
    """In all, of which `loads` are the last."""
    error: str | None = None


def read_history(pipeline: str, store: Store, receipt: Receipt, count: int) -> History:
    sealed = store.batch_ids()
    removed = sorted(set(store.batch_ids("history")).difference(sealed))
    shown = set(sorted([*removed, *sealed])[-count:])
    manifests = [
        *store.manifests(shown.intersection(removed), "history"),
        *store.manifests(shown.intersection(sealed)),
    ]
    entries = {batch: {"state": "discarded"} for batch in store.read(DiscardedBatches).batches} | receipt.batches
    loads = [
        BatchLoad(manifest, manifest.load or entries.get(manifest.id, {}))
        for manifest in sorted(manifests, key=lambda manifest: manifest.id)
    ]
    return History(pipeline, loads, recent_results(store, count), len(removed) + len(sealed))
