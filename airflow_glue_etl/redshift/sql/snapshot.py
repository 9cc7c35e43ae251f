"""What `snapshot` adds to a keyed load: deleting the keys that it lacks, and the guards on that."""

from collections.abc import Mapping, Sequence

from airflow_glue_etl.redshift.sql.keyed import WINNERS, KeyedLoad
from airflow_glue_etl.redshift.sql.removal import REMOVED, Steps, at_most_half, remove
from airflow_glue_etl.redshift.sql.staging import Staging
from airflow_glue_etl.redshift.sql.text import check, quote
from airflow_glue_etl.runtime.columns import MAX_TEXT_BYTES, TEXTS
from airflow_glue_etl.runtime.store.records import Manifest

_SPARED = "_glue_etl_spared"

QuarantinedKeys = Sequence[Mapping[str, str] | None]
"""The key of each row in quarantine, as text; None where it cannot be read."""


def remove_missing(
    load: KeyedLoad, staging: Staging, batch: Manifest, quarantined: QuarantinedKeys, accept: bool
) -> Steps:
    table, name, number = load.target.table, quote(load.target.table.name), batch.number
    missing = f"NOT EXISTS (SELECT 1 FROM {load.rows} AS _s WHERE {load.matching('_s', name)})"
    if spared := [{f"k{n}": key.get(field.name) for n, field in enumerate(load.key)} for key in quarantined if key]:
        columns = ", ".join(f"{column} varchar({MAX_TEXT_BYTES})" for column in spared[0])
        staging.stage_records(f"CREATE TEMP TABLE {_SPARED} ({columns})", _SPARED, spared)
        values = (f"k{n}" if f.type.kind in TEXTS else f"CAST(k{n} AS {f.type})" for n, f in enumerate(load.key))
        same_key = " AND ".join(
            f"{name}.{quote(f.stored)} = {value}" for f, value in zip(load.key, values, strict=True)
        )
        missing += f" AND NOT EXISTS (SELECT 1 FROM {_SPARED} WHERE {same_key})"
    guards = [at_most_half("shrink", table, f"SELECT total FROM {REMOVED}", number)]
    if None in quarantined:
        guards.append(check("unreadable", "MAX(total) = 0", REMOVED, number))
    if load.version and batch.sources[0].etag:  # A database is always read as it is now.
        ours, theirs = quote(load.version.name), quote(load.version.stored)
        pairs = f"(SELECT * FROM {WINNERS}) AS j JOIN {table.sql} AS t ON {load.matching('j', 't')}"
        lacks_highest = f"COALESCE(MAX({ours}) < (SELECT MAX({theirs}) FROM {table.sql}), FALSE)"
        guards[:0] = [
            check("older", "COUNT(*) = 0", f"{pairs} WHERE j.{ours} < t.{theirs}", number),
            check("older", f"NOT {lacks_highest}", load.rows, number),
        ]
    return remove(table, missing, number, *([] if accept else guards))
