"""What a pipeline's Airflow tasks must be allowed, the warehouse apart."""

from dataclasses import replace
from hashlib import sha256

from airflow_glue_etl.cli.iam.policy import ArnScope, Policy
from airflow_glue_etl.cli.iam.reach import Reach
from airflow_glue_etl.config import Pipeline
from airflow_glue_etl.pipeline.sources import source_of
from airflow_glue_etl.pipeline.targets import target_of

_LOG_GROUPS = {"python_shell": "/aws-glue/python-jobs", "ray": "/aws-glue/ray/jobs"}
_KEEP = "GetObject PutObject DeleteObject"


def allow_tasks(policy: Policy, pipeline: Pipeline, place: ArnScope, reach: Reach) -> None:
    policy.allow_objects("KeepFiles", _KEEP, place, reach.staging(pipeline))
    source, target = source_of(pipeline), target_of(pipeline)
    _run_job(policy, pipeline, place, reach)
    # Even beside a crawler: a file that may be an old delivery is told by its content.
    if source.folder and (folder := reach.input_of(pipeline, source.folder)):
        policy.allow_objects("ReadInput", "GetObject", place, folder)
    if source.crawls:
        _run_crawler(policy, pipeline, place, reach)
    if table := source.catalog_table:
        levels = place.tables(reach.database(pipeline, table.database), "*_source")
        _define_table(policy, levels)
        policy.allow("LayOutTables", "glue", "BatchCreatePartition DeleteTable", *levels)
    if target.folder:
        policy.allow_objects("KeepFiles", _KEEP, place, reach.to_write(target.folder))
    if table := target.catalog_table:
        database = reach.database(pipeline, table.database)
        name = "*" if database == table.database else "*_target" if table.name.endswith("_target") else table.name
        _define_table(policy, place.tables(database, name if reach.covers_more(pipeline) else table.name))
    if source.connections:
        use_connections(policy, source.connections, place)
    if arrival := pipeline.on_arrival:
        _hear_of_files(policy, pipeline, arrival.queue, place, reach)
    if pipeline.aws.role:
        to_glue = {"StringEquals": {"iam:PassedToService": "glue.amazonaws.com"}}
        policy.allow("PassGlueRole", "iam", "PassRole", place.role(pipeline.aws.role), when=to_glue)
    if quality := pipeline.quality:
        policy.allow_objects("ReadInput", "GetObject", place, reach.results(pipeline, quality))  # for `report`
        if quality.suites.startswith("s3://"):
            suite = "" if reach.covers_more(pipeline) else f"{quality.layer}.{quality.dataset}."
            policy.allow_objects("ReadInput", "GetObject", place, quality.suites + suite)
        if quality.alert_topic:
            policy.allow("Alert", "sns", "Publish", quality.alert_topic)


def use_connections(policy: Policy, connections: list[str], place: ArnScope) -> None:
    names = ["catalog", *(f"connection/{name}" for name in connections)]
    policy.allow("UseConnections", "glue", "GetConnection", *(place.arn("glue", name) for name in names))


def _define_table(policy: Policy, levels: list[str]) -> None:
    policy.allow("DefineDatabases", "glue", "GetDatabase CreateDatabase", *levels[:2])
    policy.allow("DefineTables", "glue", "GetTable CreateTable UpdateTable", *levels)


def _hear_of_files(policy: Policy, pipeline: Pipeline, queue_url: str | None, place: ArnScope, reach: Reach) -> None:
    # A pipeline's queue and rule end in the same hash as its own job and crawler.
    route = "glue-etl-" + reach.name(pipeline, f"*-{sha256(pipeline.root.encode()).hexdigest()[:8]}")
    account, name = queue_url.rstrip("/").split("/")[-2:] if queue_url else (place.account, route)
    queue = replace(place, account=account).arn("sqs", name)
    policy.allow("WatchQueues", "sqs", "GetQueueAttributes ReceiveMessage DeleteMessage", queue)
    if queue_url:
        return
    policy.allow("DefineQueues", "sqs", "GetQueueUrl CreateQueue TagQueue SetQueueAttributes SendMessage", queue)
    rule = place.arn("events", f"rule/{name}")
    policy.allow("DefineRules", "events", "DescribeRule ListTargetsByRule PutRule PutTargets TagResource", rule)
    bucket = place.bucket(str(pipeline.source.path))
    policy.allow("SendBucketEvents", "s3", "GetBucketNotification PutBucketNotification", bucket)


def _run_job(policy: Policy, pipeline: Pipeline, place: ArnScope, reach: Reach) -> None:
    job, running = pipeline.job, "StartJobRun GetJobRun GetJobRuns BatchStopJobRun"
    arn = place.arn("glue", f"job/{job.name or reach.name(pipeline, pipeline.job_name)}")
    # With no condition on the tag: Glue would answer for a job that is yet to be made with a refusal.
    policy.allow("FindJobs", "glue", "GetJob", arn)
    if job.name:
        policy.allow("RunNamedJobs", "glue", running, arn)
    else:
        policy.allow("RunJobs", "glue", f"{running} CreateJob UpdateJob", arn, when=reach.owned(pipeline))
        _tag(policy, pipeline, arn, reach)
    policy.allow("MoveBookmarks", "glue", "GetJobBookmark ResetJobBookmark", "*")
    group = job.arguments.get("--custom-logGroup-prefix") or _LOG_GROUPS.get(job.type, "/aws-glue/jobs")
    policy.allow("ReadJobLogs", "logs", "DescribeLogStreams GetLogEvents", place.arn("logs", f"log-group:{group}*"))


def _run_crawler(policy: Policy, pipeline: Pipeline, place: ArnScope, reach: Reach) -> None:
    crawler, running = pipeline.crawler, "StartCrawler StopCrawler"
    arn = place.arn("glue", f"crawler/{crawler.name or reach.name(pipeline, pipeline.crawler_name)}")
    policy.allow("FindCrawlers", "glue", "GetCrawler", arn)
    tables = reach.crawled_tables(pipeline, place)
    policy.allow("ListTables", "glue", "GetTables", *tables)
    if crawler.name:
        policy.allow("RunNamedCrawlers", "glue", running, arn)
        return
    policy.allow("RunCrawlers", "glue", f"{running} UpdateCrawler", arn, when=reach.owned(pipeline))
    policy.allow("CreateCrawlers", "glue", "CreateCrawler", "*", when=reach.claimed(pipeline))
    _tag(policy, pipeline, arn, reach)
    policy.allow("DefineDatabases", "glue", "GetDatabase CreateDatabase", *tables[:2])
    if any(not classifier.name for classifier in crawler.classifiers):
        policy.allow("DefineClassifiers", "glue", "CreateClassifier", "*")


def _tag(policy: Policy, pipeline: Pipeline, arn: str, reach: Reach) -> None:
    policy.allow("SeeOwners", "glue", "GetTags", arn)
    policy.allow("TagOwn", "glue", "TagResource", arn, when=reach.owned(pipeline))
