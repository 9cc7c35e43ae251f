"""Copy batches into temporary tables, and present them as one relation in the table's types."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from airflow_glue_etl.redshift.sql.casts import Cast, cast, staged_type
from airflow_glue_etl.redshift.sql.files import CREATE_FILES, FILES, LoadedFile
from airflow_glue_etl.redshift.sql.schema import Field
from airflow_glue_etl.redshift.sql.target import TargetTable, TypeMismatch
from airflow_glue_etl.redshift.sql.text import check, listed, literal, quote
from airflow_glue_etl.runtime.columns import ColumnType
from airflow_glue_etl.runtime.store.records import BATCH, BOOKKEEPING, SOURCE_FILE, Manifest

_ROWS = "_glue_etl_rows"


@dataclass(frozen=True)
class Scratch:
    """Where a load puts the small files that COPY reads, and the role that reads them."""

    folder: str
    role: str | None = None

    def copy(self, table: str, name: str, options: str) -> str:
        role = "default" if self.role in (None, "default") else literal(str(self.role))
        return f"COPY {table} FROM {literal(self.folder + name)} IAM_ROLE {role} {options}"


def casts_for(target: TargetTable, batch: Manifest, fields: Sequence[Field]) -> list[Cast]:
    columns = {column.name: column for column in batch.columns}
    casts = []
    for field in fields:
        column = columns.get(field.name)
        converted = cast(column, field.type) if column else Cast(f"CAST(NULL AS {field.type})")
        if converted is None:
            raise TypeMismatch(
                batch.number,
                f"Column {field.name} is {columns[field.name].type} in batch {batch.id} but {field.type} in "
                f"{target.table}. Change the table's column, or declare its type and read the files again.",
            )
        casts.append(converted)
    return casts


class Staging:
    """The statements that stage some batches, and the files that those statements read."""

    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self.statements: list[str] = []
        self.uploads: dict[str, bytes] = {}
        self.diagnoses: dict[int, list[str]] = {}
        """For each batch whose casts are checked, statements whose last one finds a value that fails."""

    def list_files(self, files: Sequence[LoadedFile]) -> None:
        self.stage_records(CREATE_FILES, FILES, [vars(file) for file in files])

    def stage_records(self, create: str, table: str, records: Iterable[Mapping[str, object]]) -> None:
        """There may be too many for a statement's text."""
        name = f"{table.removeprefix('_glue_etl_')}.json"
        self.uploads[name] = "\n".join(json.dumps(record, ensure_ascii=False) for record in records).encode()
        self.statements += [create, self.scratch.copy(table, name, "FORMAT AS JSON 'auto'")]

    def stage(self, target: TargetTable, batches: Sequence[Manifest], fields: Sequence[Field], filtered: bool) -> str:
        """The name of a table of all rows; if `filtered`, less those of the files listed as left out."""
        groups: dict[object, list[Manifest]] = {}
        for batch in batches:
            casts = casts_for(target, batch, fields)
            # A batch with checked casts stands alone, so that a failed check names it.
            alone = batch.id if any(converted.damaged for converted in casts) else None
            shape = tuple((column.name, column.type) for column in batch.columns)  # COPY goes by position
            groups.setdefault((shape, tuple(casts), alone), []).append(batch)
        tables = {f"_glue_etl_batch_{index}": group for index, group in enumerate(groups.values())}
        queries = [self._stage_group(table, target, group, fields, filtered) for table, group in tables.items()]
        if queries == [f"SELECT * FROM {(first := next(iter(tables)))}"]:
            return first
        self.statements.append(f"CREATE TEMP TABLE {_ROWS} AS " + "\nUNION ALL ".join(queries))
        return _ROWS

    def _stage_group(
        self, table: str, target: TargetTable, batches: Sequence[Manifest], fields: Sequence[Field], filtered: bool
    ) -> str:
        first = batches[0]
        widest = [
            max(same, key=lambda column: column.width) for same in zip(*(b.columns for b in batches), strict=True)
        ]
        types: dict[str, ColumnType | str] = {column.name: staged_type(column) for column in widest}
        definitions = ",".join(f"{quote(name)} {kind}" for name, kind in (types | BOOKKEEPING).items())
        entries = [
            {"url": file.url, "mandatory": True, "meta": {"content_length": file.size}}
            for batch in batches
            for file in batch.data
        ]
        self.uploads[f"{table}.manifest"] = json.dumps({"entries": entries}).encode()
        copy = [
            f"CREATE TEMP TABLE {table} ({definitions})",
            self.scratch.copy(table, f"{table}.manifest", "FORMAT AS PARQUET MANIFEST"),
        ]
        listing = self.statements[:2] if filtered else []
        self.statements += [*copy, check("copied", f"COUNT(*) = {sum(batch.rows for batch in batches)}", table)]

        kept = "TRUE"
        if filtered:
            pair = f'f.batch = {table}.{BATCH} AND f."file" = {table}.{SOURCE_FILE}'
            kept = f"NOT EXISTS (SELECT 1 FROM {FILES} f WHERE f.left_out AND {pair})"
        casts = list(zip(fields, casts_for(target, first, fields), strict=True))
        risky = [(field, converted.damaged) for field, converted in casts if converted.damaged]
        if risky:
            if filtered:
                # Redshift may evaluate a cast before the filter that would have spared it a bad value.
                self.statements.append(f"DELETE FROM {table} USING {FILES} f WHERE f.left_out AND {pair}")
            damaged = " OR ".join(condition for _, condition in risky)
            self.statements.append(check("cast", "COUNT(*) = 0", f"{table} WHERE {damaged}", first.number))
            examples = " UNION ALL ".join(
                f"SELECT {SOURCE_FILE}, CAST({literal(f'{field.name} ({field.type})')} AS varchar(200)) AS name, "
                f"CAST({quote(field.name)} AS varchar(200)) AS example FROM {table} WHERE {kept} AND {condition}"
                for field, condition in risky
            )
            self.diagnoses[first.number] = [*listing, *copy, f"SELECT * FROM ({examples}) AS damaged LIMIT 1"]
        values = ", ".join(
            converted.value if converted.value == quote(field.name) else f"{converted.value} AS {quote(field.name)}"
            for field, converted in casts
        )
        columns = "*" if values == ", ".join(map(quote, types)) else f"{values}, {listed(BOOKKEEPING)}"
        return f"SELECT {columns} FROM {table}" + (f" WHERE {kept}" if filtered else "")
