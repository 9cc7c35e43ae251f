"""The policies, held against the requests that runs really make. The Glue role's are in test_init.py, with Spark."""

import json
from contextlib import suppress

import pytest
from botocore.exceptions import ClientError

from airflow_glue_etl.airflow_support.compat import AirflowException, AirflowFailException
from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.glue.resources import OWNER_TAG
from airflow_glue_etl.pipeline.arrival_queue import drain
from airflow_glue_etl.pipeline.arrival_route import ensure_route
from tests.cli.permissions import actions, granted, needed, needed_by_url, refused, tagged, unused
from tests.cli.test_audit import publishable
from tests.cli.test_operating import SUITE
from tests.harness import ROLE, csv, dying
from tests.runs.test_own_scripts import use_script

ON_KILL = {"glue:BatchStopJobRun", "glue:StopCrawler", "redshift-data:CancelStatement"}


@pytest.fixture
def asked(world):
    """What the tasks ask of AWS."""
    pairs = set()

    def tags_of(arn):
        with suppress(ClientError):
            return world.glue.get_tags(ResourceArn=arn).get("Tags")

    def note(params, model, **_):
        pairs.update(needed(model.service_model.service_name, model.name, params, tags_of))

    services = ("s3", "glue", "logs", "redshift-data", "sns", "sqs", "events")
    clients = [world.cloud.worker_client("glue", False), *(world.cloud.worker_client(name, True) for name in services)]
    for client in clients:
        client.meta.events.register("provide-client-params", note)
    yield pairs
    for client in clients:
        client.meta.events.unregister("provide-client-params", note)


def refused_by_either(etl, world, role, needs):
    """By the policy for all pipelines, or by that for this one alone."""
    return refused(etl("iam").json[role], needs) | refused(etl("iam", world.name).json[role], needs)


def test_airflow_and_copy_may_do_all_that_runs_do_and_nothing_else(etl, world, asked):
    world.configure(retention_days=0)
    world.deliver("1.csv", csv((1, "a")))
    world.cloud.job_runner = lambda run: (run.log("Reading."), world.stand_in_job(run))
    world.job_dies_after = "started"
    run = world.dag_run()
    with pytest.raises(AirflowException):
        run.finish()
    run.transform.run()
    with dying(world, 0):
        run.merge.run()
    run.finish()
    world.configure(retention_days=0, job={"workers": 3}, source={"exclude": ["*.tmp"]})
    world.deliver("1.csv", csv((1, "b")))  # as long as before, so only its content tells whether it is new
    world.deliver("2.csv", csv((2, "wide" * 100)))
    world.run(bookmark="reset")
    copied = {pair for call in world.cloud.calls if call.caller == "warehouse" for pair in needed_by_url(call)}

    found = etl("iam").json

    assert refused_by_either(etl, world, "airflow", asked) == refused_by_either(etl, world, "copy", copied) == set()
    assert unused(found["airflow"], asked) == ON_KILL
    assert unused(found["copy"], copied) == set()
    theirs, ours = ({OWNER_TAG: f"s3://{world.bucket}/{folder}/sales/"} for folder in ("other", "etl"))
    job, crawler = (f"arn:aws:glue:us-east-1:123456789012:{kind}/sales-0123abcd" for kind in ("job", "crawler"))
    to_glue = ("iam:PassedToService", "glue.amazonaws.com")
    elsewhere = {
        ("s3:PutObject", f"arn:aws:s3:::{world.bucket}/raw/1.csv"),
        ("s3:PutObject", f"arn:aws:s3:::{world.bucket}/other/x"),
        ("iam:PassRole", f"{ROLE}-admin", to_glue),
        ("iam:PassRole", ROLE, ("iam:PassedToService", "ec2.amazonaws.com")),
        ("glue:CreateCrawler", "*", *tagged("RequestTag", theirs)),
        *(
            (f"glue:{action}", arn, *tagged("ResourceTag", tags), *tagged("RequestTag", ours))
            for arn, names in [(job, "StartJobRun UpdateJob BatchStopJobRun"), (crawler, "StartCrawler UpdateCrawler")]
            for action in [*names.split(), "TagResource"]
            for tags in (theirs, {})
        ),
    }
    assert all(refused(policy, elsewhere) == elsewhere for policy in found.values())
    next_pipeline = {
        ("s3:GetObject", f"arn:aws:s3:::{world.bucket}/etl/sales/x"),
        ("glue:StartJobRun", job, *tagged("ResourceTag", ours)),
    }
    assert refused(found["airflow"], next_pipeline) == set()
    assert refused(etl("iam", world.name).json["airflow"], next_pipeline) == next_pipeline


def test_a_script_with_no_crawler_is_covered(etl, world, asked):
    use_script(world)
    world.configure({"mode": "append"}, job=world.pipeline.job, crawler="never")
    world.deliver("day=1/1.csv", csv((1, "a")))
    world.run()
    world.deliver("2.csv", csv((2, "a")))
    world.dag_run().crawl.run()
    world.deliver("3.csv", csv((3, "a")))
    world.dag_run().crawl.run()
    found = etl("iam").json
    assert refused_by_either(etl, world, "airflow", asked) == set()
    assert not any("Crawler" in action for action in granted(found["airflow"]))
    assert refused(found["glue"], {("s3:GetObject", "arn:aws:s3:::code/orders.py")}) == set()


def test_a_gate_with_an_alert_and_a_classifier_is_covered(etl, world, asked):
    topic = world.cloud.user_client("sns").create_topic(Name=world.name)["TopicArn"]
    world.store.objects.write(f"s3://{world.bucket}/suites/silver.orders.v1.json", SUITE.encode())
    gate = {"suite": "silver.orders.latest", "suites": f"s3://{world.bucket}/suites/", "alert_topic": topic}
    world.configure(quality=gate, crawler={"classifiers": [{"csv": {"separator": ","}}]})
    world.deliver("1.csv", csv((1, "a")))

    def refuse(run):
        raise RuntimeError("Quality gate failed")

    world.cloud.job_runner = refuse
    with pytest.raises(AirflowFailException):
        world.run()
    assert {"sns:Publish", "glue:CreateClassifier"} <= actions(asked)
    assert refused_by_either(etl, world, "airflow", asked) == set()


def test_starting_on_arrival_is_covered(etl, world, asked):
    world.configure(on_arrival=True)
    aws = Clients(world.cloud.worker_client)
    url = ensure_route(aws, world.source, world.pipeline.root)
    ensure_route(aws, world.source, world.pipeline.root)
    world.cloud.user_client("sqs").send_message(QueueUrl=url, MessageBody="a file")
    drain(aws, url)
    policy = etl("iam").json["airflow"]
    assert refused_by_either(etl, world, "airflow", asked) == set()
    assert not [action for action in unused(policy, asked) if action.startswith(("sqs", "events")) or "Notif" in action]


def test_publishing_to_s3_is_covered(etl, world, asked):
    world.configure({"path": f"s3://{world.bucket}/lake/"})
    for number in 1, 2:
        batch = publishable(world, number)
        world.dag_run().merge.run()
    assert {"glue:CreateTable", "glue:UpdateTable"} <= actions(asked)
    found = etl("iam").json
    assert refused_by_either(etl, world, "airflow", asked) == set()
    assert refused(found["glue"], {("s3:PutObject", f"arn:aws:s3:::{world.bucket}/lake/data/{batch}/part")}) == set()
    beside = {("s3:PutObject", f"arn:aws:s3:::{world.bucket}/{key}") for key in ("lake_$folder$", "raw/1.csv")}
    assert [arn.rpartition("/")[2] for _, arn in refused(found["glue"], beside)] == ["1.csv"]
    assert "copy" not in found
    assert not any(action.startswith("redshift") for action in granted(found["airflow"]))


@pytest.mark.parametrize(
    ("redshift", "action", "resource"),
    [
        ({}, "redshift:GetClusterCredentialsWithIAM", "redshift:us-east-1:123456789012:dbname:main/dev"),
        ({"db_user": "etl"}, "redshift:GetClusterCredentials", "redshift:us-east-1:123456789012:dbuser:main/etl"),
        (
            {"secret_arn": "etl"},
            "secretsmanager:GetSecretValue",
            "secretsmanager:us-east-1:123456789012:secret:etl-Ab12Cd",
        ),
    ],
)
def test_a_cluster_is_signed_in_to_one_way_only(etl, world, redshift, action, resource):
    world.configure(redshift={"cluster": "main", "database": "dev", **redshift})
    policy = etl("iam").json["airflow"]
    assert refused(policy, {(action, f"arn:aws:{resource}")}) == set()
    assert [name for name in granted(policy) if "Credentials" in name or "Secret" in name] == [action]


def test_each_role_gets_only_its_own_pipelines_in_policies_that_iam_takes(command, tmp_path):
    for name, items in ("sales", range(60)), ("hr", ["staff"]):
        values = {
            "for_each": [*map(str, items)],
            "source": {"path": f"s3://raw/{name}?/${{item}}/"},
            "target": {"table": "t${item}", "key": "id"},
            "aws": {"role": f"{ROLE}-{name}", "staging": "s3://etl/"},
            "redshift": {"workgroup": "analytics", "database": "dev"},
        }
        (tmp_path / f"{name}.yaml").write_text(json.dumps(values))
    result = command("iam", "--out", "policies")
    written = {path.stem: json.loads(path.read_text()) for path in (tmp_path / "policies").iterdir()}
    assert max(len(json.dumps(policy, separators=(",", ":"))) for policy in written.values()) <= 6144
    assert all(
        len({each["Sid"] for each in policy["Statement"]}) == len(policy["Statement"]) for policy in written.values()
    )
    airflow = json.dumps([policy for name, policy in written.items() if name.startswith("airflow")])
    assert "s3:::etl/*" in airflow
    glue = json.dumps([policy for name, policy in written.items() if name.startswith("glue-")])
    assert all(f"s3:::etl/sales_{number}/*" in glue for number in range(60))
    assert "hr" not in glue
    assert f"glue.json to {ROLE}-hr" in result.err
    assert "sales" not in json.dumps(written["glue"])
    assert "raw/hr${?}/*" in json.dumps(written["glue"])


def write_project(folder, count, **settings):
    """Pipelines of several kinds that share their buckets."""
    shared = {
        "for_each": [*map(str, range(count))],
        "aws": {"role": ROLE, "staging": "s3://etl/prod/"},
        "redshift": {"workgroup": "analytics", "database": "dev"},
        "target": {"table": "t${item}", "key": "id"},
    }
    gate = {"suite": "silver.d${item}.latest", "suites": "s3://etl/suites/"}
    kinds = {
        "sales": {"on_arrival": True, "quality": gate},
        "plain": {"crawler": "never", "target": {"table": "p${item}", "key": "id"}},
        "own": {"job": {"script": "s3://code/jobs/${item}.py"}, "target": {"table": "o${item}", "key": "id"}},
        "lake": {"target": {"path": "s3://lake/bronze/${item}/", "table": "bronze.t${item}", "key": "id"}},
    }
    for name, kind in kinds.items():
        source = {"path": f"s3://raw/landing/{name}/${{item}}/"}
        (folder / f"{name}.yaml").write_text(json.dumps(shared | {"source": source} | kind | settings))


def test_two_hundred_pipelines_need_the_same_three_policies_as_four(command, tmp_path):
    write_project(tmp_path, 1)
    few = command("iam", "--region", "us-east-1").json
    write_project(tmp_path, 50)
    assert command("iam", "--region", "us-east-1").json == few
    assert list(few) == ["airflow", "copy", "glue"]
    outside = {("s3:GetObject", "arn:aws:s3:::raw/hr/x"), ("s3:PutObject", "arn:aws:s3:::lake/gold/x")}
    assert all(refused(policy, outside) == outside for policy in few.values())


def test_a_source_within_staging_stays_out_of_reach_of_writing(command, tmp_path):
    write_project(tmp_path, 1, aws={"role": ROLE, "staging": "s3://raw/"})
    result, source = command("iam"), {("s3:DeleteObject", "arn:aws:s3:::raw/landing/sales/0/a.csv")}
    assert all(refused(policy, source) == source for policy in result.json.values())
    assert "named one by one" in result.err


def test_the_template_passes_cfn_lint_and_has_the_policies(command, tmp_path):
    from cfnlint.api import ManualArgs, lint

    role = "arn:aws:iam::123456789012:role/service-role/etl"
    aws = {"role": role, "staging": "s3://etl/prod/", "connections": ["vpc"]}
    write_project(tmp_path, 1, aws=aws, job={"options": {"SecurityConfiguration": "ours"}})
    result = command("iam", "--region", "us-east-1", "--format", "cloudformation")

    assert lint(result.out, config=ManualArgs(regions=["us-east-1"], include_checks=["I"])) == []
    resources, policies = result.json["Resources"], command("iam", "--region", "us-east-1").json
    [(name, made)] = [(name, each["Properties"]) for name, each in resources.items() if each["Type"].endswith("Role")]
    attached = [each["Properties"] for each in resources.values() if each["Type"].endswith("Policy")]
    assert [(each["Roles"][0]["Ref"], each["PolicyDocument"]) for each in attached] == list(
        zip(["AirflowRole", "CopyRole", name], policies.values(), strict=True)
    )
    assert (made["Path"], made["RoleName"]) == ("/service-role/", "etl")
    assert {"glue:GetSecurityConfiguration", "logs:AssociateKmsKey"} <= granted(policies["glue"])


def write_pipeline(folder, name, source, target, role=ROLE, staging="s3://etl/prod/", **settings):
    place = {"path": target} if target.startswith("s3://") else {"table": target}
    values = {
        "source": {"path": source} if source.startswith("s3://") else {"pipeline": source},
        "target": place | {"key": "id"},
        "aws": {"role": role, "staging": staging},
        "redshift": {"workgroup": "analytics", "database": "dev", "copy_role": ROLE},
    }
    (folder / f"{name}.yaml").write_text(json.dumps(values | settings))


def test_a_role_is_made_once_under_an_id_that_other_roles_leave_alone(command, tmp_path):
    def roles():
        resources = command("iam", "--format", "cloudformation").json["Resources"]
        return {name: each["Properties"] for name, each in resources.items() if each["Type"].endswith("Role")}

    write_pipeline(tmp_path, "one", "s3://raw/one/", "one")
    write_pipeline(tmp_path, "two", "s3://raw/two/", "two", role=ROLE.rpartition("/")[2])
    [(name, both)] = roles().items()
    assert all(f"{service}.amazonaws.com" in json.dumps(both) for service in ("glue", "redshift"))
    write_pipeline(tmp_path, "three", "s3://raw/three/", "three", role="a-role")
    assert roles()[name] == both
    write_pipeline(tmp_path, "three", "s3://raw/three/", "three", role=ROLE.replace("123", "999"))
    assert "Leave out --format" in command("iam", "--format", "cloudformation").err
    assert command("iam").status == 0


def test_a_role_may_not_write_anothers_table_or_catalog_or_any_source(command, tmp_path):
    write_pipeline(tmp_path, "first", "s3://raw/a/", "s3://lake/bronze/first/")
    write_pipeline(tmp_path, "second", "first", "s3://lake/bronze/second/", f"{ROLE}-2", "s3://etl/second/")
    write_pipeline(tmp_path, "third", "s3://raw/c/", "s3://mixed/x/third/", f"{ROLE}-2", "s3://etl/second/")
    write_pipeline(tmp_path, "fourth", "s3://mixed/", "fourth")
    policy = command("iam", "--region", "us-east-1").json["glue-2"]
    writes = {key: ("s3:PutObject", f"arn:aws:s3:::{key}/a") for key in ("lake/bronze/first", "mixed/x")}
    theirs = ("glue:UpdateTable", "arn:aws:glue:us-east-1:123456789012:database/first_0123abcd")
    assert refused(policy, {*writes.values(), theirs}) == {*writes.values(), theirs}
    assert refused(policy, {("s3:PutObject", "arn:aws:s3:::lake/bronze/second/a")}) == set()


def test_a_script_may_read_an_existing_crawlers_table_and_airflow_the_quality_results(command, tmp_path):
    script = {"job": {"script": "s3://code/a.py"}, "crawler": {"name": "theirs"}}
    write_pipeline(tmp_path, "own", "s3://raw/a/", "a", **script)
    gate = {"suite": "silver.b.latest", "suites": "s3://etl/suites/", "results": "s3://results/"}
    write_pipeline(tmp_path, "gated", "s3://raw/b/", "b", quality=gate)
    found = command("iam", "--region", "us-east-1").json
    assert not refused(found["glue"], {("glue:GetTable", "arn:aws:glue:us-east-1:123456789012:table/sales/a")})
    assert not refused(found["airflow"], {("s3:GetObject", "arn:aws:s3:::results/dataset=b/x.json")})
