"""What S3 knows of a table's ledger, so that a run with nothing new can leave the warehouse asleep."""

from __future__ import annotations

import logging
import time
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from airflow_glue_etl.aws.waiting import Attempt, Result
from airflow_glue_etl.redshift.sql.ledger import COUNTS
from airflow_glue_etl.runtime.store.folder import Store

log = logging.getLogger(__name__)

Entry = dict[str, Any]
"""A ledger row: `state` (loaded, superseded or discarded), `task`, `load_number`, and the counts of rows."""


@dataclass
class Receipt:
    """Written only after reading the ledger, so it may lag behind it but never runs ahead."""

    target: str
    """Warehouse, database and table; or an S3 path."""
    batches: dict[str, Entry] = field(default_factory=dict)
    """By batch id, for the batches whose data is still kept."""
    load_seconds: float | None = None

    @classmethod
    def read(cls, store: Store, target: str) -> Receipt:
        return cls(**(store.note(_name(target)) or {"target": target}))

    def write(self, store: Store) -> None:
        store.write_note(_name(self.target), vars(self))

    def summary(self, table: str, attempt: Attempt) -> Result:
        """What this task loaded, in this try or an earlier one."""
        ours = {batch: entry for batch, entry in self.batches.items() if attempt.made(entry["task"])}
        counts = {name: sum(entry[name] for entry in ours.values()) for name in COUNTS}
        loaded = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())
        log.info("%s: %s.", table, loaded if ours else "no batch was pending")
        return {"table": table, "batches": sorted(ours), **counts}


def _name(target: str) -> str:
    return f"receipts/{sha256(target.encode()).hexdigest()[:16]}"


def discarded(store: Store) -> dict[str, dict[str, Any]]:
    """The batches that were given up, each with `reason`, `by` and `at`."""
    batches: dict[str, dict[str, Any]] = store.note("discarded").get("batches", {})
    return batches


def discard(store: Store, batch_id: str, reason: str, by: str) -> None:
    """The next load writes this to the ledger in place of the batch's rows."""
    record = {"reason": reason, "by": by, "at": time.time()}
    store.write_note("discarded", {"batches": {**discarded(store), batch_id: record}})
