"""What has become of the batches in a pipeline's folder, and of the files that they read."""

from collections.abc import Collection, Iterable

from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import DiscardedBatches
from airflow_glue_etl.runtime.store.receipt import Receipt
from airflow_glue_etl.runtime.store.records import Manifest, SourceFile, Version, batch_number

_CLOCK_SKEW = 3_600_000_000
_MANIFESTS_AT_ONCE = 50


def loaded_batch_ids(store: Store) -> set[str]:
    """Of the batches that are kept."""
    return {batch for receipt in store.read_all(Receipt) for batch in receipt.batches}


def unloaded_batches(store: Store) -> list[Manifest]:
    """The sealed batches that wait for a load, oldest first."""
    done = {*store.read(DiscardedBatches).batches, *loaded_batch_ids(store)}
    return store.manifests(batch for batch in store.batch_ids() if batch not in done)


def readings_of(store: Store, files: Iterable[SourceFile], of_snapshots: bool = False) -> dict[Version, SourceFile]:
    """These files as the last batch to read each found it. A snapshot that was passed over counts as read."""
    wanted, readings = {file.version: file for file in files}, dict[Version, SourceFile]()
    if not wanted:
        return readings
    earliest, discarded = min(delivery for _, delivery in wanted) - _CLOCK_SKEW, store.read(DiscardedBatches).batches
    for folder in "sealed", "history":
        ids = [each for each in store.batch_ids(folder) if batch_number(each) > earliest and each not in discarded]
        while ids and not wanted.keys() <= readings.keys():
            ids, newest = ids[:-_MANIFESTS_AT_ONCE], ids[-_MANIFESTS_AT_ONCE:]
            for batch in reversed(store.manifests(newest, folder)):
                for file in (*batch.sources, *(batch.skipped if batch.sources and of_snapshots else ())):
                    if file.version in wanted:
                        readings.setdefault(file.version, file)
    return {version: file for version, file in wanted.items() if file.inherited} | readings


def given_up(store: Store, files: Collection[SourceFile], of_snapshots: bool) -> list[SourceFile]:
    """Those of these files that only a discarded batch has read."""
    discarded = store.read(DiscardedBatches).batches.keys() if files else set()
    folders = ("sealed", "history") if discarded else ()
    batches = (each for at in folders for each in store.manifests(discarded & set(store.batch_ids(at)), at))
    versions = {file.version for batch in batches for file in batch.sources}
    suspects = [file for file in files if file.version in versions]
    readings = readings_of(store, suspects, of_snapshots)
    return [file for file in suspects if file.version not in readings]
