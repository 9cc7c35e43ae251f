"""Reads and writes Redshift tables as Glue's connector does. A write is a COPY of files in the temporary folder."""

import uuid
from typing import Any

import boto3
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructField

from ._columns import quote
from ._databases import BOOKMARK_OPTIONS, new_rows
from ._support import Unsupported, check_options
from ._warehouse import LOGIN_OPTIONS, Warehouse

Options = dict[str, Any]

_OPTIONS = (*LOGIN_OPTIONS, "dbtable", "redshiftTmpDir", "aws_iam_role")
_NULL = "@NULL@"
_REDSHIFT_TYPES = {
    **{name: name for name in ("smallint", "int", "bigint", "boolean", "date", "timestamp")},
    "tinyint": "smallint",
    "float": "real",
    "double": "double precision",
    "string": "varchar(max)",
}
_SPARK_TYPES = {
    "int2": "smallint",
    "int4": "int",
    "int8": "bigint",
    "float4": "float",
    "float8": "double",
    "bool": "boolean",
    "varchar": "string",
    "bpchar": "string",
    "date": "date",
    "timestamp": "timestamp",
    "timestamptz": "timestamp",
}


def read_redshift(spark: SparkSession, options: Options, context: str) -> DataFrame:
    check_options("a Redshift source", options, (*_OPTIONS, *BOOKMARK_OPTIONS))
    _check_required(options)
    warehouse, table = Warehouse(options), options["dbtable"]
    columns, rows = warehouse.query(f"SELECT * FROM {table}")
    texts = [[None if value is None else str(value) for value in row] for row in rows]
    frame = spark.createDataFrame(texts, ", ".join(f"{quote(column['name'])} string" for column in columns))
    frame = frame.select(*(F.col(quote(each["name"])).cast(_spark_type(each)).alias(each["name"]) for each in columns))
    return new_rows(frame, options, context, lambda: _primary_key(warehouse, table))


def write_redshift(frame: DataFrame, options: Options) -> None:
    """Create the table if it is missing, then run the preactions, the COPY and the postactions, in one transaction."""
    check_options("a Redshift target", options, (*_OPTIONS, "preactions", "postactions", "extracopyoptions"))
    _check_required(options)
    warehouse, table = Warehouse(options), options["dbtable"]
    before, after = _actions(options, "preactions"), _actions(options, "postactions")
    if not frame.columns:
        return
    names = ['"' + name.replace('"', '""') + '"' for name in frame.columns]
    columns = [f"{name} {_redshift_type(field)}" for name, field in zip(names, frame.schema, strict=True)]
    folder = f"{options['redshiftTmpDir'].rstrip('/')}/{uuid.uuid4()}/"
    settings: Options = {"escape": '"', "nullValue": _NULL, "timestampFormat": "yyyy-MM-dd HH:mm:ss.SSSSSS"}
    settings |= {"ignoreLeadingWhiteSpace": False, "ignoreTrailingWhiteSpace": False}
    frame.write.options(**settings).csv(folder)
    role = f"'{options['aws_iam_role']}'" if "aws_iam_role" in options else "default"
    copy = f"COPY {table} ({', '.join(names)}) FROM '{folder}part-' IAM_ROLE {role} CSV NULL AS '{_NULL}'"
    create = f"CREATE TABLE IF NOT EXISTS {table} ({', '.join(columns)})"
    warehouse.run([create, *before, f"{copy} {options.get('extracopyoptions', '')}", *after])


def _check_required(options: Options) -> None:
    if not options.get("dbtable"):
        raise ValueError("Redshift needs the option dbtable")
    folder = options.get("redshiftTmpDir") or ""
    if not folder.startswith("s3://"):
        raise ValueError("Redshift needs a temporary folder, s3://bucket/path, as redshiftTmpDir or redshift_tmp_dir")
    boto3.client("s3").list_objects_v2(Bucket=folder.split("/")[2], MaxKeys=1)  # Fails if there is no such bucket.


def _actions(options: Options, name: str) -> list[str]:
    """The connector splits at every semicolon, even one inside a string."""
    text: str = options.get(name, "")
    if "\n" in text:
        raise ValueError(f"Redshift's {name} cannot hold a line break")
    return [sql.strip().replace("%s", options["dbtable"]) for sql in text.split(";") if sql.strip()]


def _primary_key(warehouse: Warehouse, table: str) -> list[str]:
    *_, schema, name = ["public", *table.lower().replace('"', "").replace("'", "''").split(".")]
    _, rows = warehouse.query(f"""
        SELECT column_name FROM information_schema.table_constraints
        JOIN information_schema.key_column_usage USING (constraint_name, table_schema, table_name)
        WHERE constraint_type = 'PRIMARY KEY' AND table_schema = '{schema}' AND table_name = '{name}'
        ORDER BY ordinal_position
    """)
    return [row[0] for row in rows]


def _redshift_type(field: StructField) -> str:
    kind = field.dataType.simpleString()
    if kind not in _REDSHIFT_TYPES and not kind.startswith("decimal"):
        raise Unsupported(f"writing the {kind} column {field.name} to Redshift")
    return _REDSHIFT_TYPES.get(kind, kind)


def _spark_type(column: Options) -> str:
    kind = column["typeName"]
    if kind == "numeric" and column["precision"]:
        return f"decimal({column['precision']},{column['scale']})"
    if kind not in _SPARK_TYPES:
        raise Unsupported(f"reading the {kind} column {column['name']} from Redshift")
    return _SPARK_TYPES[kind]
