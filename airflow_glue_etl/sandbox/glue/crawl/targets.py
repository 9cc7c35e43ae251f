"""Reads a crawler's targets and gives the tables in them."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator

from airflow_glue_etl.sandbox.glue.crawl.databases import dynamodb_tables, jdbc_tables
from airflow_glue_etl.sandbox.glue.crawl.formats import classify
from airflow_glue_etl.sandbox.glue.crawl.grouping import File, group
from airflow_glue_etl.sandbox.glue.crawl.reach import Reach
from airflow_glue_etl.sandbox.glue.crawl.schemas import FoundTable
from airflow_glue_etl.sandbox.glue.globs import matcher
from airflow_glue_etl.sandbox.protocol import Json, invalid


def discover(reach: Reach, crawler: Json) -> list[FoundTable]:
    tables: list[FoundTable] = []
    for kind, targets in crawler["Targets"].items():
        if targets and kind not in _READERS:
            raise invalid(f"The sandbox does not crawl {kind}")
        for target in targets:
            tables += _READERS[kind](reach, crawler, target)
    return tables


def _s3_tables(reach: Reach, crawler: Json, target: Json) -> Iterator[FoundTable]:
    storage, path = reach.region.storage, target["Path"]
    classifiers = [reach.classifiers.classifiers[name] for name in crawler["Classifiers"]]
    folder, excluded = f"{path.removesuffix('/')}/", matcher(target["Exclusions"])
    files, sampled = [], Counter[str]()
    with storage.lock:
        contents = [(found, storage.read(found.url)) for found in storage.objects(path)]
    for found, content in contents:
        parent, _, name = found.url.rpartition("/")
        if found.url == path:
            yield FoundTable(name, path, classify(content, classifiers))
        elif not excluded(found.url[len(folder) :]) and name != "_SUCCESS":
            sampled[parent] += 1
            if sampled[parent] <= target.get("SampleSize", sampled[parent]):
                files.append(File(found.url, found.size, classify(content, classifiers)))
    for table in group(folder, files, json.loads(crawler.get("Configuration") or "{}").get("Grouping", {})):
        if target["Exclusions"]:
            table.schema.parameters["exclusions"] = json.dumps([folder + glob for glob in target["Exclusions"]])
        yield table


_READERS = {"S3Targets": _s3_tables, "JdbcTargets": jdbc_tables, "DynamoDBTargets": dynamodb_tables}
