"""How far a role's grants go beyond the pipelines that it has now, so that the next one needs no new policy."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import takewhile

from airflow_glue_etl.cli.iam.policy import ArnScope, Condition, literal
from airflow_glue_etl.config import Pipeline, Quality
from airflow_glue_etl.glue.resources import OWNER_TAG
from airflow_glue_etl.pipeline.sources import source_of
from airflow_glue_etl.pipeline.targets import target_of
from airflow_glue_etl.runtime.s3 import split_url

_ANY_HASH = "?" * 8


class Reach:
    """No grant is widened over a folder of another role's pipeline, and none to write over a source."""

    def __init__(self, own: Sequence[Pipeline], others: Sequence[Pipeline], sources: set[str], exact: bool) -> None:
        """`others` have another role of this kind. `sources` are the folders of files of all pipelines."""
        self._targets, self._has_rivals = _targets(own), bool(others)
        self._over_sources = _common_parents(filter(None, (pipeline.source.path for pipeline in own)))
        self._over_targets = _common_parents(self._targets)
        unread, unwritten = _folders(others) - _folders(own), _targets(others) | sources
        self._may_read = cache(lambda folder: not (exact or any(each.startswith(folder) for each in unread)))
        self._is_spared = cache(
            lambda folder: any(each.startswith(folder) or folder.startswith(each) for each in unwritten)
        )

    def covers_more(self, pipeline: Pipeline) -> bool:
        """Whether the grants hold for every pipeline with its staging folder."""
        return self._may_write(pipeline.aws.staging)

    def staging(self, pipeline: Pipeline) -> str:
        return pipeline.aws.staging if self.covers_more(pipeline) else pipeline.root

    def input_of(self, pipeline: Pipeline, folder: str) -> str | None:
        """None if it is another pipeline's output that the role has anyway."""
        if not pipeline.source.path:
            return None if folder in self._targets else folder
        return next(filter(self._may_read, [self._over_sources[split_url(folder)[0]], _parent(folder)]), folder)

    def to_write(self, folder: str) -> str:
        return next(filter(self._may_write, [self._over_targets[split_url(folder)[0]], _parent(folder)]), folder)

    def beside(self, file: str) -> str:
        """For reading a script or a library. One at the top of its bucket does not open the bucket."""
        folder = _parent(file)
        return folder if split_url(folder)[1] and self._may_read(folder) else file

    def name(self, pipeline: Pipeline, own: str) -> str:
        """For a job, crawler or queue that ends in the pipeline's hash."""
        return f"*-{_ANY_HASH}" if self.covers_more(pipeline) else own

    def database(self, pipeline: Pipeline, name: str) -> str:
        is_own = name == pipeline.catalog_database and not pipeline.crawler.database
        return f"*_{_ANY_HASH}" if is_own and self.covers_more(pipeline) and not self._has_rivals else name

    def crawled_tables(self, pipeline: Pipeline, place: ArnScope) -> list[str]:
        """Only Glue knows which database an existing crawler writes to."""
        return place.tables("*" if pipeline.crawler.name else self.database(pipeline, pipeline.catalog_database))

    def results(self, pipeline: Pipeline, quality: Quality) -> str:
        dataset = "" if self.covers_more(pipeline) else f"{quality.dataset}/"
        return f"{quality.results_folder(pipeline.aws.staging)}dataset={dataset}"

    def owned(self, pipeline: Pipeline) -> Condition | None:
        """A request that makes a resource with tags has them as the resource's, too."""
        return self._tagged("ResourceTag", pipeline) if self.covers_more(pipeline) else None

    def claimed(self, pipeline: Pipeline) -> Condition:
        return self._tagged("RequestTag", pipeline)

    def _tagged(self, kind: str, pipeline: Pipeline) -> Condition:
        return {"StringLike": {f"aws:{kind}/{OWNER_TAG}": f"{literal(pipeline.aws.staging)}*"}}

    def _may_write(self, folder: str) -> bool:
        return self._may_read(folder) and not self._is_spared(folder)


def _targets(pipelines: Sequence[Pipeline]) -> set[str]:
    return {folder for pipeline in pipelines if (folder := target_of(pipeline).folder)}


def _folders(pipelines: Sequence[Pipeline]) -> set[str]:
    return {url for each in pipelines for url in (each.root, source_of(each).folder, target_of(each).folder) if url}


def _parent(url: str) -> str:
    """The top of a bucket is its own."""
    return url.rstrip("/").rpartition("/")[0] + "/" if split_url(url)[1] else url


def _common_parents(urls: Iterable[str]) -> dict[str, str]:
    """By bucket, the deepest folder that holds them all."""
    found: dict[str, list[str]] = {}
    for url in urls:
        bucket, steps = split_url(url)[0], _parent(url).split("/")[:-1]
        pairs = zip(steps, found.get(bucket, steps), strict=False)
        found[bucket] = [step for step, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
    return {bucket: "/".join([*steps, ""]) for bucket, steps in found.items()}
