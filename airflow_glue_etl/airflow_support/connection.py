"""boto3 clients from an Airflow connection, by way of the Amazon provider."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from airflow_glue_etl.aws.clients import Clients


@dataclass(frozen=True)
class AwsConnection:
    aws_conn_id: str | None = "aws_default"
    region_name: str | None = None
    verify: bool | str | None = None
    botocore_config: dict[str, Any] | None = None

    def clients(self) -> Clients:
        """Reads the connection now. All clients share one session, so a role is assumed once."""
        from airflow.providers.amazon.aws.hooks.base_aws import AwsBaseHook
        from botocore.config import Config

        from airflow_glue_etl.aws.clients import Clients

        hook = AwsBaseHook(self.aws_conn_id, self.verify, self.region_name, config=self.botocore_config)
        session: Any = hook.get_session(region_name=hook.region_name)

        def client(service: str, resend: bool) -> Any:
            config = hook.config if resend else hook.config.merge(Config(retries={"total_max_attempts": 1}))
            endpoint = hook.conn_config.get_service_endpoint_url(service)
            return session.client(service, endpoint_url=endpoint, config=config, verify=hook.verify)

        return Clients(client)
