"""What the parts of Glue in one region share."""

import threading
from collections.abc import Callable

from airflow_glue_etl.sandbox.storage import SimulatedS3
from airflow_glue_etl.sandbox.timings import Timings


class Region:
    """`lock` guards the state of all the parts, and `closed` ends their threads."""

    def __init__(self, name: str, storage: SimulatedS3, timings: Timings) -> None:
        self.name = name
        self.account = storage.account_id
        self.storage = storage
        self.timings = timings
        self.lock = threading.RLock()
        self.closed = threading.Event()
        self._threads: list[threading.Thread] = []

    def spawn(self, work: Callable[[], None]) -> threading.Thread:
        thread = threading.Thread(target=work, name="sandbox-glue", daemon=True)
        with self.lock:
            self._threads = [*(other for other in self._threads if other.is_alive()), thread]
            thread.start()
        return thread

    def join(self) -> None:
        for thread in self._threads:
            thread.join(timeout=5)
