"""Importing a user's modules from beside their study file, for the length of a run."""

import importlib
import inspect
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

_STANDARD_LIBRARY = Path(inspect.__file__).parent


def is_users_file(module_name: str, file: str | None) -> bool:
    """Return whether a module's file is neither ours, nor Python's, nor an installed package's."""
    if not file or module_name.partition(".")[0] == "wekalr":
        return False
    installed = {"site-packages", "dist-packages"} & set(Path(file).parts)
    return not installed and not Path(file).is_relative_to(_STANDARD_LIBRARY)


def is_users_module(name: str) -> bool:
    if name == "__main__" or name not in sys.modules:
        return True
    return is_users_file(name, getattr(sys.modules[name], "__file__", None))


@contextmanager
def importable(
    folders: Sequence[str], afresh: Sequence[str] = (), first: bool = True
) -> Iterator[None]:
    """Put folders on Python's path. Afterwards the path and its modules are as they were.

    The modules named in `afresh` are read again, since they may have been edited.
    """
    stale = [name for name in afresh if name in sys.modules and name != "__main__"]
    set_aside = {name: sys.modules.pop(name) for name in set(filter(is_users_module, stale))}
    before = set(sys.modules)
    position = 0 if first else len(sys.path)
    sys.path[position:position] = folders
    importlib.invalidate_caches()
    try:
        yield
    finally:
        for folder in folders:
            places = [place for place, entry in enumerate(sys.path) if entry == folder]
            if places:
                del sys.path[places[0 if first else -1]]
        for name in set(sys.modules) - before:
            file = getattr(sys.modules.get(name), "__file__", None)
            if file and is_users_file(name, file) and any(map(Path(file).is_relative_to, folders)):
                del sys.modules[name]
        sys.modules.update(set_aside)
