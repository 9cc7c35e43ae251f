"""A piece of a text file as blocks of whole lines, whatever its compression, encoding and line ends."""

from __future__ import annotations

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

from airflow_glue_etl.runtime.ingest import blocks
from airflow_glue_etl.runtime.ingest.blocks import MAX_ROW_BYTES, FileFault, Piece

HEAD_BYTES = 256 * 1024
"""Holds the longest header that a Redshift table can have."""
TOO_LONG = f"is over {MAX_ROW_BYTES >> 20} MB long, or has a quote that is never closed. Check source.format."

_MAX_GZIP_LAYERS = 3
_BYTE_ORDER_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_OTHER_FORMATS = {
    rb"PAR1\x15": "Parquet",
    rb"PK\x03\x04": "a zip archive or an Excel workbook",
    rb"BZh\d1AY&SY": "compressed with bzip2",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard",
}


class EscapedCrlf:
    """Makes one escaped LF of a CRLF in a value, which would pass for two line breaks once line ends are all LF.

    UNLOAD escapes the CR and the LF each by itself, and MySQL only the LF.
    """

    def __init__(self, escape: str, encoding: str) -> None:
        sign, self._cr, lf = (text.encode(encoding, "ignore") for text in (escape, "\r", "\n"))
        self.after_cr = sign + lf
        forms = sign + self._cr + self.after_cr, self._cr + self.after_cr
        self.beginnings = tuple(form[:length] for form in forms for length in range(1, len(form)))
        sign, cr, after = map(re.escape, (sign, self._cr, self.after_cr))
        self._replace = re.compile(b"(%b%b)|(?:%b)?%b(?=%b)" % (sign, sign, sign, cr, after)).sub

    def joined(self, data: bytes) -> bytes:
        has_any = self._cr[:1] in data and self._cr + self.after_cr in data  # one byte is much quicker to look for
        return self._replace(rb"\1", data) if has_any else data


@dataclass(frozen=True)
class Head:
    """A file's beginning, and how to read on."""

    text: str
    """Without a byte order mark, and with LF for each line end."""
    whole: bool
    """Whether `text` is all of the file. If not, it may end in the middle of a line."""
    stream: IO[bytes]
    """The file, unpacked."""
    mark_bytes: int
    encoding: str
    escaped_crlf: EscapedCrlf | None

    @property
    def can_split(self) -> bool:
        """Whether a line's start can be found from anywhere in the file."""
        return not isinstance(self.stream, gzip.GzipFile) and "\r\n".encode(self.encoding) == b"\r\n"

    def is_manifest(self, url: str) -> bool:
        """UNLOAD puts one beside its parts, under the same prefix."""
        return url.endswith(("manifest", "manifest.json")) and bool(re.match(r'\s*\{\s*"entries"\s*:', self.text))


@contextmanager
def opened(file: Any, encoding: str, escape: str | None = None) -> Iterator[Head]:
    """Gives the file's head, and turns what goes wrong in unpacking or decoding it into a FileFault."""
    try:
        for _ in range(_MAX_GZIP_LAYERS + 1):
            file.seek(0)
            data = file.read(HEAD_BYTES)
            if not data.startswith(b"\x1f\x8b"):
                break
            file.seek(0)
            file = gzip.GzipFile(fileobj=file, mode="rb")
        else:
            raise FileFault(f"is gzipped more than {_MAX_GZIP_LAYERS} times over. Deliver it gzipped once.")
        for signature, what in _OTHER_FORMATS.items():
            if re.match(signature, data):
                raise FileFault(f"is {what}. Check source.format, or deliver it as plain or gzipped text.")
        mark = next((mark for mark in _BYTE_ORDER_MARKS if data.startswith(mark)), b"")
        encoding = codecs.lookup(_BYTE_ORDER_MARKS.get(mark, encoding)).name
        encoding = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le"}.get(encoding, encoding)
        whole = len(data) < HEAD_BYTES
        escaped_crlf = EscapedCrlf(escape, encoding) if escape else None
        data = escaped_crlf.joined(data) if escaped_crlf else data
        text = codecs.getincrementaldecoder(encoding)().decode(data[len(mark) :], final=whole)
        if "\0" in text[:2]:  # UTF-16 without its mark is valid UTF-8
            raise UnicodeError
        yield Head(io.StringIO(text, newline=None).read(), whole, file, len(mark), encoding, escaped_crlf)
    except UnicodeError as error:
        advice = (
            "Set source.encoding (Excel writes cp1252 or utf-16) only if all of the source's files have that encoding: "
            "it applies to every one, and would garble those in UTF-8. Otherwise save this file as UTF-8."
        )
        raise FileFault(f"is not valid {encoding} text. {advice}") from error
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise FileFault(f"is a damaged gzip file ({error}). Deliver it again, or remove it.") from error


class _Span(io.RawIOBase):
    """Part of a file, with a position of its own."""

    def __init__(self, head: Head, start: int, end: int | None) -> None:
        self.file, self.crlf, self.position, self.end = head.stream, head.escaped_crlf, max(start, head.mark_bytes), end

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        assert size
        data = self._read(size)
        while self.crlf and data.endswith(self.crlf.beginnings) and (more := self._read(4)):
            data += more
        return self.crlf.joined(data) if self.crlf else data

    def _read(self, size: int) -> bytes:
        self.file.seek(self.position)
        data = self.file.read(size if self.end is None else max(0, min(size, self.end - self.position)))
        self.position += len(data)
        return data


def decoded(head: Head, start: int = 0, end: int | None = None) -> IO[str]:
    span: Any = _Span(head, start, end)
    return io.TextIOWrapper(span, head.encoding, newline=None)


def _line_start(head: Head, offset: int) -> int:
    """Where the first line begins that does so at `offset` or later."""
    if offset <= 0:
        return 0
    after_cr = head.escaped_crlf.after_cr if head.escaped_crlf else b"\n"
    for length in 2**16, 4 * MAX_ROW_BYTES:
        head.stream.seek(offset - 1)
        data = head.stream.read(length + len(after_cr))
        found = re.search(rb"\r(?:\n|%b)?|\n" % re.escape(after_cr), data)
        if (found and found.start() < length) or len(data) <= length:
            return offset - 1 + (found.end() if found else len(data))
    raise FileFault(f"has a line that {TOO_LONG}")


class Lines:
    """The lines of one piece. The first piece has all those of a file that cannot be split."""

    def __init__(self, head: Head, piece: Piece) -> None:
        start, end = (0, 0 if piece.index else None)
        if piece.count > 1 and head.can_split:
            start, after = (piece.file.size * index // piece.count for index in (piece.index, piece.index + 1))
            start = _line_start(head, start)
            end = _line_start(head, after) if piece.index + 1 < piece.count else None
        self.count = 0
        self._own = decoded(head, start, end)
        self._beyond = decoded(head, end) if end else io.StringIO()
        self._own_ahead: list[str] = []
        self._ahead: list[str] = []
        self._size_ahead = 0

    def blocks(self) -> Iterator[tuple[str, int, int]]:
        """Text that ends in a line break, with the number of its first line and its count of lines."""
        while text := "".join(self._own_ahead) + self._own.read(blocks.BLOCK_BYTES) + self._line(self._own):
            del self._ahead[: len(self._own_ahead)]
            self._own_ahead, self._size_ahead = [], 0
            text = text if text.endswith("\n") else text.rstrip("\x1a") + "\n"
            count = text.count("\n")
            self.count += count
            yield text, self.count - count + 1, count

    def ahead(self, place: int) -> str | None:
        """A line after the last block, counted from 0, which may be in a later piece. None past the file's end."""
        while place >= len(self._ahead):
            if line := self._line(self._own):
                self._own_ahead.append(line)
            elif not (line := self._line(self._beyond)):
                return None
            self._ahead.append(line[:-1] if line.endswith("\n") else line.rstrip("\x1a"))
            self._size_ahead += len(line)
            if self._size_ahead > MAX_ROW_BYTES:
                raise FileFault(f"has a row that {TOO_LONG}")
        return self._ahead[place]

    @staticmethod
    def _line(stream: IO[str]) -> str:
        line = stream.readline(MAX_ROW_BYTES)
        if len(line) == MAX_ROW_BYTES:
            raise FileFault(f"has a line that {TOO_LONG}")
        return line
