"""A local worker process, which ends with its study.

loky starts it without running the user's script again. A pool of loky's would not do: it takes the
JVM's heap for a leak, and warns of its semaphores when the study ends on Ctrl-C.
"""

import os
import threading
from contextlib import suppress
from typing import Any

from loky.backend import get_context
from loky.backend.utils import kill_process_tree

from wekalr.studies.running.jobs import Result, failure
from wekalr.studies.running.serving import serve
from wekalr.weka.bridge import settings

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_ATTEMPTS = 2


class LocalWorker:
    """A process of its own, so that a crash names its task and harms no other."""

    def __init__(self, n_workers: int) -> None:
        self._environment = {name: os.environ.get(name, one) for name, one in _ONE_THREAD.items()}
        self._environment |= {settings.SHARED_BY: str(n_workers), "PYTHONSAFEPATH": "1"}
        self._process: Any = None
        self._pipe: Any = None
        self._lock = threading.Lock()
        self._closed = False

    def run(self, payload: bytes, n_tasks: int) -> list[Result]:
        for _ in range(_ATTEMPTS):
            pipe = self._started()
            with suppress(EOFError, OSError):
                pipe.send((payload, n_tasks))
                return list(pipe.recv())
            status = self._stop()
        self._check_open()
        cause = f"the worker process died with the status {status}, perhaps out of memory"
        return [failure(cause)] * n_tasks

    def _check_open(self) -> None:
        if self._closed:
            raise KeyboardInterrupt

    def _started(self) -> Any:
        with self._lock:
            self._check_open()
            if self._process is None:
                context = get_context("loky")
                self._pipe, far_end = context.Pipe()
                process = context.Process(target=serve, args=[far_end], env=self._environment)
                with far_end:
                    process.start()
                self._process = process
            return self._pipe

    def _stop(self) -> int | None:
        with self._lock:
            process = self._process
            self._process = None
            self._pipe = None
            if process is None:
                return None
            kill_process_tree(process)
            status: int | None = process.exitcode
            return status

    def close(self) -> None:
        self._closed = True
        self._stop()
