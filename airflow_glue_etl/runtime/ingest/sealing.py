"""How the job and the worker alike part a run's files into batches, and seal each."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.ingest.rules import KnownColumns
from airflow_glue_etl.runtime.spec import JobSpec
from airflow_glue_etl.runtime.store.batches import readings_of
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.records import Manifest, SourceFile, batch_number, encode, new_batch_id


class _Overwritten(Exception):
    """Some deliveries were read before, and their files now hold others, which the journal has yet to see."""

    def __init__(self, groups: set[int]) -> None:
        self.groups = groups


class _Incomplete(Exception):
    """A snapshot has rows in quarantine, whose keys keep what the snapshots before it gave them."""


Seal = Callable[[list[SourceFile], str, bool], Manifest]
"""Takes files, a batch id, and whether the older snapshots among the files are passed over only to save time."""


def seal_in_turn(spec: JobSpec, files: Sequence[SourceFile], batch_id: str, seal: Seal, each: bool = False) -> Manifest:
    """One batch, or one for each snapshot if all count. Gives the last."""
    each |= spec.reads_each_snapshot
    *older, newest = [list(group) for _, group in groupby(files, lambda file: each and file.group)] or [[]]
    number, run, passed_over = batch_number(batch_id), batch_id.partition("-")[2], []
    try:
        for place, group in enumerate(older):
            try:
                seal(group, f"{number + place}-{run}", False)
            except DataError as error:
                print(f"A newer snapshot takes the place of one that cannot be loaded: {error}")
                passed_over += group
        return seal([*passed_over, *newest], f"{number + len(older)}-{run}", spec.mode == "snapshot" and not each)
    except _Overwritten as changed:
        standing = [file for file in files if file.group not in changed.groups]
        return seal_in_turn(spec, standing, new_batch_id(run), seal, each)
    except _Incomplete:
        return seal_in_turn(spec, files, new_batch_id(run), seal, each=True)


def seal_and_remember(
    store: Store, manifest: Manifest, known: KnownColumns, journalled: Sequence[SourceFile], shortcut: bool
) -> Manifest:
    if shortcut and manifest.quarantined and manifest.skipped:
        store.objects.delete_under(store.quarantine_folder(manifest.id))
        raise _Incomplete
    listed = {file.version: file for file in journalled}
    retagged = [file for file in manifest.sources if file.digest and file.etag != listed.get(file.version, file).etag]
    earlier = readings_of(store, (listed[file.version] for file in retagged))
    pairs = ((file, earlier[file.version]) for file in retagged if file.version in earlier)
    if groups := {now.group for now, then in pairs if now.size != then.size or then.digest not in ("", now.digest)}:
        store.objects.delete_under(store.quarantine_folder(manifest.id))
        raise _Overwritten(groups)
    before = store.read(KnownColumns)
    if known != before:
        manifest = replace(manifest, known_before=encode(before.to_json(), before.VERSION).decode())
    store.seal(manifest)
    if known != before:
        store.write(known)
    return manifest
