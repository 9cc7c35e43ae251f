"""Row-level expectations that compare a row with the others: uniqueness and order. Each needs a shuffle."""

from collections.abc import Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from airflow_glue_etl.runtime.quality.engine.compiled import (
    Check,
    by_share,
    cached,
    checked_rows,
    count_where,
    every,
    marking,
)
from airflow_glue_etl.runtime.quality.suite import Expectation
from airflow_glue_etl.runtime.store.records import DELIVERY, ROW


@dataclass(frozen=True)
class MergeOrder:
    """Which rows the load will take for versions of one row."""

    identity: Sequence[str] = ()
    version: str | None = None

    def winners(self, frame: DataFrame) -> DataFrame:
        if not self.identity:
            return frame
        order = (F.col(name).desc_nulls_last() for name in (self.version, DELIVERY, ROW) if name)
        place = F.row_number().over(Window.partitionBy(*self.identity).orderBy(*order))
        return frame.withColumn("_place", place).where("_place = 1")


def unique_check(expectation: Expectation, frame: DataFrame, merge: MergeOrder) -> Check:
    """An update is no duplicate, so only the rows that will win the merge are compared."""
    names, checked = list(dict.fromkeys(expectation.columns)), checked_rows(expectation, frame)
    if merge.identity and set(merge.identity) <= set(names):
        return Check(by_share(expectation), [count_where(checked), F.lit(0)])
    copies = F.col("_copies")
    groups = merge.winners(frame).where(checked).groupBy(*names).agg(F.count("*").alias("_copies"))

    def mark(rows: DataFrame, flag: str) -> DataFrame:
        # Earlier versions with the value are marked too, or they would be loaded in the winners' place.
        repeated = groups.where(copies > 1).select(*(F.col(name).alias(f"_{name}_repeated") for name in names), copies)
        same = every(F.col(name).eqNullSafe(F.col(f"_{name}_repeated")) for name in names)
        joined = rows.join(cached(repeated), same, "left")
        return joined.select(*rows.columns, (checked & copies.isNotNull()).alias(flag))

    return Check(by_share(expectation), [F.sum(copies), F.sum(F.when(copies > 1, copies))], groups, mark)


def order_check(expectation: Expectation, frame: DataFrame) -> Check:
    """Compiled because Great Expectations takes rows in whatever order Spark has them. Here it is the files' order."""
    name, checked = expectation.arguments["column"], checked_rows(expectation, frame)
    value, type_ = F.col(name), dict(frame.dtypes)[name]
    compared = checked & ~F.isnan(value) if type_ == "double" else checked
    earlier = Window.orderBy(DELIVERY, ROW).rowsBetween(Window.unboundedPreceding, -1)
    before = F.last(F.when(compared, value), ignorenulls=True).over(earlier)
    low, high = (before, value) if expectation.kind.endswith("increasing") else (value, before)
    broken = compared & (low >= high if expectation.arguments.get("strictly") else low > high)
    flags = frame.select(checked.alias("checked"), broken.alias("broken"))
    measures = [count_where(F.col("checked")), count_where(F.col("broken"))]
    return Check(by_share(expectation), measures, flags, marking(broken))
