"""Which objects under a source path are deliveries, and which of them belong together."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from airflow_glue_etl.runtime.s3 import S3Object

# Spark and Hive write their markers, checksums and work in progress under such names.
_HIDDEN = re.compile(r"(?:^|/)(?:\.[^/]*|_[^/=]*)(?:/|$)|_\$folder\$$|/$|^$")
_SIDECAR = re.compile(r"(?:^|/)manifest$|\.(?:csv|txt)\.metadata$")  # of UNLOAD, and of Athena
_GLOB = re.compile(r"\*\*|\[!?[^\]]+\]|\{[^}]*\}|\\?.", re.DOTALL)


def glob_pattern(glob: str) -> str:
    """Glue's exclude patterns as a regular expression: `*` stays within a folder and `**` crosses folders."""

    def translate(match: re.Match[str]) -> str:
        part = match[0]
        if len(part) > 2 and part[0] == "[":
            members = "".join(char if char == "-" else re.escape(char) for char in part[1:-1].removeprefix("!"))
            return f"[{'^/' * (part[1] == '!')}{members}]"
        if len(part) > 1 and part[0] == "{":
            return f"(?:{'|'.join(map(glob_pattern, part[1:-1].split(',')))})"
        return {"**": ".*", "*": "[^/]*", "?": "[^/]"}.get(part) or re.escape(part[-1])

    return _GLOB.sub(translate, glob)


@dataclass(frozen=True)
class SourceRules:
    path: str
    exclude: Sequence[str] = ()
    delivery: str = "file"
    """`file`; `folder`, for snapshots made of several files; or `auto`, which tells them apart by their place."""
    complete_marker: str = "_SUCCESS"
    named: bool = False
    """Whether the user named the files one by one. Then none is hidden, and together they are one snapshot."""

    @cached_property
    def _excluded(self) -> re.Pattern[str]:
        return re.compile("|".join(map(glob_pattern, self.exclude)), re.DOTALL)

    def is_data(self, item: S3Object) -> bool:
        if self.named:
            return item.size > 0
        relative = item.url.removeprefix(self.path)
        marker = relative.rpartition("/")[2] == self.complete_marker
        hidden = _HIDDEN.search(relative) or _SIDECAR.search(relative)
        return item.size > 0 and not (marker or hidden or self._excluded.fullmatch(relative))

    def deliveries(self, objects: Iterable[S3Object]) -> tuple[list[list[S3Object]], list[S3Object]]:
        """The complete deliveries, oldest first, and the files of folders that are not yet marked complete."""
        found = sorted(objects, key=lambda item: (item.modified, item.url))
        marked = {
            item.url.removesuffix(self.complete_marker)
            for item in found
            if item.url.endswith(f"/{self.complete_marker}")
        }
        groups: dict[str, list[S3Object]] = {}
        waiting = []
        for item in filter(self.is_data, found):
            if self.named and self.delivery != "file":
                groups.setdefault(self.path, []).append(item)
            elif not self._is_part(item.url):
                groups[item.url] = [item]
            elif folder := _marked_folder(item.url, marked):
                groups.setdefault(folder, []).append(item)
            else:
                waiting.append(item)
        return sorted(groups.values(), key=lambda files: (files[-1].modified, files[-1].url)), waiting

    def _is_part(self, url: str) -> bool:
        relative = url.removeprefix(self.path)
        return self.delivery == "folder" or (
            self.delivery == "auto" and ("/" in relative or relative.startswith("part-"))
        )


def _marked_folder(url: str, marked: set[str]) -> str | None:
    folders = (url[: slash.end()] for slash in reversed(list(re.finditer("/", url))))
    return next((folder for folder in folders if folder in marked), None)
