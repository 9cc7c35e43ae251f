pipelines:
- name: stored_scd2
  source:
    path: s3://stored-scd2/raw/
  target:
    table: stored_scd2.orders
    mode: scd2
    key:
    - id
  aws:
    role: arn:aws:iam::123456789012:role/glue-etl
    staging: s3://stored-scd2/etl/
  redshift:
    workgroup: analytics
    database: dev
  retention_days: 36500
redshift:
- CREATE SCHEMA stored_scd2
- |-
  CREATE TABLE stored_scd2._orders_ledger (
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
  INSERT INTO stored_scd2._orders_ledger VALUES
  ('1', '1', '2027-01-02 14:03:49', 's3://stored-scd2/etl/stored_scd2/', '2f1de592c51e2782-7198f68b-3325e738fb6b', '1798898628410905-jr_4917954d512de3eb3185dbf34d8ea93df58f2f130f0cab9d410aa48811d62f5a', 'loaded', '1798898627000000', '3', '0', '0', '0', '0', '0', '0', '0', '3'),
  ('1', '2', '2027-01-02 14:03:51', 's3://stored-scd2/etl/stored_scd2/', 'e8866f348b5d6566-36ace00d-c6d7fb63c8ab', '1798898630352459-jr_1afb584413fa76ea2d61564e0fe1a232e7b2cbe89b69e4c0f0331e75c2af4b43', 'loaded', '1798898629000000', '3', '0', '0', '0', '0', '0', '0', '0', '3')
- |-
  CREATE TABLE stored_scd2.orders (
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
    "_delivery" bigint,
    "_valid_from" timestamp without time zone,
    "_valid_to" timestamp without time zone,
    "_is_current" boolean
  ) SORTKEY (id)
- |-
  INSERT INTO stored_scd2.orders VALUES
  ('1', '1', 'I', '19.90', '0.001', 'True', 'one', '2026-03-01', NULL, 's3://stored-scd2/raw/1.csv', '1798898627000000', '2027-01-02 14:03:47', NULL, 'True'),
  ('3', '1', 'I', '-7.25', '300.25', 'True', 'três', '2026-03-01', NULL, 's3://stored-scd2/raw/1.csv', '1798898627000000', '2027-01-02 14:03:47', '2027-01-02 14:03:49', 'False'),
  ('2', '1', 'I', '5.00', '2.5', 'False', 'two', '2026-03-01', NULL, 's3://stored-scd2/raw/1.csv', '1798898627000000', '2027-01-02 14:03:47', '2027-01-02 14:03:49', 'False'),
  ('4', '1', 'I', '40.00', '4.5', 'False', NULL, '2026-03-02', NULL, 's3://stored-scd2/raw/2.csv', '1798898629000000', '2027-01-02 14:03:49', NULL, 'True'),
  ('3', '3', 'D', '-7.25', '300.25', 'True', 'três', '2026-03-02', NULL, 's3://stored-scd2/raw/2.csv', '1798898629000000', '2027-01-02 14:03:49', NULL, 'True'),
  ('2', '3', 'U', '6.00', '2.5', 'True', 'two again', '2026-03-02', NULL, 's3://stored-scd2/raw/2.csv', '1798898629000000', '2027-01-02 14:03:49', NULL, 'True')
objects:
- key: etl/stored_scd2/batches/1798898630352459-jr_1afb584413fa76ea2d61564e0fe1a232e7b2cbe89b69e4c0f0331e75c2af4b43/typed/_SUCCESS
  modified: 1798898631.017535
  text: ''
- key: etl/stored_scd2/batches/1798898630352459-jr_1afb584413fa76ea2d61564e0fe1a232e7b2cbe89b69e4c0f0331e75c2af4b43/typed/part-00000-8a3ae8f8-feef-4f81-b0d5-3874720de498-c000.snappy.parquet
  modified: 1798898631.017632
  file: a7e9c884485b.parquet
- key: etl/stored_scd2/batches/1798898632114622-jr_c498c33ac63eb866d9abc1473e65f48055c80cac0cf135601449925fca4c28fb/typed/_SUCCESS
  modified: 1798898632.759408
  text: ''
- key: etl/stored_scd2/batches/1798898632114622-jr_c498c33ac63eb866d9abc1473e65f48055c80cac0cf135601449925fca4c28fb/typed/part-00000-defd4932-db41-4199-ba2c-2aaba7dd7f9f-c000.snappy.parquet
  modified: 1798898632.759321
  file: 547932b582e6.parquet
- key: etl/stored_scd2/code/239fbec472f4e751/spec.json
  modified: 1798898628.130486
  text: '{"format_version":1,"pipeline":"stored_scd2","root":"s3://stored-scd2/etl/stored_scd2/","source":"s3://stored-scd2/raw/","format":"csv","options":{"separator":null,"encoding":"utf-8","header":null,"header_row":null,"date_order":null,"decimal_mark":null,"timezone":"UTC","null_values":[]},"columns":{},"optional":[],"key":["id"],"version":null,"mode":"scd2","on_bad_rows":"fail","transform":{"rename":{},"drop":[],"filter":null,"sql":null,"function":null},"quality":null,"target_path":null,"schema_change":"evolve"}'
- key: etl/stored_scd2/history/1798898628410905-jr_4917954d512de3eb3185dbf34d8ea93df58f2f130f0cab9d410aa48811d62f5a.json
  modified: 1798898629.903979
  text: '{"format_version":1,"id":"1798898628410905-jr_4917954d512de3eb3185dbf34d8ea93df58f2f130f0cab9d410aa48811d62f5a","run_id":"jr_4917954d512de3eb3185dbf34d8ea93df58f2f130f0cab9d410aa48811d62f5a","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":5},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[],"sources":[{"url":"s3://stored-scd2/raw/1.csv","etag":"075063a13393e8108ef5955530275071","size":163,"modified":1798898627.0,"delivery":1798898627000000,"name":"s3://stored-scd2/raw/1.csv","group":1798898627000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":true,"quality":null,"load":{"state":"loaded","task":"2f1de592c51e2782-7198f68b-3325e738fb6b","load_number":1,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3}}'
- key: etl/stored_scd2/journal/000000000001.json
  modified: 1798898627.900575
  text: |
    {"format_version":1,"number":1,"token":"552f41443c744ba3b6743638f25e4219","source":"s3://stored-scd2/raw/"}
    {"url": "s3://stored-scd2/raw/1.csv", "etag": "075063a13393e8108ef5955530275071", "size": 163, "modified": 1798898627.0, "delivery": 1798898627000000, "name": "s3://stored-scd2/raw/1.csv", "group": 1798898627000000, "group_size": 1}
- key: etl/stored_scd2/journal/000000000002.json
  modified: 1798898629.955956
  text: |
    {"format_version":1,"number":2,"token":"a2fd6e74f7db418b8f362044820e73f7","source":"s3://stored-scd2/raw/"}
    {"url": "s3://stored-scd2/raw/2.csv", "etag": "44767f0047b7d842ee6e6c7bec46198a", "size": 164, "modified": 1798898629.0, "delivery": 1798898629000000, "name": "s3://stored-scd2/raw/2.csv", "group": 1798898629000000, "group_size": 1}
- key: etl/stored_scd2/journal/000000000003.json
  modified: 1798898631.721808
  text: |
    {"format_version":1,"number":3,"token":"ab7ece1dbad14fa7b60526e182773709","source":"s3://stored-scd2/raw/"}
    {"url": "s3://stored-scd2/raw/3.csv", "etag": "eb1f5c4e736e17653e6c6f92a4694128", "size": 171, "modified": 1798898631.0, "delivery": 1798898631000000, "name": "s3://stored-scd2/raw/3.csv", "group": 1798898631000000, "group_size": 1}
- key: etl/stored_scd2/loads/1798898629662528-3325e738fb6b/_glue_etl_batch_0.manifest
  modified: 1798898629.733063
  text: '{"entries": [{"url": "s3://stored-scd2/etl/stored_scd2/batches/1798898628410905-jr_4917954d512de3eb3185dbf34d8ea93df58f2f130f0cab9d410aa48811d62f5a/typed/part-00000-8e6bb102-28ff-4a29-9755-d172b707e5e8-c000.snappy.parquet", "mandatory": true, "meta": {"content_length": 3813}}]}'
- key: etl/stored_scd2/loads/1798898631547167-c6d7fb63c8ab/_glue_etl_batch_0.manifest
  modified: 1798898631.549928
  text: '{"entries": [{"url": "s3://stored-scd2/etl/stored_scd2/batches/1798898630352459-jr_1afb584413fa76ea2d61564e0fe1a232e7b2cbe89b69e4c0f0331e75c2af4b43/typed/part-00000-8a3ae8f8-feef-4f81-b0d5-3874720de498-c000.snappy.parquet", "mandatory": true, "meta": {"content_length": 3800}}]}'
- key: etl/stored_scd2/notes/columns.json
  modified: 1798898632.779863
  text: '{"format_version":1,"columns":{"id":1798898627000000,"rev":1798898627000000,"op":1798898627000000,"amount":1798898627000000,"ratio":1798898627000000,"active":1798898627000000,"note":1798898627000000,"day":1798898627000000,"blank":1798898627000000}}'
- key: etl/stored_scd2/notes/crawled.json
  modified: 1798898631.762783
  text: '{"format_version":1,"database":"stored_scd2_f7210377","table":"raw","columns":{"id":"bigint","rev":"bigint","op":"string","amount":"double","ratio":"double","active":"boolean","note":"string","day":"string","blank":"string"},"seen":"ab7ece1dbad14fa7b60526e182773709 e7d9e5b5a12657205d92c9fc5a9b551721bb1cc2a1e4976159720199627de491","seconds":0.01}'
- key: etl/stored_scd2/notes/index.json
  modified: 1798898631.724444
  text: '{"format_version":1,"number":3,"head":"ab7ece1dbad14fa7b60526e182773709","delivery":1798898631000000,"sources":["s3://stored-scd2/raw/"],"files":[["s3://stored-scd2/raw/1.csv","075063a13393e8108ef5955530275071",163,1798898627.0,1798898627000000,"s3://stored-scd2/raw/1.csv",1798898627000000,1],["s3://stored-scd2/raw/2.csv","44767f0047b7d842ee6e6c7bec46198a",164,1798898629.0,1798898629000000,"s3://stored-scd2/raw/2.csv",1798898629000000,1],["s3://stored-scd2/raw/3.csv","eb1f5c4e736e17653e6c6f92a4694128",171,1798898631.0,1798898631000000,"s3://stored-scd2/raw/3.csv",1798898631000000,1]]}'
- key: etl/stored_scd2/notes/receipts/c8131ad0cb50af32.json
  modified: 1798898631.695741
  text: '{"format_version":1,"target":"analytics/dev/stored_scd2.orders","batches":{"1798898628410905-jr_4917954d512de3eb3185dbf34d8ea93df58f2f130f0cab9d410aa48811d62f5a":{"state":"loaded","task":"2f1de592c51e2782-7198f68b-3325e738fb6b","load_number":1,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3},"1798898630352459-jr_1afb584413fa76ea2d61564e0fe1a232e7b2cbe89b69e4c0f0331e75c2af4b43":{"state":"loaded","task":"e8866f348b5d6566-36ace00d-c6d7fb63c8ab","load_number":2,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3}},"load_seconds":0.04}'
- key: etl/stored_scd2/notes/removed.json
  modified: 1798898629.890797
  text: '{"format_version":1,"through":"1798898628410905-jr_4917954d512de3eb3185dbf34d8ea93df58f2f130f0cab9d410aa48811d62f5a"}'
- key: etl/stored_scd2/notes/table.json
  modified: 1798898631.842541
  text: '{"format_version":1,"columns":{"id":"bigint","rev":"bigint","op":"varchar","amount":"decimal(38,2)","ratio":"double precision","active":"boolean","note":"varchar","day":"varchar","blank":"varchar"}}'
- key: etl/stored_scd2/sealed/1798898630352459-jr_1afb584413fa76ea2d61564e0fe1a232e7b2cbe89b69e4c0f0331e75c2af4b43.json
  modified: 1798898631.03783
  text: '{"format_version":1,"id":"1798898630352459-jr_1afb584413fa76ea2d61564e0fe1a232e7b2cbe89b69e4c0f0331e75c2af4b43","run_id":"jr_1afb584413fa76ea2d61564e0fe1a232e7b2cbe89b69e4c0f0331e75c2af4b43","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":9},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-scd2/etl/stored_scd2/batches/1798898630352459-jr_1afb584413fa76ea2d61564e0fe1a232e7b2cbe89b69e4c0f0331e75c2af4b43/typed/part-00000-8a3ae8f8-feef-4f81-b0d5-3874720de498-c000.snappy.parquet","size":3800}],"sources":[{"url":"s3://stored-scd2/raw/2.csv","etag":"44767f0047b7d842ee6e6c7bec46198a","size":164,"modified":1798898629.0,"delivery":1798898629000000,"name":"s3://stored-scd2/raw/2.csv","group":1798898629000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":false,"quality":null,"load":null}'
- key: etl/stored_scd2/sealed/1798898632114622-jr_c498c33ac63eb866d9abc1473e65f48055c80cac0cf135601449925fca4c28fb.json
  modified: 1798898632.776557
  text: '{"format_version":1,"id":"1798898632114622-jr_c498c33ac63eb866d9abc1473e65f48055c80cac0cf135601449925fca4c28fb","run_id":"jr_c498c33ac63eb866d9abc1473e65f48055c80cac0cf135601449925fca4c28fb","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":10},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-scd2/etl/stored_scd2/batches/1798898632114622-jr_c498c33ac63eb866d9abc1473e65f48055c80cac0cf135601449925fca4c28fb/typed/part-00000-defd4932-db41-4199-ba2c-2aaba7dd7f9f-c000.snappy.parquet","size":3841}],"sources":[{"url":"s3://stored-scd2/raw/3.csv","etag":"eb1f5c4e736e17653e6c6f92a4694128","size":171,"modified":1798898631.0,"delivery":1798898631000000,"name":"s3://stored-scd2/raw/3.csv","group":1798898631000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":false,"quality":null,"load":null}'
- key: raw/1.csv
  modified: 1798898627.869654
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    1,1,I,19.90,0.001,true,one,2026-03-01,
    2,1,I,5.00,2.5,false,two,2026-03-01,
    3,1,I,-7.25,300.25,true,três,2026-03-01,
- key: raw/2.csv
  modified: 1798898629.939326
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    2,3,U,6.00,2.5,true,two again,2026-03-02,
    3,3,D,-7.25,300.25,true,três,2026-03-02,
    4,1,I,40.00,4.5,false,,2026-03-02,
- key: raw/3.csv
  modified: 1798898631.707504
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    2,2,U,5.50,2.5,false,two late,2026-03-03,
    3,2,U,-7.00,300.25,true,three late,2026-03-03,
    5,1,I,0.05,0.1,true,five,2026-03-03,
catalog:
  stored_scd2_f7210377:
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
      Location: s3://stored-scd2/raw/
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
        exclusions: '["s3://stored-scd2/raw/_*", "s3://stored-scd2/raw/**/_*", "s3://stored-scd2/raw/.*", "s3://stored-scd2/raw/**/.*", "s3://stored-scd2/raw/_temporary/**", "s3://stored-scd2/raw/**/_temporary/**", "s3://stored-scd2/raw/**_$folder$"]'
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
      exclusions: '["s3://stored-scd2/raw/_*", "s3://stored-scd2/raw/**/_*", "s3://stored-scd2/raw/.*", "s3://stored-scd2/raw/**/.*", "s3://stored-scd2/raw/_temporary/**", "s3://stored-scd2/raw/**/_temporary/**", "s3://stored-scd2/raw/**_$folder$"]'
      UPDATED_BY_CRAWLER: stored_scd2-f7210377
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
  DatabaseName: stored_scd2_f7210377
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
      Path: s3://stored-scd2/raw/
    JdbcTargets: []
    MongoDBTargets: []
    DynamoDBTargets: []
    CatalogTargets: []
    DeltaTargets: []
    IcebergTargets: []
    HudiTargets: []
  Configuration: '{"Version": 1.0, "Grouping": {"TableGroupingPolicy": "CombineCompatibleSchemas", "TableLevelConfiguration": 2}}'
  Name: stored_scd2-f7210377
  Tags:
    airflow-glue-etl:owner: s3://stored-scd2/etl/stored_scd2/
jobs:
- request:
    ExecutionProperty:
      MaxConcurrentRuns: 1
    MaxRetries: 0
    JobMode: SCRIPT
    Timeout: 480
    Name: stored_scd2-f7210377
    Role: arn:aws:iam::123456789012:role/glue-etl
    GlueVersion: '5.1'
    WorkerType: G.1X
    NumberOfWorkers: 2
    Command:
      Name: glueetl
      PythonVersion: '3'
      ScriptLocation: s3://stored-scd2/etl/stored_scd2/code/df6857948dac992c/script.py
    DefaultArguments:
      --job-bookmark-option: job-bookmark-enable
      --extra-py-files: s3://stored-scd2/etl/stored_scd2/code/762a9811460e98cd/airflow_glue_etl.zip
      --spec: s3://stored-scd2/etl/stored_scd2/code/239fbec472f4e751/spec.json
      --glue_etl_definition: 6f250bb5445cb454
    Tags:
      airflow-glue-etl:owner: s3://stored-scd2/etl/stored_scd2/
  runs:
  - id: jr_4917954d512de3eb3185dbf34d8ea93df58f2f130f0cab9d410aa48811d62f5a
    arguments:
      --glue_etl_task: c5cc5e85b79a3467-7198f68b-3beb0afbbdda
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: start
      --glue_etl_journal_head: 552f41443c744ba3b6743638f25e4219
    bookmark:
      journal:
        time: 1798898628.1528244
        band_start: 1798897728.1528244
        in_band:
        - - s3://stored-scd2/etl/stored_scd2/journal/000000000001.json
          - 341
          - 1798898627.900575
  - id: jr_1afb584413fa76ea2d61564e0fe1a232e7b2cbe89b69e4c0f0331e75c2af4b43
    arguments:
      --glue_etl_task: a43b6557886bbb7b-36ace00d-e0f394f37354
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_4917954d512de3eb3185dbf34d8ea93df58f2f130f0cab9d410aa48811d62f5a
      --glue_etl_journal_head: a2fd6e74f7db418b8f362044820e73f7
    bookmark:
      journal:
        time: 1798898630.108971
        band_start: 1798897730.108971
        in_band:
        - - s3://stored-scd2/etl/stored_scd2/journal/000000000001.json
          - 341
          - 1798898627.900575
        - - s3://stored-scd2/etl/stored_scd2/journal/000000000002.json
          - 341
          - 1798898629.955956
  - id: jr_c498c33ac63eb866d9abc1473e65f48055c80cac0cf135601449925fca4c28fb
    arguments:
      --glue_etl_task: 14e7245c3085f3e4-2357e491-e3d8c5498c3b
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_1afb584413fa76ea2d61564e0fe1a232e7b2cbe89b69e4c0f0331e75c2af4b43
      --glue_etl_journal_head: ab7ece1dbad14fa7b60526e182773709
    bookmark:
      journal:
        time: 1798898631.8671792
        band_start: 1798897731.8671792
        in_band:
        - - s3://stored-scd2/etl/stored_scd2/journal/000000000001.json
          - 341
          - 1798898627.900575
        - - s3://stored-scd2/etl/stored_scd2/journal/000000000002.json
          - 341
          - 1798898629.955956
        - - s3://stored-scd2/etl/stored_scd2/journal/000000000003.json
          - 341
          - 1798898631.721808
