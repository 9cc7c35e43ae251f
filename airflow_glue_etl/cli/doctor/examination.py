"""Which checks a project's pipelines call for. Each is run once, however many of them share its subject."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.cli.doctor import buckets, identity
from airflow_glue_etl.cli.doctor.findings import Check, Finding
from airflow_glue_etl.cli.doctor.warehouse import WarehouseChecks
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.pipeline.run_plan import Progress
from airflow_glue_etl.pipeline.sources import source_of
from airflow_glue_etl.pipeline.targets import target_of
from airflow_glue_etl.pipeline.targets.table import RedshiftTarget
from airflow_glue_etl.redshift.warehouse import Address, Warehouse
from airflow_glue_etl.runtime.s3 import split_url

_GATES = ("credentials", "warehouse")
"""Once one of these has failed, the pipeline's later checks would only repeat its error."""


def examine(
    pipelines: Sequence[Pipeline], clients: Callable[[Pipeline], Clients], progress: Progress
) -> Iterator[Finding]:
    found: dict[tuple[Clients, str, str], Finding] = {}
    roots = [pipeline.root for pipeline in pipelines]

    @cache
    def warehouse(aws: Clients, address: Address) -> WarehouseChecks:
        return WarehouseChecks(Warehouse(aws, address))

    for pipeline in pipelines:
        aws = clients(pipeline)
        for check in (*_of_account(aws, pipeline, roots), *_of_warehouse(pipeline, partial(warehouse, aws))):
            if (key := (aws, check.name, check.subject)) not in found:
                progress(f"Checking {check.name}: {check.subject}")
                found[key] = check.run()
                yield found[key]
            if check.name in _GATES and found[key].status == "failed":
                break


def _of_account(aws: Clients, pipeline: Pipeline, roots: Sequence[str]) -> Iterator[Check]:
    target, staging = target_of(pipeline), pipeline.aws.staging
    redshift = target.warehouse
    yield Check("credentials", "AWS", partial(identity.credentials, aws))
    if role := pipeline.aws.role:
        yield Check("Glue role", role, partial(identity.role, aws, role, ["glue.amazonaws.com"]), "iam:GetRole")
    if redshift and (role := redshift.copy_role) and role != "default":
        role = role.partition(",arn:")[0]  # Redshift takes on the first of a chain.
        yield Check("COPY role", role, partial(identity.role, aws, role, ["redshift.amazonaws.com"]), "iam:GetRole")
    name = "staging for COPY" if redshift else "staging"
    yield Check(name, staging, partial(buckets.bucket, aws, staging, is_copied=bool(redshift)))
    needs = "s3:GetLifecycleConfiguration and s3:GetBucketVersioning"
    yield Check("lifecycle", staging, partial(buckets.lifecycle, aws, staging, roots), needs)
    for url in filter(None, [source_of(pipeline).folder, target.folder]):
        yield Check("bucket", split_url(url)[0], partial(buckets.bucket, aws, url, is_copied=False))


def _of_warehouse(pipeline: Pipeline, checks_at: Callable[[Address], WarehouseChecks]) -> Iterator[Check]:
    if not isinstance(target := target_of(pipeline), RedshiftTarget):
        return
    address, table = target.address, target.table.table
    checks, user = checks_at(address), address.db_user or address.secret_arn
    place = f"{address} as {user}" if user else str(address)
    yield Check("warehouse", place, checks.sign_in)
    yield Check("collation", str(address), checks.collation)
    yield Check("temporary tables", place, checks.temporary_tables)
    yield Check("schema", f"{table.schema} in {place}", partial(checks.schema, table.schema))
    yield Check("table", f"{table} in {place}", partial(checks.owner, table))
