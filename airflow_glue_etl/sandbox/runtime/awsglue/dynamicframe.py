"""DynamicFrame, as a DataFrame with Glue's methods. It has one type per column, so no choice types."""

from __future__ import annotations

import json
import traceback
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from ._columns import assemble, cast, has_field, leaves, no_columns, quote, split_path
from ._relationalize import flat_frames
from ._support import Partial, Unsupported, check_options

if TYPE_CHECKING:
    from .context import GlueContext

Record = dict[str, Any]


class DynamicFrame(Partial):
    def __init__(self, frame: DataFrame, glue_ctx: GlueContext, name: str = "") -> None:
        self._frame = frame
        self.glue_ctx = glue_ctx
        self.name = name

    @classmethod
    def fromDF(cls, dataframe: DataFrame, glue_ctx: GlueContext, name: str = "") -> DynamicFrame:
        return cls(dataframe, glue_ctx, name)

    def toDF(self) -> DataFrame:
        return self._frame

    def count(self) -> int:
        return self._frame.count()

    def printSchema(self) -> None:
        self._frame.printSchema()

    def show(self, num_rows: int = 20) -> None:
        for row in self._frame.take(num_rows):
            print(json.dumps(row.asDict(recursive=True), default=str))

    def repartition(self, num_partitions: int, **labels: Any) -> DynamicFrame:
        return self._next("repartition", labels, self._frame.repartition(num_partitions))

    def coalesce(self, num_partitions: int, **labels: Any) -> DynamicFrame:
        return self._next("coalesce", labels, self._frame.coalesce(num_partitions))

    def apply_mapping(self, mappings: list[tuple[str, ...]], **labels: Any) -> DynamicFrame:
        fields = []
        for source, *_, target, kind in mappings if self._frame.columns else []:
            names = split_path(source)
            value = cast(names, kind) if has_field(self._frame, names) else F.lit(None).cast(kind)
            fields.append((split_path(target), value))
        return self._next("ApplyMapping", labels, assemble(self._frame, fields))

    def resolveChoice(
        self, specs: list[tuple[str, str]] | None = None, choice: str = "", **labels: Any
    ) -> DynamicFrame:
        """With no choice types, only a cast or a projection has anything to do."""
        if bool(specs) == bool(choice):
            raise ValueError("ResolveChoice takes either specs or choice")
        frame = self._frame
        for path, action in specs or [("", choice)]:
            verb, _, kind = action.partition(":")
            if verb not in ("cast", "project", "make_cols", "make_struct") or "[]" in path:
                raise Unsupported(f"ResolveChoice with {action} on {path or 'all fields'}")
            names = split_path(path)
            if kind and names and has_field(frame, names):
                value = cast(names, kind)
                nested = F.col(quote(names[0])).withField(quote(*names[1:]), value) if names[1:] else value
                frame = frame.withColumn(names[0], nested)
        return self._next("ResolveChoice", labels, frame)

    def select_fields(self, paths: list[str], **labels: Any) -> DynamicFrame:
        fields = [(names, F.col(quote(*names))) for names in _paths(paths) if has_field(self._frame, names)]
        return self._next("SelectFields", labels, assemble(self._frame, fields))

    def drop_fields(self, paths: list[str], **labels: Any) -> DynamicFrame:
        return self._next("DropFields", labels, _without(self._frame, _paths(paths)))

    def rename_field(self, oldName: str, newName: str, **labels: Any) -> DynamicFrame:
        old, new = split_path(oldName), split_path(newName)
        if len(old) == len(new) == 1:
            return self._next("RenameField", labels, self._frame.withColumnRenamed(old[0], new[0]))
        fields = [(new + n[len(old) :] if n[: len(old)] == old else n, v) for n, v in leaves(self._frame.schema)]
        return self._next("RenameField", labels, assemble(self._frame, fields))

    def drop_null_fields(self, **labels: Any) -> DynamicFrame:
        fields = leaves(self._frame.schema)
        counts = self._frame.select(*(F.count(value) for _, value in fields)).collect()[0] if fields else ()
        empty = [names for (names, _), count in zip(fields, counts, strict=True) if not count]
        return self._next("DropNullFields", labels, _without(self._frame, empty))

    def filter(self, f: Callable[[Record], object], **labels: Any) -> DynamicFrame:
        rows = self._frame.rdd.filter(lambda row: any(_attempt(f, row)))
        return self._next("Filter", labels, self._frame.sparkSession.createDataFrame(rows, self._frame.schema))

    def map(self, f: Callable[[Record], Record], **labels: Any) -> DynamicFrame:
        spark = self._frame.sparkSession
        records = self._frame.rdd.flatMap(lambda row: [_without_nulls(new) for new in _attempt(f, row) if new]).cache()
        if records.isEmpty():
            return self._next("Map", labels, no_columns(spark))
        spark.conf.set("spark.sql.pyspark.inferNestedDictAsStruct.enabled", "true")
        return self._next("Map", labels, spark.createDataFrame(records, samplingRatio=1.0))

    def join(self, paths1: list[str], paths2: list[str], frame2: DynamicFrame, **labels: Any) -> DynamicFrame:
        left, right = self._frame, frame2.toDF()
        if not left.columns or not right.columns:
            return self._next("Join", labels, no_columns(left.sparkSession))
        # Glue keeps both of two fields with one name, and puts a dot before the second.
        renamed = {name: f".{name}" if name in left.columns else name for name in right.columns}
        equal = [
            F.col(quote(*mine)) == F.col(quote(renamed.get(theirs[0], theirs[0]), *theirs[1:]))
            for mine, theirs in zip(_paths(paths1), _paths(paths2), strict=True)
        ]
        return self._next("Join", labels, left.join(right.toDF(*renamed.values()), equal))

    def relationalize(
        self, root_table_name: str, staging_path: str, options: dict[str, Any] | None = None, **labels: Any
    ) -> DynamicFrameCollection:
        """Nothing is written to `staging_path`, which is only Glue's scratch space."""
        check_options("Relationalize", labels)
        check_options("Relationalize", options or {}, ())
        frames = flat_frames(self._frame, root_table_name, root_table_name)
        return DynamicFrameCollection(
            [DynamicFrame(f, self.glue_ctx, name) for name, f in frames.items()], self.glue_ctx
        )

    def _next(self, transform: str, labels: dict[str, Any], frame: DataFrame) -> DynamicFrame:
        check_options(transform, labels)
        return DynamicFrame(frame, self.glue_ctx, self.name)


class DynamicFrameCollection(Partial):
    def __init__(self, dynamic_frames: dict[str, DynamicFrame] | list[DynamicFrame], glue_ctx: GlueContext) -> None:
        self._frames = dynamic_frames if isinstance(dynamic_frames, dict) else {f.name: f for f in dynamic_frames}

    def __getitem__(self, key: str) -> DynamicFrame:
        return self._frames[key]

    def __len__(self) -> int:
        return len(self._frames)

    def keys(self) -> list[str]:
        return list(self._frames)

    def values(self) -> list[DynamicFrame]:
        return list(self._frames.values())

    def select(self, key: str, transformation_ctx: str = "") -> DynamicFrame:
        return self._frames[key]


def _paths(paths: str | list[str]) -> list[list[str]]:
    return [split_path(path) for path in ([paths] if isinstance(paths, str) else paths)]


def _without(frame: DataFrame, dropped: list[list[str]]) -> DataFrame:
    if all(len(names) == 1 for names in dropped):
        return frame.drop(*(names[0] for names in dropped))
    return assemble(frame, leaves(frame.schema, lambda names: all(names[: len(path)] != path for path in dropped)))


def _attempt(function: Callable[[Record], Any], row: Row) -> Iterator[Any]:
    """Glue sets aside a record on which the function raises, and carries on."""
    try:
        yield function(row.asDict(recursive=True))
    except Exception:
        traceback.print_exc()


def _without_nulls(record: Record) -> Record:
    """Spark cannot infer the type of a field that is always null."""
    return {k: _without_nulls(v) if isinstance(v, dict) else v for k, v in record.items() if v is not None}
