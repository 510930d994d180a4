"""Running batches on local processes or on Dask. Each worker has one JVM."""

import queue
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from wekalr._utils.checks import import_extra
from wekalr._utils.threads import map_in_threads
from wekalr.errors import WekaLRError
from wekalr.experiments.running.batches import Batch
from wekalr.experiments.running.jobs import Result, failure, run_payload
from wekalr.experiments.running.worker import LocalWorker

Sink = Callable[[Batch, list[Result]], None]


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
    """Dask itself runs a task again when its worker dies."""
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address)
    except (OSError, ValueError) as error:
        raise WekaLRError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    waiting = iter(batches)
    running: dict[Any, Batch] = {}
    with client:
        while True:
            # Each payload holds its data, so only a few per thread are out at a time.
            room = 4 + 2 * sum(client.nthreads().values()) - len(running)
            for batch in islice(waiting, max(room, 0)):
                running[_submit(client, batch)] = batch
            if not running:
                return
            with suppress(TimeoutError):  # look again: workers may have joined
                distributed.wait(list(running), timeout=5, return_when="FIRST_COMPLETED")
            for future in [future for future in running if future.done()]:
                batch = running.pop(future)
                if future.cancelled():
                    raise WekaLRError(f"lost the Dask scheduler at {address}; run again to resume")
                try:
                    results = future.result()
                except Exception as error:
                    results = [failure(f"{type(error).__name__}: {error}")] * len(batch.tasks)
                sink(batch, results)


def _submit(client: Any, batch: Batch) -> Any:
    with warnings.catch_warnings():
        # Data scattered in advance, as Dask suggests, would be lost with its worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        folders = batch.planner.study.import_folders
        return client.submit(run_payload, batch.payload(), len(batch.tasks), folders, pure=False)
