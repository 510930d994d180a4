"""A local worker process, which loky starts and which ends with its study."""

import math
import os
import re
import signal
import threading
from contextlib import suppress
from typing import Any

import loky
import loky.backend

from wekalr.experiments.running.jobs import Result, failure, run_payload
from wekalr.weka.bridge import settings

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_ATTEMPTS = 2


class LocalWorker:
    """A process of its own, so that a crash names its task and harms no other."""

    def __init__(self, n_workers: int) -> None:
        self._environment = {name: os.environ.get(name, one) for name, one in _ONE_THREAD.items()}
        self._environment |= {settings.SHARED_BY: str(n_workers), "PYTHONSAFEPATH": "1"}
        self._executor: Any = None
        self._lock, self._closed = threading.Lock(), False
        self._lifeline, self._our_end = loky.backend.get_context().Pipe(duplex=False)

    def run(self, payload: bytes, n_tasks: int) -> list[Result]:
        for _ in range(_ATTEMPTS):
            try:
                results: list[Result] = self._submit(payload, n_tasks).result()
            except loky.BrokenProcessPool as error:
                codes = re.search(r"exit codes of the workers are \{(.*?)\}", str(error))
                self._stop()
            else:
                return results
        status = f" with {codes[1]}" if codes else ""
        return [failure(f"the worker process died{status}, perhaps out of memory")] * n_tasks

    def _submit(self, payload: bytes, n_tasks: int) -> Any:
        with self._lock:
            if self._closed:
                raise KeyboardInterrupt
            self._executor = self._executor or loky.ProcessPoolExecutor(
                1, initializer=_prepare, initargs=[self._lifeline], env=self._environment
            )
            return self._executor.submit(run_payload, payload, n_tasks)

    def _stop(self) -> None:
        with self._lock:
            executor, self._executor = self._executor, None
            if executor is not None:
                executor.shutdown(kill_workers=True)

    def close(self) -> None:
        self._closed = True
        self._stop()
        self._lifeline.close()
        self._our_end.close()


def _prepare(lifeline: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the study, which then stops us
    os.dup2(2, 1)  # what a user's ranker or a Weka scheme prints is no result
    # loky would take the JVM's heap for a leak, and start the process again and again. It has
    # no public switch for that, so its version is pinned.
    loky.process_executor._MEMORY_LEAK_CHECK_DELAY = math.inf
    threading.Thread(target=_end_with_the_study, args=[lifeline], daemon=True).start()


def _end_with_the_study(lifeline: Any) -> None:
    """Nothing is ever sent. The pipe closes when the study ends or is killed."""
    with suppress(EOFError, OSError):
        lifeline.recv()
    os._exit(0)
