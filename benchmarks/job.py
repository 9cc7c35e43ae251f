"""The built-in job against a bare PySpark read, cast and write of the same files.

On local disk each side gets a new process and JVM, as a Glue run does, and the time to start Spark is left out of both.
In the sandbox each is a whole job run, and ours reads and writes through the S3 API.
"""

from __future__ import annotations

import gzip
import json
import multiprocessing
import os
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

import psutil
import pyarrow.csv
import pyarrow.parquet
from pyspark.sql import SparkSession

from benchmarks.result import Result
from tests.local_pipeline import LocalPipeline, spark_settings

PEER = "bare PySpark"
PATIENCE = 120
"""The seconds after which a side is stopped."""
TYPES = ("bigint", "integer", "varchar", "decimal(12,2)", "date", "timestamp", "varchar")
BARE_SCRIPT = """
from pyspark.sql import SparkSession

rows = SparkSession.builder.getOrCreate().read.csv({source!r}, header=True)
rows.selectExpr(*{casts!r}).write.parquet({target!r}, mode="overwrite")
"""


@dataclass(frozen=True)
class Delivery:
    rows: int
    files: int = 1
    columns: int = len(TYPES)
    format: str = "csv"
    quote: str = ""
    """Around the free text in each row."""
    gzipped: bool = False
    declared: bool = True
    bad_every: int = 0
    """Of so many rows, one has a word for its amount and one has a field too many."""

    @property
    def types(self) -> dict[str, str]:
        return {f"c{place}": TYPES[place % len(TYPES)] for place in range(self.columns)}

    @property
    def casts(self) -> list[str]:
        return [f"CAST({name} AS {kind.replace('varchar', 'string')}) AS {name}" for name, kind in self.types.items()]

    def line(self, n: int) -> str:
        day, fault = f"2026-03-{n % 28 + 1:02}", n % self.bad_every if self.bad_every else None
        cells = [
            str(n),
            str(n * 7919 % 100_003),
            ("new", "paid", "shipped")[n % 3],
            "unknown" if fault == 70 else f"{n * 31 % 100_000}.{n % 100:02}",
            day,
            f"{day} {n % 24:02}:{n % 60:02}:{n * 7 % 60:02}",
            f"{self.quote}order {n * 13 % 999_983} by web{self.quote}{',more' * (fault == 170)}",
        ]
        if self.format == "json":
            values = (cell if place in (0, 1, 3) else json.dumps(cell) for place, cell in enumerate(cells))
            return "{" + ", ".join(f'"c{place}": {value}' for place, value in enumerate(values)) + "}\n"
        return ",".join((cells * (self.columns // len(cells) + 1))[: self.columns]) + "\n"

    def write(self, folder: Path) -> None:
        folder.mkdir()
        for number in range(self.files):
            path = folder / f"{number}.{self.format}{'.gz' * self.gzipped}"
            with gzip.open(path, "wt", compresslevel=6) if self.gzipped else path.open("w") as file:
                file.write("" if self.format == "json" else ",".join(self.types) + "\n")
                file.writelines(map(self.line, range(number, self.rows, self.files)))
            if self.format == "parquet":
                amounts = pyarrow.csv.ConvertOptions(column_types={"c3": pyarrow.decimal128(12, 2)})
                pyarrow.parquet.write_table(pyarrow.csv.read_csv(path, convert_options=amounts), path)


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float
    """The most that any Python process, the driver's or an executor's, has held."""


def measure(quick: bool) -> list[Result]:
    rows, files, columns = (500_000, 500, 100) if quick else (5_000_000, 50_000, 1_000)
    plain, work = Delivery(rows), f"The job on {rows:,}"
    deliveries = {
        f"{work} CSV rows": (plain, 2),
        f"{work} CSV rows, each with a quoted field": (replace(plain, quote='"'), 2),
        f"The job on {columns:,} CSV columns": (Delivery(10_000, columns=columns), 3),
        f"{work} CSV rows with no declared types": (replace(plain, declared=False), 1),
        f"{work} CSV rows, 1% of them bad": (replace(plain, bad_every=200), 1),
        f"{work} CSV rows in one gzipped file": (replace(plain, gzipped=True), 1),
        f"{work} JSON lines": (replace(plain, format="json"), 1),
        f"{work} Parquet rows": (replace(plain, format="parquet"), 1),
        f"The job on {files:,} CSV files": (Delivery(files * 10, files=files), 1),
    }
    results = []
    for name, (delivery, target) in deliveries.items():
        ours, bare = race(delivery, _ours, _bare, rounds=3 if target > 1 and not quick else 1)
        peer = PEER if bare.seconds < PATIENCE else f"{PEER}, stopped unfinished"
        results.append(Result(name, ours.seconds, peer, bare.seconds, "s", None if quick else target))
        if delivery == plain:
            (small,) = race(Delivery(rows // 5), _ours)
            results.append(Result(f"{name}: memory", ours.megabytes, "a fifth of the rows", small.megabytes, "MB", 0.7))
    return [*results, *(in_sandbox(Delivery(count), quick) for count in (rows, 20_000))]


Side = Callable[[SparkSession, Path, Delivery], Callable[[], object]]


def race(delivery: Delivery, *sides: Side, rounds: int = 1) -> list[Usage]:
    """The sides take turns. Gives each one's median."""
    with tempfile.TemporaryDirectory() as scratch:
        lake = Path(scratch)
        delivery.write(lake / "files")
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as processes:
            turns = [[processes.submit(_use, side, lake, delivery).result() for side in sides] for _ in range(rounds)]
    return [Usage(median(use.seconds for use in uses), uses[0].megabytes) for uses in zip(*turns, strict=True)]


def _use(side: Side, lake: Path, delivery: Delivery) -> Usage:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.driver.memory": "2g"}
    with SparkSession.builder.master("local[*]").config(map=settings | spark_settings(lake)).getOrCreate() as spark:
        spark.sparkContext.setLogLevel("OFF")
        run, ends, most = side(spark, lake, delivery), [], 0
        start = time.perf_counter()
        thread = threading.Thread(target=lambda: (run(), ends.append(time.perf_counter())), daemon=True)
        thread.start()
        while thread.is_alive() and time.perf_counter() < start + PATIENCE:
            thread.join(0.25)
            pythons = [psutil.Process(), *(each for each in psutil.Process().children(True) if _is_python(each))]
            most = max(most, *(each.memory_info().rss for each in pythons))
        if not (ends or thread.is_alive()):
            raise AssertionError("The run failed")
        threading.excepthook = lambda _: None  # a side that is still running fails as Spark stops
    for folder in lake.glob("pipeline*"):
        shutil.rmtree(folder)
    return Usage(ends[0] - start if ends else PATIENCE, most / 1e6)


def _is_python(process: psutil.Process) -> bool:
    try:
        return process.name().startswith("python")
    except psutil.NoSuchProcess:
        return False


def _ours(spark: SparkSession, lake: Path, delivery: Delivery) -> Callable[[], object]:
    columns = delivery.types if delivery.declared else {}
    job = LocalPipeline(spark, lake, delivery.format, columns=columns, key=["c0"], on_bad_rows="quarantine")
    job.deliver({path.name: path for path in (lake / "files").iterdir()})
    good = delivery.rows - (2 * delivery.rows // delivery.bad_every if delivery.bad_every else 0)

    def run() -> None:
        if job.run().manifest.rows != good:
            raise AssertionError(f"The job wrote {job.manifest.rows} of {good} rows")

    return run


def _bare(spark: SparkSession, lake: Path, delivery: Delivery) -> Callable[[], object]:
    """Told the columns where that spares it a pass, and the types even where we have to guess them."""

    def run() -> None:
        reader = spark.read.format(delivery.format).option("header", True)
        if delivery.format == "json":
            reader = reader.schema(", ".join(f"{name} string" for name in delivery.types))
        reader.load("s3://lake/files/").selectExpr(*delivery.casts).write.parquet("s3://lake/bare/", mode="overwrite")

    return run


def in_sandbox(delivery: Delivery, quick: bool) -> Result:
    """The job runs' own times, as Glue reports them, with the sandbox's JVM warm for both."""
    from airflow_glue_etl.operators import BookmarkedGlueJob
    from benchmarks.stage import stage
    from tests.harness import ROLE

    with stage() as world, tempfile.TemporaryDirectory() as scratch:
        world.cloud.job_runner = None
        world.configure({"key": "c0"}, columns=delivery.types, crawler="never")
        delivery.write(Path(scratch, "files"))
        world.deliver("0.csv", Path(scratch, "files", "0.csv").read_bytes())
        script, staging = Path(scratch, "bare.py"), f"s3://{world.bucket}/bare/"
        script.write_text(BARE_SCRIPT.format(source=world.source, casts=delivery.casts, target=f"{staging}rows/"))
        definition = {"role": ROLE, "script": str(script), "staging": staging}
        for _ in range(2 if quick else 4 if delivery.rows > 1_000_000 else 16):  # Short runs vary more.
            run = world.dag_run(bookmark="reset")
            run.crawl.run(), run.transform.run()
            world.task(BookmarkedGlueJob, job_name="bare", bookmark="disable", definition=definition).run()
        ours, bare = (
            median((run["CompletedOn"] - run["StartedOn"]).total_seconds() for run in world.job_runs(job)[1:])
            for job in (None, "bare")
        )
    return Result(
        f"A job run in the sandbox on {delivery.rows:,} CSV rows", ours, PEER, bare, "s", None if quick else 1
    )
