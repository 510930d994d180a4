"""Study definitions: datasets × methods × protocol, read from TOML."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from wekalr._checks import check_choice, check_count
from wekalr._types import PathLike
from wekalr.data.dataset import first_repeat
from wekalr.data.text_files import open_text
from wekalr.errors import FormatError, SettingError
from wekalr.experiments.methods import Method, MethodEntry, parse_method
from wekalr.experiments.sources import Source, as_list, check_keys, parse_sources
from wekalr.metrics import NAMES

BUILT_IN = ("lr2mc", "synthetic", "selection")
READINGS = ("as-written", "inverted")


@dataclass(frozen=True)
class Protocol:
    folds: int = 10
    repeats: int = 1
    seed: int = 1
    readings: Sequence[str] = ("as-written",)
    drop_labels: float = 0.0
    metric: str = "kendall"  # the one that the report leads with

    def __post_init__(self) -> None:
        check_count("folds", self.folds, 2)
        check_count("repeats", self.repeats)
        check_count("seed", self.seed, 0)
        check_choice("metric", self.metric, NAMES)
        if not isinstance(self.readings, list | tuple) or not self.readings:
            raise SettingError(f"readings must be a list; got {self.readings!r}")
        for reading in self.readings:
            check_choice("a reading", reading, READINGS)
        if not isinstance(self.drop_labels, int | float) or not 0 <= self.drop_labels < 1:
            raise SettingError(f"drop_labels must be from 0 to below 1; got {self.drop_labels!r}")


@dataclass(frozen=True)
class Narrowing:
    """The part of a study to run. None leaves a dimension whole."""

    datasets: Sequence[str] | None = None
    learners: Sequence[str] | None = None
    methods: Sequence[str] | None = None
    readings: Sequence[str] | None = None
    max_rows: int | None = None
    repeats: int | None = None

    def __post_init__(self) -> None:
        for name in ("max_rows", "repeats"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name))

    def over(self, defaults: "Narrowing") -> "Narrowing":
        return replace(defaults, **{k: v for k, v in vars(self).items() if v is not None})

    def keeps_source(self, source: Source) -> bool:
        named = self.datasets is None or source.name in self.datasets
        return named and (self.max_rows is None or source.shape.rows <= self.max_rows)

    def keeps_method(self, method: Method) -> bool:
        learner = method.identity["learner"]
        if self.learners is not None and learner and learner not in self.learners:
            return False
        return self.methods is None or any(name in _names_of(method) for name in self.methods)


def _names_of(method: Method) -> set[str]:
    """A method answers to its name, its family, and its name with its learner."""
    return {
        method.name,
        method.name.partition("-")[0],
        f"{method.name}-{method.identity['learner']}",
    }


@dataclass(frozen=True)
class Study:
    title: str
    sources: list[Source] = field(default_factory=list)
    entries: list[MethodEntry] = field(default_factory=list)
    protocol: Protocol = Protocol()
    quick: Narrowing = Narrowing(repeats=1)
    paper: str | None = None  # the built-in study whose published figures apply

    def methods(self, n_labels: int) -> list[Method]:
        methods = [method for entry in self.entries for method in entry.expand(n_labels)]
        names = [
            " ".join(filter(None, method.identity.values())).removesuffix(" none")
            for method in methods
        ]
        if (repeat := first_repeat(names)) is not None:
            raise SettingError(f"two methods are both called {repeat!r}; give them different names")
        return methods

    def check(self, narrowing: Narrowing) -> None:
        """Refuse an unknown name, so that a typing error narrows nothing away."""
        methods = [
            m for n in {source.shape.labels for source in self.sources} for m in self.methods(n)
        ]
        known = {
            "datasets": {source.name for source in self.sources},
            "learners": {method.identity["learner"] for method in methods} - {""},
            "methods": {name for method in methods for name in _names_of(method)},
            "readings": set(self.protocol.readings),
        }
        for dimension, names in known.items():
            if unknown := set(getattr(narrowing, dimension) or ()) - names:
                listed = {method.name for method in methods} if dimension == "methods" else names
                raise SettingError(
                    f"{min(unknown)!r} is not among the study's {dimension}: "
                    f"{', '.join(sorted(listed))}"
                )


def load_study(name: PathLike) -> Study:
    """A built-in study by name, or a TOML file."""
    if name in BUILT_IN:
        return replace(_read(Path(__file__).with_name("studies") / f"{name}.toml"), paper=str(name))
    if not Path(name).is_file():
        raise FormatError(f"no such file; a study is {', '.join(BUILT_IN)} or a TOML file", name)
    return _read(Path(name))


def _read(path: Path) -> Study:
    with open_text(path) as stream:
        text = stream.read()
    try:
        return _parse(tomllib.loads(text), path)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise FormatError(f"is not TOML: {error}", path, int(line[1]) if line else None) from error
    except SettingError as error:
        raise FormatError(str(error), path) from error


def _parse(document: dict[str, Any], path: Path) -> Study:
    check_keys(
        document, ["title", "extends", "datasets", "methods", "protocol", "quick"], "the study"
    )
    study = Study(path.stem)
    if "extends" in document:
        check_choice("extends", document["extends"], BUILT_IN)
        study = load_study(document["extends"])
    protocol, quick = document.get("protocol", {}), document.get("quick", {})
    check_keys(protocol, [field.name for field in fields(Protocol)], "[protocol]")
    check_keys(quick, [field.name for field in fields(Narrowing)], "[quick]")
    sources = [
        s
        for entry in as_list(document.get("datasets", []))
        for s in parse_sources(entry, path.parent)
    ]
    entries = [parse_method(entry, path.parent) for entry in as_list(document.get("methods", []))]
    study = Study(
        str(document.get("title", study.title)),
        sources or study.sources,
        study.entries + entries,
        replace(study.protocol, **protocol),
        Narrowing(**quick).over(replace(study.quick, datasets=None) if sources else study.quick),
        study.paper,
    )
    if not study.sources or not study.entries:
        raise SettingError("a study needs datasets and at least one [[methods]] table")
    if (repeat := first_repeat([source.name for source in study.sources])) is not None:
        raise SettingError(f"two datasets are both called {repeat!r}; give one a name")
    return study
