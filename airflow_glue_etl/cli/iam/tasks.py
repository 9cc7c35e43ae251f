"""What a pipeline's Airflow tasks must be allowed, the warehouse apart."""

from dataclasses import replace
from hashlib import sha256

from airflow_glue_etl.cli.iam.policy import ArnScope, Policy
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.glue.resources import OWNER_TAG
from airflow_glue_etl.pipeline.sources import source_of
from airflow_glue_etl.pipeline.targets import target_of

_LOG_GROUPS = {"python_shell": "/aws-glue/python-jobs", "ray": "/aws-glue/ray/jobs"}


def allow_tasks(policy: Policy, pipeline: Pipeline, place: ArnScope) -> None:
    policy.allow_objects("KeepFiles", "GetObject PutObject DeleteObject", place, pipeline.root)
    source, target = source_of(pipeline), target_of(pipeline)
    _run_job(policy, pipeline, place)
    if source.folder:  # Even beside a crawler: a file that may be an old delivery is told by its content.
        policy.allow_objects("ReadInput", "GetObject", place, source.folder)
    if source.crawls:
        _run_crawler(policy, pipeline, place)
    if table := source.catalog_table:
        levels = place.tables(table.database, "*_source")
        _define_table(policy, levels)
        policy.allow("LayOutTables", "glue", "BatchCreatePartition DeleteTable", *levels)
    if target.folder:
        policy.allow_objects("KeepFiles", "GetObject PutObject DeleteObject", place, target.folder)
    if table := target.catalog_table:
        _define_table(policy, place.tables(table.database, table.name))
    if source.connections:
        use_connections(policy, source.connections, place)
    if arrival := pipeline.on_arrival:
        _hear_of_files(policy, pipeline, arrival.queue, place)
    if pipeline.aws.role:
        to_glue = {"StringEquals": {"iam:PassedToService": "glue.amazonaws.com"}}
        policy.allow("PassGlueRole", "iam", "PassRole", place.role(pipeline.aws.role), when=to_glue)
    if quality := pipeline.quality:
        if quality.suites.startswith("s3://"):
            policy.allow_objects("ReadInput", "GetObject", place, f"{quality.suites}{quality.layer}.{quality.dataset}.")
        if quality.alert_topic:
            policy.allow("Alert", "sns", "Publish", quality.alert_topic)


def use_connections(policy: Policy, connections: list[str], place: ArnScope) -> None:
    names = ["catalog", *(f"connection/{name}" for name in connections)]
    policy.allow("UseConnections", "glue", "GetConnection", *(place.arn("glue", name) for name in names))


def _define_table(policy: Policy, levels: list[str]) -> None:
    policy.allow("DefineDatabases", "glue", "GetDatabase CreateDatabase", *levels[:2])
    policy.allow("DefineTables", "glue", "GetTable CreateTable UpdateTable", *levels)


def _hear_of_files(policy: Policy, pipeline: Pipeline, queue_url: str | None, place: ArnScope) -> None:
    account, name = queue_url.rstrip("/").split("/")[-2:] if queue_url else (place.account, _route_names(pipeline))
    queue = replace(place, account=account).arn("sqs", name)
    policy.allow("WatchQueues", "sqs", "GetQueueAttributes ReceiveMessage DeleteMessage", queue)
    if queue_url:
        return
    policy.allow("DefineQueues", "sqs", "GetQueueUrl CreateQueue TagQueue SetQueueAttributes SendMessage", queue)
    rule = place.arn("events", f"rule/{name}")
    policy.allow("DefineRules", "events", "DescribeRule ListTargetsByRule PutRule PutTargets TagResource", rule)
    bucket = place.bucket(str(pipeline.source.path))
    policy.allow("SendBucketEvents", "s3", "GetBucketNotification PutBucketNotification", bucket)


def _route_names(pipeline: Pipeline) -> str:
    """A pipeline's queue and rule end in the same hash as its own job and crawler."""
    return f"glue-etl-*-{sha256(pipeline.root.encode()).hexdigest()[:8]}"


def _run_job(policy: Policy, pipeline: Pipeline, place: ArnScope) -> None:
    job, arn = pipeline.job, place.arn("glue", f"job/{pipeline.job_name}")
    policy.allow("RunJobs", "glue", "GetJob StartJobRun GetJobRun GetJobRuns BatchStopJobRun", arn)
    if not job.name:
        policy.allow("DefineJobs", "glue", "CreateJob UpdateJob GetTags TagResource", arn)
    policy.allow("MoveBookmarks", "glue", "GetJobBookmark ResetJobBookmark", "*")
    group = job.arguments.get("--custom-logGroup-prefix") or _LOG_GROUPS.get(job.type, "/aws-glue/jobs")
    policy.allow("ReadJobLogs", "logs", "DescribeLogStreams GetLogEvents", place.arn("logs", f"log-group:{group}*"))


def _run_crawler(policy: Policy, pipeline: Pipeline, place: ArnScope) -> None:
    crawler, arn = pipeline.crawler, place.arn("glue", f"crawler/{pipeline.crawler_name}")
    policy.allow("RunCrawlers", "glue", "GetCrawler StartCrawler StopCrawler", arn)
    # Only Glue knows which database an existing crawler writes to.
    policy.allow("ListTables", "glue", "GetTables", *place.tables("*" if crawler.name else pipeline.catalog_database))
    if crawler.name:
        return
    policy.allow(
        "CreateCrawlers", "glue", "CreateCrawler", "*", when={"Null": {f"aws:RequestTag/{OWNER_TAG}": "false"}}
    )
    policy.allow("DefineCrawlers", "glue", "UpdateCrawler GetTags TagResource", arn)
    policy.allow("DefineDatabases", "glue", "GetDatabase CreateDatabase", *place.tables(pipeline.catalog_database)[:2])
    if any(not classifier.name for classifier in crawler.classifiers):
        policy.allow("DefineClassifiers", "glue", "CreateClassifier", "*")
