"""Where a pipeline stands, from S3 and Glue alone, so that the warehouse may sleep."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.glue.bookmark import OPTION, Bookmark
from airflow_glue_etl.glue.job_definition import find_job
from airflow_glue_etl.glue.runs import LIVE, Run, argument, runs_of, usage
from airflow_glue_etl.pipeline.targets import target_of
from airflow_glue_etl.runtime.errors import PERMANENT_MARK
from airflow_glue_etl.runtime.quality.publish import latest_result
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.notes import DiscardedBatches, RemovedBatches
from airflow_glue_etl.runtime.store.receipt import COUNTS


@dataclass(frozen=True)
class Status:
    pipeline: str
    job: str
    bookmark: str | None
    """The run at whose end it stands, or `start`. None if the job does not exist."""
    runs: list[dict[str, Any]]
    """Newest first."""
    pending: list[str]
    last_load: dict[str, int] | None
    quality: dict[str, Any] | None
    notice: str | None

    @property
    def outstanding(self) -> bool:
        return bool(self.pending) or any(run["state"] not in (*LIVE, "SUCCEEDED") for run in self.runs[:1])


def status(aws: Clients, pipeline: Pipeline, run_count: int) -> Status:
    store, job = Store(aws.s3, pipeline.root), pipeline.job_name
    exists = find_job(aws, job) is not None
    runs = list(islice(runs_of(aws, job), run_count)) if exists else []
    target = target_of(pipeline)
    sealed, loaded = target.batch_ids(store), target.receipt(store).batches
    done, removed = {*loaded, *store.read(DiscardedBatches).batches}, store.read(RemovedBatches).through
    recent = {run["Id"] for run in runs}
    rows: Counter[str] = Counter()
    for manifest in store.manifests(batch for batch in sealed if batch.partition("-")[2] in recent):
        rows[manifest.run_id] += manifest.rows
    newest = max((entry["load_number"] for entry in loaded.values()), default=None)
    last = [entry for entry in loaded.values() if entry["load_number"] == newest]
    result = latest_result(store) if pipeline.quality else None
    return Status(
        pipeline.name,
        job,
        Bookmark(aws, job).position() if exists else None,
        [{**describe_run(run), "rows": rows.get(run["Id"])} for run in runs],
        [batch for batch in sealed if batch not in done and batch > removed],
        {name: sum(entry.get(name, 0) for entry in last) for name in COUNTS} if last else None,
        {name: getattr(result, name) for name in ("suite", "score", "threshold", "status", "headline")}
        if result
        else None,
        target.mixed_rules(store),
    )


def describe_run(run: Run) -> dict[str, Any]:
    return {
        "id": run["Id"],
        "started": run["StartedOn"],
        "state": run["JobRunState"],
        "bookmark": argument(run, OPTION).removeprefix("job-bookmark-"),
        **usage(run),
        "error": run.get("ErrorMessage", "").replace(PERMANENT_MARK, "") or None,
    }
