"""Faults that the product once had are put back into it, and a seeded history finds each."""

import re
import warnings
from itertools import chain, islice
from typing import NamedTuple
from unittest.mock import patch

import pytest

from airflow_glue_etl.redshift.sql.removal import Steps
from tests.harness import JOB_STEPS, World
from tests.histories.author import play
from tests.histories.model import File, Settings
from tests.histories.player import Player, WrongTable
from tests.histories.rehearsal import draft


class Fault(NamedTuple):
    function: str
    result: object
    """What the function gives once it is taken out."""
    seed: int
    clue: str
    """What a history must have to stand a chance. It narrows the search once a change to the author spoils the seed."""


FAULTS = {
    "a moved file is a new one": Fault(
        "runtime.store.recognition.Recognition._recognise", None, 1, r"Settings\(mode='append'.*player\.move"
    ),
    "an appended file's rewrite replaces its rows": Fault(
        "redshift.sql.transaction.only_grown",
        "SELECT 1",
        1,
        r"Settings\(mode='append'(?![^\n]*on_rewrite).*deliver\(('[^']+').*deliver\(\1",
    ),
    "each part is a whole snapshot": Fault("runtime.store.deliveries.SourceRules.is_part", False, 59, r"parts\(''"),
    "a deletion with no version is stale": Fault(
        "redshift.sql.ordering.clear_deleted",
        Steps(),
        1391,
        r"Settings\(version=True, deletes=True.*'(\d)\|\w\|\w\|\d\|U.*settle.*'\1\|\w\|\|\|D",
    ),
    "a table that was made again counts as loaded": Fault(
        "redshift.pending.is_whole", True, 44, r"Settings\(mode='append'.*make_again=True(?!, with_our_columns=False)"
    ),
}
MOST_TRIES = 20


@pytest.mark.parametrize("name", FAULTS)
def test_a_history_finds_the_fault(cloud, name):
    fault = FAULTS[name]
    likely = (seed for seed in range(3000) if re.search(fault.clue, draft(seed), re.DOTALL))
    for seed in chain([fault.seed], islice(likely, MOST_TRIES)):
        try:
            with cloud.world() as world, patch(f"airflow_glue_etl.{fault.function}", return_value=fault.result):
                play(world, seed)
        except WrongTable:
            break
    else:
        pytest.fail("No history found it.")
    if seed != fault.seed:
        with cloud.world() as world:
            play(world, seed)  # what it found must be this fault, and no other
        warnings.warn(f"To spare the search, give '{name}' the seed {seed}.", stacklevel=1)


def test_a_history_finds_a_job_that_commits_before_it_seals(world):
    seal_then_commit = World.seal_then_commit

    def commit_first(self, run, *arguments):
        run.commit()
        seal_then_commit(self, run, *arguments)

    player = Player(world, "pipeline", Settings())
    player.deliver("1.csv", File("id|value", ("1|a",)))
    with patch.object(World, "seal_then_commit", commit_first), pytest.raises(WrongTable):
        player.run(mishap="job dies", task=1, point=JOB_STEPS.index("written"))
