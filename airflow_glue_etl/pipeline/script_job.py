"""The `transform` step with a user's own script.

Such a script reads its source itself and commits its bookmark before we can seal its output. So each run carries
where the bookmark stood before it, and before the next start the last run is either sealed or undone.
"""

from __future__ import annotations

import logging
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Attempt, Result
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.glue.bookmark import BEFORE, OPTION, START, BookmarkRequest
from airflow_glue_etl.glue.job_run import GlueJob
from airflow_glue_etl.glue.runs import Run, argument, runs_of
from airflow_glue_etl.pipeline.job_setup import job_definition, job_spec, sealed_by
from airflow_glue_etl.pipeline.script_input import ScriptInput
from airflow_glue_etl.pipeline.sources import source_of
from airflow_glue_etl.pipeline.sources.files import FileSource
from airflow_glue_etl.pipeline.targets import target_of
from airflow_glue_etl.runtime.errors import DataError, GlueEtlError
from airflow_glue_etl.runtime.spec import ReadOptions
from airflow_glue_etl.runtime.store.deliveries import SourceRules
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.notes import SourceTable
from airflow_glue_etl.runtime.store.records import SourceFile, batch_number, latest_files, new_batch_id

if TYPE_CHECKING:
    from airflow_glue_etl.runtime.ingest.named_files import NamedFiles

log = logging.getLogger(__name__)

OUTPUT = "--output"
JOURNAL = "--glue_etl_journal_number"
BAND_SECONDS = 900
"""Glue's bookmark passes over a file whose time is more than this before the start of the last run."""


class ScriptJob(GlueJob):
    def __init__(self, aws: Clients, pipeline: Pipeline, request: BookmarkRequest, accept: bool) -> None:
        if request.action == "enable" and (pipeline.job.type != "spark" or pipeline.loads_snapshots):
            request = BookmarkRequest("disable")
        super().__init__(aws, pipeline.job_name, request, pipeline.job.arguments, job_definition(pipeline))
        self.pipeline, self.source, self.store = pipeline, source_of(pipeline), Store(aws.s3, pipeline.root)
        self.accept, self.file_column = accept, pipeline.job.file_column
        self.rules = self.source.rules if isinstance(self.source, FileSource) and pipeline.target else None

    def has_work(self, position: str | None) -> bool:
        if not (self.rules and self.pipeline.loads_snapshots) or self.pipeline.job.source_file_column == "none":
            return True
        source = ScriptInput(self.store, self.rules)
        if part := source.unfinished_snapshot(bool(self.file_column)):
            log.info("The script would read %s, whose snapshot is not complete.", part.url)
        elif not self.file_column:
            source.require_one_snapshot()
        return part is None

    def prepare_run(self, attempt: Attempt, memo: dict[str, Any]) -> dict[str, str]:
        crawled, before = self.store.read(SourceTable), ""
        if self.source.folder and self.request.action != "disable" and not self.request.is_range:
            self._reach_late_files()
            before = self.bookmark.position()
        self._require_order(before)
        arguments = {
            BEFORE: before,
            "--source_path": self.source.folder,
            "--catalog_database": crawled.database,
            "--catalog_table": crawled.table,
            OUTPUT: f"{self.store.root}outputs/{new_batch_id(attempt.nonce)}/",
            JOURNAL: str(JournalIndex.read(self.store).number),
        }
        # Where the user's `arguments` name an output of their own and there is no target, theirs stands.
        kept = set() if self.pipeline.target else set(self.arguments)
        return {name: value for name, value in arguments.items() if value and name not in kept}

    def trusts(self, first_attempt: Run, succeeded: set[str]) -> bool:
        return first_attempt["JobRunState"] == "SUCCEEDED" if self.pipeline.target else first_attempt["Id"] in succeeded

    def succeeded(self, run: Run, first_attempt: Run) -> Result:
        if self.pipeline.target:
            if run["Id"] != first_attempt["Id"]:
                raise GlueEtlError(
                    f"Run {run['Id']} succeeded only as Glue's own retry, so its output may be mixed with a failed "
                    f"attempt's. The next try reads the same input again. Set MaxRetries of {self.name} to 0."
                )
            self._seal(run)
        return sealed_by(self.store, run)

    def settle(self) -> None:
        if self.pipeline.target:
            self._seal_or_undo_last_run()

    def _require_order(self, position: str) -> None:
        target, job = self.pipeline.target, self.pipeline.job
        unordered = target and target.mode in ("upsert", "scd2") and not (target.version or job.source_file_column)
        if self.rules and unordered and job.type == "spark" and not self.accept:
            last = self.bookmark.run_at(position or None)
            # The built-in job keeps its bookmark under a name of its own, so after it a script reads all files.
            read_from = int(last["StartedOn"].timestamp()) if last and argument(last, OUTPUT) else 0
            ScriptInput(self.store, self.rules).require_order(read_from)

    def _seal_or_undo_last_run(self) -> None:
        unsealed = set()
        for last in runs_of(self.aws, self.name):
            if argument(last, OUTPUT).startswith(self.store.root):
                break
            unsealed.add(last["Id"])  # Glue's own retry, or a run started elsewhere
        else:
            return
        sealed = last["JobRunState"] == "SUCCEEDED"
        try:
            if sealed:
                self._seal(last)
        except DataError as error:
            log.warning("The output of run %s cannot be loaded, so its input is read again: %s", last["Id"], error)
            sealed = False
        if not sealed:
            unsealed.add(last["Id"])
        if self.bookmark.position() in unsealed:
            committed = sealed and argument(last, OPTION) == "job-bookmark-enable" and self.bookmark.committed(last)
            self.bookmark.move_to(last["Id"] if committed else argument(last, BEFORE) or START)

    def _reach_late_files(self) -> None:
        """Go back far enough for Glue to read a file that appeared with an old time, or under a new source path."""
        last = self.bookmark.run_at(self.bookmark.position())
        if last is None or not argument(last, JOURNAL):
            return
        entries = self.store.entries_after(int(argument(last, JOURNAL)))
        if any(entry.whole for entry in entries):
            self.bookmark.move_to(START)
            return
        since, safe = latest_files(entries), last["StartedOn"].timestamp() - BAND_SECONDS / 2
        if self.file_column and self.pipeline.target and any(file.first for file in since):
            # The last run may have passed a rewrite, or the later files that are journalled again with it.
            safe = last.get("CompletedOn", last["StartedOn"]).timestamp()
        oldest = min(since, key=lambda file: file.modified, default=None)
        if oldest is None or oldest.modified >= safe:
            return
        if not self.pipeline.target:
            log.warning("%s appeared with an old time, so Glue's bookmark may skip it. Rewind to read it.", oldest.url)
            return
        log.info("Glue's bookmark may have passed %s, so it goes back to before that.", oldest.url)
        earlier = (run for run in runs_of(self.aws, self.name) if run["StartedOn"].timestamp() < oldest.modified)
        self.bookmark.move_to(next((argument(run, BEFORE) for run in earlier if argument(run, BEFORE)), START))

    def _seal(self, run: Run) -> None:
        from airflow_glue_etl.runtime.ingest.worker import seal_files  # pyarrow is slow to import

        output = argument(run, OUTPUT)
        number = batch_number(output.rstrip("/").rpartition("/")[2])
        batch_id = f"{number}-{run['Id']}"
        if any(self.store.objects.head(self.store.manifest_url(batch_id, folder)) for folder in ("sealed", "history")):
            return
        written = filter(SourceRules(output).is_data, self.store.objects.list(output))
        options = ReadOptions(nanoseconds=self.pipeline.source.nanoseconds)  # the others describe the script's input
        seal_files(
            self.store,
            replace(job_spec(self.pipeline), source=output, format="parquet", options=options),
            [SourceFile(file.url, file.etag, file.size, file.modified, number, file.url, number) for file in written],
            batch_id=batch_id,
            complete=argument(run, BEFORE) in ("", START),
            table=target_of(self.pipeline).column_types(self.aws, self.store),
            named_files=self._named_files(run, number),
        )

    def _named_files(self, run: Run, number: int) -> NamedFiles | None:
        from airflow_glue_etl.runtime.ingest.named_files import NamedFiles

        if not (self.file_column and self.rules):
            return NamedFiles(self.file_column) if self.file_column else None
        source = ScriptInput(self.store, self.rules, int(argument(run, JOURNAL)))
        deliveries, before = source.deliveries(number), argument(run, BEFORE)
        if self.pipeline.loads_snapshots:
            parts = filter(None, map(deliveries.get, source.index.files))
            return NamedFiles(self.file_column, deliveries, list(parts), self.rules.path)
        # A rewritten file that no row names has no rows now.
        last = self.bookmark.run_at(before or None)
        reads_all = before in ("", START) and self.pipeline.job.type == "spark"
        emptied = source.rewrites(int((last and argument(last, JOURNAL)) or 0), unread_only=not reads_all)
        return NamedFiles(self.file_column, deliveries, [] if argument(run, "--job-bookmark-from") else emptied)
