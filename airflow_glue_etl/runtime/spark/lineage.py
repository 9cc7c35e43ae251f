"""Carries each row's file and place through a query or a function that does not mention them.

Spark has no public way to do that, so this adds the columns to the query's plan.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import Any

from pyspark.sql import DataFrame

from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.spark.frames import ORIGIN
from airflow_glue_etl.runtime.store.records import BOOKKEEPING

_ACROSS_ROWS = {
    "Aggregate": "an aggregate or DISTINCT",
    "Window": "a window function",
    "GlobalLimit": "a limit",
    "LocalLimit": "a limit",
    "Offset": "an offset",
    "Sample": "a sample",
    "FlatMapGroupsInPandas": "a grouping",
}
# The joins that give nothing but rows of their left side, and of their right side.
_KEEPS_SIDE = (
    ("Inner", "Cross", "LeftOuter", "LeftSemi", "LeftAnti", "ExistenceJoin"),
    ("Inner", "Cross", "RightOuter"),
)


def with_origin(frame: DataFrame, setting: str, source_files: Collection[str], also: Sequence[str] = ()) -> DataFrame:
    """Give `frame` the ORIGIN columns of the source rows that it was made from, in place of any that it has.

    `also` are more of the source's columns, which it lacks.
    """
    java: Any = frame._jdf
    # Optimised, a plan has no views or WITH clauses, and most subqueries have become joins.
    plan = java.queryExecution().optimizedPlan()
    planner = _Planner(frame.sparkSession._jvm, setting, set(source_files), [*also, *ORIGIN])
    carried = planner.carry(plan)
    if carried is None:
        raise PermanentError(
            f"{setting} gives rows that cannot be traced to the source's. Select from `source`, and keep the columns "
            f"{', '.join(planner.names)} if you cache the frame or leave the DataFrame API."
        )
    traced, origin = carried
    own = [column for column in planner.items(plan.output()) if column.name() not in BOOKKEEPING]
    dataset = getattr(planner.jvm, java.getClass().getName())  # Spark 4 moved the class
    return DataFrame(dataset.ofRows(java.sparkSession(), planner.project([*own, *origin], traced)), frame.sparkSession)


def is_made_text(frame: DataFrame, column: str) -> bool:
    """Whether the frame's plan casts this column to a string, as `concat` does unasked."""
    java: Any = frame._jdf
    return bool(re.search(rf"cast\({re.escape(column)}#\d+ as string\)", java.queryExecution().analyzed().toString()))


def may_add_rows(frame: DataFrame) -> bool:
    java: Any = frame._jdf
    plan = java.queryExecution().optimizedPlan()
    while plan.nodeName() in ("Project", "Filter"):
        plan = plan.child()
    return not plan.children().isEmpty()


class _Planner:
    def __init__(self, jvm: Any, setting: str, source_files: set[str], names: list[str]) -> None:
        self.jvm = jvm
        self.setting = setting
        self.source_files = source_files
        self.names = names

    def items(self, sequence: Any) -> list[Any]:
        return [sequence.apply(index) for index in range(sequence.size())]

    def project(self, columns: list[Any], child: Any) -> Any:
        return self.jvm.org.apache.spark.sql.catalyst.plans.logical.Project(self.jvm.PythonUtils.toSeq(columns), child)

    def refuse(self, what: str) -> PermanentError:
        return PermanentError(
            f"{self.setting} uses {what}, so the table would depend on which files happened to share a run. "
            "Transform each row by itself, and do the rest in a Redshift view."
        )

    def is_other_table(self, leaf: Any) -> bool:
        """Another pipeline's table has the ORIGIN columns too, so only its files tell it from the source."""
        kind = leaf.nodeName()
        if kind == "InMemoryRelation":
            return all(map(self.is_other_table, self.items(leaf.cachedPlan().collectLeaves())))
        if kind == "AdaptiveSparkPlan":
            return all(map(self.is_other_table, self.items(leaf.inputPlan().collectLeaves())))
        if leaf.getClass().getSimpleName() in ("LogicalRelation", "FileSourceScanExec"):
            relation = leaf.relation()
            has_files = relation.getClass().getSimpleName() == "HadoopFsRelation"
            return not has_files or self.source_files.isdisjoint(relation.inputFiles())
        return kind in ("HiveTableRelation", "DataSourceV2ScanRelation")

    def carry(self, plan: Any) -> tuple[Any, list[Any]] | None:
        """The plan with the columns `names` in its output, and those columns; None if it does not read the source."""
        kind, children = plan.nodeName(), self.items(plan.children())
        if any(map(self.carry, self.items(plan.subqueries()))):
            raise self.refuse("the source in a subquery")
        if not children:
            columns = {column.name(): column for column in self.items(plan.output())}
            is_source = columns.keys() >= set(self.names) and not self.is_other_table(plan)
            return (plan, [columns[name] for name in self.names]) if is_source else None
        carried = {place: found for place, child in enumerate(children) if (found := self.carry(child))}
        if not carried:
            return None
        if kind in _ACROSS_ROWS:
            raise self.refuse(_ACROSS_ROWS[kind])
        side, (child, origin) = next(iter(carried.items()))
        if kind == "Union":
            if len(carried) < len(children):
                raise self.refuse("a union with rows from elsewhere")
            branches = [
                self.project([*self.items(children[place].output()), *columns], branch)
                for place, (branch, columns) in carried.items()
            ]
            return plan.withNewChildren(self.jvm.PythonUtils.toSeq(branches)), origin
        if len(carried) > 1:
            raise self.refuse("a join of the source with itself")
        if kind == "Join" and not plan.joinType().toString().startswith(_KEEPS_SIDE[side]):
            raise self.refuse("a join that keeps rows from elsewhere")
        if kind == "Project":
            lacking = [column for column in origin if not plan.outputSet().contains(column)]
            return self.project([*self.items(plan.projectList()), *lacking], child), origin
        children[side] = child
        plan = plan.withNewChildren(self.jvm.PythonUtils.toSeq(children))
        columns = {column.name(): column for column in self.items(plan.output())}
        if not columns.keys() >= set(self.names):
            raise PermanentError(
                f"{self.setting} loses the columns {', '.join(self.names)} in {kind}. Pass them through."
            )
        return plan, [column if plan.outputSet().contains(column) else columns[column.name()] for column in origin]
