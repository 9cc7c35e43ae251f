"""What the journal's entries ask of a reader."""

from collections.abc import Collection

from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.records import SourceFile, latest_files


def files_to_read(store: Store, numbers: Collection[int], source: str) -> tuple[list[SourceFile], bool]:
    """The files of these entries that no later one has replaced, and whether they are all that the source has."""
    entries = store.entries_after(min(numbers) - 1)
    asked = [entry for entry in entries if entry.number <= max(numbers)]
    standing = {(file.url, file.delivery) for file in latest_files(entries)}
    is_reset = min(numbers) == 1
    passed = {entry.number: set() if is_reset else set(entry.discarded) for entry in asked}
    wanted = {file.version for entry in asked for file in entry.files if file.url not in passed[entry.number]}
    files = [
        file
        for file in latest_files(asked)
        if file.url.startswith(source) and file.version in wanted and (file.url, file.delivery) in standing
    ]
    return files, is_reset or any(entry.whole for entry in asked)
