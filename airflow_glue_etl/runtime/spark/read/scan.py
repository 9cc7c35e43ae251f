"""Has Spark read a list of files, and tells each row its file and its place there."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar
from urllib.parse import unquote
from uuid import uuid4

from pyspark.sql import DataFrame, DataFrameReader, functions

from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError
from airflow_glue_etl.runtime.files.csv_form import CsvForm
from airflow_glue_etl.runtime.files.text import Storage, wrong_encoding
from airflow_glue_etl.runtime.s3 import in_parallel, split_url
from airflow_glue_etl.runtime.spark.read.probe import Found
from airflow_glue_etl.runtime.spark.rows import FAULT, LINE, literal, replaced
from airflow_glue_etl.runtime.spark.work import SPLIT_BYTES, Work
from airflow_glue_etl.runtime.store.records import DELIVERY, ROW, SOURCE_FILE

K = TypeVar("K", bound=Hashable)

ROWS_PER_SPLIT = 1 << 33
"""`_row` is the row's number in its split, from 1, plus this for each step before the split. A low one is a line."""
PATH, SKIP, FOLDERS = "_path", "_skip", "_folders"

_STEP_BYTES = 8192  # less than any split, and enough to keep `_row` of the largest object in 63 bits
_SMALL_BYTES = SPLIT_BYTES // 8
_FILES_PER_TASK = 500


def grouped(found: Iterable[Found], key: Callable[[Found], K]) -> dict[K, list[Found]]:
    groups = defaultdict(list)
    for item in found:
        groups[key(item)].append(item)
    return groups


def union(frames: Sequence[DataFrame]) -> DataFrame:
    """By position. Halving keeps the planning of many frames from growing with their square."""
    half = len(frames) // 2
    return union(frames[:half]).union(union(frames[half:])) if half else frames[0]


def folder_names(found: Iterable[Found]) -> list[str]:
    return list(dict.fromkeys(name for item in found for name in item.folders))


def folder_value(name: str) -> str:
    return f"try_element_at({FOLDERS}, {literal(name)})"


def scan(work: Work, found: Sequence[Found], reader: DataFrameReader, columns: Sequence[str]) -> DataFrame:
    """`columns`, ORIGIN, and of each row's file its PATH, the lines to SKIP and its FOLDERS' columns."""
    # A key is a name, even if it has a `*` or a `[`; and its folders are for us to read.
    reader = reader.option("__globPaths__", "false").option("recursiveFileLookup", "true")
    split = f"(input_file_block_start() + {_STEP_BYTES - 1}) DIV {_STEP_BYTES}"
    row = f"{split} * {ROWS_PER_SPLIT} + monotonically_increasing_id() % {ROWS_PER_SPLIT} + 1"
    frames, facts = [], []
    for small, items in grouped(found, lambda item: item.size < _SMALL_BYTES).items():
        by_url = dict(zip(in_parallel(partial(readable_url, work), items), items, strict=True))
        frame = reader.load(list(by_url))
        paths = frame.inputFiles()
        if unread := by_url.keys() - set(map(unquote, paths)):
            raise GlueEtlError(f"Spark did not find {min(unread)}. If it is still there, give it a plainer name.")
        facts += [_facts(path, by_url[unquote(path)]) for path in paths]
        frame = frame.selectExpr(*columns, f"input_file_name() AS {PATH}", f"{row} AS {ROW}")
        if small:
            total = sum(item.size for item in items)
            spread = min(work.spark.sparkContext.defaultParallelism, total // _SMALL_BYTES + len(items) // 50)
            frame = frame.coalesce(max(1, spread, total // SPLIT_BYTES, len(items) // _FILES_PER_TASK))
        frames.append(frame)
    return _with_facts(work, union(frames), facts).where(f"{ROW} > {SKIP}")


def _with_facts(work: Work, rows: DataFrame, facts: Sequence[dict[str, Any]]) -> DataFrame:
    # From a literal, because a frame made from a list would start Python workers.
    schema = f"{PATH}:string,{SOURCE_FILE}:string,{DELIVERY}:bigint,{SKIP}:int,{FOLDERS}:map<string,string>"
    table = functions.from_json(functions.lit(json.dumps(facts)), f"array<struct<{schema}>>")
    if len(facts) == 1:  # the usual run, which needs no join
        return rows.drop(PATH).select("*", *(table[0][name].alias(name) for name in facts[0]))
    files = work.spark.range(1, numPartitions=1).select(functions.inline(table))
    stranger = f"raise_error(concat('Spark read a file that it was not given: ', {PATH}))"
    joined = rows.join(functions.broadcast(files), PATH, "left")
    return joined.withColumn(SKIP, functions.expr(f"coalesce({SKIP}, {stranger})"))


def _facts(path: str, item: Found) -> dict[str, Any]:
    skip = item.form.skip if isinstance(item.form, CsvForm) else 0
    return {PATH: path, SOURCE_FILE: item.file.name, DELIVERY: item.file.delivery, SKIP: skip, FOLDERS: item.folders}


def readable_url(work: Work, item: Found) -> str:
    """Spark knows gzip by a file's name, and passes over names that begin with `_` or `.`. Such a file is copied."""
    url, zipped = item.file.url, bool(item.storage and item.storage.gzip)
    if url.endswith(".gz") == zipped and not url.rpartition("/")[2].startswith(("_", ".")):
        return url
    copy = f"{work.folder('copies')}{uuid4().hex}{'.gz' if zipped else ''}"
    (bucket, key), (to_bucket, to_key) = split_url(url), split_url(copy)
    work.store.objects.client.copy({"Bucket": bucket, "Key": key}, to_bucket, to_key)
    return copy


def scan_text(work: Work, found: Sequence[Found], storage: Storage, whole_files: bool = False) -> DataFrame:
    """As `scan`, with each line or whole file decoded as LINE, and a FAULT where it is not valid text."""
    reader, charset = work.spark.read.format("text").option("wholetext", whole_files), _charset(work, storage.encoding)
    wide = storage.encoding.startswith("utf-16")
    if wide:
        reader = reader.option("encoding", charset).option("lineSep", storage.newline)
    decoded = f"decode(binary(value), '{charset}')"
    # Java puts U+FFFD for bytes that it cannot decode. A file may hold that character itself, but then it encodes back.
    text, invalid = decoded, f"contains({decoded}, '\ufffd') AND encode({decoded}, '{charset}') != binary(value)"
    if storage.encoding == "utf-8":  # which is how Spark holds text, valid or not
        text, invalid = "value", f"{decoded} != value"
    if wide or whole_files:  # Otherwise Hadoop has dealt with the byte order mark and the line's end.
        text = replaced(text, ("^\ufeff|\r\\z", ""))
    fault = f"CASE WHEN {invalid} THEN {literal(wrong_encoding(storage.encoding))} END"
    return scan(work, found, reader, [f"{text} AS {LINE}", f"{fault} AS {FAULT}"])


def _charset(work: Work, codec: str) -> str:
    """Java's name for one of Python's codecs."""
    jvm: Any = work.spark._jvm
    names = {"utf-16-le": "utf-16le", "utf-16-be": "utf-16be", "cp932": "ms932", "mac-roman": "macroman"}
    name = names.get(codec, codec).upper()
    if name.startswith("UTF-32") or not jvm.java.nio.charset.Charset.isSupported(name):
        raise PermanentError(f"source.encoding: Spark cannot read {codec}. Deliver the files as UTF-8.")
    return name
