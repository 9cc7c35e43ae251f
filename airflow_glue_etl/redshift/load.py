"""Load every sealed batch that a table's ledger lacks."""

import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from botocore.exceptions import ClientError

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Attempt, Result, Watch, Work
from airflow_glue_etl.redshift.load_errors import explain, explain_widening, violated, was_overtaken
from airflow_glue_etl.redshift.lost_rows import require_no_lost_files, require_no_lost_source
from airflow_glue_etl.redshift.pending import Backlog, TableLost, read_backlog
from airflow_glue_etl.redshift.refusals import Refusals
from airflow_glue_etl.redshift.retyping import plan_retyping
from airflow_glue_etl.redshift.sql.ledger import Ledger
from airflow_glue_etl.redshift.sql.schema import occurrences
from airflow_glue_etl.redshift.sql.snapshot import QuarantinedKeys
from airflow_glue_etl.redshift.sql.staging import Scratch
from airflow_glue_etl.redshift.sql.target import RefusedBatch, TargetTable, TypeMismatch
from airflow_glue_etl.redshift.sql.transaction import Circumstances, LoadPlan, plan_load
from airflow_glue_etl.redshift.sql.widening import is_narrowed
from airflow_glue_etl.redshift.stored_rows import (
    current_receipt,
    newest_snapshot,
    require_same_rules,
)
from airflow_glue_etl.redshift.turn import Turn
from airflow_glue_etl.redshift.warehouse import (
    MAX_BATCH_BYTES,
    MAX_STATEMENTS,
    Address,
    StatementFailed,
    StatementWatch,
    Warehouse,
)
from airflow_glue_etl.runtime.errors import GlueEtlError
from airflow_glue_etl.runtime.store.days import Day
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.lookalikes import ReplacedParts
from airflow_glue_etl.runtime.store.notes import DiscardedBatches, RemovedBatches
from airflow_glue_etl.runtime.store.receipt import Receipt
from airflow_glue_etl.runtime.store.records import Manifest, new_batch_id
from airflow_glue_etl.runtime.store.retention import clean_up
from airflow_glue_etl.runtime.store.selection import MAX_BATCHES, each_snapshot_counts, select
from airflow_glue_etl.runtime.store.table_rules import RESET, RESHAPING, TableRules, mixed_message

log = logging.getLogger(__name__)

MAX_CONFLICTS = 50


@dataclass(frozen=True)
class Destination:
    address: Address
    target: TargetTable
    copy_role: str | None = None
    retention_days: float = 7
    rules: TableRules = field(default_factory=TableRules)
    source: str = ""
    day: Day | None = None
    """Of the operator's source, in a mode where one day's rows replace another's."""

    def __str__(self) -> str:
        return self.address.of(self.target.table)


class TableLoad(Work):
    """For a pipeline, batches that S3 knows to be loaded do not wake the warehouse."""

    def __init__(
        self,
        aws: Clients,
        attempt: Attempt,
        store: Store,
        destination: Destination,
        accept: bool = False,
        of_pipeline: bool = True,
    ) -> None:
        super().__init__(aws, attempt)
        self.store, self.destination, self.accept = store, destination, accept
        self.target, self.rules, self.of_pipeline = destination.target, destination.rules, of_pipeline
        self.warehouse = Warehouse(aws, destination.address)

    def advance(self, finished: Watch | None) -> Watch | Result:
        sealed = self.store.batch_ids()
        receipt = self.store.read(Receipt, str(self.destination))
        if finished is None:
            if self.of_pipeline and self._is_up_to_date(sealed, receipt):
                if receipt.target and not receipt.rules:  # as in format version 1
                    self.store.write(replace(receipt, rules=self.rules), receipt.target)
                return self._finish(sealed, receipt)
            if not self.attempt.first and (live := self.warehouse.find_live(self._name(self.attempt.task))):
                log.info("Found statement %s, which an earlier try started.", live.statement_id)
                self.memo["adopted"] = live.statement_id
                return live
        try:
            return self._load_next(finished, sealed, receipt)
        except StatementFailed as failed:
            if not was_overtaken(failed) or self.memo.get("pauses", 0) >= MAX_CONFLICTS:
                raise failed.for_user(self.target.table) from None
            log.info("Another transaction got in first, so the load is planned again: %s", failed.reason)
            return self.back_off()

    def _is_up_to_date(self, sealed: Sequence[str], receipt: Receipt) -> bool:
        missed = self.store.read(RemovedBatches).through > max(receipt.batches, default="")
        return all(batch in receipt.batches for batch in sealed) and not (missed or self.rules.conflict(receipt.rules))

    @cached_property
    def refusals(self) -> Refusals:
        return Refusals(self.store, self.memo, self.target.mode == "snapshot")

    @cached_property
    def turn(self) -> Turn:
        return Turn(self.store, self.target, self.memo, self.accept)

    def _load_next(self, finished: Watch | None, sealed: Sequence[str], receipt: Receipt) -> Watch | Result:
        table = self.target.table
        found = read_backlog(self.warehouse, self.store, self.target, sealed, receipt)
        if isinstance(finished, StatementWatch) and finished.statement_id != self.memo.get("adopted"):
            self._conclude(finished, found, receipt)
        if lost := sum(batch.id in receipt.batches for batch in found.pending):
            log.warning("%s was dropped or restored, so %d batches are loaded again.", table, lost)
            self.memo["reloaded"] = lost
        current = self.updated(receipt, found)
        if found.pending and (day := self.destination.day):
            current = replace(current, days=self.turn.take(day, found))
        if current != replace(receipt, target=current.target):
            self.store.write(current, current.target)
        self.require_fit(found, current)
        if not found.pending:
            return self._finish(sealed, current)

        for batch in found.pending if self.accept and found.lost_journal else ():
            self.refusals.abandon(batch, f"Batch {batch.id} may be older than {table}.")
        self._change(found.set_up)
        plan = self.plan(found, current)
        if plan.retypes:
            # This rewrites the table, so it is waited for as a load is, and what is left is then planned again.
            log.info("Changing column types in %s:\n%s", table, "\n".join(plan.retypes[0]))
            watch = self.warehouse.start(plan.retypes[0], self._name(self.attempt.mark))
            self.memo["retype"] = watch.statement_id
            return watch
        if self.memo["advice"]:
            log.warning("Loading %s in the types that it has. %s", table, self.memo["advice"])
        self._prepare(plan)
        watch = self.warehouse.start(plan.statements, self._name(self.attempt.mark))
        watch.expected = current.load_seconds
        log.info("Loading %s with statement %s. Pending batches: %d.", table, watch.statement_id, len(found.pending))
        return watch

    def updated(self, receipt: Receipt, found: Backlog) -> Receipt:
        seconds = self.memo.get("load_seconds", receipt.load_seconds)
        current = current_receipt(self.store, self.target, receipt, found, self.rules)
        return replace(current, target=str(self.destination), load_seconds=seconds)

    def require_fit(self, found: Backlog, receipt: Receipt) -> None:
        target, later = self.target, self.turn.later_day
        if found.table.dropped and not (self.accept or (target.keeps_newest_only and not later)):
            require_no_lost_source(self.warehouse, self.store, target, self.destination.source)
        if not (self.accept or self.turn.passes_over(found)):
            require_no_lost_files(self.store, target, found, self.of_pipeline)
        stale = any(batch.rules not in (None, self.rules) for batch in found.pending[-1:])
        if stale and not (self.of_pipeline or found.entries):  # The operator has no reset to be asked for.
            raise TableLost(f"The batches for {self.target.table} were made by other rules.")
        require_same_rules(self.warehouse, self.store, self.target, found, receipt, self.rules, self.accept)

    def _conclude(self, finished: StatementWatch, found: Backlog, receipt: Receipt) -> None:
        try:
            self.memo["load_seconds"] = round(self.warehouse.outcome(finished).get("Duration", 0) / 1e9, 2)
        except StatementFailed as failed:
            if was_overtaken(failed):
                raise
            if finished.statement_id == self.memo.get("retype") and failed.is_permanent:
                self.memo["retype_failure"] = f"Redshift's answer ({failed.reason.strip()})"
                return
            suspect, example = self.refusals.suspect(found.pending), partial(self._damaged_value, found, receipt)
            error: GlueEtlError
            if violated(failed)[0] == "turn" and (refusal := self.turn.refusal(found)):
                error = RefusedBatch(suspect, str(refusal)) if suspect and not self.turn.later_day else refusal
            else:
                error = explain(failed, self.warehouse, self.target, found.pending, suspect, example)
            if not isinstance(error, RefusedBatch):
                raise error from None
            self._set_aside(error, found.pending)

    def plan(self, found: Backlog, receipt: Receipt) -> LoadPlan:
        """As many of the pending batches as fit one transaction. Reads only."""
        ledger, given_up = Ledger(self.target.ledger, self.store.root), self.store.read(DiscardedBatches).batches
        scratch = Scratch(f"{self.store.root}loads/{new_batch_id(self.attempt.nonce)}/", self.destination.copy_role)
        limit = min(MAX_BATCHES, len(found.pending))
        newest = newest_snapshot(self.warehouse, self.store, self.target, found)
        outdated = {batch.id for batch in found.pending} if self.turn.passes_over(found) else found.outdated
        replaced = self.store.read(ReplacedParts).within(found.pending) if self.target.mode == "append" else set()
        while True:
            selection = select(
                self.target.mode,
                found.pending,
                on_rewrite=self.target.on_rewrite,
                each_snapshot=each_snapshot_counts(self.target.version, self.target.insert_only),
                discarded=given_up,
                outdated=outdated,
                refused=self.refusals.refused,
                withdrawn=self.refusals.withdrawn(found.pending) | replaced,
                newest_delivery=newest,
                limit=limit,
            )
            filled = [batch for batch in selection.loaded if batch.rows]
            histories = ([column for _, column in same] for same in occurrences(filled).values())
            if any(is_narrowed(columns, bool(found.table.columns)) for columns in histories):
                limit //= 2
                continue
            failure = self.memo.get("retype_failure", "")
            retyping = plan_retyping(self.warehouse, self.target, ledger, found.table, filled, failure)
            self.memo["advice"] = retyping.advice
            try:
                if retyping.refusal:
                    raise retyping.refusal
                given = self._circumstances(found, receipt, selection.loaded)
                plan = plan_load(self.target, ledger, retyping.table, selection, scratch, self.attempt.mark, given)
            except RefusedBatch as refusal:
                self._set_aside(refusal, found.pending)
                continue
            if plan.size > MAX_BATCH_BYTES:
                plan = plan.with_table_created_first()
            if len(plan.statements) <= MAX_STATEMENTS and plan.size <= MAX_BATCH_BYTES:
                return replace(plan, retypes=retyping.transactions)
            if limit == 1:
                problem = (
                    f"Loading {self.target.table} takes {plan.size:,} bytes of SQL, and the Data API allows "
                    f"{MAX_BATCH_BYTES:,}. Drop some columns or shorten their names."
                )
                self._set_aside(RefusedBatch(found.pending[0].number, problem), found.pending)
            limit = max(1, limit // 2)

    def _circumstances(self, found: Backlog, receipt: Receipt, batches: Sequence[Manifest]) -> Circumstances:
        changes, totals, source = receipt.changes(self.rules), found.totals, self.destination.source
        # The operator alone orders deliveries by the time of its runs.
        shared = self.of_pipeline and totals.others_newest > 0
        rewrites = not self.target.on_rewrite and any(f.place < f.delivery for each in batches for f in each.sources)
        left = JournalIndex.read(self.store).left() if rewrites else ()
        # Each of the operator's days is a first load, and may well repeat the day before.
        folder = "s3://" if self.of_pipeline else source.rstrip("/") + "/"
        is_first = found.lost_journal or not totals.newest_delivery
        return Circumstances(
            self.accept,
            changes,
            reshaped=bool(
                self.rules.conflict(receipt.rules) or (self.target.mode != "snapshot" and RESHAPING & {*changes})
            ),
            conflicting=bool(self.rules.conflict(receipt.rules)),
            recovers=any(map(receipt.is_recovered_by, batches)),
            given_up_columns=receipt.columns,
            shared=shared,
            unnoted_before=totals.others_newest if shared and not totals.newest_delivery else 0,
            out_of_turn=bool(self.turn.refusal(found)),
            follows_days=bool(self.destination.day and totals.others_newest),
            last_gone=max((file.delivery for file in left), default=0),
            first_from=folder if found.table.columns and is_first else None,
            quarantined=self._quarantined_keys(batches[0]) if batches and self.target.mode == "snapshot" else (),
        )

    def _quarantined_keys(self, batch: Manifest) -> QuarantinedKeys:
        objects = self.store.objects
        files = objects.list(self.store.quarantine_folder(batch.id)) if batch.quarantined else ()
        lines = (line for file in files if file.url.endswith(".json") for line in objects.read(file.url).splitlines())
        keys = [json.loads(line).get("key") for line in lines]
        return keys + [None] * (len(keys) < batch.rows_quarantined)

    def _change(self, transaction: Sequence[str]) -> None:
        if transaction:
            log.info("%s", "\n".join(transaction))
            self.warehouse.run(transaction)

    def _prepare(self, plan: LoadPlan) -> None:
        for transaction in plan.layout.add:
            self._change(transaction)
        for statement in (*plan.layout.widen, *plan.layout.create[:1]):
            log.info("%s", statement)
        for statement in plan.layout.widen:
            try:
                self.warehouse.run_outside_transaction(statement)
            except StatementFailed as failed:
                if failed.is_conflict or not failed.is_permanent:
                    raise
                raise explain_widening(failed, statement) from None
        self._upload(plan)

    def _upload(self, plan: LoadPlan) -> None:
        for name, content in plan.staging.uploads.items():
            self.store.objects.write(plan.staging.scratch.folder + name, content)

    def _set_aside(self, refusal: RefusedBatch, pending: Sequence[Manifest]) -> None:
        advice = self.memo.get("advice", "") if isinstance(refusal, TypeMismatch) else ""
        self.refusals.set_aside(refusal, pending, advice)

    def _damaged_value(self, found: Backlog, receipt: Receipt, batch: int) -> str | None:
        with suppress(StatementFailed, KeyError, ValueError):
            plan = self.plan(found, receipt)
            self._upload(plan)
            [[[file, column, value]]] = self.warehouse.run(plan.staging.diagnoses[batch])
            return f"{value!r} in column {column} of {file}"
        return None

    @staticmethod
    def _name(mark: str) -> str:
        return f"glue-etl-{mark}"

    def _finish(self, sealed: Sequence[str], receipt: Receipt) -> Result:
        try:
            clean_up(self.store, sealed, receipt, self.destination.retention_days)
        except (ClientError, GlueEtlError) as error:
            log.warning("The load is complete, but old batches could not be removed: %s", error)
        if changes := receipt.changes(self.rules):
            log.warning(
                "%s", mixed_message(str(self.target.table), changes, RESET if self.of_pipeline else "accept=True")
            )
        summary = receipt.summary(str(self.target.table), self.attempt.made)
        return {**summary, "reloaded_batches": self.memo.get("reloaded", 0)}
