"""The rows of a table in S3, and of those downstream, after changes of settings, rewrites and crashes."""

from dataclasses import replace
from functools import partial
from unittest.mock import patch

import pyarrow.parquet
import pytest

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.spark.build import Input, build_batch
from airflow_glue_etl.runtime.spark.run import run, write_and_seal
from airflow_glue_etl.runtime.spark.work import JobWork
from airflow_glue_etl.runtime.spec import TransformSpec
from airflow_glue_etl.runtime.store.lake_versions import TableVersions
from airflow_glue_etl.runtime.store.records import JournalEntry, SourceFile, batch_number, new_batch_id
from tests.local_pipeline import FolderS3, LocalPipeline

UPSERT, APPEND, SNAPSHOT = {"key": ["id"]}, {"mode": "append"}, {"mode": "snapshot", "key": ["id"]}


class Table(LocalPipeline):
    def __init__(self, spark, lake, upstream=None, **settings):
        super().__init__(spark, lake, "pipeline" if upstream else "csv", **settings)
        self.upstream, self.files, self.new = upstream, {}, set()
        self.change(target_path=self.spec.root.replace("state", "table"))
        self.change(source=upstream.spec.target_path if upstream else self.spec.source)
        self.versions = TableVersions(self.store.objects, self.spec.target_path)

    def change(self, **settings):
        self.spec = replace(self.spec, **settings)
        return self

    def put(self, name, rows, header="id,v"):
        self.write(name, "\n".join([header, *rows.split(), ""]))
        self.deliveries += 1
        url, number, before = self.spec.source + name, self.deliveries, self.files.get(name)
        first = before.first or before.delivery if before else 0
        size = (self.source / name).stat().st_size
        self.files[name] = SourceFile(url, "etag", size, number, number, url, number, first=first)
        self.new.add(name)
        return self

    def load(self, reset=False, accept=False):
        work = JobWork(self.spark, self.store, self.spec, new_batch_id("jr_1"), accept, partial(FolderS3, self.lake))
        if self.upstream:
            number = batch_number(self.upstream.version.id)
            mark = SourceFile(self.spec.source, "", 0, 0, number, self.spec.source, number)
            self.entries += 1
            entry = JournalEntry(self.entries, "token", self.spec.source, [mark])
            self.store.objects.write(self.store.entry_url(self.entries), entry.encode())
            run(work, range(1 if reset else self.bookmark + 1, self.entries + 1))
        else:
            corrects = self.spec.on_rewrite == "correction"
            remakes = corrects and self.spec.mode != "append" and any(self.files[name].first for name in self.new)
            complete = reset or remakes or not self.store.batch_ids()
            files = [file for name, file in self.files.items() if complete or name in self.new]
            write_and_seal(work, Input(files, complete), None)
        self.bookmark, self.new = self.entries, set()
        self.versions.mark_published(self.store.batch_ids()[-1])
        return self

    @property
    def version(self):
        return self.versions.read(self.store.batch_ids()[-1])

    def __call__(self, *columns):
        paths = (self.path(url + name) for url in self.version.table for name in self.version.folders[url].files)
        rows = (row for path in paths for row in pyarrow.parquet.read_table(path).to_pylist())
        return " ".join(sorted(",".join(str(row.get(name)) for name in columns or ("id", "v")) for row in rows))


@pytest.fixture
def table(spark, lake):
    return partial(Table, spark, lake)


def test_another_key_or_mode_waits_for_a_reset(table):
    silver = table(key=["id", "v"]).put("a", "1,a 1,b 2,a").load()
    silver.change(key=["id"]).put("b", "3,a")
    with pytest.raises(PermanentError, match=r"target\.key was \(id, v\).*reset"):
        silver.load()
    assert silver.load(reset=True)() == "1,b 2,a 3,a"
    with pytest.raises(PermanentError, match=r"target\.mode was upsert.*reset"):
        silver.change(**APPEND).put("c", "3,c").load()
    assert silver.load(reset=True)() == "1,a 1,b 2,a 3,a 3,c"


def test_a_reset_remakes_the_rows_of_the_files_that_exist_here_and_downstream(table):
    silver = table(**UPSERT).put("gone", "g,0").put("a", "a,1 b,2 c,3").load()
    gold = table(silver, **UPSERT).load()
    (silver.source / "gone").unlink()
    silver.change(transform=TransformSpec(filter="v != 2")).put("b", "d,4").load()
    assert silver.load(reset=True)() == gold.load()() == "a,1 c,3 d,4 g,0"

    silver.change(transform=TransformSpec(sql="SELECT upper(id) AS id, v FROM source"))
    for each, reset in (silver, True), (gold, False):
        with pytest.raises(PermanentError, match=r"over half.*accept"):
            each.load(reset)
        assert each.load(reset, accept=True)() == "A,1 B,2 C,3 D,4 g,0"


def test_a_reset_that_would_empty_an_appended_table_waits_to_be_accepted(table):
    bronze = table(**APPEND).put("a", "1,a 2,a 3,a").load().change(transform=TransformSpec(filter="id = 1"))
    with pytest.raises(PermanentError, match=r"over half.*accept"):
        bronze.load(reset=True)
    assert bronze.load(reset=True, accept=True)() == "1,a"


def test_rows_that_cannot_be_read_again_are_not_merged_for_want_of_a_new_key(table):
    silver = table(**UPSERT).put("gone", "1,a 2,a").load()
    (silver.source / "gone").unlink()
    with pytest.raises(PermanentError, match=r"no value for target\.key.*new target\.path"):
        silver.change(key=["k"]).put("b", "3,b,x", "id,v,k").load(reset=True)


@pytest.mark.parametrize(("meaning", "rows"), [("correction", "2,b"), ("new_delivery", "1,a 2,a 2,b")])
def test_an_appended_file_may_grow_but_otherwise_needs_on_rewrite(table, meaning, rows):
    bronze = table(**APPEND).put("a", "1,a").load().put("a", "1,a 2,a").load()
    silver = table(bronze, **APPEND).load()
    assert bronze() == silver() == "1,a 2,a"
    with pytest.raises(PermanentError, match=r"source\.on_rewrite"):
        bronze.put("a", "2,b").load()
    assert bronze.change(on_rewrite=meaning).load()() == silver.change(on_rewrite=meaning).load()() == rows
    assert bronze.load(reset=True)() == rows


@pytest.mark.parametrize(
    ("meaning", "rows"), [("correction", "1,new 2,mended"), ("new_delivery", "1,old 2,mended 3,x")]
)
def test_a_rewritten_file_undoes_a_later_one_only_as_a_new_delivery(table, meaning, rows):
    silver = table(**UPSERT).put("jan", "1,old 2,typo 3,x").put("feb", "1,new").load()
    gold = table(silver, **UPSERT).load()
    with pytest.raises(PermanentError, match=r"source\.on_rewrite"):
        silver.put("jan", "1,old 2,mended").load()
    assert silver.change(on_rewrite=meaning).load()() == gold.change(on_rewrite=meaning).load()() == rows


def test_a_keyed_downstream_asks_what_a_grown_file_means_only_where_that_matters(table):
    bronze = table(**APPEND).put("jan", "1,old").put("feb", "2,new").load()
    silver = table(bronze, **UPSERT).load()
    bronze.put("jan", "1,old 3,x").load()
    assert silver.load()() == "1,old 2,new 3,x"
    bronze.put("jan", "1,old 3,x 2,old").load()
    with pytest.raises(PermanentError, match=r"source\.on_rewrite.*pipeline that reads the file"):
        silver.load()
    assert silver.change(on_rewrite="correction").load()() == "1,old 2,new 3,x"


def test_a_version_whose_batch_was_never_sealed_counts_for_nothing(table):
    bronze = table(**APPEND).put("a", "1,a").load().put("withdrawn", "2,w")
    with patch.object(bronze.store, "seal", side_effect=OSError), pytest.raises(OSError):  # noqa: PT011
        bronze.load()
    (bronze.source / "withdrawn").unlink()
    assert bronze.put("b", "3,b").load()() == "1,a 3,b"


@pytest.mark.parametrize("cached", [False, True])
def test_a_transform_joins_another_pipelines_table(table, spark, cached):
    names = spark.read.parquet(table(**UPSERT).put("a", "1,one 2,two", "id,name").load().version.location)
    (names.cache() if cached else names).createOrReplaceTempView("names")
    sql = "SELECT * FROM names RIGHT JOIN source USING (id)"
    silver = table(**UPSERT, transform=TransformSpec(sql=sql)).put("b", "2,x 3,y").load()
    assert silver("id", "name", "_source_file") == f"2,two,{silver.spec.source}b 3,None,{silver.spec.source}b"
    silver.change(transform=TransformSpec(sql="SELECT a.* FROM source a JOIN source b USING (id)"))
    with pytest.raises(PermanentError, match="a join of the source with itself"):
        silver.put("c", "4,z").load()


def test_a_snapshots_row_in_quarantine_does_not_delete_its_key(table):
    settings = {"columns": {"v": "bigint"}, "on_bad_rows": "quarantine"}
    silver, bronze = table(**SNAPSHOT, **settings), table(**APPEND, **settings)
    for each in silver, bronze:
        each.put("1", "1,1 2,1 3,1").load().put("2", "1,2 2,bad 3,2")
    gold = table(bronze, **SNAPSHOT).load()
    bronze.load()
    for each in silver, gold:
        with pytest.raises(PermanentError, match=r"quarantine.*in its place"):
            each.load()
    for each in silver, bronze:
        each.put("2", "1,2 2,2 3,2").change(on_rewrite="new_delivery").load()
    assert silver() == gold.load()() == "1,2 2,2 3,2"


@pytest.mark.parametrize("older", ["1,1 2,9", "1,2 2,2"])
def test_an_older_snapshot_that_comes_late_is_stopped(table, older):
    silver = table(**SNAPSHOT, version="v").put("new", "1,2 2,2 3,3").load().put("late", older)
    with pytest.raises(PermanentError, match=r"older than the table.*remove"):
        silver.load()
    (silver.source / "late").unlink()
    assert silver.load()() == "1,2 2,2 3,3"


def test_a_downstream_stops_at_an_older_snapshot_that_shares_a_run_with_a_newer(table):
    bronze = table(**APPEND).put("new", "1,2").put("late", "1,1").load()
    silver = table(bronze, **SNAPSHOT, version="v")
    with pytest.raises(PermanentError, match="older than the table"):
        silver.load()
    bronze.put("newest", "1,3").load()
    assert silver.load()() == "1,3"


def test_a_file_from_before_a_column_leaves_its_stored_value(table):
    def note_came_last(*arguments):
        batch, known = build_batch(*arguments)
        columns = [replace(column, since=3 * (column.name == "note")) for column in batch.columns]
        return replace(batch, columns=columns), known

    silver = table(**UPSERT, optional=["note"]).put("0", "1,a,kept", "id,v,note").load()
    with patch("airflow_glue_etl.runtime.spark.run.build_batch", note_came_last):
        silver.put("1", "1,b").put("2", "2,b,new", "id,v,note").load()
    assert silver("id", "v", "note") == "1,b,kept 2,b,new"


def test_a_downstream_that_needs_every_snapshot_stops_when_it_has_missed_one(table):
    bronze = table(**SNAPSHOT).put("1", "1,a").load()
    silver = table(bronze, **APPEND).load()
    bronze.put("2", "1,b").load()
    assert silver.load()() == "1,a 1,b"
    bronze.put("3", "1,c").load().put("4", "1,d").load()
    with pytest.raises(PermanentError, match="did not read"):
        silver.load()
    assert silver.load(accept=True)() == "1,a 1,b 1,d"
