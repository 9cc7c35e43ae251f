"""Load files that other tools wrote: journal them, seal them on this worker, and load the batch like any other."""

import json
import logging
import re
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Attempt, Result, Watch, Work
from airflow_glue_etl.redshift.load import Destination, TableLoad
from airflow_glue_etl.redshift.pending import TableLost
from airflow_glue_etl.redshift.turn import Overtaken
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.s3 import Objects, S3Object, in_parallel, split_url
from airflow_glue_etl.runtime.spec import JobSpec, ReadOptions
from airflow_glue_etl.runtime.store.days import Day
from airflow_glue_etl.runtime.store.deliveries import SourceRules
from airflow_glue_etl.runtime.store.feeds import clean_up_other_feeds, other_days
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal import journal_last, record_deliveries
from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.journal_reading import files_to_read
from airflow_glue_etl.runtime.store.notes import SealedEntries
from airflow_glue_etl.runtime.store.receipt import Receipt
from airflow_glue_etl.runtime.store.records import new_batch_id
from airflow_glue_etl.runtime.store.table_rules import ACCEPT, RESET

log = logging.getLogger(__name__)


class FileLoad(Work):
    def __init__(
        self,
        aws: Clients,
        attempt: Attempt,
        spec: JobSpec,
        rules: SourceRules,
        destination: Destination,
        *,
        manifest: bool = False,
        accept: bool = False,
        day: Day | None = None,
    ) -> None:
        super().__init__(aws, attempt)
        self.spec, self.manifest, self.store = spec, manifest, Store(aws.s3, spec.root)
        self.rules, self.day = replace(rules, accept=accept), day
        # A task that is run by hand should mend a table that was dropped by hand.
        self.load = TableLoad(
            aws,
            attempt,
            self.store,
            replace(destination, rules=spec.rules, source=rules.path, day=None if spec.mode == "append" else day),
            accept,
            of_pipeline=False,
        )

    def advance(self, finished: Watch | None) -> Watch | Result:
        try:
            return self._advance(finished)
        except PermanentError as error:
            error.args = (in_operators_terms(str(error)),)
            raise

    def _advance(self, finished: Watch | None) -> Watch | Result:
        if "source" not in self.memo:
            destination = self.load.destination
            clean_up_other_feeds(self.store, str(destination), destination.retention_days)
            rules, objects = self._find_source()
            if self.day:
                self.store.write(self.day)
                rules = replace(rules, is_day=bool(self.day.date or self._other_days))
            # Each source has a journal of its own, so the clock orders the deliveries of several sources to one table.
            index, _ = record_deliveries(self.store, rules, objects, self._same_day, not_before=time.time_ns() // 1000)
            afresh = self.load.accept and self.store.read(Receipt, str(self.load.destination)).changes(self.spec.rules)
            self._seal(index, rules.path, 0 if afresh else self.store.read(SealedEntries).through)
            self.memo["source"] = rules.path
        try:
            return self.delegate(self.load, finished)
        except TableLost:
            log.warning("%s needs more than the kept batches, so all files are read again.", self.load.target.table)
            index = JournalIndex.read(self.store)
        except Overtaken as overtaken:
            log.info("%s They are read again, to go last.", overtaken)
            index = journal_last(self.store, max(overtaken.after, time.time_ns() // 1000))
        self._seal(index, self.memo["source"], 0)
        return self._advance(None)

    @cached_property
    def _feeds(self) -> list[str]:
        return self.load.warehouse.feeds(self.load.target.table)

    @cached_property
    def _other_days(self) -> dict[str, Day]:
        return other_days(self.store, self.day, self._feeds) if self.day else {}

    def _same_day(self) -> list[str]:
        """The table's feeds that may have had these very deliveries."""
        return [feed for feed in self._feeds if feed not in self._other_days]

    def _expect_columns_of_day_before(self) -> None:
        from airflow_glue_etl.runtime.ingest.rules import KnownColumns

        if not self.day or self.store.read(KnownColumns) != KnownColumns():
            return
        earlier = {feed: day for feed, day in self._other_days.items() if self.day.is_after(day)}
        if feed := max(earlier, key=lambda feed: (earlier[feed].date, earlier[feed].run_end), default=None):
            headers = Store(self.store.objects.client, feed).read(KnownColumns).headers
            self.store.write(KnownColumns(dict.fromkeys(headers, 0)))

    def _find_source(self) -> tuple[SourceRules, Callable[[], Iterable[S3Object]]]:
        """The source is a manifest, one file, or a folder."""
        source, objects = self.rules.path, self.store.objects
        if self.manifest:
            rules = replace(self.rules, path="s3://", named=True)
            return rules, lambda: manifest_objects(objects, source)
        if not source.endswith("/") and split_url(source)[1] and objects.head(source):
            rules = replace(self.rules, path=source.rpartition("/")[0] + "/", named=True)
            return rules, lambda: filter(None, [objects.head(source)])
        folder = source.rstrip("/") + "/"
        return replace(self.rules, path=folder), lambda: objects.list(folder)

    def _seal(self, index: JournalIndex, path: str, after: int) -> None:
        from airflow_glue_etl.runtime.ingest.worker import seal_files  # pyarrow is slow to import

        if index.number <= after:
            return
        files, complete = files_to_read(self.store, [after + 1, index.number], path)
        if after and not files:
            return
        self._expect_columns_of_day_before()
        seal_files(
            self.store,
            replace(self.spec, source=path),
            files,
            batch_id=new_batch_id(self.attempt.nonce),
            complete=complete,
            table=self.load.warehouse.column_types(self.load.target, quarantines=self.spec.on_bad_rows == "quarantine"),
        )
        self.store.write(SealedEntries(index.number))


def in_operators_terms(message: str) -> str:
    """The reader's advice names a pipeline's settings. `RedshiftStagingMerge` has them as arguments."""
    message = message.replace(RESET, "accept=True").replace(ACCEPT, "accept=True")
    has_way_out = re.search("(?i)remove (or exclude|that)|newer snapshot", message)
    way_out = "" if has_way_out else " Mend the file, or remove it."
    message = re.sub(r" The batch stays pending; `[^`]*` gives up \S+", way_out, message)
    message = re.sub(r"columns\.(\w+): \{optional: true\}", r'optional=["\1"]', message)
    message = re.sub(rf"(?<= )source\.(?=({'|'.join(vars(ReadOptions()))})\b)", "read_options.", message)
    return re.sub(
        r"(?<![^ ])(source|transform|target)\.(?=(format|rename|drop|key|version|mode|on_rewrite)\b)", "", message
    )


def manifest_objects(objects: Objects, url: str) -> list[S3Object]:
    """The files that a COPY or UNLOAD manifest lists."""
    try:
        entries = {entry["url"]: entry.get("mandatory", True) for entry in json.loads(objects.read(url))["entries"]}
    except (ValueError, KeyError, TypeError) as error:
        raise PermanentError(
            f'{url} is not a manifest such as {{"entries": [{{"url": "s3://…"}}]}}: {error!r}'
        ) from None
    found = dict(zip(entries, in_parallel(objects.head, entries), strict=True))
    if missing := [file for file, mandatory in entries.items() if mandatory and not found[file]]:
        raise PermanentError(
            f"{url} lists {missing[0]}, which does not exist. Restore it, or mark it mandatory: false."
        )
    return [item for item in found.values() if item]
