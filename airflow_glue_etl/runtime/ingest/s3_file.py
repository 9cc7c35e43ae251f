"""An S3 object as a file that can be read anywhere, and that never mixes two versions of the object."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from botocore.exceptions import ClientError

from airflow_glue_etl.runtime.s3 import error_code, split_url
from airflow_glue_etl.runtime.store.content import PieceHash

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

_LEAST_FETCH, _MOST_FETCH = 64 * 2**10, 8 * 2**20


class FileChanged(Exception):
    """The object was replaced or removed after its first bytes were read."""


class S3File(io.RawIOBase):
    def __init__(self, client: S3Client, url: str, first_bytes: int) -> None:
        """Fetches the `first_bytes` now. `etag` is None if there is no such object."""
        self.client, self.url = client, url
        self.etag: str | None = None
        self.size = self._position = self._start = 0
        self._held = b""
        self._hash: PieceHash | None = None
        try:
            self._fetch(0, max(first_bytes, _LEAST_FETCH))
        except ClientError as error:
            if error_code(error) != "NoSuchKey":
                raise

    @contextmanager
    def hashing(self, index: int, count: int) -> Iterator[PieceHash]:
        """Hashes one piece as its bytes are fetched, and at the end fetches those that nothing has asked for."""
        self._hash = piece = PieceHash(self.size, index, count)
        piece.see(self._start, self._held)
        yield piece
        while piece.next_length:
            self.seek(piece.position)
            self.read(piece.next_length)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self.size)[whence]
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        start = self._position
        end = self.size if size is None or size < 0 else min(self.size, start + size)
        if start >= end:
            return b""
        if start < self._start or end > self._start + len(self._held):
            reading_on = self._start <= start <= self._start + len(self._held)
            ahead = min(4 * len(self._held), _MOST_FETCH) if reading_on else _LEAST_FETCH
            try:
                self._fetch(start, max(end - start, ahead))
            except ClientError as error:
                if error_code(error) in ("NoSuchKey", "PreconditionFailed"):
                    raise FileChanged from error
                raise
        self._position = end
        return self._held[start - self._start : end - self._start]

    def _fetch(self, start: int, length: int) -> None:
        bucket, key = split_url(self.url)
        same: Any = {"IfMatch": f'"{self.etag}"'} if self.etag else {}
        try:
            reply = self.client.get_object(Bucket=bucket, Key=key, Range=f"bytes={start}-{start + length - 1}", **same)
        except ClientError as error:
            if start or error_code(error) != "InvalidRange":  # S3's answer for an empty object
                raise
            reply = self.client.get_object(Bucket=bucket, Key=key, **same)
        self._start, self._held = start, reply["Body"].read()
        self.etag = reply["ETag"].strip('"')
        self.size = int(reply.get("ContentRange", "").rpartition("/")[2] or len(self._held))
        if self._hash:
            self._hash.see(start, self._held)
