from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from wekalr.cli.output import note, print_table

app = Typer(
    no_args_is_help=True, help="List, install and remove Weka's packages.", rich_markup_mode=None
)


@app.command("list")
def show() -> None:
    """List the installed packages."""
    from wekalr.weka.bridge import packages, settings

    installed = packages.installed()
    folder = settings.packages_folder()
    if not installed:
        note(f"No package is installed in {folder}")
        return
    print_table([(name, package.version, package.title) for name, package in installed.items()])
    unused = "" if settings.loads_packages() else "; WEKALR_PACKAGES=1 has wekalr load them"
    note(f"They are in {folder}{unused}")


@app.command()
def install(path: Annotated[Path, Argument(metavar="ZIP")]) -> None:
    """Install a package from its zip file. Like any program, it can run any code."""
    from wekalr.errors import listed, warn
    from wekalr.weka.bridge import packages, settings

    package = packages.install(path)
    note(f"Installed {package.name} {package.version} in {settings.packages_folder()}")
    if absent := sorted(set(package.needs) - set(packages.installed())):
        warn(f"Weka will not load {package.name} until you also install {listed(absent)}")


@app.command()
def remove(name: Annotated[str, Argument(metavar="NAME")]) -> None:
    """Remove an installed package."""
    from wekalr.weka.bridge import packages

    packages.remove(name)
    note(f"Removed {name}")
