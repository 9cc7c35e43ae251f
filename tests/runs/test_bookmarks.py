import pytest

from airflow_glue_etl.airflow_support.compat import AirflowException, AirflowFailException
from airflow_glue_etl.operators import BookmarkedGlueJob
from tests.harness import ROLE, counts, csv, dying

HEADER = "id,value,at"


@pytest.fixture
def runs(world):
    """Three runs, each of one file with one row. Gives their Glue run ids."""
    world.configure({"version": "at"})
    for number in 1, 2, 3:
        world.deliver(f"{number}.csv", csv((number, "a", 1), header=HEADER))
        world.run()
    return [run["Id"] for run in world.job_runs()]


def position(world):
    return world.glue.get_job_bookmark(JobName=world.pipeline.job_name)["JobBookmarkEntry"].get("RunId")


def files_read(world):
    """By the newest batch."""
    [batch] = world.store.manifests(world.store.batch_ids()[-1:])
    return [file.url.rpartition("/")[2].removesuffix(".csv") for file in batch.sources]


def test_pause_loads_what_is_new_and_leaves_the_bookmark(world, runs):
    world.deliver("4.csv", csv((4, "a", 1), header=HEADER))
    assert counts(world.run(bookmark="pause")) == {"inserted": 1}
    assert position(world) == runs[2]
    assert counts(world.run()) == {"unchanged": 1}


def test_a_range_includes_both_of_its_runs(world, runs):
    world.run(bookmark="pause", run=runs[1], until=runs[2])
    assert files_read(world) == ["2", "3"]
    world.run(bookmark="Pause", run=runs[1], until="")
    assert files_read(world) == ["2"]
    assert position(world) == runs[2]


@pytest.mark.parametrize(("run", "expected"), [(0, ["1", "2", "3"]), (1, ["2", "3"]), (2, ["3"])])
def test_rewind_reads_the_named_run_and_all_since(world, runs, run, expected):
    assert counts(world.run(bookmark="rewind", run=runs[run])) == {"unchanged": len(expected)}
    assert files_read(world) == expected


def test_rewinding_to_a_reset_run_reads_all_that_it_read(world, runs):
    world.run(bookmark="reset")
    world.run(bookmark="rewind", run=world.job_runs()[-1]["Id"])
    assert files_read(world) == ["1", "2", "3"]


def test_disable_reads_everything_and_leaves_the_bookmark(world, runs):
    assert counts(world.run(bookmark="disable")) == {"unchanged": 3}
    assert position(world) == runs[2]


def test_bad_requests_are_refused_before_a_run_starts(world, runs):
    refused = [
        ({"bookmark": "pause", "run": runs[0], "until": runs[1]}, "cannot replay.*rewind"),
        ({"bookmark": "pause", "run": runs[2], "until": runs[1]}, "Swap"),
        ({"bookmark": "rewind"}, "needs `run`"),
        ({"bookmark": "rewind", "run": "jr_unknown"}, "has no run jr_unknown"),
        ({"bookmark": "reset", "run": runs[1]}, "goes with"),
        ({"bookmark": "restart"}, "one of enable"),
    ]
    for conf, reason in refused:
        with pytest.raises(AirflowFailException, match=reason):
            world.run(**conf)
    world.configure()
    with pytest.raises(AirflowFailException, match=r"old values over new.*rewind"):
        world.run(bookmark="pause", run=runs[1], until=runs[2])
    assert len(world.job_runs()) == 3
    assert position(world) == runs[2]


@pytest.mark.parametrize("dies", ["before the start", "in the job"])
def test_a_retried_reset_does_not_undo_progress_made_since(world, runs, dies):
    resetting = world.dag_run(bookmark="reset")
    if dies == "in the job":
        world.job_dies_after = "read"
        with pytest.raises(AirflowException):
            resetting.finish()
    else:
        world.faults.add("glue", "StartJobRun", "fail", code="ExpiredTokenException")
        with pytest.raises(Exception, match="ExpiredToken"):
            resetting.finish()
    world.run()
    assert files_read(world) == ["1", "2", "3"]
    progress = position(world)
    resetting.finish()
    assert position(world) == progress


def test_a_reset_that_died_before_it_moved_the_bookmark_is_done_by_the_retry(world, runs):
    resetting = world.dag_run(bookmark="reset")
    with dying(world, 0):
        resetting.transform.run()
    world.deliver("4.csv", csv((4, "a", 1), header=HEADER))
    world.run()
    resetting.finish()
    assert files_read(world) == ["1", "2", "3", "4"]


def test_a_new_source_path_loads_its_old_files_and_doubles_no_copied_one(world):
    world.configure({"mode": "append"}, {"path": f"{world.source}old/"})
    world.deliver("old/1.csv", csv((1, "a")))
    world.deliver("new/0.csv", csv((0, "older than the bookmark")), late=True)
    world.run()
    world.deliver("new/1.csv", csv((1, "a")))
    for path in "new/", "old/", "new/":
        world.configure({"mode": "append"}, {"path": f"{world.source}{path}"})
        world.run()
        assert world.rows() == [(0, "older than the bookmark"), (1, "a")]


def test_a_job_that_was_deleted_and_made_again_doubles_nothing(world):
    world.configure({"mode": "append"})
    world.deliver("1.csv", csv((1, "a")))
    world.run()
    world.glue.delete_job(JobName=world.pipeline.job_name)
    world.deliver("2.csv", csv((2, "b")))
    world.run()
    assert world.rows() == [(1, "a"), (2, "b")]


def test_a_file_with_an_old_time_is_loaded_and_counts_as_the_latest(world):
    world.deliver("1.csv", csv((1, "first")))
    world.run()
    world.deliver("0.csv", csv((1, "slow upload")), late=True)
    world.run()
    world.run(bookmark="reset")
    assert world.rows() == [(1, "slow upload")]


def test_an_old_file_read_again_cannot_win_once_the_newer_one_is_gone(world):
    world.deliver("1.csv", csv((1, "a")))
    world.run()
    world.deliver("2.csv", csv((1, "b")))
    world.deliver("3.csv", csv((1, "a")))
    world.run()
    world.remove("3.csv")
    world.run(bookmark="reset")
    assert world.rows() == [(1, "a")]


@pytest.mark.parametrize(
    ("kind", "settings", "reason"),
    [
        ("pythonshell", {}, "Python shell"),
        ("gluestreaming", {}, "streaming"),
        ("glueetl", {"ExecutionProperty": {"MaxConcurrentRuns": 2}}, "concurrent runs"),
        ("glueetl", {"NonOverridableArguments": {"--job-bookmark-option": "job-bookmark-disable"}}, "non-overridable"),
    ],
)
def test_a_job_that_cannot_honour_a_bookmark_is_refused(world, kind, settings, reason):
    command = {"Name": kind, "ScriptLocation": "s3://code/job.py"}
    world.glue.create_job(Name=world.name, Role=ROLE, Command=command, **settings)
    with pytest.raises(AirflowFailException, match=reason):
        world.task(BookmarkedGlueJob, job_name=world.name).run()
    assert world.job_runs(world.name) == []
