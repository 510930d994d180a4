"""The loop behind every validation, outer or inner."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import TypeVar

from wekalr._utils.threads import map_in_threads

C = TypeVar("C")
S = TypeVar("S")
R = TypeVar("R")


def run_on_splits(
    work: Callable[[C, S], R],
    candidates: Sequence[C],
    splits: Sequence[S],
    n_jobs: int | None = None,
    advance: Callable[[], None] = lambda: None,
) -> list[list[R]]:
    """Return, for each candidate, the result of `work` on each split."""
    done = map_in_threads(lambda task: work(*task), product(candidates, splits), n_jobs, advance)
    return [done[start : start + len(splits)] for start in range(0, len(done), len(splits))]
