"""Row conditions, brought to the one form in which Great Expectations saves them since 1.9."""

import re
from collections.abc import Iterator
from typing import Any

from airflow_glue_etl.runtime.columns import normalise_name

Condition = dict[str, Any]

_OPERATORS = ("==", "!=", "<", "<=", ">", ">=", "IN", "NOT_IN")
_WRITTEN = re.compile(
    r"""col\("(?P<column>[^"]+)"\)\s*(?:(?i:\.notnull\(\))|(?P<operator>[<>]=?|[=!]=)\s*"""
    r"""(?:(?P<number>[+-]?\d+(?:\.\d*)?(?:[eE][+-]?\d+)?)|(?:date\(\s*)?["'](?P<text>[^"']+)["']\s*\)?))"""
)


def read_condition(value: Any, parser: str | None = None) -> Condition:
    """The condition, with its column names normalised. Raises ValueError."""
    match value:
        case str() if parser in ("great_expectations", "great_expectations__experimental__"):
            return read_condition(_from_text(value))
        case str(sql) | {"type": "pass_through", "pass_through_filter": str(sql)}:
            return {"type": "pass_through", "pass_through_filter": sql}
        case {"type": "and" | "or" as kind, "conditions": [_, *_] as parts}:
            return {"type": kind, "conditions": [read_condition(part) for part in parts]}
        case {"type": "nullity", "column": {"name": str(name)}, "is_null": bool()}:
            return {**value, "column": {"name": normalise_name(name)}}
        case {"type": "comparison", "column": {"name": str(name)}, "operator": sign, "parameter": parameter} if (
            sign in _OPERATORS and isinstance(parameter, list if sign.endswith("IN") else str | int | float)
        ):
            return {**value, "column": {"name": normalise_name(name)}}
    raise ValueError(f"its row_condition {value!r} is not one that Great Expectations writes")


def _from_text(text: str) -> Condition:
    if not (found := _WRITTEN.fullmatch(text.strip())):
        raise ValueError(f'its row_condition {text!r} is not of the form col("name") > 5 or col("name").notnull()')
    column, number = {"name": found["column"]}, found["number"]
    if not found["operator"]:
        return {"type": "nullity", "column": column, "is_null": False}
    parameter = found["text"] or (int(number) if number.lstrip("+-").isdigit() else float(number))
    return {"type": "comparison", "column": column, "operator": found["operator"], "parameter": parameter}


def condition_columns(condition: Condition) -> Iterator[str]:
    """The columns that a condition names, apart from those in SQL, which only Spark can tell."""
    if "column" in condition:
        yield condition["column"]["name"]
    for part in condition.get("conditions", []):
        yield from condition_columns(part)


def describe_condition(condition: Condition) -> str:
    match condition["type"]:
        case "pass_through":
            return str(condition["pass_through_filter"])
        case "nullity":
            return f"{condition['column']['name']} is {'null' if condition['is_null'] else 'not null'}"
        case "comparison":
            return f"{condition['column']['name']} {condition['operator']} {condition['parameter']!r}"
    return f" {condition['type']} ".join(map(describe_condition, condition["conditions"]))
