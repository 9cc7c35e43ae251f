"""Saves what a release stores, for `test_released_state.py` to restore.

Run it from a checkout of the release, so that its code and its real Spark job write everything:

    PYTHONPATH=. python <this file> <this folder>/version_<n> [case ...]

Each case gets three deliveries. The first has expired into `history/`, the second is loaded, and the third is sealed
but pending. `RedshiftStagingMerge` alone keeps its default retention, so it has no `history/`.
"""

import copy
import io
import json
import sys
import tempfile
from datetime import date
from pathlib import Path

import pyarrow.parquet
import pytest
import yaml

import tests.conftest  # noqa: F401 - keeps boto3 and Airflow from the user's own settings
from airflow_glue_etl import Pipeline
from tests.harness import ROLE, Cloud

HEADER = "id,rev,op,amount,ratio,active,note,day,blank\n"
ORDERS = [
    HEADER + "1,1,I,19.90,0.001,true,one,2026-03-01,\n2,1,I,5.00,2.5,false,two,2026-03-01,\n"
    "3,1,I,-7.25,300.25,true,três,2026-03-01,\n",
    HEADER + "2,3,U,6.00,2.5,true,two again,2026-03-02,\n3,3,D,-7.25,300.25,true,três,2026-03-02,\n"
    "4,1,I,40.00,4.5,false,,2026-03-02,\n",
    HEADER + "2,2,U,5.50,2.5,false,two late,2026-03-03,\n3,2,U,-7.00,300.25,true,three late,2026-03-03,\n"
    "5,1,I,0.05,0.1,true,five,2026-03-03,\n",
]
MESSY_HEADER = "Order ID,Amount ($),Customer Name,Card No.\n"
MESSY = [
    MESSY_HEADER + "1,19.90,Ada,4111\nx,1.00,Bad,4111\n",
    MESSY_HEADER + "2,5.00,Bo,4222\ny,2.00,Bad,4222\n",
    MESSY_HEADER + "3,0.05,Cy,4333\nz,3.00,Bad,4333\n",
]
TYPED = [{"id": pyarrow.array([day], "int32"), "ratio": [day / 8], "day": [date(2026, 3, day)]} for day in (1, 2, 3)]
SUITE = {
    "name": "gold.orders.v1",
    "expectations": [{"type": "expect_column_values_to_not_be_null", "kwargs": {"column": "id"}}],
}
VERSIONED = {"key": ["id"], "version": "rev"}
# A case's pipelines, each fed by the one before.
CASES = {
    "upsert": [{"target": {**VERSIONED, "delete_when": "op = 'D'"}}],
    "append": [{"target": {"mode": "append"}}],
    "snapshot": [{"target": {"mode": "snapshot", "key": ["id"]}}],
    "scd2": [{"target": {"mode": "scd2", "key": ["id"]}}],
    "quality": [{"target": VERSIONED, "quality": {"suite": "gold.orders.v1", "suites": "s3://stored-quality/suites/"}}],
    "renamed": [
        {
            "target": {"key": ["order_id"]},
            "columns": {"Order ID": "integer"},
            "transform": {"rename": {"Amount ($)": "total"}, "drop": ["Card No."]},
            "on_bad_rows": "quarantine",
        }
    ],
    "parquet": [{"target": {"key": ["id"]}, "source": {"path": "s3://stored-parquet/raw/", "format": "parquet"}}],
    "lake": [{"target": {"path": "s3://stored-lake/lake/", **VERSIONED}}],
    "layers": [{"target": {"path": "s3://stored-layers/lake/"}}, {"target": VERSIONED}],
    "merge": [],
}
TAKEN_BY_GLUE = {"CreatedOn", "LastModifiedOn", "MaxCapacity", "CreationTime", "LastUpdated", "Version"}
TABLE_INPUT = ("Name", "Owner", "StorageDescriptor", "PartitionKeys", "TableType", "Parameters")


def pipelines(case):
    source = {"path": f"s3://stored-{case}/raw/"}
    for number, settings in enumerate(CASES[case]):
        name = f"stored_{case}{'_downstream' * number}"
        table = {} if "path" in settings["target"] else {"table": f"stored_{case}.orders"}
        yield {
            "name": name,
            "source": source,
            **settings,
            "target": table | settings["target"],
            "aws": {"role": ROLE, "staging": f"s3://stored-{case}/etl/"},
            "redshift": {"workgroup": "analytics", "database": "dev"},
            "retention_days": 36500,  # so that a test does not depend on the age of these files
        }
        source = {"pipeline": name}


def deliver(world, case, number):
    if case == "parquet":
        content = io.BytesIO()
        pyarrow.parquet.write_table(pyarrow.table(TYPED[number - 1]), content)
        world.deliver(f"{number}.parquet", content.getvalue())
    else:
        world.deliver(f"{number}.csv", (MESSY if case == "renamed" else ORDERS)[number - 1].encode())


def run_pipelines(world, case):
    for number in 1, 2, 3:
        deliver(world, case, number)
        upstream = None
        for settings in pipelines(case):
            expiry = {"retention_days": 0} if number == 1 else {}
            world.pipeline = upstream = Pipeline(**settings | expiry, upstream=upstream)
            run = world.dag_run()
            is_last = settings["name"] == list(pipelines(case))[-1]["name"]
            for task in run.tasks[:2] if number == 3 and is_last else run.tasks:
                task.run()


def run_merge(world):
    for number in 1, 2:
        deliver(world, "merge", number)
        world.merge(version="rev").run()
    deliver(world, "merge", 3)
    world.cloud.warehouse.fail_next("COPY", "permission denied")
    with pytest.raises(Exception, match="permission denied"):
        world.merge(version="rev").run()


def objects(world, folder):
    """Text stays in `state.yaml`. Parquet lies beside it, named by its ETag. The job's code is left out."""
    for item in world.cloud.storage.objects(f"s3://{world.bucket}/"):
        key, body = item.url.split("/", 3)[3], world.cloud.storage.read(item.url)
        if key.endswith(".parquet"):
            name = world.s3.head_object(Bucket=world.bucket, Key=key)["ETag"][1:13] + ".parquet"
            (folder / name).write_bytes(body)
            yield {"key": key, "modified": item.modified, "file": name}
        elif not key.endswith((".zip", ".py")):
            yield {"key": key, "modified": item.modified, "text": body.decode()}


def tables(world):
    """The statements that make the world's schema again."""
    query = "SELECT table_name, column_name, data_type, is_nullable, encoding, distkey, sortkey"
    found = {}
    for table, *column in world.sql(
        f"{query} FROM svv_redshift_columns WHERE schema_name = '{world.name}' ORDER BY table_name, ordinal_position"
    ):
        found.setdefault(f"{world.name}.{table}", []).append(column)
    if found:
        yield f"CREATE SCHEMA {world.name}"
    for table, columns in found.items():
        definitions = ",\n  ".join(
            f'"{name}" {kind}{f" ENCODE {encoding}" * (encoding != "none")}{" DISTKEY" * distkey}'
            + " NOT NULL" * (nullable == "NO")
            for name, kind, nullable, encoding, distkey, _ in columns
        )
        order = ", ".join(column[0] for column in sorted(columns, key=lambda column: column[-1]) if column[-1])
        yield f"CREATE TABLE {table} (\n  {definitions}\n){f' SORTKEY ({order})' * bool(order)}"
        rows = (
            ", ".join("NULL" if cell is None else f"'{cell}'" for cell in row)
            for row in world.sql(f"SELECT * FROM {table}")
        )
        if values := ",\n".join(f"({row})" for row in rows):
            yield f"INSERT INTO {table} VALUES\n{values}"


def job(world, name):
    kept = world.cloud.glue().jobs.jobs[name]
    runs = []
    for run in kept.runs:
        state = kept.bookmark.history[run.id]
        positions = {
            context: {"time": at.time, "band_start": at.band_start, "in_band": sorted(map(list, at.in_band))}
            for context, at in state.files.items()
        }
        runs.append({"id": run.id, "arguments": run.settings["Arguments"], "bookmark": positions})
    return {"request": request(kept), "runs": runs}


def request(resource):
    return {name: value for name, value in resource.definition.items() if name not in TAKEN_BY_GLUE} | {
        "Tags": resource.tags
    }


def glue(world):
    kept = world.cloud.glue()

    def ours(names):
        return [name for name in names if world.name in name]

    return {
        "catalog": {
            database: [
                {name: table[name] for name in TABLE_INPUT if name in table}
                for table in world.glue.get_tables(DatabaseName=database)["TableList"]
            ]
            for database in ours(kept.catalog.databases)
        },
        "crawlers": [request(kept.crawlers.crawlers[name]) for name in ours(kept.crawlers.crawlers)],
        "jobs": [job(world, name) for name in ours(kept.jobs.jobs)],
    }


def capture(world, case, folder):
    world.name, world.bucket = f"stored_{case}", f"stored-{case}"
    world.source, world.table = f"s3://{world.bucket}/raw/", f"{world.name}.orders"
    world.s3.create_bucket(Bucket=world.bucket)
    if case == "quality":
        world.s3.put_object(Bucket=world.bucket, Key="suites/gold.orders.v1.json", Body=json.dumps(SUITE))
    if CASES[case]:
        run_pipelines(world, case)
    else:
        run_merge(world)
    folder.mkdir(parents=True)
    state = {"pipelines": list(pipelines(case)), "redshift": list(tables(world))}
    state |= {"objects": list(objects(world, folder)), **glue(world)}
    text = yaml.safe_dump(json.loads(json.dumps(state)), sort_keys=False, allow_unicode=True, width=10_000)
    assert tempfile.gettempdir() not in text, "The state names a path of this machine."
    (folder / "state.yaml").write_text(text, encoding="utf-8")


def as_block(dumper, text):
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)


if __name__ == "__main__":
    yaml.SafeDumper.add_representer(str, as_block)
    with Cloud() as cloud, cloud.world() as world:
        cloud.job_runner = None
        for case in sys.argv[2:] or CASES:
            capture(copy.copy(world), case, Path(sys.argv[1], case))
