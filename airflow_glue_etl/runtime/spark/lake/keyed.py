"""Merges a batch into a table's rows by key, by the same rules as the load into Redshift."""

from __future__ import annotations

from collections.abc import Collection

from pyspark.sql import DataFrame, Observation, functions

from airflow_glue_etl.runtime.columns import backticked
from airflow_glue_etl.runtime.spark.work import JobWork
from airflow_glue_etl.runtime.store.records import BATCH, DELIVERY, ROW, batch_number

_OUTCOMES = ("inserted", "updated", "deleted", "unchanged", "stale")


def write_merged(work: JobWork, rows: DataFrame, table_only: Collection[str], folder: str) -> dict[str, int]:
    """Write each key's winner, and count the keys by outcome. `rows` are the table's and the batch's together.

    `table_only` are the columns that the batch lacks, which an update leaves as they are.
    """
    spec, snapshot = work.spec, work.spec.mode == "snapshot"
    new = f"({BATCH} = {batch_number(work.batch_id)})"
    order = [
        *([f"{new} DESC"] if snapshot else []),
        *([f"{backticked(spec.version)} DESC NULLS LAST"] if spec.version else []),
        *(f"{name} DESC" for name in (DELIVERY, BATCH, ROW)),
    ]
    ranked = f"PARTITION BY {', '.join(map(backticked, spec.key))} ORDER BY {', '.join(order)}"
    whole = f"{ranked} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
    data = [name for name in rows.columns if not name.startswith("_")]
    compared = [backticked(name) for name in data if name not in table_only]
    winners = rows.selectExpr(
        "*",
        f"row_number() OVER ({ranked}) AS _rank",
        f"max({new}) OVER ({whole}) AS _delivered",
        f"first(IF({new}, NULL, struct({', '.join(map(backticked, data))})), true) OVER ({whole}) AS _old",
    ).where("_rank = 1")
    same = f"struct({', '.join(compared)}) <=> struct({', '.join(f'_old.{name}' for name in compared)})"
    outcome = (
        f"CASE WHEN NOT _delivered THEN '{'deleted' if snapshot else 'kept'}' WHEN NOT {new} THEN 'stale' "
        f"WHEN _old IS NULL THEN 'inserted' WHEN {same} THEN 'unchanged' ELSE 'updated' END"
    )
    seen = Observation()
    totals = (functions.expr(f"count_if(_outcome = '{name}') AS {name}") for name in _OUTCOMES)
    judged = winners.selectExpr("*", f"{outcome} AS _outcome").observe(seen, *totals)
    values = (
        f"_old.{backticked(name)} AS {backticked(name)}" if name in table_only else backticked(name)
        for name in rows.columns
    )
    judged.where("_outcome != 'deleted'").selectExpr(*values).write.parquet(folder)
    return dict(seen.get)
