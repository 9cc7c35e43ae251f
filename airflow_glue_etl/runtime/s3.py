"""S3 objects by URL."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from botocore.exceptions import ClientError

from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

T = TypeVar("T")
R = TypeVar("R")


@cache
def s3_client() -> S3Client:
    """One for each of a job's processes: the driver's, and those of the executors' Python workers."""
    import boto3

    return boto3.client("s3")


def split_url(url: str) -> tuple[str, str]:
    """Bucket and key. Not `urlsplit`, because `?` and `#` are ordinary characters in a key."""
    bucket, _, key = url.removeprefix("s3://").partition("/")
    if not url.startswith("s3://") or not bucket:
        raise PermanentError(f"{url!r} is not an S3 location. Write it as s3://bucket/folder/.")
    return bucket, key


def in_parallel(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(max_workers=10) as pool:  # botocore keeps ten connections
        return list(pool.map(function, items))


def error_code(error: BaseException) -> str:
    return error.response.get("Error", {}).get("Code", "") if isinstance(error, ClientError) else ""


@dataclass(frozen=True)
class S3Object:
    url: str
    etag: str
    size: int
    modified: float


def _listed(bucket: str, item: Mapping[str, Any]) -> S3Object:
    url = f"s3://{bucket}/{item['Key']}"
    return S3Object(url, item["ETag"].strip('"'), item["Size"], item["LastModified"].timestamp())


class Objects:
    def __init__(self, client: S3Client) -> None:
        self.client = client

    def list(self, prefix: str, after: str = "") -> Iterator[S3Object]:
        """The objects whose URLs begin with `prefix` and sort after the URL `after`."""
        bucket, key = split_url(prefix)
        start = split_url(after)[1] if after else ""
        for page in self.client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=key, StartAfter=start):
            for item in page.get("Contents", []):
                yield _listed(bucket, item)

    def folders(self, prefix: str) -> Iterator[str]:
        """The names of the folders directly under `prefix`."""
        bucket, key = split_url(prefix)
        for page in self.client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=key, Delimiter="/"):
            for item in page.get("CommonPrefixes", []):
                yield item["Prefix"][len(key) : -1]

    def head(self, url: str) -> S3Object | None:
        """By listing, which unlike HeadObject tells a missing bucket and a refusal from a missing key."""
        bucket, key = split_url(url)
        reply = self.client.list_objects_v2(Bucket=bucket, Prefix=key, MaxKeys=1)
        return next((_listed(bucket, item) for item in reply.get("Contents", []) if item["Key"] == key), None)

    def find(self, url: str) -> bytes | None:
        bucket, key = split_url(url)
        try:
            return self.client.get_object(Bucket=bucket, Key=key)["Body"].read()
        except self.client.exceptions.NoSuchKey:
            return None

    def read(self, url: str) -> bytes:
        body = self.find(url)
        if body is None:
            raise GlueEtlError(f"{url} does not exist.")
        return body

    def write(self, url: str, body: bytes) -> None:
        bucket, key = split_url(url)
        self.client.put_object(Bucket=bucket, Key=key, Body=body)

    def create(self, url: str, body: bytes) -> bool:
        """Write an object unless it exists, and say whether this call did."""
        bucket, key = split_url(url)
        try:
            self.client.put_object(Bucket=bucket, Key=key, Body=body, IfNoneMatch="*")
        except ClientError as error:
            if error_code(error) in ("PreconditionFailed", "ConditionalRequestConflict"):
                return False
            raise
        return True

    def copy_into(self, folder: str, urls: Iterable[str]) -> Sequence[str]:
        """Within S3. Gives the objects' names, which they keep."""

        def copy(url: str) -> str:
            (bucket, key), name = split_url(url), url.rpartition("/")[2]
            self.client.copy({"Bucket": bucket, "Key": key}, *split_url(folder + name))
            return name

        return in_parallel(copy, urls)

    def delete_under(self, prefix: str) -> None:
        self.delete(prefix, (item.url for item in self.list(prefix)))

    def delete(self, prefix: str, urls: Iterable[str]) -> None:
        """Delete objects of the bucket that `prefix` is in."""
        bucket = split_url(prefix)[0]
        keys = [split_url(url)[1] for url in urls]
        for start in range(0, len(keys), 1000):
            reply = self.client.delete_objects(
                Bucket=bucket, Delete={"Objects": [{"Key": key} for key in keys[start : start + 1000]], "Quiet": True}
            )
            for failure in reply.get("Errors", []):
                raise GlueEtlError(f"Could not delete s3://{bucket}/{failure['Key']}: {failure['Message']}")
