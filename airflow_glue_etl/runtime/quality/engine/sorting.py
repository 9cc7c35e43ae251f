"""Sorts a validated batch into rows to load and rows to quarantine, and takes samples of the failing ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from airflow_glue_etl.runtime.quality.engine.compiled import some
from airflow_glue_etl.runtime.quality.engine.shape import data_columns
from airflow_glue_etl.runtime.quality.engine.validation import Validation, gate_settings
from airflow_glue_etl.runtime.quality.result import ExpectationResult, FailingRow
from airflow_glue_etl.runtime.store.records import DELIVERY, REASON, ROW, SOURCE_FILE

SAMPLE_ROWS, SAMPLE_COLUMNS, SAMPLE_LENGTH = 5, 8, 120


@dataclass(frozen=True)
class SortedRows:
    outcomes: list[ExpectationResult]
    """With their samples."""
    rows_rejected: int = 0
    passed: DataFrame | None = None
    """None, like `rejected`, if every row passed."""
    rejected: DataFrame | None = None


def sort_rows(frame: DataFrame, validation: Validation, key: Sequence[str] = ()) -> SortedRows:
    outcomes = validation.outcomes
    if not validation.markers:
        return SortedRows(outcomes)
    with gate_settings(frame):
        marked = frame
        for place, mark in validation.markers.items():
            marked = mark(marked, f"_broke{place}")
        broke = {place: F.col(f"_broke{place}").eqNullSafe(True) for place in validation.markers}
        holding = [place for place in broke if outcomes[place].holds_back]
        held = some(broke[place] for place in holding)
        places = F.array_compact(F.array(*(F.when(flag, place) for place, flag in broke.items())))
        reason = F.concat_ws("; ", *(F.when(broke[place], outcomes[place].expectation) for place in holding))
        failing = marked.where(some(broke.values())).cache()
        rejected = failing.where(held).select(*frame.columns, reason.alias(REASON))
        passed = marked.where(~held).select(*frame.columns)
    shown = {place: [*dict.fromkeys([*key, *outcomes[place].columns, *data_columns(frame)])] for place in broke}
    samples = _samples(
        failing.select(*frame.columns, F.explode(places).alias("_place")),
        {
            place: names[: max(SAMPLE_COLUMNS, len(key) + len(outcomes[place].columns))]
            for place, names in shown.items()
        },
    )
    outcomes = [replace(outcome, samples=samples.get(place, [])) for place, outcome in enumerate(outcomes)]
    return SortedRows(outcomes, rejected.count(), passed, rejected) if holding else SortedRows(outcomes)


def _samples(breaches: DataFrame, shown: dict[int, list[str]]) -> dict[int, list[FailingRow]]:
    """The first few rows that break each expectation, which are all that the driver ever sees."""
    names = sorted({name for names in shown.values() for name in names})
    turn = F.row_number().over(Window.partitionBy("_place").orderBy(DELIVERY, ROW))
    first = breaches.withColumn("_turn", turn).where(F.col("_turn") <= SAMPLE_ROWS)
    texts = (F.substring(F.col(name).cast("string"), 1, SAMPLE_LENGTH).alias(name) for name in names)
    samples: dict[int, list[FailingRow]] = {place: [] for place in shown}
    for row in sorted(first.select("_turn", "_place", SOURCE_FILE, *texts).collect(), key=lambda row: row["_turn"]):
        samples[row["_place"]].append(FailingRow(row[SOURCE_FILE], {name: row[name] for name in shown[row["_place"]]}))
    return samples
