"""What an expectation is compiled to, and the Spark expressions that all kinds of them share."""

import operator
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import reduce
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from airflow_glue_etl.runtime.columns import normalise_name
from airflow_glue_etl.runtime.quality.arguments import LIST_RULES, PAIR_RULES
from airflow_glue_etl.runtime.quality.conditions import Condition
from airflow_glue_etl.runtime.quality.suite import Expectation

Marker = Callable[[DataFrame, str], DataFrame]
"""Adds a column of the given name that is true for the rows that break an expectation."""


@dataclass(frozen=True)
class Finding:
    met: bool
    observed: Any = None
    checked: int | None = None
    unexpected: int | None = None
    error: str | None = None


@dataclass(frozen=True)
class Check:
    judge: Callable[..., Finding]
    """Is given the values of `measures`."""
    measures: Sequence[Column] = ()
    over: DataFrame | None = None
    """What the measures aggregate. None is the batch, in the one pass that such checks share."""
    mark: Marker | None = None
    """Only a row-level check has one."""


def settled(finding: Finding, mark: Marker | None = None) -> Check:
    return Check(lambda: finding, mark=mark)


def marking(broken: Column) -> Marker:
    return lambda frame, name: frame.withColumn(name, broken)


def cached(frame: DataFrame) -> DataFrame:
    """Filled at once, so that Spark knows its size and can join it without shuffling the batch if it is small."""
    frame.cache().count()
    return frame


def by_share(expectation: Expectation) -> Callable[[int | None, int | None], Finding]:
    """The judge of a row-level expectation."""

    def judge(checked: int | None, unexpected: int | None) -> Finding:
        checked, unexpected = checked or 0, unexpected or 0
        met = not checked or (checked - unexpected) / checked >= expectation.arguments.get("mostly", 1)
        return Finding(met, checked=checked, unexpected=unexpected)

    return judge


def count_where(condition: Column) -> Column:
    return F.count(F.when(condition, True))


def every(conditions: Iterable[Column]) -> Column:
    return _joined(operator.and_, [*conditions] or [F.lit(True)])


def some(conditions: Iterable[Column]) -> Column:
    return _joined(operator.or_, [*conditions] or [F.lit(False)])


def _joined(join: Callable[[Column, Column], Column], parts: list[Column]) -> Column:
    while len(parts) > 1:  # in pairs, because Spark overflows its stack on a long chain
        parts = [reduce(join, parts[start : start + 2]) for start in range(0, len(parts), 2)]
    return parts[0]


def within(value: Column, arguments: Mapping[str, Any]) -> Column:
    limits = []
    for end, strict, loose in ("min", operator.gt, operator.ge), ("max", operator.lt, operator.le):
        if (bound := arguments.get(f"{end}_value")) is not None:
            limits.append((strict if arguments.get(f"strict_{end}") else loose)(value, _bound(bound)))
    return every(limits)


def _bound(bound: float | date) -> Column:
    if isinstance(bound, date):  # by way of text, so that the session's time zone applies and not the driver's
        return F.lit(bound.isoformat()).cast("timestamp" if isinstance(bound, datetime) else "date")
    return F.lit(float(bound))


def chosen_rows(expectation: Expectation, frame: DataFrame) -> Column:
    """The rows that meet the expectation's `row_condition`."""
    condition = expectation.arguments.get("row_condition")
    return _condition(condition, frame) if condition else F.lit(True)


def checked_rows(expectation: Expectation, frame: DataFrame) -> Column:
    """The rows that a row-level expectation applies to: the chosen ones, less those it ignores for their NULLs."""
    chosen, rule = chosen_rows(expectation, frame), expectation.arguments.get("ignore_row_if")
    if expectation.kind.endswith("_be_null") or rule in (PAIR_RULES[2], LIST_RULES[2]):
        return chosen
    present = (F.col(name).isNotNull() for name in expectation.columns)
    return chosen & (every if rule in (PAIR_RULES[1], LIST_RULES[1]) else some)(present)


_OPERATORS: dict[str, Callable[[Column, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "IN": lambda column, values: column.isin(values),
    "NOT_IN": lambda column, values: ~column.isin(values),
}


def _condition(condition: Condition, frame: DataFrame) -> Column:
    match condition["type"]:
        case "pass_through":
            return F.expr(with_normal_names(condition["pass_through_filter"], frame.columns))
        case "and" | "or" as word:
            return (every if word == "and" else some)(_condition(part, frame) for part in condition["conditions"])
    column = F.col(condition["column"]["name"])
    if condition["type"] == "nullity":
        return column.isNull() if condition["is_null"] else column.isNotNull()
    comparison: Column = _OPERATORS[condition["operator"]](column, condition["parameter"])
    return comparison


_SQL_WORD = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\{\w*\}|`([^`]+)`|\b([^\W\d_]\w*)\b(?!\s*\()""")


def with_normal_names(sql: str, columns: Collection[str]) -> str:
    """SQL in which `orderId` has become `order_id`, if that is a column. Spark ignores mere case by itself."""

    def renamed(word: re.Match[str]) -> str:
        written = word[1] or word[2] or ""
        name = normalise_name(written)
        return f"`{name}`" if name in columns and name != written.lower() else word[0]

    return _SQL_WORD.sub(renamed, sql)
