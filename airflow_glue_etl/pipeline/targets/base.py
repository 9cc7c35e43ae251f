"""What the tasks and the commands may ask of any target."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.aws.waiting import Attempt, Work
from airflow_glue_etl.config import Pipeline, Redshift
from airflow_glue_etl.glue.tables import CatalogTable
from airflow_glue_etl.pipeline.job_setup import job_spec
from airflow_glue_etl.pipeline.run_plan import Progress, RunPlan
from airflow_glue_etl.redshift.load import Destination
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import TableTypes
from airflow_glue_etl.runtime.store.receipt import LedgerEntry, Receipt
from airflow_glue_etl.runtime.store.records import Manifest
from airflow_glue_etl.runtime.store.table_rules import mixed_message

LikelyColumns = Callable[[dict[str, str]], tuple[str, dict[str, str]]]
"""Given a table's column types: what the next batch is judged by, and its likely columns."""


@dataclass(frozen=True)
class LedgerState:
    """What a target says that it has loaded."""

    entries: dict[str, LedgerEntry] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    pending: list[Manifest] = field(default_factory=list)
    """Those that were read on the way."""
    trusts_history: bool = False
    """Whether a batch that is no longer kept still stands as its manifest says that it was loaded."""


class TargetKind(ABC):
    location: Destination | str = ""
    """A Redshift table or an S3 folder."""
    folder: str | None = None
    """The S3 folder that the job writes the table to."""
    catalog_table: CatalogTable | None = None
    """A table that the `merge` task defines."""
    warehouse: Redshift | None = None

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline

    @abstractmethod
    def merge_step(self, aws: Clients, attempt: Attempt, accept: bool) -> Work: ...

    def column_types(self, aws: Clients, store: Store) -> TableTypes:
        """A guide for a batch's types, which is also noted for the job."""
        return TableTypes()

    def batch_ids(self, store: Store, folder: str = "sealed") -> list[str]:
        return store.batch_ids(folder)

    def receipt(self, store: Store) -> Receipt:
        return store.read(Receipt, str(self.location))

    def mixed_rules(self, store: Store) -> str | None:
        """A notice, if some stored rows were made by other rules than the present ones."""
        receipt = self.receipt(store)
        changes = receipt.changes(job_spec(self.pipeline).rules) if receipt.rules else None
        return mixed_message(self.pipeline.name, changes) if changes else None

    def read_ledger(
        self, aws: Clients, store: Store, batch_ids: Sequence[str], receipt: Receipt, progress: Progress
    ) -> LedgerState:
        return LedgerState()

    def preview(self, aws: Clients, store: Store, plan: RunPlan, progress: Progress, likely: LikelyColumns) -> None:
        """Put what is pending, and what loading it takes, into the plan."""
        loaded = self.receipt(store).batches
        plan.pending = [batch for batch in self.batch_ids(store) if batch not in loaded]

    def check_discard(self) -> None:  # noqa: B027 - most have no objection
        """Raise if no pending batch can be given up."""


class NoTarget(TargetKind):
    """The user's script writes the rows itself."""

    def merge_step(self, aws: Clients, attempt: Attempt, accept: bool) -> Work:
        raise PermanentError(f"{self.pipeline.name} does not load a Redshift table.")

    def batch_ids(self, store: Store, folder: str = "sealed") -> list[str]:
        return []
