"""Runs a job's script.

Java is what makes Spark slow to start, so a JVM is kept between runs. All else is new for each run: the Python
process, and the SparkContext that it makes in that JVM. A run that is killed takes its JVM with it.
"""

from __future__ import annotations

import os
import re
import sys
import tempfile
import threading
from pathlib import Path
from typing import NamedTuple

from airflow_glue_etl.sandbox.environment import aws_variables, isolated
from airflow_glue_etl.sandbox.gateway import REGION
from airflow_glue_etl.sandbox.glue.runs import ScriptFailed, SimulatedJobRun
from airflow_glue_etl.sandbox.protocol import AwsError, Json
from airflow_glue_etl.sandbox.spark.java import find_java_home, find_jdbc_driver
from airflow_glue_etl.sandbox.spark.processes import RUNTIME, Process
from airflow_glue_etl.sandbox.storage import SimulatedS3

PYTHON_VARIABLE = "GLUE_ETL_SANDBOX_PYTHON"

_FOREIGN = ("SPARK_", "PYSPARK_", "HADOOP_", "PYTHONPATH", "AIRFLOW")
# Glue acts on these itself, and does not hand them to the script.
_CONSUMED = ("--conf", "--extra-py-files", "--extra-files", "--additional-python-modules")
# Each run's session stays in the JVM, and a thousand of them fill its heap.
RUNS_OF_ONE_JVM = 200


class Engine(NamedTuple):
    jvm: Process
    driver: Process
    """Has imported what is slow to import, and waits for a script."""
    runs: int = 0

    def kill(self) -> None:
        self.jvm.kill()
        self.driver.kill()


class ScriptRunner:
    def __init__(self, directory: Path, storage: SimulatedS3, endpoint: str) -> None:
        self._directory = directory
        self._storage = storage
        self._endpoint = endpoint
        self._idle: list[Engine] = []
        self._closed = False
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        """Start Spark in the background, and exercise it, ahead of the first run."""
        self._keep(self._start("jvm.py", "exercise"))

    def run(self, run: SimulatedJobRun) -> None:
        if run.kind == "gluestreaming":
            run.log("The sandbox does not execute streaming jobs. This run stays RUNNING until it is stopped.")
            run.stopped.wait()
            return
        if run.kind == "glueray" or run.arguments.get("--job-language") == "scala":
            raise ScriptFailed("The sandbox does not execute Ray or Scala jobs.")
        with tempfile.TemporaryDirectory(dir=self._directory, ignore_cleanup_errors=True) as folder:
            order = self._order(run, Path(folder))
            if run.kind == "pythonshell":
                reply = _execute(self._start("driver.py"), order, run)
            else:
                reply = self._on_spark(order, run)
        if reply is None:
            raise ScriptFailed("Command failed: the script's process died")
        if reply["error"]:
            raise ScriptFailed(reply["error"])

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop().kill()

    def _on_spark(self, order: Json, run: SimulatedJobRun) -> Json | None:
        jvm, driver, runs = self._take()
        reply = None
        with self._storage.mirror.mounted() as buckets:
            try:
                gateway = jvm.wait(run.stopped)
                if gateway is None:
                    jvm.kill()
                    raise ScriptFailed(f"LAUNCH ERROR | Spark did not start: {''.join(jvm.last_lines)}")
                jvm.listener = run.log
                reply = _execute(driver, order | {"gateway": gateway, "conf": _conf(run, buckets)}, run)
            finally:
                jvm.listener = None
                driver.kill()
                if reply and reply["clean"] and runs + 1 < RUNS_OF_ONE_JVM:
                    self._keep(jvm, runs + 1)
                else:
                    jvm.kill()
        return reply

    def _take(self) -> Engine:
        with self._lock:
            while self._idle:
                engine = self._idle.pop()
                if engine.jvm.is_alive() and engine.driver.is_alive():
                    return engine
                engine.kill()
        return Engine(self._start("jvm.py"), self._start("driver.py", "spark"))

    def _keep(self, jvm: Process, runs: int = 0) -> None:
        with self._lock:
            if self._closed or self._idle:
                jvm.kill()
            else:
                self._idle.append(Engine(jvm, self._start("driver.py", "spark"), runs))

    def _start(self, *arguments: str) -> Process:
        python = os.environ.get(PYTHON_VARIABLE) or sys.executable
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_FOREIGN)}
        environment = isolated(inherited, aws_variables(self._endpoint, REGION, "sandbox-job"))
        environment |= {"TZ": "UTC", "PYTHONUTF8": "1", "PYSPARK_PYTHON": python, "SPARK_LOCAL_IP": "127.0.0.1"}
        if arguments[0] == "jvm.py":
            environment |= {"JAVA_HOME": str(find_java_home()), "SANDBOX_JARS": find_jdbc_driver() or ""}
        return Process(python, list(arguments), environment | {"PYTHONPATH": str(RUNTIME)}, self._directory)

    def _order(self, run: SimulatedJobRun, folder: Path) -> Json:
        """Fetch the job's files, and say what the driver is to do."""

        def fetch(url: str) -> str:
            try:
                content = self._storage.read(url)
            except AwsError as error:
                raise ScriptFailed(f"LAUNCH ERROR | Error downloading from S3: {error.message}") from None
            path = folder / url.rpartition("/")[2]
            path.write_bytes(content)
            return str(path)

        def listed(name: str) -> list[str]:
            # A comma also separates the bounds of one requirement, as in `a>=1,<2`.
            return [item.strip() for item in re.split(r",(?!\s*[<>=!~])", run.arguments.get(name, "")) if item.strip()]

        for url in listed("--extra-files"):
            fetch(url)
        modules = listed("--additional-python-modules")
        libraries = listed("--extra-py-files") + [module for module in modules if module.startswith("s3://")]
        arguments = {name: value for name, value in run.arguments.items() if name not in _CONSUMED}
        if run.kind == "glueetl":  # A Python shell job is told neither its name nor its run.
            given = {"--JOB_NAME": run.job_name, "--JOB_ID": f"j_{run.job_name}", "--JOB_RUN_ID": run.id}
            arguments = {"--job-bookmark-option": "job-bookmark-disable"} | arguments | given
        return {
            "script": fetch(run.settings["Command"]["ScriptLocation"]),
            "arguments": [word for name, value in arguments.items() for word in (name, value) if word],
            "libraries": [fetch(url) for url in libraries],
            "requirements": [module for module in modules if not module.startswith("s3://")],
            "environment": {"AWS_DEFAULT_REGION": run.region, "AWS_REGION": run.region, "SANDBOX_JOB_RUN": run.id},
        }


def _execute(driver: Process, order: Json, run: SimulatedJobRun) -> Json | None:
    driver.listener = run.log
    driver.send(order)
    reply = driver.wait(run.stopped)
    driver.kill()
    return reply


def _conf(run: SimulatedJobRun, buckets: dict[str, Path]) -> dict[str, str]:
    conf = {f"spark.hadoop.fs.viewfs.mounttable.{name}.linkFallback": path.as_uri() for name, path in buckets.items()}
    conf["spark.sql.ansi.enabled"] = str(run.settings["GlueVersion"] >= "6").lower()
    # Glue has one --conf argument, so further settings ride inside its value.
    for setting in re.split(r"(?:^|\s+)--conf\s+", run.arguments.get("--conf", "")):
        name, _, value = setting.strip().partition("=")
        if name:
            conf[name] = value
    return conf
