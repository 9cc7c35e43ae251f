"""A file's digest: a hash of all its bytes, made from its equal pieces so that those can be hashed in parallel."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from hashlib import sha256

from botocore.exceptions import ClientError

from airflow_glue_etl.runtime.s3 import Objects, S3Object, error_code, split_url

STEP_BYTES = 8 * 2**20


class PieceHash:
    """Of one of `count` equal pieces of a file. It takes what it needs next from any bytes that it is shown."""

    def __init__(self, size: int, index: int, count: int) -> None:
        self.position, self.end = size * index // count, size * (index + 1) // count
        self._hash = sha256()

    @property
    def next_length(self) -> int:
        """How much to read at `position`; 0 once the piece is hashed."""
        return min(self.end - self.position, STEP_BYTES)

    def see(self, start: int, data: bytes) -> None:
        if start <= self.position:
            wanted = memoryview(data)[self.position - start : self.end - start]
            self._hash.update(wanted)
            self.position += len(wanted)

    def result(self) -> bytes:
        return self._hash.digest()


def digest_of(piece_hashes: Sequence[bytes]) -> str:
    return f"{len(piece_hashes)}-{sha256(b''.join(piece_hashes)).hexdigest()}"


def pieces_in(digest: str) -> int:
    return int(digest.partition("-")[0])


def has_digest(objects: Objects, item: S3Object, digest: str) -> bool:
    """False too if there is no digest, or the object is no longer as it was listed."""
    return bool(digest) and current_digest(objects, item, pieces_in(digest)) == digest


def current_digest(objects: Objects, item: S3Object, count: int = 1) -> str:
    """Made of `count` pieces. Empty if the object is no longer as it was listed."""
    bucket, key = split_url(item.url)
    try:
        body = objects.client.get_object(Bucket=bucket, Key=key, IfMatch=f'"{item.etag}"')["Body"]
    except ClientError as error:
        if error_code(error) in ("NoSuchKey", "PreconditionFailed"):
            return ""
        raise
    pieces = [PieceHash(item.size, index, count) for index in range(count)]
    with closing(body):
        for piece in pieces:
            while piece.next_length and (data := body.read(piece.next_length)):
                piece.see(piece.position, data)
    return digest_of([piece.result() for piece in pieces])
