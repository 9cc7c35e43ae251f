"""A private, throwaway PostgreSQL cluster that cannot outlive the process that started it."""

import os
import pwd
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from importlib.resources import files
from pathlib import Path
from typing import Any

import psycopg
from psycopg.conninfo import make_conninfo
from psycopg.sql import SQL, Identifier

from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError

USER = "awsuser"
OLDEST_VERSION = 15  # the first with MERGE
INSTALL_PATTERNS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)
SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "max_connections": "200",
    "max_locks_per_transaction": "256",
    "fsync": "off",
    "synchronous_commit": "off",
    "full_page_writes": "off",
    "wal_level": "minimal",
    "max_wal_senders": "0",
    "shared_buffers": "256MB",
    "temp_buffers": "256MB",
    "work_mem": "128MB",
    "jit": "off",
    "max_parallel_workers_per_gather": "0",
    # No table has an index and new ones have no statistics, so a nested loop is a quadratic mistake.
    "enable_nestloop": "off",
    "enable_mergejoin": "off",  # Redshift never sorts in order to join
    "deadlock_timeout": "200ms",
    "default_transaction_isolation": "repeatable read",
    "timezone": "UTC",
    "datestyle": "ISO, MDY",
    "log_min_messages": "fatal",
    "log_min_error_statement": "panic",
}
# `read` returns when we write a line or when we die, however that happens.
WATCHDOG = 'home=$1; shift; "$@" & read _; kill -QUIT $!; wait; rm -rf "$home"'


def find_programs() -> Path:
    """The folder of a PostgreSQL server that is new enough."""
    on_path = shutil.which("postgres")
    folders = [Path(on_path).resolve().parent] if on_path else []
    for pattern in INSTALL_PATTERNS:
        folders += sorted(Path("/").glob(pattern), reverse=True)
    for folder in folders:
        if (folder / "postgres").exists() and (folder / "initdb").exists():
            banner = subprocess.run([folder / "postgres", "--version"], capture_output=True, text=True).stdout
            version = re.search(r"\d+", banner)
            if version and int(version[0]) >= OLDEST_VERSION:
                return folder
    raise PermanentError(
        f"The sandbox's Redshift needs the PostgreSQL server, version {OLDEST_VERSION} or later, and found none. "
        "Install it with `apt install postgresql` or `brew install postgresql@17`, or put its bin folder on PATH."
    )


class Cluster:
    def __init__(self, directory: Path) -> None:
        self.port = 0
        self.password = secrets.token_hex(16)
        self._directory = directory.absolute()
        self._watchdog: subprocess.Popen[bytes] | None = None
        self._databases = {"template1"}
        self._lock = threading.Lock()

    def start(self) -> None:
        programs = find_programs()
        self._directory.mkdir(parents=True, exist_ok=True)
        # PostgreSQL refuses to run as root, and another user may be unable to reach root's folders.
        as_root = os.geteuid() == 0
        home = Path(tempfile.mkdtemp(prefix="redshift-", dir="/tmp" if as_root else self._directory))
        (home / "password").write_text(self.password)
        process: dict[str, Any] = {"cwd": home, "env": {"PATH": os.defpath, "LC_ALL": "C"}}
        if as_root:
            nobody = pwd.getpwnam("nobody")
            process |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (home, home / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        try:
            self._initialize(programs, process)
            self._serve(programs, home, process)
            with self.connect("template1") as connection:
                for script in ("types.sql", "functions.sql", "views.sql"):
                    connection.execute(files(__package__).joinpath(script).read_bytes())
        except BaseException:
            self.stop()
            shutil.rmtree(home, ignore_errors=True)
            raise

    def stop(self) -> None:
        if self._watchdog:
            self._watchdog.communicate(b"\n")
            self._watchdog = None

    def dsn(self, database: str) -> str:
        """How to reach a database, which is made on first use."""
        with self._lock:
            if database not in self._databases:
                with psycopg.connect(self._conninfo("postgres"), autocommit=True) as connection:
                    if not connection.execute("SELECT FROM pg_database WHERE datname = %s", [database]).rowcount:
                        connection.execute(SQL("CREATE DATABASE {}").format(Identifier(database)))
                self._databases.add(database)
        return self._conninfo(database)

    def connect(self, database: str) -> psycopg.Connection[Any]:
        return psycopg.connect(self.dsn(database), autocommit=True, prepare_threshold=None)

    def _conninfo(self, database: str) -> str:
        return make_conninfo(
            host="127.0.0.1",
            port=self.port,
            user=USER,
            password=self.password,
            dbname=database,
            sslmode="disable",
            gssencmode="disable",
            client_encoding="UTF8",
        )

    def _initialize(self, programs: Path, process: dict[str, Any]) -> None:
        letters = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
        options = f"-D data -U {USER} --pwfile=password -A scram-sha-256 -E UTF8 --locale=C --lc-ctype={letters} -N"
        result = subprocess.run([programs / "initdb", *options.split()], capture_output=True, text=True, **process)
        if result.returncode:
            raise GlueEtlError(f"PostgreSQL's initdb failed, so the sandbox has no Redshift:\n{result.stderr}")

    def _serve(self, programs: Path, home: Path, process: dict[str, Any]) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        server = [str(programs / "postgres"), "-D", "data", "-p", str(self.port)]
        server += [f"--{name}={value}" for name, value in SETTINGS.items()]
        log = self._directory / "postgres.log"
        with log.open("wb") as output:
            self._watchdog = subprocess.Popen(
                ["/bin/sh", "-c", WATCHDOG, "redshift", str(home), *server],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **process,
            )
        deadline = time.monotonic() + 60
        while psycopg.pq.PGconn.ping(self._conninfo("postgres").encode()) != psycopg.pq.Ping.OK:
            if time.monotonic() > deadline or "database system is shut down" in log.read_text():
                raise GlueEtlError(f"PostgreSQL did not start, so the sandbox has no Redshift:\n{log.read_text()}")
            time.sleep(0.02)
