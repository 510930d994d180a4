"""Results go to standard output; progress and warnings go to standard error."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from wekalr._utils.notes import heard_by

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
        note(printable(f"note: {path}: {' '.join(notes)}"))

    return heard_by(show if wanted else None)


def show_warning(message: Warning | str, *_where: Any, **_more: Any) -> None:
    if str(message) not in _shown_warnings:
        _shown_warnings.add(str(message))
        note(f"warning: {message}")


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Callable[[], None]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=total)
        yield lambda: bar.advance(task)
