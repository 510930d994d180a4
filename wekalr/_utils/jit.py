"""Numba compilation, cached in wekalr's folder."""

import inspect
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from wekalr._utils.clock import setting_up
from wekalr._utils.files import cache_folder

F = TypeVar("F", bound=Callable[..., Any])
_ROOM = 50_000_000  # bytes, for all that is compiled


class _CompilerListener(event.Listener):  # type: ignore[misc]
    def on_start(self, _: Any) -> None:
        setting_up.__enter__()

    def on_end(self, _: Any) -> None:
        setting_up.__exit__()


# Numba holds this lock while it compiles, and while it loads what it has cached.
event.register("numba:compiler_lock", _CompilerListener())


def _has_room(folder: Path) -> bool:
    """Numba gives up a call whose result it cannot store."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return os.access(folder, os.R_OK | os.W_OK) and shutil.disk_usage(folder).free > _ROOM
    except OSError:
        return False


def _stamp(function: Callable[..., Any]) -> str:
    """Numba renews its cache when a function's own file changes, but not when a callee's does."""
    compiled = filter(numba.extending.is_jitted, function.__globals__.values())
    others = {inspect.getfile(each.py_func) for each in compiled} - {inspect.getfile(function)}
    return "-".join(str(Path(file).stat().st_mtime_ns) for file in sorted(others))


def jit(function: F) -> F:
    # Numba picks the folder when it decorates, so other code's cache is unaffected.
    users_folder = numba.config.CACHE_DIR
    folder = Path(users_folder or cache_folder() / "numba", _stamp(function))
    numba.config.CACHE_DIR = str(folder)
    try:
        return cast(F, numba.njit(nogil=True, cache=_has_room(folder))(function))
    finally:
        numba.config.CACHE_DIR = users_folder
