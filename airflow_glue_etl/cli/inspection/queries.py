"""Ask a local Spark, if there is one, about the pipelines' filters and queries."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from airflow_glue_etl.config import Project
from airflow_glue_etl.config.problems import Problem
from airflow_glue_etl.config.values import VARIABLE
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.sandbox.spark.java import find_java_home


def query_problems(project: Project) -> tuple[list[Problem], list[Problem]]:
    """Errors and warnings."""
    texts = {
        (name, setting): text
        for name, pipeline in project.pipelines.items()
        for setting in ("filter", "sql")
        if (text := getattr(pipeline.transform, setting)) and not VARIABLE.search(text)
    }
    if not texts or not find_spec("pyspark"):
        return [], []

    def problem(name: str, setting: str, message: str) -> Problem:
        return project.raw_pipelines[name].problem(("transform", setting), message)

    distinct = list({(setting, text) for (_, setting), text in texts.items()})
    try:
        faults = dict(zip(distinct, _rehearse(distinct), strict=True))
    except PermanentError as error:
        return [], [problem(*next(iter(texts)), f"no filter or query was checked. {error}")]
    return [problem(*place, fault) for place, text in texts.items() if (fault := faults[place[1], text])], []


def _rehearse(texts: list[tuple[str, str]]) -> list[str | None]:
    """In a process and a folder of its own, so that Spark leaves nothing behind."""
    with TemporaryDirectory() as folder:
        answer = Path(folder, "faults.json")
        ended = subprocess.run(
            [sys.executable, "-m", "airflow_glue_etl.runtime.spark.rehearsal", answer],
            input=json.dumps(texts),
            env={**os.environ, "JAVA_HOME": str(find_java_home()), "SPARK_LOCAL_IP": "127.0.0.1"},
            cwd=folder,
            capture_output=True,
            text=True,
            check=False,
        )
        if not answer.exists():
            raise PermanentError(f"Spark failed: {' '.join(ended.stderr.splitlines()[-1:])}")
        return list(json.loads(answer.read_text()))
