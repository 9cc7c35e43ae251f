"""A text file as blocks and lines, whatever its compression and encoding."""

from __future__ import annotations

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.files.text import HEAD_BYTES, Head, read_head, wrong_encoding

BLOCK_CHARS = 2 * 2**20
MAX_RECORD_CHARS = 16 * 2**20


class Text:
    def __init__(self, stream: IO[str], head: Head) -> None:
        self.stream, self.head = stream, head
        self.lines_read = 0
        if stream.read(1) != "\ufeff":
            stream.seek(0)

    def error(self, line: int, problem: str) -> DataError:
        return DataError(f"{self.head.url}, line {line} {problem}")

    def block(self) -> str:
        return self._checked(self.stream.read(BLOCK_CHARS))

    def line(self) -> str:
        line = self.stream.readline(MAX_RECORD_CHARS)
        if len(line) == MAX_RECORD_CHARS:
            raise self.error(self.lines_read + 1, f"is over {MAX_RECORD_CHARS:,} characters long. Check the format.")
        return self._checked(line)

    def _checked(self, text: str) -> str:
        storage = self.head.storage
        try:
            text.encode()
        except UnicodeEncodeError as error:
            line = self.lines_read + text.count(storage.newline, 0, error.start) + 1
            raise self.error(line, wrong_encoding(storage.encoding)) from error
        self.lines_read += text.count(storage.newline)
        return text


@contextmanager
def open_text(path: Path, url: str, encoding: str) -> Iterator[Text]:
    with path.open("rb") as raw:
        head = read_head(raw.read(HEAD_BYTES), url, encoding)
        raw.seek(0)
        data: Any = gzip.GzipFile(fileobj=raw) if head.storage.gzip else raw
        # Bytes that do not decode are kept as surrogates, so that `Text` can say where they are.
        with io.TextIOWrapper(data, head.storage.encoding, "surrogateescape", newline="") as stream:
            try:
                yield Text(stream, head)
            except UnicodeError as error:
                raise DataError(f"{url} {wrong_encoding(head.storage.encoding)}") from error
            except (EOFError, gzip.BadGzipFile, zlib.error) as error:
                raise DataError(f"{url} is a damaged gzip file ({error}). Deliver it again, or remove it.") from error
