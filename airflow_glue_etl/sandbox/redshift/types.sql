-- Gives PostgreSQL Redshift's types and casts. What users name goes in pg_catalog, the rest in pg_redshift.
SET allow_system_table_mods = on;
CREATE SCHEMA pg_redshift;
SET search_path = pg_catalog;

-- Being immutable, a call with a constant fails while planning, even if there are no rows.
CREATE FUNCTION pg_redshift.refuse(message text) RETURNS text IMMUTABLE LANGUAGE plpgsql
AS $$ BEGIN RAISE EXCEPTION '%', message; END $$;

-- VARCHAR(n) counts bytes, and CHAR(n) takes single-byte characters only. The type modifier is n + 4.
CREATE FUNCTION pg_redshift.cut(value text, size int, explicit bool) RETURNS varchar IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
    IF NOT explicit AND octet_length(rtrim(value)) > size THEN
        RAISE EXCEPTION 'value too long for type character varying(%)', size;
    END IF;
    WHILE octet_length(value) > size LOOP
        value := left(value, -((octet_length(value) - size + 3) / 4));
    END LOOP;
    RETURN value;
END $$;
-- The support function spares a widened table its rewrite, after which older snapshots would see it empty.
CREATE FUNCTION pg_redshift.fit_varchar(varchar, int, bool) RETURNS varchar IMMUTABLE SUPPORT varchar_support
RETURN CASE WHEN octet_length($1) > $2 - 4 THEN pg_redshift.cut($1, $2 - 4, $3) ELSE $1 END;
CREATE FUNCTION pg_redshift.fit_char(bpchar, int, bool) RETURNS bpchar IMMUTABLE
RETURN CASE WHEN octet_length($1::text) > length($1::text)
    THEN pg_redshift.refuse('Only ASCII characters are allowed in fixed length strings: ' || $1)::bpchar
    ELSE bpchar($1, $2, $3) END;
UPDATE pg_cast SET castfunc = 'pg_redshift.fit_varchar'::regproc
WHERE castsource = 'varchar'::regtype AND casttarget = castsource;
UPDATE pg_cast SET castfunc = 'pg_redshift.fit_char'::regproc
WHERE castsource = 'bpchar'::regtype AND casttarget = castsource;

-- A DECIMAL of 19 digits is kept in 64 bits. The type modifier is (precision << 16 | scale) + 4.
CREATE FUNCTION pg_redshift.fit_64_bits(numeric, scale int) RETURNS numeric IMMUTABLE STRICT LANGUAGE plpgsql AS $$
BEGIN
    IF $1 * 10::numeric ^ $2 NOT BETWEEN -9223372036854775808 AND 9223372036854775807 THEN
        RAISE EXCEPTION 'Numeric data overflow (result precision)';
    END IF;
    RETURN $1;
END $$;
CREATE FUNCTION pg_redshift.fit_numeric(numeric, int) RETURNS numeric IMMUTABLE
RETURN CASE ($2 - 4) >> 16 WHEN 19 THEN pg_redshift.fit_64_bits("numeric"($1, $2), ($2 - 4) & 65535)
    ELSE "numeric"($1, $2) END;
UPDATE pg_cast SET castfunc = 'pg_redshift.fit_numeric'::regproc
WHERE castsource = 'numeric'::regtype AND casttarget = castsource;

-- SUPER is text. A tab in front marks JSON; without it the value came from a bare literal, and is a string.
-- VARBYTE is bytea with a size.
DO $$
DECLARE
    name text; base text; sized text;
BEGIN
    FOR name, base, sized IN
        VALUES ('super', 'text', ''), ('varbyte', 'bytea', ', TYPMOD_IN = varbittypmodin, TYPMOD_OUT = varbittypmodout')
    LOOP
        EXECUTE format($sql$
            CREATE TYPE %1$s;
            CREATE FUNCTION pg_redshift.%1$s_in(cstring) RETURNS %1$s IMMUTABLE STRICT LANGUAGE internal AS '%2$sin';
            CREATE FUNCTION pg_redshift.%1$s_out(%1$s) RETURNS cstring IMMUTABLE STRICT LANGUAGE internal AS '%2$sout';
            CREATE TYPE %1$s (INPUT = pg_redshift.%1$s_in, OUTPUT = pg_redshift.%1$s_out, LIKE = %2$s %3$s)
        $sql$, name, base, sized);
    END LOOP;
END $$;

CREATE CAST (varbyte AS bytea) WITHOUT FUNCTION AS IMPLICIT;
CREATE CAST (bytea AS varbyte) WITHOUT FUNCTION AS ASSIGNMENT;
CREATE FUNCTION pg_redshift.fit_varbyte(varbyte, int, bool) RETURNS varbyte IMMUTABLE
RETURN CASE WHEN octet_length($1) > $2
    THEN pg_redshift.refuse('value too long for type binary varying: ' || octet_length($1) || ' bytes')::varbyte
    ELSE $1 END;
CREATE CAST (varbyte AS varbyte) WITH FUNCTION pg_redshift.fit_varbyte AS IMPLICIT;

CREATE FUNCTION pg_redshift.to_json(super) RETURNS json IMMUTABLE
RETURN CASE WHEN ascii(textin(pg_redshift.super_out($1))) = 9 THEN substr(textin(pg_redshift.super_out($1)), 2)::json
    ELSE to_json(textin(pg_redshift.super_out($1))) END;
CREATE FUNCTION pg_redshift.to_super(json) RETURNS super IMMUTABLE
RETURN pg_redshift.super_in(textout(E'\t' || $1::text));
CREATE FUNCTION pg_redshift.compare_super(super, super) RETURNS int IMMUTABLE STRICT
RETURN jsonb_cmp(pg_redshift.to_json($1)::jsonb, pg_redshift.to_json($2)::jsonb);

-- A scalar goes into SUPER as it is. Coming out as another type than it went in, it is NULL.
DO $$
DECLARE
    name text; kind text; via text;
BEGIN
    FOR name, kind, via IN VALUES
        ('varchar', 'string', 'text'), ('text', 'string', 'text'), ('bool', 'boolean', 'bool'),
        ('int2', 'number', 'numeric'), ('int4', 'number', 'numeric'), ('int8', 'number', 'numeric'),
        ('numeric', 'number', 'numeric'), ('float8', 'number', 'numeric')
    LOOP
        EXECUTE format($sql$
            CREATE FUNCTION pg_redshift.wrap(%1$s) RETURNS super IMMUTABLE RETURN pg_redshift.to_super(to_json($1));
            CREATE CAST (%1$s AS super) WITH FUNCTION pg_redshift.wrap(%1$s) AS ASSIGNMENT;
            CREATE FUNCTION pg_redshift.unwrap_%1$s(super) RETURNS %1$s IMMUTABLE
            RETURN CASE WHEN json_typeof(pg_redshift.to_json($1)) IN (%2$L, CASE %2$L WHEN 'string' THEN 'number' END)
                THEN (pg_redshift.to_json($1) #>> '{}')::%3$s::%1$s END;
            CREATE CAST (super AS %1$s) WITH FUNCTION pg_redshift.unwrap_%1$s AS ASSIGNMENT
        $sql$, name, kind, via);
    END LOOP;
END $$;

-- VARCHARs compare, join and group as CHARs do, without their trailing spaces. SUPERs compare by content.
DO $$
DECLARE
    symbol text; name text; mirror text; estimate text; joins text;
BEGIN
    FOR symbol, name, mirror, estimate, joins IN VALUES
        ('=', 'eq', '=', 'eq', ', HASHES, MERGES'), ('<>', 'ne', '<>', 'neq', ''),
        ('<', 'lt', '>', 'scalarlt', ''), ('<=', 'le', '>=', 'scalarle', ''),
        ('>', 'gt', '<', 'scalargt', ''), ('>=', 'ge', '<=', 'scalarge', '')
    LOOP
        EXECUTE format($sql$
            CREATE FUNCTION pg_redshift.%2$s(varchar, varchar) RETURNS bool IMMUTABLE STRICT
            LANGUAGE internal AS 'bpchar%2$s';
            CREATE OPERATOR %1$s (LEFTARG = varchar, RIGHTARG = varchar, FUNCTION = pg_redshift.%2$s,
                COMMUTATOR = %3$s, RESTRICT = %4$ssel, JOIN = %4$sjoinsel %5$s);
            CREATE FUNCTION pg_redshift.%2$s(super, super) RETURNS bool IMMUTABLE STRICT
            RETURN pg_redshift.compare_super($1, $2) %1$s 0;
            CREATE OPERATOR %1$s (LEFTARG = super, RIGHTARG = super, FUNCTION = pg_redshift.%2$s);
            CREATE FUNCTION pg_redshift.%2$s(super, numeric) RETURNS bool IMMUTABLE RETURN $1::numeric %1$s $2;
            CREATE OPERATOR %1$s (LEFTARG = super, RIGHTARG = numeric, FUNCTION = pg_redshift.%2$s);
            CREATE FUNCTION pg_redshift.%2$s(bool, int) RETURNS bool IMMUTABLE RETURN $1::int %1$s $2;
            CREATE OPERATOR %1$s (LEFTARG = bool, RIGHTARG = int, FUNCTION = pg_redshift.%2$s)
        $sql$, symbol, name, mirror, estimate, joins);
    END LOOP;
END $$;
CREATE FUNCTION pg_redshift.compare(varchar, varchar) RETURNS int IMMUTABLE STRICT LANGUAGE internal AS 'bpcharcmp';
CREATE FUNCTION pg_redshift.hash(varchar) RETURNS int IMMUTABLE STRICT LANGUAGE internal AS 'hashbpchar';
CREATE OPERATOR CLASS unpadded_ops DEFAULT FOR TYPE varchar USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 pg_redshift.compare(varchar, varchar);
CREATE OPERATOR CLASS unpadded_ops DEFAULT FOR TYPE varchar USING hash AS
    OPERATOR 1 =, FUNCTION 1 pg_redshift.hash(varchar);
CREATE OPERATOR CLASS super_ops DEFAULT FOR TYPE super USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 pg_redshift.compare_super(super, super);

-- A CHAR that meets a VARCHAR becomes one. With both ways implicit, PostgreSQL could not choose a comparison.
UPDATE pg_cast SET castcontext = 'a' WHERE castsource = 'varchar'::regtype AND casttarget = 'bpchar'::regtype;

-- Booleans convert to and from integers, never to or from text.
DELETE FROM pg_cast WHERE castsource = 'bool'::regtype AND casttarget::regtype::text ~ 'char|text';
UPDATE pg_cast SET castcontext = 'a' WHERE 'bool'::regtype IN (castsource, casttarget) AND castcontext = 'e';
DO $$
DECLARE
    name regtype;
BEGIN
    FOREACH name IN ARRAY '{varchar, bpchar, text}'::regtype[] LOOP
        EXECUTE format($sql$
            CREATE FUNCTION pg_redshift.from_bool_%2$s(bool) RETURNS %1$s IMMUTABLE
            RETURN pg_redshift.refuse('cannot cast type boolean to %1$s');
            CREATE CAST (bool AS %1$s) WITH FUNCTION pg_redshift.from_bool_%2$s;
            CREATE FUNCTION pg_redshift.to_bool(%1$s) RETURNS bool IMMUTABLE
            RETURN pg_redshift.refuse('cannot cast type %1$s to boolean') IS NULL;
            CREATE CAST (%1$s AS bool) WITH FUNCTION pg_redshift.to_bool(%1$s)
        $sql$, name, name::oid);
    END LOOP;
    FOREACH name IN ARRAY '{int2, int8}'::regtype[] LOOP
        EXECUTE format($sql$
            CREATE FUNCTION pg_redshift.from_bool_%1$s(bool) RETURNS %1$s IMMUTABLE RETURN $1::int;
            CREATE CAST (bool AS %1$s) WITH FUNCTION pg_redshift.from_bool_%1$s AS ASSIGNMENT;
            CREATE FUNCTION pg_redshift.to_bool(%1$s) RETURNS bool IMMUTABLE RETURN $1 <> 0;
            CREATE CAST (%1$s AS bool) WITH FUNCTION pg_redshift.to_bool(%1$s) AS ASSIGNMENT
        $sql$, name);
    END LOOP;
END $$;

-- A float becomes text with 15 digits, which may not be enough to read it back.
CREATE FUNCTION pg_redshift.float_text(float8) RETURNS varchar IMMUTABLE STRICT SET extra_float_digits = 0
RETURN textin(float8out($1));
CREATE CAST (float8 AS varchar) WITH FUNCTION pg_redshift.float_text AS ASSIGNMENT;
