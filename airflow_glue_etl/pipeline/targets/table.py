"""A Redshift table."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from botocore.exceptions import ClientError

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Attempt
from airflow_glue_etl.config import Pipeline, Target
from airflow_glue_etl.pipeline.job_setup import job_spec
from airflow_glue_etl.pipeline.run_plan import Change, Progress, RunPlan
from airflow_glue_etl.pipeline.targets.base import LedgerState, LikelyColumns, TargetKind
from airflow_glue_etl.redshift.copies import has_rows
from airflow_glue_etl.redshift.load import Destination, TableLoad
from airflow_glue_etl.redshift.pending import Backlog, TableLost, read_backlog
from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.redshift.sql.text import TableName
from airflow_glue_etl.redshift.warehouse import Address, StatementFailed, Warehouse
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import TableTypes
from airflow_glue_etl.runtime.store.receipt import Receipt
from airflow_glue_etl.runtime.store.records import Column, Manifest, SourceFile, batch_number, new_batch_id
from airflow_glue_etl.runtime.store.table_rules import RESET

log = logging.getLogger(__name__)


class RedshiftTarget(TargetKind):
    location: Destination

    def __init__(self, pipeline: Pipeline, target: Target) -> None:
        super().__init__(pipeline)
        self.warehouse = redshift = pipeline.redshift
        assert redshift is not None  # a pipeline with a table and no warehouse is not valid
        rules, built_in = target.model_dump(exclude={"table", "path"}), pipeline.job.built_in
        self.table = TargetTable(
            TableName.parse(str(target.table)),
            **rules,
            ordered=built_in,
            on_rewrite=pipeline.on_rewrite,
        )
        self.address = Address(**redshift.model_dump(exclude={"copy_role"}))
        self.location = Destination(self.address, self.table, redshift.copy_role, pipeline.retention_days)

    def merge_step(self, aws: Clients, attempt: Attempt, accept: bool) -> TableLoad:
        spec = job_spec(self.pipeline)
        destination = replace(self.location, rules=spec.rules, source=spec.source)
        return TableLoad(aws, attempt, Store(aws.s3, self.pipeline.root), destination, accept)

    def column_types(self, aws: Clients, store: Store) -> TableTypes:
        """The merge checks its casts, so an unreachable warehouse holds nothing up."""
        name = self.table.table
        try:
            types = Warehouse(aws, self.address).column_types(
                self.table, quarantines=self.pipeline.on_bad_rows == "quarantine"
            )
        except (ClientError, StatementFailed) as error:
            log.warning("Using the column types that %s last had, as it cannot be read now: %s", name, error)
            return store.read(TableTypes)
        store.write(types)
        return types

    def read_ledger(
        self, aws: Clients, store: Store, batch_ids: Sequence[str], receipt: Receipt, progress: Progress
    ) -> LedgerState:
        progress(f"Reading the ledger of {self.table.table}")
        warehouse = Warehouse(aws, self.address)
        try:
            found = read_backlog(warehouse, store, self.table, batch_ids, receipt)
        except TableLost as lost:
            return LedgerState(problems=[str(lost)])
        lacking = sum(batch.id in receipt.batches for batch in found.pending)
        problem = (
            f"{self.table.table} was dropped or restored, and lacks {lacking:,} of its loaded batches. "
            "The next run that has something new loads them again."
        )
        problems = [problem] if lacking else []
        if found.totals.rows_left > 0 and not has_rows(warehouse, self.table):
            problems.append(f"The rows loaded into {self.table.table} are gone. Run with {RESET} to load them again.")
        return LedgerState(found.entries, problems, found.pending)

    def preview(self, aws: Clients, store: Store, plan: RunPlan, progress: Progress, likely: LikelyColumns) -> None:
        load, table = self.merge_step(aws, Attempt("command", "0", "0"), False), self.table
        progress(f"Reading the ledger of {table.table}")
        found = read_backlog(load.warehouse, store, table, store.batch_ids(), self.receipt(store))
        receipt = load.updated(self.receipt(store), found)
        load.require_fit(found, receipt)
        plan.pending, plan.sql_basis = [batch.id for batch in found.pending], "the pending batches"
        if not found.pending:
            present = load.warehouse.column_types(table).columns
            plan.sql_basis, columns = likely(present)
            named = [*table.required_columns, *table.insert_only, *table.sort_key]
            columns |= {name: present.get(name, "varchar") for name in named if name not in columns}
            found = replace(found, pending=[_imagined(columns, self.pipeline.columns, found)])
        planned = load.plan(found, receipt)
        layout = planned.layout
        plan.sql = [*found.set_up, *chain(*planned.retypes, *layout.add), *layout.widen, *planned.statements]
        altered = [*["new columns"] * bool(layout.add), *["wider columns"] * bool(layout.widen or planned.retypes)]
        plan.notes += filter(None, [load.memo["advice"]])
        has_ledger = not any(table.ledger.sql in sql for sql in found.set_up)
        action = "create" if not found.table.columns else "update" if altered else "keep"
        plan.changes += [
            Change("table", str(table.table), action, altered if action == "update" else ()),
            Change("ledger", str(table.ledger), "keep" if has_ledger else "create"),
        ]


def _imagined(columns: Mapping[str, str], declared: Collection[str], found: Backlog) -> Manifest:
    """A batch of one row from a new file."""
    batch_id = new_batch_id("jr_next")
    delivery = max(batch_number(batch_id), found.totals.newest_delivery + 1)
    file = SourceFile("next", "", 0, 0, delivery, "next", delivery)
    shape = [Column(name, kind, 1, "declared" if name in declared else None) for name, kind in columns.items()]
    return Manifest(batch_id, "jr_next", shape, sources=[file], rows=1, rows_read=1)
