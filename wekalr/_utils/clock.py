"""Timing work, without the set-up that only its first run pays for: compiling and starting Java."""

import time
from collections.abc import Iterator

from wekalr._utils.process_wide import SharedContext

_set_up_seconds = 0.0


@SharedContext
def setting_up() -> Iterator[None]:
    global _set_up_seconds
    start = time.perf_counter()
    try:
        yield
    finally:
        _set_up_seconds += time.perf_counter() - start


class Stopwatch:
    def __init__(self) -> None:
        self._start = time.perf_counter() - _set_up_seconds

    def lap(self) -> float:
        """Return the seconds since the last lap, or since the watch was made."""
        earlier = self._start
        self._start = time.perf_counter() - _set_up_seconds
        return max(self._start - earlier, 0.0)  # another thread's set-up may have overlapped
