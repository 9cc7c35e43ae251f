pipelines:
- name: stored_snapshot
  source:
    path: s3://stored-snapshot/raw/
  target:
    table: stored_snapshot.orders
    mode: snapshot
    key:
    - id
  aws:
    role: arn:aws:iam::123456789012:role/glue-etl
    staging: s3://stored-snapshot/etl/
  redshift:
    workgroup: analytics
    database: dev
  retention_days: 36500
redshift:
- CREATE SCHEMA stored_snapshot
- |-
  CREATE TABLE stored_snapshot._orders_ledger (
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
  INSERT INTO stored_snapshot._orders_ledger VALUES
  ('1', '1', '2027-01-02 14:03:44', 's3://stored-snapshot/etl/stored_snapshot/', '0dd16c9b6562fc4b-37f9bc55-67b0b81c80c3', '1798898623001380-jr_ec1bb3cab62490425f2446bdee3ad1dcbe8bc1638d7b547a444079de2c84af9d', 'loaded', '1798898622000000', '3', '0', '0', '0', '0', '0', '0', '0', '3'),
  ('1', '2', '2027-01-02 14:03:46', 's3://stored-snapshot/etl/stored_snapshot/', 'ac3c7a2f6be49a23-959ed034-d84d9303e3f1', '1798898624910439-jr_2e64de28793ef96c5fdcf0da812257895c248ea8eaa1e5cf03fbe0dc366c9540', 'loaded', '1798898624000000', '1', '2', '1', '0', '0', '0', '0', '0', '3')
- |-
  CREATE TABLE stored_snapshot.orders (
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
  INSERT INTO stored_snapshot.orders VALUES
  ('2', '3', 'U', '6.00', '2.5', 'True', 'two again', '2026-03-02', NULL, 's3://stored-snapshot/raw/2.csv', '1798898624000000'),
  ('3', '3', 'D', '-7.25', '300.25', 'True', 'três', '2026-03-02', NULL, 's3://stored-snapshot/raw/2.csv', '1798898624000000'),
  ('4', '1', 'I', '40.00', '4.5', 'False', NULL, '2026-03-02', NULL, 's3://stored-snapshot/raw/2.csv', '1798898624000000')
objects:
- key: etl/stored_snapshot/batches/1798898624910439-jr_2e64de28793ef96c5fdcf0da812257895c248ea8eaa1e5cf03fbe0dc366c9540/typed/_SUCCESS
  modified: 1798898625.50596
  text: ''
- key: etl/stored_snapshot/batches/1798898624910439-jr_2e64de28793ef96c5fdcf0da812257895c248ea8eaa1e5cf03fbe0dc366c9540/typed/part-00000-b958bcf6-35f5-430f-9c41-076e59ab595c-c000.snappy.parquet
  modified: 1798898625.50605
  file: cb5cf50692bb.parquet
- key: etl/stored_snapshot/batches/1798898626723600-jr_be59712872c03766ee3158d682e08400d116ea84ade4517e98e0ff853c5a6ca2/typed/_SUCCESS
  modified: 1798898627.458125
  text: ''
- key: etl/stored_snapshot/batches/1798898626723600-jr_be59712872c03766ee3158d682e08400d116ea84ade4517e98e0ff853c5a6ca2/typed/part-00000-8d88c70c-7123-4b8b-82e5-8c1c1bd771b1-c000.snappy.parquet
  modified: 1798898627.457952
  file: 49b5d0fd445d.parquet
- key: etl/stored_snapshot/code/67872f546874cee0/spec.json
  modified: 1798898622.752526
  text: '{"format_version":1,"pipeline":"stored_snapshot","root":"s3://stored-snapshot/etl/stored_snapshot/","source":"s3://stored-snapshot/raw/","format":"csv","options":{"separator":null,"encoding":"utf-8","header":null,"header_row":null,"date_order":null,"decimal_mark":null,"timezone":"UTC","null_values":[]},"columns":{},"optional":[],"key":["id"],"version":null,"mode":"snapshot","on_bad_rows":"fail","transform":{"rename":{},"drop":[],"filter":null,"sql":null,"function":null},"quality":null,"target_path":null,"schema_change":"evolve"}'
- key: etl/stored_snapshot/history/1798898623001380-jr_ec1bb3cab62490425f2446bdee3ad1dcbe8bc1638d7b547a444079de2c84af9d.json
  modified: 1798898624.491815
  text: '{"format_version":1,"id":"1798898623001380-jr_ec1bb3cab62490425f2446bdee3ad1dcbe8bc1638d7b547a444079de2c84af9d","run_id":"jr_ec1bb3cab62490425f2446bdee3ad1dcbe8bc1638d7b547a444079de2c84af9d","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":5},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[],"sources":[{"url":"s3://stored-snapshot/raw/1.csv","etag":"075063a13393e8108ef5955530275071","size":163,"modified":1798898622.0,"delivery":1798898622000000,"name":"s3://stored-snapshot/raw/1.csv","group":1798898622000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":true,"quality":null,"load":{"state":"loaded","task":"0dd16c9b6562fc4b-37f9bc55-67b0b81c80c3","load_number":1,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3}}'
- key: etl/stored_snapshot/journal/000000000001.json
  modified: 1798898622.574772
  text: |
    {"format_version":1,"number":1,"token":"02cb4d9c8c95480eb4d4c703b5e2dfe2","source":"s3://stored-snapshot/raw/"}
    {"url": "s3://stored-snapshot/raw/1.csv", "etag": "075063a13393e8108ef5955530275071", "size": 163, "modified": 1798898622.0, "delivery": 1798898622000000, "name": "s3://stored-snapshot/raw/1.csv", "group": 1798898622000000, "group_size": 1}
- key: etl/stored_snapshot/journal/000000000002.json
  modified: 1798898624.525045
  text: |
    {"format_version":1,"number":2,"token":"8762022d57c2487e8396cf7e8f89f378","source":"s3://stored-snapshot/raw/"}
    {"url": "s3://stored-snapshot/raw/2.csv", "etag": "44767f0047b7d842ee6e6c7bec46198a", "size": 164, "modified": 1798898624.0, "delivery": 1798898624000000, "name": "s3://stored-snapshot/raw/2.csv", "group": 1798898624000000, "group_size": 1}
- key: etl/stored_snapshot/journal/000000000003.json
  modified: 1798898626.339943
  text: |
    {"format_version":1,"number":3,"token":"92e275e2ccba443e9931b048d418b92d","source":"s3://stored-snapshot/raw/"}
    {"url": "s3://stored-snapshot/raw/3.csv", "etag": "eb1f5c4e736e17653e6c6f92a4694128", "size": 171, "modified": 1798898626.0, "delivery": 1798898626000000, "name": "s3://stored-snapshot/raw/3.csv", "group": 1798898626000000, "group_size": 1}
- key: etl/stored_snapshot/loads/1798898624254424-67b0b81c80c3/_glue_etl_batch_0.manifest
  modified: 1798898624.324106
  text: '{"entries": [{"url": "s3://stored-snapshot/etl/stored_snapshot/batches/1798898623001380-jr_ec1bb3cab62490425f2446bdee3ad1dcbe8bc1638d7b547a444079de2c84af9d/typed/part-00000-5788c261-5210-4081-9e1f-afdc426cb743-c000.snappy.parquet", "mandatory": true, "meta": {"content_length": 3841}}]}'
- key: etl/stored_snapshot/loads/1798898626090762-d84d9303e3f1/_glue_etl_batch_0.manifest
  modified: 1798898626.094198
  text: '{"entries": [{"url": "s3://stored-snapshot/etl/stored_snapshot/batches/1798898624910439-jr_2e64de28793ef96c5fdcf0da812257895c248ea8eaa1e5cf03fbe0dc366c9540/typed/part-00000-b958bcf6-35f5-430f-9c41-076e59ab595c-c000.snappy.parquet", "mandatory": true, "meta": {"content_length": 3829}}]}'
- key: etl/stored_snapshot/notes/columns.json
  modified: 1798898627.491191
  text: '{"format_version":1,"columns":{"id":1798898622000000,"rev":1798898622000000,"op":1798898622000000,"amount":1798898622000000,"ratio":1798898622000000,"active":1798898622000000,"note":1798898622000000,"day":1798898622000000,"blank":1798898622000000}}'
- key: etl/stored_snapshot/notes/crawled.json
  modified: 1798898626.374729
  text: '{"format_version":1,"database":"stored_snapshot_be3d34d8","table":"raw","columns":{"id":"bigint","rev":"bigint","op":"string","amount":"double","ratio":"double","active":"boolean","note":"string","day":"string","blank":"string"},"seen":"92e275e2ccba443e9931b048d418b92d e0a9bbfa49aafa3e5b738cc5399abf47c86de69191105deafb63f77f345bcda8","seconds":0.01}'
- key: etl/stored_snapshot/notes/index.json
  modified: 1798898626.344081
  text: '{"format_version":1,"number":3,"head":"92e275e2ccba443e9931b048d418b92d","delivery":1798898626000000,"sources":["s3://stored-snapshot/raw/"],"files":[["s3://stored-snapshot/raw/1.csv","075063a13393e8108ef5955530275071",163,1798898622.0,1798898622000000,"s3://stored-snapshot/raw/1.csv",1798898622000000,1],["s3://stored-snapshot/raw/2.csv","44767f0047b7d842ee6e6c7bec46198a",164,1798898624.0,1798898624000000,"s3://stored-snapshot/raw/2.csv",1798898624000000,1],["s3://stored-snapshot/raw/3.csv","eb1f5c4e736e17653e6c6f92a4694128",171,1798898626.0,1798898626000000,"s3://stored-snapshot/raw/3.csv",1798898626000000,1]]}'
- key: etl/stored_snapshot/notes/receipts/da35931d6f64994d.json
  modified: 1798898626.302479
  text: '{"format_version":1,"target":"analytics/dev/stored_snapshot.orders","batches":{"1798898623001380-jr_ec1bb3cab62490425f2446bdee3ad1dcbe8bc1638d7b547a444079de2c84af9d":{"state":"loaded","task":"0dd16c9b6562fc4b-37f9bc55-67b0b81c80c3","load_number":1,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3},"1798898624910439-jr_2e64de28793ef96c5fdcf0da812257895c248ea8eaa1e5cf03fbe0dc366c9540":{"state":"loaded","task":"ac3c7a2f6be49a23-959ed034-d84d9303e3f1","load_number":2,"inserted":1,"updated":2,"deleted":1,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3}},"load_seconds":0.07}'
- key: etl/stored_snapshot/notes/removed.json
  modified: 1798898624.486083
  text: '{"format_version":1,"through":"1798898623001380-jr_ec1bb3cab62490425f2446bdee3ad1dcbe8bc1638d7b547a444079de2c84af9d"}'
- key: etl/stored_snapshot/notes/table.json
  modified: 1798898626.450947
  text: '{"format_version":1,"columns":{"id":"bigint","rev":"bigint","op":"varchar","amount":"decimal(38,2)","ratio":"double precision","active":"boolean","note":"varchar","day":"varchar","blank":"varchar"}}'
- key: etl/stored_snapshot/sealed/1798898624910439-jr_2e64de28793ef96c5fdcf0da812257895c248ea8eaa1e5cf03fbe0dc366c9540.json
  modified: 1798898625.522332
  text: '{"format_version":1,"id":"1798898624910439-jr_2e64de28793ef96c5fdcf0da812257895c248ea8eaa1e5cf03fbe0dc366c9540","run_id":"jr_2e64de28793ef96c5fdcf0da812257895c248ea8eaa1e5cf03fbe0dc366c9540","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":9},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-snapshot/etl/stored_snapshot/batches/1798898624910439-jr_2e64de28793ef96c5fdcf0da812257895c248ea8eaa1e5cf03fbe0dc366c9540/typed/part-00000-b958bcf6-35f5-430f-9c41-076e59ab595c-c000.snappy.parquet","size":3829}],"sources":[{"url":"s3://stored-snapshot/raw/2.csv","etag":"44767f0047b7d842ee6e6c7bec46198a","size":164,"modified":1798898624.0,"delivery":1798898624000000,"name":"s3://stored-snapshot/raw/2.csv","group":1798898624000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":false,"quality":null,"load":null}'
- key: etl/stored_snapshot/sealed/1798898626723600-jr_be59712872c03766ee3158d682e08400d116ea84ade4517e98e0ff853c5a6ca2.json
  modified: 1798898627.485509
  text: '{"format_version":1,"id":"1798898626723600-jr_be59712872c03766ee3158d682e08400d116ea84ade4517e98e0ff853c5a6ca2","run_id":"jr_be59712872c03766ee3158d682e08400d116ea84ade4517e98e0ff853c5a6ca2","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":10},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-snapshot/etl/stored_snapshot/batches/1798898626723600-jr_be59712872c03766ee3158d682e08400d116ea84ade4517e98e0ff853c5a6ca2/typed/part-00000-8d88c70c-7123-4b8b-82e5-8c1c1bd771b1-c000.snappy.parquet","size":3869}],"sources":[{"url":"s3://stored-snapshot/raw/3.csv","etag":"eb1f5c4e736e17653e6c6f92a4694128","size":171,"modified":1798898626.0,"delivery":1798898626000000,"name":"s3://stored-snapshot/raw/3.csv","group":1798898626000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":false,"quality":null,"load":null}'
- key: raw/1.csv
  modified: 1798898622.530857
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    1,1,I,19.90,0.001,true,one,2026-03-01,
    2,1,I,5.00,2.5,false,two,2026-03-01,
    3,1,I,-7.25,300.25,true,três,2026-03-01,
- key: raw/2.csv
  modified: 1798898624.512468
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    2,3,U,6.00,2.5,true,two again,2026-03-02,
    3,3,D,-7.25,300.25,true,três,2026-03-02,
    4,1,I,40.00,4.5,false,,2026-03-02,
- key: raw/3.csv
  modified: 1798898626.32166
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    2,2,U,5.50,2.5,false,two late,2026-03-03,
    3,2,U,-7.00,300.25,true,three late,2026-03-03,
    5,1,I,0.05,0.1,true,five,2026-03-03,
catalog:
  stored_snapshot_be3d34d8:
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
      Location: s3://stored-snapshot/raw/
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
        exclusions: '["s3://stored-snapshot/raw/_*", "s3://stored-snapshot/raw/**/_*", "s3://stored-snapshot/raw/.*", "s3://stored-snapshot/raw/**/.*", "s3://stored-snapshot/raw/_temporary/**", "s3://stored-snapshot/raw/**/_temporary/**", "s3://stored-snapshot/raw/**_$folder$"]'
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
      exclusions: '["s3://stored-snapshot/raw/_*", "s3://stored-snapshot/raw/**/_*", "s3://stored-snapshot/raw/.*", "s3://stored-snapshot/raw/**/.*", "s3://stored-snapshot/raw/_temporary/**", "s3://stored-snapshot/raw/**/_temporary/**", "s3://stored-snapshot/raw/**_$folder$"]'
      UPDATED_BY_CRAWLER: stored_snapshot-be3d34d8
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
  DatabaseName: stored_snapshot_be3d34d8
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
      Path: s3://stored-snapshot/raw/
    JdbcTargets: []
    MongoDBTargets: []
    DynamoDBTargets: []
    CatalogTargets: []
    DeltaTargets: []
    IcebergTargets: []
    HudiTargets: []
  Configuration: '{"Version": 1.0, "Grouping": {"TableGroupingPolicy": "CombineCompatibleSchemas", "TableLevelConfiguration": 2}}'
  Name: stored_snapshot-be3d34d8
  Tags:
    airflow-glue-etl:owner: s3://stored-snapshot/etl/stored_snapshot/
jobs:
- request:
    ExecutionProperty:
      MaxConcurrentRuns: 1
    MaxRetries: 0
    JobMode: SCRIPT
    Timeout: 480
    Name: stored_snapshot-be3d34d8
    Role: arn:aws:iam::123456789012:role/glue-etl
    GlueVersion: '5.1'
    WorkerType: G.1X
    NumberOfWorkers: 2
    Command:
      Name: glueetl
      PythonVersion: '3'
      ScriptLocation: s3://stored-snapshot/etl/stored_snapshot/code/df6857948dac992c/script.py
    DefaultArguments:
      --job-bookmark-option: job-bookmark-enable
      --extra-py-files: s3://stored-snapshot/etl/stored_snapshot/code/762a9811460e98cd/airflow_glue_etl.zip
      --spec: s3://stored-snapshot/etl/stored_snapshot/code/67872f546874cee0/spec.json
      --glue_etl_definition: a66996af1ca9238d
    Tags:
      airflow-glue-etl:owner: s3://stored-snapshot/etl/stored_snapshot/
  runs:
  - id: jr_ec1bb3cab62490425f2446bdee3ad1dcbe8bc1638d7b547a444079de2c84af9d
    arguments:
      --glue_etl_task: 2ce85714e1136095-37f9bc55-50ebfa38ff6d
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: start
      --glue_etl_journal_head: 02cb4d9c8c95480eb4d4c703b5e2dfe2
    bookmark:
      journal:
        time: 1798898622.7609456
        band_start: 1798897722.7609456
        in_band:
        - - s3://stored-snapshot/etl/stored_snapshot/journal/000000000001.json
          - 353
          - 1798898622.574772
  - id: jr_2e64de28793ef96c5fdcf0da812257895c248ea8eaa1e5cf03fbe0dc366c9540
    arguments:
      --glue_etl_task: a395387fb8022698-959ed034-eb47446a680f
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_ec1bb3cab62490425f2446bdee3ad1dcbe8bc1638d7b547a444079de2c84af9d
      --glue_etl_journal_head: 8762022d57c2487e8396cf7e8f89f378
    bookmark:
      journal:
        time: 1798898624.636891
        band_start: 1798897724.636891
        in_band:
        - - s3://stored-snapshot/etl/stored_snapshot/journal/000000000001.json
          - 353
          - 1798898622.574772
        - - s3://stored-snapshot/etl/stored_snapshot/journal/000000000002.json
          - 353
          - 1798898624.525045
  - id: jr_be59712872c03766ee3158d682e08400d116ea84ade4517e98e0ff853c5a6ca2
    arguments:
      --glue_etl_task: 3f5ab6e002238924-097dda5f-5cfc5579f5d5
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_2e64de28793ef96c5fdcf0da812257895c248ea8eaa1e5cf03fbe0dc366c9540
      --glue_etl_journal_head: 92e275e2ccba443e9931b048d418b92d
    bookmark:
      journal:
        time: 1798898626.4651723
        band_start: 1798897726.4651723
        in_band:
        - - s3://stored-snapshot/etl/stored_snapshot/journal/000000000001.json
          - 353
          - 1798898622.574772
        - - s3://stored-snapshot/etl/stored_snapshot/journal/000000000002.json
          - 353
          - 1798898624.525045
        - - s3://stored-snapshot/etl/stored_snapshot/journal/000000000003.json
          - 353
          - 1798898626.339943
