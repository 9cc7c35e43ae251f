"""Whether Python's `strptime` would read a text, answered without sending each row to Python where that can be."""

import re
from datetime import datetime

from pyspark.sql import Column
from pyspark.sql import functions as F

# Each field takes what `strptime` takes, trying lengths in the same order. An empty named group notes a fact.
_LEAP_YEAR = r"\d\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00"
_FIELDS = {
    "%Y": rf"0000(?<year0>)|(?:{_LEAP_YEAR})(?<leap>)|\d{{4}}",
    "%m": r"(?:11|0?[469])(?<short>)|0?2(?<february>)|1[02]|0?[1-9]",
    "%d": r"31(?<day31>)|30(?<day30>)|29(?<day29>)|[12]\d|[0 ]?[1-9]",
    "%H": r"2[0-3]|[01]\d|\d",
    "%M": r"[0-5]\d|\d",
    "%S": r"6[01](?<second60>)|[0-5]\d|\d",
    "%f": r"[0-9]{1,6}",
    "%%": "%",
}
# A back reference matches only if its group took part, so these rule out the dates that no calendar has.
_IMPOSSIBLE = (
    ({"%Y"}, r"\k<year0>"),
    ({"%S"}, r"\k<second60>"),
    ({"%m", "%d"}, r"\k<short>\k<day31>|\k<february>(?:\k<day30>|\k<day31>)"),
)


def matches_format(text: Column, time_format: str) -> Column:
    parts = re.findall(r"%.|\s+|.", time_format)
    if any(part.startswith("%") and part not in _FIELDS for part in parts):
        return _asking_python(text, time_format)
    pattern = "".join(
        f"(?:{_FIELDS[part]})" if part in _FIELDS else r"\s+" if part.isspace() else re.escape(part) for part in parts
    )
    impossible = [rule for fields, rule in _IMPOSSIBLE if fields <= {*parts}]
    if {"%m", "%d"} <= {*parts}:
        impossible.append(r"\k<february>\k<day29>" + (r"(?!\k<leap>)" if "%Y" in parts else ""))
    # Atomic, because `strptime` does not go back to try another reading when text is left over.
    return text.rlike(rf"(?iU)^(?>{pattern})\z" + "".join(f"(?!{rule})" for rule in impossible))


def _asking_python(text: Column, time_format: str) -> Column:
    def is_readable(value: str | None) -> bool:
        try:
            return value is not None and bool(datetime.strptime(value, time_format))  # noqa: DTZ007
        except ValueError:
            return False

    return F.udf(is_readable, "boolean")(text)
