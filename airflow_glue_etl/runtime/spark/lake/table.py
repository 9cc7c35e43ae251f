"""Makes the next version of the table under `target.path` from the last one and a written batch.

Glue runs one job at a time, so versions follow each other. Each is whole, and nothing that an earlier one uses is
changed. A batch that the table cannot take is refused here, before the bookmark moves.
"""

from __future__ import annotations

from dataclasses import replace
from functools import reduce

from pyspark.sql import DataFrame, functions

from airflow_glue_etl.runtime.columns import TEXTS, parse_type
from airflow_glue_etl.runtime.errors import DataError, PermanentError
from airflow_glue_etl.runtime.ingest.rules import KnownColumns
from airflow_glue_etl.runtime.spark.build import write_frame
from airflow_glue_etl.runtime.spark.frames import spark_type
from airflow_glue_etl.runtime.spark.lake.folders import (
    check_retyping,
    conformed,
    in_first_places,
    listed,
    moved,
    read_folders,
    read_held,
    retyped,
    without_files,
)
from airflow_glue_etl.runtime.spark.lake.guards import (
    check_file_grew,
    check_keyed,
    check_not_older,
    check_nothing_undone,
)
from airflow_glue_etl.runtime.spark.lake.keyed import REMADE, write_merged
from airflow_glue_etl.runtime.spark.work import JobWork
from airflow_glue_etl.runtime.store.lake_versions import DataFolder, KeptFile, TableVersion, TableVersions
from airflow_glue_etl.runtime.store.notes import TableTypes
from airflow_glue_etl.runtime.store.records import (
    BOOKKEEPING,
    DELIVERY,
    ROW,
    SOURCE_FILE,
    Manifest,
    SourceFile,
    batch_number,
)
from airflow_glue_etl.runtime.store.selection import select
from airflow_glue_etl.runtime.store.table_rules import SNAPSHOT_ADVICE, conflict_message, shrink_message


class LakeTable:
    def __init__(self, work: JobWork, path: str, complete: bool) -> None:
        """`complete` is whether this run reads the source from its beginning."""
        self.work, self.versions = work, TableVersions(work.store.objects, path)
        sealed = self.versions.sealed(work.store)
        if not sealed and not complete and work.store.read(KnownColumns) != KnownColumns():
            raise PermanentError(self.versions.reset_advice)
        self.last = self.versions.read(max(sealed)) if sealed else TableVersion("", work.store.root)
        self.folders = dict(self.last.folders)
        self.conflict = work.spec.rules.conflict(self.last.rules) if self.last.table else None
        if self.conflict and not complete:
            raise PermanentError(conflict_message(path, self.conflict))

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
        if self.work.spec.on_rewrite == "correction" and moved(batch.sources):
            batch = self._corrected(batch)
        rules = self.work.spec.rules
        version = replace(self.last, id=batch.id, columns=columns, stored_types=stored, blank=blank, rules=rules)
        version = load(batch, replace(version, counts={}, remade=batch.number if batch.complete else version.remade))
        used = {*version.table, *(held.folder for held in version.held)}
        self.versions.write(replace(version, folders={url: kept for url, kept in self.folders.items() if url in used}))

    def _corrected(self, batch: Manifest) -> Manifest:
        """With each rewritten file and its rows in the place that the file first had."""
        places = {file.delivery: file.place for file in batch.sources}
        if batch.rows:
            rows = in_first_places(self.work, self.work.frame(batch), moved(batch.sources))
            batch = replace(batch, data=write_frame(self.work, rows, self.work.folder("corrected")))
        return replace(
            batch,
            sources=[replace(file, delivery=places[file.delivery]) for file in batch.sources],
            columns=[replace(column, since=places.get(column.since, column.since)) for column in batch.columns],
        )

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
        gone = self._replaced(batch)
        if not self.work.spec.on_rewrite:
            known = {held.file.version for held in gone}
            rewritten = {file.name for file in batch.sources if file.version not in known}
            earlier = {held for held in self.last.held if held.file.name in rewritten}
            if (stored := read_held(self.work, self.last, earlier)) is not None:
                new = conformed(self.work.frame(batch), version) if batch.rows else None
                check_file_grew(self.work, conformed(stored, version), new, self.last.columns)
            gone |= earlier
        held = self._hold(batch, version, gone)
        table = sorted({item.folder for item in held if item.folder})
        deleted = self._rows(self.last.table) + batch.rows - self._rows(table)
        if batch.complete:
            self._check_shrinking(deleted - batch.rows)
        # No folder can gain several files at once, but a list of files can be swapped for another.
        location = self._url("list") if version.columns else None
        if location:
            files = "".join(f"{url}{name}\n" for url in table for name in self.folders[url].files)
            self.versions.objects.write(f"{location}symlink.txt", files.encode())
        counts = {"inserted": batch.rows, "deleted": max(deleted, 0)}
        return replace(version, held=held, table=table, location=location, counts=counts)

    def _upsert(self, batch: Manifest, version: TableVersion) -> TableVersion:
        gone = self._replaced(batch)
        version = replace(version, held=self._hold(batch, version, gone))
        if not (batch.rows or (batch.complete and self.last.table)):
            return version
        rows = self._together(batch, version, [held.file for held in gone if batch.complete])
        if self.conflict:
            check_keyed(self.work, rows.where(f"NOT {REMADE}"))
        if not self.work.spec.on_rewrite:
            check_nothing_undone(self.work, rows.where(f"NOT {REMADE}").drop(REMADE), batch.sources)
        version = self._merge(batch, version, rows)
        if version.counts["deleted"] and not batch.complete:  # A version of format 1 does not say what its key was.
            raise PermanentError(conflict_message(self.versions.path, "several share one value of target.key"))
        self._check_shrinking(version.counts["deleted"])
        return version

    def _snapshot(self, batch: Manifest, version: TableVersion) -> TableVersion:
        spec, path = self.work.spec, self.versions.path
        loaded = max((held.file.group for held in self.last.held), default=0)
        if not select("snapshot", [batch], newest_delivery=loaded).loaded:
            return replace(self.last, id=batch.id, counts={"superseded": batch.rows})
        url, guarded = batch.sources[0].url, not self.work.accept
        if guarded and not batch.rows:
            raise DataError(f"The snapshot {url} has no rows, so it would empty {path}. {SNAPSHOT_ADVICE}")
        if batch.rows or self.last.table:
            rows = self._together(batch, version, [held.file for held in self._replaced(batch) if batch.complete])
            if guarded and spec.version and self.last.table and spec.format != "database":
                check_not_older(self.work, rows.where(f"NOT {REMADE}"), spec.version, url)
            version = self._merge(batch, version, rows)
        deleted = version.counts.get("deleted", 0)
        if guarded and deleted and batch.quarantined:
            raise DataError(
                f"The snapshot {url} has rows in quarantine, whose keys may be among the {deleted:,} that it would "
                f"delete from {path}. {SNAPSHOT_ADVICE}"
            )
        self._check_shrinking(deleted)
        dropped = [held.batch for held in self.last.held if held.file.group != batch.sources[0].group]
        dropped += [batch.number for file in batch.skipped if file.group > loaded]
        held = self._kept(batch, version.location if batch.rows else None)
        return replace(version, held=held, last_dropped=max([version.last_dropped, *dropped]))

    def _check_shrinking(self, deleted: int) -> None:
        if 2 * deleted > self._rows(self.last.table) and not self.work.accept:
            raise DataError(shrink_message(self.versions.path, self.work.spec.mode))

    def _replaced(self, batch: Manifest) -> set[KeptFile]:
        """The kept files that the batch has read again or corrects. Other content under one of their names stays."""
        read = {file.version for file in batch.sources}
        # What was loaded as a correction has another place once it is read as a new delivery.
        objects = {(file.name, file.etag, file.size, file.modified) for file in batch.sources}
        corrected = {
            file.name for file in batch.sources if self.work.spec.on_rewrite == "correction" and not file.settled
        }
        return {
            held
            for held in self.last.held
            if (file := held.file).version in read
            or (file.first == file.delivery and (file.name, file.etag, file.size, file.modified) in objects)
            or file.name in corrected
        }

    def _kept(self, batch: Manifest, folder: str | None) -> list[KeptFile]:
        return [KeptFile(file, batch.number, folder, batch.quarantined.get(file.name, 0)) for file in batch.sources]

    def _hold(self, batch: Manifest, version: TableVersion, gone: set[KeptFile]) -> list[KeptFile]:
        """Add the batch's files in place of `gone`. A folder that loses only some of its own is rewritten."""
        added = self._kept(batch, self._copy(batch) if batch.rows else None)
        standing = [*(held for held in self.last.held if held not in gone), *added]
        touched = set(self.last.folders) if retyped(self.last, version) else {held.folder for held in gone} - {None}
        moving = {held for held in standing if held.folder in touched}
        if (rows := read_held(self.work, self.last, moving)) is not None:
            check_retyping(rows, self.last, version)
            conformed(rows, version).write.parquet(self._url("kept"))
            self._note(self._url("kept"))
        return [replace(held, folder=self._url("kept")) if held in moving else held for held in standing]

    def _together(self, batch: Manifest, version: TableVersion, remade: list[SourceFile]) -> DataFrame:
        """The batch's rows and the table's, with those marked that came from the files `remade`."""
        parts = [(self.work.frame(batch), False)] if batch.rows else []
        if self.last.table:
            stored = read_folders(self.work, self.last, self.last.table)
            parts.append((staying := without_files(self.work, stored, remade), False))
            if remade:
                parts.append((stored.join(listed(self.work, remade), [SOURCE_FILE, DELIVERY], "left_semi"), True))
            if self.work.spec.mode == "upsert":
                check_retyping(staying, self.last, version)
        marked = (conformed(frame, version).withColumn(REMADE, functions.lit(mark)) for frame, mark in parts)
        return reduce(DataFrame.union, marked)

    def _merge(self, batch: Manifest, version: TableVersion, rows: DataFrame) -> TableVersion:
        since = {column.name: column.since for column in batch.columns}
        if self.work.spec.mode == "snapshot" or self.work.spec.rules.changes(self.last.rules):
            since = dict.fromkeys(version.columns, 0) | since  # A column that is no longer loaded becomes NULL.
        counts = write_merged(self.work, rows, since, url := self._url("table"))
        self._note(url)
        counts["superseded"] = batch.rows - sum(counts.values()) + counts["deleted"]
        # Counted in rows, since stored rows that share a new key become one.
        counts["deleted"] = self._rows(self.last.table) + counts["inserted"] - self._rows([url])
        return replace(version, table=[url], location=url, counts=counts)

    def _copy(self, batch: Manifest) -> str:
        """The batch's own files go when its retention ends."""
        folder = self._url("rows")
        names = self.versions.objects.copy_into(folder, (file.url for file in batch.data))
        self.folders[folder] = DataFolder(list(names), batch.rows)
        return folder

    def _note(self, folder: str) -> None:
        names = [item.url.removeprefix(folder) for item in self.versions.objects.list(folder)]
        rows = self.work.spark.read.schema(f"{ROW} bigint").parquet(folder).count()
        self.folders[folder] = DataFolder([name for name in names if name.endswith(".parquet")], rows)

    def _rows(self, folders: list[str]) -> int:
        return sum(self.folders[url].rows for url in folders)

    def _url(self, kind: str) -> str:
        return f"{self.versions.data}{batch_number(self.work.batch_id)}-{kind}/"
