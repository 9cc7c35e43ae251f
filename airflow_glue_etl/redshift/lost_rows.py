"""Stop a load that would make a lost table again without some of the rows that it had."""

from airflow_glue_etl.redshift.pending import Backlog
from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.redshift.warehouse import Warehouse
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.store.feeds import is_operators
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.lookalikes import ReplacedParts
from airflow_glue_etl.runtime.store.notes import RemovedBatches
from airflow_glue_etl.runtime.store.predecessor import journals
from airflow_glue_etl.runtime.store.table_rules import ACCEPT


def require_no_lost_source(warehouse: Warehouse, store: Store, target: TargetTable, own: str) -> None:
    """A pipeline runs again by itself; an operator's past day does not."""
    feeds = [feed for feed in warehouse.feeds(target.table) if feed != store.root and is_operators(feed)]
    paths = {other.root: index.sources[-1] for other, index in journals(store, feeds) if index.sources}
    sources = (paths.get(feed, feed) for feed in feeds)
    if source := next((each for each in sources if each != own.rstrip("/") + "/"), None):
        raise PermanentError(
            f"{target.table} was dropped or restored, and other sources had loaded it, such as {source}. Drop "
            f"{target.ledger} too, and then clear each task that loaded the table. Or run with {ACCEPT} to go on "
            "without their rows."
        )


def require_no_lost_files(store: Store, target: TargetTable, found: Backlog, of_pipeline: bool) -> None:
    """A pipeline is asked for a reset once its own batches have expired, so only the files that it inherited count."""
    # The operator's table may have been dropped together with its ledger.
    if not (found.table.dropped or (not (of_pipeline or found.entries) and store.read(RemovedBatches).through)):
        return
    index, replayed = JournalIndex.read(store), {file.version for batch in found.pending for file in batch.sources}
    replayed.update(store.read(ReplacedParts).files.items())
    for file in index.left():
        is_outdone = target.keeps_newest_only and file.delivery < index.delivery
        if (file.inherited or not of_pipeline) and not is_outdone and file.version not in replayed:
            raise PermanentError(
                f"{target.table} was dropped or restored, and had rows of files that are gone, such as {file.url}. "
                f"Put those files back, or run with {ACCEPT} to go on without their rows."
            )
