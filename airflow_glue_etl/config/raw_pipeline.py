"""A pipeline before it is validated: its file, laid over the defaults above it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_origin

from pydantic import ValidationError

from airflow_glue_etl.config.document import Document
from airflow_glue_etl.config.pipeline import PLACEMENT, Pipeline
from airflow_glue_etl.config.problems import (
    ConfigError,
    Key,
    Problem,
    dotted,
    explain,
    section_in,
    unknown_key,
    yaml_keys,
)
from airflow_glue_etl.config.section import Section
from airflow_glue_etl.config.values import VARIABLE

MAX_ITEMS = 10_000

_PLACEHOLDER = re.compile(r"\$(\$)?\{(?:([A-Za-z_]\w*)(?::-([^{}]*))?\})?")
_RELATIVE_PATHS = (("job", "script"), ("transform", "function"), ("quality", "suites"))


@dataclass
class RawPipeline:
    document: Document
    defaults: list[Document]
    """Outermost first."""
    item: str | None = None
    """Which of a template's `for_each` this is."""
    overrides: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        stem = self.document.file.stem
        name = self.overrides.get("name", self.document.values.get("name"))
        return str(self._fill(name, (), []) or (f"{stem}_{self.item}" if self.item else stem))

    def values(self, problems: list[Problem]) -> dict[str, Any]:
        """The layers merged and the placeholders filled in. What cannot be filled in is added to `problems`."""
        own = _merge(self.document.values, self.overrides, Pipeline)
        own.pop("for_each", None)
        inherited: dict[str, Any] = {}
        for document in self.defaults:
            inherited = _merge(inherited, document.values or {}, Pipeline)
        if isinstance(own.get("source"), dict) and own["source"].get("pipeline"):
            inherited.pop("schedule", None)
            inherited.pop("on_arrival", None)
        if "quality" not in own and isinstance(inherited.get("quality"), dict) and "suite" not in inherited["quality"]:
            del inherited["quality"]
        values: dict[str, Any] = self._fill(_merge(inherited, own, Pipeline), (), problems)
        for section, key in _RELATIVE_PATHS:
            path = values[section].get(key) if isinstance(values.get(section), dict) else None
            if isinstance(path, str) and _is_local(path):
                folder = self.problem((section, key), "").file.parent
                values[section][key] = path if folder == self.document.file.parent else str(folder / path)
        return values

    def validate(self, project: Path) -> Pipeline:
        problems = [problem for document in (*self.defaults, self.document) for problem in document.problems]
        if any(document.values is None for document in self.defaults):
            raise ConfigError(problems)  # unreadable defaults would make keys seem to be missing
        values = self.values(problems)
        problems += [self.problem((key,), unknown_key((key,))) for key in PLACEMENT if key in values]
        placed = {"name": self.name, **values, "folder": self.document.file.parent, "project": project}
        placed.pop("upstream", None)
        try:
            pipeline = Pipeline.model_validate(placed)
        except ValidationError as error:
            told = {problem.key for problem in problems}
            problems += [self.problem(key, message) for key, message in explain(error) if dotted(key) not in told]
        else:
            problems += [self.problem(key, message) for key, message in _missing_files(pipeline)]
        if problems:
            raise ConfigError(problems)
        return pipeline

    def problem(self, key: Key, message: str) -> Problem:
        """Placed at the line that set `key`, or else the nearest key above it."""
        layers: list[tuple[Document, Key]] = [(self.document, ("for_each", self.item))] if self.item else []
        layers += [(document, ()) for document in (self.document, *reversed(self.defaults))]
        for size in range(len(key), 0, -1):
            for document, prefix in layers:
                if line := document.lines.get((*prefix, *key[:size])):
                    return Problem(document.file, line, dotted(key), message)
        return Problem(self.document.file, 1, dotted(key), message)

    def _fill(self, value: Any, key: Key, problems: list[Problem]) -> Any:
        if isinstance(value, dict):
            filled = ((name, self._fill(item, (*key, name), problems)) for name, item in value.items())
            # A key with no value is not set, though a column may be listed with no type.
            return {name: item for name, item in filled if item is not None or key == ("columns",)}
        if isinstance(value, list):
            return [self._fill(item, (*key, index), problems) for index, item in enumerate(value)]
        if not isinstance(value, str) or "${" not in value:
            return value

        def replace(match: re.Match[str]) -> str:
            escaped, name, default = match.groups()
            if escaped:
                return match[0][1:]
            found = (self.item if name == "item" else os.environ.get(name or "")) or default
            if found is None:
                problems.append(self.problem(key, _unfilled(name)))
            return match[0] if found is None else found

        return _PLACEHOLDER.sub(replace, value) or None


def raw_pipelines_of(document: Document, defaults: list[Document]) -> list[RawPipeline]:
    """The file's pipeline, or one for each item of its template."""
    whole = RawPipeline(document, defaults)
    if "for_each" not in document.values:
        return [whole]
    items = document.values["for_each"]
    if isinstance(items, dict):
        pairs = [(item, overrides or {}) for item, overrides in items.items()]
    else:
        pairs = [(item, {}) for item in (items if isinstance(items, list) else [items])]
    if not 0 < len(pairs) <= MAX_ITEMS or not all(
        isinstance(item, str | int) and str(item) and isinstance(overrides, dict) for item, overrides in pairs
    ):
        message = f"should be a list of 1 to {MAX_ITEMS:,} names, or names as keys, each with the settings that differ"
        raise ConfigError([whole.problem(("for_each",), message)])
    return [RawPipeline(document, defaults, str(item), overrides) for item, overrides in pairs]


def _merge(base: dict[str, Any], over: dict[str, Any], model: type[Section] | None) -> dict[str, Any]:
    merged = dict(base)
    if base and over and model:
        for key, _ in model.excluded(over):
            merged.pop(key, None)
    for key, value in over.items():
        if isinstance(value, dict) and isinstance(merged.get(key), dict):
            annotation = yaml_keys(model).get(key) if model else None
            value = _merge(merged[key], value, None if get_origin(annotation) is dict else section_in(annotation))
        merged[key] = value
    return merged


def _unfilled(name: str | None) -> str:
    if name is None:
        return "has a ${ that is neither ${NAME} nor ${NAME:-default}; to keep it as text, write $${"
    if name == "item":
        return "uses ${item}, but the file has no `for_each`"
    return f"uses the environment variable {name}, which is not set; set it, or write ${{{name}:-default}}"


def _is_local(path: str) -> bool:
    return "://" not in path and not VARIABLE.search(path)


def _missing_files(pipeline: Pipeline) -> Iterator[tuple[Key, str]]:
    files = {
        ("job", "script"): pipeline.job.script,
        ("transform", "function"): (pipeline.transform.function or "").rpartition(":")[0],
    }
    if pipeline.quality and not pipeline.quality.suite.endswith(".latest"):
        files["quality", "suite"] = f"{pipeline.quality.suites.rstrip('/')}/{pipeline.quality.suite}.json"
    for key, path in files.items():
        if path and _is_local(path) and not os.path.isfile(pipeline.folder / path):
            yield key, f"needs the file {pipeline.folder / path}, which does not exist"
