"""The source folder, as a sender treats it. Each upload is dated some seconds after the one before."""

import csv
import gzip
import io
import json
from datetime import date
from decimal import Decimal

import pyarrow
import pyarrow.parquet

from tests.histories.model import PLAIN


def encode(file):
    names, rows = file.header.split("|"), [line.split("|") for line in file.lines]
    if file.form == "json":
        return ("\n".join(_json(names, cells) for cells in rows) or "[]").encode()
    if file.form == "parquet":
        columns = {name: _typed(name, [cells[n] or None for cells in rows]) for n, name in enumerate(names)}
        pyarrow.parquet.write_table(pyarrow.table(columns), body := io.BytesIO(), row_group_size=2)
        return body.getvalue()
    text = io.StringIO()
    csv.writer(text, delimiter=file.form.replace("gzip", ",")).writerows([names, *rows])
    return gzip.compress(text.getvalue().encode(), mtime=0) if file.form == "gzip" else text.getvalue().encode()


def _json(names, cells):
    if len(cells) != len(names):
        return '{"id": 1, "id": 2}'
    row = {name: text or None for name, text in zip(names, cells, strict=True)}
    numbers = [name for name, text in row.items() if text and name != "day" and _is_plain(name, text)]
    return json.dumps(row | {name: json.loads(row[name]) for name in numbers})


def _is_plain(name, text):
    return name in ("id", "at") or text in PLAIN.get(name, ())


def _typed(name, texts):
    """As Arrow infers it from one file's values: so files differ in their numbers' types, and some have none."""
    if not all(_is_plain(name, text) for text in texts if text):
        return texts
    parse = date.fromisoformat if name == "day" else Decimal if any("." in text for text in texts if text) else int
    return [text and parse(text) for text in texts]


class Bucket:
    def __init__(self, world):
        self.world, self.age = world, 1800
        self.seen, self.multipart = set(), {}

    def put(self, path, file=None, late=False, multipart=False):
        """With no file, a marker. A multipart upload gives the same bytes another ETag."""
        s3, place, body = self.world.s3, self._place(path), encode(file) if file else b""
        self.seen.add(body)
        self.multipart[path] = multipart
        if multipart:
            upload = {**place, "UploadId": s3.create_multipart_upload(**place)["UploadId"]}
            part = {"PartNumber": 1, "ETag": s3.upload_part(**upload, PartNumber=1, Body=body)["ETag"]}
            s3.complete_multipart_upload(**upload, MultipartUpload={"Parts": [part]})
        else:
            s3.put_object(**place, Body=body)
        self.age -= 5
        self.world.cloud.backdate(*place.values(), self.age + 7200 * late)

    def remove(self, path):
        self.world.s3.delete_object(**self._place(path))

    def _place(self, path):
        return {"Bucket": self.world.bucket, "Key": path if path.startswith("other/") else f"raw/{path}"}
