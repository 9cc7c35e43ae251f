"""Judges requests by policies as IAM does, as far as these policies need: actions, resources and conditions."""

import re

_PLACE = "us-east-1:123456789012"
_ACTIONS = {
    "s3:ListObjectsV2": "s3:ListBucket",
    "s3:HeadBucket": "s3:ListBucket",
    "s3:HeadObject": "s3:GetObject",
    "s3:DeleteObjects": "s3:DeleteObject",
    "s3:GetBucketNotificationConfiguration": "s3:GetBucketNotification",
    "s3:PutBucketNotificationConfiguration": "s3:PutBucketNotification",
    "sqs:DeleteMessageBatch": "sqs:DeleteMessage",
}
# The Service Authorization Reference gives these no resource type, so only "*" allows them.
_UNSCOPED = {"GetJobBookmark", "ResetJobBookmark", "CreateCrawler", "CreateClassifier", "GetCrawlerMetrics"}


def needed(service, operation, request, tags_of=lambda arn: {}):
    """What one request must be allowed: each an action, a resource, and pairs of a condition key and its value."""
    action = _ACTIONS.get(f"{service}:{operation}", f"{service}:{operation}")
    given = request.get("Tags", {}) if service == "glue" else {}

    def need(action, arn):
        # IAM's reference: a request that makes a resource with tags has them as that resource's, too.
        present = (tags_of(arn) or given) if re.search(":(job|crawler)/", arn) else {}
        return action, arn, *tagged("RequestTag", given), *tagged("ResourceTag", present)

    needs = {need(action, resource) for resource in _resources(service, operation, request)}
    if role := request.get("Role") or request.get("JobUpdate", {}).get("Role"):
        needs.add(("iam:PassRole", role, ("iam:PassedToService", "glue.amazonaws.com")))
    if request.get("Tags") or request.get("tags"):
        tagging = "sqs:TagQueue" if service == "sqs" else f"{service}:TagResource"
        needs |= {need(tagging, arn) for arn in _resources(service, operation.replace("Create", "Get"), request)}
    if "WorkgroupName" in request:
        needs |= {("redshift-serverless:GetCredentials", arn) for arn in _resources(service, operation, request)}
    return needs


def tagged(kind, tags):
    return [(f"aws:{kind}/{name}", value) for name, value in tags.items()]


def needed_by_url(call):
    """For a call that the sandbox received, of which only the URL is known."""
    service, operation = call
    bucket, _, key = call.url.partition("?")[0][1:].partition("/")
    return needed(service, operation, {"Bucket": bucket, **({"Key": key} if key else {})} if service == "s3" else {})


def _resources(service, operation, request):
    if service == "s3":
        keys = [item["Key"] for item in request.get("Delete", {}).get("Objects", [request]) if "Key" in item]
        return [f"arn:aws:s3:::{request['Bucket']}/{key}" for key in keys] or [f"arn:aws:s3:::{request['Bucket']}"]
    if service == "glue" and operation not in _UNSCOPED:
        return [request["ResourceArn"]] if "ResourceArn" in request else [*_glue_resources(operation, request)]
    if service == "logs":
        return [
            f"arn:aws:logs:{_PLACE}:log-group:{request['logGroupName']}:log-stream:{request.get('logStreamName', '')}"
        ]
    if service == "sqs":
        return [f"arn:aws:sqs:{_PLACE}:{request.get('QueueName') or request['QueueUrl'].rpartition('/')[2]}"]
    if service == "events":
        return [f"arn:aws:events:{_PLACE}:rule/{request.get('Name') or request['Rule']}"]
    if "WorkgroupName" in request:
        return [f"arn:aws:redshift-serverless:{_PLACE}:workgroup/some-id"]
    return [request.get("TopicArn", "*")]


def _glue_resources(operation, request):
    name = request.get("JobName") or request.get("Name") or request.get("DatabaseInput", {}).get("Name")
    if "Job" in operation or "Crawler" in operation:
        names = [f"{'job' if 'Job' in operation else 'crawler'}/{name}"]
    elif "Database" in operation or "Connection" in operation:
        names = ["catalog", f"{'database' if 'Database' in operation else 'connection'}/{name}"]
    else:
        database, table = request["DatabaseName"], request.get("TableName") or request.get("TableInput", {}).get("Name")
        names = ["catalog", f"database/{database}", f"table/{database}/{table or name or '*'}"]
    return (f"arn:aws:glue:{_PLACE}:{name}" for name in names)


def _is_like(text, pattern):
    signs = {"*": ".*", "?": "."}
    steps = re.findall(r"\$\{([*?$])\}|(.)", pattern)
    return bool(re.fullmatch("".join(signs.get(sign) or re.escape(plain or sign) for plain, sign in steps), text))


_OPERATORS = {
    "StringEquals": lambda found, wanted: found == wanted,
    "StringLike": lambda found, wanted: found is not None and _is_like(found, wanted),
    "ForAllValues:StringEquals": lambda found, wanted: set(found or ()) <= set(wanted),
}


def refused(policy, needs):
    def allows(statement, action, resource, *context):
        tests = ((name, *pair) for name, pairs in statement.get("Condition", {}).items() for pair in pairs.items())
        return (
            action in statement["Action"]
            and any(_is_like(resource, arn) for arn in statement["Resource"])
            and all(_OPERATORS[name](dict(context).get(key), wanted) for name, key, wanted in tests)
        )

    return {need for need in needs if not any(allows(statement, *need) for statement in policy["Statement"])}


def granted(policy):
    return {action for statement in policy["Statement"] for action in statement["Action"]}


def actions(needs):
    return {action for action, *_ in needs}


def unused(policy, needs):
    return granted(policy) - actions(needs)
