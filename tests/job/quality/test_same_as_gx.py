"""The compiled engine against Great Expectations itself: the same verdicts, counts, figures and failing rows."""

import json
import math
import os
import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import great_expectations as gx
import pytest
from great_expectations.expectations import registry
from pyspark.sql import functions as F

from airflow_glue_etl.runtime.quality.engine.across import MergeOrder
from airflow_glue_etl.runtime.quality.engine.time_format import matches_format
from airflow_glue_etl.runtime.quality.engine.validation import validate
from airflow_glue_etl.runtime.quality.kinds import COMPILED, GX_REQUIREMENT, KINDS
from airflow_glue_etl.runtime.quality.suite import read_suite

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

SEEDS = range(int(os.environ.get("QUALITY_SEEDS", 1)))
DATA = "id long, a int, b int, x double, y double, price decimal(8,2), word string, day date, at timestamp, text string"
COLUMNS = [field.split()[0] for field in DATA.split(", ")]


def generated_rows(seed, count=150):
    draw = random.Random(seed)

    def pick(*choices):
        return None if draw.random() < 0.15 else draw.choice(choices)

    return [
        (
            pick(number, number, number, number // 2),
            pick(*range(6)),
            pick(*range(6)),
            pick(math.nan, -0.0, 0.0, 10.0, math.inf, *(draw.uniform(-5, 15) for _ in range(6))),
            pick(draw.gauss(50, 10)),
            pick(Decimal(draw.randrange(2000)) / 100, Decimal("9.99")),
            pick("", "a", "ab", "Ab1", "é😀", "a\n", "it's", "7"),
            pick(date(2026, 1, 1) + timedelta(draw.randrange(20))),
            pick(datetime(2026, 1, 1, 9) + timedelta(hours=draw.randrange(48))),  # noqa: DTZ001
            pick("2026-01-31", "2026-02-30", "2024-2-29", "31 Jan 2026", "2026-01-31 ", "soon"),
        )
        for number in range(count)
    ]


def compare(name, operator, parameter):
    return {"type": "comparison", "column": {"name": name}, "operator": operator, "parameter": parameter}


def cases(seed, rows):
    draw = random.Random(seed)
    no_b = {"type": "nullity", "column": {"name": "b"}, "is_null": True}
    either = {"type": "or", "conditions": [no_b, compare("word", "IN", ["a", "it's"])]}
    both = {"type": "and", "conditions": [compare("a", "NOT_IN", [1, 2]), compare("price", "<=", 9.99)]}
    written = {"row_condition": 'col("day")>=date("2026-01-09")', "condition_parser": "great_expectations"}
    sql = {"row_condition": "a + b > 4", "condition_parser": "spark"}
    pair = {"column_A": "a", "column_B": "b"}
    ys = sorted(row[4] for row in rows if row[4] is not None) or [0.0]
    rank = math.ceil(0.3 * len(ys)) - 1

    def quantile(low, high):
        return {"column": "y", "quantile_ranges": {"quantiles": [0.0, 0.3], "value_ranges": [[None, 99], [low, high]]}}

    found = {
        "column_values_to_be_null": [{"column": "x"}],
        "column_values_to_not_be_null": [{"column": "x"}, {"column": "a", **sql}],
        "column_values_to_be_between": [
            {"column": "x", "min_value": 0, "max_value": 10, "strict_max": True},
            {"column": "x", "min_value": 0, "strict_min": True, "row_condition": either},
            {"column": "price", "max_value": 9.99},
            {"column": "at", "min_value": "2026-01-01T12:00:00", "max_value": "2026-01-02T12:00:00"},
            {"column": "at", "max_value": "2026-01-02"},
            {"column": "day", "min_value": "2026-01-05", "row_condition": both},
        ],
        "column_values_to_be_in_set": [
            {"column": "word", "value_set": ["a", "é😀"], **written},
            {"column": "a", "value_set": [1, 2.0, None]},
            {"column": "day", "value_set": ["2026-01-02"]},
        ],
        "column_values_to_not_be_in_set": [{"column": "x", "value_set": [0, 10]}],
        "column_values_to_match_regex": [{"column": "word", "regex": "^a$"}, {"column": "a", "regex": "[12]"}],
        "column_values_to_not_match_regex": [{"column": "word", "regex": r"\d"}],
        "column_values_to_match_regex_list": [
            {"column": "word", "regex_list": ["(?i)a", "B"], "match_on": how} for how in ("any", "all")
        ],
        "column_values_to_not_match_regex_list": [{"column": "word", "regex_list": ["b", "7"]}],
        "column_values_to_match_strftime_format": [
            {"column": "text", "strftime_format": form} for form in ("%Y-%m-%d", "%d %b %Y")
        ],
        "column_value_lengths_to_be_between": [{"column": "word", "min_value": 1, "max_value": 3, "strict_max": True}],
        "column_value_lengths_to_equal": [{"column": "word", "value": 2}],
        "column_pair_values_to_be_equal": [pair, {**pair, "ignore_row_if": "either_value_is_missing"}],
        "column_pair_values_a_to_be_greater_than_b": [
            {"column_A": "x", "column_B": "a"},
            {**pair, "or_equal": True, "ignore_row_if": "neither"},
        ],
        "column_pair_values_to_be_in_set": [{**pair, "value_pairs_set": [[1, 1], [2, None], [3, 0]]}],
        "column_values_to_be_unique": [{"column": "x"}, {"column": "id", **sql}],
        "compound_columns_to_be_unique": [
            {"column_list": ["a", "word"]},
            {"column_list": ["id", "b"], "ignore_row_if": "any_value_is_missing"},
            {"column_list": ["id", "x"], "ignore_row_if": "never"},
        ],
        "column_values_to_be_increasing": [{"column": "id", "strictly": True}],
        "column_values_to_be_decreasing": [{"column": "y"}],
        "column_min_to_be_between": [
            {"column": "x", "min_value": -5},
            {"column": "day", "min_value": "2026-01-01", "strict_min": True},
        ],
        "column_max_to_be_between": [
            {"column": "x", "min_value": 0},
            {"column": "price", "max_value": 9.99, "row_condition": both},
            {"column": "at", "max_value": "2026-01-03"},
            {"column": "at", "max_value": "2026-01-03T01:00:00"},
        ],
        "column_mean_to_be_between": [
            {"column": "y", "min_value": 50},
            {"column": "x", "max_value": 99},
            {"column": "price", "max_value": 10, **sql},
            {"column": "word", "min_value": 0},
        ],
        "column_sum_to_be_between": [{"column": "a", "max_value": 320}],
        "column_stdev_to_be_between": [{"column": "y", "min_value": 5, "max_value": 10}],
        "column_quantile_values_to_be_between": [
            quantile(ys[rank], ys[rank]),
            quantile(ys[rank] * 1.00005, None),
            quantile(ys[rank] * 1.0002, None),
            quantile(None, ys[rank - 1]),
            {"column": "x", "quantile_ranges": {"quantiles": [0.5], "value_ranges": [[0, 10]]}, **sql},
        ],
        "table_row_count_to_be_between": [{"min_value": 1}, {"max_value": 60, **sql}],
        "table_row_count_to_equal": [{"value": 0}],
        "column_values_to_be_of_type": [{"column": "a", "type_": name} for name in ("IntegerType", "LongType", "int")],
        "column_values_to_be_in_type_list": [{"column": "price", "type_list": ["str", "FractionalType"]}],
        "column_to_exist": [{"column": "gone"}, {"column": "a", "column_index": 1}, {"column": "a", "column_index": 2}],
        "table_column_count_to_be_between": [{"min_value": 1, "max_value": 9}],
        "table_column_count_to_equal": [{"value": len(COLUMNS)}],
        "table_columns_to_match_ordered_list": [{"column_list": COLUMNS}, {"column_list": COLUMNS[::-1]}],
        "table_columns_to_match_set": [
            {"column_set": COLUMNS[::-1]},
            {"column_set": ["a"]},
            {"column_set": ["a"], "exact_match": False},
        ],
    }
    assert {f"expect_{kind}" for kind in found} == COMPILED.keys()
    for kind, variants in found.items():
        for arguments in variants:
            mostly = {"mostly": draw.choice([1, 0.8, 0.5])} if "mostly" in KINDS[f"expect_{kind}"] else {}
            yield {"type": f"expect_{kind}", "kwargs": {**arguments, **mostly}}


def batches():
    for seed in SEEDS:
        yield pytest.param(seed, generated_rows(seed), id=f"seed-{seed}")
    yield pytest.param(1, [], id="empty")
    if len(SEEDS) > 1:
        yield pytest.param(2, [(None,) * len(COLUMNS)] * 3, id="all-null")
        yield pytest.param(3, generated_rows(3, count=1), id="one-row")


@pytest.mark.parametrize(("seed", "rows"), batches())
def test_verdicts_counts_and_figures_are_those_of_gx(spark, seed, rows):
    numbered = [(*row, 1, number) for number, row in enumerate(rows)]
    frame = spark.createDataFrame(numbered, f"{DATA}, _delivery long, _row long").coalesce(1).localCheckpoint()
    items = [{**item, "meta": {"place": place}} for place, item in enumerate(cases(seed, rows))]
    suite = gx.ExpectationSuite("suite", expectations=json.loads(json.dumps(items)))
    source = gx.get_context(mode="ephemeral").data_sources.add_spark("spark", persist=False)
    definition = source.add_dataframe_asset("rows").add_batch_definition_whole_dataframe("batch")
    results = definition.get_batch({"dataframe": frame.select(*COLUMNS)}).validate(suite, result_format="BASIC").results

    # Read both as typed above and as Great Expectations saves it, which differs for row conditions.
    document = items if seed % 2 else suite.to_json_dict()["expectations"]
    validation = validate(
        read_suite(json.dumps({"expectations": document}).encode(), "suite", "here"), frame, MergeOrder()
    )

    assert len(results) == len(items)
    ours, theirs = {}, {}
    for result in results:
        place, found = result.expectation_config.meta["place"], result.result
        outcome = validation.outcomes[place]
        name = f"{place} {outcome.expectation}"
        ours[name], theirs[name] = [outcome.met, outcome.unexpected], [result.success, found.get("unexpected_count")]
        if outcome.unexpected is not None:
            theirs[name][1] = theirs[name][1] or 0
            ours[name].append(outcome.checked)
            theirs[name].append(found["element_count"] - (found.get("missing_count") or 0))
        elif isinstance(found.get("observed_value"), int | float):
            ours[name].append(float(outcome.observed))
            theirs[name].append(pytest.approx(found["observed_value"]))
    assert {name: (ours[name], theirs[name]) for name in ours if ours[name] != theirs[name]} == {}
    if len(rows) > 100:
        assert 20 < sum(outcome.met for outcome in validation.outcomes) < len(items) - 20
        marked = frame
        for place, mark in validation.markers.items():
            marked = mark(marked, f"_{place}")
        counts = marked.agg(*(F.count_if(f"_{place}") for place in validation.markers)).first()
        assert list(counts) == [validation.outcomes[place].unexpected for place in validation.markers]


def test_time_formats_are_read_as_python_reads_them(spark):
    draw = random.Random(0)
    fields = {
        "%Y": ["2024", "2026", "1900", "2000", "0000", "226"],
        "%m": ["1", "02", "2", "04", "11", "12", "13", "00"],
        "%d": ["1", " 1", "01", "28", "29", "30", "31", "32", "0"],
        "%H": ["0", "09", "23", "24"],
        "%M": ["5", "59", "60"],
        "%S": ["6", "59", "60", "61"],
        "%f": ["1", "123456", "1234567"],
    }
    forms = ["%Y-%m-%d", "%Y%m%d", "%d%m%Y", "%m/%d", "%Y-%m-%dT%H:%M:%S.%f", "%H%M%S", "%d. %m (%Y) %%"]

    def sample(form):
        for field, choices in fields.items():
            form = form.replace(field, draw.choice(choices))
        text = form.replace("%%", "%")
        return draw.choice([text] * 6 + [text + "\n", text.lower(), text.replace(" ", " \t"), text[1:]])

    def is_readable(text, form):
        try:
            return bool(datetime.strptime(text, form))  # noqa: DTZ007
        except ValueError:
            return False

    texts = sorted({sample(form) for form in forms for _ in range(1500)})
    frame = spark.createDataFrame([(text,) for text in texts], "text string")
    answers = frame.select("text", *(matches_format(F.col("text"), form) for form in forms)).collect()
    for place, form in enumerate(forms, start=1):
        assert {row[0] for row in answers if row[place]} == {text for text in texts if is_readable(text, form)} != set()


def test_the_known_arguments_are_those_of_the_pinned_gx():
    assert f"great-expectations=={gx.__version__}" == GX_REQUIREMENT
    general = {*gx.expectations.expectation.BatchExpectation.__fields__, "library_metadata"}
    for kind, words in KINDS.items():
        fields = registry.get_expectation_impl(kind).__fields__
        theirs = {name + ("" if field.required else "?") for name, field in fields.items() if name not in general}
        assert set(words.split()) == theirs, kind
