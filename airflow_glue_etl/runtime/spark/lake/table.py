"""Makes the next version of the table under `target.path` from the last one and a written batch.

Glue runs one job at a time, so versions follow each other. Each is whole, and nothing that an earlier one uses is
changed. A batch that the table cannot take is refused here, before the bookmark moves.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import reduce

from pyspark.sql import DataFrame

from airflow_glue_etl.runtime.columns import TEXTS, parse_type
from airflow_glue_etl.runtime.errors import DataError, PermanentError
from airflow_glue_etl.runtime.ingest.rules import KnownColumns
from airflow_glue_etl.runtime.s3 import in_parallel, split_url
from airflow_glue_etl.runtime.spark.frames import spark_type
from airflow_glue_etl.runtime.spark.lake.folders import check_retyping, conformed, read_folders, read_held, retyped
from airflow_glue_etl.runtime.spark.lake.keyed import write_merged
from airflow_glue_etl.runtime.spark.work import JobWork
from airflow_glue_etl.runtime.store.lake_versions import DataFolder, KeptFile, TableVersion, TableVersions
from airflow_glue_etl.runtime.store.notes import TableTypes
from airflow_glue_etl.runtime.store.records import BOOKKEEPING, ROW, DataFile, Manifest, SourceFile, batch_number
from airflow_glue_etl.runtime.store.selection import ACCEPT_ADVICE, select


class LakeTable:
    def __init__(self, work: JobWork, path: str, complete: bool) -> None:
        """`complete` is whether this run reads the source from its beginning."""
        self.work, self.versions = work, TableVersions(work.store.objects, path)
        last = self.versions.newest()
        if last is None and not complete and work.store.read(KnownColumns) != KnownColumns():
            raise PermanentError(self.versions.reset_advice)
        self.last = last or TableVersion("", work.store.root)
        self.last.check_owner(work.store.root, path)
        self.folders = dict(self.last.folders)

    @property
    def types(self) -> TableTypes:
        """From the last version and not from the catalog, which lags while a batch waits to be published."""
        typed = ((name, kind) for name, kind in self.last.columns.items() if name not in self.last.blank)
        return TableTypes({name: "varchar" if parse_type(kind).kind in TEXTS else kind for name, kind in typed})

    def add(self, batch: Manifest) -> None:
        load = {"append": self._append, "upsert": self._upsert, "snapshot": self._snapshot}[self.work.spec.mode]
        columns = self._columns(batch)
        stored = {name: spark_type(parse_type(kind)) for name, kind in (columns | BOOKKEEPING).items()}
        given = {column.name: column.origin == "blank" for column in batch.columns if batch.rows}
        blank = [name for name in columns if given.get(name, name in self.last.blank)]
        version = load(
            batch, replace(self.last, id=batch.id, columns=columns, stored_types=stored, counts={}, blank=blank)
        )
        used = {*version.table, *(held.folder for held in version.held)}
        self.versions.write(replace(version, folders={url: kept for url, kept in self.folders.items() if url in used}))

    def _columns(self, batch: Manifest) -> dict[str, str]:
        """A batch with no rows has only guesses for types."""
        columns = self.last.columns | {column.name: column.type for column in batch.columns if batch.rows}
        changed = [name for name, kind in columns.items() if self.last.columns.get(name) != kind]
        if changed and self.last.columns and self.work.spec.schema_change == "freeze":
            raise DataError(
                f"{self.versions.path} has no column {changed[0]} of type {columns[changed[0]]}, and schema_change is "
                "freeze. Leave the column out with transform.drop, or set schema_change: evolve."
            )
        return columns

    def _append(self, batch: Manifest, version: TableVersion) -> TableVersion:
        held = self._hold(batch, version, lambda file: file.name)
        table = sorted({item.folder for item in held if item.folder})
        deleted = self._rows(self.last.table) + batch.rows - self._rows(table)
        # No folder can gain several files at once, but a list of files can be swapped for another.
        location = self._url("list") if version.columns else None
        if location:
            files = "".join(f"{url}{name}\n" for url in table for name in self.folders[url].files)
            self.versions.objects.write(f"{location}symlink.txt", files.encode())
        counts = {"inserted": batch.rows, "deleted": max(deleted, 0)}
        return replace(version, held=held, table=table, location=location, counts=counts)

    def _upsert(self, batch: Manifest, version: TableVersion) -> TableVersion:
        # Rows of a file's earlier version stay in the table, so a pipeline downstream needs them too.
        version = replace(version, held=self._hold(batch, version, lambda file: (file.name, file.delivery)))
        return self._merge(batch, version) if batch.rows else version

    def _snapshot(self, batch: Manifest, version: TableVersion) -> TableVersion:
        loaded = max((held.file.group for held in self.last.held), default=0)
        if not select("snapshot", [batch], newest_delivery=loaded).loaded:
            return replace(self.last, id=batch.id, counts={"superseded": batch.rows})
        path, before = self.versions.path, self._rows(self.last.table)
        if not batch.rows and not self.work.accept:
            raise DataError(
                f"The snapshot {batch.sources[0].url} has no rows, so it would empty {path}. {ACCEPT_ADVICE}"
            )
        if batch.rows or before:
            version = self._merge(batch, version)
        if 2 * version.counts.get("deleted", 0) > before and not self.work.accept:
            raise DataError(f"The newest snapshot would delete over half of {path}. {ACCEPT_ADVICE}")
        folder = version.location if batch.rows else None
        return replace(version, held=[KeptFile(file, batch.number, folder) for file in batch.sources])

    def _hold(
        self, batch: Manifest, version: TableVersion, identity: Callable[[SourceFile], Hashable]
    ) -> list[KeptFile]:
        """Add the batch's files in place of their namesakes. A folder that loses only some of its own is rewritten."""
        folder = self._copy(batch) if batch.rows else None
        added = [KeptFile(file, batch.number, folder) for file in batch.sources]
        standing = {identity(held.file): held for held in (*self.last.held, *added)}
        gone = {held for held in self.last.held if standing[identity(held.file)] is not held}
        touched = set(self.last.folders) if retyped(self.last, version) else {held.folder for held in gone} - {None}
        moving = {held for held in standing.values() if held.folder in touched}
        if (rows := read_held(self.work, self.last, moving)) is not None:
            check_retyping(rows, self.last, version)
            conformed(rows, version).write.parquet(self._url("kept"))
            self._note(self._url("kept"))
        return [replace(held, folder=self._url("kept")) if held in moving else held for held in standing.values()]

    def _merge(self, batch: Manifest, version: TableVersion) -> TableVersion:
        frames = [self.work.frame(batch)] if batch.rows else []
        if self.last.table:
            frames.append(read_folders(self.work, self.last, self.last.table))
            if self.work.spec.mode == "upsert":
                check_retyping(frames[-1], self.last, version)
        rows = reduce(DataFrame.union, (conformed(frame, version) for frame in frames))
        table_only = version.columns.keys() - {column.name for column in batch.columns}
        counts = write_merged(self.work, rows, table_only, url := self._url("table"))
        self._note(url)
        counts["superseded"] = batch.rows - sum(counts.values()) + counts["deleted"]
        return replace(version, table=[url], location=url, counts=counts)

    def _copy(self, batch: Manifest) -> str:
        """Within S3. The batch's own files go when its retention ends."""
        folder = self._url("rows")

        def copy(file: DataFile) -> str:
            (bucket, key), name = split_url(file.url), file.url.rpartition("/")[2]
            self.versions.objects.client.copy({"Bucket": bucket, "Key": key}, *split_url(folder + name))
            return name

        self.folders[folder] = DataFolder(in_parallel(copy, batch.data), batch.rows)
        return folder

    def _note(self, folder: str) -> None:
        names = [item.url.removeprefix(folder) for item in self.versions.objects.list(folder)]
        rows = self.work.spark.read.schema(f"{ROW} bigint").parquet(folder).count()
        self.folders[folder] = DataFolder([name for name in names if name.endswith(".parquet")], rows)

    def _rows(self, folders: list[str]) -> int:
        return sum(self.folders[url].rows for url in folders)

    def _url(self, kind: str) -> str:
        return f"{self.versions.data}{batch_number(self.work.batch_id)}-{kind}/"
