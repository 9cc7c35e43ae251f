"""A new journal takes the order of deliveries over from the last one that loaded its source into its table."""

import logging
from collections.abc import Iterable

from botocore.exceptions import ClientError

from airflow_glue_etl.runtime.s3 import error_code
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal_index import JournalIndex

log = logging.getLogger(__name__)


def predecessor(store: Store, source: str, feeds: Iterable[str]) -> tuple[Store, JournalIndex] | None:
    """`feeds` are the staging folders that have loaded the table, the latest first."""
    for other in (Store(store.objects.client, feed) for feed in feeds):
        try:
            index = JournalIndex.read(other)
        except ClientError as error:
            if error_code(error) not in ("AccessDenied", "NoSuchBucket"):  # A role may be confined to its own folders.
                raise
            log.warning("%s has loaded this table too, and cannot be read to learn which files it knew.", other.root)
        else:
            if index.sources[-1:] == [source]:
                return other, index
    return None
