"""Expectations about a figure of the whole batch."""

import math
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import NumericType

from airflow_glue_etl.runtime.quality.engine.compiled import Check, Finding, chosen_rows, count_where, within
from airflow_glue_etl.runtime.quality.suite import Expectation

STATISTICS: dict[str, Callable[[Column], Column]] = {
    "expect_column_min_to_be_between": F.min,
    "expect_column_max_to_be_between": F.max,
    "expect_column_mean_to_be_between": F.mean,
    "expect_column_sum_to_be_between": F.sum,
    "expect_column_stdev_to_be_between": F.stddev_samp,
}


def row_count_check(expectation: Expectation, frame: DataFrame) -> Check:
    arguments, count = expectation.arguments, count_where(chosen_rows(expectation, frame))
    met = count == F.lit(arguments["value"]) if "value" in arguments else within(count, arguments)
    return Check(Finding, [met, count])


def statistic_check(expectation: Expectation, frame: DataFrame) -> Check:
    arguments = expectation.arguments
    bounds = {type(arguments[end]) for end in ("min_value", "max_value") if end in arguments}
    if expectation.kind == "expect_column_mean_to_be_between" or bounds & {int, float}:
        _require_numbers(expectation, frame)
    figure = STATISTICS[expectation.kind](F.when(chosen_rows(expectation, frame), F.col(arguments["column"])))
    # Against plain dates, Great Expectations drops the figure's time of day.
    met = within(figure.cast("date") if bounds == {date} else figure, arguments)
    is_time = frame.schema[arguments["column"]].dataType.typeName().startswith("timestamp")

    def judge(met: bool | None, observed: Any) -> Finding:
        if observed is None or (isinstance(observed, float) and math.isnan(observed)):
            return Finding(False, "no value" if observed is None else "NaN")
        return Finding(bool(met), float(observed) if isinstance(observed, Decimal) else observed)

    return Check(judge, [met, figure.cast("string") if is_time else figure])


def quantile_check(expectation: Expectation, frame: DataFrame) -> Check:
    """Exact, yet without sorting.

    The value of rank r is in a range if fewer than r values are below the range, and at least r are not above it.
    """
    _require_numbers(expectation, frame)
    name, ranges = expectation.arguments["column"], expectation.arguments["quantile_ranges"]
    chosen, value = chosen_rows(expectation, frame), F.col(name).cast("double")
    counted = chosen & value.isNotNull() & ~F.isnan(value)
    measures = [count_where(counted)]
    for low, high in ranges["value_ranges"]:
        measures.append(count_where(counted & (value < (-math.inf if low is None else low - _slack(low)))))
        measures.append(count_where(counted & (value <= (math.inf if high is None else high + _slack(high)))))

    def judge(count: int, *sides: int) -> Finding:
        if not count:
            return Finding(False, "no value")
        ranks = (max(1, math.ceil(quantile * count)) for quantile in ranges["quantiles"])
        if all(below < rank <= up_to for rank, below, up_to in zip(ranks, sides[::2], sides[1::2], strict=True)):
            return Finding(True)
        quantiles = [float(quantile) for quantile in ranges["quantiles"]]
        return Finding(False, f"about {frame.where(chosen).approxQuantile(name, quantiles, 0.0001)}")

    return Check(judge, measures)


def _slack(bound: float) -> float:
    """How far outside its range Great Expectations lets a quantile be."""
    return 1e-8 + 1e-4 * abs(bound)


def _require_numbers(expectation: Expectation, frame: DataFrame) -> None:
    field = frame.schema[expectation.arguments["column"]]
    if not isinstance(field.dataType, NumericType):
        raise TypeError(f"it needs numbers, and {field.name} is a {field.dataType.simpleString()}")
