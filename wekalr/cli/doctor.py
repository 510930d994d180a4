import importlib.util
import os
import platform
from typing import Annotated

import typer

from wekalr._utils.files import cache_folder
from wekalr._version import __version__
from wekalr.cli.output import print_table
from wekalr.errors import WekaLRError

_EXTRAS = {
    "tables": "openpyxl xlrd pyreadstat",
    "report": "jinja2 matplotlib",
    "cluster": "distributed",
}


def command(
    compiles: Annotated[
        bool,
        typer.Option("--compile", help="Compile the rankers' loops now, and not on first use."),
    ] = False,
) -> None:
    """Check Java, Weka and the data folders."""
    rows = [("ok", "wekalr", f"{__version__}, on Python {platform.python_version()}")]
    checks = {"Java": _java, "Weka": _weka, "cache": _cache, "data": _data}
    if compiles:
        checks["loops"] = _loops
    for name, check in checks.items():
        try:
            rows.append(("ok", name, check()))
        except WekaLRError as error:
            repeated = any(str(error) == text for *_, text in rows)
            rows.append(("FAIL", name, "cannot run without Java" if repeated else str(error)))
    for extra, modules in _EXTRAS.items():
        present = all(map(importlib.util.find_spec, modules.split()))
        advice = f'optional; in a clone of wekalr, run pip install ".[{extra}]"'
        rows.append(("ok" if present else "-", f"[{extra}]", "installed" if present else advice))
    print_table(rows)
    raise typer.Exit(any(status == "FAIL" for status, *_ in rows))


def _loops() -> str:
    import wekalr
    from wekalr.registry.catalog import METHODS
    from wekalr.registry.factory import build_ranker

    data = wekalr.load("demo-commute").take(range(60))
    for method in METHODS:
        wekalr.Calibrated(build_ranker({"method": method}, seed=1), folds=2).fit(data)
    wekalr.worths(data)
    return "are compiled, for every method with its usual settings"


def _java() -> str:
    from wekalr.weka.bridge.installation import find_java

    java = find_java()
    return f"{java.version} in {java.home}, found through {java.found_by}"


def _weka() -> str:
    from wekalr.weka.bridge import installation, jvm
    from wekalr.weka.presets import J48

    jvm.start()
    J48().fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    return (
        f"{installation.weka_version()} trains a tree, with a heap of up to "
        f"{jvm.heap_megabytes()} MB"
    )


def _cache() -> str:
    folder = cache_folder()
    existing = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        return (
            f"{folder} cannot be written, so every run compiles and downloads anew; set "
            "WEKALR_CACHE to a folder that can"
        )
    return str(folder)


def _data() -> str:
    from wekalr.datasets import registry

    users = registry.users_folder()
    if users is not None and not users.is_dir():
        raise WekaLRError(f"WEKALR_DATA names {users}, which is not a folder; mend or unset it")
    known = registry.benchmarks().values()
    here = [benchmark for benchmark in known if registry.local_copy(benchmark)]
    rest = "; the others download on first use" if len(here) < len(known) else ""
    return (
        f"{len(here)} of {len(known)} benchmarks are in WEKALR_DATA ({users or 'not set'}) or "
        f"{registry.download_folder()}{rest}"
    )
