"""The button that leads from a task to its crawler or job run in the AWS console."""

from typing import Any

from airflow_glue_etl.airflow_support import compat


class ConsoleLink(compat.BaseOperatorLink):
    name = "AWS console"
    key = "console_url"

    def get_link(self, operator: Any, *, ti_key: Any) -> str:
        return str(compat.XCom.get_value(key=self.key, ti_key=ti_key) or "")
