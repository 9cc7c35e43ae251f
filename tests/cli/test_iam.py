"""The policies, held against the requests that runs really make. The Glue role's are in test_init.py, with Spark."""

import json

import pytest

from airflow_glue_etl.airflow_support.compat import AirflowException, AirflowFailException
from airflow_glue_etl.aws.clients import Clients
from airflow_glue_etl.pipeline.arrival_queue import drain
from airflow_glue_etl.pipeline.arrival_route import ensure_route
from tests.cli.permissions import granted, needed, needed_by_url, refused, unused
from tests.cli.test_audit import publishable
from tests.cli.test_operating import SUITE
from tests.harness import ROLE, csv, dying
from tests.runs.test_own_scripts import use_script

ON_KILL = {"glue:BatchStopJobRun", "glue:StopCrawler", "redshift-data:CancelStatement"}


@pytest.fixture
def asked(world):
    """What the tasks ask of AWS, as (action, resource)."""
    pairs = set()

    def note(params, model, **_):
        pairs.update(needed(model.service_model.service_name, model.name, params))

    services = ("s3", "glue", "logs", "redshift-data", "sns", "sqs", "events")
    clients = [world.cloud.worker_client("glue", False), *(world.cloud.worker_client(name, True) for name in services)]
    for client in clients:
        client.meta.events.register("provide-client-params", note)
    yield pairs
    for client in clients:
        client.meta.events.unregister("provide-client-params", note)


def policies(etl, world):
    return etl("iam", world.name).json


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

    found = policies(etl, world)

    assert refused(found["airflow"], asked) == refused(found["copy"], copied) == set()
    assert unused(found["airflow"], asked) == ON_KILL
    assert unused(found["copy"], copied) == set()
    elsewhere = {
        ("s3:PutObject", f"arn:aws:s3:::{world.bucket}/raw/1.csv"),
        ("s3:GetObject", f"arn:aws:s3:::{world.bucket}/etl/{world.name}_other/x"),
        ("glue:StartJobRun", "arn:aws:glue:us-east-1:123456789012:job/other"),
        ("iam:PassRole", f"{ROLE}-admin"),
    }
    assert all(refused(policy, elsewhere) == elsewhere for policy in found.values())


def test_a_script_with_no_crawler_is_covered(etl, world, asked):
    use_script(world)
    world.configure({"mode": "append"}, job=world.pipeline.job, crawler="never")
    world.deliver("day=1/1.csv", csv((1, "a")))
    world.run()
    world.deliver("2.csv", csv((2, "a")))
    world.dag_run().crawl.run()
    world.deliver("3.csv", csv((3, "a")))
    world.dag_run().crawl.run()
    found = policies(etl, world)
    assert refused(found["airflow"], asked) == set()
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
    assert {"sns:Publish", "glue:CreateClassifier"} <= {action for action, _ in asked}
    assert refused(policies(etl, world)["airflow"], asked) == set()


def test_starting_on_arrival_is_covered(etl, world, asked):
    world.configure(on_arrival=True)
    aws = Clients(world.cloud.worker_client)
    url = ensure_route(aws, world.source, world.pipeline.root)
    ensure_route(aws, world.source, world.pipeline.root)
    world.cloud.user_client("sqs").send_message(QueueUrl=url, MessageBody="a file")
    drain(aws, url)
    policy = policies(etl, world)["airflow"]
    assert refused(policy, asked) == set()
    assert not [action for action in unused(policy, asked) if action.startswith(("sqs", "events")) or "Notif" in action]


def test_publishing_to_s3_is_covered(etl, world, asked):
    world.configure({"path": f"s3://{world.bucket}/lake/"})
    for number in 1, 2:
        batch = publishable(world, number)
        world.dag_run().merge.run()
    assert {"glue:CreateTable", "glue:UpdateTable"} <= {action for action, _ in asked}
    found = policies(etl, world)
    assert refused(found["airflow"], asked) == set()
    assert refused(found["glue"], {("s3:PutObject", f"arn:aws:s3:::{world.bucket}/lake/data/{batch}/part")}) == set()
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
    policy = policies(etl, world)["airflow"]
    assert refused(policy, {(action, f"arn:aws:{resource}")}) == set()
    assert [name for name in granted(policy) if "Credentials" in name or "Secret" in name] == [action]


def test_each_role_gets_only_its_own_pipelines_in_policies_that_iam_takes(command, tmp_path):
    for name, items in ("sales", range(60)), ("hr", ["staff"]):
        values = {
            "for_each": [*map(str, items)],
            "source": {"path": f"s3://{name}-raw/${{item}}?/"},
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
    assert all(f"s3:::etl/sales_{number}/*" in airflow for number in range(60))
    assert f"glue.json to {ROLE}-hr" in result.err
    assert "sales" not in json.dumps(written["glue"])
    assert "hr-raw/staff${?}/*" in json.dumps(written["glue"])
