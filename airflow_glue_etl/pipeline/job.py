"""The Glue job that a pipeline's configuration asks for, and the code that goes with it."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.glue.job_definition import JobDefinition
from airflow_glue_etl.pipeline.connections import job_connections
from airflow_glue_etl.pipeline.table import table_target
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.spec import JobSpec, Transform

_PACKAGE = Path(__file__).parents[1]
_SHIPPED = ("__init__.py", "runtime/**/*.py")


def source_address(pipeline: Pipeline) -> str:
    """The folder that the rows come from, or a name for their database table."""
    source, upstream = pipeline.source, pipeline.upstream
    if source.jdbc:
        return f"jdbc://{source.jdbc.connection}/{source.jdbc.table}"
    if source.dynamodb:
        return f"dynamodb://{source.dynamodb.table}"
    return str(upstream.target.path if upstream and upstream.target else source.path)


def job_spec(pipeline: Pipeline, quality: dict[str, Any] | None = None) -> JobSpec:
    source, target, transform = pipeline.source, pipeline.target, pipeline.transform
    if target is None:
        raise PermanentError(f"{pipeline.name} has no target, so it seals no batches.")
    optional = [name for name, column in pipeline.columns.items() if column.optional]
    function = _function(pipeline)
    return JobSpec(
        pipeline=pipeline.name,
        root=pipeline.root,
        source=source_address(pipeline),
        format=source.format if source.path else "pipeline" if source.pipeline else "database",
        options=source.read_options,
        columns={name: column.type for name, column in pipeline.columns.items() if column.type},
        optional=sorted({*optional, *([] if target.path else table_target(pipeline).implied_optional)}),
        key=list(target.key),
        version=target.version,
        mode=target.mode,
        on_bad_rows=pipeline.on_bad_rows,
        transform=Transform(
            transform.rename,
            transform.drop,
            transform.filter,
            transform.sql,
            function and f"{function[1]}:{function[2]}",
        ),
        quality=quality,
        target_path=target.path,
        schema_change=target.schema_change,
    )


def _function(pipeline: Pipeline) -> tuple[Path, str, str] | None:
    """The transform function's file, the module that it becomes in the job, and its name."""
    if not pipeline.transform.function:
        return None
    file, _, name = pipeline.transform.function.rpartition(":")
    return pipeline.folder / file, re.sub(r"\W", "_", f"transform_{Path(file).stem}"), name


def _library(pipeline: Pipeline) -> bytes:
    """The same sources give the same bytes, so the job is updated only when its code has changed."""
    sources = {str(path.relative_to(_PACKAGE.parent)): path for pattern in _SHIPPED for path in _PACKAGE.glob(pattern)}
    if function := _function(pipeline):
        if not function[0].is_file():
            raise PermanentError(f"transform.function of {pipeline.name} is in {function[0]}, which does not exist.")
        sources[f"{function[1]}.py"] = function[0]
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, path in sorted(sources.items()):
            archive.writestr(zipfile.ZipInfo(name), path.read_bytes())
    return content.getvalue()


def job_definition(
    pipeline: Pipeline, quality: dict[str, Any] | None = None, modules: tuple[str, ...] = ()
) -> JobDefinition | None:
    """None for a job that exists under a name."""
    job = pipeline.job
    if job.name:
        return None
    script = job.script or _PACKAGE / "runtime" / "spark" / "script.py"
    definition = JobDefinition(
        role=str(pipeline.aws.role),
        script=script if str(script).startswith("s3://") else pipeline.folder / script,
        staging=pipeline.root,
        type=job.type,
        glue_version=job.glue_version,
        worker_type=job.worker_type,
        workers=job.workers,
        auto_scaling=job.auto_scaling,
        flex=job.flex,
        timeout=job.timeout,
        arguments=job.arguments,
        python_modules=[*job.python_modules, *modules],
        connections=job_connections(pipeline),
        options=job.options,
        owner=pipeline.root,
    )
    if not job.built_in:
        return definition
    files: Mapping[str, tuple[str, bytes]] = {
        "--extra-py-files": ("airflow_glue_etl.zip", _library(pipeline)),
        "--spec": ("spec.json", job_spec(pipeline, quality).encode()),
    }
    return replace(definition, files=files)
