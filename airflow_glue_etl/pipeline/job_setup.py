"""The Glue job that a pipeline's configuration asks for, and the code that goes with it."""

import io
import logging
import re
import zipfile
from hashlib import sha256
from pathlib import Path
from typing import Any

from airflow_glue_etl.aws.waiting import Result
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.glue.job_definition import JobDefinition
from airflow_glue_etl.glue.runs import Run, usage
from airflow_glue_etl.pipeline.sources import source_of
from airflow_glue_etl.redshift.sql.target import implied_optional
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.spec import JobSpec, TransformSpec
from airflow_glue_etl.runtime.store.folder import Store

log = logging.getLogger(__name__)

_PACKAGE = Path(__file__).parents[1]
_SHIPPED = ("__init__.py", "runtime/**/*.py")


def job_spec(pipeline: Pipeline, quality: dict[str, Any] | None = None) -> JobSpec:
    source, target, transform = source_of(pipeline), pipeline.target, pipeline.transform
    if target is None:
        raise PermanentError(f"{pipeline.name} has no target, so it seals no batches.")
    optional = [name for name, column in pipeline.columns.items() if column.optional]
    function = _function(pipeline)
    return JobSpec(
        pipeline=pipeline.name,
        root=pipeline.root,
        source=source.address,
        format=source.format,
        options=pipeline.source.read_options,
        columns={name: column.type for name, column in pipeline.columns.items() if column.type},
        optional=sorted({*optional, *implied_optional(target.delete_when)}),
        key=list(target.key),
        version=target.version,
        mode=target.mode,
        on_bad_rows=pipeline.on_bad_rows,
        max_bad_rows=pipeline.max_bad_rows,
        transform=TransformSpec(
            transform.rename,
            transform.drop,
            transform.filter,
            transform.sql,
            function and f"{function[1]}:{function[2]}",
        ),
        quality=quality,
        target_path=target.path,
        schema_change=target.schema_change,
        on_rewrite=pipeline.on_rewrite,
        delete_when=target.delete_when,
        insert_only=list(target.insert_only),
        function_code=sha256(function[0].read_bytes() + function[2].encode()).hexdigest() if function else "",
    )


def _function(pipeline: Pipeline) -> tuple[Path, str, str] | None:
    """The transform function's file, the module that it becomes in the job, and its name."""
    if not pipeline.transform.function:
        return None
    file, _, name = pipeline.transform.function.rpartition(":")
    if not (path := pipeline.folder / file).is_file():
        raise PermanentError(f"transform.function of {pipeline.name} is in {path}, which does not exist.")
    return path, re.sub(r"\W", "_", f"transform_{Path(file).stem}"), name


def _library(pipeline: Pipeline) -> bytes:
    """The same sources give the same bytes, so the job is updated only when its code has changed."""
    sources = {str(path.relative_to(_PACKAGE.parent)): path for pattern in _SHIPPED for path in _PACKAGE.glob(pattern)}
    if function := _function(pipeline):
        sources[f"{function[1]}.py"] = function[0]
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, path in sorted(sources.items()):
            archive.writestr(zipfile.ZipInfo(name), path.read_bytes())
    return content.getvalue()


def job_definition(pipeline: Pipeline) -> JobDefinition | None:
    """None for a job that exists under a name. The built-in job lacks its `job_files`."""
    job = pipeline.job
    if job.name:
        return None
    script = job.script or _PACKAGE / "runtime" / "spark" / "script.py"
    return JobDefinition(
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
        python_modules=job.python_modules,
        connections=source_of(pipeline).connections,
        options=job.options,
        owner=pipeline.root,
    )


def job_files(pipeline: Pipeline, quality: dict[str, Any] | None) -> dict[str, tuple[str, bytes]]:
    """The built-in job's code and settings, for `JobDefinition.files`."""
    return {
        "--extra-py-files": ("airflow_glue_etl.zip", _library(pipeline)),
        "--spec": ("spec.json", job_spec(pipeline, quality).encode()),
    }


def sealed_by(store: Store, run: Run) -> Result:
    """For the task's result: the last batch that a run sealed, and the rows of all."""
    batches = store.manifests(batch for batch in store.batch_ids() if batch.endswith(run["Id"]))
    result: Result = {"batch": None, "rows": sum(batch.rows for batch in batches)}
    if batches:
        quarantined = sum(batch.rows_quarantined for batch in batches)
        result.update(batch=batches[-1].id, quarantined=quarantined, quality=batches[-1].quality)
    log.info("Used %g DPU-seconds for %s rows.", usage(run)["dpu_seconds"], f"{result['rows']:,}")
    return result
