"""Runs a suite over a batch: one aggregation for most expectations, and beside it a query for each that shuffles."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from pyspark.errors import AnalysisException, IllegalArgumentException
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from airflow_glue_etl.runtime.quality.engine.across import MergeOrder, order_check, unique_check
from airflow_glue_etl.runtime.quality.engine.compiled import Check, Finding, Marker, chosen_rows, settled
from airflow_glue_etl.runtime.quality.engine.per_row import value_check
from airflow_glue_etl.runtime.quality.engine.references import reference_check
from airflow_glue_etl.runtime.quality.engine.shape import column_set_check, data_columns, type_check
from airflow_glue_etl.runtime.quality.engine.statistics import (
    STATISTICS,
    quantile_check,
    row_count_check,
    statistic_check,
)
from airflow_glue_etl.runtime.quality.kinds import REFERENCE
from airflow_glue_etl.runtime.quality.result import ExpectationResult
from airflow_glue_etl.runtime.quality.suite import Expectation, Suite, SuiteError, shorten
from airflow_glue_etl.runtime.s3 import in_parallel

if TYPE_CHECKING:
    from mypy_boto3_glue import GlueClient

_SETTINGS = {
    # In ANSI mode one odd value in a comparison would end the whole pass.
    "spark.sql.ansi.enabled": "false",
    # Otherwise a cached frame has 200 partitions after a shuffle, however few its rows.
    "spark.sql.optimizer.canChangeCachedPlanOutputPartitioning": "true",
}


@dataclass(frozen=True)
class Validation:
    rows: int
    outcomes: list[ExpectationResult]
    markers: dict[int, Marker]
    """Of the failed row-level expectations, by their place in `outcomes`."""


@contextmanager
def gate_settings(batch: DataFrame) -> Iterator[None]:
    """A frame keeps the settings under which it was built and cached."""
    spark = batch.sparkSession
    # The default of 200 has each task write 200 files, however small the batch.
    partitions = max(2 * spark.sparkContext.defaultParallelism, len(batch.inputFiles()))
    settings = _SETTINGS | {"spark.sql.shuffle.partitions": str(partitions)}
    before = {name: str(spark.conf.get(name)) for name in settings}
    for name, value in settings.items():
        spark.conf.set(name, value)
    try:
        yield
    finally:
        for name, value in before.items():
            spark.conf.set(name, value)


def validate(suite: Suite, frame: DataFrame, merge: MergeOrder, glue: GlueClient | None = None) -> Validation:
    """`glue` is needed only for referential checks."""
    suite.check_columns(data_columns(frame))
    for expectation in suite.expectations:
        _check_syntax(expectation, frame, suite.name)
    with gate_settings(frame):
        checks = [Check(Finding, [F.lit(True), F.count("*")]), *_compile(suite, frame, merge, glue)]
        try:
            count, *findings = _run(checks, frame)
        except AnalysisException:  # Finding out which it was takes Spark a moment for each, so only now.
            checks = [_if_valid(check, frame) for check in checks]
            count, *findings = _run(checks, frame)
    markers = {
        place: check.mark
        for place, (check, finding) in enumerate(zip(checks[1:], findings, strict=True))
        if check.mark and not finding.met
    }
    return Validation(count.observed, list(map(_outcome, suite.expectations, findings)), markers)


def _check_syntax(expectation: Expectation, frame: DataFrame, suite: str) -> None:
    arguments = expectation.arguments
    java: Any = frame.sparkSession.sparkContext._jvm
    try:
        for pattern in arguments.get("regex_list") or [arguments.get("regex")]:
            if isinstance(pattern, str):
                java.java.util.regex.Pattern.compile(pattern)
        if "row_condition" in arguments:
            frame.where(chosen_rows(expectation, frame))
    except (AnalysisException, IllegalArgumentException) as error:
        raise SuiteError(f"{suite}: Spark cannot read {expectation}: {_first_line(error)}") from None


def _compile(suite: Suite, frame: DataFrame, merge: MergeOrder, glue: GlueClient | None) -> Iterator[Check]:
    from_gx: list[Check] = []
    if suite.needs_gx:
        from airflow_glue_etl.runtime.quality.engine.fallback import gx_checks  # installed only when a suite needs it

        from_gx = gx_checks([item for item in suite.expectations if item.needs_gx], suite.parameters, frame)
    for expectation in suite.expectations:
        try:
            yield from_gx.pop(0) if expectation.needs_gx else _compile_one(expectation, frame, merge, glue)
        except (TypeError, AnalysisException) as error:
            yield _unworkable(error)


def _compile_one(expectation: Expectation, frame: DataFrame, merge: MergeOrder, glue: GlueClient | None) -> Check:
    kind = expectation.kind
    if kind == REFERENCE and glue:
        return reference_check(expectation, frame, glue)
    if kind in STATISTICS:
        return statistic_check(expectation, frame)
    if kind == "expect_column_quantile_values_to_be_between":
        return quantile_check(expectation, frame)
    if kind.startswith("expect_table_row_count"):
        return row_count_check(expectation, frame)
    if kind.startswith(("expect_table_column", "expect_column_to_exist")):
        return column_set_check(expectation, frame)
    if kind.endswith(("of_type", "in_type_list")):
        return type_check(expectation, frame)
    if kind.endswith("unique"):
        return unique_check(expectation, frame, merge)
    if kind.endswith(("increasing", "decreasing")):
        return order_check(expectation, frame)
    return value_check(expectation, frame)


def _run(checks: Sequence[Check], frame: DataFrame) -> list[Finding]:
    shared = frame.agg(*(measure for check in checks if check.over is None for measure in check.measures))
    queries = [shared, *(check.over.agg(*check.measures) for check in checks if check.over is not None)]
    shared_values, *own_values = (iter(rows[0]) for rows in in_parallel(lambda query: query.collect(), queries))
    findings = []
    for check in checks:
        values = shared_values if check.over is None else own_values.pop(0)
        findings.append(check.judge(*(next(values) for _ in check.measures)))
    return findings


def _if_valid(check: Check, frame: DataFrame) -> Check:
    try:
        (frame if check.over is None else check.over).agg(F.count("*"), *check.measures)
    except AnalysisException as error:
        return _unworkable(error)
    return check


def _unworkable(error: Exception) -> Check:
    return settled(Finding(False, error=_first_line(error)))


def _first_line(error: Exception) -> str:
    return shorten(str(error).strip().partition("\n")[0], 300)


def _outcome(expectation: Expectation, finding: Finding) -> ExpectationResult:
    observed = None if finding.observed is None else shorten(str(finding.observed), 300)
    found = vars(replace(finding, observed=observed))
    return ExpectationResult(str(expectation), expectation.kind, expectation.columns, expectation.severity, **found)
