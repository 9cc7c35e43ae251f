pipelines:
- name: stored_append
  source:
    path: s3://stored-append/raw/
  target:
    table: stored_append.orders
    mode: append
  aws:
    role: arn:aws:iam::123456789012:role/glue-etl
    staging: s3://stored-append/etl/
  redshift:
    workgroup: analytics
    database: dev
  retention_days: 36500
redshift:
- CREATE SCHEMA stored_append
- |-
  CREATE TABLE stored_append._orders_ledger (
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
  INSERT INTO stored_append._orders_ledger VALUES
  ('1', '1', '2027-01-02 14:03:38', 's3://stored-append/etl/stored_append/', '330081d41f633ce8-a915fbbb-f23c78c6b3dc', '1798898617632748-jr_d376e2ed596aa45614b7a125931ba385acca1cb764b46dc834d18735d0528202', 'loaded', '1798898617000000', '3', '0', '0', '0', '0', '0', '0', '0', '3'),
  ('1', '2', '2027-01-02 14:03:40', 's3://stored-append/etl/stored_append/', 'f92aef2c5b4efdf3-3601fecd-f3f952f8b63e', '1798898619515982-jr_909a0501837fd323ed93226bbdbb85f139da72a6b4dd1bfc6b07610fd878847c', 'loaded', '1798898619000000', '3', '0', '0', '0', '0', '0', '0', '0', '3')
- |-
  CREATE TABLE stored_append.orders (
    "id" bigint,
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
  ) SORTKEY (_delivery)
- |-
  INSERT INTO stored_append.orders VALUES
  ('1', '1', 'I', '19.90', '0.001', 'True', 'one', '2026-03-01', NULL, 's3://stored-append/raw/1.csv', '1798898617000000'),
  ('2', '1', 'I', '5.00', '2.5', 'False', 'two', '2026-03-01', NULL, 's3://stored-append/raw/1.csv', '1798898617000000'),
  ('3', '1', 'I', '-7.25', '300.25', 'True', 'três', '2026-03-01', NULL, 's3://stored-append/raw/1.csv', '1798898617000000'),
  ('2', '3', 'U', '6.00', '2.5', 'True', 'two again', '2026-03-02', NULL, 's3://stored-append/raw/2.csv', '1798898619000000'),
  ('3', '3', 'D', '-7.25', '300.25', 'True', 'três', '2026-03-02', NULL, 's3://stored-append/raw/2.csv', '1798898619000000'),
  ('4', '1', 'I', '40.00', '4.5', 'False', NULL, '2026-03-02', NULL, 's3://stored-append/raw/2.csv', '1798898619000000')
objects:
- key: etl/stored_append/batches/1798898619515982-jr_909a0501837fd323ed93226bbdbb85f139da72a6b4dd1bfc6b07610fd878847c/typed/_SUCCESS
  modified: 1798898620.298977
  text: ''
- key: etl/stored_append/batches/1798898619515982-jr_909a0501837fd323ed93226bbdbb85f139da72a6b4dd1bfc6b07610fd878847c/typed/part-00000-16b4c97b-61ca-43e3-9f75-4ef5b517f3f4-c000.snappy.parquet
  modified: 1798898620.298844
  file: 0e97fee5d2c2.parquet
- key: etl/stored_append/batches/1798898621340109-jr_3049b3776b7bd309f2f6dfd31105c16c07062fb77d8192bb85936529a5486eec/typed/_SUCCESS
  modified: 1798898622.009788
  text: ''
- key: etl/stored_append/batches/1798898621340109-jr_3049b3776b7bd309f2f6dfd31105c16c07062fb77d8192bb85936529a5486eec/typed/part-00000-bcb0693e-f1ac-4a16-a2e3-f2742075f144-c000.snappy.parquet
  modified: 1798898622.009882
  file: a5e7d1dd8332.parquet
- key: etl/stored_append/code/7ccbbe88a2d736ae/spec.json
  modified: 1798898617.39523
  text: '{"format_version":1,"pipeline":"stored_append","root":"s3://stored-append/etl/stored_append/","source":"s3://stored-append/raw/","format":"csv","options":{"separator":null,"encoding":"utf-8","header":null,"header_row":null,"date_order":null,"decimal_mark":null,"timezone":"UTC","null_values":[]},"columns":{},"optional":[],"key":[],"version":null,"mode":"append","on_bad_rows":"fail","transform":{"rename":{},"drop":[],"filter":null,"sql":null,"function":null},"quality":null,"target_path":null,"schema_change":"evolve"}'
- key: etl/stored_append/history/1798898617632748-jr_d376e2ed596aa45614b7a125931ba385acca1cb764b46dc834d18735d0528202.json
  modified: 1798898619.102124
  text: '{"format_version":1,"id":"1798898617632748-jr_d376e2ed596aa45614b7a125931ba385acca1cb764b46dc834d18735d0528202","run_id":"jr_d376e2ed596aa45614b7a125931ba385acca1cb764b46dc834d18735d0528202","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":5},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[],"sources":[{"url":"s3://stored-append/raw/1.csv","etag":"075063a13393e8108ef5955530275071","size":163,"modified":1798898617.0,"delivery":1798898617000000,"name":"s3://stored-append/raw/1.csv","group":1798898617000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":true,"quality":null,"load":{"state":"loaded","task":"330081d41f633ce8-a915fbbb-f23c78c6b3dc","load_number":1,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3}}'
- key: etl/stored_append/journal/000000000001.json
  modified: 1798898617.199991
  text: |
    {"format_version":1,"number":1,"token":"e3b2448804dc484f93cc98711b7bf81d","source":"s3://stored-append/raw/"}
    {"url": "s3://stored-append/raw/1.csv", "etag": "075063a13393e8108ef5955530275071", "size": 163, "modified": 1798898617.0, "delivery": 1798898617000000, "name": "s3://stored-append/raw/1.csv", "group": 1798898617000000, "group_size": 1}
- key: etl/stored_append/journal/000000000002.json
  modified: 1798898619.149632
  text: |
    {"format_version":1,"number":2,"token":"881f1cc323fa44658f9b1a46003346f2","source":"s3://stored-append/raw/"}
    {"url": "s3://stored-append/raw/2.csv", "etag": "44767f0047b7d842ee6e6c7bec46198a", "size": 164, "modified": 1798898619.0, "delivery": 1798898619000000, "name": "s3://stored-append/raw/2.csv", "group": 1798898619000000, "group_size": 1}
- key: etl/stored_append/journal/000000000003.json
  modified: 1798898620.974817
  text: |
    {"format_version":1,"number":3,"token":"a6bc2d3b1a1643b8a8e5b81d5b5c6289","source":"s3://stored-append/raw/"}
    {"url": "s3://stored-append/raw/3.csv", "etag": "eb1f5c4e736e17653e6c6f92a4694128", "size": 171, "modified": 1798898620.0, "delivery": 1798898620000000, "name": "s3://stored-append/raw/3.csv", "group": 1798898620000000, "group_size": 1}
- key: etl/stored_append/loads/1798898618874626-f23c78c6b3dc/_glue_etl_batch_0.manifest
  modified: 1798898618.940881
  text: '{"entries": [{"url": "s3://stored-append/etl/stored_append/batches/1798898617632748-jr_d376e2ed596aa45614b7a125931ba385acca1cb764b46dc834d18735d0528202/typed/part-00000-76c6acf9-cb9f-4cb5-b369-f3d6b1b829aa-c000.snappy.parquet", "mandatory": true, "meta": {"content_length": 3828}}]}'
- key: etl/stored_append/loads/1798898618874626-f23c78c6b3dc/files.json
  modified: 1798898618.937869
  text: '{"batch": 1798898617632748, "file": "s3://stored-append/raw/1.csv", "left_out": false}'
- key: etl/stored_append/loads/1798898620748923-f3f952f8b63e/_glue_etl_batch_0.manifest
  modified: 1798898620.758568
  text: '{"entries": [{"url": "s3://stored-append/etl/stored_append/batches/1798898619515982-jr_909a0501837fd323ed93226bbdbb85f139da72a6b4dd1bfc6b07610fd878847c/typed/part-00000-16b4c97b-61ca-43e3-9f75-4ef5b517f3f4-c000.snappy.parquet", "mandatory": true, "meta": {"content_length": 3814}}]}'
- key: etl/stored_append/loads/1798898620748923-f3f952f8b63e/files.json
  modified: 1798898620.751919
  text: '{"batch": 1798898619515982, "file": "s3://stored-append/raw/2.csv", "left_out": false}'
- key: etl/stored_append/notes/columns.json
  modified: 1798898622.043206
  text: '{"format_version":1,"columns":{"id":1798898617000000,"rev":1798898617000000,"op":1798898617000000,"amount":1798898617000000,"ratio":1798898617000000,"active":1798898617000000,"note":1798898617000000,"day":1798898617000000,"blank":1798898617000000}}'
- key: etl/stored_append/notes/crawled.json
  modified: 1798898620.999577
  text: '{"format_version":1,"database":"stored_append_a5db3810","table":"raw","columns":{"id":"bigint","rev":"bigint","op":"string","amount":"double","ratio":"double","active":"boolean","note":"string","day":"string","blank":"string"},"seen":"a6bc2d3b1a1643b8a8e5b81d5b5c6289 a25cc152d0a35a6d030f5e6db86cc836c26e80ae58be6f5a98bcf80bddd217b9","seconds":0.01}'
- key: etl/stored_append/notes/index.json
  modified: 1798898620.977492
  text: '{"format_version":1,"number":3,"head":"a6bc2d3b1a1643b8a8e5b81d5b5c6289","delivery":1798898620000000,"sources":["s3://stored-append/raw/"],"files":[["s3://stored-append/raw/1.csv","075063a13393e8108ef5955530275071",163,1798898617.0,1798898617000000,"s3://stored-append/raw/1.csv",1798898617000000,1],["s3://stored-append/raw/2.csv","44767f0047b7d842ee6e6c7bec46198a",164,1798898619.0,1798898619000000,"s3://stored-append/raw/2.csv",1798898619000000,1],["s3://stored-append/raw/3.csv","eb1f5c4e736e17653e6c6f92a4694128",171,1798898620.0,1798898620000000,"s3://stored-append/raw/3.csv",1798898620000000,1]]}'
- key: etl/stored_append/notes/receipts/2870844b8840ac3d.json
  modified: 1798898620.951894
  text: '{"format_version":1,"target":"analytics/dev/stored_append.orders","batches":{"1798898617632748-jr_d376e2ed596aa45614b7a125931ba385acca1cb764b46dc834d18735d0528202":{"state":"loaded","task":"330081d41f633ce8-a915fbbb-f23c78c6b3dc","load_number":1,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3},"1798898619515982-jr_909a0501837fd323ed93226bbdbb85f139da72a6b4dd1bfc6b07610fd878847c":{"state":"loaded","task":"f92aef2c5b4efdf3-3601fecd-f3f952f8b63e","load_number":2,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3}},"load_seconds":0.06}'
- key: etl/stored_append/notes/removed.json
  modified: 1798898619.082773
  text: '{"format_version":1,"through":"1798898617632748-jr_d376e2ed596aa45614b7a125931ba385acca1cb764b46dc834d18735d0528202"}'
- key: etl/stored_append/notes/table.json
  modified: 1798898621.088395
  text: '{"format_version":1,"columns":{"id":"bigint","rev":"bigint","op":"varchar","amount":"decimal(38,2)","ratio":"double precision","active":"boolean","note":"varchar","day":"varchar","blank":"varchar"}}'
- key: etl/stored_append/sealed/1798898619515982-jr_909a0501837fd323ed93226bbdbb85f139da72a6b4dd1bfc6b07610fd878847c.json
  modified: 1798898620.326093
  text: '{"format_version":1,"id":"1798898619515982-jr_909a0501837fd323ed93226bbdbb85f139da72a6b4dd1bfc6b07610fd878847c","run_id":"jr_909a0501837fd323ed93226bbdbb85f139da72a6b4dd1bfc6b07610fd878847c","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":9},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-append/etl/stored_append/batches/1798898619515982-jr_909a0501837fd323ed93226bbdbb85f139da72a6b4dd1bfc6b07610fd878847c/typed/part-00000-16b4c97b-61ca-43e3-9f75-4ef5b517f3f4-c000.snappy.parquet","size":3814}],"sources":[{"url":"s3://stored-append/raw/2.csv","etag":"44767f0047b7d842ee6e6c7bec46198a","size":164,"modified":1798898619.0,"delivery":1798898619000000,"name":"s3://stored-append/raw/2.csv","group":1798898619000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":false,"quality":null,"load":null}'
- key: etl/stored_append/sealed/1798898621340109-jr_3049b3776b7bd309f2f6dfd31105c16c07062fb77d8192bb85936529a5486eec.json
  modified: 1798898622.038138
  text: '{"format_version":1,"id":"1798898621340109-jr_3049b3776b7bd309f2f6dfd31105c16c07062fb77d8192bb85936529a5486eec","run_id":"jr_3049b3776b7bd309f2f6dfd31105c16c07062fb77d8192bb85936529a5486eec","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":10},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-append/etl/stored_append/batches/1798898621340109-jr_3049b3776b7bd309f2f6dfd31105c16c07062fb77d8192bb85936529a5486eec/typed/part-00000-bcb0693e-f1ac-4a16-a2e3-f2742075f144-c000.snappy.parquet","size":3855}],"sources":[{"url":"s3://stored-append/raw/3.csv","etag":"eb1f5c4e736e17653e6c6f92a4694128","size":171,"modified":1798898620.0,"delivery":1798898620000000,"name":"s3://stored-append/raw/3.csv","group":1798898620000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":false,"quality":null,"load":null}'
- key: raw/1.csv
  modified: 1798898617.186262
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    1,1,I,19.90,0.001,true,one,2026-03-01,
    2,1,I,5.00,2.5,false,two,2026-03-01,
    3,1,I,-7.25,300.25,true,três,2026-03-01,
- key: raw/2.csv
  modified: 1798898619.134507
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    2,3,U,6.00,2.5,true,two again,2026-03-02,
    3,3,D,-7.25,300.25,true,três,2026-03-02,
    4,1,I,40.00,4.5,false,,2026-03-02,
- key: raw/3.csv
  modified: 1798898620.96348
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    2,2,U,5.50,2.5,false,two late,2026-03-03,
    3,2,U,-7.00,300.25,true,three late,2026-03-03,
    5,1,I,0.05,0.1,true,five,2026-03-03,
catalog:
  stored_append_a5db3810:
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
      Location: s3://stored-append/raw/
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
        exclusions: '["s3://stored-append/raw/_*", "s3://stored-append/raw/**/_*", "s3://stored-append/raw/.*", "s3://stored-append/raw/**/.*", "s3://stored-append/raw/_temporary/**", "s3://stored-append/raw/**/_temporary/**", "s3://stored-append/raw/**_$folder$"]'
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
      exclusions: '["s3://stored-append/raw/_*", "s3://stored-append/raw/**/_*", "s3://stored-append/raw/.*", "s3://stored-append/raw/**/.*", "s3://stored-append/raw/_temporary/**", "s3://stored-append/raw/**/_temporary/**", "s3://stored-append/raw/**_$folder$"]'
      UPDATED_BY_CRAWLER: stored_append-a5db3810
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
  DatabaseName: stored_append_a5db3810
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
      Path: s3://stored-append/raw/
    JdbcTargets: []
    MongoDBTargets: []
    DynamoDBTargets: []
    CatalogTargets: []
    DeltaTargets: []
    IcebergTargets: []
    HudiTargets: []
  Configuration: '{"Version": 1.0, "Grouping": {"TableGroupingPolicy": "CombineCompatibleSchemas", "TableLevelConfiguration": 2}}'
  Name: stored_append-a5db3810
  Tags:
    airflow-glue-etl:owner: s3://stored-append/etl/stored_append/
jobs:
- request:
    ExecutionProperty:
      MaxConcurrentRuns: 1
    MaxRetries: 0
    JobMode: SCRIPT
    Timeout: 480
    Name: stored_append-a5db3810
    Role: arn:aws:iam::123456789012:role/glue-etl
    GlueVersion: '5.1'
    WorkerType: G.1X
    NumberOfWorkers: 2
    Command:
      Name: glueetl
      PythonVersion: '3'
      ScriptLocation: s3://stored-append/etl/stored_append/code/df6857948dac992c/script.py
    DefaultArguments:
      --job-bookmark-option: job-bookmark-enable
      --extra-py-files: s3://stored-append/etl/stored_append/code/762a9811460e98cd/airflow_glue_etl.zip
      --spec: s3://stored-append/etl/stored_append/code/7ccbbe88a2d736ae/spec.json
      --glue_etl_definition: 513f3f12a70f73dc
    Tags:
      airflow-glue-etl:owner: s3://stored-append/etl/stored_append/
  runs:
  - id: jr_d376e2ed596aa45614b7a125931ba385acca1cb764b46dc834d18735d0528202
    arguments:
      --glue_etl_task: b0f18e0405fadc53-a915fbbb-3c7d39ff3e74
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: start
      --glue_etl_journal_head: e3b2448804dc484f93cc98711b7bf81d
    bookmark:
      journal:
        time: 1798898617.4065905
        band_start: 1798897717.4065905
        in_band:
        - - s3://stored-append/etl/stored_append/journal/000000000001.json
          - 347
          - 1798898617.199991
  - id: jr_909a0501837fd323ed93226bbdbb85f139da72a6b4dd1bfc6b07610fd878847c
    arguments:
      --glue_etl_task: 5ea73d7028e324b1-3601fecd-d3236d1818ff
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_d376e2ed596aa45614b7a125931ba385acca1cb764b46dc834d18735d0528202
      --glue_etl_journal_head: 881f1cc323fa44658f9b1a46003346f2
    bookmark:
      journal:
        time: 1798898619.2814848
        band_start: 1798897719.2814848
        in_band:
        - - s3://stored-append/etl/stored_append/journal/000000000001.json
          - 347
          - 1798898617.199991
        - - s3://stored-append/etl/stored_append/journal/000000000002.json
          - 347
          - 1798898619.149632
  - id: jr_3049b3776b7bd309f2f6dfd31105c16c07062fb77d8192bb85936529a5486eec
    arguments:
      --glue_etl_task: 25a7f76f619e32b6-3aee8e39-7eb1f5d8e2ee
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_909a0501837fd323ed93226bbdbb85f139da72a6b4dd1bfc6b07610fd878847c
      --glue_etl_journal_head: a6bc2d3b1a1643b8a8e5b81d5b5c6289
    bookmark:
      journal:
        time: 1798898621.1007326
        band_start: 1798897721.1007326
        in_band:
        - - s3://stored-append/etl/stored_append/journal/000000000001.json
          - 347
          - 1798898617.199991
        - - s3://stored-append/etl/stored_append/journal/000000000002.json
          - 347
          - 1798898619.149632
        - - s3://stored-append/etl/stored_append/journal/000000000003.json
          - 347
          - 1798898620.974817
