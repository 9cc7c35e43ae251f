"""Reads CSV, delimited text and JSON for COPY."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from .copy_rows import BadRow, CopiedRows, TargetColumn, line_numbers, stored_super
from .copy_values import add_text
from .tokens import SqlError

LARGEST_RECORD = 4 * 1024 * 1024
_CODECS = {"gzip": "gzip", "bzip2": "bz2", "zstd": "zstd"}
_ENCODINGS = {"utf16": "utf-16", "utf16le": "utf-16-le", "utf16be": "utf-16-be", "iso88591": "latin-1"}
_BETWEEN_RECORDS = re.compile(r"\s*")
_PATH_STEP = re.compile(r"\.([^.\[]+)|\[['\"](.*?)['\"]\]|\[(\d+)\]")

JsonPath = list[str | int]


class _Number(float):
    """A JSON number that remembers how it was written, as a float would lose digits."""

    def __init__(self, text: str) -> None:
        self.text = text


def read_text(
    url: str, content: bytes, columns: list[TargetColumn], options: dict[str, str], paths: list[JsonPath]
) -> CopiedRows:
    for option, codec in _CODECS.items():
        if option in options:
            try:
                content = pa.CompressedInputStream(pa.BufferReader(content), codec).read()
            except OSError as error:
                raise SqlError(f"Failed to decompress {url} as {option.upper()}: {error}") from None
    encoding = _ENCODINGS.get(options.get("encoding", ""), "utf-8")
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        if "acceptinvchars" not in options:
            return _unreadable(
                content.count(b"\n", 0, error.start) + 1, 1220, "String contains invalid UTF8 codepoints"
            )
        text = content.decode(encoding, "replace").replace("\ufffd", options["acceptinvchars"])
    return _read_json(text, columns, options, paths) if "json" in options else _read_delimited(text, columns, options)


def read_json_paths(content: bytes | None, columns: list[TargetColumn]) -> list[JsonPath]:
    try:
        paths = json.loads(content or b"")["jsonpaths"]
    except (ValueError, KeyError, TypeError):
        raise SqlError("The JSONPaths file is missing or is not in correct json format") from None
    if len(paths) != len(columns):
        raise SqlError("Number of jsonpaths and the number of columns should match")
    return [[int(index) if index else key or quoted for key, quoted, index in _PATH_STEP.findall(p)] for p in paths]


def _unreadable(line: int, code: int, reason: str) -> CopiedRows:
    return CopiedRows(line_numbers(1, 0), bad={line: BadRow(line, None, code, reason)})


def _read_delimited(text: str, columns: list[TargetColumn], options: dict[str, str]) -> CopiedRows:
    skipped = int(options.get("ignoreheader", 0))
    body = "".join(text.split("\n", skipped)[skipped:])
    if not body:
        return CopiedRows(line_numbers(1, 0))
    quoted = "csv" in options or "removequotes" in options
    delimiter = options.get("delimiter", "," if "csv" in options else "|").replace("\\t", "\t")
    bad: dict[int, BadRow] = {}
    short: dict[int, str] = {}

    def miscounted(row: Any) -> str:
        line = skipped + row.number
        if row.actual_columns > len(columns):
            bad[line] = BadRow(line, None, 1202, "Extra column(s) found")
        elif "fillrecord" in options:
            short[line] = row.text + delimiter * (len(columns) - row.actual_columns)
        else:
            bad[line] = BadRow(line, columns[row.actual_columns - 1], 1214, "Delimiter not found")
        return "skip"

    def parse(lines: str) -> Any:
        names = [column.stored_name for column in columns]
        # Arrow drops a leading byte order mark and Redshift does not, so the first line is a dummy.
        return pyarrow.csv.read_csv(
            pa.BufferReader(f"{delimiter * (len(columns) - 1)}-\n{lines}".encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=4 * LARGEST_RECORD),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                quote_char=quoted and options.get("quote", '"'),
                escape_char="escape" in options and "\\",
                newlines_in_values=True,
                ignore_empty_lines="ignoreblanklines" in options,
                invalid_row_handler=miscounted,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ).slice(1)

    skipped -= 1
    if len(columns) > 1 and not {"ignoreblanklines", "fillrecord"} & options.keys():
        # Arrow would read a blank line as a row of empty fields.
        quote = re.escape(options.get("quote", '"')) if quoted else r"\x00"
        if re.search(r"(?:\A|\n)\r?\n", body):
            body = re.sub(rf"({quote}[^{quote}]*{quote})|^(?=\r?\n)", lambda match: match[1] or " ", body, flags=re.M)
    table = parse(body)
    lines = line_numbers(skipped + 2, table.num_rows + len(bad) + len(short))
    lines = lines.filter(pc.invert(pc.is_in(lines, pa.array([*bad, *short], pa.int64()))))
    if short:
        lines = pa.concat_arrays([lines, pa.array(list(short), pa.int64())])
        table = pa.concat_tables([table, parse("\n".join(short.values()))])
    rows = CopiedRows(lines, bad=bad)
    for column, chunks in zip(columns, table.columns, strict=True):
        values = chunks.combine_chunks()
        add_text(rows, column, pc.if_else(pc.equal(values, options.get("null", "\\N")), None, values), options)
    return rows


def _read_json(text: str, columns: list[TargetColumn], options: dict[str, str], paths: list[JsonPath]) -> CopiedRows:
    lines, records = [], []
    try:
        for line, record in _json_records(text):
            if isinstance(record, list) and not paths and options["json"] != "noshred":
                return _unreadable(line, 1216, "Invalid JSONPath format: Member is not an object.")
            if options["json"] == "auto ignorecase" and isinstance(record, dict):
                record = {key.lower(): value for key, value in record.items()}
            lines.append(line)
            records.append(record)
    except json.JSONDecodeError as error:
        return _unreadable(error.lineno, 1216, f"Invalid JSON: {error.msg}")
    rows = CopiedRows(pa.array(lines, pa.int64()))
    for index, column in enumerate(columns):
        path: JsonPath = paths[index] if paths else [] if options["json"] == "noshred" else [column.name]
        values = [_follow(record, path) for record in records]
        if column.type == "super":
            rows.add(column, pa.array(map(stored_super, values), pa.string()))
        else:
            add_text(rows, column, pa.array(map(_as_text, values), pa.string()), options)
    return rows


def _json_records(text: str) -> Iterator[tuple[int, Any]]:
    decoder = json.JSONDecoder(parse_float=_Number)
    line, counted, end = 1, 0, 0
    while (gap := _BETWEEN_RECORDS.match(text, end)) and (start := gap.end()) < len(text):
        record, end = decoder.raw_decode(text, start)
        if end - start > LARGEST_RECORD or not isinstance(record, dict | list):
            raise json.JSONDecodeError("a record must be an object or array of at most 4 MB", text, start)
        line, counted = line + text.count("\n", counted, start), start
        yield line, record


def _follow(value: Any, path: JsonPath) -> Any:
    for step in path:
        if isinstance(step, int):
            value = value[step] if isinstance(value, list) and step < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def _as_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return value.text if isinstance(value, _Number) else json.dumps(value, separators=(",", ":"), ensure_ascii=False)
