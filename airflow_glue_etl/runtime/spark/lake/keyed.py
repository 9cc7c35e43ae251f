"""Merges a batch into a table's rows by key, by the same rules as the load into Redshift."""

from __future__ import annotations

from collections.abc import Mapping

from pyspark.sql import DataFrame, Observation, functions

from airflow_glue_etl.runtime.columns import backticked
from airflow_glue_etl.runtime.spark.work import JobWork
from airflow_glue_etl.runtime.spec import JobSpec
from airflow_glue_etl.runtime.store.records import BATCH, BOOKKEEPING, DELIVERY, ROW, batch_number

_OUTCOMES = ("inserted", "updated", "deleted", "unchanged", "stale")
REMADE = "_remade"
"""Marks the stored rows that the batch makes again. They only tell what has changed, and never stay."""


def ranking(spec: JobSpec, *first: str, place: str = DELIVERY) -> str:
    """The window in which a key's winner comes first."""
    version = [backticked(spec.version)] if spec.version else []
    order = ", ".join(f"{name} DESC NULLS LAST" for name in (*first, *version, place, DELIVERY, BATCH, ROW))
    return f"PARTITION BY {', '.join(map(backticked, spec.key))} ORDER BY {order}"


def write_merged(work: JobWork, rows: DataFrame, since: Mapping[str, int], folder: str) -> dict[str, int]:
    """Write each key's winner, and count the keys by outcome. `rows` are the table's and the batch's together.

    `since` has the first delivery that had each of the batch's columns. An update leaves the others as they are.
    """
    snapshot = work.spec.mode == "snapshot"
    new = f"({BATCH} = {batch_number(work.batch_id)})"
    ranked = ranking(work.spec, f"(NOT {REMADE})", *([new] if snapshot else []))
    whole = f"{ranked} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
    data = [name for name in rows.columns if name not in (*BOOKKEEPING, REMADE)]
    stored = f"struct({', '.join(map(backticked, data))}, {REMADE})"
    winners = rows.selectExpr(
        "*",
        f"row_number() OVER ({ranked}) AS _rank",
        f"max({new}) OVER ({whole}) AS _delivered",
        f"first(IF({new}, NULL, {stored}), true) OVER ({whole}) AS _old",
    ).where("_rank = 1")

    def value(name: str) -> str:
        lacking = f"{DELIVERY} < {since[name]}" if name in since else "true"
        return f"IF({lacking} AND NOT _old.{REMADE}, _old.{backticked(name)}, {backticked(name)})"

    values = [f"{value(name)} AS {backticked(name)}" for name in data]
    same = f"struct({', '.join(values)}) <=> struct({', '.join(f'_old.{backticked(name)}' for name in data)})"
    outcome = (
        f"CASE WHEN {REMADE} THEN 'deleted' WHEN NOT _delivered THEN '{'deleted' if snapshot else 'kept'}' "
        f"WHEN NOT {new} THEN 'stale' WHEN _old IS NULL THEN 'inserted' WHEN {same} THEN 'unchanged' ELSE 'updated' END"
    )
    seen = Observation()
    totals = (functions.expr(f"count_if(_outcome = '{name}') AS {name}") for name in _OUTCOMES)
    judged = winners.selectExpr("*", f"{outcome} AS _outcome").observe(seen, *totals)
    judged.where("_outcome != 'deleted'").selectExpr(*values, *BOOKKEEPING).write.parquet(folder)
    return dict(seen.get)
