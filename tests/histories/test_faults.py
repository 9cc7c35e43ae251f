"""Faults that the product once had are put back into it, and a seeded history finds each."""

from unittest.mock import patch

import pytest

from airflow_glue_etl.redshift.sql.removal import Steps
from tests.harness import JOB_STEPS, World
from tests.histories.author import play
from tests.histories.model import File, Settings
from tests.histories.player import Player, WrongTable

# The function that is taken out, what stands for its result, and a seed. A change to the author may need new seeds.
FAULTS = {
    "a moved file is a new one": ("runtime.store.recognition.Recognition._recognise", None, 1208),
    "an appended file's rewrite replaces its rows": ("redshift.sql.transaction.only_grown", "SELECT 1", 1208),
    "each part is a whole snapshot": ("runtime.store.deliveries.SourceRules._is_part", False, 163),
    "a deletion with no version is stale": ("redshift.sql.ordering.clear_deleted", Steps(), 1843),
    "a table that was made again counts as loaded": ("redshift.pending.has_rows", True, 927),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_history_finds_the_fault(world, fault):
    function, result, seed = FAULTS[fault]
    with patch(f"airflow_glue_etl.{function}", return_value=result), pytest.raises(WrongTable):
        play(world, seed)


def test_a_history_finds_a_job_that_commits_before_it_seals(world):
    seal_then_commit = World.seal_then_commit

    def commit_first(self, run, *arguments):
        run.commit()
        seal_then_commit(self, run, *arguments)

    player = Player(world, "pipeline", Settings())
    player.deliver("1.csv", File("id|value", ("1|a",)))
    with patch.object(World, "seal_then_commit", commit_first), pytest.raises(WrongTable):
        player.run(mishap="job dies", task=1, point=JOB_STEPS.index("written"))
