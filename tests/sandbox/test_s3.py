"""Ranges of an object, large bodies and odd keys."""

import hashlib
import socket
import tracemalloc
from urllib.parse import urlsplit

import pytest
from botocore.exceptions import ClientError

DIGITS = b"0123456789"


def get(aws, key="a", **request):
    reply = aws.s3.get_object(Bucket="raw", Key=key, **request)
    return reply["ResponseMetadata"]["HTTPStatusCode"], reply.get("ContentRange"), reply["Body"].read()


def refusal(aws, key="a", **request):
    with pytest.raises(ClientError) as raised:
        get(aws, key, **request)
    return raised.value.response["ResponseMetadata"]["HTTPStatusCode"], raised.value.response["Error"]["Code"]


def test_ranges(aws):
    aws.put({"a": DIGITS})
    expected = {
        "bytes=0-0": (206, "bytes 0-0/10", b"0"),
        "bytes=2-4": (206, "bytes 2-4/10", b"234"),
        "bytes=7-": (206, "bytes 7-9/10", b"789"),
        "bytes=9-99": (206, "bytes 9-9/10", b"9"),
        "bytes=0-9": (206, "bytes 0-9/10", DIGITS),
        "bytes=-3": (206, "bytes 7-9/10", b"789"),
        "bytes=-99": (206, "bytes 0-9/10", DIGITS),
        # S3 passes over a range that it cannot parse, and serves only one at a time.
        "bytes=4-2": (200, None, DIGITS),
        "bytes=a-b": (200, None, DIGITS),
        "bytes=0-1,4-5": (200, None, DIGITS),
    }
    assert {wanted: get(aws, Range=wanted) for wanted in expected} == expected


def test_a_range_with_no_byte_in_it_is_refused(aws):
    aws.put({"a": DIGITS, "empty": b""})
    cases = [("a", "10-"), ("a", "10-20"), ("a", "-0"), ("empty", "0-"), ("empty", "0-0"), ("empty", "-1")]
    assert [refusal(aws, key, Range=f"bytes={span}") for key, span in cases] == [(416, "InvalidRange")] * len(cases)
    with pytest.raises(ClientError) as raised:
        get(aws, Range="bytes=10-")
    assert raised.value.response["Error"]["ActualObjectSize"] == "10"
    assert get(aws) == (200, None, DIGITS)


def test_conditions_come_before_the_range(aws):
    old = aws.s3.put_object(Bucket="raw", Key="a", Body=DIGITS)["ETag"]
    assert get(aws, Range="bytes=1-2", IfMatch=old)[2] == b"12"
    new = aws.s3.put_object(Bucket="raw", Key="a", Body=b"abc")["ETag"]
    for span in "1-2", "5-6":
        assert refusal(aws, Range=f"bytes={span}", IfMatch=old) == (412, "PreconditionFailed")
    assert refusal(aws, Range="bytes=1-2", IfNoneMatch=new)[0] == 304
    assert refusal(aws, "missing", Range="bytes=1-2") == (404, "NoSuchKey")
    aws.s3.put_object(Bucket="raw", Key="cold", Body=DIGITS, StorageClass="GLACIER")
    assert refusal(aws, "cold", Range="bytes=1-2") == (403, "InvalidObjectState")
    assert get(aws, IfMatch=new) == (200, None, b"abc")


def test_a_range_comes_with_the_objects_headers_but_not_its_checksum(aws):
    aws.s3.put_object(Bucket="raw", Key="a", Body=DIGITS, Metadata={"from": "x"}, ChecksumAlgorithm="SHA256")
    reply = aws.s3.get_object(Bucket="raw", Key="a", Range="bytes=1-2", ChecksumMode="ENABLED")
    etag = f'"{hashlib.md5(DIGITS).hexdigest()}"'
    assert (reply["ETag"], reply["ContentLength"], reply["Metadata"]) == (etag, 2, {"from": "x"})
    assert "ChecksumSHA256" not in reply


def test_a_range_of_an_earlier_version(aws):
    aws.s3.put_bucket_versioning(Bucket="raw", VersioningConfiguration={"Status": "Enabled"})
    first, second = (aws.s3.put_object(Bucket="raw", Key="a", Body=body)["VersionId"] for body in (DIGITS, b"abc"))
    assert get(aws, Range="bytes=1-2", VersionId=first) == (206, "bytes 1-2/10", b"12")
    assert get(aws, Range="bytes=1-2", VersionId=second) == (206, "bytes 1-2/3", b"bc")


def test_a_large_object_takes_little_memory_to_put_and_a_range_of_it_almost_none(aws):
    content = DIGITS * 4_000_000
    aws.put({"a": DIGITS})
    get(aws, Range="bytes=0-0")

    def peak(act):
        tracemalloc.start()
        try:
            return act(), tracemalloc.get_traced_memory()[1] / len(content)
        finally:
            tracemalloc.stop()

    # In copies of the object. werkzeug takes up to 10 MB more as it drains each connection.
    assert peak(lambda: aws.put({"a": content}))[1] < 2.9
    reply, share = peak(lambda: get(aws, Range="bytes=30000001-30000003"))
    assert reply == (206, "bytes 30000001-30000003/40000000", b"123")
    assert share < 0.9


def test_an_upload_that_breaks_off_stores_nothing(aws):
    address = urlsplit(aws.sandbox.endpoint)
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall(f"PUT /raw/a HTTP/1.1\r\nHost: {address.netloc}\r\nContent-Length: 10\r\n\r\n01234".encode())
        connection.shutdown(socket.SHUT_WR)
        connection.makefile("rb").read()
    assert aws.keys() == []


def test_a_key_with_two_slashes_in_a_row_is_a_key_of_its_own(aws):
    files = {"/orders/a": b"id,n\n0,0\n", "orders/a//b.csv": b"id,n\n1,1\n", "orders/a/b.csv": b"id,n\n2,2\n"}
    aws.put(files)
    assert aws.keys() == list(files)
    assert aws.keys("orders/a//") == ["orders/a//b.csv"]
    folders = aws.s3.list_objects_v2(Bucket="raw", Prefix="orders/a/", Delimiter="/")["CommonPrefixes"]
    assert folders == [{"Prefix": "orders/a//"}]
    assert {key: get(aws, key)[2] for key in files} == files
    assert get(aws, "orders/a//b.csv", Range="bytes=5-7")[2] == b"1,1"

    aws.s3.delete_object(Bucket="raw", Key="orders/a/b.csv")
    aws.crawler()
    [table] = aws.crawl().values()
    assert (table["Name"], table["Parameters"]["objectCount"]) == ("orders", "1")
    assert [column["Name"] for column in table["StorageDescriptor"]["Columns"]] == ["id", "n"]
