"""Checks of settings, with one wording for each kind of mistake."""

import importlib
import sys
from collections.abc import Iterable
from numbers import Integral, Real
from types import ModuleType

from wekalr.errors import SettingError, WekaLRError


def check_choice(name: str, value: object, choices: Iterable[str]) -> None:
    allowed = list(choices)
    if not isinstance(value, str) or value not in allowed:
        raise SettingError(f"{name} must be one of {', '.join(allowed)}; got {value!r}")


def check_count(name: str, value: object, minimum: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise SettingError(f"{name} must be a whole number of at least {minimum}; got {value!r}")
    return int(value)


def check_positive(name: str, value: object, most: float = sys.float_info.max) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= most:
        raise SettingError(f"{name} must be a number above 0; got {value!r}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise WekaLRError(
            f"this needs {module}, from the [{extra}] extra: in a clone of wekalr, "
            f'run pip install ".[{extra}]"'
        ) from error
