"""Serves the endpoint over connections that stay open, as AWS does. werkzeug would close each after one request."""

from typing import Any

from moto.moto_server.werkzeug_app import MotoRequestHandler
from werkzeug.test import run_wsgi_app


class RequestHandler(MotoRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def run_wsgi(self) -> None:
        gateway: Any = self.server.app
        if gateway.closed.is_set():
            self.close_connection = True
            return
        parts, status, headers = run_wsgi_app(gateway, self.make_environ(), buffered=True)
        body, (code, _, reason) = b"".join(parts), status.partition(" ")
        self.send_response(int(code), reason)
        if self.command != "HEAD" and code not in ("204", "304"):
            headers["Content-Length"] = str(len(body))
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log(self, *_: Any) -> None:
        """Keep the access log out of the output of the user's command."""
