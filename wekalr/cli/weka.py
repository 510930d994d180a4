from typing import Annotated

import typer

from wekalr.errors import SettingError


def command(arguments: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Run Weka's own command line: wekalr weka CLASS [OPTIONS]."""
    from wekalr.weka.bridge import command_line

    if not arguments or arguments[0].startswith("-"):
        raise SettingError("give a Weka class and its options, like: wekalr weka J48 -t data.arff")
    raise typer.Exit(command_line.status_of(arguments))
