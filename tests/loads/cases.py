"""Files as people really deliver them, and the table that each must give.

A case is a list of steps. A dict with a dot in its keys delivers files, any other dict changes settings, text is the
error of a run that must fail, and a tuple is the columns and then the rows after a run that must succeed.
"""

import gzip
import io
import struct
import uuid
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq


def parquet(options=(), **columns):
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content, **dict(options))
    return content.getvalue()


def at(text):
    return datetime.fromisoformat(text)


def zipped(text):
    return gzip.compress(text.encode() if isinstance(text, str) else text, mtime=0)


def with_interval():
    """Arrow cannot write one, so this marks twelve bytes as an INTERVAL in the footer: converted type 21."""
    content = parquet({"store_schema": False}, id=[1], lasted=pa.array([struct.pack("<3I", 0, 3, 0)], pa.binary(12)))
    marked = content.replace(b"\x06lasted\x00", b"\x06lasted\x25\x2a\x00", 1)
    return marked[:-8] + struct.pack("<I", struct.unpack("<I", content[-8:-4])[0] + 2) + b"PAR1"


JSON, PARQUET, QUARANTINE = {"format": "json"}, {"format": "parquet"}, {"on_bad_rows": "quarantine"}
SALES = "id,name,amount,count\n1,a,3000.04,8\n2,b,390.25,10\n"
SOLD = ("id, amount", (1, Decimal("3000.04")), (2, Decimal("390.25")))
AN_ID = uuid.UUID("6ba7b810-9dad-11d1-80b4-00c04fd430c8")

TYPES = {
    "a key that looks like a decimal": [
        {"1.csv": "id,rel\n1.1,101\n1.2,102\n"},
        ("id, rel", ("1.1", 101), ("1.2", 102)),
        {"2.csv": 'id,rel\n1.10,"101,102,103"\n'},
        "2.csv: row 2, column rel: .*columns.rel: varchar",
        {"columns": {"rel": "varchar"}},
        ("id, rel", ("1.1", "101"), ("1.10", "101,102,103"), ("1.2", "102")),
    ],
    "accountants' signs after a guessed integer": [
        QUARANTINE,
        {"1.csv": "id,n\n1,5\n"},
        ("id, n", (1, 5)),
        {"2.csv": "id,n\n2,14-\n3,(555)\n4,6\n5,7\n6,8\n"},
        ("id, n", (1, 5), (4, 6), (5, 7), (6, 8)),
    ],
    "an address after a guessed integer": [
        JSON,
        {"1.json": '{"id": 1, "n": 5}'},
        ("id, n", (1, 5)),
        {"2.json": '{"id": 2, "n": "192.168.100.200"}'},
        '"192.168.100.200" is not a plain bigint',
    ],
    "keys that are equal only as numbers": [
        {"1.csv": "id,v\n250,a\n250.0,b\n"},
        ("id, v", ("250", "a"), ("250.0", "b")),
    ],
    "an integer gains places, and then more": [
        JSON,
        {"1.json": '{"id": 1, "n": 10}'},
        ("id, n", (1, 10)),
        {"2.json": '{"id": 2, "n": 10.5}'},
        ("id, n", (1, 10), (2, Decimal("10.5"))),
        {"3.json": '{"id": 3, "n": 12.12345678}'},
        ("id, n", (1, 10), (2, Decimal("10.5")), (3, Decimal("12.12345678"))),
    ],
    "an account number with a leading zero": [
        {"1.csv": "id,acct\n1,123456789012\n"},
        ("acct", (123456789012,)),
        {"2.csv": "id,acct\n2,012345678901\n"},
        "set columns.acct: varchar",
        {"columns": {"acct": "varchar"}},
        ("acct", ("012345678901",), ("123456789012",)),
    ],
    "a column that is empty at first": [
        {"1.csv": "id,n\n1,\n"},
        ("id, n", (1, None)),
        {"2.csv": "id,n\n2,10\n3,9\n"},
        ("n, id", (9, 3), (10, 2), (None, 1)),
    ],
    "undeclared dates and times": [
        {"1.csv": "id,day,seen\n1,2026-03-14,2026-03-14T10:00:00\n"},
        ("day, seen", (date(2026, 3, 14), at("2026-03-14 10:00"))),
    ],
    "the hours in which clocks change": [
        {"columns": {"seen": "timestamptz"}, "timezone": "America/New_York"},
        {"1.csv": "id,seen\n1,2025-11-02 01:10\n"},
        "is ambiguous.*write its offset",
        {"1.csv": "id,seen\n1,2025-03-09 02:30\n"},
        "is not a time in America/New_York",
        {"1.csv": "id,seen\n1,2025-11-02 01:10-05:00\n2,2025-11-02 02:10\n"},
        ("seen", (at("2025-11-02 06:10Z"),), (at("2025-11-02 07:10Z"),)),
    ],
    "one date settles the others": [
        {"columns": {"day": "date"}},
        {"1.csv": "id,day\n1,14/03/2026\n2,25/03/2026\n3,02/04/2026\n"},
        ("day", (date(2026, 3, 14),), (date(2026, 3, 25),), (date(2026, 4, 2),)),
    ],
    "a year of two digits": [
        {"columns": {"seen": "timestamp"}, "date_order": "mdy"},
        {"1.csv": "id,seen\n1,3/14/21 17:00\n2,1/2/70 0:00\n"},
        r"set \w+\.two_digit_years_from",
        {"two_digit_years_from": 1970},
        ("seen", (at("1970-01-02"),), (at("2021-03-14 17:00"),)),
    ],
    "stray nanoseconds": [
        PARQUET,
        {"1.parquet": parquet(id=[1], seen=pa.array([1_700_000_000_122_999_907], pa.timestamp("ns")))},
        r"set \w+\.nanoseconds: round",
        {"nanoseconds": "round"},
        ("seen", (at("2023-11-14 22:13:20.123"),)),
    ],
    "every spelling, and a quoted line break": [
        {"columns": {"flag": "boolean", "amount": "decimal(9,2)", "day": "date"}},
        {"1.csv": 'id,flag,amount,day,note\r\n1,on,"1,234.50",20260325,"a\r\nb"\r\n'},
        ("flag, amount, day, note", (True, Decimal("1234.50"), date(2026, 3, 25), "a\nb")),
    ],
    "zoned times and short floats": [
        PARQUET | {"columns": {"wide": "double precision"}},
        {
            "1.parquet": parquet(
                id=[1],
                seen=pa.array([datetime(2026, 3, 14, tzinfo=UTC)], pa.timestamp("ms", "Asia/Tokyo")),
                **dict.fromkeys(["short", "wide"], pa.array([0.1], pa.float32())),
            )
        },
        ("seen, short, wide", (at("2026-03-14"), 0.1, 0.1)),
    ],
    "a name that Redshift keeps for itself": [
        {"1.csv": "id,OID,xmin\n1,a,b\n"},
        "keeps the name oid.*rename: {oid: source_oid}",
        {"rename": {"oid": "source_oid"}, "drop": ["xmin"]},
        ("id, source_oid", (1, "a")),
    ],
    "values that only Redshift would refuse": [
        QUARANTINE | {"columns": {"doc": "super", "n": "decimal(19,0)"}},
        {"1.csv": 'id,doc,n\n1,"{""a"":1,""a"":2}",1\n2,{},9999999999999999999\n3,{},9223372036854775807\n4,1,1\n'},
        ("id, n", (3, 2**63 - 1), (4, 1)),
    ],
    "a year past 9999": [
        PARQUET | QUARANTINE,
        {"1.parquet": parquet(id=[1, 2], seen=pa.array([0, 1_704_070_800 * 10**9], pa.timestamp("us")))},
        ("id, seen", (1, at("1970-01-01"))),
    ],
}

FILES = {
    "a total": [{"1.csv": f"{SALES}Total,,3390.29,18\n,,,\n"}, SOLD],
    "a total that does not add up": [
        {"1.csv": f"{SALES}Total,,3390.29,19\n"},
        r"1.csv, row 4 looks like a total.*\w+\.footer_rows to 1",
        {"footer_rows": 1},
        SOLD,
    ],
    "a firm named Total": [
        {"1.csv": "id,n\nShell,1\nBP,2\nTotal,4\n"},
        "footer_rows .* or to 0",
        {"footer_rows": 0},
        ("id, n", ("BP", 2), ("Shell", 1), ("Total", 4)),
    ],
    "a footer of several lines": [{"footer_rows": 2}, {"1.csv": f'{SALES}\n2 rows\n\n"Exported, today\n'}, SOLD],
    "an escaped line break": [
        {"header": ["id", "note"]},
        {"0000_part_00.txt": "1|first\\\nsecond\\|part\n2|plain\n"},
        r"row 1 has a backslash.*\w+\.escape",
        {"escape": "\\"},
        ("id, note", (1, "first\nsecond|part"), (2, "plain")),
    ],
    "an escaped line break in quotes": [
        {"1.csv": '"id"|"note"\n"1"|"C:\\\\tmp"\n"2"|"two\\\nlines"\n'},
        r"\w+\.escape",
        {"escape": "\\"},
        ("note", ("C:\\tmp",), ("two\nlines",)),
    ],
    "Spark's escaped quotes": [
        QUARANTINE,
        {"1.csv": 'id,note\n1,"say \\"hi\\" now"\n2,C:\\tmp\n'},
        r"\w+\.escape",
        {"escape": "\\"},
        ("id, note", (1, 'say "hi" now'), (2, "C:\\tmp")),
    ],
    "a backslash that can only be text": [{"1.csv": 'id,v\n1,C:\\\n2,"D:\\"\n'}, ("v", ("C:\\",), ("D:\\",))],
    "a backslash that is said to be text": [
        {"1.csv": "id\nC:\\\nD:\n"},
        "or to none",
        {"escape": "none"},
        ("id", ("C:\\",), ("D:",)),
    ],
    "a header that is given and is there too": [
        {"header": ["ix", "id", "name"]},
        {"1.csv": ",id,name\n0,1,a\n", "2.csv": "1,2,b\n", "3.csv": "Name,ID,ix\nc,3,2\n"},
        ("id, name", (1, "a"), (2, "b"), (3, "c")),
    ],
    "a header in place of the file's": [
        {"header": ["id", "edge"], "header_row": 2},
        {"1.gz": zipped("#Version: 1.0\n#Fields: id x-edge\n1\tAAA\n2\tBBB\n")},
        ("id, edge", (1, "AAA"), (2, "BBB")),
    ],
    "pandas' unnamed index": [
        {"1.csv": ",id,name\n0,1,a\n", "2.csv": "id,name\n2,b\n"},
        ("id, name, unnamed_1", (1, "a", 0), (2, "b", None)),
    ],
    "one column of lists": [
        {"key": ["tags"]},
        {"1.csv": "tags\nred;blue\nred;tan\n"},
        ("tags", ("red;blue",), ("red;tan",)),
    ],
    "one column of lists, with no key to go by": [
        {"key": [], "mode": "append"},
        {"1.csv": "tags\nred;blue\nred;tan\n"},
        r"\w+\.separator",
        {"separator": ","},
        ("tags", ("red;blue",), ("red;tan",)),
    ],
    "a log with spaces between its fields": [
        {"key": [], "mode": "append"},
        {"1.log": "version account-id action\n2 012345678901 ACCEPT\n"},
        r"\w+\.separator to ' '",
        {"separator": " "},
        ("version, account_id", (2, "012345678901")),
    ],
    "names that differ only in signs": [
        {"1.csv": "_id,id,Change,Change %\nx,1,5,0.2\n"},
        "the columns '_id' and 'id'.*rename",
        {"rename": {"Change %": "change_pct"}, "drop": ["_id"]},
        ("id, change, change_pct", (1, 5, Decimal("0.2"))),
        {"2.csv": "id,CHANGE,change %\n2,6,0.3\n"},
        ("id, change, change_pct", (1, 5, Decimal("0.2")), (2, 6, Decimal("0.3"))),
    ],
    "a dropped column that is spelled anew": [
        {"drop": ["Card No."]},
        {"1.csv": "id,Card No.\n1,4111\n"},
        ("id", (1,)),
        {"2.csv": "id,Card No\n2,4222\n"},
        "write that entry as card_no",
        {"drop": ["card_no"]},
        ("id", (1,), (2,)),
    ],
    "names that differ only in case": [
        {"1.csv": "id,user:Name,user:name\n1,x,\n2,,y\n"},
        "rename to {'user:Name': user_name, 'user:name': user_name_2}",
        {"rename": {"user:Name": "user_name", "user:name": "user_name_2"}},
        ("id, user_name, user_name_2", (1, "x", None), (2, None, "y")),
    ],
    "a document's own _id": [
        JSON | {"rename": {"_id": "document"}},
        {"1.json": '{"_id": "x", "id": 1}', "2.json": '{"id": 2}'},
        ("id, document", (1, "x"), (2, None)),
    ],
    "names that say nothing of the content": [
        {"1.bz2": "id\n1\n", "2.deflate": "id\n2\n", "3.gz": zipped("id\n3\n") + bytes(512)},
        {"4.gz": zipped(zipped("id\n4\n")), "a//5.csv": "id\n5\n"},
        ("id", *((n,) for n in range(1, 6))),
    ],
    "two objects on one line": [
        JSON,
        {"1.json": '{"id":1,"v":"a"}\n{"id":2,"v":"old"}{"id":2,"v":"new"}\n{"id":3}\n'},
        ("id, v", (1, "a"), (2, "new"), (3, None)),
    ],
    "Parquet however it is encoded": [
        PARQUET,
        {
            "1.parquet": parquet(
                {
                    "compression": "brotli",
                    "use_dictionary": False,
                    "use_byte_stream_split": ["x"],
                    "store_schema": False,
                },
                id=[1, 2],
                x=[1.5, None],
                half=pa.array([1.5, None], pa.float32()).cast(pa.float16()),
                u=pa.array([AN_ID.bytes, None], pa.binary(16)).cast(pa.uuid()),
                clock=[time(6, 7, 8), None],
            )
        },
        ("id, x, half, u, clock", (1, 1.5, 1.5, str(AN_ID), time(6, 7, 8)), (2, None, None, None, None)),
    ],
    "durations in two units": [
        PARQUET,
        {"1.parquet": parquet(id=[1], lasted=pa.array([90], pa.duration("s")))},
        ("lasted", (90_000_000,)),
        {"2.parquet": parquet(id=[2], lasted=pa.array([90 * 10**9], pa.duration("ns")))},
        ("lasted", (90_000_000,), (90_000_000,)),
    ],
    "an interval": [
        PARQUET,
        {"1.parquet": with_interval()},
        "an INTERVAL in lasted.*drop",
        {"drop": ["lasted"]},
        ("id", (1,)),
    ],
    "pandas' index in one file only": [
        PARQUET,
        {"1.parquet": parquet(id=[1], __index_level_0__=[7])},
        ("id", (1,)),
        {"2.parquet": parquet(id=[2])},
        ("id", (1,), (2,)),
    ],
    "files that only describe others": [
        {"q.csv": "id\n1\n", "q.csv.metadata": b"\n\x1b\xff", "manifest": '{\n  "entries": []\n}'},
        {"x.part_00": "id\n2\n", "x.manifest": '{"entries": [{"url": "s3://b/x.part_00"}]}'},
        ("id", (1,), (2,)),
    ],
    "two files that cannot be read": [
        {"1.csv": b"id\n\xff\n", "2.csv": 'id\n"open\n'},
        "1.csv is not valid utf-8.*2.csv",
    ],
}
CASES = TYPES | FILES
