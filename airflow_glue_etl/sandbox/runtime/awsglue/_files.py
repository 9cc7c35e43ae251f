"""Reads files in S3 as Glue's bookmarked reader does."""

import json
import re
import zlib
from collections.abc import Callable
from functools import reduce
from typing import Any

import boto3
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from ._columns import no_columns, quote
from ._support import Unsupported, check_options, is_true
from .job import ask_run, tracked

Options = dict[str, Any]

FILE = "_sandbox_file"
CONNECTION_OPTIONS = (
    *("paths", "recurse", "exclusions", "compressionType", "isFailFast", "boundedFiles", "boundedSize"),
    *("groupFiles", "groupSize", "useS3ListImplementation"),
)
_FORMAT_OPTIONS = {
    "csv": ("separator", "quoteChar", "escaper", "withHeader", "skipFirst", "multiLine", "optimizePerformance"),
    "json": ("jsonPath", "multiLine", "optimizePerformance"),
    "parquet": (),
    "glueparquet": (),
    "orc": (),
}


def read_files(spark: SparkSession, options: Options, kind: str, format_options: Options, context: str) -> DataFrame:
    if kind not in _FORMAT_OPTIONS:
        raise Unsupported(f"reading the format {kind}")
    # AWS's own pages and generated scripts spell this one both ways.
    format_options = {name.replace("multiline", "multiLine"): value for name, value in format_options.items()}
    check_options("an S3 source", options, CONNECTION_OPTIONS)
    check_options(f"the format {kind}", format_options, (*_FORMAT_OPTIONS[kind], "attachFilename", "attachTimestamp"))
    if not isinstance(options.get("paths"), list):
        raise ValueError("An S3 source needs `paths`, a list")
    files = ask_run(
        "NewFiles",
        context=tracked(context),
        paths=options["paths"],
        recurse=is_true(options.get("recurse")),
        exclusions=json.loads(options.get("exclusions", "[]")),
        max_files=int(options.get("boundedFiles", 0)),
        max_bytes=int(options.get("boundedSize", 0)),
    )
    urls = [url for url, size, _ in files if size]
    if not urls:
        return no_columns(spark)
    attached = {
        format_options[option]: F.col(column)
        for option, column in [
            ("attachFilename", "_metadata.file_path"),
            ("attachTimestamp", "_metadata.file_modification_time"),
        ]
        if option in format_options
    }

    def load(members: list[str], **settings: Any) -> DataFrame:
        frame = spark.read.load(literal_paths(members), kind.removeprefix("glue"), **settings)
        return frame.withColumns(attached) if attached else frame

    if kind == "csv":
        return _read_csv(load, urls, format_options, list(attached))
    if kind == "json":
        path = format_options.get("jsonPath", "$")
        whole = is_true(format_options.get("multiLine")) or path != "$"
        mode = "FAILFAST" if is_true(options.get("isFailFast")) else "DROPMALFORMED"
        return _follow(load(urls, multiLine=whole, mode=mode), path, list(attached))
    return load(urls, mergeSchema=True)


def literal_paths(urls: list[str]) -> list[str]:
    """Keep Spark from taking a file's name for a pattern."""
    return [re.sub(r"[][{}*?\\]", r"\\\g<0>", url) for url in urls]


def _read_csv(load: Callable[..., DataFrame], urls: list[str], options: Options, attached: list[str]) -> DataFrame:
    named, quote_mark = is_true(options.get("withHeader")), str(options.get("quoteChar", '"'))
    if named and is_true(options.get("skipFirst")):
        raise Unsupported("skipFirst together with withHeader")
    settings = {
        "sep": options.get("separator", ","),
        "quote": "" if quote_mark == "-1" else quote_mark,
        "escape": options.get("escaper") or quote_mark[0],
        "header": named or is_true(options.get("skipFirst")),
        "multiLine": is_true(options.get("multiLine")),
    }
    # Glue reads each file by its own header. Spark would apply one file's header to all.
    s3, groups = boto3.client("s3"), dict[bytes, list[str]]()
    for url in urls:
        groups.setdefault(_first_line(s3, url) if named else b"", []).append(url)
    frames = [load(members, **settings).fillna("") for members in groups.values()]
    frame = reduce(lambda one, other: one.unionByName(other, allowMissingColumns=True), frames)
    return frame if named else frame.toDF(*(n if n in attached else f"col{i}" for i, n in enumerate(frame.columns)))


def _first_line(s3: Any, url: str) -> bytes:
    bucket, _, key = url.removeprefix("s3://").partition("/")
    start: bytes = s3.get_object(Bucket=bucket, Key=key, Range="bytes=0-65535")["Body"].read()
    text = zlib.decompressobj(wbits=31).decompress(start) if key.endswith(".gz") else start
    return text.partition(b"\n")[0]


def _follow(frame: DataFrame, path: str, attached: list[str]) -> DataFrame:
    """The records at a path such as `$.data[*]`. Spark has already opened an outermost array."""
    steps = path.removeprefix("$").removeprefix("[*]")
    if not re.fullmatch(r"(\.\w+(\[\*])?)*", steps):
        raise Unsupported(f"the jsonPath {path}")
    kept = [quote(name) for name in attached]
    for name, each in re.findall(r"\.(\w+)(\[\*])?", steps):
        frame = frame.select((F.explode(name) if each else F.col(name)).alias("record"), *kept)
        frame = frame.select("record.*", *kept)
    return frame
