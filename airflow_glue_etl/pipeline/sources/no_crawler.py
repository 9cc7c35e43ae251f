"""The `crawl` step with `crawler: never`: journal what was delivered, then define its table and partitions."""

from __future__ import annotations

import json
import logging
import re
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from airflow_glue_etl.aws.waiting import Result, Watch, Work
from airflow_glue_etl.glue.tables import OWNER, CatalogTable, find_table, put_table, storage
from airflow_glue_etl.pipeline.sources.base import CrawlStep, not_crawled
from airflow_glue_etl.pipeline.sources.crawler import exclusions
from airflow_glue_etl.runtime.errors import GlueEtlError
from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.notes import SourceTable
from airflow_glue_etl.runtime.store.records import SourceFile

if TYPE_CHECKING:
    from airflow_glue_etl.pipeline.file_form import FileForm

log = logging.getLogger(__name__)

_LAYOUT = "glue_etl_layout"
_PARTITIONS_A_CALL = 100
_PARTITION_FOLDERS = re.compile(r"(?:[^/=]+=[^/]*/)*")


class DefineTable(Work):
    def __init__(
        self, step: CrawlStep, path: str, table: CatalogTable, journal: Callable[[], tuple[JournalIndex, int]]
    ) -> None:
        super().__init__(step.aws, step.attempt)
        self.pipeline, self.store, self.journal, self.table = step.pipeline, step.store, journal, table
        self.path, self.database, self.name = path, table.database, table.name

    def advance(self, finished: Watch | None) -> Watch | Result:
        index, new_files = self.journal()
        result = not_crawled(None, self.memo.setdefault("new_files", new_files))
        files = sorted((f for f in index.files.values() if f.url.startswith(self.path)), key=lambda f: -f.delivery)
        existing = find_table(self.aws, self.database, self.name)
        remedy = " Set crawler.database to another database, or delete that table."
        self.table.check_owner(existing, self.store.root, remedy)
        settings = sha256(self.pipeline.model_dump_json(include={"source", "columns"}).encode()).hexdigest()
        last = self.store.read(SourceTable)
        registered = last.delivery if existing and last.settings == settings else 0
        if not files or files[0].delivery <= registered:
            log.info("No new files under %s.", self.path)
            return result
        from airflow_glue_etl.pipeline.file_form import file_form  # pyarrow is slow to import

        if not (form := file_form(self.store, self.pipeline, files)):
            return result
        keys = _partition_keys(self.path, files)
        layout = json.dumps([self.path, keys])
        if existing and existing["Parameters"].get(_LAYOUT) != layout:
            # Its partitions would no longer fit. They go with it.
            self.aws.glue.delete_table(DatabaseName=self.database, Name=self.name)
            existing, registered = {}, 0
        if not existing:  # If this try dies, the next must not take the old table's partitions for the new one's.
            self.store.write(SourceTable())
        definition = self._definition(form, keys, existing)
        definition["Parameters"][_LAYOUT] = layout
        if not put_table(self.aws, self.database, definition, existing):
            return self.back_off()
        if keys:
            self._register(definition["StorageDescriptor"], [file for file in files if file.delivery > registered])
        self.store.write(SourceTable(self.database, self.name, settings=settings, delivery=files[0].delivery))
        log.info("Defined the table %s.", self.table)
        return result

    def _definition(self, form: FileForm, keys: list[str], existing: Mapping[str, Any]) -> dict[str, Any]:
        """CSV is read by position, so its columns are the newest file's. The other formats keep earlier columns."""
        kind, columns = self.pipeline.source.format, form.columns
        if kind != "csv":
            earlier = existing.get("StorageDescriptor", {}).get("Columns", [])
            columns = {column["Name"]: column["Type"] for column in earlier} | columns
        excluded = json.dumps([self.path + pattern for pattern in exclusions(self.pipeline)])
        return {
            "Name": self.name,
            "StorageDescriptor": storage(kind, self.path, columns, **form.serde_parameters),
            "PartitionKeys": [{"Name": f"{key}_folder" if key in columns else key, "Type": "string"} for key in keys],
            "Parameters": {"classification": kind, "exclusions": excluded, OWNER: self.store.root, **form.parameters},
        }

    def _register(self, descriptor: Mapping[str, Any], files: Sequence[SourceFile]) -> None:
        partitions: list[Any] = [
            {
                "Values": [value for _, value in _pairs(folder)],
                "StorageDescriptor": {**descriptor, "Location": self.path + folder},
            }
            for folder in sorted({_folder(self.path, file) for file in files})
        ]
        for start in range(0, len(partitions), _PARTITIONS_A_CALL):
            reply = self.aws.glue.batch_create_partition(
                DatabaseName=self.database,
                TableName=self.name,
                PartitionInputList=partitions[start : start + _PARTITIONS_A_CALL],
            )
            # The call succeeds even where a partition does not.
            for error in reply.get("Errors", []):
                if (detail := error["ErrorDetail"])["ErrorCode"] != "AlreadyExistsException":
                    raise GlueEtlError(
                        f"Glue did not add the partition {'/'.join(error['PartitionValues'])} to "
                        f"{self.table}: {detail['ErrorCode']}: {detail.get('ErrorMessage', '')}"
                    )


def _folder(path: str, file: SourceFile) -> str:
    """The `key=value/` folders with which a file's place under `path` begins."""
    found = _PARTITION_FOLDERS.match(file.url.removeprefix(path))
    return found[0] if found else ""


def _pairs(folder: str) -> list[tuple[str, str]]:
    parts = (part.partition("=") for part in folder.split("/")[:-1])
    return [(unquote(key).lower(), unquote(value) or "__HIVE_DEFAULT_PARTITION__") for key, _, value in parts]


def _partition_keys(path: str, files: Sequence[SourceFile]) -> list[str]:
    """None unless all files share them, as a partitioned table hides a file that is in no partition."""
    layouts = {tuple(key for key, _ in _pairs(folder)) for folder in {_folder(path, file) for file in files}}
    return list(layouts.pop()) if len(layouts) == 1 else []
