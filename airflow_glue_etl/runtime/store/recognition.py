"""Tell which listed objects are deliveries that the journal knows, whatever became of their time, ETag or place."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import md5

from airflow_glue_etl.runtime.s3 import Objects, S3Object, in_parallel, split_url
from airflow_glue_etl.runtime.store.batches import readings_of
from airflow_glue_etl.runtime.store.content import STEP_BYTES, has_digest
from airflow_glue_etl.runtime.store.days import CALENDAR_WORD
from airflow_glue_etl.runtime.store.deliveries import SourceRules
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.records import SourceFile, Version

_SERIAL = re.compile(r"[0-9a-f-]*\d[0-9a-f-]*")
_LONGEST_MOVE_SECONDS = 900
_MOST_SUSPECTS = 20


class Recognition:
    """Reads only. It fetches an object only if its size is that of a known file and its ETag is not."""

    def __init__(self, store: Store, index: JournalIndex, rules: SourceRules, items: Sequence[S3Object]) -> None:
        self.store, self.index, self.path, self.of_snapshots = store, index, rules.path, rules.mode == "snapshot"
        self.items, self.on_rewrite, self._listed = items, rules.on_rewrite, {item.url for item in items}
        self.known: dict[str, SourceFile] = {}
        """By the URL that each has now."""
        self.copies: dict[str, SourceFile] = {}
        """Second copies, as a backup or a move leaves, each with its original's URL."""
        self.readings: dict[Version, SourceFile] = {}
        """What batches found in the files that are in doubt. One that no batch has read is not here."""
        self._taken: set[Version] = set()
        moved_copies = {file.etag: file for url, file in index.copies.items() if url not in self._listed}
        for item in items:
            copy = index.copies.get(item.url) or (None if index.at(item.url) else moved_copies.get(item.etag))
            if (file := index.files.get(item.url)) and (file.etag, file.size) == (item.etag, item.size):
                self._take(item, file)
            elif copy and copy.etag == item.etag and self._stays_a_copy(item, copy):
                self.copies[item.url] = copy
        if rest := [item for item in items if item.url not in self.known and item.url not in self.copies]:
            self._recognise(rest)
            # A part that has not changed since another snapshot is still a part of its own.
            new = (item.url for item in rest if item.url not in self.known and item.url not in self.copies)
            folders = {_folder(url) for url in new if rules.is_part(url)}
            self.copies = {url: file for url, file in self.copies.items() if _folder(url) not in folders}

    @cached_property
    def rewritten(self) -> set[str]:
        return {
            item.url
            for item in self.items
            if item.url not in self.known and item.url not in self.copies and self.earlier(item)
        }

    def earlier(self, item: S3Object) -> SourceFile | None:
        """The file whose name an object with new content has, unless that file lives on in another place."""
        file = self.index.at(item.url)
        if file is None:  # Where content cannot be compared, a copy under a new source path counts as a rewrite.
            namesakes = (self.index.files.get(source + self._relative(item.url)) for source in self.index.sources)
            file = next((each for each in namesakes if each and each.size == item.size and self._is_opaque(each)), None)
        file = file or self._origin(item)
        return file if file and file.version not in self._taken else None

    def _origin(self, item: S3Object) -> SourceFile | None:
        """The file that it was, if it was changed and then put in a subfolder, as a log is."""
        origins = (self._left[url] for url in self._ends(item) if url in self._left) if self._left else ()
        return next((file for file in origins if self._may_have_moved(item, file)), None)

    @cached_property
    def _left(self) -> dict[str, SourceFile]:
        """The files that have left the source since the last run."""
        return {
            url: file for url, file in self.index.files.items() if url.startswith(self.path) and url not in self._listed
        }

    def _is_opaque(self, file: SourceFile) -> bool:
        return not file.url.startswith(self.path) and not self.readings.get(file.version, file).digest

    def _stays_a_copy(self, item: S3Object, file: SourceFile) -> bool:
        """It takes over from an original that has left, but not from one that is rewritten in its place."""
        original = self.index.at(file.url)
        if original and original.version != file.version:
            return True
        return file.url in self._listed and self.on_rewrite != "new_delivery" and self._is_copy(item, file)

    def _take(self, item: S3Object, file: SourceFile) -> None:
        if file.version in self._taken:
            self.copies[item.url] = replace(file, etag=item.etag)
            return
        if (file.url, file.etag, file.size) != (item.url, item.etag, item.size):
            modified = file.modified if file.url == item.url else item.modified
            file = replace(file, url=item.url, etag=item.etag, size=item.size, modified=modified)
        self.known[item.url] = file
        self._taken.add(file.version)

    def _recognise(self, items: Sequence[S3Object]) -> None:
        sizes = {item.size for item in items}
        alike: dict[tuple[int, str], list[SourceFile]] = {}
        for file in (*self.index.files.values(), *reversed(self.index.gone.values())):
            if file.size in sizes and file.version not in self._taken:
                vanished = [f"etag {file.etag}", "vanished"] if file.url in self.index.files else []
                for trait in (f"name {_base(file.url)}", *vanished):
                    alike.setdefault((file.size, trait), []).append(file)
            elif file.size in sizes:
                alike.setdefault((file.size, f"twin {_base(file.url)}"), []).append(file)
        suspects = {item: files for item in items if (files := self._suspects(item, alike))}
        self.read(f for item, files in suspects.items() for f in files if (f.etag, f.size) != (item.etag, item.size))
        for item, files in suspects.items():
            own = files[0]
            if own.url == item.url and own.place < own.delivery and own.version not in self.readings:
                # A rewrite that was given up may be taken back.
                self.read([replace(own, delivery=own.place)])
                files += filter(None, [self.readings.get((own.name, own.place))])
        matches = in_parallel(lambda item: [file for file in suspects[item] if self._is_same(item, file)], suspects)
        # A file that is still in its place is the delivery, and any other is its copy.
        pairs = sorted(zip(suspects, matches, strict=True), key=lambda pair: all(f.url != pair[0].url for f in pair[1]))
        for item, files in pairs:
            fitting = (file for file in files if file.version not in self._taken or self._is_copy(item, file))
            if found := next(fitting, None):
                self._take(item, found)
        self.read(filter(None, (self._origin(item) for item in items if item.url not in self.known)))

    def _suspects(self, item: S3Object, alike: dict[tuple[int, str], list[SourceFile]]) -> list[SourceFile]:
        """The likeliest first: the file at its URL, then those at the end of its path, then any that are alike."""
        others = [file for url in self._ends(item) if (file := self.index.at(url)) and file.size == item.size]
        twin = [f"twin {_base(item.url)}"] if _is_fresh(item) and not self.of_snapshots else []
        for trait in f"name {_base(item.url)}", f"etag {item.etag}", "vanished", *twin:
            others += alike.get((item.size, trait), [])[:_MOST_SUSPECTS]
        moved = (file for file in others if self._may_have_moved(item, file))
        return list(dict.fromkeys(filter(None, [self.index.at(item.url), *moved])))

    def _ends(self, item: S3Object) -> Iterator[str]:
        """Where it would have been before it was put in a subfolder, or the source got a new path."""
        folders, sources = self._relative(item.url).split("/"), {self.path, *self.index.sources}
        return (source + "/".join(folders[n:]) for n in range(len(folders)) for source in sources)

    def _may_have_moved(self, item: S3Object, file: SourceFile) -> bool:
        """Not if the paths differ only in a date or a number, as those of a series do, or in a `key=value` folder."""
        old, new = self._relative(file.url), self._relative(item.url)
        return old == new or (_undated(old) != _undated(new) and _labels(old) == _labels(new))

    def _is_copy(self, item: S3Object, file: SourceFile) -> bool:
        shorter, longer = sorted((f"/{self._relative(url)}" for url in (item.url, file.url)), key=len)
        return longer.endswith(shorter) or (_base(shorter) == _base(longer) and _is_fresh(item))

    def _relative(self, url: str) -> str:
        return next((url.removeprefix(at) for at in (self.path, *self.index.sources[::-1]) if url.startswith(at)), url)

    def _is_same(self, item: S3Object, file: SourceFile) -> bool:
        read = self.readings.get(file.version)
        if any((each.etag, each.size) == (item.etag, item.size) for each in (file, read or file)):
            return True
        # New content in a file that no batch has read keeps its place anyway, unless it is to be a new delivery.
        if (read or file).size != item.size or (
            read is None and file.url == item.url and self.on_rewrite != "new_delivery"
        ):
            return False
        objects = self.store.objects
        return has_digest(objects, item, read.digest) if read and read.digest else _has_md5(objects, item, file.etag)

    def read(self, files: Iterable[SourceFile]) -> None:
        """Add these files to `readings`."""
        self.readings = readings_of(self.store, files, self.of_snapshots) | self.readings


def is_series(one: str, other: str) -> bool:
    """Whether two sources are like two days, or two partitions, whose equal files are deliveries of their own."""
    shapes = {
        (bucket, re.sub(r"\d+", "0", CALENDAR_WORD.sub("0", key))) for bucket, key in map(split_url, (one, other))
    }
    return len(shapes) == 1 or _labels(one) != _labels(other)


def _undated(path: str) -> str:
    return _SERIAL.sub("", CALENDAR_WORD.sub("0", path))


def _has_md5(objects: Objects, item: S3Object, etag: str) -> bool:
    """For a file that has no digest. Its ETag is its MD5 if it was uploaded in one part, and not with a KMS key."""
    if "-" in etag:
        return False
    bucket, key = split_url(item.url)
    content = md5(usedforsecurity=False)
    for chunk in objects.client.get_object(Bucket=bucket, Key=key)["Body"].iter_chunks(STEP_BYTES):
        content.update(chunk)
    return content.hexdigest() == etag


def _is_fresh(item: S3Object) -> bool:
    """A move is a copy and a deletion, and a listing may fall between the two."""
    return item.modified > time.time() - _LONGEST_MOVE_SECONDS


def _base(url: str) -> str:
    return url.rpartition("/")[2]


def _folder(url: str) -> str:
    return url.rpartition("/")[0]


def _labels(path: str) -> list[str]:
    return [folder for folder in path.split("/")[:-1] if "=" in folder]
