"""A folder of files: defaults, templates and the rules between pipelines."""

import subprocess
import sys

import pytest

from airflow_glue_etl.config import ConfigError, downstream_of, load_pipeline, load_project
from airflow_glue_etl.runtime.errors import PermanentError

ORDERS = "source: {path: 's3://raw/orders/'}\ntarget: {table: orders, key: id}\n"


def layer(name, upstream=None):
    source = f"pipeline: {upstream}" if upstream else "path: s3://raw/events/"
    return {f"{name}.yaml": f"source:\n  {source}\ntarget:\n  path: s3://lake/{name}/\n"}


def faults(folder):
    return {name: str(ConfigError(problems)) for name, problems in load_project(folder).broken.items()}


def test_the_nearest_file_wins_and_what_it_rules_out_lapses(write):
    team = "retries: 5\nowner: team\nschedule: daily\njob: {workers: 9}\nquality: {results: 's3://results'}"
    own = ORDERS + "owner:\nretries: 0\nredshift: {cluster: old}\njob: {name: theirs}"
    files = {"team/defaults.yml": team, "team/a.yml": ORDERS, "team/b.yaml": own, "c.yaml": ORDERS}
    found = load_project(write(files | layer("bronze") | layer("team/silver", "bronze"))).pipelines
    a, b, c = (found[name] for name in "abc")
    assert (a.retries, a.owner, a.job.workers, a.redshift.workgroup, a.quality) == (5, "team", 9, "analytics", None)
    assert (b.retries, b.owner, b.job_name) == (0, None, "theirs")
    assert (b.redshift.workgroup, b.redshift.cluster, b.redshift.database) == (None, "old", "dev")
    assert (c.retries, a.schedule, found["silver"].schedule) == (2, "@daily", None)


def test_a_path_in_defaults_starts_at_the_defaults(write):
    folder = write({"a/defaults.yaml": "job: {script: job.py}", "a/job.py": "", "a/b/orders.yaml": ORDERS})
    orders = load_pipeline(folder, "orders")
    assert orders.folder / orders.job.script == folder / "a/job.py"


@pytest.mark.parametrize("defaults", ["\nretrys: 1", "\nowner: [", "owner: a\nowner: b"])
def test_a_fault_in_defaults_is_placed_there_and_spares_other_folders(write, defaults):
    found = faults(write({"team/defaults.yaml": defaults, "team/a.yaml": ORDERS, "b.yaml": ORDERS}))
    assert list(found) == ["a"]
    assert "team/defaults.yaml:" in found["a"]


def test_other_yaml_files_are_left_alone(write):
    others = {
        "suites/silver.yaml": "name: silver\nexpectations: []",
        "data/sample.yml": "- {id: 1}\n- {id: 2}",
        "stack.yaml": "Resources: {a: !Ref b, a: c}\n---\nmore: 1",
        "dbt.yml": "sources: []",
        "empty.yaml": "",
        ".git/x.yaml": "[",
        "_old/orders.yaml": ORDERS,
    }
    folder = write({"orders.yaml": ORDERS, **others})
    (folder / "loop").symlink_to(folder)
    project = load_project(folder)
    assert (list(project.pipelines), project.broken) == (["orders"], {})


def test_a_file_with_only_misspelt_keys_is_still_a_pipeline(write):
    assert "did you mean `source`" in faults(write({"a.yaml": "sorce: {}\ntraget: {}"}))["a"]


def test_a_template_makes_a_pipeline_an_item_and_a_bad_item_fails_alone(write):
    body = "source:\n  path: s3://raw/${item}/\ntarget:\n  table: crm.${item}\n  key: id\n"
    items = "for_each:\n  a:\n  b: {target: {key: email}}\n  c: {retries: x}\n"
    folder = write({"crm.yaml": items + body, "erp.yaml": "for_each: [d, e]\nname: load_${item}\n" + body})
    found = load_project(folder).pipelines
    assert {name: (each.target.table, *each.target.key) for name, each in found.items()} == {
        "crm_a": ("crm.a", "id"),
        "crm_b": ("crm.b", "email"),
        "load_d": ("crm.d", "id"),
        "load_e": ("crm.e", "id"),
    }
    assert "crm.yaml:4: retries" in faults(folder)["crm_c"]
    assert all(load_pipeline(folder, name) == each for name, each in found.items())


def test_two_pipelines_with_one_name_are_both_refused(write):
    folder = write({"a/orders.yaml": ORDERS, "b/orders.yml": ORDERS})
    with pytest.raises(ConfigError, match=r"(?s)a/orders\.yaml:1: name.*b/orders\.yml:1: name"):
        load_pipeline(folder, "orders")


def test_two_pipelines_cannot_share_a_bookmarked_job(write):
    shared = ORDERS + "job: {name: theirs}\n"
    found = faults(write({"a.yaml": shared, "b.yaml": shared, "c.yaml": shared + "aws: {region: eu-west-1}"}))
    assert list(found) == ["a", "b"]
    assert "a.yaml:3: job.name: the pipeline b also runs 'theirs', and a job has one bookmark" in found["a"]


def test_a_chain_is_known_in_both_directions(write):
    folder = write(layer("gold", "silver") | layer("silver", "bronze") | layer("bronze") | layer("other"))
    assert [each.name for each in load_pipeline(folder, "gold").upstreams] == ["silver", "bronze"]
    assert [each.name for each in downstream_of(load_pipeline(folder, "bronze"))] == ["silver", "gold"]


def test_chains_that_cannot_run(write):
    cycle = layer("a", "b") | layer("b", "a") | layer("after", "a") | layer("me", "me")
    found = faults(write(cycle | layer("lost", "order") | layer("dry", "orders") | {"orders.yaml": ORDERS}))
    assert "a.yaml:2: source.pipeline: makes a cycle: a ← b ← a" in found["a"]
    assert "cycle" in found["me"]
    assert "names a, which has a fault" in found["after"]
    assert "did you mean `orders`?" in found["lost"]
    assert "orders has no `target.path`" in found["dry"]
    assert "orders" not in found


def test_one_pipeline_is_loaded_without_reading_the_others(write):
    project = load_project(write(layer("silver", "bronze") | layer("bronze") | {"other.yaml": "["}), only="silver")
    assert (sorted(project.pipelines), project.broken) == (["bronze", "silver"], {})


def test_an_unknown_name_or_folder(write):
    folder = write({"orders.yaml": ORDERS})
    with pytest.raises(PermanentError, match="did you mean `orders`"):
        load_pipeline(folder, "order")
    with pytest.raises(PermanentError, match="is not a folder"):
        load_project(folder / "gone")


def test_needs_neither_airflow_nor_aws():
    code = "import sys, airflow_glue_etl.cli.commands.check; print({'airflow', 'botocore'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
