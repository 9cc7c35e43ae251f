pipelines: []
redshift:
- CREATE SCHEMA stored_merge
- |-
  CREATE TABLE stored_merge._orders_ledger (
    "format_version" integer,
    "load_number" bigint,
    "loaded_at" timestamp without time zone,
    "feed" character varying(1100),
    "task" character varying(64),
    "batch_id" character varying(256),
    "state" character varying(16),
    "delivery" bigint,
    "inserted" bigint,
    "updated" bigint,
    "deleted" bigint,
    "unchanged" bigint,
    "stale" bigint,
    "superseded" bigint,
    "quarantined" bigint,
    "filtered" bigint,
    "rows_read" bigint
  ) SORTKEY (load_number)
- |-
  INSERT INTO stored_merge._orders_ledger VALUES
  ('1', '1', '2027-01-02 14:04:30', 's3://stored-merge/_glue_etl/1496e64e515e7e9b/', '90c7e2f024893263-b7e5e77a-452fb3d68b87', '1798898670106170-452fb3d68b87', 'loaded', '1798898670038391', '3', '0', '0', '0', '0', '0', '0', '0', '3'),
  ('1', '2', '2027-01-02 14:04:31', 's3://stored-merge/_glue_etl/1496e64e515e7e9b/', '0d3084b6befeba9a-6951593f-d81851ede761', '1798898670830858-d81851ede761', 'loaded', '1798898670754294', '1', '2', '0', '0', '0', '0', '0', '0', '3')
- |-
  CREATE TABLE stored_merge.orders (
    "id" bigint DISTKEY NOT NULL,
    "rev" bigint,
    "op" character varying(256) ENCODE zstd,
    "amount" numeric(38,2),
    "ratio" double precision,
    "active" boolean,
    "note" character varying(256) ENCODE zstd,
    "day" character varying(256) ENCODE zstd,
    "blank" character varying(256) ENCODE zstd,
    "_source_file" character varying(1100) ENCODE zstd,
    "_delivery" bigint
  ) SORTKEY (id)
- |-
  INSERT INTO stored_merge.orders VALUES
  ('1', '1', 'I', '19.90', '0.001', 'True', 'one', '2026-03-01', NULL, 's3://stored-merge/raw/1.csv', '1798898670038391'),
  ('2', '3', 'U', '6.00', '2.5', 'True', 'two again', '2026-03-02', NULL, 's3://stored-merge/raw/2.csv', '1798898670754294'),
  ('3', '3', 'D', '-7.25', '300.25', 'True', 'três', '2026-03-02', NULL, 's3://stored-merge/raw/2.csv', '1798898670754294'),
  ('4', '1', 'I', '40.00', '4.5', 'False', NULL, '2026-03-02', NULL, 's3://stored-merge/raw/2.csv', '1798898670754294')
objects:
- key: _glue_etl/1496e64e515e7e9b/batches/1798898670106170-452fb3d68b87/part-00000-c4d000b0b2d88957.parquet
  modified: 1798898670.23937
  file: bf31c8121d9d.parquet
- key: _glue_etl/1496e64e515e7e9b/batches/1798898670830858-d81851ede761/part-00000-951d3f5a88537016.parquet
  modified: 1798898670.947062
  file: eb80ac9e40b0.parquet
- key: _glue_etl/1496e64e515e7e9b/batches/1798898671321083-7068d73c4115/part-00000-46e388fa97d5bcc5.parquet
  modified: 1798898671.42215
  file: d47d302acf49.parquet
- key: _glue_etl/1496e64e515e7e9b/journal/000000000001.json
  modified: 1798898670.070795
  text: |
    {"format_version":1,"number":1,"token":"c9f44d273a414947a4de87be92500db7","source":"s3://stored-merge/raw/"}
    {"url": "s3://stored-merge/raw/1.csv", "etag": "075063a13393e8108ef5955530275071", "size": 163, "modified": 1798898670.0, "delivery": 1798898670038391, "name": "s3://stored-merge/raw/1.csv", "group": 1798898670038391, "group_size": 1}
- key: _glue_etl/1496e64e515e7e9b/journal/000000000002.json
  modified: 1798898670.802453
  text: |
    {"format_version":1,"number":2,"token":"a14777dfa3b3497a874ff102f607f8fb","source":"s3://stored-merge/raw/"}
    {"url": "s3://stored-merge/raw/2.csv", "etag": "44767f0047b7d842ee6e6c7bec46198a", "size": 164, "modified": 1798898670.0, "delivery": 1798898670754294, "name": "s3://stored-merge/raw/2.csv", "group": 1798898670754294, "group_size": 1}
- key: _glue_etl/1496e64e515e7e9b/journal/000000000003.json
  modified: 1798898671.301748
  text: |
    {"format_version":1,"number":3,"token":"7c5531eb4a9244c4bf2f8c7d9ac0c1be","source":"s3://stored-merge/raw/"}
    {"url": "s3://stored-merge/raw/3.csv", "etag": "eb1f5c4e736e17653e6c6f92a4694128", "size": 171, "modified": 1798898671.0, "delivery": 1798898671274516, "name": "s3://stored-merge/raw/3.csv", "group": 1798898671274516, "group_size": 1}
- key: _glue_etl/1496e64e515e7e9b/loads/1798898670488467-452fb3d68b87/_glue_etl_batch_0.manifest
  modified: 1798898670.523412
  text: '{"entries": [{"url": "s3://stored-merge/_glue_etl/1496e64e515e7e9b/batches/1798898670106170-452fb3d68b87/part-00000-c4d000b0b2d88957.parquet", "mandatory": true, "meta": {"content_length": 2835}}]}'
- key: _glue_etl/1496e64e515e7e9b/loads/1798898671075750-d81851ede761/_glue_etl_batch_0.manifest
  modified: 1798898671.081696
  text: '{"entries": [{"url": "s3://stored-merge/_glue_etl/1496e64e515e7e9b/batches/1798898670830858-d81851ede761/part-00000-951d3f5a88537016.parquet", "mandatory": true, "meta": {"content_length": 2858}}]}'
- key: _glue_etl/1496e64e515e7e9b/loads/1798898671521268-7068d73c4115/_glue_etl_batch_0.manifest
  modified: 1798898671.524727
  text: '{"entries": [{"url": "s3://stored-merge/_glue_etl/1496e64e515e7e9b/batches/1798898671321083-7068d73c4115/part-00000-46e388fa97d5bcc5.parquet", "mandatory": true, "meta": {"content_length": 2859}}]}'
- key: _glue_etl/1496e64e515e7e9b/notes/columns.json
  modified: 1798898670.259564
  text: '{"format_version":1,"columns":{"id":1798898670038391,"rev":1798898670038391,"op":1798898670038391,"amount":1798898670038391,"ratio":1798898670038391,"active":1798898670038391,"note":1798898670038391,"day":1798898670038391,"blank":1798898670038391}}'
- key: _glue_etl/1496e64e515e7e9b/notes/index.json
  modified: 1798898671.304819
  text: '{"format_version":1,"number":3,"head":"7c5531eb4a9244c4bf2f8c7d9ac0c1be","delivery":1798898671274516,"sources":["s3://stored-merge/raw/"],"files":[["s3://stored-merge/raw/1.csv","075063a13393e8108ef5955530275071",163,1798898670.0,1798898670038391,"s3://stored-merge/raw/1.csv",1798898670038391,1],["s3://stored-merge/raw/2.csv","44767f0047b7d842ee6e6c7bec46198a",164,1798898670.0,1798898670754294,"s3://stored-merge/raw/2.csv",1798898670754294,1],["s3://stored-merge/raw/3.csv","eb1f5c4e736e17653e6c6f92a4694128",171,1798898671.0,1798898671274516,"s3://stored-merge/raw/3.csv",1798898671274516,1]]}'
- key: _glue_etl/1496e64e515e7e9b/notes/receipts/9e83e4c6415047d5.json
  modified: 1798898671.241611
  text: '{"format_version":1,"target":"analytics/dev/stored_merge.orders","batches":{"1798898670106170-452fb3d68b87":{"state":"loaded","task":"90c7e2f024893263-b7e5e77a-452fb3d68b87","load_number":1,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3},"1798898670830858-d81851ede761":{"state":"loaded","task":"0d3084b6befeba9a-6951593f-d81851ede761","load_number":2,"inserted":1,"updated":2,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3}},"load_seconds":0.02}'
- key: _glue_etl/1496e64e515e7e9b/notes/sealed.json
  modified: 1798898671.454519
  text: '{"format_version":1,"through":3}'
- key: _glue_etl/1496e64e515e7e9b/sealed/1798898670106170-452fb3d68b87.json
  modified: 1798898670.2795
  text: '{"format_version":1,"id":"1798898670106170-452fb3d68b87","run_id":"452fb3d68b87","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":5},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-merge/_glue_etl/1496e64e515e7e9b/batches/1798898670106170-452fb3d68b87/part-00000-c4d000b0b2d88957.parquet","size":2835}],"sources":[{"url":"s3://stored-merge/raw/1.csv","etag":"075063a13393e8108ef5955530275071","size":163,"modified":1798898670.0,"delivery":1798898670038391,"name":"s3://stored-merge/raw/1.csv","group":1798898670038391,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":true,"quality":null,"load":null}'
- key: _glue_etl/1496e64e515e7e9b/sealed/1798898670830858-d81851ede761.json
  modified: 1798898670.959434
  text: '{"format_version":1,"id":"1798898670830858-d81851ede761","run_id":"d81851ede761","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":9},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-merge/_glue_etl/1496e64e515e7e9b/batches/1798898670830858-d81851ede761/part-00000-951d3f5a88537016.parquet","size":2858}],"sources":[{"url":"s3://stored-merge/raw/2.csv","etag":"44767f0047b7d842ee6e6c7bec46198a","size":164,"modified":1798898670.0,"delivery":1798898670754294,"name":"s3://stored-merge/raw/2.csv","group":1798898670754294,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":false,"quality":null,"load":null}'
- key: _glue_etl/1496e64e515e7e9b/sealed/1798898671321083-7068d73c4115.json
  modified: 1798898671.441848
  text: '{"format_version":1,"id":"1798898671321083-7068d73c4115","run_id":"7068d73c4115","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":10},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-merge/_glue_etl/1496e64e515e7e9b/batches/1798898671321083-7068d73c4115/part-00000-46e388fa97d5bcc5.parquet","size":2859}],"sources":[{"url":"s3://stored-merge/raw/3.csv","etag":"eb1f5c4e736e17653e6c6f92a4694128","size":171,"modified":1798898671.0,"delivery":1798898671274516,"name":"s3://stored-merge/raw/3.csv","group":1798898671274516,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":false,"quality":null,"load":null}'
- key: raw/1.csv
  modified: 1798898670.023061
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    1,1,I,19.90,0.001,true,one,2026-03-01,
    2,1,I,5.00,2.5,false,two,2026-03-01,
    3,1,I,-7.25,300.25,true,três,2026-03-01,
- key: raw/2.csv
  modified: 1798898670.742098
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    2,3,U,6.00,2.5,true,two again,2026-03-02,
    3,3,D,-7.25,300.25,true,três,2026-03-02,
    4,1,I,40.00,4.5,false,,2026-03-02,
- key: raw/3.csv
  modified: 1798898671.27065
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    2,2,U,5.50,2.5,false,two late,2026-03-03,
    3,2,U,-7.00,300.25,true,three late,2026-03-03,
    5,1,I,0.05,0.1,true,five,2026-03-03,
catalog: {}
crawlers: []
jobs: []
