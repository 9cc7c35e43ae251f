"""The YAML in docs/sources.md, by the comment that heads each block."""

import re
from pathlib import Path

import yaml

from airflow_glue_etl.runtime.store.notes import SourceTable

_PAGE = (Path(__file__).parents[2] / "docs/sources.md").read_text()
SNIPPETS = {name: yaml.safe_load(text) for name, text in re.findall(r"```yaml\n# (\w+)\n(.*?)```", _PAGE, re.DOTALL)}


def source_table(world):
    note = world.store.read(SourceTable)
    return world.glue.get_table(DatabaseName=note.database, Name=note.table)["Table"]


def source_columns(world):
    return {column["Name"]: column["Type"] for column in source_table(world)["StorageDescriptor"]["Columns"]}


def partitions(world):
    table = source_table(world)
    pages = world.glue.get_paginator("get_partitions").paginate(
        DatabaseName=table["DatabaseName"], TableName=table["Name"]
    )
    return {tuple(p["Values"]): p["StorageDescriptor"]["Location"] for page in pages for p in page["Partitions"]}


def connect(world, name, url=None):
    """A JDBC connection, or with no URL a NETWORK one."""
    login = {"JDBC_CONNECTION_URL": url, "USERNAME": "reader", "PASSWORD": "dummy"}
    kind = {"ConnectionType": "JDBC" if url else "NETWORK", "ConnectionProperties": login if url else {}}
    network = {"SubnetId": "subnet-1", "SecurityGroupIdList": ["sg-1"]}
    world.glue.create_connection(ConnectionInput={"Name": name, **kind, "PhysicalConnectionRequirements": network})
