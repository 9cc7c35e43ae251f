from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from airflow_glue_etl.airflow_support.links import ConsoleLink
from airflow_glue_etl.operators.base import AWS_TEMPLATE_FIELDS, AwsWorkOperator

if TYPE_CHECKING:
    from airflow_glue_etl.airflow_support.compat import Context
    from airflow_glue_etl.aws.clients import Clients
    from airflow_glue_etl.aws.waiting import Attempt, Work


class CrawlAndWait(AwsWorkOperator):
    """Run a Glue crawler, and succeed only on a crawl that began after this task did.

    Returns the crawler's `tables` and the `changes` to them.

    :param crawler_name: The crawler. Without a definition it must exist, and is never changed.
    :param definition: The fields of Glue's CreateCrawler. The crawler and its database are created if they are
        missing, and the crawler is updated if it differs.
    """

    template_fields: Sequence[str] = ("crawler_name", "definition", *AWS_TEMPLATE_FIELDS)
    operator_extra_links = (ConsoleLink(),)
    ui_color = "#ede4fb"

    def __init__(self, *, crawler_name: str, definition: dict[str, Any] | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.crawler_name = crawler_name
        self.definition = definition

    def work(self, context: Context, aws: Clients, attempt: Attempt) -> Work:
        from airflow_glue_etl.glue.crawler_run import CrawlerRun

        return CrawlerRun(aws, attempt, self.crawler_name, self.definition)
