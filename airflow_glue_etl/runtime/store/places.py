"""Give each new delivery its name, and its lasting place in the order of all deliveries."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, takewhile

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.s3 import S3Object
from airflow_glue_etl.runtime.store.deliveries import SourceRules
from airflow_glue_etl.runtime.store.recognition import Recognition
from airflow_glue_etl.runtime.store.records import SourceFile
from airflow_glue_etl.runtime.store.table_rules import rewrite_message


class Places:
    """Is asked for one listing's new deliveries, oldest first."""

    def __init__(self, seen: Recognition, rules: SourceRules, not_before: int) -> None:
        self.seen, self.index, self.rules = seen, seen.index, rules
        self._last, self._last_in_the_past = max(seen.index.delivery, not_before), 0

    def give(self, items: Sequence[S3Object], others: Collection[SourceFile]) -> list[SourceFile]:
        """The last place, unless it corrects a file or is of the past. `others` are those just given theirs."""
        rules, shrunk = self.rules, self.has_shrunk(items)
        earlier = [self.seen.known[item.url] if shrunk else self.seen.earlier(item) for item in items]
        old = next(filter(None, earlier), None)
        if not old and self._is_of_the_past(items[-1]):
            return self._files(items, earlier, self._place_in_the_past(items), 0)
        overtaken = old is not None and self._is_overtaken(earlier, others)
        was_read = old is not None and (rules.by_script or old.version in self.seen.readings)
        first = 0
        if old and rules.on_rewrite != "new_delivery" and (overtaken or rules.mode != "snapshot"):
            if rules.mode == "snapshot" and was_read and not rules.on_rewrite:
                raise PermanentError(rewrite_message(old.url, rules.mode))
            if rules.mode == "snapshot" or not was_read:
                return self._files(items, earlier, old.group, old.first)
        group = max(self._last + 1, int(items[-1].modified * 1_000_000))
        if old and rules.mode != "snapshot":
            first = old.place if overtaken or rules.on_rewrite == "correction" else group
        self._last = group + len(items) - 1
        return self._files(items, earlier, group, first)

    def has_shrunk(self, items: Sequence[S3Object]) -> bool:
        """Whether a snapshot was written again with fewer parts. One whose parts only expire keeps its times."""
        files = [self.seen.known.get(item.url) for item in items]
        pairs = zip(items, files, strict=True)
        return all(file and file.group_size > len(items) and item.modified > file.modified for item, file in pairs)

    def _is_of_the_past(self, item: S3Object) -> bool:
        """Whether it was there before the last delivery, and only the settings or a late marker kept it out."""
        if (
            item.modified * 1_000_000 >= self.index.delivery
            or not self._newest
            or item.modified >= self._newest[0].modified
        ):
            return False
        rules, path = self.rules, self.index.sources[-1]
        if rules.path != path:
            return path.startswith(rules.path) and not item.url.startswith(path)
        return not self._last_rules.is_data(item) or (not rules.named and rules.is_part(item.url))

    @cached_property
    def _last_rules(self) -> SourceRules:
        return replace(self.rules, exclude=self.index.exclude)

    def _place_in_the_past(self, items: Sequence[S3Object]) -> int:
        place = max(self._last_in_the_past + 1, int(items[-1].modified * 1_000_000))
        while not self._taken.isdisjoint(range(place, place + len(items))):
            place += 1
        self._last_in_the_past = place + len(items) - 1
        return place

    @cached_property
    def _taken(self) -> set[int]:
        return {file.delivery for file in self._newest}

    def _files(
        self, items: Sequence[S3Object], earlier: Sequence[SourceFile | None], group: int, first: int
    ) -> list[SourceFile]:
        files = []
        for number, (item, old) in enumerate(zip(items, earlier, strict=True), group):
            same = self.seen.known.get(item.url) or old
            # A file that was moved away keeps its name, so a new one in its old place needs another.
            name = same.name if same else f"{item.url}#{number}" if item.url in self._names else item.url
            files.append(
                SourceFile(item.url, item.etag, item.size, item.modified, number, name, group, len(items), first)
            )
        return files

    @cached_property
    def _names(self) -> set[str]:
        files = chain(self.seen.known.values(), self.index.gone.values())
        return {file.name for file in files if file.url != file.name}

    @cached_property
    def _newest(self) -> list[SourceFile]:
        return sorted(chain(self.index.files.values(), self.index.gone.values()), key=lambda file: -file.delivery)

    def _is_overtaken(self, earlier: Sequence[SourceFile | None], others: Collection[SourceFile]) -> bool:
        """Whether another delivery came after the place that these files have."""
        own = [file for file in earlier if file]
        names, place = {file.name for file in own}, max(file.place for file in own)
        later = takewhile(lambda file: file.delivery > place, self._newest)
        rivals = chain(later, (file for file in others if file.delivery > place))
        return any(file.name not in names and file.group != own[0].group for file in rivals)
