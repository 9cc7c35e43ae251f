"""25 expectations on rows in Parquet, beside Great Expectations on the same Spark session.

Both sides are warmed up, take turns, and start with an empty cache. Their counts must agree. The suite has no
quantiles and no date formats, at which Great Expectations is slowest.
"""

from __future__ import annotations

import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable

import great_expectations as gx
from great_expectations.data_context.types.base import ProgressBarsConfig
from pyspark.sql import DataFrame, SparkSession

from airflow_glue_etl.runtime.quality.engine.across import MergeOrder
from airflow_glue_etl.runtime.quality.engine.shape import data_columns
from airflow_glue_etl.runtime.quality.engine.sorting import sort_rows
from airflow_glue_etl.runtime.quality.engine.validation import validate
from airflow_glue_etl.runtime.quality.suite import read_suite
from benchmarks.result import Result

COLUMNS = {
    "order_id": "IF(id % 1000 = 1, id - 1, id)",
    "customer_id": "IF(id % 200 = 2, NULL, pmod(hash(id), 50000))",
    "amount": "IF(id % 100 = 3, -1, pmod(hash(id, 1), 50000) / 100)",
    "discount": "pmod(hash(id, 2), 30) / 100",
    "quantity": "1 + pmod(hash(id, 3), 9)",
    "status": "IF(id % 250 = 4, 'lost', element_at(array('new', 'paid', 'sent'), int(id % 3) + 1))",
    "country": "element_at(array('DE', 'FR', 'US', 'JP'), int(id % 4) + 1)",
    "email": "concat('user', pmod(hash(id), 50000), IF(id % 125 = 5, '.', '@'), 'example.com')",
    "ordered_at": "timestamp_seconds(1767225600 + id)",
    "shipped_at": "timestamp_seconds(1767225600 + id + IF(id % 500 = 6, -60, 3600))",
    "_source_file": "'s3://lake/orders/orders.csv'",
    "_delivery": "1L",
    "_row": "id",
}

EXPECTATIONS = [
    *(("column_values_to_not_be_null", {"column": name}) for name in ("order_id", "customer_id", "amount", "status")),
    ("column_values_to_not_be_null", {"column": "email", "mostly": 0.95}),
    ("column_values_to_be_between", {"column": "amount", "min_value": 0, "max_value": 1000}),
    ("column_values_to_be_between", {"column": "discount", "min_value": 0, "max_value": 0.5}),
    ("column_values_to_be_between", {"column": "quantity", "min_value": 1, "max_value": 10}),
    ("column_values_to_be_between", {"column": "ordered_at", "min_value": "2026-01-01T00:00:00Z"}),
    ("column_values_to_be_in_set", {"column": "status", "value_set": ["new", "paid", "sent"]}),
    ("column_values_to_be_in_set", {"column": "country", "value_set": ["DE", "FR", "US", "JP"]}),
    ("column_values_to_not_be_in_set", {"column": "quantity", "value_set": [0, 99]}),
    ("column_values_to_match_regex", {"column": "email", "regex": "^[^@]+@[^@]+$"}),
    ("column_value_lengths_to_equal", {"column": "country", "value": 2}),
    ("column_value_lengths_to_be_between", {"column": "email", "min_value": 5, "max_value": 64}),
    ("column_values_to_be_of_type", {"column": "order_id", "type_": "LongType"}),
    ("column_pair_values_a_to_be_greater_than_b", {"column_A": "shipped_at", "column_B": "ordered_at"}),
    ("column_values_to_be_unique", {"column": "order_id"}),
    ("table_row_count_to_be_between", {"min_value": 1000}),
    ("table_columns_to_match_set", {"column_set": [name for name in COLUMNS if not name.startswith("_")]}),
    ("column_min_to_be_between", {"column": "quantity", "min_value": 1}),
    ("column_max_to_be_between", {"column": "amount", "max_value": 1000}),
    ("column_mean_to_be_between", {"column": "amount", "min_value": 200, "max_value": 300}),
    ("column_mean_to_be_between", {"column": "discount", "max_value": 0.2}),
    ("column_stdev_to_be_between", {"column": "amount", "max_value": 200}),
]
SUITE = [
    {"type": f"expect_{kind}", "kwargs": arguments, "meta": {"place": place}}
    for place, (kind, arguments) in enumerate(EXPECTATIONS)
]
LISTING = {"result_format": "COMPLETE", "unexpected_index_column_names": ["order_id"], "include_unexpected_rows": True}

Answers = list[tuple[bool, int | None]]


def measure(quick: bool) -> list[Result]:
    count, samples = (100_000, 1) if quick else (2_000_000, 3)
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable, GX_ANALYTICS_ENABLED="false")
    settings = {"spark.driver.memory": "2g", "spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    session = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    with session as spark, tempfile.TemporaryDirectory() as scratch:
        spark.sparkContext.setLogLevel("ERROR")
        spark.conf.set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")  # as the job writes a batch
        values = (f"{value} AS {name}" for name, value in COLUMNS.items())
        spark.range(count).selectExpr(*values).write.parquet(f"{scratch}/rows")
        frame = spark.read.parquet(f"{scratch}/rows")

        def race(ours: Callable[[], Answers], theirs: Callable[[], Answers], rounds: int) -> list[float]:
            times: tuple[list[float], ...] = [], []
            for _ in range(rounds):
                answers = []
                for side, seconds in zip((ours, theirs), times, strict=True):
                    spark.catalog.clearCache()
                    start = time.perf_counter()
                    answers.append(side())
                    seconds.append(time.perf_counter() - start)
                if answers[0] != answers[1]:
                    raise RuntimeError(f"The two sides disagree: {answers}")
            return [statistics.median(seconds) for seconds in times]

        checking = lambda: _ours(frame), lambda: _theirs(frame)
        race(*checking, rounds=1)
        ours, theirs = race(*checking, samples)
        sorting, listing = race(lambda: _ours(frame, f"{scratch}/bad"), lambda: _theirs(frame, LISTING), rounds=1)
    work = f"Check {len(SUITE)} expectations on {count:,} rows"
    return [
        Result(work, ours, "Great Expectations", theirs, "s", None if quick else 4),
        Result(
            f"{work} and quarantine the failing ones", sorting, "Great Expectations, listing them", listing, "s", None
        ),
    ]


def _ours(frame: DataFrame, quarantine: str | None = None) -> Answers:
    suite = read_suite(json.dumps({"expectations": SUITE}).encode(), "silver.orders.v1", "the benchmark's suite")
    validation = validate(suite, frame, MergeOrder())
    if quarantine:
        sort_rows(frame, validation).rejected.write.json(quarantine)
    return [(outcome.met, outcome.unexpected) for outcome in validation.outcomes]


def _theirs(frame: DataFrame, result_format: dict[str, object] | str = "SUMMARY") -> Answers:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    definition = context.data_sources.add_spark("spark").add_dataframe_asset("rows")
    batch = definition.add_batch_definition_whole_dataframe("all").get_batch(
        {"dataframe": frame.select(*data_columns(frame))}
    )
    results = batch.validate(gx.ExpectationSuite("orders", expectations=SUITE), result_format=result_format).results
    results.sort(key=lambda result: result.expectation_config.meta["place"])
    return [(result.success, result.result.get("unexpected_count")) for result in results]
