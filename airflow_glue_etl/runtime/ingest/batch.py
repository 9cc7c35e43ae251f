"""Reads files into a batch: parts them into shares, has those read in parallel, and makes the results agree."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import Any

from airflow_glue_etl.runtime.errors import DataError, GlueEtlError
from airflow_glue_etl.runtime.ingest.bad_rows import BadRows, LinesBefore, numbered
from airflow_glue_etl.runtime.ingest.blocks import FileFault, Piece
from airflow_glue_etl.runtime.ingest.guess import TEXT, Guess
from airflow_glue_etl.runtime.ingest.rules import Rules
from airflow_glue_etl.runtime.ingest.schema import (
    check_settings,
    first_deliveries,
    headers_seen,
    missing_columns,
    settle_types,
    unstored_columns,
)
from airflow_glue_etl.runtime.ingest.share import CHANGED, Connect, PieceReport, ShareReport, read_share
from airflow_glue_etl.runtime.ingest.whole_file import WholeFile, column_sums
from airflow_glue_etl.runtime.s3 import Objects
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.records import Column, Manifest, SourceFile

PIECE_BYTES = 32 * 2**20
_MOST_FILES_IN_SHARE = 500


@dataclass(frozen=True)
class Runner:
    """Where the reader runs."""

    store: Store
    connect: Connect
    map: Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]
    """Calls a function on each item, in parallel, and gives the results in order."""


@dataclass(frozen=True)
class Reading:
    manifest: Manifest
    headers: dict[str, int]
    guesses: dict[str, Guess]
    """These two are to be remembered once the batch is sealed."""
    lines_before: LinesBefore = field(default_factory=dict)
    bad: BadRows = field(default_factory=BadRows)


def read_files(runner: Runner, rules: Rules, files: Sequence[SourceFile], before: Reading | None = None) -> Reading:
    """Write the rows of the files that still exist or, of snapshots, of the newest that does. Nothing is sealed.

    `before` is the reading whose rows these files hold after a transform.
    """
    groups = [files]
    if rules.spec.mode == "snapshot" and not rules.carries_origin:
        newest_first = sorted(files, key=lambda file: -file.group)
        groups = [list(group) for _, group in groupby(newest_first, key=lambda file: file.group)] or groups
    for group in groups:
        batch = _Batch(runner, rules)
        try:
            reading = batch.read(sorted(group, key=lambda file: (file.delivery, file.url)), before)
            batch.written -= {part.url for part in reading.manifest.data}
        finally:
            runner.store.objects.delete(rules.folder, batch.written)
        if any(batch.etags[file.url] is not None for file in group):
            break
    skipped = [file for file in files if batch.etags.get(file.url) is None]
    return replace(reading, manifest=replace(reading.manifest, skipped=skipped))


def shares(files: Iterable[SourceFile]) -> Iterator[list[Piece]]:
    small: list[Piece] = []
    size = 0
    for file in files:
        if small and (size + file.size > PIECE_BYTES or len(small) == _MOST_FILES_IN_SHARE):
            yield small
            small, size = [], 0
        if file.size > PIECE_BYTES:
            count = -2 * (-file.size // (2 * PIECE_BYTES))  # an even number, as machines have of cores
            yield from ([Piece(file, index, count)] for index in range(count))
        else:
            small.append(Piece(file))
            size += file.size
    if small:
        yield small


class _Batch:
    def __init__(self, runner: Runner, rules: Rules) -> None:
        self.runner, self.rules = runner, rules
        self.reports: list[ShareReport] = []
        self.etags: dict[str, str | None] = {}
        self.written: set[str] = set()

    def read(self, files: Sequence[SourceFile], before: Reading | None) -> Reading:
        rules = self.rules
        self.reports = self._read(list(shares(files)))
        while misplaced := [piece for file in self._files() for piece in file.misplaced()]:
            self._read_again(misplaced)
        seen = headers_seen(rules, self._pieces())
        changed = self._judge_files(missing_columns(rules, seen, self._pieces()))
        types = settle_types(rules, [report.written for report in self.reports])
        if any(report.written.layout is not None for report in self.reports):
            check_settings(rules, seen, types, [column.name for column in before.manifest.columns] if before else ())
        layout = [(name, guess.type if guess else TEXT) for name, guess in types.items()]
        self.rules = replace(rules, settled=types)
        self._read_again(
            changed, [n for n, each in enumerate(self.reports) if each.written.layout not in (None, layout)]
        )
        _refuse({file.file.url: fault for file in self._files() if (fault := file.fault())})

        lines_before = dict(before.lines_before) if before else {}
        for file in self._files():
            lines_before |= {(file.file.name, index): file.lines_before(index) for index in range(1, len(file.reports))}
        bad = self._quarantine(lines_before, before.bad if before else BadRows())
        written = [report.written for report in self.reports]
        origins = {name: rules.prior(name).origin if guess else "blank" for name, guess in types.items()}
        since = {each.name: each.since for each in before.manifest.columns} if before else first_deliveries(rules, seen)
        unstored = unstored_columns(rules, seen)
        manifest = Manifest(
            rules.batch_id,
            rules.batch_id.partition("-")[2],
            [
                Column(
                    name,
                    str(kind),
                    max([0, *(w.widths.get(name, 0) for w in written)]),
                    origins[name],
                    since.get(name, 0),
                    name not in unstored,
                )
                for name, kind in layout
            ],
            [part for each in written for part in each.parts],
            [file.as_read() for file in self._files() if self.etags[file.file.url] is not None],
            rows=sum(each.rows for each in written),
            rows_read=sum(piece.rows_read for piece in self._pieces()),
            quarantined=dict(bad.counts),
            rules=rules.spec.rules,
        )
        guesses = {name: guess for name, guess in types.items() if guess and origins[name] == "guessed"}
        return Reading(manifest, seen, guesses, lines_before, bad)

    def _pieces(self) -> list[PieceReport]:
        return [piece for report in self.reports for piece in report.pieces]

    def _files(self) -> list[WholeFile]:
        return [WholeFile(list(pieces)) for _, pieces in groupby(self._pieces(), lambda each: each.piece.file.url)]

    def _read(self, wanted: list[list[Piece]]) -> list[ShareReport]:
        reports: list[ShareReport] = self.runner.map(partial(read_share, self.runner.connect, self.rules), wanted)
        for report in reports:
            self.written.update(filter(None, [report.bad_rows_url, *(part.url for part in report.written.parts)]))
        for piece in (piece for report in reports for piece in report.pieces):
            url = piece.piece.file.url
            if self.etags.setdefault(url, piece.etag) != piece.etag or piece.etag == CHANGED:
                raise GlueEtlError(f"{url} changed while it was read. Nothing was sealed; run again.")
        return reports

    def _read_again(self, changed: Iterable[Piece], stale: Collection[int] = ()) -> None:
        """The shares that have a changed piece, and the stale ones."""
        changes = {(piece.file.url, piece.index): piece for piece in changed}
        wanted = {}
        for place, report in enumerate(self.reports):
            old = [each.piece for each in report.pieces]
            new = [changes.get((piece.file.url, piece.index), piece) for piece in old]
            if place in stale or new != old:
                wanted[place] = new
        for place, report in zip(wanted, self._read(list(wanted.values())), strict=True):
            self.reports[place] = report

    def _judge_files(self, faults: dict[str, str]) -> list[Piece]:
        """Gives the pieces that have to be read in another way, or raises the faults of all the files that have one."""
        files = self._files()
        faults |= {file.file.url: fault for file in files if (fault := file.fault())}
        sound = [file for file in files if file.file.url not in faults]
        totals = [(file, last.extent.total) for file in sound if (last := file.with_total)]
        wanted = [(report.piece, total) for file, total in totals for report in file.reports]
        sums = iter(self.runner.map(partial(column_sums, self.runner.connect, self.rules), wanted))
        changed = []
        for file in sound:
            own_sums = [next(sums) for _ in file.reports] if file.with_total else None
            try:
                misread = file.misread(is_one_file=not self.rules.carries_origin)
                changed += misread
                for piece in file.judge_total(own_sums, self.rules) if own_sums else ():
                    changed.append(replace(piece, ways=misread[0].ways if misread else {}))
            except FileFault as fault:
                faults[file.file.url] = fault.about(file.file.url)
        _refuse(faults)
        return changed

    def _quarantine(self, lines_before: LinesBefore, earlier: BadRows) -> BadRows:
        bad = BadRows.of_all(report.written.bad for report in self.reports)
        if bad.counts and self.rules.spec.on_bad_rows != "quarantine":
            raise bad.error(lines_before)
        bad.after(earlier).check(self.rules.spec.max_bad_rows, lines_before)
        stem = self.runner.store.quarantine_folder(self.rules.batch_id) + self.rules.folder.split("/")[-2]
        moves = [(url, f"{stem}-{n:05}.json") for n, each in enumerate(self.reports) if (url := each.bad_rows_url)]
        self.runner.map(partial(_move_to_quarantine, self.runner.connect, lines_before), moves)
        return bad


def _move_to_quarantine(connect: Connect, lines_before: LinesBefore, urls: tuple[str, str]) -> None:
    objects = Objects(connect())
    objects.write(urls[1], numbered(objects.read(urls[0]), lines_before))


def _refuse(faults: dict[str, str]) -> None:
    """Glue keeps only an error's first line, so that names every file."""
    if faults:
        first, *others = sorted(faults)
        more = f" {len(others):,} more cannot be read: {', '.join(others[:20])}" if others else ""
        raise DataError("\n".join([faults[first] + more, *(faults[url] for url in others[:20])]))
