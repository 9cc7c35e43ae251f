"""Reads a Hive metastore's tables as the inputs of Glue's CreateDatabase, CreateTable and BatchCreatePartition."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import column, literal_column, select, table
from sqlalchemy.engine import Connection

Row = dict[str, Any]
Input = dict[str, Any]

BATCH = 100
"""The most partitions that Glue takes in one call."""
_COLUMN_COMMENT, _DESCRIPTION = 255, 2048
_TRUE = (1, b"\x01", "Y")  # MySQL keeps a flag as a bit, and a schema that Hive made for itself as a letter
_HADOOP_S3 = re.compile(r"^s3[an]?://(?:[^/:@]+:[^@]+@)?")  # which may hold an access key
_SECRET = re.compile(r"(password|secret([._]?(access[._]?)?key)?)$", re.IGNORECASE)


class Metastore:
    def __init__(self, connection: Connection, moves: Sequence[Sequence[str]], warn: Callable[[str], None]) -> None:
        """`moves` are pairs of an old and a new folder."""
        self.connection, self.warn = connection, warn
        folders = [(_plain(old).rstrip("/"), _plain(new).rstrip("/")) for old, new in moves]
        self.moves = sorted(folders, key=lambda move: -len(move[0]))

    def databases(self, catalog: str) -> dict[int, Input]:
        """By id, as are the tables. Catalogs came with Hive 3."""
        rows = sorted(self._select("DBS"), key=lambda row: row["NAME"])
        for other in sorted({row.get("CTLG_NAME") or "hive" for row in rows} - {catalog}):
            self.warn(f"The metastore's catalog {other} is left out; --catalog {other} imports it.")
        rows = [row for row in rows if (row.get("CTLG_NAME") or "hive") == catalog]
        return {
            row["DB_ID"]: _present(
                Name=row["NAME"].lower(),
                Description=_comment(row["DESC"], _DESCRIPTION),
                LocationUri=self._location(row["DB_LOCATION_URI"]),
                Parameters=self._parameters("DATABASE_PARAMS", "DB_ID", [row])[row["DB_ID"]],
            )
            for row in rows
        }

    def tables(self, database_id: int) -> Iterator[tuple[int, Input]]:
        for rows in _batches(sorted(self._select("TBLS", "DB_ID", [database_id]), key=lambda row: row["TBL_NAME"])):
            storage = self._storage(rows)
            parameters = self._parameters("TABLE_PARAMS", "TBL_ID", rows)
            keys = self._children("PARTITION_KEYS", "TBL_ID", rows)
            for row in rows:
                own = row["TBL_ID"]
                definition = _present(
                    Name=row["TBL_NAME"].lower(),
                    Description=_comment(parameters[own].get("comment"), _DESCRIPTION),
                    Owner=row["OWNER"],
                    Retention=int(row["RETENTION"]),
                    TableType=row["TBL_TYPE"],
                    ViewOriginalText=row["VIEW_ORIGINAL_TEXT"],
                    ViewExpandedText=row["VIEW_EXPANDED_TEXT"],
                    StorageDescriptor=storage.get(row["SD_ID"]),
                    # Athena fails on a table that lacks this list, even if it would be empty.
                    PartitionKeys=[_column(k["PKEY_NAME"], k["PKEY_TYPE"], k["PKEY_COMMENT"]) for k in keys[own]],
                    Parameters=parameters[own],
                )
                yield own, definition

    def partitions(self, table_id: int) -> Iterator[list[Input]]:
        for rows in _batches(self._select("PARTITIONS", "TBL_ID", [table_id])):
            storage = self._storage(rows)
            parameters = self._parameters("PARTITION_PARAMS", "PART_ID", rows)
            values = self._children("PARTITION_KEY_VALS", "PART_ID", rows)
            yield [
                _present(
                    Values=[value["PART_KEY_VAL"] for value in values[row["PART_ID"]]],
                    StorageDescriptor=storage.get(row["SD_ID"]),
                    Parameters=parameters[row["PART_ID"]],
                )
                for row in rows
                if values[row["PART_ID"]]  # or it has just been dropped
            ]

    def _storage(self, owners: list[Row]) -> dict[int, Input]:
        rows = self._select("SDS", "SD_ID", {owner["SD_ID"] for owner in owners})
        columns = self._children("COLUMNS_V2", "CD_ID", rows)
        buckets, orders = (self._children(name, "SD_ID", rows) for name in ("BUCKETING_COLS", "SORT_COLS"))
        parameters = self._parameters("SD_PARAMS", "SD_ID", rows)
        serde_parameters = self._parameters("SERDE_PARAMS", "SERDE_ID", rows)
        serdes = {
            serde["SERDE_ID"]: _present(
                Name=serde["NAME"], SerializationLibrary=serde["SLIB"], Parameters=serde_parameters[serde["SERDE_ID"]]
            )
            for serde in self._select("SERDES", "SERDE_ID", {row["SERDE_ID"] for row in rows})
        }
        return {
            row["SD_ID"]: _present(
                Columns=[_column(c["COLUMN_NAME"], c["TYPE_NAME"], c["COMMENT"]) for c in columns[row["CD_ID"]]],
                Location=self._location(row["LOCATION"]),
                InputFormat=row["INPUT_FORMAT"],
                OutputFormat=row["OUTPUT_FORMAT"],
                Compressed=row["IS_COMPRESSED"] in _TRUE,
                StoredAsSubDirectories=row["IS_STOREDASSUBDIRECTORIES"] in _TRUE,
                NumberOfBuckets=int(row["NUM_BUCKETS"]),
                BucketColumns=[bucket["BUCKET_COL_NAME"] for bucket in buckets[row["SD_ID"]]],
                SortColumns=[{"Column": o["COLUMN_NAME"], "SortOrder": int(o["ORDER"])} for o in orders[row["SD_ID"]]],
                SerdeInfo=serdes.get(row["SERDE_ID"]),
                Parameters=parameters[row["SD_ID"]],
            )
            for row in rows
        }

    def _parameters(self, name: str, key: str, owners: list[Row]) -> dict[int, dict[str, str]]:
        found: dict[int, dict[str, str]] = defaultdict(dict)
        for row in self._select(name, key, {owner[key] for owner in owners}):
            parameter, value = row["PARAM_KEY"], row["PARAM_VALUE"] or ""
            if _SECRET.search(parameter):
                self.warn(f"The parameter {parameter} is left out, as all who can read the catalog would see it.")
            else:  # Spark reads a table from the SerDe's `path`, and not from its location
                found[row[key]][parameter] = self._location(value) if parameter == "path" else value
        return found

    def _location(self, location: str | None) -> str:
        plain = _plain(location or "")
        moved = (new + plain.removeprefix(old) for old, new in self.moves if f"{plain}/".startswith(f"{old}/"))
        return next(moved, plain)

    def _children(self, name: str, key: str, owners: list[Row]) -> dict[int, list[Row]]:
        found = defaultdict(list)
        rows = self._select(name, key, {owner[key] for owner in owners})
        for row in sorted(rows, key=lambda row: row["INTEGER_IDX"]):
            found[row[key]].append(row)
        return found

    def _select(self, name: str, key: str | None = None, among: Iterable[int | None] = ()) -> list[Row]:
        """Every column, because they differ between Hive's versions."""
        query: Any = select(literal_column("*")).select_from(table(name))
        if key:
            query = query.where(column(key).in_([value for value in among if value is not None]))
        return [dict(row) for row in self.connection.execute(query).mappings()]


def _batches(rows: list[Row]) -> Iterator[list[Row]]:
    return (rows[start : start + BATCH] for start in range(0, len(rows), BATCH))


def _present(**fields: Any) -> Input:
    return {name: value for name, value in fields.items() if value not in (None, "")}


def _column(name: str, kind: str, comment: str | None) -> Input:
    return _present(Name=name, Type=kind, Comment=_comment(comment, _COLUMN_COMMENT))


def _comment(text: str | None, longest: int) -> str:
    """Glue refuses a whole table for a comment that is too long or has a line break. Its limits count bytes."""
    return " ".join((text or "").split()).encode()[:longest].decode(errors="ignore")


def _plain(location: str) -> str:
    return _HADOOP_S3.sub("s3://", location)
