"""What one file on disk shows of its columns, read as a load would read it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from airflow_glue_etl.runtime.columns import ColumnType
from airflow_glue_etl.runtime.sealer.chunks import Chunk
from airflow_glue_etl.runtime.sealer.survey import Survey
from airflow_glue_etl.runtime.spec import JobSpec
from airflow_glue_etl.runtime.store.records import SourceFile

MAX_SAMPLE_BYTES = 50 * 10**6


@dataclass(frozen=True)
class Sample:
    types: dict[str, ColumnType]
    """Empty if the file has no rows."""
    chunks: list[Chunk]


def read_sample(path: Path, url: str, spec: JobSpec, table_columns: Mapping[str, str]) -> Sample:
    survey = Survey(spec, {SourceFile(url, "", 0, 0, 0, url, 0): path}, table_columns)
    chunks = list(survey.run())
    return Sample(survey.types([]), chunks)
