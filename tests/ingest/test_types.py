from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.spec import ReadOptions
from airflow_glue_etl.runtime.store.notes import TableTypes

pytestmark = pytest.mark.usefixtures("_every_way")

BAD = "a bad value"
DAY = date(2026, 3, 14)


def at(*time):
    return datetime(2026, 3, 14, *time, tzinfo=UTC)


def table(columns):
    """CSV in which each value has a row to itself, so that one bad value spoils no other."""
    cells = [(name, value) for name, values in columns.items() for value in values]
    rows = ([f'"{value}"' if other == name else "" for other in columns] for name, value in cells)
    return "\n".join(",".join([str(n), *row]) for n, row in [("id", columns), *enumerate(rows)])


def outcomes(job, columns):
    loaded = {record["id"]: record for record in job.records}
    found = {name: {} for name in columns}
    for n, (name, value) in enumerate((name, value) for name, values in columns.items() for value in values):
        found[name][value] = loaded[n][name] if n in loaded else BAD
    return found


SPELLINGS = {
    "bigint": {
        **dict.fromkeys(["12", "+12", " 12 ", "012", "12.0", "12,00", "1.2e1", "120E-1", "\uff11\uff12"], 12),
        **dict.fromkeys(["-12", "\u221212", "(12)", "12-"], -12),
        **dict.fromkeys(["1,234,567", "1.234.567", "1 234 567", "1'234'567", "12,34,567"], 1234567),
        **dict.fromkeys(["1.5", "1e-1", "9223372036854775808", "n/a", "$1", "1,2,3", "-", "--1", "0x1", "1e999"], BAD),
        " ": None,
    },
    "smallint": {"32767": 32767, "32768": BAD},
    "decimal(6,2)": {
        **dict.fromkeys(["1234.5", "1234.500", "1,234.50", "1234,5", "1.234,5", "1\u00a0234,5"], Decimal("1234.5")),
        **dict.fromkeys(["0.239", "12345", "1e-3", "NaN", "."], BAD),
        ".5": Decimal("0.5"),
        "0.000": 0,
    },
    "double precision": {"1.5": 1.5, "1,5": 1.5, "1e-5": 1e-5, "-inf": float("-inf"), "1d": BAD, "1e999": BAD},
    "real": {"0.5": 0.5, "1e39": BAD, "1e-99": BAD},
    "boolean": {"TRUE": True, "y": True, "1": True, "On": True, "No": False, "f": False, "2": BAD},
    "date": {
        **dict.fromkeys(["2026-03-14", "2026/3/14", "20260314", "14/03/2026", "3/14/2026", "14.03.2026"], DAY),
        **dict.fromkeys(["14 Mar 2026", "14-MAR-2026", "March 14th, 2026", "Sat, 14 March 2026"], DAY),
        **dict.fromkeys(["2026-03-14T00:00:00Z", "3/14/2026 12:00:00 AM"], DAY),
        **dict.fromkeys(["2026-03-14 10:00", "2026-02-30", "2026-03", "2026", "14/03/26", "46095", "1 Mars 2026"], BAD),
        "03/03/2026": date(2026, 3, 3),
        "1582-10-10": date(1582, 10, 10),
    },
    "timestamp": {
        **dict.fromkeys(["2026-03-14 13:30:00", "2026-03-14T13:30Z", "2026-03-14T19:00:00+05:30"], at(13, 30)),
        **dict.fromkeys(["2026-03-14 14:30:00 +0100", "3/14/2026 1:30 pm", "2026-03-14 13:30 UTC"], at(13, 30)),
        **dict.fromkeys(["20260314T133000Z", "1773495000", "1773495000000"], at(13, 30)),
        **dict.fromkeys(["2026-03-14 14:30 Europe/Paris", "Sat, 14 Mar 2026 13:30:00 GMT"], at(13, 30)),
        **dict.fromkeys(["2026-03-14 25:00:00", "2026-03-14 13:30:00.1234567", "13:30", "now"], BAD),
        **dict.fromkeys(["2026-03-14 13:30 CST", "2026-03-14 13:30 PM", "2026-03-14 13:30 Mars/Base"], BAD),
        "2026-03-14 13:30:00.1234560": at(13, 30, 0, 123456),
        "2026-03-14": at(),
    },
    "time": {"13:30:00": "13:30:00", "1:30 PM": "13:30:00", "1:02:03.50": "01:02:03.5", "24:30": BAD, "1:30Z": BAD},
    "varchar(3)": {"abc": "abc", "NA": "NA", "éé": BAD, "a\0": BAD},
    "char(2)": {"ab": "ab", "é": BAD},
    "super": {"[1, {}]": "[1, {}]", "1.10": "1.10", "word": BAD, "1,2": BAD, "{} {}": BAD},
}


@pytest.mark.parametrize("kind", SPELLINGS)
def test_common_spellings_are_read_and_nothing_is_rounded_or_cut(pipeline, kind):
    """A file each, as one file has one decimal mark and one day order."""
    files = {f"{n}.csv": f'id,v\n{n},"{text}"\n' for n, text in enumerate(SPELLINGS[kind])}
    job = pipeline(columns={"v": kind}, on_bad_rows="quarantine").deliver(files).run()
    assert outcomes(job, {"v": SPELLINGS[kind]}) == {"v": SPELLINGS[kind]}


def test_settings_settle_what_is_ambiguous(pipeline):
    columns = {
        "n": {"1,234": Decimal("1.234"), "1.234": 1234, "1.5": BAD},
        "day": {"03/04/2026": date(2026, 4, 3), "03/14/2026": BAD},
        "at": {"2026-03-14 10:00:00": at(9), "2026-03-14 10:00:00Z": at(10)},
    }
    options = ReadOptions(decimal_mark=",", date_order="dmy", timezone="Europe/Paris")
    types = {"n": "decimal(9,3)", "day": "date", "at": "timestamptz"}
    job = pipeline(columns=types, options=options, on_bad_rows="quarantine").deliver({"a.csv": table(columns)}).run()
    assert outcomes(job, columns) == columns


HABITS = {"n": "decimal(9,3)", "day": "date"}


def test_one_value_settles_its_column_for_its_whole_file_and_no_other(pipeline):
    files = {
        "europe.csv": "n;day\n1.234;02/04/2026\n1,234;14/03/2026\n1,5;2026-01-01\n",
        "america.csv": "n;day\n1.234;02/04/2026\n1,234;03/14/2026\n1.5;2026-01-01\n",
        "plain.csv": "n;day\n1.234;2026-03-14\n",
    }
    small, last = Decimal("1.234"), (Decimal("1.5"), date(2026, 1, 1))
    assert pipeline(columns=HABITS).deliver(files).run().by_file == {
        "europe.csv": [(1234, date(2026, 4, 2)), (small, DAY), last],
        "america.csv": [(small, date(2026, 2, 4)), (1234, DAY), last],
        "plain.csv": [(small, DAY)],
    }


@pytest.mark.parametrize(
    ("rows", "message", "setting"),
    [
        (["1;1;03/04/2026"], 'row 2 is ambiguous: column day: "03/04/2026"', {"date_order": "dmy"}),
        (
            ["1;1;14/03/2026", "1;1;03/14/2026"],
            "row [23] is ambiguous: column day: .* another way",
            {"date_order": "dmy"},
        ),
        (["1;1;", "1,234;1;"], 'row 3 is ambiguous: column n: "1,234"', {"decimal_mark": "."}),
        (["1,5;1;", "2.5;1;"], "is ambiguous: column n: .* another way", {"decimal_mark": ","}),
        (["1.234;1;", "1;2,0;"], '"1.234" could have a thousands point', {"decimal_mark": ","}),
        (["1;1.000;"], 'column count: "1.000"', {"decimal_mark": ","}),
    ],
)
def test_unsettled_or_contradictory_fails_the_file_even_under_quarantine(pipeline, rows, message, setting):
    job = pipeline(columns=HABITS | {"count": "bigint"}, on_bad_rows="quarantine")
    with pytest.raises(DataError, match=f"a.csv.*{message}.*Set source.{next(iter(setting))}"):
        job.deliver({"a.csv": "\n".join(["n;count;day", *rows]), "b.csv": "n;count;day\n1.5;1;25/03/2026"}).run()
    job.spec = replace(job.spec, options=ReadOptions(**setting))
    assert "a.csv" in job.run().by_file


def test_a_guessed_type_takes_only_plain_spellings_and_a_users_table_takes_all(pipeline):
    columns = {
        "zip": {"1234": 1234, "01234": BAD, "14-": BAD, "(555)": BAD, "1,234": BAD, "+5": BAD, "12E3": BAD},
        "declared": {"01234": 1234},
        "users": {"14-": -14},
        "price": {"19.90": 19.9, "9007199254740993": BAD},
        "day": {"2026-03-14": DAY, "20260314": BAD, "14/03/2026": BAD, "2026-03-14 00:00": BAD},
        "flag": {"TRUE": True, "1": BAD, "on": BAD},
        "text": {"12": "12", "é" * 10: "é" * 10},
    }
    job = pipeline(columns={"declared": "bigint"}, on_bad_rows="quarantine").deliver({"a.csv": table(columns)})
    types = dict.fromkeys(["zip", "declared", "users"], "bigint")
    types |= {"price": "double precision", "day": "date", "flag": "boolean", "text": "varchar"}
    job.store.write(TableTypes(types, declared=["users"]))
    assert outcomes(job.run(), columns) == columns
    assert [column.origin for column in job.manifest.columns[1:4]] == ["guessed", "declared", "table"]
    assert job.manifest.columns[-1].width == 20
    assert "set columns.zip: varchar" in job.quarantined[0]["reason"]


def test_guessed_numbers_widen_as_far_as_the_values_so_far_allow(pipeline):
    job = pipeline(on_bad_rows="quarantine")
    steps = [
        ("", "varchar", [None]),
        ("10", "bigint", [10]),
        ("10.5", "decimal(38,1)", [Decimal("10.5")]),
        ("9" * 30, "decimal(38,1)", [int("9" * 30)]),
        ("0.123456789", "decimal(38,1)", []),
        ("1.5e-07", "decimal(38,8)", [Decimal("0.00000015")]),
    ]
    for number, (text, kind, values) in enumerate(steps):
        job.deliver({f"{number}.csv": f"id,v\n1,{text}\n"}).run()
        assert (job.types["v"], job.column("v")) == (kind, values)


@pytest.mark.parametrize(
    "keys", [["250", "250.0"], ["1.1", "1.2"], ["true", "false"], ["2026-03-14 10:00"], ["0", "-0"], ["10:00:00"]]
)
def test_a_guessed_key_keeps_different_texts_apart(pipeline, keys):
    job = pipeline(key=["k"]).deliver({"a.csv": table({"k": keys})}).run()
    assert job.column("k") == keys


@pytest.mark.parametrize(("kind", "same"), [("bigint", "1.0"), ("decimal(38,1)", "1.10"), ("double precision", "1.10")])
def test_a_key_that_is_a_guessed_number_takes_one_spelling_of_each_value(pipeline, kind, same):
    job = pipeline(key=["k"], on_bad_rows="quarantine").deliver({"a.csv": table({"k": [same[:-1].rstrip("."), same]})})
    job.store.write(TableTypes({"k": kind}))
    assert (job.run().column("id"), job.types["k"]) == ([0], kind)


def test_a_bad_value_fails_the_run_by_file_column_and_value(pipeline):
    job = pipeline(columns={"amount": "decimal(12,2)"}).deliver({"a.csv": "id,amount\n1,2\n2,abc\n3,def\n"})
    with pytest.raises(DataError, match=r'a.csv: row 3, column amount: "abc" is not .* Bad rows in all: 2'):
        job.run()
    assert [item.url for item in job.store.objects.list(job.spec.root)] == [job.store.entry_url(1)]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["9", "010"], "bigint"),
        (["9.50", "2" * 30], "decimal(38,2)"),
        (["2026-03-14", "14 Mar 2026 10:00 +01:00"], "timestamp"),
    ],
)
def test_an_undeclared_version_gets_a_type_that_orders_it(pipeline, values, expected):
    job = pipeline(key=["id"], version="v", columns={"id": "bigint"}).deliver({"a.csv": table({"v": values})}).run()
    assert job.types["v"] == expected
    assert job.column("v")[0] < job.column("v")[1]


def test_a_version_that_is_only_text_is_refused(pipeline):
    with pytest.raises(DataError, match=r"target.version: .* Declare its type"):
        pipeline(key=["id"], version="v").deliver({"a.csv": "id,v\n1,v9\n1,v10\n"}).run()


def test_history_needs_a_version_in_every_row(pipeline):
    job = pipeline(key=["a", "b"], version="v", mode="scd2", on_bad_rows="quarantine")
    assert job.deliver({"a.csv": "a,b,v\n1,1,1\n1,,1\n1,1,\n"}).run().rows == [(1, 1, 1)]
    assert [bad["reason"][:17] for bad in job.quarantined] == ["column b is empty", "column v is empty"]
