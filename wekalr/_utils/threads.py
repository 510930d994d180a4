"""Work in threads, so that it uses every core and the main thread stays free for Ctrl-C."""

import queue
import threading
import traceback
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from numbers import Integral
from typing import Any, TypeVar

from wekalr.errors import JavaError, SettingError

T = TypeVar("T")
R = TypeVar("R")

_POLL_SECONDS = 0.2  # on Windows, a wait with no timeout ignores Ctrl-C

# Each worker calls these as it ends. The bridge adds one that frees what Java keeps for a thread.
at_worker_exit: list[Callable[[], None]] = []


def thread_count(n_jobs: int | None) -> int:
    """Return the number of threads. As in scikit-learn, None is 1 and -1 is every core."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise SettingError(f"`n_jobs=` must be a whole number other than 0; got {n_jobs!r}")
    if n_jobs > 0:
        return int(n_jobs)
    import joblib  # slow to import, as is scikit-learn, and `aggregate` seldom needs either

    return max(1, int(joblib.cpu_count()) + 1 + n_jobs)


def map_in_threads(
    work: Callable[[T], R],
    items: Iterable[T],
    n_jobs: int | None = None,
    advance: Callable[[], None] = lambda: None,
) -> list[R]:
    """Return `work` of each item, in order. The items may be made on demand.

    On an error or Ctrl-C, what is queued is dropped and what runs is interrupted. It is not
    awaited, since most Weka schemes ignore an interrupt.
    """
    count = thread_count(n_jobs)
    pending = enumerate(items)
    lock = threading.Lock()
    stopped = threading.Event()
    # Work that is itself inside an abandoned task stops too.
    stops: tuple[threading.Event, ...] = (
        *getattr(threading.current_thread(), "stops", ()),
        stopped,
    )
    results: dict[int, R] = {}

    def drain() -> None:
        while True:
            check_not_stopped()
            with lock:
                task = next(pending, None)
            if task is None:
                return
            index, item = task
            results[index] = work(item)
            advance()

    if count == 1 and threading.current_thread() is not threading.main_thread():
        drain()
    else:
        _run_workers(drain, count, stops)
    return [results[index] for index in range(len(results))]


def check_not_stopped() -> None:
    """End a worker whose task was abandoned. Long loops call this."""
    if any(stop.is_set() for stop in getattr(threading.current_thread(), "stops", ())):
        raise KeyboardInterrupt


class _Worker(threading.Thread):
    def __init__(
        self,
        drain: Callable[[], None],
        stops: tuple[threading.Event, ...],
        outcomes: "queue.SimpleQueue[BaseException | None]",
    ) -> None:
        import sklearn

        super().__init__(name="wekalr-worker", daemon=True)
        self.stops = stops
        self._drain = drain
        self._outcomes = outcomes
        self.interrupt: Callable[[], None] | None = None
        # Each thread has a configuration of its own.
        self._configured = sklearn.config_context(**sklearn.get_config())

    def run(self) -> None:
        outcome = None
        try:
            with self._configured, ExitStack() as ending:
                ending.callback(self._end)
                try:
                    self._drain()
                except JavaError as error:
                    # Its frames would keep a half-built model, which may fill Java's heap.
                    # Only a thread that is still attached to the JVM can free it.
                    traceback.clear_frames(error.__traceback__)
                    raise
        except BaseException as error:
            outcome = error
        self._outcomes.put(outcome)

    def _end(self) -> None:
        self.interrupt = None
        for release in at_worker_exit:
            release()


def make_interruptible(find_interrupt: Callable[[], Callable[[], None]]) -> None:
    """Give the current thread, if it is a worker, a way to be stopped inside foreign code."""
    thread = threading.current_thread()
    if isinstance(thread, _Worker) and thread.interrupt is None:
        thread.interrupt = find_interrupt()


def _run_workers(drain: Callable[[], None], count: int, stops: tuple[threading.Event, ...]) -> None:
    outcomes: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()
    workers = [_Worker(drain, stops, outcomes) for _ in range(count)]
    try:
        for worker in workers:
            worker.start()
        while count:
            try:
                outcome = outcomes.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if outcome is not None:
                raise outcome
            count -= 1
        for worker in workers:
            worker.join()  # one that is still freeing Java objects when Python exits aborts it
    except BaseException:
        stops[-1].set()
        for worker in workers:
            if (interrupt := worker.interrupt) is not None:
                interrupt()
        raise


def interruptible(work: Callable[..., R], *arguments: Any) -> R:
    """Call `work` in a thread, so that Ctrl-C can abandon it."""
    return map_in_threads(lambda given: work(*given), [arguments])[0]
