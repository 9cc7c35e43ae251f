"""The ways from the bucket to a table: each turns the model's settings into the product's, and reads the rows back."""

import copy
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from itertools import groupby

from tests.harness import DagRun
from tests.histories.model import COLUMNS
from tests.layers.lake import layer, table_rows

TYPES = {"id": "bigint", "at": "bigint", "amount": "decimal(12,2)", "day": "date", "code": "varchar"}


def _given(**values):
    return {name: value for name, value in values.items() if value}


def target(settings):
    return _given(
        mode=settings.mode,
        key=settings.mode != "append" and list(settings.key),
        version=settings.version and "at",
        delete_when=settings.deletes and "op = 'D'",
        insert_only=list(settings.insert_only),
    )


def source(settings):
    return _given(format=settings.format, on_rewrite=settings.on_rewrite)


def transform(settings):
    return _given(
        drop=list(settings.drop),
        rename=settings.rename and {"note": "remark"},
        filter=settings.filter and "value IS DISTINCT FROM 'b'",
        sql=settings.sql and query(settings),
    )


def query(settings):
    others = ", ".join(f"`{name}`" for name in COLUMNS if name not in ("id", *settings.omitted))
    return f"SELECT {'id + 1 AS id' if settings.sql == 'new keys' else 'id'}, {others} FROM source"


def common(settings):
    bad_rows = _given(on_bad_rows=settings.quarantine and "quarantine", max_bad_rows=settings.max_bad_rows)
    return {"retention_days": settings.retention_days, **bad_rows}


def types(settings):
    return {name: TYPES[name] for name in settings.declared}


def optional(settings):
    return ["remark" if settings.rename else "note"] if settings.optional and "note" not in settings.drop else []


def reading(settings):
    columns = types(settings) | {name: {"optional": True} for name in optional(settings)}
    return {"crawler": "never", **common(settings), **_given(columns=columns, transform=transform(settings))}


def _values(row):
    amount, day, code = row.get("amount"), row.get("day"), row.get("code")
    row = {**row, "amount": amount and Decimal(str(amount)), "day": day and str(day), "code": code and str(code)}
    return tuple(row.get(name) for name in COLUMNS)


class ToRedshift:
    """One pipeline, whose job is the harness's stand-in."""

    def __init__(self, world):
        self.world = self.first = world
        self.others = []
        """The pipelines that must also run before the table is whole."""

    def configure(self, settings):
        self.settings, self.table = settings, f"{self.world.name}.{settings.table}"
        self.declare(settings)

    def declare(self, settings):
        self._pipeline(self.world, settings.name, source(settings))

    def _pipeline(self, world, name, source):
        into = {"table": self.table, **target(self.settings)}
        world.configure(into, source, name=f"{world.name}_{name}", **reading(self.settings))

    def dag_run(self, pipeline, deferrable=False, **conf):
        return pipeline.dag_run(deferrable, **conf)

    def job_run_ids(self):
        with suppress(self.world.glue.exceptions.EntityNotFoundException):
            return [run["Id"] for run in self.first.job_runs()]
        return []

    def columns(self):
        """Each with its type, as in DDL. None, if there is no table."""
        found = self.world.sql(
            "SELECT column_name, data_type, character_maximum_length, numeric_precision, numeric_scale "
            f"FROM svv_columns WHERE table_schema = '{self.world.name}' AND table_name = '{self.settings.table}' "
            "ORDER BY ordinal_position"
        )
        return {
            name: f"{kind}({digits},{places})" if kind == "numeric" else f"{kind}({size})" if size else kind
            for name, kind, size, digits, places in found
        }

    def rows(self):
        # One statement gives both, as an overlapping run may be moving a column to change its type.
        names, found = self.world.cloud.warehouse.query(f"SELECT * FROM {self.table}") if self.columns() else ([], [])
        rows = [dict(zip(names, row, strict=True)) for row in found]
        if self.settings.mode != "scd2":
            return Counter(map(_values, rows))

        def key(row):
            return repr([row[name] for name in self.settings.key])

        rows.sort(key=lambda row: (key(row), str(row.get("_valid_from"))))
        return Counter(
            (*_values(row), number, row.get("_is_current"))
            for _, versions in groupby(rows, key)
            for number, row in enumerate(versions, 1)
        )

    def tables_agree(self):
        return True


class Shared(ToRedshift):
    """A second pipeline loads the same table, from the folder `other/`."""

    def declare(self, settings):
        super().declare(settings)
        self.others = self.others or [copy.copy(self.world)]
        self._pipeline(self.others[0], "other", {**source(settings), "path": f"s3://{self.world.bucket}/other/"})


class OperatorAlone(ToRedshift):
    def declare(self, settings):
        self.arguments = {"key": (), "table": self.table, "columns": types(settings), "optional": optional(settings)}
        self.arguments |= target(settings) | source(settings) | transform(settings) | common(settings)

    def dag_run(self, pipeline, deferrable=False, accept=False, **conf):
        run = DagRun(self.world, conf, deferrable)
        task = self.world.merge(**self.arguments, accept=accept, deferrable=deferrable)
        task.dag_run, run.tasks = run, [task]
        return run


class OnSpark(ToRedshift):
    """The real job, which `filter` and `sql` need."""

    def declare(self, settings):
        super().declare(settings)
        self.world.cloud.job_runner = None


class ThroughS3(ToRedshift):
    """A table in S3, and a pipeline that loads it into Redshift. That one declares only the types that change."""

    first_types = None

    def declare(self, settings):
        self.first_types = types(settings) if self.first_types is None else self.first_types
        world, files = self.world, {"path": self.world.source, **source(settings)}
        self.first = layer(world, "lake", None, target(settings), source=files, **reading(settings))
        upstream = {"source": {"pipeline": self.first.name}, "upstream": self.first.pipeline}
        world.configure({"table": self.table, **target(settings)})
        world.pipeline = type(world.pipeline)(
            name=world.name,
            target=world.pipeline.target,
            aws=world.pipeline.aws,
            redshift=world.pipeline.redshift,
            columns={name: kind for name, kind in types(settings).items() if name not in self.first_types},
            **upstream,
        )
        self.others = [world]

    def tables_agree(self):
        rows = []
        with suppress(self.world.glue.exceptions.EntityNotFoundException):  # It is made with its first row.
            rows = table_rows(self.first, *COLUMNS)
        return Counter(_values(dict(zip(COLUMNS, row, strict=True))) for row in rows) == self.rows()


ROUTES = {"pipeline": ToRedshift, "shared": Shared, "operator": OperatorAlone, "spark": OnSpark, "s3": ThroughS3}
