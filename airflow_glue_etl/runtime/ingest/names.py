"""Column names: from headers and `key=value` folders, through `rename` and `drop`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from itertools import product
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from airflow_glue_etl.runtime.columns import MAX_COLUMNS, MAX_NAME_BYTES, normalise_name
from airflow_glue_etl.runtime.ingest.blocks import Block, FileFault, Malformed, Values
from airflow_glue_etl.runtime.spec import TransformSpec

PANDAS_INDEX = re.compile(r"unnamed_1|index_level_\d+")
"""pandas writes its index into some files and not others."""


class Naming:
    """Gives each header its column in the batch.

    An entry of `rename` or `drop` means the header that is spelled as it is. Where a file has none, it means one that
    differs in letter case and spacing, and an entry in snake case means any header that has that as its name.
    """

    def __init__(self, transform: TransformSpec, wanted: Collection[str] = (), needed: Collection[str] = ()) -> None:
        """`wanted` are the columns that the settings say the batch has. Those `needed` stay in it though dropped."""
        self.wanted, self.spared = wanted, {name for name in map(normalise_name, transform.drop) if name in needed}
        self.entries: dict[str, str | None] = {**transform.rename, **dict.fromkeys(transform.drop)}
        self._found: dict[tuple[str, ...], list[str | None]] = {}

    def entry(self, header: str, beside: Sequence[str] = ()) -> str | None:
        if header in self.entries:
            return header
        name = normalise_name(header)
        alike = (
            entry for entry in self.entries if entry == name or _letters_and_signs(entry) == _letters_and_signs(header)
        )
        return next((entry for entry in alike if entry not in beside), None)

    def name(self, header: str, beside: Sequence[str] = ()) -> str | None:
        """None for a dropped column, unless it is spared and no other has its name."""
        name = self.stored_name(header, beside)
        if name is None and (own := normalise_name(header)) in self.spared:
            return None if any(self.stored_name(other, beside) == own for other in beside) else own
        return name

    def stored_name(self, header: str, beside: Sequence[str] = ()) -> str | None:
        entry = self.entry(header, beside)
        return normalise_name(header) if entry is None else self.entries[entry]

    def names(self, headers: tuple[str, ...], *, spellings: bool = False) -> list[str | None]:
        """Raises FileFault if the headers cannot name a table's columns. With `spellings`, several may share a name."""
        if headers not in self._found:
            names = [self.name(header, headers) for header in headers]
            if len(set(names) - {None}) > MAX_COLUMNS:
                raise FileFault(f"has more than the {MAX_COLUMNS:,} columns that a table can hold. Split or nest them.")
            first: dict[str | None, str] = {}
            for header, name in zip(headers, names, strict=True):
                if name is not None and not 0 < len(name.encode(errors="replace")) <= MAX_NAME_BYTES:
                    raise FileFault(
                        f"has the column {header[:200]!r}, but a name needs a letter or a digit, and may have "
                        f"{MAX_NAME_BYTES} bytes at most. Give it another in transform.rename, or drop it."
                    )
                if name and name not in self.wanted and self.entry(header, headers) is None:
                    self._refuse_near_entry(header, name, headers, spellings)
                if name in first and not spellings and name not in self.entries.values() and name is not None:
                    raise _collision(name, first[name], header)
                first[name] = header
            self._found[headers] = names
        return self._found[headers]

    def _refuse_near_entry(self, header: str, name: str, headers: Sequence[str], spellings: bool) -> None:
        """`Card No` may be the dropped `Card No.` spelled anew, or another column, as `Change` is beside `Change %`."""
        for entry, new_name in self.entries.items():
            if normalise_name(entry) != name or name == new_name:
                continue
            respelled = spellings and _letters_and_signs(entry) == _letters_and_signs(header)
            if respelled or all(self.entry(each, headers) != entry for each in headers):
                setting = "transform.rename" if new_name else "transform.drop"
                remedy = f"give {header!r} an entry too" if respelled else f"write that entry as {name}"
                raise FileFault(
                    f"has the column {header!r}, {'beside' if respelled else 'and not'} the {entry!r} of {setting}. "
                    f"If they are one column, {remedy}. If not, list {name} under columns, with its type."
                )

    def block(
        self,
        headers: tuple[str, ...],
        parts: Sequence[list[Values]],
        rows: pa.Array,
        malformed: list[Malformed],
        *,
        spellings: bool = False,
    ) -> Block:
        """`parts` has the values under each header. Of several headers with one name, a row may fill only one."""
        columns: dict[str, list[Values]] = {}
        first: dict[str, str] = {}
        for header, name, own in zip(headers, self.names(headers, spellings=spellings), parts, strict=True):
            if name is not None:
                for earlier, part in product(columns.setdefault(name, []), own):
                    if len(both := rows.filter(pc.and_(earlier.array.is_valid(), part.array.is_valid()))):
                        raise _collision(name, first[name], header, both[0].as_py())
                columns[name] += own
                first.setdefault(name, header)
        if None in self.entries.values():  # Nothing says which part of a broken row is the dropped column.
            malformed = [row._replace(text=None) for row in malformed]
        return Block(headers, columns, rows, malformed)


def _collision(name: str, one: str, other: str, row: int | None = None) -> FileFault:
    advice = f"Set transform.rename to {{{one!r}: {name}, {other!r}: {name}_2}}, or drop one in transform.drop."
    if one == other:
        advice = "For CSV, list other names in source.header, and give the header's line as source.header_row."
    return FileFault(f"has the columns {one!r} and {other!r}, which would both be {name}. {advice}", row)


def _letters_and_signs(header: str) -> tuple[str, str]:
    """`Change %` differs from `Change`, and `_id` from `id`; `Zip Code` does not from `zip_code`."""
    return normalise_name(header), re.sub(r"[^\W_]|\s|(?<=[^\W_])[_-](?=[^\W_])", "", header)


def folder_values(url: str, source: str) -> dict[str, str | None]:
    """What the `key=value` folders below `source` say of a file, unescaped as Hive and Spark escape them."""
    folders = [folder.partition("=") for folder in url.removeprefix(source).split("/")[:-1] if url.startswith(source)]
    pairs = ((unquote(key), unquote(value)) for key, equals, value in folders if key and equals)
    return {key: None if value in ("", "__HIVE_DEFAULT_PARTITION__") else value for key, value in pairs}


def nearest(name: str, names: Iterable[str]) -> str:
    """A sentence, with a space before it, that names the most similar column; empty if none is similar."""
    return "".join(f" The nearest is {match}." for match in get_close_matches(name, list(names), n=1))
