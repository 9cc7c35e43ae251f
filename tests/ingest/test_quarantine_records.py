from airflow_glue_etl.runtime.spec import TransformSpec


def test_a_snapshots_bad_row_has_its_key_where_that_is_known(pipeline):
    columns = {"id": "decimal(9,2)", "day": "date", "n": "bigint"}
    job = pipeline(mode="snapshot", key=["id", "day"], columns=columns, on_bad_rows="quarantine")
    text = "id,day,n\n1,25/03/2026,1\n007,25/03/2026,x\n,nonsense,1\nx,25/03/2026,1\n5,25/03/2026,1,2\n"
    keys = [record.get("key") for record in job.deliver({"a.csv": text}).run().quarantined]
    assert keys == [{"id": "7.00", "day": "2026-03-25"}, {}, None, None]


def test_a_column_kept_for_delete_when_is_never_quarantined(pipeline):
    settings = {"delete_when": "gone AND note <> 'card'", "transform": TransformSpec(drop=["Gone", "card"])}
    job = pipeline(key=["id"], columns={"gone": "boolean"}, on_bad_rows="quarantine", **settings)
    job.deliver({"a.csv": "id,Gone,card,note\n1,true,4111,a\n2,secret,4111,b\n"}).run()
    assert {each.name: each.stored for each in job.manifest.columns} == {"id": True, "gone": False, "note": True}
    assert job.rows == [(1, True, "a")]
    assert [record["values"] for record in job.quarantined] == [{"id": "2", "note": "b"}]
    assert "secret" not in str(job.quarantined)
