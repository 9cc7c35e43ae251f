"""A pipeline's folder in S3: its journal, its batches and the small notes that its tasks leave each other."""

from __future__ import annotations

from collections.abc import Iterable
from hashlib import sha256
from typing import TYPE_CHECKING, TypeVar

from airflow_glue_etl.runtime.s3 import Objects, in_parallel
from airflow_glue_etl.runtime.store.notes import Note
from airflow_glue_etl.runtime.store.records import JournalEntry, Manifest, decode, encode

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

N = TypeVar("N", bound=Note)


class Store:
    def __init__(self, client: S3Client, root: str) -> None:
        self.objects = Objects(client)
        self.root = root.rstrip("/") + "/"
        self.journal, self.columns_url = f"{self.root}journal/", f"{self.root}notes/columns.json"

    def entry_url(self, number: int) -> str:
        return f"{self.journal}{number:012d}.json"

    def entries(self, numbers: Iterable[int]) -> list[JournalEntry]:
        urls = map(self.entry_url, sorted(numbers))
        return in_parallel(lambda url: JournalEntry.decode(self.objects.read(url), url), urls)

    def entries_after(self, number: int) -> list[JournalEntry]:
        found = self.objects.list(self.journal, after=self.entry_url(number))
        return self.entries(int(item.url.removeprefix(self.journal).removesuffix(".json")) for item in found)

    def batch_folder(self, batch_id: str) -> str:
        return f"{self.root}batches/{batch_id}/"

    def quarantine_folder(self, batch_id: str) -> str:
        return f"{self.root}quarantine/{batch_id}/"

    def manifest_url(self, batch_id: str, folder: str = "sealed") -> str:
        """Manifests are in the folder `sealed` while their data is kept, and in `history` afterwards."""
        return f"{self.root}{folder}/{batch_id}.json"

    def seal(self, manifest: Manifest) -> None:
        self.objects.write(self.manifest_url(manifest.id), manifest.encode())

    def batch_ids(self, folder: str = "sealed") -> list[str]:
        """Oldest first."""
        prefix = f"{self.root}{folder}/"
        return [item.url.removeprefix(prefix).removesuffix(".json") for item in self.objects.list(prefix)]

    def manifests(self, batch_ids: Iterable[str], folder: str = "sealed") -> list[Manifest]:
        urls = [self.manifest_url(batch_id, folder) for batch_id in batch_ids]
        return in_parallel(lambda url: Manifest.decode(self.objects.read(url), url), urls)

    def read(self, kind: type[N], about: str = "") -> N:
        """`about` tells apart the notes of a kind of which there are several."""
        url = self._note_url(kind, about)
        body = self.objects.find(url)
        return kind() if body is None else kind.from_json(decode(body, url, kind.VERSION))

    def read_all(self, kind: type[N]) -> list[N]:
        urls = (item.url for item in self.objects.list(f"{self.root}notes/{kind.NAME}/"))
        return [kind.from_json(decode(self.objects.read(url), url, kind.VERSION)) for url in urls]

    def write(self, note: Note, about: str = "") -> None:
        self.objects.write(self._note_url(type(note), about), encode(note.to_json(), note.VERSION))

    def _note_url(self, kind: type[Note], about: str) -> str:
        return f"{self.root}notes/{kind.NAME}{about and '/' + sha256(about.encode()).hexdigest()[:16]}.json"
