"""The expectations that Great Expectations can run on Spark, with their arguments. `?` marks an optional one."""

GX_REQUIREMENT = "great-expectations==1.24.1"

_ROWS = "row_condition? condition_parser?"
_RANGE = "min_value? max_value? strict_min? strict_max?"
_COLUMN = f"column {_ROWS}"
_VALUES = f"{_COLUMN} mostly?"
_PAIR = f"column_A column_B ignore_row_if? mostly? {_ROWS}"
_SEVERAL = f"column_list ignore_row_if? mostly? {_ROWS}"

COMPILED = {
    "expect_column_values_to_be_null": _VALUES,
    "expect_column_values_to_not_be_null": _VALUES,
    "expect_column_values_to_be_between": f"{_VALUES} {_RANGE}",
    "expect_column_values_to_be_in_set": f"{_VALUES} value_set",
    "expect_column_values_to_not_be_in_set": f"{_VALUES} value_set",
    "expect_column_values_to_match_regex": f"{_VALUES} regex?",
    "expect_column_values_to_not_match_regex": f"{_VALUES} regex",
    "expect_column_values_to_match_regex_list": f"{_VALUES} regex_list match_on?",
    "expect_column_values_to_not_match_regex_list": f"{_VALUES} regex_list",
    "expect_column_values_to_match_strftime_format": f"{_VALUES} strftime_format",
    "expect_column_value_lengths_to_be_between": f"{_VALUES} {_RANGE}",
    "expect_column_value_lengths_to_equal": f"{_VALUES} value",
    "expect_column_pair_values_to_be_equal": _PAIR,
    "expect_column_pair_values_a_to_be_greater_than_b": f"{_PAIR} or_equal?",
    "expect_column_pair_values_to_be_in_set": f"{_PAIR} value_pairs_set",
    "expect_column_values_to_be_unique": _VALUES,
    "expect_compound_columns_to_be_unique": _SEVERAL,
    "expect_column_values_to_be_increasing": f"{_VALUES} strictly?",
    "expect_column_values_to_be_decreasing": f"{_VALUES} strictly?",
    "expect_column_min_to_be_between": f"{_COLUMN} {_RANGE}",
    "expect_column_max_to_be_between": f"{_COLUMN} {_RANGE}",
    "expect_column_mean_to_be_between": f"{_COLUMN} {_RANGE}",
    "expect_column_sum_to_be_between": f"{_COLUMN} {_RANGE}",
    "expect_column_stdev_to_be_between": f"{_COLUMN} {_RANGE}",
    "expect_column_quantile_values_to_be_between": f"{_COLUMN} quantile_ranges allow_relative_error?",
    "expect_table_row_count_to_be_between": f"{_ROWS} {_RANGE}",
    "expect_table_row_count_to_equal": f"{_ROWS} value",
    "expect_column_values_to_be_of_type": f"{_VALUES} type_",
    "expect_column_values_to_be_in_type_list": f"{_VALUES} type_list?",
    "expect_column_to_exist": "column column_index?",
    "expect_table_column_count_to_be_between": "min_value? max_value?",
    "expect_table_column_count_to_equal": "value",
    "expect_table_columns_to_match_ordered_list": "column_list?",
    "expect_table_columns_to_match_set": "column_set? exact_match?",
}

LEFT_TO_GX = {
    "expect_column_distinct_values_to_be_in_set": f"{_COLUMN} value_set",
    "expect_column_distinct_values_to_contain_set": f"{_COLUMN} value_set",
    "expect_column_distinct_values_to_equal_set": f"{_COLUMN} value_set",
    "expect_column_kl_divergence_to_be_less_than": (
        f"{_COLUMN} partition_object? threshold? internal_weight_holdout? tail_weight_holdout? bucketize_data? "
        "min_value? max_value?"
    ),
    "expect_column_median_to_be_between": f"{_COLUMN} {_RANGE}",
    "expect_column_most_common_value_to_be_in_set": f"{_COLUMN} value_set ties_okay?",
    "expect_column_proportion_of_non_null_values_to_be_between": f"{_COLUMN} {_RANGE}",
    "expect_column_proportion_of_unique_values_to_be_between": f"{_COLUMN} {_RANGE}",
    "expect_column_type_to_be": "column type_",
    "expect_column_unique_value_count_to_be_between": f"{_COLUMN} {_RANGE}",
    "expect_column_value_z_scores_to_be_less_than": f"{_VALUES} threshold double_sided",
    "expect_column_values_to_be_json_parseable": _VALUES,
    "expect_column_values_to_match_json_schema": f"{_VALUES} json_schema",
    "expect_column_values_to_not_be_outliers": f"{_VALUES} method? multiplier?",
    "expect_multicolumn_sum_to_equal": f"{_SEVERAL} sum_total",
    "expect_multicolumn_values_to_be_equal": _SEVERAL,
    "expect_select_column_values_to_be_unique_within_record": _SEVERAL,
    "unexpected_rows_expectation": "unexpected_rows_query",
}

KINDS = COMPILED | LEFT_TO_GX

ABOUT_THE_COLUMN_SET = {
    "expect_column_to_exist",
    "expect_table_columns_to_match_ordered_list",
    "expect_table_columns_to_match_set",
}
"""For these a missing column is an answer, not a mistake in the suite."""

REFERENCE = "expect_column_values_to_exist_in_table"
"""What results call a referential check. It comes from the pipeline's YAML, never from a suite."""
