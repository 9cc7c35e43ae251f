"""A run's input where it comes with types: from an upstream pipeline or a database, and not from files."""

from __future__ import annotations

from dataclasses import dataclass, replace

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.spark.build import Gate, build_batch
from airflow_glue_etl.runtime.spark.rows import Rows, quoted
from airflow_glue_etl.runtime.spark.schema import Schema
from airflow_glue_etl.runtime.spark.work import Work
from airflow_glue_etl.runtime.store.records import Manifest, SourceFile


@dataclass(frozen=True)
class TypedInput:
    rows: Rows | None
    sources: list[SourceFile]
    complete: bool
    """Whether the source was read from its beginning."""
    ordered: bool = True
    """Whether the order of the rows says which is the newer."""

    def write(self, work: Work, gate: Gate | None) -> tuple[Manifest, dict[str, int]]:
        """Gives the manifest, and the first delivery that had each of the source's columns."""
        first = min((file.delivery for file in self.sources), default=0)
        seen = work.store.note("columns").get("columns", {})
        seen |= {name: first for name in (self.rows.types if self.rows else ()) if name not in seen}
        manifest = build_batch(work, Schema.load(work), self.rows, seen, gate)
        if manifest.rows and not (self.ordered or work.spec.version):
            _check_no_ties(work, manifest)
        return replace(manifest, sources=self.sources), seen


def _check_no_ties(work: Work, manifest: Manifest) -> None:
    key = list(map(quoted, work.spec.key))
    rows = work.spark.read.parquet(*(file.url for file in manifest.data)).select(*key)
    if tie := rows.groupBy(*key).count().toDF(*work.spec.key, "_rows").where("_rows > 1").first():
        values = ", ".join(f"{name} = {tie[name]}" for name in work.spec.key)
        raise DataError(
            f"{work.spec.source} has {tie['_rows']} rows with {values}, and nothing says which is the newest. "
            "Correct target.key, or set target.version."
        )
