import itertools
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from airflow_glue_etl.airflow_support.compat import AirflowFailException
from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.redshift.sql.target import TargetTable
from airflow_glue_etl.redshift.sql.text import TableName
from airflow_glue_etl.redshift.warehouse import Address, Warehouse
from airflow_glue_etl.runtime.store.notes import TableTypes
from tests.harness import counts, csv, dying
from tests.loads.batches import load, seal
from tests.loads.test_schema import create

DAY, MIDNIGHT = date(2026, 3, 14), datetime(2026, 3, 14, tzinfo=UTC)

# Batches of one row each, then the column's type and its values.
HISTORIES = [
    (
        ["guessed bigint: 10", "guessed decimal(38,1): 10.5", "guessed decimal(38,8): 0.12345678"],
        "decimal(38,8)",
        [10, Decimal("10.5"), Decimal("0.12345678")],
    ),
    (
        ["guessed decimal(38,3): 1.255", "guessed decimal(38,2): 2.55", "guessed bigint: 3"],
        "decimal(38,3)",
        [Decimal("1.255"), Decimal("2.55"), 3],
    ),
    (
        ["guessed smallint: 1", "guessed integer: 70000", "guessed decimal(10,9): 0.5"],
        "decimal(20,9)",
        [1, 70000, Decimal("0.5")],
    ),
    (["guessed real: 0.5", "guessed double: 0.1"], "double precision", [0.5, 0.1]),
    (["guessed decimal(38,1): 0.1", "guessed double: 1e300"], "double precision", [0.1, 1e300]),
    (["blank varchar: -", "guessed bigint: 9", "blank varchar: -"], "bigint", [None, 9, None]),
    (["blank varchar: -", "guessed boolean: true"], "boolean", [None, True]),
    (["blank varchar: -", "guessed varchar: a", "guessed bigint: 9"], "varchar", [None, "a", "9"]),
    (["guessed bigint: 123456789012", "declared varchar: 012345678901"], "varchar", ["123456789012", "012345678901"]),
    (["guessed boolean: true", "declared varchar(9): maybe"], "varchar", ["true", "maybe"]),
    (["declared time: 06:07:08", "declared varchar: noon"], "varchar", ["06:07:08", "noon"]),
    (["declared timestamptz: 2026-03-14T01:02:03", "declared varchar: x"], "varchar", ["2026-03-14 01:02:03", "x"]),
    (
        ["declared date: 2026-03-14", "declared timestamptz: 2026-03-14T01:00"],
        "timestamptz",
        [MIDNIGHT, MIDNIGHT.replace(hour=1)],
    ),
    (["declared integer: 1", "declared bigint: 5000000000", "declared smallint: 2"], "bigint", [1, 5000000000, 2]),
    (["guessed varchar: 2026-03-14", "declared date: 2026-03-14"], "date", [DAY, DAY]),
    (["declared varchar: 2026-03-14", "declared date: 2026-03-14"], "date", [DAY, DAY]),
    (['guessed super: "a"', "guessed super: [1]", "declared varchar: x"], "varchar", ["a", "[1]", "x"]),
    (["guessed varchar: 0.500", "declared decimal(6,3): 2"], "decimal(6,3)", [Decimal("0.5"), 2]),
    (["declared super: [1]", "declared varchar: x"], "varchar", ["[1]", "x"]),
    (["guessed decimal(38,20): 0.10000000000000000001", "declared double: 1e300"], "double precision", [0.1, 1e300]),
    (
        ["guessed decimal(38,3): 1.255", "declared decimal(6,2): 2.55"],
        "decimal(38,3)",
        [Decimal("1.255"), Decimal("2.55")],
    ),
    (["declared bigint: 1", "guessed decimal(38,1): 2.0"], "bigint", [1, 2]),
]


def types(world):
    warehouse = Warehouse(Clients(world.cloud.worker_client), Address("dev", "analytics"))
    return warehouse.column_types(TargetTable(TableName.parse(world.table), mode="append"))


def refusal(world, match, **columns):
    with pytest.raises(AirflowFailException, match=match) as error:
        load(world, **columns)
    return str(error.value)


def follow(world, error):
    world.sql(error.partition("the task again:\n")[2])
    return load(world)


@pytest.mark.parametrize("runs", ["one each", "one in all", "first alone"])
def test_types_and_values_are_the_same_however_the_batches_fell_into_runs(world, runs):
    for step in range(3):
        columns = {f"c{n}": [*batches, "blank varchar: -"][step] for n, (batches, _, _) in enumerate(HISTORIES)}
        seal(world, **columns, id=f"guessed bigint: {step}")
        if runs == "one each" or step == 2 or (runs, step) == ("first alone", 0):
            load(world)
    found = types(world)
    for n, (batches, kind, values) in enumerate(HISTORIES):
        stored = [value for _, value in world.rows(f"id, c{n}")][: len(values)]
        assert (found.columns[f"c{n}"], stored) == (kind, values), batches
        assert (f"c{n}" in found.declared) == any(batch.startswith("declared") for batch in batches), batches


def test_pending_batches_make_a_table_of_their_widest_types_in_one_transaction(world):
    seal(world, id="guessed bigint: 1", value="guessed decimal(38,3): 1.255", late="blank varchar: -")
    seal(world, id="guessed bigint: 2", value="guessed decimal(38,2): 2.55", late="guessed bigint: 9")
    load(world, id="declared varchar: 03", value="guessed bigint: 3", late="guessed decimal(38,1): 0.5")
    assert world.rows("id, value, late") == [
        ("03", 3, Decimal("0.5")),
        ("1", Decimal("1.255"), None),
        ("2", Decimal("2.55"), 9),
    ]
    assert world.sql(f"SELECT MAX(load_number) FROM {world.name}._orders_ledger") == [(1,)]


def test_the_warehouse_knows_which_types_were_chosen(world):
    assert types(world) == TableTypes()
    load(world, a="declared integer: 1", b="guessed bigint: 1", c="blank varchar: -", d="- bigint: 1")
    assert types(world) == TableTypes({"id": "bigint", "a": "integer", "b": "bigint", "d": "bigint"}, ["a"])
    world.sql(f"ALTER TABLE {world.table} DROP COLUMN b; ALTER TABLE {world.table} ADD COLUMN b integer")
    assert types(world).declared == ["a", "b"]

    world.sql(f"DROP TABLE {world.table}; CREATE TABLE {world.table} (id bigint, d bigint)")
    assert types(world).declared == ["id", "d"]
    load(world, d="table bigint: 2")
    assert types(world).declared == ["id", "d", "a"]
    refusal(world, r"'1\.5' in column d", d="guessed decimal(38,1): 1.5")


def test_a_table_made_with_its_bookkeeping_columns_is_still_the_users(world):
    create(world, "id bigint, value bigint, _source_file varchar(1100), _delivery bigint")
    load(world, value="table bigint: 1")
    assert types(world).declared == ["id", "value"]


def test_a_table_with_no_record_of_guesses_has_them_presumed(world):
    load(world, value="- bigint: 1", small="- integer: 1")
    world.sql(f"DROP TABLE {world.name}._orders_guessed")
    assert types(world).declared == ["small"]
    load(world, id="guessed bigint: 2", value="guessed decimal(38,1): 1.5", small="table integer: 2")
    assert (world.rows(), types(world).declared) == ([(1, 1), (2, Decimal("1.5"))], ["small"])


def test_a_batch_with_no_origins_retypes_nothing(world):
    load(world, value="guessed bigint: 1")
    refusal(world, r"'1\.5' in column value", value="- decimal(38,1): 1.5")


@pytest.mark.parametrize("wider", ["decimal(38,30): 0.5", "double: 0.5"])
def test_a_guess_that_a_stored_value_would_not_survive_changes_nothing_until_text_is_declared(world, wider):
    load(world, value="guessed bigint: 9007199254740993", a="guessed bigint: 1")
    second = {"file": "2.csv", "id": "guessed bigint: 2", "a": "guessed decimal(38,1): 1.5"}
    refusal(world, "would not survive changing column value .* as varchar", **second, value=f"guessed {wider}")
    assert set(types(world).columns.values()) == {"bigint"}
    load(world, **second, value="declared varchar: 0.5")
    assert world.rows() == [(1, "9007199254740993"), (2, "0.5")]


def test_text_too_short_for_a_stored_value_cuts_nothing(world):
    load(world, value="guessed bigint: 123456")
    refusal(world, "would not survive", id="guessed bigint: 2", value="declared varchar(3): 007")
    assert world.rows() == [(1, 123456)]


def test_super_becomes_text_that_holds_every_stored_value(world):
    long = f'["{"e" * 300}"]'
    load(world, value=f'guessed super: [1] "a\\"b" {{"k":null}} 5 true null - {long}')
    refusal(world, "would not survive", file="2.json", id="guessed bigint: 9", value="declared varchar(9): x")
    load(world, file="2.json", id="guessed bigint: 9", value="declared varchar: x")
    assert [value for _, value in world.rows()] == ["[1]", 'a"b', '{"k":null}', "5", "true", None, None, long, "x"]


def test_a_declared_float_rounds_guessed_decimals(world):
    world.deliver("1.csv", csv((1, 123.5), (2, 0.30000000000000004), (3, 5.551115123125783e-17)))
    world.run()
    world.configure(columns={"value": "double precision"})
    world.deliver("2.csv", csv((4, "1e300")))
    world.run()
    assert world.rows() == [(1, 123.5), (2, 0.30000000000000004), (3, 5.551115123125783e-17), (4, 1e300)]


def test_a_declared_float_never_rounds_two_keys_into_one(world):
    world.configure({"dist_key": "even", "sort_key": ["value"]})
    load(world, id="guessed bigint: 9007199254740992 9007199254740993", value="guessed bigint: 1 2")
    refusal(world, "would not survive", id="declared double: 0.5", value="guessed bigint: 3")
    assert world.rows() == [(9007199254740992, 1), (9007199254740993, 2)]


@pytest.mark.parametrize(
    ("first", "text", "kind", "remedy", "value"),
    [
        ({}, "03/04/2026", "date", "drop the table", date(2026, 4, 3)),
        ({}, "03/04/2026", "date", "remove the declaration", "03/04/2026"),
        ({"value": "varchar"}, "1.500", "decimal(12,3)", "drop the table", 1500),
        ({"value": "varchar"}, "1.500", "decimal(12,3)", "remove the declaration", "1.500"),
    ],
)
def test_a_declaration_never_leaves_a_value_spelled_two_ways(world, first, text, kind, remedy, value):
    world.configure(columns=first)
    world.deliver("1.csv", csv((1, text)))
    world.run()
    world.configure(source={"date_order": "dmy", "decimal_mark": ","}, columns={"value": kind})
    world.deliver("2.csv", csv((2, text)))
    with pytest.raises(AirflowFailException, match=f'{remedy}.*"bookmark": "reset"'):
        world.run()
    assert world.rows() == [(1, text)]
    if remedy == "drop the table":
        world.sql(f"DROP TABLE {world.table}")
    else:
        world.configure()
    world.run(bookmark="reset")
    assert world.rows() == [(1, value), (2, value)]


@pytest.mark.parametrize("later", ["guessed varchar: x", "declared varchar: x"])
def test_a_respelled_batch_does_not_slip_in_with_a_later_one(world, later):
    load(world, value="guessed varchar: 03/04/2026")
    seal(world, id="guessed bigint: 2", value="declared date: 2026-04-03")
    refusal(world, "two ways", id="guessed bigint: 3", value=later)
    assert world.rows() == [(1, "03/04/2026")]


@pytest.mark.parametrize(("stored", "advice"), [("03/04/2026", "drop the table"), ("2026-04-03", "the task again")])
def test_text_that_a_load_may_not_retype_takes_no_other_type(world, stored, advice):
    world.configure({"sort_key": ["value"], "schema_change": "freeze"})
    load(world, value=f"guessed varchar: {stored}")
    refusal(world, "schema_change to evolve", id="guessed bigint: 2", value="declared date: 2026-04-03")
    world.configure()
    error = refusal(world, advice)
    assert world.rows() == [(1, stored)]
    if advice == "the task again":
        follow(world, error)
        assert world.rows() == [(1, date(2026, 4, 3)), (2, date(2026, 4, 3))]


def test_the_users_own_text_column_takes_a_declared_date(world):
    create(world, "id bigint, value varchar(20)")
    load(world, value="table varchar: soon")
    load(world, id="table bigint: 2", value="declared date: 2026-04-03")
    assert world.rows() == [(1, "soon"), (2, "2026-04-03")]


def test_freeze_keeps_the_type(world):
    load(world, value="guessed bigint: 1")
    world.configure({"schema_change": "freeze"})
    load(world, value="guessed decimal(38,1): 2.0")
    refusal(world, "schema_change to evolve", value="guessed decimal(38,1): 2.5")
    assert (world.rows(), types(world).columns["value"]) == ([(1, 2)], "bigint")
    world.configure()
    load(world)
    assert world.rows() == [(1, Decimal("2.5"))]


def test_history_and_deleted_keys_follow_and_a_redelivery_is_unchanged(world):
    world.configure(
        {"mode": "scd2", "version": "at", "delete_when": "op = 'D'", "dist_key": "even", "sort_key": ["op"]}
    )
    load(world, id="guessed bigint: 1 1 2", at="guessed bigint: 1 2 5", op="guessed varchar: I U D")
    result = load(
        world, id="declared varchar: 1 1 2 02", at="guessed decimal(38,1): 1 1.5 4.5 1", op="guessed varchar: I U I I"
    )
    assert counts(result) == {"inserted": 3, "unchanged": 1}
    assert world.rows("id, _valid_from, _valid_to") == [
        ("02", 1, None),
        ("1", 1, Decimal("1.5")),
        ("1", Decimal("1.5"), 2),
        ("1", 2, None),
        ("2", Decimal("4.5"), 5),
    ]


def test_the_statements_in_the_error_retype_a_key(world):
    world.configure({"delete_when": "value = 'gone'", "version": "at"})
    load(world, id="guessed bigint: 12 13", value="guessed varchar: a gone", at="guessed bigint: 5 5")
    load(world, id="declared varchar: 14", value="guessed varchar: b", at="guessed bigint: 1")
    late = {"id": "declared varchar: 012 13", "value": "guessed varchar: c d", "at": "guessed bigint: 1 1"}
    error = refusal(world, "distribution key and the sort key", **late)
    assert world.rows() == [(12, "a"), (14, "b")]
    assert counts(follow(world, error)) == {"inserted": 1, "stale": 1}
    assert world.rows() == [("012", "c"), ("12", "a"), ("14", "b")]
    keys = (
        f"SELECT column_name FROM svv_redshift_columns WHERE schema_name = '{world.name}' AND distkey AND sortkey = 1"
    )
    assert world.sql(keys) == [("id",)]


def test_the_statements_in_the_error_retype_a_column_under_views(world):
    load(world, value="guessed bigint: 1")
    world.sql(f"CREATE VIEW {world.name}.near AS SELECT id, value FROM {world.table}")
    world.sql(f"CREATE VIEW {world.name}.far AS SELECT SUM(value) AS total FROM {world.name}.near")
    error = refusal(world, r"the view \w+\.near", id="guessed bigint: 2", value="guessed decimal(38,1): 1.5")
    assert world.rows() == [(1, 1)]
    follow(world, error)
    assert world.sql(f"SELECT total FROM {world.name}.far") == [(Decimal("2.5"),)]
    assert types(world).declared == []


def test_a_late_binding_view_and_a_comment_stay(world):
    load(world, value="guessed bigint: 1")
    world.sql(f"CREATE VIEW {world.name}.late AS SELECT value FROM {world.table} WITH NO SCHEMA BINDING")
    world.sql(f"COMMENT ON COLUMN {world.table}.value IS 'what''s paid'")
    load(world, value="guessed decimal(38,1): 1.5")
    assert world.sql(f"SELECT value FROM {world.name}.late") == [(Decimal("1.5"),)]
    remarks = f"SELECT remarks FROM svv_columns WHERE table_schema = '{world.name}' AND remarks IS NOT NULL"
    assert world.sql(remarks) == [("what's paid",)]


@pytest.mark.parametrize(
    ("option", "obstacle"),
    [
        ("DEFAULT 7 NOT NULL", "its default"),
        ("NOT NULL", "give up its NOT NULL"),
        ("GENERATED BY DEFAULT AS IDENTITY (1, 1)", "give up its IDENTITY"),
        (", UNIQUE (id, value)", "give up the constraint"),
    ],
)
def test_what_the_user_put_on_a_column_is_never_lost_unasked(world, option, obstacle):
    create(world, f"id bigint, value integer {option}")
    load(world, value="declared bigint: 1")
    error = refusal(world, obstacle, id="table bigint: 2", value="declared bigint: 5000000000")
    assert types(world).columns["value"] == "integer"
    follow(world, error)
    assert world.rows() == [(1, 1), (2, 5000000000)]
    if obstacle == "its default":
        assert world.sql(
            f"INSERT INTO {world.table} (id) VALUES (3); SELECT value FROM {world.table} WHERE id = 3"
        ) == [(7,)]


def test_a_declaration_that_redshift_refuses_loads_while_its_values_fit(world):
    load(world, value="declared integer: 1")
    world.cloud.warehouse.fail_next("ADD COLUMN", "must be owner of relation orders")
    load(world, value="declared bigint: 2")
    assert (world.rows(), types(world).columns["value"]) == ([(1, 2)], "integer")


def test_a_kill_while_a_column_widens_loses_nothing(world):
    load(world, id="guessed bigint: 0", value="guessed bigint: 7")
    expected = [(0, 7)]
    for boundary in itertools.count(1):
        value = f"0.{'1' * boundary}"
        seal(world, id=f"guessed bigint: {boundary}", value=f"guessed decimal(38,{boundary}): {value}")
        task = world.dag_run().merge
        with dying(world, 3 * boundary) as died:
            task.run()
        task.run()
        expected.append((boundary, Decimal(value)))
        assert (world.rows(), types(world).declared) == (expected, [])
        if not died:
            break


def test_a_load_that_changes_no_type_takes_three_transactions(world):
    load(world, value="guessed decimal(38,2): 1.25", note="declared varchar: a")
    world.cloud.fuse.calls.clear()
    load(world, value="guessed bigint: 2", note="declared varchar: b")
    assert sum(call.endswith("ExecuteStatement") for call in world.cloud.fuse.calls) == 3


@pytest.mark.parametrize("slow", ["guessed decimal(38,1): 2.5", "guessed bigint: 2"])
def test_a_load_planned_for_the_old_type_is_planned_again(world, slow):
    load(world, value="guessed bigint: 1")
    seal(world, id="guessed bigint: 2", value=slow)
    task, overtaken = world.dag_run().merge, []

    def overtake(params, **_):
        if params["Sqls"][0].startswith("LOCK") and not overtaken:
            overtaken.append(True)
            world.configure(name="other")
            load(world, id="guessed bigint: 3", value="guessed decimal(38,3): 3.125")
            world.configure()

    events = world.cloud.worker_client("redshift-data", True).meta.events
    events.register("before-parameter-build.*.BatchExecuteStatement", overtake)
    try:
        task.run()
    finally:
        events.unregister("before-parameter-build.*.BatchExecuteStatement", overtake)
    assert overtaken
    assert world.rows() == [(1, 1), (2, Decimal(slow.split()[-1])), (3, Decimal("3.125"))]


def test_three_hundred_columns_widen_at_once(world):
    names = [f"measurement_{number:03}" for number in range(300)]
    load(world, **dict.fromkeys(names, "guessed bigint: 1"))
    load(world, id="guessed bigint: 2", **dict.fromkeys(names, "guessed decimal(38,1): 2.5"))
    assert world.rows(", ".join(names)) == [(1,) * 300, (Decimal("2.5"),) * 300]
