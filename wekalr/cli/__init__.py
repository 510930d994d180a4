"""The command line: one thin module per command.

Commands import the library only when they run, which keeps ``wekalr --help`` fast.
"""

from wekalr.cli.app import main

__all__ = ["main"]
