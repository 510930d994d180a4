"""The source of a user's own classes and functions, and of their modules' imports."""

import ast
import hashlib
import importlib.util
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from wekalr.studies.definition.imports import is_users_file


class UserCode:
    """Collects what a ranker holds of a user's code.

    Attributes
    ----------
    sources
        A digest of each module's file.
    has_source
        False for code typed into a notebook, or loaded from a file that has since been edited.
    """

    def __init__(self) -> None:
        self.sources: dict[str, str] = {}
        self.has_source = True
        # Each module's code, by its path from the folder that it is imported from.
        self.files: dict[str, bytes] = {}
        self._compiled: dict[str, set[CodeType]] = {}

    @property
    def modules(self) -> list[ModuleType]:
        """Return the modules that must travel to a worker."""
        return [sys.modules[n] for n in self.sources if n in sys.modules and n != "__main__"]

    def add(self, thing: type | FunctionType) -> list[Any]:
        """Note a class or function, and return the values that it has beside its source."""
        self.add_module(thing.__module__)
        if isinstance(thing, type):
            members = {
                name: member
                for name, member in vars(thing).items()
                if not name.startswith(("__", "_abc")) or isinstance(member, FunctionType)
            }
            return [thing.__bases__, members]
        code = thing.__code__
        # A dataclass's methods, for one, come from no file.
        in_its_file = code.co_filename == _file_of(thing.__globals__.get("__name__", ""))
        if in_its_file and code not in self._compiled.get(code.co_filename, {code}):
            self.has_source = False
        names = {name for inner in _code_within(code) for name in inner.co_names}
        used = {name: thing.__globals__[name] for name in sorted(names & set(thing.__globals__))}
        enclosed = [cell.cell_contents for cell in thing.__closure__ or ()]
        place = list(code.co_positions())[-2:]  # tells apart two lambdas, even on one line
        return [place, thing.__defaults__, thing.__kwdefaults__, used, enclosed]

    def add_module(self, name: str) -> None:
        if name in self.sources:
            return
        file = _file_of(name)
        try:
            source = Path(file or "").read_bytes()
            tree = ast.parse(source)
            compiled = compile(tree, file or "", "exec", dont_inherit=True)
        except (OSError, SyntaxError, ValueError):
            self.sources[name] = ""
            self.has_source = False
            return
        self.sources[name] = hashlib.sha256(source).hexdigest()
        self._compiled[file or ""] = set(_code_within(compiled))
        is_package = Path(file or "").stem == "__init__"
        if name != "__main__":
            self.files[name.replace(".", "/") + ("/__init__.py" if is_package else ".py")] = source
        package = name if is_package else name.rpartition(".")[0]
        for imported in _imports(tree, package):
            if _may_be_users(imported) and is_users_file(imported, _file_of(imported)):
                self.add_module(imported)


def _code_within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_within(constant)


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    """Yield the names that may be modules, wherever in a file they are imported."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                home = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (home, *(f"{home}.{alias.name}" for alias in node.names))


def _may_be_users(name: str) -> bool:
    """Return whether a name's top package is the user's. Looking further would import a library."""
    top = name.partition(".")[0]
    return _file_of(top) is None or is_users_file(top, _file_of(top))


def _file_of(name: str) -> str | None:
    if name in sys.modules:
        return getattr(sys.modules[name], "__file__", None)
    with suppress(ImportError, AttributeError, ValueError):
        spec = importlib.util.find_spec(name)
        return spec.origin if spec and spec.has_location else None
    return None
