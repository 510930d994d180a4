"""How a reader's notes reach a user. The library is silent unless a listener is installed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, Sequence[str]], None]  # takes a file's path and its notes

_listener: ContextVar[Listener | None] = ContextVar("wekalr_notes", default=None)


@contextmanager
def heard_by(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def announce(path: str, notes: Sequence[str]) -> None:
    if notes and (listener := _listener.get()) is not None:
        listener(path, notes)
