"""Grok classifiers, with the commonest of Glue's built-in patterns."""

import re

from airflow_glue_etl.sandbox.glue.crawl.schemas import FoundSchema
from airflow_glue_etl.sandbox.protocol import Json, invalid

_REFERENCE = re.compile(r"%\{(\w+)(?::([^:}]+))?(?::(\w+))?}")
_TYPES = {"long": "bigint", "short": "smallint", "byte": "tinyint"}
_PATTERNS = {
    "DATA": r".*?",
    "GREEDYDATA": r".*",
    "HOSTNAME": r"[\w-]+(?:\.[\w-]+)*",
    "HTTPDATE": r"\d\d/\w{3}/\d{4}:%{TIME} [-+]\d{4}",
    "INT": r"[-+]?\d+",
    "IP": r"%{IPV4}|[0-9A-Fa-f]*:[0-9A-Fa-f:.]+",
    "IPORHOST": r"%{IP}|%{HOSTNAME}",
    "IPV4": r"\d{1,3}(?:\.\d{1,3}){3}",
    "LOGLEVEL": r"(?i:trace|debug|info|notice|warn(?:ing)?|err(?:or)?|crit(?:ical)?|fatal|severe|alert)",
    "MONTH": r"[A-Z][a-z]{2,8}",
    "MONTHDAY": r"\d\d?",
    "MONTHNUM": r"\d\d?",
    "NOTSPACE": r"\S+",
    "NUMBER": r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)",
    "POSINT": r"[1-9]\d*",
    "QS": r"%{QUOTEDSTRING}",
    "QUOTEDSTRING": r'"(?:\\.|[^\\"])*"',
    "SPACE": r"\s*",
    "SYSLOGTIMESTAMP": r"%{MONTH} +%{MONTHDAY} %{TIME}",
    "TIME": r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?",
    "TIMESTAMP_ISO8601": r"\d{4}-\d\d-\d\d[T ]%{TIME}(?:Z|[-+]\d\d:?\d\d)?",
    "URIPATH": r"/[^\s?#]*",
    "URIPATHPARAM": r"/\S*",
    "USER": r"[\w.-]+",
    "USERNAME": r"[\w.-]+",
    "UUID": r"[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}",
    "WORD": r"\w+",
    "YEAR": r"\d{4}",
}


def grok_schema(text: str, classifier: Json) -> FoundSchema | None:
    custom = (line.split(maxsplit=1) for line in classifier.get("CustomPatterns", "").splitlines() if line.strip())
    patterns = _PATTERNS | dict(custom)
    columns: dict[str, str] = {}

    def expand(reference: re.Match[str]) -> str:
        name, column, kind = reference.groups()
        if name not in patterns:
            raise invalid(f"The sandbox does not know the Grok pattern {name}. Define it in CustomPatterns.")
        if column:
            columns[column.lower()] = _TYPES.get(kind, kind or "string")
        return f"(?:{_REFERENCE.sub(expand, patterns[name])})"

    expression = re.compile(_REFERENCE.sub(expand, classifier["GrokPattern"]))
    lines = [line for line in text.splitlines()[:100] if line]
    if not lines or not all(expression.match(line) for line in lines):
        return None
    serde = {
        "SerializationLibrary": "com.amazonaws.glue.serde.GrokSerDe",
        "Parameters": {"input.format": classifier["GrokPattern"]},
    }
    return FoundSchema(classifier["Classification"], columns, {"grokPattern": classifier["GrokPattern"]}, serde)
