"""An upgrade carries on from what a release has stored. `capture.py` saved that state, and says what is in it."""

import io
import json
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from unittest.mock import patch

import pyarrow.parquet
import pytest
import yaml

from airflow_glue_etl import Pipeline
from airflow_glue_etl.cli import main
from airflow_glue_etl.sandbox.glue.bookmarks import FilePosition, State
from airflow_glue_etl.sandbox.storage import ListedFile
from tests.harness import counts, until
from tests.layers.lake import table_rows

COLUMNS = ("id", "rev", "op", "amount", "ratio", "active", "note", "day", "blank")
# 1.csv, whose batch has expired
ONE = (1, 1, "I", Decimal("19.90"), 0.001, True, "one", "2026-03-01", None)
TWO = (2, 1, "I", Decimal("5.00"), 2.5, False, "two", "2026-03-01", None)
THREE = (3, 1, "I", Decimal("-7.25"), 300.25, True, "três", "2026-03-01", None)
# 2.csv, which is loaded
TWO_AGAIN = (2, 3, "U", Decimal("6.00"), 2.5, True, "two again", "2026-03-02", None)
THREE_DELETED = (3, 3, "D", Decimal("-7.25"), 300.25, True, "três", "2026-03-02", None)
FOUR = (4, 1, "I", Decimal("40.00"), 4.5, False, None, "2026-03-02", None)
# 3.csv, which is pending
TWO_LATE = (2, 2, "U", Decimal("5.50"), 2.5, False, "two late", "2026-03-03", None)
THREE_LATE = (3, 2, "U", Decimal("-7.00"), 300.25, True, "three late", "2026-03-03", None)
FIVE = (5, 1, "I", Decimal("0.05"), 0.1, True, "five", "2026-03-03", None)
# The delivery after the upgrade
NEW = (
    "id,rev,op,amount,ratio,active,note,day,blank\n"
    "2,4,U,8.00,10.75,false,two at last,2026-03-04,filled\n"
    "5,1,I,0.05,0.1,true,five,2026-03-03,\n"
    "6,1,I,60.00,6.125,true,six,2026-03-04,\n"
)
TWO_AT_LAST = (2, 4, "U", Decimal("8.00"), 10.75, False, "two at last", "2026-03-04", "filled")
SIX = (6, 1, "I", Decimal("60.00"), 6.125, True, "six", "2026-03-04", None)

STORED = [ONE, TWO, THREE, TWO_AGAIN, THREE_DELETED, FOUR, TWO_LATE, THREE_LATE, FIVE]
NEWEST = [ONE, TWO_AGAIN, THREE_DELETED, FOUR, FIVE]
NEWEST_AFTER = [ONE, TWO_AT_LAST, THREE_DELETED, FOUR, FIVE, SIX]


class Upgraded:
    """A case of `capture.py`, restored into a world, which then runs the case's last pipeline."""

    def __init__(self, world, folder, project):
        self.world, self.project = world, project
        world.name, world.bucket = f"stored_{folder.name}", f"stored-{folder.name}"
        world.source, world.table = f"s3://{world.bucket}/raw/", f"{world.name}.orders"
        state = yaml.safe_load((folder / "state.yaml").read_text(encoding="utf-8"))
        self.restore_objects(state["objects"], folder)
        self.restore_glue(state)
        for statement in state["redshift"]:
            world.sql(statement)
        self.pipelines = []
        for settings in state["pipelines"]:
            (project / f"{settings['name']}.yaml").write_text(yaml.safe_dump(settings))
            world.pipeline = Pipeline(**settings, upstream=self.pipelines[-1] if self.pipelines else None)
            self.pipelines.append(world.pipeline)
        world.cloud.calls.clear()

    def restore_objects(self, objects, folder):
        s3, bucket = self.world.s3, self.world.bucket
        s3.create_bucket(Bucket=bucket)
        for item in objects:
            body = (folder / item["file"]).read_bytes() if "file" in item else item["text"].encode()
            s3.put_object(Bucket=bucket, Key=item["key"], Body=body)
            modified = datetime.fromtimestamp(item["modified"], UTC).replace(tzinfo=None)
            self.world.cloud.storage.get_object(bucket, item["key"]).last_modified = modified

    def restore_glue(self, state):
        glue = self.world.glue
        for database, tables in state["catalog"].items():
            glue.create_database(DatabaseInput={"Name": database})
            for table in tables:
                glue.create_table(DatabaseName=database, TableInput=table)
        for crawler in state["crawlers"]:
            glue.create_crawler(**crawler)
        for job in state["jobs"]:
            name, previous = glue.create_job(**job["request"])["Name"], None
            for number, run in enumerate(job["runs"], 1):
                self.restore_run(name, run, previous, number)
                previous = run["id"]

    def restore_run(self, job, run, previous, number):
        cloud = self.world.cloud
        with (
            patch.object(cloud, "job_runner", lambda _: None),
            patch("secrets.token_hex", return_value=run["id"].removeprefix("jr_")),
        ):
            self.world.glue.start_job_run(JobName=job, Arguments=run["arguments"])
        until(lambda: not cloud.job_run(run["id"]).holds_slot())
        positions = {
            context: FilePosition(at["time"], at["band_start"], frozenset(ListedFile(*file) for file in at["in_band"]))
            for context, at in run["bookmark"].items()
        }
        cloud.job_run(run["id"]).job.bookmark.move(State(positions, {}, run["id"], previous, number))

    def run(self, **conf):
        """Runs each pipeline in turn, and gives the last one's result."""
        for pipeline in self.pipelines:
            self.world.pipeline = pipeline
            result = self.world.run(**conf)
        return result

    def files_read(self):
        """The source files fetched since the last call. Spark's own reads are not requests, and do not show."""
        calls, folder = self.world.cloud.calls, f"/{self.world.bucket}/raw/"
        names = {call.url.removeprefix(folder) for call in calls if call[1] == "GetObject" and folder in call.url}
        calls.clear()
        return names

    def carries_on(self, rows, *, pending, loaded, new, after, name="4.csv", new_rows=3):
        """`rows()` must give `loaded` once the batch with the counts `pending` is in, and `after` once `new` is."""
        assert counts(self.run()) == pending
        assert rows() == sorted(loaded, key=repr)
        assert self.run()["batches"] == []
        assert ("glue", "StartJobRun") not in self.world.cloud.calls
        assert self.files_read() == set()
        self.audit()

        self.world.cloud.calls.clear()
        self.world.deliver(name, new)
        assert self.run()["rows_read"] == new_rows
        assert rows() == sorted(after, key=repr)
        assert self.files_read() <= {name}

        assert self.run(bookmark="reset")["batches"]
        assert rows() == sorted(after, key=repr)
        self.audit()

    def audit(self):
        for pipeline in self.pipelines:
            assert main(["audit", pipeline.name]) == 0

    def redshift(self, *columns):
        return lambda: sorted(self.world.rows(", ".join(columns or COLUMNS)), key=repr)


@pytest.fixture
def upgraded(world, tmp_path, monkeypatch):
    for name, value in world.cloud.environment().items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dags").mkdir()
    return lambda case: Upgraded(world, Path(__file__).parent / "version_1" / case, tmp_path / "dags")


def test_upsert_remembers_versions_and_deletions(upgraded):
    case = upgraded("upsert")
    loaded, after = [ONE, TWO_AGAIN, FOUR, FIVE], [ONE, TWO_AT_LAST, FOUR, FIVE, SIX]
    case.carries_on(case.redshift(), pending={"inserted": 1, "stale": 2}, loaded=loaded, new=NEW, after=after)


def test_append(upgraded):
    case = upgraded("append")
    after = [*STORED, TWO_AT_LAST, FIVE, SIX]
    case.carries_on(case.redshift(), pending={"inserted": 3}, loaded=STORED, new=NEW, after=after)


def test_snapshot(upgraded):
    case = upgraded("snapshot")
    pending = {"inserted": 1, "updated": 2, "deleted": 1}
    loaded, after = [TWO_LATE, THREE_LATE, FIVE], [TWO_AT_LAST, FIVE, SIX]
    case.carries_on(case.redshift(), pending=pending, loaded=loaded, new=NEW, after=after)


def test_scd2(upgraded):
    case = upgraded("scd2")

    def history(closed, current):
        return [*((*row, False) for row in closed), *((*row, True) for row in current)]

    closed = [TWO, THREE, TWO_AGAIN, THREE_DELETED]
    case.carries_on(
        case.redshift(*COLUMNS, "_is_current"),
        pending={"inserted": 3},
        loaded=history(closed, [ONE, TWO_LATE, THREE_LATE, FOUR, FIVE]),
        new=NEW,
        after=history([*closed, TWO_LATE], [ONE, TWO_AT_LAST, THREE_LATE, FOUR, FIVE, SIX]),
    )


def test_the_types_of_parquet_files(upgraded):
    case, new = upgraded("parquet"), io.BytesIO()
    columns = {"id": pyarrow.array([4], "int32"), "ratio": [0.1], "day": [date(2026, 3, 4)]}
    pyarrow.parquet.write_table(pyarrow.table(columns), new)
    loaded = [(1, 0.125, date(2026, 3, 1)), (2, 0.25, date(2026, 3, 2)), (3, 0.375, date(2026, 3, 3))]
    after = [*loaded, (4, 0.1, date(2026, 3, 4))]
    rows = case.redshift(*columns)
    case.carries_on(
        rows, pending={"inserted": 1}, loaded=loaded, new=new.getvalue(), after=after, name="4.parquet", new_rows=1
    )


def test_the_merge_operator_alone(upgraded, world):
    case = upgraded("merge")
    rows = case.redshift()
    assert counts(world.merge(version="rev").run()) == {"inserted": 1, "stale": 2}
    assert world.merge(version="rev").run()["batches"] == []
    assert (rows(), case.files_read()) == (NEWEST, set())

    world.deliver("4.csv", NEW)
    assert counts(world.merge(version="rev").run()) == {"inserted": 1, "updated": 1, "unchanged": 1}
    assert (rows(), case.files_read()) == (NEWEST_AFTER, {"4.csv"})


def test_quality_results_are_still_reported(upgraded):
    case = upgraded("quality")
    assert counts(case.run()) == {"inserted": 1, "stale": 2}
    assert case.redshift()() == NEWEST
    case.audit()
    assert main(["report", "--output", "report.html"]) == 0
    assert Path("report.html").read_text(encoding="utf-8").count("gold.orders.v1 scored 100%") >= 3


@pytest.mark.spark
def test_renamed_and_dropped_columns_and_rows_in_quarantine(upgraded, world, capsys):
    case, world.cloud.job_runner = upgraded("renamed"), None
    loaded = [(1, Decimal("19.90"), "Ada"), (2, Decimal("5.00"), "Bo"), (3, Decimal("0.05"), "Cy")]
    case.carries_on(
        case.redshift("order_id", "total", "customer_name"),
        pending={"inserted": 1},
        loaded=loaded,
        new="Order ID,Amount ($),Customer Name,Card No.\n4,4.00,Di,4444\n",
        after=[*loaded, (4, Decimal("4.00"), "Di")],
        new_rows=1,
    )
    columns = [name for name in world.cloud.warehouse.query(f"SELECT * FROM {world.table}")[0] if name[0] != "_"]
    assert columns == ["order_id", "total", "customer_name"]
    capsys.readouterr()
    main(["audit", world.name, "--json"])
    files = json.loads(capsys.readouterr().out)["files"]
    assert [file["state"] for file in files] == ["quarantined", "quarantined", "quarantined", "loaded"]


@pytest.mark.spark
def test_an_upsert_into_s3(upgraded, world):
    case, world.cloud.job_runner = upgraded("lake"), None
    pending = {"inserted": 1, "stale": 2}
    case.carries_on(lambda: table_rows(world, *COLUMNS), pending=pending, loaded=NEWEST, new=NEW, after=NEWEST_AFTER)


@pytest.mark.spark
def test_an_append_into_s3_and_the_pipeline_that_it_feeds(upgraded, world):
    case, world.cloud.job_runner = upgraded("layers"), None
    case.carries_on(case.redshift(), pending={"inserted": 1, "stale": 2}, loaded=NEWEST, new=NEW, after=NEWEST_AFTER)
    world.pipeline = case.pipelines[0]
    assert table_rows(world, *COLUMNS) == sorted([*STORED, TWO_AT_LAST, FIVE, SIX], key=repr)
