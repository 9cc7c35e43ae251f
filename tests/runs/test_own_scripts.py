"""A user's script reads the source through Glue's bookmark, writes Parquet to --output, and commits."""

import io
from itertools import count

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

from airflow_glue_etl.airflow_support.compat import AirflowException, AirflowFailException
from airflow_glue_etl.runtime.store.retention import discard
from tests.harness import ROLE, counts, csv, dying

APPEND = {"mode": "append"}


def use_script(world, target=APPEND, fail_after_commit=(), source=(), column=None, spell=str, **job):
    column = column or ("file" if target == APPEND else None)
    failures = list(fail_after_commit)

    def script(run):
        for part, url in enumerate(run.new_files("source", run.arguments["--source_path"])):
            rows = pyarrow.csv.read_csv(io.BytesIO(world.store.objects.read(url)))
            content = io.BytesIO()
            named = rows.append_column("file", pa.array([spell(url)] * len(rows), pa.string()))
            pq.write_table(named if column == "file" else rows, content)
            world.store.objects.write(f"{run.arguments['--output']}part-{part}.parquet", content.getvalue())
        world.store.objects.write(f"{run.arguments['--output']}_SUCCESS", b"")
        run.commit()
        if failures and failures.pop():
            raise RuntimeError("It failed after its commit.")

    world.cloud.job_runner = script
    world.configure(target, source, job={**(job or {"script": "s3://code/orders.py"}), "source_file_column": column})


def test_the_script_gets_its_arguments_and_its_output_is_merged(world):
    use_script(world, {})
    world.deliver("1.csv", csv((1, "a")))
    assert counts(world.run()) == {"inserted": 1}
    assert counts(world.run()) == {}
    arguments = world.job_runs()[0]["Arguments"]
    table = world.glue.get_table(DatabaseName=arguments["--catalog_database"], Name=arguments["--catalog_table"])
    assert table["Table"]["StorageDescriptor"]["Location"] == arguments["--source_path"] == world.source


def test_a_run_that_commits_and_then_fails_loses_nothing(world):
    use_script(world, fail_after_commit=[True])
    world.deliver("1.csv", csv((1, "a")))
    with pytest.raises(AirflowException, match="after its commit"):
        world.run()
    world.run()
    world.run(bookmark="reset")
    assert world.rows() == [(1, "a")]


def test_a_worker_that_dies_anywhere_and_is_never_retried_loses_nothing(world):
    use_script(world)
    for boundary in count():
        world.deliver(f"{boundary:02}.csv", csv((boundary, "a")))
        run = world.dag_run()
        with dying(world, boundary) as died:
            run.transform.run()
        if not died:
            break
    world.run()
    assert world.rows() == [(number, "a") for number in range(boundary + 1)]


def test_glues_own_retry_is_undone_and_read_again(world):
    command = {"Name": "glueetl", "ScriptLocation": "s3://code/orders.py"}
    world.glue.create_job(Name=world.name, Role=ROLE, Command=command, MaxRetries=1)
    use_script(world, fail_after_commit=[True], name=world.name)
    world.deliver("1.csv", csv((1, "a")))
    run = world.dag_run()
    with pytest.raises(AirflowException, match="Glue's own retry"):
        run.finish()
    run.finish()
    assert world.rows() == [(1, "a")]


def test_a_run_started_from_the_console_takes_no_files_away(world):
    use_script(world)
    world.deliver("1.csv", csv((1, "a")))
    world.run()
    world.deliver("2.csv", csv((2, "b")))
    elsewhere = {"--source_path": world.source, "--output": f"s3://{world.bucket}/by-hand/"}
    world.glue.start_job_run(JobName=world.pipeline.job_name, Arguments=elsewhere)
    world.run()
    assert world.rows() == [(1, "a"), (2, "b")]


@pytest.mark.parametrize("rewind", [False, True])
def test_a_file_that_glues_bookmark_would_skip_is_read(world, rewind):
    use_script(world)
    world.deliver("1.csv", csv((1, "a")))
    world.run()
    conf = {"bookmark": "rewind", "run": world.run() and world.job_runs()[-1]["Id"]} if rewind else {}
    world.deliver("0.csv", csv((0, "slow upload")), late=True)
    world.run(**conf)
    assert world.rows() == [(0, "slow upload"), (1, "a")]


def test_output_that_cannot_be_sealed_is_read_again_once_the_file_is_fixed(world):
    use_script(world, {})
    world.deliver("1.csv", csv((1, "a")))
    world.deliver("2.csv", csv((None, "b"), (3, "c")))
    with pytest.raises(AirflowFailException, match="id"):
        world.run()
    world.deliver("2.csv", csv((2, "b")))
    world.run()
    assert world.rows() == [(1, "a"), (2, "b")]


def test_different_rows_for_one_key_need_a_version(world):
    use_script(world, {})
    world.deliver("1.csv", csv((1, "new", 2), (1, "old", 1), header="id,value,at"))
    with pytest.raises(AirflowFailException, match=r"target\.version"):
        world.run()
    use_script(world, {"version": "at"})
    world.run()
    assert world.rows() == [(1, "new")]


def test_a_pipeline_with_no_target_only_runs_its_script(world):
    use_script(world, None)
    world.deliver("1.csv", csv((1, "a")))
    assert world.run()["state"] == "SUCCEEDED"
    assert not [call for call in world.cloud.calls if call[0] == "redshift-data"]


def test_different_rows_for_one_key_need_different_versions(world):
    use_script(world, {"version": "at"})
    world.deliver("1.csv", csv((1, "a", 1), (1, "b", 1), (1, "c", 2), (1, "c", 2), header="id,value,at"))
    world.run()
    world.deliver("2.csv", csv((1, "d", 3), (1, "e", 3), header="id,value,at"))
    with pytest.raises(AirflowFailException, match="nothing says which is the newest"):
        world.run()
    assert world.rows() == [(1, "c")]


def test_a_batch_with_different_rows_for_one_key_can_be_given_up_for_a_script_that_names_files(world):
    use_script(world, {})
    world.deliver("1.csv", csv((1, "a"), (2, "a")))
    world.deliver("2.csv", csv((1, "b")))
    with pytest.raises(AirflowFailException, match=r"source_file_column; then give up this batch.*batch discard"):
        world.run()
    use_script(world, {}, column="file")
    discard(world.store, world.store.batch_ids()[0], "tied", "the test")
    world.run(bookmark="reset")
    assert world.rows() == [(1, "b"), (2, "a")]


def test_excluding_an_old_snapshot_does_not_keep_a_script_from_reading_it(world):
    use_script(world, {"mode": "snapshot"})
    world.deliver("1.csv", csv((1, "a")))
    world.run()
    use_script(world, {"mode": "snapshot"}, source={"exclude": ["1.csv"]})
    world.deliver("2.csv", csv((2, "a")))
    with pytest.raises(AirflowFailException, match="holds 2 snapshots"):
        world.run()
