"""Methods side by side on one reading and level: scores, marks, tests and run times."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from math import floor, log10

import numpy as np
import pandas as pd

from wekalr.evaluation import statistics
from wekalr.evaluation.statistics import ALPHA, Comparison, PairTests
from wekalr.plots import figures
from wekalr.reports import blocks
from wekalr.reports.blocks import SPREAD_NOTE, Plot, ReportTable, Section, TableCell, number, slug
from wekalr.studies.report.scores import Scores
from wekalr.weka.bridge.subproblems import BUILDER

_MARKS = {1: f" {blocks.BETTER}", -1: f" {blocks.WORSE}"}


@dataclass(frozen=True, eq=False)
class SideBySide:
    given: Scores
    name: str  # for its files
    unranked: str = "(?!)"  # methods that match it are shown with no mean rank

    @cached_property
    def scores(self) -> Scores:
        return self.given.on_shared_repetitions()

    @cached_property
    def tests(self) -> Comparison | None:
        return statistics.compare(self.scores.merits(self.scores.lead))

    def section(self, title: str, folded: bool = False) -> Section:
        tables = map(self._score_table, self.scores.shown_metrics)
        return Section(title, [*tables, *self._over_datasets(), self._run_times()], folded=folded)

    def marks(self, metric: str) -> pd.DataFrame:
        """Return 1 or -1 where a method is surely better or worse than the baseline, NaN if
        untested.
        """
        folds = self.scores.per_fold(metric)
        baseline = self.scores.baseline_label()
        sides = {
            method: {
                dataset: gap.side() * self.scores.sign(metric)
                for dataset, gap in self.scores.gaps(folds[method] - folds[baseline]).items()
                if np.isfinite(gap.error)
            }
            for method in folds.columns.drop(baseline)
        }
        grid = self.scores.grid(metric)
        return pd.DataFrame(sides, dtype=float).reindex_like(grid).where(grid.notna())

    def _score_table(self, metric: str) -> ReportTable:
        means = self.scores.grid(metric)
        sds = self.scores.grid(f"{metric}_sd")
        marks = self.marks(metric)
        baseline = self.scores.baseline_label()
        merits = self.scores.merits(metric)
        lacks_folds = self.scores.lacks_folds(metric) & means.notna()

        def cell(dataset: str, method: str) -> TableCell | None:
            mean = means.at[dataset, method]
            mark = _MARKS.get(marks.at[dataset, method], "")
            if pd.isna(mean):
                return None
            if lacks_folds.at[dataset, method]:
                mark += f" {blocks.PARTIAL}"
            is_best = method in statistics.best(merits.loc[dataset]) and means.shape[1] > 1
            return blocks.with_sd(
                mean, sds.at[dataset, method], mark, is_best, _digits(means.loc[dataset])
            )

        rows = [[dataset, *(cell(dataset, method) for method in means)] for dataset in means.index]
        note = SPREAD_NOTE
        legend = [f"{SPREAD_NOTE} The best is in bold." if means.shape[1] > 1 else SPREAD_NOTE]
        if lacks_folds.any(axis=None):
            legend.append(f"{blocks.PARTIAL} The mean of the folds in which it is defined.")
            note += f" {legend[-1]}"
        if len(self.scores) < len(self.given):
            note += " Some methods ran more often; only the repetitions that all share count here."
        if means.shape[1] > 1:
            ranked = merits.loc[:, ~means.columns.str.fullmatch(self.unranked)]
            mean_ranks = statistics.ranks(ranked).mean().reindex(means.columns)
            rows.append(["(mean rank)", *(number(rank, digits=2) for rank in mean_ranks)])
            note += (
                " The best of a row is in bold; like the ranks, that goes by the unrounded means."
            )
            if ranked.isna().any(axis=None):
                note += " A mean rank is over the datasets on which that method ran."
        if marks.notna().any(axis=None):
            tally = [
                TableCell(f"{(sides > 0).sum()} / {(sides < 0).sum()}") if sides.count() else None
                for _, sides in marks.items()
            ]
            rows.append([f"({blocks.BETTER} / {blocks.WORSE})", *tally])
            note += (
                f" {blocks.BETTER} is better and {blocks.WORSE} is worse than {baseline}, by the "
                f"corrected resampled t-test at {ALPHA}, as in Weka's Experimenter."
            )
            legend.append(
                f"{blocks.BETTER} better, {blocks.WORSE} worse than {baseline} (corrected "
                f"resampled t-test at {ALPHA})."
            )
            if not all(self.scores.overlap[dataset] for dataset in means.index):
                note += " Generated data share no rows, so there it is the plain paired t-test."
        frame = pd.DataFrame(rows, columns=["dataset", *means], dtype=object)
        title = f"Scores: {self.scores.titled(metric)}"
        return ReportTable(slug("scores", self.name, metric), title, frame, note, legend)

    def _over_datasets(self) -> Iterator[ReportTable | Plot]:
        lead = self.scores.lead
        grid = self.scores.merits(lead)
        if min(grid.shape) > 1:
            frame = _by_method(statistics.wins_ties_losses(grid))
            note = "The row's method against the column's."
            title = f"Wins / ties / losses over datasets: {lead}"
            yield ReportTable(slug("wins", self.name), title, frame, note)
        if (tests := self.tests) is None:
            return
        if diagram := self.diagram():
            yield diagram
        if tests.friedman_p is not None:
            yield self._p_values("nemenyi", "Nemenyi's test", tests.nemenyi)
        name = "Wilcoxon's test with Holm's correction"
        yield self._p_values("wilcoxon", name, tests.wilcoxon, statistics.WILCOXON_METHOD)

    def _p_values(self, name: str, test: str, pair_tests: PairTests, how: str = "") -> ReportTable:
        assert self.tests is not None

        def cell(a: str, b: str) -> TableCell | None:
            p = pair_tests.p_values.at[a, b]
            text = "< 0.001" if p < 0.001 else f"{p:.3f}"
            return None if a == b else TableCell(text, float(p), bold=pair_tests.differ(a, b))

        methods = pair_tests.p_values.columns
        frame = pd.DataFrame([[cell(a, b) for b in methods] for a in methods], methods, methods)
        if self.tests.n_datasets < pair_tests.datasets_needed:
            note = f"{self.no_power(test, pair_tests)} These p-values are no evidence of equality."
        elif not pair_tests.allowed:
            note = "Friedman's test finds no difference, so no pair counts as different."
        else:
            note = f"Methods go by mean rank. Pairs that differ at {ALPHA} are in bold."
        title = f"P-values of {test}: {self.scores.lead}"
        legend = [f"Pairs that differ at {ALPHA} are in bold."]
        note = f"{note} {how}".strip()
        return ReportTable(slug(name, self.name), title, _by_method(frame), note, legend)

    def no_power(self, test: str, pair_tests: PairTests) -> str:
        assert self.tests is not None
        return (
            f"{test} has no power here: on {self.tests.n_datasets} datasets it cannot tell any two "
            f"of {len(pair_tests.p_values)} methods apart, whatever their scores. It needs at "
            f"least {pair_tests.datasets_needed} datasets."
        )

    def diagram(self) -> Plot | None:
        """Return the critical-difference diagram, or None if its bars would join all, whatever the
        scores.
        """
        tests = self.tests
        if (
            not tests
            or tests.friedman_p is None
            or tests.n_datasets < tests.nemenyi.datasets_needed
        ):
            return None
        note = (
            f"Over the methods that ran on all {tests.n_datasets} datasets. Friedman's test gives "
            f"{blocks.p_value(tests.friedman_p)}. A bar joins methods that Nemenyi's test cannot "
            f"tell apart at {ALPHA}; its critical difference, CD, is "
            f"{tests.critical_difference:.2f}."
        )
        draw = partial(figures.critical_difference, comparison=tests)
        title = f"Critical-difference diagram: {self.scores.lead}"
        return Plot(slug("ranks", self.name), title, draw, note)

    def score_plot(self) -> Plot:
        lead = self.scores.lead
        means = self.scores.grid(lead)
        sds = self.scores.grid(f"{lead}_sd")
        draw = partial(figures.dot_panels, means=means, spreads=sds, x_label=lead)
        return Plot(
            slug("scores", self.name), f"Scores: {self.scores.titled(lead)}", draw, SPREAD_NOTE
        )

    def _run_times(self) -> ReportTable:
        folds = self.scores.folds
        labels = self.scores.labels
        seconds = (folds["fit_seconds"] + folds["predict_seconds"]).fillna(folds["seconds"])
        medians = seconds.groupby([folds["dataset"], labels]).median().unstack()
        medians = medians.reindex_like(self.scores.grid(self.scores.lead))
        built = set(labels[folds["engine"].astype(str).str.contains(BUILDER)])
        medians = medians.rename(columns={label: f"{label} ({BUILDER})" for label in built})
        shown = medians.map(lambda x: number(x, digits=3 if x < 1 else 1))
        note = (
            "Seconds to fit and predict one fold on one core, as the median over the folds. A "
            "model that several methods share counts for each."
        )
        legend = ["Seconds for one fold."]
        if built:
            note += (
                f' With "{BUILDER}", wekalr\'s own code built the trees, far faster than Weka '
                "does. To measure Weka's time, run the study into another folder with "
                "--engine weka."
            )
            legend.append(f"{BUILDER}: with wekalr's own trees.")
        frame = shown.rename_axis(columns=None).reset_index(names="dataset", allow_duplicates=True)
        return ReportTable(slug("seconds", self.name), "Run times", frame, note, legend)


def _digits(means: pd.Series) -> int:
    """Return three, or more where an error is in small units."""
    largest = means.abs().max()
    return min(2 - floor(log10(largest)), 12) if 0 < largest < 0.01 else 3


def _by_method(square: pd.DataFrame) -> pd.DataFrame:
    return square.reset_index(names="method", allow_duplicates=True)
