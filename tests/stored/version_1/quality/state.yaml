pipelines:
- name: stored_quality
  source:
    path: s3://stored-quality/raw/
  target:
    table: stored_quality.orders
    key:
    - id
    version: rev
  quality:
    suite: gold.orders.v1
    suites: s3://stored-quality/suites/
  aws:
    role: arn:aws:iam::123456789012:role/glue-etl
    staging: s3://stored-quality/etl/
  redshift:
    workgroup: analytics
    database: dev
  retention_days: 36500
redshift:
- CREATE SCHEMA stored_quality
- |-
  CREATE TABLE stored_quality._orders_ledger (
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
  INSERT INTO stored_quality._orders_ledger VALUES
  ('1', '1', '2027-01-02 14:03:55', 's3://stored-quality/etl/stored_quality/', 'b24649dfd4f0d31a-d99fcf67-98e233977b94', '1798898633777213-jr_2e826e1c338d3d0baa0bce7f3b8c697bd18c261f2f97d7e1fb3d125e8d1fd071', 'loaded', '1798898633000000', '3', '0', '0', '0', '0', '0', '0', '0', '3'),
  ('1', '2', '2027-01-02 14:03:57', 's3://stored-quality/etl/stored_quality/', 'ae1a99d3d91ec64d-ab650d3f-8841e2a11643', '1798898636183723-jr_d886f29e03cdccdebf33e6a1c29e237fa95a7324e5cc95f7cf990e9cfc6d18ee', 'loaded', '1798898635000000', '1', '2', '0', '0', '0', '0', '0', '0', '3')
- |-
  CREATE TABLE stored_quality.orders (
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
  INSERT INTO stored_quality.orders VALUES
  ('1', '1', 'I', '19.90', '0.001', 'True', 'one', '2026-03-01', NULL, 's3://stored-quality/raw/1.csv', '1798898633000000'),
  ('2', '3', 'U', '6.00', '2.5', 'True', 'two again', '2026-03-02', NULL, 's3://stored-quality/raw/2.csv', '1798898635000000'),
  ('3', '3', 'D', '-7.25', '300.25', 'True', 'três', '2026-03-02', NULL, 's3://stored-quality/raw/2.csv', '1798898635000000'),
  ('4', '1', 'I', '40.00', '4.5', 'False', NULL, '2026-03-02', NULL, 's3://stored-quality/raw/2.csv', '1798898635000000')
objects:
- key: etl/quality-results/dataset=orders/date=2027-01-02/1798898633777213-jr_2e826e1c338d3d0baa0bce7f3b8c697bd18c261f2f97d7e1fb3d125e8d1fd071.stored_quality.json
  modified: 1798898635.046514
  text: |
    {"format_version":1,"pipeline":"stored_quality","root":"s3://stored-quality/etl/stored_quality/","run_id":"jr_2e826e1c338d3d0baa0bce7f3b8c697bd18c261f2f97d7e1fb3d125e8d1fd071","batch_id":"1798898633777213-jr_2e826e1c338d3d0baa0bce7f3b8c697bd18c261f2f97d7e1fb3d125e8d1fd071","validated_at":"2027-01-02 14:03:54.962","suite":"gold.orders.v1","suite_url":"s3://stored-quality/etl/stored_quality/suites/gold.orders.v1-4d64699e0761cd03.json","layer":"gold","status":"passed","score":1.0,"threshold":0.9,"rows_checked":3,"rows_failing":0,"expectations":[{"expectation":"expect_column_values_to_not_be_null(id)","type":"expect_column_values_to_not_be_null","columns":["id"],"severity":"critical","met":true,"checked":3,"unexpected":0,"observed":null,"error":null,"samples":[]}]}
- key: etl/quality-results/dataset=orders/date=2027-01-02/1798898636183723-jr_d886f29e03cdccdebf33e6a1c29e237fa95a7324e5cc95f7cf990e9cfc6d18ee.stored_quality.json
  modified: 1798898636.882714
  text: |
    {"format_version":1,"pipeline":"stored_quality","root":"s3://stored-quality/etl/stored_quality/","run_id":"jr_d886f29e03cdccdebf33e6a1c29e237fa95a7324e5cc95f7cf990e9cfc6d18ee","batch_id":"1798898636183723-jr_d886f29e03cdccdebf33e6a1c29e237fa95a7324e5cc95f7cf990e9cfc6d18ee","validated_at":"2027-01-02 14:03:56.824","suite":"gold.orders.v1","suite_url":"s3://stored-quality/etl/stored_quality/suites/gold.orders.v1-4d64699e0761cd03.json","layer":"gold","status":"passed","score":1.0,"threshold":0.9,"rows_checked":3,"rows_failing":0,"expectations":[{"expectation":"expect_column_values_to_not_be_null(id)","type":"expect_column_values_to_not_be_null","columns":["id"],"severity":"critical","met":true,"checked":3,"unexpected":0,"observed":null,"error":null,"samples":[]}]}
- key: etl/quality-results/dataset=orders/date=2027-01-02/1798898638038039-jr_64106cb207cf3ca54ec9d56843d38d1929876ca87cc560a32491916adcbd5777.stored_quality.json
  modified: 1798898638.67674
  text: |
    {"format_version":1,"pipeline":"stored_quality","root":"s3://stored-quality/etl/stored_quality/","run_id":"jr_64106cb207cf3ca54ec9d56843d38d1929876ca87cc560a32491916adcbd5777","batch_id":"1798898638038039-jr_64106cb207cf3ca54ec9d56843d38d1929876ca87cc560a32491916adcbd5777","validated_at":"2027-01-02 14:03:58.611","suite":"gold.orders.v1","suite_url":"s3://stored-quality/etl/stored_quality/suites/gold.orders.v1-4d64699e0761cd03.json","layer":"gold","status":"passed","score":1.0,"threshold":0.9,"rows_checked":3,"rows_failing":0,"expectations":[{"expectation":"expect_column_values_to_not_be_null(id)","type":"expect_column_values_to_not_be_null","columns":["id"],"severity":"critical","met":true,"checked":3,"unexpected":0,"observed":null,"error":null,"samples":[]}]}
- key: etl/stored_quality/batches/1798898636183723-jr_d886f29e03cdccdebf33e6a1c29e237fa95a7324e5cc95f7cf990e9cfc6d18ee/typed/_SUCCESS
  modified: 1798898637.019859
  text: ''
- key: etl/stored_quality/batches/1798898636183723-jr_d886f29e03cdccdebf33e6a1c29e237fa95a7324e5cc95f7cf990e9cfc6d18ee/typed/part-00000-1b351c4c-78dd-434a-8dd5-0fd5af38bb5b-c000.snappy.parquet
  modified: 1798898637.019764
  file: 904adf54299b.parquet
- key: etl/stored_quality/batches/1798898638038039-jr_64106cb207cf3ca54ec9d56843d38d1929876ca87cc560a32491916adcbd5777/typed/_SUCCESS
  modified: 1798898638.772264
  text: ''
- key: etl/stored_quality/batches/1798898638038039-jr_64106cb207cf3ca54ec9d56843d38d1929876ca87cc560a32491916adcbd5777/typed/part-00000-ce2a1bdf-3d94-4166-af58-969deeb899b4-c000.snappy.parquet
  modified: 1798898638.772357
  file: a59119b7bdbe.parquet
- key: etl/stored_quality/code/7144b847a317a0c5/spec.json
  modified: 1798898633.470094
  text: '{"format_version":1,"pipeline":"stored_quality","root":"s3://stored-quality/etl/stored_quality/","source":"s3://stored-quality/raw/","format":"csv","options":{"separator":null,"encoding":"utf-8","header":null,"header_row":null,"date_order":null,"decimal_mark":null,"timezone":"UTC","null_values":[]},"columns":{},"optional":[],"key":["id"],"version":"rev","mode":"upsert","on_bad_rows":"fail","transform":{"rename":{},"drop":[],"filter":null,"sql":null,"function":null},"quality":{"suite":"gold.orders.v1","url":"s3://stored-quality/etl/stored_quality/suites/gold.orders.v1-4d64699e0761cd03.json","layer":"gold","dataset":"orders","threshold":0.9,"results":"s3://stored-quality/etl/quality-results/","references":[]},"target_path":null,"schema_change":"evolve"}'
- key: etl/stored_quality/history/1798898633777213-jr_2e826e1c338d3d0baa0bce7f3b8c697bd18c261f2f97d7e1fb3d125e8d1fd071.json
  modified: 1798898635.674323
  text: '{"format_version":1,"id":"1798898633777213-jr_2e826e1c338d3d0baa0bce7f3b8c697bd18c261f2f97d7e1fb3d125e8d1fd071","run_id":"jr_2e826e1c338d3d0baa0bce7f3b8c697bd18c261f2f97d7e1fb3d125e8d1fd071","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":5},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[],"sources":[{"url":"s3://stored-quality/raw/1.csv","etag":"075063a13393e8108ef5955530275071","size":163,"modified":1798898633.0,"delivery":1798898633000000,"name":"s3://stored-quality/raw/1.csv","group":1798898633000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":true,"quality":{"suite":"gold.orders.v1","layer":"gold","score":1.0,"threshold":0.9,"status":"passed","accepted":false,"result":"s3://stored-quality/etl/quality-results/dataset=orders/date=2027-01-02/1798898633777213-jr_2e826e1c338d3d0baa0bce7f3b8c697bd18c261f2f97d7e1fb3d125e8d1fd071.stored_quality.json"},"load":{"state":"loaded","task":"b24649dfd4f0d31a-d99fcf67-98e233977b94","load_number":1,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3}}'
- key: etl/stored_quality/journal/000000000001.json
  modified: 1798898633.271509
  text: |
    {"format_version":1,"number":1,"token":"b46615cfc89b42f99abd79716595829d","source":"s3://stored-quality/raw/"}
    {"url": "s3://stored-quality/raw/1.csv", "etag": "075063a13393e8108ef5955530275071", "size": 163, "modified": 1798898633.0, "delivery": 1798898633000000, "name": "s3://stored-quality/raw/1.csv", "group": 1798898633000000, "group_size": 1}
- key: etl/stored_quality/journal/000000000002.json
  modified: 1798898635.721286
  text: |
    {"format_version":1,"number":2,"token":"773b7ec8f2bc4d8aacc38b7a1acbbd16","source":"s3://stored-quality/raw/"}
    {"url": "s3://stored-quality/raw/2.csv", "etag": "44767f0047b7d842ee6e6c7bec46198a", "size": 164, "modified": 1798898635.0, "delivery": 1798898635000000, "name": "s3://stored-quality/raw/2.csv", "group": 1798898635000000, "group_size": 1}
- key: etl/stored_quality/journal/000000000003.json
  modified: 1798898637.596465
  text: |
    {"format_version":1,"number":3,"token":"c81337fea6f94bf297dd3fbe3a39bfd4","source":"s3://stored-quality/raw/"}
    {"url": "s3://stored-quality/raw/3.csv", "etag": "eb1f5c4e736e17653e6c6f92a4694128", "size": 171, "modified": 1798898637.0, "delivery": 1798898637000000, "name": "s3://stored-quality/raw/3.csv", "group": 1798898637000000, "group_size": 1}
- key: etl/stored_quality/loads/1798898635440554-98e233977b94/_glue_etl_batch_0.manifest
  modified: 1798898635.516867
  text: '{"entries": [{"url": "s3://stored-quality/etl/stored_quality/batches/1798898633777213-jr_2e826e1c338d3d0baa0bce7f3b8c697bd18c261f2f97d7e1fb3d125e8d1fd071/typed/part-00000-888490f5-d26b-46d1-b737-36818126c27f-c000.snappy.parquet", "mandatory": true, "meta": {"content_length": 3835}}]}'
- key: etl/stored_quality/loads/1798898637408921-8841e2a11643/_glue_etl_batch_0.manifest
  modified: 1798898637.418736
  text: '{"entries": [{"url": "s3://stored-quality/etl/stored_quality/batches/1798898636183723-jr_d886f29e03cdccdebf33e6a1c29e237fa95a7324e5cc95f7cf990e9cfc6d18ee/typed/part-00000-1b351c4c-78dd-434a-8dd5-0fd5af38bb5b-c000.snappy.parquet", "mandatory": true, "meta": {"content_length": 3822}}]}'
- key: etl/stored_quality/notes/columns.json
  modified: 1798898638.795421
  text: '{"format_version":1,"columns":{"id":1798898633000000,"rev":1798898633000000,"op":1798898633000000,"amount":1798898633000000,"ratio":1798898633000000,"active":1798898633000000,"note":1798898633000000,"day":1798898633000000,"blank":1798898633000000}}'
- key: etl/stored_quality/notes/crawled.json
  modified: 1798898637.625149
  text: '{"format_version":1,"database":"stored_quality_fcc01fb1","table":"raw","columns":{"id":"bigint","rev":"bigint","op":"string","amount":"double","ratio":"double","active":"boolean","note":"string","day":"string","blank":"string"},"seen":"c81337fea6f94bf297dd3fbe3a39bfd4 d2d9abdfcd156a7964c70a58130d922d93f49ef6e543ba0bc41ee4507e36e4dc","seconds":0.01}'
- key: etl/stored_quality/notes/index.json
  modified: 1798898637.60036
  text: '{"format_version":1,"number":3,"head":"c81337fea6f94bf297dd3fbe3a39bfd4","delivery":1798898637000000,"sources":["s3://stored-quality/raw/"],"files":[["s3://stored-quality/raw/1.csv","075063a13393e8108ef5955530275071",163,1798898633.0,1798898633000000,"s3://stored-quality/raw/1.csv",1798898633000000,1],["s3://stored-quality/raw/2.csv","44767f0047b7d842ee6e6c7bec46198a",164,1798898635.0,1798898635000000,"s3://stored-quality/raw/2.csv",1798898635000000,1],["s3://stored-quality/raw/3.csv","eb1f5c4e736e17653e6c6f92a4694128",171,1798898637.0,1798898637000000,"s3://stored-quality/raw/3.csv",1798898637000000,1]]}'
- key: etl/stored_quality/notes/latest-quality-result.json
  modified: 1798898638.680288
  text: |
    {"format_version":1,"pipeline":"stored_quality","root":"s3://stored-quality/etl/stored_quality/","run_id":"jr_64106cb207cf3ca54ec9d56843d38d1929876ca87cc560a32491916adcbd5777","batch_id":"1798898638038039-jr_64106cb207cf3ca54ec9d56843d38d1929876ca87cc560a32491916adcbd5777","validated_at":"2027-01-02 14:03:58.611","suite":"gold.orders.v1","suite_url":"s3://stored-quality/etl/stored_quality/suites/gold.orders.v1-4d64699e0761cd03.json","layer":"gold","status":"passed","score":1.0,"threshold":0.9,"rows_checked":3,"rows_failing":0,"expectations":[{"expectation":"expect_column_values_to_not_be_null(id)","type":"expect_column_values_to_not_be_null","columns":["id"],"severity":"critical","met":true,"checked":3,"unexpected":0,"observed":null,"error":null,"samples":[]}]}
- key: etl/stored_quality/notes/quality.json
  modified: 1798898638.683592
  text: '{"format_version":1,"results":"s3://stored-quality/etl/quality-results/dataset=orders/"}'
- key: etl/stored_quality/notes/receipts/b5d4ed014d9ebc15.json
  modified: 1798898637.564587
  text: '{"format_version":1,"target":"analytics/dev/stored_quality.orders","batches":{"1798898633777213-jr_2e826e1c338d3d0baa0bce7f3b8c697bd18c261f2f97d7e1fb3d125e8d1fd071":{"state":"loaded","task":"b24649dfd4f0d31a-d99fcf67-98e233977b94","load_number":1,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3},"1798898636183723-jr_d886f29e03cdccdebf33e6a1c29e237fa95a7324e5cc95f7cf990e9cfc6d18ee":{"state":"loaded","task":"ae1a99d3d91ec64d-ab650d3f-8841e2a11643","load_number":2,"inserted":1,"updated":2,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3}},"load_seconds":0.04}'
- key: etl/stored_quality/notes/removed.json
  modified: 1798898635.668494
  text: '{"format_version":1,"through":"1798898633777213-jr_2e826e1c338d3d0baa0bce7f3b8c697bd18c261f2f97d7e1fb3d125e8d1fd071"}'
- key: etl/stored_quality/notes/table.json
  modified: 1798898637.703983
  text: '{"format_version":1,"columns":{"id":"bigint","rev":"bigint","op":"varchar","amount":"decimal(38,2)","ratio":"double precision","active":"boolean","note":"varchar","day":"varchar","blank":"varchar"}}'
- key: etl/stored_quality/sealed/1798898636183723-jr_d886f29e03cdccdebf33e6a1c29e237fa95a7324e5cc95f7cf990e9cfc6d18ee.json
  modified: 1798898637.036425
  text: '{"format_version":1,"id":"1798898636183723-jr_d886f29e03cdccdebf33e6a1c29e237fa95a7324e5cc95f7cf990e9cfc6d18ee","run_id":"jr_d886f29e03cdccdebf33e6a1c29e237fa95a7324e5cc95f7cf990e9cfc6d18ee","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":9},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-quality/etl/stored_quality/batches/1798898636183723-jr_d886f29e03cdccdebf33e6a1c29e237fa95a7324e5cc95f7cf990e9cfc6d18ee/typed/part-00000-1b351c4c-78dd-434a-8dd5-0fd5af38bb5b-c000.snappy.parquet","size":3822}],"sources":[{"url":"s3://stored-quality/raw/2.csv","etag":"44767f0047b7d842ee6e6c7bec46198a","size":164,"modified":1798898635.0,"delivery":1798898635000000,"name":"s3://stored-quality/raw/2.csv","group":1798898635000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":false,"quality":{"suite":"gold.orders.v1","layer":"gold","score":1.0,"threshold":0.9,"status":"passed","accepted":false,"result":"s3://stored-quality/etl/quality-results/dataset=orders/date=2027-01-02/1798898636183723-jr_d886f29e03cdccdebf33e6a1c29e237fa95a7324e5cc95f7cf990e9cfc6d18ee.stored_quality.json"},"load":null}'
- key: etl/stored_quality/sealed/1798898638038039-jr_64106cb207cf3ca54ec9d56843d38d1929876ca87cc560a32491916adcbd5777.json
  modified: 1798898638.788492
  text: '{"format_version":1,"id":"1798898638038039-jr_64106cb207cf3ca54ec9d56843d38d1929876ca87cc560a32491916adcbd5777","run_id":"jr_64106cb207cf3ca54ec9d56843d38d1929876ca87cc560a32491916adcbd5777","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":10},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-quality/etl/stored_quality/batches/1798898638038039-jr_64106cb207cf3ca54ec9d56843d38d1929876ca87cc560a32491916adcbd5777/typed/part-00000-ce2a1bdf-3d94-4166-af58-969deeb899b4-c000.snappy.parquet","size":3862}],"sources":[{"url":"s3://stored-quality/raw/3.csv","etag":"eb1f5c4e736e17653e6c6f92a4694128","size":171,"modified":1798898637.0,"delivery":1798898637000000,"name":"s3://stored-quality/raw/3.csv","group":1798898637000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":false,"quality":{"suite":"gold.orders.v1","layer":"gold","score":1.0,"threshold":0.9,"status":"passed","accepted":false,"result":"s3://stored-quality/etl/quality-results/dataset=orders/date=2027-01-02/1798898638038039-jr_64106cb207cf3ca54ec9d56843d38d1929876ca87cc560a32491916adcbd5777.stored_quality.json"},"load":null}'
- key: etl/stored_quality/suites/gold.orders.v1-4d64699e0761cd03.json
  modified: 1798898637.711033
  text: '{"name": "gold.orders.v1", "expectations": [{"type": "expect_column_values_to_not_be_null", "kwargs": {"column": "id"}}]}'
- key: raw/1.csv
  modified: 1798898633.246539
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    1,1,I,19.90,0.001,true,one,2026-03-01,
    2,1,I,5.00,2.5,false,two,2026-03-01,
    3,1,I,-7.25,300.25,true,três,2026-03-01,
- key: raw/2.csv
  modified: 1798898635.708329
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    2,3,U,6.00,2.5,true,two again,2026-03-02,
    3,3,D,-7.25,300.25,true,três,2026-03-02,
    4,1,I,40.00,4.5,false,,2026-03-02,
- key: raw/3.csv
  modified: 1798898637.579868
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    2,2,U,5.50,2.5,false,two late,2026-03-03,
    3,2,U,-7.00,300.25,true,three late,2026-03-03,
    5,1,I,0.05,0.1,true,five,2026-03-03,
- key: suites/gold.orders.v1.json
  modified: 1798898633.234344
  text: '{"name": "gold.orders.v1", "expectations": [{"type": "expect_column_values_to_not_be_null", "kwargs": {"column": "id"}}]}'
catalog:
  stored_quality_fcc01fb1:
  - Name: raw
    Owner: owner
    StorageDescriptor:
      Columns:
      - Name: id
        Type: bigint
      - Name: rev
        Type: bigint
      - Name: op
        Type: string
      - Name: amount
        Type: double
      - Name: ratio
        Type: double
      - Name: active
        Type: boolean
      - Name: note
        Type: string
      - Name: day
        Type: string
      - Name: blank
        Type: string
      Location: s3://stored-quality/raw/
      Compressed: false
      SerdeInfo:
        SerializationLibrary: org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe
        Parameters:
          field.delim: ','
      Parameters:
        classification: csv
        compressionType: none
        delimiter: ','
        columnsOrdered: 'true'
        skip.header.line.count: '1'
        typeOfData: file
        objectCount: '3'
        sizeKey: '498'
        exclusions: '["s3://stored-quality/raw/_*", "s3://stored-quality/raw/**/_*", "s3://stored-quality/raw/.*", "s3://stored-quality/raw/**/.*", "s3://stored-quality/raw/_temporary/**", "s3://stored-quality/raw/**/_temporary/**", "s3://stored-quality/raw/**_$folder$"]'
    PartitionKeys: []
    TableType: EXTERNAL_TABLE
    Parameters:
      classification: csv
      compressionType: none
      delimiter: ','
      columnsOrdered: 'true'
      skip.header.line.count: '1'
      typeOfData: file
      objectCount: '3'
      sizeKey: '498'
      exclusions: '["s3://stored-quality/raw/_*", "s3://stored-quality/raw/**/_*", "s3://stored-quality/raw/.*", "s3://stored-quality/raw/**/.*", "s3://stored-quality/raw/_temporary/**", "s3://stored-quality/raw/**/_temporary/**", "s3://stored-quality/raw/**_$folder$"]'
      UPDATED_BY_CRAWLER: stored_quality-fcc01fb1
crawlers:
- Classifiers: []
  RecrawlPolicy:
    RecrawlBehavior: CRAWL_EVERYTHING
  SchemaChangePolicy:
    UpdateBehavior: UPDATE_IN_DATABASE
    DeleteBehavior: DEPRECATE_IN_DATABASE
  LineageConfiguration:
    CrawlerLineageSettings: DISABLE
  Role: glue-etl
  DatabaseName: stored_quality_fcc01fb1
  Targets:
    S3Targets:
    - Exclusions:
      - _*
      - '**/_*'
      - .*
      - '**/.*'
      - _temporary/**
      - '**/_temporary/**'
      - '**_$folder$'
      Path: s3://stored-quality/raw/
    JdbcTargets: []
    MongoDBTargets: []
    DynamoDBTargets: []
    CatalogTargets: []
    DeltaTargets: []
    IcebergTargets: []
    HudiTargets: []
  Configuration: '{"Version": 1.0, "Grouping": {"TableGroupingPolicy": "CombineCompatibleSchemas", "TableLevelConfiguration": 2}}'
  Name: stored_quality-fcc01fb1
  Tags:
    airflow-glue-etl:owner: s3://stored-quality/etl/stored_quality/
jobs:
- request:
    ExecutionProperty:
      MaxConcurrentRuns: 1
    MaxRetries: 0
    JobMode: SCRIPT
    Timeout: 480
    Name: stored_quality-fcc01fb1
    Role: arn:aws:iam::123456789012:role/glue-etl
    GlueVersion: '5.1'
    WorkerType: G.1X
    NumberOfWorkers: 2
    Command:
      Name: glueetl
      PythonVersion: '3'
      ScriptLocation: s3://stored-quality/etl/stored_quality/code/df6857948dac992c/script.py
    DefaultArguments:
      --job-bookmark-option: job-bookmark-enable
      --extra-py-files: s3://stored-quality/etl/stored_quality/code/762a9811460e98cd/airflow_glue_etl.zip
      --spec: s3://stored-quality/etl/stored_quality/code/7144b847a317a0c5/spec.json
      --glue_etl_definition: a660bc8670a8b2ef
    Tags:
      airflow-glue-etl:owner: s3://stored-quality/etl/stored_quality/
  runs:
  - id: jr_2e826e1c338d3d0baa0bce7f3b8c697bd18c261f2f97d7e1fb3d125e8d1fd071
    arguments:
      --glue_etl_task: c3645ea1a9892672-d99fcf67-3c6faf727af1
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: start
      --glue_etl_journal_head: b46615cfc89b42f99abd79716595829d
    bookmark:
      journal:
        time: 1798898633.4918733
        band_start: 1798897733.4918733
        in_band:
        - - s3://stored-quality/etl/stored_quality/journal/000000000001.json
          - 350
          - 1798898633.271509
  - id: jr_d886f29e03cdccdebf33e6a1c29e237fa95a7324e5cc95f7cf990e9cfc6d18ee
    arguments:
      --glue_etl_task: 15c19f9ce6a99301-ab650d3f-50866032c912
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_2e826e1c338d3d0baa0bce7f3b8c697bd18c261f2f97d7e1fb3d125e8d1fd071
      --glue_etl_journal_head: 773b7ec8f2bc4d8aacc38b7a1acbbd16
    bookmark:
      journal:
        time: 1798898635.8493648
        band_start: 1798897735.8493648
        in_band:
        - - s3://stored-quality/etl/stored_quality/journal/000000000001.json
          - 350
          - 1798898633.271509
        - - s3://stored-quality/etl/stored_quality/journal/000000000002.json
          - 350
          - 1798898635.721286
  - id: jr_64106cb207cf3ca54ec9d56843d38d1929876ca87cc560a32491916adcbd5777
    arguments:
      --glue_etl_task: 056fea56657e7024-758e00b8-633bbc6c6148
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_d886f29e03cdccdebf33e6a1c29e237fa95a7324e5cc95f7cf990e9cfc6d18ee
      --glue_etl_journal_head: c81337fea6f94bf297dd3fbe3a39bfd4
    bookmark:
      journal:
        time: 1798898637.729772
        band_start: 1798897737.729772
        in_band:
        - - s3://stored-quality/etl/stored_quality/journal/000000000001.json
          - 350
          - 1798898633.271509
        - - s3://stored-quality/etl/stored_quality/journal/000000000002.json
          - 350
          - 1798898635.721286
        - - s3://stored-quality/etl/stored_quality/journal/000000000003.json
          - 350
          - 1798898637.596465
