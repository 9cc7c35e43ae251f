"""From a run's input to a written batch: read, transform, and pass the quality gate."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql.types import NullType

from airflow_glue_etl.runtime.columns import NUMBERS, backticked, normalise_name, parse_type
from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.ingest.bad_rows import ROWS_PER_PIECE
from airflow_glue_etl.runtime.ingest.batch import Reading, read_files
from airflow_glue_etl.runtime.ingest.guess import Guess
from airflow_glue_etl.runtime.ingest.rules import KnownColumns, Rules
from airflow_glue_etl.runtime.ingest.schema import ask_for_type, check_delete_columns
from airflow_glue_etl.runtime.ingest.writer import quotes_keys
from airflow_glue_etl.runtime.spark.frames import ORIGIN, spark_type
from airflow_glue_etl.runtime.spark.lineage import is_made_text, may_add_rows
from airflow_glue_etl.runtime.spark.transform import running_transforms, transformed
from airflow_glue_etl.runtime.spark.work import JobWork
from airflow_glue_etl.runtime.spec import TransformSpec
from airflow_glue_etl.runtime.store.notes import TableTypes
from airflow_glue_etl.runtime.store.records import REASON, ROW, SOURCE_FILE, DataFile, Manifest, SourceFile


@dataclass(frozen=True)
class Input:
    """What a run has to read."""

    files: list[SourceFile]
    complete: bool
    """Whether the source is read from its beginning."""
    is_frame: bool = False
    """Whether the rows are those of `frame`, from an upstream pipeline or a database, and `files` only name them."""
    frame: DataFrame | None = None
    types: Mapping[str, str] = field(default_factory=dict)
    """The frame's Redshift types, where they are known."""
    ordered: bool = True
    """Whether the order of the rows says which is the newer."""


@dataclass(frozen=True)
class Gated:
    """What a quality gate makes of a batch's rows."""

    passed: DataFrame | None = None
    """The rows to load, with the columns that they came with. None is all of them."""
    rejected: DataFrame | None = None
    """The rows to quarantine, with `_reason` added."""
    report: dict[str, Any] | None = None


Gate = Callable[[JobWork, DataFrame], Gated]
"""Is given the good, typed rows with their bookkeeping. They are in Parquet by then, so it may read them freely."""


def build_batch(work: JobWork, source: Input, table: TableTypes, gate: Gate | None) -> tuple[Manifest, KnownColumns]:
    """Write the batch's data. Gives its manifest, and what is to be remembered once that is sealed."""
    spec, known = work.spec, work.store.read(KnownColumns)
    rules = Rules.for_source(spec, work.batch_id, work.folder("typed"), table, known)
    if source.is_frame:
        read = _read_frame(work, rules, source.frame, source.types)
        batch = replace(read.manifest, sources=source.files)
    else:
        batch = (read := read_files(work.runner, rules, source.files)).manifest
    kind: Any = "query_guesses" if spec.transform.reshapes else "guesses"
    known = replace(known, headers=read.headers, columns={}, **{kind: rules.guesses | read.guesses})
    if batch.rows and not rules.checks_keys:
        result, rows_kept = _transform(
            work, rules, read, Rules(spec, work.batch_id, work.folder("transformed"), table, known.guesses)
        )
        known = replace(known, guesses=known.guesses | result.guesses)
        batch = replace(
            batch,
            **{name: getattr(result.manifest, name) for name in ("columns", "data", "rows")},
            rows_filtered=batch.rows - rows_kept,
            rows_added=result.manifest.rows_read - rows_kept,
            quarantined=dict(Counter(batch.quarantined) + Counter(result.manifest.quarantined)),
        )
    if gate and batch.rows:
        batch = _gated(work, batch, gate(work, work.frame(batch)))
    if batch.rows and not source.ordered:
        _check_no_ties(work, batch)
    objects, folder = work.store.objects, work.store.batch_folder(work.batch_id)
    objects.delete(folder, {item.url for item in objects.list(folder)} - {file.url for file in batch.data})
    return replace(batch, complete=source.complete), known


def write_frame(work: JobWork, frame: DataFrame, folder: str) -> list[DataFile]:
    frame.write.parquet(folder, mode="overwrite")
    return [DataFile(item.url, item.size) for item in work.store.objects.list(folder) if item.url.endswith(".parquet")]


def _input_folder(rules: Rules) -> str:
    return rules.folder.rstrip("/") + "-input/"


def _read_frame(
    work: JobWork, rules: Rules, frame: DataFrame | None, types: Mapping[str, str], before: Reading | None = None
) -> Reading:
    """Spark writes the frame as it is, and the one reader types and checks that as it does any file."""
    written, kept = [], {}
    if frame is not None:
        if twice := [name for name, count in Counter(map(str.lower, frame.columns)).items() if count > 1]:
            raise DataError(f"The rows have two columns named {twice[0]}. Rename one, or leave it out.")
        values = []
        for column in frame.schema:
            quoted, kind = backticked(column.name), parse_type(types.get(normalise_name(column.name), "varchar"))
            values.append(f"string({quoted}) AS {quoted}" if isinstance(column.dataType, NullType) else quoted)
            # Spark has no such types, so a column that keeps its name and its storage keeps its type.
            if kind.kind in ("super", "time", "timestamptz") and spark_type(kind) == column.dataType.simpleString():
                kept[rules.naming.name(column.name) or ""] = Guess(kind)
        written = write_frame(work, frame.selectExpr(*values), _input_folder(rules))
    spec = replace(rules.spec, format="parquet")
    files = [SourceFile(file.url, "", file.size, 0, 0, file.url, 0) for file in written]
    return read_files(
        work.runner, replace(rules, spec=spec, guesses=kept | rules.guesses, carries_origin=True), files, before
    )


def _transform(work: JobWork, source: Rules, read: Reading, rules: Rules) -> tuple[Reading, int]:
    """Also gives the number of source rows that gave any row."""
    spec = work.spec
    frame, carried = transformed(work.frame(read.manifest), spec.transform, spec.delete_columns)
    selected = set(map(normalise_name, frame.columns)) - set(carried)
    check_delete_columns(spec, {*map(source.naming.name, read.headers), *selected})
    unstored = frozenset([*carried, *(column.name for column in read.manifest.columns if not column.stored)])
    number_key = any(name in spec.key and name not in spec.columns and "decimal" in kind for name, kind in frame.dtypes)
    for name, guess in read.guesses.items():
        uneven = guess.type.kind in NUMBERS and guess.fewest_places < (guess.type.scale or 0)
        if uneven and source.is_read_by_query(name) and (number_key or is_made_text(frame, name)):
            raise ask_for_type(name, f"has values with fewer decimal places than its {guess.type} would give them")
    done = replace(spec, transform=TransformSpec(), optional=[], options=replace(spec.options, null_values=[]))
    with running_transforms():
        types = {column.name: column.type for column in read.manifest.columns}
        result = _read_frame(work, replace(rules, spec=done, unstored=unstored), frame, types, read)
    if result.manifest.rows_read and may_add_rows(frame):
        return result, work.spark.read.parquet(_input_folder(rules)).select(*ORIGIN).distinct().count()
    return result, result.manifest.rows_read


def _gated(work: JobWork, batch: Manifest, gated: Gated) -> Manifest:
    """Rows are counted from what was written, so that the manifest's sum is a real check."""
    data, rows, quarantined = batch.data, batch.rows, batch.quarantined
    names = [backticked(column.name) for column in batch.columns]
    if gated.rejected is not None:
        folder = work.store.quarantine_folder(work.batch_id)
        gated.rejected.selectExpr(
            f"{SOURCE_FILE} AS source_file",
            f"CASE WHEN {ROW} < {ROWS_PER_PIECE} THEN {ROW} END AS row",
            f"{REASON} AS reason",
            f"struct({', '.join(backticked(column.name) for column in batch.columns if column.stored)}) AS `values`",
            *_key_member(work, batch),
        ).write.json(folder, mode="append", compression="none")
        counts = work.spark.read.schema("source_file string").json(folder).groupBy("source_file").count()
        quarantined = dict(map(tuple, counts.collect()))
    if gated.passed is not None:
        data = write_frame(work, gated.passed.select(*names, *ORIGIN, "_batch"), work.folder("passed"))
        rows = work.spark.read.schema(f"{ROW} bigint").parquet(work.folder("passed")).count()
    return replace(batch, data=data if rows else [], rows=rows, quarantined=quarantined, quality=gated.report)


def _key_member(work: JobWork, batch: Manifest) -> list[str]:
    """As the reader gives its own bad rows."""
    types = {column.name: parse_type(column.type) for column in batch.columns}
    if not quotes_keys(work.spec, types):
        return []
    zones = {name: "+00:00" * (types[name].kind == "timestamptz") for name in work.spec.key}
    texts = (f"string({backticked(name)}) || '{zone}' AS {backticked(name)}" for name, zone in zones.items())
    return [f"struct({', '.join(texts)}) AS key"]


def _check_no_ties(work: JobWork, batch: Manifest) -> None:
    key, rows = work.spec.key, work.frame(batch)
    if version := work.spec.version:
        place = f"PARTITION BY {', '.join(map(backticked, key))} ORDER BY {backticked(version)} DESC NULLS LAST"
        rows = rows.drop(*ORIGIN).selectExpr("*", f"rank() OVER ({place}) AS _top").where("_top = 1").distinct()
    if tie := rows.groupBy(*map(backticked, key)).count().toDF(*key, "_rows").where("_rows > 1").first():
        values = ", ".join(f"{name} = {tie[name]}" for name in key)
        raise DataError(
            f"{work.spec.source} has {tie['_rows']} rows with {values}, and nothing says which is the newest. "
            "Correct target.key, or set target.version to a column that does."
        )
