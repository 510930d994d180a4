"""Results go to standard output; progress and warnings go to standard error."""

import json
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any

from wekalr._utils.listeners import Advance, report_to
from wekalr.errors import as_flags

SECONDS_BETWEEN_LINES = 60.0
_shown_warnings: set[str] = set()


def print_json(document: Any) -> None:
    # JSON has no NaN.
    print(json.dumps(json.loads(json.dumps(document), parse_constant=lambda _: None), indent=1))


def printable(text: object) -> str:
    """Keep a file's text from moving the cursor or breaking a line."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def print_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def note(message: str) -> None:
    print(message, file=sys.stderr)


def notes_shown(wanted: bool) -> AbstractContextManager[None]:
    def show(path: str, notes: Sequence[str]) -> None:
        note(printable(f"note: {path}: {as_flags(' '.join(notes))}"))

    return report_to(show if wanted else None)


def show_warning(message: Warning | str, *_where: Any, **_more: Any) -> None:
    if str(message) not in _shown_warnings:
        _shown_warnings.add(str(message))
        note(f"warning: {as_flags(message)}")


@cache
def say_compiling() -> None:
    note("Compiling some loops, which takes up to half a minute. Later runs skip this.")


def duration(seconds: float) -> str:
    minutes = seconds / 60
    return f"{minutes / 60:.1f} hours" if minutes > 90 else f"{minutes:.1f} minutes"


@contextmanager
def progress_bar(title: str, total: float) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=total)
        yield lambda amount=1: bar.advance(task, amount)


@contextmanager
def progress_lines(title: str, total: float) -> Iterator[Advance]:
    """Print a line of progress now and then, for a log file, also while one long step runs."""
    start = time.monotonic()
    ended = threading.Event()
    steps = list[float]()

    def report() -> None:
        while not ended.wait(SECONDS_BETWEEN_LINES):
            share = min(sum(steps) / (total or 1), 1)
            spent = time.monotonic() - start
            left = f"about {duration(spent / share - spent)} left" if share else "time left unknown"
            note(f"{title}: {share:.0%} done after {duration(spent)}; {left}.")

    threading.Thread(target=report, daemon=True).start()
    try:
        yield lambda amount=1: steps.append(amount)
    finally:
        ended.set()
