"""What is settled before the job starts, so that a faulty suite costs no Glue time."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from airflow_glue_etl.runtime.columns import normalise_name
from airflow_glue_etl.runtime.quality.kinds import GX_REQUIREMENT, REFERENCE
from airflow_glue_etl.runtime.quality.result import layer_of
from airflow_glue_etl.runtime.quality.suite import Expectation, Suite, SuiteError, read_suite, shorten
from airflow_glue_etl.runtime.s3 import Objects

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

_NAME = re.compile(r"([\w-]+)\.([\w.-]+)\.(v?\d+|latest)")


@dataclass(frozen=True)
class QualityPlan:
    """The content of `JobSpec.quality`."""

    suite: str
    """Never `latest`."""
    url: str
    """A copy of the suite as it was checked."""
    layer: str
    dataset: str
    threshold: float
    results: str
    references: list[dict[str, Any]]

    def load(self, objects: Objects) -> Suite:
        """The suite, with the referential checks at its end."""
        suite = read_suite(objects.read(self.url), self.suite, self.url)
        references = [Expectation(REFERENCE, arguments) for arguments in self.references]
        return Suite(suite.name, [*suite.expectations, *references], suite.parameters)


@dataclass(frozen=True)
class CheckedSuite:
    plan: QualityPlan
    body: bytes
    modules: list[str]
    """The requirements to add to `--additional-python-modules`."""

    def upload(self, objects: Objects) -> None:
        """The job reads a copy, so that a later edit cannot reach it unchecked and a result names its exact suite."""
        objects.write(self.plan.url, self.body)


def check_suite(
    quality: Mapping[str, Any], *, folder: Path, root: str, s3: S3Client, staging: str | None = None
) -> CheckedSuite:
    """Find and check a pipeline's suite. Reads only.

    `quality` holds the values of `Pipeline.quality`. Unless it names a folder for results they go under `staging`,
    where one Athena table covers every pipeline, or failing that under `root`.
    """
    if not (parts := _NAME.fullmatch(quality["suite"])):
        raise SuiteError(f"{quality['suite']!r} is not a suite's name. Write layer.dataset.version: silver.orders.v3.")
    layer, dataset, version = parts.groups()
    threshold = layer_of(layer).threshold if quality.get("threshold") is None else quality["threshold"]
    if threshold is None:
        raise SuiteError(f"{quality['suite']}: set `quality.threshold`, as {layer!r} is not bronze, silver or gold.")
    objects, suites = Objects(s3), quality.get("suites") or "suites/"
    suite_folder = _SuiteFolder(objects, suites if suites.startswith("s3://") else folder / suites)
    name = suite_folder.latest(f"{layer}.{dataset}.") if version == "latest" else quality["suite"]
    body = suite_folder.read(name)
    suite = read_suite(body, name, suite_folder.path(name))
    plan = QualityPlan(
        name,
        f"{root}suites/{name}-{sha256(body).hexdigest()[:16]}.json",
        layer,
        dataset,
        threshold,
        results=quality.get("results") or f"{staging or root}quality-results/",
        references=[_reference(**reference) for reference in quality.get("references", [])],
    )
    return CheckedSuite(plan, body, [GX_REQUIREMENT] if suite.needs_gx else [])


def _reference(columns: Iterable[str], table: str, table_columns: Iterable[str] = ()) -> dict[str, Any]:
    own = [*map(normalise_name, columns)]
    return {"column_list": own, "table": table, "table_columns": [*map(normalise_name, table_columns)] or own}


@dataclass(frozen=True)
class _SuiteFolder:
    """A folder of suites, on disk or in S3."""

    objects: Objects
    folder: Path | str

    def path(self, name: str) -> str:
        return f"{str(self.folder).rstrip('/')}/{name}.json"

    def names(self) -> list[str]:
        if isinstance(self.folder, Path):
            return sorted(file.stem for file in self.folder.glob("*.json"))
        prefix = self.folder.rstrip("/") + "/"
        files = (item.url.removeprefix(prefix) for item in self.objects.list(prefix))
        return [file.removesuffix(".json") for file in files if file.endswith(".json") and "/" not in file]

    def latest(self, stem: str) -> str:
        numbered = [name for name in self.names() if re.fullmatch(re.escape(stem) + r"v?\d+", name)]
        if not numbered:
            raise self._missing(f"{stem}v<number>")
        return max(numbered, key=lambda name: int(name.removeprefix(stem).lstrip("v")))

    def read(self, name: str) -> bytes:
        if isinstance(self.folder, Path):
            file = Path(self.path(name))
            body = file.read_bytes() if file.is_file() else None
        else:
            body = self.objects.find(self.path(name))
        if body is None:
            raise self._missing(name)
        return body

    def _missing(self, name: str) -> SuiteError:
        return SuiteError(
            f"The suite {self.path(name)} does not exist. Put it there, or correct `quality.suite` or "
            f"`quality.suites`. That folder has {shorten(', '.join(self.names()), 300) or 'no suites'}."
        )
