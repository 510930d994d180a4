"""How notes and progress reach a user. The library is silent unless someone listens."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Protocol

Listener = Callable[[str, Sequence[str]], None]  # takes a file's path and its notes

_listener: ContextVar[Listener | None] = ContextVar("wekalr_notes", default=None)


@contextmanager
def report_to(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def announce(path: str, notes: Sequence[str]) -> None:
    if notes and (listener := _listener.get()) is not None:
        listener(path, notes)


# Each is called before Numba compiles a loop, in whichever thread needs it.
on_compiling: list[Callable[[], None]] = []


class Advance(Protocol):
    def __call__(self, amount: float = 1, /) -> None: ...


Display = Callable[[str, float], AbstractContextManager[Advance]]

_display: ContextVar[Display | None] = ContextVar("wekalr_progress", default=None)


@contextmanager
def displayed_by(display: Display | None) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


@contextmanager
def progress(title: str, total: float) -> Iterator[Advance]:
    """Yield a function to call after each step. Only the outermost work is displayed."""
    display = _display.get()
    if display is None:
        yield lambda amount=1: None
        return
    with display(title, total) as advance, displayed_by(None):
        yield advance
