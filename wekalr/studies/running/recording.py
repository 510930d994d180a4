"""Turning finished tasks into the store's records."""

import math
import threading
from collections.abc import Iterable

from wekalr._version import __version__
from wekalr.studies.running.jobs import Result
from wekalr.studies.running.store import Store
from wekalr.studies.running.tasks import Task

# A write waits for the disk longer than a quick task takes. A kill loses at most this much work.
_MOST_UNWRITTEN_SECONDS = 1


class Recorder:
    """Writes the results of any thread, the last ones on leaving its `with` block."""

    def __init__(self, store: Store, seed: int) -> None:
        self._store = store
        self._seed = seed
        self._lock = threading.Lock()
        self._unwritten: list[tuple[Task, Result]] = []

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._write()

    def add(self, done: Iterable[tuple[Task, Result]]) -> None:
        with self._lock:
            self._unwritten += done
            work = sum(result.fields.get("seconds") or math.inf for _, result in self._unwritten)
            if work > _MOST_UNWRITTEN_SECONDS:
                self._write()

    def _write(self) -> None:
        done = self._unwritten
        self._unwritten = []
        records = [
            {
                "key": task.key,
                **task.columns,
                **result.fields,
                "seed": self._seed,
                "settings": task.keyed.settings,
                "versions": {"wekalr": __version__, **task.keyed.versions},
            }
            for task, result in done
        ]
        if records:
            self._store.add(records, {task.key: r.predictions for task, r in done if r.predictions})
