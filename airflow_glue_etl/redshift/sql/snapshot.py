"""What `snapshot` adds to a keyed load: deleting the keys that it lacks, and the guards on that."""

from collections.abc import Mapping, Sequence

from airflow_glue_etl.redshift.sql.keyed import WINNERS, KeyedLoad, lower
from airflow_glue_etl.redshift.sql.remaking import undelivered
from airflow_glue_etl.redshift.sql.removal import REMOVED, Steps, at_most_half, remove
from airflow_glue_etl.redshift.sql.schema import Field, TableColumns
from airflow_glue_etl.redshift.sql.staging import Staging
from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.redshift.sql.text import check, quote
from airflow_glue_etl.runtime.columns import MAX_TEXT_BYTES, TEXTS, match_names
from airflow_glue_etl.runtime.store.records import Manifest

_SPARED = "_glue_etl_spared"

QuarantinedKeys = Sequence[Mapping[str, str] | None]
"""The key of each row in quarantine, as text; None where it cannot be read."""


def not_spared(target: TargetTable, columns: TableColumns, staging: Staging, quarantined: QuarantinedKeys) -> str:
    """Whether a stored row's key is not among those in quarantine."""
    key = [Field(name, stored, columns[stored]) for name, stored in match_names(target.key, columns).items()]
    spared = [{f"k{n}": each.get(field.name) for n, field in enumerate(key)} for each in quarantined if each]
    if not spared or len(key) < len(target.key):
        return "TRUE"
    definitions = ", ".join(f"{column} varchar({MAX_TEXT_BYTES})" for column in spared[0])
    staging.stage_records(f"CREATE TEMP TABLE {_SPARED} ({definitions})", _SPARED, spared)
    values = (f"k{n}" if f.type.kind in TEXTS else f"CAST(k{n} AS {f.type})" for n, f in enumerate(key))
    pairs = (f"{quote(target.table.name)}.{quote(f.stored)} = {value}" for f, value in zip(key, values, strict=True))
    return f"NOT EXISTS (SELECT 1 FROM {_SPARED} WHERE {' AND '.join(pairs)})"


def remove_missing(load: KeyedLoad, unspared: str, batch: Manifest, has_keyless: bool, accept: bool) -> Steps:
    """`has_keyless` is whether a row in quarantine has a key that cannot be read."""
    table, number = load.target.table, batch.number
    missing = f"{undelivered(load)} AND {unspared}"
    guards = [at_most_half("shrink", table, f"SELECT total FROM {REMOVED}", number)]
    if has_keyless:
        guards.append(check("unreadable", "MAX(total) = 0", REMOVED, number))
    if load.version and batch.sources[0].etag:  # A database is always read as it is now.
        ours, theirs = quote(load.version.name), quote(load.version.stored)
        pairs = f"(SELECT * FROM {WINNERS}) AS j JOIN {table.sql} AS t ON {load.matching('j', 't')}"
        stored = f"SELECT MAX({theirs}) AS theirs FROM {table.sql}"
        highest = f"(SELECT MAX({ours}) AS ours FROM {load.rows}) AS a CROSS JOIN ({stored}) AS b"
        guards[:0] = [
            check("older", "COUNT(*) = 0", f"{pairs} WHERE {lower(f'j.{ours}', f't.{theirs}')}", number),
            check("older", "COUNT(*) = 0", f"{highest} WHERE {lower('ours', 'theirs')}", number),
        ]
    return remove(table, missing, number, *([] if accept else guards))
