"""A table of Parquet files under a path in S3, which the job writes and the `merge` task publishes."""

import logging
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from botocore.exceptions import ClientError

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Attempt, Result, Watch, Work
from airflow_glue_etl.config import Pipeline, Target
from airflow_glue_etl.glue.tables import OWNER, CatalogTable, find_table, put_table, storage
from airflow_glue_etl.pipeline.run_plan import Progress
from airflow_glue_etl.pipeline.targets.base import LedgerState, TargetKind
from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.lake_versions import TableVersion, TableVersions
from airflow_glue_etl.runtime.store.receipt import COUNTS, LedgerEntry, Receipt
from airflow_glue_etl.runtime.store.records import Manifest, batch_number
from airflow_glue_etl.runtime.store.retention import clean_up

log = logging.getLogger(__name__)

LEAST_RETENTION_SECONDS = 3600
"""A query or a job that began on a version needs its files for a while after the next one is published."""

_OUR_FOLDER = re.compile(r"(\d{16})-[a-z]+")


class PathTarget(TargetKind):
    location: str
    catalog_table: CatalogTable

    def __init__(self, pipeline: Pipeline, target: Target) -> None:
        super().__init__(pipeline)
        self.location = self.folder = str(target.path)
        # Not the pipeline's name alone, which a crawler is likely to give to the source's table in the same database.
        database, _, name = (target.table or re.sub(r"\W", "_", f"{pipeline.name}_target".lower())).rpartition(".")
        self.catalog_table = CatalogTable(database or pipeline.catalog_database, name)

    def merge_step(self, aws: Clients, attempt: Attempt, accept: bool) -> Work:
        return Publish(aws, attempt, self)

    def read_ledger(
        self, aws: Clients, store: Store, batch_ids: Sequence[str], receipt: Receipt, progress: Progress
    ) -> LedgerState:
        versions = TableVersions(store.objects, self.location)
        if not versions.sealed(store):
            return LedgerState(problems=[versions.reset_advice])
        return LedgerState(receipt.batches, trusts_history=True)

    def check_discard(self) -> None:
        raise PermanentError(
            f"The batches of {self.pipeline.name} are already written under {self.folder} when they are sealed, "
            "so none can be discarded. Deliver the files again, corrected."
        )


class Publish(Work):
    """Points the catalog table at the newest version. One call changes its files and its columns together."""

    def __init__(self, aws: Clients, attempt: Attempt, target: PathTarget) -> None:
        super().__init__(aws, attempt)
        self.store, self.days = Store(aws.s3, target.pipeline.root), target.pipeline.retention_days
        self.path, self.table = target.location, target.catalog_table
        self.target, self.versions = target, TableVersions(self.store.objects, self.path)

    def advance(self, finished: Watch | None) -> Watch | Result:
        # In this order: each sealed batch then has its version, and no version is older than what the catalog showed.
        sealed = self.store.batch_ids()
        existing = find_table(self.aws, self.table.database, self.table.name)
        listing = self.versions.sealed(self.store)
        if listing:
            newest = self.versions.read(max(listing))
            if not self._point(existing, newest):
                return self.back_off()
            if not listing[newest.id]:
                self.versions.mark_published(newest.id)
        elif sealed or self.store.batch_ids("history"):
            raise PermanentError(self.versions.reset_advice)
        receipt = self.store.read(Receipt, self.path)
        if pending := self.store.manifests(batch for batch in sealed if batch not in receipt.batches):
            known = receipt.batches | {batch.id: self._entry(batch, batch.id in listing) for batch in pending}
            kept = {batch: entry for batch, entry in known.items() if batch >= sealed[0]}
            receipt = replace(receipt, target=self.path, batches=kept)
            for batch in pending:
                if batch.rules and known[batch.id]["state"] == "loaded":
                    receipt = receipt.after([batch], batch.rules)
            self.store.write(receipt, receipt.target)
        if notice := self.target.mixed_rules(self.store):
            log.warning("%s", notice)
        return self._finish(sealed, receipt)

    def _point(self, existing: Mapping[str, Any], version: TableVersion) -> bool:
        """False if another task changed the table meanwhile."""
        self.table.check_owner(existing, self.store.root, " Give target.table another name, or delete that table.")
        if version.location in (None, existing.get("StorageDescriptor", {}).get("Location")):
            return True
        form = "parquet" if version.location in version.table else "parquet list"
        definition = {
            "Name": self.table.name,
            "StorageDescriptor": storage(form, str(version.location), version.stored_types),
            "Parameters": {"classification": "parquet", OWNER: self.store.root},
        }
        log.info("Pointing %s at %s.", self.table, version.location)
        return put_table(self.aws, self.table.database, definition, existing)

    def _entry(self, batch: Manifest, has_version: bool) -> LedgerEntry:
        """A batch with no version was sealed for an earlier target, and a reset has read its files since."""
        counts = self.versions.read(batch.id).counts if has_version else {"superseded": batch.rows}
        wholly = batch.rows and counts.get("superseded") == batch.rows
        return {
            "state": "superseded" if wholly else "loaded",
            "task": self.attempt.mark,
            "load_number": batch.number,
            **dict.fromkeys(COUNTS, 0),
            **counts,
            "quarantined": batch.rows_quarantined,
            "filtered": batch.rows_filtered,
            "rows_read": batch.rows_read,
        }

    def _finish(self, sealed: Sequence[str], receipt: Receipt) -> Result:
        try:
            clean_up(self.store, sealed, receipt, self.days)
            remove_old_versions(self.versions, self.days)
        except (ClientError, GlueEtlError) as error:
            log.warning("The table is published, but old files could not be removed: %s", error)
        return receipt.summary(str(self.table), self.attempt.made)


def remove_old_versions(versions: TableVersions, days: float) -> None:
    """Keep the version that readers saw `days` ago, and all since. What a failed run left goes with the rest."""
    cutoff = time.time() - max(days * 86_400, LEAST_RETENTION_SECONDS)
    listing = versions.listing()
    oldest_kept = max(
        (version for version, published in listing.items() if published and published < cutoff), default=""
    )
    if not (expired := [version for version in listing if version < oldest_kept]):
        return
    kept = versions.read(oldest_kept)
    # A later version uses only this one's folders and newer ones.
    for name in list(versions.objects.folders(versions.data)):
        url, ours = f"{versions.data}{name}/", _OUR_FOLDER.fullmatch(name)
        if ours and int(ours[1]) < batch_number(kept.id) and url not in kept.folders and url != kept.location:
            versions.objects.delete_under(url)
    versions.remove(expired)
    log.info("Removed %d old versions of %s.", len(expired), versions.path)
