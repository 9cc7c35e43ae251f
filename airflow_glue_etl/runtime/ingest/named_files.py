"""The source files that a user's script names in a column of its output."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
from botocore.exceptions import ClientError

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.ingest.blocks import Block, Form, Values, numbers, only
from airflow_glue_etl.runtime.ingest.convert import as_text
from airflow_glue_etl.runtime.s3 import Objects, S3Object, in_parallel
from airflow_glue_etl.runtime.spec import JobSpec
from airflow_glue_etl.runtime.store.content import current_digest
from airflow_glue_etl.runtime.store.notes import TableTypes
from airflow_glue_etl.runtime.store.records import DELIVERY, ROW, SOURCE_FILE, Manifest, SourceFile


@dataclass
class NamedFiles:
    """Gives each row its file's lasting name and place. It keeps what it finds, so only a worker's threads share it."""

    column: str
    deliveries: Mapping[str, SourceFile | None] = field(default_factory=dict)
    """By URL; None for a file whose rows are left out."""
    implied: list[SourceFile] = field(default_factory=list)
    """The files that count as read even if no row names them."""
    folder: str | None = None
    """If given, every name must be a URL in it, and only `deliveries` count."""
    found: dict[str, SourceFile] = field(default_factory=dict)
    """By the name as the script spells it."""

    def attribute(self, block: Block, output: SourceFile) -> Block:
        if not (parts := block.columns.get(self.column)):
            return block
        text = as_text(parts[0]).array
        named = pc.fill_null(pc.not_equal(text, ""), False)
        spelled = pc.if_else(named, text, output.name).dictionary_encode()
        names = spelled.dictionary.to_pylist()
        files = [output if name == output.name else self._find(name, output) for name in names]
        self.found |= {name: file for name, file in zip(names, files, strict=True) if file}
        lasting = pa.array([file and file.name for file in files], pa.string()).take(spelled.indices)
        kept = lasting.is_valid()
        columns = block.columns | {self.column: [Values(only(lasting, named), Form.TYPED)]}
        columns = {name: [Values(array.filter(kept), form) for array, form in each] for name, each in columns.items()}
        deliveries = numbers([file and file.delivery for file in files]).take(spelled.indices)
        origin = {SOURCE_FILE: lasting.filter(kept), DELIVERY: deliveries.filter(kept), ROW: block.rows.filter(kept)}
        return replace(block, columns=columns, rows=origin[ROW], origin=origin)

    def _find(self, name: str, output: SourceFile) -> SourceFile | None:
        url = re.sub(r"^s3[an]:", "s3:", name)
        for spelling in url, unquote(url):
            if spelling in self.deliveries:
                return self.deliveries[spelling]
        if not self.folder:
            return SourceFile(name, "", 0, 0, output.delivery, name, output.delivery)
        if unquote(url).startswith(unquote(self.folder)):
            return None
        raise DataError(
            f"The column {self.column}, which job.source_file_column names, must hold the URL of each row's file "
            f"under {self.folder}, as Glue's attachFilename option gives it. One row has {name!r}."
        )

    def manifest(self, objects: Objects, batch: Manifest, spec: JobSpec, table: TableTypes, limit: int) -> Manifest:
        """The batch as one of these files. If they have at most `limit` bytes, each gets its digest."""
        files = list({file.name: file for file in (*self.implied, *self.found.values())}.values())
        if sum(file.size for file in files) <= limit:
            files = in_parallel(lambda file: replace(file, digest=_digest(objects, file)), files)
        if spec.mode == "append":  # Rows from format version 1 are stored under the script's own spelling.
            files += [replace(file, name=name) for name, file in self.found.items() if name != file.url]
        # In a keyed table, the name alone would make each repeated row a change.
        wanted = spec.mode == "append" or self.column in (*table.columns, *spec.columns, *spec.key, spec.version)
        columns = [
            replace(each, since=0, stored=each.stored and (wanted or each.name != self.column))
            for each in batch.columns
        ]
        return replace(batch, columns=columns, sources=sorted(files, key=lambda file: (file.delivery, file.name)))


def _digest(objects: Objects, file: SourceFile) -> str:
    """Empty if the file is no longer as it was journalled, or the worker may not read it."""
    with suppress(ClientError):
        return current_digest(objects, S3Object(file.url, file.etag, file.size, file.modified)) if file.etag else ""
    return ""
