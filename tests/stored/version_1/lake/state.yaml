pipelines:
- name: stored_lake
  source:
    path: s3://stored-lake/raw/
  target:
    path: s3://stored-lake/lake/
    key:
    - id
    version: rev
  aws:
    role: arn:aws:iam::123456789012:role/glue-etl
    staging: s3://stored-lake/etl/
  redshift:
    workgroup: analytics
    database: dev
  retention_days: 36500
redshift: []
objects:
- key: etl/stored_lake/batches/1798898654046847-jr_15625c1bf0cfc094318cdb279b8ec7c1c76f6dfd768c1938e385b7912a2286dc/typed/_SUCCESS
  modified: 1798898654.602813
  text: ''
- key: etl/stored_lake/batches/1798898654046847-jr_15625c1bf0cfc094318cdb279b8ec7c1c76f6dfd768c1938e385b7912a2286dc/typed/part-00000-fed4baa4-db1b-4d53-9b6b-11a2236cda9d-c000.snappy.parquet
  modified: 1798898654.602904
  file: fbd2b31e8440.parquet
- key: etl/stored_lake/batches/1798898656188587-jr_295b4a1ead43aa06f3f4ddd38d4efb54730ab82a6dfd90b63631b92510555935/typed/_SUCCESS
  modified: 1798898656.72554
  text: ''
- key: etl/stored_lake/batches/1798898656188587-jr_295b4a1ead43aa06f3f4ddd38d4efb54730ab82a6dfd90b63631b92510555935/typed/part-00000-d4a4d7f8-de6a-4a2b-9b63-faabffa5e254-c000.snappy.parquet
  modified: 1798898656.725453
  file: 3891b087bf50.parquet
- key: etl/stored_lake/code/49608ecf0562a330/spec.json
  modified: 1798898651.166365
  text: '{"format_version":1,"pipeline":"stored_lake","root":"s3://stored-lake/etl/stored_lake/","source":"s3://stored-lake/raw/","format":"csv","options":{"separator":null,"encoding":"utf-8","header":null,"header_row":null,"date_order":null,"decimal_mark":null,"timezone":"UTC","null_values":[]},"columns":{},"optional":[],"key":["id"],"version":"rev","mode":"upsert","on_bad_rows":"fail","transform":{"rename":{},"drop":[],"filter":null,"sql":null,"function":null},"quality":null,"target_path":"s3://stored-lake/lake/","schema_change":"evolve"}'
- key: etl/stored_lake/history/1798898651437247-jr_61456da792c0cd0708a11a7220839901057b94d34ad71162820bb206271df993.json
  modified: 1798898653.717534
  text: '{"format_version":1,"id":"1798898651437247-jr_61456da792c0cd0708a11a7220839901057b94d34ad71162820bb206271df993","run_id":"jr_61456da792c0cd0708a11a7220839901057b94d34ad71162820bb206271df993","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":5},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[],"sources":[{"url":"s3://stored-lake/raw/1.csv","etag":"075063a13393e8108ef5955530275071","size":163,"modified":1798898650.0,"delivery":1798898650000000,"name":"s3://stored-lake/raw/1.csv","group":1798898650000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":true,"quality":null,"load":{"state":"loaded","task":"19708bc8a70786d1-a3045bd1-66064d236fbe","load_number":1798898651437247,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3}}'
- key: etl/stored_lake/journal/000000000001.json
  modified: 1798898651.007107
  text: |
    {"format_version":1,"number":1,"token":"65d430beea8a4dac8f701affa40faf10","source":"s3://stored-lake/raw/"}
    {"url": "s3://stored-lake/raw/1.csv", "etag": "075063a13393e8108ef5955530275071", "size": 163, "modified": 1798898650.0, "delivery": 1798898650000000, "name": "s3://stored-lake/raw/1.csv", "group": 1798898650000000, "group_size": 1}
- key: etl/stored_lake/journal/000000000002.json
  modified: 1798898653.761117
  text: |
    {"format_version":1,"number":2,"token":"a2d3c59fa11c46758d141a349e62ba05","source":"s3://stored-lake/raw/"}
    {"url": "s3://stored-lake/raw/2.csv", "etag": "44767f0047b7d842ee6e6c7bec46198a", "size": 164, "modified": 1798898653.0, "delivery": 1798898653000000, "name": "s3://stored-lake/raw/2.csv", "group": 1798898653000000, "group_size": 1}
- key: etl/stored_lake/journal/000000000003.json
  modified: 1798898655.888216
  text: |
    {"format_version":1,"number":3,"token":"57324e39633f40eeb0db60385e447541","source":"s3://stored-lake/raw/"}
    {"url": "s3://stored-lake/raw/3.csv", "etag": "eb1f5c4e736e17653e6c6f92a4694128", "size": 171, "modified": 1798898655.0, "delivery": 1798898655000000, "name": "s3://stored-lake/raw/3.csv", "group": 1798898655000000, "group_size": 1}
- key: etl/stored_lake/notes/columns.json
  modified: 1798898657.206351
  text: '{"format_version":1,"columns":{"id":1798898650000000,"rev":1798898650000000,"op":1798898650000000,"amount":1798898650000000,"ratio":1798898650000000,"active":1798898650000000,"note":1798898650000000,"day":1798898650000000,"blank":1798898650000000}}'
- key: etl/stored_lake/notes/crawled.json
  modified: 1798898655.929751
  text: '{"format_version":1,"database":"stored_lake_158b55d5","table":"raw","columns":{"id":"bigint","rev":"bigint","op":"string","amount":"double","ratio":"double","active":"boolean","note":"string","day":"string","blank":"string"},"seen":"57324e39633f40eeb0db60385e447541 1d8232593566e966f736f38ed48982d1ed00ed151b7b48c65c2fafeac9d492b9","seconds":0.01}'
- key: etl/stored_lake/notes/index.json
  modified: 1798898655.895054
  text: '{"format_version":1,"number":3,"head":"57324e39633f40eeb0db60385e447541","delivery":1798898655000000,"sources":["s3://stored-lake/raw/"],"files":[["s3://stored-lake/raw/1.csv","075063a13393e8108ef5955530275071",163,1798898650.0,1798898650000000,"s3://stored-lake/raw/1.csv",1798898650000000,1],["s3://stored-lake/raw/2.csv","44767f0047b7d842ee6e6c7bec46198a",164,1798898653.0,1798898653000000,"s3://stored-lake/raw/2.csv",1798898653000000,1],["s3://stored-lake/raw/3.csv","eb1f5c4e736e17653e6c6f92a4694128",171,1798898655.0,1798898655000000,"s3://stored-lake/raw/3.csv",1798898655000000,1]]}'
- key: etl/stored_lake/notes/receipts/e106025eed27ca72.json
  modified: 1798898655.778687
  text: '{"format_version":1,"target":"s3://stored-lake/lake/","batches":{"1798898654046847-jr_15625c1bf0cfc094318cdb279b8ec7c1c76f6dfd768c1938e385b7912a2286dc":{"state":"loaded","task":"c4381dbad195b40a-67ff7d1f-5569b83cabb4","load_number":1798898654046847,"inserted":1,"updated":2,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3}},"load_seconds":null}'
- key: etl/stored_lake/notes/removed.json
  modified: 1798898653.707897
  text: '{"format_version":1,"through":"1798898651437247-jr_61456da792c0cd0708a11a7220839901057b94d34ad71162820bb206271df993"}'
- key: etl/stored_lake/notes/table.json
  modified: 1798898656.318116
  text: '{"format_version":1,"columns":{"id":"bigint","rev":"bigint","op":"varchar","amount":"decimal(38,2)","ratio":"double precision","active":"boolean","note":"varchar","day":"varchar","blank":"varchar"}}'
- key: etl/stored_lake/sealed/1798898654046847-jr_15625c1bf0cfc094318cdb279b8ec7c1c76f6dfd768c1938e385b7912a2286dc.json
  modified: 1798898655.163133
  text: '{"format_version":1,"id":"1798898654046847-jr_15625c1bf0cfc094318cdb279b8ec7c1c76f6dfd768c1938e385b7912a2286dc","run_id":"jr_15625c1bf0cfc094318cdb279b8ec7c1c76f6dfd768c1938e385b7912a2286dc","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":9},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-lake/etl/stored_lake/batches/1798898654046847-jr_15625c1bf0cfc094318cdb279b8ec7c1c76f6dfd768c1938e385b7912a2286dc/typed/part-00000-fed4baa4-db1b-4d53-9b6b-11a2236cda9d-c000.snappy.parquet","size":3801}],"sources":[{"url":"s3://stored-lake/raw/2.csv","etag":"44767f0047b7d842ee6e6c7bec46198a","size":164,"modified":1798898653.0,"delivery":1798898653000000,"name":"s3://stored-lake/raw/2.csv","group":1798898653000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":false,"quality":null,"load":null}'
- key: etl/stored_lake/sealed/1798898656188587-jr_295b4a1ead43aa06f3f4ddd38d4efb54730ab82a6dfd90b63631b92510555935.json
  modified: 1798898657.203356
  text: '{"format_version":1,"id":"1798898656188587-jr_295b4a1ead43aa06f3f4ddd38d4efb54730ab82a6dfd90b63631b92510555935","run_id":"jr_295b4a1ead43aa06f3f4ddd38d4efb54730ab82a6dfd90b63631b92510555935","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":10},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-lake/etl/stored_lake/batches/1798898656188587-jr_295b4a1ead43aa06f3f4ddd38d4efb54730ab82a6dfd90b63631b92510555935/typed/part-00000-d4a4d7f8-de6a-4a2b-9b63-faabffa5e254-c000.snappy.parquet","size":3841}],"sources":[{"url":"s3://stored-lake/raw/3.csv","etag":"eb1f5c4e736e17653e6c6f92a4694128","size":171,"modified":1798898655.0,"delivery":1798898655000000,"name":"s3://stored-lake/raw/3.csv","group":1798898655000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":false,"quality":null,"load":null}'
- key: lake/_versions/1798898651437247-jr_61456da792c0cd0708a11a7220839901057b94d34ad71162820bb206271df993.json
  modified: 1798898653.034203
  text: '{"format_version":1,"id":"1798898651437247-jr_61456da792c0cd0708a11a7220839901057b94d34ad71162820bb206271df993","owner":"s3://stored-lake/etl/stored_lake/","columns":{"id":"bigint","rev":"bigint","op":"varchar","amount":"decimal(38,2)","ratio":"double precision","active":"boolean","note":"varchar","day":"varchar","blank":"varchar"},"stored_types":{"id":"bigint","rev":"bigint","op":"string","amount":"decimal(38,2)","ratio":"double","active":"boolean","note":"string","day":"string","blank":"string","_source_file":"string","_delivery":"bigint","_row":"bigint","_batch":"bigint"},"held":[{"file":{"url":"s3://stored-lake/raw/1.csv","etag":"075063a13393e8108ef5955530275071","size":163,"modified":1798898650.0,"delivery":1798898650000000,"name":"s3://stored-lake/raw/1.csv","group":1798898650000000,"group_size":1},"batch":1798898651437247,"folder":"s3://stored-lake/lake/data/1798898651437247-rows/"}],"table":["s3://stored-lake/lake/data/1798898651437247-table/"],"folders":{"s3://stored-lake/lake/data/1798898651437247-rows/":{"files":["part-00000-f23a7f13-4183-4a59-a9df-a3819f4965c8-c000.snappy.parquet"],"rows":3},"s3://stored-lake/lake/data/1798898651437247-table/":{"files":["part-00000-6786020a-20dc-4c16-ae07-1165d494ef1d-c000.snappy.parquet"],"rows":3}},"location":"s3://stored-lake/lake/data/1798898651437247-table/","counts":{"unchanged":0,"updated":0,"inserted":3,"stale":0,"deleted":0,"superseded":0}}'
- key: lake/_versions/1798898651437247-jr_61456da792c0cd0708a11a7220839901057b94d34ad71162820bb206271df993.published
  modified: 1798898653.68905
  text: ''
- key: lake/_versions/1798898654046847-jr_15625c1bf0cfc094318cdb279b8ec7c1c76f6dfd768c1938e385b7912a2286dc.json
  modified: 1798898655.158948
  text: '{"format_version":1,"id":"1798898654046847-jr_15625c1bf0cfc094318cdb279b8ec7c1c76f6dfd768c1938e385b7912a2286dc","owner":"s3://stored-lake/etl/stored_lake/","columns":{"id":"bigint","rev":"bigint","op":"varchar","amount":"decimal(38,2)","ratio":"double precision","active":"boolean","note":"varchar","day":"varchar","blank":"varchar"},"stored_types":{"id":"bigint","rev":"bigint","op":"string","amount":"decimal(38,2)","ratio":"double","active":"boolean","note":"string","day":"string","blank":"string","_source_file":"string","_delivery":"bigint","_row":"bigint","_batch":"bigint"},"held":[{"file":{"url":"s3://stored-lake/raw/1.csv","etag":"075063a13393e8108ef5955530275071","size":163,"modified":1798898650.0,"delivery":1798898650000000,"name":"s3://stored-lake/raw/1.csv","group":1798898650000000,"group_size":1},"batch":1798898651437247,"folder":"s3://stored-lake/lake/data/1798898651437247-rows/"},{"file":{"url":"s3://stored-lake/raw/2.csv","etag":"44767f0047b7d842ee6e6c7bec46198a","size":164,"modified":1798898653.0,"delivery":1798898653000000,"name":"s3://stored-lake/raw/2.csv","group":1798898653000000,"group_size":1},"batch":1798898654046847,"folder":"s3://stored-lake/lake/data/1798898654046847-rows/"}],"table":["s3://stored-lake/lake/data/1798898654046847-table/"],"folders":{"s3://stored-lake/lake/data/1798898651437247-rows/":{"files":["part-00000-f23a7f13-4183-4a59-a9df-a3819f4965c8-c000.snappy.parquet"],"rows":3},"s3://stored-lake/lake/data/1798898654046847-rows/":{"files":["part-00000-fed4baa4-db1b-4d53-9b6b-11a2236cda9d-c000.snappy.parquet"],"rows":3},"s3://stored-lake/lake/data/1798898654046847-table/":{"files":["part-00000-187fe351-5391-47ad-a742-890a3730b3a0-c000.snappy.parquet"],"rows":4}},"location":"s3://stored-lake/lake/data/1798898654046847-table/","counts":{"unchanged":0,"updated":2,"inserted":1,"stale":0,"deleted":0,"superseded":0}}'
- key: lake/_versions/1798898654046847-jr_15625c1bf0cfc094318cdb279b8ec7c1c76f6dfd768c1938e385b7912a2286dc.published
  modified: 1798898655.723232
  text: ''
- key: lake/_versions/1798898656188587-jr_295b4a1ead43aa06f3f4ddd38d4efb54730ab82a6dfd90b63631b92510555935.json
  modified: 1798898657.199723
  text: '{"format_version":1,"id":"1798898656188587-jr_295b4a1ead43aa06f3f4ddd38d4efb54730ab82a6dfd90b63631b92510555935","owner":"s3://stored-lake/etl/stored_lake/","columns":{"id":"bigint","rev":"bigint","op":"varchar","amount":"decimal(38,2)","ratio":"double precision","active":"boolean","note":"varchar","day":"varchar","blank":"varchar"},"stored_types":{"id":"bigint","rev":"bigint","op":"string","amount":"decimal(38,2)","ratio":"double","active":"boolean","note":"string","day":"string","blank":"string","_source_file":"string","_delivery":"bigint","_row":"bigint","_batch":"bigint"},"held":[{"file":{"url":"s3://stored-lake/raw/1.csv","etag":"075063a13393e8108ef5955530275071","size":163,"modified":1798898650.0,"delivery":1798898650000000,"name":"s3://stored-lake/raw/1.csv","group":1798898650000000,"group_size":1},"batch":1798898651437247,"folder":"s3://stored-lake/lake/data/1798898651437247-rows/"},{"file":{"url":"s3://stored-lake/raw/2.csv","etag":"44767f0047b7d842ee6e6c7bec46198a","size":164,"modified":1798898653.0,"delivery":1798898653000000,"name":"s3://stored-lake/raw/2.csv","group":1798898653000000,"group_size":1},"batch":1798898654046847,"folder":"s3://stored-lake/lake/data/1798898654046847-rows/"},{"file":{"url":"s3://stored-lake/raw/3.csv","etag":"eb1f5c4e736e17653e6c6f92a4694128","size":171,"modified":1798898655.0,"delivery":1798898655000000,"name":"s3://stored-lake/raw/3.csv","group":1798898655000000,"group_size":1},"batch":1798898656188587,"folder":"s3://stored-lake/lake/data/1798898656188587-rows/"}],"table":["s3://stored-lake/lake/data/1798898656188587-table/"],"folders":{"s3://stored-lake/lake/data/1798898651437247-rows/":{"files":["part-00000-f23a7f13-4183-4a59-a9df-a3819f4965c8-c000.snappy.parquet"],"rows":3},"s3://stored-lake/lake/data/1798898654046847-rows/":{"files":["part-00000-fed4baa4-db1b-4d53-9b6b-11a2236cda9d-c000.snappy.parquet"],"rows":3},"s3://stored-lake/lake/data/1798898656188587-rows/":{"files":["part-00000-d4a4d7f8-de6a-4a2b-9b63-faabffa5e254-c000.snappy.parquet"],"rows":3},"s3://stored-lake/lake/data/1798898656188587-table/":{"files":["part-00000-178c01d4-db8e-4823-8328-86cb6aada386-c000.snappy.parquet"],"rows":5}},"location":"s3://stored-lake/lake/data/1798898656188587-table/","counts":{"unchanged":0,"updated":0,"inserted":1,"stale":2,"deleted":0,"superseded":0}}'
- key: lake/data/1798898651437247-rows/part-00000-f23a7f13-4183-4a59-a9df-a3819f4965c8-c000.snappy.parquet
  modified: 1798898652.56252
  file: 05c18b07a850.parquet
- key: lake/data/1798898651437247-table/_SUCCESS
  modified: 1798898652.956832
  text: ''
- key: lake/data/1798898651437247-table/part-00000-6786020a-20dc-4c16-ae07-1165d494ef1d-c000.snappy.parquet
  modified: 1798898652.956742
  file: e91fb3a56ef3.parquet
- key: lake/data/1798898654046847-rows/part-00000-fed4baa4-db1b-4d53-9b6b-11a2236cda9d-c000.snappy.parquet
  modified: 1798898654.623473
  file: fbd2b31e8440.parquet
- key: lake/data/1798898654046847-table/_SUCCESS
  modified: 1798898655.089158
  text: ''
- key: lake/data/1798898654046847-table/part-00000-187fe351-5391-47ad-a742-890a3730b3a0-c000.snappy.parquet
  modified: 1798898655.08925
  file: d300aa0ea38c.parquet
- key: lake/data/1798898656188587-rows/part-00000-d4a4d7f8-de6a-4a2b-9b63-faabffa5e254-c000.snappy.parquet
  modified: 1798898656.751254
  file: 3891b087bf50.parquet
- key: lake/data/1798898656188587-table/_SUCCESS
  modified: 1798898657.137059
  text: ''
- key: lake/data/1798898656188587-table/part-00000-178c01d4-db8e-4823-8328-86cb6aada386-c000.snappy.parquet
  modified: 1798898657.137159
  file: e787ebc098d3.parquet
- key: raw/1.csv
  modified: 1798898650.990644
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    1,1,I,19.90,0.001,true,one,2026-03-01,
    2,1,I,5.00,2.5,false,two,2026-03-01,
    3,1,I,-7.25,300.25,true,três,2026-03-01,
- key: raw/2.csv
  modified: 1798898653.74199
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    2,3,U,6.00,2.5,true,two again,2026-03-02,
    3,3,D,-7.25,300.25,true,três,2026-03-02,
    4,1,I,40.00,4.5,false,,2026-03-02,
- key: raw/3.csv
  modified: 1798898655.842574
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    2,2,U,5.50,2.5,false,two late,2026-03-03,
    3,2,U,-7.00,300.25,true,three late,2026-03-03,
    5,1,I,0.05,0.1,true,five,2026-03-03,
catalog:
  stored_lake_158b55d5:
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
      Location: s3://stored-lake/raw/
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
        exclusions: '["s3://stored-lake/raw/_*", "s3://stored-lake/raw/**/_*", "s3://stored-lake/raw/.*", "s3://stored-lake/raw/**/.*", "s3://stored-lake/raw/_temporary/**", "s3://stored-lake/raw/**/_temporary/**", "s3://stored-lake/raw/**_$folder$"]'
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
      exclusions: '["s3://stored-lake/raw/_*", "s3://stored-lake/raw/**/_*", "s3://stored-lake/raw/.*", "s3://stored-lake/raw/**/.*", "s3://stored-lake/raw/_temporary/**", "s3://stored-lake/raw/**/_temporary/**", "s3://stored-lake/raw/**_$folder$"]'
      UPDATED_BY_CRAWLER: stored_lake-158b55d5
  - Name: stored_lake_target
    StorageDescriptor:
      Columns:
      - Name: id
        Type: bigint
      - Name: rev
        Type: bigint
      - Name: op
        Type: string
      - Name: amount
        Type: decimal(38,2)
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
      - Name: _source_file
        Type: string
      - Name: _delivery
        Type: bigint
      - Name: _row
        Type: bigint
      - Name: _batch
        Type: bigint
      Location: s3://stored-lake/lake/data/1798898654046847-table/
      InputFormat: org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat
      OutputFormat: org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat
      SerdeInfo:
        SerializationLibrary: org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe
        Parameters: {}
    TableType: EXTERNAL_TABLE
    Parameters:
      EXTERNAL: 'TRUE'
      classification: parquet
      glue_etl_owner: s3://stored-lake/etl/stored_lake/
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
  DatabaseName: stored_lake_158b55d5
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
      Path: s3://stored-lake/raw/
    JdbcTargets: []
    MongoDBTargets: []
    DynamoDBTargets: []
    CatalogTargets: []
    DeltaTargets: []
    IcebergTargets: []
    HudiTargets: []
  Configuration: '{"Version": 1.0, "Grouping": {"TableGroupingPolicy": "CombineCompatibleSchemas", "TableLevelConfiguration": 2}}'
  Name: stored_lake-158b55d5
  Tags:
    airflow-glue-etl:owner: s3://stored-lake/etl/stored_lake/
jobs:
- request:
    ExecutionProperty:
      MaxConcurrentRuns: 1
    MaxRetries: 0
    JobMode: SCRIPT
    Timeout: 480
    Name: stored_lake-158b55d5
    Role: arn:aws:iam::123456789012:role/glue-etl
    GlueVersion: '5.1'
    WorkerType: G.1X
    NumberOfWorkers: 2
    Command:
      Name: glueetl
      PythonVersion: '3'
      ScriptLocation: s3://stored-lake/etl/stored_lake/code/df6857948dac992c/script.py
    DefaultArguments:
      --job-bookmark-option: job-bookmark-enable
      --extra-py-files: s3://stored-lake/etl/stored_lake/code/762a9811460e98cd/airflow_glue_etl.zip
      --spec: s3://stored-lake/etl/stored_lake/code/49608ecf0562a330/spec.json
      --glue_etl_definition: 0702d9b79d924a2a
    Tags:
      airflow-glue-etl:owner: s3://stored-lake/etl/stored_lake/
  runs:
  - id: jr_61456da792c0cd0708a11a7220839901057b94d34ad71162820bb206271df993
    arguments:
      --glue_etl_task: 1e4c614d128a507e-a3045bd1-f0fcff56306c
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: start
      --glue_etl_journal_head: 65d430beea8a4dac8f701affa40faf10
    bookmark:
      journal:
        time: 1798898651.1897204
        band_start: 1798897751.1897204
        in_band:
        - - s3://stored-lake/etl/stored_lake/journal/000000000001.json
          - 341
          - 1798898651.007107
  - id: jr_15625c1bf0cfc094318cdb279b8ec7c1c76f6dfd768c1938e385b7912a2286dc
    arguments:
      --glue_etl_task: 5d4e0c0a0646223b-67ff7d1f-215317211db6
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_61456da792c0cd0708a11a7220839901057b94d34ad71162820bb206271df993
      --glue_etl_journal_head: a2d3c59fa11c46758d141a349e62ba05
    bookmark:
      journal:
        time: 1798898653.8160865
        band_start: 1798897753.8160865
        in_band:
        - - s3://stored-lake/etl/stored_lake/journal/000000000001.json
          - 341
          - 1798898651.007107
        - - s3://stored-lake/etl/stored_lake/journal/000000000002.json
          - 341
          - 1798898653.761117
  - id: jr_295b4a1ead43aa06f3f4ddd38d4efb54730ab82a6dfd90b63631b92510555935
    arguments:
      --glue_etl_task: e96f50a957a67c7d-b04277cd-a869f214535e
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_15625c1bf0cfc094318cdb279b8ec7c1c76f6dfd768c1938e385b7912a2286dc
      --glue_etl_journal_head: 57324e39633f40eeb0db60385e447541
    bookmark:
      journal:
        time: 1798898655.961659
        band_start: 1798897755.961659
        in_band:
        - - s3://stored-lake/etl/stored_lake/journal/000000000001.json
          - 341
          - 1798898651.007107
        - - s3://stored-lake/etl/stored_lake/journal/000000000002.json
          - 341
          - 1798898653.761117
        - - s3://stored-lake/etl/stored_lake/journal/000000000003.json
          - 341
          - 1798898655.888216
