"""The one set of findings from which a page is drawn."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wekalr._utils.types import Array
from wekalr.data.dataset import Dataset, replaced
from wekalr.data.features import describe
from wekalr.data.row_info import is_weighted
from wekalr.errors import DataError
from wekalr.evaluation.statistics import ALPHA
from wekalr.inference.worth import estimate_worths
from wekalr.rankings import encodings
from wekalr.reports.survey.findings import items
from wekalr.reports.survey.findings.answers import LEAST_PEOPLE, Answers
from wekalr.reports.survey.findings.groups import GroupFindings, compare_groups
from wekalr.reports.survey.findings.item_features import ItemEffects, item_effects
from wekalr.reports.survey.findings.means import count_answers
from wekalr.reports.survey.findings.pairs import Pairs, count_pairs
from wekalr.reports.survey.findings.prediction import Prediction, predict_new_people
from wekalr.reports.survey.findings.segments import SegmentFindings, sort_into_segments


@dataclass(frozen=True, eq=False)
class Overview:
    n_answers: int
    n_unanswered: int
    n_units: int | None  # if some rows belong together
    n_with_ties: int  # or with any other two items of which neither is ahead
    is_weighted: bool
    n_items: int
    least_size: int
    greatest_size: int
    rare_items: dict[str, int]  # those with no figures, each with the answers that have it
    column_kinds: Counter[str]
    free_text: list[str]

    @property
    def common_size(self) -> int | None:
        return self.least_size if self.least_size == self.greatest_size else None


@dataclass(frozen=True, eq=False)
class WorthFindings:
    table: pd.DataFrame  # worth, low and high by item; NaN for one that is set aside
    set_aside: dict[str, str]
    some_differ: bool
    reversed_pairs: Array


@dataclass(frozen=True, eq=False)
class Findings:
    """An item is its position in `names`."""

    overview: Overview
    names: list[str]
    standings: items.Order
    place_shares: Array | None
    firsts: items.Order
    lasts: Array | None
    divides: list[items.Divide]
    pairs: Pairs
    reversed_pairs: Array  # where an item beats one of a better standing
    worths: WorthFindings | None
    groups: GroupFindings
    item_effects: ItemEffects | None
    segments: SegmentFindings
    prediction: Prediction | None


def find(
    data: Dataset,
    ranker: Any,
    by: str | None,
    seed: int,
    n_jobs: int | None,
    segments: int | str = "auto",
) -> Findings:
    """Compute all that the page says. With no `ranker`, one is chosen that suits the data."""
    if not encodings.usable_rows(data.rankings, data.weights).any():
        raise DataError(f"no row of {data.name} puts one item ahead of another")
    answers = Answers(data)
    if answers.shown.sum() < 2:
        raise DataError(
            f"a report needs two items that at least {LEAST_PEOPLE} people each ranked, and "
            f"{data.name} has fewer"
        )
    groups = compare_groups(answers, by)  # first, since it may refuse
    overview = _overview(data, answers)
    standings = items.order_by(answers.means(answers.standings))
    # Each further way to look at the items would give noise another chance to pass for a finding.
    alpha = ALPHA if standings.some_differ else ALPHA / 5
    pairs = count_pairs(answers, alpha)
    predictors = replaced(answers.data, X=answers.data.X.drop(columns=overview.free_text))
    return Findings(
        overview=overview,
        names=answers.of_shown_items.labels,
        standings=standings,
        place_shares=items.place_shares(answers),
        firsts=items.order_by(answers.means(answers.firsts), alpha),
        lasts=items.last_shares(answers),
        divides=items.dividing_items(answers, alpha),
        pairs=pairs,
        reversed_pairs=pairs.against(standings.means.values, standings.is_above),
        worths=_worths(answers, pairs),
        groups=groups,
        item_effects=item_effects(answers, overview.free_text),
        segments=sort_into_segments(data, answers, segments, seed),
        prediction=predict_new_people(predictors, ranker, seed, n_jobs),
    )


def _overview(data: Dataset, answers: Answers) -> Overview:
    people = answers.people
    kinds = {name: describe(column, name).kind for name, column in data.X.items()}
    n_pairs = answers.sizes * (answers.sizes - 1) / 2
    has_ties = answers.n_behind.sum(axis=1, keepdims=True) < n_pairs
    appearances = count_answers(answers.has, people)
    return Overview(
        n_answers=people.size,
        n_unanswered=data.row_info.size - people.size,
        n_units=None if people.n_units == people.size else people.n_units,
        n_with_ties=int(count_answers(has_ties, people)[0]),
        is_weighted=is_weighted(people.person_weights),
        n_items=len(data.labels),
        least_size=int(answers.sizes.min()),
        greatest_size=int(answers.sizes.max()),
        rare_items={data.labels[i]: int(appearances[i]) for i in np.flatnonzero(~answers.shown)},
        column_kinds=Counter(kinds.values()),
        free_text=[name for name, kind in kinds.items() if kind == "text"],
    )


def _worths(answers: Answers, pairs: Pairs) -> WorthFindings | None:
    names = answers.of_shown_items.labels
    try:
        worths = estimate_worths(answers.of_shown_items)
    except DataError:  # the answers agree too well, or fall into sets that never meet
        return None
    table = worths.table[["worth", "low", "high"]].reindex(names)
    p_values = worths.differences["p"].unstack().reindex(index=names, columns=names).to_numpy()
    some_differ = bool((p_values < pairs.alpha).any())
    differ = some_differ & (np.fmin(p_values, p_values.T) < ALPHA)
    reversed_pairs = pairs.against(table["worth"].to_numpy(), differ)
    return WorthFindings(table, worths.set_aside, some_differ, reversed_pairs)
