"""Find and check a pipeline's suite before the job starts, so that a faulty one costs no Glue time."""

import re
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from airflow_glue_etl.config import Pipeline, Quality
from airflow_glue_etl.runtime.quality.gate_plan import QualityPlan
from airflow_glue_etl.runtime.quality.kinds import GX_REQUIREMENT
from airflow_glue_etl.runtime.quality.result import layer_of
from airflow_glue_etl.runtime.quality.suite import SuiteError, read_suite, shorten
from airflow_glue_etl.runtime.s3 import Objects


@dataclass(frozen=True)
class CheckedSuite:
    plan: QualityPlan
    body: bytes
    modules: list[str]
    """The requirements to add to `--additional-python-modules`."""

    def upload(self, objects: Objects) -> None:
        """The job reads a copy, so that a later edit cannot reach it unchecked and a result names its exact suite."""
        objects.write(self.plan.url, self.body)


def check_suite(pipeline: Pipeline, quality: Quality, objects: Objects) -> CheckedSuite:
    """Reads only."""
    folder = quality.suites
    suites = _SuiteFolder(objects, folder if folder.startswith("s3://") else pipeline.folder / folder)
    name = suites.latest(f"{quality.layer}.{quality.dataset}.") if quality.suite.endswith(".latest") else quality.suite
    body = suites.read(name)
    suite = read_suite(body, name, suites.path(name))
    threshold = layer_of(quality.layer).threshold if quality.threshold is None else quality.threshold
    assert threshold is not None  # `Quality` asks for one where the layer has none
    plan = QualityPlan(
        name,
        f"{pipeline.root}suites/{name}-{sha256(body).hexdigest()[:16]}.json",
        quality.layer,
        quality.dataset,
        threshold,
        results=quality.results_folder(pipeline.aws.staging),
        references=[
            {"column_list": each.columns, "table": each.table, "table_columns": each.table_columns}
            for each in quality.references
        ],
    )
    return CheckedSuite(plan, body, [GX_REQUIREMENT] if suite.needs_gx else [])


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
