import gzip

import pytest

from airflow_glue_etl.runtime.spec import TransformSpec
from airflow_glue_etl.runtime.store.content import has_digest

TEXT = b"id,value\n" + b"".join(b"%d,v\n" % n for n in range(20))


@pytest.mark.usefixtures("_every_way")
@pytest.mark.parametrize(
    ("body", "format"),
    [(TEXT, "csv"), (gzip.compress(TEXT, mtime=0), "csv"), (b"", "csv"), ({"id": [1, 2]}, "parquet")],
    ids=["plain", "gzip", "empty", "parquet"],
)
def test_a_source_is_recorded_as_it_was_read(bench, body, format):
    objects, journalled = bench.store.objects, bench.deliver(TEXT[:50], "file")
    bench.deliver(body, "file")
    bench.seal(journalled, format=format)
    (source,), item = bench.manifest.sources, next(objects.list(journalled.url))
    assert (source.etag, source.size) == (item.etag, item.size)
    assert has_digest(objects, item, source.digest)
    objects.write(item.url, objects.read(item.url)[:-1] + b"?")
    assert not has_digest(objects, item, source.digest)
    assert not has_digest(objects, next(objects.list(item.url)), source.digest)


def test_hashing_fetches_no_text_twice(bench, cut_into, monkeypatch):
    cut_into(2**23, 2**20)
    client, fetched = bench.store.objects.client, []
    file, get = bench.deliver(b"id,value\n" + (b"1," + b"v" * 1000 + b"\n") * 16_000), client.get_object

    def counted(**request):
        reply = get(**request)
        fetched.append(len(reply["Body"].getvalue()) * file.url.endswith(request["Key"]))
        return reply

    monkeypatch.setattr(client, "get_object", counted)
    bench.seal(file)
    assert sum(fetched) < 1.6 * file.size
    assert has_digest(bench.store.objects, next(bench.store.objects.list(file.url)), bench.manifest.sources[0].digest)


def test_a_column_knows_the_first_delivery_that_had_it(bench):
    settings = {"optional": ["extra"], "transform": TransformSpec({"Remark": "note"})}
    bench.seal("id,value\n1,a\n", "id,value,Remark,extra\n2,b,c,d\n", **settings)
    bench.seal("id,value,Remark,extra\n2,b,c,d\n", batch_id="78-b", **settings)
    assert {each.name: each.since for each in bench.manifest.columns} == {"id": 1, "value": 1, "note": 2, "extra": 0}
