import csv
import gzip
import io
import random
from datetime import date
from decimal import Decimal

import pytest

from airflow_glue_etl.runtime.errors import DataError
from airflow_glue_etl.runtime.spec import ReadOptions

pytestmark = pytest.mark.usefixtures("_every_way")

CLEAN = 'id,Full Name,amount,day\n1,"Lee, Ann",19.90,2026-03-14\n2,Zoë,5.25,2026-03-15\n'
ROWS = [(1, "Lee, Ann", Decimal("19.90"), date(2026, 3, 14)), (2, "Zoë", Decimal("5.25"), date(2026, 3, 15))]


def separated(mark):
    return CLEAN.replace(",", mark).replace(f"Lee{mark}", "Lee,")


def test_files_as_people_save_them_give_the_clean_rows(pipeline):
    files = {
        "clean.csv": CLEAN,
        "zipped.csv.gz": gzip.compress(CLEAN.encode()),
        "zipped-unsaid": gzip.compress(CLEAN.encode()),
        "not-zipped.gz": CLEAN,
        "_underscore.csv": CLEAN,
        "odd [1] *{a,b}+%20#?: é.CSV": CLEAN,
        "bom.csv": "\ufeff" + CLEAN,
        "utf16.csv": separated("\t").replace("\n", "\r\n").encode("utf-16"),
        "crlf.csv": CLEAN.replace("\n", "\r\n"),
        "cr.csv": CLEAN.replace("\n", "\r").rstrip(),
        "semicolon.csv": separated(";"),
        "pipe.csv": separated("|"),
        "sep.csv": "sep=;\n" + separated(";"),
        "title.csv": "Orders,,,\n,,,\n# Exported: today\n" + CLEAN,
        "blank-rows.csv": "\n" + CLEAN.replace("\n2", '\n\n  \n,,,\n"","","",""\n2') + "\n\n",
        "spaces.csv": CLEAN.replace(",", " , ").replace("Lee , ", "Lee,").replace("Full Name", "FULL_NAME"),
        "trailing.csv": CLEAN.replace("\n", ",\n"),
        "swapped.csv": 'day,amount,fullName,ID\n"2026-03-14","19.90","Lee, Ann","1"\n2026-03-15,5.25,Zoë,2\n',
    }
    empty = {"empty.csv": "", "blank.csv": "\n", "header.csv": CLEAN.partition("\n")[0]}
    job = pipeline(key=["id"], columns={"day": "date"}).deliver(files | empty).run()
    assert job.types == {"id": "bigint", "full_name": "varchar", "amount": "decimal(38,2)", "day": "date"}
    assert job.by_file == dict.fromkeys(files, ROWS)
    assert len(job.manifest.sources) == len(files | empty)


def test_whatever_a_csv_writer_writes_comes_back(pipeline):
    chance = random.Random(4)
    pieces = ["a", "é", ",", '"', '""', "\n", '\n"', '",', " ", "\\", "'", ";", "${x}", "{{ y }}", "\ufffd", "NA"]

    def cell():
        return "".join(chance.choices(pieces, k=chance.randrange(5)))

    # The first line break comes too late for the look at the file's beginning.
    rows = [(str(n), "x", "y") for n in range(60)] + [(str(n), cell(), cell()) for n in range(60, 300)]
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([("id", "a", "b"), *rows])
    files = {"quoted.csv": text.getvalue(), "inches.csv": 'id,a,b\n1,5" disk,"two\n\nlines"\n2,{"k":""},3"\n'}
    job = pipeline(options=ReadOptions(escape="none")).deliver(files).run()
    assert job.by_file["quoted.csv"] == [(int(n), a or None, b or None) for n, a, b in rows]
    assert job.by_file["inches.csv"] == [(1, '5" disk', "two\n\nlines"), (2, '{"k":""}', '3"')]


def test_a_quote_that_is_never_closed_fails_the_file_even_under_quarantine(pipeline):
    job = pipeline(on_bad_rows="quarantine").deliver({"a.csv": 'id,note\n1,"open\n2,swallowed\n'})
    with pytest.raises(DataError, match=r"a.csv, row 2 has a quote that is not closed properly"):
        job.run()


def test_rows_of_the_wrong_shape_are_quarantined_as_they_were_written(pipeline):
    text = 'id,a,b\n1,x,y\n2,x\n3,x,y,\n4,"x"y,z\nid,a,b\n,x,y\n7,,\n'
    job = pipeline(key=["id"], on_bad_rows="quarantine").deliver({"a.csv": text}).run()
    assert job.rows == [(1, "x", "y"), (7, None, None)]
    assert [(bad["row"], bad["reason"][:22], bad.get("text") or bad["values"]) for bad in job.quarantined] == [
        (3, "it has 2 fields where ", "2,x"),
        (4, "it has 4 fields where ", "3,x,y,"),
        (5, "text follows a closing", '4,"x"y,z'),
        (6, "it repeats the header", "id,a,b"),
        (7, "column id is empty, bu", {"a": "x", "b": "y"}),
    ]
    assert (job.manifest.rows_read, job.manifest.quarantined) == (7, {job.spec.source + "a.csv": 5})


def test_a_bad_byte_deep_in_a_file_names_the_file_and_the_setting(pipeline, cut_into):
    cut_into(100_000, 30_000)
    body = ("id,name\n" + "1,plain text\n" * 30_000 + "2,Zoë €\n").encode("cp1252")
    with pytest.raises(DataError, match=r"late.csv is not valid utf-8 text. Set source.encoding"):
        pipeline(on_bad_rows="quarantine").deliver({"late.csv": body}).run()
    assert pipeline(options=ReadOptions(encoding="cp1252")).deliver({"late.csv": body}).run().rows[-1] == (2, "Zoë €")


def test_a_gzip_file_that_breaks_off_late_is_named(pipeline, cut_into):
    cut_into(100_000, 100_000)
    noise = random.Random(1).randbytes(400_000).hex("\n", 20)
    job = pipeline().deliver({"cut.csv.gz": gzip.compress(f"code\n{noise}".encode())[:-1000]})
    with pytest.raises(DataError, match=r"cut.csv.gz is a damaged gzip file"):
        job.run()


def test_folders_give_columns_and_settings_give_a_header(pipeline):
    options = ReadOptions(header=["id", "region"], null_values=["\\N"])
    files = {"Day=2026-03-14/region=eu/a.csv": "1,us\n", "Day=__HIVE_DEFAULT_PARTITION__/b.csv": "2,\\N\n"}
    job = pipeline(options=options, columns={"day": "date"}).deliver(files).run()
    assert job.rows == [(1, "us", date(2026, 3, 14)), (2, None, None)]


@pytest.mark.parametrize(
    "titles", ["Report\nFrom: x\nTo: y\n\n", "Account:,Main\n", "Sales,,Page 1\n,,\n", "A, b\nC, d\nE, f\nG, h\n"]
)
@pytest.mark.parametrize("mark", ",;")
def test_the_key_shows_the_header_however_few_the_rows(pipeline, titles, mark):
    header, row = "code,city,n,m\n".replace(",", mark), "a,b,c,d\n".replace(",", mark)
    files = {"one.csv": titles + header + row, "none.csv": titles + header}
    job = pipeline(key=["code"], on_bad_rows="quarantine").deliver(files).run()
    assert job.rows == [("a", "b", "c", "d")]
    assert not job.manifest.quarantined


def test_earlier_files_show_the_header(pipeline):
    job = pipeline().deliver({"a.csv": "name;city\nAnn;Oslo\n"}).run()
    assert job.deliver({"b.csv": "Report\nFrom: x\nTo: y\nname;city\nBob;Rome\n"}).run().rows == [("Bob", "Rome")]


@pytest.mark.parametrize("key", [[], ["field"]])
def test_a_value_that_is_a_known_name_is_not_a_header(pipeline, key):
    assert pipeline(key=key).deliver({"a.csv": "field,parent\nid,field\n"}).run().rows == [("id", "field")]


def test_what_unload_and_mysql_escape(pipeline):
    options = ReadOptions(header=["id", "note"], escape="\\", null_values=["\\N", "NA"])
    notes = {
        "a\\\r\\\nb": "a\nb",
        "a\\\n\\\nb": "a\n\nb",
        "a\r\\\n\r\\\nb": "a\n\nb",
        "a\\\\\r\\\nb": "a\\\nb",
        "a\\\\\\\r\\\nb": "a\\\nb",
        "O\\'Brien": "O'Brien",
        "\\N": None,
        "\\\\N": "\\N",
        "NA": None,
    }
    text = "".join(f"{n}|{note}\n" for n, note in enumerate([*notes] * 5))
    assert pipeline(options=options).deliver({"a.csv": text}).run().rows == list(enumerate([*notes.values()] * 5))


@pytest.mark.parametrize("size", range(5, 9))
def test_an_escaped_crlf_is_one_line_break_wherever_the_file_is_cut(pipeline, cut_into, size):
    cut_into(size, size)
    unload, mysql = "1|a\\\r\\\nb\n", "2|a\\\\\r\\\nb\n"
    job = pipeline(options=ReadOptions(escape="\\")).deliver({"a.csv": "id|note\n" + unload * 8 + mysql * 8})
    assert job.run().rows == [(1, "a\nb")] * 8 + [(2, "a\\\nb")] * 8


@pytest.mark.parametrize(
    ("rows", "values"),
    [
        (r"1,x,C:\\tmp", ["C:\\tmp"]),
        (r"1,x,\N", [None]),
        (r'1,x,"a\,b"', ["a,b"]),
        (r'1,C:\tmp,"D:\\a, b"', ["D:\\a, b"]),
        (r"""1,x,"O\'Brien" """.rstrip(), ["O'Brien"]),
        (r"1,x,say \"hi\"", ['say "hi"']),
        (r'1,x,{"a":"b\\"c"}', [r'{"a":"b\"c"}']),
        ("1,x,a\r\\\nb", ["a\nb"]),
        ('1,"5\\"",a\n2,b,",c"', ["a", ",c"]),
    ],
)
def test_an_escaped_file_asks_for_the_setting_even_if_its_rows_fit(bench, rows, values):
    file = bench.deliver(f"id,a,b\n{rows}\n")
    with pytest.raises(DataError, match=r"row [23] has a backslash.*source.escape.*source.null_values"):
        bench.seal(file, on_bad_rows="quarantine")
    assert bench.seal(file, options={"escape": "\\", "null_values": ["\\N"]})["b"] == values


def test_backslashes_that_no_writer_of_escapes_leaves_are_text(bench):
    paths = ["C:\\dir\\", "\\\\server\\share\\", "D:\\it's\\", r'{"a":"b\"c"}', r"\d+\\"]
    quoted = [r'{"path":"C:\\tmp"}', r'{"a":"say \"hi\""}', "C:\\dir\\\nD:\\dir"]
    cells = [*paths, *('"' + text.replace('"', '""') + '"' for text in quoted)]
    assert bench.seal("v\n" + "\n".join(cells), options={"separator": ","}) == {"v": paths + quoted}


def test_a_total_is_logged_and_plays_no_part_in_a_guess(bench, capsys):
    text = "id,a,b,amount,n,note\n1,x,y,3000.04,8,\n2,x,y,390.25,10,z\nTotal,,,3390.29,18,\n"
    assert bench.seal(text, key=["id"])["id"] == [1, 2]
    assert "file1, row 4 is the total of the rows above it" in capsys.readouterr().out


@pytest.mark.parametrize("label", ["Total sales", "Report Total:", "TOTAL (2 rows)"])
def test_a_last_row_with_total_among_its_words_stops_the_file_only_if_it_adds_up(bench, label):
    assert bench.seal(f"id,n\na,1\nb,2\n{label},4\n")["id"] == ["a", "b", label]
    file = bench.deliver(f"id,n\na,1\nb,2\n{label},3\n")
    with pytest.raises(DataError, match=r"row 4 looks like a total.*footer_rows to 1"):
        bench.seal(file)
    assert bench.seal(file, options={"footer_rows": 1})["id"] == ["a", "b"]
