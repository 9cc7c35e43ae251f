"""However involved a batch's load is, it fits the one transaction that the Data API allows."""

import random
from dataclasses import fields

from airflow_glue_etl.redshift.sql.ledger import Ledger
from airflow_glue_etl.redshift.sql.schema import TableState
from airflow_glue_etl.redshift.sql.staging import Scratch
from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.redshift.sql.text import TableName
from airflow_glue_etl.redshift.sql.transaction import Circumstances, plan_load
from airflow_glue_etl.runtime.columns import parse_type
from airflow_glue_etl.runtime.store.records import Column, Manifest, SourceFile
from airflow_glue_etl.runtime.store.selection import Selection

STORED = {"id": "varchar(9)", "rev": "bigint", "first": "integer", "late": "date", "_source_file": "varchar(1100)"}
SEALED = {"id": "varchar", "rev": "bigint", "first": "bigint", "late": "date"}


def statements(maybe, mode):
    """`maybe(value, otherwise)` mostly gives the value, which is the one that takes more statements."""
    keyed, of_pipeline, dropped = mode in ("upsert", "scd2"), maybe(True, False), maybe(False, True)
    target = TargetTable(
        TableName("s", "t"),
        key=["id"],
        version=maybe("rev", None),
        mode=mode,
        delete_when=maybe("rev = 0", None) if keyed else None,
        insert_only=maybe(["first"], []) if mode in ("upsert", "snapshot") else [],
        ordered=not of_pipeline,
    )
    table = TableState(
        {name: parse_type(kind) for name, kind in maybe(STORED | {"_delivery": "bigint"}, {}).items()},
        {"late": "blank"},
        dropped=dropped,
        made_again=maybe(False, True),
        tombstones=maybe(["id"], []),
    )
    files = [
        SourceFile(name, "e", 1, 0, 10 + n, name, 10 + n, first=maybe(n + 1, 0), corrected=name == "a")
        for n, name in enumerate("abc")
    ]
    columns = [Column(name, kind, origin="declared", since=12 * (name == "late")) for name, kind in SEALED.items()]
    batch = Manifest("1-run", "run", columns, sources=files, rows=1, rows_read=1, complete=maybe(True, False))
    values = {"changes": ["target.key"], "given_up_columns": ["late"], "quarantined": [{"id": "1"}, None]}
    given = {each.name: maybe(values.get(each.name, 5), each.default) for each in fields(Circumstances)}
    given |= {
        "accept": False,
        "first_from": "s3://",
        "follows_days": not of_pipeline,
        "shared": of_pipeline and not dropped,
    }
    given = Circumstances(**given | {"out_of_turn": not (dropped or (of_pipeline and target.version))})
    selection = Selection([(batch, "loaded")], maybe({(1, "c")}, set()))
    return plan_load(target, Ledger(target.ledger, "feed"), table, selection, Scratch("s3://b/"), "", given).statements


def test_one_batch_takes_no_more_than_forty_statements():
    chance = random.Random(0)

    def maybe(value, otherwise):
        return value if chance.random() < 0.8 else otherwise

    longest = max((statements(maybe, mode) for mode in ("upsert", "scd2", "snapshot", "append") * 500), key=len)
    assert 30 < len(longest) <= 40, "\n".join(statement[:70] for statement in longest)
