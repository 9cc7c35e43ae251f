pipelines:
- name: stored_upsert
  source:
    path: s3://stored-upsert/raw/
  target:
    table: stored_upsert.orders
    key:
    - id
    version: rev
    delete_when: op = 'D'
  aws:
    role: arn:aws:iam::123456789012:role/glue-etl
    staging: s3://stored-upsert/etl/
  redshift:
    workgroup: analytics
    database: dev
  retention_days: 36500
redshift:
- CREATE SCHEMA stored_upsert
- |-
  CREATE TABLE stored_upsert._orders_deleted (
    "id" bigint,
    "rev" bigint,
    "_delivery" bigint
  )
- |-
  INSERT INTO stored_upsert._orders_deleted VALUES
  ('3', '3', '1798898613000000')
- |-
  CREATE TABLE stored_upsert._orders_ledger (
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
  INSERT INTO stored_upsert._orders_ledger VALUES
  ('1', '1', '2027-01-02 14:03:32', 's3://stored-upsert/etl/stored_upsert/', '4d62a8b304bf20b4-32c4f04d-9965d8b00684', '1798898606820675-jr_06ba656e68582096a3c9eda8e4ac2ba394e97933a5080f0f9864d9e13c1cbbe7', 'loaded', '1798898602000000', '3', '0', '0', '0', '0', '0', '0', '0', '3'),
  ('1', '2', '2027-01-02 14:03:35', 's3://stored-upsert/etl/stored_upsert/', 'bb9e98660247679d-d74d1a57-fcc14263ecc7', '1798898613447942-jr_79e46aa7782ca315f077dbe1771960fdc1e510aca1e710897f1030245a4ce7b5', 'loaded', '1798898613000000', '1', '1', '1', '0', '0', '0', '0', '0', '3')
- |-
  CREATE TABLE stored_upsert.orders (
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
  INSERT INTO stored_upsert.orders VALUES
  ('1', '1', 'I', '19.90', '0.001', 'True', 'one', '2026-03-01', NULL, 's3://stored-upsert/raw/1.csv', '1798898602000000'),
  ('2', '3', 'U', '6.00', '2.5', 'True', 'two again', '2026-03-02', NULL, 's3://stored-upsert/raw/2.csv', '1798898613000000'),
  ('4', '1', 'I', '40.00', '4.5', 'False', NULL, '2026-03-02', NULL, 's3://stored-upsert/raw/2.csv', '1798898613000000')
objects:
- key: etl/stored_upsert/batches/1798898613447942-jr_79e46aa7782ca315f077dbe1771960fdc1e510aca1e710897f1030245a4ce7b5/typed/_SUCCESS
  modified: 1798898614.141936
  text: ''
- key: etl/stored_upsert/batches/1798898613447942-jr_79e46aa7782ca315f077dbe1771960fdc1e510aca1e710897f1030245a4ce7b5/typed/part-00000-e1aa8b76-0579-4df2-92cd-b485de460149-c000.snappy.parquet
  modified: 1798898614.14184
  file: 70c2c35679b9.parquet
- key: etl/stored_upsert/batches/1798898616080329-jr_60cbb9df844b30928c2c600dbcb67372cbd075e78769643bdbbe08fc51d36acb/typed/_SUCCESS
  modified: 1798898616.693397
  text: ''
- key: etl/stored_upsert/batches/1798898616080329-jr_60cbb9df844b30928c2c600dbcb67372cbd075e78769643bdbbe08fc51d36acb/typed/part-00000-37a661e6-d7c4-46dd-819d-16c4b6c4e622-c000.snappy.parquet
  modified: 1798898616.693492
  file: 3d5ab247fcfe.parquet
- key: etl/stored_upsert/code/1d88a1adef5065e6/spec.json
  modified: 1798898604.234265
  text: '{"format_version":1,"pipeline":"stored_upsert","root":"s3://stored-upsert/etl/stored_upsert/","source":"s3://stored-upsert/raw/","format":"csv","options":{"separator":null,"encoding":"utf-8","header":null,"header_row":null,"date_order":null,"decimal_mark":null,"timezone":"UTC","null_values":[]},"columns":{},"optional":["op"],"key":["id"],"version":"rev","mode":"upsert","on_bad_rows":"fail","transform":{"rename":{},"drop":[],"filter":null,"sql":null,"function":null},"quality":null,"target_path":null,"schema_change":"evolve"}'
- key: etl/stored_upsert/history/1798898606820675-jr_06ba656e68582096a3c9eda8e4ac2ba394e97933a5080f0f9864d9e13c1cbbe7.json
  modified: 1798898613.080376
  text: '{"format_version":1,"id":"1798898606820675-jr_06ba656e68582096a3c9eda8e4ac2ba394e97933a5080f0f9864d9e13c1cbbe7","run_id":"jr_06ba656e68582096a3c9eda8e4ac2ba394e97933a5080f0f9864d9e13c1cbbe7","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":5},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[],"sources":[{"url":"s3://stored-upsert/raw/1.csv","etag":"075063a13393e8108ef5955530275071","size":163,"modified":1798898602.0,"delivery":1798898602000000,"name":"s3://stored-upsert/raw/1.csv","group":1798898602000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":true,"quality":null,"load":{"state":"loaded","task":"4d62a8b304bf20b4-32c4f04d-9965d8b00684","load_number":1,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3}}'
- key: etl/stored_upsert/journal/000000000001.json
  modified: 1798898603.168073
  text: |
    {"format_version":1,"number":1,"token":"a43a2aaebbd944e1b47b15a1adf3f836","source":"s3://stored-upsert/raw/"}
    {"url": "s3://stored-upsert/raw/1.csv", "etag": "075063a13393e8108ef5955530275071", "size": 163, "modified": 1798898602.0, "delivery": 1798898602000000, "name": "s3://stored-upsert/raw/1.csv", "group": 1798898602000000, "group_size": 1}
- key: etl/stored_upsert/journal/000000000002.json
  modified: 1798898613.115202
  text: |
    {"format_version":1,"number":2,"token":"eb755ea425db456dbe101e9e97c9ada9","source":"s3://stored-upsert/raw/"}
    {"url": "s3://stored-upsert/raw/2.csv", "etag": "44767f0047b7d842ee6e6c7bec46198a", "size": 164, "modified": 1798898613.0, "delivery": 1798898613000000, "name": "s3://stored-upsert/raw/2.csv", "group": 1798898613000000, "group_size": 1}
- key: etl/stored_upsert/journal/000000000003.json
  modified: 1798898615.737712
  text: |
    {"format_version":1,"number":3,"token":"226b47576ce74b96a489ec991dce232c","source":"s3://stored-upsert/raw/"}
    {"url": "s3://stored-upsert/raw/3.csv", "etag": "eb1f5c4e736e17653e6c6f92a4694128", "size": 171, "modified": 1798898615.0, "delivery": 1798898615000000, "name": "s3://stored-upsert/raw/3.csv", "group": 1798898615000000, "group_size": 1}
- key: etl/stored_upsert/loads/1798898612874478-9965d8b00684/_glue_etl_batch_0.manifest
  modified: 1798898612.935581
  text: '{"entries": [{"url": "s3://stored-upsert/etl/stored_upsert/batches/1798898606820675-jr_06ba656e68582096a3c9eda8e4ac2ba394e97933a5080f0f9864d9e13c1cbbe7/typed/part-00000-cffc0f00-9739-44f2-81a7-3d50ad23459d-c000.snappy.parquet", "mandatory": true, "meta": {"content_length": 3828}}]}'
- key: etl/stored_upsert/loads/1798898615547685-fcc14263ecc7/_glue_etl_batch_0.manifest
  modified: 1798898615.551092
  text: '{"entries": [{"url": "s3://stored-upsert/etl/stored_upsert/batches/1798898613447942-jr_79e46aa7782ca315f077dbe1771960fdc1e510aca1e710897f1030245a4ce7b5/typed/part-00000-e1aa8b76-0579-4df2-92cd-b485de460149-c000.snappy.parquet", "mandatory": true, "meta": {"content_length": 3815}}]}'
- key: etl/stored_upsert/notes/columns.json
  modified: 1798898616.720063
  text: '{"format_version":1,"columns":{"id":1798898602000000,"rev":1798898602000000,"op":1798898602000000,"amount":1798898602000000,"ratio":1798898602000000,"active":1798898602000000,"note":1798898602000000,"day":1798898602000000,"blank":1798898602000000}}'
- key: etl/stored_upsert/notes/crawled.json
  modified: 1798898615.77149
  text: '{"format_version":1,"database":"stored_upsert_de2980cd","table":"raw","columns":{"id":"bigint","rev":"bigint","op":"string","amount":"double","ratio":"double","active":"boolean","note":"string","day":"string","blank":"string"},"seen":"226b47576ce74b96a489ec991dce232c abd99a38ca7fc18fffdad4a23c543137161a6cf07521d04910a05871ed0992ae","seconds":0.01}'
- key: etl/stored_upsert/notes/index.json
  modified: 1798898615.741507
  text: '{"format_version":1,"number":3,"head":"226b47576ce74b96a489ec991dce232c","delivery":1798898615000000,"sources":["s3://stored-upsert/raw/"],"files":[["s3://stored-upsert/raw/1.csv","075063a13393e8108ef5955530275071",163,1798898602.0,1798898602000000,"s3://stored-upsert/raw/1.csv",1798898602000000,1],["s3://stored-upsert/raw/2.csv","44767f0047b7d842ee6e6c7bec46198a",164,1798898613.0,1798898613000000,"s3://stored-upsert/raw/2.csv",1798898613000000,1],["s3://stored-upsert/raw/3.csv","eb1f5c4e736e17653e6c6f92a4694128",171,1798898615.0,1798898615000000,"s3://stored-upsert/raw/3.csv",1798898615000000,1]]}'
- key: etl/stored_upsert/notes/receipts/67d94165be6d8a8d.json
  modified: 1798898615.707919
  text: '{"format_version":1,"target":"analytics/dev/stored_upsert.orders","batches":{"1798898606820675-jr_06ba656e68582096a3c9eda8e4ac2ba394e97933a5080f0f9864d9e13c1cbbe7":{"state":"loaded","task":"4d62a8b304bf20b4-32c4f04d-9965d8b00684","load_number":1,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3},"1798898613447942-jr_79e46aa7782ca315f077dbe1771960fdc1e510aca1e710897f1030245a4ce7b5":{"state":"loaded","task":"bb9e98660247679d-d74d1a57-fcc14263ecc7","load_number":2,"inserted":1,"updated":1,"deleted":1,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3}},"load_seconds":0.02}'
- key: etl/stored_upsert/notes/removed.json
  modified: 1798898613.0747
  text: '{"format_version":1,"through":"1798898606820675-jr_06ba656e68582096a3c9eda8e4ac2ba394e97933a5080f0f9864d9e13c1cbbe7"}'
- key: etl/stored_upsert/notes/table.json
  modified: 1798898615.855125
  text: '{"format_version":1,"columns":{"id":"bigint","rev":"bigint","op":"varchar","amount":"decimal(38,2)","ratio":"double precision","active":"boolean","note":"varchar","day":"varchar","blank":"varchar"}}'
- key: etl/stored_upsert/sealed/1798898613447942-jr_79e46aa7782ca315f077dbe1771960fdc1e510aca1e710897f1030245a4ce7b5.json
  modified: 1798898614.156953
  text: '{"format_version":1,"id":"1798898613447942-jr_79e46aa7782ca315f077dbe1771960fdc1e510aca1e710897f1030245a4ce7b5","run_id":"jr_79e46aa7782ca315f077dbe1771960fdc1e510aca1e710897f1030245a4ce7b5","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":9},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-upsert/etl/stored_upsert/batches/1798898613447942-jr_79e46aa7782ca315f077dbe1771960fdc1e510aca1e710897f1030245a4ce7b5/typed/part-00000-e1aa8b76-0579-4df2-92cd-b485de460149-c000.snappy.parquet","size":3815}],"sources":[{"url":"s3://stored-upsert/raw/2.csv","etag":"44767f0047b7d842ee6e6c7bec46198a","size":164,"modified":1798898613.0,"delivery":1798898613000000,"name":"s3://stored-upsert/raw/2.csv","group":1798898613000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":false,"quality":null,"load":null}'
- key: etl/stored_upsert/sealed/1798898616080329-jr_60cbb9df844b30928c2c600dbcb67372cbd075e78769643bdbbe08fc51d36acb.json
  modified: 1798898616.713634
  text: '{"format_version":1,"id":"1798898616080329-jr_60cbb9df844b30928c2c600dbcb67372cbd075e78769643bdbbe08fc51d36acb","run_id":"jr_60cbb9df844b30928c2c600dbcb67372cbd075e78769643bdbbe08fc51d36acb","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":10},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-upsert/etl/stored_upsert/batches/1798898616080329-jr_60cbb9df844b30928c2c600dbcb67372cbd075e78769643bdbbe08fc51d36acb/typed/part-00000-37a661e6-d7c4-46dd-819d-16c4b6c4e622-c000.snappy.parquet","size":3855}],"sources":[{"url":"s3://stored-upsert/raw/3.csv","etag":"eb1f5c4e736e17653e6c6f92a4694128","size":171,"modified":1798898615.0,"delivery":1798898615000000,"name":"s3://stored-upsert/raw/3.csv","group":1798898615000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":false,"quality":null,"load":null}'
- key: raw/1.csv
  modified: 1798898602.92585
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    1,1,I,19.90,0.001,true,one,2026-03-01,
    2,1,I,5.00,2.5,false,two,2026-03-01,
    3,1,I,-7.25,300.25,true,três,2026-03-01,
- key: raw/2.csv
  modified: 1798898613.101784
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    2,3,U,6.00,2.5,true,two again,2026-03-02,
    3,3,D,-7.25,300.25,true,três,2026-03-02,
    4,1,I,40.00,4.5,false,,2026-03-02,
- key: raw/3.csv
  modified: 1798898615.721681
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    2,2,U,5.50,2.5,false,two late,2026-03-03,
    3,2,U,-7.00,300.25,true,three late,2026-03-03,
    5,1,I,0.05,0.1,true,five,2026-03-03,
catalog:
  stored_upsert_de2980cd:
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
      Location: s3://stored-upsert/raw/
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
        exclusions: '["s3://stored-upsert/raw/_*", "s3://stored-upsert/raw/**/_*", "s3://stored-upsert/raw/.*", "s3://stored-upsert/raw/**/.*", "s3://stored-upsert/raw/_temporary/**", "s3://stored-upsert/raw/**/_temporary/**", "s3://stored-upsert/raw/**_$folder$"]'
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
      exclusions: '["s3://stored-upsert/raw/_*", "s3://stored-upsert/raw/**/_*", "s3://stored-upsert/raw/.*", "s3://stored-upsert/raw/**/.*", "s3://stored-upsert/raw/_temporary/**", "s3://stored-upsert/raw/**/_temporary/**", "s3://stored-upsert/raw/**_$folder$"]'
      UPDATED_BY_CRAWLER: stored_upsert-de2980cd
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
  DatabaseName: stored_upsert_de2980cd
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
      Path: s3://stored-upsert/raw/
    JdbcTargets: []
    MongoDBTargets: []
    DynamoDBTargets: []
    CatalogTargets: []
    DeltaTargets: []
    IcebergTargets: []
    HudiTargets: []
  Configuration: '{"Version": 1.0, "Grouping": {"TableGroupingPolicy": "CombineCompatibleSchemas", "TableLevelConfiguration": 2}}'
  Name: stored_upsert-de2980cd
  Tags:
    airflow-glue-etl:owner: s3://stored-upsert/etl/stored_upsert/
jobs:
- request:
    ExecutionProperty:
      MaxConcurrentRuns: 1
    MaxRetries: 0
    JobMode: SCRIPT
    Timeout: 480
    Name: stored_upsert-de2980cd
    Role: arn:aws:iam::123456789012:role/glue-etl
    GlueVersion: '5.1'
    WorkerType: G.1X
    NumberOfWorkers: 2
    Command:
      Name: glueetl
      PythonVersion: '3'
      ScriptLocation: s3://stored-upsert/etl/stored_upsert/code/df6857948dac992c/script.py
    DefaultArguments:
      --job-bookmark-option: job-bookmark-enable
      --extra-py-files: s3://stored-upsert/etl/stored_upsert/code/762a9811460e98cd/airflow_glue_etl.zip
      --spec: s3://stored-upsert/etl/stored_upsert/code/1d88a1adef5065e6/spec.json
      --glue_etl_definition: 133da65859f5e41f
    Tags:
      airflow-glue-etl:owner: s3://stored-upsert/etl/stored_upsert/
  runs:
  - id: jr_06ba656e68582096a3c9eda8e4ac2ba394e97933a5080f0f9864d9e13c1cbbe7
    arguments:
      --glue_etl_task: f2e5d87951c8e92a-32c4f04d-c90c5c891e27
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: start
      --glue_etl_journal_head: a43a2aaebbd944e1b47b15a1adf3f836
    bookmark:
      journal:
        time: 1798898604.265653
        band_start: 1798897704.265653
        in_band:
        - - s3://stored-upsert/etl/stored_upsert/journal/000000000001.json
          - 347
          - 1798898603.168073
  - id: jr_79e46aa7782ca315f077dbe1771960fdc1e510aca1e710897f1030245a4ce7b5
    arguments:
      --glue_etl_task: 27b13d0f525d6dc8-d74d1a57-5da2d338295e
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_06ba656e68582096a3c9eda8e4ac2ba394e97933a5080f0f9864d9e13c1cbbe7
      --glue_etl_journal_head: eb755ea425db456dbe101e9e97c9ada9
    bookmark:
      journal:
        time: 1798898613.2284253
        band_start: 1798897713.2284253
        in_band:
        - - s3://stored-upsert/etl/stored_upsert/journal/000000000001.json
          - 347
          - 1798898603.168073
        - - s3://stored-upsert/etl/stored_upsert/journal/000000000002.json
          - 347
          - 1798898613.115202
  - id: jr_60cbb9df844b30928c2c600dbcb67372cbd075e78769643bdbbe08fc51d36acb
    arguments:
      --glue_etl_task: 8f4760b99a07a262-8dae56d9-4a7ffb8f3b15
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_79e46aa7782ca315f077dbe1771960fdc1e510aca1e710897f1030245a4ce7b5
      --glue_etl_journal_head: 226b47576ce74b96a489ec991dce232c
    bookmark:
      journal:
        time: 1798898615.8691142
        band_start: 1798897715.8691142
        in_band:
        - - s3://stored-upsert/etl/stored_upsert/journal/000000000001.json
          - 347
          - 1798898603.168073
        - - s3://stored-upsert/etl/stored_upsert/journal/000000000002.json
          - 347
          - 1798898613.115202
        - - s3://stored-upsert/etl/stored_upsert/journal/000000000003.json
          - 347
          - 1798898615.737712
