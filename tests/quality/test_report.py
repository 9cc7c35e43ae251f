import html
import re
from dataclasses import replace

import pytest

from airflow_glue_etl.cli import main
from airflow_glue_etl.config import load_pipeline
from airflow_glue_etl.pipeline.targets import target_of
from airflow_glue_etl.runtime.quality.publish import publish
from airflow_glue_etl.runtime.quality.result import FailingRow
from airflow_glue_etl.runtime.store.folder import Store
from airflow_glue_etl.runtime.store.receipt import Receipt
from airflow_glue_etl.runtime.store.records import Manifest
from airflow_glue_etl.runtime.store.retention import discard
from tests.quality.examples import PLAN, ROOT, outcomes, result

MARKUP = '<img src="x" onerror="alert(1)">'


@pytest.fixture
def report(sandbox, tmp_path, monkeypatch):
    """Runs the command on pipelines, given as names and staging folders. Gives its status and the page."""
    for name, value in sandbox.environment().items():
        monkeypatch.setenv(name, value)

    def run(*options, **pipelines):
        for name, staging in pipelines.items():
            (tmp_path / f"{name}.yaml").write_text(
                f"source: {{path: 's3://lake/in/', format: csv}}\ntarget: {{table: shop.{name}, key: [id]}}\n"
                f"aws: {{role: glue, staging: '{staging}'}}\nredshift: {{workgroup: main, database: dev}}\n"
            )
        status = main(["report", str(tmp_path), "-o", str(tmp_path / "page.html"), *options])
        return status, (tmp_path / "page.html").read_text()

    return run


def table_rows(page):
    rows = re.findall(r"<tr>(.*?)</tr>", page, re.DOTALL)
    return [" ".join(html.unescape(re.sub(r"<[^>]*>", " ", row)).split()) for row in rows]


def test_the_page_shows_loads_scores_and_failing_rows_as_text(sandbox, report, tmp_path):
    store = Store(sandbox.client("s3"), ROOT)
    failing = outcomes(9, 1, samples=[FailingRow(MARKUP, {"note": MARKUP, "id": None})])
    results = [result(1, outcomes(10)), *(result(day, failing) for day in (2, 3, 4))]
    batches = []
    for item in results:
        url = publish(item, PLAN, store, sandbox.client("cloudwatch"))
        counts = {"rows": 1000 - item.rows_failing, "rows_read": 1000, "quarantined": {"a": item.rows_failing}}
        batches.append(Manifest(item.batch_id, item.run_id, **counts, quality=item.summary(url)))
    old = replace(batches[0], load={"state": "loaded", "inserted": 1000})
    store.objects.write(store.manifest_url(old.id, "history"), old.encode())
    for batch in batches[1:]:
        store.seal(batch)
    assert " pending " in table_rows(report(orders="s3://lake/etl/")[1])[-2]
    table = str(target_of(load_pipeline(tmp_path, "orders")).location)
    store.write(Receipt(table, {batches[1].id: {"state": "loaded", "inserted": 990, "updated": 3}}), table)
    discard(store, batches[2].id, "wrong day", "someone")

    status, page = report(orders="s3://lake/etl/", fresh="s3://lake/etl/")

    rows = table_rows(page)
    assert status == 0
    assert rows[1:3] == ["fresh None yet", "orders 2026-01-04 00:00 pending 993 2026-01-04 00:00 passed 90% 90%"]
    assert rows[-4:] == [
        "2026-01-04 00:00 pending 0 1,000 0 7 90% gold.orders.v1 jr_4",
        "2026-01-03 00:00 discarded 0 1,000 0 7 90% gold.orders.v1 jr_3",
        "2026-01-02 00:00 loaded 0 1,000 0 7 990 3 90% gold.orders.v1 jr_2",
        "2026-01-01 00:00 loaded 0 1,000 0 0 1,000 100% gold.orders.v1 jr_1",
    ]
    assert re.findall(r'<circle .* cy="(\d+)%"', page) == ["0", "10", "10", "10"]
    assert "Failed in 3 of 4" in page
    assert f"{MARKUP} null {MARKUP}" in rows
    assert not re.search(r"<(img|script|link)|https?:", page)
    assert "the last 2 of 4" in report("--last", "2")[1]


def test_one_unreadable_pipeline_does_not_hide_the_others(report, capsys):
    status, page = report(orders="s3://lake/etl/", lost="s3://missing/etl/")
    assert (status, table_rows(page)[1:]) == (1, ["lost unreadable", "orders None yet"])
    assert "lost: Cannot read s3://missing/etl/lost/" in capsys.readouterr().err
