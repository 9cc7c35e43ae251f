import gzip
import io
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_glue_etl.config import load_pipeline, load_project
from airflow_glue_etl.sandbox import Timings
from airflow_glue_etl.sandbox.testing import DagSandbox
from tests.cli.permissions import needed_by_url, refused, unused

ORDERS = """Order ID,Postcode,Total,Placed,No,Remark,Updated At
1,02108,10.50,2025-03-01,true,,2025-03-01 08:00:00
1,02108,12.00,2025-03-01,false,,2025-03-02 08:00:00
2,8001,7.25,2025-03-02,true,,2025-03-02 09:00:00
"""
# Glue and Spark make these calls themselves, and the sandbox does that work without requests.
BY_GLUE = {
    "crawling": "GetDatabase GetTable GetTables CreateTable UpdateTable GetPartition GetPartitions BatchGetPartition "
    "CreatePartition BatchCreatePartition UpdatePartition BatchUpdatePartition DeletePartition BatchDeletePartition "
    "CreatePartitionIndex GetPartitionIndexes",
    "logging": "CreateLogGroup CreateLogStream PutLogEvents",
    "Spark's writer": "AbortMultipartUpload DeleteObject ListBucketMultipartUploads ListMultipartUploadParts",
    "S3, as it copies": "GetObjectTagging PutObjectTagging",
}


def drafted(command, name, content, *options):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    assert command("init", "--sample", name, "--name", "orders", *options).status == 0
    return load_pipeline("dags", "orders")


def types(pipeline):
    return {name: column.type for name, column in pipeline.columns.items()}


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_drafted_project_runs_at_once_within_the_glue_roles_policy(command, tmp_path):
    drafted(command, "_export.csv", ORDERS)
    with DagSandbox(tmp_path / "dags", timings=Timings.none()) as sandbox:
        sandbox.upload(tmp_path / "dags/sample_data")
        sandbox.run_dag("orders")
        rows = sandbox.query("SELECT order_id, postcode, total::float AS total FROM analytics.orders ORDER BY 1")
        calls = [call for call in sandbox.calls if call.caller == "job"]
    assert [tuple(row.values()) for row in rows] == [(1, "02108", 12.0), (2, "8001", 7.25)]

    policy = command("iam").json["glue"]
    asked = {pair for call in calls for pair in needed_by_url(call)}
    assert refused(policy, asked) == set()
    assert {action.partition(":")[2] for action in unused(policy, asked)} == set(" ".join(BY_GLUE.values()).split())


def test_without_a_sample_the_project_is_the_orders_example_alone(command):
    assert command("init", "my project").status == 0
    assert list(load_project("my project/dags").pipelines) == ["orders"]
    assert command("check", "my project/dags").status == 0
    assert list(Path("my project/dags/sample_data/acme-raw/orders").glob("*.csv"))
    assert [path.name for path in Path("my project").rglob("*.py")] == ["glue_pipelines.py"]


def test_nothing_is_overwritten_and_a_second_pipeline_can_be_added(command):
    command("init")
    for name in "defaults", "orders":
        with Path(f"dags/pipelines/{name}.yaml").open("a") as file:
            file.write("# mine\n")
    Path("orders.csv").write_text(ORDERS)
    before = contents("dags")
    assert command("init").status == command("init", "--sample", "orders.csv").status == 1
    assert contents("dags") == before
    Path("orders.csv").rename("Web Sales 2025-03-01.csv")
    assert command("init", "--sample", "Web Sales 2025-03-01.csv").status == 0
    assert before.items() < contents("dags").items()
    assert sorted(load_project("dags").pipelines) == ["orders", "web_sales"]


@pytest.mark.parametrize(
    "content",
    [
        ORDERS,
        "\ufeff" + ORDERS.replace(",", ";").replace("\n", "\r\n"),
        gzip.compress(ORDERS.encode(), mtime=0),
        ORDERS.encode("utf-16"),
    ],
    ids=["plain", "excel", "gzip", "utf-16"],
)
def test_a_csv_file_gives_types_a_key_and_a_version(command, content):
    pipeline = drafted(command, "sample.csv", content)
    assert types(pipeline) == {
        "order_id": "bigint",
        "postcode": "varchar",
        "total": "decimal(38,2)",
        "placed": "date",
        "no": "boolean",
        "remark": None,
        "updated_at": "timestamp",
    }
    assert (pipeline.target.key, pipeline.target.version) == (["order_id"], "updated_at")


def test_json_and_parquet_give_their_types(command):
    rows = '{"id": 1, "tags": ["a"], "at": "2025-01-01T00:00:00Z"}\n{"id": 2}\n'
    assert types(drafted(command, "a.jsonl", rows)) == {"id": "bigint", "tags": "super", "at": "timestamptz"}
    content = io.BytesIO()
    pq.write_table(pa.table({"sku": ["a", "b"], "day": [date(2025, 1, 1)] * 2, "raw": [b"\xff", b""]}), content)
    Path("stock.parquet").write_bytes(content.getvalue())
    command("init", "--sample", "stock.parquet")
    pipeline = load_pipeline("dags", "stock")
    assert (types(pipeline), pipeline.target.key) == ({"sku": "varchar", "day": "date", "raw": "varbyte"}, ["sku"])


@pytest.mark.parametrize(
    ("content", "key"),
    [
        ("order_id,line_no,qty\n1,1,5\n1,2,5\n", ["order_id", "line_no"]),
        ("order_id,line_no,updated_at\n1,1,2025-01-01\n1,2,2025-01-02\n", ["order_id", "line_no"]),
        ("customer_id,order_id\n1,7\n2,8\n", ["order_id"]),
        ("order_id,amount\n1,5\n1,6\n", []),
        ("order_id,amount\n1,5\n,6\n", []),
        ("city,amount\nOslo,5\nRome,6\n", []),
    ],
)
def test_a_key_is_drafted_only_where_no_row_of_the_sample_would_be_lost(command, content, key):
    target = drafted(command, "sample.csv", content).target
    assert (target.key, target.mode) == (key, "upsert" if key else "append")


@pytest.mark.parametrize(
    ("content", "said"), [(None, "No such file"), (b"id,name\n", "no rows"), (b"id,name\n1,Z\xfcrich\n", "encoding")]
)
def test_a_sample_that_cannot_be_read_leaves_nothing_behind(command, content, said):
    if content:
        Path("sample.csv").write_bytes(content)
    result = command("init", "--sample", "sample.csv")
    assert (result.status, said in result.err, Path("dags").exists()) == (1, True, False)


def test_the_samples_encoding_goes_into_the_pipeline(command):
    pipeline = drafted(command, "a.csv", b"id,name\n1,Z\xfcrich\n", "--encoding", "windows-1252")
    assert pipeline.source.encoding == "windows-1252"
