import json

import pytest

from airflow_glue_etl.cli import main

REFUSED = {
    "selct d frm source": "Syntax error",
    "SELECT day AS id, sum(amount) AS total FROM source WHERE kind = 'a' GROUP BY day": "an aggregate",
    "SELECT * FROM source GROUP BY id": "GROUP BY",
    "SELECT DISTINCT id FROM source": "DISTINCT",
    "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY id ORDER BY at) AS n FROM source) WHERE n = 1": "window",
    "SELECT a.id, b.`the name` FROM source a JOIN source b ON a.boss = b.id": "with itself",
    "SELECT * FROM source LIMIT 5": "a limit",
    "SELECT 1 AS id": "cannot be traced",
    "INSERT OVERWRITE DIRECTORY 'out' USING csv SELECT 1": "a query",
}
SOUND = [
    "SELECT id, lower(email) AS email, cents / 100 AS amount FROM source WHERE status != 'test';",
    "SELECT id FROM source WHERE paid",
    "WITH s AS (SELECT * FROM source) SELECT id, explode(split(tags, ',')) AS tag, year(day) AS y FROM s",
    "SELECT s.id, c.n FROM source s JOIN (SELECT id, count(*) AS n FROM shop.customers GROUP BY id) c USING (id)",
    "SELECT id FROM source WHERE a IS NULL UNION ALL SELECT id FROM source WHERE a IS NOT NULL",
    "SELECT id, {{ var.value.column }} FROM source",
]


@pytest.mark.spark
def test_check_finds_what_the_job_would_refuse_in_a_query(write, capsys):
    transforms = [*({"sql": sql} for sql in (*REFUSED, *SOUND)), {"filter": "status = = 1"}, {"filter": "a > 1"}]
    files = {
        f"p{number}.yaml": json.dumps(
            {"source": {"path": "s3://raw/a/"}, "target": {"table": f"t{number}", "key": "id"}, "transform": transform}
        )
        for number, transform in enumerate(transforms)
    }
    assert main(["check", "--json", str(write(files))]) == 1
    report = json.loads(capsys.readouterr().out)
    found = {int(error["file"].rpartition("p")[2][:-5]): error["message"] for error in report["errors"]}
    expected = {**dict(enumerate(REFUSED.values())), len(transforms) - 2: "Syntax error"}
    assert found.keys() == expected.keys(), found
    assert all(words in found[number] for number, words in expected.items()), found
    assert not report["warnings"]
