import pytest

from airflow_glue_etl.airflow_support.compat import AirflowFailException
from tests.harness import csv


class Story:
    """A pipeline's life in few words. Rows are written `1,old 2,new`."""

    def __init__(self, world):
        self.world = world

    def set(self, source=(), settings=(), **target):
        self.world.configure(target, source, crawler="never", **dict(settings))
        return self

    def put(self, name, rows, header="id,value", **options):
        self.world.deliver(name, csv(*([row] for row in rows.split()), header=header), **options)
        return self

    def load(self, name, rows, header="id,value", **conf):
        self.put(name, rows, header).world.run(**conf)
        return self

    def seal(self):
        run = self.world.dag_run()
        run.crawl.run(), run.transform.run()
        return self

    def copy(self, old, new, *, keep=False, etag=False):
        """With `etag`, by a multipart upload, which gives the same bytes another."""
        world, place = self.world, {"Bucket": self.world.bucket, "Key": new if "raw" in new else f"raw/{new}"}
        body = world.s3.get_object(Bucket=world.bucket, Key=f"raw/{old}")["Body"].read()
        if etag:
            place["UploadId"] = world.s3.create_multipart_upload(**place)["UploadId"]
            part = {"PartNumber": 1, "ETag": world.s3.upload_part(**place, PartNumber=1, Body=body)["ETag"]}
            world.s3.complete_multipart_upload(**place, MultipartUpload={"Parts": [part]})
        else:
            world.s3.put_object(**place, Body=body, StorageClass="STANDARD_IA")
        world.cloud.backdate(world.bucket, place["Key"], -2)
        if old != new and not keep:
            world.remove(old)
        return self

    def back_up(self):
        self.world.sql(f"CREATE TABLE {self.world.table}_copy AS SELECT * FROM {self.world.table}")
        return self

    def put_back(self):
        self.world.sql(f"DROP TABLE {self.world.table}")
        self.world.sql(f"ALTER TABLE {self.world.table}_copy RENAME TO orders")
        return self

    def table(self, columns="id, value"):
        rows = self.world.rows(columns)
        return " ".join(",".join("" if cell is None else str(cell) for cell in row) for row in rows)

    def run(self, columns="id, value", **conf):
        self.world.run(**conf)
        return self.table(columns)

    def stops(self, message, **conf):
        before = self.table()
        with pytest.raises(AirflowFailException, match=message):
            self.world.run(**conf)
        assert self.table() == before
        return self


@pytest.fixture
def story(world):
    return Story(world).set()
