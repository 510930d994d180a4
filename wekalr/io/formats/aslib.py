"""A scenario of ASlib, the library for algorithm selection: a folder of runs and features."""

import re
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from wekalr.errors import FormatError, counted, listed, shown
from wekalr.io import headers, limits
from wekalr.io.formats.arff.reader import read_arff
from wekalr.io.options import ReadOptions
from wekalr.io.ranking_text import check_labels
from wekalr.io.raw_table import Column, RawTable
from wekalr.io.text_files import open_text
from wekalr.rankings.costs import LARGEST
from wekalr.rankings.encodings import dense_ranks

DESCRIPTION = "description.txt"
RUNS = "algorithm_runs.arff"
FEATURES = "feature_values.arff"
FOLDS = "cv.arff"
FEATURE_COSTS = "feature_costs.arff"
_INSTANCE = "instance_id"
_PENALTY = 10  # times the cutoff, for a run that fails: PAR10


def read_scenario(folder: Path, options: ReadOptions) -> RawTable:
    for name in (DESCRIPTION, RUNS, FEATURES):
        if not (folder / name).is_file():
            raise FormatError(f"is a folder, but not an ASlib scenario: it has no {name}", folder)
    notes: list[str] = []
    about = _Description(folder / DESCRIPTION, options)
    costs = _costs(_File(folder / RUNS, options), about, notes)
    features = _features(_File(folder / FEATURES, options), costs.index, notes)
    if options.keep is None:
        features = features[about.default_features(list(features), notes)]
    notes.append("The time to compute the features is not counted.")
    columns = [Column(headers.ID + _INSTANCE, pd.Series(costs.index))]
    if (folder / FOLDS).is_file():
        columns.append(Column(f"{headers.FOLD}fold", _folds(_File(folder / FOLDS, options), costs)))
    columns += [
        Column(
            headers.AS_IS + name if headers.is_reserved(name) else name,
            values.reset_index(drop=True),
        )
        for name, values in features.items()
    ]
    table = RawTable(str(folder), folder.resolve().name, columns, [None] * len(costs), notes=notes)
    table.costs = costs.to_numpy()
    table.labels = list(costs)
    table.rankings = dense_ranks(table.costs)
    return table


def costs_with_features(folder: Path, costs: pd.DataFrame) -> pd.DataFrame:
    """Return run times plus the time to compute each instance's features, where that is given.

    A run that this takes past the cutoff has failed. `costs` has the instances as its index.
    """
    if not (folder / FEATURE_COSTS).is_file():
        return costs
    about = _Description(folder / DESCRIPTION, ReadOptions())
    file = _File(folder / FEATURE_COSTS, ReadOptions())
    steps = [step for step in about.default_steps if step in file.frame]
    seconds = file.frame[steps].sum(axis=1).groupby(file.texts(_INSTANCE)).mean()
    paid = costs.add(seconds.reindex(costs.index, fill_value=0), axis=0)
    return paid.mask(paid > about.cutoff, _PENALTY * about.cutoff)


class _Description:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path = path
        with open_text(path, encoding=options.encoding) as stream:
            try:
                self._fields = msgspec.yaml.decode(stream.read(), type=dict[Any, Any])
            except (msgspec.MsgspecError, RecursionError) as error:
                cause = f"is not a description in YAML: {' '.join(str(error).split())}"
                raise FormatError(cause, path) from None

    def first(self, key: str, choices: tuple[str, ...] = ()) -> str:
        """Return a field's first value. Of several measures, the first is the one of interest."""
        if not (values := _names(self._fields.get(key))):
            raise FormatError(f"has no {key}", self.path)
        if choices and values[0].lower() not in choices:
            cause = f"{key} is {shown(values[0])}, and not one of {', '.join(choices)}"
            raise FormatError(cause, self.path)
        return values[0].lower() if choices else values[0]

    @property
    def cutoff(self) -> float:
        seconds = pd.to_numeric(self.first("algorithm_cutoff_time"), errors="coerce")
        if not 0 < seconds < LARGEST / _PENALTY:
            raise FormatError("run times need an algorithm_cutoff_time above 0", self.path)
        return float(seconds)

    @property
    def default_steps(self) -> list[str]:
        return _names(self._fields.get("default_steps"))

    def default_features(self, known: list[str], notes: list[str]) -> list[str]:
        steps = self._fields.get("feature_steps")
        wanted = set[str]()
        if not self.default_steps:
            return known
        by_name = {str(name): step for name, step in steps.items()} if type(steps) is dict else {}
        algorithm_steps = self._fields.get("algorithm_feature_steps")
        of_algorithms = list(map(str, algorithm_steps)) if type(algorithm_steps) is dict else []
        for name in self.default_steps:
            if name in of_algorithms and name not in by_name:
                notes.append(f"The step {shown(name)} describes the algorithms, and is left out.")
                continue
            if not isinstance(step := by_name.get(name), dict):
                raise FormatError(
                    f"the default step {shown(name)} is not a feature step", self.path
                )
            wanted.update(_names(step.get("provides")))
        if absent := wanted - set(known):
            notes.append(f"{FEATURES} lacks the features {listed(sorted(absent))}.")
        if others := len(set(known) - wanted):
            notes.append(f"{counted(others, 'feature')} of no default step left out (`keep=`).")
        return [name for name in known if name in wanted]


def _names(value: Any) -> list[str]:
    """Return a field as a list of names.

    Published scenarios also have one name for a list, and lists that YAML reads as one text.
    """
    if isinstance(value, list):
        return [str(each) for each in value if not isinstance(each, list | dict)]
    is_text = value is not None and not isinstance(value, dict)
    return [name for name in re.split(r"\s+-\s+|,\s*", str(value)) if name and is_text]


class _File:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.table = read_arff(path, ReadOptions(encoding=options.encoding))
        self.frame = pd.DataFrame({column.header: column.values for column in self.table.columns})

    def column(self, name: str) -> pd.Series:
        for header, values in self.frame.items():
            if header.lower() == name.lower():
                return values
        raise self.table.error(f"has no attribute {shown(name)}, but {listed(self.frame, 8)}")

    def texts(self, name: str) -> pd.Series:
        values = self.column(name)
        if values.isna().any():
            raise self.table.error(f"the {name} is missing", int(values.isna().argmax()))
        texts = values.astype(str)
        return texts.str.removesuffix(".0") if values.dtype.kind == "f" else texts

    def numbers(self, name: str) -> pd.Series:
        if (values := self.column(name)).dtype.kind != "f":
            raise self.table.error(f"the attribute {shown(name)} is not numeric")
        return values


def _costs(runs: _File, about: _Description, notes: list[str]) -> pd.DataFrame:
    """Return the costs, with a row per instance and a column per algorithm, in the file's order."""
    measure = about.first("performance_measures")
    values = runs.numbers(measure)
    is_ok = runs.texts("runstatus") == "ok"
    maximises = about.first("maximize", ("true", "false", "yes", "no")) in ("true", "yes")
    kind = about.first("performance_type", ("runtime", "solution_quality"))
    if kind == "runtime" and not maximises:
        if (is_blank := is_ok & values.isna()).any():
            raise runs.table.error(f"the run is ok, but has no {measure}", int(is_blank.argmax()))
        costs = values.where(is_ok & (values <= about.cutoff), _PENALTY * about.cutoff)
        notes.append(
            f"A run costs its {measure}, or {_PENALTY} times the cutoff of {about.cutoff:g} if it "
            "fails or takes longer (PAR10)."
        )
    else:
        costs = (-values if maximises else values).where(values.abs() <= LARGEST)
        sign = "minus " if maximises else ""
        notes.append(f"A run costs {sign}its {measure}.")
        if n_failed := int(costs.isna().sum()):
            costs = costs.fillna(costs.max())
            notes.append(f"The worst of all runs stands in for {n_failed:,} with no {measure}.")
    instances = runs.texts(_INSTANCE)
    algorithms = runs.texts("algorithm")
    rows = instances.unique()
    labels = list(algorithms.unique())
    limits.check_cells(len(rows) * len(labels), runs.table.path)
    check_labels(labels, len(rows), runs.table.path, None)
    means = costs.groupby([instances, algorithms]).mean()
    if len(means) < len(costs):
        notes.append("Repeated runs cost their mean.")
    if n_absent := len(rows) * len(labels) - len(means):
        notes.append(f"{counted(n_absent, 'cost')} unknown, for lack of a run.")
    return means.unstack().reindex(index=rows, columns=labels)


def _features(file: _File, instances: pd.Index, notes: list[str]) -> pd.DataFrame:
    keys = file.texts(_INSTANCE)
    frame = file.frame.drop(columns=[keys.name, file.column("repetition").name])
    numeric = frame.select_dtypes("number")
    if n_infinite := int(np.isinf(numeric).sum().sum()):
        notes.append(f"{counted(n_infinite, 'infinite feature value')} taken as missing.")
    means = numeric.mask(np.isinf(numeric)).groupby(keys).mean()
    others = frame.drop(columns=list(numeric)).astype("category").groupby(keys).first()
    if len(means) < len(frame):
        notes.append("Repeated features take their mean.")
    if not instances.isin(means.index).any():
        raise file.table.error(f"has none of the instances of {RUNS}")
    if n_absent := int((~instances.isin(means.index)).sum()):
        notes.append(f"{counted(n_absent, 'instance')} with no features.")
    if n_idle := int((~means.index.isin(instances)).sum()):
        notes.append(f"{counted(n_idle, 'instance')} with no runs left out.")
    return means.join(others)[list(frame)].reindex(instances)


def _folds(file: _File, costs: pd.DataFrame) -> pd.Series:
    """Return each instance's fold in the first repetition."""
    repetition = file.numbers("repetition")
    folds = file.numbers("fold").set_axis(file.texts(_INSTANCE))
    folds = folds[(repetition == repetition.min()).to_numpy()]
    if not folds.index.is_unique:
        raise file.table.error(f"{shown(folds.index[folds.index.duplicated()][0])} has two folds")
    folds = folds.reindex(costs.index)
    if (is_bad := ~(folds % 1 == 0)).any():
        raise file.table.error(f"the instance {shown(is_bad.idxmax())} has no fold")
    return folds.reset_index(drop=True).astype(int)
