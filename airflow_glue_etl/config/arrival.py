"""Running a pipeline when its files land."""

from datetime import timedelta
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from airflow_glue_etl.config.section import Section
from airflow_glue_etl.config.values import Duration, checked, matching

_queue = matching(r"https?://[^/\s]+/\d{12}/[\w.-]+", "a queue's URL, https://sqs.REGION.amazonaws.com/ACCOUNT/NAME")
_SWITCH: dict[str, Any] = {"true": {}, "yes": {}, "on": {}, "false": None, "no": None, "off": None}


class Arrival(Section):
    """How a pipeline [hears of new files](arrival.md). `on_arrival: true` takes the defaults."""

    queue: Annotated[str, checked(_queue)] | None = Field(
        default=None,
        description="The URL of an SQS queue for this pipeline alone. By default one is made, with its rule.",
    )
    quiet: Duration = Field(
        default=timedelta(minutes=1), description="A run starts once no file has come for this long."
    )
    max_wait: Duration = Field(
        default=timedelta(minutes=10), description="While files keep coming, a run starts this long after the first."
    )


OnArrival = Annotated[Arrival | None, BeforeValidator(lambda value: _SWITCH.get(str(value).lower(), value))]
