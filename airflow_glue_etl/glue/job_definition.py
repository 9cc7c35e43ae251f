"""A Glue job as we define it: its code in S3, its CreateJob request, and keeping Glue in step with that."""

import json
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.glue.bookmark import OPTION
from airflow_glue_etl.glue.resources import covers, if_exists, owner_tags, require_owner
from airflow_glue_etl.runtime.errors import PermanentError
from airflow_glue_etl.runtime.s3 import Objects

log = logging.getLogger(__name__)

_COMMANDS = {"spark": "glueetl", "python_shell": "pythonshell", "streaming": "gluestreaming", "ray": "glueray"}
_FINGERPRINT = "--glue_etl_definition"


@dataclass(frozen=True)
class JobDefinition:
    role: str
    script: str | Path
    """A local file, which is uploaded, or an s3:// URL."""
    staging: str | None = None
    """The S3 folder that code is uploaded to."""
    type: str = "spark"
    glue_version: str | None = None
    worker_type: str | None = None
    workers: int | None = None
    auto_scaling: bool = False
    flex: bool = False
    timeout: int | None = None
    arguments: Mapping[str, str] = field(default_factory=dict)
    python_modules: Sequence[str] = ()
    connections: Sequence[str] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    """Further fields of CreateJob."""
    files: Mapping[str, tuple[str, bytes]] = field(default_factory=dict)
    """For an argument, the name and content of a file to upload. The file's URL is added to the argument's value."""
    owner: str | None = None

    def render(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        """CreateJob's fields but the name, and the uploads that they refer to, by URL."""
        if self.type not in _COMMANDS:
            raise PermanentError(f"A job's type is one of {', '.join(_COMMANDS)}, not {self.type!r}.")
        uploads: dict[str, bytes] = {}

        def place(name: str, content: bytes) -> str:
            if not self.staging:
                raise PermanentError(f"To upload {name}, the job's definition needs `staging`, an S3 folder.")
            # Named by content, so that a deploy never changes the code under a run.
            url = f"{self.staging.rstrip('/')}/code/{sha256(content).hexdigest()[:16]}/{name}"
            uploads[url] = content
            return url

        arguments = self._default_arguments()
        for name, file in self.files.items():
            arguments[name] = ",".join(filter(None, [arguments.get(name), place(*file)]))
        script = str(self.script)
        if not script.startswith("s3://"):
            if not Path(script).is_file():
                raise PermanentError(f"The job's script {script} does not exist on this worker.")
            script = place(Path(script).name, Path(script).read_bytes())
        request = {
            "Role": self.role,
            "MaxRetries": 0,  # Airflow retries
            "ExecutionProperty": {"MaxConcurrentRuns": 1},
            **({"Timeout": self.timeout} if self.timeout else {}),
            **({"Connections": {"Connections": list(self.connections)}} if self.connections else {}),
            **self._capacity(),
            **self.options,
            "Command": {**self._command(), "ScriptLocation": script, **self.options.get("Command", {})},
            "DefaultArguments": arguments | self.options.get("DefaultArguments", {}),
        }
        # Shows that a field was taken out, which comparing the fields that remain would not.
        fingerprint = sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
        request["DefaultArguments"][_FINGERPRINT] = fingerprint[:16]
        return request, uploads

    def _default_arguments(self) -> dict[str, str]:
        arguments = {OPTION: "job-bookmark-enable"} if self.type == "spark" else {}
        if self.auto_scaling:
            arguments["--enable-auto-scaling"] = "true"
        arguments |= as_arguments(self.arguments)
        if self.python_modules:
            name = "--pip-install" if self.type == "ray" else "--additional-python-modules"
            arguments[name] = ",".join(filter(None, [arguments.get(name), *self.python_modules]))
        return arguments

    def _command(self) -> dict[str, str]:
        python = {"python_shell": {"PythonVersion": "3.9"}, "ray": {"PythonVersion": "3.9", "Runtime": "Ray2.4"}}
        return {"Name": _COMMANDS[self.type], **python.get(self.type, {"PythonVersion": "3"})}

    def _capacity(self) -> dict[str, Any]:
        if self.type == "python_shell":
            return {"MaxCapacity": 0.0625}
        ray = self.type == "ray"
        return {
            "GlueVersion": "4.0" if ray else str(self.glue_version or "5.1"),
            "WorkerType": self.worker_type or ("Z.2X" if ray else "G.1X"),
            "NumberOfWorkers": self.workers or (10 if self.auto_scaling else 2),
            **({"ExecutionClass": "FLEX"} if self.flex else {}),
        }


def as_arguments(arguments: Mapping[str, Any]) -> dict[str, str]:
    """Glue wants each name to begin with two hyphens, and each value to be text."""
    return {
        f"--{name.removeprefix('--')}": value if isinstance(value, str) else json.dumps(value, default=str)
        for name, value in arguments.items()
    }


def find_job(aws: Clients, name: str) -> Mapping[str, Any] | None:
    return if_exists(aws.glue.get_job, JobName=name).get("Job")


def changed_fields(job: Mapping[str, Any], request: Mapping[str, Any]) -> list[str]:
    return [name for name, value in request.items() if name != "Tags" and not covers(job.get(name), value)]


def deploy(aws: Clients, name: str, definition: JobDefinition, job: Mapping[str, Any] | None) -> None:
    """Upload the code, then create the job or bring it in step. `job` is what Glue has now."""
    request, uploads = definition.render()
    for url, content in uploads.items():
        # Each time, since a lifecycle rule may have removed it.
        if not Objects(aws.s3).head(url):
            Objects(aws.s3).write(url, content)
    tags = {**request.pop("Tags", {}), **owner_tags(definition.owner)}
    if job is None:
        with suppress(
            aws.glue.exceptions.AlreadyExistsException, aws.glue.exceptions.IdempotentParameterMismatchException
        ):
            aws.glue.create_job(Name=name, **({**request, "Tags": tags} if tags else request))
            log.info("Created job %s.", name)
    elif changed := changed_fields(job, request):
        require_owner(aws, "job", name, definition.role, definition.owner)
        update: Any = request
        aws.glue.update_job(JobName=name, JobUpdate=update)
        log.info("Updated %s of job %s.", ", ".join(changed), name)
