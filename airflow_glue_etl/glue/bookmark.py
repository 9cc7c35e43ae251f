"""Translate what users ask of a bookmark into Glue's terms, where a named run is the last one *not* read again."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.glue.resources import if_exists
from airflow_glue_etl.glue.runs import Run, argument, find_run, first_attempt_id, runs_of
from airflow_glue_etl.runtime.errors import PermanentError

log = logging.getLogger(__name__)

OPTION = "--job-bookmark-option"
BEFORE = "--glue_etl_bookmark_before"
"""On each run that we start: the run at whose end the bookmark then stood, or `START`."""
START = "start"
ACTIONS = ("enable", "pause", "rewind", "reset", "disable")
_KINDS = {"pythonshell": "a Python shell job", "gluestreaming": "a streaming job", "glueray": "a Ray job"}


@dataclass(frozen=True)
class BookmarkRequest:
    action: str = "enable"
    run: str | None = None
    until: str | None = None

    def __post_init__(self) -> None:
        if self.action not in ACTIONS:
            raise PermanentError(f"bookmark is {self.action!r}, but must be one of {', '.join(ACTIONS)}.")
        if self.action == "rewind" and not self.run:
            raise PermanentError("bookmark 'rewind' needs `run`: the id of the first Glue run to read again.")
        if self.run and self.action not in ("pause", "rewind"):
            raise PermanentError(f"`run` goes with bookmark 'rewind' or 'pause', not {self.action!r}.")
        if self.until and not self.is_range:
            raise PermanentError("`until` goes with bookmark 'pause' and `run`. A rewind reads up to the present.")

    @classmethod
    def parse(cls, action: object, run: object, until: object) -> BookmarkRequest:
        """From a form or a template, where a value that was left out may be empty or the word None."""
        given = [None if str(value).strip() in ("", "None") else str(value).strip() for value in (action, run, until)]
        return cls((given[0] or "enable").lower(), given[1], given[2])

    @property
    def is_range(self) -> bool:
        return self.action == "pause" and self.run is not None

    @property
    def moves(self) -> bool:
        return self.action in ("rewind", "reset")

    @property
    def option(self) -> str:
        return f"job-bookmark-{'enable' if self.moves else self.action}"

    def require_support(self, name: str, job: Mapping[str, Any]) -> None:
        """Refuse, before anything is billed, a job on which Glue would silently do something else."""
        fixed = job.get("NonOverridableArguments", {})
        if fixed.get(OPTION, self.option) != self.option:
            problem = f"its non-overridable argument {OPTION} is {fixed[OPTION]}. Make that a default argument"
        elif self.action == "disable":
            return
        elif kind := _KINDS.get(job["Command"].get("Name", "")):
            problem = f"it is {kind}, and those have no bookmarks. Use bookmark 'disable'"
        elif job.get("ExecutionProperty", {}).get("MaxConcurrentRuns", 1) > 1:
            problem = "it allows concurrent runs, which corrupt a bookmark. Set its MaxConcurrentRuns to 1"
        else:
            return
        raise PermanentError(f"Glue job {name} cannot honour bookmark {self.action!r}: {problem}.")


class Bookmark:
    def __init__(self, aws: Clients, job: str) -> None:
        self.aws, self.job = aws, job

    def entry(self, run_id: str | None = None) -> Mapping[str, Any]:
        """The bookmark now, or as a run left it; empty if there is none."""
        which: dict[str, Any] = {"RunId": run_id} if run_id else {}
        return if_exists(self.aws.glue.get_job_bookmark, JobName=self.job, **which).get("JobBookmarkEntry") or {}

    def run_at(self, position: str | None) -> Run | None:
        """The run at whose end a position is, if Glue still remembers it."""
        return None if position in (None, START) else find_run(self.aws, self.job, first_attempt_id(str(position)))

    def position(self) -> str:
        return str(self.entry().get("RunId") or START)

    def move_to(self, position: str) -> None:
        if position == START:
            with suppress(self.aws.glue.exceptions.EntityNotFoundException):  # a job that never committed has none
                self.aws.glue.reset_job_bookmark(JobName=self.job)
        else:
            self.aws.glue.reset_job_bookmark(JobName=self.job, RunId=position)
        log.info(
            "Moved the bookmark of %s to %s.", self.job, "the start" if position == START else f"the end of {position}"
        )

    def destination(self, request: BookmarkRequest) -> str:
        return self.before(request.run) if request.run else START

    def before(self, run_id: str) -> str:
        """Where the bookmark stood when a run began."""
        run = self._run(first_attempt_id(run_id))
        if noted := argument(run, BEFORE):
            return noted
        if entry := self.entry(run_id):
            return str(entry.get("PreviousRunId") or START)
        earlier = (other for other in runs_of(self.aws, self.job) if other["StartedOn"] < run["StartedOn"])
        return next((other["Id"] for other in earlier if self.committed(other)), START)

    def committed(self, run: Run) -> bool:
        return bool(run["JobRunState"] == "SUCCEEDED" and self.entry(run["Id"]).get("RunId") == run["Id"])

    def was_read_from(self, position: str, runs: Iterable[Run]) -> bool:
        """Whether one of these runs took the bookmark on from there."""
        return any(self.committed(run) and self.before(run["Id"]) == position for run in runs)

    def range_arguments(self, first: str, last: str) -> dict[str, str]:
        advice = f'Use {{"bookmark": "rewind", "run": "{first}"}}, which reads from there to the present.'
        start, end = self.before(first), self._run(last)
        if start == START:
            raise PermanentError(
                f"Glue cannot replay a range that begins where the bookmark does, as {first} did. {advice}"
            )
        if end["StartedOn"] < self._run(first)["StartedOn"]:
            raise PermanentError(f"`until` ({last}) ran before `run` ({first}). Swap them.")
        if not self.committed(end):
            raise PermanentError(f"Glue cannot end a range at {last}, which did not move the bookmark. {advice}")
        return {"--job-bookmark-from": start, "--job-bookmark-to": last}

    def _run(self, run_id: str) -> Run:
        run = find_run(self.aws, self.job, run_id)
        if run is None:
            raise PermanentError(
                f"Glue job {self.job} has no run {run_id}. Give a Glue run id (jr_…) of the last 90 days, "
                "which `glue-etl status` lists, or use bookmark 'reset'."
            )
        return run
