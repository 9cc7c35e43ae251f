"""An expectation's arguments, checked and read as Great Expectations reads them. All errors are ValueErrors."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

from airflow_glue_etl.runtime.columns import normalise_name
from airflow_glue_etl.runtime.quality.conditions import read_condition
from airflow_glue_etl.runtime.quality.kinds import KINDS

PARAMETER = "$PARAMETER"
PAIR_RULES = ("both_values_are_missing", "either_value_is_missing", "neither")
LIST_RULES = ("all_values_are_missing", "any_value_is_missing", "never")
"""The values of `ignore_row_if`: the default, the stricter one, and none."""

_WITHOUT_EFFECT = {"batch_id", "catch_exceptions", "result_format", "windows"}


def read_arguments(kind: str, given: Mapping[str, Any], parameters: Mapping[str, Any]) -> dict[str, Any]:
    takes = {word.rstrip("?"): not word.endswith("?") for word in KINDS[kind].split()}
    values = {name: _filled(value, parameters) for name, value in given.items() if name not in _WITHOUT_EFFECT}
    values = {name: value for name, value in values.items() if value is not None}
    if unknown := values.keys() - takes.keys():
        raise ValueError(f"it has no argument {min(unknown)!r}; it takes {', '.join(takes)}")
    if missing := [name for name, required in takes.items() if required and name not in values]:
        raise ValueError(f"it needs the argument {missing[0]!r}")
    parser, condition = values.pop("condition_parser", None), values.pop("row_condition", None)
    arguments = {name: value if is_formula(value) else _read(name, value) for name, value in values.items()}
    if condition:
        arguments["row_condition"] = read_condition(condition, parser)
    if not any(map(is_formula, arguments.values())):
        _check_together(kind, arguments)
    return arguments


def is_formula(value: Any) -> bool:
    """Whether Great Expectations must work the value out, as with `now() - timedelta(weeks=1)`."""
    return isinstance(value, dict) and PARAMETER in value


def _filled(value: Any, parameters: Mapping[str, Any]) -> Any:
    if not is_formula(value):
        return value
    name = str(value[PARAMETER])
    if name.isidentifier() and name not in parameters:
        raise ValueError(f"it uses the parameter {name!r}, which the suite's suite_parameters do not set")
    return parameters.get(name, value)


def _read(name: str, value: Any) -> Any:
    if name in ("min_value", "max_value"):
        return _bound(name, value)
    if name in _SHAPES and not _SHAPES[name][1](value):
        raise ValueError(f"its {name} must be {_SHAPES[name][0]}, not {value!r:.80}")
    if name in ("column", "column_A", "column_B"):
        return normalise_name(value)
    return [normalise_name(item) for item in value] if name in ("column_list", "column_set") else value


def _bound(name: str, value: Any) -> float | date:
    if type(value) is int:
        return value
    for read in float, date.fromisoformat, datetime.fromisoformat:
        with suppress(TypeError, ValueError):
            return read(value)
    raise ValueError(f"its {name} must be a number, or a date or time such as 2026-01-31T06:00, not {value!r:.80}")


def _check_together(kind: str, arguments: Mapping[str, Any]) -> None:
    low, high = arguments.get("min_value"), arguments.get("max_value")
    if low is None and high is None:
        if kind in ("expect_column_values_to_be_between", "expect_column_value_lengths_to_be_between"):
            raise ValueError("it needs a min_value or a max_value")
    elif low is not None and high is not None:
        if isinstance(low, date) != isinstance(high, date):
            raise ValueError("one of its min_value and max_value is a date and the other a number")
        with suppress(TypeError):  # Python cannot order a date and a time, though Spark can
            if low > high:
                raise ValueError("its min_value is above its max_value")
    rules = PAIR_RULES if "column_A" in arguments else LIST_RULES
    if arguments.get("ignore_row_if", rules[0]) not in rules:
        raise ValueError(f"its ignore_row_if must be one of {', '.join(rules)}")
    if "ignore_row_if?" in KINDS[kind] and "column_list" in arguments and not arguments["column_list"]:
        raise ValueError("its column_list is empty")


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float)


def _is_plain(value: Any) -> bool:
    return not isinstance(value, list | dict)


def _is_share(value: Any) -> bool:
    return _is_number(value) and 0 <= value <= 1


def _list_of(fits: Callable[[Any], bool], least: int = 0) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and len(value) >= least and all(map(fits, value))


def _pair_of(fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: _list_of(fits)(value) and len(value) == 2


def _is_quantile_ranges(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and _list_of(_is_share, least=1)(value.get("quantiles"))
        and _list_of(_pair_of(lambda end: end is None or _is_number(end)))(value.get("value_ranges"))
        and len(value["quantiles"]) == len(value["value_ranges"])
    )


def _is_time_format(value: Any) -> bool:
    try:
        datetime.strptime(datetime(2026, 1, 31, tzinfo=UTC).strftime(value), value)  # noqa: DTZ007
    except (TypeError, ValueError, re.error):
        return False
    return True


_SHAPES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    **dict.fromkeys(("column", "column_A", "column_B", "regex", "type_", "unexpected_rows_query"), ("text", _is_text)),
    **dict.fromkeys(("column_list", "column_set", "type_list"), ("a list of names", _list_of(_is_text))),
    **dict.fromkeys(
        ("strict_min", "strict_max", "strictly", "or_equal", "exact_match"),
        ("true or false", lambda value: value in (True, False)),
    ),
    "column_index": ("a whole number", lambda value: isinstance(value, int)),
    "match_on": ("any or all", lambda value: value in ("any", "all")),
    "mostly": ("a number from 0 to 1", _is_share),
    "quantile_ranges": ("quantiles from 0 to 1, and as many value_ranges of [lowest, highest]", _is_quantile_ranges),
    "regex_list": ("a list of one or more patterns", _list_of(_is_text, least=1)),
    "strftime_format": ("a format that Python's strptime can read", _is_time_format),
    "value": ("a number", _is_number),
    "value_pairs_set": ("a list of pairs", _list_of(_pair_of(_is_plain), least=1)),
    "value_set": ("a list of values", _list_of(_is_plain)),
}
