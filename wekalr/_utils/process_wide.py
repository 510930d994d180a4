"""Changing a process-wide setting for the length of some work that several threads may do."""

import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits


class SharedContext:
    """Like `contextmanager`, but the first thread in starts it and the last one out ends it."""

    def __init__(self, change: Callable[[], Iterator[None]]) -> None:
        self._change = contextmanager(change)
        self._lock = threading.Lock()
        self._users = 0
        self._undo = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._undo.enter_context(self._change())
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()


@SharedContext
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread, since sums that are split over more round differently."""
    with threadpool_limits(1):
        yield


@SharedContext
def collector_paused() -> Iterator[None]:
    """Pause Python's cycle collector, during work that sets it off often and makes no cycles.

    While Weka trains, JPype runs it in full after each of Java's collections, and that takes far
    longer than they do. A table with thousands of columns sets it off by its many small objects.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
