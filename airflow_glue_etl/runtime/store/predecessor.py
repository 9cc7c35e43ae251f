"""A journal takes over what the last one to load its source into its table knew, as when a pipeline is renamed."""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import takewhile

from botocore.exceptions import ClientError

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.s3 import S3Object, error_code
from airflow_glue_etl.runtime.store.batches import given_up, readings_of, unloaded_batches
from airflow_glue_etl.runtime.store.deliveries import SourceRules
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.journal_index import JournalIndex
from airflow_glue_etl.runtime.store.lookalikes import ReplacedParts
from airflow_glue_etl.runtime.store.receipt import Receipt
from airflow_glue_etl.runtime.store.recognition import Recognition, is_series
from airflow_glue_etl.runtime.store.records import SourceFile
from airflow_glue_etl.runtime.store.table_rules import ACCEPT

log = logging.getLogger(__name__)


@contextmanager
def if_allowed(other: Store, successor: SourceRules | None = None) -> Iterator[None]:
    """For another feed's folder: a role may be confined to its own. A `successor` cannot do without it."""
    try:
        yield
    except ClientError as error:
        if error_code(error) not in ("AccessDenied", "NoSuchBucket"):
            raise
        # Each day has a new journal, and would stop anew.
        if successor and not (successor.accept or successor.is_day) and error_code(error) == "AccessDenied":
            raise PermanentError(
                f"{other.root} has loaded this table, perhaps from these files, but this role may not use that folder. "
                "Allow it s3:ListBucket, s3:GetObject and s3:PutObject there for one run. If that source has other "
                f"files, run with {ACCEPT}."
            ) from error
        log.warning("%s has loaded this table too, and what it knows is out of reach: %s", other.root, error)


def journals(
    store: Store, feeds: Iterable[str], successor: SourceRules | None = None
) -> Iterator[tuple[Store, JournalIndex]]:
    """Those of these staging folders that can be read."""
    for other in (Store(store.objects.client, feed) for feed in feeds):
        with if_allowed(other, successor):
            yield other, JournalIndex.read(other)


def has_journal(store: Store, feed: str) -> bool:
    return any(index.number for _, index in journals(store, [feed]))


def find_predecessor(
    store: Store, index: JournalIndex, rules: SourceRules, feeds: Iterable[str], items: Sequence[S3Object]
) -> tuple[Predecessor | None, str]:
    """`feeds` have loaded the table, the latest first. Failing one, gives a source that has had some of these files."""
    since, nested = takewhile(lambda feed: feed != store.root, feeds) if index.number else feeds, ""
    for other, its in journals(store, since, rules):
        if its.sources and (predecessor := Predecessor(other, its, rules)).had(items):
            return predecessor, ""
        if not nested and any(item.url in its.files for item in items):
            nested = its.sources[-1]
    return None, nested


@dataclass(frozen=True)
class Predecessor:
    store: Store
    index: JournalIndex
    rules: SourceRules
    """The successor's."""

    def had(self, items: Sequence[S3Object]) -> bool:
        """Whether its source is ours, or most of its files have been copied to ours."""
        theirs, ours = self.index.sources[-1], self.rules.path
        if theirs == ours or is_series(theirs, ours):
            return theirs == ours
        files = {(url.removeprefix(theirs), f.size) for url, f in self.index.files.items() if url.startswith(theirs)}
        alike = [item for item in items if (item.url.removeprefix(ours), item.size) in files]
        return 2 * len(Recognition(self.store, self.index, self.rules, alike).known) > len(files)

    def joined(self, own: JournalIndex) -> JournalIndex:
        """The successor's index, with the files that it does not know, or knows only in an earlier version."""
        theirs = self.index.gone | self.index.files
        news = {url: file for url, file in theirs.items() if file.delivery > own.files.get(url, _NONE).delivery}
        readings = readings_of(self.store, news.values(), self.rules.mode == "snapshot")
        for url, file in news.items():
            if (read := readings.get(file.version)) and read.digest:
                file = replace(file, etag=read.etag, size=read.size, digest=read.digest)
            news[url] = replace(file, inherited=bool(read) or self.rules.by_script)
        present = {url: file for url, file in news.items() if url in self.index.files}
        return replace(
            self.index,
            number=own.number,
            head=own.head,
            delivery=max(own.delivery, self.index.delivery),
            files={url: file for url, file in own.files.items() if url not in news} | present,
            gone={url: file for url, file in (own.gone | news).items() if url not in present},
        )

    def require_nothing_left_open(self, known: Iterable[SourceFile], to_read: Collection[SourceFile]) -> None:
        """The successor reads the files that exist, and only those."""
        for file in given_up(self.store, to_read, self.rules.mode == "snapshot"):
            raise PermanentError(
                f"{file.url} was discarded under {self.store.root}, and this pipeline would load it. Remove it, or "
                "add it to source.exclude. To load it after all, undo that once a run has succeeded."
            )
        present = {file.version for file in known}
        for batch in unloaded_batches(self.store):
            for file in batch.sources:
                if file.version not in present and self.rules.is_data(S3Object(file.url, "", file.size, 0)):
                    raise PermanentError(
                        f"{file.url} is gone or changed, and the batch that has its rows has not been loaded. Run "
                        f"once more with the name and staging that made it, or delete "
                        f"{self.store.manifest_url(batch.id)} to give it up."
                    )

    def hand_over(self, store: Store, own: JournalIndex, joined: JournalIndex) -> None:
        """All but the journal's entry, which comes last, so that a run that dies before it begins again."""
        store.write(replace(own, gone=joined.gone | joined.files))
        if self.index.exclude != list(self.rules.exclude):  # They may be two pipelines that share a folder.
            return
        if replaced := self.store.read(ReplacedParts).files:
            store.write(ReplacedParts(store.read(ReplacedParts).files | replaced))
        for theirs in self.store.read_all(Receipt):
            ours = store.read(Receipt, theirs.target)
            store.write(replace(theirs, batches=ours.batches), theirs.target)
        with if_allowed(self.store, self.rules):
            self.store.write(replace(self.index, succeeded=True))


_NONE = SourceFile("", "", 0, 0, -1, "", -1)
