"""Writes to the catalog what has changed in the metastore since the last import. It deletes nothing."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from typing import Any

from botocore.exceptions import ClientError, ParamValidationError

from airflow_glue_etl.aws.waiting import patiently
from airflow_glue_etl.cli.hive.metastore import Input, Metastore
from airflow_glue_etl.glue.resources import if_exists
from airflow_glue_etl.runtime.errors import GlueEtlError, PermanentError
from airflow_glue_etl.runtime.s3 import error_code

STAMP = "airflow-glue-etl.hive"
"""A parameter with a digest of what was imported. It tells our entries from others', whatever Glue adds to them."""
_MOST_READS = 10
_REFUSALS = ("InvalidInputException", "ValidationException")


class Refused(PermanentError):
    """Glue will not take an entry as it is."""


@dataclass
class Importer:
    metastore: Metastore
    glue: Any
    say: Callable[[str], None]
    dry_run: bool = False
    overwrite: bool = False
    counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """For databases, tables and partitions: how many were created, updated, unchanged, kept or failed."""

    def database(self, database_id: int, definition: Input) -> None:
        name, wanted = definition["Name"], _stamped(definition)
        found = if_exists(self._call, "get_database", Name=name).get("Database")
        outcome = self._outcome(found, wanted)
        if outcome == "created":
            self._write("create_database", DatabaseInput=wanted)
        elif outcome == "updated":
            self._write("update_database", Name=name, DatabaseInput=wanted)
        self._note("databases", outcome, name)
        for table_id, table in self.metastore.tables(database_id):
            try:
                self._table(name, table_id, _stamped(table))
            except Refused as error:
                self._note("tables", "failed", f"{name}.{table['Name']}: {error}")

    def _table(self, database: str, table_id: int, wanted: Input) -> None:
        label = f"{database}.{wanted['Name']}"
        found = if_exists(self._call, "get_table", DatabaseName=database, Name=wanted["Name"]).get("Table")
        outcome = self._outcome(found, wanted)
        if outcome == "kept":
            self._note("tables", "failed", f"{label}: the catalog has its own table of this name. See --overwrite.")
            return
        if outcome != "unchanged":
            self._write("update_table" if found else "create_table", DatabaseName=database, TableInput=wanted)
        self._note("tables", outcome, label)
        location = wanted.get("StorageDescriptor", {}).get("Location", "s3://")
        if not location.startswith("s3://"):
            place = "/".join(location.split("/")[:3])
            self.metastore.warn(f"Tables lie in {place}, which Glue and Athena may not reach. See --relocate.")
        place_of_table = {"DatabaseName": database, "TableName": wanted["Name"]}
        before = self.counts["partitions"].copy()
        for batch in filter(None, self.metastore.partitions(table_id)):
            existing = self._existing(place_of_table, batch) if found else {}
            self._partitions(label, place_of_table, batch, existing)
        added = self.counts["partitions"] - before
        if added.keys() - {"unchanged"}:
            self.say(f"  partitions: {summary(added)}")

    def _partitions(self, label: str, table: Input, batch: list[Input], existing: Mapping[Any, Input]) -> None:
        planned = defaultdict(list)
        for partition in map(_stamped, batch):
            planned[self._outcome(existing.get(tuple(partition["Values"])), partition)].append(partition)
        for outcome, partitions in planned.items():
            errors = self._send(outcome, table, partitions)
            for values, reason in errors:
                self._note("partitions", "failed", f"{label} ({', '.join(values)}): {reason}")
            self.counts["partitions"][outcome] += len(partitions) - len(errors)

    def _send(self, outcome: str, table: Input, partitions: list[Input]) -> list[tuple[list[str], str]]:
        """The values of each partition that failed, and why. The call succeeds even if all of them did."""
        reply = {}
        try:
            if outcome == "created":
                reply = self._write("batch_create_partition", **table, PartitionInputList=partitions)
            elif outcome == "updated":
                entries = [{"PartitionValueList": each["Values"], "PartitionInput": each} for each in partitions]
                reply = self._write("batch_update_partition", **table, Entries=entries)
        except Refused as error:  # one that breaks a limit costs the whole call
            if len(partitions) == 1:
                return [(partitions[0]["Values"], str(error))]
            return [failure for each in partitions for failure in self._send(outcome, table, [each])]
        return [
            (error.get("PartitionValues") or error["PartitionValueList"], ": ".join(error["ErrorDetail"].values()))
            for error in reply.get("Errors", [])
            if error["ErrorDetail"]["ErrorCode"] != "AlreadyExistsException"  # as in `_write`
        ]

    def _existing(self, table: Input, batch: list[Input]) -> dict[tuple[str, ...], Input]:
        found: dict[tuple[str, ...], Input] = {}
        keys = [{"Values": partition["Values"]} for partition in batch]
        for _ in range(_MOST_READS):
            reply = self._call("batch_get_partition", **table, PartitionsToGet=keys)
            found |= {tuple(partition["Values"]): partition for partition in reply.get("Partitions", [])}
            if not (keys := reply.get("UnprocessedKeys", [])):
                return found
        raise GlueEtlError(f"Glue will not return all partitions of {'.'.join(table.values())}. Run this again.")

    def _outcome(self, found: Input | None, wanted: Input) -> str:
        if not found:
            return "created"
        stamp = found.get("Parameters", {}).get(STAMP)
        if stamp == wanted["Parameters"][STAMP]:
            return "unchanged"
        return "updated" if stamp or self.overwrite else "kept"

    def _note(self, kind: str, outcome: str, subject: str) -> None:
        self.counts[kind][outcome] += 1
        if outcome != "unchanged":
            self.say(f"{outcome} {kind.removesuffix('s')} {subject}")

    def _write(self, operation: str, **request: Any) -> Input:
        try:
            return {} if self.dry_run else self._call(operation, **request)
        except self.glue.exceptions.AlreadyExistsException:  # the reply was lost, and the request resent
            return {}
        except (ClientError, ParamValidationError) as error:
            if isinstance(error, ParamValidationError) or error_code(error) in _REFUSALS:
                raise Refused(f"Glue refuses {operation}: {error}") from error
            raise

    def _call(self, operation: str, **request: Any) -> Input:
        reply: Input = patiently(partial(getattr(self.glue, operation), **request))
        return reply


def summary(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(counts.items()) if count) or "none"


def _stamped(definition: Input) -> Input:
    digest = sha256(json.dumps(definition, sort_keys=True).encode()).hexdigest()[:16]
    return {**definition, "Parameters": {**definition["Parameters"], STAMP: digest}}
