"""A study: datasets × methods × protocol, and the part of it that a run asks for."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import msgspec

from wekalr._utils.checks import check_choice, check_count
from wekalr.data.dataset import first_repeat
from wekalr.errors import SettingError
from wekalr.evaluation.goals import GOALS, RANKINGS, Goal
from wekalr.io.options import Names, split_names
from wekalr.metrics import METRICS_OF_COSTS
from wekalr.registry.factory import module_named
from wekalr.studies.definition.methods import MethodGrid, StudyMethod
from wekalr.studies.definition.own_methods import ExternalPredictions, OwnMethod
from wekalr.studies.definition.own_metrics import OwnMetric
from wekalr.studies.definition.readings import AS_WRITTEN, READINGS
from wekalr.studies.definition.sources import Source
from wekalr.studies.definition.tables import Strict, as_list


class StudyProtocol(Strict, frozen=True):
    folds: int = 10
    repeats: int = 1
    seed: int = 1
    readings: tuple[str, ...] = (AS_WRITTEN,)
    drop_labels: float | list[float] = 0.0
    train_share: float | list[float] = 1.0
    metrics: list[str] | None = None  # those that the report shows
    metric: str | None = None  # the one that it leads with
    baseline: str | None = None  # the method that it marks the others against

    def __post_init__(self) -> None:
        check_count("folds", self.folds, 2)
        check_count("repeats", self.repeats)
        check_count("seed", self.seed, 0)
        known = dict.fromkeys(
            [*(name for goal in GOALS for name in goal.metrics), *METRICS_OF_COSTS]
        )
        for name in self.named_metrics:
            if not module_named(name):
                check_choice("metric", name, known)
        if not self.shares or not all(0 < share <= 1 for share in self.shares):
            raise SettingError(f"train_share must be above 0 and up to 1; got {self.train_share!r}")
        if not self.readings or not self.drop_levels:
            raise SettingError("readings and drop_labels must not be empty")
        for reading in self.readings:
            check_choice("a reading", reading, READINGS)
        if not all(0 <= level < 1 for level in self.drop_levels):
            raise SettingError(f"drop_labels must be from 0 to below 1; got {self.drop_labels!r}")

    @property
    def drop_levels(self) -> list[float]:
        return sorted(set(as_list(self.drop_labels)))

    @property
    def shares(self) -> list[float]:
        return sorted(set(map(float, as_list(self.train_share))))

    @property
    def named_metrics(self) -> list[str]:
        return [*filter(None, [self.metric]), *(self.metrics or ())]


class StudyFilter(Strict, frozen=True):
    """The part of a study to run. None leaves a dimension whole."""

    datasets: list[str] | None = None
    learners: list[str] | None = None
    methods: list[str] | None = None
    readings: list[str] | None = None
    max_rows: int | None = None
    repeats: int | None = None

    def __post_init__(self) -> None:
        for name in ("max_rows", "repeats"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name))
        for reading in self.readings or ():
            check_choice("a reading", reading, READINGS)

    @classmethod
    def of(cls, max_rows: int | None, repeats: int | None, **names: Names) -> "StudyFilter":
        lists = {key: split_names(given, []) or None for key, given in names.items()}
        return cls(**lists, max_rows=max_rows, repeats=repeats)

    def over(self, defaults: "StudyFilter") -> "StudyFilter":
        stated = {k: v for k, v in msgspec.structs.asdict(self).items() if v is not None}
        return msgspec.structs.replace(defaults, **stated)

    def keeps_source(self, source: Source) -> bool:
        named = self.datasets is None or source.name in self.datasets
        return named and (self.max_rows is None or source.shape.rows <= self.max_rows)

    def keeps_method(self, method: StudyMethod) -> bool:
        learner = method.identity["learner"]
        if self.learners is not None and learner and learner not in self.learners:
            return False
        return self.methods is None or self.names_method(method)

    def names_method(self, method: StudyMethod) -> bool:
        return not _names_of(method).isdisjoint(self.methods or ())


def _names_of(method: StudyMethod) -> set[str]:
    """Return what a method answers to: its name, its family, and its name with its learner."""
    return {method.name, method.name.partition("-")[0].strip(), _with_learner(method)}


def _with_learner(method: StudyMethod) -> str:
    return f"{method.name}-{method.identity['learner']}"


MethodEntry = MethodGrid | OwnMethod


@dataclass(frozen=True)
class Study:
    title: str
    sources: list[Source] = field(default_factory=list)
    entries: list[MethodEntry] = field(default_factory=list)
    protocol: StudyProtocol = field(default_factory=StudyProtocol)
    quick: StudyFilter = field(default_factory=lambda: StudyFilter(repeats=1))
    paper: str | None = None  # the built-in study whose published figures apply
    path: Path | None = None  # of a user's study file
    own_metrics: list[OwnMetric] = field(default_factory=list)

    @cached_property
    def goal(self) -> Goal:
        first, *others = self.sources
        other = next((source for source in others if source.goal is not first.goal), None)
        if other is not None:
            raise SettingError(
                f"{first.name} has {first.goal.name} and {other.name} has {other.goal.name}; they "
                "need a study each"
            )
        return first.goal

    @property
    def has_costs(self) -> bool:
        return any(source.has_costs for source in self.sources)

    @property
    def metrics(self) -> list[str]:
        """Return all of the library's metrics that its results can have."""
        return [*self.goal.metrics, *(METRICS_OF_COSTS if self.has_costs else ())]

    def with_readings(self, study_filter: StudyFilter) -> "Study":
        """Return the study with any readings that a run asks for and the protocol lacks."""
        ways = tuple(dict.fromkeys([*self.protocol.readings, *(study_filter.readings or ())]))
        return replace(self, protocol=msgspec.structs.replace(self.protocol, readings=ways))

    @property
    def import_folders(self) -> list[str]:
        """Return where the user's modules are looked for, in order."""
        places = () if self.path is None else (self.path.parent.resolve(), Path.cwd())
        return list(dict.fromkeys(map(str, places)))

    @property
    def input_files(self) -> list[Path]:
        files = [file for source in self.sources for file in source.files]
        files += [Path(e.model.path) for e in self._own if isinstance(e.model, ExternalPredictions)]
        return files if self.path is None else [self.path, *files]

    @property
    def _own(self) -> list[OwnMethod]:
        return [entry for entry in self.entries if isinstance(entry, OwnMethod)]

    @property
    def own_names(self) -> list[str]:
        return [entry.name for entry in self._own]

    @property
    def baseline(self) -> str | None:
        """Return the method that the protocol names, or else the user's first own one."""
        return self.protocol.baseline or next(iter(self.own_names), None)

    def check_goal(self) -> None:
        """Refuse the methods, metrics and protocol that are for another kind of data."""
        goal = self.goal
        protocol = self.protocol
        for entry in self.entries:
            entry.check_goal(goal)
        for name in protocol.named_metrics:
            if name in METRICS_OF_COSTS and not self.has_costs:
                raise SettingError(f"{name} needs costs, and no dataset has any")
            if not module_named(name):
                check_choice(f"a metric for {goal.name}", name, self.metrics)
        is_plain = protocol.readings == (AS_WRITTEN,) and not any(protocol.drop_levels)
        if goal is not RANKINGS and not is_plain:
            raise SettingError(f"readings and drop_labels need rankings; the data has {goal.name}")

    def methods(self, n_labels: int) -> list[StudyMethod]:
        methods = [method for entry in self.entries for method in entry.expand(n_labels)]
        names = [
            " ".join(filter(None, method.identity.values())).removesuffix(" none")
            for method in methods
        ]
        if (repeat := first_repeat(names)) is not None:
            raise SettingError(f"two methods are both called {repeat!r}; give them different names")
        return methods

    def check(self, study_filter: StudyFilter) -> None:
        """Refuse an unknown name, so that a typing error narrows nothing away."""
        methods = [
            m for n in {source.shape.labels for source in self.sources} for m in self.methods(n)
        ]
        names = dict.fromkeys(method.name for method in methods)
        if self.baseline not in {None, *names, *map(_with_learner, methods)}:
            raise SettingError(
                f"the baseline {self.baseline!r} is not among the study's methods: "
                f"{', '.join(names)}"
            )
        known = {
            "datasets": {source.name for source in self.sources},
            "learners": {method.identity["learner"] for method in methods} - {""},
            "methods": {name for method in methods for name in _names_of(method)},
        }
        for dimension, allowed in known.items():
            if unknown := set(getattr(study_filter, dimension) or ()) - allowed:
                listed = names if dimension == "methods" else allowed
                raise SettingError(
                    f"{min(unknown)!r} is not among the study's {dimension}: "
                    f"{', '.join(sorted(listed))}"
                )
