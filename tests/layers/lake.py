"""Pipelines with a `target.path`, whose jobs are the real script on real Spark."""

import copy
import io

import pyarrow.parquet

from airflow_glue_etl import Pipeline
from airflow_glue_etl.pipeline.targets import target_of
from airflow_glue_etl.runtime.s3 import split_url
from airflow_glue_etl.runtime.store.folder import Store


def layer(world, name, upstream=None, target=(), **settings):
    """Another pipeline in the world's bucket, with a path of its own as its target."""
    world.cloud.job_runner = None
    other = copy.copy(world)
    other.name = f"{world.name}_{name}"
    other.pipeline = Pipeline(
        **{
            "name": other.name,
            "source": {"pipeline": upstream.name} if upstream else {"path": world.source},
            "upstream": upstream and upstream.pipeline,
            "target": {"path": f"s3://{world.bucket}/lake/{name}/", **dict(target)},
            "aws": world.pipeline.aws,
            **settings,
        }
    )
    other.store = Store(world.s3, other.pipeline.root)
    return other


def catalog_storage(world):
    table = target_of(world.pipeline).catalog_table
    return world.glue.get_table(DatabaseName=table.database, Name=table.name)["Table"]["StorageDescriptor"]


def catalog_types(world):
    return {item["Name"]: item["Type"] for item in catalog_storage(world)["Columns"] if item["Name"][0] != "_"}


def table_files(world):
    """As Athena finds them: all that is not hidden under the location, or what the lists there name."""
    storage, objects = catalog_storage(world), world.store.objects
    urls = [item.url for item in objects.list(storage["Location"]) if item.url.rpartition("/")[2][0] not in "_."]
    if storage["InputFormat"].endswith("SymlinkTextInputFormat"):
        return [line for url in urls for line in objects.read(url).decode().splitlines()]
    return urls


def table_rows(world, *columns):
    files = (pyarrow.parquet.read_table(io.BytesIO(world.store.objects.read(url))) for url in table_files(world))
    rows = (tuple(row.get(name) for name in columns or ("id", "value")) for file in files for row in file.to_pylist())
    return sorted(rows, key=repr)


def age_versions(world, days):
    for item in world.store.objects.list(f"{world.pipeline.target.path}_versions/"):
        world.cloud.backdate(*split_url(item.url), days * 86_400)
