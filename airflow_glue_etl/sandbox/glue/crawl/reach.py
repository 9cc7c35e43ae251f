"""What a crawl can reach."""

from collections.abc import Callable
from typing import NamedTuple

from airflow_glue_etl.sandbox.glue.classifiers import Classifiers
from airflow_glue_etl.sandbox.glue.connections import Connections
from airflow_glue_etl.sandbox.glue.region import Region


class Reach(NamedTuple):
    region: Region
    classifiers: Classifiers
    connections: Connections
    dsn: Callable[[str], str]
