"""The errors and warnings that wekalr raises.

A message or a note names a Python parameter in backticks: `ignore=`, or with a value as in
`columns='ranks'`. `as_flags` turns those into what a command takes.
"""

import ast
import os
import re
import shlex
import subprocess
import warnings
from collections.abc import Iterable

_PARAMETER = re.compile(r"`([a-z_]+)=(|True|\d+|'[^'\\`]*')`")
_FLAGS_OF_OTHER_NAMES = {"n_jobs": "--jobs"}


class WekaLRError(Exception):
    """Base class of every error that wekalr raises."""


class SettingError(WekaLRError, ValueError):
    """A parameter, flag or Weka option has a value that cannot work."""


class DataError(WekaLRError, ValueError):
    """The data cannot be used as asked."""


class CannotWeigh(DataError):
    """The rows have weights, which a learner would ignore."""


class FormatError(DataError):
    """A file cannot be read.

    Parameters
    ----------
    cause : str
        What is wrong.
    path : path
        The file.
    line : int, optional
        The line or spreadsheet row, from 1.

    Attributes
    ----------
    cause : str
        What is wrong.
    path : str
        The file.
    line : int or None
        The line or spreadsheet row, from 1; None if the fault is in no single line.
    """

    def __init__(self, cause: str, path: str | os.PathLike[str], line: int | None = None) -> None:
        self.cause = cause
        self.path = os.fspath(path)
        self.line = None if line is None else int(line)
        super().__init__(self.cause, self.path, self.line)

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}, line {self.line}"
        return f"{place}: {self.cause}"


class JavaError(WekaLRError):
    """Java is missing or unusable, or Weka failed; the message is then Weka's own."""


class JavaThrew(JavaError):
    """Java threw an exception, and can still be asked about its cause."""


class HeapFull(JavaError):
    """Java ran out of memory.

    Do not call Java while handling this. The heap is still full, and a class that JPype has no
    room to wrap stays without its methods until Python ends.
    """


class WekaLRWarning(UserWarning):
    """Category of every warning that wekalr gives."""


def warn(message: str) -> None:
    warnings.warn(message, WekaLRWarning, stacklevel=3)


def flag_of(parameter: str) -> str:
    return _FLAGS_OF_OTHER_NAMES.get(parameter, f"--{parameter.replace('_', '-')}")


def command_text(words: Iterable[str], for_windows: bool = os.name == "nt") -> str:
    """Return a command as it can be pasted into this system's shell."""
    return " ".join(map(_quoted_for_windows, words)) if for_windows else shlex.join(words)


def _quoted_for_windows(word: str) -> str:
    """Quote a word if cmd or PowerShell might act on one of its signs, like & or a comma."""
    if re.fullmatch(r"[\w.:\\/+-]+", word):
        return word
    # list2cmdline knows the escapes, but quotes only a word with a space, so one is lent to it.
    return subprocess.list2cmdline([f" {word}"]).replace(" ", "", 1)


def as_flags(message: object) -> str:
    """Word a message for the command line."""

    def flag(found: re.Match[str]) -> str:
        parameter, value = found.groups()
        if value in ("", "True"):
            return flag_of(parameter)
        return command_text([flag_of(parameter), str(ast.literal_eval(value))])

    return _PARAMETER.sub(flag, str(message))


def shown(text: object, limit: int = 60) -> str:
    """Quote a user's text for a message, cut to a readable length."""
    text = str(text)
    return repr(text if len(text) <= limit else text[:limit] + "…")


def listed(names: Iterable[object], most: int = 4) -> str:
    """Quote a few of a user's names for a message, and count the rest."""
    quoted = [shown(name, 30) for name in names]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more


def counted(count: int, noun: str) -> str:
    """Return a number with its noun, like "1 row" or "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
