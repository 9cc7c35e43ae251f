"""`glue-etl sandbox`, as a user runs it."""

import json
import os
import select
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from airflow_glue_etl.cli import main
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.sandbox.spark.java import find_java_home

SANDBOX = [str(Path(sys.executable).with_name("glue-etl")), "sandbox"]

LOOK_AROUND = """
import boto3, json, os, subprocess, sys
from botocore.config import Config
from botocore.utils import get_environ_proxies
s3 = boto3.client("s3")

def refusal(call):
    try:
        call()
    except Exception as error:
        return str(error.__context__ or error)

# Where boto3 would send a request for AWS. The request itself is only aimed at the test's listener.
proxies = get_environ_proxies("https://s3.amazonaws.com")
config = Config(proxies=proxies, retries={"total_max_attempts": 1})
own = lambda url: boto3.client("s3", endpoint_url=url, config=config).list_buckets
subprocess.run(["glue-etl", "sandbox", "fault", "deny", "s3:ListBuckets"], check=True)
print(json.dumps({
    "fault": refusal(s3.list_buckets),
    "buckets": {b["Name"]: [o["Key"] for o in s3.list_objects_v2(Bucket=b["Name"]).get("Contents", [])]
                for b in s3.list_buckets()["Buckets"]},
    "endpoints": list({boto3.client(name).meta.endpoint_url for name in ("s3", "glue")}),
    "key": boto3.Session().get_credentials().access_key,
    "own endpoint": [refusal(own(f"{scheme}://127.0.0.1:{sys.argv[1]}")) for scheme in ("http", "https")],
    "environment": [name for name, value in os.environ.items() if "theirs" in value],
}))
sys.exit(7)
"""


def test_a_command_sees_the_sample_data_and_nothing_of_the_users_aws(tmp_path):
    for name in ("raw/orders/a.csv", "empty/.gitkeep"):
        (tmp_path / "dags/sample_data" / name).parent.mkdir(parents=True)
        (tmp_path / "dags/sample_data" / name).touch()
    (tmp_path / "theirs.ini").write_text("[profile theirs]\nendpoint_url = http://127.0.0.1:9\n")
    theirs = dict.fromkeys(
        ["AWS_PROFILE", "AWS_ACCESS_KEY_ID", "AIRFLOW_CONN_PROD", "AIRFLOW__SECRETS__BACKEND", "NO_PROXY"], "theirs"
    ) | {
        "AWS_CONFIG_FILE": str(tmp_path / "theirs.ini"),
        "AWS_ENDPOINT_URL_GLUE": "http://127.0.0.1:9/theirs",
        "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "false",
        "HTTP_PROXY": "http://theirs@127.0.0.1:9",
    }
    command = [*SANDBOX, "run", "--no-warm-up", "--bucket", "named", "--", "python", "-c", LOOK_AROUND]

    with socket.create_server(("127.0.0.1", 0)) as listener:
        command.append(str(listener.getsockname()[1]))
        done = subprocess.run(
            command, env=os.environ | theirs, cwd=tmp_path, capture_output=True, text=True, timeout=90
        )
        assert not select.select([listener], [], [], 0)[0]

    assert done.returncode == 7, done.stderr
    seen = json.loads(done.stdout)
    assert "AccessDenied" in seen["fault"]
    assert seen["buckets"] == {"named": [], "empty": [], "raw": ["orders/a.csv"]}
    assert (len(seen["endpoints"]), seen["key"], seen["environment"]) == (1, "sandbox", [])
    assert "does not connect" in seen["own endpoint"][0]
    assert "403" in seen["own endpoint"][1]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_is_left(aws, tmp_path, ending):
    script = "(sleep 600 & echo $!); glue-etl sandbox sql 'SELECT 1' > /dev/null; echo up; sleep 600"
    command = [*SANDBOX, "run", "--", "sh", "-c", script]
    options = {"cwd": tmp_path, "stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as sandbox:
        try:
            orphan = psutil.Process(int(sandbox.stdout.readline()))
            assert sandbox.stdout.readline() == "up\n"
            children = psutil.Process(sandbox.pid).children
            aws.until(lambda: any("SparkSubmit" in " ".join(words(child)) for child in children(recursive=True)))
            family = [orphan, *children(recursive=True)]
        finally:
            sandbox.send_signal(ending)
    aws.until(lambda: not any(map(words, family)), seconds=15)


def words(process):
    """The command line of a process that is still alive."""
    try:
        return process.cmdline() if process.is_running() else []
    except psutil.Error:
        return []


def test_serve_prints_what_a_shell_needs(tmp_path):
    command = [*SANDBOX, "serve", "--no-warm-up", "--no-airflow"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            pasted = ""
            while (line := server.stdout.readline()).startswith(("unset", "export")):
                pasted += line
            script = f"{pasted}echo ${{AWS_ENDPOINT_URL_S3:-gone}}; {SANDBOX[0]} sandbox sql --json 'SELECT 1.5 AS a'"
            environment = os.environ | {"AWS_ENDPOINT_URL_S3": "http://127.0.0.1:9"}
            assert subprocess.check_output(["sh", "-c", script], env=environment, text=True) == 'gone\n[{"a": "1.5"}]\n'
        finally:
            server.terminate()


def test_sql_prints_a_table_and_needs_a_sandbox(aws, monkeypatch, capsys):
    monkeypatch.setenv("AWS_ENDPOINT_URL", aws.sandbox.endpoint)
    assert main(["sandbox", "sql", "SELECT 'é' AS name, NULL AS n"]) == 0
    assert capsys.readouterr().out == "name  n\né     NULL\n"
    assert main(["sandbox", "sql", "SELECT * FROM missing"]) == 1
    assert "missing" in capsys.readouterr().err
    aws.sandbox.stop()
    assert main(["sandbox", "sql", "SELECT 1"]) == 1
    assert "No sandbox answers" in capsys.readouterr().err


def test_java_home_is_passed_over_when_spark_cannot_run_on_it(tmp_path, monkeypatch):
    def install(version):
        home = tmp_path / "usr/lib/jvm" / version
        (home / "bin").mkdir(parents=True)
        (home / "bin/java").touch()
        (home / "release").write_text(f'JAVA_VERSION="{version}.0.1"\n')
        return home

    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("JAVA_HOME", str(install("25")))
    with pytest.raises(PermanentError, match="openjdk-17"):
        find_java_home(tmp_path)
    assert install("21") == find_java_home(tmp_path)
