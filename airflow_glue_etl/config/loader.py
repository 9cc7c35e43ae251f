"""A folder of pipelines: its files, and the rules that hold between them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from airflow_glue_etl.config.document import Document, read_document
from airflow_glue_etl.config.pipeline import Pipeline
from airflow_glue_etl.config.problems import ConfigError, Problem, suggest
from airflow_glue_etl.config.raw_pipeline import RawPipeline, raw_pipelines_of
from airflow_glue_etl.runtime.errors import PermanentError

MAX_CHAIN = 50

_SUFFIXES = (".yaml", ".yml")
_TELLING_KEYS = {"source", "target", "for_each", "schedule", "job", "aws", "redshift"}


@dataclass
class Project:
    folder: Path
    pipelines: dict[str, Pipeline] = field(default_factory=dict)
    broken: dict[str, list[Problem]] = field(default_factory=dict)
    """The faults of each pipeline that cannot run, by a name that is valid as a DAG's id."""
    raw_pipelines: dict[str, RawPipeline] = field(default_factory=dict)
    """What was written for each pipeline, sound or not, unless its file could not be read."""
    skipped: list[Path] = field(default_factory=list)
    """YAML files that are not pipelines."""

    def reject(self, name: str, problems: Iterable[Problem]) -> None:
        self.pipelines.pop(name, None)
        self.broken.setdefault(re.sub(r"(?a)[^\w.-]|\.(?=\.)", "_", name)[:200], []).extend(problems)

    def refuse(self, name: str, key: str, message: str) -> None:
        self.reject(name, [self.raw_pipelines[name].problem(tuple(key.split(".")), message)])


def load_project(folder: str | os.PathLike[str], only: str | None = None) -> Project:
    """Every pipeline in a folder and below, or `only` one and those upstream of it. Faults are kept, not raised."""
    project = Project(Path(folder).absolute())
    if not project.folder.is_dir():
        raise PermanentError(f"{project.folder} is not a folder. Give the folder that holds the pipelines' YAML files.")
    files = _Files(project)
    if only is None:
        files.read()
        for name, raws in files.raw_pipelines.items():
            _validate(project, name, raws)
    while only and only not in project.raw_pipelines:
        files.read(named_for=only)
        if only not in files.raw_pipelines and only not in project.broken:
            files.read()
        _validate(project, only, files.raw_pipelines.get(only, []))
        only = project.pipelines[only].source.pipeline if only in project.pipelines else None
    _refuse_shared_jobs(project)
    _refuse_shared_queues(project)
    _link(project)
    return project


def load_pipeline(folder: str | os.PathLike[str], name: str) -> Pipeline:
    """One pipeline, linked to those upstream. If their files are named for them, no other pipeline's file is read."""
    project = load_project(folder, only=name)
    if name not in project.pipelines:
        project = load_project(folder)
    if name in project.broken:
        raise ConfigError(project.broken[name])
    if name not in project.pipelines:
        raise PermanentError(f"{project.folder} has no pipeline {name!r}{suggest(name, project.raw_pipelines) or '.'}")
    return project.pipelines[name]


def downstream_of(pipeline: Pipeline) -> list[Pipeline]:
    """The pipelines that this one feeds, directly or not, nearest first. It reads the whole folder."""
    others = load_project(pipeline.project).pipelines.values() if pipeline.project else ()
    fed = [other for other in others if any(upstream.name == pipeline.name for upstream in other.upstreams)]
    return sorted(fed, key=lambda other: len(other.upstreams))


class _Files:
    """Reads a project's files into raw pipelines, each file once at most."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.raw_pipelines: dict[str, list[RawPipeline]] = defaultdict(list)
        self.unread = dict(_walk(str(project.folder), (), set()))
        self.defaults: dict[str, Document] = {}

    def read(self, named_for: str | None = None) -> None:
        for path in list(self.unread):
            stem = path.rpartition(os.sep)[2].rpartition(".")[0]
            if named_for is None or f"{named_for}_".startswith(f"{stem}_"):
                try:
                    self._read(Path(path), self.unread.pop(path))
                except ConfigError as error:
                    self.project.reject(stem, error.problems)

    def _read(self, file: Path, defaults: tuple[str, ...]) -> None:
        document = read_document(file)
        if not _is_pipeline(document.values):
            self.project.skipped.append(file)
            return
        for path in defaults:
            if path not in self.defaults:
                self.defaults[path] = _read_defaults(Path(path))
        for raw in raw_pipelines_of(document, [self.defaults[path] for path in defaults]):
            self.raw_pipelines[raw.name].append(raw)


def _walk(folder: str, defaults: tuple[str, ...], seen: set[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each YAML file, with the defaults files that apply to it."""
    if (real := os.path.realpath(folder)) in seen:
        return
    seen.add(real)
    names = sorted((entry.name, entry.is_dir()) for entry in os.scandir(folder) if entry.name[0] not in "._")
    own = [f"defaults{suffix}" for suffix in _SUFFIXES]
    defaults += tuple(folder + os.sep + name for name, _ in names if name.lower() in own)
    for name, is_folder in names:
        if is_folder:
            yield from _walk(folder + os.sep + name, defaults, seen)
        elif name.lower().endswith(_SUFFIXES) and name.lower() not in own:
            yield folder + os.sep + name, defaults


def _read_defaults(file: Path) -> Document:
    """A fault here is the fault of each pipeline below, under that pipeline's own name."""
    try:
        document = read_document(file)
    except ConfigError as error:
        return Document(file, None, problems=error.problems)
    if not isinstance(document.values or {}, dict):
        return Document(file, None, problems=[Problem(file, 1, "", "should hold keys with values, as a pipeline does")])
    document.values = document.values or {}
    return document


def _is_pipeline(values: Any) -> bool:
    if not isinstance(values, dict):
        return False
    keys = {key.lower() for key in values}
    return bool(keys & _TELLING_KEYS) or all(get_close_matches(key, keys, cutoff=0.7) for key in ("source", "target"))


def _validate(project: Project, name: str, raws: list[RawPipeline]) -> None:
    for index, raw in enumerate(raws):
        project.raw_pipelines[name] = raw
        try:
            pipeline = raw.validate(project.folder)
        except ConfigError as error:
            project.reject(name, error.problems)
        else:
            if name not in project.broken:
                project.pipelines[name] = pipeline
        if len(raws) > 1:
            other = raws[index - 1].document.file
            project.refuse(name, "name", f"{name!r} is also the name of a pipeline in {other}; rename one")


def _refuse_shared_jobs(project: Project) -> None:
    users = defaultdict(list)
    for name, pipeline in project.pipelines.items():
        if pipeline.job.name and pipeline.job.type == "spark":
            users[pipeline.job.name, pipeline.aws.conn_id, pipeline.aws.region].append(name)
    for (job, *_), names in users.items():
        for index, name in enumerate(names if len(names) > 1 else []):
            reason = "a job has one bookmark, so each would skip the files that the other has read"
            project.refuse(name, "job.name", f"the pipeline {names[index - 1]} also runs {job!r}, and {reason}")


def _refuse_shared_queues(project: Project) -> None:
    users = defaultdict(list)
    for name, pipeline in project.pipelines.items():
        if pipeline.on_arrival and pipeline.on_arrival.queue:
            users[pipeline.on_arrival.queue].append(name)
    for names in users.values():
        for index, name in enumerate(names if len(names) > 1 else []):
            reason = "each would delete the messages that the other waits for"
            project.refuse(
                name, "on_arrival.queue", f"the pipeline {names[index - 1]} has the same queue, and {reason}"
            )


def _link(project: Project) -> None:
    """Give each pipeline its upstream, those nearest the source first."""
    feeds = {name: pipeline.source.pipeline for name, pipeline in project.pipelines.items() if pipeline.source.pipeline}
    chains = {name: [name] for name in feeds}
    for chain in chains.values():
        while chain[-1] in feeds and chain[-1] not in chain[:-1] and len(chain) <= MAX_CHAIN:
            chain.append(feeds[chain[-1]])
    for name, chain in sorted(chains.items(), key=lambda pair: len(pair[1])):
        upstream = feeds[name]
        if chain[-1] == name:
            project.refuse(name, "source.pipeline", f"makes a cycle: {' ← '.join(chain)}")
        elif len(chain) > MAX_CHAIN:
            project.refuse(name, "source.pipeline", f"makes a chain of more than {MAX_CHAIN} pipelines")
        elif upstream in project.broken:
            project.refuse(name, "source.pipeline", f"names {upstream}, which has a fault; fix that pipeline first")
        elif upstream not in project.pipelines:
            others = project.raw_pipelines.keys() - {name}
            project.refuse(name, "source.pipeline", f"no pipeline is named {upstream!r}{suggest(upstream, others)}")
        else:
            linked = project.pipelines[name].model_copy(update={"upstream": project.pipelines[upstream]})
            project.pipelines[name] = linked
            for key, message in linked.conflicts():
                project.refuse(name, key, message)
