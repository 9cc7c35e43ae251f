import gc
import os
import tempfile

import pytest

# Before anything imports Airflow or boto3: no test may touch the user's Airflow or AWS account.
for name in [name for name in os.environ if name.startswith(("AWS_", "AIRFLOW"))]:
    del os.environ[name]
_home = tempfile.TemporaryDirectory(prefix="glue-etl-airflow-")
os.environ.update(
    AIRFLOW_HOME=_home.name,
    AIRFLOW__CORE__LOAD_EXAMPLES="false",
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ENDPOINT_URL="http://127.0.0.1:9",
    GX_ANALYTICS_ENABLED="false",
)


def pytest_collection_finish():
    """Airflow, moto and Spark make so many objects that walking them again and again slows every test."""
    gc.freeze()
    gc.set_threshold(30_000, 20, 50)


@pytest.fixture(scope="session")
def cloud():
    from tests.harness import Cloud

    with Cloud() as cloud:
        yield cloud


@pytest.fixture
def world(cloud):
    """A bucket and a schema of one test's own, in a sandbox whose jobs need no Spark."""
    with cloud.world() as world:
        yield world
