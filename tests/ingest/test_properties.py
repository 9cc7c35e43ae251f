"""Seeded random tables and files. EXAMPLES sets how many each test gets, and FIRST_SEED where they begin."""

import csv
import gzip
import io
import json
import os
import random
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.spec import ReadOptions

_FIRST = int(os.environ.get("FIRST_SEED", "0"))
seeded = pytest.mark.parametrize("seed", range(_FIRST, _FIRST + int(os.environ.get("EXAMPLES", "60"))))

SIGNS = ["a", "é", "€", ",", ";", "|", "\t", '"', '""', "\n", '\n"', '",', " ", "'", "0", "{", "}", ":", "NA", "\\"]
MAKERS = {
    "bigint": lambda draw: draw.choice([0, -7, 2**63 - 1, draw.randrange(-(10**9), 10**9)]),
    "decimal(12,3)": lambda draw: Decimal(draw.randrange(-(10**7), 10**7)).scaleb(-3),
    "double precision": lambda draw: draw.choice([draw.random(), draw.random() * 10 ** draw.randrange(-30, 30)]),
    "boolean": lambda draw: draw.random() < 0.5,
    "date": lambda draw: date.fromordinal(draw.randrange(1, date.max.toordinal())),
    "timestamp": lambda draw: datetime(1900, 1, 1, tzinfo=UTC) + timedelta(microseconds=draw.randrange(10**16)),
    "varchar": lambda draw: "".join(draw.choices(SIGNS, k=draw.randint(1, 8))),
}


def random_table(draw):
    types = {"id": "bigint"} | {f"c{n}": draw.choice([*MAKERS, "varchar"]) for n in range(draw.randint(1, 5))}
    makers = [MAKERS[kind] for kind in list(types.values())[1:]]
    rows = [(n, *(None if draw.random() < 0.2 else make(draw) for make in makers)) for n in range(draw.randint(1, 40))]
    return types, rows


def as_csv(draw, types, rows):
    """Gives the file, and the settings that it needs."""
    separator, escaped = draw.choice(",;\t|^ "), draw.random() < 0.3
    encoding, line_end = draw.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]), draw.choice(["\n", "\r\n", "\r"])
    always = draw.random() < 0.3

    def cell(value):
        text = "" if value is None else str(value)
        if escaped:
            text = "".join(f"\\{sign}" if sign in f'\\"\n{separator}' else sign for sign in text)
        needs_quotes = text != text.strip() or (not escaped and set(text) & {separator, '"', "\n"})
        return '"' + (text if escaped else text.replace('"', '""')) + '"' if always or needs_quotes else text

    text = "".join(separator.join(map(cell, row)) + "\n" * draw.choice([1, 1, 1, 2]) for row in [types, *rows])
    text = text.removesuffix("\n" * draw.randint(0, 1)).replace("\n", line_end)
    told = "cp1252" if encoding == "cp1252" else "utf-8"
    return text.encode(encoding), ReadOptions(separator, told, escape="\\" if escaped else "none")


def as_json(draw, types, rows):
    def value(item):
        return str(item) if isinstance(item, Decimal) else json.dumps(item, default=str, ensure_ascii=only_ascii)

    only_ascii, sparse, space = draw.random() < 0.5, draw.random() < 0.5, draw.choice(["", " "])
    between, array = draw.choice([("\n", 0), ("\n", 0), ("\r\n", 0), ("", 0), (",", 1), (",\n", 1)])
    pairs = ([pair for pair in zip(types, row, strict=True) if not (sparse and pair[1] is None)] for row in rows)
    text = between.join("{" + f",{space}".join(f'"{k}":{space}{value(v)}' for k, v in row) + "}" for row in pairs)
    return (f"[{text}]" if array else text).encode(draw.choice(["utf-8", "utf-16"])), ReadOptions()


def as_parquet(draw, types, rows):
    content, table = io.BytesIO(), pa.table(dict(zip(types, zip(*rows, strict=True), strict=True)))
    delta = {
        name: draw.choice(["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
        for name in types
        if table[name].type == "string"
    }
    encoding = draw.choice([{}, {"use_dictionary": False}, {"use_dictionary": False, "column_encoding": delta}])
    pq.write_table(table, content, row_group_size=draw.randint(1, 20), **encoding)
    return content.getvalue(), ReadOptions()


WRITERS = {"csv": as_csv, "json": as_json, "parquet": as_parquet}


@seeded
@pytest.mark.parametrize("format", WRITERS)
def test_every_cell_comes_back_however_the_file_is_cut(pipeline, cut_into, format, seed):
    draw = random.Random(seed)
    types, rows = random_table(draw)
    content, options = WRITERS[format](draw, types, rows)
    if format != "parquet" and draw.random() < 0.15:
        content = gzip.compress(content)
    cut_into(max(draw.choice([9, 60, 300, 10**6]), len(content) // 25), draw.choice([1, 40, 10**6]))
    job = pipeline(format, columns=types, optional=list(types)[1:], options=options).deliver({"file": content}).run()
    assert [tuple(record[name] for name in types) for record in job.records] == rows


TEXTS = [
    ["0", "7", "-20", "250", "9223372036854775807"],
    ["250.0", "1.1", "1.10", "-0.5", "19.90", "0.30000000000000004", "1e-05", "1.5E+20", "9" * 20, "1e-300"],
    ["007", "+47", "14-", "(5)", "1,234", "1.234,5", "12E3", "0x1F", "-0", ".5", "NaN", " 1"],
    ["true", "TRUE", "false", "on"],
    ["2026-03-14", "2024-02-29", "2026-02-30", "20260314", "14/03/2026"],
    ["2026-03-14 10:00:00", "2026-03-14T10:00", "2026-03-14 10:00:00.1234567", "2026-03-14 11:00:00+01:00"],
]


def is_that_value(stored, text):
    """By Python's own readers, which know no spelling but the plain one."""
    if isinstance(stored, str | bool):
        return stored == text or str(stored).lower() == text.lower() in ("true", "false")
    if isinstance(stored, datetime):
        written = datetime.fromisoformat(text)
        return "1234567" not in text and stored == (written if written.tzinfo else written.replace(tzinfo=UTC))
    if isinstance(stored, date):
        return stored.isoformat() == text
    return text not in TEXTS[2][:-4] and Decimal(str(stored)) == Decimal(text)


@seeded
def test_no_guess_changes_a_value_however_the_files_are_batched(pipeline, cut_into, seed):
    draw = random.Random(seed)
    pools = [[text for family in draw.sample(TEXTS, draw.randint(1, 2)) for text in family] for _ in range(3)]
    pools = [draw.sample(pool, draw.randint(2, 4)) for pool in pools]
    files = [[[draw.choice(pool) for pool in pools] for _ in range(draw.randint(1, 3))] for _ in range(5)]
    cut_into(draw.choice([30, 10**6]), draw.choice([1, 10**6]))
    job, keys, accounted = pipeline(key=["k"], on_bad_rows="quarantine"), {}, 0
    for number, rows in enumerate(files):
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(
            [("n", "k", "a", "b"), *((n, *row) for n, row in enumerate(rows))]
        )
        job.deliver({f"{number}.csv": text.getvalue()})
        if number == 4 or draw.random() < 0.6:
            for record in job.run().records:
                row = files[record["_delivery"] - 1][record["n"]]
                assert all(is_that_value(record[name], cell) for name, cell in zip("kab", row, strict=True)), (
                    record,
                    row,
                )
                assert keys.setdefault(record["k"], row[0]) == row[0]
            accounted += len(job.records) + len(job.quarantined)
    assert accounted == sum(map(len, files))


JUNK = [b'"', b"\n", b"\r", b",", b"\\", b"\0", b"\xff", b"{", b"}", b"[", b"-0", b"1e999", b" ", b"Total,1\n", b"\x1a"]
JUNK += [b"\\ud800", b"NaN", b"null", b"9" * 40, b"\xef\xbb\xbf", b"01/02/2026", b"1,234", b'"id":1,', b"\x1f\x8b"]


def damaged(draw, content):
    for _ in range(draw.randint(1, 4)):
        start = draw.randrange(len(content) + 1)
        put = draw.choice([b"", draw.choice(JUNK), draw.choice(JUNK), draw.randbytes(1), content[start // 2 : start]])
        content = content[:start] + put + content[start + draw.choice([0, len(put), len(put), 5]) :]
    return content


@seeded
@pytest.mark.parametrize("format", WRITERS)
def test_a_damaged_file_gives_rows_or_a_clear_error_and_the_same_however_it_is_cut(pipeline, cut_into, format, seed):
    draw = random.Random(seed)
    types, rows = random_table(draw)
    content, options = WRITERS[format](draw, types, rows)
    content, options = damaged(draw, content), draw.choice([options, ReadOptions()])
    declared = draw.choice([types, {}])
    outcomes = []
    for sizes in None, (10**6, 10**6), (max(40, len(content) // 10), 30):
        if sizes:
            cut_into(*sizes)
        job = pipeline(format, columns=declared, optional=list(declared), options=options, on_bad_rows="quarantine")
        outcomes.append("refused")
        with suppress(DataError):
            job.deliver({"file": content}).run()
            loaded = [{name: record[name] for name in sorted(declared)} for record in job.records]
            outcomes[-1] = repr(loaded), [bad["row"] for bad in job.quarantined] if declared else None
    assert outcomes == outcomes[:1] * 3
