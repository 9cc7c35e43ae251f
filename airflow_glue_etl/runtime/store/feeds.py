"""The operator's folders for a table's sources, and retention across them.

One such as `dt={{ ds }}/` never runs again to tidy up.
"""

import logging
import re
import time
from collections.abc import Iterable
from hashlib import sha256

from botocore.exceptions import ClientError

from airflow_glue_etl.runtime.errors import GlueEtlError
from airflow_glue_etl.runtime.s3 import in_parallel
from airflow_glue_etl.runtime.store.days import Day
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.predecessor import if_allowed
from airflow_glue_etl.runtime.store.receipt import Receipt
from airflow_glue_etl.runtime.store.retention import LONGEST_RUN_DAYS, clean_up

log = logging.getLogger(__name__)


def operators_root(staging: str, target: str, source: str) -> str:
    feed = sha256(f"{target} {source.rstrip('/')}".encode()).hexdigest()[:16]
    return f"{staging.rstrip('/')}/_glue_etl/{feed}/"


def is_operators(root: str) -> bool:
    return bool(re.search(r"/_glue_etl/[0-9a-f]{16}/$", root))


def other_days(store: Store, day: Day, feeds: Iterable[str]) -> dict[str, Day]:
    """Those of these staging folders whose source is another day of this one's series."""

    def read(feed: str) -> tuple[str, Day]:
        with if_allowed(other := Store(store.objects.client, feed)):
            return feed, other.read(Day)
        return feed, Day()

    days = in_parallel(read, filter(is_operators, feeds))
    return {feed: other for feed, other in days if other.is_after(day) or day.is_after(other)}


def clean_up_other_feeds(store: Store, target: str, days: float) -> None:
    """A feed is a folder beside `store`. A register of the target's feeds that may hold data spares visiting all."""
    objects, (parent, _, own) = store.objects, store.root.rstrip("/").rpartition("/")
    register, now = f"{parent}/feeds/{sha256(target.encode()).hexdigest()[:16]}/", time.time()

    def folder(feed: str) -> Store:
        return Store(objects.client, f"{parent}/{feed}/")

    def adopt(feed: str) -> None:
        if folder(feed).read(Receipt, target).batches:
            objects.write(register + feed, b"")

    def tidy(feed: str) -> None:
        other = folder(feed)
        clean_up(other, other.batch_ids(), other.read(Receipt, target), days)
        if last_run[feed] < now - LONGEST_RUN_DAYS * 86_400 and not other.batch_ids():
            objects.delete(register, [register + feed])

    try:
        if not (registered := list(objects.list(register))):  # Folders may be older than the register.
            in_parallel(adopt, objects.folders(f"{parent}/"))
            registered = list(objects.list(register))
        objects.write(register + own, b"")
        last_run = {item.url.removeprefix(register): item.modified for item in registered}
        for feed, at in last_run.items():
            if feed != own and at <= time.time() - days * 86_400:
                tidy(feed)
    except (ClientError, GlueEtlError) as error:
        log.warning("Old batches from this table's other sources could not be removed: %s", error)
