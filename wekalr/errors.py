"""The errors and warnings that wekalr raises."""

import os
import re
import warnings
from collections.abc import Iterable

_IN_PYTHON = " (in Python: "
_FLAG = re.compile(r"(?<![\w'/-])--([a-z][a-z-]*[a-z])\b")
_NO_ARGUMENTS = (
    "select",
    "set",
    "tune",
    "method",
    "output",
    "probabilities",
    "first",
    "quiet",
    "export",
)


def _with_arguments(message: str) -> str:
    """A message names flags, and the arguments that stand for them in Python follow it."""
    flags = [flag for flag in dict.fromkeys(_FLAG.findall(message)) if flag not in _NO_ARGUMENTS]
    arguments = ", ".join(f"{flag.replace('-', '_')}=" for flag in flags)
    return f"{without_arguments(message)}{_IN_PYTHON}{arguments})" if flags else message


def without_arguments(message: str) -> str:
    """The message for the command line."""
    return re.sub(rf"{re.escape(_IN_PYTHON)}[\w=, ]*\)", "", message)


class WekaLRError(Exception):
    """Base class of every error that wekalr raises."""

    def __str__(self) -> str:
        return _with_arguments(super().__str__())


class SettingError(WekaLRError, ValueError):
    """A parameter, flag or Weka option has a value that cannot work."""


class DataError(WekaLRError, ValueError):
    """The data cannot be used as asked."""


class CannotWeigh(DataError):
    """The rows have weights, which a learner would ignore."""


class FormatError(DataError):
    """A file cannot be read.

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
        return _with_arguments(f"{place}: {self.cause}")


class JavaError(WekaLRError):
    """Java is missing or unusable, or Weka failed; the message is then Weka's own."""


class HeapFull(JavaError):
    """Java ran out of memory."""


class WekaLRWarning(UserWarning):
    """Category of every warning that wekalr gives."""


def warn(message: str) -> None:
    warnings.warn(message, WekaLRWarning, stacklevel=3)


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
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
