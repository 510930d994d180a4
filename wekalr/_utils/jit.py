"""Numba compilation, cached in wekalr's folder."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event
from numba.core.runtime import rtsys

from wekalr._utils.clock import setting_up
from wekalr._utils.files import cache_folder
from wekalr._utils.listeners import on_compiling

F = TypeVar("F", bound=Callable[..., Any])


class _CompilerListener(event.Listener):  # type: ignore[misc]
    def on_start(self, _: Any) -> None:
        setting_up.__enter__()

    def on_end(self, _: Any) -> None:
        setting_up.__exit__()


# Numba holds this lock while it compiles, and while it loads what it has cached.
event.register("numba:compiler_lock", _CompilerListener())


class _OptionalCache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's own gives up the call when its folder is full, over a quota or unreadable."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own first imports all that it can compile. Cached code needs only its runtime,
        # unless it hashes text. That saves a short job 15% of its time.
        rtsys.initialize(context)
        with suppress(OSError):
            if (cached := self._load_overload(signature, context)) is not None:
                return cached
        for listener in on_compiling:
            listener()
        return None

    def save_overload(self, *entry: Any) -> None:
        with suppress(OSError):
            super().save_overload(*entry)


def _stamp(function: Callable[..., Any]) -> str:
    """Return a name that changes with the files of the compiled functions that this one calls.

    Numba renews its cache when a function's own file changes, but not when a callee's does.
    """
    compiled = filter(numba.extending.is_jitted, function.__globals__.values())
    others = {inspect.getfile(each.py_func) for each in compiled} - {inspect.getfile(function)}
    return "-".join(str(Path(file).stat().st_mtime_ns) for file in sorted(others))


def jit(function: F) -> F:
    """Compile a function with Numba on its first call, and cache the result on disk."""
    # Numba picks the folder when it decorates, so other code's cache is unaffected.
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(Path(users_folder or cache_folder() / "numba", _stamp(function)))
    compiled: Any = numba.njit(nogil=True)(function)
    try:
        with suppress(RuntimeError):  # no writable folder anywhere
            compiled._cache = _OptionalCache(function)
    finally:
        numba.config.CACHE_DIR = users_folder
    return cast(F, compiled)
