import asyncio
import logging
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import count
from types import SimpleNamespace
from unittest.mock import patch

import botocore.session
import pytest
from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance
from botocore.validate import validate_parameters

from airflow_glue_etl.airflow_support.compat import AirflowException, AirflowFailException
from airflow_glue_etl.aws import waiting
from airflow_glue_etl.glue.job_definition import JobDefinition
from airflow_glue_etl.operators import BookmarkedGlueJob
from tests.harness import ROLE, csv, revive, until

both_modes = pytest.mark.parametrize("deferrable", [False, True], ids=["blocking", "deferred"])


def existing_job(world, script=lambda run: run.commit(), **settings):
    command = {"Name": "glueetl", "ScriptLocation": "s3://code/job.py"}
    world.glue.create_job(Name=world.name, Role=ROLE, Command=command, **settings)
    world.cloud.job_runner = script
    world.cloud.calls.clear()


def job_task(world, **arguments):
    return world.task(BookmarkedGlueJob, job_name=world.name, **arguments)


def until_told(world):
    world.job_may_end.clear()
    return lambda run: until(lambda: world.job_may_end.is_set() or run.stopped.is_set())


def states(world):
    return [run["JobRunState"] for run in world.job_runs(world.name)]


def test_an_existing_job_is_only_read_and_run(world):
    existing_job(world)
    task = job_task(world, arguments={"day": "2026-01-02"})
    result = task.run()
    changing = [call for call in world.cloud.calls if not call[1].startswith(("Get", "Describe"))]
    assert changing == [("glue", "StartJobRun")]
    [run] = world.job_runs(world.name)
    assert {"--day": "2026-01-02", "--job-bookmark-option": "job-bookmark-enable"}.items() <= run["Arguments"].items()
    assert result["run_id"] == run["Id"]
    assert task.xcom["console_url"].endswith(f"/job/{world.name}/run/{run['Id']}")


def test_a_definition_creates_the_job_and_keeps_it_in_step(world, tmp_path):
    script = tmp_path / "job.py"
    script.write_text("print('one')")
    world.cloud.job_runner = lambda run: None
    definition = {"role": ROLE, "script": str(script), "staging": f"s3://{world.bucket}/etl"}

    def deployed(**settings):
        job_task(world, definition=definition | settings).run()
        return world.glue.get_job(JobName=world.name)["Job"]

    job = deployed(flex=True, auto_scaling=True, workers=7, timeout=30)
    assert (job["GlueVersion"], job["ExecutionClass"], job["NumberOfWorkers"], job["Timeout"]) == ("5.1", "FLEX", 7, 30)
    script.write_text("print('two')")
    job = deployed()
    assert job.get("ExecutionClass") != "FLEX"
    assert "--enable-auto-scaling" not in job["DefaultArguments"]
    assert world.store.objects.read(job["Command"]["ScriptLocation"]) == b"print('two')"
    assert deployed()["LastModifiedOn"] == job["LastModifiedOn"]
    with pytest.raises(AirflowFailException, match=r"wrkers.*workers"):
        deployed(wrkers=3)


@pytest.mark.parametrize("kind", ["spark", "python_shell", "streaming", "ray"])
def test_each_kind_of_definition_fits_botocores_model(kind):
    request, _ = JobDefinition(ROLE, "s3://code/job.py", type=kind, connections=["vpc"], python_modules=["a"]).render()
    model = botocore.session.get_session().get_service_model("glue")
    validate_parameters({"Name": "job", **request}, model.operation_model("CreateJob").input_shape)
    assert request.get("WorkerType", "G.1X") in model.shape_for("WorkerType").enum


def test_a_streaming_job_is_started_if_it_is_not_running_and_never_twice(world):
    definition = {"role": ROLE, "script": "s3://code/stream.py", "type": "streaming"}
    world.cloud.job_runner = None
    first, second = (job_task(world, definition=definition, bookmark="disable").run() for _ in range(2))
    assert first["run_id"] == second["run_id"]
    world.glue.batch_stop_job_run(JobName=world.name, JobRunIds=[first["run_id"]])
    third = job_task(world, definition=definition, bookmark="disable").run()
    assert [run["Id"] for run in world.job_runs(world.name)] == [first["run_id"], third["run_id"]]
    world.glue.batch_stop_job_run(JobName=world.name, JobRunIds=[third["run_id"]])


def test_a_pipeline_never_changes_a_job_that_it_did_not_create(world):
    command = {"Name": "glueetl", "ScriptLocation": "s3://code/theirs.py"}
    world.glue.create_job(Name=world.pipeline.job_name, Role=ROLE, Command=command)
    world.deliver("1.csv", csv((1, "a")))
    with pytest.raises(AirflowFailException, match="owner"):
        world.run()
    assert (
        world.glue.get_job(JobName=world.pipeline.job_name)["Job"]["Command"]["ScriptLocation"] == "s3://code/theirs.py"
    )


@both_modes
def test_a_scripts_error_and_output_reach_the_task(world, caplog, deferrable):
    def script(run):
        run.log("reading row 7")
        raise ValueError("bad row 7")

    existing_job(world, script)
    with caplog.at_level(logging.INFO), pytest.raises(AirflowException, match=r"jr_\w+ .*bad row 7"):
        job_task(world, deferrable=deferrable).run()
    assert "glue| reading row 7" in caplog.text


def test_a_denied_log_gives_one_warning(world, caplog):
    existing_job(world, lambda run: time.sleep(0.3))
    world.faults.add("logs", "*", "deny", times=None)
    with patch("airflow_glue_etl.glue.job_logs.SECONDS_BETWEEN_READS", 0):
        assert job_task(world).run()["state"] == "SUCCEEDED"
    assert caplog.text.count("cannot be shown here") == 1


@both_modes
@pytest.mark.parametrize("state", ["ERROR", "EXPIRED", "TIMEOUT", "STOPPED", "FAILED"])
def test_every_final_state_but_success_fails_the_task(world, state, deferrable):
    existing_job(world, lambda run: run.force(state))
    with pytest.raises((AirflowException, AirflowFailException), match=state):
        job_task(world, deferrable=deferrable).run()


def test_a_waiting_run_is_waited_for_through_hours_of_looks(world):
    existing_job(world, lambda run: (run.force("WAITING"), until(world.job_may_end.is_set)))
    world.job_may_end.clear()
    looks = count()

    def interval(elapsed, expected):
        if next(looks) == 600:  # two and a half hours at the longest interval
            world.job_may_end.set()
        return 0

    with patch.object(waiting, "poll_interval", interval):
        assert job_task(world).run()["state"] == "SUCCEEDED"


@both_modes
def test_glues_own_retry_is_followed(world, deferrable):
    existing_job(world, lambda run: 1 / run.attempt, MaxRetries=1)
    world.cloud.timings.retry_gap = 0.3
    assert job_task(world, deferrable=deferrable).run()["run_id"].endswith("_attempt_1")
    assert states(world) == ["FAILED", "SUCCEEDED"]


@both_modes
def test_throttling_a_held_slot_and_a_lost_reply_still_give_one_run_each(world, deferrable):
    existing_job(world)
    world.cloud.timings.slot_hold = 0.7
    job_task(world).run()
    world.faults.add("glue", "GetJobRun", "throttle", times=8, match="RunId")
    world.faults.add("glue", "StartJobRun", "lose", skip=2)
    with patch("airflow_glue_etl.aws.failures.backoff", lambda failures: 0.01):
        job_task(world, deferrable=deferrable).run()
    assert states(world) == ["SUCCEEDED"] * 2


def test_a_start_whose_reply_is_lost_is_found_and_not_repeated(world):
    existing_job(world)
    fault = world.faults.add("glue", "StartJobRun", "lose")
    job_task(world).run()
    assert (fault.fired, states(world)) == (1, ["SUCCEEDED"])


def test_a_refusal_is_permanent(world):
    existing_job(world)
    world.faults.add("glue", "StartJobRun", "deny")
    with pytest.raises(AirflowFailException, match="AccessDenied"):
        job_task(world).run()


def test_a_retry_reports_the_earlier_success_but_a_cleared_task_runs_again(world):
    existing_job(world)
    task = job_task(world)
    first = task.run()["run_id"]
    task.result = None
    assert task.run()["run_id"] == first
    task.clear()
    assert task.run()["run_id"] != first


def test_a_task_cleared_mid_run_adopts_its_live_run(world):
    existing_job(world, until_told(world))
    task = job_task(world, deferrable=True)
    task.step()
    task.clear()
    task.step()
    world.job_may_end.set()
    task.run()
    assert states(world) == ["SUCCEEDED"]


def test_killing_a_blocking_task_stops_its_run_and_leaves_its_retries(world):
    existing_job(world, until_told(world))
    task = job_task(world)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(task.run)
        until(lambda: task.xcom)
        task.operator.on_kill()
        with pytest.raises(AirflowException) as raised:
            running.result()
    assert not isinstance(raised.value, AirflowFailException)
    world.job_may_end.set()
    task.run()
    assert states(world) == ["STOPPED", "SUCCEEDED"]


def test_killing_a_deferred_task_stops_its_run_but_never_anothers(world):
    existing_job(world, until_told(world))
    owner, waiter = job_task(world, deferrable=True), job_task(world, deferrable=True)
    owner.step(), waiter.step()
    asyncio.run(revive(waiter.deferral.trigger).on_kill())
    assert states(world)[0] in ("STARTING", "RUNNING")
    asyncio.run(revive(owner.deferral.trigger).on_kill())
    until(lambda: states(world) == ["STOPPED"])


@pytest.mark.parametrize(("state", "ending"), [("deferred", "SUCCEEDED"), ("failed", "STOPPED")])
def test_a_cancelled_trigger_stops_its_run_only_if_its_task_no_longer_waits(world, state, ending):
    existing_job(world, until_told(world))
    task = job_task(world, deferrable=True)
    task.step()
    trigger = revive(task.deferral.trigger)
    trigger.task_instance = SimpleNamespace(dag_id="dag", task_id="job", run_id="run", map_index=-1, task=None)
    with patch.object(RuntimeTaskInstance, "get_task_states", return_value={"run": {"job": state}}):
        asyncio.run(trigger.on_kill())  # Airflow 3.3 calls it for a trigger that was reassigned, too.
    world.job_may_end.set()
    until(lambda: states(world) == [ending])


def test_a_deferred_task_that_times_out_stops_its_run(world):
    existing_job(world, until_told(world))
    with pytest.raises(AirflowException, match="execution_timeout"):
        job_task(world, deferrable=True, execution_timeout=timedelta(seconds=1.3)).run()
    until(lambda: states(world) == ["STOPPED"])
