"""Column names and Redshift types, spelled one way for the YAML, the job, the manifest and the SQL."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

MAX_NAME_BYTES = 127
MAX_TEXT_BYTES = 65_535
MAX_PRECISION = 38
MAX_COLUMNS = 1_590  # Redshift's 1,600, less room for the bookkeeping columns

INTEGERS = ("smallint", "integer", "bigint")
FLOATS = ("real", "double precision")
NUMBERS = (*INTEGERS, *FLOATS, "decimal")
TEXTS = ("varchar", "char")

_SPELLINGS = {
    "smallint": ("int2",),
    "integer": ("int", "int4"),
    "bigint": ("int8",),
    "decimal": ("numeric",),
    "real": ("float4",),
    "double precision": ("double", "float", "float8"),
    "boolean": ("bool",),
    "varchar": ("character varying", "nvarchar", "text", "string"),
    "char": ("character", "nchar", "bpchar"),
    "date": (),
    "time": ("time without time zone",),
    "timestamp": ("timestamp without time zone", "datetime"),
    "timestamptz": ("timestamp with time zone",),
    "super": (),
    "varbyte": ("varbinary", "binary varying"),
}
KINDS = {spelling: kind for kind, others in _SPELLINGS.items() for spelling in (kind, *others)}
_TYPE = re.compile(r"([a-z0-9 ]+?) ?(?:\( ?(\d+|max) ?(?:, ?(\d+) ?)?\))?")


@dataclass(frozen=True)
class ColumnType:
    kind: str
    size: int | None = None
    """Bytes of a text, or digits of a decimal. A text without a size grows with its values."""
    scale: int | None = None

    def __str__(self) -> str:
        if self.kind == "decimal":
            return f"decimal({self.size},{self.scale})"
        return self.kind if self.size is None else f"{self.kind}({self.size})"


@lru_cache(maxsize=512)
def parse_type(text: str) -> ColumnType:
    """Read a Redshift type in any of its spellings, or raise ValueError."""
    match = _TYPE.fullmatch(" ".join(text.lower().split()))
    if not match or match[1] not in KINDS:
        raise ValueError(f"{text!r} is not a type that can be loaded; use one of {', '.join(_SPELLINGS)}")
    kind, size, scale = KINDS[match[1]], match[2], match[3]
    if kind == "decimal":
        if size == "max" or not 1 <= int(size or 18) <= MAX_PRECISION or int(scale or 0) > min(int(size or 18), 37):
            raise ValueError(f"{text!r}: write decimal(digits, places), with at most {MAX_PRECISION} digits")
        return ColumnType(kind, int(size or 18), int(scale or 0))
    if size is None:
        return ColumnType(kind, 1 if kind == "char" else None)
    limit = {"varchar": MAX_TEXT_BYTES, "char": 4_096, "varbyte": 16_777_216}.get(kind)
    if limit is None or scale is not None:
        raise ValueError(f"{text!r}: {kind} takes {'one size' if limit else 'no size'}")
    if size != "max" and not 1 <= int(size) <= limit:
        raise ValueError(f"{text!r}: the size of a {kind} is 1 to {limit:,} bytes")
    return ColumnType(kind, limit if size == "max" else int(size))


@lru_cache(maxsize=4096)
def normalise_name(name: str) -> str:
    """Lower snake case: `GICS Sub-Industry` is `gics_sub_industry` and `orderId` is `order_id`.

    The result never starts with `_`, which marks bookkeeping. It is empty if the name has no letter or digit.
    """
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFC", name))
    # Marks (category M) are parts of letters in many scripts, though `\w` leaves them out.
    letters = (char if unicodedata.category(char)[0] in "LNM" else " " for char in spaced.lower())
    return "_".join("".join(letters).split())


def match_names(names: Sequence[str], table: Iterable[str]) -> dict[str, str]:
    """The table's column for each name that has one: `order_id` finds `order_id`, else `order id` or `orderid`."""
    free = [column for column in table if not column.startswith("_")]
    matches = {name: name for name in set(names).intersection(free)}
    loose = {normalise_name(column).replace("_", ""): column for column in free if column not in matches}
    for name in names:
        if name not in matches and (column := loose.pop(name.replace("_", ""), None)):
            matches[name] = column
    return matches


def backticked(name: str) -> str:
    """A name in Spark SQL."""
    return "`" + name.replace("`", "``") + "`"
