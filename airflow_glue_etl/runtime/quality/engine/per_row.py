"""Expectations that each row meets or breaks by itself."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from airflow_glue_etl.runtime.quality.engine.compiled import (
    Check,
    by_share,
    checked_rows,
    count_where,
    every,
    marking,
    some,
    within,
)
from airflow_glue_etl.runtime.quality.engine.time_format import matches_format
from airflow_glue_etl.runtime.quality.suite import Expectation


def value_check(expectation: Expectation, frame: DataFrame) -> Check:
    checked = checked_rows(expectation, frame)
    # As in Great Expectations, a comparison that gives NULL breaks nothing.
    broken = checked & ~_expected(expectation, frame)
    return Check(by_share(expectation), [count_where(checked), count_where(broken)], mark=marking(broken))


def _expected(expectation: Expectation, frame: DataFrame) -> Column:
    arguments = expectation.arguments
    value, *others = map(F.col, expectation.columns)
    match expectation.kind.removeprefix("expect_column_"):
        case "values_to_be_null":
            return value.isNull()
        case "values_to_not_be_null":
            return value.isNotNull()
        case "values_to_be_between":
            return within(value, arguments)
        case "values_to_be_in_set":
            return value.isin(arguments["value_set"])
        case "values_to_not_be_in_set":
            return ~value.isin(arguments["value_set"])
        case "values_to_match_regex":
            return value.rlike(arguments.get("regex", ""))
        case "values_to_not_match_regex":
            return ~value.rlike(arguments["regex"])
        case "values_to_match_regex_list" if arguments.get("match_on") == "all":
            return every(map(value.rlike, arguments["regex_list"]))
        case "values_to_match_regex_list":
            return value.rlike("|".join(arguments["regex_list"]))
        case "values_to_not_match_regex_list":
            return ~some(map(value.rlike, arguments["regex_list"]))
        case "values_to_match_strftime_format":
            if (type_ := dict(frame.dtypes)[arguments["column"]]) != "string":
                raise TypeError(f"it checks text, and {arguments['column']} is a {type_} by now")
            return matches_format(value, arguments["strftime_format"])
        case "value_lengths_to_be_between":
            return within(F.length(value), arguments)
        case "value_lengths_to_equal":
            return F.length(value) == F.lit(arguments["value"])
        case "pair_values_to_be_equal":
            return value.eqNullSafe(others[0])
        case "pair_values_a_to_be_greater_than_b":
            return value >= others[0] if arguments.get("or_equal") else value > others[0]
        case "pair_values_to_be_in_set":
            pairs = arguments["value_pairs_set"]
            return some(value.eqNullSafe(F.lit(a)) & others[0].eqNullSafe(F.lit(b)) for a, b in pairs)
    raise NotImplementedError(expectation.kind)
