"""Numba compilation, cached in wekalr's folder."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from wekalr._files import cache_folder

F = TypeVar("F", bound=Callable[..., Any])


def jit(function: F) -> F:
    # Numba picks the folder when it decorates, so other code's cache is unaffected.
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = users_folder or str(cache_folder() / "numba")
    try:
        return cast(F, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # no writable folder anywhere
        return cast(F, numba.njit(nogil=True)(function))
    finally:
        numba.config.CACHE_DIR = users_folder
