"""Spark SQL that reads numbers, dates and times as people write them.

Each function takes and gives an SQL expression. It gives NULL for text that is not a value, or not exactly one.
"""

from __future__ import annotations

from airflow_glue_etl.runtime.columns import FLOATS, ColumnType
from airflow_glue_etl.runtime.spark.rows import literal, matches, replaced, spark_type
from airflow_glue_etl.runtime.spec import ReadOptions

_MONTHS = (
    "jan(uary)? feb(ruary)? mar(ch)? apr(il)? may june? july? aug(ust)? sep(t|tember)? oct(ober)? nov(ember)? "
    "dec(ember)?"
)
_YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?!\d)"
_OVER_12 = r"(?:1[3-9]|[23]\d)"
_DATE_AND_TIME = (
    r"(?i)^(?:(\d{4})[-/.](\d\d?)[-/.](\d\d?)"
    r"(?:(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,6})0*)?)? ?([AP]M)?"
    r" ?(Z|UTC|GMT|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|[a-z]+/[a-z_/]+)?)?|(?s:.*))\z"
)
# Typographic and full-width forms, and the no-break spaces and apostrophes that group thousands.
_FANCY = "\u2212\uff0d\uff0b\uff0e\uff0c\u00a0\u202f\u2009\u2019" + "".join(map(chr, range(0xFF10, 0xFF1A)))
_PLAIN = "--+.,   '0123456789"


def tidy(text: str) -> str:
    return f"trim(' \\t\\n' FROM translate({text}, {literal(_FANCY)}, {literal(_PLAIN)}))"


def _let(name: str, value: str, body: str) -> str:
    """Computes `value` once. Spark SQL has no other way to name a value inside an expression."""
    return f"transform(array({value}), {name} -> {body})[0]"


def _unsigned(mark: str) -> str:
    """A pattern for numbers with this decimal mark, whose thousands (or lakhs) may be grouped."""
    group = "[, ']" if mark == "." else "[. ']"
    whole = rf"(?:[1-9]\d{{0,2}}(?:{group}\d\d\d?)*{group}\d{{3}}|\d*)"
    return rf"(?=[{mark}]?\d){whole}(?:[{mark}]\d*)?(?:[eE][+-]?\d{{1,3}})?"


def _signed(text: str) -> str:
    """Accountants write -5 as (5) or 5-."""
    return replaced(tidy(text), (r"^\((.*)\)\z|^(.*)-\z", "-$1$2"))


def could_be_thousands(text: str, mark: str) -> str:
    """1,234 is a thousand and more in one country, and a little over one in the next."""
    return matches(_signed(text), rf"[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}")


def has_decimal_comma(text: str) -> str:
    return matches(_signed(text), rf"[+-]?(?!{_unsigned('.')}\z){_unsigned(',')}")


def number(text: str, type_: ColumnType, options: ReadOptions) -> str:
    plain = {".": "translate(_n, \", '\", '')", ",": "translate(_n, \",. '\", '.')"}
    marks = [options.decimal_mark] if options.decimal_mark else [".", ","]
    cases = [f"WHEN {matches('_n', '[+-]?' + _unsigned(mark))} THEN {plain[mark]}" for mark in marks]
    target = spark_type(type_)
    if type_.kind in FLOATS:
        cases.append(f"WHEN {matches('_n', '(?i)nan|[+-]?inf(?:inity)?')} THEN _n")
        overflows = f"_p RLIKE '[0-9]' AND abs(try_cast(_p AS {target})) = double('inf')"
        vanishes = f"_p RLIKE '^[^eE]*[1-9]' AND try_cast(_p AS {target}) = 0"
        exact = f"CASE WHEN NOT ({overflows} OR {vanishes}) THEN try_cast(_p AS {target}) END"
    else:
        digits = replaced("_p", (r"[eE].*|\D", ""))
        places = (
            "length(regexp_extract(_p, '[.]([0-9]*)'))"
            f" - length(regexp_extract({digits}, '(?<!0)(0*+)$'))"
            " - coalesce(try_cast(regexp_extract(_p, '[eE](.*)') AS int), 0)"
        )
        wide = target if type_.kind == "decimal" else "decimal(38,0)"
        exact = (
            f"CASE WHEN {digits} NOT RLIKE '[1-9]' OR {places} <= {type_.scale or 0} "
            f"THEN try_cast(try_cast(_p AS {wide}) AS {target}) END"
        )
    return _let("_p", _let("_n", _signed(text), f"CASE {' '.join(cases)} END"), exact)


def boolean(text: str) -> str:
    """Spark itself knows true, t, yes, y and 1, and their opposites."""
    return f"try_cast({replaced(tidy(text), ('(?i)^on$', 'true'), ('(?i)^off$', 'false'))} AS boolean)"


def _year_first(text: str, date_order: str | None) -> str:
    """Rewrite the date as year, month and day in figures. Without `date_order`, 03/04/2026 is left as it is."""
    day_first, month_first = "$3-$2-$1", "$3-$1-$2"
    if date_order:
        by_order = [(_YEAR_LAST, day_first if date_order == "dmy" else month_first)]
    else:
        by_order = [
            (rf"^(?={_OVER_12}\D){_YEAR_LAST}", day_first),
            (rf"^(?=\d+\D{_OVER_12}\D){_YEAR_LAST}", month_first),
            (r"^0?(\d\d?)[-/.]0?\1[-/.](\d{4})(?!\d)", "$2-$1-$1"),
        ]
    return replaced(
        tidy(text),
        (r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", ""),
        (r"^(\d{4})(\d\d)(\d\d)T?(\d\d)(\d\d)(\d\d)(?!\d)", "$1-$2-$3 $4:$5:$6"),
        (r"^(\d{4})(\d\d)(\d\d)(?!\d)", "$1-$2-$3"),
        (r"(?i)^(\d\d?)(?:st|nd|rd|th)?[-/. ]+([a-z]{3,9})[-/., ]+(\d{4})(?!\d)", day_first),
        (r"(?i)^([a-z]{3,9})[-/. ]+(\d\d?)(?:st|nd|rd|th)?[-/., ]+(\d{4})(?!\d)", month_first),
        *by_order,
    )


def could_be_either_order(text: str) -> str:
    small = r"(0?[1-9]|1[0-2])"
    return f"{_year_first(text, None)} RLIKE " + literal(rf"^{small}[-/.]{small}[-/.]\d{{4}}(?!\d)")


def _with_parts(text: str, date_order: str | None, body: str) -> str:
    """`body` may use `_t`: year, month, day, hour, minute, second, fraction, AM or PM, and zone, each maybe empty."""
    months = ", ".join(f"{matches('_m', f'(?i){month}')}" for month in _MONTHS.split())
    month = _let("_m", "split(_d, '-')[1]", f"array_position(array({months}), true)")
    numbered = f"regexp_replace(_d, '^([0-9]+-)[A-Za-z]+', concat('$1', {month}))"
    figures = f"IF(_d RLIKE '^[0-9]+-[A-Za-z]', {numbered}, _d)"
    parts = replaced(
        _let("_d", _year_first(text, date_order), figures), (_DATE_AND_TIME, "$1|$2|$3|$4|$5|$6|$7|$8|$9|")
    )
    return _let("_t", f"split({parts}, '[|]')", f"CASE WHEN _t[0] != '' THEN {body} END")


_DATE = "concat_ws('-', _t[0], _t[1], _t[2])"
_HOUR = (
    "CASE WHEN _t[7] = '' THEN int(concat('0', _t[3])) "
    "WHEN int(_t[3]) <= 12 THEN int(_t[3]) % 12 + IF(upper(_t[7]) = 'PM', 12, 0) END"
)
_TIME = f"concat({_HOUR}, ':', lpad(_t[4], 2, '0'), ':', lpad(_t[5], 2, '0'), '.', rpad(_t[6], 6, '0'))"


def date(text: str, options: ReadOptions) -> str:
    midnight = f"{_TIME} = '0:00:00.000000'"
    return _with_parts(text, options.date_order, f"CASE WHEN {midnight} THEN try_cast({_DATE} AS date) END")


def timestamp(text: str, options: ReadOptions, zone: str) -> str:
    """`zone` is that of values which name none. Unix times count from 2001 to 2033, where their length tells."""
    named = f"CASE WHEN _t[8] = '' THEN {literal(zone)} WHEN _t[8] LIKE '%/%' THEN _t[8] ELSE upper(_t[8]) END"
    written = _with_parts(
        text, options.date_order, f"try_cast(concat({_DATE}, ' ', {_TIME}, ' ', {named}) AS timestamp)"
    )
    seconds, milliseconds = matches(text, r"1\d{9}(\.\d{1,6})?"), matches(text, r"1\d{12}")
    return (
        f"CASE WHEN {seconds} THEN timestamp_seconds(try_cast({text} AS decimal(16,6))) "
        f"WHEN {milliseconds} THEN timestamp_millis(try_cast({text} AS bigint)) ELSE {written} END"
    )


def time(text: str) -> str:
    moment = f"CASE WHEN _t[3] != '' AND _t[8] = '' THEN try_cast(concat({_DATE}, ' ', {_TIME}) AS timestamp) END"
    parsed = _with_parts(f"concat('2000-01-01 ', {tidy(text)})", None, moment)
    return f"substring_index(CAST({parsed} AS string), ' ', -1)"
