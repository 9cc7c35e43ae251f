"""Remove what is no longer needed from a pipeline's folder. A pending batch is never touched."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal import journal_again
from airflow_glue_etl.runtime.store.notes import DiscardedBatches, RemovedBatches
from airflow_glue_etl.runtime.store.receipt import Receipt
from airflow_glue_etl.runtime.store.records import batch_number

log = logging.getLogger(__name__)

LONGEST_RUN_DAYS = 7
"""Glue's longest timeout. Younger output without a manifest may be a live run's."""


def discard(store: Store, batch_id: str, reason: str, by: str) -> None:
    """Give up a pending batch. It is removed like any other once a load has written that to the ledger."""
    record = {"reason": reason, "by": by, "at": time.time()}
    journal_again(store, batch_id)
    store.write(DiscardedBatches({**store.read(DiscardedBatches).batches, batch_id: record}))


def _older_than(days: float, name: str) -> bool:
    number = name.partition("-")[0]
    return number.isdigit() and batch_number(name) < (time.time() - days * 86_400) * 1_000_000


def clean_up(store: Store, sealed: Sequence[str], receipt: Receipt, days: float) -> None:
    expired = list(takewhile(lambda batch: batch in receipt.batches and _older_than(days, batch), sealed))
    if expired:
        store.write(RemovedBatches(max(expired[-1], store.read(RemovedBatches).through)))
        for manifest in store.manifests(expired):
            record = replace(manifest, data=[], load=receipt.batches[manifest.id])
            store.objects.write(store.manifest_url(manifest.id, "history"), record.encode())
            store.objects.delete_under(store.batch_folder(manifest.id))
            store.objects.delete(store.root, [store.manifest_url(manifest.id)])
        log.info("Removed %d loaded batches older than %g days.", len(expired), days)

    def leftovers(kind: str) -> list[str]:
        return list(store.objects.folders(f"{store.root}{kind}/"))

    unsealed = [f"batches/{name}" for name in set(leftovers("batches")).difference(sealed)]
    # A script's newest output may be all that a dead worker left of a run; the next run seals it.
    outputs = [f"outputs/{name}" for name in leftovers("outputs")[:-1]]
    for folder in [*unsealed, *outputs, *(f"loads/{name}" for name in leftovers("loads"))]:
        name = folder.partition("/")[2]
        if _older_than(max(days, LONGEST_RUN_DAYS), name) and not store.objects.find(store.manifest_url(name)):
            store.objects.delete_under(f"{store.root}{folder}/")
