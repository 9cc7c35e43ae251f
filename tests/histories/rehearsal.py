"""Drafts a seed's history with no product behind it, to tell cheaply which seeds are worth playing."""

from unittest.mock import MagicMock

from tests.histories.author import Author
from tests.histories.player import Player


class StandIn(Player):
    """Every run is green. Where a real one stops, the history may take another turn."""

    def __init__(self, world, route, settings, *choices):
        super().__init__(world, "pipeline", settings, *choices)

    def run(self, sequel="retry", mishap=None, **_):
        if sequel != "abandon" and mishap != "overlap":
            self.model.change(quarantine=True, on_rewrite=self.model.settings.on_rewrite or self.meaning)
            self.model.confirm(self.model.tables()[0][1])

    def _run_tasks(self, count):
        pass


def draft(seed, spark=False):
    author = Author(MagicMock(), seed, spark, StandIn)
    author.write()
    return "\n".join(author.script)
