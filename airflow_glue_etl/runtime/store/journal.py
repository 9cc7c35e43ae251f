"""Write the object versions not seen before as the journal's next entry."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self
from uuid import uuid4

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.s3 import S3Object
from airflow_glue_etl.runtime.store.deliveries import SourceRules
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import Note
from airflow_glue_etl.runtime.store.records import JournalEntry, SourceFile

log = logging.getLogger(__name__)


@dataclass
class JournalIndex(Note):
    """All entries so far folded into one, and saved, so that no run has to read the whole journal."""

    NAME = "index"

    number: int = 0
    head: str = ""
    """The token of the last entry that has files."""
    delivery: int = 0
    sources: list[str] = field(default_factory=list)
    """Every path that the source has had, the present one last."""
    files: dict[str, SourceFile] = field(default_factory=dict)

    @classmethod
    def read(cls, store: Store) -> JournalIndex:
        index = store.read(cls)
        for entry in store.entries_after(index.number):
            index.add(entry)
        return index

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        fields["files"] = {row[0]: SourceFile(*row) for row in fields["files"]}
        return cls(**fields)

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "files": [list(vars(file).values()) for file in self.files.values()]}

    def append(self, store: Store, entry: JournalEntry) -> bool:
        """Write the journal's next entry. False if another run has written one first."""
        if not store.objects.create(store.entry_url(entry.number), entry.encode()):
            return False
        self.add(entry)
        store.write(self)
        return True

    def add(self, entry: JournalEntry) -> None:
        self.number, self.head = entry.number, entry.token if entry.files else self.head
        self.delivery = max([self.delivery, *(file.delivery for file in entry.files)])
        self.sources = [*(source for source in self.sources if source != entry.source), entry.source]
        for url in entry.removed:
            self.files.pop(url, None)
        self.files.update((file.url, file) for file in entry.files)

    def has_content(self, item: S3Object, path: str) -> bool:
        file = self.files.get(item.url) or self.known(item, path)
        return file is not None and (file.etag, file.size) == (item.etag, item.size)

    def known(self, item: S3Object, path: str) -> SourceFile | None:
        """This version as it was journalled: here, or under an earlier source path from which it was copied."""
        if file := self.files.get(item.url):
            return file if (file.etag, file.size, file.modified) == (item.etag, item.size, item.modified) else None
        for source in self.sources:
            file = self.files.get(source + item.url.removeprefix(path))
            if file and not file.url.startswith(path) and (file.etag, file.size) == (item.etag, item.size):
                return replace(file, url=item.url, modified=item.modified)
        return None


def next_entry(
    index: JournalIndex, path: str, deliveries: Sequence[Sequence[S3Object]], not_before: int = 0
) -> JournalEntry:
    # The job passes over entries from outside its source path, so a new path journals what it holds afresh.
    moved = index.sources[-1:] != [path]
    number = max(index.delivery, not_before)
    files: list[SourceFile] = []
    for delivery in deliveries:
        known = [file for item in delivery if (file := index.known(item, path))]
        if len(known) == len(delivery):
            files += [file for file in known if moved or file.url not in index.files]
            continue
        group = max(number + 1, int(delivery[-1].modified * 1_000_000))
        for number, item in enumerate(delivery, group):
            name = index.files[item.url].name if item.url in index.files else item.url
            files.append(SourceFile(item.url, item.etag, item.size, item.modified, number, name, group, len(delivery)))
    present = {item.url for delivery in deliveries for item in delivery}
    removed = [url for url in index.files if url.startswith(path) and url not in present]
    return JournalEntry(index.number + 1, uuid4().hex, path, files, removed)


def require_files(index: JournalIndex, path: str, objects: Sequence[S3Object]) -> None:
    if not objects and path not in index.sources:
        raise PermanentError(f"There is nothing under {path}. Check the path, or deliver a first file.")


def record_deliveries(
    store: Store, rules: SourceRules, list_objects: Callable[[], Iterable[S3Object]], not_before: int = 0
) -> tuple[JournalIndex, int]:
    """The index as it now stands, and how many files this call added to it."""
    while True:
        # The index is read first: if another run journals after that, our listing may be older, and the write fails.
        index = JournalIndex.read(store)
        objects = list(list_objects())
        require_files(index, rules.path, objects)
        rules.check(objects, partial(index.has_content, path=rules.path))
        deliveries, waiting = rules.deliveries(objects)
        entry = next_entry(index, rules.path, deliveries, not_before)
        entry = replace(entry, removed=sorted(set(entry.removed).difference(item.url for item in waiting)))
        if not entry.files and not entry.removed and rules.path in index.sources:
            return index, 0
        if index.append(store, entry):
            log.info("Journal entry %d: %d new files, %d gone.", entry.number, len(entry.files), len(entry.removed))
            return index, len(entry.files)
