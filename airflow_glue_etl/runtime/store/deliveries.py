"""Which objects under a source path are deliveries, and which of them belong together."""

import logging
import math
import re
import time
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.s3 import S3Object

log = logging.getLogger(__name__)

LONGEST_WAIT_SECONDS = 3600
DEFAULT_MARKER = "_SUCCESS"

# Spark and Hive write their markers, checksums and work in progress under such names.
_HIDDEN = re.compile(r"(?:^|/)(?:\.[^/]*|_[^/=]*)(?:/|$)|_\$folder\$$|/$|^$")
_SIDECAR = re.compile(r"(?:^|/)manifest$|\.(?:csv|txt)\.metadata$")  # of UNLOAD, and of Athena
_PART_OF_TOOL_WITHOUT_MARKER = re.compile(
    r"""( \d{4}_part_\d\d                                       # UNLOAD
        | /run-[^/]*-part-(block-\d+-)?r-\d{5}                  # Glue
        | /00\d{4}_\d+                                          # Hive
        | /\d{8}_\d{6}_\d{5}_[a-z\d]{5}[_-]                     # Athena
        | (/data_\d_\d_\d+ | _0_\d+_\d+ | _\d+_\d+_0)(?=\.|$)   # Snowflake, in forms that no date has
        | -\d{5}-of-\d{5}                                       # Beam
        )[^/]*$""",
    re.VERBOSE,
)
_DMS_FULL_LOAD = re.compile(r"/LOAD[0-9A-F]{8}\.[^/]*$")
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
    complete_marker: str = DEFAULT_MARKER
    named: bool = False
    """Whether the user named the files one by one. Then none is hidden, and together they are one snapshot."""
    mode: str = "append"
    on_rewrite: str | None = None
    by_script: bool = False
    """Whether a user's script reads the files. It may have read one that no batch names."""
    seal_is_final: bool = False
    """Whether a sealed batch is in the table already, as it is for one in S3, and so cannot be refused."""
    is_day: bool = False
    """Whether the path is one day's, and other days have their own."""
    accept: bool = False
    """Whether this run was told to go on where it would stop and ask."""

    @property
    def is_keyed(self) -> bool:
        """Whether the rows of several deliveries compete for a key."""
        return self.mode in ("upsert", "scd2")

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
        found = sorted(objects, key=_order)
        marked = self._marked(found)
        complete, waiting = [], []
        for place, files in self._groups(found, marked).items():
            # A marker that is older than a part was left by the folder's last snapshot.
            if self.named or not self.is_part(files[0].url) or marked.get(place, -1) >= files[-1].modified:
                complete.append(files)
            else:
                waiting += files
        return sorted(complete, key=lambda files: _order(files[-1])), sorted(waiting, key=_order)

    def check(self, objects: Iterable[S3Object], is_known: Callable[[S3Object], bool]) -> None:
        """Warn of new files that wait. Stop if they would wait for ever, or if it is unclear what a snapshot is."""
        if self.named or self.delivery == "file":
            return
        found = list(objects)
        marked = self._marked(found)
        if self.delivery == "auto":
            self._refuse_subfolders(self._groups(found, marked).get(self.path, []), is_known)
            self._refuse_neighbours(found, math.inf if self.is_day else marked.get(self.path, -1), is_known)
        complete, waiting = self.deliveries(found)
        waiting = [item for item in waiting if not is_known(item)]
        if not waiting:
            return
        # UNLOAD to the prefix `orders_` writes `orders_manifest` last, which would pass for a newer snapshot.
        newest = max((files[-1].modified for files in complete if not files[-1].url.endswith("manifest")), default=-1)
        needed = [item for item in waiting if item.modified > newest]
        manifest = next((item.url.rpartition("/")[2] for item in found if item.url.endswith("manifest")), "NAME")
        advice = (
            f"If the files of a folder are one snapshot, write {self.complete_marker} there after them, or name the "
            f"file that is written last with complete_marker: {manifest}. "
            "If each file is a whole snapshot, set delivery: file."
        )
        if self.delivery == "auto" and self.complete_marker == DEFAULT_MARKER and not marked:
            for item in needed:
                if _PART_OF_TOOL_WITHOUT_MARKER.search(item.url):
                    raise PermanentError(f"{item.url} is named like one part of a snapshot. {advice}")
        if needed and needed[0].modified < time.time() - LONGEST_WAIT_SECONDS:
            raise PermanentError(f"{needed[0].url} has waited over an hour for its folder to be complete. {advice}")
        log.warning("%d files, such as %s, wait for a newer marker. %s", len(waiting), waiting[-1].url, advice)

    def _refuse_subfolders(self, files: Sequence[S3Object], is_known: Callable[[S3Object], bool]) -> None:
        folders = sorted({item.url.rpartition("/")[0] for item in files})
        if len(folders) > 1 and not all(map(is_known, files)):
            raise PermanentError(
                f"{folders[0]}/ and {folders[-1]}/ share one {self.complete_marker}. If together they are one "
                "snapshot, set delivery: folder. If each file is a whole snapshot, set delivery: file. If each folder "
                f"is, write a {self.complete_marker} in each."
            )

    def _refuse_neighbours(
        self, objects: Iterable[S3Object], until: float, is_known: Callable[[S3Object], bool]
    ) -> None:
        """Files that would each pass for a snapshot, though one day or one marker has them all."""
        files = [
            item for item in filter(self.is_data, objects) if not self.is_part(item.url) and item.modified <= until
        ]
        if len(files) > 1 and not all(map(is_known, files)):
            raise PermanentError(
                f"{files[0].url} and {files[-1].url} may be parts of one snapshot. If so, set delivery: folder, and "
                f"write {self.complete_marker} after them. If each file is a whole snapshot, set delivery: file."
            )

    def _marked(self, objects: Iterable[S3Object]) -> dict[str, float]:
        """When each folder was marked complete."""
        marker = self.complete_marker
        return {item.url.removesuffix(marker): item.modified for item in objects if item.url.endswith(f"/{marker}")}

    def _groups(self, objects: Iterable[S3Object], marked: Container[str]) -> dict[str, list[S3Object]]:
        """Parts by their marked folder, and any other file by its own URL."""
        groups: dict[str, list[S3Object]] = {}
        for item in filter(self.is_data, objects):
            if self.named and self.delivery != "file":
                place = self.path
            else:
                place = (self.is_part(item.url) and _marked_folder(item.url, marked)) or item.url
            groups.setdefault(place, []).append(item)
        return groups

    def is_part(self, url: str) -> bool:
        if self.delivery != "auto":
            return self.delivery == "folder"
        return "/" in url.removeprefix(self.path) or _is_named_as_part(url)


def partition_of(url: str) -> str | None:
    """The folder of a file that a tool wrote as one of several parts."""
    return url.rpartition("/")[0] + "/" if _is_named_as_part(url) else None


def _is_named_as_part(url: str) -> bool:
    return url.rpartition("/")[2].startswith("part-") or bool(_PART_OF_TOOL_WITHOUT_MARKER.search(url))


def _order(item: S3Object) -> tuple[float, bool, str]:
    # S3 gives times to the second, and DMS's change files sort before its full load by name.
    return item.modified, not _DMS_FULL_LOAD.search(item.url), item.url


def _marked_folder(url: str, marked: Container[str]) -> str | None:
    folders = (url[: slash.end()] for slash in reversed(list(re.finditer("/", url))))
    return next((folder for folder in folders if folder in marked), None)
