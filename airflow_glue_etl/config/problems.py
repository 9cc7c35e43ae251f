"""What is wrong with a file, in words that lead to the fix."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from airflow_glue_etl.config.pipeline import PLACEMENT, Pipeline
from airflow_glue_etl.config.section import ConflictError, Section
from airflow_glue_etl.config.values import VARIABLE
from airflow_glue_etl.runtime.errors import PermanentError

MAX_FAULTS = 200  # told for one pipeline; more means that the file is something else

Key = tuple[str | int, ...]

_EXPECTED = {
    "bool": "true or false",
    "dict": "keys with values",
    "float": "a number",
    "int": "a whole number",
    "list": "a list",
    "model": "keys with values",
    "string": "text",
}


@dataclass(frozen=True, order=True)
class Problem:
    file: Path
    line: int
    key: str
    message: str

    def __str__(self) -> str:
        return ": ".join(filter(None, [f"{self.file}:{self.line}", self.key, self.message]))


class ConfigError(PermanentError):
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def dotted(key: Key) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).removeprefix(".")


def suggest(word: str, choices: Collection[str]) -> str:
    """The end of a message, naming the nearest choice if one is near."""
    return "".join(f"; did you mean `{match}`?" for match in get_close_matches(word.lower(), choices, n=1))


@cache
def yaml_keys(model: type[Section]) -> dict[str, Any]:
    """A section's keys, each with its type."""
    fields = model.model_fields.items()
    return {field.alias or name: field.annotation for name, field in fields if name not in PLACEMENT}


def section_in(annotation: Any) -> type[Section] | None:
    """The section that a key holds, alone or in a collection."""
    if get_origin(annotation):
        return next(filter(None, map(section_in, get_args(annotation))), None)
    return annotation if isinstance(annotation, type) and issubclass(annotation, Section) else None


def explain(error: ValidationError) -> Iterator[tuple[Key, str]]:
    """Each fault's key and message. A misspelt key is not reported again as missing."""
    details = error.errors(include_url=False)[:MAX_FAULTS]
    unknown = {item["loc"]: unknown_key(item["loc"]) for item in details if item["type"] == "extra_forbidden"}
    yield from unknown.items()
    for item in details:
        key = tuple(part for part in item["loc"] if part != "[key]")
        cause = item.get("ctx", {}).get("error")
        if isinstance(cause, ConflictError):
            yield from (((*key, *filter(None, name.split("."))), message) for name, message in cause.conflicts)
        elif item["type"] == "missing":
            if not any(other[:-1] == key[:-1] and f"`{key[-1]}`?" in hint for other, hint in unknown.items()):
                yield key, "is needed"
        elif key not in unknown:
            yield key, str(cause) if cause else _mismatch(item)


def unknown_key(key: Key) -> str:
    model: type[Section] = Pipeline
    for part in key[:-1]:
        model = section_in(yaml_keys(model).get(str(part))) or model
    word, valid = str(key[-1]), [*yaml_keys(model), *(["for_each"] if model is Pipeline else [])]
    sections = {name: section_in(annotation) for name, annotation in yaml_keys(Pipeline).items()}
    homes = [f"under `{name}`" for name, section in sections.items() if section and word in yaml_keys(section)]
    if word in sections:
        homes.insert(0, "at the top level, not indented")
    if homes and not get_close_matches(word, valid, cutoff=0.8):
        return f"unknown key here; it belongs {' or '.join(homes)}"
    return f"unknown key{suggest(word, valid) or '; the keys here are ' + ', '.join(valid)}"


def _mismatch(item: ErrorDetails) -> str:
    value = item["input"]
    if isinstance(value, str) and VARIABLE.search(value):
        return "cannot hold an Airflow Variable, which works in free text only; use ${NAME}"
    found = _EXPECTED[type(value).__name__] if type(value) in (dict, list) else f"{value!r:.60}"
    if "too_" not in item["type"] and (expected := _EXPECTED.get(item["type"].partition("_")[0])):
        return f"should be {expected}, not {found}"
    return f"{item['msg'].partition(' ')[2]}, not {found}"
