"""The user's own steps: a filter, a query and a function, in that order."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from botocore.exceptions import BotoCoreError, ClientError
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame

from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError
from airflow_glue_etl.runtime.spark.lineage import with_origin
from airflow_glue_etl.runtime.spec import TransformSpec
from airflow_glue_etl.runtime.store.records import BATCH

# How Spark reports a value that an expression cannot take, however deep in its other errors.
_BAD_VALUE = re.compile(r"(?:Arithmetic|NumberFormat|DateTime|ArrayIndexOutOfBounds|SparkRuntime)Exception: (.*)")


def transformed(frame: DataFrame, transform: TransformSpec) -> DataFrame:
    frame, files = frame.drop(BATCH), frame.inputFiles()
    if transform.filter:
        with _blamed("transform.filter"):
            frame = frame.where(transform.filter)
    if transform.sql:
        with _blamed("transform.sql"):
            frame.createOrReplaceTempView("source")
            frame = with_origin(frame.sparkSession.sql(transform.sql), "transform.sql", files)
    if transform.function:
        setting = f"transform.function ({transform.function})"
        module, _, name = transform.function.partition(":")
        with _blamed(setting):
            result = getattr(import_module(module), name)(frame)
            if not isinstance(result, DataFrame):
                raise PermanentError(f"{setting} returned {type(result).__name__}. It must return a DataFrame.")
            frame = with_origin(result, setting, files)
    return frame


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
