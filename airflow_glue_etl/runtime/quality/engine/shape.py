"""Expectations about the batch's columns and their types, which read no rows."""

import math

from pyspark.sql import DataFrame, types

from airflow_glue_etl.runtime.quality.engine.compiled import Check, Finding, settled
from airflow_glue_etl.runtime.quality.suite import Expectation


def data_columns(frame: DataFrame) -> list[str]:
    return [name for name in frame.columns if not name.startswith("_")]


def type_check(expectation: Expectation, frame: DataFrame) -> Check:
    arguments = expectation.arguments
    actual = frame.schema[arguments["column"]].dataType
    names = [arguments["type_"]] if "type_" in arguments else arguments.get("type_list", ["DataType"])
    wanted = tuple(found for name in names if isinstance(found := getattr(types, name, None), type))
    if not wanted:
        raise TypeError("it names no Spark type, such as LongType or StringType")
    # Redshift's `timestamp` is a TimestampType wherever else Spark reads it.
    stand_in = types.TimestampType() if isinstance(actual, types.TimestampNTZType) else actual
    return settled(Finding(isinstance(actual, wanted) or isinstance(stand_in, wanted), type(actual).__name__))


def column_set_check(expectation: Expectation, frame: DataFrame) -> Check:
    arguments, columns = expectation.arguments, data_columns(frame)
    match expectation.kind:
        case "expect_column_to_exist":
            place = arguments.get("column_index")  # Great Expectations takes 0 for "anywhere"
            return settled(Finding(arguments["column"] in (columns[place:][:1] if place else columns)))
        case "expect_table_columns_to_match_ordered_list":
            met = arguments.get("column_list", columns) == columns
            return settled(Finding(met, None if met else ", ".join(columns)))
        case "expect_table_columns_to_match_set":
            wanted = set(arguments.get("column_set", []))
            extra = set(columns) - wanted if arguments.get("exact_match", True) else set()
            faults = [f"no {name}" for name in sorted(wanted - set(columns))] + [
                f"also {name}" for name in sorted(extra)
            ]
            return settled(Finding(not faults, ", ".join(faults) or None))
    low = arguments.get("value", arguments.get("min_value", 0))
    high = arguments.get("value", arguments.get("max_value", math.inf))
    return settled(Finding(low <= len(columns) <= high, len(columns)))
