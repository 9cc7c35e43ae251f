"""What each role must be allowed for one pipeline. An action is on `*` only where IAM has no resource type for it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from airflow_glue_etl.cli.iam.policy import ArnScope, Policy
from airflow_glue_etl.cli.iam.tasks import allow_tasks, use_connections
from airflow_glue_etl.config import Pipeline, Quality, Redshift
from airflow_glue_etl.pipeline.sources import source_of
from airflow_glue_etl.pipeline.targets import target_of
from airflow_glue_etl.runtime.quality.publish import NAMESPACE

_CATALOG_READS = "GetDatabase GetTable GetTables GetPartition GetPartitions BatchGetPartition"
_CATALOG_WRITES = "CreateTable UpdateTable CreatePartition BatchCreatePartition UpdatePartition BatchUpdatePartition"
_SCRIPT_FILES = ("--extra-py-files", "--extra-jars", "--extra-files", "--additional-python-modules")
_READ_WRITE = "GetObject PutObject DeleteObject AbortMultipartUpload"


@dataclass
class RolePolicies:
    pipelines: Sequence[Pipeline]
    policies: dict[tuple[str, str], Policy] = field(default_factory=lambda: defaultdict(Policy))
    """By kind of role (`airflow`, `glue` or `copy`), and the connection, role or warehouse that tells which one."""
    notes: list[str] = field(default_factory=list)
    """What cannot be told from the configuration."""

    def add(self, pipeline: Pipeline, place: ArnScope) -> None:
        airflow = self.policies["airflow", pipeline.aws.conn_id]
        allow_tasks(airflow, pipeline, place)
        if pipeline.aws.role:
            self._glue(self.policies["glue", pipeline.aws.role], pipeline, place)
        if redshift := target_of(pipeline).warehouse:
            self._warehouse(airflow, redshift, place)
            named = redshift.copy_role not in (None, "default")
            role = redshift.copy_role if named else f"the default role of {redshift.workgroup or redshift.cluster}"
            for folder in "batches/", "loads/":
                self.policies["copy", str(role)].allow_objects(
                    "ReadBatches", "GetObject", place, pipeline.root + folder
                )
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

    def _glue(self, policy: Policy, pipeline: Pipeline, place: ArnScope) -> None:
        source, job, crawler = source_of(pipeline), pipeline.job, pipeline.crawler
        logs = {"/aws-glue/", job.arguments.get("--custom-logGroup-prefix", "/aws-glue/")}
        groups = [place.arn("logs", f"log-group:{prefix}*") for prefix in logs]
        policy.allow("WriteLogs", "logs", "CreateLogGroup CreateLogStream PutLogEvents", *groups)
        if source.folder:
            policy.allow_objects("ReadInput", "GetObject", place, source.folder)
        for purpose, service, actions, resource in source.job_grants:
            policy.allow(purpose, service, actions, place.arn(service, resource))
        if source.connections:
            self._network(policy, source.connections, place)
        if source.crawls and not crawler.name:
            tables = place.tables(pipeline.catalog_database)
            policy.allow("ReadCatalog", "glue", _CATALOG_READS, *tables)
            policy.allow("WriteCatalog", "glue", _CATALOG_WRITES, *tables)
            if crawler.on_delete != "log":
                policy.allow("DropPartitions", "glue", "BatchDeletePartition DeletePartition", *tables)
            if crawler.on_delete == "delete":
                policy.allow("DropTables", "glue", "DeleteTable", *tables)
        if job.name:
            return
        for folder in filter(None, [pipeline.root, target_of(pipeline).folder]):
            policy.allow_objects("WriteFiles", _READ_WRITE, place, folder)
        listed = ",".join(
            [job.script or "", *job.python_modules, *(job.arguments.get(name, "") for name in _SCRIPT_FILES)]
        )
        for url in map(str.strip, listed.split(",")):
            if url.startswith("s3://"):
                policy.allow_objects("ReadInput", "GetObject", place, url)
        if job.script:
            policy.allow("ReadCatalog", "glue", _CATALOG_READS, *place.tables(pipeline.catalog_database))
            self.notes.append(f"Add to the Glue role whatever else the script of {pipeline.name} reads or writes.")
        if pipeline.quality:
            self._quality(policy, pipeline, pipeline.quality, place)

    def _network(self, policy: Policy, connections: list[str], place: ArnScope) -> None:
        use_connections(policy, connections, place)
        describe = "DescribeNetworkInterfaces DescribeRouteTables DescribeSecurityGroups DescribeSubnets"
        policy.allow("SeeNetwork", "ec2", f"{describe} DescribeVpcAttribute DescribeVpcEndpoints", "*")
        parts = [place.arn("ec2", f"{kind}/*") for kind in ("network-interface", "security-group", "subnet")]
        policy.allow("JoinNetwork", "ec2", "CreateNetworkInterface DeleteNetworkInterface", *parts)
        tagged = {"ForAllValues:StringEquals": {"aws:TagKeys": ["aws-glue-service-resource"]}}
        policy.allow("TagInterfaces", "ec2", "CreateTags DeleteTags", *parts[:2], when=tagged)
        self.notes.append("If a Glue connection keeps its password in Secrets Manager, let the Glue role read it.")

    def _quality(self, policy: Policy, pipeline: Pipeline, quality: Quality, place: ArnScope) -> None:
        results = f"{quality.results_folder(pipeline.aws.staging)}dataset={quality.dataset}/"
        policy.allow_objects("WriteResults", "PutObject", place, results)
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
