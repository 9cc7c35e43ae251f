"""The models as JSON Schema and as the manual's tables of keys."""

import json
from collections.abc import Iterator
from datetime import timedelta
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from airflow_glue_etl.config.pipeline import PLACEMENT, Pipeline
from airflow_glue_etl.config.problems import section_in, yaml_keys
from airflow_glue_etl.config.section import Section

_PLACEHOLDER = {"type": "string", "pattern": r"\$\{|\{\{"}
_SHORT_FORMS: dict[str, dict[str, Any]] = {
    "Arrival": {"enum": [True, False, "yes", "no", "on", "off"]},
    "Callback": {"type": "string"},
    "Classifier": {"type": "string"},
    "Column": {"type": ["string", "null"]},
    "Crawler": {"const": "never"},
}
_FOR_EACH = {
    "description": "Makes this file a template: one pipeline for each name, which `${item}` stands for.",
    "type": ["array", "object", "string"],
    "additionalProperties": {"anyOf": [{"$ref": "#/$defs/Pipeline"}, {"type": "null"}]},
}


def json_schema() -> dict[str, Any]:
    """For one file as it is typed. No key is required, as any may come from `defaults.yaml`."""
    definitions = Pipeline.model_json_schema()["$defs"]
    keys = definitions["Pipeline"]["properties"]
    for name in PLACEMENT:
        del keys[name]
    for name, definition in definitions.items():
        definition.pop("required", None)
        definition["properties"] = {key: _as_typed(value) for key, value in definition["properties"].items()}
        if name in _SHORT_FORMS:
            definitions[name] = {"anyOf": [definition, _SHORT_FORMS[name]]}
    definitions["Pipeline"]["properties"]["for_each"] = _FOR_EACH
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "$ref": "#/$defs/Pipeline", "$defs": definitions}


def _as_typed(schema: dict[str, Any]) -> dict[str, Any]:
    notes = {key: schema[key] for key in ("description", "default") if schema.get(key) is not None}
    forms = [form for choice in schema.get("anyOf", [schema]) for form in _forms(choice)]
    return {**notes, "anyOf": [*forms, {"type": "null"}]}


def _forms(schema: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The ways to write a value: a list as its one item, text as a number, anything as a placeholder."""
    schema = {key: value for key, value in schema.items() if key not in ("title", "description", "default", "format")}
    kind = schema.get("type")
    if kind == "array":
        item = {"anyOf": list(_forms(schema["items"]))}
        yield from ({**schema, "items": {"anyOf": [item, {"type": "null"}]}}, item)
    elif kind == "object" and isinstance(schema.get("additionalProperties"), dict):
        yield {"type": "object", "additionalProperties": {"anyOf": list(_forms(schema["additionalProperties"]))}}
    elif kind == "string" and "enum" not in schema:
        yield {**schema, "type": ["string", "number", "boolean"]}
    elif kind != "null":
        yield schema
        if kind in ("string", "integer", "number", "boolean"):
            yield _PLACEHOLDER
        if kind in ("number", "boolean"):
            yield {"type": "string", "pattern": "%$" if kind == "number" else "^(yes|no|on|off)$"}


def key_tables() -> str:
    return "\n\n".join(_tables(Pipeline, "", set()))


def _tables(model: type[Section], path: str, told: set[type[Section]]) -> Iterator[str]:
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    keys = sorted(yaml_keys(model), key=lambda key: key not in model.__annotations__ and model is Pipeline)
    rows = [f"| `{key}` | {_default(fields[key])} | {_meaning(fields[key])} |" for key in keys]
    yield f"### `{path}`\n\n{model.__doc__}" if path else "### Top level"
    yield "\n".join(["| Key | Default | Meaning |", "|---|---|---|", *rows])
    for key in keys:
        if (section := section_in(fields[key].annotation)) and section not in told:
            told.add(section)
            yield from _tables(section, f"{path}.{key}".lstrip("."), told)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "" if "By default" in (field.description or "") else "required"
    if field.default is None or field.default_factory:
        return ""
    if isinstance(field.default, timedelta):
        return f"`{field.default // timedelta(minutes=1)}m`"
    return f"`{field.default if isinstance(field.default, str) else json.dumps(field.default)}`"


def _meaning(field: FieldInfo) -> str:
    choices = ", ".join(f"`{choice}`" for choice in _choices(field.annotation))
    return f"{field.description} One of {choices}." if choices else str(field.description)


def _choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]
