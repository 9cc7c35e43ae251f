"""Plays the steps of a history on the product and on the model. It knows of the product only what its messages say."""

import logging
import re
from contextlib import contextmanager

from airflow_glue_etl.airflow_support.compat import AirflowException
from tests.harness import JOB_STEPS, dying
from tests.histories.bucket import Bucket, encode
from tests.histories.model import Delivery, Model, rows_of, without_bad_rows
from tests.histories.routes import ROUTES, TYPES

MOST_STOPS = 10
_USERS_TYPES = {name: TYPES[name] for name in ("amount", "at")}
"""For a table that the user makes. Its types count as declared, and never change."""


class WrongTable(AssertionError):
    pass


class Stuck(AssertionError):
    pass


@contextmanager
def logged_warnings():
    messages, handler = [], logging.Handler(logging.WARNING)
    handler.emit = lambda record: messages.append(record.getMessage())
    logging.getLogger("airflow_glue_etl").addHandler(handler)
    try:
        yield messages
    finally:
        logging.getLogger("airflow_glue_etl").removeHandler(handler)


class Player:
    """`meaning` is what this user takes a rewrite for, if asked; `mends` is whether they put a bad file right."""

    def __init__(self, world, route, settings, meaning="new_delivery", mends=True):
        self.world, self.meaning, self.mends = world, meaning, mends
        self.model, self.bucket, self.route = Model(settings), Bucket(world), ROUTES[route](world)
        self.paths, self.removed, self.under_way = {}, {}, []
        self.stops, self.marks_root, self.has_copy = [], False, False
        self.in_order = True
        """Whether the bucket alone still tells the order of the deliveries, as a new table's journal needs."""
        self.route.configure(settings)

    # The bucket

    def deliver(self, name, file, late=False, path=None):
        """A new file, or new content under a name that has been used. `path` is one that another file has left."""
        if name in self.paths:
            if self.paths[name] != name and "/" not in self.paths[name] and not self.model.pending:
                self.run()  # A file that is renamed and changed between two runs is a new one.
            self.settle() if self.model.rewrite_is_pending else self._read()
        elif late:
            self._list()
        elif path:
            self._read()
        self.removed.pop(name, None)
        self.bucket.put(self.paths.setdefault(name, path or name), file, late)
        self.model.deliver(Delivery(name, (file,)))

    def deliver_parts(self, folder, files, run_half_way=False):
        """A snapshot. In a folder that has been used, it is written under the marker of the last."""
        if folder in self.paths or run_half_way:
            self.settle()
        self.paths[folder] = folder
        for number, file in enumerate(files):
            self.bucket.put(f"{folder}{number:04}_part_00", file)
            if run_half_way and number == 0:
                self.settle()
        if folder or self.marks_root:
            self.bucket.put(f"{folder}_SUCCESS")
        self.model.deliver(Delivery(folder, files))

    def touch(self, name, new_etag=False):
        self._list()
        self.bucket.put(self.paths[name], *self.model.present[name].files, multipart=new_etag)

    def move(self, name, path, new_etag=False):
        self._read() if new_etag else self._list()
        multipart = self.bucket.multipart[self.paths[name]] != new_etag
        self.bucket.put(path, *self.model.present[name].files, multipart=multipart)
        self.bucket.remove(self.paths[name])
        self.paths[name] = path

    def remove(self, name):
        self.settle() if self.model.rewrite_is_pending else self._read()
        self.bucket.remove(self.paths[name])
        self.removed[name] = self.model.present.pop(name)

    def undelete(self, name):
        self.model.present[name] = self.removed.pop(name)
        self.bucket.put(self.paths[name], *self.model.present[name].files)

    # The YAML and the warehouse. A run with nothing new need not notice these, so a delivery follows each.

    def edit(self, **settings):
        self.settle()
        if "table" in settings:
            self.model.lose_table()
        self._set(**settings)

    def drop_table(self, make_again=False, with_our_columns=True):
        self.settle()
        columns = self.route.columns()
        self.world.sql(f"DROP TABLE IF EXISTS {self.route.table}")
        if make_again and columns:
            columns |= _USERS_TYPES
            ours = () if with_our_columns else ("_source_file", "_delivery")
            self._create(self.route.table, {name: kind for name, kind in columns.items() if name not in ours})
        self.model.lose_table()

    def deep_copy(self):
        self.back_up(types={})
        self._replace_table()

    def back_up(self, types=_USERS_TYPES):
        self.settle()
        if columns := self.route.columns():
            self._create(f"{self.route.table}_copy", columns | types)
            values = ", ".join(f'CAST("{n}" AS {types[n]})' if n in types else f'"{n}"' for n in columns)
            self.world.sql(f"INSERT INTO {self.route.table}_copy SELECT {values} FROM {self.route.table}")
        self.has_copy = bool(columns)

    def restore(self):
        self.settle()
        self._replace_table()
        self.model.lose_table()

    def _replace_table(self):
        if self.has_copy:
            self.world.sql(f"DROP TABLE {self.route.table}")
            self.world.sql(f"ALTER TABLE {self.route.table}_copy RENAME TO {self.model.settings.table}")

    def _create(self, table, columns):
        definitions = ", ".join(f'"{name}" {kind}' for name, kind in columns.items())
        self.world.sql(f"CREATE TABLE {table} ({definitions})")

    def _set(self, **settings):
        self._finish_runs()
        self.model.change(**settings)
        self.route.configure(self.model.settings)

    # Runs

    def run(self, bookmark="enable", runs=(0, 0), mishap=None, task=0, point=0, sequel="retry", deferrable=False):
        """`mishap` is `kill` or `overlap` in that task, or `job dies`. `sequel` is `retry`, `clear` or `abandon`."""
        conf = self._conf(bookmark, *runs)
        run = self.route.dag_run(self.route.first, deferrable or mishap == "overlap", **conf)
        if mishap:
            *earlier, last = run.tasks[: task + 1]
            self.world.job_dies_after = JOB_STEPS[point % len(JOB_STEPS)] if mishap == "job dies" else None
            if not any(self._error(each.run) for each in earlier):
                with dying(self.world, point if mishap == "kill" else None):
                    self._error(last.step if mishap == "overlap" else last.run)
            self.world.job_dies_after = None
        if mishap == "overlap":
            self.under_way.append(run)
        elif "until" in conf:  # a range reads only some of the files, and may be refused
            self._error(run.finish)
        elif sequel != "abandon":
            if sequel == "clear":
                run.clear()
            self._see_through(run, conf)

    def settle(self):
        if self.under_way or self.model.pending:
            self._finish_runs()
            self.run()

    def _conf(self, bookmark, first, last):
        if bookmark not in ("range", "rewind"):
            return {} if bookmark == "enable" else {"bookmark": bookmark}
        if not (ids := self.route.job_run_ids()):
            return {}
        first, last = sorted([first % len(ids), last % len(ids)])
        if bookmark == "range":
            return {"bookmark": "pause", "run": ids[first], "until": ids[last]}
        return {"bookmark": "rewind", "run": ids[first]}

    def _list(self):
        """Files that no run has seen are ordered by their time, so a run must see them before that changes."""
        self._run_tasks(1)

    def _read(self):
        """The promise ends at a file that is replaced before any job has read it. Its batch may well be pending."""
        self.settle() if self.model.lost_table else self._run_tasks(2)

    def _run_tasks(self, count):
        if self.model.pending:
            tasks = self.route.dag_run(self.route.first).tasks
            if len(tasks) == 1 or any(self._error(task.run) for task in tasks[:count]):
                self.settle()

    def _finish_runs(self):
        while self.under_way:
            self._error(self.under_way.pop(0).finish)

    @staticmethod
    def _error(action):
        try:
            action()
        except AirflowException as error:
            return str(error) or repr(error)
        return None

    def _see_through(self, run, conf):
        """Do as each error says, until every pipeline is green and the table is the model's."""
        conf, last = dict(conf), len(self.route.others)
        for place in range(last + 1):
            run, stops = run or self._new_run(place, conf), []
            while message := self._outcome(run, last=place == last):
                stops.append(message), self.stops.append(message)
                if len(stops) > MOST_STOPS or stops.count(message) > 2:
                    raise Stuck(f"Following the advice does not help: {message}")
                conf |= self._follow(message, conf)
                run = self._new_run(place, conf)
            run, conf = None, {}

    def _new_run(self, place, conf):
        return self.route.dag_run([self.route.first, *self.route.others][place], **conf)

    def _outcome(self, run, last):
        """The error or the notice that the user has to act on, if any."""
        before = self.route.rows()
        with logged_warnings() as warnings:
            error = self._error(run.finish)
            if error and re.search("The job died|changed while|replaced while", error):
                error = self._error(run.finish)
        found = self.route.rows()
        if error:
            if found != before and found not in self.model.tables_on_the_way():
                raise WrongTable(f"A red run changed the table to {self._show(found)}\nIts error: {error}")
            return error
        if last and self.model.confirm(found):
            if not self.route.tables_agree():
                raise WrongTable("The table in S3 is not the model's.")
            return None
        notice = next((message for message in warnings if "made by other rules" in message), None)
        if last and not notice:
            expected = "\nor".join(dict.fromkeys(self._show(rows) for _, rows in self.model.tables())) or " a stop"
            raise WrongTable(f"A green run left{self._show(found)}\nThe model has{expected}")
        return notice

    def _follow(self, message, conf):
        """Take a way out that the message offers. Gives the next run's conf."""
        settings, pending = self.model.settings, self.model.pending
        untyped = {name for name in TYPES if f"columns.{name}" in message} - set(settings.declared)
        if "on_rewrite" in message and not settings.on_rewrite and self.model.rewrite_is_pending:
            self._set(on_rewrite=self.meaning)
        elif "on_rewrite" in message and not settings.on_rewrite and self.model.taken_as:
            self._set(on_rewrite=self.model.taken_as)  # Under new rules, an old rewrite's meaning may matter.
        elif "optional" in message and not settings.optional:
            self._set(optional=True)
        elif untyped and ("transform" in message or not (self.mends or settings.quarantine)):
            self._set(declared=tuple(sorted({*settings.declared, *untyped})))
        elif re.search("on_bad_rows|max_bad_rows", message):
            named = [
                each for each in pending if self.paths[each.name] in message and each in self.model.present.values()
            ]
            if not (self.mends and any(map(self._mend, named))):
                self._set(**{"max_bad_rows": "100%"} if "max_bad_rows" in message else {"quarantine": True})
        elif re.search("drop the table,? and run", message) and self.route.columns():
            self._finish_runs()
            self.world.sql(f"DROP TABLE {self.route.table}")
            self.model.lose_table()
            conf.pop("accept", None)
            then = message.partition("and run with")[2].partition(".")[0]
            return self._follow(then, conf) if then else {}
        elif re.search("is older.*deliver a newer snapshot", message) and self.mends:
            self._deliver_newer_snapshot()
        elif "target.version" in message and self.route.others and not settings.version:
            self._set(version=True)
            self._error(self._new_run(0, {"bookmark": "reset"}).finish)
            return {"bookmark": "reset"}
        elif "then run the other pipelines" in message:
            for each in {"accept": True}, {"accept": True, "bookmark": "reset"}:
                for place in range(len(self.route.others) + 1):
                    self._error(self._new_run(place, each).finish)
        elif "accept" in message and not conf.get("accept"):
            self.model.accepted |= self.model.known
            return {"accept": True}
        elif '"reset"' in message:
            conf.pop("run", None)
            return {"bookmark": "reset"}
        elif "write _SUCCESS" in message and "" in self.paths and not self.marks_root:
            self.marks_root = True
            self.bucket.put("_SUCCESS")
        else:
            raise Stuck(f"The error offers no way out: {message}")
        return {}

    def _deliver_newer_snapshot(self):
        highest = max(row.version for each in self.model.known for row in rows_of(each, self.model.settings))
        name, like = f"newer_{len(self.stops)}", [*self.model.present.values()][-1].files[0]
        rows = [{"id": key, "shop": "n", "value": name, "at": str(highest)} for key in "123"]
        self.deliver(name, like.with_rows(rows))

    def _mend(self, delivery):
        file = without_bad_rows(delivery.files[0], self.model.settings)
        if len(delivery.files) > 1 or encode(file) in self.bucket.seen:
            return False
        self._finish_runs()
        self.in_order = False
        self.bucket.put(self.paths[delivery.name], file)
        self.model.mend(Delivery(delivery.name, (file,)))
        return True

    @staticmethod
    def _show(rows):
        lines = sorted("|".join("" if cell is None else str(cell) for cell in row) for row in rows.elements())
        return "".join(f"\n    {line}" for line in lines or ["no rows"])
