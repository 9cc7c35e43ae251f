"""What each role must be allowed for its pipelines. An action is on `*` only where IAM has no resource type for it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from airflow_glue_etl.cli.iam.policy import ArnScope, Policy
from airflow_glue_etl.cli.iam.reach import Reach
from airflow_glue_etl.cli.iam.tasks import allow_tasks, use_connections
from airflow_glue_etl.config import Pipeline, Quality, Redshift
from airflow_glue_etl.pipeline.sources import source_of
from airflow_glue_etl.pipeline.targets import target_of
from airflow_glue_etl.runtime.quality.publish import NAMESPACE
from airflow_glue_etl.runtime.s3 import split_url

_CATALOG_READS = "GetDatabase GetTable GetTables GetPartition GetPartitions BatchGetPartition"
_CATALOG_WRITES = "CreateTable UpdateTable CreatePartition BatchCreatePartition UpdatePartition BatchUpdatePartition"
_PARTITION_INDEXES = "CreatePartitionIndex GetPartitionIndexes"  # which a crawler makes by default
_SCRIPT_FILES = ("--extra-py-files", "--extra-jars", "--extra-files", "--additional-python-modules")
# Spark's committers list their uploads, and a copy takes its original's tags along.
_READ_WRITE = (
    "GetObject PutObject DeleteObject AbortMultipartUpload ListMultipartUploadParts GetObjectTagging PutObjectTagging"
)


class Role(NamedTuple):
    kind: str
    """`airflow`, `glue` or `copy`."""
    holder: str
    """Its name or ARN; or else the connection or warehouse that tells which it is."""
    is_named: bool

    def __str__(self) -> str:
        if self.is_named:
            return self.holder
        behind = "the role behind the Airflow connection" if self.kind == "airflow" else "the default role of"
        return f"{behind} {self.holder}"


class Attachment(NamedTuple):
    name: str
    role: Role
    document: dict[str, Any]


def _roles(pipeline: Pipeline, arns: Mapping[str, str]) -> dict[str, Role]:
    """`arns` are those of the roles that some pipeline gives by name alone."""
    roles = [Role("airflow", pipeline.aws.conn_id, False)]
    if role := pipeline.aws.role:
        roles.append(Role("glue", arns.get(role, role), True))
    if redshift := target_of(pipeline).warehouse:
        is_named = redshift.copy_role not in (None, "default")
        holder = redshift.copy_role if is_named else redshift.workgroup or redshift.cluster
        roles.append(Role("copy", str(holder), is_named))
    return {role.kind: role for role in roles}


class RolePolicies:
    def __init__(self, pipelines: Sequence[Pipeline], exact: bool) -> None:
        """With `exact`, the policies name these pipelines' resources and allow no others."""
        self.pipelines, self._policies = pipelines, defaultdict[Role, Policy](Policy)
        self.notes: list[str] = []
        """What cannot be told from the configuration."""
        self._exact, users = exact, defaultdict[Role, list[Pipeline]](list)
        given = (role for each in pipelines for role in (each.aws.role, each.redshift and each.redshift.copy_role))
        self._arns = {role.rpartition("/")[2]: role for role in given if role and role.startswith("arn:")}
        for pipeline in pipelines:
            for role in _roles(pipeline, self._arns).values():
                users[role].append(pipeline)
        sources = {path for pipeline in pipelines if (path := pipeline.source.path)}
        self._reach = {}
        for role, own in users.items():
            others = [each for other in users if other.kind == role.kind and other != role for each in users[other]]
            self._reach[role] = Reach(own, others, sources, exact)

    def attachments(self) -> Iterator[Attachment]:
        numbers: Counter[str] = Counter()
        for role, policy in sorted(self._policies.items()):
            for document in policy.documents():
                numbers[role.kind] += 1
                name = role.kind if numbers[role.kind] == 1 else f"{role.kind}-{numbers[role.kind]}"
                yield Attachment(name, role, document)

    def add(self, pipeline: Pipeline, place: ArnScope) -> None:
        roles = _roles(pipeline, self._arns)
        airflow = self._policies[roles["airflow"]]
        allow_tasks(airflow, pipeline, place, self._reach[roles["airflow"]])
        if glue := roles.get("glue"):
            self._glue(self._policies[glue], pipeline, place, self._reach[glue])
        if redshift := target_of(pipeline).warehouse:
            self._warehouse(airflow, redshift, place)
            policy, reach = self._policies[roles["copy"]], self._reach[roles["copy"]]
            for folder in "batches/", "loads/":
                within = "*/" * reach.covers_more(pipeline) + folder
                policy.allow_objects("ReadBatches", "GetObject", place, reach.staging(pipeline), within)
        if not (self._exact or all(self._reach[role].covers_more(pipeline) for role in roles.values())):
            self.notes.append(
                f"{pipeline.aws.staging} also holds a source or another role's files, so its pipelines are named one "
                "by one. Run this command again when you add one."
            )
        reach, lake = self._reach[roles["airflow"]], target_of(pipeline).folder
        self.notes += [
            f"The roles may write all of {folder}. If it holds anything else, name the pipelines to this command."
            for folder in (reach.staging(pipeline), lake and reach.to_write(lake))
            if folder and not (self._exact or split_url(folder)[1])
        ]
        if pipeline.job.name and pipeline.target:
            self.notes.append(f"The role of the job {pipeline.job.name} must be able to write {pipeline.root}outputs/.")

    def _warehouse(self, policy: Policy, redshift: Redshift, place: ArnScope) -> None:
        cluster, database = redshift.cluster, redshift.database
        if not redshift.workgroup:
            warehouse = place.arn("redshift", f"cluster:{cluster}")
        elif not (warehouse := redshift.workgroup).startswith("arn:"):
            warehouse = place.arn("redshift-serverless", "workgroup/*")
            self.notes.append(
                f"A workgroup's ARN holds an id, not its name. To allow {redshift.workgroup} alone, give its ARN as "
                "redshift.workgroup, or put it in place of workgroup/*."
            )
        policy.allow("RunSql", "redshift-data", "BatchExecuteStatement ExecuteStatement", warehouse)
        # The Data API itself keeps these to the role's own statements. A condition on statement-owner-iam-userid would
        # narrow that to one session, and a triggerer, or a retry on another worker, may be another session.
        policy.allow(
            "FollowSql", "redshift-data", "DescribeStatement GetStatementResult ListStatements CancelStatement", "*"
        )
        name = place.arn("redshift", f"dbname:{cluster}/{database}")
        if secret := redshift.secret_arn:
            # Secrets Manager ends an ARN with six characters of its own, which people often leave out.
            arn = secret if secret.startswith("arn:") else place.arn("secretsmanager", f"secret:{secret}")
            policy.allow("ReadWarehouseSecret", "secretsmanager", "GetSecretValue", arn, f"{arn}-??????")
        elif redshift.workgroup:
            policy.allow("SignInToWorkgroup", "redshift-serverless", "GetCredentials", warehouse)
        elif redshift.db_user:
            user = place.arn("redshift", f"dbuser:{cluster}/{redshift.db_user}")
            policy.allow("SignInAsUser", "redshift", "GetClusterCredentials", name, user)
        else:
            policy.allow("SignInAsRole", "redshift", "GetClusterCredentialsWithIAM", name)

    def _glue(self, policy: Policy, pipeline: Pipeline, place: ArnScope, reach: Reach) -> None:
        source, job, crawler = source_of(pipeline), pipeline.job, pipeline.crawler
        logs = {"/aws-glue/", job.arguments.get("--custom-logGroup-prefix", "/aws-glue/")}
        groups = [place.arn("logs", f"log-group:{prefix}*") for prefix in logs]
        policy.allow("WriteLogs", "logs", "CreateLogGroup CreateLogStream PutLogEvents", *groups)
        if "SecurityConfiguration" in job.options or "CrawlerSecurityConfiguration" in crawler.options:
            policy.allow("ReadSecurityConfigurations", "glue", "GetSecurityConfiguration", "*")
            policy.allow("EncryptLogs", "logs", "AssociateKmsKey", *groups)
            self.notes.append("Let the Glue role use the KMS keys that its security configuration names.")
        if source.folder and (folder := reach.input_of(pipeline, source.folder)):
            policy.allow_objects("ReadInput", "GetObject", place, folder)
        for purpose, service, actions, resource in source.job_grants:
            policy.allow(purpose, service, actions, place.arn(service, resource))
        if source.connections:
            self._network(policy, source.connections, place)
        tables = reach.crawled_tables(pipeline, place)
        if source.crawls and not crawler.name:
            policy.allow("ReadCatalog", "glue", _CATALOG_READS, *tables)
            policy.allow("WriteCatalog", "glue", f"{_CATALOG_WRITES} {_PARTITION_INDEXES}", *tables)
            if crawler.on_delete != "log":
                policy.allow("DropPartitions", "glue", "BatchDeletePartition DeletePartition", *tables)
            if crawler.on_delete == "delete":
                policy.allow("DropTables", "glue", "DeleteTable", *tables)
        if job.name:
            return
        lake = target_of(pipeline).folder
        for folder in filter(None, [reach.staging(pipeline), lake and reach.to_write(lake)]):
            policy.allow_objects("WriteFiles", _READ_WRITE, place, folder)
            policy.allow("ListUploads", "s3", "ListBucketMultipartUploads", place.bucket(folder))
            if split_url(folder)[1]:  # EMRFS marks a folder with an object beside it.
                marker = place.objects(f"{folder.rstrip('/')}_$folder$")
                policy.allow("MarkFolders", "s3", "GetObject PutObject DeleteObject", marker)
        listed = ",".join(
            [job.script or "", *job.python_modules, *(job.arguments.get(name, "") for name in _SCRIPT_FILES)]
        )
        for url in map(str.strip, listed.split(",")):
            if url.startswith("s3://"):
                policy.allow_objects("ReadInput", "GetObject", place, reach.beside(url))
        if job.script:
            policy.allow("ReadCatalog", "glue", _CATALOG_READS, *tables)
            self.notes.append("Add to the Glue role whatever else your own scripts read or write.")
        if pipeline.quality:
            self._quality(policy, pipeline, pipeline.quality, place, reach)

    def _network(self, policy: Policy, connections: list[str], place: ArnScope) -> None:
        use_connections(policy, connections, place)
        describe = "DescribeNetworkInterfaces DescribeRouteTables DescribeSecurityGroups DescribeSubnets"
        policy.allow("SeeNetwork", "ec2", f"{describe} DescribeVpcAttribute DescribeVpcEndpoints", "*")
        parts = [place.arn("ec2", f"{kind}/*") for kind in ("network-interface", "security-group", "subnet")]
        policy.allow("JoinNetwork", "ec2", "CreateNetworkInterface DeleteNetworkInterface", *parts)
        tagged = {"ForAllValues:StringEquals": {"aws:TagKeys": ["aws-glue-service-resource"]}}
        policy.allow("TagInterfaces", "ec2", "CreateTags DeleteTags", *parts[:2], when=tagged)
        self.notes.append("If a Glue connection keeps its password in Secrets Manager, let the Glue role read it.")

    def _quality(self, policy: Policy, pipeline: Pipeline, quality: Quality, place: ArnScope, reach: Reach) -> None:
        policy.allow_objects("WriteResults", "PutObject", place, reach.results(pipeline, quality))
        ours = {"StringEquals": {"cloudwatch:namespace": NAMESPACE}}
        policy.allow("SendScores", "cloudwatch", "PutMetricData", "*", when=ours)
        folders = {str(target.catalog_table): target.folder for target in map(target_of, self.pipelines)}
        for reference in quality.references:
            name = reference.table.lower()
            policy.allow("ReadReferences", "glue", "GetTable GetPartitions", *place.tables(*name.split(".")))
            if path := folders.get(name):
                policy.allow_objects("ReadInput", "GetObject", place, path)
            else:
                self.notes.append(
                    f"Let the Glue role list and read the files of {name}, which {pipeline.name} refers to."
                )
