"""Under `pytest -n 3 --dist loadgroup`, one worker takes every test that starts Spark, as Spark uses all cores."""

import pytest

SPARK_FIXTURES = {"spark", "shared_aws", "glue_etl_sandbox"}
# Tests that start it by other means, and have no `spark` mark.
SPARK_TESTS = (
    "tests/cli/test_iam.py",
    "tests/cli/test_init.py",
    "tests/job/",
    "tests/layers/",
    "tests/sandbox/test_command.py",
    "tests/sources/test_databases.py",
    "tests/sources/test_no_crawler.py",
)


@pytest.hookimpl(tryfirst=True)  # before xdist reads the groups
def pytest_collection_modifyitems(items):
    for item in items:
        if (
            SPARK_FIXTURES & set(item.fixturenames)
            or item.get_closest_marker("spark")
            or item.nodeid.startswith(SPARK_TESTS)
        ):
            item.add_marker(pytest.mark.xdist_group("spark"))
