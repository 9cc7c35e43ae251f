"""A renamed pipeline has a new folder, and takes the order of deliveries over from its old one."""

from collections.abc import Iterator
from contextlib import contextmanager

from botocore.exceptions import ClientError

from airflow_glue_etl.runtime.s3 import error_code, in_parallel
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.receipt import Receipt


@contextmanager
def _unless_denied() -> Iterator[None]:
    """A role may be confined to some pipelines' folders."""
    try:
        yield
    except ClientError as error:
        if error_code(error) != "AccessDenied":
            raise


def predecessor(store: Store, source: str, table: str) -> tuple[Store, JournalIndex] | None:
    """The folder and the journal of the last pipeline beside this one that loaded this source into this table."""
    staging = store.root.rstrip("/").rpartition("/")[0] + "/"

    def journal(name: str) -> tuple[Store, JournalIndex]:
        other = Store(store.objects.client, staging + name)
        with _unless_denied():
            if any(receipt.target.endswith(f"/{table}") for receipt in other.read_all(Receipt)):
                return other, JournalIndex.read(other)
        return other, JournalIndex()

    found = []
    with _unless_denied():
        found = in_parallel(journal, store.objects.folders(staging))
    fitting = (pair for pair in found if pair[1].sources[-1:] == [source])
    return max(fitting, key=lambda pair: pair[1].delivery, default=None)
