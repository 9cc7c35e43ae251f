"""JSON lines, arrays and runs of objects.

Spark rewrites the numbers that it parses (1.10 as 1.1, long decimals rounded) and does not say which values were
strings. So each scalar is marked before parsing: the string "a" becomes ":a", and the number 1.10 becomes "1.10:".
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import cast

from pyspark.sql import DataFrame, Row, functions

from airflow_glue_etl.runtime.columns import MAX_COLUMNS, ColumnType
from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.files.names import check_column_count, column_names
from airflow_glue_etl.runtime.files.text import Storage
from airflow_glue_etl.runtime.spark.casts import STRICT_JSON
from airflow_glue_etl.runtime.spark.read.probe import Found
from airflow_glue_etl.runtime.spark.read.scan import FOLDERS, folder_names, folder_value, grouped, scan_text, union
from airflow_glue_etl.runtime.spark.rows import (
    FAULT,
    LINE,
    NO_TEXT,
    ORIGIN,
    REASON,
    REMARKS,
    SUPER,
    VARCHAR,
    Rows,
    literal,
    quoted,
    replaced,
)
from airflow_glue_etl.runtime.spark.work import Work
from airflow_glue_etl.runtime.store.records import DELIVERY, ROW, SOURCE_FILE, SourceFile

MAX_DOCUMENT_BYTES = 100 * 1024 * 1024
"""For a file that is not JSON lines, which has to be parsed in one piece."""

_TOO_BIG = f"is one JSON document of over {MAX_DOCUMENT_BYTES >> 20} MB. Deliver it as JSON lines, or in parts."
_STRING = r'(?:[^"\\]++|\\.)*+'
_MARK = (rf'"({_STRING})"?|(-?(?:0|[1-9]\d*+)(?:\.\d++)?+(?:[eE][+-]?\d++)?+)(?!\s*+:)', '"$2:$1"')
_UNMARK = (rf'("):({_STRING}")|"([^":]++):"', "$1$2$3")
_COMMAS_BETWEEN_OBJECTS = (rf'\G((?:[^"}}]++|"{_STRING}"|\}}(?!\s*+\{{))*+\}})', "$1,")
_OBJECTS = "array<map<string,string>>"


def read_json(
    work: Work, found: Sequence[Found], wanted: Mapping[str, ColumnType]
) -> tuple[Rows | None, list[tuple[SourceFile, Collection[str]]]]:
    """The rows, and each column with the first file that has it."""
    groups = grouped(found, lambda item: (replace(cast(Storage, item.storage), gzip=False), cast(str, item.form)))
    parsed = union([_objects(work, items, *kind) for kind, items in groups.items()])
    objects = work.keep(parsed, "parsed")
    keys = _keys(objects)
    if not keys and objects.isEmpty():
        return None, []
    files = {item.file.delivery: item.file for item in found}
    check_column_count(len(keys), files[keys[-1].delivery].url if keys else "")
    spellings: dict[str, list[int]] = {}
    for place, key in enumerate(keys):
        spellings.setdefault(column_names([key.key[1:]], files[key.delivery].url)[0], []).append(place)
    types: dict[str, ColumnType | None] = {}
    values, folders = [], folder_names(found)
    for name, places in spellings.items():
        nested, strings = any(keys[place].nested for place in places), any(keys[place].strings for place in places)
        as_json = wanted.get(name, SUPER if nested else None) == SUPER
        for place in places:
            types[f"c{place}"] = SUPER if as_json else VARCHAR if strings or nested else None
            value = _unmarked(f"_object.c{place}", as_json, nested)
            if name in folders and len(places) == 1 and not as_json:
                value = f"coalesce({value}, {folder_value(name)})"
            values.append(f"{value} AS c{place}")
    sources = {name: [f"c{place}" for place in places] for name, places in spellings.items()}
    for place, name in enumerate((name for name in folders if name not in sources), len(keys)):
        types[f"c{place}"], sources[name] = VARCHAR, [f"c{place}"]
        values.append(f"{folder_value(name)} AS c{place}")
    frame = objects.selectExpr(f"{_struct(keys)} AS _object", FOLDERS, *ORIGIN, *REMARKS)
    rows = Rows(frame.selectExpr(*values, *ORIGIN, *REMARKS), types).select(sources)
    firsts: list[tuple[SourceFile, Collection[str]]] = [(item.file, item.folders) for item in found]
    return rows, [(files[keys[places[0]].delivery], [name]) for name, places in spellings.items()] + firsts


def _objects(work: Work, found: Sequence[Found], storage: Storage, layout: str) -> DataFrame:
    """A row for each object, with its marked keys and values as the map `_object`."""

    def parsed(text: str, schema: str) -> str:
        # Spark stops reading after one value, so anything that trails it shows only inside an array.
        return f"from_json(concat('[', {replaced(text, _MARK)}, ']'), '{schema}', {STRICT_JSON})"

    kept = (SOURCE_FILE, DELIVERY, FOLDERS)
    if layout == "lines":
        lines = scan_text(work, found, storage).where(f"{LINE} RLIKE '\\\\S'")
        listed = lines.selectExpr("*", f"{parsed(LINE, _OBJECTS)} AS _list")
        objects = listed.selectExpr(*kept, ROW, FAULT, LINE, "IF(size(_list) = 1, _list[0], NULL) AS _object")
    else:
        for item in found:
            if item.size > MAX_DOCUMENT_BYTES:
                raise DataError(f"{item.file.url} {_TOO_BIG}")
        if layout == "array":
            items = f"flatten({parsed(LINE, f'array<{_OBJECTS}>')})"
        else:
            items = parsed(replaced(LINE, _COMMAS_BETWEEN_OBJECTS), _OBJECTS)
        fits = f"octet_length({LINE}) <= {MAX_DOCUMENT_BYTES}"
        documents = scan_text(work, found, storage, whole_files=True)
        listed = documents.selectExpr(*kept, FAULT, f"{fits} AS _fits", f"CASE WHEN {fits} THEN {items} END AS _list")
        invalid = literal("is not valid JSON, or holds something other than objects. Fix the file.")
        fault = f"coalesce({FAULT}, CASE WHEN NOT _fits THEN {literal(_TOO_BIG)} WHEN _list IS NULL THEN {invalid} END)"
        exploded = listed.selectExpr(
            *kept, f"{fault} AS {FAULT}", "posexplode(coalesce(_list, array(NULL))) AS (_place, _object)"
        )
        objects = exploded.selectExpr(*kept, f"_place + 1L AS {ROW}", FAULT, f"{NO_TEXT} AS {LINE}", "_object")
    reason = (
        "CASE WHEN _object IS NULL THEN 'it is not one valid JSON object' "
        "WHEN size(array_distinct(map_keys(_object))) < size(_object) THEN 'it has the same key twice' END"
    )
    judged = objects.selectExpr("*", f"{reason} AS {REASON}")
    text = f"IF({REASON} IS NULL, NULL, coalesce({LINE}, {replaced('to_json(_object)', _UNMARK)})) AS {LINE}"
    return judged.selectExpr(*ORIGIN, FOLDERS, REASON, FAULT, text, f"IF({REASON} IS NULL, _object, NULL) AS _object")


def _keys(objects: DataFrame) -> list[Row]:
    """Every key, in the order of first appearance, with the kinds of its values."""
    entries = objects.selectExpr(DELIVERY, "posexplode(_object)")
    facts = (
        f"min({DELIVERY}) AS delivery",
        f"min_by(pos, {DELIVERY} * 10000BD + pos) AS place",
        "bool_or(startswith(value, '{') OR startswith(value, '[')) AS nested",
        "bool_or(startswith(value, ':')) AS strings",
    )
    keys = entries.groupBy("key").agg(*map(functions.expr, facts))
    return keys.orderBy("delivery", "place", "key").limit(MAX_COLUMNS + 1).collect()


def _struct(keys: Sequence[Row]) -> str:
    """The map as a struct of c0, c1 and so on. Looking up each key in it would take the square of their number."""
    if not keys:
        return "NULL"
    fields = ",".join(f"{quoted(key.key)}:string" for key in keys)
    numbered = ",".join(f"c{place}:string" for place in range(len(keys)))
    return f"CAST(from_json(to_json(_object), {literal(f'struct<{fields}>')}) AS struct<{numbered}>)"


def _unmarked(value: str, as_json: bool, nested: bool) -> str:
    string = f"substr({value}, 2)"
    if as_json:
        string = replaced(f"to_json(array({string}))", (r"^\[|\]\z", ""))
    inner = f"WHEN left({value}, 1) IN ('{{', '[') THEN {replaced(value, _UNMARK)} " if nested else ""
    return f"CASE WHEN startswith({value}, ':') THEN {string} {inner}ELSE substring_index({value}, ':', 1) END"
