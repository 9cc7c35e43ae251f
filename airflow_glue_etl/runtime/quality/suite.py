"""Expectation suites, read from the JSON that Great Expectations 1.x saves."""

import difflib
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.quality.arguments import is_formula, read_arguments
from airflow_glue_etl.runtime.quality.conditions import condition_columns, describe_condition
from airflow_glue_etl.runtime.quality.kinds import ABOUT_THE_COLUMN_SET, KINDS, LEFT_TO_GX

MAX_BYTES = 5_000_000
MAX_EXPECTATIONS = 2_000
CRITICAL = "critical"
SEVERITIES = (CRITICAL, "warning", "info")

_NAMING = ("column", "column_A", "column_B", "column_list")


class SuiteError(PermanentError):
    """A suite is missing, cannot be read, or does not fit the data."""


@dataclass(frozen=True)
class Expectation:
    kind: str
    arguments: dict[str, Any]
    """Column names in them are normalised."""
    severity: str = CRITICAL

    @property
    def columns(self) -> list[str]:
        """The columns whose values it judges."""
        if self.kind in ABOUT_THE_COLUMN_SET:
            return []
        listed = self.arguments.get("column_list")
        return listed if isinstance(listed, list) else [self.arguments[key] for key in _NAMING if key in self.arguments]

    @property
    def needs_gx(self) -> bool:
        return self.kind in LEFT_TO_GX or any(map(is_formula, self.arguments.values()))

    def __str__(self) -> str:
        columns, condition = self.columns, self.arguments.get("row_condition")
        settings = (
            f"{name}={shorten(repr(value) if isinstance(value, str) else str(value), 60)}"
            for name, value in self.arguments.items()
            if name != "row_condition" and not (columns and name in _NAMING)
        )
        where = f" where {shorten(describe_condition(condition), 80)}" if condition else ""
        return f"{self.kind}({', '.join([*columns, *settings])}){where}"


@dataclass(frozen=True)
class Suite:
    name: str
    expectations: list[Expectation]
    parameters: dict[str, Any] = field(default_factory=dict)

    @property
    def needs_gx(self) -> bool:
        return any(expectation.needs_gx for expectation in self.expectations)

    def check_columns(self, columns: Collection[str]) -> None:
        for expectation in self.expectations:
            for name in *expectation.columns, *condition_columns(expectation.arguments.get("row_condition", {})):
                if name not in columns:
                    raise SuiteError(
                        f"{self.name}: {expectation} names the column {name!r}, which the batch does not have."
                        f"{_hint(name, columns)} Correct the name, or declare the column under `columns`. "
                        f"The batch has {shorten(', '.join(columns), 400)}."
                    )


def read_suite(body: bytes, name: str, where: str) -> Suite:
    """`where` is the file's path or URL, for messages."""
    if len(body) > MAX_BYTES:
        raise SuiteError(f"{where} is over {MAX_BYTES:,} bytes. Move long lists of values to `quality.references`.")
    try:
        document = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise SuiteError(f"{where} is not valid JSON: {error}.") from None
    items = document.get("expectations") if isinstance(document, dict) else None
    if not isinstance(items, list) or not items:
        raise SuiteError(f'{where} has no "expectations". Save the suite with json.dump(suite.to_json_dict(), file).')
    if len(items) > MAX_EXPECTATIONS:
        raise SuiteError(f"{where} has {len(items):,} expectations. The most is {MAX_EXPECTATIONS:,}.")
    if any(isinstance(item, dict) and "expectation_type" in item for item in items):
        raise SuiteError(
            f"{where} is in the format of Great Expectations 0.18 or earlier. Save it with 1.x, "
            'or rename each "expectation_type" in it to "type".'
        )
    parameters = document.get("suite_parameters") or {}
    if not isinstance(parameters, dict):
        raise SuiteError(f'{where}: "suite_parameters" must be an object of names and values.')
    expectations = []
    for number, item in enumerate(items, start=1):
        try:
            expectations.append(_read_expectation(item, parameters))
        except (ValueError, RecursionError) as error:
            kind = f" ({item['type']})" if isinstance(item, dict) and "type" in item else ""
            raise SuiteError(f"{where}, expectation {number}{kind}: {error}") from None
    return Suite(name, expectations, parameters)


def _read_expectation(item: Any, parameters: Mapping[str, Any]) -> Expectation:
    if not (isinstance(item, dict) and isinstance(item.get("type"), str) and isinstance(item.get("kwargs"), dict)):
        raise ValueError('it must be an object with a "type" and "kwargs"')
    kind, given = item["type"], dict(item["kwargs"])
    if kind not in KINDS:
        raise ValueError(f"Great Expectations cannot run this type on Spark.{_hint(kind, KINDS)}")
    severity = str(given.pop("severity", None) or item.get("severity") or CRITICAL).lower()
    if severity not in SEVERITIES:
        raise ValueError(f"its severity must be one of {', '.join(SEVERITIES)}")
    return Expectation(kind, read_arguments(kind, given, parameters), severity)


def _hint(word: str, choices: Collection[str]) -> str:
    return "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(word, choices, n=1, cutoff=0.8))


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."
