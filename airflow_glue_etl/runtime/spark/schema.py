"""Which columns a batch has, and the type of each."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass

from airflow_glue_etl.runtime.columns import FLOATS, TEXTS, ColumnType, parse_type
from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.files.names import check_column_count, nearest
from airflow_glue_etl.runtime.spark.casts import Cast
from airflow_glue_etl.runtime.spark.guess import guess_types, version_type
from airflow_glue_etl.runtime.spark.rows import VARCHAR, Rows, literal, quoted
from airflow_glue_etl.runtime.spark.work import Work
from airflow_glue_etl.runtime.spec import JobSpec


@dataclass(frozen=True)
class Schema:
    """What is known about columns before any is read, by their names after `transform.rename`."""

    spec: JobSpec
    declared: dict[str, ColumnType]
    table: dict[str, ColumnType]
    catalog: dict[str, str]

    @classmethod
    def load(cls, work: Work) -> Schema:
        spec, table = work.spec, {}
        for name, text in work.store.note("table").get("columns", {}).items():
            with suppress(ValueError):  # a type that only the table's own columns can have, such as geometry
                table[name] = parse_type(text)
        crawled = work.store.note("crawled").get("columns") or {}
        catalog = {spec.transform.rename.get(name, name): type_ for name, type_ in crawled.items()}
        return cls(spec, {name: parse_type(text) for name, text in spec.columns.items()}, table, catalog)

    @property
    def reshaped(self) -> bool:
        """Whether the table's columns are those of a query or a function, and not the source's."""
        return bool(self.spec.transform.sql or self.spec.transform.function)

    @property
    def wanted(self) -> dict[str, ColumnType]:
        return self.table | self.declared

    @property
    def wanted_from_source(self) -> dict[str, ColumnType]:
        """`wanted`, by the names that columns have in the source."""
        wanted = self.wanted
        return wanted | {old: wanted[new] for old, new in self.spec.transform.rename.items() if new in wanted}

    @property
    def required(self) -> list[str]:
        """The columns in which NULL makes a row bad."""
        return [*self.spec.key, *([self.spec.version] if self.spec.version and self.spec.mode == "scd2" else [])]

    def sources(self, names: Iterable[str]) -> dict[str, list[str]]:
        """The columns after rename and drop, each with those of `names` that it comes from."""
        transform = self.spec.transform
        sources: dict[str, list[str]] = {}
        for name in names:
            if name not in transform.drop:
                sources.setdefault(transform.rename.get(name, name), []).append(name)
        sources |= {name: [] for name in self.spec.optional if name not in sources}
        return {name: parts for name, parts in sources.items() if name not in transform.drop}

    def arrange(self, rows: Rows, known: Collection[str]) -> Rows:
        """Rename and drop, add the known and optional columns that no file has, and blank out `null_values`."""
        names, transform = list(dict.fromkeys([*known, *rows.types])), self.spec.transform
        sources = self.sources(names)
        for setting, listed in ("rename", transform.rename), ("drop", transform.drop):
            for name in set(listed) - {*names, *transform.rename.values(), *self.spec.optional}:
                # A column may be yet to come, but a misspelt one would load what was meant to be left out.
                if transform.rename.get(name) not in names and (hint := nearest(name, sources)):
                    raise DataError(
                        f"transform.{setting} names the column {name}, which no file has.{hint} Correct the name, "
                        f"or set columns.{name}: {{optional: true}} if it is yet to come."
                    )
        check_column_count(len(sources), "The source")
        rows = rows.select({name: [part for part in parts if part in rows.types] for name, parts in sources.items()})
        if not self.spec.options.null_values:
            return rows
        nulls = ", ".join(map(literal, self.spec.options.null_values))
        texts = {name for name, type_ in rows.types.items() if type_ in (None, VARCHAR)}
        blanked = (
            f"IF({column} IN ({nulls}), NULL, {column}) AS {column}" if name in texts else column
            for name, column in ((name, quoted(name)) for name in rows.frame.columns)
        )
        return Rows(rows.frame.selectExpr(*blanked), rows.types)

    def check_present(self, rows: Rows, also: Collection[str] = ()) -> None:
        """`also` are the columns before a query or a function, which `columns` may declare too."""
        spec = self.spec
        needed = {name: f"columns.{name}" for name in spec.columns if name not in (*also, *spec.optional)}
        needed = {name: setting for name, setting in needed.items() if name not in spec.transform.drop}
        needed |= {spec.version: "target.version"} if spec.version else {}
        for name, setting in (needed | dict.fromkeys(spec.key, "target.key")).items():
            if name not in rows.types:
                rows.check_files()  # A file that cannot be read may be why.
                lacking = "the transform does not give" if self.reshaped else "no file has"
                hint = nearest(name, rows.types) or f" The columns are {', '.join(list(rows.types)[:12]) or 'none'}."
                optional = f", or set columns.{name}: {{optional: true}}" if setting.startswith("columns") else ""
                raise DataError(
                    f"{setting} names the column {name}, which {lacking}.{hint} Correct the name{optional}."
                )

    def casts(self, rows: Rows, for_table: bool) -> list[Cast]:
        """A column's type is the declared one, else the table's, else its own, else a guess.

        The input of a query or a function is not `for_table`: it may share no more than a name with the table's column.
        """
        options, version = self.spec.options, self.spec.version
        table = {name: type_ for name, type_ in self.table.items() if for_table or type_.kind in TEXTS}
        types = {name: self.declared.get(name) or table.get(name) or own for name, own in rows.types.items()}
        if version in types and version not in self.declared and (types[version] or VARCHAR).kind in TEXTS:
            types[version] = self._version_type(rows, version, for_table) or types[version]
        untyped = [name for name, type_ in types.items() if type_ is None]
        floats = {name for name in untyped if name in self.table and self.table[name].kind in FLOATS}
        guesses = guess_types(rows, untyped, self.catalog, options, floats)
        inherited = table.keys() - {*self.declared, version}
        return [
            Cast(name, rows.types[name], type_ or guesses[name], options, name in inherited)
            for name, type_ in types.items()
        ]

    def _version_type(self, rows: Rows, name: str, for_table: bool) -> ColumnType | None:
        in_table = name in self.table and self.table[name].kind in TEXTS
        type_ = None if in_table else version_type(rows, name, self.spec.options)
        if type_ is None and for_table:
            rows.check_files()
            why = "is text in the table" if in_table else "has values that are neither all times nor all numbers"
            raise DataError(
                f"target.version: the column {name} {why}, and as text 10 comes before 9. Declare its type, "
                f"such as columns.{name}: timestamp, or varchar if the order of text is right."
            )
        return type_
