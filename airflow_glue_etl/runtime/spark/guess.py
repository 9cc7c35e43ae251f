"""Types for text columns that nobody gave one. A guess stands only if every value survives it."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from pyspark.sql import functions

from airflow_glue_etl.runtime.columns import MAX_PRECISION, ColumnType
from airflow_glue_etl.runtime.spark import spellings
from airflow_glue_etl.runtime.spark.casts import ISO_DATE, ISO_TIMESTAMP, Cast
from airflow_glue_etl.runtime.spark.rows import SUPER, TIMESTAMP, VARCHAR, Rows, matches, quoted
from airflow_glue_etl.runtime.spec import ReadOptions

BIGINT, DOUBLE, BOOLEAN = ColumnType("bigint"), ColumnType("double precision"), ColumnType("boolean")

_HIVE_TYPES = {
    **dict.fromkeys(("tinyint", "smallint", "int", "bigint"), BIGINT),
    **dict.fromkeys(("float", "double", "decimal"), DOUBLE),
    **dict.fromkeys(("struct", "array", "map"), SUPER),
    "boolean": BOOLEAN,
    "date": ColumnType("date"),
    "timestamp": TIMESTAMP,
}

_PLAIN = r"(?!-0\z)-?(?:0|[1-9]\d*+)"
_SAME_AS_DOUBLE = "try_cast(string(try_cast(_text AS double)) AS decimal(38,22)) = try_cast(_text AS decimal(38,22))"
_SURVIVES = {
    BIGINT: matches("_text", _PLAIN) + " AND try_cast(_text AS bigint) IS NOT NULL",
    DOUBLE: (
        "CASE WHEN " + matches("_text", _PLAIN + r"(?:\.0|\.\d*[1-9])?") + " "
        f"THEN length(_text) <= 15 OR length(_text) <= 24 AND {_SAME_AS_DOUBLE} "
        "ELSE " + matches("_text", r"-?[1-9](?:\.\d{1,16})?[eE][+-]\d\d?") + " END"
    ),
    BOOLEAN: "length(_text) <= 5 AND lower(_text) IN ('true', 'false')",
    ColumnType("date"): matches("_text", ISO_DATE) + " AND try_cast(_text AS date) IS NOT NULL",
    TIMESTAMP: matches("_text", ISO_TIMESTAMP) + " AND try_cast(_text AS timestamp) IS NOT NULL",
}
_PLACES = "length(_text) - instr(_text, '.')"


@dataclass(frozen=True)
class _Survey:
    survived: list[ColumnType]
    places: tuple[int, int]
    """The fewest and the most decimal places. Text that is not a plain number counts as -1."""
    length: int


def guess_types(
    rows: Rows, names: Sequence[str], catalog: Mapping[str, str], options: ReadOptions, floats: Collection[str]
) -> dict[str, ColumnType]:
    """`catalog` has the crawler's Hive types, for the columns that it found. `floats` are known to hold numbers."""
    hints = {
        name: _HIVE_TYPES.get(catalog[name].replace("(", "<").partition("<")[0], VARCHAR)
        for name in names
        if name in catalog
    }
    candidates = list(dict.fromkeys([BIGINT, DOUBLE, BOOLEAN, *(hint for hint in hints.values() if hint in _SURVIVES)]))
    surveys = _survey(rows, [name for name in names if hints.get(name) != VARCHAR], candidates)
    guesses = {name: hints.get(name, VARCHAR) for name in names}  # for columns without values
    for name, survey in surveys.items():
        fewest, most = survey.places
        if options.decimal_mark == "," and most > 0:
            guesses[name] = VARCHAR  # 1.234 is not what it seems
        elif hints.get(name) in survey.survived:
            continue
        elif own := [type_ for type_ in (BIGINT, DOUBLE, BOOLEAN) if type_ in survey.survived]:
            guesses[name] = own[0]
        elif fewest == most > 0 and survey.length <= MAX_PRECISION:
            guesses[name] = ColumnType("decimal", MAX_PRECISION, most)
        else:
            guesses[name] = DOUBLE if name in floats and fewest >= 0 and survey.length <= 15 else VARCHAR
    return guesses


def _survey(rows: Rows, names: Sequence[str], candidates: Sequence[ColumnType]) -> dict[str, _Survey]:
    """One pass over the columns' values, stacked so that the plan does not grow with their number."""
    if not names:
        return {}
    cells = rows.whole.selectExpr(f"posexplode(array({', '.join(map(quoted, names))})) AS (_place, _text)")
    plain = matches("_text", _PLAIN + r"(?:\.\d++)?")
    places = f"CASE WHEN NOT {plain} THEN -1 WHEN contains(_text, '.') THEN {_PLACES} ELSE 0 END AS _places"
    survived = ", ".join(f"bool_and(coalesce({_SURVIVES[type_]}, false))" for type_ in candidates)
    found = (
        cells.where("_text IS NOT NULL")
        .selectExpr("*", places)
        .groupBy("_place")
        .agg(*map(functions.expr, (f"array({survived})", "min(_places)", "max(_places)", "max(length(_text))")))
    )
    return {
        names[place]: _Survey([type_ for type_, ok in zip(candidates, oks, strict=True) if ok], (fewest, most), length)
        for place, oks, fewest, most, length in found.collect()
    }


def version_type(rows: Rows, name: str, options: ReadOptions) -> ColumnType | None:
    """A type that puts a text column's values in their true order: a number or a timestamp. None if neither fits."""
    moment = Cast("_text", None, TIMESTAMP, options)
    whole, number = matches("_text", r"-?\d++"), matches("_text", r"-?\d++(?:\.\d++)?")
    values = rows.whole.selectExpr(f"{quoted(name)} AS _text").where("trim(_text) != ''")
    count, integers, numbers, places, length, others = values.selectExpr(
        "count(*)",
        f"count_if({whole} AND try_cast(_text AS bigint) IS NOT NULL)",
        f"count_if({number})",
        f"max(IF(contains(_text, '.'), {_PLACES}, 0))",
        "max(length(substring_index(_text, '.', 1)))",
        f"count_if({moment.value(tolerant=True)} IS NULL AND NOT {spellings.could_be_either_order('_text')})",
    ).collect()[0]
    if count and integers == count:
        return BIGINT
    if count and numbers == count and length + places <= MAX_PRECISION:
        return ColumnType("decimal", MAX_PRECISION, places)
    return None if others else TIMESTAMP
