"""Holds what a user's script reads, which is up to it and to Glue's bookmark, against the journal's deliveries."""

from functools import cached_property

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.s3 import S3Object
from airflow_glue_etl.runtime.store.batches import readings_of
from airflow_glue_etl.runtime.store.deliveries import SourceRules
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.recognition import Recognition
from airflow_glue_etl.runtime.store.records import SourceFile, batch_number, latest_files

_NAME_THE_FILES = "have the script name each row's file in a column, and give that as job.source_file_column"


class ScriptInput:
    """The source as it is now, beside the journal as far as entry `through`."""

    def __init__(self, store: Store, rules: SourceRules, through: int | None = None) -> None:
        self.store, self.rules, self.index = store, rules, JournalIndex.read(store)
        if through is not None and through < self.index.number:
            self.index = JournalIndex()
            for entry in store.entries(range(1, through + 1)):
                self.index.add(entry)
        self.objects = list(store.objects.list(rules.path))

    @cached_property
    def seen(self) -> Recognition:
        return Recognition(self.store, self.index, self.rules, list(filter(self.rules.is_data, self.objects)))

    def unfinished_snapshot(self, names_files: bool) -> S3Object | None:
        """A part whose rows could not be kept out of the output."""
        complete, waiting = self.rules.deliveries(self.objects)
        newest = complete[-1][-1].modified if complete else 0
        mixed_in = (item for item in waiting if not names_files or item.url in self.index.files)
        return next((item for item in mixed_in if item.modified >= newest), None)

    def require_one_snapshot(self) -> None:
        complete, waiting = self.rules.deliveries(self.objects)
        excluded = any(item.url in self.index.gone and not self.rules.is_data(item) for item in self.objects)
        if (count := len(complete) + bool(waiting) + excluded) > 1:  # `exclude` does not bind the script
            raise PermanentError(
                f"{self.rules.path} holds {count:,} snapshots, and a script that reads them all would load their "
                f"union. To load the newest, {_NAME_THE_FILES}; or keep only the newest there. If the script's output "
                "is the whole table as it stands, set job.source_file_column: none."
            )

    def require_order(self, read_from: float) -> None:
        """Rows that name no file go last, so a loaded file may be read again only with all that came after it."""
        batches = [*self.store.batch_ids()[-1:]] or self.store.batch_ids("history")
        offered = batch_number(batches[-1]) if batches else 0
        files = self.seen.copies | self.seen.known
        again = {item.url: files[item.url] for item in self.objects if item.url in files and item.modified >= read_from}
        versions = {file.version for file in again.values()}
        every = (*self.index.files.values(), *self.index.gone.values())
        others = (file for file in every if file.delivery < offered or file.inherited)
        last = max((file.delivery for file in others if file.version not in versions), default=0)
        for url, file in again.items():
            if (file.delivery if self.rules.on_rewrite == "new_delivery" else file.place) < last:
                cure = (
                    "If it only has an old file's name, set source.on_rewrite: new_delivery. If it mends that file, "
                    "deliver the mended rows in a new one, and move this one out of the source."
                    if file.delivery > last
                    else f"Set target.version; or {_NAME_THE_FILES}; or move the file out of the source. To let its "
                    'rows go last, run with {"accept": true}.'
                )
                raise PermanentError(f"The script would read {url} again, and undo what later files set. {cure}")

    def deliveries(self, number: int) -> dict[str, SourceFile | None]:
        """For `NamedFiles`. A file that came after the journal's last entry goes with the batch `number`."""
        files = {url: file for url, file in self.index.files.items() if url.startswith(self.rules.path)}
        # Where an overwritten version was read before, the rows may be the next one's, which a later run reads.
        overwritten = readings_of(self.store, (files[url] for url in self.seen.rewritten & files.keys()))
        files |= self.seen.known
        if self.rules.mode == "snapshot":
            newest = max((file.group for file in self.index.files.values()), default=0)
            files = {url: file for url, file in files.items() if file.group == newest}
        else:
            new = (item for item in self.objects if self.rules.is_data(item) and item.url not in files)
            files |= {item.url: _unjournalled(item, number) for item in new}
        standing = {url: None if file.version in overwritten else file for url, file in files.items()}
        return dict.fromkeys(item.url for item in self.objects) | standing | dict.fromkeys(self.seen.copies)

    def rewrites(self, after: int, unread_only: bool) -> list[SourceFile]:
        """Those journalled since entry `after`."""
        entries = (entry for entry in self.store.entries_after(after) if entry.number <= self.index.number)
        files = [file for file in latest_files(entries) if file.first and file.url in self.seen.known]
        read = readings_of(self.store, files if unread_only else ())
        return [file for file in files if file.version not in read]


def _unjournalled(item: S3Object, number: int) -> SourceFile:
    place = max(number, int(item.modified * 1_000_000))
    return SourceFile(item.url, item.etag, item.size, item.modified, place, item.url, place)
