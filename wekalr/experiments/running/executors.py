"""Running batches on local processes or on Dask. Each worker has one JVM."""

import os
import pickle
import queue
import subprocess
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from wekalr._checks import import_extra
from wekalr.bridge import settings
from wekalr.bridge.threads import map_in_threads
from wekalr.errors import WekaLRError
from wekalr.experiments.batches import Batch, Result, failure, run_payload

Sink = Callable[[Batch, list[Result]], None]

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_ATTEMPTS = 2


class _LocalWorker:
    """A process of its own, so that a crash names its task and harms no other."""

    def __init__(self, n_workers: int) -> None:
        shared = {settings.SHARED_BY: str(n_workers), "PYTHONPATH": os.pathsep.join(sys.path)}
        self._environment = _ONE_THREAD | os.environ | shared
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    def run(self, batch: Batch) -> list[Result]:
        request = (batch.payload(), len(batch.tasks))
        for _ in range(_ATTEMPTS):
            if self._closed:
                raise KeyboardInterrupt
            process = self._process = self._process or self._start()
            assert process.stdin is not None and process.stdout is not None
            with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
                pickle.dump(request, process.stdin)
                process.stdin.flush()
                results: list[Result] = pickle.load(process.stdout)
                return results
            self._stop()
        cause = f"the worker process died (exit status {process.returncode}), perhaps out of memory"
        return [failure(cause)] * len(batch.tasks)

    def _start(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "wekalr.experiments.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._environment,
            start_new_session=True,  # Ctrl-C is for the study, which then stops its workers
        )

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.kill()
            with suppress(OSError), process:  # closes the pipes, and waits
                pass

    def close(self) -> None:
        self._closed = True
        self._stop()


def run_locally(batches: Sequence[Batch], sink: Sink, n_workers: int) -> None:
    workers = [_LocalWorker(n_workers) for _ in range(min(n_workers, len(batches)))]
    idle: queue.SimpleQueue[_LocalWorker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(batch: Batch) -> None:
        worker = idle.get()
        sink(batch, worker.run(batch))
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
        return client.submit(run_payload, batch.payload(), len(batch.tasks), pure=False)
