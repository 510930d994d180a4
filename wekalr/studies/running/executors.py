"""Running batches on local processes or on Dask. Each worker has one JVM."""

import logging
import math
import queue
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from wekalr._utils.checks import import_extra
from wekalr._utils.threads import map_in_threads
from wekalr.errors import WekaLRError, warn
from wekalr.studies.running.batches import Batch
from wekalr.studies.running.jobs import Result, failure, run_on_cluster
from wekalr.studies.running.worker import LocalWorker

Sink = Callable[[Batch, list[Result]], None]

_POLL_SECONDS = 5
_FETCH_SECONDS = 15


def run_locally(batches: Sequence[Batch], sink: Sink, n_workers: int) -> None:
    workers = [LocalWorker(n_workers) for _ in range(min(n_workers, len(batches)))]
    idle: queue.SimpleQueue[LocalWorker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(batch: Batch) -> None:
        worker = idle.get()
        sink(batch, worker.run(batch.payload(), len(batch.tasks)))
        idle.put(worker)

    try:
        map_in_threads(run, batches, len(workers))
    finally:
        for worker in workers:
            worker.close()


def run_on_dask(batches: Sequence[Batch], sink: Sink, address: str) -> None:
    """Run the batches on a cluster. Dask itself runs a task again when its worker dies."""
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address)
    except (OSError, ValueError) as error:
        raise WekaLRError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with _without_dasks_tracebacks(), client:
        try:
            for batch, results in _finished(distributed, client, batches):
                sink(batch, results)
        except Exception as error:
            if isinstance(error, WekaLRError) or not _is_lost(client, error):
                raise
            raise WekaLRError(
                f"lost the Dask scheduler at {address}. The finished tasks are stored; start a "
                "scheduler and run the same command again to resume"
            ) from error


@contextmanager
def _without_dasks_tracebacks() -> Iterator[None]:
    """Hide the tracebacks that Dask logs when the scheduler is lost, which is reported once
    instead.
    """

    def is_plain(record: logging.LogRecord) -> bool:
        return not record.exc_info

    logger = logging.getLogger("distributed.client")
    logger.addFilter(is_plain)
    try:
        yield
    finally:
        logger.removeFilter(is_plain)


def _is_lost(client: Any, error: Exception) -> bool:
    return isinstance(error, OSError | CancelledError) or client.status != "running"


def _finished(
    distributed: Any, client: Any, batches: Sequence[Batch]
) -> Iterator[tuple[Batch, list[Result]]]:
    waiting = iter(batches)
    idle_since = time.monotonic()
    running: dict[Any, Batch] = {}
    while True:
        # Each payload holds its data, so only a few per thread are out at a time.
        n_threads = sum(client.nthreads().values())
        for batch in islice(waiting, max(4 + 2 * n_threads - len(running), 0)):
            running[_submit(client, batch)] = batch
        if not running:
            return
        if n_threads:
            idle_since = time.monotonic()
        elif time.monotonic() - idle_since >= _POLL_SECONDS:
            idle_since = math.inf
            warn(
                f"the Dask scheduler has had no workers since about {time.strftime('%H:%M:%S')}; "
                "waiting for one. Ctrl-C stops the study, and the finished tasks are stored"
            )
        with suppress(TimeoutError):  # look again: workers may have joined
            distributed.wait(list(running), timeout=_POLL_SECONDS, return_when="FIRST_COMPLETED")
        for future in [future for future in running if future.done()]:
            if (results := _results_of(future, running[future])) is not None:
                yield running.pop(future), results


def _results_of(future: Any, batch: Batch) -> list[Result] | None:
    """Return a future's results, or None if they were lost with a worker and will come again."""
    try:
        results: list[Result] = future.result(timeout=_FETCH_SECONDS)
    except Exception as error:
        if future.status == "error":
            return [failure(f"{type(error).__name__}: {error}")] * len(batch.tasks)
        if isinstance(error, TimeoutError):
            return None
        raise
    return results


def _submit(client: Any, batch: Batch) -> Any:
    with warnings.catch_warnings():
        # Data scattered in advance, as Dask suggests, would be lost with its worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        where = (batch.planner.study.import_folders, batch.user_files)
        return client.submit(run_on_cluster, batch.payload(), len(batch.tasks), *where, pure=False)
