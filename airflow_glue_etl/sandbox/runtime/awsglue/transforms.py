"""Glue's transform classes. Each hands over to the DynamicFrame method that does the same."""

from collections.abc import Callable
from typing import Any, NoReturn

from ._support import Unsupported


class _Transform:
    def __init__(self, apply: Callable[..., Any]) -> None:
        self.apply = apply


def _missing(name: str) -> _Transform:
    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise Unsupported(name)

    return _Transform(refuse)


ApplyMapping = _Transform(lambda frame, *given, **named: frame.apply_mapping(*given, **named))
DropFields = _Transform(lambda frame, *given, **named: frame.drop_fields(*given, **named))
DropNullFields = _Transform(lambda frame, **named: frame.drop_null_fields(**named))
Filter = _Transform(lambda frame, *given, **named: frame.filter(*given, **named))
Join = _Transform(lambda frame1, frame2, keys1, keys2, **named: frame1.join(keys1, keys2, frame2, **named))
Map = _Transform(lambda frame, *given, **named: frame.map(*given, **named))
Relationalize = _Transform(
    lambda frame, staging_path=None, name="roottable", options=None, **named: frame.relationalize(
        name, staging_path, options, **named
    )
)
RenameField = _Transform(lambda frame, old_name, new_name, **named: frame.rename_field(old_name, new_name, **named))
ResolveChoice = _Transform(lambda frame, *given, **named: frame.resolveChoice(*given, **named))
SelectFields = _Transform(lambda frame, *given, **named: frame.select_fields(*given, **named))
SelectFromCollection = _Transform(lambda dfc, *given, **named: dfc.select(*given, **named))

ErrorsAsDynamicFrame = _missing("ErrorsAsDynamicFrame")
FlatMap = _missing("FlatMap")
MapToCollection = _missing("MapToCollection")
Spigot = _missing("Spigot")
SplitFields = _missing("SplitFields")
SplitRows = _missing("SplitRows")
Unbox = _missing("Unbox")
Union = _missing("Union")
UnnestFrame = _missing("UnnestFrame")
