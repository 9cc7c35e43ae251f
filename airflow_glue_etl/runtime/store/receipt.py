"""What S3 knows of a table's ledger, so that a run with nothing new can leave the warehouse asleep."""

import logging
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from airflow_glue_etl.runtime.store.days import Day
from airflow_glue_etl.runtime.store.notes import Note
from airflow_glue_etl.runtime.store.records import Manifest
from airflow_glue_etl.runtime.store.table_rules import TableRules

log = logging.getLogger(__name__)

OUTCOMES = ("inserted", "updated", "deleted", "unchanged", "stale")
COUNTS = (*OUTCOMES, "superseded", "quarantined", "filtered", "rows_read")

LedgerEntry = dict[str, Any]
"""A ledger row: `state` (loaded, superseded or discarded), `task`, `load_number`, and the `COUNTS`."""


@dataclass(frozen=True)
class Receipt(Note):
    """A copy of a target's ledger, stored as a note about that target. It may lag behind, but never runs ahead."""

    NAME = "receipts"
    VERSION = 2

    target: str = ""
    """Warehouse, database and table; or an S3 path."""
    batches: dict[str, LedgerEntry] = field(default_factory=dict)
    """By batch id, for the batches whose data is still kept."""
    load_seconds: float | None = None
    rules: TableRules | None = None
    """Those of the last load. Format version 1 lacks this and what follows."""
    mixed: list[str] = field(default_factory=list)
    """The settings that have changed since the table's rows were all made."""
    columns: list[str] = field(default_factory=list)
    """Those that have been loaded since then."""
    quarantined: dict[str, int] = field(default_factory=dict)
    """The bad rows of each file as it was last loaded, where a row depends on those before it."""
    table_id: int = 0
    """Redshift's OID, which tells a table that was made again from one that was emptied."""
    first_load: int = 0
    """The ledger's. The OID says nothing of a ledger that has been begun afresh since."""
    days: dict[str, Day] = field(default_factory=dict)
    """The latest day of each series of sources that only its date orders, once this feed's last load has committed."""

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        days = {series: Day(**day) for series, day in fields.get("days", {}).items()}
        return super().from_json(
            fields | {"rules": fields.get("rules") and TableRules(**fields["rules"]), "days": days}
        )

    def changes(self, rules: TableRules) -> list[str]:
        """The settings in which these rules differ from those that made some of the stored rows."""
        return sorted({*self.mixed, *rules.changes(self.rules)})

    def after(self, batches: Iterable[Manifest], rules: TableRules, insert_only: Collection[str] = ()) -> Self:
        """With the rules as they are once these batches are loaded. A batch's transform is the one that sealed it."""
        for batch in batches:
            used = replace(rules, recipe=batch.rules.recipe) if batch.rules else rules
            remade = batch.complete or (rules.mode == "snapshot" and batch.sources and not insert_only)
            columns = {column.name for column in batch.columns if column.stored and batch.rows}
            columns.update(() if batch.complete and batch.rows else self.columns)
            mixed = [] if remade else self.changes(used)
            if batch.skipped and batch.rules and batch.rules.mode == "snapshot":  # Another mode would have read those.
                mixed = sorted({*mixed, *used.changes(replace(used, mode="snapshot"))})
            self = replace(self, rules=used, mixed=mixed, columns=sorted(columns))
            if rules.mode == "scd2" or insert_only:
                read = {file.name for file in batch.sources}
                others = {name: count for name, count in self.quarantined.items() if name not in read}
                self = replace(self, quarantined=others | batch.quarantined)
        return self

    def is_recovered_by(self, batch: Manifest) -> bool:
        """Whether it has rows that were in quarantine."""
        return any(batch.quarantined.get(file.name, 0) < self.quarantined.get(file.name, 0) for file in batch.sources)

    def summary(self, table: str, is_ours: Callable[[str], bool]) -> dict[str, Any]:
        """What a task loaded, in any of its tries. `is_ours` is asked of each entry's `task`."""
        ours = {batch: entry for batch, entry in self.batches.items() if is_ours(entry["task"])}
        counts = {name: sum(entry[name] for entry in ours.values()) for name in COUNTS}
        loaded = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())
        log.info("%s: %s.", table, loaded if ours else "no batch was pending")
        return {"table": table, "batches": sorted(ours), **counts}
