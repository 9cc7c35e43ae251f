"""Decides which folders are tables and which are partitions of one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from airflow_glue_etl.sandbox.glue.crawl.schemas import FoundSchema, FoundTable, combine
from airflow_glue_etl.sandbox.protocol import Json


class File(NamedTuple):
    url: str
    size: int
    schema: FoundSchema


def group(folder: str, files: list[File], grouping: Json) -> Iterator[FoundTable]:
    """The tables in `folder`, which ends with a slash. `grouping` is that member of the crawler's configuration."""
    level, depth = grouping.get("TableLevelConfiguration"), folder.count("/") - 2
    loose: list[File] = []
    inside: dict[str, list[File]] = {}
    for file in files:
        name, slash, _ = file.url[len(folder) :].partition("/")
        (inside.setdefault(f"{folder}{name}/", []) if slash else loose).append(file)
    # An empty file is passed over, unless it lies beside folders.
    judged = [file for file in files if file.size] + [file for file in loose if inside and not file.size]
    if not any(file.size for file in files):
        return
    if depth >= level if level else _belong_together(folder, judged, grouping):
        yield _table(folder, [file for file in files if file.size])
        return
    for file in loose:
        if file.size:
            yield FoundTable(file.url.rpartition("/")[2], file.url, _described([file]))
    for subfolder, members in inside.items():
        yield from group(subfolder, members, grouping)


def _belong_together(folder: str, files: list[File], grouping: Json) -> bool:
    if grouping.get("TableGroupingPolicy") == "CombineCompatibleSchemas":
        return all(file.schema.is_compatible(files[0].schema) for file in files if file.size)
    if not all(file.schema.is_compatible(files[0].schema) for file in files):
        return False
    if len({tuple(_partition(folder, file)) for file in files}) > 1:
        return False
    # AWS's rule: at most five kinds of schema, of which one covers more than 70% of the files.
    kinds: list[list[FoundSchema]] = []
    for file in files:
        kind = next((kind for kind in kinds if kind[0].is_similar(file.schema)), None)
        if kind:
            kind.append(file.schema)
        elif len(kinds) == 5:
            return False
        else:
            kinds.append([file.schema])
    return max(map(len, kinds)) > 0.7 * len(files)


def _partition(folder: str, file: File) -> dict[str, str]:
    values = {}
    for index, part in enumerate(file.url[len(folder) :].split("/")[:-1]):
        key, equals, value = part.partition("=")
        values[key.lower() if equals else f"partition_{index}"] = unquote(value) if equals else part
    return values


def _table(folder: str, files: list[File]) -> FoundTable:
    keys = max((list(_partition(folder, file)) for file in files), key=len)
    members: dict[tuple[str, ...], list[File]] = {}
    for file in files:
        values = _partition(folder, file)
        if keys and list(values) == keys:
            members.setdefault(tuple(values.values()), []).append(file)
    partitions = {
        values: FoundTable("", f"{found[0].url.rpartition('/')[0]}/", _described(found))
        for values, found in members.items()
    }
    return FoundTable(folder.split("/")[-2], folder, _described(files), keys, partitions)


def _described(files: list[File]) -> FoundSchema:
    schema = combine([file.schema for file in files])
    schema.parameters |= {
        "typeOfData": "file",
        "objectCount": str(len(files)),
        "sizeKey": str(sum(file.size for file in files)),
    }
    return schema
