"""Makes up a history from a seed, playing each step as it goes, and writes it down as Python that plays it again."""

import inspect
import random
from dataclasses import replace

from tests.histories.bucket import encode
from tests.histories.model import ONLY_IF_DECLARED, PLAIN, UNREADABLE, File, Settings
from tests.histories.player import Player

BOOKMARKS = ["enable"] * 7 + ["pause", "range", "rewind", "reset", "reset", "disable"]
QUERIES = [None, "new keys", "no op"]


def play(world, seed, spark=False):
    author = Author(world, seed, spark)
    try:
        author.write()
    except Exception as error:
        stops = [f"# stopped: {message}" for message in author.player.stops]
        error.add_note("\n".join([f"\nHistory {seed}:", *author.script, *stops]))
        raise
    return author


class Author:
    def __init__(self, world, seed, spark, player=Player):
        self.random = random.Random(seed)
        self.route = self.pick(["s3", "spark"] if spark else ["pipeline"] * 7 + ["operator"] * 2 + ["shared"])
        settings = self.settings()
        self.unloads = settings.mode == "snapshot" and self.chance(0.2)
        # These keep their table and their name, as otherwise the types may be guessed afresh from other values.
        self.drifts = self.route not in ("s3", "shared") and settings.format != "parquet" and self.chance(0.25)
        # A pipeline leaves alone a column that only another one loads, which the model does not follow.
        self.notes = self.pick([0, 1, 1, 1] if self.route == "shared" else [0, 0.5, 0.5, 1])
        self.number, self.lines, self.files = 0, [], []
        arguments = (self.route, settings, self.pick(["correction", "new_delivery"]), self.chance(0.6))
        self.script = [f"player = Player(world, {', '.join(map(repr, arguments))})"]
        self.player = player(world, *arguments)
        self.model = self.player.model

    def pick(self, choices):
        return self.random.choice(list(choices))

    def chance(self, share):
        return self.random.random() < share

    def do(self, step, *arguments, **options):
        method = getattr(self.player, step)
        defaults = {name: each.default for name, each in inspect.signature(method).parameters.items()}
        shown = [f"{name}={value!r}" for name, value in options.items() if value != defaults.get(name, ...)]
        self.script.append(f"player.{step}({', '.join([*map(repr, arguments), *shown])})")
        method(*arguments, **options)

    def write(self):
        self.deliver()
        if self.route == "shared":
            self.do("deliver", self.name("other/"), self.file())
        changes = self.changes()
        for _ in range(self.random.randint(3, 4 if self.route in ("s3", "spark") else 6)):
            if self.chance(0.5):
                self.run()
            while self.random.choices(list(changes), list(changes.values()))[0]() is False:
                pass
        self.do("settle")
        self.do("run", bookmark="reset" if self.route != "operator" and self.chance(0.2) else "enable")

    def changes(self):
        """Each with its weight. One that does not suit the history so far gives False."""
        if self.unloads:
            return {self.deliver: 3, self.change_warehouse: 1}
        if self.route == "shared":
            return {self.deliver: 8, self.touch: 1, self.change_warehouse: 1}
        bucket = {self.deliver: 7, self.late: 1, self.touch: 2, self.move: 2, self.copy: 1, self.rewrite: 4}
        bucket |= {self.remove: 2, self.undelete: 4, self.deliver_old_snapshot: 8}
        others = (
            {self.drift: 12, self.declare: 4}
            if self.drifts
            else {self.edit: 5 if self.model.settings.name != "first" else 3, self.change_warehouse: 3}
        )
        return bucket | {self.edit_rules: 4} | others

    # Settings

    def settings(self):
        declared = tuple(name for name in ("id", "at", *PLAIN) if self.chance(0.5))
        settings = Settings(
            declared=declared,
            optional=self.chance(0.6),
            quarantine=self.chance(0.4),
            on_rewrite=self.pick([None, None, "correction", "new_delivery"]),
            format=self.pick(["csv", "csv", "csv", "json", "parquet"]),
            retention_days=self.pick([7, 7, 0]),
            key=self.pick([("id",), ("id",), ("id", "shop")]),
            drop=self.pick([(), (), ("op",), ("note",)]),
            filter=self.route == "spark" and self.chance(0.5),
            sql=self.pick(QUERIES) if self.route == "spark" else None,
            spares=self.route != "s3",
        )
        return replace(settings, rename="note" not in settings.drop and self.chance(0.2), **self.mode())

    def mode(self):
        modes = {"shared": ["upsert", "upsert", "append"], "s3": ["upsert", "append", "snapshot"]}
        mode = self.pick(modes.get(self.route, ["upsert", "upsert", "upsert", "append", "append", "snapshot", "scd2"]))
        feed, in_redshift = mode in ("upsert", "scd2"), self.route != "s3"
        version = (feed or (mode == "snapshot" and in_redshift)) and self.chance(0.5)
        deletes = feed and in_redshift and self.chance(0.5)
        first_stays = self.route == "pipeline" and (mode == "upsert" or (mode == "snapshot" and not version))
        insert_only = ("amount",) if first_stays and self.chance(0.3) else ()
        return {"mode": mode, "version": version, "deletes": deletes, "insert_only": insert_only}

    # Data

    def name(self, folder="", suffix=None):
        self.number += 1
        return f"{folder}{self.number:03}{suffix or '.' + self.model.settings.format}"

    def file(self, ids=(1, 2, 3), rows=None, old=False):
        """Never the bytes of an earlier file, which would be that file moved."""
        settings = self.model.settings
        names = ["id", "shop", "value", "at", "op", *PLAIN, *["note"] * self.chance(self.notes)]
        if rows is None:
            count = self.pick([0, 1, 1, 2, 2, 3, 3, 4] if self.files and len(ids) > 2 else [2, 3])
            rows = [self.row(ids) for _ in range(count)]
            if settings.mode == "snapshot" or settings.insert_only:
                rows = list({row["id"]: row for row in rows}.values())
            if settings.dated_snapshots and not old:
                rows = [row | {"at": str(len(self.files) + 3)} for row in rows]
            if rows and self.chance(0.2):
                rows[-1] = self.spoil(rows[-1])
        if self.chance(0.2):
            self.random.shuffle(names)
        form = self.pick([",", ",", ",", ";", "gzip"]) if settings.format == "csv" else settings.format
        file = File("|".join(names), form=form).with_rows(rows)
        if encode(file) in {*map(encode, self.files), *self.player.bucket.seen}:
            return self.file(ids)
        self.files.append(file)
        return file

    def row(self, ids):
        settings = self.model.settings
        if (earlier := [row for row in self.lines if int(row["id"]) in ids]) and self.chance(0.3):
            return self.pick(earlier)
        row = {"id": str(self.pick(ids)), "shop": self.pick("nns"), "op": self.pick("UUUD")}
        if not (settings.deletes and row["op"] == "D" and self.chance(0.4)):
            row |= {"value": self.pick("abc"), "at": self.pick([*"112233", ""]), "note": self.pick(["x", "y", ""])}
            for name, plain in PLAIN.items():
                row[name] = self.pick([*plain, "", *(ONLY_IF_DECLARED[name] if name in settings.declared else ())])
        self.lines.append(row)
        return row

    def spoil(self, row):
        """A guess takes any value of the first run, so only a declared column has bad values."""
        settings = self.model.settings
        faults = [{name: UNREADABLE} for name in ("amount", "day") if name in settings.declared]
        if settings.mode != "snapshot":  # where a row with no key might be any of the stored ones
            faults += [{"id": ""}, *[{"excess": "|1|2"}] * (settings.format != "parquet")]
        return row | self.pick(faults or [{}])

    # The bucket

    def single_files(self):
        return [name for name in self.model.present if name and not name.endswith("/")]

    def deliver(self):
        if self.unloads or (self.model.settings.mode == "snapshot" and self.chance(0.4)):
            newest = [name for name in list(self.player.paths)[-1:] if name.endswith("/") and self.player.in_order]
            folder = "" if self.unloads else self.pick([*newest, *newest, self.name(suffix="/")])
            marked = bool(self.player.paths) and (bool(folder) or self.player.marks_root)
            parts = (self.file(ids=(1, 2)), self.file(ids=(3, 4)))
            self.do("deliver_parts", folder, parts, run_half_way=marked and self.chance(0.5))
        else:
            other = self.route == "shared" and self.files and self.chance(0.4)
            self.do("deliver", self.name("other/" if other else ""), self.file())

    def deliver_old_snapshot(self):
        return self.model.settings.dated_snapshots and self.do("deliver", self.name(), self.file(old=True))

    def drift(self):
        """A value of another kind, in a column whose type has been guessed."""
        self.do("settle")
        settings = self.model.settings
        if not (guessed := [name for name in PLAIN if name not in settings.declared and self.model.has_values(name)]):
            return False
        name, newest = self.pick(guessed), {"at": str(len(self.files) + 3)} if settings.dated_snapshots else {}
        rows = [self.row((key,)) | newest for key in (1, 2, 3)]
        rows[self.random.randrange(3)][name] = self.pick(ONLY_IF_DECLARED[name])
        return self.do("deliver", self.name(), self.file(rows=rows))

    def late(self):
        self.disturb("deliver", self.name(), self.file(), late=True)

    def disturb(self, step, *arguments, **options):
        self.player.in_order = False
        self.do(step, *arguments, **options)

    def touch(self):
        names = [name for name in self.single_files() if not name.startswith("other/")]
        return bool(names) and self.disturb("touch", self.pick(names), new_etag=self.chance(0.5))

    def move(self):
        if not (names := self.single_files()):
            return False
        name = self.pick(names)
        path, folder = self.player.paths[name], self.model.settings.mode != "snapshot"  # it would be one snapshot
        new_path = self.name("archive/" if folder else "old_", f"/{path}" if folder else f"_{path}")
        self.disturb("move", name, new_path, new_etag=self.chance(0.3))
        return self.chance(0.6) or self.do("deliver", self.name(), self.file(), path=path)

    def copy(self):
        files = [self.model.present[name].files[0] for name in self.single_files()]
        if not (files := [file for file in files if self.files.count(file) == 1]):
            return False
        self.files.append(self.pick(files))
        return self.do("deliver", self.name(), self.files[-1])

    def rewrite(self):
        """Also the reuse of a removed file's name."""
        known = self.player.removed | {name: self.model.present[name] for name in self.single_files()}
        settings = self.model.settings
        # A correction may uncover older rows, which are beyond reach once their files are gone.
        uncovers = settings.mode != "append" and (settings.on_rewrite or self.player.meaning) == "correction"
        # A corrected snapshot's new versions would make those after it look old.
        if not known or (uncovers and self.model.gone) or settings.dated_snapshots:
            return False
        name = self.pick(known)
        old, new = known[name].files[0], self.file()
        if self.chance(0.4):
            names = old.header.split("|")
            rows = [dict(zip(names, line.split("|"), strict=False)) for line in old.lines]
            grown = [*rows, self.row((5,))]
            new = self.file(rows=self.pick([grown, [*grown[:-2], grown[-2:][0] | {"value": "mended"}]]))
        return self.disturb("deliver", name, new)

    def remove(self):
        names = self.single_files()
        return len(names) > 1 and self.disturb("remove", self.pick(names))

    def undelete(self):
        """Not a file whose rows a table may have lost, as the model has forgotten its place."""
        names = [name for name, file in self.player.removed.items() if self.model.surely_has(file)]
        return bool(names) and self.disturb("undelete", self.pick(names))

    # The YAML and the warehouse

    def edit_rules(self):
        """Only while every file is there, as the rows of one that is gone stay as the old rules made them."""
        if self.model.gone:
            return False
        self.do("settle")
        settings = self.model.settings
        edits = [self.mode(), {"key": ("id", "shop") if settings.key == ("id",) else ("id",)}]
        if settings.mode in ("upsert", "scd2") and not settings.insert_only:
            edits += [{"version": not settings.version}, {"deletes": not settings.deletes and self.route != "s3"}]
        if settings.mode == "snapshot" and self.route != "s3" and not settings.insert_only:
            edits.append({"version": not settings.version})
        if self.route == "spark":
            edits += [{"sql": each} for each in QUERIES] * 2
        if not settings.rename:
            edits.append({"drop": self.pick([(), ("op",), ("note",)])})
        if self.route in ("spark", "s3"):
            edits += [{"filter": not settings.filter}] * 3
        edit = {name: value for name, value in self.pick(edits).items() if value != getattr(settings, name)}
        unfit = edit.get("mode") == "snapshot" and any("/" in path for path in self.player.paths.values())
        if not edit or unfit:
            return False
        self.do("edit", **edit)
        self.deliver()
        return self.do("run", bookmark="enable" if self.route == "operator" else self.pick(["enable", "reset"]))

    def declare(self):
        """Rows that a guess put in quarantine stay there until their files are read again."""
        if self.model.gone or self.route == "operator":
            return False
        self.do("edit", declared=tuple(sorted({*self.model.settings.declared, *PLAIN})))
        return self.do("run", bookmark="reset")

    def edit(self):
        self.do("settle")
        settings = self.model.settings
        edits = [{"declared": tuple(sorted({*settings.declared, *PLAIN}))}]
        if not self.model.gone:
            edits.append({"on_rewrite": self.pick(["correction", "new_delivery"])})
        if self.route == "pipeline" or (self.route == "operator" and self.player.in_order and not self.model.gone):
            edits.append({"table": f"orders_{self.number}"})
        if self.route == "pipeline":
            edits += [{"name": name} for name in ("first", "second", "third") if name != settings.name] * 2
        self.do("edit", **self.pick(edits))
        self.deliver()

    def change_warehouse(self):
        if self.chance(0.3):
            self.do("deep_copy")
        elif self.chance(0.3):
            self.do("back_up"), self.deliver(), self.do("restore")
        else:
            self.do("drop_table", make_again=self.chance(0.6), with_our_columns=self.chance(0.5))
        if self.route == "shared":
            self.do("deliver", self.name(), self.file())
            self.do("deliver", self.name("other/"), self.file())
        else:
            self.deliver()

    # Runs

    def run(self):
        options = {"deferrable": self.chance(0.3)}
        if self.route != "operator":
            options["bookmark"] = self.pick(BOOKMARKS)
        if options.get("bookmark") in ("range", "rewind"):
            options["runs"] = (self.random.randrange(9), self.random.randrange(9))
        if mishap := self.pick([None, None, "kill", "kill", "overlap", "job dies"]):
            options |= {"mishap": mishap, "task": 1 if mishap == "job dies" else self.random.randrange(3)}
            options |= {"point": self.random.randrange(23), "sequel": self.pick(["retry", "clear", "abandon"])}
        self.do("run", **options)
