"""S3: moto's, with what Glue and Spark need of it."""

from __future__ import annotations

import io
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from moto.core.utils import utcnow
from moto.s3.exceptions import BucketAlreadyExists, MissingBucket
from moto.s3.models import FakeBucket, FakeKey, FakeMultipart, S3Backend, s3_backends

from airflow_glue_etl.sandbox.mirror import Mirror, current
from airflow_glue_etl.sandbox.protocol import AwsError


class ListedFile(NamedTuple):
    url: str
    size: int
    modified: float


def split_url(url: str) -> tuple[str, str]:
    scheme, _, rest = url.partition("://")
    if scheme not in ("s3", "s3a", "s3n"):
        raise AwsError("InvalidInputException", f"{url} is not an S3 path")
    bucket, _, key = rest.partition("/")
    return bucket, key


class SimulatedS3(S3Backend):
    """Before it answers for some keys it takes in what Spark has written there, and it tells the mirror of changes."""

    def __init__(self, account: str, mirror: Path) -> None:
        super().__init__("aws", account)
        self.lock = threading.RLock()
        self.mirror = Mirror(mirror, self, self.lock)
        self._upload_starts: dict[str, datetime] = {}
        self._withheld: dict[FakeKey, Any] | None = None
        s3_backends[account]["aws"] = self

    @contextmanager
    def request(self) -> Iterator[None]:
        """One request at a time: moto checks a conditional write and acts on it in two steps."""
        with self.lock:
            yield
            self.mirror.write_changes()

    @contextmanager
    def withholding_content(self) -> Iterator[Mapping[FakeKey, IO[bytes]]]:
        """Within a request, let moto answer for an object without copying it. Gives the content that moto lacks."""
        withheld = self._withheld = {}
        try:
            yield withheld
        finally:
            self._withheld = None
            for key, content in withheld.items():
                key._value_buffer = content

    def objects(self, path: str) -> list[ListedFile]:
        """The object at `path` or else those in the folder of that name, without folder markers."""
        bucket, key = split_url(path)
        with self.lock:
            try:
                single = None if key.endswith("/") or not key else self.get_object(bucket, key)
                folder = f"{key.removesuffix('/')}/" if key else ""
                inside = self.list_objects(self.get_bucket(bucket), folder, None, None, None)[0]
            except MissingBucket:
                raise AwsError("NoSuchBucket", f"The bucket of {path} does not exist", 404) from None
            return [
                ListedFile(f"s3://{bucket}/{item.name}", item.size, item.last_modified.replace(tzinfo=UTC).timestamp())
                for item in (inside or ([single] if single else []))
                if not item.name.endswith(("/", "_$folder$"))
            ]

    def read(self, url: str) -> bytes:
        with self.lock:
            found = current(self, *split_url(url))
            if found is None:
                raise AwsError("NoSuchKey", f"{url} does not exist", 404)
            return found.value

    def backdate(self, bucket: str, key: str, seconds: float) -> None:
        with self.request():
            found = current(self, bucket, key)
            if found is None:
                raise KeyError(f"s3://{bucket}/{key} does not exist")
            found.last_modified -= timedelta(seconds=seconds)
            self.mirror.changed.add((bucket, key))

    def close(self) -> None:
        for bucket in self.buckets.values():
            for name in list(bucket.keys):
                bucket.keys.pop(name)
            for upload in bucket.multiparts.values():
                upload.dispose()

    # What follows overrides moto.

    def create_bucket(self, bucket_name: str, *args: Any, **options: Any) -> FakeBucket:
        if bucket_name in self.buckets:
            raise BucketAlreadyExists(bucket=bucket_name)
        bucket = super().create_bucket(bucket_name, *args, **options)
        # moto's names are unique in the whole process, but each sandbox is a world of its own.
        s3_backends.bucket_accounts.pop(bucket_name, None)
        return bucket

    def put_object(self, bucket_name: str, key_name: str, *args: Any, **options: Any) -> FakeKey:
        key = super().put_object(bucket_name, key_name, *args, **options)
        self.mirror.changed.add((bucket_name, key_name))
        return key

    def delete_object(self, bucket_name: str, key_name: str, *args: Any, **options: Any) -> Any:
        self.mirror.changed.add((bucket_name, key_name))
        return super().delete_object(bucket_name, key_name, *args, **options)

    def get_object(self, bucket_name: str, key_name: str, *args: Any, **options: Any) -> FakeKey | None:
        self.mirror.collect_key(bucket_name, key_name)
        key = super().get_object(bucket_name, key_name, *args, **options)
        if self._withheld is not None and isinstance(key, FakeKey) and key not in self._withheld:
            key._etag = key.etag.strip('"')  # moto works it out from the content when it is first asked for
            self._withheld[key], key._value_buffer = key._value_buffer, io.BytesIO()  # type: ignore[assignment]
        return key

    def list_objects(self, bucket: FakeBucket, prefix: str | None, *args: Any, **options: Any) -> Any:
        self.mirror.collect(bucket.name, prefix or "")
        return super().list_objects(bucket, prefix, *args, **options)

    def list_objects_v2(
        self,
        bucket: FakeBucket,
        prefix: str | None,
        delimiter: str | None,
        continuation_token: str | None,
        start_after: str | None,
        max_keys: int,
    ) -> Any:
        if delimiter:
            return super().list_objects_v2(bucket, prefix, delimiter, continuation_token, start_after, max_keys)
        # moto copies and sorts all of a bucket's objects for each page. Their names are enough.
        after = self._pagination_tokens.get(continuation_token or "") or start_after or ""
        if not continuation_token:
            self.mirror.collect(bucket.name, prefix or "")
        names = sorted(name for name in bucket.keys if name > after and name.startswith(prefix or ""))
        found = filter(None, (current(self, bucket.name, name) for name in names))
        return self._truncate_result(list(islice(found, max_keys + 1)), max_keys)

    def create_multipart_upload(self, *args: Any, **options: Any) -> FakeMultipart:
        upload = super().create_multipart_upload(*args, **options)
        self._upload_starts[upload.id] = utcnow()
        return upload

    def complete_multipart_upload(self, bucket_name: str, multipart_id: str, body: Any) -> FakeKey | None:
        key = super().complete_multipart_upload(bucket_name, multipart_id, body)
        if key:
            # S3 dates an object by the start of its upload.
            key.last_modified = self._upload_starts.pop(multipart_id)
        return key
