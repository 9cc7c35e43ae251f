"""Names and types as Spark SQL spells them."""

from __future__ import annotations

from airflow_glue_etl.runtime.columns import ColumnType
from airflow_glue_etl.runtime.store.records import DELIVERY, ROW, SOURCE_FILE

ORIGIN = (SOURCE_FILE, DELIVERY, ROW)

_SPARK_TYPES = {
    "integer": "int",
    "real": "float",
    "double precision": "double",
    "timestamptz": "timestamp",
    "varbyte": "binary",
    **dict.fromkeys(("varchar", "char", "time", "super"), "string"),
}


def spark_type(type_: ColumnType) -> str:
    """How a Redshift type is held in a frame, and so in Parquet."""
    return str(type_) if type_.kind == "decimal" else _SPARK_TYPES.get(type_.kind, type_.kind)
