"""Stop at new files that may as well be loaded ones under other names, where that would give another table."""

from collections.abc import Collection, Sequence

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.s3 import S3Object, in_parallel
from airflow_glue_etl.runtime.store.batches import readings_of
from airflow_glue_etl.runtime.store.content import current_digest, pieces_in
from airflow_glue_etl.runtime.store.deliveries import SourceRules, partition_of
from airflow_glue_etl.runtime.store.recognition import Recognition
from airflow_glue_etl.runtime.store.records import SourceFile
from airflow_glue_etl.runtime.store.table_rules import ACCEPT


def require_no_lookalikes(seen: Recognition, rules: SourceRules, new: Sequence[Sequence[SourceFile]]) -> None:
    """`new` has the files of each new delivery, oldest first."""
    if not new or rules.on_rewrite == "new_delivery" or rules.accept:
        return
    files = [file for delivery in new for file in delivery]
    standing = {file.name for file in (*seen.known.values(), *files)}
    _require_none_renumbered(seen, rules, new, [file for file in seen.left.values() if file.name not in standing])
    if rules.mode == "append":
        _require_no_partition_written_again(seen, files, standing)


def _require_none_renumbered(
    seen: Recognition, rules: SourceRules, new: Sequence[Sequence[SourceFile]], left: Collection[SourceFile]
) -> None:
    """A move to another date or partition looks just like the next of a series that repeats one as that expires."""
    twins = _twins(seen, [file for delivery in new for file in delivery if seen.index.at(file.url) is None], left)
    for delivery in (each for each in new if all(file.url in twins for file in each)):
        file, old = delivery[0], twins[delivery[0].url]
        keeps_its_turn = delivery is new[0] and old.group + old.group_size > seen.index.delivery
        if rules.mode == "append" or not keeps_its_turn:
            raise PermanentError(
                f"{file.url} has the content of {old.url}, which was loaded and has just gone. If it is that file, "
                "move it back. If it is a delivery of its own, set source.on_rewrite: new_delivery, or run with "
                f"{ACCEPT}."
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


def _require_no_partition_written_again(seen: Recognition, new: Collection[SourceFile], standing: set[str]) -> None:
    """Spark and its like give the parts new names each time, so none is a rewrite of another."""
    if not (folders := set(filter(None, (partition_of(file.url) for file in new if not file.first)))):
        return
    folders.difference_update(map(partition_of, seen.known))
    files = (seen.index.gone | seen.index.files).values()
    left = (file for file in files if file.name not in standing and partition_of(file.url) in folders)
    for file in (each for each in readings_of(seen.store, left).values() if not each.is_empty):
        raise PermanentError(
            f"New parts have taken the place of {file.url}, so appending them may double its rows. If they have "
            "other rows, set source.on_rewrite: new_delivery. If they replace it, delete the rows whose "
            f"_source_file is directly in {partition_of(file.name)}, and run with {ACCEPT}."
        )
