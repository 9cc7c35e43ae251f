"""The beginning of a text file: its compression, its encoding and, for JSON, its layout."""

from __future__ import annotations

import codecs
import gzip
import io
import json
import re
import zlib
from dataclasses import dataclass

from airflow_glue_etl.runtime.errors import DataError

HEAD_BYTES = 256 * 1024
"""How much of a file `read_head` wants. It holds the longest header that a Redshift table can have."""

_BYTE_ORDER_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_OTHER_FORMATS = {
    rb"PAR1\x15": "Parquet",
    rb"PK\x03\x04": "a zip archive or an Excel workbook",
    rb"BZh\d1AY&SY": "compressed with bzip2",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard",
}


@dataclass(frozen=True)
class Storage:
    """How a file's text is stored."""

    gzip: bool
    """Told from the content, whatever the file's name."""
    encoding: str
    """Python's name for the codec. A byte order mark overrules the setting; the reader must skip the mark."""
    newline: str
    """`\\r` if the lines end in that alone, otherwise `\\n`."""


@dataclass(frozen=True)
class Head:
    url: str
    storage: Storage
    text: str
    """Without a byte order mark."""
    whole: bool
    """Whether `text` is all of the file. If not, it may end in the middle of a line."""


def read_head(data: bytes, url: str, encoding: str) -> Head:
    """Decode a file's first `HEAD_BYTES` bytes, or all of a shorter file."""
    whole, compressed = len(data) < HEAD_BYTES, data.startswith(b"\x1f\x8b")
    if compressed:
        data = _unzip(data, url, whole)
        whole = whole and len(data) < HEAD_BYTES
    for signature, what in _OTHER_FORMATS.items():
        if re.match(signature, data):
            raise DataError(f"{url} is {what}. Check source.format, or deliver it as plain or gzipped text.")
    mark = next((mark for mark in _BYTE_ORDER_MARKS if data.startswith(mark)), b"")
    codec = codecs.lookup(_BYTE_ORDER_MARKS.get(mark, encoding)).name
    codec = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le"}.get(codec, codec)
    try:
        text = codecs.getincrementaldecoder(codec)().decode(data[len(mark) :], final=whole)
    except UnicodeDecodeError as error:
        raise DataError(f"{url} {wrong_encoding(codec)}") from error
    if "\0" in text[:2]:  # UTF-16 without its mark is valid UTF-8
        raise DataError(f"{url} {wrong_encoding(codec)}")
    return Head(url, Storage(compressed, codec, "\r" if "\r" in text and "\n" not in text else "\n"), text, whole)


def wrong_encoding(codec: str) -> str:
    """What to say after the name of a file that does not decode."""
    return f"is not valid {codec} text. Set source.encoding (Excel writes cp1252 or utf-16), or save the file as UTF-8."


def damaged_gzip(url: str, error: Exception) -> DataError:
    return DataError(f"{url} is a damaged gzip file ({error}). Deliver it again, or remove it.")


def _unzip(data: bytes, url: str, whole: bool) -> bytes:
    text = bytearray()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            while len(text) < HEAD_BYTES and (chunk := file.read1(HEAD_BYTES)):
                text += chunk
    except (EOFError, OSError, zlib.error) as error:
        if whole or not isinstance(error, EOFError):
            raise damaged_gzip(url, error) from error
    return bytes(text)


def json_layout(head: Head) -> str | None:
    """How a JSON file holds its rows; None if it is blank.

    `lines` is an object a line, `array` is one array of objects, and `objects` is objects that follow each other
    with any spacing, as Firehose and pretty-printers write them.
    """
    lines = [line.rstrip() for line in re.split(r"[\r\n]+", head.text.lstrip(), maxsplit=20) if line.strip()]
    if not lines:
        return None
    if lines[0].startswith("["):
        return "array"
    if not any(line.startswith("{") for line in lines):
        raise DataError(f"{head.url} is not JSON: it begins with {lines[0][:40]!r}. Check source.format.")
    try:
        end = json.JSONDecoder().raw_decode(lines[0])[1]
    except (ValueError, RecursionError):
        # A broken first line is one bad row, if the lines after it are whole.
        return "lines" if any(line[0] + line[-1] == "{}" for line in lines[1:]) else "objects"
    return "objects" if lines[0][end:].lstrip().startswith("{") else "lines"
