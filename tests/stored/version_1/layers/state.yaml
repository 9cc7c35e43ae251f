pipelines:
- name: stored_layers
  source:
    path: s3://stored-layers/raw/
  target:
    path: s3://stored-layers/lake/
  aws:
    role: arn:aws:iam::123456789012:role/glue-etl
    staging: s3://stored-layers/etl/
  redshift:
    workgroup: analytics
    database: dev
  retention_days: 36500
- name: stored_layers_downstream
  source:
    pipeline: stored_layers
  target:
    table: stored_layers.orders
    key:
    - id
    version: rev
  aws:
    role: arn:aws:iam::123456789012:role/glue-etl
    staging: s3://stored-layers/etl/
  redshift:
    workgroup: analytics
    database: dev
  retention_days: 36500
redshift:
- CREATE SCHEMA stored_layers
- |-
  CREATE TABLE stored_layers._orders_ledger (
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
  INSERT INTO stored_layers._orders_ledger VALUES
  ('1', '1', '2027-01-02 14:04:21', 's3://stored-layers/etl/stored_layers_downstream/', '31e6de63475ce6bc-bf4ca0c7-c8edf366e819', '1798898659847066-jr_1dfadfe83120e30c9012f954d51c09e64926761bcd54bed76f351dd6ad1dcb50', 'loaded', '1798898657000000', '3', '0', '0', '0', '0', '0', '0', '0', '3'),
  ('1', '2', '2027-01-02 14:04:24', 's3://stored-layers/etl/stored_layers_downstream/', '5680fa3c46bad38a-5494f13a-1e9739df1b34', '1798898663456218-jr_b9c92a87c813b94ffebb2784de147c3d8d9e7622381f4bf3b0519977c4a8397b', 'loaded', '1798898661000000', '1', '2', '0', '0', '0', '0', '0', '0', '3')
- |-
  CREATE TABLE stored_layers.orders (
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
  INSERT INTO stored_layers.orders VALUES
  ('1', '1', 'I', '19.90', '0.001', 'True', 'one', '2026-03-01', NULL, 's3://stored-layers/raw/1.csv', '1798898657000000'),
  ('2', '3', 'U', '6.00', '2.5', 'True', 'two again', '2026-03-02', NULL, 's3://stored-layers/raw/2.csv', '1798898661000000'),
  ('3', '3', 'D', '-7.25', '300.25', 'True', 'três', '2026-03-02', NULL, 's3://stored-layers/raw/2.csv', '1798898661000000'),
  ('4', '1', 'I', '40.00', '4.5', 'False', NULL, '2026-03-02', NULL, 's3://stored-layers/raw/2.csv', '1798898661000000')
objects:
- key: etl/stored_layers/batches/1798898661722673-jr_ef84fa2f793706ed57f30b2ae27632604b3984ca57729aa83de3cbb58b94b791/typed/_SUCCESS
  modified: 1798898662.349117
  text: ''
- key: etl/stored_layers/batches/1798898661722673-jr_ef84fa2f793706ed57f30b2ae27632604b3984ca57729aa83de3cbb58b94b791/typed/part-00000-acb5402e-5233-4447-92e1-c0455323d069-c000.snappy.parquet
  modified: 1798898662.349025
  file: 45b80d071bc8.parquet
- key: etl/stored_layers/batches/1798898665201777-jr_5696bd6ac12fe4e3d884b6cce0159330c4aa40612878188c6258ada0bdc51c6b/typed/_SUCCESS
  modified: 1798898666.819158
  text: ''
- key: etl/stored_layers/batches/1798898665201777-jr_5696bd6ac12fe4e3d884b6cce0159330c4aa40612878188c6258ada0bdc51c6b/typed/part-00000-ef6ea39f-b664-41ff-af7d-e6ec5534d515-c000.snappy.parquet
  modified: 1798898666.819256
  file: 91aaa687b5ba.parquet
- key: etl/stored_layers/code/3b5d3fd670f81561/spec.json
  modified: 1798898657.969113
  text: '{"format_version":1,"pipeline":"stored_layers","root":"s3://stored-layers/etl/stored_layers/","source":"s3://stored-layers/raw/","format":"csv","options":{"separator":null,"encoding":"utf-8","header":null,"header_row":null,"date_order":null,"decimal_mark":null,"timezone":"UTC","null_values":[]},"columns":{},"optional":[],"key":[],"version":null,"mode":"append","on_bad_rows":"fail","transform":{"rename":{},"drop":[],"filter":null,"sql":null,"function":null},"quality":null,"target_path":"s3://stored-layers/lake/","schema_change":"evolve"}'
- key: etl/stored_layers/history/1798898658191367-jr_c04057a64a2d61662f407de6348e8e0658c066fcc6e0d1e5c33b32aede9b01ad.json
  modified: 1798898659.36988
  text: '{"format_version":1,"id":"1798898658191367-jr_c04057a64a2d61662f407de6348e8e0658c066fcc6e0d1e5c33b32aede9b01ad","run_id":"jr_c04057a64a2d61662f407de6348e8e0658c066fcc6e0d1e5c33b32aede9b01ad","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":5},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[],"sources":[{"url":"s3://stored-layers/raw/1.csv","etag":"075063a13393e8108ef5955530275071","size":163,"modified":1798898657.0,"delivery":1798898657000000,"name":"s3://stored-layers/raw/1.csv","group":1798898657000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":true,"quality":null,"load":{"state":"loaded","task":"bcaef685a51a9ad5-e5de74a4-0e9ccdb7e31b","load_number":1798898658191367,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3}}'
- key: etl/stored_layers/journal/000000000001.json
  modified: 1798898657.85871
  text: |
    {"format_version":1,"number":1,"token":"5c2858d5053f4e7cb377681e7f423770","source":"s3://stored-layers/raw/"}
    {"url": "s3://stored-layers/raw/1.csv", "etag": "075063a13393e8108ef5955530275071", "size": 163, "modified": 1798898657.0, "delivery": 1798898657000000, "name": "s3://stored-layers/raw/1.csv", "group": 1798898657000000, "group_size": 1}
- key: etl/stored_layers/journal/000000000002.json
  modified: 1798898661.424028
  text: |
    {"format_version":1,"number":2,"token":"a718659325404f2ba50b7bed6c0cd614","source":"s3://stored-layers/raw/"}
    {"url": "s3://stored-layers/raw/2.csv", "etag": "44767f0047b7d842ee6e6c7bec46198a", "size": 164, "modified": 1798898661.0, "delivery": 1798898661000000, "name": "s3://stored-layers/raw/2.csv", "group": 1798898661000000, "group_size": 1}
- key: etl/stored_layers/journal/000000000003.json
  modified: 1798898664.538525
  text: |
    {"format_version":1,"number":3,"token":"5a4ea1c41fe842fdab2fc3bdb8d194b2","source":"s3://stored-layers/raw/"}
    {"url": "s3://stored-layers/raw/3.csv", "etag": "eb1f5c4e736e17653e6c6f92a4694128", "size": 171, "modified": 1798898664.0, "delivery": 1798898664000000, "name": "s3://stored-layers/raw/3.csv", "group": 1798898664000000, "group_size": 1}
- key: etl/stored_layers/notes/columns.json
  modified: 1798898666.926516
  text: '{"format_version":1,"columns":{"id":1798898657000000,"rev":1798898657000000,"op":1798898657000000,"amount":1798898657000000,"ratio":1798898657000000,"active":1798898657000000,"note":1798898657000000,"day":1798898657000000,"blank":1798898657000000}}'
- key: etl/stored_layers/notes/crawled.json
  modified: 1798898664.643077
  text: '{"format_version":1,"database":"stored_layers_2a78d44a","table":"raw","columns":{"id":"bigint","rev":"bigint","op":"string","amount":"double","ratio":"double","active":"boolean","note":"string","day":"string","blank":"string"},"seen":"5a4ea1c41fe842fdab2fc3bdb8d194b2 3081b748f182494025317d1ad16c861e455d897090574e311fc44064c44d146f","seconds":0.04}'
- key: etl/stored_layers/notes/index.json
  modified: 1798898664.546357
  text: '{"format_version":1,"number":3,"head":"5a4ea1c41fe842fdab2fc3bdb8d194b2","delivery":1798898664000000,"sources":["s3://stored-layers/raw/"],"files":[["s3://stored-layers/raw/1.csv","075063a13393e8108ef5955530275071",163,1798898657.0,1798898657000000,"s3://stored-layers/raw/1.csv",1798898657000000,1],["s3://stored-layers/raw/2.csv","44767f0047b7d842ee6e6c7bec46198a",164,1798898661.0,1798898661000000,"s3://stored-layers/raw/2.csv",1798898661000000,1],["s3://stored-layers/raw/3.csv","eb1f5c4e736e17653e6c6f92a4694128",171,1798898664.0,1798898664000000,"s3://stored-layers/raw/3.csv",1798898664000000,1]]}'
- key: etl/stored_layers/notes/receipts/b625ba2d182f4d15.json
  modified: 1798898667.437303
  text: '{"format_version":1,"target":"s3://stored-layers/lake/","batches":{"1798898661722673-jr_ef84fa2f793706ed57f30b2ae27632604b3984ca57729aa83de3cbb58b94b791":{"state":"loaded","task":"a5afe2c8f6fde3f2-664e3cdb-1ddbaabfb754","load_number":1798898661722673,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3},"1798898665201777-jr_5696bd6ac12fe4e3d884b6cce0159330c4aa40612878188c6258ada0bdc51c6b":{"state":"loaded","task":"4dc608663b196c13-8ba989ef-c03ddf7a6052","load_number":1798898665201777,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3}},"load_seconds":null}'
- key: etl/stored_layers/notes/removed.json
  modified: 1798898659.351994
  text: '{"format_version":1,"through":"1798898658191367-jr_c04057a64a2d61662f407de6348e8e0658c066fcc6e0d1e5c33b32aede9b01ad"}'
- key: etl/stored_layers/notes/table.json
  modified: 1798898665.485146
  text: '{"format_version":1,"columns":{"id":"bigint","rev":"bigint","op":"varchar","amount":"decimal(38,2)","ratio":"double precision","active":"boolean","note":"varchar","day":"varchar","blank":"varchar"}}'
- key: etl/stored_layers/sealed/1798898661722673-jr_ef84fa2f793706ed57f30b2ae27632604b3984ca57729aa83de3cbb58b94b791.json
  modified: 1798898662.394694
  text: '{"format_version":1,"id":"1798898661722673-jr_ef84fa2f793706ed57f30b2ae27632604b3984ca57729aa83de3cbb58b94b791","run_id":"jr_ef84fa2f793706ed57f30b2ae27632604b3984ca57729aa83de3cbb58b94b791","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":9},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-layers/etl/stored_layers/batches/1798898661722673-jr_ef84fa2f793706ed57f30b2ae27632604b3984ca57729aa83de3cbb58b94b791/typed/part-00000-acb5402e-5233-4447-92e1-c0455323d069-c000.snappy.parquet","size":3815}],"sources":[{"url":"s3://stored-layers/raw/2.csv","etag":"44767f0047b7d842ee6e6c7bec46198a","size":164,"modified":1798898661.0,"delivery":1798898661000000,"name":"s3://stored-layers/raw/2.csv","group":1798898661000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":false,"quality":null,"load":null}'
- key: etl/stored_layers/sealed/1798898665201777-jr_5696bd6ac12fe4e3d884b6cce0159330c4aa40612878188c6258ada0bdc51c6b.json
  modified: 1798898666.914545
  text: '{"format_version":1,"id":"1798898665201777-jr_5696bd6ac12fe4e3d884b6cce0159330c4aa40612878188c6258ada0bdc51c6b","run_id":"jr_5696bd6ac12fe4e3d884b6cce0159330c4aa40612878188c6258ada0bdc51c6b","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":10},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-layers/etl/stored_layers/batches/1798898665201777-jr_5696bd6ac12fe4e3d884b6cce0159330c4aa40612878188c6258ada0bdc51c6b/typed/part-00000-ef6ea39f-b664-41ff-af7d-e6ec5534d515-c000.snappy.parquet","size":3855}],"sources":[{"url":"s3://stored-layers/raw/3.csv","etag":"eb1f5c4e736e17653e6c6f92a4694128","size":171,"modified":1798898664.0,"delivery":1798898664000000,"name":"s3://stored-layers/raw/3.csv","group":1798898664000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":false,"quality":null,"load":null}'
- key: etl/stored_layers_downstream/batches/1798898663456218-jr_b9c92a87c813b94ffebb2784de147c3d8d9e7622381f4bf3b0519977c4a8397b/typed/_SUCCESS
  modified: 1798898663.891903
  text: ''
- key: etl/stored_layers_downstream/batches/1798898663456218-jr_b9c92a87c813b94ffebb2784de147c3d8d9e7622381f4bf3b0519977c4a8397b/typed/part-00000-1d37ca47-d1e7-4d91-a8c5-d2d8cd066268-c000.snappy.parquet
  modified: 1798898663.891998
  file: 99600af0f82f.parquet
- key: etl/stored_layers_downstream/batches/1798898668210317-jr_d774dc76a30cdc6eca51ac5487beded64e8188b14b380583af796e7d11b6be41/typed/_SUCCESS
  modified: 1798898669.343647
  text: ''
- key: etl/stored_layers_downstream/batches/1798898668210317-jr_d774dc76a30cdc6eca51ac5487beded64e8188b14b380583af796e7d11b6be41/typed/part-00000-4c9aa0b0-7f41-4aa7-8905-6e34d6ac4a20-c000.snappy.parquet
  modified: 1798898669.343558
  file: 1fba3519bbe7.parquet
- key: etl/stored_layers_downstream/code/0447527b06929c88/spec.json
  modified: 1798898659.611146
  text: '{"format_version":1,"pipeline":"stored_layers_downstream","root":"s3://stored-layers/etl/stored_layers_downstream/","source":"s3://stored-layers/lake/","format":"pipeline","options":{"separator":null,"encoding":"utf-8","header":null,"header_row":null,"date_order":null,"decimal_mark":null,"timezone":"UTC","null_values":[]},"columns":{},"optional":[],"key":["id"],"version":"rev","mode":"upsert","on_bad_rows":"fail","transform":{"rename":{},"drop":[],"filter":null,"sql":null,"function":null},"quality":null,"target_path":null,"schema_change":"evolve"}'
- key: etl/stored_layers_downstream/history/1798898659847066-jr_1dfadfe83120e30c9012f954d51c09e64926761bcd54bed76f351dd6ad1dcb50.json
  modified: 1798898661.379813
  text: '{"format_version":1,"id":"1798898659847066-jr_1dfadfe83120e30c9012f954d51c09e64926761bcd54bed76f351dd6ad1dcb50","run_id":"jr_1dfadfe83120e30c9012f954d51c09e64926761bcd54bed76f351dd6ad1dcb50","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":5},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[],"sources":[{"url":"s3://stored-layers/raw/1.csv","etag":"075063a13393e8108ef5955530275071","size":163,"modified":1798898657.0,"delivery":1798898657000000,"name":"s3://stored-layers/raw/1.csv","group":1798898657000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":true,"quality":null,"load":{"state":"loaded","task":"31e6de63475ce6bc-bf4ca0c7-c8edf366e819","load_number":1,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3}}'
- key: etl/stored_layers_downstream/journal/000000000001.json
  modified: 1798898659.499809
  text: |
    {"format_version":1,"number":1,"token":"851fa7647e694c0bb9ef0f740e1d6a64","source":"s3://stored-layers/lake/"}
    {"url": "s3://stored-layers/lake/", "etag": "1798898658191367-jr_c04057a64a2d61662f407de6348e8e0658c066fcc6e0d1e5c33b32aede9b01ad", "size": 0, "modified": 1798898658.191367, "delivery": 1798898658191367, "name": "s3://stored-layers/lake/", "group": 1798898658191367, "group_size": 1}
- key: etl/stored_layers_downstream/journal/000000000002.json
  modified: 1798898663.05739
  text: |
    {"format_version":1,"number":2,"token":"1264ccb157b4487fb01fb56676c765ac","source":"s3://stored-layers/lake/"}
    {"url": "s3://stored-layers/lake/", "etag": "1798898661722673-jr_ef84fa2f793706ed57f30b2ae27632604b3984ca57729aa83de3cbb58b94b791", "size": 0, "modified": 1798898661.722673, "delivery": 1798898661722673, "name": "s3://stored-layers/lake/", "group": 1798898661722673, "group_size": 1}
- key: etl/stored_layers_downstream/journal/000000000003.json
  modified: 1798898667.54752
  text: |
    {"format_version":1,"number":3,"token":"ce2267cda1cd447489b97424d50df2b7","source":"s3://stored-layers/lake/"}
    {"url": "s3://stored-layers/lake/", "etag": "1798898665201777-jr_5696bd6ac12fe4e3d884b6cce0159330c4aa40612878188c6258ada0bdc51c6b", "size": 0, "modified": 1798898665.201777, "delivery": 1798898665201777, "name": "s3://stored-layers/lake/", "group": 1798898665201777, "group_size": 1}
- key: etl/stored_layers_downstream/loads/1798898661130425-c8edf366e819/_glue_etl_batch_0.manifest
  modified: 1798898661.214729
  text: '{"entries": [{"url": "s3://stored-layers/etl/stored_layers_downstream/batches/1798898659847066-jr_1dfadfe83120e30c9012f954d51c09e64926761bcd54bed76f351dd6ad1dcb50/typed/part-00000-e1187300-6395-4405-84d3-18fd326b5021-c000.snappy.parquet", "mandatory": true, "meta": {"content_length": 3840}}]}'
- key: etl/stored_layers_downstream/loads/1798898664245746-1e9739df1b34/_glue_etl_batch_0.manifest
  modified: 1798898664.250964
  text: '{"entries": [{"url": "s3://stored-layers/etl/stored_layers_downstream/batches/1798898663456218-jr_b9c92a87c813b94ffebb2784de147c3d8d9e7622381f4bf3b0519977c4a8397b/typed/part-00000-1d37ca47-d1e7-4d91-a8c5-d2d8cd066268-c000.snappy.parquet", "mandatory": true, "meta": {"content_length": 3827}}]}'
- key: etl/stored_layers_downstream/notes/columns.json
  modified: 1798898669.373241
  text: '{"format_version":1,"columns":{"id":1798898657000000,"rev":1798898657000000,"op":1798898657000000,"amount":1798898657000000,"ratio":1798898657000000,"active":1798898657000000,"note":1798898657000000,"day":1798898657000000,"blank":1798898657000000}}'
- key: etl/stored_layers_downstream/notes/index.json
  modified: 1798898667.562483
  text: '{"format_version":1,"number":3,"head":"ce2267cda1cd447489b97424d50df2b7","delivery":1798898665201777,"sources":["s3://stored-layers/lake/"],"files":[["s3://stored-layers/lake/","1798898665201777-jr_5696bd6ac12fe4e3d884b6cce0159330c4aa40612878188c6258ada0bdc51c6b",0,1798898665.201777,1798898665201777,"s3://stored-layers/lake/",1798898665201777,1]]}'
- key: etl/stored_layers_downstream/notes/receipts/63f0e6d186d0f354.json
  modified: 1798898664.450929
  text: '{"format_version":1,"target":"analytics/dev/stored_layers.orders","batches":{"1798898659847066-jr_1dfadfe83120e30c9012f954d51c09e64926761bcd54bed76f351dd6ad1dcb50":{"state":"loaded","task":"31e6de63475ce6bc-bf4ca0c7-c8edf366e819","load_number":1,"inserted":3,"updated":0,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3},"1798898663456218-jr_b9c92a87c813b94ffebb2784de147c3d8d9e7622381f4bf3b0519977c4a8397b":{"state":"loaded","task":"5680fa3c46bad38a-5494f13a-1e9739df1b34","load_number":2,"inserted":1,"updated":2,"deleted":0,"unchanged":0,"stale":0,"superseded":0,"quarantined":0,"filtered":0,"rows_read":3}},"load_seconds":0.04}'
- key: etl/stored_layers_downstream/notes/removed.json
  modified: 1798898661.373036
  text: '{"format_version":1,"through":"1798898659847066-jr_1dfadfe83120e30c9012f954d51c09e64926761bcd54bed76f351dd6ad1dcb50"}'
- key: etl/stored_layers_downstream/notes/table.json
  modified: 1798898667.736553
  text: '{"format_version":1,"columns":{"id":"bigint","rev":"bigint","op":"varchar","amount":"decimal(38,2)","ratio":"double precision","active":"boolean","note":"varchar","day":"varchar","blank":"varchar"}}'
- key: etl/stored_layers_downstream/sealed/1798898663456218-jr_b9c92a87c813b94ffebb2784de147c3d8d9e7622381f4bf3b0519977c4a8397b.json
  modified: 1798898663.906224
  text: '{"format_version":1,"id":"1798898663456218-jr_b9c92a87c813b94ffebb2784de147c3d8d9e7622381f4bf3b0519977c4a8397b","run_id":"jr_b9c92a87c813b94ffebb2784de147c3d8d9e7622381f4bf3b0519977c4a8397b","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":9},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-layers/etl/stored_layers_downstream/batches/1798898663456218-jr_b9c92a87c813b94ffebb2784de147c3d8d9e7622381f4bf3b0519977c4a8397b/typed/part-00000-1d37ca47-d1e7-4d91-a8c5-d2d8cd066268-c000.snappy.parquet","size":3827}],"sources":[{"url":"s3://stored-layers/raw/2.csv","etag":"44767f0047b7d842ee6e6c7bec46198a","size":164,"modified":1798898661.0,"delivery":1798898661000000,"name":"s3://stored-layers/raw/2.csv","group":1798898661000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":false,"quality":null,"load":null}'
- key: etl/stored_layers_downstream/sealed/1798898668210317-jr_d774dc76a30cdc6eca51ac5487beded64e8188b14b380583af796e7d11b6be41.json
  modified: 1798898669.369274
  text: '{"format_version":1,"id":"1798898668210317-jr_d774dc76a30cdc6eca51ac5487beded64e8188b14b380583af796e7d11b6be41","run_id":"jr_d774dc76a30cdc6eca51ac5487beded64e8188b14b380583af796e7d11b6be41","columns":[{"name":"id","type":"bigint","width":0},{"name":"rev","type":"bigint","width":0},{"name":"op","type":"varchar","width":1},{"name":"amount","type":"decimal(38,2)","width":0},{"name":"ratio","type":"double precision","width":0},{"name":"active","type":"boolean","width":0},{"name":"note","type":"varchar","width":10},{"name":"day","type":"varchar","width":10},{"name":"blank","type":"varchar","width":0}],"data":[{"url":"s3://stored-layers/etl/stored_layers_downstream/batches/1798898668210317-jr_d774dc76a30cdc6eca51ac5487beded64e8188b14b380583af796e7d11b6be41/typed/part-00000-4c9aa0b0-7f41-4aa7-8905-6e34d6ac4a20-c000.snappy.parquet","size":3867}],"sources":[{"url":"s3://stored-layers/raw/3.csv","etag":"eb1f5c4e736e17653e6c6f92a4694128","size":171,"modified":1798898664.0,"delivery":1798898664000000,"name":"s3://stored-layers/raw/3.csv","group":1798898664000000,"group_size":1}],"skipped":[],"rows":3,"rows_read":3,"rows_filtered":0,"quarantined":{},"complete":false,"quality":null,"load":null}'
- key: lake/_versions/1798898658191367-jr_c04057a64a2d61662f407de6348e8e0658c066fcc6e0d1e5c33b32aede9b01ad.json
  modified: 1798898659.123406
  text: '{"format_version":1,"id":"1798898658191367-jr_c04057a64a2d61662f407de6348e8e0658c066fcc6e0d1e5c33b32aede9b01ad","owner":"s3://stored-layers/etl/stored_layers/","columns":{"id":"bigint","rev":"bigint","op":"varchar","amount":"decimal(38,2)","ratio":"double precision","active":"boolean","note":"varchar","day":"varchar","blank":"varchar"},"stored_types":{"id":"bigint","rev":"bigint","op":"string","amount":"decimal(38,2)","ratio":"double","active":"boolean","note":"string","day":"string","blank":"string","_source_file":"string","_delivery":"bigint","_row":"bigint","_batch":"bigint"},"held":[{"file":{"url":"s3://stored-layers/raw/1.csv","etag":"075063a13393e8108ef5955530275071","size":163,"modified":1798898657.0,"delivery":1798898657000000,"name":"s3://stored-layers/raw/1.csv","group":1798898657000000,"group_size":1},"batch":1798898658191367,"folder":"s3://stored-layers/lake/data/1798898658191367-rows/"}],"table":["s3://stored-layers/lake/data/1798898658191367-rows/"],"folders":{"s3://stored-layers/lake/data/1798898658191367-rows/":{"files":["part-00000-858b1acc-95e2-4f29-83cb-223fe71147ba-c000.snappy.parquet"],"rows":3}},"location":"s3://stored-layers/lake/data/1798898658191367-list/","counts":{"inserted":3,"deleted":0}}'
- key: lake/_versions/1798898658191367-jr_c04057a64a2d61662f407de6348e8e0658c066fcc6e0d1e5c33b32aede9b01ad.published
  modified: 1798898659.316788
  text: ''
- key: lake/_versions/1798898661722673-jr_ef84fa2f793706ed57f30b2ae27632604b3984ca57729aa83de3cbb58b94b791.json
  modified: 1798898662.391195
  text: '{"format_version":1,"id":"1798898661722673-jr_ef84fa2f793706ed57f30b2ae27632604b3984ca57729aa83de3cbb58b94b791","owner":"s3://stored-layers/etl/stored_layers/","columns":{"id":"bigint","rev":"bigint","op":"varchar","amount":"decimal(38,2)","ratio":"double precision","active":"boolean","note":"varchar","day":"varchar","blank":"varchar"},"stored_types":{"id":"bigint","rev":"bigint","op":"string","amount":"decimal(38,2)","ratio":"double","active":"boolean","note":"string","day":"string","blank":"string","_source_file":"string","_delivery":"bigint","_row":"bigint","_batch":"bigint"},"held":[{"file":{"url":"s3://stored-layers/raw/1.csv","etag":"075063a13393e8108ef5955530275071","size":163,"modified":1798898657.0,"delivery":1798898657000000,"name":"s3://stored-layers/raw/1.csv","group":1798898657000000,"group_size":1},"batch":1798898658191367,"folder":"s3://stored-layers/lake/data/1798898658191367-rows/"},{"file":{"url":"s3://stored-layers/raw/2.csv","etag":"44767f0047b7d842ee6e6c7bec46198a","size":164,"modified":1798898661.0,"delivery":1798898661000000,"name":"s3://stored-layers/raw/2.csv","group":1798898661000000,"group_size":1},"batch":1798898661722673,"folder":"s3://stored-layers/lake/data/1798898661722673-rows/"}],"table":["s3://stored-layers/lake/data/1798898658191367-rows/","s3://stored-layers/lake/data/1798898661722673-rows/"],"folders":{"s3://stored-layers/lake/data/1798898658191367-rows/":{"files":["part-00000-858b1acc-95e2-4f29-83cb-223fe71147ba-c000.snappy.parquet"],"rows":3},"s3://stored-layers/lake/data/1798898661722673-rows/":{"files":["part-00000-acb5402e-5233-4447-92e1-c0455323d069-c000.snappy.parquet"],"rows":3}},"location":"s3://stored-layers/lake/data/1798898661722673-list/","counts":{"inserted":3,"deleted":0}}'
- key: lake/_versions/1798898661722673-jr_ef84fa2f793706ed57f30b2ae27632604b3984ca57729aa83de3cbb58b94b791.published
  modified: 1798898662.894895
  text: ''
- key: lake/_versions/1798898665201777-jr_5696bd6ac12fe4e3d884b6cce0159330c4aa40612878188c6258ada0bdc51c6b.json
  modified: 1798898666.907404
  text: '{"format_version":1,"id":"1798898665201777-jr_5696bd6ac12fe4e3d884b6cce0159330c4aa40612878188c6258ada0bdc51c6b","owner":"s3://stored-layers/etl/stored_layers/","columns":{"id":"bigint","rev":"bigint","op":"varchar","amount":"decimal(38,2)","ratio":"double precision","active":"boolean","note":"varchar","day":"varchar","blank":"varchar"},"stored_types":{"id":"bigint","rev":"bigint","op":"string","amount":"decimal(38,2)","ratio":"double","active":"boolean","note":"string","day":"string","blank":"string","_source_file":"string","_delivery":"bigint","_row":"bigint","_batch":"bigint"},"held":[{"file":{"url":"s3://stored-layers/raw/1.csv","etag":"075063a13393e8108ef5955530275071","size":163,"modified":1798898657.0,"delivery":1798898657000000,"name":"s3://stored-layers/raw/1.csv","group":1798898657000000,"group_size":1},"batch":1798898658191367,"folder":"s3://stored-layers/lake/data/1798898658191367-rows/"},{"file":{"url":"s3://stored-layers/raw/2.csv","etag":"44767f0047b7d842ee6e6c7bec46198a","size":164,"modified":1798898661.0,"delivery":1798898661000000,"name":"s3://stored-layers/raw/2.csv","group":1798898661000000,"group_size":1},"batch":1798898661722673,"folder":"s3://stored-layers/lake/data/1798898661722673-rows/"},{"file":{"url":"s3://stored-layers/raw/3.csv","etag":"eb1f5c4e736e17653e6c6f92a4694128","size":171,"modified":1798898664.0,"delivery":1798898664000000,"name":"s3://stored-layers/raw/3.csv","group":1798898664000000,"group_size":1},"batch":1798898665201777,"folder":"s3://stored-layers/lake/data/1798898665201777-rows/"}],"table":["s3://stored-layers/lake/data/1798898658191367-rows/","s3://stored-layers/lake/data/1798898661722673-rows/","s3://stored-layers/lake/data/1798898665201777-rows/"],"folders":{"s3://stored-layers/lake/data/1798898658191367-rows/":{"files":["part-00000-858b1acc-95e2-4f29-83cb-223fe71147ba-c000.snappy.parquet"],"rows":3},"s3://stored-layers/lake/data/1798898661722673-rows/":{"files":["part-00000-acb5402e-5233-4447-92e1-c0455323d069-c000.snappy.parquet"],"rows":3},"s3://stored-layers/lake/data/1798898665201777-rows/":{"files":["part-00000-ef6ea39f-b664-41ff-af7d-e6ec5534d515-c000.snappy.parquet"],"rows":3}},"location":"s3://stored-layers/lake/data/1798898665201777-list/","counts":{"inserted":3,"deleted":0}}'
- key: lake/_versions/1798898665201777-jr_5696bd6ac12fe4e3d884b6cce0159330c4aa40612878188c6258ada0bdc51c6b.published
  modified: 1798898667.399654
  text: ''
- key: lake/data/1798898658191367-list/symlink.txt
  modified: 1798898659.116947
  text: |
    s3://stored-layers/lake/data/1798898658191367-rows/part-00000-858b1acc-95e2-4f29-83cb-223fe71147ba-c000.snappy.parquet
- key: lake/data/1798898658191367-rows/part-00000-858b1acc-95e2-4f29-83cb-223fe71147ba-c000.snappy.parquet
  modified: 1798898659.109643
  file: 082cd3708dc1.parquet
- key: lake/data/1798898661722673-list/symlink.txt
  modified: 1798898662.387311
  text: |
    s3://stored-layers/lake/data/1798898658191367-rows/part-00000-858b1acc-95e2-4f29-83cb-223fe71147ba-c000.snappy.parquet
    s3://stored-layers/lake/data/1798898661722673-rows/part-00000-acb5402e-5233-4447-92e1-c0455323d069-c000.snappy.parquet
- key: lake/data/1798898661722673-rows/part-00000-acb5402e-5233-4447-92e1-c0455323d069-c000.snappy.parquet
  modified: 1798898662.381803
  file: 45b80d071bc8.parquet
- key: lake/data/1798898665201777-list/symlink.txt
  modified: 1798898666.90258
  text: |
    s3://stored-layers/lake/data/1798898658191367-rows/part-00000-858b1acc-95e2-4f29-83cb-223fe71147ba-c000.snappy.parquet
    s3://stored-layers/lake/data/1798898661722673-rows/part-00000-acb5402e-5233-4447-92e1-c0455323d069-c000.snappy.parquet
    s3://stored-layers/lake/data/1798898665201777-rows/part-00000-ef6ea39f-b664-41ff-af7d-e6ec5534d515-c000.snappy.parquet
- key: lake/data/1798898665201777-rows/part-00000-ef6ea39f-b664-41ff-af7d-e6ec5534d515-c000.snappy.parquet
  modified: 1798898666.886733
  file: 91aaa687b5ba.parquet
- key: raw/1.csv
  modified: 1798898657.824808
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    1,1,I,19.90,0.001,true,one,2026-03-01,
    2,1,I,5.00,2.5,false,two,2026-03-01,
    3,1,I,-7.25,300.25,true,três,2026-03-01,
- key: raw/2.csv
  modified: 1798898661.412588
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    2,3,U,6.00,2.5,true,two again,2026-03-02,
    3,3,D,-7.25,300.25,true,três,2026-03-02,
    4,1,I,40.00,4.5,false,,2026-03-02,
- key: raw/3.csv
  modified: 1798898664.498888
  text: |
    id,rev,op,amount,ratio,active,note,day,blank
    2,2,U,5.50,2.5,false,two late,2026-03-03,
    3,2,U,-7.00,300.25,true,three late,2026-03-03,
    5,1,I,0.05,0.1,true,five,2026-03-03,
catalog:
  stored_layers_2a78d44a:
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
      Location: s3://stored-layers/raw/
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
        exclusions: '["s3://stored-layers/raw/_*", "s3://stored-layers/raw/**/_*", "s3://stored-layers/raw/.*", "s3://stored-layers/raw/**/.*", "s3://stored-layers/raw/_temporary/**", "s3://stored-layers/raw/**/_temporary/**", "s3://stored-layers/raw/**_$folder$"]'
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
      exclusions: '["s3://stored-layers/raw/_*", "s3://stored-layers/raw/**/_*", "s3://stored-layers/raw/.*", "s3://stored-layers/raw/**/.*", "s3://stored-layers/raw/_temporary/**", "s3://stored-layers/raw/**/_temporary/**", "s3://stored-layers/raw/**_$folder$"]'
      UPDATED_BY_CRAWLER: stored_layers-2a78d44a
  - Name: stored_layers_target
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
      Location: s3://stored-layers/lake/data/1798898665201777-list/
      InputFormat: org.apache.hadoop.hive.ql.io.SymlinkTextInputFormat
      OutputFormat: org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat
      SerdeInfo:
        SerializationLibrary: org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe
        Parameters: {}
    TableType: EXTERNAL_TABLE
    Parameters:
      EXTERNAL: 'TRUE'
      classification: parquet
      glue_etl_owner: s3://stored-layers/etl/stored_layers/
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
  DatabaseName: stored_layers_2a78d44a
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
      Path: s3://stored-layers/raw/
    JdbcTargets: []
    MongoDBTargets: []
    DynamoDBTargets: []
    CatalogTargets: []
    DeltaTargets: []
    IcebergTargets: []
    HudiTargets: []
  Configuration: '{"Version": 1.0, "Grouping": {"TableGroupingPolicy": "CombineCompatibleSchemas", "TableLevelConfiguration": 2}}'
  Name: stored_layers-2a78d44a
  Tags:
    airflow-glue-etl:owner: s3://stored-layers/etl/stored_layers/
jobs:
- request:
    ExecutionProperty:
      MaxConcurrentRuns: 1
    MaxRetries: 0
    JobMode: SCRIPT
    Timeout: 480
    Name: stored_layers-2a78d44a
    Role: arn:aws:iam::123456789012:role/glue-etl
    GlueVersion: '5.1'
    WorkerType: G.1X
    NumberOfWorkers: 2
    Command:
      Name: glueetl
      PythonVersion: '3'
      ScriptLocation: s3://stored-layers/etl/stored_layers/code/df6857948dac992c/script.py
    DefaultArguments:
      --job-bookmark-option: job-bookmark-enable
      --extra-py-files: s3://stored-layers/etl/stored_layers/code/762a9811460e98cd/airflow_glue_etl.zip
      --spec: s3://stored-layers/etl/stored_layers/code/3b5d3fd670f81561/spec.json
      --glue_etl_definition: 563d8ff272ad9849
    Tags:
      airflow-glue-etl:owner: s3://stored-layers/etl/stored_layers/
  runs:
  - id: jr_c04057a64a2d61662f407de6348e8e0658c066fcc6e0d1e5c33b32aede9b01ad
    arguments:
      --glue_etl_task: 557066dda6b2c20b-e5de74a4-45bbc94fd21c
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: start
      --glue_etl_journal_head: 5c2858d5053f4e7cb377681e7f423770
    bookmark:
      journal:
        time: 1798898657.9788637
        band_start: 1798897757.9788637
        in_band:
        - - s3://stored-layers/etl/stored_layers/journal/000000000001.json
          - 347
          - 1798898657.85871
  - id: jr_ef84fa2f793706ed57f30b2ae27632604b3984ca57729aa83de3cbb58b94b791
    arguments:
      --glue_etl_task: b04cf21407fdede4-664e3cdb-9d06409b01a6
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_c04057a64a2d61662f407de6348e8e0658c066fcc6e0d1e5c33b32aede9b01ad
      --glue_etl_journal_head: a718659325404f2ba50b7bed6c0cd614
    bookmark:
      journal:
        time: 1798898661.4957929
        band_start: 1798897761.4957929
        in_band:
        - - s3://stored-layers/etl/stored_layers/journal/000000000001.json
          - 347
          - 1798898657.85871
        - - s3://stored-layers/etl/stored_layers/journal/000000000002.json
          - 347
          - 1798898661.424028
  - id: jr_5696bd6ac12fe4e3d884b6cce0159330c4aa40612878188c6258ada0bdc51c6b
    arguments:
      --glue_etl_task: 5757b6816c78696e-8ba989ef-a0fa4d327aa8
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_ef84fa2f793706ed57f30b2ae27632604b3984ca57729aa83de3cbb58b94b791
      --glue_etl_journal_head: 5a4ea1c41fe842fdab2fc3bdb8d194b2
    bookmark:
      journal:
        time: 1798898664.7410767
        band_start: 1798897764.7410767
        in_band:
        - - s3://stored-layers/etl/stored_layers/journal/000000000001.json
          - 347
          - 1798898657.85871
        - - s3://stored-layers/etl/stored_layers/journal/000000000002.json
          - 347
          - 1798898661.424028
        - - s3://stored-layers/etl/stored_layers/journal/000000000003.json
          - 347
          - 1798898664.538525
- request:
    ExecutionProperty:
      MaxConcurrentRuns: 1
    MaxRetries: 0
    JobMode: SCRIPT
    Timeout: 480
    Name: stored_layers_downstream-99866c68
    Role: arn:aws:iam::123456789012:role/glue-etl
    GlueVersion: '5.1'
    WorkerType: G.1X
    NumberOfWorkers: 2
    Command:
      Name: glueetl
      PythonVersion: '3'
      ScriptLocation: s3://stored-layers/etl/stored_layers_downstream/code/df6857948dac992c/script.py
    DefaultArguments:
      --job-bookmark-option: job-bookmark-enable
      --extra-py-files: s3://stored-layers/etl/stored_layers_downstream/code/762a9811460e98cd/airflow_glue_etl.zip
      --spec: s3://stored-layers/etl/stored_layers_downstream/code/0447527b06929c88/spec.json
      --glue_etl_definition: add6912af950553c
    Tags:
      airflow-glue-etl:owner: s3://stored-layers/etl/stored_layers_downstream/
  runs:
  - id: jr_1dfadfe83120e30c9012f954d51c09e64926761bcd54bed76f351dd6ad1dcb50
    arguments:
      --glue_etl_task: 5f5451fd5a2ef500-bf4ca0c7-4faa50c3c970
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: start
      --glue_etl_journal_head: 851fa7647e694c0bb9ef0f740e1d6a64
    bookmark:
      journal:
        time: 1798898659.620206
        band_start: 1798897759.620206
        in_band:
        - - s3://stored-layers/etl/stored_layers_downstream/journal/000000000001.json
          - 395
          - 1798898659.499809
  - id: jr_b9c92a87c813b94ffebb2784de147c3d8d9e7622381f4bf3b0519977c4a8397b
    arguments:
      --glue_etl_task: e6252c7a92b94fe0-5494f13a-8f8cbb334b32
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_1dfadfe83120e30c9012f954d51c09e64926761bcd54bed76f351dd6ad1dcb50
      --glue_etl_journal_head: 1264ccb157b4487fb01fb56676c765ac
    bookmark:
      journal:
        time: 1798898663.168822
        band_start: 1798897763.168822
        in_band:
        - - s3://stored-layers/etl/stored_layers_downstream/journal/000000000001.json
          - 395
          - 1798898659.499809
        - - s3://stored-layers/etl/stored_layers_downstream/journal/000000000002.json
          - 395
          - 1798898663.05739
  - id: jr_d774dc76a30cdc6eca51ac5487beded64e8188b14b380583af796e7d11b6be41
    arguments:
      --glue_etl_task: 91522808a067cd1f-28db27ba-fb5452ceebc4
      --job-bookmark-option: job-bookmark-enable
      --glue_etl_bookmark_before: jr_b9c92a87c813b94ffebb2784de147c3d8d9e7622381f4bf3b0519977c4a8397b
      --glue_etl_journal_head: ce2267cda1cd447489b97424d50df2b7
    bookmark:
      journal:
        time: 1798898667.7700543
        band_start: 1798897767.7700543
        in_band:
        - - s3://stored-layers/etl/stored_layers_downstream/journal/000000000001.json
          - 395
          - 1798898659.499809
        - - s3://stored-layers/etl/stored_layers_downstream/journal/000000000002.json
          - 395
          - 1798898663.05739
        - - s3://stored-layers/etl/stored_layers_downstream/journal/000000000003.json
          - 395
          - 1798898667.54752
