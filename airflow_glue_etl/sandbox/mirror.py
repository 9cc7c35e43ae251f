"""S3 as a folder, which Spark mounts as `s3://` without an S3 connector.

While a Spark job is live the two are kept in step. A change through the S3 API is written to the folder before the
request is answered. What Spark wrote or deleted is collected when a request asks about those keys, and at the job's
end. The storage's lock guards all of it.
"""

from __future__ import annotations

import os
import shutil
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC
from pathlib import Path
from stat import S_ISREG

from moto.s3.models import FakeKey, S3Backend

# Where Hadoop and Spark keep files until a task or job commits. On S3 these are unfinished uploads.
_UNCOMMITTED = ("_temporary", ".spark-staging-")


class Mirror:
    def __init__(self, root: Path, storage: S3Backend, lock: threading.RLock) -> None:
        self.root = root
        self.changed: set[tuple[str, str]] = set()
        self._storage = storage
        self._lock = lock
        self._stamps: dict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
        self._jobs = 0

    @contextmanager
    def mounted(self) -> Iterator[dict[str, Path]]:
        """Keep the folder in step for the length of a job. Gives each bucket's folder."""
        with self._lock:
            self._jobs += 1
            folders = {name: self.root / name for name in self._storage.buckets}
            for folder in folders.values():
                folder.mkdir(parents=True, exist_ok=True)
            self.write_changes()
        try:
            yield folders
        finally:
            with self._lock:
                for bucket in self._storage.buckets:
                    self.collect(bucket, "")
                self._jobs -= 1
                if not self._jobs:
                    self._sweep()

    def write_changes(self) -> None:
        while self._jobs and self.changed:
            bucket, key = self.changed.pop()
            if path := self._path(bucket, key.removesuffix("/")):
                self._write(bucket, key, path)

    def collect(self, bucket: str, prefix: str) -> None:
        if not self._jobs:
            return
        keys = {key for key in self._stamps[bucket] if key.startswith(prefix)}
        parent = prefix.rpartition("/")[0]
        top = self._path(bucket, parent) if parent else self.root / bucket
        start = len(str(self.root / bucket)) + 1
        for folder, folders, files in os.walk(top) if top else ():
            stem = f"{folder}/"[start:]
            folders[:] = [n for n in folders if (stem + n).startswith(prefix) and not n.startswith(_UNCOMMITTED)]
            keys.update(stem + name for name in files if (stem + name).startswith(prefix))
        for key in keys:
            self.collect_key(bucket, key)

    def collect_key(self, bucket: str, key: str) -> None:
        if not self._jobs or (bucket, key) in self.changed or not _fits(key) or bucket not in self._storage.buckets:
            return
        path, stamps = f"{self.root}/{bucket}/{key}", self._stamps[bucket]
        stamp = _stamp(path)
        if stamp == stamps.get(key):
            return
        if stamp is None:
            self._storage.delete_object(bucket, key)
            del stamps[key]
        else:
            with suppress(FileNotFoundError):  # Spark may remove it this very moment.
                self._storage.put_object(bucket, key, Path(path).read_bytes())
                stamps[key] = stamp
        self.changed.discard((bucket, key))

    def _path(self, bucket: str, key: str) -> Path | None:
        return self.root / bucket / key if _fits(key) else None

    def _write(self, bucket: str, key: str, path: Path) -> None:
        stamps, stored = self._stamps[bucket], current(self._storage, bucket, key)
        if stored is None:
            if not key.endswith("/") and path.is_file():
                path.unlink()
            stamps.pop(key, None)
            self._prune(bucket, key.rpartition("/")[0])
            return
        # A key can be both an object and the folder of others, which a file cannot. The folder wins.
        for end in (index for index, character in enumerate(key) if character == "/"):
            if stamps.pop(key[:end], None):
                (self.root / bucket / key[:end]).unlink(missing_ok=True)
        if key.endswith("/"):
            path.mkdir(parents=True, exist_ok=True)
        elif not path.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = self.root / "_draft"
            draft.write_bytes(stored.value)
            modified = int(stored.last_modified.replace(tzinfo=UTC).timestamp())
            os.utime(draft, (modified, modified))
            draft.replace(path)
            stamps[key] = (stored.size, modified * 10**9)

    def _prune(self, bucket: str, folder: str) -> None:
        """On S3 a folder ends with its last object."""
        while folder and not current(self._storage, bucket, f"{folder}/"):
            try:
                (self.root / bucket / folder).rmdir()
            except OSError:
                return
            if current(self._storage, bucket, folder):
                self.changed.add((bucket, folder))
            folder = folder.rpartition("/")[0]

    def _sweep(self) -> None:
        """Remove what a killed job left uncommitted, and folders that hold nothing."""
        for bucket in self._storage.buckets:
            for folder, folders, files in os.walk(self.root / bucket, topdown=False):
                key = folder[len(str(self.root / bucket)) + 1 :]
                if os.path.basename(key).startswith(_UNCOMMITTED):
                    if not any(known.startswith(f"{key}/") for known in self._stamps[bucket]):
                        shutil.rmtree(folder, ignore_errors=True)
                        self._prune(bucket, key.rpartition("/")[0])
                elif not files and not folders:
                    self._prune(bucket, key)


def current(storage: S3Backend, bucket: str, key: str) -> FakeKey | None:
    """The object as it is stored, without a look at what Spark has written."""
    found = storage.buckets[bucket].keys.get(key) if bucket in storage.buckets else None
    return found if isinstance(found, FakeKey) else None


def _fits(key: str) -> bool:
    """Whether a file can have this name and stay inside its bucket's folder. Hadoop cannot name the others either."""
    return "\0" not in key and all(part not in ("", ".", "..") and len(part.encode()) < 256 for part in key.split("/"))


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return (status.st_size, status.st_mtime_ns) if S_ISREG(status.st_mode) else None
