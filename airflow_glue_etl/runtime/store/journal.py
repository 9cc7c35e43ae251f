"""Write the deliveries not seen before as the journal's next entry."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, dropwhile
from uuid import uuid4

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.s3 import S3Object
from airflow_glue_etl.runtime.store.batches import given_up, loaded_batch_ids, unloaded_batches
from airflow_glue_etl.runtime.store.deliveries import SourceRules
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.lookalikes import judge_lookalikes, note_replaced
from airflow_glue_etl.runtime.store.places import Places
from airflow_glue_etl.runtime.store.predecessor import find_predecessor
from airflow_glue_etl.runtime.store.recognition import Recognition
from airflow_glue_etl.runtime.store.records import JournalEntry, Manifest, SourceFile
from airflow_glue_etl.runtime.store.table_rules import loads_corrections

log = logging.getLogger(__name__)

Feeds = Callable[[], Iterable[str]]
"""Asks which staging folders have loaded the table, the latest first."""


class NextEntry:
    """What a listing adds to the journal. Reads only."""

    def __init__(
        self,
        store: Store,
        index: JournalIndex,
        rules: SourceRules,
        objects: Sequence[S3Object],
        feeds: Feeds,
        not_before: int = 0,
    ) -> None:
        data = [item for item in objects if rules.is_data(item)]
        asks = (index.succeeded or not index.number) and not rules.named
        self.predecessor, nested = find_predecessor(store, index, rules, feeds() if asks else (), data)
        self.overlaps = "" if self.predecessor else index.overlaps or nested
        self.store, self.rules, self.objects, self.own_files = store, rules, objects, index.files
        self.index = self.predecessor.joined(index) if self.predecessor else index
        self.seen = Recognition(self.store, self.index, rules, data)
        self.places = Places(self.seen, rules, not_before)
        self.unloaded: list[Manifest] = []
        """The batches from the first that waits for its load and has lost a file. Their other files are read again."""
        self.replaced: list[SourceFile] = []

    def entry(self) -> JournalEntry:
        index, path, known = self.index, self.rules.path, self.seen.known
        if not self.objects and path not in index.sources:
            raise PermanentError(f"There is nothing under {path}. Check the path, or deliver a first file.")
        self.rules.check(self.objects, lambda item: item.url in known or item.url in self.seen.copies)
        deliveries = self.rules.deliveries(item for item in self.objects if item.url not in self.seen.copies)[0]
        new, settled = self._new_files(deliveries), self._settled()
        present = known | settled | new
        listed = {item.url for item in self.objects if self.rules.is_data(item)}
        removed = [
            url
            for url, file in index.files.items()
            if url not in present and (url not in listed or url in self.seen.copies) and url.startswith(path)
        ]
        # The job passes over entries from outside its source path, so a new path journals what it holds afresh.
        moved = index.sources[-1:] != [path]
        own = {(url, file.version) for url, file in self.own_files.items()}
        back = {url for url, file in known.items() if moved or (url, file.version) not in own}
        if self.predecessor:
            self.predecessor.require_nothing_left_open(known.values(), [known[url] for url in back])
        again = {*settled, *self._with_lost_files([*removed, *new])}
        # What another journal's files repeated, or its corrections took away, has left no trace in the table.
        whole = self._remakes_all(present, new) or bool(self.predecessor and back and self.rules.is_keyed)
        if self.rules.is_keyed and (earliest := min((file.place for file in new.values()), default=0)):
            # The table does not record that a later file repeated a row, so those files are read with an earlier one.
            again |= {url for url, file in known.items() if file.delivery > earliest}
        again = set(known) if whole else again
        discarded = {
            file.url for file in given_up(self.store, [known[url] for url in again | back], self.seen.of_snapshots)
        }
        again -= discarded
        files = [file for url, file in present.items() if url in new or url in back or url in again]
        if self.rules.is_keyed and self.rules.on_rewrite == "correction" and not self.rules.seal_is_final:
            files = [file.taken_as(correction=True) for file in files]
        files.sort(key=lambda file: file.delivery)
        return JournalEntry(index.number + 1, uuid4().hex, path, files, removed, whole, sorted(discarded & back))

    def _new_files(self, deliveries: Iterable[Sequence[S3Object]]) -> dict[str, SourceFile]:
        known, new, by_delivery = self.seen.known, dict[str, SourceFile](), []
        for delivery in deliveries:
            groups = {known[item.url].group if item.url in known else None for item in delivery}
            if None in groups or len(groups) > 1 or self.places.has_shrunk(delivery):
                by_delivery.append(self.places.give(delivery, new.values()))
                new |= {file.url: file for file in by_delivery[-1]}
        self.replaced = judge_lookalikes(self.seen, self.rules, by_delivery)
        return new

    def _remakes_all(self, present: dict[str, SourceFile], new: dict[str, SourceFile]) -> bool:
        """A correction may take a key away, and then an earlier file has that key's row."""
        files = new if self.index.on_rewrite == "correction" else present
        corrections = (file for file in files.values() if file.first and not file.settled)
        return self.rules.is_keyed and self.rules.on_rewrite == "correction" and any(corrections)

    def earlier_settings(self) -> dict[str, str | None]:
        earlier = self.index.earlier_settings
        if self.rules.on_rewrite == self.index.on_rewrite or not (loaded := loaded_batch_ids(self.store)):
            return earlier
        return {max(*loaded, *earlier, ""): self.index.on_rewrite} | earlier

    def _settled(self) -> dict[str, SourceFile]:
        """Changing `on_rewrite` leaves the rewrites that are loaded already as they are."""
        then, now = (loads_corrections(each.on_rewrite, self.rules.mode) for each in (self.index, self.rules))
        if then == now or (then and self.rules.seal_is_final):
            return {}
        rewrites = {url: file for url, file in self.seen.known.items() if file.is_open}
        waiting = {file.version for batch in unloaded_batches(self.store) for file in batch.sources} if rewrites else ()
        self.seen.read(rewrites.values())
        loaded = self.seen.readings.keys() - waiting
        return {url: file.taken_as(correction=then) for url, file in rewrites.items() if file.version in loaded}

    def _with_lost_files(self, urls: Iterable[str]) -> set[str]:
        """A file that the table refuses has shaped its batch, and those after it. Without it, they may load."""
        lost = {self.index.files[url].version for url in urls if url in self.index.files}
        if not lost or self.rules.seal_is_final:
            return set()
        self.unloaded = list(
            dropwhile(lambda batch: lost.isdisjoint(f.version for f in batch.sources), unloaded_batches(self.store))
        )
        wanted = {file.version for batch in self.unloaded for file in (*batch.sources, *batch.skipped)}
        return {url for url, file in self.seen.known.items() if file.version in wanted}


def record_deliveries(
    store: Store, rules: SourceRules, list_objects: Callable[[], Iterable[S3Object]], feeds: Feeds, not_before: int = 0
) -> tuple[JournalIndex, int]:
    """The index as it now stands, and how many files this call added to it."""
    while True:
        # The index is read first: if another run journals after that, our listing may be older, and the write fails.
        index = JournalIndex.read(store)
        found = NextEntry(store, index, rules, list(list_objects()), feeds, not_before)
        entry = found.entry()
        if found.predecessor:
            found.predecessor.hand_over(store, index, found.index)
        known = found.index.files
        noted = replace(
            found.index,
            files=known | {url: file for url, file in found.seen.known.items() if known.get(url, file) != file},
            copies=found.seen.copies,
            on_rewrite=rules.on_rewrite,
            exclude=list(rules.exclude),
            succeeded=False,
            overlaps=found.overlaps,
            earlier_settings=found.earlier_settings(),
        )
        if not entry.files and not entry.removed and rules.path in index.sources:
            if noted != index:
                store.write(noted)
            return noted, 0
        _forget_columns(store, found.unloaded)
        note_replaced(store, found.replaced)
        index = noted
        if index.append(store, entry):
            log.info("Journal entry %d: %d files, %d gone.", entry.number, len(entry.files), len(entry.removed))
            return index, len(entry.files)


def journal_again(store: Store, discarded: str) -> None:
    """Have the next run read what a discarded batch passed over, and the files of the batches that it shaped."""
    batches = [batch for batch in unloaded_batches(store) if batch.id >= discarded]
    shaped = batches[1:] if batches and batches[0].known_before is not None else []
    wanted = {file.version for file in chain(*(batch.skipped for batch in batches[:1]), *(b.sources for b in shaped))}
    _forget_columns(store, batches if shaped else batches[:1])
    while True:
        index = JournalIndex.read(store)
        files = [file for file in index.files.values() if file.version in wanted]
        if not files or index.append(store, JournalEntry(index.number + 1, uuid4().hex, index.sources[-1], files)):
            return


def journal_last(store: Store, after: int) -> JournalIndex:
    """Give every file a place after this one, in the order that they have."""
    while True:
        index = JournalIndex.read(store)
        places = enumerate(sorted(index.files.values(), key=lambda file: file.delivery), max(index.delivery, after) + 1)
        files = [replace(file, delivery=place, group=place, first=0) for place, file in places]
        if index.append(store, JournalEntry(index.number + 1, uuid4().hex, index.sources[-1], files, whole=True)):
            return index


def _forget_columns(store: Store, batches: Iterable[Manifest]) -> None:
    if (before := next((b.known_before for b in batches if b.known_before is not None), None)) is not None:
        store.objects.write(store.columns_url, before.encode())
