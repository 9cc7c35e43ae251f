"""A failure of AWS or of this machine, as one line that says what to do."""

from botocore import exceptions

from airflow_glue_etl.runtime.errors import GlueEtlError

EXPECTED = (GlueEtlError, exceptions.BotoCoreError, exceptions.ClientError, OSError)

_SIGN_IN = "Sign in to AWS, or name a profile with --profile. To try without AWS, use `glue-etl sandbox run -- bash`."
_ADVICE = {
    ("AccessDenied",): "`glue-etl iam` prints the permissions that are needed.",
    ("NoSuchBucket",): "Check aws.staging and source.path, and that --profile leads to the right account.",
    ("NoRegion",): "Give --region, or set aws.region.",
    ("NoCredentials", "ExpiredToken", "InvalidAccessKey", "InvalidClientToken", "UnrecognizedClient"): _SIGN_IN,
    ("EndpointConnection", "ConnectTimeout"): "Check the network, the region and AWS_ENDPOINT_URL.",
}


def explain(error: Exception) -> str:
    if isinstance(error, GlueEtlError):
        return str(error)
    kind, message = type(error).__name__, str(error)
    if isinstance(error, exceptions.ClientError):
        details = dict(error.response.get("Error", {}))
        kind = str(details.get("Code"))
        bucket = f" ({details['BucketName']})" if "BucketName" in details else ""
        message = f"AWS answered {error.operation_name} with {kind}: {details.get('Message')}{bucket}"
    elif isinstance(error, OSError) and error.filename:
        message = f"{error.filename}: {error.strerror}"
    advice = next((advice for kinds, advice in _ADVICE.items() if kind.startswith(kinds)), "")
    return " ".join(f"{message.rstrip('.')}. {advice}".split())
