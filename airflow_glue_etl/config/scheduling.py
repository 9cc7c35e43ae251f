"""What a pipeline passes through to Airflow."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from airflow_glue_etl.config.section import Conflict, Section
from airflow_glue_etl.config.values import Count, Duration, Fixed, Many, Schedule, TimeZone

CALLBACKS = ("on_failure_callback", "on_retry_callback", "on_success_callback")


class Callback(Section):
    """A function to call with the task's context, or a notifier. A bare import path is short for `{call: ...}`."""

    call: Annotated[Any, Field(description="The import path of a function or notifier class, such as `alerts.page`.")]
    arguments: dict[str, Any] = Field(default_factory=dict, description="Keyword arguments for it.")

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"call": value} if isinstance(value, str) or callable(value) else value

    def conflicts(self) -> Iterator[Conflict]:
        if not callable(self.call) and not re.fullmatch(r"\w+(\.\w+)*[.:]\w+", str(self.call)):
            yield "call", f"{self.call!r} is not an import path such as alerts.page"


def _date(value: Any) -> Any:
    if isinstance(value, str | int | float):  # pydantic would take 20260101 for seconds since 1970
        try:
            return datetime.fromisoformat(str(value))
        except ValueError:
            raise ValueError(f"{value!r} is not a date such as 2026-01-31 or 2026-01-31 06:00") from None
    return value


class Scheduling(Section):
    """When and how a DAG runs."""

    schedule: Schedule = Field(
        default=None, description='Cron, an interval such as `30m`, or a preset such as `"@daily"`. Else on demand.'
    )
    timezone: TimeZone = Field(default="UTC", description="The zone of `schedule` and `start_date`.")
    start_date: Annotated[datetime, BeforeValidator(_date)] | None = Field(
        default=None, description="No run starts before this."
    )
    owner: Fixed | None = Field(default=None, description="The owner that Airflow shows.")
    tags: Many[Annotated[Fixed, Field(max_length=100)]] = Field(default_factory=list, description="The DAG's tags.")
    pool: Fixed | None = Field(default=None, description="The Airflow pool of the tasks.")
    retries: Count = Field(default=2, ge=0, description="How often a failed task is tried again.")
    retry_delay: Duration = Field(default=timedelta(minutes=5), description="The wait before another try.")
    execution_timeout: Duration | None = Field(default=None, description="The longest that one task may take.")
    dagrun_timeout: Duration | None = Field(default=None, description="The longest that one run may take.")
    deferrable: bool | None = Field(
        default=None, description="Whether tasks wait in the triggerer. By default, Airflow's `default_deferrable`."
    )
    on_failure_callback: Many[Callback] = Field(default_factory=list, description="Called when a task has failed.")
    on_retry_callback: Many[Callback] = Field(default_factory=list, description="Called before a task's next try.")
    on_success_callback: Many[Callback] = Field(default_factory=list, description="Called when the last task succeeds.")
