"""The table that some files and some settings should give. Plain Python, which imports nothing from the product."""

from collections import Counter
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations, groupby
from typing import NamedTuple

COLUMNS = ("id", "shop", "value", "at", "op", "amount", "day", "code", "note", "remark")
PLAIN = {
    "amount": {text: Decimal(text) for text in ("5", "-20", "10.5", "19.99")},
    "day": {"2026-03-14": "2026-03-14", "2026-03-25": "2026-03-25"},
    "code": {"7": "7", "12": "12"},
}
ONLY_IF_DECLARED = {
    "amount": {"1,234.50": Decimal("1234.5"), "(5)": -5, "+12": 12, "012": 12},
    "day": {"25/03/2026": "2026-03-25", "14 Mar 2026": "2026-03-14", "20260314": "2026-03-14"},
    "code": {text: text for text in ("012", "1,234", "7-", "n/a")},
}
"""Bad values in a column whose type has been guessed from plain ones. `code` is declared as text."""
UNREADABLE = "abc"


class File(NamedTuple):
    """`|` divides the cells of the header and of each line. `form` is how they are written to the bucket."""

    header: str
    lines: tuple[str, ...] = ()
    form: str = ","

    def with_rows(self, rows):
        names = self.header.split("|")
        lines = ("|".join(row.get(name, "") for name in names) + row.get("excess", "") for row in rows)
        return self._replace(lines=tuple(lines))


class Delivery(NamedTuple):
    """One file, or the parts of one snapshot."""

    name: str
    files: tuple[File, ...]


@dataclass(frozen=True)
class Settings:
    mode: str = "upsert"
    key: tuple[str, ...] = ("id",)
    version: bool = False
    deletes: bool = False
    insert_only: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    rename: bool = False
    filter: bool = False
    sql: str | None = None
    """A query that omits the note, and either makes `new keys` by adding 1 to the id, or has `no op`."""
    declared: tuple[str, ...] = ()
    optional: bool = False
    quarantine: bool = False
    max_bad_rows: str | None = None
    on_rewrite: str | None = None
    format: str = "csv"
    retention_days: int = 7
    spares: bool = True
    """Whether a snapshot keeps the stored row of a key in quarantine. A table in S3 asks leave to delete it."""
    table: str = "orders"
    name: str = "first"

    @property
    def dated_snapshots(self):
        return self.mode == "snapshot" and self.version

    @property
    def omitted(self):
        by_query = {None: (), "new keys": ("note", "remark"), "no op": ("note", "remark", "op")}
        return (*self.drop, *by_query[self.sql])

    def __repr__(self):
        changed = (f"{name}={value!r}" for name, value in vars(self).items() if value != getattr(Settings, name))
        return f"Settings({', '.join(changed)})"


class Row(NamedTuple):
    key: tuple
    version: int
    """0 if there is none, which is the lowest."""
    deletes: bool
    bad: bool
    values: tuple


def read(file, settings):
    names = file.header.split("|")
    for line in file.lines:
        cells = line.split("|")
        given = {name: _value(name, text, settings) for name, text in zip(names, cells, strict=False)}
        row = dict.fromkeys(COLUMNS) | given
        unreadable = len(cells) != len(names) or UNREADABLE in row.values()
        deletes = settings.deletes and row["op"] == "D"
        if settings.rename:
            row["note"], row["remark"] = None, row["note"]
        row |= dict.fromkeys(settings.omitted)
        if settings.sql == "new keys" and row["id"]:
            row["id"] += 1
        key = () if settings.mode == "append" else tuple(row[name] for name in settings.key)
        undated = settings.mode == "scd2" and settings.version and row["at"] is None
        bad = unreadable or None in key or undated
        if unreadable and settings.sql:
            key = ()  # the query was yet to make it
        if unreadable or not (settings.filter and row["value"] == "b"):
            yield Row(key, (settings.version and row["at"]) or 0, deletes, bad, tuple(row.values()))


def _value(name, text, settings):
    if text in ("", UNREADABLE):
        return text or None
    if name in PLAIN:
        return (PLAIN[name] | (ONLY_IF_DECLARED[name] if name in settings.declared else {})).get(text, UNREADABLE)
    return int(text) if name in ("id", "at") else text


def rows_of(delivery, settings):
    return [row for file in delivery.files for row in read(file, settings)]


def without_bad_rows(file, settings):
    alone = {line: file._replace(lines=(line,)) for line in file.lines}
    return file._replace(
        lines=tuple(line for line in file.lines if not any(r.bad for r in read(alone[line], settings)))
    )


def table(deliveries, settings):
    """The rows, counted. In `scd2` a row ends with its number in its key, and whether it is current."""
    good = [[row for row in rows_of(delivery, settings) if not row.bad] for delivery in deliveries]
    if settings.mode == "append":
        return Counter(row.values for rows in good for row in rows)
    if settings.mode == "scd2":
        return Counter(_versions(good, settings))
    return Counter(row.values for row in _by_key(deliveries, settings).values() if not row.deletes)


def _by_key(deliveries, settings):
    stored = {}
    for rows in (rows_of(delivery, settings) for delivery in deliveries):
        # A snapshot that is loaded at all is loaded whole, whatever versions the table had.
        newest = {} if settings.dated_snapshots else stored
        for row in rows:
            if not row.bad:
                newest[row.key] = stored[row.key] = _winner(newest.get(row.key), row, settings)
        if settings.mode == "snapshot":
            kept = {row.key for row in rows if settings.spares or not row.bad}
            stored = {key: row for key, row in stored.items() if key in kept}
    return stored


def _winner(old, new, settings):
    if old is None or (new.deletes and not new.version):
        return new
    if new.version < old.version:
        return old
    if old.deletes:
        return new
    cells = zip(COLUMNS, old.values, new.values, strict=True)
    return new._replace(values=tuple(first if name in settings.insert_only else last for name, first, last in cells))


def _versions(delivered, settings):
    timelines = {}
    for place, rows in enumerate(delivered):
        for row in rows:
            timelines.setdefault(row.key, {})[row.version or place] = row
    for timeline in timelines.values():
        versions = [row for row, _ in groupby(timeline[moment] for moment in sorted(timeline))]
        kept = [row for row in versions if not row.deletes]
        for number, row in enumerate(kept, 1):
            yield (*row.values, number, number == len(kept) and not versions[-1].deletes)


def possible_tables(deliveries, settings, accepted, standing, gone):
    """A snapshot that a guard could refuse may be removed, or give way to a newer. An older loads only if accepted."""
    loads = [()]
    for place, delivery in enumerate(deliveries, 1):
        optional = settings.mode == "snapshot" and (place < len(deliveries) or delivery in gone)
        optional &= not (settings.dated_snapshots and delivery in standing)
        newer = [earlier for earlier in loads if settings.dated_snapshots and _is_older(delivery, earlier, settings)]
        passed_over = [each for each in loads if each in newer or (optional and _is_doubtful(delivery, each, settings))]
        loads = [*((*each, delivery) for each in loads if each not in newer or delivery in accepted), *passed_over]
    return [table(load, settings) for load in loads]


def _is_older(snapshot, earlier, settings):
    ours, stored = ({k: row.version for k, row in _by_key(each, settings).items()} for each in ([snapshot], earlier))
    lacks_the_highest = ours and max(ours.values()) < max(stored.values(), default=0)
    return lacks_the_highest or any(version < stored.get(key, 0) for key, version in ours.items())


def _is_doubtful(snapshot, earlier, settings):
    rows = rows_of(snapshot, settings)
    stored = {row.key for delivery in earlier[-1:] for row in rows_of(delivery, settings)}
    deletes_much = 2 * len(stored - {row.key for row in rows}) >= max(len(stored), 1)
    lacks_a_column = not settings.optional and any("note" not in file.header for file in snapshot.files)
    may_not_widen = settings.sql and "amount" not in settings.declared
    return not rows or any(row.bad for row in rows) or deletes_much or lacks_a_column or may_not_widen


class Model:
    """What has been delivered. Where the promise leaves a choice, each reading is kept until the table rules it out."""

    def __init__(self, settings):
        self.settings = settings
        self.readings = {()}
        """The deliveries up to the last green run, in their order."""
        self.pending = []
        """Those since. At most one of them is a rewrite."""
        self.present, self.lost_table = {}, False
        self.taken_as = None
        """What the last rewrite came to, where no setting said."""
        self.accepted = set()
        """Those that were there when the user told a run to load what a guard refuses."""
        self.standing = set()
        """The dated snapshots that a green run has ended with, which no later one can pass over."""

    def deliver(self, delivery):
        self.pending.append(delivery)
        self.present[delivery.name] = delivery

    def mend(self, delivery):
        """New content for a file that was refused, and so never loaded."""
        place = self.pending.index(self.present[delivery.name])
        del self.pending[place]
        self.pending.insert(len(self.pending) if self.settings.on_rewrite == "new_delivery" else place, delivery)
        self.present[delivery.name] = delivery

    def change(self, **settings):
        self.settings = replace(self.settings, **settings)

    def lose_table(self):
        """Rows whose files are gone may or may not come back."""
        gone, self.standing, self.lost_table = self.gone, set(), True
        losses = [lost for count in range(len(gone) + 1) for lost in combinations(gone, count)]
        self.readings = {tuple(each for each in old if each not in lost) for old in self.readings for lost in losses}

    @property
    def known(self):
        return {delivery for reading in (*self.readings, self.pending) for delivery in reading}

    @property
    def gone(self):
        return self.known - set(self.present.values())

    def surely_has(self, delivery):
        return all(delivery in (*reading, *self.pending) for reading in self.readings)

    def has_values(self, column):
        return all(any(row[COLUMNS.index(column)] is not None for row in rows) for _, rows in self.tables())

    @property
    def rewrite_is_pending(self):
        names = [delivery.name for delivery in self.pending]
        return len(set(names)) < len(names) or any(old.name in names for each in self.readings for old in each)

    def tables(self):
        """What a green run may leave, each with its reading. Nothing, if the run has to stop."""
        settings = self.settings
        needed = self.pending[-1:] if settings.mode == "snapshot" else self.pending
        bad = any(row.bad for delivery in needed for row in rows_of(delivery, settings))
        if bad and not settings.quarantine:
            return []
        return self._tables(self.pending)

    def tables_on_the_way(self):
        """A run that stops may have loaded the deliveries before the one that stopped it."""
        ends = [rows for count in range(len(self.pending) + 1) for _, rows in self._tables(self.pending[:count])]
        parts = {old[:count] for old in self.readings for count in range(len(old)) if self.lost_table}
        return ends + [rows for part in parts for rows in possible_tables(part, self.settings, self.accepted, (), ())]

    def _tables(self, pending):
        readings = {new for old in self.readings for new in self._after(old, pending)}
        given = (self.settings, self.accepted, self.standing, self.gone)
        return [(reading, rows) for reading in readings for rows in possible_tables(reading, *given)]

    def confirm(self, found):
        readings = {reading for reading, expected in self.tables() if expected == found}
        if readings and self.rewrite_is_pending and not self.settings.on_rewrite:
            self.taken_as = "correction" if self.settings.mode == "append" else "new_delivery"
        if readings:
            self.standing |= {*self.pending[-1:]} - self.gone if self.settings.dated_snapshots else set()
            self.readings, self.pending, self.lost_table = readings, [], False
        return bool(readings)

    def _after(self, loaded, pending):
        every = (*loaded, *pending)
        for place in range(len(loaded), len(every)):
            if earlier := [index for index in range(place) if every[index].name == every[place].name]:
                return self._rewritten(every, earlier, place, surely_loaded=earlier[-1] < len(loaded))
        return [every]

    def _rewritten(self, every, earlier, place, surely_loaded):
        settings, new, latest = self.settings, every[place], earlier[-1]

        def put(at, replacing):
            others = [(index, each) for index, each in enumerate(every) if index not in (place, *replacing)]
            return tuple(each for _, each in sorted([*others, (at + 0.5, new)]))

        # These differ only if the name has had several deliveries.
        corrected = [put(earlier[0], earlier), put(latest, earlier), put(latest, [latest])]
        if settings.mode == "snapshot" and latest == place - 1:
            corrected.append(every)  # What a snapshot takes from those before it may be of the corrected version.
        elif settings.mode == "snapshot":
            corrected.append(every[:place] + every[place + 1 :])
        if settings.on_rewrite:
            return corrected if settings.on_rewrite == "correction" else [every]
        if settings.mode == "append":
            # A row is still there if it has only gained a column.
            gained = () if "note" in every[latest].files[0].header else ("note", "remark")
            compared = replace(settings, drop=(*settings.drop, *gained))
            agreed = corrected if table([every[latest]], compared) <= table([new], compared) else []
        else:
            in_place = put(latest, [])
            agreed = [every, in_place] if table(every, settings) == table(in_place, settings) else []
            if agreed and table(corrected[-1], settings) == table(every, settings):
                agreed.append(corrected[-1])
        return agreed if surely_loaded else agreed + corrected
