"""Answers a GetObject for a range of bytes at the cost of that range. moto would copy the whole object first."""

import re
from collections.abc import Callable

from werkzeug.wrappers import Request, Response

from airflow_glue_etl.sandbox.protocol import AwsError
from airflow_glue_etl.sandbox.storage import SimulatedS3

_RANGE = re.compile(r"bytes=(?:([0-9]+)-([0-9]*)|-([0-9]+))")


def get_object(request: Request, storage: SimulatedS3, ask_moto: Callable[[], Response]) -> Response:
    """moto still checks the request's conditions, which come before its range, and gives the headers."""
    match = _RANGE.fullmatch(request.headers.get("Range", ""))
    first, last, suffix = (int(number) if number else None for number in match.groups()) if match else (None,) * 3
    backwards = first is not None and last is not None and last < first
    if not match or backwards or "partNumber" in request.args:
        return ask_moto()
    del request.environ["HTTP_RANGE"]
    with storage.withholding_content() as withheld:
        response = ask_moto()
    if response.status_code != 200:
        return response
    key = list(withheld)[-1]  # for an earlier version, moto looks at the present one first
    start = max(0, key.size - suffix) if suffix is not None else first or 0
    end = key.size if last is None else min(last + 1, key.size)
    if start >= key.size:
        message = "The requested range is not satisfiable"
        raise AwsError("InvalidRange", message, 416, RangeRequested=match[0], ActualObjectSize=str(key.size))
    withheld[key].seek(start)
    response.set_data(withheld[key].read(end - start))
    response.status_code = 206
    response.headers["Content-Range"] = f"bytes {start}-{end - 1}/{key.size}"
    if end - start < key.size:
        for name in [name for name in response.headers.keys(lower=True) if name.startswith("x-amz-checksum-")]:
            del response.headers[name]
    return response
