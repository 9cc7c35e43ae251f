"""Job bookmarks: what each source has passed, and the state that each committed run left."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from airflow_glue_etl.sandbox.protocol import AwsError, Json, present
from airflow_glue_etl.sandbox.storage import ListedFile

BAND_SECONDS = 900


@dataclass(frozen=True)
class FilePosition:
    """Files older than the band count as read, whether or not they were. Those within it are known one by one."""

    time: float
    band_start: float
    in_band: frozenset[ListedFile]

    def has_passed(self, file: ListedFile) -> bool:
        return file.modified <= self.band_start or file in self.in_band


@dataclass(frozen=True)
class State:
    """Each source's position, by `transformation_ctx`."""

    files: dict[str, FilePosition] = field(default_factory=dict)
    keys: dict[str, list[Any]] = field(default_factory=dict)
    run_id: str | None = None
    previous_run_id: str | None = None
    run: int = 0


class SimulatedBookmark:
    """One job's bookmark."""

    def __init__(self, job_name: str) -> None:
        self.state: State | None = None
        self.history: dict[str, State] = {}
        self._job_name = job_name
        self._version = 0

    def move(self, state: State) -> None:
        self.state = state
        self._version += 1
        if state.run_id:
            self.history[state.run_id] = state

    def find(self, run_id: str | None) -> State:
        state = self.history.get(run_id) if run_id else self.state
        if state is None:
            raise no_bookmark(self._job_name)
        return state

    def entry(self, state: State) -> Json:
        sources: Json = {
            name: {
                "CURR_RUN_START_TIME": datetime.fromtimestamp(position.time, UTC).isoformat(),
                "HIGH_BAND": str(BAND_SECONDS * 1000),
            }
            for name, position in state.files.items()
        }
        entry = present(
            JobName=self._job_name,
            Version=self._version,
            Run=state.run,
            Attempt=0,
            RunId=state.run_id,
            PreviousRunId=state.previous_run_id,
            JobBookmark=json.dumps(sources | state.keys) if state.run_id else None,
        )
        return {"JobBookmarkEntry": entry}


def no_bookmark(job_name: str) -> AwsError:
    return AwsError("EntityNotFoundException", f"Continuation for job {job_name} not found")


class Reading:
    """One run's use of the bookmark, from the state that it found to its commit."""

    def __init__(
        self, bookmark: SimulatedBookmark, arguments: dict[str, str], run_ids: Sequence[str], started: float
    ) -> None:
        self._bookmark = bookmark
        self._started = started
        self._mode = arguments.get("--job-bookmark-option", "job-bookmark-disable").removeprefix("job-bookmark-")
        if self._mode not in ("enable", "pause", "disable"):
            raise ValueError(f"Invalid value for --job-bookmark-option: {arguments['--job-bookmark-option']}")
        ends = [arguments[name] for name in ("--job-bookmark-from", "--job-bookmark-to") if name in arguments]
        if ends and (len(ends) == 1 or self._mode != "pause"):
            raise ValueError("--job-bookmark-from and --job-bookmark-to go together, and only with job-bookmark-pause")
        self._after = self._state_at(ends[0], run_ids) if ends else bookmark.state or State()
        self._until = self._state_at(ends[1], run_ids) if ends else None
        self._files: dict[str, FilePosition] = {}
        self._keys: dict[str, list[Any]] = {}

    def select(
        self, context: str, files: list[ListedFile], bound: Callable[[list[ListedFile]], int]
    ) -> list[ListedFile]:
        """The files that this run reads, oldest first. `bound` says how many of the new ones it may take."""
        files = sorted(files, key=lambda file: (file.modified, file.url))
        if self._mode == "disable" or not context:
            return files[: bound(files)]
        files = [file for file in files if file.modified <= self._started]
        after = self._after.files.get(context)
        new = [file for file in files if not (after and after.has_passed(file))]
        if self._until:
            until = self._until.files.get(context)
            return [file for file in new if until and until.has_passed(file)]
        taken, left = new[: bound(new)], set(new[bound(new) :])
        band_start = min([self._started, *(file.modified for file in left)]) - BAND_SECONDS
        band_start = max(band_start, after.band_start) if after else band_start
        passed = {*files, *(after.in_band if after else ())} - left
        if context in self._files:
            passed |= self._files[context].in_band
        in_band = frozenset(file for file in passed if file.modified > band_start)
        self._files[context] = FilePosition(self._started, band_start, in_band)
        return taken

    def key_range(self, context: str) -> tuple[list[Any] | None, list[Any] | None]:
        """The bookmark keys after which, and up to which, a JDBC source is read."""
        if self._mode == "disable" or not context:
            return None, None
        return self._after.keys.get(context), self._until.keys.get(context) if self._until else None

    def pass_keys(self, context: str, keys: list[Any]) -> None:
        self._keys[context] = keys

    def commit(self, run_id: str) -> None:
        if self._mode == "enable":
            after = self._after
            self._bookmark.move(
                State(after.files | self._files, after.keys | self._keys, run_id, after.run_id, after.run + 1)
            )

    def _state_at(self, run_id: str, run_ids: Sequence[str]) -> State:
        """A run id stands for the last committed run at or before it."""
        earlier = run_ids[: run_ids.index(run_id) + 1] if run_id in run_ids else []
        return self._bookmark.find(next((id_ for id_ in reversed(earlier) if id_ in self._bookmark.history), run_id))
