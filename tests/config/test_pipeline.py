from datetime import timedelta

import pytest
from pydantic import ValidationError

from airflow_glue_etl import Pipeline
from airflow_glue_etl.runtime.errors import PermanentError

SCRIPT = {"script": "s3://code/job.py"}


def pipeline(**changes):
    values = {
        "name": "orders",
        "aws": {"role": "glue", "staging": "s3://etl"},
        "redshift": {"workgroup": "analytics", "database": "dev"},
        "source": {"path": "s3://raw/orders"},
        "target": {"table": "Orders", "key": "Order Id"},
    }
    return Pipeline(**values | changes)


def test_names_types_and_folders_get_one_spelling():
    orders = pipeline(columns={"unitPrice": "NUMERIC(12, 2)", "Note": {"optional": True}}, retry_delay="1h 30m")
    assert (orders.source.path, orders.root) == ("s3://raw/orders/", "s3://etl/orders/")
    assert (orders.target.table, orders.target.key) == ("public.orders", ["order_id"])
    assert {name: column.type for name, column in orders.columns.items()} == {
        "unit_price": "decimal(12,2)",
        "note": None,
    }
    assert orders.retry_delay == timedelta(minutes=90)


def test_two_environments_never_share_a_job_or_a_crawler():
    dev, prod = (pipeline(aws={"role": "glue", "staging": f"s3://etl/{stage}"}) for stage in ("dev", "prod"))
    for name in "job_name", "crawler_name", "catalog_database":
        assert getattr(dev, name) != getattr(prod, name)
    assert pipeline(job={"name": "theirs"}).job_name == "theirs"


def test_job_name_never_changes_as_the_bookmark_lives_under_it():
    assert pipeline(name="o").job_name == "o-19e7b12e"


def test_defaults_that_follow_from_other_keys():
    assert pipeline(target={"path": "s3://lake/o"}).target.mode == "append"
    assert pipeline(target={"path": "s3://lake/o", "key": "id"}).target.mode == "upsert"
    assert pipeline(crawler={"recrawl": "new_folders"}).crawler.on_delete == "log"
    assert pipeline(job={**SCRIPT, "type": "ray"}).job.worker_type == "Z.2X"
    assert pipeline(quality={"suite": "gold.o.v1", "threshold": "95%"}).quality.threshold == 0.95
    assert pipeline(crawler="never").crawler.never


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"source": {}}, "needs one of"),
        ({"source": {"path": "s3://raw/a", "pipeline": "b"}}, "does not go with"),
        ({"source": {"path": "s3://raw/*.csv"}}, "wildcard"),
        ({"source": {"path": "s3://etl/"}}, "overlaps"),
        ({"source": {"path": "s3://etl/orders/batches/"}}, "overlaps"),
        ({"source": {"path": "s3://raw/{{ var.json.x }}"}}, "only in the form"),
        ({"source": {"path": "s3://raw/a", "header": True}}, "lists the column names"),
        ({"source": {"dynamodb": {"table": "t"}}}, "must be snapshot"),
        ({"target": {"path": "s3://raw/orders/out"}}, "overlaps"),
        ({"target": {"table": "t"}}, "is needed for upsert"),
        ({"target": {"table": "a.b.c", "key": "id"}}, "two names at most"),
        ({"target": {"table": "t", "key": "a, b"}}, "as a list"),
        ({"target": {"table": "t", "key": ["Id", "id"]}}, "twice"),
        ({"target": {"table": "t", "key": "id", "version": "id"}}, "part of `key`"),
        ({"target": {"table": "t", "mode": "append", "delete_when": "x"}}, "does not go with"),
        ({"target": None}, "unless a `job`"),
        ({"redshift": None}, "is needed for a Redshift table"),
        ({"redshift": {"workgroup": "w", "db_user": "u", "database": "d"}}, "does not go with"),
        ({"aws": {"staging": "s3://etl"}}, "aws.role"),
        ({"columns": {"Order Id": "int", "order_id": "int"}}, "twice"),
        ({"columns": {"a": "uuid"}}, "not a type"),
        ({"transform": {"rename": {"order_id": "id"}}}, "drops or renames"),
        ({"transform": {"drop": "x"}, "job": SCRIPT}, "do it in the script"),
        ({"target": {"table": "t", "mode": "append"}, "job": SCRIPT}, "source_file_column"),
        ({"job": {"name": "j", "workers": 5}}, "does not go with"),
        ({"job": {"glue_version": 4.0}}, "5.0 or later"),
        ({"job": {"workers": 1}}, "2 or more"),
        ({"job": {"flex": True, "worker_type": "G.8X"}}, "with `flex`"),
        ({"job": {"worker_type": "G.025X"}}, "streaming jobs only"),
        ({"job": {"type": "python_shell"}}, "needs a `script`"),
        ({"job": {**SCRIPT, "type": "streaming"}}, "never ends"),
        ({"job": {"arguments": {"job-bookmark-option": "x"}}}, "choose `bookmark`"),
        ({"job": {"options": {"ExecutionProperty": {"MaxConcurrentRuns": 2}}}}, "corrupt a bookmark"),
        ({"crawler": {"recrawl": "new_folders", "on_delete": "delete"}}, "must be `log`"),
        ({"crawler": {"classifiers": [{"name": "a", "csv": {}}]}}, "exactly one"),
        ({"quality": {"suite": "raw.orders.v1"}}, "threshold"),
        ({"schedule": "61 * * * *"}, "not a schedule"),
        ({"timezone": "Paris"}, "not a time zone"),
        ({"retry_delay": 5}, "give it a unit"),
        ({"pool": "{{ var.value.POOL }}"}, "before any task runs"),
    ],
)
def test_refuses(changes, message):
    with pytest.raises(ValidationError, match=message):
        pipeline(**changes)


def test_variables_are_filled_in_upstream_too_and_other_braces_stay():
    bronze = pipeline(name="bronze", target={"path": "{{ var.value.LAKE }}/bronze"})
    silver = pipeline(
        source={"pipeline": "bronze"},
        upstream=bronze,
        target={"table": "{{var.value.TABLE}}", "key": "id", "delete_when": "note = '{{ 1 + 1 }}'"},
        crawler={"classifiers": [{"json": {"path": "$"}}]},
        on_failure_callback=print,
    ).resolve({"LAKE": "s3://lake", "TABLE": "Sales"}.__getitem__)
    assert silver.upstream.target.path == "s3://lake/bronze/"
    assert (silver.target.table, silver.target.delete_when) == ("public.sales", "note = '{{ 1 + 1 }}'")
    assert silver.on_failure_callback[0].call is print


@pytest.mark.parametrize(
    ("variables", "message"),
    [({}, "RAW, which is not set"), ({"RAW": "s3://etl"}, "overlaps"), ({"RAW": "{{ var.value.B }}"}, "another")],
)
def test_a_variable_cannot_get_past_the_checks(variables, message):
    with pytest.raises(PermanentError, match=message):
        pipeline(source={"path": "{{ var.value.RAW }}"}).resolve(variables.__getitem__)
