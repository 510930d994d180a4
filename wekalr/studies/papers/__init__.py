"""The published studies. Each folder has a study.toml, the paper's figures, and a report.py."""

import importlib
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FOLDER = Path(__file__).parent


def names() -> list[str]:
    return sorted(path.parent.name for path in _FOLDER.glob("*/study.toml"))


def study_file(name: str) -> Path:
    return _FOLDER / name / "study.toml"


def figures(name: str) -> "pd.DataFrame":
    import pandas as pd  # the command line reads the names without it

    return pd.read_csv(next(_FOLDER.glob(f"*/{name}.csv")))


def report_of(name: str) -> ModuleType:
    """Return a study's module, with the functions `report(scores)` and `published()`."""
    return importlib.import_module(f"{__name__}.{name}.report")
