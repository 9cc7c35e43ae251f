"""The real script, shipped as it is to Glue, with the sandbox's bookmarks."""

import pytest

from airflow_glue_etl.airflow_support.compat import AirflowException, AirflowFailException
from tests.harness import counts, csv


@pytest.mark.spark
def test_the_bookmark_passes_only_what_is_sealed(world):
    world.cloud.job_runner = None
    world.configure({"mode": "append"}, columns={"id": "bigint"})
    world.deliver("1.csv", csv(("seven", "a")))
    with pytest.raises(AirflowFailException, match=r'1\.csv: row 2, column id: "seven"'):
        world.run()
    assert world.store.batch_ids() == []

    world.deliver("1.csv", csv((7, "a")))
    for step in "/sealed/", "/notes/columns":  # just before the seal, and between the seal and the commit
        world.faults.add("s3", "PutObject", "deny", match=step)
        with pytest.raises(AirflowException, match="AccessDenied"):
            world.run()
    assert counts(world.run()) == {"inserted": 1, "superseded": 1}
    assert world.rows() == [(7, "a")]

    by_hand = world.glue.start_job_run(JobName=world.pipeline.job_name)["JobRunId"]
    assert world.run()["batches"] == []
    assert (world.cloud.job_run(by_hand).state, len(world.store.batch_ids())) == ("SUCCEEDED", 2)
