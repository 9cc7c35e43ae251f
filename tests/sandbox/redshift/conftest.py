import itertools

import boto3
import pytest
from moto.server import ThreadedMotoServer

from airflow_glue_etl.sandbox.redshift import SimulatedWarehouse

TARGET = {"WorkgroupName": "any", "Database": "dev"}
_numbers = itertools.count()


@pytest.fixture(scope="session")
def redshift_s3():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    yield boto3.client("s3", "us-east-1", endpoint_url=endpoint, aws_access_key_id="x", aws_secret_access_key="x")
    server.stop()


@pytest.fixture(scope="session")
def shared_warehouse(tmp_path_factory, redshift_s3):
    warehouse = SimulatedWarehouse(tmp_path_factory.mktemp("redshift"), redshift_s3)
    warehouse.start()
    yield warehouse
    warehouse.stop()


@pytest.fixture
def warehouse(shared_warehouse):
    shared_warehouse.latency = 0
    shared_warehouse.query("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return shared_warehouse


@pytest.fixture
def rows(warehouse):
    return lambda sql: warehouse.query(sql)[1]


@pytest.fixture
def submit(warehouse):
    """Start a statement, or a batch if given a list."""

    def submit(sql, **request):
        request = request if "SessionId" in request or "Database" in request else TARGET | request
        if isinstance(sql, list):
            return warehouse.handle("BatchExecuteStatement", {"Sqls": sql, **request})
        return warehouse.handle("ExecuteStatement", {"Sql": sql, **request})

    return submit


@pytest.fixture
def wait(warehouse):
    return lambda started: warehouse.handle("DescribeStatement", {"Id": started["Id"], "WaitTimeSeconds": 30})


@pytest.fixture
def run(submit, wait):
    return lambda sql, **request: wait(submit(sql, **request))


@pytest.fixture
def put(redshift_s3):
    """Upload a file to this test's bucket and return its URL."""
    bucket = f"copy-{next(_numbers)}"
    redshift_s3.create_bucket(Bucket=bucket)

    def put(key, body):
        redshift_s3.put_object(Bucket=bucket, Key=key, Body=body)
        return f"s3://{bucket}/{key}"

    return put
