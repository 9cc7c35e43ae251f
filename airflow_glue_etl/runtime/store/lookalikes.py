"""Stop at new files that may as well be loaded ones under other names, where that would give another table."""

import logging
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.s3 import S3Object, in_parallel
from airflow_glue_etl.runtime.store.batches import readings_of, unloaded_batches
from airflow_glue_etl.runtime.store.content import current_digest, pieces_in
from airflow_glue_etl.runtime.store.deliveries import SourceRules, partition_of
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import Note
from airflow_glue_etl.runtime.store.recognition import Recognition
from airflow_glue_etl.runtime.store.records import Manifest, SourceFile
from airflow_glue_etl.runtime.store.selection import BatchFile
from airflow_glue_etl.runtime.store.table_rules import ACCEPT

log = logging.getLogger(__name__)

_MOST_NAMED = 10


@dataclass(frozen=True)
class ReplacedParts(Note):
    """The loaded parts whose rows the user has deleted for new ones. A table that is loaded again goes without them."""

    NAME = "replaced"

    files: dict[str, int] = field(default_factory=dict)
    """Each one's delivery, by its name."""

    def within(self, batches: Iterable[Manifest]) -> set[BatchFile]:
        return {(each.number, f.name) for each in batches for f in each.sources if self.files.get(f.name) == f.delivery}


def judge_lookalikes(seen: Recognition, rules: SourceRules, new: Sequence[Sequence[SourceFile]]) -> list[SourceFile]:
    """`new` has the files of each new delivery, oldest first. Gives the parts that `accept` has them replace."""
    if not new or rules.on_rewrite == "new_delivery":
        return []
    old_parts = _parts_written_over(seen, [file for each in new for file in each]) if rules.mode == "append" else []
    if rules.accept:
        return old_parts
    if folders := sorted({str(partition_of(file.name)) for file in old_parts}):
        log.info("Folders that were written again:\n%s", "\n".join(folders))
        more = f", or in the {len(folders) - _MOST_NAMED:,} more that the log lists" * (len(folders) > _MOST_NAMED)
        raise PermanentError(
            f"New parts have taken the place of {old_parts[0].url}, so appending them may double its rows. If they "
            "have other rows, set source.on_rewrite: new_delivery. If they replace it, delete the rows whose "
            f"_source_file is directly in {' or '.join(folders[:_MOST_NAMED])}{more}, and run with {ACCEPT}."
        )
    _require_none_renumbered(seen, rules, new)
    return []


def note_replaced(store: Store, parts: Collection[SourceFile]) -> None:
    """Not those that wait for their load: `accept` may have been meant for another stop."""
    if parts:
        waiting = {file.version for batch in unloaded_batches(store) for file in batch.sources}
        loaded = dict(file.version for file in parts if file.version not in waiting)
        store.write(ReplacedParts(store.read(ReplacedParts).files | loaded))


def _parts_written_over(seen: Recognition, new: Collection[SourceFile]) -> list[SourceFile]:
    """Spark and its like give the parts new names each time, so none is a rewrite of another."""
    if not (folders := set(filter(None, (partition_of(file.url) for file in new if not file.first)))):
        return []
    folders.difference_update(map(partition_of, seen.known))
    standing = {file.name for file in (*seen.known.values(), *new)}
    files = (seen.index.gone | seen.index.files).values()
    left = (file for file in files if file.name not in standing and partition_of(file.url) in folders)
    return [file for file in readings_of(seen.store, left).values() if not file.is_empty]


def _require_none_renumbered(seen: Recognition, rules: SourceRules, new: Sequence[Sequence[SourceFile]]) -> None:
    """A move to another date or partition looks just like the next of a series that repeats one as that expires."""
    standing = {file.version for file in seen.known.values()}
    left = [file for file in seen.index.files.values() if file.version not in standing]
    repeated = {file.etag for file in seen.known.values()}  # A feed that has these bytes elsewhere repeats itself.
    unseen = [file for each in new for file in each if not (seen.index.at(file.url) or file.etag in repeated)]
    twins = _twins(seen, unseen, left)
    fresh = {partition_of(file.url) or file.url for each in new for file in each if file.url not in twins}
    for delivery in (each for each in new if fresh.isdisjoint(partition_of(f.url) or f.url for f in each)):
        file, old = delivery[0], twins[delivery[0].url]
        keeps_its_turn = delivery is new[0] and old.group + old.group_size > seen.index.delivery
        is_written_again = partition_of(file.url) and partition_of(file.url) == partition_of(old.url)
        if rules.mode == "append" or not (keeps_its_turn or is_written_again):
            raise PermanentError(
                f"{file.url} has the content that was loaded from {old.url}, and has just gone from there. If it is "
                "that file, move it back. If it is a delivery of its own, set source.on_rewrite: new_delivery, or run "
                f"with {ACCEPT}."
            )


def _twins(seen: Recognition, files: Collection[SourceFile], left: Collection[SourceFile]) -> dict[str, SourceFile]:
    """By a new file's URL, the latest of `left` that had its bytes, and some rows."""
    sizes = {file.size for file in files}
    readings = readings_of(seen.store, (file for file in left if file.size in sizes), seen.of_snapshots)
    pairs = [(file, read) for file in left if (read := readings.get(file.version)) and not read.is_empty]
    pairs.sort(key=lambda pair: pair[0].delivery)
    by_mark = {mark: file for file, read in pairs for mark in (file.etag, read.digest) if mark}
    pieces = {read.size: pieces_in(read.digest) for _, read in pairs if read.digest}

    def twin(file: SourceFile) -> SourceFile | None:
        if file.etag in by_mark or file.size not in pieces:
            return by_mark.get(file.etag)
        item = S3Object(file.url, file.etag, file.size, file.modified)
        return by_mark.get(current_digest(seen.store.objects, item, pieces[file.size]))

    found = in_parallel(twin, files) if pairs else [None] * len(files)
    return {file.url: old for file, old in zip(files, found, strict=True) if old}
