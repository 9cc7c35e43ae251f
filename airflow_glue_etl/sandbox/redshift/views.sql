-- Redshift's system views, and what they need that PostgreSQL does not keep.

CREATE TABLE pg_redshift.long_names (short text, whole text);
CREATE FUNCTION pg_redshift.whole(name) RETURNS varchar STABLE
RETURN CASE WHEN strpos($1, '~') = 0 THEN $1::text
    ELSE coalesce((SELECT whole FROM pg_redshift.long_names WHERE short = $1 LIMIT 1), $1::text) END COLLATE "default";

-- A trait is a column's distkey, sortkey or encode, or (as column 0) a table's diststyle or a late-binding view's text.
CREATE TABLE pg_redshift.traits (relation oid, position int, trait text, value text);
CREATE INDEX ON pg_redshift.traits (relation, position);
CREATE FUNCTION pg_redshift.trait(oid, int, text) RETURNS varchar STABLE
RETURN (SELECT value FROM pg_redshift.traits WHERE relation = $1 AND position = $2 AND trait = $3);
CREATE FUNCTION pg_redshift.set_trait(regclass, name, text, text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    number int := CASE $2 WHEN '' THEN 0 ELSE (SELECT attnum FROM pg_attribute WHERE attrelid = $1 AND attname = $2) END;
BEGIN
    IF number IS NULL THEN
        RAISE EXCEPTION 'column "%" named as % does not exist', $2, $3;
    ELSIF $3 <> 'encode' AND EXISTS (
        SELECT FROM pg_attribute WHERE attrelid = $1 AND attnum = number AND atttypid = 'super'::regtype
    ) THEN
        RAISE EXCEPTION 'column "%" of type super cannot be a %', $2, $3;
    END IF;
    DELETE FROM pg_redshift.traits t WHERE t.relation = $1 AND t.position = number AND t.trait = $3;
    INSERT INTO pg_redshift.traits VALUES ($1, number, $3, $4);
END $$;

CREATE FUNCTION pg_redshift.check_resize(regclass, name, size int) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    reason text := (
        SELECT CASE
            WHEN atttypid NOT IN ('varchar'::regtype, 'varbyte'::regtype) THEN 'only a VARCHAR can be resized'
            WHEN atttypid = 'varchar'::regtype AND atttypmod - 4 = size THEN 'target column size should be different'
            WHEN atthasdef THEN 'it has a default value'
            WHEN EXISTS (SELECT FROM pg_constraint WHERE conrelid = $1 AND attnum = ANY (conkey) AND contype <> 'n')
                OR pg_redshift.trait($1, attnum, 'references') IS NOT NULL THEN 'it has a key constraint'
            WHEN pg_redshift.trait($1, attnum, 'encode') IN ('bytedict', 'runlength', 'text255', 'text32k')
                THEN 'its encoding does not allow it'
        END
        FROM pg_attribute WHERE attrelid = $1 AND attname = $2
    );
BEGIN
    IF reason IS NOT NULL THEN
        RAISE EXCEPTION 'cannot alter column "%" of relation "%", %', $2, $1, reason;
    END IF;
END $$;

CREATE FUNCTION pg_redshift.check_drop(regclass, name, cascade bool) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    number smallint := (SELECT attnum FROM pg_attribute WHERE attrelid = $1 AND attname = $2);
    kind text := (SELECT min(trait) FROM pg_redshift.traits t
        WHERE relation = $1 AND t.position = number AND trait IN ('distkey', 'sortkey'));
BEGIN
    IF kind IS NOT NULL THEN
        RAISE EXCEPTION 'cannot drop % column "%"', kind, $2;
    ELSIF NOT $3 AND EXISTS (
        SELECT FROM pg_constraint WHERE conrelid = $1 AND number = ANY (conkey) AND cardinality(conkey) > 1
    ) THEN
        RAISE EXCEPTION 'cannot drop table % column % because other objects depend on it', $1, $2;
    END IF;
END $$;

-- A late-binding view does not hold its tables' columns to their types, and finds them again by name.
CREATE FUNCTION pg_redshift.unbind(regclass, definition text) RETURNS void LANGUAGE sql AS $$
    UPDATE pg_depend SET refobjsubid = 0 WHERE classid = 'pg_rewrite'::regclass
        AND objid IN (SELECT oid FROM pg_rewrite WHERE ev_class = $1);
    SELECT pg_redshift.set_trait($1, '', 'late', $2);
$$;
CREATE FUNCTION pg_redshift.rebind(regclass) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    late record;
BEGIN
    FOR late IN SELECT DISTINCT ev_class::regclass::text AS name, value FROM pg_depend d
        JOIN pg_rewrite r ON r.oid = objid JOIN pg_redshift.traits ON relation = ev_class AND trait = 'late'
        WHERE refobjid = $1
    LOOP
        BEGIN
            EXECUTE format('DROP VIEW %1$s; CREATE VIEW %1$s %2$s', late.name, late.value);
            PERFORM pg_redshift.unbind(late.name::regclass, late.value);
        EXCEPTION WHEN syntax_error_or_access_rule_violation OR dependent_objects_still_exist THEN NULL;
        END;
    END LOOP;
END $$;

CREATE VIEW pg_redshift.relations AS
SELECT c.oid, current_database()::varchar AS database_name, pg_redshift.whole(nspname) AS schema_name,
    pg_redshift.whole(relname) AS table_name, relkind <> 'r' AS is_view, relpersistence = 't' AS is_temporary
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'v', 'm') AND nspname <> 'pg_redshift' AND NOT pg_is_other_temp_schema(n.oid);

-- OFFSET 0 makes the planner pick the tables first, and then fetch their columns by index.
CREATE VIEW pg_redshift.columns AS
SELECT r.*, pg_redshift.whole(attname) AS column_name, attnum::int AS position, attnotnull AS required,
    CASE atttypid WHEN 'varbyte'::regtype THEN 'binary varying' ELSE format_type(type, NULL) END::varchar AS data_type,
    replace(format_type(type, modifier), 'varbyte', 'binary varying')::varchar AS full_type,
    (SELECT typname::varchar FROM pg_type WHERE oid = type) AS type_name,
    CASE WHEN type IN ('varchar'::regtype, 'bpchar'::regtype) THEN modifier - 4
        WHEN type = 'varbyte'::regtype THEN nullif(modifier, -1) END AS length,
    information_schema._pg_numeric_precision(type, modifier) AS precision,
    information_schema._pg_numeric_scale(type, modifier) AS scale,
    CASE WHEN attidentity <> '' THEN (
        SELECT format('%s(%s, %s, ''%s,%s''::text)',
            CASE attidentity WHEN 'a' THEN '"identity"' ELSE 'default_identity' END,
            r.oid, attnum - 1, seqstart, seqincrement)
        FROM pg_sequence WHERE seqrelid = pg_get_serial_sequence(r.oid::regclass::text, attname)::regclass)
    WHEN atthasdef THEN (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = r.oid AND adnum = attnum)
    END::varchar AS column_default,
    coalesce(nullif(pg_redshift.trait(r.oid, attnum, 'encode'), 'raw'), 'none')::varchar AS encoding,
    pg_redshift.trait(r.oid, attnum, 'distkey') IS NOT NULL AS distkey,
    coalesce(pg_redshift.trait(r.oid, attnum, 'sortkey')::int, 0) AS sortkey,
    col_description(r.oid, attnum)::varchar AS remarks, attacl::varchar AS column_acl
FROM pg_redshift.relations r, LATERAL (
    SELECT *, CASE atttypid WHEN 'text'::regtype THEN 'varchar'::regtype ELSE atttypid END::oid AS type,
        CASE WHEN atttypid IN ('text'::regtype, 'varchar'::regtype) AND atttypmod < 0 THEN 65535 + 4
            ELSE atttypmod END AS modifier
    FROM pg_attribute WHERE attrelid = r.oid AND attnum > 0 AND NOT attisdropped OFFSET 0
) a;

CREATE VIEW svv_columns AS
SELECT database_name AS table_catalog, schema_name AS table_schema, table_name, column_name,
    position AS ordinal_position, column_default, CASE WHEN required THEN 'NO' ELSE 'YES' END::varchar AS is_nullable,
    data_type, length AS character_maximum_length, precision AS numeric_precision, scale AS numeric_scale, remarks
FROM pg_redshift.columns;

CREATE VIEW svv_all_columns AS
SELECT table_catalog AS database_name, table_schema AS schema_name, table_name, column_name, ordinal_position,
    column_default, is_nullable, data_type, character_maximum_length, numeric_precision, numeric_scale, remarks
FROM svv_columns;

CREATE VIEW svv_redshift_columns AS
SELECT database_name, schema_name, table_name, column_name, position AS ordinal_position, full_type AS data_type,
    column_default, CASE WHEN required THEN 'NO' ELSE 'YES' END::varchar AS is_nullable, encoding, distkey, sortkey,
    column_acl, remarks
FROM pg_redshift.columns;

CREATE VIEW pg_table_def AS
SELECT schema_name AS schemaname, table_name AS tablename, column_name AS "column", full_type AS type, encoding,
    distkey, sortkey, required AS "notnull"
FROM pg_redshift.columns WHERE pg_table_is_visible(oid);

CREATE VIEW svv_tables AS
SELECT database_name AS table_catalog, schema_name AS table_schema, table_name,
    CASE WHEN is_view THEN 'VIEW' WHEN is_temporary THEN 'LOCAL TEMPORARY' ELSE 'BASE TABLE' END::varchar AS table_type,
    obj_description(oid, 'pg_class')::varchar AS remarks
FROM pg_redshift.relations;

CREATE VIEW svv_all_tables AS
SELECT database_name, schema_name, table_name, CASE WHEN is_view THEN 'VIEW' ELSE 'TABLE' END::varchar AS table_type,
    obj_description(oid, 'pg_class')::varchar AS remarks
FROM pg_redshift.relations;
CREATE VIEW svv_redshift_tables AS SELECT * FROM svv_all_tables;

CREATE VIEW svv_all_schemas AS
SELECT current_database()::varchar AS database_name, pg_redshift.whole(nspname) AS schema_name,
    nspowner::int AS schema_owner, 'local'::varchar AS schema_type
FROM pg_namespace WHERE nspname !~ '^pg_(redshift|toast|temp)';
CREATE VIEW svv_redshift_schemas AS SELECT * FROM svv_all_schemas;

CREATE FUNCTION pg_redshift.count_rows(regclass) RETURNS bigint STABLE LANGUAGE plpgsql
AS $$ DECLARE total bigint; BEGIN EXECUTE 'SELECT count(*) FROM ' || $1 INTO total; RETURN total; END $$;
-- Redshift leaves empty tables out of this view.
CREATE VIEW svv_table_info AS
SELECT database_name AS database, schema_name AS schema, oid::int AS table_id, table_name AS "table",
    coalesce(
        (SELECT 'KEY(' || column_name || ')' FROM pg_redshift.columns c WHERE c.oid = r.oid AND distkey),
        upper(nullif(pg_redshift.trait(oid, 0, 'diststyle'), 'auto')), 'AUTO(ALL)') AS diststyle,
    coalesce((SELECT column_name FROM pg_redshift.columns c WHERE c.oid = r.oid AND sortkey = 1), 'AUTO(SORTKEY)')
        AS sortkey1,
    pg_redshift.count_rows(oid)::numeric(38, 0) AS tbl_rows
FROM pg_redshift.relations r
WHERE CASE WHEN NOT is_view AND schema_name !~ '^(pg_catalog|information_schema)$'
    THEN pg_redshift.count_rows(oid) > 0 END;

CREATE VIEW stv_db_isolation_level AS
SELECT current_database()::varchar AS db_name, 'Snapshot Isolation'::varchar AS isolation_level;

CREATE TABLE pg_redshift.load_errors (
    query_id bigint, transaction_id bigint, session_id int, table_id int, start_time timestamp DEFAULT localtimestamp,
    file_name text, line_number bigint, column_name text, column_type text, column_length text, error_code int,
    error_message text
);
CREATE FUNCTION pg_redshift.pad(text, int) RETURNS bpchar IMMUTABLE RETURN bpchar(coalesce($1, '')::bpchar, $2 + 4, true);
CREATE VIEW sys_load_error_detail AS
SELECT 100 AS user_id, query_id, transaction_id, session_id,
    pg_redshift.pad(current_database(), 64) AS database_name, table_id, start_time,
    pg_redshift.pad(file_name, 256) AS file_name, line_number, pg_redshift.pad(column_name, 127) AS column_name,
    pg_redshift.pad(column_type, 10) AS column_type, pg_redshift.pad(column_length, 10) AS column_length,
    0 AS position, error_code, pg_redshift.pad(error_message, 512) AS error_message
FROM pg_redshift.load_errors;
CREATE VIEW stl_load_errors AS
SELECT user_id AS userid, table_id AS tbl, start_time AS starttime, session_id AS session, query_id::int AS query,
    file_name AS filename, line_number, column_name AS colname, column_type AS type, column_length AS col_length,
    position, error_code AS err_code, pg_redshift.pad(error_message, 100) AS err_reason
FROM sys_load_error_detail;
