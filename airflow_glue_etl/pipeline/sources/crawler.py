"""The crawler and classifiers that a pipeline's configuration asks for, in Glue's own terms."""

import json
from hashlib import sha256
from typing import Any

from airflow_glue_etl.config import Classifier, Pipeline
from airflow_glue_etl.glue.catalog import CrawledTable
from airflow_glue_etl.runtime.errors import PermanentError

_NOT_DATA = ("_*", "**/_*", ".*", "**/.*", "_temporary/**", "**/_temporary/**", "**_$folder$")
_SIDECARS = ("manifest", "**/manifest", "**.csv.metadata", "**.txt.metadata")
_RECRAWL = {"everything": "CRAWL_EVERYTHING", "new_folders": "CRAWL_NEW_FOLDERS_ONLY"}
_TABLES_LISTED = 10
_ON_DELETE = {"deprecate": "DEPRECATE_IN_DATABASE", "delete": "DELETE_FROM_DATABASE", "log": "LOG"}


def crawler_definition(pipeline: Pipeline, targets: dict[str, Any]) -> dict[str, Any]:
    """CreateCrawler's fields."""
    crawler = pipeline.crawler
    return {
        "Role": pipeline.aws.role,
        "DatabaseName": pipeline.catalog_database,
        "Targets": targets,
        "Classifiers": [classifier_request(pipeline, classifier)[0] for classifier in crawler.classifiers],
        "RecrawlPolicy": {"RecrawlBehavior": _RECRAWL[crawler.recrawl]},
        "SchemaChangePolicy": {
            "UpdateBehavior": "LOG" if crawler.on_schema_change == "log" else "UPDATE_IN_DATABASE",
            "DeleteBehavior": _ON_DELETE[crawler.on_delete],
        },
        "Configuration": json.dumps({"Version": 1.0, **_configuration(pipeline)}),
        **crawler.options,
    }


def exclusions(pipeline: Pipeline) -> list[str]:
    # Glue lets nobody edit the targets of a crawler that reads only new folders.
    sidecars = _SIDECARS if pipeline.crawler.recrawl == "everything" else ()
    return [*pipeline.source.exclude, *_NOT_DATA, *sidecars]


def roots_one_table(pipeline: Pipeline) -> bool:
    """Whether the crawler is told to make the source's folder one table, whatever its files look like."""
    crawler = pipeline.crawler
    return not crawler.name and crawler.combine_schemas and crawler.table_level is None


def _configuration(pipeline: Pipeline) -> dict[str, Any]:
    crawler, path = pipeline.crawler, pipeline.source.path
    if not path:
        return {}
    level = path.count("/") - 2 if roots_one_table(pipeline) else crawler.table_level
    grouping = {
        **({"TableGroupingPolicy": "CombineCompatibleSchemas"} if crawler.combine_schemas else {}),
        **({"TableLevelConfiguration": level} if level else {}),
    }
    merge = {"CrawlerOutput": {"Tables": {"AddOrUpdateBehavior": "MergeNewColumns"}}}
    return {
        **({"Grouping": grouping} if grouping else {}),
        **(merge if crawler.on_schema_change == "add_columns" else {}),
    }


def classifier_request(pipeline: Pipeline, classifier: Classifier) -> tuple[str, dict[str, Any]]:
    """Its name, and CreateClassifier's request unless it is an existing one.

    The name follows the content, so a classifier is never updated: a changed one is a new one.
    """
    fields: dict[str, Any]
    if csv := classifier.csv:
        header = {"ContainsHeader": "ABSENT", "Header": csv.header} if csv.header else {"ContainsHeader": "PRESENT"}
        kind, fields = "Csv", {"Delimiter": csv.separator, "QuoteSymbol": csv.quote, "Serde": "OpenCSVSerDe", **header}
    elif classifier.json_:
        kind, fields = "Json", {"JsonPath": classifier.json_.path}
    elif xml := classifier.xml:
        kind, fields = "XML", {"Classification": xml.classification, "RowTag": xml.row_tag}
    elif grok := classifier.grok:
        custom = {"CustomPatterns": grok.custom_patterns} if grok.custom_patterns else {}
        kind, fields = "Grok", {"Classification": grok.classification, "GrokPattern": grok.pattern, **custom}
    else:
        return str(classifier.name), {}
    name = f"{pipeline.crawler_name}-{sha256(json.dumps(fields).encode()).hexdigest()[:8]}"
    return name, {f"{kind}Classifier": {"Name": name, **fields}}


def the_table(pipeline: Pipeline, tables: list[CrawledTable]) -> CrawledTable:
    """Of the tables that a crawl left, the one that stands for the source's folder."""
    path, crawler = str(pipeline.source.path), pipeline.crawler_name
    folders = {table["name"]: table["location"].rstrip("/") + "/" for table in tables}
    inside = [table for table in tables if folders[table["name"]].startswith(path)]
    rooted = [table for table in inside if folders[table["name"]] == path and roots_one_table(pipeline)]
    found = rooted[:1] or inside or [table for table in tables if path.startswith(folders[table["name"]])]
    if len(found) == 1:
        return found[0]
    if not found:
        made = ", ".join(f"{table['name']} at {table['location']}" for table in tables[:_TABLES_LISTED]) or "none"
        raise PermanentError(
            f"Crawler {crawler} made no table for {path}. Tables made: {made}. Point the crawler at that path, "
            "and check that its role may read it."
        )
    common = set.intersection(*(set(table["columns"].items()) for table in found))
    lines = [
        f"  {table['name']} at {table['location']}: "
        + (
            ", ".join(f"{name} {kind}" for name, kind in table["columns"].items() if (name, kind) not in common)
            or "the shared columns only"
        )
        for table in found[:_TABLES_LISTED]
    ]
    remedy = (
        "Give the crawler the grouping policy CombineCompatibleSchemas and a table level"
        if pipeline.crawler.name
        else "Remove `crawler.table_level` and `crawler.combine_schemas`"
    )
    raise PermanentError(
        f"Crawler {crawler} made {len(found)} tables of {path}, not one. They differ in:\n"
        + "\n".join(lines)
        + f"\n{remedy}, or leave the odd folders out with `source.exclude`; then delete the extra tables."
    )
