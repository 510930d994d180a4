"""Refusals that know which options would get past them, and collecting several in one run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from wekalr._utils.types import PathLike
from wekalr.errors import FormatError

Keywords = dict[str, Any]  # of `read`

_MOST_LISTED = 100


class Problem(FormatError):
    """A refusal. Any one of its `remedies`, added to the options, gets past it."""

    def __init__(
        self, cause: str, path: PathLike, line: int | None = None, remedies: Sequence[Keywords] = ()
    ) -> None:
        super().__init__(cause, path, line)
        self.remedies = list(remedies)


def remedies_of(error: FormatError) -> list[Keywords]:
    return error.remedies if isinstance(error, Problem) else []


def combined(options: Keywords, more: Keywords) -> Keywords:
    """Return both sets of options. Lists add up, and otherwise the later value counts."""
    both = options | more
    for name, value in more.items():
        if isinstance(value, list) and isinstance(options.get(name), list):
            both[name] = list(dict.fromkeys(options[name] + value))
    return both


class Problems:
    """Collects a file's problems, so that a user need not find them one run at a time."""

    def __init__(self) -> None:
        self.errors: list[FormatError] = []

    @contextmanager
    def collected(self) -> Iterator[None]:
        try:
            yield
        except FormatError as error:
            self.errors.append(error)

    def raise_all(self, *hints: str) -> None:
        """Raise one error that names every problem and then the hints, if there is a problem."""
        if not self.errors:
            return
        first, *others = self.errors
        lines = [first.cause]
        for error in others[:_MOST_LISTED]:
            place = "" if error.line is None else f", line {error.line}"
            lines.append(f"Also{place}: {error.cause}")
        if len(others) > _MOST_LISTED:
            lines.append(f"There are {len(others) - _MOST_LISTED:,} more problems.")
        remedies: list[Keywords] = [{}]
        for error in self.errors:
            remedies = [combined(a, b) for a in remedies for b in remedies_of(error)]
        raise Problem("\n".join([*lines, *hints]), first.path, first.line, remedies)
