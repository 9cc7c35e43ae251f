"""The one endpoint: names each request, records it, applies faults, and hands it to our service or to moto."""

from __future__ import annotations

import io
import json
import logging
import re
import socket
import threading
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from functools import cache, partial
from typing import Any
from urllib.parse import parse_qs, unquote
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from moto.core.request import Request as MotoRequest
from moto.core.routing import get_service_router
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from moto.s3.models import s3_backends
from werkzeug.exceptions import ClientDisconnected, NotFound
from werkzeug.wrappers import Request, Response

from airflow_glue_etl.runtime.errors import GlueEtlError
from airflow_glue_etl.sandbox.faults import Faults
from airflow_glue_etl.sandbox.protocol import AwsError, Json
from airflow_glue_etl.sandbox.ranges import get_object
from airflow_glue_etl.sandbox.storage import SimulatedS3

REGION = "us-east-1"

_CREDENTIAL = re.compile(r"Credential=(?P<key>[^/]*)/\d+/(?P<region>[^/]+)/(?P<service>[^/]+)/")
_MOTO = DomainDispatcherApplication(create_backend_app)
# moto would list its own folder of services for each request.
_MOTO.get_backend_for_host = cache(_MOTO.get_backend_for_host)  # type: ignore[method-assign]
_log = logging.getLogger(__name__)

Handler = Callable[[str, str, Json], Json | None]
"""Takes region, operation and request. Gives the reply, or None for an operation that is left to moto."""


class Call(tuple[str, str]):
    """A request received, equal to `(service, operation)`."""

    caller: str
    """`job`, `warehouse` or, for everyone else, `user`."""
    url: str


class Gateway:
    def __init__(self, account: str, storage: SimulatedS3, faults: Faults, handlers: dict[str, Handler]) -> None:
        self.calls: list[Call] = []
        self.call_limit: int | None = None
        self.closed = threading.Event()
        self._account = account
        self._storage = storage
        self._faults = faults
        self._handlers = handlers

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        request = Request(environ)
        body = _body(request)
        # Told that the stream ends by itself, werkzeug hands moto the body without a copy.
        environ |= {"wsgi.input": io.BytesIO(body), "wsgi.input_terminated": True}
        environ["HTTP_X_MOTO_ACCOUNT_ID"] = self._account
        signed = _CREDENTIAL.search(request.headers.get("Authorization", ""))
        service = signed["service"] if signed else "s3"
        if request.headers.get("X-Amz-Target", "").startswith("Sandbox."):
            service = "sandbox"
        try:
            if not environ["RAW_URI"].startswith("/"):
                # Commands inside have the sandbox as their proxy, so that no endpoint of their own leads out.
                raise AwsError("AccessDenied", f"The sandbox does not connect to {environ['RAW_URI']}", 403)
            response = self._answer(request, body, service, signed)
        except AwsError as error:
            response = _error_response(request, service, error)
        except GlueEtlError as error:  # Such as a missing PostgreSQL.
            response = _error_response(request, service, AwsError("SandboxFailure", str(error)))
        except Exception as error:
            _log.exception("The sandbox failed on a request to %s", service)
            failure = AwsError("SandboxFailure", f"The sandbox failed: {type(error).__name__}: {error}")
            response = _error_response(request, service, failure)
        return response(environ, start_response)

    def _answer(self, request: Request, body: bytes, service: str, signed: re.Match[str] | None) -> Response:
        operation = _operation(request, body, service)
        name = "cloudwatch" if service == "monitoring" else service
        url = unquote(request.environ["RAW_URI"])
        fault = None
        if service != "sandbox":
            self._record(name, operation, url, signed["key"] if signed else "")
            fault = self._faults.take(name, operation, url, body)
        if fault and (error := fault.error(name, operation)):
            raise error
        if fault and fault.kind == "delay":
            self.closed.wait(fault.seconds)
        try:
            return self._act(request, body, service, signed["region"] if signed else REGION, operation)
        finally:
            if fault and fault.kind == "lose":
                request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)

    def _act(self, request: Request, body: bytes, service: str, region: str, operation: str) -> Response:
        if service in self._handlers:
            reply = self._handlers[service](region, operation, json.loads(body or "{}"))
            if reply is not None:
                return Response(json.dumps(reply), content_type="application/x-amz-json-1.1")
        try:
            application = _MOTO.get_application(request.environ)
            application.logger.disabled = True
            ask_moto = partial(Response.from_app, application, request.environ, buffered=True)
            # Jobs and crawls change these two from threads of their own, under the same lock.
            with self._storage.request() if service in ("s3", "glue") else nullcontext():
                is_get = (service, operation) == ("s3", "GetObject")
                response = get_object(request, self._storage, ask_moto) if is_get else ask_moto()
        except NotImplementedError:
            raise AwsError("NotImplemented", f"The sandbox does not implement {service}:{operation}") from None
        if operation == "GetBucketNotificationConfiguration" and response.status_code == 200:
            _show_event_bridge(response, self._account, request.path.strip("/"))
        response.automatically_set_content_length = "Content-Length" not in response.headers
        return response

    def _record(self, service: str, operation: str, url: str, access_key: str) -> None:
        call = Call((service, operation))
        call.caller = {"sandbox-job": "job", "sandbox-warehouse": "warehouse"}.get(access_key, "user")
        call.url = url
        self.calls.append(call)
        if self.call_limit:
            del self.calls[: -self.call_limit]


def _body(request: Request) -> bytes:
    """In one read where the length is known. werkzeug would gather it in small pieces, and copy each twice."""
    if not request.content_length:
        return request.get_data()
    body: bytes = request.input_stream.read(request.content_length)
    if len(body) < request.content_length:
        raise ClientDisconnected
    return body


def _show_event_bridge(response: Response, account: str, bucket: str) -> None:
    """moto obeys a bucket's EventBridge setting, but leaves it out of its answer."""
    settings = s3_backends[account]["aws"].get_bucket_notification_configuration(bucket)
    if settings and settings.event_bridge is not None:
        document = ElementTree.fromstring(response.get_data())
        ElementTree.SubElement(document, "EventBridgeConfiguration")
        response.set_data(ElementTree.tostring(document))


def _operation(request: Request, body: bytes, service: str) -> str:
    if target := request.headers.get("X-Amz-Target"):
        return target.rpartition(".")[2]
    if service == "s3":
        try:
            operation, _ = get_service_router("s3").match(MotoRequest({**request.environ, "wsgi.input": io.BytesIO()}))
        except NotFound:
            return request.method
        return str(operation.name)
    if request.mimetype == "application/x-www-form-urlencoded":
        return parse_qs(body.decode()).get("Action", [""])[0]
    return request.path.rpartition("/")[2]


def _error_response(request: Request, service: str, error: AwsError) -> Response:
    members = {"Code": error.code, "Message": error.message, **error.details}
    xml = "<Error>" + "".join(f"<{name}>{escape(text)}</{name}>" for name, text in members.items()) + "</Error>"
    if service == "s3":
        return Response(xml, error.status, content_type="application/xml")
    if request.mimetype == "application/x-www-form-urlencoded":
        return Response(f"<ErrorResponse>{xml}</ErrorResponse>", error.status, content_type="text/xml")
    body = json.dumps({"__type": error.code, "Message": error.message})
    return Response(body, error.status, content_type="application/x-amz-json-1.1")
