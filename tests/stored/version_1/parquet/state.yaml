pipelines:
- name: stored_parquet
  source:
    path: s3://stored-parquet/raw/
    format: parquet
  target:
    table: stored_parquet.orders
    key:
    - id
  aws:
    role: arn:aws:iam::123456789012:role/glue-etl
    staging: s3://stored-parquet/etl/
  redshift:
    workgroup: analytics
    database: dev
  retention_days: 36500
redshift:
- CREATE SCHEMA stored_parquet
- |-
  CREATE TABLE stored_parquet._orders_ledger (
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
  INSERT INTO stored_parquet._orders_ledger VALUES
  ('1', '1', '2027-01-02 14:04:07', 's3://stored-parquet/etl/stored_parquet/', '09bb07055de4d2b7-26110b75-4703f841c5a7', '1798898646682470-jr_f6ed76fa373ee0946f7714c5879139388bc93faacbed40f7e9538e590609abb3', 'loaded', '1798898646000000', '1', '0', '0', '0', '0', '0', '0', '0', '1'),
  ('1', '2', '2027-01-02 14:04:09', 's3://stored-parquet/etl/stored_parquet/', 'd55005e80817d21f-89942877-31b89239f2f2', '1798898648084911-jr_d162aa57790966509d15192a31ae0e557cc17f65a3a1c014efbfb9c65bdf5ed9', 'loaded', '1798898647000000', '1', '0', '0', '0', '0', '0', '0', '0', '1')
- |-
  CREATE TABLE stored_parquet.orders (
    "id" integer DISTKEY NOT NULL,
    "ratio" double precision,
    "day" date,
    "_source_file" character varying(1100) ENCODE zstd,
    "_delivery" bigint
  ) SORTKEY (id)
- |-
  INSERT INTO stored_parquet.orders VALUES
  ('1', '0.125', '2026-03-01', 's3://stored-parquet/raw/1.parquet', '1798898646000000'),
  ('2', '0.25', '2026-03-02', 's3://stored-parquet/raw/2.parquet', '1798898647000000')
objects:
- key: etl/stored_parquet/batches/1798898648084911-jr_d162aa57790966509d15192a31ae0e557cc17f65a3a1c014efbfb9c65bdf5ed9/typed/_SUCCESS
  modified: 1798898648.567181
  text: ''
- key: etl/stored_parquet/batches/1798898648084911-jr_d162aa57790966509d15192a31ae0e557cc17f65a3a1c014efbfb9c65bdf5ed9/typed/part-00000-cbad08b1-e69a-467d-ae43-7aba29a6752a-c000.snappy.parquet
  modified: 1798898648.567098
  file: 6ba405544955.parquet
- key: etl/stored_parquet/batches/1798898649838730-jr_38d1865376ed17690cb489e696fc8e1e3ecf50ae8beda102818ccb20ca3872e5/typed/_SUCCESS
  modified: 1798898650.316085
  text: ''
- key: etl/stored_parquet/batches/1798898649838730-jr_38d1865376ed17690cb489e696fc8e1e3ecf50ae8beda102818ccb20ca3872e5/typed/part-00000-de1e6599-5b62-4266-9bcf-6836ddb24ca6-c000.snappy.parquet
  modified: 1798898650.31488
  file: 1be61abd84a0.parquet
- key: etl/stored_parquet/code/96d4cac1204247f0/spec.json
  modified: 1798898646.437125
  text: '{"format_version":1,"pipeline":"stored_parquet","root":"s3://stored-parquet/etl/stored_parquet/","source":"s3://stored-parquet/raw/","format":"parquet","options":{"separator":null,"encoding":"utf-8","header":null,"header_row":null,"date_order":null,"decimal_mark":null,"timezone":"UTC","null_values":[]},"columns":{},"optional":[],"key":["id"],"version":null,"mode":"upsert","on_bad_rows":"fail","transform":{"rename":{},"drop":[],"filter":null,"sql":null,"function":null},"quality":null,"target_path":null,"schema_change":"evolve"}'
- key: etl/stored_parquet/history/1798898646682470-jr_f6ed76fa373ee0946f7714c5879139388bc93faacbed40f7e9538e590609abb3.json
  modified: 1798898647.598069
  text: '{"format_version":1,"id":"1798898646682470-jr_f6ed76fa373ee0946f7714c5879139388bc93faacbed40f7e9538e590609abb3","run_id":"jr_f6ed76fa373ee0946f7714c5879139388bc93faacbed40f7e9538e590609abb3","columns":[{"name":"id","type":"integer","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"day","type":"date","width":0}],"data":[],"sources":[{"url":"s3://stored-parquet/raw/1.parquet","etag":"9d655e107cbdda22d5c909bc45e5b075","size":979,"modified":1798898646.0,"delivery":1798898646000000,"name":"s3://stored-parquet/raw/1.parquet","group":1798898646000000,"group_size":1}],"skipped":[],"rows":1,"rows_read":1,"rows_filtered":0,"quarantined":{},"complete":true,"quality":null,"load":{"state":"loaded","task":"09bb07055de4d2b7-26110b75-4703f841c5a7","load_number":1,"inserted":1,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":1}}'
- key: etl/stored_parquet/journal/000000000001.json
  modified: 1798898646.290804
  text: |
    {"format_version":1,"number":1,"token":"369365a65cc1498eba17d85f4cafaab8","source":"s3://stored-parquet/raw/"}
    {"url": "s3://stored-parquet/raw/1.parquet", "etag": "9d655e107cbdda22d5c909bc45e5b075", "size": 979, "modified": 1798898646.0, "delivery": 1798898646000000, "name": "s3://stored-parquet/raw/1.parquet", "group": 1798898646000000, "group_size": 1}
- key: etl/stored_parquet/journal/000000000002.json
  modified: 1798898647.634565
  text: |
    {"format_version":1,"number":2,"token":"83ec320fc2f44c83af4bbd81f490f84e","source":"s3://stored-parquet/raw/"}
    {"url": "s3://stored-parquet/raw/2.parquet", "etag": "dbb4f10000d4aca7f81d682e5a9d04b1", "size": 979, "modified": 1798898647.0, "delivery": 1798898647000000, "name": "s3://stored-parquet/raw/2.parquet", "group": 1798898647000000, "group_size": 1}
- key: etl/stored_parquet/journal/000000000003.json
  modified: 1798898649.471965
  text: |
    {"format_version":1,"number":3,"token":"7de85d989c0e4597b59f8f236830c23b","source":"s3://stored-parquet/raw/"}
    {"url": "s3://stored-parquet/raw/3.parquet", "etag": "1b43c1d9838861d549035ef625e53e6d", "size": 979, "modified": 1798898649.0, "delivery": 1798898649000000, "name": "s3://stored-parquet/raw/3.parquet", "group": 1798898649000000, "group_size": 1}
- key: etl/stored_parquet/loads/1798898647379120-4703f841c5a7/_glue_etl_batch_0.manifest
  modified: 1798898647.447773
  text: '{"entries": [{"url": "s3://stored-parquet/etl/stored_parquet/batches/1798898646682470-jr_f6ed76fa373ee0946f7714c5879139388bc93faacbed40f7e9538e590609abb3/typed/part-00000-75421a26-0959-4067-a7a1-850f09e954de-c000.snappy.parquet", "mandatory": true, "meta": {"content_length": 2144}}]}'
- key: etl/stored_parquet/loads/1798898649282929-31b89239f2f2/_glue_etl_batch_0.manifest
  modified: 1798898649.285918
  text: '{"entries": [{"url": "s3://stored-parquet/etl/stored_parquet/batches/1798898648084911-jr_d162aa57790966509d15192a31ae0e557cc17f65a3a1c014efbfb9c65bdf5ed9/typed/part-00000-cbad08b1-e69a-467d-ae43-7aba29a6752a-c000.snappy.parquet", "mandatory": true, "meta": {"content_length": 2144}}]}'
- key: etl/stored_parquet/notes/columns.json
  modified: 1798898650.340952
  text: '{"format_version":1,"columns":{"id":1798898646000000,"ratio":1798898646000000,"day":1798898646000000}}'
- key: etl/stored_parquet/notes/crawled.json
  modified: 1798898649.499051
  text: '{"format_version":1,"database":"stored_parquet_a5df1807","table":"raw","columns":{"id":"int","ratio":"double","day":"date"},"seen":"7de85d989c0e4597b59f8f236830c23b 7807b795012106951105998e67f80adb727e8bffe046420c82908d86f4d7465e","seconds":0.01}'
- key: etl/stored_parquet/notes/index.json
  modified: 1798898649.474773
  text: '{"format_version":1,"number":3,"head":"7de85d989c0e4597b59f8f236830c23b","delivery":1798898649000000,"sources":["s3://stored-parquet/raw/"],"files":[["s3://stored-parquet/raw/1.parquet","9d655e107cbdda22d5c909bc45e5b075",979,1798898646.0,1798898646000000,"s3://stored-parquet/raw/1.parquet",1798898646000000,1],["s3://stored-parquet/raw/2.parquet","dbb4f10000d4aca7f81d682e5a9d04b1",979,1798898647.0,1798898647000000,"s3://stored-parquet/raw/2.parquet",1798898647000000,1],["s3://stored-parquet/raw/3.parquet","1b43c1d9838861d549035ef625e53e6d",979,1798898649.0,1798898649000000,"s3://stored-parquet/raw/3.parquet",1798898649000000,1]]}'
- key: etl/stored_parquet/notes/receipts/e22f047306645b66.json
  modified: 1798898649.436442
  text: '{"format_version":1,"target":"analytics/dev/stored_parquet.orders","batches":{"1798898646682470-jr_f6ed76fa373ee0946f7714c5879139388bc93faacbed40f7e9538e590609abb3":{"state":"loaded","task":"09bb07055de4d2b7-26110b75-4703f841c5a7","load_number":1,"inserted":1,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":1},"1798898648084911-jr_d162aa57790966509d15192a31ae0e557cc17f65a3a1c014efbfb9c65bdf5ed9":{"state":"loaded","task":"d55005e80817d21f-89942877-31b89239f2f2","load_number":2,"inserted":1,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":1}},"load_seconds":0.04}'
- key: etl/stored_parquet/notes/removed.json
  modified: 1798898647.591981
  text: '{"format_version":1,"through":"1798898646682470-jr_f6ed76fa373ee0946f7714c5879139388bc93faacbed40f7e9538e590609abb3"}'
- key: etl/stored_parquet/notes/table.json
  modified: 1798898649.581056
  text: '{"format_version":1,"columns":{"id":"integer","ratio":"double precision","day":"date"}}'
- key: etl/stored_parquet/sealed/1798898648084911-jr_d162aa57790966509d15192a31ae0e557cc17f65a3a1c014efbfb9c65bdf5ed9.json
  modified: 1798898648.582811
  text: '{"format_version":1,"id":"1798898648084911-jr_d162aa57790966509d15192a31ae0e557cc17f65a3a1c014efbfb9c65bdf5ed9","run_id":"jr_d162aa57790966509d15192a31ae0e557cc17f65a3a1c014efbfb9c65bdf5ed9","columns":[{"name":"id","type":"integer","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"day","type":"date","width":0}],"data":[{"url":"s3://stored-parquet/etl/stored_parquet/batches/1798898648084911-jr_d162aa57790966509d15192a31ae0e557cc17f65a3a1c014efbfb9c65bdf5ed9/typed/part-00000-cbad08b1-e69a-467d-ae43-7aba29a6752a-c000.snappy.parquet","size":2144}],"sources":[{"url":"s3://stored-parquet/raw/2.parquet","etag":"dbb4f10000d4aca7f81d682e5a9d04b1","size":979,"modified":1798898647.0,"delivery":1798898647000000,"name":"s3://stored-parquet/raw/2.parquet","group":1798898647000000,"group_size":1}],"skipped":[],"rows":1,"rows_read":1,"rows_filtered":0,"quarantined":{},"complete":false,"quality":null,"load":null}'
- key: etl/stored_parquet/sealed/1798898649838730-jr_38d1865376ed17690cb489e696fc8e1e3ecf50ae8beda102818ccb20ca3872e5.json
  modified: 1798898650.336302
  text: '{"format_version":1,"id":"1798898649838730-jr_38d1865376ed17690cb489e696fc8e1e3ecf50ae8beda102818ccb20ca3872e5","run_id":"jr_38d1865376ed17690cb489e696fc8e1e3ecf50ae8beda102818ccb20ca3872e5","columns":[{"name":"id","type":"integer","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"day","type":"date","width":0}],"data":[{"url":"s3://stored-parquet/etl/stored_parquet/batches/1798898649838730-jr_38d1865376ed17690cb489e696fc8e1e3ecf50ae8beda102818ccb20ca3872e5/typed/part-00000-de1e6599-5b62-4266-9bcf-6836ddb24ca6-c000.snappy.parquet","size":2144}],"sources":[{"url":"s3://stored-parquet/raw/3.parquet","etag":"1b43c1d9838861d549035ef625e53e6d","size":979,"modified":1798898649.0,"delivery":1798898649000000,"name":"s3://stored-parquet/raw/3.parquet","group":1798898649000000,"group_size":1}],"skipped":[],"rows":1,"rows_read":1,"rows_filtered":0,"quarantined":{},"complete":false,"quality":null,"load":null}'
- key: raw/1.parquet
  modified: 1798898646.276797
  file: 9d655e107cbd.parquet
- key: raw/2.parquet
  modified: 1798898647.621434
  file: dbb4f10000d4.parquet
- key: raw/3.parquet
  modified: 1798898649.456257
  file: 1b43c1d98388.parquet
catalog:
  stored_parquet_a5df1807:
  - Name: raw
    Owner: owner
    StorageDescriptor:
      Columns:
      - Name: id
        Type: int
      - Name: ratio
        Type: double
      - Name: day
        Type: date
      Location: s3://stored-parquet/raw/
      Compressed: false
      SerdeInfo:
        SerializationLibrary: org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe
      Parameters:
        classification: parquet
        compressionType: none
        typeOfData: file
        objectCount: '3'
        sizeKey: '2937'
        exclusions: '["s3://stored-parquet/raw/_*", "s3://stored-parquet/raw/**/_*", "s3://stored-parquet/raw/.*", "s3://stored-parquet/raw/**/.*", "s3://stored-parquet/raw/_temporary/**", "s3://stored-parquet/raw/**/_temporary/**", "s3://stored-parquet/raw/**_$folder$"]'
    PartitionKeys: []
    TableType: EXTERNAL_TABLE
    Parameters:
      classification: parquet
      compressionType: none
      typeOfData: file
      objectCount: '3'
      sizeKey: '2937'
      exclusions: '["s3://stored-parquet/raw/_*", "s3://stored-parquet/raw/**/_*", "s3://stored-parquet/raw/.*", "s3://stored-parquet/raw/**/.*", "s3://stored-parquet/raw/_temporary/**", "s3://stored-parquet/raw/**/_temporary/**", "s3://stored-parquet/raw/**_$folder$"]'
      UPDATED_BY_CRAWLER: stored_parquet-a5df1807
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
  DatabaseName: stored_parquet_a5df1807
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
      Path: s3://stored-parquet/raw/
    JdbcTargets: []
    MongoDBTargets: []
    DynamoDBTargets: []
    CatalogTargets: []
    DeltaTargets: []
    IcebergTargets: []
    HudiTargets: []
  Configuration: '{"Version": 1.0, "Grouping": {"TableGroupingPolicy": "CombineCompatibleSchemas", "TableLevelConfiguration": 2}}'
  Name: stored_parquet-a5df1807
  Tags:
    airflow-glue-etl:owner: s3://stored-parquet/etl/stored_parquet/
jobs:
- request:
    ExecutionProperty:
      MaxConcurrentRuns: 1
    MaxRetries: 0
    JobMode: SCRIPT
    Timeout: 480
    Name: stored_parquet-a5df1807
    Role: arn:aws:iam::123456789012:role/glue-etl
    GlueVersion: '5.1'
    WorkerType: G.1X
    NumberOfWorkers: 2
    Command:
      Name: glueetl
      PythonVersion: '3'
      ScriptLocation: s3://stored-parquet/etl/stored_parquet/code/df6857948dac992c/script.py
    DefaultArguments:
      --job-bookmark-option: job-bookmark-enable
      --extra-py-files: s3://stored-parquet/etl/stored_parquet/code/762a9811460e98cd/airflow_glue_etl.zip
      --spec: s3://stored-parquet/etl/stored_parquet/code/96d4cac1204247f0/spec.json
      --glue_etl_definition: eadad1340d6ec6d0
    Tags:
      airflow-glue-etl:owner: s3://stored-parquet/etl/stored_parquet/
  runs:
  - id: jr_f6ed76fa373ee0946f7714c5879139388bc93faacbed40f7e9538e590609abb3
    arguments:
      --glue_etl_task: fe38878950e5be41-26110b75-53a95adb0979
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: start
      --glue_etl_journal_head: 369365a65cc1498eba17d85f4cafaab8
    bookmark:
      journal:
        time: 1798898646.4513137
        band_start: 1798897746.4513137
        in_band:
        - - s3://stored-parquet/etl/stored_parquet/journal/000000000001.json
          - 358
          - 1798898646.290804
  - id: jr_d162aa57790966509d15192a31ae0e557cc17f65a3a1c014efbfb9c65bdf5ed9
    arguments:
      --glue_etl_task: d93d910a52c21c4c-89942877-440814c776d6
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_f6ed76fa373ee0946f7714c5879139388bc93faacbed40f7e9538e590609abb3
      --glue_etl_journal_head: 83ec320fc2f44c83af4bbd81f490f84e
    bookmark:
      journal:
        time: 1798898647.8103297
        band_start: 1798897747.8103297
        in_band:
        - - s3://stored-parquet/etl/stored_parquet/journal/000000000001.json
          - 358
          - 1798898646.290804
        - - s3://stored-parquet/etl/stored_parquet/journal/000000000002.json
          - 358
          - 1798898647.634565
  - id: jr_38d1865376ed17690cb489e696fc8e1e3ecf50ae8beda102818ccb20ca3872e5
    arguments:
      --glue_etl_task: 1d3bf945691b5908-2e1d0f54-50308d897cba
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_d162aa57790966509d15192a31ae0e557cc17f65a3a1c014efbfb9c65bdf5ed9
      --glue_etl_journal_head: 7de85d989c0e4597b59f8f236830c23b
    bookmark:
      journal:
        time: 1798898649.5945086
        band_start: 1798897749.5945086
        in_band:
        - - s3://stored-parquet/etl/stored_parquet/journal/000000000001.json
          - 358
          - 1798898646.290804
        - - s3://stored-parquet/etl/stored_parquet/journal/000000000002.json
          - 358
          - 1798898647.634565
        - - s3://stored-parquet/etl/stored_parquet/journal/000000000003.json
          - 358
          - 1798898649.471965
