"""One YAML file, read as it was typed and with the line of each key.

YAML's own typing would turn the column `no` into false, `5.10` into 5.1 and `007` into 7. Here a value stays text
unless it can be written back letter for letter, and the models decide what it means.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from airflow_glue_etl.config.problems import ConfigError, Key, Problem, dotted

MAX_BYTES = 1_000_000
MAX_DEPTH = 20

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_DECIMAL = re.compile(r"[0-9]+\.[0-9]+")
_NEEDS_QUOTES = re.compile(r":\s+[@*%`]|: .*: |[\[{].*\$\{|\{\{")


@dataclass
class Document:
    file: Path
    values: Any = None
    lines: dict[Key, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    """Faults that did not stop the reading. They matter only if the file is ours."""


def read_document(file: Path) -> Document:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise ConfigError([Problem(file, 1, "", f"cannot be read: {error.strerror}")]) from None
    if len(data) > MAX_BYTES:
        message = f"is over {MAX_BYTES:,} bytes; if it is not a pipeline, begin its name with _"
        raise ConfigError([Problem(file, 1, "", message)])
    try:
        return _Reader(file, yaml.parse(data, _LOADER)).read()
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise ConfigError([Problem(file, line, "", "is not UTF-8 text; save the file as UTF-8")]) from None
    except yaml.MarkedYAMLError as error:
        raise ConfigError([_syntax_problem(file, data, error)]) from None


def _syntax_problem(file: Path, data: bytes, error: yaml.MarkedYAMLError) -> Problem:
    # An open quote or bracket is noticed only further down, and its context is where it was opened.
    opened = any(word in (error.context or "") for word in ("quoted", "flow", "simple key"))
    mark = error.context_mark if opened else error.problem_mark
    line = mark.line if mark else 0
    text = b"".join(data.splitlines()[line : line + 1])[:500].decode("utf-8-sig", "replace")
    key = re.match(r"[\s-]*(\w+):", text)
    if re.match(r" *\t", text):
        advice = "indent with spaces, not tabs"
    elif "\N{NO-BREAK SPACE}".encode() in data:
        advice = "replace the file's no-break spaces with plain ones, and check the indentation"
    elif _NEEDS_QUOTES.search(text):
        advice = "put the value in quotes"
    else:
        advice = "check the indentation, colons, quotes and brackets here"
    return Problem(file, line + 1, key[1] if key else "", f"is not valid YAML ({error.problem}); {advice}")


class _Reader:
    """Builds values from the parser's events, so that the limits hold before anything large is made."""

    def __init__(self, file: Path, events: Iterator[Any]) -> None:
        self.document = Document(file)
        self.events = events
        self.anchors: dict[str, Any] = {}
        self.copied = 0

    def read(self) -> Document:
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                first = next(self.events)
                value = self.value(first, ())
                if self.document.values is None:
                    self.document.values = value
                elif value is not None:
                    self.note(first, (), "starts a second document; give it a file of its own, or use `for_each`")
        return self.document

    def value(self, event: Any, key: Key) -> Any:
        kind = type(event)
        if len(key) > MAX_DEPTH:
            raise self.refusal(event, key, f"is nested more than {MAX_DEPTH} deep")
        if kind is yaml.AliasEvent:
            if event.anchor not in self.anchors:
                raise self.refusal(event, key, f"*{event.anchor} names no anchor; if it is text, put it in quotes")
            return self.copy(self.anchors[event.anchor], event, key)
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            self.note(event, key, f"has the tag {event.tag}; tags are not read, so remove it or quote the value")
        if kind is yaml.ScalarEvent:
            value = _scalar(event.value, key) if event.implicit[0] else event.value
        else:
            value = self.mapping(key) if kind is yaml.MappingStartEvent else self.sequence(key)
        if event.anchor:
            self.anchors[event.anchor] = value
        return value

    def sequence(self, key: Key) -> list[Any]:
        items: list[Any] = []
        while type(event := next(self.events)) is not yaml.SequenceEndEvent:
            self.document.lines[*key, len(items)] = _line(event)
            items.append(self.value(event, (*key, len(items))))
        return items

    def mapping(self, key: Key) -> dict[str, Any]:
        own: dict[str, Any] = {}
        while type(event := next(self.events)) is not yaml.MappingEndEvent:
            if type(event) is not yaml.ScalarEvent:
                self.note(event, key, "begins with {{ or has a key that is not a word; put the value in quotes")
                self.value(event, (*key, "?"))
                self.value(next(self.events), (*key, "?"))
                continue
            name, at = event.value, (*key, event.value)
            if name in own:
                self.note(event, at, f"is given twice; the first is on line {self.document.lines.get(at, 1)}")
            self.document.lines[at] = _line(event)
            own[name] = self.value(next(self.events), at)
        bases = own.pop("<<", [])
        for base in bases if isinstance(bases, list) else [bases]:
            for name, value in base.items() if isinstance(base, dict) else [("<<", base)]:
                own.setdefault(name, value)
        return own

    def copy(self, value: Any, alias: Any, key: Key) -> Any:
        self.copied += 10 + (len(value) if isinstance(value, str) else 0)
        if self.copied > MAX_BYTES or len(key) > MAX_DEPTH:
            raise self.refusal(alias, key, f"has aliases that grow past {MAX_BYTES:,} bytes or {MAX_DEPTH} levels")
        if isinstance(value, dict):
            return {self.copy(name, alias, key): self.copy(item, alias, (*key, name)) for name, item in value.items()}
        return [self.copy(item, alias, (*key, 0)) for item in value] if isinstance(value, list) else value

    def note(self, event: Any, key: Key, message: str) -> None:
        self.document.problems.append(Problem(self.document.file, _line(event), dotted(key), message))

    def refusal(self, event: Any, key: Key, message: str) -> ConfigError:
        self.note(event, key[:2], message)
        return ConfigError(self.document.problems)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _scalar(text: str, key: Key) -> Any:
    if text in _WORDS:
        # In a list, and as a spelling of NULL in the data, `null` is a word like any other.
        is_word = text and _WORDS[text] is None and key and (isinstance(key[-1], int) or key[-1] == "null_values")
        return text if is_word else _WORDS[text]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _DECIMAL.fullmatch(text) and repr(float(text)) == text else text
