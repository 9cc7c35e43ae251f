"""Each of the doctor's checks passes in an account that is ready, and fails with its fix in one that is not."""

import json
from contextlib import suppress

import psycopg
import pytest
from botocore.exceptions import ClientError

from tests.harness import csv

TIDY = {"ID": "tidy", "AbortIncompleteMultipartUpload": {"DaysAfterInitiation": 8}}


class Account:
    """One that is ready, until a test changes it."""

    def __init__(self, world, etl):
        self.world, self.etl, self.iam = world, etl, world.cloud.user_client("iam")
        self.aws = {"role": self.role("glue", "glue"), "staging": f"s3://{world.bucket}/etl/"}
        self.redshift = {"workgroup": "analytics", "database": "dev", "copy_role": self.role("copy", "redshift")}
        self.source = {}
        self.rules(TIDY)

    def role(self, name, service, path="/", action="sts:AssumeRole", effects=("Allow",)):
        trust = {"Action": action, "Principal": {"Service": f"{service}.amazonaws.com"}}
        document = json.dumps({"Version": "2012-10-17", "Statement": [trust | {"Effect": each} for each in effects]})
        name = f"{self.world.name}-{name}"
        return self.iam.create_role(RoleName=name, Path=path, AssumeRolePolicyDocument=document)["Role"]["Arn"]

    def rules(self, *rules):
        rules = [{"Status": "Enabled", "Filter": {"Prefix": ""}} | rule for rule in rules]
        self.world.s3.put_bucket_lifecycle_configuration(
            Bucket=self.world.bucket, LifecycleConfiguration={"Rules": rules}
        )

    def abroad(self):
        name, place = f"{self.world.bucket}-eu", {"LocationConstraint": "eu-west-1"}
        with suppress(ClientError):
            self.world.s3.create_bucket(Bucket=name, CreateBucketConfiguration=place)
        return f"s3://{name}/"

    def doctor(self, *words):
        self.world.configure(source=self.source, aws=self.aws, redshift=self.redshift)
        return self.etl("doctor", *words)

    def complaints(self):
        result = self.doctor("--json")
        found = {each["check"]: each for each in result.json["checks"] if each["status"] != "ok"}
        assert result.status == any(each["status"] == "failed" for each in found.values())
        return {name: f"{each['status']}: {each['found']} {each['fix']}" for name, each in found.items()}


@pytest.fixture
def account(world, etl):
    return Account(world, etl)


def test_a_ready_account_passes_and_is_left_as_it_was(account, world):
    def things():
        tables = world.sql("SELECT schemaname, tablename FROM pg_tables WHERE tablename LIKE '%doctor'")
        schemas = world.sql(f"SELECT nspname FROM pg_namespace WHERE nspname = '{world.name}'")
        return tables, schemas, list(world.store.objects.list(f"s3://{world.bucket}/"))

    result = account.doctor()
    assert (result.status, result.out.splitlines()[-1], things()) == (0, "11 ok", ([], [], []))
    world.deliver("1.csv", csv((1, "a")))
    world.run()
    before = things()
    assert (account.complaints(), things()) == ({}, before)


def test_the_report_has_no_account_id_or_secret(account, world):
    account.redshift["secret_arn"] = f"arn:aws:secretsmanager:us-east-1:{world.cloud.account}:secret:prod/etl-Ab12Cd"
    assert world.cloud.account in account.doctor().out
    report = account.doctor("--json").out
    assert "role/" in report
    assert [each for each in (world.cloud.account, "prod/etl") if each in report] == []


def test_refused_credentials_are_said_once(account, world):
    world.faults.add("sts", "*", "deny", times=None, code="ExpiredToken")
    [(check, text)] = account.complaints().items()
    assert (check, "Sign in to AWS" in text) == ("credentials", True)


def test_a_role_must_exist_in_the_account_and_trust_its_service(account, world):
    ours = account.aws["role"]
    for role, message in [
        (f"{ours}-gone", "no such role"),
        (ours.replace(world.cloud.account, "1" * 12), "another account"),
        (account.role("lambda", "lambda"), "does not trust glue"),
        (account.role("tags", "glue", action="sts:TagSession"), "does not trust glue"),
        (account.role("denied", "glue", effects=("Allow", "Deny")), "does not trust glue"),
        (account.role("deep", "glue", "/service-role/").replace("service-role/", ""), "Its ARN is"),
    ]:
        account.aws["role"] = role
        assert message in account.complaints()["Glue role"]
    account.aws["role"], account.redshift["copy_role"] = ours.rpartition("/")[2], ours
    assert list(account.complaints()) == ["COPY role"]


def test_what_only_the_doctor_would_need_to_see_is_skipped(account, world):
    world.faults.add("iam", "GetRole", "deny", times=None)
    world.faults.add("s3", "GetBucketLifecycle*", "deny", times=None)
    found = {check: text.partition(":")[0] for check, text in account.complaints().items()}
    assert found == dict.fromkeys(["Glue role", "COPY role", "lifecycle"], "skipped")


def test_buckets_must_exist_and_staging_must_be_in_the_warehouses_region(account):
    account.source = {"path": "s3://no-such-bucket/raw/"}
    assert "NoSuchBucket" in account.complaints()["bucket"]
    account.source, account.aws["staging"] = {"path": f"{account.abroad()}raw/"}, f"{account.abroad()}etl/"
    found = account.complaints()
    assert found["staging for COPY"].startswith("failed: It is in eu-west-1")
    assert found["bucket"].startswith("warning: It is in eu-west-1")


def test_a_lifecycle_rule_may_not_take_stagings_files(account, world):
    month = {"ID": "month", "Expiration": {"Days": 30}}
    archive = {"ID": "month", "Transitions": [{"Days": 30, "StorageClass": "GLACIER"}]}
    for rule in month, archive, month | {"Filter": {"Prefix": f"etl/{world.name}/"}}:
        account.rules(TIDY, rule)
        assert account.complaints()["lifecycle"].startswith("failed: The rule month")
    elsewhere = [
        *({"Filter": {"Prefix": each}} for each in ("raw/", "etl/quality-results/", f"etl/{world.name}/quarantine/")),
        {"Status": "Disabled"},
        {"Filter": {"Tag": {"Key": "a", "Value": "b"}}},
    ]
    account.rules(TIDY, *(month | rule | {"ID": str(n)} for n, rule in enumerate(elsewhere)))
    assert account.complaints() == {}


def test_leftovers_that_no_rule_removes_are_a_warning_until_one_does(account, world):
    world.s3.delete_bucket_lifecycle(Bucket=world.bucket)
    world.s3.put_bucket_versioning(Bucket=world.bucket, VersioningConfiguration={"Status": "Enabled"})
    assert "warning: No rule removes unfinished uploads or old versions" in account.complaints()["lifecycle"]
    markers = {"Expiration": {"ExpiredObjectDeleteMarker": True}}
    account.rules(TIDY | markers | {"NoncurrentVersionExpiration": {"NoncurrentDays": 7}})
    assert account.complaints() == {}


def test_a_warehouse_that_is_out_of_reach_is_said_once(account, world):
    world.faults.add("redshift-data", "*", "deny", times=None)
    assert list(account.complaints()) == ["warehouse"]


def test_a_missing_grant_is_given_as_sql(account, world):
    def refused(statement):
        world.cloud.warehouse.fail_next(statement, "ERROR: permission denied")
        [text] = account.complaints().values()
        world.sql(text.partition("run: ")[2])
        return text

    assert 'GRANT TEMP ON DATABASE "dev" TO' in refused("CREATE TEMP TABLE")
    assert 'GRANT CREATE ON DATABASE "dev" TO' in refused("CREATE SCHEMA")
    world.sql(f"CREATE SCHEMA {world.name}")
    assert f'GRANT USAGE, CREATE ON SCHEMA "{world.name}" TO' in refused("CREATE TABLE")


def test_another_users_table_is_a_warning_until_it_is_handed_over(account, world):
    world.sql(f"CREATE SCHEMA {world.name}"), world.sql(f"CREATE TABLE {world.table} (id bigint)")
    world.sql(f"CREATE USER {world.name} PASSWORD DISABLE")
    world.sql(f"ALTER TABLE {world.table} OWNER TO {world.name}")
    world.sql(account.complaints()["table"].partition("run: ")[2])
    assert account.complaints() == {}


def test_a_database_that_ignores_letter_case_fails(account, world):
    account.redshift["database"] = world.name
    assert account.complaints() == {}
    # The sandbox has no such databases, so this one only says that it is.
    with psycopg.connect(world.cloud.warehouse.dsn(world.name)) as connection:
        [[schema]] = connection.execute("SELECT pronamespace::regnamespace FROM pg_proc WHERE proname = 'db_collation'")
        connection.execute(
            f"CREATE OR REPLACE FUNCTION {schema}.db_collation() RETURNS varchar RETURN 'case_insensitive'"
        )
    assert "CASE_SENSITIVE" in account.complaints()["collation"]
