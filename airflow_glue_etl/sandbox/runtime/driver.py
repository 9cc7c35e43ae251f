"""Runs one job script, as Glue's driver process does, and reports how it ended."""

import os
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module, metadata
from importlib.machinery import PathFinder
from typing import Any

from tether import Tether

# Imported while there is no run to wait for them. pyarrow imports pandas, if there is one, for its first array.
_SLOW_IMPORTS = ("boto3", "pyspark.sql.functions", "pyarrow.compute", "pyarrow.csv", "pyarrow.parquet", "pandas")


def main() -> None:
    tether = Tether()
    for module in _SLOW_IMPORTS if "spark" in sys.argv else ():
        with suppress(ImportError):
            import_module(module)
    order = tether.orders.get()
    os.environ.update(order["environment"])
    os.chdir(os.path.dirname(order["script"]))
    # Glue puts a .py file's folder on the path, and an archive itself.
    libraries = [os.path.dirname(path) if path.endswith(".py") else path for path in order["libraries"]]
    error, clean = "The script's process failed", False
    try:
        with ExitStack() as stack:
            if "gateway" in order:
                stack.enter_context(_spark(order, libraries))
            error = _run(order, libraries)
        clean = True
    except Exception:
        traceback.print_exc()
    tether.reply_and_wait(error=error, clean=clean)


def _run(order: dict[str, Any], libraries: list[str]) -> str:
    """Gives the error message, or nothing."""
    if missing := [requirement for requirement in order["requirements"] if not _is_installed(requirement)]:
        return (
            f"LAUNCH ERROR | The sandbox does not install --additional-python-modules, and {sys.executable} "
            f"lacks {', '.join(missing)}. Install that there with pip."
        )
    sys.path[:0] = libraries
    for name in ("airflow", "airflow_glue_etl"):  # They are on this machine, but not on Glue's.
        if not PathFinder.find_spec(name, libraries):
            sys.modules[name] = None  # type: ignore[assignment]
    sys.argv = [order["script"], *order["arguments"]]
    try:
        runpy.run_path(order["script"], run_name="__main__")
    except SystemExit as error:
        # Glue fails a Spark job that calls sys.exit, even with 0.
        return f"SystemExit: {error.code}" if error.code or "gateway" in order else ""
    except BaseException as error:
        traceback.print_exc()
        return f"{type(error).__name__}: {error}"
    return ""


def _is_installed(text: str) -> bool:
    from packaging.requirements import Requirement

    try:
        requirement = Requirement(text)
        return requirement.specifier.contains(metadata.version(requirement.name), prereleases=True)
    except (ValueError, metadata.PackageNotFoundError):
        return False


@contextmanager
def _spark(order: dict[str, Any], libraries: list[str]) -> Iterator[None]:
    """Attach to the shared JVM with this run's settings, and leave it as it was found."""
    from pyspark.context import SparkContext

    os.environ.update(order["gateway"])
    SparkContext._ensure_initialized()
    jvm: Any = SparkContext._jvm
    system = jvm.java.lang.System
    before = system.getProperties().clone()
    workers = order["environment"] | {"PYTHONPATH": os.pathsep.join([*libraries, os.environ["PYTHONPATH"]])}
    for name, value in (
        {f"spark.executorEnv.{name}": value for name, value in workers.items()} | order["conf"]
    ).items():
        system.setProperty(name, value)
    yield
    if context := SparkContext._active_spark_context:
        del context._accumulatorServer  # It takes half a second to stop, and ends with this process anyway.
        context.stop()
    jvm.org.apache.hadoop.fs.FileSystem.closeAll()
    system.setProperties(before)


if __name__ == "__main__":
    main()
