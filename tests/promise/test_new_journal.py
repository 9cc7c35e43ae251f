"""A pipeline that is renamed, or renamed back, carries on where the last one to load its source left off."""

import pytest

from airflow_glue_etl.runtime.store.retention import discard

APPEND = {"mode": "append"}


def rename(story, name, source=(), **target):
    return story.set(source, {"name": story.world.name + name}, **target)


def test_a_removed_file_keeps_its_place(story):
    story.load("jan.csv", "1,old").load("feb.csv", "1,new").world.remove("jan.csv")
    rename(story, "b").run()
    assert story.put("jan.csv", "1,old").run() == "1,new"


def test_a_removed_files_name_does_not_take_its_appended_rows_away(story):
    story.set(**APPEND).load("orders.csv", "1,a").load("other.csv", "2,b").world.remove("orders.csv")
    rename(story, "b", **APPEND).run()
    story.put("orders.csv", "3,c").stops("on_rewrite")
    assert rename(story, "b", {"on_rewrite": "new_delivery"}, **APPEND).run() == "1,a 2,b 3,c"


def test_a_file_that_is_overwritten_before_the_first_job_does_not_pass_for_the_loaded_one(story):
    story.set(**APPEND).load("a.csv", "1,a")
    run = rename(story, "b", {"on_rewrite": "new_delivery"}, **APPEND).world.dag_run()
    run.crawl.run()
    story.put("a.csv", "2,b")
    run.finish()
    assert story.run() == "1,a 2,b"


def test_an_older_snapshot_does_not_come_back_once_the_newest_is_removed(story):
    story.set(mode="snapshot").load("mon.csv", "1,mon").load("tue.csv", "1,tue").world.remove("tue.csv")
    assert rename(story, "b", mode="snapshot").run() == "1,tue"


@pytest.mark.parametrize("cure", ["remove", "exclude"])
def test_a_discarded_file_is_not_loaded_unasked(story, cure):
    store = story.load("a.csv", "1,a").put("b.csv", "1,unwanted").seal().world.store
    discard(store, store.batch_ids()[-1], "unwanted", "the test")
    rename(story, "b").stops(r"b\.csv was discarded.*Remove it.*source\.exclude")
    story.world.remove("b.csv") if cure == "remove" else rename(story, "b", {"exclude": ["b.csv"]})
    assert story.run() == "1,a"


@pytest.mark.parametrize(("cure", "table"), [("run", "1,a 2,b 3,c"), ("delete", "1,a 3,c")])
def test_a_pending_batch_whose_file_is_gone_is_not_left_behind(story, cure, table):
    store = story.load("a.csv", "1,a").put("b.csv", "2,b").seal().world.store
    manifest = store.manifest_url(store.batch_ids()[-1])
    story.put("c.csv", "3,c").seal().world.remove("b.csv")
    rename(story, "b").stops(f"b.csv.*not been loaded.*delete {manifest}")
    story.set().run() if cure == "run" else store.objects.delete(manifest, [manifest])
    assert rename(story, "b").run() == table


@pytest.mark.parametrize("target", [{}, APPEND, {"mode": "scd2"}])
def test_going_back_to_the_old_name_changes_nothing(story, target):
    story.set(**target).load("jan.csv", "1,jan")
    rename(story, "b", **target).load("feb.csv", "1,feb").load("mar.csv", "1,mar")
    table = story.copy("feb.csv", "done/feb.csv").run()
    assert story.set(**target).run() == story.run(bookmark="reset") == table
    story.load("apr.csv", "2,apr").copy("apr.csv", "apr_done.csv").copy("mar.csv", "mar.csv", etag=True)
    assert rename(story, "b", **target).run() == f"{table} 2,apr"


def test_going_back_does_not_go_through_the_snapshots_in_between_again(story):
    rules = {"mode": "snapshot", "insert_only": ["value"]}
    story.set(**rules).load("1.csv", "1,a 2,a")
    rename(story, "b", **rules).load("2.csv", "1,b 2,b 3,b").load("3.csv", "1,c 2,c 3,c").world.remove("2.csv")
    assert story.set(**rules).run() == "1,a 2,a 3,b"


def test_the_rules_go_with_the_table(story):
    story.set(**APPEND).load("1.csv", "1,a").load("2.csv", "1,b")
    assert rename(story, "b").run() == "1,b"
    story.set(**APPEND).stops("mode was upsert and is now append.*reset")
    assert story.run(bookmark="reset") == "1,a 1,b"


@pytest.mark.parametrize(("target", "table"), [({}, "1,new"), (APPEND, "1,new 1,old")])
@pytest.mark.parametrize("by_operator", [False, True])
def test_a_source_that_moves_together_with_its_journal_is_not_loaded_again(story, target, table, by_operator):
    def run(name):
        if by_operator:
            story.world.merge(**({"mode": "append", "key": ()} if target else {})).run()
            return story.table()
        return rename(story, name, **target).run()

    story.put("z.csv", "1,old"), run("a"), story.put("a.csv", "1,new"), run("a")
    story.copy("a.csv", "raw2/a.csv", keep=True, etag=True).copy("z.csv", "raw2/z.csv", keep=True)
    story.world.source = story.world.source.replace("raw", "raw2")
    assert run("b") == table


def test_another_sources_files_with_the_same_names_and_sizes_are_new(story):
    story.set({"path": story.world.source + "north/"}, **APPEND).load("north/a.csv", "1,a").put("south/a.csv", "2,b")
    assert rename(story, "b", {"path": story.world.source + "south/"}, **APPEND).run() == "1,a 2,b"


def test_a_table_that_is_restored_after_a_rename_does_not_lack_a_removed_files_rows_unasked(story):
    story.set(**APPEND).load("a.csv", "1,a").back_up().load("b.csv", "2,b").world.remove("b.csv")
    rename(story, "b", **APPEND).run()
    story.put_back().put("c.csv", "3,c").stops("Put those files back.*accept")
    assert story.put("b.csv", "2,b").run() == "1,a 2,b 3,c"


def test_a_table_that_the_operator_had_is_loaded_again_once_it_is_dropped(story):
    story.put("a.csv", "1,a").world.merge().run()
    story.run(), story.world.sql(f"DROP TABLE {story.world.table}")
    assert story.put("b.csv", "2,b").run() == "1,a 2,b"


@pytest.mark.parametrize(("cure", "table"), [("allow", "1,new"), ("accept", "1,old")])
def test_a_role_that_cannot_read_the_old_names_folder_does_not_go_by_file_times_unasked(story, cure, table):
    world = story.load("jan.csv", "1,old").load("feb.csv", "1,new").copy("jan.csv", "jan.csv").world
    world.faults.add("s3", "GetObject", "deny", times=None, match=f"etl/{world.name}/")
    rename(story, "b").stops(f"etl/{world.name}/ has loaded this table.*s3:GetObject.*accept")
    if cure == "allow":
        world.faults.clear()
    assert story.run(accept=cure == "accept") == table


@pytest.mark.parametrize("name", ["", "b"])
def test_file_times_do_not_decide_unasked_once_the_staging_folder_is_deleted(story, name):
    world = story.load("jan.csv", "1,old 2,old").load("feb.csv", "1,new").copy("jan.csv", "jan.csv").world
    world.store.objects.delete_under(world.store.root)
    story.put("mar.csv", "2,new").world.cloud.backdate(world.bucket, "raw/mar.csv", -60)
    rename(story, name).stops("was kept in .* is gone.*Remove or exclude.*accept").world.remove("jan.csv")
    assert story.run(accept=True) == "1,new 2,new"


def test_parts_that_were_replaced_under_the_old_name_are_not_asked_for(story):
    world = story.set(**APPEND).put("a/part-0-ab.csv", "1,a").load("b/part-0-ab.csv", "2,a").world
    for key, folder in enumerate("ab", 1):
        world.remove(f"{folder}/part-0-ab.csv"), story.put(f"{folder}/part-0-cd.csv", f"{key},b")
    story.stops("directly in .*raw/a/ or .*raw/b/, and run").world.sql(f"DELETE FROM {world.table}")
    story.run(accept=True), rename(story, "b", **APPEND).run(), world.sql(f"DROP TABLE {world.table}")
    assert story.put("c.csv", "3,c").run() == "1,b 2,b 3,c"


@pytest.mark.parametrize(("cure", "table"), [("remove", "1,a 2,b"), ("accept", "1,a 1,a 2,b")])
def test_a_new_name_for_a_copy_in_a_numbered_folder_does_not_double_its_rows_unasked(story, cure, table):
    first, second = ({"path": f"{story.world.source}v{number}/"} for number in (1, 2))
    story.set(first, **APPEND).load("v1/a.csv", "1,a").copy("v1/a.csv", "v2/a.csv").put("v2/b.csv", "2,b")
    rename(story, "b", second, **APPEND).stops("would double them.*remove the files.*accept")
    if cure == "remove":
        story.world.remove("v2/a.csv")
    assert story.run(accept=cure == "accept") == table


def test_buckets_whose_names_differ_in_a_number_are_no_series(story):
    world = story.put("a.csv", "1,a").world
    world.merge(mode="append", key=()).run()
    world.s3.create_bucket(Bucket=f"{world.bucket}0")
    world.s3.copy_object(Bucket=f"{world.bucket}0", Key="raw/a.csv", CopySource=f"{world.bucket}/raw/a.csv")
    world.merge(source=f"s3://{world.bucket}0/raw/", mode="append", key=()).run()
    assert story.table() == "1,a"
