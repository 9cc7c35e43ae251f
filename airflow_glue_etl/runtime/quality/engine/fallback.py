"""The expectations that are not compiled, run by Great Expectations itself on the job's Spark session."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import great_expectations as gx
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.exceptions.exceptions import GreatExpectationsError
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration
from great_expectations.validator.metric_configuration import MetricConfiguration
from great_expectations.validator.metrics_calculator import MetricsCalculator
from pyspark.sql import DataFrame

from airflow_glue_etl.runtime.errors import GlueEtlError
from airflow_glue_etl.runtime.quality.engine.compiled import (
    Check,
    Finding,
    checked_rows,
    marking,
    settled,
    with_normal_names,
)
from airflow_glue_etl.runtime.quality.engine.shape import data_columns
from airflow_glue_etl.runtime.quality.suite import Expectation, SuiteError, shorten


def gx_checks(expectations: Sequence[Expectation], parameters: Mapping[str, Any], frame: DataFrame) -> list[Check]:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    # With no `spark_config`, Great Expectations takes the running session and has no reason to restart it.
    source = context.data_sources.add_spark("job", persist=False)
    definition = source.add_dataframe_asset("rows").add_batch_definition_whole_dataframe("batch")
    batch = definition.get_batch({"dataframe": frame.select(*data_columns(frame))})
    checks = []
    for expectation in expectations:
        theirs = _translated(expectation, parameters, frame)
        result = batch.validate(theirs, result_format={"result_format": "BASIC", "partial_unexpected_count": 0})
        counts, unexpected = result.result, result.result.get("unexpected_count")
        if error := _error(result.exception_info):
            checks.append(settled(Finding(False, error=error)))
        elif unexpected is None:
            checks.append(settled(Finding(bool(result.success), counts.get("observed_value"))))
        else:
            checked = counts["element_count"] - (counts.get("missing_count") or 0)
            finding = Finding(bool(result.success), checked=checked, unexpected=unexpected)
            broken = checked_rows(expectation, frame) & _unexpected(theirs, source.get_execution_engine())
            checks.append(settled(finding, marking(broken)))
    return checks


def _translated(expectation: Expectation, parameters: Mapping[str, Any], frame: DataFrame) -> Any:
    def renamed(arguments: Mapping[str, Any]) -> dict[str, Any]:
        sql = arguments.keys() & {"unexpected_rows_query", "pass_through_filter"}
        return {**arguments, **{name: with_normal_names(arguments[name], frame.columns) for name in sql}}

    arguments = renamed(expectation.arguments)
    if "row_condition" in arguments:
        arguments["row_condition"] = renamed(arguments["row_condition"])
    try:
        configuration = ExpectationConfiguration(type=expectation.kind, kwargs=arguments)
        configuration.process_suite_parameters(dict(parameters))
        return configuration.to_domain_obj().copy(update={"catch_exceptions": True})
    except (ValueError, GreatExpectationsError) as error:
        raise SuiteError(f"Great Expectations refuses {expectation}: {' '.join(str(error).split())}") from None


def _unexpected(expectation: Any, engine: Any) -> Any:
    """The Spark column by which Great Expectations counted. Its results list failing rows only by collecting them."""
    name = expectation.map_metric
    count = expectation.get_validation_dependencies(engine).get_metric_configuration(f"{name}.unexpected_count")
    condition = MetricConfiguration(f"{name}.condition", count.metric_domain_kwargs, count.metric_value_kwargs)
    return MetricsCalculator(engine).get_metric(condition)[0]


def _error(details: Mapping[str, Any] | None) -> str | None:
    """The details are those of one exception, or of one for each metric that failed."""
    for item in [details] if details and "raised_exception" in details else (details or {}).values():
        if item["raised_exception"]:
            message = " ".join(str(item["exception_message"]).split())
            if "org.apache.spark.SparkException" in message:  # a lost executor, say, which is no verdict on the data
                raise GlueEtlError(f"Spark failed under Great Expectations: {shorten(message, 600)}")
            return shorten(message, 200) or "no message"
    return None
