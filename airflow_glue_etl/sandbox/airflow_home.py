"""An Airflow home that is ready to run DAGs, for whichever Airflow the command uses."""

from __future__ import annotations

import hashlib
import os
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path

from airflow_glue_etl.runtime.errors import GlueEtlError

_DEFAULTS = {
    "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
    "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
    "AIRFLOW__CORE__DEFAULT_TASK_RETRY_DELAY": "1",  # `airflow dags test` would sit out five minutes.
    "AIRFLOW__CORE__FERNET_KEY": "",  # The database is thrown away, and holds no real secret.
    "AIRFLOW__LOGGING__NAMESPACE_LEVELS": "botocore=WARNING",  # It would report the endpoint for every client.
    "AIRFLOW__API__HOST": "127.0.0.1",
    "AIRFLOW__WEBSERVER__WEB_SERVER_HOST": "127.0.0.1",
}
_NO_TELEMETRY = {"AIRFLOW__USAGE_DATA_COLLECTION__ENABLED": "False", "SCARF_ANALYTICS": "false", "DO_NOT_TRACK": "1"}


def programs_folder(program: str) -> Path:
    """The folder of the program, if it is given by path and has an Airflow beside it. Otherwise our own."""
    folder = Path(program).absolute().parent
    return folder if os.sep in program and (folder / "airflow").is_file() else Path(sys.executable).parent


def prepare(home: Path, dags: Path, programs: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """Fill `home`, and give the variables to add to `environment` that lead Airflow there."""
    home.mkdir()
    variables = {name: environment.get(name, value) for name, value in _DEFAULTS.items()} | _NO_TELEMETRY
    variables |= {
        "PATH": os.pathsep.join([str(programs), environment.get("PATH", os.defpath)]),
        "AIRFLOW_HOME": str(home),
        "AIRFLOW__CORE__DAGS_FOLDER": str(dags.absolute()),
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{home / 'airflow.db'}",
        "AIRFLOW_CONN_AWS_DEFAULT": "aws://",
    }
    airflow = shutil.which("airflow", path=variables["PATH"])
    if airflow is None:
        raise GlueEtlError(f"There is no `airflow` in {programs} or on PATH. Install apache-airflow there.")

    def run(*words: str) -> None:
        done = subprocess.run(
            [airflow, *words], env={**environment, **variables}, capture_output=True, text=True, cwd=home
        )
        if done.returncode:
            raise GlueEtlError(f"`{airflow} {' '.join(words)}` failed:\n{(done.stdout + done.stderr)[-3000:]}")

    versions = _versions(Path(airflow))
    template = _template(versions)
    if template and template.exists():
        shutil.copyfile(template, home / "airflow.db")
    else:
        print("Preparing Airflow's database, once for this version of Airflow...", file=sys.stderr)
        run("db", "migrate")
        if template:
            with suppress(OSError, sqlite3.Error):  # Without a cache, each start is only slower.
                _store(home / "airflow.db", template)
    if "apache_airflow-3.0." in versions:  # Its `dags test` registers no assets, then fails a task that has one.
        run("dags", "reserialize")
    return variables


def _versions(airflow: Path) -> str:
    installed = airflow.resolve().parent.parent.glob("lib/python*/*-packages/apache_airflow*.dist-info")
    return " ".join(sorted(path.name for path in installed))


def _template(versions: str) -> Path | None:
    """Where a migrated database is cached. Providers add tables too, so their versions count."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "airflow-glue-etl"
    return cache / f"{hashlib.sha256(versions.encode()).hexdigest()[:16]}.db" if versions else None


def _store(database: Path, template: Path) -> None:
    template.parent.mkdir(parents=True, exist_ok=True)
    draft = template.with_suffix(f".{os.getpid()}")
    # Unlike a copy of the file, a backup includes what is still in the write-ahead log.
    with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(draft)) as target:
        source.backup(target)
    draft.replace(template)
