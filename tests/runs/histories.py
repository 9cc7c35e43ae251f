"""Random histories of deliveries and mishaps, and a plain model of the table that the files alone should give."""

from contextlib import suppress
from itertools import groupby

from hypothesis import strategies as st

from airflow_glue_etl.airflow_support.compat import AirflowException, AirflowFailException
from tests.harness import JOB_STEPS, csv, dying

HEADER = "id,value,at"
GONE = "gone"
TARGETS = [
    {"mode": "upsert"},
    {"mode": "upsert", "version": "at"},
    {"mode": "upsert", "delete_when": f"value = '{GONE}'"},
    {"mode": "upsert", "version": "at", "delete_when": f"value = '{GONE}'"},
    {"mode": "append"},
    {"mode": "snapshot"},
    {"mode": "scd2", "delete_when": f"value = '{GONE}'"},
    {"mode": "scd2", "version": "at", "delete_when": f"value = '{GONE}'"},
]

_pick = st.integers(0, 20)
_rows = st.lists(st.tuples(st.integers(1, 3), st.sampled_from(["a", "b", GONE]), st.integers(1, 2)), max_size=4)
_change = st.tuples(st.sampled_from(["deliver", "deliver", "late", "rewrite", "remove", "nothing"]), _pick, _rows)
_bookmark = st.tuples(
    st.sampled_from(["enable", "enable", "pause", "range", "rewind", "reset", "disable"]), _pick, _pick
)
_mishap = st.one_of(
    st.tuples(st.sampled_from(["none", "skip", "overlap", "overlap"]), st.integers(0, 2), st.just(0)),
    st.tuples(st.just("kill"), st.integers(0, 2), st.integers(0, 22)),
    st.tuples(st.just("job dies"), st.just(1), st.integers(0, len(JOB_STEPS) - 1)),
)
_sequel = st.sampled_from(["retry", "abandon", "clear"])
histories = st.lists(st.tuples(_change, _bookmark, _mishap, _sequel, st.booleans()), min_size=2, max_size=5)


def model(target, deliveries):
    """`deliveries` are (file, rows), in order."""
    mode, versioned = target["mode"], "version" in target
    if mode == "append":
        return sorted(row for rows in dict(deliveries).values() for row in rows)
    if mode == "snapshot":
        deliveries = deliveries[-1:]
    timelines = {}
    for place, (_, rows) in enumerate(deliveries):
        for row in rows:
            timelines.setdefault(row[0], {})[row[2] if versioned else place] = row

    def is_deletion(row):
        return "delete_when" in target and row[1] == GONE

    table = []
    for _, timeline in sorted(timelines.items()):
        versions = [row for row, _ in groupby(timeline[moment] for moment in sorted(timeline))]
        if mode == "scd2":
            table += [(*row, place == len(versions)) for place, row in enumerate(versions, 1) if not is_deletion(row)]
        elif not is_deletion(versions[-1]):
            table.append(versions[-1])
    return table


class Player:
    def __init__(self, world, target):
        self.world, self.target = world, target
        self.deliveries, self.present, self.under_way = [], {}, []
        world.configure(target, columns={"id": "bigint", "value": "varchar", "at": "bigint"})
        self.deliver("000.csv", [(1, "a", 1)])

    def play(self, history):
        for change, bookmark, mishap, sequel, deferrable in history:
            self.change(*change)
            self.run(self.conf(*bookmark), mishap, sequel, deferrable)
        for run in self.under_way:
            self.finish(run)
        self.world.run(accept=True)
        self.compare()

    def deliver(self, name, rows, late=False):
        self.world.deliver(name, csv(*rows, header=HEADER), late)
        self.deliveries.append((name, rows))
        self.present[name] = rows

    def change(self, kind, pick, rows):
        fresh, old = f"{len(self.deliveries):03}.csv", sorted(self.present)[pick % len(self.present)]
        if kind == "deliver":
            self.deliver(fresh, rows)
        elif kind == "late":
            self.world.dag_run().crawl.run()  # files that no run has seen are ordered by time, not by arrival
            self.deliver(fresh, rows, late=True)
        elif (kind == "rewrite" and rows != self.present[old]) or (kind == "remove" and len(self.present) > 1):
            # The promise ends at a file that is replaced before any job has read it. Its batch may well be pending.
            reader = self.world.dag_run(bookmark="pause" if pick % 2 else "enable")
            reader.crawl.run(), reader.transform.run()
            if kind == "rewrite":
                self.deliver(old, rows)
            else:
                self.world.remove(old)
                del self.present[old]

    def conf(self, action, first, last):
        if action not in ("range", "rewind"):
            return {"bookmark": action}
        ids = []
        with suppress(self.world.glue.exceptions.EntityNotFoundException):
            ids = [run["Id"] for run in self.world.job_runs()]
        if not ids:
            return {}
        first, last = sorted([first % len(ids), last % len(ids)])
        if action == "range":
            return {"bookmark": "pause", "run": ids[first], "until": ids[last]}
        return {"bookmark": "rewind", "run": ids[first]}

    def run(self, conf, mishap, sequel, deferrable):
        kind, task, point = mishap
        if kind == "skip":
            return
        run = self.world.dag_run(deferrable or kind == "overlap", accept=True, **conf)
        self.world.job_dies_after = JOB_STEPS[point] if kind == "job dies" else None
        try:
            for earlier in run.tasks[:task]:
                earlier.run()
            with dying(self.world, point if kind == "kill" else None):
                run.tasks[task].step() if kind == "overlap" else run.tasks[task].run()
        except AirflowException as error:
            self.expect(error, run)
        self.world.job_dies_after = None
        if kind == "overlap":
            self.under_way.append(run)
        elif sequel != "abandon":
            if sequel == "clear":
                run.clear()
            if self.finish(run) and "until" not in conf:
                self.compare()  # a green run has loaded every file that it saw

    def finish(self, run):
        for _ in range(2):
            try:
                return run.finish()
            except AirflowException as error:
                self.expect(error, run)
        return None

    @staticmethod
    def expect(error, run):
        refused_range = isinstance(error, AirflowFailException) and "until" in run.conf and "rewind" in str(error)
        if not refused_range and "The job died" not in str(error):
            raise error

    def compare(self):
        if self.target["mode"] == "scd2":
            found = [(key, *rest) for key, _, *rest in self.world.rows('id, _valid_from, value, "at", _is_current')]
        else:
            found = self.world.rows('id, value, "at"') if self.world.sql(self.table_exists) else []
        assert found == model(self.target, self.deliveries), "The table is wrong."

    @property
    def table_exists(self):
        return f"SELECT 1 FROM svv_tables WHERE table_schema = '{self.world.name}' AND table_name = 'orders'"
