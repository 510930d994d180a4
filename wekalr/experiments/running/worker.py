"""A local worker process: reads payloads from standard input, and answers on standard output."""

import os
import pickle
import queue
import sys
import threading
from contextlib import suppress
from typing import Any, BinaryIO


def _listen(requests: BinaryIO, inbox: "queue.SimpleQueue[Any]") -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(requests))
    os._exit(0)  # the study has ended or was killed: stop now, even in the middle of a task


def serve() -> None:
    # Keep the pipes to ourselves: a user's ranker or a Weka scheme may print.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    from wekalr.experiments.batches import run_payload

    while True:
        results = run_payload(*inbox.get())
        sys.stdout.flush()
        try:
            pickle.dump(results, answers)
            answers.flush()
        except BrokenPipeError:
            os._exit(0)


if __name__ == "__main__":
    serve()
