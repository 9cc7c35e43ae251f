"""The user's own steps: a filter, a query and a function, in that order."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib import import_module

from botocore.exceptions import BotoCoreError, ClientError
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame

from airflow_glue_etl.runtime.columns import normalise_name
from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError
from airflow_glue_etl.runtime.spark.frames import ORIGIN
from airflow_glue_etl.runtime.spark.lineage import with_origin
from airflow_glue_etl.runtime.spec import TransformSpec
from airflow_glue_etl.runtime.store.records import BATCH

# How Spark reports a value that an expression cannot take, however deep in its other errors.
_BAD_VALUE = re.compile(r"(?:Arithmetic|NumberFormat|DateTime|ArrayIndexOutOfBounds|SparkRuntime)Exception: (.*)")


def transformed(
    frame: DataFrame, transform: TransformSpec, needed: Collection[str] = ()
) -> tuple[DataFrame, list[str]]:
    """Also gives those of the columns `needed` that the transform left out, and that were carried through it."""
    frame, files, carried = frame.drop(BATCH), frame.inputFiles(), list[str]()
    from_source = [name for name in _names(frame) if name in needed]
    if transform.filter:
        with _blamed("transform.filter"):
            frame = frame.where(transform.filter)
    if transform.sql:
        with _blamed("transform.sql"):
            frame.createOrReplaceTempView("source")
            frame = frame.sparkSession.sql(transform.sql)
            from_source = carried = _lacking(frame, from_source)
            frame = with_origin(frame, "transform.sql", files, carried)
    if transform.function:
        setting = f"transform.function ({transform.function})"
        module, _, name = transform.function.partition(":")
        with _blamed(setting):
            result = getattr(import_module(module), name)(frame)
            if not isinstance(result, DataFrame):
                raise PermanentError(f"{setting} returned {type(result).__name__}. It must return a DataFrame.")
            lacking = _lacking(result, [name for name in _names(frame) if name in needed])
            for lost in (name for name in lacking if name not in from_source):
                raise PermanentError(f"{setting} leaves out {lost}, which target.delete_when reads. Select it.")
            frame, carried = with_origin(result, setting, files, lacking), [*carried, *lacking]
    return frame, carried


def _lacking(frame: DataFrame, names: list[str]) -> list[str]:
    return [name for name in names if name not in _names(frame)]


def _names(frame: DataFrame) -> list[str]:
    return [normalise_name(name) for name in frame.columns if name not in ORIGIN]


@contextmanager
def _blamed(setting: str) -> Iterator[None]:
    try:
        yield
    except (GlueEtlError, Py4JJavaError, BotoCoreError, ClientError, OSError):
        raise  # ours, or worth another try
    except Exception as error:
        raise PermanentError(f"{setting} failed: {type(error).__name__}: {error}") from error


@contextmanager
def running_transforms() -> Iterator[None]:
    """Spark runs a transform only when its rows are written, so that is when a bad value stops it."""
    try:
        yield
    except (Py4JJavaError, PySparkException) as error:
        if found := _BAD_VALUE.search(f"{type(error).__name__}: {error}"):
            raise PermanentError(f"The transform failed on a value: {found[1]}") from error
        raise
