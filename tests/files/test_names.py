import pytest

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.files.names import check_none_missing, first_seen, folder_columns
from airflow_glue_etl.runtime.store.records import SourceFile


def file(delivery):
    return SourceFile(f"s3://b/{delivery}.csv", "", 0, 0.0, delivery, "", delivery)


def test_only_folders_below_the_source_give_columns():
    url = "s3://b/env=prod/Day=2026-03-14/plain/at=10%3A00/x=__HIVE_DEFAULT_PARTITION__/a=b.csv"
    assert folder_columns(url, "s3://b/env=prod/") == {"day": "2026-03-14", "at": "10:00", "x": None}


def test_the_first_delivery_of_a_column_is_kept():
    assert first_seen({"a": 5, "b": 1}, [(file(3), ["a", "b", "c"])]) == {"a": 3, "b": 1, "c": 3}


def test_a_column_may_be_missing_only_from_older_files_or_by_leave():
    seen = {"id": 1, "email": 5}
    check_none_missing(seen, [(file(4), ["id"])])
    check_none_missing(seen, [(file(6), ["id"])], excused=["email"])
    check_none_missing(seen, [(file(6), ["id", "mail"])], rename={"email": "mail"})
    with pytest.raises(DataError, match=r"6.csv lacks the column email, .* nearest is mail"):
        check_none_missing(seen, [(file(6), ["id", "mail"])])
