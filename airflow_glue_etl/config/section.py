"""What every part of a pipeline's configuration has in common."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, model_validator

Conflict = tuple[str, str]
"""A dotted key within a section, and what is wrong with it."""


class ConflictError(ValueError):
    """Keys that are each valid, but do not make sense together."""

    def __init__(self, conflicts: list[Conflict]) -> None:
        super().__init__("; ".join(f"{key}: {message}" if key else message for key, message in conflicts))
        self.conflicts = conflicts


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, hide_input_in_errors=True, defer_build=True
    )

    EXCLUDES: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """For a `key` or a `key: value`, the keys that it rules out. Beside it they are errors; inherited, they lapse."""
    CLASH_ADVICE: ClassVar[Mapping[str, str]] = {}
    """For a key that is ruled out, better advice than to remove one of the two."""

    @classmethod
    def excluded(cls, values: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
        """Each key that these values rule out, with the setting that does."""
        for setting, keys in cls.EXCLUDES.items():
            name, _, wanted = setting.partition(": ")
            if values.get(name) and wanted in ("", str(values[name]).lower()):
                yield from ((key, setting) for key in keys)

    def conflicts(self) -> Iterator[Conflict]:
        yield from ()

    @model_validator(mode="after")
    def _refuse_conflicts(self) -> Self:
        given = {key: value for key in self.model_fields_set if (value := getattr(self, key))}
        clashes: dict[str, str] = {}
        for key, setting in self.excluded(given):
            if key in given and setting not in clashes:
                clashes[key] = f"does not go with `{setting}`; {self.CLASH_ADVICE.get(key, 'remove one of the two')}"
        if conflicts := list(clashes.items() or self.conflicts()):
            raise ConflictError(conflicts)
        return self
