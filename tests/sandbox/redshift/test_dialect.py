from datetime import datetime
from decimal import Decimal

import pytest

from airflow_glue_etl.sandbox.redshift import SqlError

TABLES = """
    CREATE TABLE t (id int NOT NULL, v varchar(4), flag boolean); CREATE TABLE s (LIKE t);
    INSERT INTO t VALUES (1, 'a', true), (1, 'b', false), (2, NULL, NULL);
    INSERT INTO s VALUES (1, 'x', true), (3, 'y', true)
"""
MERGE = "MERGE INTO t USING s ON t.id = s.id"
UPDATE = "WHEN MATCHED THEN UPDATE SET v = s.v"
INSERT = "WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.v, s.flag)"

REFUSED = {
    f"{MERGE} {UPDATE}": "syntax error",
    f"{MERGE} {INSERT}": "syntax error",
    f"{MERGE} {INSERT} {UPDATE}": "syntax error",
    f"{MERGE} WHEN MATCHED AND s.flag THEN DELETE {INSERT}": '"and"',
    f"{MERGE} WHEN MATCHED THEN DELETE {UPDATE} {INSERT}": '"matched"',
    f"{MERGE} {UPDATE} WHEN NOT MATCHED THEN DO NOTHING": '"do"',
    f"{MERGE} {UPDATE} WHEN NOT MATCHED BY SOURCE THEN DELETE": '"by"',
    f"WITH c AS (SELECT 1) {MERGE} {UPDATE} {INSERT}": '"merge"',
    f"MERGE INTO t AS x USING s ON x.id = s.id {UPDATE} {INSERT}": '"as"',
    f"MERGE INTO t USING (SELECT * FROM t) s ON t.id = s.id {UPDATE} {INSERT}": "target table",
    f"MERGE INTO t USING s ON t.id < s.id {UPDATE} {INSERT}": "equality",
    "MERGE INTO s USING t ON t.id = s.id REMOVE DUPLICATES": "multiple matches",
    "MERGE INTO t USING (SELECT id FROM s) x ON t.id = x.id REMOVE DUPLICATES": "number of columns",
    "INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING": '"conflict"',
    "INSERT INTO t VALUES (NULL)": "NULL value into column id",
    "INSERT INTO t VALUES (1, 'ééé')": "too long",
    "DELETE FROM t RETURNING id": '"returning"',
    "DELETE FROM t x WHERE x.id = 1": '"x"',
    "SELECT DISTINCT ON (id) * FROM t": '"on"',
    "SELECT count(*) FILTER (WHERE flag) FROM t": '"filter"',
    "SELECT string_agg(v, ',') FROM t": "does not exist",
    "SELECT ARRAY[1]": '"array"',
    "SELECT '{}'::jsonb": "does not exist",
    "SELECT * FROM t WHERE (id, v) > (1, 'a')": "row-value",
    "SELECT * FROM (VALUES (1)) x": '"values"',
    "SELECT * FROM t FOR UPDATE": '"update"',
    "SELECT sum(id) OVER (ORDER BY v) FROM t": "frame clause",
    "SELECT * FROM t QUALIFY row_number() OVER () = 1": "alias",
    "SELECT flag::varchar FROM t WHERE id = 9": "cannot cast type boolean",
    "SELECT CAST(v AS boolean) FROM t WHERE id = 9": "to boolean",
    "SELECT * FROM t WHERE v = flag": "operator does not exist",
    "SELECT substr(v, 1) FROM t": "not supported on Redshift tables",
    "INSERT INTO t SELECT generate_series(1, 3)": "not supported on Redshift tables",
    "SELECT * FROM svv_columns, t": "not supported on Redshift tables",
    "SELECT * FROM stl_load_errors": "permission denied",
    "SELECT 'a\\'": "unterminated",
    "SELECT " + "(" * 300: "nested",
    "CREATE INDEX ON t (id)": "not supported",
    "DO $$ BEGIN END $$": '"do"',
    "SAVEPOINT a": '"savepoint"',
    "LOCK t IN SHARE MODE": '"in"',
    "CREATE TABLE n (a int[])": "not supported",
    "CREATE TABLE n (a serial)": "does not exist",
    "CREATE TABLE n (a int CHECK (a > 0))": '"check"',
    "CREATE TABLE n (tag int)": '"tag"',
    "CREATE TABLE n (a varchar(65536))": "cannot exceed",
    "CREATE TABLE n (a decimal(39))": "precision",
    "CREATE TABLE n (a int) SORTKEY (b)": "does not exist",
    "CREATE TABLE n (a super) DISTKEY (a)": "cannot be a distkey",
    "CREATE TABLE n (a int DISTKEY) DISTSTYLE ALL": "DISTKEY",
    "CREATE TEMP TABLE public.n (a int)": "schema name",
    "CREATE TABLE IF NOT EXISTS n AS SELECT 1": '"as"',
    f"CREATE TABLE n ({', '.join(f'c{n} int' for n in range(1601))})": "1600",
    "CREATE TEMP TABLE n (a char(4)); INSERT INTO n VALUES ('é')": "ASCII",
    "CREATE TEMP TABLE n (a varbyte(1)); INSERT INTO n VALUES (from_hex('0102'))": "too long",
    "CREATE TEMP TABLE n (a int IDENTITY(1, 1)); INSERT INTO n VALUES (1)": "identity column",
    "CREATE TABLE n (ctid int)": "system column",
    'ALTER TABLE t RENAME COLUMN v TO "oid"': "system column",
    """SELECT JSON_PARSE('[{"b": {"a": 1, "a": 2}}]')""": "duplicate attribute",
    "SELECT CAST('922337203685477580.8' AS decimal(19,1))": "overflow",
    "CREATE TEMP TABLE d (a decimal(19,0)); INSERT INTO d VALUES (9999999999999999999)": "overflow",
    "CREATE TEMP TABLE k (a int DISTKEY, b int); ALTER TABLE k DROP COLUMN a": "cannot drop distkey",
    "CREATE TEMP TABLE o (a int, b int) SORTKEY (b, a); ALTER TABLE o DROP a CASCADE": "cannot drop sortkey",
    "CREATE TEMP TABLE u (a int, b int, UNIQUE (a, b)); ALTER TABLE u DROP a": "depend",
    "ALTER TABLE t ADD COLUMN a int, ADD COLUMN b int": '","',
    "ALTER TABLE t ADD COLUMN IF NOT EXISTS a int": '"not"',
    "ALTER TABLE t ADD COLUMN a int IDENTITY(1, 1)": "IDENTITY",
    "ALTER TABLE t ADD COLUMN a int NOT NULL": "default",
    "ALTER TABLE t ALTER COLUMN id TYPE bigint": "not supported",
    "ALTER TABLE t ALTER COLUMN id TYPE varchar(20)": "only a VARCHAR",
    "ALTER TABLE t ALTER COLUMN v SET NOT NULL": '"set"',
    **{
        f"CREATE TEMP TABLE n (v varchar(1) {option}); ALTER TABLE n ALTER COLUMN v TYPE varchar(9)": reason
        for option, reason in {"DEFAULT 'a'": "default", "UNIQUE": "key", "ENCODE BYTEDICT": "encoding"}.items()
    },
    **{
        f"BEGIN; {sql}": "inside a transaction"
        for sql in (
            "ALTER TABLE t ALTER COLUMN v TYPE varchar(9)",
            "ALTER TABLE t APPEND FROM s",
            "VACUUM t",
            "CREATE DATABASE other",
        )
    },
}

ANSWERS = {
    "SELECT 'a'::char(3) = v, v > 'a'::char(1) FROM t WHERE id = 1 ORDER BY v": [(True, False), (False, True)],
    r"SELECT 'a\\b\'c''d\n', $$e\f$$": [("a\\b'c'd\n", "e\\f")],
    "SELECT CAST('aéé' AS varchar(4)), len('éé'), octet_length('éé')": [("aé", 2, 4)],
    "SELECT count(*) FROM t WHERE v = 'a  '": [(1,)],
    "SELECT count(DISTINCT x) FROM (SELECT v::varchar x FROM s UNION ALL SELECT (v || ' ')::varchar FROM s) q": [(2,)],
    "SELECT 7 / 2, avg(id), sum(id::bigint), 1.5::decimal FROM t": [(3, 1, 4, Decimal(2))],
    "SELECT (0.1::float + 0.2::float)::varchar": [("0.3",)],
    "SELECT nvl(v, '-'), nvl2(v, 1, 0), decode(v, NULL, 'none', 'some') FROM t WHERE id = 2": [("-", 0, "none")],
    "SELECT dateadd(mon, 1, '2024-01-31'), datediff(year, '2023-12-31', '2024-01-01')": [
        (datetime.fromisoformat("2024-02-29"), 1)
    ],
    "SELECT extract(epoch FROM timestamp '1970-01-02'), getdate() <= sysdate + interval '1 minute'": [(86400, True)],
    "SELECT listagg(DISTINCT id, ',') WITHIN GROUP (ORDER BY id DESC) FROM t": [("2,1",)],
    "SELECT CAST('922337203685477580.7' AS decimal(19,1))": [(Decimal("922337203685477580.7"),)],
    "SELECT TOP 1 v FROM t ORDER BY v DESC": [(None,)],
    "SELECT id FROM s MINUS SELECT id FROM t WHERE flag = 1": [(3,)],
    "SELECT id, v FROM t x QUALIFY row_number() OVER (PARTITION BY id ORDER BY v DESC) = 1 ORDER BY 1": [
        (1, "b"),
        (2, None),
    ],
    "SELECT count(*) FROM (SELECT *, rank() OVER (ORDER BY id) AS r FROM t x QUALIFY r > 9) q": [(0,)],
    "SELECT DISTINCT id FROM t x QUALIFY count(*) OVER (PARTITION BY id) = 2": [(1,)],
    "SELECT DISTINCT last_value(v IGNORE NULLS) OVER (ORDER BY v ROWS UNBOUNDED PRECEDING) FROM t ORDER BY 1": [
        ("a",),
        ("b",),
    ],
    "SELECT public.t.v FROM public.t, s WHERE (t.id, t.flag) IN (SELECT id, flag FROM s) AND s.id = 3": [("a",)],
    "SELECT from_varbyte(from_hex('c3a9'), 'utf8'), to_varbyte('a', 'utf8')": [("é", b"a")],
    "SELECT n FROM generate_series(1, 1) AS g (n) WHERE g.n = 1": [(1,)],
}


def test_refuses_what_redshift_refuses(warehouse, rows):
    warehouse.query(TABLES)
    wrong = {}
    for sql, reason in REFUSED.items():
        try:
            wrong[sql] = warehouse.query(sql)
        except SqlError as error:
            if reason not in str(error):
                wrong[sql] = str(error)
    assert wrong == {}
    assert rows("SELECT count(*) FROM t") == [(3,)]


def test_answers_as_redshift_does(warehouse, rows):
    warehouse.query(TABLES)
    assert {sql: rows(sql) for sql in ANSWERS} == ANSWERS


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        (f"WHEN MATCHED THEN UPDATE SET v = CASE WHEN t.flag THEN s.v ELSE t.v END {INSERT}", "1b 1x 2 3y"),
        (f"WHEN MATCHED THEN DELETE {INSERT}", "2 3y"),
        ("REMOVE DUPLICATES", "1x 2 3y"),
    ],
)
def test_merge(rows, clauses, expected):
    merged = rows(f"{TABLES}; {MERGE} {clauses}; SELECT id || nvl(v, '') FROM t ORDER BY 1")
    assert [value for (value,) in merged] == expected.split()


def test_varchar_counts_bytes_after_a_change(rows):
    rows("CREATE TABLE t (a varchar(2)); ALTER TABLE t ADD b varchar(3); ALTER TABLE t ALTER a TYPE varchar(5)")
    assert rows("INSERT INTO t VALUES ('éé', 'é'); SELECT * FROM t") == [("éé", "é")]
    for sql in ("UPDATE t SET a = 'ééé'", "UPDATE t SET b = a", "ALTER TABLE t ALTER a TYPE varchar(3)"):
        with pytest.raises(SqlError, match="too long"):
            rows(sql)


def test_keys_are_recorded_and_not_enforced(rows):
    rows("CREATE TABLE t (a int PRIMARY KEY, b int UNIQUE); CREATE TABLE c (a int REFERENCES t (a))")
    rows("TRUNCATE t; INSERT INTO t VALUES (1, 1), (1, 1); INSERT INTO c VALUES (7)")
    assert rows("SELECT count(*) FROM t, c") == [(2,)]
    keys = "SELECT column_name FROM information_schema.key_column_usage WHERE constraint_name = 't_pkey'"
    assert rows(keys) == [("a",)]


def test_names_fold_and_may_be_127_bytes(warehouse, rows):
    table, first, second = "t" * 100, "c" * 126 + "1", "c" * 126 + "2"
    rows(f'CREATE TABLE {table} ("{first.upper()}" int, {second}cut int, "É ""q" int) SORTKEY ({second})')
    rows(f"INSERT INTO {table} VALUES (1, 2, 3)")
    assert warehouse.query(f"SELECT * FROM {table}") == ([first, second, 'É "q'], [(1, 2, 3)])
    described = rows(f"SELECT column_name FROM svv_columns WHERE table_name = '{table}' ORDER BY ordinal_position")
    assert described == [(first,), (second,), ('É "q',)]


def test_catalogs_describe_a_table(rows):
    rows("""
        CREATE TABLE t (
            id bigint IDENTITY(0, 2) DISTKEY, note text DEFAULT 'x' NOT NULL ENCODE ZSTD, big varchar(max),
            amount decimal(12, 2), doc super, blob varbyte(9)
        ) COMPOUND SORTKEY (amount, id);
        CREATE TABLE IF NOT EXISTS t (other int) SORTKEY (other);
        INSERT INTO t (big) VALUES ('a'), ('b')
    """)
    assert rows("SELECT id, note FROM t ORDER BY id") == [(0, "x"), (2, "x")]
    columns = "data_type, character_maximum_length, numeric_precision, numeric_scale, is_nullable"
    assert rows(f"SELECT {columns} FROM svv_columns WHERE table_name = 't' ORDER BY ordinal_position") == [
        ("bigint", None, 64, 0, "NO"),
        ("character varying", 256, None, None, "NO"),
        ("character varying", 65535, None, None, "YES"),
        ("numeric", None, 12, 2, "YES"),
        ("super", None, None, None, "YES"),
        ("binary varying", 9, None, None, "YES"),
    ]
    layout = """SELECT "column", distkey, sortkey, encoding FROM pg_table_def WHERE tablename = 't'"""
    assert {("id", True, 2, "none"), ("note", False, 0, "zstd"), ("amount", False, 1, "none")} < set(rows(layout))
    assert rows("SELECT diststyle, sortkey1, tbl_rows FROM svv_table_info") == [("KEY(id)", "amount", 2)]


def test_super(rows):
    rows("""
        CREATE TABLE t (id int, doc super);
        INSERT INTO t VALUES (1, JSON_PARSE('{"b": [1, {"c": "x y"}], "a": 2}')), (2, '{"a": 2}')
    """)
    assert rows("SELECT JSON_SERIALIZE(doc) FROM t ORDER BY id") == [
        ('{"b":[1,{"c":"x y"}],"a":2}',),
        (r'"{\"a\": 2}"',),
    ]
    assert rows("""SELECT id FROM t WHERE doc = JSON_PARSE('{"a":2,"b":[1,{"c":"x y"}]}')""") == [(1,)]
    assert rows("SELECT x.doc.b[1].c::varchar, doc.a::int, doc.nope FROM t x WHERE doc.a = 2") == [("x y", 2, None)]


def test_users_grants_and_views(rows):
    rows("""
        CREATE USER reader PASSWORD DISABLE; CREATE GROUP readers WITH USER reader;
        CREATE TABLE t (a int); GRANT SELECT ON public.t TO GROUP readers;
        CREATE VIEW v AS SELECT nvl(a, 0) AS a FROM public.t WITH NO SCHEMA BINDING; INSERT INTO t VALUES (NULL)
    """)
    assert rows("SELECT has_table_privilege('reader', 't', 'select')") == [(True,)]
    assert rows("SELECT * FROM v") == [(0,)]


def test_only_a_late_binding_view_lets_its_column_be_widened(rows):
    rows("CREATE TABLE t (a varchar(1), b varchar(1)); CREATE VIEW bound AS SELECT a FROM t")
    rows("CREATE VIEW late AS SELECT b FROM public.t WITH NO SCHEMA BINDING; ALTER TABLE t ALTER b TYPE varchar(5)")
    assert rows("INSERT INTO t (b) VALUES ('wider'); SELECT * FROM late") == [("wider",)]
    with pytest.raises(SqlError, match="used by a view"):
        rows("ALTER TABLE t ALTER a TYPE varchar(5)")
