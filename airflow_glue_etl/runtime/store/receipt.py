"""What S3 knows of a table's ledger, so that a run with nothing new can leave the warehouse asleep."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from airflow_glue_etl.runtime.store.notes import Note

log = logging.getLogger(__name__)

OUTCOMES = ("inserted", "updated", "deleted", "unchanged", "stale")
COUNTS = (*OUTCOMES, "superseded", "quarantined", "filtered", "rows_read")

LedgerEntry = dict[str, Any]
"""A ledger row: `state` (loaded, superseded or discarded), `task`, `load_number`, and the `COUNTS`."""


@dataclass(frozen=True)
class Receipt(Note):
    """A copy of a target's ledger, stored as a note about that target. It may lag behind, but never runs ahead."""

    NAME = "receipts"

    target: str = ""
    """Warehouse, database and table; or an S3 path."""
    batches: dict[str, LedgerEntry] = field(default_factory=dict)
    """By batch id, for the batches whose data is still kept."""
    load_seconds: float | None = None

    def summary(self, table: str, is_ours: Callable[[str], bool]) -> dict[str, Any]:
        """What a task loaded, in any of its tries. `is_ours` is asked of each entry's `task`."""
        ours = {batch: entry for batch, entry in self.batches.items() if is_ours(entry["task"])}
        counts = {name: sum(entry[name] for entry in ours.values()) for name in COUNTS}
        loaded = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())
        log.info("%s: %s.", table, loaded if ours else "no batch was pending")
        return {"table": table, "batches": sorted(ours), **counts}
