import logging
import os
import sys
from functools import partial

import pytest
from pyspark.sql import SparkSession

from tests.local_pipeline import LocalPipeline, spark_settings


@pytest.fixture(scope="session")
def lake(tmp_path_factory):
    """The folder that Spark sees as `s3://lake/`."""
    return tmp_path_factory.mktemp("lake")


@pytest.fixture(scope="session")
def spark(tmp_path_factory, lake):
    """One local session for all tests of the job, since starting one takes seconds."""
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    session = SparkSession.builder.master("local[2]").config(map=settings | spark_settings(lake)).getOrCreate()
    session.sparkContext.setLogLevel("OFF")
    yield session
    session.stop()
    logging.getLogger("py4j").setLevel(logging.WARNING)  # it logs at exit, after pytest has closed the stream


@pytest.fixture
def pipeline(spark, lake):
    """Makes a `LocalPipeline` from a format and the other fields of a `JobSpec`."""
    return partial(LocalPipeline, spark, lake)
