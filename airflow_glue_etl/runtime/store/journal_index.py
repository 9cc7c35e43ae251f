"""All of the journal's entries folded into one, and saved, so that no run has to read the whole journal."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Self

from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import Note
from airflow_glue_etl.runtime.store.records import JournalEntry, Manifest, SourceFile
from airflow_glue_etl.runtime.store.table_rules import loads_corrections

MOST_GONE = 100_000


@dataclass
class JournalIndex(Note):
    NAME = "index"
    VERSION = 2

    number: int = 0
    head: str = ""
    """The token of the last entry that has files."""
    delivery: int = 0
    sources: list[str] = field(default_factory=list)
    """Every path that the source has had, the present one last."""
    files: dict[str, SourceFile] = field(default_factory=dict)
    gone: dict[str, SourceFile] = field(default_factory=dict)
    """The last `MOST_GONE` files that left the source, in case they come back."""
    copies: dict[str, SourceFile] = field(default_factory=dict)
    """The second copies that the last run saw, each as its original with its own ETag."""
    on_rewrite: str | None = None
    """The setting of the last run, as is the next."""
    exclude: list[str] = field(default_factory=list)
    succeeded: bool = False
    """Whether another journal has taken the source and the table over since that run."""
    overlaps: str = ""
    """A source above or below this one, which had loaded some of its files into the table in an order of its own."""
    earlier_settings: dict[str, str | None] = field(default_factory=dict)
    """Each `on_rewrite` that has been given up, by the last batch that was loaded under it."""

    @classmethod
    def read(cls, store: Store) -> JournalIndex:
        index = store.read(cls)
        for entry in store.entries_after(index.number):
            index.add(entry)
        return index

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        if "gone" not in fields:  # Format version 1 forgot those files, so the entries are folded afresh.
            return cls()
        for kind in "files", "gone":
            fields[kind] = {row[0]: SourceFile(*row) for row in fields[kind]}
        fields["copies"] = {url: SourceFile(**file) for url, file in fields["copies"].items()}
        return cls(**fields)

    def to_json(self) -> dict[str, Any]:
        kinds = {"files": self.files, "gone": self.gone}
        return vars(self) | {kind: [[*vars(file).values()] for file in files.values()] for kind, files in kinds.items()}

    def at(self, url: str) -> SourceFile | None:
        return self.files.get(url) or self.gone.get(url)

    def left(self) -> list[SourceFile]:
        """The files that have left the source, and were not just moved within it."""
        names = {file.name for file in self.files.values()}
        return [file for file in self.gone.values() if file.name not in names]

    def as_first_loaded(self, batch: Manifest) -> Manifest:
        """For loading it again: its rewrites keep the meaning that they had."""
        until = min((last for last in self.earlier_settings if last >= batch.id), default=None)
        if not (until and batch.rules):
            return batch
        correction = loads_corrections(self.earlier_settings[until], batch.rules.mode)
        return replace(batch, sources=[file.taken_as(correction) for file in batch.sources])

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
        self.gone.update((url, self.files.pop(url)) for url in entry.removed if url in self.files)
        for file in entry.files:
            self.files[file.url] = file
            self.gone.pop(file.url, None)
        for url in list(islice(self.gone, max(0, len(self.gone) - MOST_GONE))):
            del self.gone[url]
