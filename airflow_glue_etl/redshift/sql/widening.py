"""Which types are wider than which, and so the type that a column takes from its batches."""

from collections.abc import Sequence
from itertools import combinations
from math import ceil

from airflow_glue_etl.runtime.columns import (
    FLOATS,
    INTEGERS,
    MAX_PRECISION,
    MAX_TEXT_BYTES,
    NUMBERS,
    TEXTS,
    ColumnType,
    parse_type,
)
from airflow_glue_etl.runtime.store.records import Column

DECLARED, TABLE, GUESSED, BLANK = "declared", "table", "guessed", "blank"
MOMENTS = ("date", "timestamp", "timestamptz")
EXACT = (*INTEGERS, "decimal")
_DOUBLE, _TEXT = ColumnType("double precision"), ColumnType("varchar")


def is_blank(column: Column) -> bool:
    """A column with no values says nothing of its type."""
    return column.type == "varchar" and column.width == 0


def roomy(width: int) -> int:
    """Each widening of a varchar is a statement of its own, so leave room to grow."""
    return min(MAX_TEXT_BYTES, max(256, 1 << width.bit_length()))


def _extent(kind: ColumnType) -> tuple[int, float]:
    """Places and whole digits. Half a digit is one that cannot be 9 throughout, as in a 64-bit decimal(19,s)."""
    size = kind.size or {"smallint": 5, "integer": 10, "bigint": 19}[kind.kind]
    return kind.scale or 0, size - (kind.scale or 0) - (0.5 if kind.kind in INTEGERS or size == 19 else 0)


def holds(wide: ColumnType, narrow: ColumnType) -> bool:
    """Whether every value of the one type is a value of the other."""
    if wide.kind in EXACT and narrow.kind in EXACT:
        return all(ours >= theirs for ours, theirs in zip(_extent(wide), _extent(narrow), strict=True))
    if wide.kind in MOMENTS and narrow.kind in MOMENTS:
        return MOMENTS.index(wide.kind) >= MOMENTS.index(narrow.kind)
    return wide == narrow or (wide == _DOUBLE and narrow.kind in ("smallint", "integer", "real"))


def _is_wider(new: ColumnType, old: ColumnType) -> bool:
    """Unlike `holds`, this leaves it to the stored values whether they fit."""
    if new.kind in EXACT and old.kind in EXACT:
        return _extent(new) > _extent(old)
    if new.kind in TEXTS:
        return old.kind in (*NUMBERS, *MOMENTS, "boolean", "time")
    return new != old and (holds(new, old) or (new == _DOUBLE and old.kind in NUMBERS))


def _common(old: ColumnType, new: ColumnType) -> ColumnType:
    if holds(old, new) or holds(new, old):
        return old if holds(old, new) else new
    if old.kind not in NUMBERS or new.kind not in NUMBERS:
        return _TEXT
    if old.kind in FLOATS or new.kind in FLOATS:
        return _DOUBLE
    places, digits = max(_extent(old)[0], _extent(new)[0]), max(_extent(old)[1], _extent(new)[1])
    size = min(MAX_PRECISION, places + ceil(digits))
    return ColumnType("decimal", 20 if size == 19 else size, places)


def _typed(columns: Sequence[Column]) -> list[tuple[ColumnType, str | None]]:
    return [(parse_type(c.type), c.origin) for c in columns if c.origin in (DECLARED, TABLE) or not is_blank(c)]


def settle(stored: ColumnType | None, origin: str, columns: Sequence[Column]) -> tuple[ColumnType, str]:
    """A column's type and origin after its batches, oldest first. One that the table lacks is None and blank."""
    empty = origin == BLANK
    kind = stored or _TEXT
    for new, source in _typed(columns):
        if source == DECLARED:
            wider = _is_wider(new, kind) or (kind.kind == "super" and new.kind in TEXTS)
            kind, origin = new if origin != DECLARED or wider else kind, DECLARED
        elif origin == BLANK:
            kind, origin = new if source or not stored else kind, DECLARED if source == TABLE else GUESSED
        elif origin == GUESSED and (source == GUESSED or not stored):
            kind = _common(kind, new) if empty or {kind.kind, new.kind} <= set(NUMBERS) else kind
    if not stored and origin == BLANK and all(column.origin != BLANK for column in columns):
        origin = GUESSED
    if stored and stored.kind in TEXTS and kind.kind in TEXTS:
        return stored, origin
    # No batch tells how long the stored SUPER values are.
    width = MAX_TEXT_BYTES if stored and stored.kind == "super" else max(column.width for column in columns)
    sizes = {"varchar": roomy(width), "varbyte": max(width, 64_000)}
    return kind if kind == stored or kind.size else ColumnType(kind.kind, sizes.get(kind.kind)), origin


def is_narrowed(columns: Sequence[Column], has_table: bool) -> bool:
    """Whether a declaration follows values that it may not hold. Those load first, to be judged as stored values.

    So do declared values before text, which could otherwise join a table's text in another spelling.
    """
    return any(
        not _is_wider(new, old)
        or (new.kind in FLOATS and earlier == GUESSED and not holds(new, old))
        or (new.kind in TEXTS and earlier == DECLARED and has_table)
        for (old, earlier), (new, source) in combinations(dict.fromkeys(_typed(columns)), 2)
        if source == DECLARED and new != old and not {new.kind, old.kind} <= set(TEXTS)
    )
