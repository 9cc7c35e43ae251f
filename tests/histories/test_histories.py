"""The table depends only on the files delivered and the YAML.

HISTORIES and SPARK_HISTORIES say how many histories to play, and FIRST_SEED where to start. One that fails is printed
as calls on a `Player`, which can be pasted into a test that takes `world`.
"""

import os

import pytest

from tests.histories.author import play


def seeds(variable, default):
    first = int(os.environ.get("FIRST_SEED", "0"))
    return range(first, first + int(os.environ.get(variable, default)))


@pytest.mark.parametrize("seed", seeds("HISTORIES", 6))
def test_a_history_gives_the_models_table(world, seed):
    play(world, seed)


@pytest.mark.spark
@pytest.mark.parametrize("seed", seeds("SPARK_HISTORIES", 0))
def test_a_history_on_spark_gives_the_models_table(world, seed):
    play(world, seed, spark=True)
