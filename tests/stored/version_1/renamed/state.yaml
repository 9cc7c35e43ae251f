pipelines:
- name: stored_renamed
  source:
    path: s3://stored-renamed/raw/
  target:
    table: stored_renamed.orders
    key:
    - order_id
  columns:
    Order ID: integer
  transform:
    rename:
      Amount ($): total
    drop:
    - Card No.
  on_bad_rows: quarantine
  aws:
    role: arn:aws:iam::123456789012:role/glue-etl
    staging: s3://stored-renamed/etl/
  redshift:
    workgroup: analytics
    database: dev
  retention_days: 36500
redshift:
- CREATE SCHEMA stored_renamed
- |-
  CREATE TABLE stored_renamed._orders_ledger (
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
  INSERT INTO stored_renamed._orders_ledger VALUES
  ('1', '1', '2027-01-02 14:04:01', 's3://stored-renamed/etl/stored_renamed/', '34d066955de11b61-92618d5b-5114cc274a4a', '1798898639650195-jr_34e8add1b5ab85275e0fcbf7b6f757cfa26f5363a999f5b7e2d7880f99fea0e6', 'loaded', '1798898639000000', '1', '0', '0', '0', '0', '0', '1', '0', '2'),
  ('1', '2', '2027-01-02 14:04:04', 's3://stored-renamed/etl/stored_renamed/', '76983c27d8fb137e-2e83cc54-3b7471529c71', '1798898642498969-jr_dcdcb936a4803e2a11e449d8bf9fcdfeb5ebaec7304c83a0a566982702a03c01', 'loaded', '1798898642000000', '1', '0', '0', '0', '0', '0', '1', '0', '2')
- |-
  CREATE TABLE stored_renamed.orders (
    "order_id" integer DISTKEY NOT NULL,
    "total" numeric(38,2),
    "customer_name" character varying(256) ENCODE zstd,
    "_source_file" character varying(1100) ENCODE zstd,
    "_delivery" bigint
  ) SORTKEY (order_id)
- |-
  INSERT INTO stored_renamed.orders VALUES
  ('1', '19.90', 'Ada', 's3://stored-renamed/raw/1.csv', '1798898639000000'),
  ('2', '5.00', 'Bo', 's3://stored-renamed/raw/2.csv', '1798898642000000')
objects:
- key: etl/stored_renamed/batches/1798898642498969-jr_dcdcb936a4803e2a11e449d8bf9fcdfeb5ebaec7304c83a0a566982702a03c01/typed/_SUCCESS
  modified: 1798898643.598257
  text: ''
- key: etl/stored_renamed/batches/1798898642498969-jr_dcdcb936a4803e2a11e449d8bf9fcdfeb5ebaec7304c83a0a566982702a03c01/typed/part-00000-bca734ea-3430-4721-af54-d1c30ff9607a-c000.snappy.parquet
  modified: 1798898643.598461
  file: c32ef4424af5.parquet
- key: etl/stored_renamed/batches/1798898644672557-jr_1a851a46c42bdfab75a947264160478e0a1852caa0dde2f11e8cd8b9d4dcfd4f/typed/_SUCCESS
  modified: 1798898645.789611
  text: ''
- key: etl/stored_renamed/batches/1798898644672557-jr_1a851a46c42bdfab75a947264160478e0a1852caa0dde2f11e8cd8b9d4dcfd4f/typed/part-00000-f078f58f-051d-4690-8f4f-3911c17ffcc0-c000.snappy.parquet
  modified: 1798898645.789522
  file: bd564679ecb6.parquet
- key: etl/stored_renamed/code/f8520ae7bd2b6e0c/spec.json
  modified: 1798898639.40837
  text: '{"format_version":1,"pipeline":"stored_renamed","root":"s3://stored-renamed/etl/stored_renamed/","source":"s3://stored-renamed/raw/","format":"csv","options":{"separator":null,"encoding":"utf-8","header":null,"header_row":null,"date_order":null,"decimal_mark":null,"timezone":"UTC","null_values":[]},"columns":{"order_id":"integer"},"optional":[],"key":["order_id"],"version":null,"mode":"upsert","on_bad_rows":"quarantine","transform":{"rename":{"amount":"total"},"drop":["card_no"],"filter":null,"sql":null,"function":null},"quality":null,"target_path":null,"schema_change":"evolve"}'
- key: etl/stored_renamed/history/1798898639650195-jr_34e8add1b5ab85275e0fcbf7b6f757cfa26f5363a999f5b7e2d7880f99fea0e6.json
  modified: 1798898642.105563
  text: '{"format_version":1,"id":"1798898639650195-jr_34e8add1b5ab85275e0fcbf7b6f757cfa26f5363a999f5b7e2d7880f99fea0e6","run_id":"jr_34e8add1b5ab85275e0fcbf7b6f757cfa26f5363a999f5b7e2d7880f99fea0e6","columns":[{"name":"order_id","type":"integer","width":0},{"name":"total","type":"decimal(38,2)","width":0},{"name":"customer_name","type":"varchar","width":3}],"data":[],"sources":[{"url":"s3://stored-renamed/raw/1.csv","etag":"4d6862adc615008e785accfcb30b244e","size":76,"modified":1798898639.0,"delivery":1798898639000000,"name":"s3://stored-renamed/raw/1.csv","group":1798898639000000,"group_size":1}],"skipped":[],"rows":1,"rows_read":2,"rows_filtered":0,"quarantined":{"s3://stored-renamed/raw/1.csv":1},"complete":true,"quality":null,"load":{"state":"loaded","task":"34d066955de11b61-92618d5b-5114cc274a4a","load_number":1,"inserted":1,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":1,"filtered":0,"rows_read":2}}'
- key: etl/stored_renamed/journal/000000000001.json
  modified: 1798898639.238001
  text: |
    {"format_version":1,"number":1,"token":"97a383a841cc480ab7643b72470b8eab","source":"s3://stored-renamed/raw/"}
    {"url": "s3://stored-renamed/raw/1.csv", "etag": "4d6862adc615008e785accfcb30b244e", "size": 76, "modified": 1798898639.0, "delivery": 1798898639000000, "name": "s3://stored-renamed/raw/1.csv", "group": 1798898639000000, "group_size": 1}
- key: etl/stored_renamed/journal/000000000002.json
  modified: 1798898642.147834
  text: |
    {"format_version":1,"number":2,"token":"2a5178b3d6784bb8b4df0bdc023f0f07","source":"s3://stored-renamed/raw/"}
    {"url": "s3://stored-renamed/raw/2.csv", "etag": "a01fffc5c922c302a0b0d9a6537a3e15", "size": 74, "modified": 1798898642.0, "delivery": 1798898642000000, "name": "s3://stored-renamed/raw/2.csv", "group": 1798898642000000, "group_size": 1}
- key: etl/stored_renamed/journal/000000000003.json
  modified: 1798898644.333433
  text: |
    {"format_version":1,"number":3,"token":"e0ea36adf5a64564b5a4e3e618bde733","source":"s3://stored-renamed/raw/"}
    {"url": "s3://stored-renamed/raw/3.csv", "etag": "b824ef8dd1ac93ad4bdb57acc56a7e84", "size": 74, "modified": 1798898644.0, "delivery": 1798898644000000, "name": "s3://stored-renamed/raw/3.csv", "group": 1798898644000000, "group_size": 1}
- key: etl/stored_renamed/loads/1798898641884873-5114cc274a4a/_glue_etl_batch_0.manifest
  modified: 1798898641.952724
  text: '{"entries": [{"url": "s3://stored-renamed/etl/stored_renamed/batches/1798898639650195-jr_34e8add1b5ab85275e0fcbf7b6f757cfa26f5363a999f5b7e2d7880f99fea0e6/typed/part-00000-0f3efcf5-ae45-4406-ab49-7131a5760903-c000.snappy.parquet", "mandatory": true, "meta": {"content_length": 2256}}]}'
- key: etl/stored_renamed/loads/1798898644159143-3b7471529c71/_glue_etl_batch_0.manifest
  modified: 1798898644.163572
  text: '{"entries": [{"url": "s3://stored-renamed/etl/stored_renamed/batches/1798898642498969-jr_dcdcb936a4803e2a11e449d8bf9fcdfeb5ebaec7304c83a0a566982702a03c01/typed/part-00000-bca734ea-3430-4721-af54-d1c30ff9607a-c000.snappy.parquet", "mandatory": true, "meta": {"content_length": 2249}}]}'
- key: etl/stored_renamed/notes/columns.json
  modified: 1798898645.911697
  text: '{"format_version":1,"columns":{"order_id":1798898639000000,"amount":1798898639000000,"customer_name":1798898639000000,"card_no":1798898639000000}}'
- key: etl/stored_renamed/notes/crawled.json
  modified: 1798898644.360747
  text: '{"format_version":1,"database":"stored_renamed_d387b99f","table":"raw","columns":{"order_id":"string","amount":"double","customer_name":"string","card_no":"bigint"},"seen":"e0ea36adf5a64564b5a4e3e618bde733 56e8177bf5eafa6db3426c89a319bd1e150d891a40a2ba6ee9720eb2896266ef","seconds":0.01}'
- key: etl/stored_renamed/notes/index.json
  modified: 1798898644.337359
  text: '{"format_version":1,"number":3,"head":"e0ea36adf5a64564b5a4e3e618bde733","delivery":1798898644000000,"sources":["s3://stored-renamed/raw/"],"files":[["s3://stored-renamed/raw/1.csv","4d6862adc615008e785accfcb30b244e",76,1798898639.0,1798898639000000,"s3://stored-renamed/raw/1.csv",1798898639000000,1],["s3://stored-renamed/raw/2.csv","a01fffc5c922c302a0b0d9a6537a3e15",74,1798898642.0,1798898642000000,"s3://stored-renamed/raw/2.csv",1798898642000000,1],["s3://stored-renamed/raw/3.csv","b824ef8dd1ac93ad4bdb57acc56a7e84",74,1798898644.0,1798898644000000,"s3://stored-renamed/raw/3.csv",1798898644000000,1]]}'
- key: etl/stored_renamed/notes/receipts/14fd4af490bfe749.json
  modified: 1798898644.308407
  text: '{"format_version":1,"target":"analytics/dev/stored_renamed.orders","batches":{"1798898639650195-jr_34e8add1b5ab85275e0fcbf7b6f757cfa26f5363a999f5b7e2d7880f99fea0e6":{"state":"loaded","task":"34d066955de11b61-92618d5b-5114cc274a4a","load_number":1,"inserted":1,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":1,"filtered":0,"rows_read":2},"1798898642498969-jr_dcdcb936a4803e2a11e449d8bf9fcdfeb5ebaec7304c83a0a566982702a03c01":{"state":"loaded","task":"76983c27d8fb137e-2e83cc54-3b7471529c71","load_number":2,"inserted":1,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":1,"filtered":0,"rows_read":2}},"load_seconds":0.04}'
- key: etl/stored_renamed/notes/removed.json
  modified: 1798898642.098997
  text: '{"format_version":1,"through":"1798898639650195-jr_34e8add1b5ab85275e0fcbf7b6f757cfa26f5363a999f5b7e2d7880f99fea0e6"}'
- key: etl/stored_renamed/notes/table.json
  modified: 1798898644.438454
  text: '{"format_version":1,"columns":{"order_id":"integer","total":"decimal(38,2)","customer_name":"varchar"}}'
- key: etl/stored_renamed/quarantine/1798898639650195-jr_34e8add1b5ab85275e0fcbf7b6f757cfa26f5363a999f5b7e2d7880f99fea0e6/_SUCCESS
  modified: 1798898641.357332
  text: ''
- key: etl/stored_renamed/quarantine/1798898639650195-jr_34e8add1b5ab85275e0fcbf7b6f757cfa26f5363a999f5b7e2d7880f99fea0e6/part-00000-d90f3ad7-bf81-402e-824a-07de690eb3f5-c000.json
  modified: 1798898641.359843
  text: |
    {"source_file":"s3://stored-renamed/raw/1.csv","row":3,"reason":"column order_id: \"x\" is not a value of type integer","values":{"order_id":"x","total":"1.00","customer_name":"Bad"}}
- key: etl/stored_renamed/quarantine/1798898642498969-jr_dcdcb936a4803e2a11e449d8bf9fcdfeb5ebaec7304c83a0a566982702a03c01/_SUCCESS
  modified: 1798898643.614495
  text: ''
- key: etl/stored_renamed/quarantine/1798898642498969-jr_dcdcb936a4803e2a11e449d8bf9fcdfeb5ebaec7304c83a0a566982702a03c01/part-00000-4f338b70-de08-4969-b0cf-3f8be5cbd8b7-c000.json
  modified: 1798898643.614417
  text: |
    {"source_file":"s3://stored-renamed/raw/2.csv","row":3,"reason":"column order_id: \"y\" is not a value of type integer","values":{"order_id":"y","total":"2.00","customer_name":"Bad"}}
- key: etl/stored_renamed/quarantine/1798898644672557-jr_1a851a46c42bdfab75a947264160478e0a1852caa0dde2f11e8cd8b9d4dcfd4f/_SUCCESS
  modified: 1798898645.80346
  text: ''
- key: etl/stored_renamed/quarantine/1798898644672557-jr_1a851a46c42bdfab75a947264160478e0a1852caa0dde2f11e8cd8b9d4dcfd4f/part-00000-83d8316f-2d48-4aa1-a126-ce5129d4f27b-c000.json
  modified: 1798898645.803538
  text: |
    {"source_file":"s3://stored-renamed/raw/3.csv","row":3,"reason":"column order_id: \"z\" is not a value of type integer","values":{"order_id":"z","total":"3.00","customer_name":"Bad"}}
- key: etl/stored_renamed/sealed/1798898642498969-jr_dcdcb936a4803e2a11e449d8bf9fcdfeb5ebaec7304c83a0a566982702a03c01.json
  modified: 1798898643.721086
  text: '{"format_version":1,"id":"1798898642498969-jr_dcdcb936a4803e2a11e449d8bf9fcdfeb5ebaec7304c83a0a566982702a03c01","run_id":"jr_dcdcb936a4803e2a11e449d8bf9fcdfeb5ebaec7304c83a0a566982702a03c01","columns":[{"name":"order_id","type":"integer","width":0},{"name":"total","type":"decimal(38,2)","width":0},{"name":"customer_name","type":"varchar","width":2}],"data":[{"url":"s3://stored-renamed/etl/stored_renamed/batches/1798898642498969-jr_dcdcb936a4803e2a11e449d8bf9fcdfeb5ebaec7304c83a0a566982702a03c01/typed/part-00000-bca734ea-3430-4721-af54-d1c30ff9607a-c000.snappy.parquet","size":2249}],"sources":[{"url":"s3://stored-renamed/raw/2.csv","etag":"a01fffc5c922c302a0b0d9a6537a3e15","size":74,"modified":1798898642.0,"delivery":1798898642000000,"name":"s3://stored-renamed/raw/2.csv","group":1798898642000000,"group_size":1}],"skipped":[],"rows":1,"rows_read":2,"rows_filtered":0,"quarantined":{"s3://stored-renamed/raw/2.csv":1},"complete":false,"quality":null,"load":null}'
- key: etl/stored_renamed/sealed/1798898644672557-jr_1a851a46c42bdfab75a947264160478e0a1852caa0dde2f11e8cd8b9d4dcfd4f.json
  modified: 1798898645.9083
  text: '{"format_version":1,"id":"1798898644672557-jr_1a851a46c42bdfab75a947264160478e0a1852caa0dde2f11e8cd8b9d4dcfd4f","run_id":"jr_1a851a46c42bdfab75a947264160478e0a1852caa0dde2f11e8cd8b9d4dcfd4f","columns":[{"name":"order_id","type":"integer","width":0},{"name":"total","type":"decimal(38,2)","width":0},{"name":"customer_name","type":"varchar","width":2}],"data":[{"url":"s3://stored-renamed/etl/stored_renamed/batches/1798898644672557-jr_1a851a46c42bdfab75a947264160478e0a1852caa0dde2f11e8cd8b9d4dcfd4f/typed/part-00000-f078f58f-051d-4690-8f4f-3911c17ffcc0-c000.snappy.parquet","size":2249}],"sources":[{"url":"s3://stored-renamed/raw/3.csv","etag":"b824ef8dd1ac93ad4bdb57acc56a7e84","size":74,"modified":1798898644.0,"delivery":1798898644000000,"name":"s3://stored-renamed/raw/3.csv","group":1798898644000000,"group_size":1}],"skipped":[],"rows":1,"rows_read":2,"rows_filtered":0,"quarantined":{"s3://stored-renamed/raw/3.csv":1},"complete":false,"quality":null,"load":null}'
- key: raw/1.csv
  modified: 1798898639.201899
  text: |
    Order ID,Amount ($),Customer Name,Card No.
    1,19.90,Ada,4111
    x,1.00,Bad,4111
- key: raw/2.csv
  modified: 1798898642.134166
  text: |
    Order ID,Amount ($),Customer Name,Card No.
    2,5.00,Bo,4222
    y,2.00,Bad,4222
- key: raw/3.csv
  modified: 1798898644.320894
  text: |
    Order ID,Amount ($),Customer Name,Card No.
    3,0.05,Cy,4333
    z,3.00,Bad,4333
catalog:
  stored_renamed_d387b99f:
  - Name: raw
    Owner: owner
    StorageDescriptor:
      Columns:
      - Name: order id
        Type: string
      - Name: amount ($)
        Type: double
      - Name: customer name
        Type: string
      - Name: card no.
        Type: bigint
      Location: s3://stored-renamed/raw/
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
        sizeKey: '224'
        exclusions: '["s3://stored-renamed/raw/_*", "s3://stored-renamed/raw/**/_*", "s3://stored-renamed/raw/.*", "s3://stored-renamed/raw/**/.*", "s3://stored-renamed/raw/_temporary/**", "s3://stored-renamed/raw/**/_temporary/**", "s3://stored-renamed/raw/**_$folder$"]'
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
      sizeKey: '224'
      exclusions: '["s3://stored-renamed/raw/_*", "s3://stored-renamed/raw/**/_*", "s3://stored-renamed/raw/.*", "s3://stored-renamed/raw/**/.*", "s3://stored-renamed/raw/_temporary/**", "s3://stored-renamed/raw/**/_temporary/**", "s3://stored-renamed/raw/**_$folder$"]'
      UPDATED_BY_CRAWLER: stored_renamed-d387b99f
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
  DatabaseName: stored_renamed_d387b99f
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
      Path: s3://stored-renamed/raw/
    JdbcTargets: []
    MongoDBTargets: []
    DynamoDBTargets: []
    CatalogTargets: []
    DeltaTargets: []
    IcebergTargets: []
    HudiTargets: []
  Configuration: '{"Version": 1.0, "Grouping": {"TableGroupingPolicy": "CombineCompatibleSchemas", "TableLevelConfiguration": 2}}'
  Name: stored_renamed-d387b99f
  Tags:
    airflow-glue-etl:owner: s3://stored-renamed/etl/stored_renamed/
jobs:
- request:
    ExecutionProperty:
      MaxConcurrentRuns: 1
    MaxRetries: 0
    JobMode: SCRIPT
    Timeout: 480
    Name: stored_renamed-d387b99f
    Role: arn:aws:iam::123456789012:role/glue-etl
    GlueVersion: '5.1'
    WorkerType: G.1X
    NumberOfWorkers: 2
    Command:
      Name: glueetl
      PythonVersion: '3'
      ScriptLocation: s3://stored-renamed/etl/stored_renamed/code/df6857948dac992c/script.py
    DefaultArguments:
      --job-bookmark-option: job-bookmark-enable
      --extra-py-files: s3://stored-renamed/etl/stored_renamed/code/762a9811460e98cd/airflow_glue_etl.zip
      --spec: s3://stored-renamed/etl/stored_renamed/code/f8520ae7bd2b6e0c/spec.json
      --glue_etl_definition: 9aabddb00103756a
    Tags:
      airflow-glue-etl:owner: s3://stored-renamed/etl/stored_renamed/
  runs:
  - id: jr_34e8add1b5ab85275e0fcbf7b6f757cfa26f5363a999f5b7e2d7880f99fea0e6
    arguments:
      --glue_etl_task: 01876f45d9a8cea3-92618d5b-fa9db3b460f9
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: start
      --glue_etl_journal_head: 97a383a841cc480ab7643b72470b8eab
    bookmark:
      journal:
        time: 1798898639.4212391
        band_start: 1798897739.4212391
        in_band:
        - - s3://stored-renamed/etl/stored_renamed/journal/000000000001.json
          - 349
          - 1798898639.238001
  - id: jr_dcdcb936a4803e2a11e449d8bf9fcdfeb5ebaec7304c83a0a566982702a03c01
    arguments:
      --glue_etl_task: 9870cc1ce6e32de3-2e83cc54-a27dd021cde1
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_34e8add1b5ab85275e0fcbf7b6f757cfa26f5363a999f5b7e2d7880f99fea0e6
      --glue_etl_journal_head: 2a5178b3d6784bb8b4df0bdc023f0f07
    bookmark:
      journal:
        time: 1798898642.2719114
        band_start: 1798897742.2719114
        in_band:
        - - s3://stored-renamed/etl/stored_renamed/journal/000000000001.json
          - 349
          - 1798898639.238001
        - - s3://stored-renamed/etl/stored_renamed/journal/000000000002.json
          - 349
          - 1798898642.147834
  - id: jr_1a851a46c42bdfab75a947264160478e0a1852caa0dde2f11e8cd8b9d4dcfd4f
    arguments:
      --glue_etl_task: 30b82f9c4970a35c-c85baa62-f9685d0cc15e
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_dcdcb936a4803e2a11e449d8bf9fcdfeb5ebaec7304c83a0a566982702a03c01
      --glue_etl_journal_head: e0ea36adf5a64564b5a4e3e618bde733
    bookmark:
      journal:
        time: 1798898644.4510505
        band_start: 1798897744.4510505
        in_band:
        - - s3://stored-renamed/etl/stored_renamed/journal/000000000001.json
          - 349
          - 1798898639.238001
        - - s3://stored-renamed/etl/stored_renamed/journal/000000000002.json
          - 349
          - 1798898642.147834
        - - s3://stored-renamed/etl/stored_renamed/journal/000000000003.json
          - 349
          - 1798898644.333433
