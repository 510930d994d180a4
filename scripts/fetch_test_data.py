"""Download the public benchmarks and ASlib scenarios, so that the tests on them run too.

Usage: python scripts/fetch_test_data.py [FOLDER]

The tests look in tests/data, which is the default, and which git ignores.
"""

import shutil
import sys
from pathlib import Path

from wekalr.datasets import registry
from wekalr.errors import WekaLRError


def fetch_all(folder: Path) -> None:
    (folder / "datasets").mkdir(parents=True, exist_ok=True)
    for benchmark in registry.benchmarks().values():
        shutil.copy(registry.fetch(benchmark), folder / "datasets")
    for scenario in registry.scenarios().values():
        target = folder / "aslib" / scenario.file
        shutil.copytree(registry.fetch(scenario), target, dirs_exist_ok=True)


if __name__ == "__main__":
    default = Path(__file__).resolve().parents[1] / "tests/data"
    try:
        fetch_all(Path(sys.argv[1]) if len(sys.argv) > 1 else default)
    except WekaLRError as error:
        sys.exit(f"error: {error}")
