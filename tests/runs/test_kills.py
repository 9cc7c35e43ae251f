"""Kill the worker around every AWS call of a run, and the job at each of its steps; then retry."""

import os
from itertools import count

import pytest

from airflow_glue_etl.airflow_support.compat import AirflowException
from tests.harness import JOB_STEPS, counts, csv, dying


def kill_and_retry(world, task, boundary, deferrable):
    """In append mode, where a batch loaded twice or never would show."""
    world.configure({"mode": "append"})
    world.deliver("1.csv", csv((1, "a"), (1, "a")))
    run = world.dag_run(deferrable)
    for earlier in run.tasks[:task]:
        earlier.run()
    with dying(world, boundary) as died:
        run.tasks[task].run()
    assert counts(run.finish()) == {"inserted": 2}, boundary
    assert world.rows() == [(1, "a"), (1, "a")], boundary
    assert len(world.job_runs()) == 1, boundary
    return died


@pytest.mark.parametrize("deferrable", [False, True], ids=["blocking", "deferred"])
@pytest.mark.parametrize("task", range(3), ids=["crawl", "transform", "merge"])
def test_a_worker_may_die_around_any_call(cloud, task, deferrable):
    # AWS cannot tell a death after one call from a death before the next, so each boundary stands for both.
    # Blocking and deferred runs take turns, unless EVERY_CALL is set.
    for boundary in count() if os.environ.get("EVERY_CALL") else count(int(deferrable), 2):
        with cloud.world() as world:
            if not kill_and_retry(world, task, boundary, deferrable):
                break
    assert boundary > 10


@pytest.mark.parametrize("deferrable", [False, True], ids=["blocking", "deferred"])
@pytest.mark.parametrize("step", JOB_STEPS)
def test_a_job_may_die_at_any_step(world, step, deferrable):
    world.configure({"mode": "append"})
    world.deliver("1.csv", csv((1, "a"), (1, "a")))
    world.job_dies_after = step
    run = world.dag_run(deferrable)
    with pytest.raises(AirflowException, match=f"having {step}"):
        run.finish()
    run.finish()
    assert world.rows() == [(1, "a"), (1, "a")]
