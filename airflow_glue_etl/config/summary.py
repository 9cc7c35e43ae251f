"""A pipeline in a few lines of Markdown, for its page in Airflow."""

from airflow_glue_etl.config.pipeline import Pipeline
from airflow_glue_etl.config.rows import Source, Target
from airflow_glue_etl.config.values import VARIABLE

_MODES = {
    "upsert": "new keys are inserted and known keys updated",
    "append": "rows are added, and a file read again replaces its own",
    "snapshot": "the newest delivery is the whole table",
    "scd2": "every version of a row is kept",
}


def summarise(pipeline: Pipeline) -> str:
    target, quality = pipeline.target, pipeline.quality
    facts = {
        "Source": _source(pipeline.source),
        "Target": _code(target.path or target.table) if target else "written by the job itself",
        "Mode": target and _mode(target),
        "Bad rows": "fail the run" if pipeline.on_bad_rows == "fail" else "are quarantined",
        "Quality suite": quality and _code(quality.suite),
        # The job's name is made from the staging folder, which a Variable hides until a task runs.
        "Glue job": not VARIABLE.search(pipeline.root) and _code(pipeline.job_name),
        "State": _code(pipeline.root),
    }
    listing = "".join(f"- **{name}:** {fact}\n" for name, fact in facts.items() if fact)
    advice = "To read files again, trigger a run and choose a **Bookmark** in the form.\n"
    return "\n".join([f"{pipeline.description}\n", listing, advice] if pipeline.description else [listing, advice])


def _source(source: Source) -> str:
    if source.jdbc:
        return f"the table {_code(source.jdbc.table)}, through {_code(source.jdbc.connection)}"
    if source.dynamodb:
        return f"the DynamoDB table {_code(source.dynamodb.table)}"
    return f"the pipeline {_code(source.pipeline)}" if source.pipeline else f"{_code(source.path)} ({source.format})"


def _mode(target: Target) -> str:
    key = f" by {', '.join(map(_code, target.key))}" if target.key else ""
    version = f"; the highest {_code(target.version)} wins" if target.version else ""
    return f"{target.mode}{key}: {_MODES[target.mode]}{version}"


def _code(text: str | None) -> str:
    """No backtick or line break may end the span early and let the rest be read as markup."""
    return "`" + " ".join(str(text).replace("`", "'").split()) + "`"
