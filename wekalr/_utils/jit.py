"""Numba compilation, cached in wekalr's folder."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from wekalr._utils.clock import setting_up
from wekalr._utils.files import cache_folder

F = TypeVar("F", bound=Callable[..., Any])


class _CompilerListener(event.Listener):  # type: ignore[misc]
    def on_start(self, _: Any) -> None:
        setting_up.__enter__()

    def on_end(self, _: Any) -> None:
        setting_up.__exit__()


# Numba holds this lock while it compiles, and while it loads what it has cached.
event.register("numba:compiler_lock", _CompilerListener())


def _stamp(function: Callable[..., Any]) -> str:
    """Numba renews its cache when a function's own file changes, but not when a callee's does."""
    compiled = filter(numba.extending.is_jitted, function.__globals__.values())
    others = {inspect.getfile(each.py_func) for each in compiled} - {inspect.getfile(function)}
    return "-".join(str(Path(file).stat().st_mtime_ns) for file in sorted(others))


def jit(function: F) -> F:
    # Numba picks the folder when it decorates, so other code's cache is unaffected.
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(Path(users_folder or cache_folder() / "numba", _stamp(function)))
    try:
        return cast(F, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # no writable folder anywhere
        return cast(F, numba.njit(nogil=True)(function))
    finally:
        numba.config.CACHE_DIR = users_folder
