"""The source files of a load as a temporary table, and which of a table's stored rows are theirs."""

from dataclasses import dataclass

from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.runtime.store.records import BOOKKEEPING, DELIVERY, SOURCE_FILE, SourceFile
from airflow_glue_etl.runtime.store.selection import Selection

FILES = "_glue_etl_files"
CREATE_FILES = (
    f'CREATE TEMP TABLE {FILES} (batch bigint, "file" {BOOKKEEPING[SOURCE_FILE]}, left_out boolean, delivery bigint, '
    "place bigint, earliest bigint, replaces_from bigint, corrects boolean, remakes boolean)"
)


@dataclass(frozen=True)
class LoadedFile:
    """A row of that table."""

    batch: int
    file: str
    left_out: bool
    delivery: int
    place: int
    """In the order of deliveries, if a rewrite is a correction."""
    earliest: int
    """Stored rows of its name from before this delivery are of an earlier version."""
    replaces_from: int
    """It replaces the stored rows of its name from this delivery on."""
    corrects: bool
    """Whether it takes its `place`."""
    remakes: bool
    """Whether its stored rows are made again."""

    @property
    def is_rewrite(self) -> bool:
        return not self.left_out and self.place < self.delivery


def loaded_files(target: TargetTable, selection: Selection) -> list[LoadedFile]:
    files, remakes = [], False
    for batch in selection.loaded:
        remakes |= batch.complete
        for file in batch.sources:
            left_out = (batch.number, file.name) in selection.left_out
            as_correction = target.on_rewrite == "correction" or file.name in selection.mended
            corrects, earliest = bool(file.first) and file.corrects(as_correction), _earliest(file)
            if corrects:
                replaces_from = file.corrects_from
            elif target.mode == "append" and target.on_rewrite != "new_delivery" and not file.settled:
                replaces_from = 0  # every version of that name
            else:
                replaces_from = earliest
            facts = (file.delivery, file.place, earliest, replaces_from, corrects, remakes and not left_out)
            files.append(LoadedFile(batch.number, file.name, left_out, *facts))
    return files


def _earliest(file: SourceFile) -> int:
    """Another journal, as under the pipeline's last name, gave the file another delivery, but none before its time."""
    return file.delivery if file.first else min(file.delivery, int(file.modified * 1_000_000))


def of_file(relation: str, condition: str) -> str:
    """Whether a row's source file is in the load, as `_f`, and meets a condition."""
    same_name = f'_f."file" = {relation}.{SOURCE_FILE}'
    return f"EXISTS (SELECT 1 FROM {FILES} AS _f WHERE {same_name} AND NOT _f.left_out AND ({condition}))"


def is_replaced(relation: str) -> str:
    return f"{relation}.{DELIVERY} >= _f.replaces_from"


def same_version(relation: str) -> str:
    return f"{relation}.{DELIVERY} >= _f.earliest"
