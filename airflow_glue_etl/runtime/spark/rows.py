"""Rows as they were read, before any cast: what a reader hands to the rest of the job."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import types as spark_types

from airflow_glue_etl.runtime.columns import ColumnType, parse_type
from airflow_glue_etl.runtime.columns import quoted as quoted
from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.files.names import column_names
from airflow_glue_etl.runtime.store.records import DELIVERY, ROW, SOURCE_FILE
from airflow_glue_etl.runtime.store.records import REASON as REASON

ORIGIN = (SOURCE_FILE, DELIVERY, ROW)
FAULT, LINE = "_fault", "_line"
"""Why a row's whole file is bad, and the text of a row that could not be taken apart. NULL as a rule."""
REMARKS = (REASON, FAULT, LINE)

NO_TEXT = "CAST(NULL AS string)"
VARCHAR, SUPER, TIMESTAMP = ColumnType("varchar"), ColumnType("super"), ColumnType("timestamp")

_REDSHIFT_TYPES = {
    "tinyint": "smallint",
    "float": "real",
    "binary": "varbyte",
    "timestamp_ntz": "timestamp",
    "void": "varchar",
}
_SPARK_TYPES = {
    "integer": "int",
    "real": "float",
    "double precision": "double",
    "timestamptz": "timestamp",
    "varbyte": "binary",
    **dict.fromkeys(("varchar", "char", "time", "super"), "string"),
}
_JSON_OPTIONS = (
    "map('ignoreNullFields', 'false', 'timestampFormat', \"yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX\", "
    "'timestampNTZFormat', \"yyyy-MM-dd'T'HH:mm:ss.SSSSSS\")"
)


def literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def matches(value: str, pattern: str) -> str:
    """SQL for: all of the value matches."""
    return f"{value} RLIKE " + literal(rf"^(?:{pattern})\z")


def replaced(value: str, *rules: tuple[str, str]) -> str:
    """SQL that applies each regular expression and its replacement in turn."""
    for pattern, replacement in rules:
        value = f"regexp_replace({value}, {literal(pattern)}, {literal(replacement)})"
    return value


def spark_type(type_: ColumnType) -> str:
    """How a Redshift type is held in a frame, and so in Parquet."""
    return str(type_) if type_.kind == "decimal" else _SPARK_TYPES.get(type_.kind, type_.kind)


class FileFault(DataError):
    """Files that cannot be loaded at all, even where bad rows are quarantined."""

    def __init__(self, faults: Mapping[str, str]) -> None:
        first, *others = (f"{name} {fault}" for name, fault in sorted(faults.items()))
        super().__init__("\n".join([first, *others[:20]]))
        self.faults = faults


@dataclass(frozen=True)
class Rows:
    frame: DataFrame
    """The columns of `types`, and those of ORIGIN and REMARKS."""
    types: dict[str, ColumnType | None]
    """By normalised name, in order. None is text that says nothing about its type, as in a CSV file."""

    @classmethod
    def of(cls, frame: DataFrame, where: str, wanted: Mapping[str, ColumnType]) -> Rows:
        """Take a typed frame that has the ORIGIN columns. `wanted` has the types that columns will be cast to."""
        fields = [field for field in frame.schema if field.name not in (*ORIGIN, *REMARKS)]
        types: dict[str, ColumnType | None] = {}
        values = []
        for name, field in zip(column_names([field.name for field in fields], where), fields, strict=True):
            value, kind = quoted(field.name), field.dataType.simpleString()
            if isinstance(field.dataType, spark_types.StructType | spark_types.ArrayType | spark_types.MapType):
                value, kind = f"to_json({value}, {_JSON_OPTIONS})", "super"
            elif kind == "timestamp_ntz" and wanted.get(name) == ColumnType("timestamptz"):
                kind = "varchar"  # so that it is given the source's time zone, as text is
            try:
                types[name] = type_ = parse_type(_REDSHIFT_TYPES.get(kind, kind))
            except ValueError:
                raise DataError(f"{where}: column {name} is a {kind}, which Redshift lacks. Change its type.") from None
            values.append(f"CAST({value} AS {spark_type(type_)}) AS {quoted(name)}")
        remarks = [name if name in frame.columns else f"{NO_TEXT} AS {name}" for name in REMARKS]
        return cls(frame.selectExpr(*values, *ORIGIN, *remarks), types)

    @property
    def whole(self) -> DataFrame:
        """Without the rows that were taken apart wrongly, whose values may be in the wrong columns."""
        return self.frame.where(f"{REASON} IS NULL")

    def select(self, sources: Mapping[str, Sequence[str]]) -> Rows:
        """Make each column from those listed for it: from none it is NULL, and of several a row may fill only one."""
        if list(sources.items()) == [(name, [name]) for name in self.types]:
            return self
        types: dict[str, ColumnType | None] = {}
        values, faults = [], [FAULT]
        for name, parts in sources.items():
            kinds = {self.types[part] for part in parts}
            types[name] = kinds.pop() if len(kinds) == 1 else None
            choices = [quoted(part) if types[name] else f"CAST({quoted(part)} AS string)" for part in parts]
            value = f"coalesce({', '.join(choices)})" if len(parts) > 1 else choices[0] if parts else NO_TEXT
            values.append(f"{value} AS {quoted(name)}")
            if len(parts) > 1:
                filled = " + ".join(f"int({choice} IS NOT NULL)" for choice in choices)
                clash = f"has more than one column that would be {name}. Rename or drop one."
                faults.append(f"CASE WHEN {filled} > 1 THEN {literal(clash)} END")
        fault = f"coalesce({', '.join(faults)}) AS {FAULT}"
        return Rows(self.frame.selectExpr(*values, *ORIGIN, REASON, fault, LINE), types)

    def check_files(self) -> None:
        """Raise FileFault if the reader found fault with any file. This reads them."""
        faults = self.frame.groupBy(SOURCE_FILE).agg({FAULT: "min"}).dropna().collect()
        if faults:
            raise FileFault(dict(map(tuple, faults)))
