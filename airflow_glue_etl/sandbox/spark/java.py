"""Finds a Java that Spark runs on, and the JDBC driver."""

import os
import re
import shutil
from pathlib import Path

from airflow_glue_etl.runtime.errors import PermanentError

# Spark 3.5 fails on Java 24 and later, and Spark 4 needs 17.
_VERSIONS = ("17", "21")
_USUAL_PLACES = (
    "usr/lib/jvm/*",
    "opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home",
    "usr/local/opt/openjdk*/libexec/openjdk.jdk/Contents/Home",
    "Library/Java/JavaVirtualMachines/*/Contents/Home",
)

MISSING_JDBC_DRIVER = (
    "JDBC needs PostgreSQL's driver. Run `apt install libpostgresql-jdbc-java`, or point GLUE_ETL_SANDBOX_JDBC_JAR "
    "at its JAR, and start the sandbox again."
)


def find_jdbc_driver() -> str | None:
    path = os.environ.get("GLUE_ETL_SANDBOX_JDBC_JAR", "/usr/share/java/postgresql.jar")
    return os.path.abspath(path) if os.path.isfile(path) else None


def find_java_home(root: Path = Path("/")) -> Path:
    homes = [Path(os.environ["JAVA_HOME"])] if os.environ.get("JAVA_HOME") else []
    if java := shutil.which("java"):
        homes.append(Path(java).resolve().parent.parent)
    homes += [home for pattern in _USUAL_PLACES for home in sorted(root.glob(pattern))]
    for home in homes:
        if (home / "release").is_file() and (home / "bin/java").exists():
            version = re.search(r'^JAVA_VERSION="(\d+)', (home / "release").read_text(), re.MULTILINE)
            if version and version[1] in _VERSIONS:
                return home
    raise PermanentError(
        "Spark needs Java 17 or 21, and neither was found. Install one (`apt install openjdk-17-jre-headless` or "
        "`brew install openjdk@17`), or point JAVA_HOME at it."
    )
