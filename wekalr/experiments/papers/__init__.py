"""The published studies. Each folder has a study.toml, the paper's figures, and a report.py."""

import importlib
from pathlib import Path
from types import ModuleType

_FOLDER = Path(__file__).parent


def names() -> list[str]:
    return sorted(path.parent.name for path in _FOLDER.glob("*/study.toml"))


def study_file(name: str) -> Path:
    return _FOLDER / name / "study.toml"


def figures_file(name: str) -> Path:
    return next(_FOLDER.glob(f"*/{name}.csv"))


def report_of(name: str) -> ModuleType:
    """The module whose `sections(summary, results)` sets our results beside the paper's."""
    return importlib.import_module(f"{__name__}.{name}.report")
