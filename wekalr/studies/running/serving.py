"""The inside of a local worker process."""

import gc
import os
import queue
import signal
import threading
from contextlib import suppress
from typing import Any

from wekalr._utils.threads import interruptible


def serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the study, which then stops us
    os.dup2(2, 1)  # what a user's ranker or a Weka scheme prints is no result
    requests: queue.SimpleQueue[tuple[bytes, int]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[pipe, requests], daemon=True).start()
    # The collector would walk the libraries' objects over and over: while they are imported, and
    # after each of Java's collections.
    gc.disable()
    from wekalr.studies.running.jobs import run_payload

    gc.freeze()
    gc.enable()

    def answer() -> None:
        while True:
            pipe.send(run_payload(*requests.get()))

    interruptible(answer)  # once, or every call of Weka would start a thread of its own


def _listen(pipe: Any, requests: "queue.SimpleQueue[tuple[bytes, int]]") -> None:
    """Pass on requests, and end the process when the study ends or is killed, even amid a task."""
    with suppress(EOFError, OSError):
        while True:
            requests.put(pipe.recv())
    os._exit(0)
