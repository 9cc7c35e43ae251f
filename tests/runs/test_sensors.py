from datetime import UTC, datetime, timedelta

import pytest
from airflow.exceptions import AirflowRescheduleException

from airflow_glue_etl.airflow_support.compat import AirflowFailException
from airflow_glue_etl.sensors import BatchLoadedSensor, CrawlFinishedSensor, JobRunSensor, NewFilesSensor
from tests.harness import csv, until


@pytest.fixture(params=["poke", "reschedule", "deferred"])
def sense(request, world):
    """Runs a sensor, which must find nothing at first. `event` happens after its first look."""
    mode = {"deferrable": True} if request.param == "deferred" else {"mode": request.param}

    def sense(kind, event, **arguments):
        looks = []

        class Sensor(kind):
            def poke(self, context):
                looks.append(super().poke(context))
                if len(looks) == 1:
                    event()
                return looks[-1]

        task = world.task(Sensor, poke_interval=0.02, timeout=30, **mode, **arguments)

        def run():
            try:
                return task.run()
            except AirflowRescheduleException:
                return None

        found = until(run)
        assert looks[0] is False
        return found

    return sense


def test_every_part_of_the_warehouses_address_may_be_a_template():
    address = dict.fromkeys(("database", "workgroup", "cluster", "db_user", "secret_arn"), "{{ name }}")
    sensor = BatchLoadedSensor(task_id="loaded", table="orders", **address)
    sensor.render_template_fields({"name": "filled"})
    assert {getattr(sensor, part) for part in address} == {"filled"}


def test_new_files_are_data_files_since_the_moment(world, sense):
    world.deliver("old.csv", csv((1, "a")), late=True)
    world.deliver("_SUCCESS", "done")
    found = sense(NewFilesSensor, lambda: world.deliver("new.csv", csv((1, "a"))), prefix=world.source)
    assert found["files"] == [f"{world.source}new.csv"]


def test_exclude_is_within_a_folder_that_is_named_without_its_slash(world):
    for name in "1.csv", "2.tmp":
        world.deliver(name, csv((1, "a")))
    sensor = world.task(NewFilesSensor, prefix=world.source.rstrip("/"), exclude="*.tmp", after="2026-01-01")
    assert sensor.run()["files"] == [f"{world.source}1.csv"]


def test_only_a_crawl_that_finished_after_the_moment_counts(world, sense):
    world.deliver("1.csv", csv((1, "a")))
    world.dag_run().crawl.run()
    name = world.pipeline.crawler_name
    after = (datetime.now(UTC) + timedelta(milliseconds=2)).isoformat()
    found = sense(CrawlFinishedSensor, lambda: world.glue.start_crawler(Name=name), crawler_name=name, after=after)
    assert found["ended"] > after


@pytest.mark.parametrize("dies", [None, "sealed"])
def test_a_job_run_is_followed_to_its_end(world, sense, dies):
    world.deliver("1.csv", csv((1, "a")))
    world.job_may_end.clear()
    world.job_dies_after = dies
    run = world.dag_run(deferrable=True)
    run.crawl.run(), run.transform.step()
    arguments = {"job_name": world.pipeline.job_name, "run_id": world.job_runs()[0]["Id"]}
    if dies:
        with pytest.raises(AirflowFailException, match="The job died"):
            sense(JobRunSensor, world.job_may_end.set, **arguments)
    else:
        assert sense(JobRunSensor, world.job_may_end.set, **arguments)["state"] == "SUCCEEDED"


@pytest.mark.parametrize("by_run_id", [False, True])
def test_a_batch_counts_once_it_is_loaded(world, sense, by_run_id):
    world.deliver("1.csv", csv((1, "a")))
    run = world.dag_run()
    run.crawl.run()
    transformed = run.transform.run()
    which = {"batch": transformed["run_id"]} if by_run_id else {}
    found = sense(BatchLoadedSensor, run.merge.run, table=world.table, workgroup="analytics", database="dev", **which)
    assert found["batches"] == [transformed["batch"]]
