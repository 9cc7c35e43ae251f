"""The reader itself: a plain function from pieces of files to typed Parquet, bad rows and counts.

Spark's executors and Airflow's workers both run `read_share`. It takes its best guess at whatever depends on other
pieces, and reports what it saw, so that `batch` can have it read again where the guess was wrong.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import chain, islice
from typing import IO, TYPE_CHECKING, Any
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc

from airflow_glue_etl.runtime.ingest import blocks
from airflow_glue_etl.runtime.ingest.bad_rows import ROWS_PER_PIECE
from airflow_glue_etl.runtime.ingest.blocks import Block, Extent, FileFault, Form, Piece, Values, numbers, only
from airflow_glue_etl.runtime.ingest.convert import Habit
from airflow_glue_etl.runtime.ingest.read_csv import read_csv
from airflow_glue_etl.runtime.ingest.read_json import read_json
from airflow_glue_etl.runtime.ingest.read_parquet import read_parquet
from airflow_glue_etl.runtime.ingest.rules import Rules
from airflow_glue_etl.runtime.ingest.s3_file import FileChanged, S3File
from airflow_glue_etl.runtime.ingest.text import HEAD_BYTES
from airflow_glue_etl.runtime.ingest.writer import Chunk, Writer, Written
from airflow_glue_etl.runtime.s3 import Objects, in_parallel
from airflow_glue_etl.runtime.store.records import DELIVERY, ROW, SOURCE_FILE

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

Connect = Callable[[], "S3Client"]
"""Gives a client wherever it is called. For Spark it must be one that can be pickled."""

CHANGED = "changed"
"""In place of the ETag of a file that was replaced while it was read."""

_READERS = {"csv": read_csv, "json": read_json, "parquet": read_parquet}
_FEW_CELLS, _JOINED_CELLS = 20_000, 500_000


@dataclass
class PieceReport:
    piece: Piece
    etag: str | None
    """None if the file is gone."""
    size: int
    hash: bytes = b""
    extent: Extent = field(default_factory=Extent)
    fault: FileFault | None = None
    headers: tuple[str, ...] = ()
    """Its folders' too. Empty if it has no rows."""
    habits: dict[str, Habit] = field(default_factory=dict)
    rows_read: int = 0


@dataclass
class ShareReport:
    pieces: list[PieceReport]
    written: Written
    bad_rows_url: str | None


def open_piece(client: S3Client, piece: Piece) -> Any:
    return S3File(
        client, piece.file.url, min(piece.file.size, 2 * blocks.BLOCK_BYTES) if piece.count == 1 else HEAD_BYTES
    )


def read_blocks(file: IO[bytes], piece: Piece, rules: Rules, extent: Extent) -> Iterator[Block]:
    """The piece's rows with their folders' columns, and NULL for each of `null_values`."""
    spec, naming = rules.spec, rules.naming
    folders = rules.folder_values(piece.file.url)
    nulls = pa.array(spec.options.null_values, pa.string())
    escape = spec.options.escape_character  # The CSV reader matches those that have it, before it unescapes a cell.
    cell_nulls = nulls.filter(pc.invert(pc.match_substring(nulls, escape))) if escape else nulls
    for block in _READERS[spec.format](file, piece, rules, extent):
        for name, value in zip(naming.names(tuple(folders)), folders.values(), strict=True):
            if name and (name not in block.columns or spec.format == "json"):
                parts = block.columns.setdefault(name, [])
                array = pa.repeat(pa.scalar(value, pa.string()), len(block.rows))
                parts.append(Values(reduce(only, (part.array.is_null() for part in parts), array), Form.TYPED))
        block.headers += tuple(folders)
        for parts in block.columns.values() if len(nulls) else ():
            for place, (array, form) in enumerate(parts):
                if array.type == pa.string() and form is not Form.NESTED:
                    is_null = pc.is_in(array, cell_nulls if form is Form.CELL else nulls)
                    parts[place] = Values(only(array, pc.invert(is_null)), form)
        yield rules.named_files.attribute(block, piece.file) if rules.named_files else block


def read_share(connect: Connect, rules: Rules, pieces: Sequence[Piece]) -> ShareReport:
    """`pieces` are one piece of a large file, or many small files."""
    client = connect()
    share, reports = _Share(Objects(client), rules), []
    for piece, file in zip(pieces, in_parallel(lambda piece: open_piece(client, piece), pieces), strict=True):
        reports.append(report := PieceReport(piece, file.etag, file.size))
        try:
            if rules.reads_deliveries:
                with file.hashing(piece.index, piece.count) as hashed:
                    share.read(file, report)
                report.hash = hashed.result()
            else:
                share.read(file, report)
        except FileFault as fault:
            report.fault = fault
        except FileChanged:
            report.etag = CHANGED
    share.write_held()
    written, url = share.writer.close(), None
    if written.bad.records:
        share.writer.objects.write(url := f"{rules.folder}{uuid4().hex}.bad", bytes(written.bad.records))
        written.bad.records.clear()
    return ShareReport(reports, written, url)


class _Share:
    """Joins small files of one shape, so that thousands cost little more to type than one."""

    def __init__(self, objects: Objects, rules: Rules) -> None:
        self.rules, self.writer = rules, Writer(objects, rules)
        self.held: list[tuple[PieceReport, Block]] = []
        self.held_cells = self.held_bytes = 0

    def read(self, file: IO[bytes], report: PieceReport) -> None:
        piece, rules = report.piece, self.rules
        found: Iterator[Block] = filter(partial(self._note, report), read_blocks(file, piece, rules, report.extent))
        if piece.count == 1 and piece.file.size < HEAD_BYTES and rules.reads_deliveries and not piece.ways:
            first = list(islice(found, 2))
            if len(first) == 1 and self._may_hold(first[0]):
                self._hold(report, first[0])
                return
            found = chain(first, found)
        self.write_held()
        for block in found:
            self._write(report, block)

    def write_held(self) -> None:
        held, self.held, self.held_cells, self.held_bytes = self.held, [], 0, 0
        if len(held) > 1:
            chunk, habits = self._chunk(held), dict[str, Habit]()
            converted = self.writer.convert(chunk, habits)
            # A file's habits are its own. If any matter here, each file is typed by itself.
            if not any(habit.unsure or habit.shown.keys() - {"."} for habit in habits.values()):
                held, owner = [], held[-1][0]
                try:
                    self.writer.write(chunk, converted)
                except FileFault as fault:
                    owner.fault = fault
        for report, block in held:
            try:
                self._write(report, block)
            except FileFault as fault:
                report.fault = fault

    def _may_hold(self, block: Block) -> bool:
        unguessed = (name for name in block.columns if not self.rules.for_table and not self.rules.prior(name).guess)
        return len(block.rows) * len(block.columns) < _FEW_CELLS and not any(
            map(self.rules.is_read_by_query, unguessed)
        )

    def _hold(self, report: PieceReport, block: Block) -> None:
        full = self.held_cells > _JOINED_CELLS or self.held_bytes > blocks.BLOCK_BYTES
        if self.held and (full or _shape(block) != _shape(self.held[0][1])):
            self.write_held()
        self.held.append((report, block))
        self.held_cells += len(block.rows) * len(block.columns)
        self.held_bytes += sum(part.array.get_total_buffer_size() for parts in block.columns.values() for part in parts)

    def _note(self, report: PieceReport, block: Block) -> bool:
        """Count a block, set its malformed rows aside, and say whether it has any others."""
        piece, bad = report.piece, self.writer.written.bad
        report.rows_read += len(block.rows) + len(block.malformed)
        for row, reason, text in block.malformed:
            bad.counts[piece.file.name] += 1
            bad.totals[piece.file.name] += 1
            bad.note(piece.file.name, row + self._offset(piece), reason)
            if self.writer.quarantines:
                bad.keep(piece.file.name, row + self._offset(piece), reason, {"text": text} if text else {})
        if len(block.rows) and block.headers != report.headers:
            report.headers = tuple(dict.fromkeys(report.headers + block.headers)) if report.headers else block.headers
        return len(block.rows) > 0

    def _write(self, report: PieceReport, block: Block) -> None:
        chunk = self._chunk([(report, block)])
        habits = {name: Habit(way) for name, way in report.piece.ways.items()} | report.habits
        converted = self.writer.convert(chunk, habits)
        report.habits = {name: habit for name, habit in habits.items() if habit.shown or habit.assumed}
        self.writer.write(chunk, converted)

    def _offset(self, piece: Piece) -> int:
        """A Parquet file's rows are numbered from its start, whichever piece has them."""
        return 0 if self.rules.spec.format == "parquet" else piece.index * ROWS_PER_PIECE

    def _chunk(self, held: Sequence[tuple[PieceReport, Block]]) -> Chunk:
        columns = {
            name: [
                Values(_joined([block.columns[name][place].array for _, block in held]), form)
                for place, (_, form) in enumerate(parts)
            ]
            for name, parts in held[0][1].columns.items()
        }
        if origin := held[0][1].origin:
            return Chunk(columns, origin[SOURCE_FILE].dictionary_encode(), origin[DELIVERY], origin[ROW])
        files = [report.piece.file for report, _ in held]
        places = _joined([pa.repeat(pa.scalar(n, pa.int32()), len(block.rows)) for n, (_, block) in enumerate(held)])
        names = pa.DictionaryArray.from_arrays(places, [file.name for file in files])
        rows = pc.add(_joined([block.rows for _, block in held]), self._offset(held[0][0].piece))
        return Chunk(columns, names, numbers([file.delivery for file in files]).take(places), rows)


def _shape(block: Block) -> list[Any]:
    return [(name, part.array.type, part.form) for name, parts in block.columns.items() for part in parts]


def _joined(arrays: list[pa.Array]) -> pa.Array:
    return arrays[0] if len(arrays) == 1 else pa.concat_arrays(arrays)
