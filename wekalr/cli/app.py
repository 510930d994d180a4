"""The application: its commands, and how errors end it."""

import atexit
import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, NoReturn

import typer

from wekalr._utils.listeners import displayed_by, on_compiling
from wekalr._version import __version__
from wekalr.cli import (
    aggregate,
    convert,
    datasets,
    decompose,
    doctor,
    evaluate,
    explain,
    folds,
    info,
    packages,
    predict,
    replicate,
    report,
    schemes,
    select,
    train,
    weka,
)
from wekalr.cli.help import GroupedCommand
from wekalr.cli.options import flattened
from wekalr.cli.output import progress_bar, progress_lines, say_compiling, show_warning
from wekalr.errors import SettingError, WekaLRError, as_flags

_INTERRUPTED = 130

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _module in (
    evaluate,
    explain,
    report,
    train,
    predict,
    select,
    replicate,
    folds,
    convert,
    info,
    decompose,
    aggregate,
    datasets,
    schemes,
    doctor,
):
    _name = _module.__name__.rpartition(".")[2]
    app.command(_name, cls=GroupedCommand)(flattened(_module.command))
app.add_typer(packages.app, name="packages")
app.command(
    "weka",
    add_help_option=False,
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False},
)(weka.command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"wekalr {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Label ranking with the real Weka."""


def _fail(message: str, status: int) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(status)


def _spare_the_collector() -> None:
    """Make Python's cycle collector run late, and set aside all that exists by then.

    It would walk the libraries' objects over and over while they are imported, after each of Java's
    collections, and again at exit. That is a third of a short command's time.
    """

    def set_aside(_phase: str, _details: object) -> None:
        gc.freeze()
        gc.set_threshold(100_000, 100)
        gc.callbacks.remove(set_aside)

    gc.set_threshold(500_000)
    gc.callbacks.append(set_aside)
    atexit.register(gc.freeze)


@contextmanager
def _ending_as_on_ctrl_c(received: list[int]) -> Iterator[None]:
    """Treat SIGTERM and SIGHUP like Ctrl-C, so that drafts are removed and workers stopped.

    A signal that nohup ignores stays ignored.
    """

    def interrupt(number: int, _frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    numbers = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    taken = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def _write_any_text() -> None:
    """Write UTF-8 to files and pipes, which on Windows would get a code page with few letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            keeps_encoding = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(
                encoding=None if keeps_encoding else "utf-8", errors="backslashreplace"
            )


def main() -> None:
    signals: list[int] = []
    _spare_the_collector()
    _write_any_text()
    if sys.stderr.isatty():
        on_compiling.append(say_compiling)
    try:
        with (
            _ending_as_on_ctrl_c(signals),
            warnings.catch_warnings(),
            displayed_by(progress_bar if sys.stderr.isatty() else progress_lines),
        ):
            warnings.showwarning = show_warning
            app(prog_name="wekalr")
    except WekaLRError as error:
        _fail(as_flags(error), 2 if isinstance(error, SettingError) else 1)
    except MemoryError:
        _fail("out of memory", 1)
    except OSError as error:
        _fail(str(error), 1)
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            with suppress(OSError):  # the terminal may be gone
                print("interrupted", file=sys.stderr, flush=True)
            os._exit(128 + signals[0] if signals else _INTERRUPTED)  # without waiting for Weka
        raise
