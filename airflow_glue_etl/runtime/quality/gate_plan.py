"""What the job is told about its quality gate."""

from dataclasses import dataclass
from typing import Any

from airflow_glue_etl.runtime.quality.kinds import REFERENCE
from airflow_glue_etl.runtime.quality.suite import Expectation, Suite, read_suite
from airflow_glue_etl.runtime.s3 import Objects


@dataclass(frozen=True)
class QualityPlan:
    """The content of `JobSpec.quality`."""

    suite: str
    """Never `latest`."""
    url: str
    """A copy of the suite as it was checked."""
    layer: str
    dataset: str
    threshold: float
    results: str
    references: list[dict[str, Any]]

    def load(self, objects: Objects) -> Suite:
        """The suite, with the referential checks at its end."""
        suite = read_suite(objects.read(self.url), self.suite, self.url)
        references = [Expectation(REFERENCE, arguments) for arguments in self.references]
        return Suite(suite.name, [*suite.expectations, *references], suite.parameters)
