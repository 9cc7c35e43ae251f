import subprocess
import sys

import psutil
import pytest

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.sandbox.redshift import cluster

OWNER = """
import pathlib, sys
from airflow_glue_etl.sandbox.redshift.cluster import Cluster
cluster = Cluster(pathlib.Path(sys.argv[1]))
cluster.start()
print("up", flush=True)
input()
"""


def test_no_process_outlives_a_killed_owner(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", OWNER, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as owner:
        assert owner.stdout.readline() == b"up\n"
        started = psutil.Process(owner.pid).children(recursive=True)
        owner.kill()
    assert len(started) > 2
    # The watchdog comes first. It stays a zombie where init does not reap orphans.
    _, alive = psutil.wait_procs(started[1:], timeout=20)
    assert alive == []


def test_says_how_to_get_postgresql(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(cluster, "INSTALL_PATTERNS", ())
    with pytest.raises(PermanentError, match="apt install postgresql"):
        cluster.Cluster(tmp_path).start()
