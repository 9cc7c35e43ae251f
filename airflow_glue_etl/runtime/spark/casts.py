"""Spark SQL that casts one column, and gives NULL wherever that would change a value."""

from __future__ import annotations

from dataclasses import dataclass

from airflow_glue_etl.runtime.columns import FLOATS, INTEGERS, MAX_TEXT_BYTES, TEXTS, ColumnType
from airflow_glue_etl.runtime.spark import spellings
from airflow_glue_etl.runtime.spark.rows import literal, matches, quoted, spark_type
from airflow_glue_etl.runtime.spec import ReadOptions

NUMBERS = (*INTEGERS, *FLOATS, "decimal")
TIMESTAMPS = ("timestamp", "timestamptz")
STORED_AS_BYTES = (*TEXTS, "super", "time", "varbyte")

ISO_DATE = r"\d{4}-\d\d-\d\d"
ISO_TIMESTAMP = ISO_DATE + r"[ T]\d\d:\d\d:\d\d(?:\.\d{1,6})?"
STRICT_JSON = "map('allowSingleQuotes', 'false', 'allowNonNumericNumbers', 'false')"


@dataclass(frozen=True)
class Cast:
    name: str
    source: ColumnType | None
    target: ColumnType
    options: ReadOptions
    inherited: bool = False
    """Whether only the table asks for this type. It may have been a guess, so it must not strip `01234` of its zero."""

    @property
    def raw(self) -> str:
        return quoted(self.name)

    @property
    def text(self) -> str:
        return self.raw if self._from_text else f"CAST({self.raw} AS string)"

    @property
    def _from_text(self) -> bool:
        return self.source is None or spark_type(self.source) == "string"

    @property
    def _options(self) -> ReadOptions:
        """Spark spells a typed value its own way, whatever the source's habits."""
        return self.options if self._from_text else ReadOptions(decimal_mark=".", timezone=self.options.timezone)

    @property
    def _zone(self) -> str:
        return self.options.timezone if self.target.kind == "timestamptz" else "UTC"

    @property
    def is_free(self) -> bool:
        """Whether the column is of its type already, so that no value can fail."""
        same = self.source is not None and spark_type(self.source) == spark_type(self.target)
        return same and self.target.kind not in STORED_AS_BYTES

    @property
    def guesses_decimal_mark(self) -> bool:
        return self.target.kind in NUMBERS and not self._options.decimal_mark

    def value(self, tolerant: bool) -> str:
        """Without `tolerant`, only the usual spelling is read, which is many times faster to plan and to run."""
        if self.is_free:
            return self.raw
        if self.target.kind in (*TEXTS, "super", "varbyte"):
            return self._bytes()
        value = f"coalesce({self._usual()}, {self._unusual()})" if tolerant else self._usual()
        return f"CASE WHEN NOT {damage} THEN {value} END" if (damage := self._damage()) else value

    def failed(self, value: str, tolerant: bool) -> str:
        """`value` names the column that holds `self.value(tolerant)`."""
        blank_is_null = tolerant and self.target.kind not in (*TEXTS, "varbyte")
        given = f"{spellings.tidy(self.text)} != ''" if blank_is_null else f"{self.raw} IS NOT NULL"
        return f"({value} IS NULL AND {given})"

    def reason(self) -> str:
        """Why a value failed, in words."""
        kind = self.target.kind
        if kind in (*TEXTS, "super", "varbyte"):
            other = {"super": "is not JSON", "char": "is not plain ASCII"}.get(kind, "holds a NUL character")
            length = f"octet_length({self.raw if kind == 'varbyte' else self.text})"
            why = f"IF({length} > {self._limit}, concat('is ', {length}, ' bytes, over {self._limit}'), '{other}')"
        else:
            why = literal(f"is not a value of type {self.target}")
        if damage := self._damage():
            advice = f"would change in the table's {self.target}; set columns.{self.name}: {self.target} to accept that"
            why = f"IF({damage}, {literal(advice)}, {why})"
        return self.about(why)

    def about(self, what: str) -> str:
        """A sentence of the column's name, its value, and the SQL text `what`."""
        shown = f"IF(length({self.text}) > 60, concat(left({self.text}, 60), '...'), {self.text})"
        return f"concat({literal(f'column {self.name}: ')}, '\"', {shown}, '\" ', {what})"

    def ambiguity(self) -> str | None:
        """Words for a value that can be read in two ways; NULL for others."""
        if self.guesses_decimal_mark:
            condition = spellings.could_be_thousands(self.text, ",")
            advice = 'could have a decimal comma or a thousands comma. Set source.decimal_mark to "," or ".".'
        elif self.target.kind in ("date", *TIMESTAMPS) and self._from_text and not self.options.date_order:
            condition = spellings.could_be_either_order(self.text)
            advice = "could have the day or the month first. Set source.date_order to dmy or mdy."
        else:
            return None
        return f"CASE WHEN {condition} THEN {self.about(literal(advice))} END"

    @property
    def _limit(self) -> int:
        return self.target.size or MAX_TEXT_BYTES

    def _bytes(self) -> str:
        kind, text = self.target.kind, self.text
        if kind == "varbyte":
            value = f"CAST({self.raw if self.source and self.source.kind == kind else text} AS binary)"
            return f"CASE WHEN octet_length({value}) <= {self._limit} THEN {value} END"
        checks = [f"octet_length({text}) <= {self._limit}", f"NOT contains({text}, chr(0))"]
        if kind == "char":
            checks.append(f"octet_length({text}) = length({text})")
        if kind == "super" and self.source != self.target:
            # Spark stops reading after one value, so anything that trails it shows only inside an array.
            checks.append(f"size(from_json(concat('[', {text}, ',0]'), 'array<string>', {STRICT_JSON})) = 2")
        return f"CASE WHEN {' AND '.join(checks)} THEN {text} END"

    def _usual(self) -> str:
        """Spark's own cast, kept to the spellings that it neither rounds nor cuts."""
        kind, text = self.target.kind, self.text
        cast = f"try_cast({text} AS {spark_type(self.target)})"
        point = self._options.decimal_mark != ","
        if kind in (*INTEGERS, "boolean"):
            return cast
        if kind == "decimal":
            pattern = r"-?\d+" + (rf"(?:\.\d{{1,{self.target.scale}}})?" if point and self.target.scale else "")
        elif kind in FLOATS:
            pattern = r"-?\d{1,30}" + (r"(?:\.\d{1,30})?" if point else "")
        elif kind in TIMESTAMPS:
            pattern = ISO_TIMESTAMP + r"(?:Z|[+-]\d\d:\d\d)" + ("?" if self._zone == "UTC" else "")
        else:
            pattern = {"date": ISO_DATE, "time": r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d"}[kind]
        return f"CASE WHEN {self._commonest()} OR {matches(text, pattern)} THEN {cast} END"

    def _commonest(self) -> str:
        """A test for the commonest spelling that costs a fraction of a regular expression. Spark checks the digits."""
        kind, scale = self.target.kind, self.target.scale

        def has(place: int, sign: str) -> str:
            return f"substr(binary({self.text}), {place}, 1) = binary('{sign}')"

        if kind == "date":
            return f"octet_length({self.text}) = 10 AND {has(5, '-')} AND {has(8, '-')}"
        if kind in TIMESTAMPS and self._zone == "UTC":
            return f"octet_length({self.text}) = 19 AND {has(5, '-')} AND {has(17, ':')}"
        if scale in (1, 2) and self._options.decimal_mark != ",":  # too few places to hide a negative exponent
            return has(-scale - 1, ".")
        return "false"

    def _unusual(self) -> str:
        kind = self.target.kind
        if kind in NUMBERS:
            return spellings.number(self.text, self.target, self._options)
        if kind in TIMESTAMPS:
            return spellings.timestamp(self.text, self._options, self._zone)
        if kind == "date":
            return spellings.date(self.text, self._options)
        return spellings.time(self.text) if kind == "time" else spellings.boolean(self.text)

    def _damage(self) -> str | None:
        """Text that is a number only by its looks (a postcode, a phone number), or has more digits than a float."""
        if not self.inherited or self.target.kind not in NUMBERS:
            return None
        pattern = r"-?0\d|\+|\d+[eE]\d"
        if self.target.kind in FLOATS:
            whole, significant = (7, 7) if self.target.kind == "real" else (15, 17)
            pattern += rf"|-?\d{{{whole + 1}}}|-?[0.]*+(?:\d\.?){{{significant}}}[\d.]*[1-9]"
        return f"({self.text} RLIKE {literal(f'^ *(?:{pattern})')})"
