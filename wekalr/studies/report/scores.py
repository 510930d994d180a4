"""What a report is computed from: the scores of every fold, and views of them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from wekalr._utils.types import Array
from wekalr.evaluation.gaps import Gap
from wekalr.evaluation.scoring import as_equal_folds
from wekalr.studies.running.results import CELL, WEIGHT, fold_weights, summarise

PredictionsOf = Callable[[int], Array | None]  # takes the index of a row of results

_FOLD = ["dataset", "reading", "drop_labels", "repetition", "fold"]


@dataclass(frozen=True, eq=False)
class Scores:
    folds: pd.DataFrame  # the results of whole repetitions
    metrics: list[str]  # those to show, the leading one first
    overlap: Mapping[str, float]  # by dataset: test rows per training row; 0 if it is generated
    baseline: str | None = None
    lower_is_better: frozenset[str] = frozenset()
    predictions_of: PredictionsOf | None = None

    def __len__(self) -> int:
        return len(self.folds)

    def where(self, kept: pd.Series | None = None, **values: object) -> "Scores":
        """Return the folds under a mask that have these values, where a list allows any of its
        values.
        """
        folds = self.folds if kept is None else self.folds[kept]
        for column, value in values.items():
            folds = folds[folds[column].isin(value if isinstance(value, list) else [value])]
        return replace(self, folds=folds)

    def on_shared_repetitions(self, *also: str) -> "Scores":
        """Return each dataset's repetitions that all its methods have, at every value of some
        columns.
        """
        folds = self.folds
        kinds = self.labels
        for column in also:
            kinds = kinds + " " + folds[column].astype(str)
        in_repetition = kinds.groupby([folds["dataset"], folds["repetition"]]).transform("nunique")
        return self.where(in_repetition == in_repetition.groupby(folds["dataset"]).transform("max"))

    def values(self, column: str) -> list[str]:
        return list(self.folds[column].unique())

    def by(self, column: str) -> Iterator[tuple[str, "Scores"]]:
        return ((value, self.where(None, **{column: value})) for value in self.values(column))

    @property
    def levels(self) -> list[float]:
        return sorted(self.folds["drop_labels"].unique())

    @cached_property
    def summary(self) -> pd.DataFrame:
        return summarise(self.folds)

    @property
    def shown_metrics(self) -> list[str]:
        return [name for name in self.metrics if self.summary[name].notna().any()]

    @property
    def lead(self) -> str:
        return (self.shown_metrics or self.metrics)[0]

    @cached_property
    def labels(self) -> pd.Series:
        return column_labels(self.folds)

    def grid(self, column: str, by: str = "dataset") -> pd.DataFrame:
        """Return a table of datasets by methods, for one reading and level."""
        labelled = self.summary.assign(label=column_labels(self.summary))
        widest_first = labelled.sort_values("labels", ascending=False, kind="stable")
        grid = labelled.pivot(index=by, columns="label", values=column)
        return grid.reindex(index=labelled[by].unique(), columns=widest_first["label"].unique())

    def sign(self, metric: str) -> int:
        return -1 if metric in self.lower_is_better else 1

    def merits(self, metric: str) -> pd.DataFrame:
        """Return the grid, turned so that higher is better."""
        return self.sign(metric) * self.grid(metric)

    def titled(self, metric: str) -> str:
        return f"{metric} (lower is better)" if metric in self.lower_is_better else metric

    def overview(self) -> pd.DataFrame:
        """Return the leading metric by method, for each dataset and whatever else differs between
        rows.
        """
        summary = self.summary.assign(label=column_labels(self.summary))
        ways = ("reading", "drop_labels", "train_share")
        rows = ["dataset", *(name for name in ways if summary[name].nunique() > 1)]
        table = summary.pivot_table(self.lead, rows, "label", sort=False)
        return table.rename_axis(columns=None)

    def per_fold(self, metric: str) -> pd.DataFrame:
        """Return a table of folds by methods, whose plain means are those that the report shows."""
        folds = self.folds.assign(label=self.labels)
        if metric + WEIGHT in folds:
            for _, cell_folds in self.folds.groupby(CELL, sort=False):
                folds.loc[cell_folds.index, metric] = as_equal_folds(
                    cell_folds[metric], fold_weights(cell_folds, metric)
                )
        return folds.pivot(index=_FOLD, columns="label", values=metric)

    def lacks_folds(self, metric: str) -> pd.DataFrame:
        """Return, by dataset and method, whether some fold leaves the metric undefined."""
        is_undefined = self.folds[metric].isna()
        by_cell = is_undefined.groupby([self.folds["dataset"], self.labels]).any()
        return by_cell.unstack(fill_value=False)

    def gaps(self, differences: pd.Series) -> dict[str, Gap]:
        """Return each dataset's gap, from the difference of two columns of `per_fold`."""
        return {
            name: Gap.of_folds(by_fold.to_numpy(), self.overlap[name])
            for name, by_fold in differences.dropna().groupby(level="dataset", sort=False)
        }

    def mean_gap(self, differences: pd.Series) -> Gap | None:
        gaps = self.gaps(differences)
        # Generated sets of one repetition come from the same random numbers.
        independent = all(self.overlap[name] for name in gaps)
        return Gap.mean_of(list(gaps.values()), independent) if gaps else None

    def baseline_label(self) -> str:
        """Return the label of the baseline or, if that did not run, of the first method."""
        methods = self.folds["method"]
        learners = self.folds["learner"]
        chosen = (methods == self.baseline) | (methods + "-" + learners == self.baseline)
        return str(self.labels[chosen].iloc[0] if chosen.any() else self.labels.iloc[0])


def column_labels(rows: pd.DataFrame) -> pd.Series:
    """Return each row's method, with its learner, filter and rule where those add something."""
    methods = rows[["method", "learner", "filter", "rule"]].astype(str)
    distinct = methods.drop_duplicates()
    learners = distinct[distinct["learner"] != ""].groupby("method")["learner"].unique()
    several = len(set(distinct["learner"]) - {""}) > 1

    def label(method: str, learner: str, filter_name: str, rule: str) -> str:
        tells = several and ":" not in learner and learner not in method.split("-")
        needed = len(learners.get(method, ())) > 1
        parts = [
            method,
            learner if tells or needed else "",
            "" if filter_name == "none" else filter_name,
            rule,
        ]
        return " ".join(filter(None, parts))

    label_of = {row: label(*row) for row in distinct.itertuples(index=False, name=None)}
    return pd.Series(
        [label_of[row] for row in zip(*methods.to_numpy().T, strict=True)], rows.index, str
    )
