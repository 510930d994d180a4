"""The parts of a survey's report that say how well new people can be predicted, and from what."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from wekalr.data.dataset import Dataset, part_of
from wekalr.evaluation.calibration import LEAST_PEOPLE, Calibrated
from wekalr.evaluation.cross_validation import evaluate
from wekalr.evaluation.gaps import Gap
from wekalr.evaluation.importance import importance
from wekalr.evaluation.runner import fitted_on
from wekalr.evaluation.statistics import ALPHA
from wekalr.plots import explaining, uncertainty
from wekalr.rankers.consensus import Consensus
from wekalr.rankings.encodings import usable_rows
from wekalr.reports.blocks import Plot, ReportTable, Section, listed, quoted, share_of
from wekalr.splitting.folds import inner_folds

_FOLDS, _INNER_FOLDS = 10, 5
_ENOUGH_ROWS, _BINS = 1_000, 10
_PREDICTING, _MATTERING = "Predicting new people", "What matters"


def _over_folds(by_fold: "pd.Series[float]") -> Gap:
    return Gap.of_folds(by_fold.dropna().to_numpy(), 1 / (_FOLDS - 1))


def _ends(gap: Gap) -> tuple[float, float]:
    return gap.mean - gap.reach(), gap.mean + gap.reach()


def predictive_sections(ranker: Any, data: Dataset, seed: int, n_jobs: int | None) -> list[Section]:
    if data.row_info.take(usable_rows(data.rankings, data.weights)).n_units < 2 * LEAST_PEOPLE:
        opening = (
            f"With fewer than {2 * LEAST_PEOPLE} people, the data cannot show how well others "
            "are predicted."
        )
        return [Section(_PREDICTING, [], opening)]

    def pairs_right(model: Any) -> "pd.Series[float]":
        scored = evaluate(model, data, _FOLDS, seed=seed, n_jobs=n_jobs, metrics="kendall")
        return (1 + scored.fold_scores.as_equal_folds("kendall")) / 2

    by_model, by_order = pairs_right(ranker), pairs_right(Consensus())
    own, usual, gain = map(_over_folds, (by_model, by_order, by_model - by_order))
    # On noise the overall order of the other folds does worse than a coin, which is easily beaten.
    helps = gain.side() > 0 and own.side(of=0.5) > 0
    shares = (
        f"{share_of(own.mean)} of a new person's pairs of items in the right order, against "
        f"{share_of(usual.mean)} for the overall order"
    )
    if helps:
        opening = f"People's other answers help to predict their rankings. A model puts {shares}."
    else:
        opening = (
            "The data does not show that people's other answers help to predict their "
            f"rankings. A model puts {shares}."
        )
    ways = {"from their other answers": own, "by giving everybody the overall order": usual}
    rows = [
        (name, share_of(each.mean), " to ".join(map(share_of, np.clip(_ends(each), 0, 1))))
        for name, each in ways.items()
    ]
    ends = " to ".join(f"{100 * end:+.1f}" for end in _ends(gain))
    rows.append(("the gain, in points", f"{100 * gain.mean:+.1f}", ends))
    frame = pd.DataFrame(rows, columns=["predicted", "pairs right", "95% interval"])
    note = (
        "Each person was predicted by a model that had not seen them. Tossing a coin gets "
        "50% right."
    )
    items: list[ReportTable | Plot] = [
        ReportTable("prediction", "", frame, note),
        _reliability(ranker, data, seed, n_jobs),
    ]
    return [_what_matters(ranker, data, seed, helps), Section(_PREDICTING, items, opening)]


def _what_matters(ranker: Any, data: Dataset, seed: int, helps: bool) -> Section:
    if not helps:
        return Section(
            _MATTERING,
            [],
            "No other answer is shown to matter, since together they predict no better than "
            "the overall order.",
        )
    table = importance(ranker, data, folds=_INNER_FOLDS, seed=seed).sort_values(
        "mean", ascending=False
    )
    reach = stats.t.ppf(1 - ALPHA / 2, _INNER_FOLDS - 1) * np.sqrt(
        1 / _INNER_FOLDS + 1 / (_INNER_FOLDS - 1)
    )
    clear = [quoted(name) for name in table.index[table["mean"] > reach * table["sd"]]]
    if not clear:
        opening = "The other answers matter together, but no single one clearly does."
    else:
        opening = (
            "The predictions rest most on "
            f"{clear[0]}{f', and also on {listed(clear[1:5])}' * (len(clear) > 1)}."
        )
    note = (
        "Each answer was in turn shuffled among people, to see how much worse the predictions get. "
        "That shows what the model relies on, and not what causes the rankings."
    )
    x_label = "fall in the % of pairs right, when it is shuffled (mean ± sd)"
    draw = partial(explaining.draw_importance, table=50 * table, x_label=x_label)
    return Section(_MATTERING, [Plot("importance", "", draw, note, shrinks=True)], opening)


def _reliability(ranker: Any, data: Dataset, seed: int, n_jobs: int | None) -> Plot:
    model, parts, n_rows = Calibrated(ranker, random_state=seed, n_jobs=n_jobs), [], 0
    for split in inner_folds(data.row_info, _INNER_FOLDS, seed, _ENOUGH_ROWS):
        rows = part_of(data, split.test)
        said = fitted_on(model, data, split.train).predict_pairwise(rows)
        row, a, b = np.nonzero(rows.preferences)
        chance = said[row, a, b] / (said[row, a, b] + said[row, b, a])
        is_right = np.where(chance == 0.5, 0.5, chance > 0.5)
        parts.append(np.column_stack([np.maximum(chance, 1 - chance), is_right, rows.weights[row]]))
        if (n_rows := n_rows + len(rows)) >= _ENOUGH_ROWS:
            break
    chance, is_right, weights = np.vstack(parts).T
    edges = np.quantile(chance, np.arange(1, _BINS) / _BINS)
    bins, sums = np.searchsorted(edges, chance), {"said": chance, "true": is_right, "all": 1}
    table = pd.DataFrame({name: np.bincount(bins, each * weights) for name, each in sums.items()})
    table = table[table["all"] > 0].div(table["all"], axis=0).dropna()
    off = 100 * (table["said"] - table["true"]).abs().mean()
    note = (
        "The model also gives a chance that one item is ahead of another. Points near the line "
        f"mean that such chances can be taken at their word; here they are {off:.1f} points "
        "off on average."
    )
    return Plot(
        "reliability",
        "Can its chances be trusted?",
        partial(uncertainty.reliability, bins=table),
        note,
        shrinks=True,
    )
