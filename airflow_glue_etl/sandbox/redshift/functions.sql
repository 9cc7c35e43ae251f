-- Redshift's functions that PostgreSQL lacks, or types differently.

CREATE FUNCTION getdate() RETURNS timestamp STABLE RETURN date_trunc('second', statement_timestamp()::timestamp);
CREATE FUNCTION db_collation() RETURNS varchar STABLE RETURN 'case_sensitive';
CREATE FUNCTION trunc(timestamp) RETURNS date IMMUTABLE RETURN $1::date;
CREATE FUNCTION last_day(timestamp) RETURNS date IMMUTABLE
RETURN (date_trunc('month', $1) + interval '1 month - 1 day')::date;
CREATE FUNCTION convert_timezone(text, text, timestamp) RETURNS timestamp IMMUTABLE
RETURN $3 AT TIME ZONE $1 AT TIME ZONE $2;
CREATE FUNCTION convert_timezone(text, timestamp) RETURNS timestamp IMMUTABLE RETURN convert_timezone('UTC', $1, $2);
CREATE FUNCTION pg_redshift.span(part text) RETURNS interval STABLE
RETURN CASE part WHEN 'quarter' THEN interval '3 months' ELSE ('1 ' || part)::interval END;
CREATE FUNCTION dateadd(text, bigint, timestamp) RETURNS timestamp STABLE RETURN $3 + $2 * pg_redshift.span($1);
-- DATEDIFF counts the boundaries crossed, and its weeks start on Sunday.
CREATE FUNCTION pg_redshift.boundaries(part text, moment timestamp) RETURNS bigint STABLE
RETURN floor(CASE part
    WHEN 'year' THEN extract(year FROM moment)
    WHEN 'quarter' THEN extract(year FROM moment) * 4 + extract(quarter FROM moment)
    WHEN 'month' THEN extract(year FROM moment) * 12 + extract(month FROM moment)
    ELSE extract(epoch FROM moment - timestamp '1970-01-04') / extract(epoch FROM pg_redshift.span(part)) END);
CREATE FUNCTION datediff(text, timestamp, timestamp) RETURNS bigint STABLE
RETURN pg_redshift.boundaries($1, $3) - pg_redshift.boundaries($1, $2);

CREATE FUNCTION len(text) RETURNS int IMMUTABLE RETURN length($1);
CREATE FUNCTION len(varbyte) RETURNS int IMMUTABLE RETURN length($1);
CREATE FUNCTION charindex(text, text) RETURNS int IMMUTABLE RETURN strpos($2, $1);
CREATE FUNCTION sha2(text, bits int) RETURNS varchar IMMUTABLE
RETURN encode(CASE bits
    WHEN 224 THEN sha224(convert_to($1, 'UTF8'))
    WHEN 384 THEN sha384(convert_to($1, 'UTF8'))
    WHEN 512 THEN sha512(convert_to($1, 'UTF8'))
    ELSE sha256(convert_to($1, 'UTF8')) END, 'hex');
-- CONCAT takes two values and keeps NULL; REGEXP_REPLACE replaces every match.
ALTER FUNCTION concat("any") SET SCHEMA pg_redshift;
CREATE FUNCTION concat(text, text) RETURNS varchar IMMUTABLE RETURN $1 || $2;
ALTER FUNCTION regexp_replace(text, text, text) SET SCHEMA pg_redshift;
CREATE FUNCTION regexp_replace(text, text, text DEFAULT '') RETURNS text IMMUTABLE
RETURN regexp_replace($1, $2, $3, 'g');

CREATE FUNCTION from_hex(text) RETURNS varbyte IMMUTABLE
RETURN decode(repeat('0', length($1) % 2) || $1, 'hex');
CREATE FUNCTION to_hex(varbyte) RETURNS varchar IMMUTABLE RETURN encode($1, 'hex');
CREATE FUNCTION to_varbyte(text, format text) RETURNS varbyte IMMUTABLE
RETURN CASE WHEN lower(format) IN ('utf8', 'utf-8') THEN convert_to($1, 'UTF8') ELSE decode($1, format) END;
CREATE FUNCTION from_varbyte(varbyte, format text) RETURNS varchar IMMUTABLE
RETURN CASE WHEN lower(format) IN ('utf8', 'utf-8') THEN convert_from($1, 'UTF8')
    ELSE replace(encode($1, format), E'\n', '') END;
CREATE FUNCTION pg_redshift.utf8_bytes(varchar) RETURNS varbyte IMMUTABLE RETURN to_varbyte($1, 'utf8');
CREATE CAST (varchar AS varbyte) WITH FUNCTION pg_redshift.utf8_bytes;
CREATE FUNCTION pg_redshift.utf8_text(varbyte) RETURNS varchar IMMUTABLE RETURN from_varbyte($1, 'utf8');
CREATE CAST (varbyte AS varchar) WITH FUNCTION pg_redshift.utf8_text;

CREATE FUNCTION pg_redshift.repeats_attribute(json) RETURNS bool IMMUTABLE STRICT LANGUAGE plpgsql AS $$
BEGIN
    RETURN CASE json_typeof($1)
        WHEN 'object' THEN (SELECT count(DISTINCT key) < count(*) OR bool_or(pg_redshift.repeats_attribute(value))
            FROM json_each($1))
        WHEN 'array' THEN (SELECT bool_or(pg_redshift.repeats_attribute(value)) FROM json_array_elements($1))
    END IS TRUE;
END $$;
CREATE FUNCTION json_parse(text) RETURNS super IMMUTABLE
RETURN pg_redshift.to_super(CASE WHEN pg_redshift.repeats_attribute($1::json)
    THEN pg_redshift.refuse('Invalid input: JSON_PARSE() error: duplicate attribute in ' || left($1, 100))
    ELSE regexp_replace($1::json::text, '("(?:[^"\\]|\\.)*")|\s+', '\1', 'g') END::json);
CREATE FUNCTION json_serialize(super) RETURNS varchar IMMUTABLE
RETURN coalesce(pg_redshift.to_json($1)::varchar(65535), 'null');
CREATE FUNCTION can_json_parse(text) RETURNS bool IMMUTABLE STRICT LANGUAGE plpgsql
AS $$ BEGIN RETURN NOT pg_redshift.repeats_attribute($1::json); EXCEPTION WHEN data_exception THEN RETURN false; END $$;
CREATE FUNCTION is_valid_json(text) RETURNS bool IMMUTABLE RETURN can_json_parse($1) AND $1 !~ '^\s*\[';
CREATE FUNCTION json_typeof(super) RETURNS varchar IMMUTABLE RETURN json_typeof(pg_redshift.to_json($1));
CREATE FUNCTION json_size(super) RETURNS int IMMUTABLE RETURN octet_length(pg_redshift.to_json($1)::text);
CREATE FUNCTION get_array_length(super) RETURNS int IMMUTABLE
RETURN CASE json_typeof($1) WHEN 'array' THEN json_array_length(pg_redshift.to_json($1)) END;
CREATE FUNCTION json_extract_path_text(text, VARIADIC text[]) RETURNS varchar IMMUTABLE RETURN $1::json #>> $2;
CREATE FUNCTION json_extract_array_element_text(text, int) RETURNS varchar IMMUTABLE RETURN $1::json ->> $2;
CREATE FUNCTION json_array_length(text) RETURNS int IMMUTABLE RETURN json_array_length($1::json);
CREATE FUNCTION pg_redshift.navigate(super, VARIADIC text[]) RETURNS super IMMUTABLE
RETURN pg_redshift.to_super(nullif((pg_redshift.to_json($1) #> $2)::text, 'null')::json);

-- SUM and AVG of integers are BIGINT.
ALTER AGGREGATE sum(bigint) SET SCHEMA pg_redshift;
CREATE AGGREGATE sum(bigint) (SFUNC = int8pl, STYPE = bigint);
CREATE FUNCTION pg_redshift.tally(numeric[], anyelement) RETURNS numeric[] IMMUTABLE STRICT LANGUAGE sql
AS 'SELECT ARRAY[$1[1] + $2, $1[2] + 1]';
CREATE FUNCTION pg_redshift.mean(numeric[]) RETURNS bigint IMMUTABLE RETURN div($1[1], nullif($1[2], 0));
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY '{int2, int4, int8}'::text[] LOOP
        EXECUTE format($sql$
            ALTER AGGREGATE avg(%1$s) SET SCHEMA pg_redshift;
            CREATE AGGREGATE avg(%1$s)
                (SFUNC = pg_redshift.tally, STYPE = numeric[], FINALFUNC = pg_redshift.mean, INITCOND = '{0, 0}')
        $sql$, name);
    END LOOP;
END $$;

-- FIRST_VALUE and LAST_VALUE with IGNORE NULLS: a strict aggregate never sees a NULL.
CREATE FUNCTION pg_redshift.former(anyelement, anyelement) RETURNS anyelement STRICT LANGUAGE sql AS 'SELECT $1';
CREATE FUNCTION pg_redshift.latter(anyelement, anyelement) RETURNS anyelement STRICT LANGUAGE sql AS 'SELECT $2';
CREATE AGGREGATE pg_redshift.first_value(anyelement) (SFUNC = pg_redshift.former, STYPE = anyelement);
CREATE AGGREGATE pg_redshift.last_value(anyelement) (SFUNC = pg_redshift.latter, STYPE = anyelement);
CREATE AGGREGATE any_value(anynonarray) (SFUNC = pg_redshift.former, STYPE = anynonarray);

CREATE FUNCTION pg_last_copy_count() RETURNS bigint STABLE
RETURN coalesce(nullif(current_setting('redshift.copy_count', true), ''), '0')::bigint;
CREATE FUNCTION pg_last_copy_id() RETURNS int STABLE
RETURN coalesce(nullif(current_setting('redshift.copy_id', true), ''), '-1')::int;
