"""Recognises a file as Glue's classifiers do: the custom ones in order, then the built-in ones."""

from __future__ import annotations

import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from airflow_glue_etl.sandbox.glue.crawl.grok import grok_schema
from airflow_glue_etl.sandbox.glue.crawl.schemas import FoundSchema, record_columns, text_type
from airflow_glue_etl.sandbox.protocol import Json

_SAMPLE_BYTES = 1 << 20
_SAMPLE_RECORDS = 1000
_LAZY_SERDE = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"
_OPEN_CSV_SERDE = "org.apache.hadoop.hive.serde2.OpenCSVSerde"
_ARROW_TYPES = {
    "int8": "tinyint",
    "int16": "smallint",
    "int32": "int",
    "int64": "bigint",
    "bool": "boolean",
    "float": "float",
    "double": "double",
    "date32[day]": "date",
    "binary": "binary",
}


def classify(content: bytes, classifiers: list[Json]) -> FoundSchema:
    if content.startswith(b"PAR1"):
        return _parquet(content) or FoundSchema("UNKNOWN")
    compressed = content.startswith(b"\x1f\x8b")
    try:
        sample = gzip.GzipFile(fileobj=io.BytesIO(content)).read(_SAMPLE_BYTES) if compressed else content
    except (OSError, EOFError, zlib.error):
        return FoundSchema("UNKNOWN")
    cut = len(sample) >= _SAMPLE_BYTES
    text = sample[:_SAMPLE_BYTES].decode("utf-8-sig", errors="replace")
    text = text.rpartition("\n")[0] or text if cut else text
    attempts = [(_CUSTOM[kind], options) for classifier in classifiers for kind, options in classifier.items()]
    attempts += [(_json, {}), (_xml, {}), *((_csv, {"Delimiter": delimiter}) for delimiter in ",|\t;\x01")]
    schema = next(filter(None, (attempt(text, options) for attempt, options in attempts)), FoundSchema("UNKNOWN"))
    schema.compression = "gzip" if compressed else "none"
    return schema


def _csv(text: str, options: Json) -> FoundSchema | None:
    delimiter, quote = options.get("Delimiter", ","), options.get("QuoteSymbol", '"')
    try:
        lines = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, quotechar=quote)
        rows = [[cell.strip() for cell in row] for row in islice(lines, _SAMPLE_RECORDS) if row]
    except csv.Error:
        return None
    if len(rows) < 2 or "\0" in text or len(rows[0]) < (1 if options.get("AllowSingleColumn") else 2):
        return None
    if any(len(row) != len(rows[0]) for row in rows[1:-1] or rows):
        return None

    def types(body: list[list[str]]) -> list[str]:
        return [text_type(row[index] for row in body if index < len(row)) for index in range(len(rows[0]))]

    # Glue sees a header only where it differs from the data, so never in a file that is all text.
    names_fit = all(0 < len(cell) < 150 and text_type([cell]) == "string" for cell in rows[0])
    stated = options.get("ContainsHeader", "UNKNOWN")
    header = stated == "PRESENT" or (stated == "UNKNOWN" and names_fit and set(types(rows[1:])) != {"string"})
    names = options.get("Header") or (rows[0] if header else [f"col{index}" for index in range(len(rows[0]))])
    kinds = [kind.lower() for kind in options.get("CustomDatatypes", [])] or types(rows[header:])
    serde: Json = {"SerializationLibrary": _LAZY_SERDE, "Parameters": {"field.delim": delimiter}}
    if options.get("Serde") == "OpenCSVSerDe":
        serde = {
            "SerializationLibrary": _OPEN_CSV_SERDE,
            "Parameters": {"separatorChar": delimiter, "quoteChar": quote},
        }
    parameters = {"delimiter": delimiter, "columnsOrdered": "true"} | (
        {"skip.header.line.count": "1"} if header else {}
    )
    return FoundSchema("csv", dict(zip(map(str.lower, names), kinds, strict=False)), parameters, serde)


def _json(text: str, options: Json) -> FoundSchema | None:
    values = _json_values(text, 0)
    if not values and text.lstrip().startswith("["):  # A long array, of which the sample holds the start.
        values = [items] if (items := _json_values(text, text.index("[") + 1)) else []
    path = options.get("JsonPath", "$")
    for step in re.findall(r"\*|[^$.\[\]']+", path):
        if step == "*":
            values = [item for value in values if isinstance(value, list) for item in value]
        else:
            values = [value[step] for value in values if isinstance(value, dict) and step in value]
    if not values or not all(isinstance(value, dict | list) for value in values):
        return None
    # Without the path `$[*]`, a file that is one array is one record.
    columns = record_columns([value if isinstance(value, dict) else {"array": value} for value in values])
    serde = {"SerializationLibrary": "org.openx.data.jsonserde.JsonSerDe", "Parameters": {"paths": ",".join(columns)}}
    return FoundSchema("json", columns, {"jsonPath": path} if options else {}, serde)


def _json_values(text: str, position: int) -> list[Any]:
    values: list[Any] = []
    decoder, gap = json.JSONDecoder(), re.compile(r"[^\s,]")
    with suppress(ValueError, RecursionError):
        while len(values) < _SAMPLE_RECORDS and (start := gap.search(text, position)):
            value, position = decoder.raw_decode(text, start.start())
            values.append(value)
    return values


def _xml(text: str, options: Json) -> FoundSchema | None:
    if not text.lstrip().startswith("<"):
        return None
    parser: Any = ElementTree.XMLPullParser(["start"])
    try:
        parser.feed(text)
        elements = [element for _, element in parser.read_events()]
    except ElementTree.ParseError:
        return None
    tag = options.get("RowTag") or (elements[0].tag if elements else "")
    records = [record for e in elements if e.tag == tag and isinstance(record := _xml_value(e), dict)]
    if not records:
        return None
    return FoundSchema(options.get("Classification", "xml"), record_columns(records), {"rowTag": tag})


def _xml_value(element: ElementTree.Element) -> Any:
    if len(element) or element.attrib:
        attributes = {f"_{name}": value for name, value in element.attrib.items()}
        return attributes | {child.tag: _xml_value(child) for child in element}
    text = (element.text or "").strip()
    return {"bigint": int, "double": float}.get(text_type([text]), str)(text)


def _parquet(content: bytes) -> FoundSchema | None:
    import pyarrow.parquet

    try:
        fields = pyarrow.parquet.read_schema(pyarrow.BufferReader(content))
    except (pyarrow.ArrowException, OSError):
        return None
    serde = {"SerializationLibrary": "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe"}
    return FoundSchema("parquet", {field.name.lower(): _arrow_type(field.type) for field in fields}, serde=serde)


def _arrow_type(kind: Any) -> str:
    name = str(kind)
    if name.startswith("decimal"):
        return f"decimal({kind.precision},{kind.scale})"
    if name.startswith("struct"):
        return f"struct<{','.join(f'{field.name}:{_arrow_type(field.type)}' for field in kind)}>"
    if name.startswith("map"):
        return f"map<{_arrow_type(kind.key_type)},{_arrow_type(kind.item_type)}>"
    if name.startswith(("list", "large_list")):
        return f"array<{_arrow_type(kind.value_type)}>"
    return "timestamp" if name.startswith("timestamp") else _ARROW_TYPES.get(name, "string")


_CUSTOM: dict[str, Callable[[str, Json], FoundSchema | None]] = {
    "CsvClassifier": _csv,
    "JsonClassifier": _json,
    "XMLClassifier": _xml,
    "GrokClassifier": grok_schema,
}
